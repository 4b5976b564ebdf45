//! The payload access qualifiers of DirectX Raytracing, which DXC demands from Shader Model 6.7 on.

use capabilities::Stage;
use itertools::Itertools;
use semantics::Def;
use syntax::Name;
use syntax::ast::Item;

use crate::entry_point::entry_points;
use crate::needs::interface::Role;
use crate::refusal::{Declaration, Obstacle, ShaderModel};
use crate::requires::declared::argument_text;
use crate::rules::Checker;
use crate::rules::unsupported_on_target::{Verdict, as_warning, lacking, miscompiled};

const STAGES: [&str; 4] = ["caller", "anyhit", "closesthit", "miss"];

pub(super) fn check(checker: &mut Checker<'_>) {
    let stage = checker.entry_point.stage;
    if !matches!(stage, Stage::RayGeneration | Stage::AnyHit | Stage::ClosestHit | Stage::Miss)
        || !checker.request.is_from(ShaderModel(7))
    {
        return;
    }
    let traces = checker.calls().filter(|(call, _)| call.name == "TraceRay");
    let mut payloads = traces.filter_map(|(call, _)| call.operands.last().copied()).collect_vec();
    let received = checker.signature().parameters.iter().find(|it| it.role == Role::Varying && it.direction.writes());
    if let Some(parameter) = received
        && let Some(named) = parameter.ty.as_named()
        && !payloads.contains(&parameter.ty)
    {
        payloads.push(parameter.ty);
        if !is_payload(checker, named.def) && !named.def.is_builtin() {
            checker.judge_declaration(parameter.declaration, unmarked(checker));
        }
    }
    for payload in payloads.into_iter().unique() {
        if payload.as_named().is_some_and(|named| is_payload(checker, named.def)) {
            for (field, _) in checker.reach.scope().fields(payload).iter().copied() {
                checker.judge_declaration(Declaration::Field(field.def), qualifiers(field.def.item(checker.db)));
            }
        }
    }
}

fn is_payload(checker: &Checker<'_>, def: Def) -> bool {
    def.item(checker.db).decorations.attribute("raypayload").is_some()
}

/// The compiler marks a struct by itself only if the same output traces a ray with it.
fn unmarked(checker: &Checker<'_>) -> Option<Verdict> {
    let predicate = "is a payload whose struct needs `[raypayload]` from Shader Model 6.7 on";
    let together = entry_points(checker.db, checker.entry_point.def.module, checker.build);
    if together.iter().any(|other| other.stage == Stage::RayGeneration) {
        let predicate = format!("{predicate}, unless one library holds this shader and one that traces the ray");
        return as_warning(miscompiled(Obstacle::Construct, predicate));
    }
    miscompiled(Obstacle::Construct, predicate)
}

fn qualifiers(field: &Item) -> Option<Verdict> {
    let (readers, writers) = (stages(field, "read"), stages(field, "write"));
    if let Some(reader) = readers.iter().find(|reader| !writers.iter().any(|writer| precedes(writer, reader))) {
        return lacking(Obstacle::Construct, format!("has `read({reader})`, but no earlier stage may write it"));
    }
    let writer = writers.iter().find(|writer| !readers.iter().any(|reader| precedes(writer, reader)))?;
    lacking(Obstacle::Construct, format!("has `write({writer})`, but no later stage may read it"))
}

/// The compiler lists every stage for a qualifier that is left out.
fn stages(field: &Item, access: &str) -> Vec<Name> {
    match field.decorations.semantics().find(|qualifier| qualifier.name == access) {
        Some(qualifier) => qualifier.args.iter().filter_map(|&stage| argument_text(field, stage)).collect(),
        None => STAGES.map(Name::new).into(),
    }
}

/// The caller writes first and reads last. Any number of any-hit shaders run before the closest hit or the miss.
fn precedes(writer: &str, reader: &str) -> bool {
    matches!(writer, "caller" | "anyhit") || reader == "caller"
}
