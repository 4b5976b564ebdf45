//! Bindings and offsets in words, for hover and for inlay hints.

pub(crate) mod drawing;

use itertools::Itertools;
use layout::{Binding, Count, Field, Form, Origin, TypeLayout};
use portability::{DataUse, Holder, Layouts, Placement, TargetLayout};
use semantics::binding::Storage;
use semantics::{Db, Def, Scope};
use syntax::Name;
use syntax::ast::ItemKind;

use crate::Document;
use crate::markup::quoted_list;

/// A struct can be in more buffers, and a field in more parameters, than a hover has room for.
const MOST_SECTIONS: usize = 4;
const MOST_NAMES: usize = 3;

/// A declaration that the host may have to bind or fill.
#[derive(Clone, Copy)]
pub(crate) struct Subject<'db> {
    db: &'db dyn Db,
    origin: Origin,
    layouts: &'db Layouts,
}

/// Answers that are equal, each with the targets that give it.
type Groups<'a> = Vec<(String, Vec<&'a str>)>;

impl<'db> Subject<'db> {
    /// None for what no host can see, without laying anything out.
    pub(crate) fn new(document: Document<'db>, origin: Origin) -> Option<Subject<'db>> {
        let Document { db, module, build, .. } = document;
        let may_be_seen = match origin {
            Origin::Declaration(def) if def.is_builtin() => false,
            Origin::Declaration(def) => match def.kind(db) {
                ItemKind::Struct | ItemKind::Buffer => true,
                ItemKind::Variable => !matches!(Scope::of(db, def).storage(def), Storage::Private | Storage::RayData),
                _ => false,
            },
            Origin::Parameter(function, _) => {
                portability::entry_points(db, module, build).iter().any(|it| it.def == function)
            }
            Origin::Result(_) | Origin::Implicit => false,
        };
        may_be_seen.then(|| Subject { db, origin, layouts: portability::layouts(db, module, build) })
    }

    /// Each is a heading and its bullets.
    pub(crate) fn hover_sections(self) -> Vec<String> {
        let mut sections = self.binding_paths().into_iter().map(|path| self.binding_section(path)).collect_vec();
        sections.extend(self.layouts.uses.iter().filter_map(|data| self.data_section(data)));
        if sections.len() > MOST_SECTIONS {
            let rest = sections.split_off(MOST_SECTIONS);
            sections.push(format!("And {} more, which `slang-analyzer layout` lists.", rest.len()));
        }
        sections
    }

    /// Only if it is bound once.
    pub(crate) fn binding_hint(self) -> Option<String> {
        let hints = self.binding_paths().into_iter().map(|path| hint(&self.bindings(path), self.layouts.targets.len()));
        hints.unique().exactly_one().ok()
    }

    pub(crate) fn offset_hint(self) -> Option<String> {
        let mut hints = Vec::new();
        for data in &self.layouts.uses {
            let offsets =
                self.by_placement(data, |placement| Some(format!("offset {}", self.field_in(data, placement)?.offset)));
            if !offsets.is_empty() {
                hints.push((data.kind().name(), hint(&offsets, self.layouts.targets.len())));
            }
        }
        match hints.iter().map(|(_, hint)| hint).all_equal_value() {
            Ok(hint) => Some(hint.clone()),
            Err(_) if hints.is_empty() => None,
            Err(_) => Some(hints.iter().unique().map(|(kind, hint)| format!("{kind}: {hint}")).join(" | ")),
        }
    }

    /// The paths under which it has a binding on some target.
    fn binding_paths(self) -> Vec<&'db str> {
        let mut paths = Vec::new();
        for laid in &self.layouts.targets {
            let own = laid.program.variables.iter().enumerate().filter(|(_, it)| it.origin == self.origin);
            paths.extend(own.filter(|(index, _)| binding_text(laid, *index).is_some()).map(|(_, it)| it.path.as_str()));
        }
        paths.into_iter().unique().collect()
    }

    fn bindings(self, path: &str) -> Groups<'db> {
        grouped(self.layouts.targets.iter().filter_map(|laid| {
            let index = laid.program.variables.iter().position(|it| it.origin == self.origin && it.path == path)?;
            Some((binding_text(laid, index)?, laid.label))
        }))
    }

    fn binding_section(self, path: &str) -> String {
        let heading = match path.split_once(':') {
            Some((entry_point, rest)) => format!("As `{rest}` of `{entry_point}`"),
            None if path.contains('.') => format!("Bound as `{path}`"),
            None => "Bound".to_owned(),
        };
        section(&heading, &self.bindings(path))
    }

    fn data_section(self, data: &DataUse) -> Option<String> {
        let is_whole = matches!(self.origin, Origin::Declaration(def) if data.holder.def() == Some(def))
            || data.holder == Holder::Buffer(self.origin);
        let answers = self.by_placement(data, |placement| {
            if is_whole {
                return Some(whole_text(self.db, &placement.layout, data));
            }
            Some(field_text(self.db, self.field_in(data, placement)?))
        });
        (!answers.is_empty()).then(|| section(&title(self.db, data), &answers))
    }

    fn by_placement(self, data: &DataUse, answer: impl Fn(&Placement) -> Option<String>) -> Groups<'db> {
        let label = |placement: &Placement| self.layouts.targets[placement.target].label;
        grouped(data.placements.iter().filter_map(|placement| Some((answer(placement)?, label(placement)))))
    }

    fn field_in<'a>(self, data: &DataUse, placement: &'a Placement) -> Option<&'a Field> {
        let mut fields = placement.layout.fields().iter().filter(|field| field.layout.has_bytes());
        match self.origin {
            Origin::Declaration(def) => fields.find(|field| field.def == Some(def)),
            Origin::Parameter(function, index) if data.holder == Holder::Loose(Some(function)) => {
                fields.find(|field| field.name == parameter_name(self.db, function, index))
            }
            _ => None,
        }
    }
}

