//! What passes the compiler's check, and then crashes it, fails with no place, or gives output that is refused.
//!
//! Each target has a module. Its `verdict` judges one use, and its `check` the entry point as a whole. The examples in
//! `tests/portability/markdown/generated` have the compiler and the target's own tools confirm each rule.

mod bounds;
mod call;
mod constant_ids;
mod cpp;
mod crashes;
mod cuda;
mod glsl;
mod hlsl;
mod kernels;
mod linked_varyings;
mod member_offsets;
mod mesh_outputs;
mod metal;
mod names;
mod ray_tracing;
mod spirv;
mod struct_varyings;
mod textures;
pub(super) mod unseen_uses;
mod varyings;
mod vulkan;
mod wgsl;

use capabilities::{Stage, Target};
use semantics::binding::Storage;
use semantics::{Db, Site, Ty};
use syntax::Severity;

use self::call::Call;
pub(crate) use self::call::is_watched;
use super::{Checker, Fault};
use crate::codes;
use crate::entry_point::EntryPoint;
use crate::needs::Trace;
use crate::needs::reach::Reached;
use crate::needs::step::{Effect, Operation, Place};
use crate::needs::types::{self, Pointees};
use crate::refusal::{Blame, Obstacle};
use crate::requires::requires;
use crate::wording::quoted;

struct Verdict {
    severity: Severity,
    obstacle: Obstacle,
    blame: Blame,
    /// It completes a sentence whose subject is the cause.
    predicate: String,
}

/// The target has no way to say it.
#[cold]
fn lacking(obstacle: Obstacle, predicate: impl Into<String>) -> Option<Verdict> {
    Some(Verdict { severity: Severity::Error, obstacle, blame: Blame::Target, predicate: predicate.into() })
}

/// The target has a way to say it, which the compiler misses.
#[cold]
fn miscompiled(obstacle: Obstacle, predicate: impl Into<String>) -> Option<Verdict> {
    Some(Verdict { severity: Severity::Error, obstacle, blame: Blame::Compiler, predicate: predicate.into() })
}

fn as_warning(verdict: Option<Verdict>) -> Option<Verdict> {
    Some(Verdict { severity: Severity::Warning, ..verdict? })
}

#[cold]
fn missing_type(checker: &Checker<'_>, ty: Ty) -> Option<Verdict> {
    lacking(Obstacle::Type(ty), format!("uses {}, which does not exist there", quoted(ty.display(checker.db))))
}

pub(crate) fn has_stage(target: Target, stage: Stage) -> bool {
    match stage {
        Stage::Vertex | Stage::Fragment | Stage::Compute => true,
        Stage::Mesh | Stage::Amplification => target != Target::Wgsl,
        _ => !matches!(target, Target::Metal | Target::Wgsl),
    }
}

/// Whether the threads of a stage form a group, with memory and barriers of its own.
fn has_group(stage: Stage) -> bool {
    matches!(stage, Stage::Compute | Stage::Mesh | Stage::Amplification | Stage::Node | Stage::Dispatch)
}

pub(super) fn missing_stage(db: &dyn Db, entry_point: EntryPoint) -> Fault {
    let reason = format!("the target has no {} stage", entry_point.stage);
    let trace = Trace::at(entry_point.def.name_site(db));
    Fault {
        obstacle: Some(Obstacle::Stage),
        ..Fault::new(codes::UNSUPPORTED_ON_TARGET, Severity::Error, trace, reason)
    }
}

pub(super) fn check(checker: &mut Checker<'_>, reached: Reached) {
    let of_target = match checker.target {
        Target::Hlsl => hlsl::verdict,
        Target::Glsl => glsl::verdict,
        Target::Spirv => spirv::verdict,
        Target::Metal => metal::verdict,
        Target::Wgsl => wgsl::verdict,
        Target::Cuda => cuda::verdict,
        Target::Cpp => cpp::verdict,
    };
    let verdict = of_target(checker, reached)
        .or_else(|| missing_code(checker, reached))
        .or_else(|| bounds::verdict(checker, reached))
        .or_else(|| crashes::verdict(checker, reached));
    checker.judge(reached, verdict);
}

pub(super) fn check_entry_point(checker: &mut Checker<'_>) {
    names::check(checker);
    constant_ids::check(checker);
    linked_varyings::check(checker);
    struct_varyings::check(checker);
    mesh_outputs::check(checker);
    ray_tracing::check(checker);
    match checker.target {
        Target::Hlsl => hlsl::check(checker),
        Target::Glsl => glsl::check(checker),
        Target::Spirv => spirv::check(checker),
        Target::Wgsl => wgsl::check(checker),
        Target::Cuda => cuda::check(checker),
        Target::Cpp => kernels::check(checker),
        Target::Metal => {}
    }
}

