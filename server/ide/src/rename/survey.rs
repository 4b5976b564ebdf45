//! What each token of a name stands for, over all the settings that are tried, and so which must be renamed together.

use edits::{Draft, Gate, Program, describe, undecided_call};
use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};
use semantics::{Db, Def, ModuleId};
use syntax::ast::{ItemKind, Modifiers};
use syntax::{FileId, Location, Name};

use super::extent::Extent;
use super::subject::{Kind, Subject};
use crate::Refusal;
use crate::data::refuse;
use crate::family::{Identity, implementations};
use crate::kinds::is_member;
use crate::names::{Meaning, Mention};
use crate::render::container;
use crate::view::View;

/// Something that has the name, in terms that hold under every setting.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Node {
    /// A use, or the name in a declaration.
    Token(Location),
    /// All that a module declares in one type or namespace: overloads, prototypes, and the choices of an `#if`.
    Container(FileId, Name),
    Namespace(Name),
    /// All that is `extern` or `export`, which the linker pairs by name.
    Linked,
}

/// What is known of one token.
#[derive(Default)]
pub(super) struct Facts {
    /// It stands for a declaration, or for a built-in.
    pub(super) is_resolved: bool,
    pub(super) is_builtin: bool,
    pub(super) is_macro: bool,
    /// It is read in code without errors, and is no name there: a semantic, say, or a label.
    pub(super) is_inert: bool,
    /// It is read in code with errors, and stands for nothing that is known.
    pub(super) is_unresolved: bool,
    /// It names the function of a call whose overload is not decided. None for a built-in overload.
    pub(super) candidates: Vec<Option<Node>>,
}

#[derive(Default)]
struct Graph(FxHashMap<Node, Vec<Node>>);

impl Graph {
    fn link(&mut self, first: Node, second: Node) {
        self.0.entry(first).or_default().push(second);
        self.0.entry(second).or_default().push(first);
    }
}

fn connected(graphs: &[&Graph], start: Node) -> FxHashSet<Node> {
    let (mut found, mut pending) = (FxHashSet::from_iter([start]), vec![start]);
    while let Some(node) = pending.pop() {
        let neighbours = graphs.iter().filter_map(|graph| graph.0.get(&node)).flatten();
        pending.extend(neighbours.filter(|neighbour| found.insert(**neighbour)));
    }
    found
}

pub(super) struct Survey<'a> {
    pub(super) db: &'a dyn Db,
    pub(super) subject: &'a Subject,
    pub(super) tokens: FxHashMap<Location, Facts>,
    /// The files of each unit that was read.
    pub(super) units: FxHashSet<Vec<FileId>>,
    /// The files that only a scenario brings in.
    pub(super) conditional_files: FxHashSet<FileId>,
    /// Between declarations that must share their name.
    kin: Graph,
    /// Between a token and what it stands for.
    uses: Graph,
    /// Tokens that stand for two things in one unit.
    ambiguous: Vec<(Location, Node, Node)>,
    /// Members that meet a requirement of a built-in interface, with its name.
    builtin_requirements: Vec<(Node, String)>,
    /// The declarations that the configured macros give.
    defs: Vec<(Node, Def)>,
    /// The files of the units in which the settings define a macro of the name.
    pub(super) files_with_predefined: FxHashSet<FileId>,
}

/// All that is renamed.
pub(super) struct Family {
    pub(super) nodes: FxHashSet<Node>,
    pub(super) tokens: Vec<Location>,
    /// Without those in skipped code.
    pub(super) defs: Vec<Def>,
}

/// The workspace under one setting.
#[derive(Clone, Copy)]
struct Reading<'a> {
    db: &'a dyn Db,
    /// None for the configured macros.
    draft: Option<&'a Draft<'a>>,
}

impl Reading<'_> {
    fn file(self, file: FileId) -> FileId {
        self.draft.map_or(file, |draft| draft.original_file(file))
    }

    fn location(self, location: Location) -> Option<Location> {
        self.draft.map_or(Some(location), |draft| draft.original_location(location))
    }

    /// None for a built-in.
    fn node(self, identity: Option<Identity>) -> Option<Node> {
        match identity? {
            Identity::Source(location, _) => self.location(location).map(Node::Token),
            Identity::Namespace(path) => Some(Node::Namespace(path)),
            Identity::Builtin(_) | Identity::Word(_) => None,
        }
    }

    fn node_of_def(self, def: Def) -> Option<Node> {
        self.node(Identity::of_def(self.db, def))
    }
}

