//! The parameters, attributes and calls that Direct3D demands of each stage.

use capabilities::Stage;
use itertools::Itertools;
use semantics::ir::{LocalId, NodeId, NodeKind};
use semantics::{Direction, Scope};

use super::{from_model, tessellation};
use crate::fixes::source::ancestors;
use crate::needs::interface::{Parameter, Role, holds_data, is_ray_tracing, passed_struct};
use crate::needs::paths;
use crate::needs::reach::Reached;
use crate::refusal::{Declaration, Obstacle};
use crate::rules::Checker;
use crate::rules::unsupported_on_target::{Verdict, lacking};

pub(super) fn check(checker: &mut Checker<'_>) {
    let stage = checker.entry_point.stage;
    checker.judge_entry_point(model_of_stage(checker));
    match stage {
        Stage::Hull | Stage::Domain => tessellation::check(checker),
        Stage::Geometry => geometry(checker),
        Stage::Mesh => mesh(checker),
        Stage::Amplification => amplification(checker),
        _ if is_ray_tracing(stage) => ray_tracing(checker),
        _ => {}
    }
}

pub(super) fn demands(predicate: impl Into<String>) -> Option<Verdict> {
    lacking(Obstacle::Signature, predicate)
}

pub(super) fn has_attribute(checker: &Checker<'_>, name: &str) -> bool {
    checker.entry_point.def.item(checker.db).decorations.attribute(name).is_some()
}

fn model_of_stage(checker: &Checker<'_>) -> Option<Verdict> {
    let stage = checker.entry_point.stage;
    let is_a = || format!("is a shader of the {stage} stage, which");
    match stage {
        Stage::Compute if has_attribute(checker, "WaveSize") => from_model(checker, 6, "has `[WaveSize]`, which"),
        Stage::Mesh | Stage::Amplification => from_model(checker, 5, &is_a()),
        Stage::Node => from_model(checker, 8, &is_a()),
        _ if is_ray_tracing(stage) => from_model(checker, 3, &is_a()),
        _ => None,
    }
}

/// DirectX Raytracing fixes the parameters of each stage.
fn ray_tracing(checker: &mut Checker<'_>) {
    let (scope, signature) = (checker.reach.scope(), checker.signature());
    if signature.parameters.iter().any(|parameter| parameter.role == Role::Result) {
        checker.judge_entry_point(demands("returns a value, which a ray-tracing shader cannot"));
    }
    let expected: &[(&str, Direction)] = match checker.entry_point.stage {
        Stage::Miss => &[("payload", Direction::InOut)],
        Stage::Callable => &[("call data", Direction::InOut)],
        Stage::AnyHit | Stage::ClosestHit => &[("payload", Direction::InOut), ("attributes", Direction::In)],
        _ => return,
    };
    if signature.is_partial {
        return;
    }
    // The compiler removes an empty struct.
    let is_kept = |parameter: &&Parameter| parameter.role == Role::Varying && holds_data(scope, parameter.ty);
    let parameters = signature.parameters.iter().filter(is_kept).collect_vec();
    if parameters.len() != expected.len() {
        let written = |(name, direction): &(&str, Direction)| {
            format!("an `{}` struct for its {name}", if direction.writes() { "inout" } else { "in" })
        };
        let predicate = format!("must take exactly {} there", expected.iter().map(written).join(" and "));
        return checker.judge_entry_point(demands(predicate));
    }
    for (parameter, &(name, direction)) in parameters.into_iter().zip(expected) {
        let is_struct = parameter.ty.element_scalar().is_none() && parameter.ty.as_array().is_none();
        let verdict = if direction.writes() && parameter.direction != direction {
            demands(format!("is in the place of the {name}, which must be `inout` there"))
        } else if !direction.writes() && parameter.direction.writes() {
            demands(format!("is in the place of the {name}, which must be `in` there"))
        } else if !is_struct && passed_struct(scope, parameter.ty).is_none() {
            demands(format!("is the {name}, which must be a struct there"))
        } else {
            None
        };
        checker.judge_declaration(parameter.declaration, verdict);
    }
}

fn geometry(checker: &mut Checker<'_>) {
    for parameter in &checker.signature().parameters {
        let length = parameter.ty.as_array().and_then(|(_, length)| length.as_int());
        let verdict = match (parameter.role, length) {
            (Role::Primitive(vertices), Some(length)) if length != vertices => {
                demands(format!("has {length} elements, but its primitive has {vertices} vertices"))
            }
            (Role::Varying, Some(_)) => demands("must name its primitive there, as `triangle` does"),
            _ => None,
        };
        checker.judge_declaration(parameter.declaration, verdict);
    }
}