fn parameter_name(db: &dyn Db, function: Def, index: usize) -> Name {
    function.item(db).params[index].name.name
}

/// Such as "In a constant buffer (`frame`)".
fn title(db: &dyn Db, data: &DataUse) -> String {
    let place = data.place();
    let mut title = place[..1].to_uppercase() + &place[1..];
    if let Holder::Struct(ty) = data.holder
        && ty.as_named().is_some_and(|named| !named.args.is_empty())
    {
        title += &format!(", as `{}`", ty.display(db));
    }
    let names = data.variables.iter().map(|(_, path)| path).unique().collect_vec();
    match (data.holder, names.len()) {
        (Holder::Loose(None), _) => title + " (the loose globals)",
        (Holder::Loose(Some(entry_point)), _) => format!("{title} (the parameters of `{}`)", entry_point.name(db)),
        (_, 0) => title,
        (_, 1..=MOST_NAMES) => format!("{title} ({})", quoted_list(names)),
        _ => format!("{title} ({}, …)", quoted_list(&names[..MOST_NAMES])),
    }
}

/// A variable's own bindings, or else the first of each kind among its parts.
fn binding_text(laid: &TargetLayout, index: usize) -> Option<String> {
    let variables = &laid.program.variables;
    // Direct3D matches varyings by semantic.
    let matters = |binding: &&Binding| !binding.kind.is_varying() || laid.target.has_locations();
    let describe = |binding: &Binding| match binding.index.dependency().or(binding.space.dependency()) {
        Some(_) => "not known".to_owned(),
        None => binding.describe(laid.target.target),
    };
    let own = variables[index].bindings.iter().filter(matters).map(describe).unique().join(" and ");
    if !own.is_empty() {
        return Some(own);
    }
    let parts = variables[index + 1..].iter().take_while(|part| part.parent.is_some_and(|parent| parent >= index));
    let bindings = parts.flat_map(|part| &part.bindings).filter(|binding| !binding.kind.is_varying());
    let firsts = bindings.unique_by(|binding| binding.kind).map(|it| describe(&Binding { count: Count::ONE, ..*it }));
    let firsts = firsts.unique().join(" and ");
    (!firsts.is_empty()).then(|| format!("from {firsts}"))
}

fn whole_text(db: &dyn Db, layout: &TypeLayout, data: &DataUse) -> String {
    let mut text = format!("size {}, alignment {}", layout.size, layout.alignment);
    if data.is_repeated && layout.stride() != layout.size {
        text += &format!(", stride {}", layout.stride());
    }
    let used: Option<u64> = layout.fields().iter().map(|field| field.layout.size.known()).sum();
    if let (Some(size), Some(used @ 1..)) = (layout.size.known(), used)
        && used < size
    {
        text += &format!(", with {} of padding", size - used);
    }
    text + &caveat(db, layout, layout.size)
}

fn field_text(db: &dyn Db, field: &Field) -> String {
    let layout = &field.layout;
    let mut text = format!("offset {}, size {}", field.offset, layout.size);
    if let Form::Array { stride, .. } = layout.form {
        text += &format!(", stride {stride}");
    }
    if let Form::Matrix { order, .. } = layout.without_arrays().form {
        text += &format!(", {}", order.keyword().replace('_', "-"));
    }
    if let Some(padding @ 1..) = field.padding.known() {
        text += &format!(", after {padding} of padding");
    }
    text + &caveat(db, layout, field.offset + layout.size)
}

/// Why a number is not known, or what it takes for granted; in parentheses, after a space.
fn caveat(db: &dyn Db, layout: &TypeLayout, number: Count) -> String {
    match (number.dependency(), layout.assumes) {
        (Some(dependency), _) => format!(" ({})", dependency.describe(db)),
        (None, Some(assumption)) => format!(" (while {})", assumption.describe(db)),
        (None, None) => String::new(),
    }
}

fn grouped<'a>(answers: impl Iterator<Item = (String, &'a str)>) -> Groups<'a> {
    let mut groups = Groups::new();
    for (answer, label) in answers {
        match groups.iter_mut().find(|(other, _)| *other == answer) {
            Some((_, labels)) => labels.push(label),
            None => groups.push((answer, vec![label])),
        }
    }
    groups
}

fn section(heading: &str, groups: &Groups<'_>) -> String {
    let mut bullets = groups.iter().map(|(answer, labels)| format!("- {}: {answer}", labels.join(", ")));
    format!("{heading}:\n\n{}", bullets.join("\n"))
}

/// The targets are named only where they disagree.
fn hint(groups: &Groups<'_>, targets: usize) -> String {
    match groups.as_slice() {
        [(answer, labels)] if labels.len() == targets => answer.clone(),
        _ => groups.iter().map(|(answer, labels)| format!("{}: {answer}", labels.join("/"))).join(" · "),
    }
}
