//! The parameters and records of ray-tracing shaders, as far as several targets restrict them.

use capabilities::{Stage, Target};
use itertools::Itertools;
use semantics::Def;
use semantics::binding::Storage;

use super::{Checker, lacking, miscompiled};
use crate::needs::interface::{Role, holds_data, is_ray_tracing};
use crate::needs::types::{self, Pointees};
use crate::refusal::Obstacle;

pub(super) fn check(checker: &mut Checker<'_>) {
    if matches!(checker.target, Target::Spirv | Target::Glsl | Target::Wgsl) {
        shader_records(checker);
    }
    if matches!(checker.target, Target::Spirv | Target::Glsl | Target::Hlsl) {
        stray_payloads(checker);
    }
    if checker.target == Target::Spirv && checker.entry_point.stage == Stage::Intersection {
        reported_attributes(checker);
    }
}

fn shader_records(checker: &mut Checker<'_>) {
    let (scope, stage) = (checker.reach.scope(), checker.entry_point.stage);
    let is_in_record = |variable: Def| match scope.storage(variable) {
        Storage::BlockMember(block) => scope.storage(block) == Storage::ShaderRecord,
        storage => storage == Storage::ShaderRecord,
    };
    let Some((record, _)) = checker.reach.variables().find(|(def, _)| is_in_record(*def)) else { return };
    let holds_numbers =
        |ty| types::parts(scope, ty, Pointees::Excluded).iter().any(|part| part.element_scalar().is_some());
    let mut uniforms = checker.signature().parameters.iter().filter(|it| it.role == Role::Uniform && it.is_used);
    let verdict = if !is_ray_tracing(stage) {
        lacking(Obstacle::Construct, "lies in a shader record, which only the stages of ray tracing have")
    } else if checker.target == Target::Glsl && uniforms.any(|it| holds_numbers(it.ty)) {
        lacking(
            Obstacle::Construct,
            "lies in a second shader record there, beside the entry point's `uniform` parameters",
        )
    } else {
        None
    };
    checker.judge_at(record.name_site(checker.db), &checker.subject(record), verdict);
}

/// With a semantic, such a parameter is a varying, which the compiler itself refuses.
fn stray_payloads(checker: &mut Checker<'_>) {
    let stage = checker.entry_point.stage;
    if !matches!(stage, Stage::RayGeneration | Stage::Intersection) {
        return;
    }
    for parameter in &checker.signature().parameters {
        if parameter.role == Role::Uniform
            && parameter.direction.writes()
            && parameter.is_used
            && holds_data(checker.reach.scope(), parameter.ty)
        {
            let predicate = format!("is a payload, which the {stage} stage is not given");
            checker.judge_declaration(parameter.declaration, lacking(Obstacle::Signature, predicate));
        }
    }
}

/// The compiler declares a variable for each type of attributes, and Vulkan allows a shader one.
fn reported_attributes(checker: &mut Checker<'_>) {
    let reports = checker.calls().filter(|(call, _)| call.name == "ReportHit");
    let second = reports.unique_by(|(call, _)| call.operands.last().copied()).nth(1);
    if let Some((call, reached)) = second {
        let predicate =
            "is given a second type of attributes, which becomes invalid code there: use one struct for both";
        checker.judge(reached, miscompiled(call.obstacle(), predicate));
    }
}