fn mesh(checker: &mut Checker<'_>) {
    let (db, def) = (checker.db, checker.entry_point.def);
    let is_output = |parameter: &&Parameter| matches!(parameter.role, Role::Array(array) if array.is_mesh_output());
    let outputs = checker.signature().parameters.iter().filter(is_output).collect_vec();

    for payload in checker.signature().parameters.iter().filter(|it| it.role == Role::TaskPayload && it.is_used) {
        if payload.ty.element_scalar().is_some() {
            checker.judge_declaration(payload.declaration, demands("is the payload, which must be a struct there"));
        }
    }

    let Some(call) = only_call(checker, "SetMeshOutputCounts") else {
        if outputs.iter().any(|output| output.is_used) && !may_call(checker, "SetMeshOutputCounts") {
            checker.judge_entry_point(demands("must call `SetMeshOutputCounts` before it writes its outputs"));
        }
        return;
    };
    let (ir, Some(arm)) = (def.body_ir(db), enclosing_arm(checker, call)) else { return };
    let is_output_use = |node: NodeId| {
        let is_named =
            |local: LocalId| outputs.iter().any(|it| it.declaration == Declaration::Parameter(def, local.0 as usize));
        matches!(ir[node].kind, NodeKind::Local(local) if is_named(local))
    };
    let uses = ir.ids().filter(|&node| is_output_use(node)).count();
    if ir.descendants(arm).filter(|&node| is_output_use(node)).count() < uses {
        checker.judge(call, demands("must be on every path to a write of the outputs, so call it outside this branch"));
    }
}

fn amplification(checker: &mut Checker<'_>) {
    match only_call(checker, "DispatchMesh") {
        Some(call) if enclosing_arm(checker, call).is_some() => {
            checker.judge(call, demands("must be on every path, so call it outside this branch"));
        }
        Some(call) if can_be_skipped(checker, call) => {
            checker.judge(call, demands("must be on every path, so give it no groups in place of skipping it"));
        }
        None if !may_call(checker, "DispatchMesh") => checker.judge_entry_point(demands("must call `DispatchMesh`")),
        _ => {}
    }
}

/// Whether the entry point can end without the call, by a jump, a loop, or a branch in a function on the way.
fn can_be_skipped(checker: &Checker<'_>, call: Reached) -> bool {
    let (db, trace) = (checker.db, checker.reach.trace(call));
    for site in trace.calls.iter().map(|(site, _)| *site).chain([trace.site]) {
        let (scope, ir) = (Scope::of(db, site.def), site.def.ir(db, site.part));
        let Some(node) = ir.ids().find(|&it| ir[it].span == site.span && ir.callee(it).is_some()) else { return false };
        if !scope.identity(site.def).args.is_empty() {
            return false;
        }
        if paths::can_avoid(db, site.def, checker.reach.context, node) {
            return true;
        }
        // DXC inlines the callee, where a constant may decide a branch.
        if ir.arguments(node).iter().any(|&argument| scope.fold(ir, argument).is_some()) {
            return false;
        }
    }
    false
}

fn may_call(checker: &Checker<'_>, name: &str) -> bool {
    checker.reach.is_partial || checker.may_call(&[name])
}

/// The call of a built-in that a shader may have only once, even in branches that exclude each other.
fn only_call(checker: &mut Checker<'_>, name: &str) -> Option<Reached> {
    let calls = checker.calls().filter(|(call, _)| call.name == name).map(|(_, reached)| reached);
    let calls = calls.unique_by(|reached| reached.found.place).collect_vec();
    let (first, rest) = calls.split_first()?;
    for &call in rest {
        if let Some(fault) = checker.judge(call, demands("may stand only once in a shader there")) {
            fault.notes.push((first.found.place.site, "this is the first call".to_owned()));
        }
    }
    rest.is_empty().then_some(*first)
}

/// The innermost arm of a run-time `if` that a call in the entry point's own body stands in.
fn enclosing_arm(checker: &Checker<'_>, call: Reached) -> Option<NodeId> {
    let (def, place) = (checker.entry_point.def, call.found.place);
    if place.site.def != def {
        return None;
    }
    let (scope, ir) = (Scope::of(checker.db, def), def.body_ir(checker.db));
    let is_run_time_if = |node: NodeId| ir[node].kind == NodeKind::If && scope.fold(ir, ir.operands(node)[0]).is_none();
    let chain = ancestors(ir, place.node?);
    chain.into_iter().tuple_windows().find(|&(_, outer)| is_run_time_if(outer)).map(|(arm, _)| arm)
}
