//! Ports that change what an entry point takes, returns and binds.

mod declared;
mod factors;
mod flat;
mod free_bindings;
mod function;
mod group;
mod inlined;
mod pipeline;
mod push_constants;
mod returned;
mod semantic_names;
mod slots;
mod split;
mod storage_format;
mod subpass;
mod unsigned;

use std::cell::OnceCell;
use std::sync::Arc;

use capabilities::Target;
use semantics::resource::ResourceKind;
use syntax::Name;

use self::pipeline::Pipeline;
use self::slots::Slots;
use super::Case;
use crate::finding::{Finding, Fix};
use crate::refusal::Obstacle;
use crate::requires::Cause;

/// What the findings of one module share. A module may lack a hundred semantics, and all have the same fix.
pub(super) struct Interface {
    /// Each with the name of its entry point.
    obstacles: Vec<(Name, Obstacle)>,
    pipeline: OnceCell<Option<Pipeline>>,
    slots: OnceCell<Slots>,
    semantic_names: OnceCell<Option<Arc<Fix>>>,
    free_bindings: OnceCell<Option<Arc<Fix>>>,
    subpass: OnceCell<Option<Arc<Fix>>>,
}

impl Interface {
    pub(super) fn new(findings: &[Finding]) -> Interface {
        let obstacles = findings.iter().filter_map(|finding| Some((finding.entry_point?, finding.obstacle()?)));
        Interface {
            obstacles: obstacles.collect(),
            pipeline: OnceCell::new(),
            slots: OnceCell::new(),
            semantic_names: OnceCell::new(),
            free_bindings: OnceCell::new(),
            subpass: OnceCell::new(),
        }
    }

    pub(super) fn fix(&self, case: Case<'_>) -> Option<Arc<Fix>> {
        let pipeline = || self.pipeline.get_or_init(|| Pipeline::new(case)).as_ref();
        let slots = || self.slots.get_or_init(|| Slots::new(case));
        let subpass = || shared(&self.subpass, || subpass::fix(case));
        let own = match case.refusal.obstacle {
            Obstacle::MissingSemantic(declaration)
            | Obstacle::DuplicateVarying(declaration)
            | Obstacle::InvalidSemantic(Some(declaration)) => {
                let is_about_names = case.targets.iter().any(|it| matches!(it, Target::Hlsl | Target::Wgsl));
                if !is_about_names || !semantic_names::concerns(case, pipeline()?, declaration) {
                    return None;
                }
                return shared(&self.semantic_names, || semantic_names::fix(case, pipeline()?));
            }
            Obstacle::BindingClash(..) => {
                return shared(&self.free_bindings, || free_bindings::fix(case, slots(), &self.obstacles));
            }
            Obstacle::Resource(ty) if ty.resource_kind() == Some(ResourceKind::SubpassInput) => return subpass(),
            Obstacle::Unavailable(Cause::Call(callee)) if subpass::is_load(case.db, callee) => return subpass(),
            Obstacle::NotFlat(declaration) => flat::fix(case, pipeline()?, declaration),
            Obstacle::VaryingType(declaration) if case.targets.contains(&Target::Hlsl) => {
                unsigned::fix(case, declaration)
            }
            Obstacle::StageStruct(ty) => inlined::fix_for_input(case, ty),
            Obstacle::OutlinedCall => inlined::fix(case),
            Obstacle::OutParameter(_) => returned::fix(case),
            Obstacle::CompositeVarying(declaration) => split::fix(case, pipeline()?, declaration),
            Obstacle::FactorCount(declaration, count) => factors::fix(case, declaration, count),
            Obstacle::PushConstant => push_constants::fix(case, slots()),
            Obstacle::StorageFormat(texture) => storage_format::fix(case, texture),
            Obstacle::GroupSize { .. } => group::fix(case, &self.obstacles),
            _ => None,
        };
        own.map(Arc::new)
    }
}

/// A fix for the whole module, which is worked out for the first finding that it mends.
fn shared(cell: &OnceCell<Option<Arc<Fix>>>, fix: impl FnOnce() -> Option<Fix>) -> Option<Arc<Fix>> {
    cell.get_or_init(|| fix().map(Arc::new)).clone()
}

/// Whether the build is for this target at all, whether or not it refuses the entry point.
fn is_built_for(case: Case<'_>, target: Target) -> bool {
    case.build.targets.iter().any(|request| request.target == target)
}
