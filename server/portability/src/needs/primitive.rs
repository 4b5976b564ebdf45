//! The compiler's own operations, which the built-ins bottom out in.
//!
//! An operation is known by one built-in that performs it; all others with the same `__intrinsic_op` are alike.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;
use semantics::{Def, Scope, Signature, Ty};
use syntax::Name;
use syntax::ast::{Item, ItemId};

use super::step::{AtomicOperation, Class, Effect, Operation, ResourceDeclaration, Step, Value};
use super::term;

#[derive(Clone, Copy)]
enum Primitive {
    Atomic(AtomicOperation),
    Operation(Operation),
    Test(Class),
    SameType,
    Abort,
    RawLoad,
    RawStore,
    /// Its result is a resource that no declaration names.
    View,
}

const PRIMITIVES: &[(&str, Primitive)] = {
    use Primitive::{Abort, Atomic, Operation, RawLoad, RawStore, SameType, Test, View};

    use super::step::{AtomicOperation as A, Operation as O};
    &[
        ("Atomic.load", Atomic(A::Load)),
        ("Atomic.store", Atomic(A::Store)),
        ("__atomic_exchange", Atomic(A::Exchange)),
        ("__atomic_compare_exchange", Atomic(A::CompareExchange)),
        ("__atomic_add", Atomic(A::Add)),
        ("__atomic_sub", Atomic(A::Subtract)),
        ("__atomic_min", Atomic(A::MinMax)),
        ("__atomic_max", Atomic(A::MinMax)),
        ("__atomic_and", Atomic(A::Bitwise)),
        ("__atomic_or", Atomic(A::Bitwise)),
        ("__atomic_xor", Atomic(A::Bitwise)),
        ("__atomic_increment", Atomic(A::Step)),
        ("__atomic_decrement", Atomic(A::Step)),
        ("__requireComputeDerivative", Operation(O::Derivatives)),
        ("__requireQuadDerivatives", Operation(O::QuadDerivatives)),
        ("__requireMaximallyReconverges", Operation(O::MaximalReconvergence)),
        ("beginInvocationInterlock", Operation(O::Interlock)),
        ("__spirvImageGatherOffset", Operation(O::GatherOffset)),
        ("__GetPerVertexInputArray", Operation(O::PerVertexInput)),
        ("NonUniformResourceIndex", Operation(O::NonUniformIndex)),
        ("__spirvResourceHeap", Operation(O::DescriptorHeap)),
        ("__spirvSamplerHeap", Operation(O::DescriptorHeap)),
        ("__castDescriptorHandleToResource", Operation(O::BindlessHandle)),
        ("linalg.CoopMat.__MapElement", Operation(O::MatrixMap)),
        ("__coopVecOuterProductAccumulate", Operation(O::CooperativeTraining)),
        ("__coopVecReduceSumAccumulate", Operation(O::CooperativeTraining)),
        ("OutputVertices.__subscript.ref", Operation(O::MeshOutputPart)),
        ("AppendStructuredBuffer.Append", Operation(O::Append)),
        ("ConsumeStructuredBuffer.Consume", Operation(O::Append)),
        ("printf", Operation(O::Print)),
        ("createDynamicObject", Operation(O::DynamicObject)),
        ("__isBool_impl", Test(Class::Bool)),
        ("__isInt_impl", Test(Class::Integer)),
        ("__isSignedInt_impl", Test(Class::Signed)),
        ("__isUnsignedInt_impl", Test(Class::Unsigned)),
        ("__isFloat_impl", Test(Class::Float)),
        ("__isCoopFloat_impl", Test(Class::PackedFloat)),
        ("__isHalf_impl", Test(Class::Half)),
        ("__isVector_impl", Test(Class::Vector)),
        ("__type_equals_impl", SameType),
        ("abort#1", Abort),
        ("__byteAddressBufferLoad", RawLoad),
        ("__byteAddressBufferStore", RawStore),
        ("__getEquivalentStructuredBuffer", View),
        ("__getDynamicResourceHeap", View),
    ]
};

static BY_OPERATION: LazyLock<FxHashMap<String, Primitive>> = LazyLock::new(|| {
    let operation_of = |def: Def| operation(def.module.builtin()?.item(ItemId(def.index)));
    PRIMITIVES.iter().filter_map(|&(path, primitive)| Some((operation_of(term::find(path)?)?, primitive))).collect()
});

fn operation(item: &Item) -> Option<String> {
    let argument = item.decorations.attribute("__intrinsic_op")?.args.first();
    Some(argument.map(|argument| item.code.display(*argument).to_string()).unwrap_or_default())
}

/// None unless the built-in is one of the compiler's operations.
pub(crate) fn steps(scope: Scope<'_>, def: Def) -> Option<Vec<Step>> {
    let Some(&primitive) = BY_OPERATION.get(&operation(scope.item(def))?) else {
        let is_texel =
            def.name(scope.db) == "ref" && scope.self_type(def).is_some_and(|ty| ty.is(semantics::Known::Texture));
        return Some(is_texel.then_some(Step::Has(Effect::Operation(Operation::TexelPointer))).into_iter().collect());
    };
    let Signature { params, result } = &**scope.signature(def);
    let param = |index: usize| params.get(index).map_or(Ty::error(), |param| param.ty);
    Some(vec![match primitive {
        Primitive::Atomic(operation) => {
            Step::Has(Effect::Atomic(operation, if result.is_void() { param(0) } else { *result }))
        }
        Primitive::Operation(operation) => Step::Has(Effect::Operation(operation)),
        Primitive::Test(class) => Step::Return(Value::InClass(param(0), class)),
        Primitive::SameType => Step::Return(Value::Is(param(0), param(1))),
        Primitive::Abort => Step::Has(Effect::Abort(param(1))),
        Primitive::RawLoad => Step::Has(Effect::Buffered(*result)),
        Primitive::RawStore => Step::Has(Effect::Buffered(param(params.len().saturating_sub(1)))),
        Primitive::View => Step::Has(Effect::Resource(ResourceDeclaration::of_type(*result))),
    }])
}

/// The compiler's operators and casts of bits have no side effect, though they are not marked so.
pub(crate) fn is_pure_operation(item: &Item) -> bool {
    let name = item.name.name.as_str();
    let is_operator = name.starts_with(|first: char| first.is_ascii_punctuation() && first != '_');
    (is_operator || matches!(name, "bit_cast" | "reinterpret"))
        && item.decorations.attribute("__intrinsic_op").is_some()
}

/// Whether the declaration is the built-in of that name.
pub(crate) fn is_builtin_named(scope: Scope<'_>, def: Def, name: &str) -> bool {
    def.is_builtin() && Name::as_str(scope.item(def).name.name) == name
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_primitive_is_an_operation_of_the_compiler() {
        for (path, _) in PRIMITIVES {
            let item = term::find(path).and_then(|def| Some(def.module.builtin()?.item(ItemId(def.index))));
            assert!(item.and_then(operation).is_some(), "{path}");
        }
    }
}
