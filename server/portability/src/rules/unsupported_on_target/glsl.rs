//! What GLSL for Vulkan lacks beside SPIR-V, and what the compiler gets wrong there.

mod calls;
mod varyings;

use capabilities::Stage;
use capabilities::vulkan::StorageClass;
use semantics::resource::{ResourceAccess, ResourceKind, TypeClass};
use semantics::{Known, Ty};
use syntax::ast::{ItemKind, Scalar};

use super::{Call, Checker, Verdict, lacking, member_offsets, miscompiled, missing_type, vulkan};
use crate::needs::destination::{Destination, destination};
use crate::needs::reach::Reached;
use crate::needs::step::{AtomicOperation, ConstantFault, Effect, Operation, Place, ResourceDeclaration, Selection};
use crate::needs::types::{self, Pointees};
use crate::refusal::Obstacle;

/// Along each axis of a compute shader's group.
const MOST_THREADS: [i64; 3] = [1024, 1024, 64];

pub(super) fn check(checker: &mut Checker<'_>) {
    vulkan::check(checker);
    varyings::check(checker);
    checker.judge_entry_point(threads(checker));
    checker.judge_entry_point(undeclared_ray_type(checker));
}

/// Where a shader parameter leads to a handle, even an unused one, the compiler takes HLSL's ray types to be built into
/// GLSL too.
fn undeclared_ray_type(checker: &Checker<'_>) -> Option<Verdict> {
    let parameters = checker.signature().parameters.iter().filter(|it| it.is_used).map(|it| &it.ty);
    let ty = checker.calls().flat_map(|(call, _)| call.operands).chain(parameters).find(|ty| {
        let name = ty.as_named().filter(|named| named.def.is_builtin()).map(|named| named.def.name(checker.db));
        name.is_some_and(|name| name == "RayDesc" || name == "BuiltInTriangleIntersectionAttributes")
    })?;
    let layout = checker.layout();
    if !layout.variables.iter().any(|variable| variable.layout.without_arrays().ty.is(Known::DescriptorHandle)) {
        return None;
    }
    let predicate = format!(
        "uses `{}` beside a `DescriptorHandle`, which becomes invalid code there: compile it to spirv",
        ty.display(checker.db)
    );
    miscompiled(Obstacle::Construct, predicate)
}

fn threads(checker: &Checker<'_>) -> Option<Verdict> {
    if checker.entry_point.stage != Stage::Compute {
        return None;
    }
    let size = checker.reach.group_size()?;
    let axis = (0..size.len()).find(|&axis| size[axis] > MOST_THREADS[axis])?;
    let (most, name) = (MOST_THREADS[axis], ["x", "y", "z"][axis]);
    let predicate = format!("has {} threads along {name}, and glslang allows {most}", size[axis]);
    lacking(Obstacle::GroupSize { axis: Some(axis), most }, predicate)
}

pub(super) fn verdict(checker: &Checker<'_>, reached: Reached) -> Option<Verdict> {
    let own = match reached.found.effect {
        Effect::Type(ty) if matches!(ty.class(), Some(TypeClass::BFloat16 | TypeClass::Float8)) => {
            missing_type(checker, ty)
        }
        Effect::Type(ty) if ty.as_pointer().is_some_and(|pointer| is_empty(checker, pointer.pointee)) => {
            let predicate = format!(
                "uses `{}`, and a pointer to no data becomes invalid code there: use `uint64_t`",
                ty.display(checker.db)
            );
            miscompiled(Obstacle::Type(ty), predicate)
        }
        Effect::Operation(Operation::PackOffsets | Operation::VulkanOffsets) => {
            member_offsets::verdict(checker, reached.found.place.site.def)
        }
        Effect::Stored(Scalar::Bool, StorageClass::InputOutput) => {
            lacking(Obstacle::Type(Ty::bool()), "cannot pass a `bool` between stages there")
        }
        Effect::Atomic(operation, ty) => atomic(checker, operation, ty, reached.found.place),
        Effect::Resource(declaration) => declared(checker, declaration),
        Effect::Chosen(ty, Selection::Variable)
            if types::is_buffer(ty) || ty.resource_kind() == Some(ResourceKind::ParameterBlock) =>
        {
            lacking(Obstacle::Resource(ty), "chooses between buffers at run time, which is not possible there")
        }
        Effect::Intrinsic(..) => calls::verdict(checker, Call::of(reached.found.effect)?, reached),
        Effect::Constant(name, ConstantFault::WideOffset) if !name.starts_with("Gather") => {
            lacking(Obstacle::Constant, format!("gives `{name}` an offset outside the range from -8 to 7"))
        }
        Effect::Operation(operation) => construct(checker, operation),
        _ => None,
    };
    vulkan::verdict(checker, reached).or(own)
}

fn is_empty(checker: &Checker<'_>, ty: Ty) -> bool {
    let scope = checker.reach.scope();
    ty.is_void()
        || scope.kind_of(ty) == Some(ItemKind::Struct)
            && !ty.is_builtin()
            && scope.natural_layout(ty).is_some_and(|(bytes, _)| bytes == 0)
}

