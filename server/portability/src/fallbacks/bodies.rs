//! From a place in a file back to the call there, without a search of the module for each finding.

use itertools::Itertools;
use rustc_hash::FxHashMap;
use semantics::ir::{NodeId, NodeKind};
use semantics::{Db, Def, ModuleId, Part, Site};
use syntax::{FileId, Location, TextSize};

use super::call::Call;
use crate::requires::is_function;

pub(super) struct Bodies<'db> {
    db: &'db dyn Db,
    modules: Vec<ModuleId>,
    /// Where each body starts, in order, for the files that were asked about.
    starts: FxHashMap<FileId, Vec<(TextSize, Def)>>,
    /// The calls of the bodies that were asked about, each after those inside it.
    calls: FxHashMap<Def, Vec<(Location, NodeId)>>,
}

impl<'db> Bodies<'db> {
    pub(super) fn new(db: &'db dyn Db, root: ModuleId) -> Self {
        Bodies { db, modules: root.with_dependencies(db), starts: FxHashMap::default(), calls: FxHashMap::default() }
    }

    /// The innermost call around a place, if it is of a built-in.
    pub(super) fn call_at(&mut self, place: Location) -> Option<Call<'db>> {
        let db = self.db;
        let covers = |outer: Option<Location>| {
            outer.is_some_and(|outer| outer.file == place.file && outer.range.contains_range(place.range))
        };
        let starts = self.starts.entry(place.file).or_insert_with(|| starts(db, &self.modules, place.file));
        let &(_, nearest) = starts[..starts.partition_point(|(start, _)| *start <= place.range.start())].last()?;
        let def = nearest.ancestors(db).find(|&def| covers(body(db, def)))?;
        let calls = self.calls.entry(def).or_insert_with(|| calls(db, def));
        Call::new(db, def, calls.iter().find(|(call, _)| covers(Some(*call)))?.1)
    }
}

fn calls(db: &dyn Db, def: Def) -> Vec<(Location, NodeId)> {
    let ir = def.body_ir(db);
    let calls = ir.ids().filter(|&node| matches!(ir[node].kind, NodeKind::Call(_)));
    calls.filter_map(|node| Some((Site::new(def, Part::Body, ir[node].span).location(db)?, node))).collect()
}

fn starts(db: &dyn Db, modules: &[ModuleId], file: FileId) -> Vec<(TextSize, Def)> {
    let has_file = |module: &&ModuleId| module.units(db).any(|unit| unit.preprocessed(db).files.contains(&file));
    let start = |def| Some((body(db, def).filter(|body| body.file == file)?.range.start(), def));
    let defs = modules.iter().filter(has_file).flat_map(|module| module.items(db));
    defs.filter(|(_, item)| item.has_body && is_function(item.kind))
        .filter_map(|(def, _)| start(def))
        .sorted_by_key(|(start, _)| *start)
        .collect()
}

fn body(db: &dyn Db, def: Def) -> Option<Location> {
    let braces = def.place(db)?.braces?;
    def.body(db)?;
    Some(def.origin(db)?.0.preprocessed(db).location(braces))
}
