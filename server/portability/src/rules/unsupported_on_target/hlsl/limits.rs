//! The limits that Direct3D 12 sets for every device, and that DXC therefore enforces.

use capabilities::Stage;
use layout::{Packing, type_layout};
use semantics::binding::Storage;
use semantics::resource::{ResourceKind, StageArray};
use semantics::{Shape, Ty};

use super::varyings::registers;
use crate::needs::interface::{Role, StageVariable, attribute_number};
use crate::refusal::Obstacle;
use crate::rules::Checker;
use crate::rules::unsupported_on_target::{Verdict, has_group, lacking};
use crate::wording::quoted;

const COMPUTE_THREADS: i64 = 1024;
const COMPUTE_THREADS_IN_Z: i64 = 64;
const MESH_THREADS: i64 = 128;
const MESH_OUTPUTS: i64 = 256;
const SHARED_BYTES: i64 = 32 * 1024;
const MESH_SHARED_BYTES: i64 = 28 * 1024;
const TASK_PAYLOAD_BYTES: i64 = 16 * 1024;
const GEOMETRY_INSTANCES: i64 = 32;
const CONSTANT_BUFFER_BYTES: i64 = 64 * 1024;
const STRUCTURED_ELEMENT_BYTES: i64 = 2048;
const GEOMETRY_OUTPUT_SCALARS: i64 = 1024;
const SIGNATURE_REGISTERS: i64 = 32;

pub(super) fn check(checker: &mut Checker<'_>) {
    checker.judge_entry_point(threads(checker));
    checker.judge_entry_point(geometry_outputs(checker));
    checker.judge_entry_point(geometry_instances(checker));
    checker.judge_entry_point(task_payload(checker));
    checker.judge_entry_point(signature_registers(checker));
    memory(checker);
    for parameter in &checker.signature().parameters {
        if let Role::Array(StageArray::Vertices | StageArray::Indices | StageArray::Primitives) = parameter.role
            && let Some(count) = parameter.length()
        {
            checker.judge_declaration(parameter.declaration, at_most(count, MESH_OUTPUTS, "elements"));
        }
    }
}

fn at_most(count: i64, limit: i64, what: &str) -> Option<Verdict> {
    if count <= limit {
        return None;
    }
    lacking(Obstacle::Limit, format!("has {count} {what}, and Direct3D allows {limit}"))
}

fn signature_registers(checker: &Checker<'_>) -> Option<Verdict> {
    let side = |is_output: bool| checker.signature().variables.iter().filter(move |it| it.is_output == is_output);
    match checker.entry_point.stage {
        Stage::Vertex => {
            // Attributes share no registers.
            let inputs = side(false).filter(|it| matches!(it.system_value(), None | Some("vertexid" | "instanceid")));
            at_most(
                inputs.filter_map(registers).fold(0, i64::saturating_add),
                SIGNATURE_REGISTERS,
                "registers of inputs",
            )
            .or_else(|| at_most(packed_registers(side(true)), SIGNATURE_REGISTERS, "registers of outputs"))
        }
        Stage::Fragment => at_most(packed_registers(side(false)), SIGNATURE_REGISTERS, "registers of inputs"),
        _ => None,
    }
}

/// The fewest registers of four components into which DXC could pack them. A vector is never split.
fn packed_registers<'a>(variables: impl Iterator<Item = &'a StageVariable>) -> i64 {
    let (mut by_width, mut longest) = ([0i64; 4], 0);
    for variable in variables.filter(|it| matches!(it.system_value(), None | Some("position"))) {
        let width = match variable.ty.without_arrays().shape().1 {
            Shape::Scalar => Some(1),
            Shape::Vector(length) => length.as_int(),
            Shape::Matrix { rows, columns, .. } => rows.as_int().min(columns.as_int()),
        };
        if let (Some(width @ 1..=4), Some(count)) = (width, registers(variable)) {
            by_width[width as usize - 1] += count.min(i32::MAX.into());
            longest = longest.max(count);
        }
    }
    let [ones, twos, threes, fours] = by_width;
    let loose_components = 2 * twos + (ones - threes).max(0);
    longest.max(fours + threes + (loose_components + 3) / 4)
}

/// For a buffer that is declared by its type.
pub(super) fn buffer(checker: &Checker<'_>, ty: Ty) -> Option<Verdict> {
    let resource = ty.without_arrays().as_resource()?;
    if is_few_numbers(checker, resource.element?) {
        return None;
    }
    match resource.kind {
        ResourceKind::StructuredBuffer => {
            let bytes = size(checker, resource.element?, Packing::D3dStructured)?;
            at_most(bytes, STRUCTURED_ELEMENT_BYTES, "bytes in each element")
        }
        ResourceKind::ConstantBuffer | ResourceKind::ParameterBlock => constants(checker, resource.element?),
        _ => None,
    }
}

