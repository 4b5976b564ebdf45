//! `SV_` semantics on an entry point's inputs and outputs, against the core module's `semantic` declarations.

use capabilities::{Capability, Stage};
use itertools::Itertools;
use rustc_hash::FxHashSet;
use syntax::Name;
use syntax::ast::{Attribute, Item, ItemKind, Modifiers, Scalar};

use super::entry_point::MAX_TYPES;
use super::{Checker, Subject, word};
use crate::binding::{Bindings, Semantic, Written};
use crate::codes;
use crate::diagnostic::{Diagnostic, Part, Site};
use crate::memo::{Limit, note_limit};
use crate::mistakes::conventional_case;
use crate::resource::StageArray;
use crate::solve::Direction;
use crate::ty::{Shape, Ty};

/// A parameter, a result or a field of one, with a system value's semantic.
#[derive(Clone, Copy)]
struct Varying {
    semantic: Written<Semantic>,
    /// In lower case, without its index.
    name: Name,
    site: Site,
    ty: Ty,
    is_output: bool,
    /// It is a part of a mesh shader's vertices or indices.
    is_per_vertex: bool,
}

pub(super) fn check(checker: &mut Checker<'_>, stage: Stage) {
    let signature = checker.scope.signature(checker.def);
    let mut varyings = Vec::new();
    for (index, (written, param)) in checker.item.params.iter().zip(&signature.params).enumerate() {
        let sides: &[Side] = match param.direction {
            Direction::InOut if written.decorations.modifiers.contains(Modifiers::INOUT) => {
                &[Side::Input, Side::Output]
            }
            Direction::Out | Direction::InOut => &[Side::Output],
            _ => &[Side::Input],
        };
        let (bindings, site) =
            (checker.scope.parameter_bindings(checker.def, index), written.name.span().site(checker));
        for &side in sides {
            gather(checker, bindings, site, param.ty, side, &mut varyings);
        }
    }
    gather(checker, checker.bindings(), checker.def.site(checker), signature.result, Side::Output, &mut varyings);
    let varyings: Vec<_> = varyings.into_iter().unique_by(|it| (it.site, it.is_output)).collect();
    for varying in &varyings {
        check_varying(checker, stage, *varying);
    }
    let mut depths = varyings.iter().filter(|it| it.is_output && it.name.starts_with("sv_depth"));
    if let Some(second) = depths.nth(1)
        && stage == Stage::Fragment
    {
        let site = second.semantic.site;
        checker.error(codes::SEVERAL_DEPTH_OUTPUTS, site, "a fragment shader can write only one depth");
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Side {
    Input,
    Output,
}

fn gather<'a>(checker: &Checker<'a>, bindings: Bindings<'a>, site: Site, ty: Ty, side: Side, found: &mut Vec<Varying>) {
    let scope = checker.scope;
    let outputs = ty.stage_array().filter(|array| array.is_output());
    let is_per_vertex = matches!(outputs, Some(StageArray::Vertices | StageArray::Indices));
    let (ty, is_output) = if outputs.is_some() { (ty.element(), true) } else { (ty, side == Side::Output) };
    let (mut pending, mut seen) = (vec![(bindings, site, ty)], FxHashSet::default());
    while let Some((bindings, site, ty)) = pending.pop() {
        if seen.len() == MAX_TYPES {
            return note_limit(Limit::ParameterTypes(MAX_TYPES));
        }
        if let Some(semantic) = bindings.semantic()
            && let Some(name) = semantic.value.system_value()
        {
            found.push(Varying { semantic, name, site, ty, is_output, is_per_vertex });
        }
        if let Some(named) = ty.as_named().filter(|named| !named.def.is_builtin() && seen.insert(ty)) {
            let fields = scope.instance_variables(named.def).iter().rev();
            pending.extend(fields.map(|&field| {
                let ty = scope.type_of(scope.identity(field));
                (scope.bindings(field), Site::new(field, Part::Header, scope.item(field).name.span()), ty)
            }));
        }
    }
}

fn check_varying(checker: &mut Checker<'_>, stage: Stage, varying: Varying) {
    let (scope, name, written) = (checker.scope, varying.name, varying.semantic.value.text);
    let Varying { site, ty, is_output, .. } = varying;
    let is_thread_id = |(element, shape): (Ty, Shape)| {
        matches!(element.as_scalar(), Some(Scalar::Int | Scalar::UInt)) && count(shape).is_some_and(|count| count <= 3)
    };
    if name == "sv_dispatchthreadid"
        && stage == Stage::Compute
        && site.def == checker.def
        && !ty.has_errors()
        && !is_thread_id(ty.shape())
    {
        let message = format!("`{written}` is an `int` or `uint`, or a vector of up to three");
        return checker.error(codes::THREAD_ID_TYPE, site, message);
    }
    let per_primitive =
        ["sv_cullprimitive", "sv_primitiveid", "sv_rendertargetarrayindex", "sv_viewportarrayindex", "sv_shadingrate"];
    if varying.is_per_vertex && per_primitive.contains(&name.as_str()) {
        let message = format!("`{written}` belongs to a primitive, not to a vertex");
        return checker.error(codes::PRIMITIVE_VALUE_ON_VERTEX, site, message);
    }
    let Some(declaration) = scope.builtin_syntax(&name, ItemKind::Semantic) else {
        // The releases of 2025 declare none.
        if scope.builtin_syntax("sv_position", ItemKind::Semantic).is_none() {
            return;
        }
        let mut error =
            Diagnostic::error(codes::UNKNOWN_SYSTEM_VALUE, site, format!("there is no system value `{written}`"));
        if let Some(meant) = scope.closest_syntax(&name, ItemKind::Semantic) {
            let meant = conventional_case(&meant) + written.get(name.len()..).unwrap_or_default();
            error = error.suggesting(varying.semantic.site, Name::new(&meant));
        }
        return checker.report(error);
    };
    if scope.children(declaration).next().is_none() {
        return;
    }
    let applies = |item: &Item| (item.name.name == "set") == is_output && allows(item, stage);
    let accessors = scope.children(declaration).filter(|accessor| applies(scope.item(*accessor)));
    let types: Vec<Ty> = accessors.map(|accessor| scope.written_type(accessor)).unique().collect();
    let is_certain = !ty.has_errors()
        && !ty.has_params()
        && ty.as_named().is_none_or(|named| checker.name_of(named.def) != "Conditional");
    if types.is_empty() {
        let direction = if is_output { "an output" } else { "an input" };
        let message = format!("`{written}` cannot be {direction} of the {stage} stage");
        checker.error(codes::SYSTEM_VALUE_STAGE, site, message);
    } else if is_certain && !types.iter().any(|wanted| agrees(*wanted, ty)) {
        let wanted = types.iter().map(|ty| format!("`{}`", checker.show(*ty))).join(" or ");
        checker.error(codes::SYSTEM_VALUE_TYPE, site, format!("`{written}` is {wanted}, not `{}`", checker.show(ty)));
    }
}

fn allows(accessor: &Item, stage: Stage) -> bool {
    let mut requirements =
        accessor.decorations.attributes.iter().filter(|attribute| attribute.name == "require").peekable();
    let admits = |requirement: &Attribute| {
        let mut named = requirement.args.iter().filter_map(|name| Capability::named(&word(&accessor.code, *name)?));
        named.all(|capability| !capability.set().is_incompatible_with(stage.set()))
    };
    requirements.peek().is_none() || requirements.any(admits)
}

fn count(shape: Shape) -> Option<i64> {
    match shape {
        Shape::Scalar => Some(1),
        Shape::Vector(count) => count.as_int(),
        Shape::Matrix { .. } => None,
    }
}

/// Width and sign do not matter.
fn agrees(wanted: Ty, given: Ty) -> bool {
    let class = |ty: Ty| {
        Some((ty.element_scalar().map(|scalar| (scalar.is_float(), scalar.is_integer()))?, count(ty.shape().1)?))
    };
    match (wanted.as_array(), given.as_array()) {
        (Some((element, length)), Some((given, given_length))) => {
            (wanted.is_unsized_array() || length == given_length) && class(element) == class(given)
        }
        _ => class(wanted).is_some() && class(wanted) == class(given),
    }
}
