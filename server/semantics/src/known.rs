//! The built-in declarations that the language's own rules mention.

use std::sync::OnceLock;

use syntax::ast::{ItemKind, Scalar};

use crate::def::{Def, ModuleId};
use crate::ty::Ty;

macro_rules! known {
    ($($variant:ident $name:literal),* $(,)?) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Known { $($variant),* }

        const NAMES: &[&str] = &[$($name),*];
    };
}

known! {
    Vector "vector", Matrix "matrix", Array "Array", Tuple "Tuple", Optional "Optional", Ptr "Ptr", Ref "Ref",
    NullPtr "NullPtr", None "__none_t", String "String", NativeString "NativeString", Atomic "Atomic",
    ConstantBuffer "ConstantBuffer", TextureBuffer "TextureBuffer", ParameterBlock "ParameterBlock",
    StorageBlock "GLSLShaderStorageBuffer", DescriptorHandle "DescriptorHandle", Texture "_Texture",
    OutParam "OutParam", InOutParam "BorrowInOutParam", RefParam "RefParam", ConstRefParam "BorrowInParam",
    OutputVertices "OutputVertices", OutputIndices "OutputIndices", OutputPrimitives "OutputPrimitives",
    DifferentialPair "DifferentialPair", DifferentialPtrPair "DifferentialPtrPair",
    IDifferentiable "IDifferentiable", IDifferentiablePtrType "IDifferentiablePtrType",
    IDefaultInitializable "IDefaultInitializable", IEnum "__EnumType", IFunc "IFunc",
    IDifferentiableFunc "IDifferentiableFunc", IBufferDataLayout "IBufferDataLayout",
    IForwardDifferentiable "IForwardDifferentiable", IBackwardDifferentiable "IBackwardDifferentiable",
    Std140Layout "Std140DataLayout", Std430Layout "Std430DataLayout", ScalarLayout "ScalarDataLayout",
    Conditional "Conditional", TensorView "TensorView", DiffTensorView "DiffTensorView", TorchTensor "TorchTensor",
}

fn find_type(name: &str) -> Option<Def> {
    let core = &builtins::library().core;
    let is_type = |kind| matches!(kind, ItemKind::Struct | ItemKind::Interface);
    let id = core.named(name).into_iter().find(|id| is_type(core.item(*id).kind))?;
    Some(Def { module: ModuleId::CORE, index: id.0 })
}

impl Known {
    /// None if the library's version lacks it.
    pub fn def(self) -> Option<Def> {
        static DEFS: [OnceLock<Option<Def>>; NAMES.len()] = [const { OnceLock::new() }; NAMES.len()];
        *DEFS[self as usize].get_or_init(|| find_type(NAMES[self as usize]))
    }

    /// The type with all of its arguments.
    pub fn of(self, args: &[Ty]) -> Ty {
        self.def().map_or(Ty::error(), |def| Ty::named(def, args))
    }
}

/// The struct that declares a scalar's constructors and conformances.
pub fn scalar_def(scalar: Scalar) -> Option<Def> {
    static DEFS: [OnceLock<Option<Def>>; Scalar::ALL.len()] = [const { OnceLock::new() }; Scalar::ALL.len()];
    *DEFS[scalar as usize].get_or_init(|| find_type(scalar.name()))
}