/// A function that has no code for the target.
fn missing_code(checker: &Checker<'_>, reached: Reached) -> Option<Verdict> {
    use Target::*;
    let (db, builtin) = (checker.db, reached.found.builtin);
    let obstacle = builtin.map_or(Obstacle::Construct, |builtin| Obstacle::Call(builtin.def.name(db)));
    let is_promised = || builtin.is_some_and(|builtin| requires(db, builtin.def).is_available_on(checker.target));
    match (reached.found.effect, checker.target) {
        // It is left empty, which the C++ compilers accept.
        (Effect::NoCase, Metal | Cuda | Cpp) if is_promised() => {
            as_warning(miscompiled(obstacle, "does nothing there, since it is given no code"))
        }
        (Effect::NoCase, _) | (Effect::Operation(Operation::PassedOn), Spirv | Glsl | Metal | Wgsl) => {
            lacking(obstacle, "has no code there")
        }
        // GLSL has an extension for it, and C++ and CUDA may link a body in.
        (Effect::Operation(Operation::BoundInstruction), Hlsl | Metal | Wgsl) => {
            lacking(obstacle, "is a SPIR-V instruction, and has no code there: call it under `case spirv:`")
        }
        (Effect::Operation(Operation::InlineSpirv), target) if target != Spirv => {
            lacking(obstacle, "has inline SPIR-V outside a `case spirv:`")
        }
        _ => None,
    }
}

impl Checker<'_> {
    fn judge(&mut self, reached: Reached, verdict: Option<Verdict>) -> Option<&mut Fault> {
        let verdict = verdict?;
        Some(self.give(verdict, self.reach.trace(reached), &self.culprit(reached)))
    }

    /// For a fault of the entry point's own declaration. A place is given only its first error.
    fn judge_at(&mut self, site: Site, subject: &str, verdict: Option<Verdict>) -> Option<&mut Fault> {
        let verdict = verdict?;
        if self.faults.iter().any(|fault| fault.trace.site == site && fault.severity == Severity::Error) {
            return None;
        }
        Some(self.give(verdict, Trace::at(site), subject))
    }

    fn judge_entry_point(&mut self, verdict: Option<Verdict>) {
        if let Some(verdict) = verdict {
            self.give(verdict, Trace::at(self.entry_point.def.name_site(self.db)), "it");
        }
    }

    #[cold]
    fn give(&mut self, verdict: Verdict, trace: Trace, subject: &str) -> &mut Fault {
        let code = match verdict.obstacle {
            Obstacle::MissingSemantic(_) => codes::MISSING_SEMANTIC,
            _ => codes::UNSUPPORTED_ON_TARGET,
        };
        let fault = self.fault(code, verdict.severity, trace, [subject, " ", &verdict.predicate].concat());
        fault.obstacle = Some(verdict.obstacle);
        fault.blame = verdict.blame;
        fault
    }

    /// Whether a resource is a parameter of the entry point, or a part of a larger shader parameter.
    fn is_nested(&self, ty: Ty, place: Place) -> bool {
        let (scope, def) = (self.reach.scope(), place.site.def);
        if place.node.is_none() {
            return def == self.entry_point.def || matches!(scope.storage(def), Storage::BlockMember(_));
        }
        // A field may also belong to a local struct, which holds a copy of a global.
        let globals = self.reach.variables().filter(|(def, _)| scope.storage(*def) == Storage::Uniform);
        let parameters = self.signature().parameters.iter().map(|parameter| parameter.ty);
        globals.map(|(_, ty)| ty).chain(parameters).any(|whole| {
            let contents = if types::is_block(whole) { whole.element() } else { whole };
            whole != ty && types::parts(scope, contents, Pointees::Excluded).contains(&ty)
        })
    }

    /// The calls of the watched built-ins that the entry point is certain to make.
    fn calls(&self) -> impl Iterator<Item = (Call, Reached)> {
        let certain = self.reach.uses.iter().filter(|reached| reached.found.is_certain);
        certain.filter_map(|&reached| Some((Call::of(reached.found.effect)?, reached)))
    }

    /// Whether it may call a built-in whose name starts in one of these ways. All of those must be watched.
    fn may_call(&self, beginnings: &[&str]) -> bool {
        let mut calls = self.reach.uses.iter().filter_map(|reached| Call::of(reached.found.effect));
        calls.any(|call| call.starts_with(beginnings))
    }
}