impl<'a> Survey<'a> {
    pub(super) fn new(db: &'a dyn Db, subject: &'a Subject) -> Survey<'a> {
        Survey {
            db,
            subject,
            tokens: FxHashMap::default(),
            units: FxHashSet::default(),
            conditional_files: FxHashSet::default(),
            kin: Graph::default(),
            uses: Graph::default(),
            ambiguous: Vec::new(),
            builtin_requirements: Vec::new(),
            defs: Vec::new(),
            files_with_predefined: FxHashSet::default(),
        }
    }

    pub(super) fn read_as_configured(&mut self, programs: &[Program<'_>]) {
        let modules = programs.iter().map(|program| program.module).unique().collect_vec();
        self.read(Reading { db: self.db, draft: None }, &modules);
    }

    pub(super) fn read_scenarios(&mut self, extent: &Extent<'_>, gate: &mut Gate<'_>) {
        if extent.scenarios.is_empty() {
            return;
        }
        let configured: FxHashSet<_> = self.units.iter().flatten().copied().collect();
        for (scenario, programs) in &extent.scenarios {
            let draft = gate.assume(scenario);
            let modules = programs.iter().map(|program| draft.module(*program)).collect_vec();
            self.read(Reading { db: draft.db(), draft: Some(draft) }, &modules);
        }
        self.conditional_files = self.units.iter().flatten().copied().filter(|it| !configured.contains(it)).collect();
    }

    /// The files that are known so far to declare what is renamed.
    pub(super) fn homes(&self) -> Vec<FileId> {
        let nodes = connected(&[&self.kin, &self.uses], Node::Token(self.subject.token));
        let declared = self.defs.iter().filter(|(node, _)| nodes.contains(node));
        let files = declared.filter_map(|(_, def)| def.name_location(self.db)).map(|location| location.file);
        files.chain([self.subject.declaration.file]).unique().collect()
    }

    pub(super) fn family(&self) -> Result<Family, Refusal> {
        let (db, name) = (self.db, self.subject.name);
        let mut nodes = connected(&[&self.kin, &self.uses], Node::Token(self.subject.token));
        nodes.extend(connected(&[&self.kin, &self.uses], Node::Token(self.subject.declaration)));
        if let Some((_, interface)) = self.builtin_requirements.iter().find(|(node, _)| nodes.contains(node)) {
            refuse!("`{name}` implements a requirement of the built-in `{interface}`.");
        }
        let is_renamed = |token: &Location| nodes.contains(&Node::Token(*token));
        let mut ambiguous = self.ambiguous.iter().filter(|(token, ..)| is_renamed(token));
        let shared = ambiguous.find(|(_, first, second)| !connected(&[&self.kin], *first).contains(second));
        if let Some((token, ..)) = shared {
            let place = describe(db, *token);
            refuse!("The `{name}` at {place} also stands for something else, where it is expanded or included again.");
        }
        let taken =
            self.tokens.iter().filter(|(token, facts)| is_renamed(token) && (facts.is_builtin || facts.is_macro));
        if let Some((token, facts)) = taken.min_by_key(|(token, _)| (token.file, token.range.start())) {
            let other = if facts.is_macro { "a macro" } else { "a built-in" };
            refuse!(
                "The `{name}` at {} also stands for {other}, under other macros or in another expansion.",
                describe(db, *token)
            );
        }

        // Whichever overload is meant, it is renamed.
        for (token, facts) in self.tokens.iter().filter(|(_, facts)| !facts.is_resolved && !facts.candidates.is_empty())
        {
            if facts.candidates.iter().all(|candidate| candidate.is_some_and(|node| nodes.contains(&node))) {
                nodes.insert(Node::Token(*token));
            }
        }
        let tokens = nodes.iter().filter_map(|node| if let Node::Token(token) = node { Some(*token) } else { None });
        let defs = self.defs.iter().filter(|(node, _)| nodes.contains(node)).map(|(_, def)| *def);
        Ok(Family { tokens: tokens.collect(), defs: defs.collect(), nodes })
    }

    fn read(&mut self, reading: Reading<'_>, modules: &[ModuleId]) {
        for &module in modules {
            self.db.unwind_if_revision_cancelled();
            for view in View::all(reading.db, module) {
                self.read_macros(reading, view);
                self.read_tokens(reading, view);
            }
        }
        if matches!(self.subject.kind, Kind::Member | Kind::Global) {
            self.read_declarations(reading, modules);
        }
    }

    fn read_macros(&mut self, reading: Reading<'_>, view: View<'_>) {
        let files = view.source.files.iter().map(|file| reading.file(*file)).collect_vec();
        if view.source.macros.iter().any(|it| it.name == self.subject.name && it.location.is_none()) {
            self.files_with_predefined.extend(&files);
        }
        self.units.insert(files);
        for (location, ..) in view.macros_named(self.subject.name) {
            if let Some(token) = reading.location(location) {
                self.tokens.entry(token).or_default().is_macro = true;
            }
        }
    }

    fn read_tokens(&mut self, reading: Reading<'_>, view: View<'_>) {
        let tokens = view.tokens_where(|token| self.subject.spellings.contains(&token.text));
        if tokens.is_empty() {
            return;
        }
        let mut mentions = view.mentions(&tokens);
        mentions.retain(|it| it.meaning.def().is_none_or(|def| def.kind(view.db) != ItemKind::Constructor));
        let mut meant = FxHashMap::default();
        for mention in &mentions {
            let Some(token) = reading.location(view.source.spelling(mention.token)) else { continue };
            if let Some(candidates) = undecided_overloads(reading, mention) {
                self.tokens.entry(token).or_default().candidates.extend(candidates);
                continue;
            }
            let facts = self.tokens.entry(token).or_default();
            facts.is_resolved = true;
            let Some(node) = reading.node(Identity::of(view.db, mention.meaning)) else {
                facts.is_builtin = true;
                continue;
            };
            self.uses.link(Node::Token(token), node);
            if let Some(other) = meant.insert(token, node).filter(|other| *other != node) {
                self.ambiguous.push((token, other, node));
            }
        }
        for index in tokens.into_iter().filter(|index| mentions.binary_search_by_key(index, |it| it.token).is_err()) {
            let Some(token) = reading.location(view.source.spelling(index)) else { continue };
            let facts = self.tokens.entry(token).or_default();
            if is_in_sound_code(view, index) {
                facts.is_inert = true;
            } else {
                facts.is_unresolved = true;
            }
        }
    }

    fn read_declarations(&mut self, reading: Reading<'_>, modules: &[ModuleId]) {
        let (db, name) = (reading.db, self.subject.name);
        for def in modules.iter().flat_map(|module| module.defs(db)).filter(|def| def.name(db) == name) {
            let (Some(node), Some(unit)) = (reading.node_of_def(def), def.module.primary_unit()) else { continue };
            if crate::kinds::symbol_kind(db, def).is_none() {
                continue;
            }
            if reading.draft.is_none() {
                self.defs.push((node, def));
            }
            if def.ancestors(db).skip(1).all(|outer| outer.body(db).is_none()) {
                self.kin.link(node, Node::Container(reading.file(unit.file(db)), Name::new(&container(db, def))));
            }
            if !is_member(db, def) && def.has(db, Modifiers::EXTERN | Modifiers::EXPORT) {
                self.kin.link(node, Node::Linked);
            }
        }
        if self.subject.kind != Kind::Member {
            return;
        }
        for link in implementations(db, modules, name) {
            match (reading.node_of_def(link.member), reading.node_of_def(link.requirement)) {
                (Some(member), Some(requirement)) => self.kin.link(member, requirement),
                (Some(user), None) => self.builtin_requirements.push((user, container(db, link.requirement))),
                (None, Some(user)) => {
                    if let Node::Token(token) = user {
                        self.tokens.entry(token).or_default().is_builtin = true;
                    }
                }
                (None, None) => {}
            }
        }
    }
}

fn undecided_overloads(reading: Reading<'_>, mention: &Mention) -> Option<Vec<Option<Node>>> {
    let Meaning::Def(target) = mention.meaning else { return None };
    if mention.is_declaration || target.def.kind(reading.db) != ItemKind::Function {
        return None;
    }
    let call = undecided_call(mention.region.ir(reading.db), mention.token - mention.region.base)?;
    let is_this_call = call.candidates.iter().any(|candidate| candidate.def == target.def);
    is_this_call.then(|| call.candidates.iter().map(|candidate| reading.node_of_def(candidate.def)).collect())
}

/// Whether the innermost declaration around a token was understood in full.
fn is_in_sound_code(view: View<'_>, token: u32) -> bool {
    let db = view.db;
    view.regions(&[token]).last().is_some_and(|region| {
        let has_syntax_error =
            region.def.item(db).has_errors || region.def.body(db).is_some_and(|body| body.has_errors);
        !has_syntax_error && !region.ir(db).is_partial
    })
}
