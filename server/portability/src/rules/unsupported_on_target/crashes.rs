//! What makes the compiler fail with no message of use, or write faulty code, on several targets alike.

use capabilities::Target::{Cpp, Cuda, Glsl, Hlsl, Metal, Spirv, Wgsl};
use capabilities::vulkan::StorageClass;
use semantics::binding::Storage;
use semantics::ir::{LocalKind, NodeKind};
use semantics::resource::{MatrixOrder, ResourceAccess, ResourceKind};
use semantics::{Known, Shape, Ty};
use syntax::ast::{ItemKind, Scalar};

use super::{Call, Checker, Verdict, as_warning, lacking, miscompiled};
use crate::needs::liveness::{Liveness, root};
use crate::needs::reach::Reached;
use crate::needs::step::{Check, DeviceMemory, Effect, Operation, Place, Selection, UniformBuffer};
use crate::needs::summary::is_inlined;
use crate::needs::types::{self, Pointees};
use crate::refusal::Obstacle;

pub(super) fn verdict(checker: &Checker<'_>, reached: Reached) -> Option<Verdict> {
    match (reached.found.effect, checker.target) {
        (Effect::Operation(Operation::MatrixScalarComparison), Spirv | Glsl | Metal | Wgsl) => {
            miscompiled(Obstacle::Construct, "compares a matrix with a scalar there: compare row by row")
        }
        (Effect::Operation(Operation::BoolIndex), Spirv | Glsl | Wgsl) => {
            miscompiled(Obstacle::Construct, "indexes by a `bool`, which is not converted there: write `int(…)`")
        }
        (Effect::Operation(Operation::FloatSwitch), Spirv | Glsl | Wgsl | Cuda) => {
            lacking(Obstacle::Construct, "switches on a floating-point number, where only integers can be cases")
        }
        (Effect::Resource(declaration), Hlsl | Metal | Wgsl | Cuda | Cpp) if types::is_dynamic(declaration.ty) => {
            miscompiled(
                Obstacle::Resource(declaration.ty),
                "is a `__DynamicResource`, which crashes the compiler there",
            )
        }
        (Effect::Operation(Operation::Discard), _) if checker.reach.differentiation(reached.visit).is_some() => {
            lacking(Obstacle::Construct, "has a `discard`, so it has no derivative: discard in a plain function")
        }
        (Effect::Operation(Operation::LargeLoadedArgument), _) => miscompiled(
            Obstacle::OutlinedCall,
            "passes a large value straight from a byte buffer to a function, which crashes the compiler: \
             mark that `[ForceInline]`, or load the value in a function of its own",
        ),
        (Effect::UniformStore(ty, buffer), _) if is_stored_in_two_forms(checker, ty, buffer) => miscompiled(
            Obstacle::Construct,
            format!(
                "copies a whole `{}` from uniform data to a structured buffer, which crashes the compiler there: \
                 copy its parts",
                ty.display(checker.db)
            ),
        ),
        (Effect::RowPartStore(matrix, memory), _) if is_stored_as_struct(checker, matrix, memory) => miscompiled(
            Obstacle::Construct,
            "writes several components of a row of a matrix in a buffer, which crashes the compiler there: \
             write them one by one",
        ),
        (Effect::Operation(Operation::NestedSwizzleStore), target) => {
            let verdict = |outcome: &str| {
                miscompiled(
                    Obstacle::Construct,
                    format!("writes a swizzle of a swizzle, which {outcome} there: use one swizzle"),
                )
            };
            match target {
                Hlsl | Metal => as_warning(verdict("changes only one component")),
                _ => verdict("becomes invalid code"),
            }
        }
        (Effect::Operation(Operation::BitFieldOperand), Wgsl) => loose_bit_field("becomes invalid code"),
        // An argument that is also computed elsewhere gets a variable, which needs no brackets.
        (Effect::Operation(Operation::BitFieldOfSum), Wgsl) => as_warning(loose_bit_field("may become invalid code")),
        (Effect::Operation(Operation::BitFieldOperand | Operation::BitFieldOfMask), Hlsl | Metal | Cuda | Cpp) => {
            as_warning(loose_bit_field("may compute the wrong value"))
        }
        (Effect::Operation(Operation::SharedAtomicArgument | Operation::CopiedAtomicArgument), Hlsl | Glsl | Wgsl) => {
            atomic_on_copy()
        }
        // The compiler sometimes passes an element of shared memory itself.
        (Effect::Operation(Operation::CopiedAtomicArgument), Spirv) => as_warning(atomic_on_copy()),
        (Effect::Type(ty), Glsl | Metal) if ty.as_pointer().is_some() => {
            circular_pointer(checker, ty, reached.found.place)
        }
        (Effect::Chosen(ty, Selection::LocalArray), Spirv | Glsl | Wgsl) => lacking(
            Obstacle::Resource(ty),
            "indexes a local array of resources at run time, which is not possible there: \
             use a `[ForceUnroll]` loop, or a branch for each resource",
        ),
        (Effect::StoredFlag(_), Wgsl) | (Effect::StoredFlag(StorageClass::InputOutput), Glsl) => lacking(
            Obstacle::Construct,
            "has an `Optional`, whose `bool` cannot leave the shader there: use the value and a `uint`",
        ),
        (Effect::Operation(Operation::StaticResource), Glsl | Wgsl) => lacking(
            Obstacle::Construct,
            "keeps a resource in a `static` variable, which is not possible there: pass it as an argument",
        ),
        (Effect::Operation(Operation::AliasedDefault), Glsl | Wgsl | Metal)
        | (Effect::Operation(Operation::DerivedDefault), Hlsl | Cuda | Cpp)
        | (Effect::Operation(Operation::DerivedFloatDefault), Hlsl | Glsl | Cuda | Cpp) => miscompiled(
            Obstacle::Construct,
            "takes its default from another specialisation constant, which fails there: give it a number",
        ),
        (Effect::Operation(Operation::NormalisedCopy), Glsl | Metal) => miscompiled(
            Obstacle::Construct,
            "copies one `unorm` or `snorm` texel to another, which crashes the compiler there: \
             leave that word out of the textures' types, and give a writable one a `[format]`",
        ),
        (Effect::Operation(Operation::SharedResource), Spirv | Glsl | Wgsl) => {
            lacking(Obstacle::Construct, "keeps a resource in `groupshared` memory, which is not possible there")
        }
        (Effect::Operation(Operation::ReferenceAccessor), Hlsl | Glsl | Spirv | Metal | Wgsl) => miscompiled(
            Obstacle::Construct,
            "is an accessor that becomes invalid code there: write `get` and `set` instead",
        ),
        (Effect::Operation(Operation::NewObject), Hlsl | Glsl | Spirv | Wgsl) => {
            lacking(Obstacle::Construct, "makes an object of a `class`, which does not exist there: use a `struct`")
        }
        (Effect::Operation(Operation::ClassParameter), Hlsl | Glsl | Spirv | Wgsl | Cuda) => {
            lacking(Obstacle::Construct, "takes an object of a `class`, which does not exist there: use a `struct`")
        }
        (Effect::Checked(Check::BitCast, types), Hlsl | Glsl | Spirv | Wgsl) => cast_matrix(checker, types),
        (Effect::Resource(_), Cuda | Cpp) => None,
        (Effect::Resource(declaration), _) => array_of_blocks(checker, declaration.ty)
            .or_else(|| unbound_counter(checker, declaration.ty, reached.found.place)),
        (Effect::Intrinsic(name, _), Hlsl | Glsl | Spirv) if name.starts_with("EvaluateAttribute") => {
            evaluated_attribute(checker, Call::of(reached.found.effect)?, reached.found.place)
        }
        (Effect::Intrinsic(name, _), Glsl | Spirv) if name == "clip" => {
            let call = Call::of(reached.found.effect).filter(|call| call.has_matrix())?;
            call.miscompiled("crashes the compiler there for a matrix: clip row by row")
        }
        (Effect::Intrinsic(..), Hlsl | Glsl | Spirv) => {
            let call = Call::of(reached.found.effect)?;
            empty_payload(checker, call).or_else(|| resource_in_payload(checker, call))
        }
        _ => None,
    }
}