/// Such a struct is within both limits, even if each field is a `double4x4`.
fn is_few_numbers(checker: &Checker<'_>, ty: Ty) -> bool {
    const MOST_FIELDS: usize = 16;
    if ty.as_named().is_none_or(|named| named.def.is_builtin()) {
        return false;
    }
    let fields = checker.reach.scope().fields(ty);
    (1..=MOST_FIELDS).contains(&fields.len()) && fields.iter().all(|(_, field)| field.element_scalar().is_some())
}

fn constants(checker: &Checker<'_>, ty: Ty) -> Option<Verdict> {
    at_most(size(checker, ty, Packing::D3dConstant)?, CONSTANT_BUFFER_BYTES, "bytes in a constant buffer")
}

fn size(checker: &Checker<'_>, ty: Ty, packing: Packing) -> Option<i64> {
    // No single number, vector or matrix comes near a limit.
    if ty.element_scalar().is_some() {
        return None;
    }
    let layout = type_layout(checker.db, checker.entry_point.def.module, ty, packing, &checker.request.layout_target());
    layout.size.known()?.try_into().ok()
}

fn memory(checker: &mut Checker<'_>) {
    let (db, scope, mut shared) = (checker.db, checker.reach.scope(), 0_i64);
    for (def, ty) in checker.reach.variables().filter(|(def, _)| !def.is_builtin()) {
        match scope.storage(def) {
            // DXC splits an array of structs by field, and drops those that are not used.
            Storage::GroupShared if ty.without_arrays().element_scalar().is_some() => {
                shared = shared.saturating_add(size(checker, ty, Packing::D3dStructured).unwrap_or(0));
            }
            Storage::BlockMember(block) if scope.item(block).decorations.attribute("cbuffer").is_some() => {
                checker.judge_at(def.name_site(db), &quoted(def.name(db)), constants(checker, ty));
            }
            _ => {}
        }
    }
    let most = if checker.entry_point.stage == Stage::Mesh { MESH_SHARED_BYTES } else { SHARED_BYTES };
    checker.judge_entry_point(at_most(shared, most, "bytes of `groupshared` memory"));
}

fn threads(checker: &Checker<'_>) -> Option<Verdict> {
    if !has_group(checker.entry_point.stage) {
        return None;
    }
    let [x, y, z] = checker.reach.group_size()?;
    let total = x.saturating_mul(y).saturating_mul(z);
    match checker.entry_point.stage {
        Stage::Mesh | Stage::Amplification => at_most(total, MESH_THREADS, "threads in a group"),
        Stage::Compute | Stage::Node => {
            let (axis, most, verdict) = match at_most(total, COMPUTE_THREADS, "threads in a group") {
                Some(verdict) => (None, COMPUTE_THREADS, verdict),
                None => (Some(2), COMPUTE_THREADS_IN_Z, at_most(z, COMPUTE_THREADS_IN_Z, "threads along z")?),
            };
            Some(Verdict { obstacle: Obstacle::GroupSize { axis, most }, ..verdict })
        }
        _ => None,
    }
}

fn task_payload(checker: &Checker<'_>) -> Option<Verdict> {
    let payload = match checker.entry_point.stage {
        Stage::Mesh => checker.signature().parameters.iter().find(|it| it.role == Role::TaskPayload && it.is_used)?.ty,
        Stage::Amplification => *checker.calls().find(|(call, _)| call.name == "DispatchMesh")?.0.operands.last()?,
        _ => return None,
    };
    at_most(size(checker, payload, Packing::D3dStructured)?, TASK_PAYLOAD_BYTES, "bytes of payload")
}

fn geometry_instances(checker: &Checker<'_>) -> Option<Verdict> {
    if checker.entry_point.stage != Stage::Geometry {
        return None;
    }
    let count = attribute_number(checker.db, checker.entry_point.def, "instance")?;
    at_most(count, GEOMETRY_INSTANCES, "instances")
}

fn geometry_outputs(checker: &Checker<'_>) -> Option<Verdict> {
    let vertices = attribute_number(checker.db, checker.entry_point.def, "maxvertexcount")?;
    let signature = checker.signature();
    let first_stream = signature.parameters.iter().position(|it| it.role == Role::Array(StageArray::Stream))?;
    let outputs = signature.variables.iter().filter(|variable| variable.parameter == first_stream);
    let scalars = outputs.filter_map(scalars).fold(0, i64::saturating_add);
    at_most(vertices.saturating_mul(scalars), GEOMETRY_OUTPUT_SCALARS, "scalars in `[maxvertexcount]` vertices")
}

fn scalars(variable: &StageVariable) -> Option<i64> {
    let elements = variable.ty.as_array().map_or(Some(1), |(_, length)| length.as_int())?;
    let components = match variable.ty.without_arrays().shape().1 {
        Shape::Scalar => 1,
        Shape::Vector(count) => count.as_int()?,
        Shape::Matrix { rows, columns, .. } => rows.as_int()?.checked_mul(columns.as_int()?)?,
    };
    elements.checked_mul(components)
}
