//! Our own explanations of the built-ins, from the files in `data/glossary`, which are parsed at first use.
//!
//! ```text
//! # A comment.
//! @x: what `x` is, in each entry of this file that does not say otherwise
//! min max3 Atomic.{min,max}: A sentence about all of these.
//!     y z: what these parameters are
//! ```
//!
//! An attribute is `[name]`. A member is `Type.name`, or `*.name` if it means the same in every type. One entry
//! serves all the overloads, in both built-in modules.

pub(crate) mod audit;

use std::fmt::Write;
use std::sync::LazyLock;

use rustc_hash::FxHashMap;
use semantics::{Db, Def, Scope, Shape};
use syntax::ast::ItemKind;

use crate::kinds::declared_or_extended;

const FILES: [&str; 10] = [
    include_str!("../data/glossary/attributes.txt"),
    include_str!("../data/glossary/buffers.txt"),
    include_str!("../data/glossary/differentiation.txt"),
    include_str!("../data/glossary/math.txt"),
    include_str!("../data/glossary/pipeline.txt"),
    include_str!("../data/glossary/ray-tracing.txt"),
    include_str!("../data/glossary/semantics.txt"),
    include_str!("../data/glossary/textures.txt"),
    include_str!("../data/glossary/types.txt"),
    include_str!("../data/glossary/waves.txt"),
];

static GLOSSARY: LazyLock<Glossary> = LazyLock::new(Glossary::parse);

type Parameters = FxHashMap<&'static str, &'static str>;

#[derive(Default)]
struct Glossary {
    entries: Vec<Entry>,
    by_key: FxHashMap<String, usize>,
    /// For each file, the parameters that its entries share.
    shared: Vec<Parameters>,
}

struct Entry {
    sentence: &'static str,
    parameters: Parameters,
    file: usize,
}

/// In the form of a doc comment, with the parameters that this overload has.
pub(crate) fn explanation(db: &dyn Db, def: Def) -> Option<String> {
    let Some(entry) = GLOSSARY.find(db, def) else { return of_shaped_alias(db, def) };
    let mut comment = entry.sentence.to_owned();
    for param in &def.item(db).params {
        let name = param.name.name.as_str();
        if let Some(meaning) = GLOSSARY.parameter(entry, name) {
            _ = write!(comment, "\n@param {name} {meaning}");
        }
    }
    Some(comment)
}

/// There are hundreds of names such as `float3` and `int2x4`.
fn of_shaped_alias(db: &dyn Db, def: Def) -> Option<String> {
    if def.kind(db) != ItemKind::Alias || def.parent(db).is_some() {
        return None;
    }
    let scope = Scope::of(db, def);
    let (element, shape) = scope.type_of(scope.identity(def)).shape();
    let element = element.display(db);
    match shape {
        Shape::Scalar => None,
        Shape::Vector(count) => Some(format!("A vector of {} `{element}` values.", count.as_int()?)),
        Shape::Matrix { rows, columns, .. } => {
            Some(format!("A matrix of `{element}`, with {} rows of {} columns.", rows.as_int()?, columns.as_int()?))
        }
    }
}

/// The keys under which a declaration may be explained, the most exact first.
fn keys(db: &dyn Db, def: Def) -> Vec<String> {
    let name = def.name(db);
    match def.parent(db) {
        Some(parent) => vec![format!("{}.{name}", declared_or_extended(db, parent)), format!("*.{name}")],
        None if def.kind(db) == ItemKind::AttributeSyntax => vec![format!("[{name}]")],
        None => vec![name.to_string()],
    }
}

impl Glossary {
    fn parse() -> Glossary {
        let mut glossary = Glossary::default();
        for (file, text) in FILES.into_iter().enumerate() {
            let mut shared = Parameters::default();
            for line in text.lines().filter(|line| !line.is_empty() && !line.starts_with('#')) {
                let (names, meaning) = line.split_once(": ").expect("a line of the glossary has a colon");
                if let Some(names) = names.strip_prefix('@') {
                    shared.extend(names.split_whitespace().map(|name| (name, meaning)));
                } else if names.starts_with(' ') {
                    let entry = glossary.entries.last_mut().expect("parameters follow their entry");
                    entry.parameters.extend(names.split_whitespace().map(|name| (name, meaning)));
                } else {
                    for key in names.split_whitespace().flat_map(expand) {
                        let earlier = glossary.by_key.insert(key, glossary.entries.len());
                        debug_assert!(earlier.is_none(), "one of {names} is explained twice");
                    }
                    glossary.entries.push(Entry { sentence: meaning, parameters: Parameters::default(), file });
                }
            }
            glossary.shared.push(shared);
        }
        glossary
    }

    fn find(&self, db: &dyn Db, def: Def) -> Option<&Entry> {
        let index = keys(db, def).iter().find_map(|key| self.by_key.get(key))?;
        Some(&self.entries[*index])
    }

    fn parameter(&self, entry: &Entry, name: &str) -> Option<&'static str> {
        entry.parameters.get(name).or_else(|| self.shared[entry.file].get(name)).copied()
    }
}

/// `a{b,c}` stands for `ab` and `ac`.
fn expand(pattern: &str) -> Vec<String> {
    let Some((before, rest)) = pattern.split_once('{') else { return vec![pattern.to_owned()] };
    let (choices, after) = rest.split_once('}').expect("a brace of the glossary is closed");
    choices.split(',').flat_map(|choice| expand(&format!("{before}{choice}{after}"))).collect()
}
