//! The limits that Direct3D 12 sets for every device, and that DXC therefore enforces.

use capabilities::Stage;
use semantics::Shape;
use semantics::resource::StageArray;

use crate::needs::interface::{Role, StageVariable, attribute_numbers, group_size};
use crate::refusal::Obstacle;
use crate::rules::Checker;
use crate::rules::unsupported_on_target::{Verdict, lacking};

const COMPUTE_THREADS: i64 = 1024;
const COMPUTE_THREADS_IN_Z: i64 = 64;
const MESH_THREADS: i64 = 128;
const MESH_OUTPUTS: i64 = 256;
const GEOMETRY_OUTPUT_SCALARS: i64 = 1024;

pub(super) fn check(checker: &mut Checker<'_>) {
    checker.judge_entry_point(threads(checker));
    checker.judge_entry_point(geometry_outputs(checker));
    for parameter in &checker.signature().parameters {
        if let Role::Array(StageArray::Vertices | StageArray::Indices | StageArray::Primitives) = parameter.role
            && let Some(count) = parameter.ty.as_named().and_then(|named| named.args.get(1)?.as_int())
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

fn threads(checker: &Checker<'_>) -> Option<Verdict> {
    let [x, y, z] = group_size(checker.db, checker.entry_point.def)?;
    let total = x.saturating_mul(y).saturating_mul(z);
    match checker.entry_point.stage {
        Stage::Mesh | Stage::Amplification => at_most(total, MESH_THREADS, "threads in a group"),
        Stage::Compute | Stage::Node => at_most(total, COMPUTE_THREADS, "threads in a group")
            .or_else(|| at_most(z, COMPUTE_THREADS_IN_Z, "threads along z")),
        _ => None,
    }
}

fn geometry_outputs(checker: &Checker<'_>) -> Option<Verdict> {
    let vertices = attribute_numbers(checker.db, checker.entry_point.def, "maxvertexcount")?.first()?.as_int()?;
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
