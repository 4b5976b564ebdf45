//! The locations of an entry point's inputs and outputs: what slangc reports of them, and where a vertex's differ.

use capabilities::{Stage, Target};
use itertools::Itertools;
use layout::{Binding, Count, Kind, Origin, ProgramLayout, Variable};
use semantics::resource::ResourceKind;
use semantics::{Def, Direction, Scope};
use syntax::Name;
use syntax::ast::{ItemKind, Modifiers};

use super::difference::{by_target, differing};
use super::{Fault, Mending, TargetLayout, origin_bindings, origin_site};
use crate::codes;
use crate::entry_point::EntryPoint;
use crate::wording::quoted;

/// The conditions are those of `slang-parameter-binding.cpp`. Any target's program serves.
pub(super) fn on_any_target(scope: Scope<'_>, entry_points: &[EntryPoint], program: &ProgramLayout) -> Vec<Fault> {
    use Stage::*;
    let mut faults = classes(scope, program);
    for &EntryPoint { def, stage } in entry_points {
        let own = match stage {
            RayGeneration | Intersection | Miss | Callable => ray_parameters(scope, def, stage),
            Vertex | Hull | Domain | Geometry | Fragment | Mesh => resources_in_varyings(scope, def, program),
            _ => Vec::new(),
        };
        faults.extend(own.into_iter().map(|fault| Fault { entry_point: Some(def), ..fault }));
    }
    faults
}

/// The compiler blames the field, or else the class itself.
fn classes(scope: Scope<'_>, program: &ProgramLayout) -> Vec<Fault> {
    let mut faults = Vec::new();
    for variable in &program.variables {
        let Some(class) = variable.layout.ty.without_arrays().as_named() else { continue };
        if class.def.is_builtin() || scope.kind(class.def) != ItemKind::Class {
            continue;
        }
        let culprit = match variable.origin {
            Origin::Declaration(field) if variable.parent.is_some() => field,
            Origin::Implicit
                if variable.parent.is_some_and(|it| program.variables[it].layout.ty.as_array().is_some()) =>
            {
                continue;
            }
            _ => class.def,
        };
        let message = format!(
            "{} is a class, so a shader parameter cannot hold it; make it a `struct`",
            quoted(scope.name(class.def))
        );
        faults.push(Fault::error(codes::CLASS_IN_PARAMETER, culprit.name_site(scope.db), message));
    }
    faults
}

/// What is wrong with the locations that attributes give.
pub(super) fn locations(scope: Scope<'_>, entry_points: &[EntryPoint], laid: &TargetLayout) -> Vec<Fault> {
    let mut faults = Vec::new();
    if !laid.target.has_locations() {
        return faults;
    }
    for &EntryPoint { def, .. } in entry_points {
        let own = written_locations(scope, def, &laid.program);
        faults.extend(own.into_iter().map(|fault| Fault { entry_point: Some(def), ..fault }));
    }
    faults
}

/// These stages have no hit attributes, and two of them no payload either.
fn ray_parameters(scope: Scope<'_>, function: Def, stage: Stage) -> Vec<Fault> {
    let (db, mut faults) = (scope.db, Vec::new());
    let has_payload = matches!(stage, Stage::Miss | Stage::Callable);
    for (index, (param, written)) in scope.signature(function).params.iter().zip(&function.item(db).params).enumerate()
    {
        let bindings = scope.parameter_bindings(function, index);
        let is_uniform = written.decorations.modifiers.contains(Modifiers::UNIFORM)
            || param.ty.is_resource()
            || param.ty.without_arrays().as_pointer().is_some()
            || !has_payload && bindings.semantic().is_none();
        if is_uniform || param.ty.has_errors() || bindings.system_value().is_some() {
            continue;
        }
        let Some(site) = origin_site(db, Origin::Parameter(function, index)) else { continue };
        if param.direction == Direction::In {
            let advice = if has_payload { "a payload is `inout`" } else { "what the host sets is `uniform`" };
            faults.push(Fault::error(
                codes::STAGE_TAKES_NO_INPUT,
                site,
                format!("a {stage} shader has no `in` parameters; {advice}"),
            ));
        } else if param.direction.writes() && !has_payload {
            faults.push(Fault::error(
                codes::STAGE_TAKES_NO_OUTPUT,
                site,
                format!("a {stage} shader has no `out` parameters"),
            ));
        }
    }
    faults
}