fn construct(checker: &Checker<'_>, operation: Operation) -> Option<Verdict> {
    let predicate = match operation {
        Operation::PointerStore => "assigns through a pointer, which works only for the fields of a struct there",
        Operation::NestedPointerAccess => {
            "reaches more than one field or element deep through a pointer, which becomes invalid code there: \
             copy the value first"
        }
        Operation::PointerCast => {
            "casts a pointer to another type, which crashes the compiler there: cast it to `uint64_t` first"
        }
        Operation::CoherentField => "has data that is marked as coherent, which only a whole buffer can be there",
        Operation::ComputedTable => {
            "indexes a constant array whose elements GLSL cannot compute in advance: write them as numbers"
        }
        Operation::CopiedQuery => {
            "copies a `RayQuery` or makes it `static`, which becomes invalid code there: declare it in a function, and \
             pass it as `inout`"
        }
        Operation::HalfBufferLoad => "reads an `RWBuffer` of `half`, which becomes invalid code there: use `float`",
        Operation::SizedSwitch => "switches on an integer that must have 32 bits there",
        Operation::WideIndex => "indexes by an integer of 64 bits, which is not converted there: write `uint(…)`",
        Operation::NullPointer => "uses a null pointer as a value, which becomes invalid code there",
        Operation::ConstantWithoutDefault => "is a specialisation constant, which needs a default value there",
        Operation::RunTimeBufferIndex if !has_non_uniform_extension(checker) => {
            "indexes an unbounded array of buffers, whose extension is not declared: use `NonUniformResourceIndex`"
        }
        _ => return None,
    };
    miscompiled(Obstacle::Construct, predicate)
}

/// The compiler declares it for a marked index, and for an unbounded array of anything but buffers.
fn has_non_uniform_extension(checker: &Checker<'_>) -> bool {
    checker.reach.uses.iter().any(|reached| match reached.found.effect {
        Effect::Operation(operation) => operation == Operation::NonUniformIndex,
        // It becomes one array for each type that it is cast to.
        Effect::Resource(declaration) if types::is_dynamic(declaration.ty) => {
            declaration.ty.is_unsized_array() && checker.reach.uses.iter().any(may_be_cast_to_no_buffer)
        }
        Effect::Resource(declaration) => {
            declaration.ty.is_unsized_array() && !types::is_buffer(declaration.ty.without_arrays())
        }
        _ => false,
    })
}

fn may_be_cast_to_no_buffer(reached: &Reached) -> bool {
    reached.found.place.node.is_some()
        && matches!(reached.found.effect, Effect::Resource(declaration) if !types::is_buffer(declaration.ty))
}

fn atomic(checker: &Checker<'_>, operation: AtomicOperation, ty: Ty, place: Place) -> Option<Verdict> {
    use AtomicOperation::{Load, MinMax, Store};
    let scalar = ty.element_scalar()?;
    match (scalar, operation) {
        (_, Load | Store) => None,
        (Scalar::Half, _) | (Scalar::Float | Scalar::Double, MinMax) => {
            miscompiled(Obstacle::Atomic, format!("needs an extension for `{}` that is not declared", scalar.name()))
        }
        _ => match destination(checker.db, place) {
            // A texture with no format is given one.
            Destination::Image(Some(texture)) if scalar.is_integer() && texture.effective_format().is_some() => {
                vulkan::image_atomic(texture)
            }
            _ => None,
        },
    }
}

fn declared(checker: &Checker<'_>, declaration: ResourceDeclaration) -> Option<Verdict> {
    let ty = declaration.ty;
    if types::is_block(ty)
        && ty.element().as_array().is_some()
        && !types::holds_resource(checker.reach.scope(), ty.element())
    {
        return miscompiled(
            Obstacle::Resource(ty),
            "holds a bare array, which becomes invalid code there: put it in a struct",
        );
    }
    if let Some(buffer) = ty.without_arrays().as_resource()
        && (buffer.kind, buffer.access) == (ResourceKind::StructuredBuffer, ResourceAccess::Read)
        && buffer.element.is_some_and(|element| holds_transposed_matrix(checker, element))
    {
        return miscompiled(
            Obstacle::Resource(ty),
            "holds a struct with a matrix that is not in the default order, which crashes the compiler there: \
             set the order with `-matrix-layout-…` instead",
        );
    }
    let texture = declaration.texture()?;
    if declaration.is_coherent && !texture.is_storage() {
        return lacking(Obstacle::Resource(ty), "is marked as coherent, which a read-only texture cannot be there");
    }
    let (scalar, _) = texture.channels()?;
    let is_missing = scalar.bits() < 32 || scalar.bits() == 64 && !texture.is_storage();
    if scalar.is_integer() && is_missing { vulkan::missing_texel(declaration.ty, scalar) } else { None }
}

fn holds_transposed_matrix(checker: &Checker<'_>, element: Ty) -> bool {
    !element.is_builtin()
        && types::parts(checker.reach.scope(), element, Pointees::Excluded).iter().any(|it| is_transposed(checker, *it))
}

/// A matrix of floats that is not in the default order, which the compiler wraps in a struct.
fn is_transposed(checker: &Checker<'_>, ty: Ty) -> bool {
    ty.element_scalar().is_some_and(Scalar::is_float)
        && ty.matrix_order().is_some_and(|order| order != checker.request.layout_target().matrix_order())
}
