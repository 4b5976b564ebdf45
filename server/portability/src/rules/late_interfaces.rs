//! Attributes and signatures of an entry point that the compiler refuses only when it generates code.

use capabilities::{Stage, Target};
use semantics::resource::StageArray;
use semantics::{Db, Def, Scope, Shape, Site, TyKind};
use syntax::Severity;
use syntax::ast::{AttributeStyle, ItemKind, Scalar};

use super::Checker;
use crate::codes;
use crate::needs::Trace;
use crate::needs::interface::{Role, attribute_text, group_layout, numthreads, signature};
use crate::needs::step::{Effect, Passing};
use crate::refusal::Obstacle;
use crate::requires::declared::attribute_site;

pub(super) fn check(checker: &mut Checker<'_>) {
    match checker.entry_point.stage {
        Stage::Hull | Stage::Domain => {
            check_topology(checker);
            check_tessellation(checker);
        }
        Stage::Mesh => check_topology(checker),
        Stage::Compute => check_group_layout(checker),
        _ => {}
    }
    check_varying_types(checker);
    check_global_outputs(checker);
}

fn check_varying_types(checker: &mut Checker<'_>) {
    use Stage::*;
    let stage = checker.entry_point.stage;
    if checker.target != Target::Spirv || !matches!(stage, Vertex | Hull | Domain | Geometry | Fragment | Mesh) {
        return;
    }
    let signature = checker.reach.signature(stage);
    let mut reported = None;
    for variable in &signature.variables {
        let (ty, parameter) = (variable.ty.without_arrays(), signature.parameter_of(variable));
        let (advice, obstacle) = match (ty.shape().1, ty.element_scalar()) {
            (Shape::Vector(_), Some(Scalar::Bool)) => ("use `uint`", Obstacle::VaryingType(variable.declaration)),
            (Shape::Matrix { .. }, Some(scalar)) if !scalar.is_float() => {
                ("pass its rows", Obstacle::CompositeVarying(variable.declaration))
            }
            _ => continue,
        };
        // The compiler does not look into patches.
        let is_patch = matches!(parameter.role, Role::Array(array) if !array.is_output());
        if !is_patch && reported.replace(variable.parameter) != Some(variable.parameter) {
            let reason = format!("a `{}` cannot pass between stages there: {advice}", ty.display(checker.db));
            let trace = Trace::at(parameter.site);
            checker.fault(codes::VARYING_TYPE_NOT_ON_TARGET, Severity::Error, trace, reason).obstacle = Some(obstacle);
        }
    }
}

/// An attribute's first argument in lower case, and its site.
fn written(checker: &Checker<'_>, name: &str) -> Option<(String, Site)> {
    let (db, def) = (checker.db, checker.entry_point.def);
    let attribute = checker.reach.scope().item(def).decorations.attribute(name)?;
    Some((attribute_text(db, def, name)?.to_lowercase(), attribute_site(def, attribute)))
}

fn check_topology(checker: &mut Checker<'_>) {
    let Some((topology, site)) = written(checker, "outputtopology") else { return };
    let (code, triangles): (_, &[&str]) = match checker.entry_point.stage {
        Stage::Mesh => (codes::MESH_OF_POINTS, &["triangle"]),
        _ => (codes::INVALID_TESSELLATION_TOPOLOGY, &["triangle_cw", "triangle_ccw"]),
    };
    // The rules of a target may have said so in their own terms.
    let is_reported = checker.faults.iter().any(|fault| fault.trace.site == site);
    if !is_reported && !["point", "line"].iter().chain(triangles).any(|known| *known == topology) {
        checker.error_at(code, site, format!("a {} shader has no topology `{topology}`", checker.entry_point.stage));
    }
}