fn variables_of(program: &ProgramLayout, entry_point: Def) -> impl Iterator<Item = (usize, &Variable)> {
    program.variables.iter().enumerate().filter(move |(_, variable)| variable.entry_point == Some(entry_point))
}

fn resources_in_varyings(scope: Scope<'_>, function: Def, program: &ProgramLayout) -> Vec<Fault> {
    use ResourceKind::*;
    let (db, mut faults) = (scope.db, Vec::new());
    for (index, variable) in variables_of(program, function) {
        let what = match (variable.origin, variable.layout.ty.resource_kind()) {
            (Origin::Declaration(_), Some(Texture | Sampler | ConstantBuffer)) => "a resource",
            _ if scope.is_interface(variable.layout.ty) => "an interface",
            _ => continue,
        };
        let Some(site) = origin_site(db, variable.origin) else { continue };
        let root = program.ancestors(index).last().unwrap_or(variable);
        let Origin::Parameter(_, position) = root.origin else { continue };
        let is_uniform = function.item(db).params[position].decorations.modifiers.contains(Modifiers::UNIFORM)
            || root.layout.ty.is_resource()
            || root.layout.ty.without_arrays().as_pointer().is_some();
        if !is_uniform {
            let message = format!(
                "{} is {what}, so it cannot pass between stages; make {} `uniform`",
                quoted(variable.name),
                quoted(root.name)
            );
            faults.push(Fault::error(codes::RESOURCE_IN_VARYING, site, message));
        }
    }
    faults
}

fn written_locations(scope: Scope<'_>, function: Def, program: &ProgramLayout) -> Vec<Fault> {
    let (db, mut faults) = (scope.db, Vec::new());
    let is_placed = |variable: &Variable| {
        origin_bindings(scope, variable.origin).is_some_and(|it| it.location().is_some() || it.index().is_some())
    };
    if !variables_of(program, function).any(|(_, variable)| is_placed(variable)) {
        return faults;
    }
    let mut has_locations = vec![false; program.variables.len()];
    for (index, variable) in variables_of(program, function) {
        if variable.bindings.iter().any(|binding| binding.kind.is_varying()) {
            for holder in std::iter::successors(Some(index), |index| program.variables[*index].parent) {
                has_locations[holder] = true;
            }
        }
    }

    let (mut placed, mut unplaced) = (Vec::new(), Vec::new());
    for (_, variable) in variables_of(program, function).filter(|(index, _)| has_locations[*index]) {
        let Some(bindings) = origin_bindings(scope, variable.origin) else { continue };
        let has_location = bindings.location().is_some();
        if let Some(index) = bindings.index()
            && !has_location
        {
            let message = "`[[vk::index]]` is ignored without a `[[vk::location]]`".to_owned();
            faults.push(Fault::warning(codes::INDEX_WITHOUT_LOCATION, index.site, message));
        }
        if let (Some(parent), Origin::Declaration(field)) = (variable.parent, variable.origin) {
            if has_location { &mut placed } else { &mut unplaced }.push((parent, field));
        }
    }
    if placed.is_empty() {
        return faults;
    }
    for (parent, field) in unplaced.into_iter().unique_by(|(parent, _)| *parent) {
        if let Some((_, other)) = placed.iter().find(|(other, _)| *other == parent) {
            let message = format!(
                "{} needs a `[[vk::location]]`, since {} has one",
                quoted(field.name(db)),
                quoted(other.name(db))
            );
            faults.push(Fault::error(codes::MIXED_LOCATIONS, field.name_site(db), message));
        }
    }
    faults
}

