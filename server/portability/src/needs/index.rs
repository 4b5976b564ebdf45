//! The built-ins' steps, as the index holds them.

use std::sync::LazyLock;

use capabilities::Target;
use dashmap::DashMap;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use semantics::{Db, Def, ModuleId};
use syntax::ast::{ItemId, ItemKind};

use super::step::{Step, Value};
use super::summary::summary;

/// None if the library is in source form.
pub(super) fn recorded(def: Def) -> Option<&'static [Step]> {
    static DECODED: LazyLock<DashMap<Def, &'static [Step], FxBuildHasher>> = LazyLock::new(DashMap::default);
    let text = def.module.builtin()?.steps(ItemId(def.index))?;
    if text.is_empty() {
        return Some(&[]);
    }
    if let Some(known) = DECODED.get(&def) {
        return Some(*known);
    }
    let steps: Vec<Step> = serde_json::from_slice(text).expect("the generator wrote these steps");
    Some(*DECODED.entry(def).or_insert_with(|| steps.leak()))
}

/// Whether the index says that a built-in does nothing of note. Nothing is decoded.
pub(super) fn is_inert(def: Def) -> bool {
    def.module.builtin().and_then(|module| module.steps(ItemId(def.index))).is_some_and(<[u8]>::is_empty)
}

/// For the generator, whose library is in source form: the steps of each built-in that has any, as JSON.
///
/// Calls that lead to nothing of note are left out, and so are the conditions around nothing.
pub fn builtin_steps(db: &dyn Db) -> serde_json::Result<FxHashMap<Def, Vec<serde_json::Value>>> {
    let defs = [ModuleId::CORE, ModuleId::GLSL].into_iter().flat_map(|module| module.defs(db));
    let all: Vec<_> = defs.map(|def| (def, summary(db, def))).filter(|(_, steps)| !steps.is_empty()).collect();
    let mut pruner = Pruner { db, notable: FxHashSet::default() };
    loop {
        let is_new = |(def, steps): &&(Def, &[Step])| !pruner.notable.contains(def) && !pruner.prune(steps).is_empty();
        let found: Vec<Def> = all.iter().filter(is_new).map(|(def, _)| *def).collect();
        if found.is_empty() {
            break;
        }
        pruner.notable.extend(found);
    }
    let notable = all.iter().filter(|(def, _)| pruner.notable.contains(def));
    notable
        .map(|(def, steps)| Ok((*def, pruner.prune(steps).iter().map(serde_json::to_value).collect::<Result<_, _>>()?)))
        .collect()
}

struct Pruner<'db> {
    db: &'db dyn Db,
    notable: FxHashSet<Def>,
}

impl Pruner<'_> {
    fn prune(&self, steps: &[Step]) -> Vec<Step> {
        let mut steps = steps.to_vec();
        self.prune_block(&mut steps, true);
        steps
    }

    /// `is_last` if nothing of note runs after the block, so that leaving it early changes nothing.
    fn prune_block(&self, steps: &mut Vec<Step>, mut is_last: bool) {
        let mut kept: Vec<Step> = Vec::new();
        for mut step in steps.drain(..).rev() {
            step.blocks_mut().into_iter().for_each(|block| self.prune_block(block, is_last));
            if self.matters(&mut step, is_last) {
                is_last = false;
                kept.retain(|later| *later != step);
                kept.push(step);
            }
        }
        steps.extend(kept.into_iter().rev());
    }

    fn matters(&self, step: &mut Step, is_last: bool) -> bool {
        let has_contents = step.blocks_mut().iter().any(|block| !block.is_empty());
        match step {
            Step::Call(target, _) => {
                let is_requirement =
                    target.def.parent(self.db).is_some_and(|it| it.kind(self.db) == ItemKind::Interface);
                let mut runs = target.def.children(self.db).chain([target.def]);
                super::term::path(target.def).is_some() && (is_requirement || runs.any(|it| self.notable.contains(&it)))
            }
            Step::Break | Step::Return(Value::Unknown) => !is_last,
            Step::Targets(cases) => {
                let has = |name: &str| cases.iter().any(|case| case.0.iter().any(|label| *label == name));
                has_contents || !(has("default") || Target::ALL.iter().all(|target| has(target.name())))
            }
            Step::If(..) | Step::Stages(_) | Step::Breakable(_) | Step::Optional(_) => has_contents,
            _ => true,
        }
    }
}