/// The compiler can convert between a type's forms for two kinds of buffer only on the Khronos targets. WGSL has such
/// forms for every struct, and the others for those with a matrix that is not in their own order.
fn is_stored_in_two_forms(checker: &Checker<'_>, ty: Ty, buffer: UniformBuffer) -> bool {
    let default = checker.request.layout_target().matrix_order();
    let native = match checker.target {
        Spirv | Glsl => return false,
        Wgsl => return true,
        Metal if buffer == UniformBuffer::ParameterBlock => return false,
        Hlsl => default,
        Metal | Cuda | Cpp => MatrixOrder::RowMajor,
    };
    let parts = types::parts(checker.reach.scope(), ty, Pointees::Excluded);
    parts.iter().any(|part| part.is(Known::Matrix) && part.matrix_order().unwrap_or(default) != native)
}

/// Whether the compiler keeps a matrix in memory as a struct of vectors.
fn is_stored_as_struct(checker: &Checker<'_>, matrix: Ty, memory: DeviceMemory) -> bool {
    let default = checker.request.layout_target().matrix_order();
    let (order, is_of_floats) =
        (matrix.matrix_order().unwrap_or(default), matrix.element_scalar().is_some_and(Scalar::is_float));
    match checker.target {
        Wgsl | Metal => is_of_floats,
        Spirv => is_of_floats && memory == DeviceMemory::Pointee,
        Glsl => is_of_floats && order != default,
        Hlsl => order != default,
        Cuda | Cpp => order == MatrixOrder::ColumnMajor,
    }
}