/// The variables of an entry point that have a location of that kind.
pub(super) fn located(program: &ProgramLayout, entry_point: Def, kind: Kind) -> Vec<(&Variable, Binding)> {
    let location = |variable: &Variable| variable.bindings.iter().copied().find(|binding| binding.kind == kind);
    variables_of(program, entry_point).filter_map(|(_, variable)| Some((variable, location(variable)?))).collect()
}

/// `layout-differs` for vertex attributes. Direct3D binds them by semantic, so it takes no part.
pub(super) fn vertex_inputs(scope: Scope<'_>, entry_points: &[EntryPoint], targets: &[TargetLayout]) -> Vec<Fault> {
    let targets = targets.iter().filter(|laid| laid.target.has_locations()).collect_vec();
    let vertex_shaders = entry_points.iter().filter(|entry_point| entry_point.stage == Stage::Vertex);
    let faults = vertex_shaders.filter_map(|entry_point| moved_input(scope, entry_point.def, &targets));
    faults.unique_by(|fault| fault.site).collect()
}

fn moved_input(scope: Scope<'_>, function: Def, targets: &[&TargetLayout]) -> Option<Fault> {
    let inputs = targets.iter().map(|laid| located(&laid.program, function, Kind::VaryingInput)).collect_vec();
    for (variable, _) in inputs.first()? {
        let location = |on_target: &Vec<(&Variable, Binding)>| {
            on_target.iter().find(|(other, _)| other.path == variable.path).map(|(_, binding)| binding.index)
        };
        let Some(locations) = inputs.iter().map(location).collect::<Option<Vec<_>>>().and_then(differing) else {
            continue;
        };
        let values = locations.iter().map(|location| format!("at location {location}")).collect_vec();
        let on_targets = by_target(targets.iter().map(|laid| laid.label).zip(&values));
        let message = format!("the vertex input {} is {on_targets}", quoted(variable.name));

        let mut fault = Fault::warning(codes::LAYOUT_DIFFERS, origin_site(scope.db, variable.origin)?, message);
        fault.targets = targets.iter().map(|laid| laid.target.target).collect();
        let others = targets.iter().zip(&inputs).filter(|(laid, _)| laid.target.target != Target::Wgsl).collect_vec();
        let numbers = |on_target: &[(&Variable, Binding)]| on_target.iter().map(|(_, it)| it.index).collect_vec();
        if let Some((laid, reference)) = others.first()
            && others.iter().map(|(_, on_target)| numbers(on_target)).all_equal()
        {
            let note = "for wgsl, slangc numbers inputs by the digits that end their semantics".to_owned();
            fault.notes.push((function.name_site(scope.db), note));
            fault.mendings.extend(renumbering(scope, &laid.program, reference));
        }
        return Some(fault);
    }
    None
}

/// Makes each semantic's index the location that the other targets give it, which WGSL then keeps.
fn renumbering(scope: Scope<'_>, program: &ProgramLayout, inputs: &[(&Variable, Binding)]) -> Option<Mending> {
    let mut semantics = Vec::new();
    for (variable, binding) in inputs {
        let (is_single, location) = (binding.count == Count::ONE, binding.index.known()?);
        let parent = variable.parent.map(|parent| &program.variables[parent]);
        let is_plain = |parent: &Variable| {
            parent.parent.is_none() && origin_bindings(scope, parent.origin).is_some_and(|it| it.semantic().is_none())
        };
        if !is_single || !parent.is_none_or(is_plain) {
            return None;
        }
        let Some(semantic) = origin_bindings(scope, variable.origin)?.semantic() else { continue };
        if u64::from(semantic.value.index) != location {
            semantics.push((semantic.site, Name::new(&format!("{}{location}", semantic.value.name))));
        }
    }
    let is_sound = !semantics.is_empty() && semantics.iter().map(|(site, _)| site).all_unique();
    is_sound.then_some(Mending::Renumber(semantics))
}