fn check_tessellation(checker: &mut Checker<'_>) {
    if checker.target != Target::Spirv {
        return;
    }
    if let Some((mode, _)) = written(checker, "partitioning")
        && !matches!(mode.as_str(), "integer" | "fractional_even" | "fractional_odd")
    {
        let site = checker.entry_point.def.name_site(checker.db);
        checker.error_at(codes::UNKNOWN_PARTITIONING, site, format!("it has no partitioning `{mode}`"));
    }
    let Some(function) = checker.reach.patch_function else { return };
    check_patch_parameters(checker, function);
    for variable in &signature(checker.db, function, checker.entry_point.stage).variables {
        let (name, most) = match variable.system_value_name.as_deref() {
            Some("sv_tessfactor") => ("SV_TessFactor", 4),
            Some("sv_insidetessfactor") => ("SV_InsideTessFactor", 2),
            _ => continue,
        };
        if variable.ty.as_array().and_then(|(_, length)| length.as_int()) > Some(most) {
            checker.error_at(
                codes::UNSUPPORTED_ON_TARGET,
                variable.site,
                format!("`{name}` has at most {most} elements"),
            );
        }
    }
}

/// The compiler has only the entry point's patches to call the function with.
fn check_patch_parameters(checker: &mut Checker<'_>, function: Def) {
    let stage = checker.entry_point.stage;
    let input_patch = Role::Array(StageArray::InputPatch);
    let has_input_patch = checker.reach.signature(stage).input_patch().is_some();
    for parameter in &signature(checker.db, function, stage).parameters {
        let reason = match parameter.role {
            Role::Result | Role::Array(StageArray::OutputPatch) => continue,
            _ if parameter.ty.has_errors() || parameter.role == input_patch && has_input_patch => continue,
            Role::Array(StageArray::InputPatch) => {
                "it must take the `InputPatch` that its patch constant function takes"
            }
            _ => "a patch constant function can take only an `InputPatch` and an `OutputPatch` there",
        };
        checker.error_at(codes::UNSUPPORTED_ON_TARGET, parameter.site, reason.to_owned());
    }
}

/// GLSL's `layout(local_size_x_id = 1) in;`.
fn check_group_layout(checker: &mut Checker<'_>) {
    let (db, def) = (checker.db, checker.entry_point.def);
    if !matches!(checker.target, Target::Hlsl | Target::Wgsl | Target::Cpp)
        || !group_layout(db, def.module).has_size
        || numthreads(db, def).is_some()
    {
        return;
    }
    let mut layouts = def.module.items(db).filter(|(_, item)| item.kind == ItemKind::Empty);
    if let Some(layout) = layouts.find_map(|(layout, _)| specialised_axis(db, layout)) {
        let site = if checker.target == Target::Cpp { def.name_site(db) } else { layout };
        let reason = "the size of a group cannot be a specialisation constant".to_owned();
        checker.error_at(codes::SPECIALISED_GROUP_SIZE, site, reason);
    }
}

fn specialised_axis(db: &dyn Db, layout: Def) -> Option<Site> {
    let (scope, ir, item) = (Scope::of(db, layout), layout.header_ir(db), layout.item(db));
    let is_constant = |size: &syntax::ast::ExprId| {
        let value = ir.node_at(item.code[*size].span).and_then(|node| scope.fold(ir, node));
        value.is_some_and(|value| matches!(value.kind(), TyKind::Constant(it) if scope.bindings(it.def).specialization_constant().is_some()))
    };
    let mut axes = item
        .decorations
        .attributes
        .iter()
        .filter(|it| it.style == AttributeStyle::Layout && it.name.starts_with("local_size_"));
    axes.find(|axis| axis.name.ends_with("_id") || axis.args.iter().any(is_constant))
        .map(|axis| attribute_site(layout, axis))
}

fn check_global_outputs(checker: &mut Checker<'_>) {
    let (db, def) = (checker.db, checker.entry_point.def);
    let is_global_output =
        |effect| matches!(effect, Effect::Varying(it) if it.is_output && it.passing == Passing::Global);
    if !checker.reach.scope().signature(def).result.is_void()
        && checker.reach.uses.iter().any(|it| it.found.is_certain && is_global_output(it.found.effect))
    {
        let reason = "it writes a global `out` variable, so it must return `void`".to_owned();
        checker.error_at(codes::RESULT_BESIDE_GLOBAL_OUTPUT, def.name_site(db), reason);
    }
}