/// The compiler drops an argument whose struct has no fields, unless that is marked as a payload.
fn empty_payload(checker: &Checker<'_>, call: Call) -> Option<Verdict> {
    let (scope, payload) = (checker.reach.scope(), *call.operands.last()?);
    let needs_it = match call.name {
        "CallShader" | "DispatchMesh" => true,
        "TraceRay" => checker.target != Spirv,
        "ReportHit" => checker.target == Hlsl,
        _ => false,
    };
    let item = scope.item(payload.as_named().filter(|named| needs_it && !named.def.is_builtin())?.def);
    let is_empty = item.kind == ItemKind::Struct && scope.fields(payload).is_empty();
    if !is_empty || item.decorations.attribute("raypayload").is_some() {
        return None;
    }
    call.miscompiled("cannot take an empty struct there: give it a field")
}

fn resource_in_payload(checker: &Checker<'_>, call: Call) -> Option<Verdict> {
    if call.name != "TraceRay" {
        return None;
    }
    types::parts(checker.reach.scope(), *call.operands.last()?, Pointees::Excluded)
        .iter()
        .find(|it| it.is_resource())?;
    call.lacking("cannot take a payload that holds a resource: pass its index")
}

/// Only where the pointer itself is a value: a struct that holds one may lose it.
fn circular_pointer(checker: &Checker<'_>, pointer: Ty, place: Place) -> Option<Verdict> {
    let is_value = place.site.def.ir(checker.db, place.site.part)[place.node?].ty == pointer;
    if !is_value || !types::parts(checker.reach.scope(), pointer.element(), Pointees::Included).contains(&pointer) {
        return None;
    }
    miscompiled(Obstacle::Construct, "uses a pointer to a struct that points to its own type: link by an index there")
}

fn array_of_blocks(checker: &Checker<'_>, ty: Ty) -> Option<Verdict> {
    let block = ty.as_array()?.0.without_arrays();
    if block.resource_kind() != Some(ResourceKind::ConstantBuffer) {
        return None;
    }
    types::parts(checker.reach.scope(), block.element(), Pointees::Excluded).iter().find(|part| part.is_resource())?;
    miscompiled(Obstacle::Resource(ty), "is an array of constant buffers that hold resources: declare those apart")
}

/// The compiler splits such a buffer into its elements and its counter, and binds the two only for a single global.
fn unbound_counter(checker: &Checker<'_>, ty: Ty, place: Place) -> Option<Verdict> {
    let access = ty.without_arrays().as_resource()?.access;
    if !matches!(access, ResourceAccess::Append | ResourceAccess::Consume)
        || !matches!(checker.target, Spirv | Glsl | Wgsl)
        || ty.as_array().is_none() && !checker.is_nested(ty, place)
    {
        return None;
    }
    miscompiled(
        Obstacle::Resource(ty),
        "has an append or consume buffer that gets no binding there: declare it as a global of its own",
    )
}

/// The compiler reads all of a matrix from its first row. Only DXC is sure to look at the reads that are not used.
fn cast_matrix(checker: &Checker<'_>, types: Ty) -> Option<Verdict> {
    let &[from, to] = types.pack_elements() else { return None };
    let has_rows = |part: &Ty| matches!(part.shape().1, Shape::Matrix { rows, .. } if rows.as_int() > Some(1));
    if from == to || !types::parts(checker.reach.scope(), from, Pointees::Excluded).iter().any(has_rows) {
        return None;
    }
    let verdict = miscompiled(
        Obstacle::Construct,
        "gives `bit_cast` a matrix, which becomes invalid code there: use `reinterpret`",
    );
    if checker.target == Hlsl { verdict } else { as_warning(verdict) }
}

/// The compiler must be able to name the input in the generated code.
fn evaluated_attribute(checker: &Checker<'_>, call: Call, place: Place) -> Option<Verdict> {
    let (db, function) = (checker.db, place.site.def);
    let liveness = Liveness::of(db, function, place.site.part);
    let ir = liveness.ir();
    let value = liveness.source(*ir.arguments(place.node?).first()?);
    let is_shuffled = matches!(ir[value].kind, NodeKind::Swizzle(_)) && ir[value].ty.as_scalar().is_none();
    let is_input = match ir[root(ir, value)].kind {
        NodeKind::Operator(_) => false,
        NodeKind::Variable(variable) => checker.reach.scope().storage(variable.def) != Storage::Uniform,
        NodeKind::Local(local) if matches!(ir[local].kind, LocalKind::Param(..)) => {
            function == checker.entry_point.def || is_inlined(function.item(db))
        }
        _ => true,
    };
    if is_input && !is_shuffled {
        return None;
    }
    call.lacking("takes a whole input or one component of it, in the entry point or a `[ForceInline]` function")
}

fn loose_bit_field(outcome: &str) -> Option<Verdict> {
    let predicate = format!(
        "has an operator in or around a bit-field call, which loses its brackets and {outcome} there: \
         make the call alone in a function of its own"
    );
    miscompiled(Obstacle::Construct, predicate)
}

fn atomic_on_copy() -> Option<Verdict> {
    lacking(
        Obstacle::Construct,
        "passes an `inout` argument to an atomic operation, which gets only a copy: \
         mark each function on the way `[ForceInline]`",
    )
}
