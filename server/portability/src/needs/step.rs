//! What a declaration does that matters to code generation, in terms of its generic parameters.
//!
//! The user's declarations and the built-ins have this one form. The index holds the built-ins' share.

use capabilities::vulkan::StorageClass;
use semantics::binding::Bindings;
use semantics::ir::NodeId;
use semantics::resource::{ImageFormat, Norm, Texture};
use semantics::{DefRef, List, Site, Ty, TyKind};
use serde::{Deserialize, Serialize};
use syntax::Name;
use syntax::ast::Scalar;

use super::term;
use crate::refusal::Declaration;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Step {
    Has(Effect),
    Call(#[serde(with = "term::reference")] DefRef, Access),
    If(Value, Vec<Step>, Vec<Step>),
    /// `__target_switch`: the labels of each case, `default` among them, and its steps.
    Targets(Vec<Case>),
    /// `__stage_switch`.
    Stages(Vec<Case>),
    Assert(Value),
    /// What a `Break` leaves.
    Breakable(Vec<Step>),
    /// Steps that are generated but may be passed over, so that no exit from them is final.
    Optional(Vec<Step>),
    Break,
    /// The value is kept for the built-ins that conditions call.
    Return(Value),
    /// Where the steps that follow stand, in the user's code.
    #[serde(skip)]
    At(Place),
    /// A call of a function, or a use of a variable, that means the same declaration in every instance.
    #[serde(skip)]
    Direct(DefRef),
    #[serde(skip)]
    Derivative(DefRef, Direction),
    /// A call of a function that is inlined, with some constants for its `bool` parameters.
    #[serde(skip)]
    Inlined(DefRef, Flags),
    /// The compiler may yet optimise it away.
    #[serde(skip)]
    MayHave(Effect),
}

pub(crate) type Case = (Vec<Name>, Vec<Step>);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Place {
    pub(crate) site: Site,
    /// None for a declaration.
    pub(crate) node: Option<NodeId>,
}

/// Which accessors of a property or subscript run. A function is read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Access {
    Get,
    Set,
    Update,
    Ref,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Direction {
    Forward,
    Backward,
}

/// The `bool` arguments that are constant, by the positions of their parameters.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Flags {
    known: u16,
    values: u16,
}

impl Flags {
    /// Positions beyond the last bit stay unknown.
    pub(super) fn set(&mut self, position: u32, value: bool) {
        let bit = 1u16.checked_shl(position).unwrap_or(0);
        self.known |= bit;
        self.values |= if value { bit } else { 0 };
    }

    pub(super) fn get(self, position: u32) -> Option<bool> {
        let bit = 1u16.checked_shl(position)?;
        (self.known & bit != 0).then_some(self.values & bit != 0)
    }
}

/// A condition, which specialisation may decide.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Value {
    Unknown,
    Constant(#[serde(with = "term")] Ty),
    Is(#[serde(with = "term")] Ty, #[serde(with = "term")] Ty),
    InClass(#[serde(with = "term")] Ty, Class),
    Result(#[serde(with = "term::reference")] DefRef),
    /// The `bool` parameter at this position of a function that is inlined.
    #[serde(skip)]
    Flag(u32),
    Not(Box<Value>),
    All(Vec<Value>),
    Any(Vec<Value>),
}

/// A class of types that the built-ins test for. A vector or matrix is in its element's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Class {
    Bool,
    Integer,
    Signed,
    Unsigned,
    Float,
    PackedFloat,
    Half,
    Vector,
}

/// Something in the generated code that a target or a device may not have.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Effect {
    /// A value of this type exists. Specialisation leaves one for each notable type in it.
    Type(#[serde(with = "term")] Ty),
    /// A value is kept in a buffer. Specialisation leaves [`Effect::Stored`].
    Buffered(#[serde(with = "term")] Ty),
    Resource(ResourceDeclaration),
    Atomic(AtomicOperation, #[serde(with = "term")] Ty),
    Operation(Operation),
    /// The arguments of `abort`, as a pack.
    Abort(#[serde(with = "term")] Ty),
    /// A function of this type that the Khronos targets have for 16 and 32 bits only, such as the sine.
    Transcendental(#[serde(with = "term")] Ty),
    Varying(Varying),
    /// `OpCapability` in inline SPIR-V.
    Capability(Name),
    /// `OpExtension` in inline SPIR-V.
    Extension(Name),
    /// `__requireCapability`.
    Requirement(Name),
    /// An instruction that the user wrote, and that needs a capability.
    #[serde(skip)]
    Instruction(Name),
    #[serde(skip)]
    Stored(Scalar, StorageClass),
    /// An `Optional` is stored, with the `bool` that says whether it has a value.
    #[serde(skip)]
    StoredFlag(StorageClass),
    /// A value with this scalar in it is loaded from a byte buffer, or stored there.
    #[serde(skip)]
    Raw(Scalar),
    /// The user calls a built-in, or applies an operator, that may be faulty somewhere. The type is the pack of its operands.
    #[serde(skip)]
    Intrinsic(Name, Ty),
    /// The user gives a built-in or an operator of this name a constant that some target refuses.
    #[serde(skip)]
    Constant(Name, ConstantFault),
    /// A resource of this type is chosen by an index that is marked as not uniform.
    #[serde(skip)]
    NonUniform(Ty),
    /// A resource of this type is chosen from an array by an index that is no constant.
    #[serde(skip)]
    Indexed(Ty),
    /// A value of this type becomes a value of an interface.
    #[serde(skip)]
    Erased(Ty),
    /// The callers decide whether a resource or a loop's end is left to run time here. A reach replaces it.
    #[serde(skip)]
    MayChoose,
    /// Which resource of this type a value holds is decided at run time.
    #[serde(skip)]
    Chosen(Ty, Selection),
    /// The generated code declares this struct, which has semantics or modes of interpolation, for a value.
    #[serde(skip)]
    StageStruct(Ty),
    /// A struct or an array of this type goes unchanged into a structured buffer, from a buffer of this kind.
    #[serde(skip)]
    UniformStore(Ty, UniformBuffer),
    /// Several components of a row are written, in a matrix of this type that lies in device memory.
    #[serde(skip)]
    RowPartStore(Ty, DeviceMemory),
    /// A variable of one thread takes at least so many bytes.
    #[serde(skip)]
    LargeVariable(u32),
    /// The user calls a built-in that the target has only in other stages.
    #[serde(skip)]
    OutOfStage,
    /// A `__target_switch` has no case for the target.
    #[serde(skip)]
    NoCase,
    /// A `__target_switch` has cases for the target, such as this one, but none is requested.
    #[serde(skip)]
    UnrequestedCase(Name),
    #[serde(skip)]
    FailedAssertion,
    /// The compiler checks this of the user's code once it knows the pack of types and values.
    #[serde(skip)]
    Checked(Check, Ty),
}

/// Where uniform data lies.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum UniformBuffer {
    Constant,
    ParameterBlock,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum DeviceMemory {
    StructuredBuffer,
    Pointee,
}

/// What a choice between resources comes to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Selection {
    /// slangc keeps the resource in a variable.
    Variable,
    /// slangc keeps an array of resources in a variable.
    LocalArray,
    /// Even with every function inlined and the loops unrolled, an access has no one declaration.
    Declaration,
}

/// Each lists what its pack holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Check {
    /// [index, length, array]
    Index,
    /// [index, length, vector or matrix]
    Component,
    /// [index, length, whole]: the index in one turn of a loop with `[unroll]`.
    UnrolledIndex,
    /// [divisor]: an integer is divided.
    Divisor,
    /// The length of an array that has none is asked for.
    UnknownLength,
    /// [from, to]
    BitCast,
    /// [from, to]
    Reinterpretation,
    /// [value, alignment, address or an error]: an access to a byte buffer.
    Alignment,
    /// `[ForceUnroll]` on a loop whose end is known only at run time.
    RunTimeUnrolling,
    /// [first, limit, step, 1 if the limit is included, the most turns]: `[ForceUnroll]` on a loop that counts.
    Turns,
    /// An array whose length rests on a specialisation constant is kept in memory.
    SpecialisedLength,
    RunTimeAssertion,
    /// `.value` is read of what is always `none`.
    ValueOfNone,
    /// [value]: `none` is made for a generic type.
    GenericNone,
    /// [value]: `.value` is read of a call's result, untested.
    UntestedValue,
    /// [type, interface]: it is one of several that a result or a local may hold.
    Packed,
    /// A function that is not inlined names a global subpass input.
    SubpassGlobal,
    /// A subpass input is passed to a function that is not inlined.
    SubpassArgument,
    /// A GLSL `buffer` block with an array of no length after other members.
    MixedBlock,
    /// [the types that it holds]: a lambda or a struct is given to `MapElement`.
    MappedFunction,
}

/// The declaration of a shader parameter, or of a field that may be part of one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct ResourceDeclaration {
    /// With its arrays. A push constant may have any type.
    #[serde(with = "term")]
    pub(crate) ty: Ty,
    #[serde(skip)]
    pub(crate) format: Option<ImageFormat>,
    #[serde(skip)]
    pub(crate) is_push_constant: bool,
    #[serde(skip)]
    pub(crate) norm: Option<Norm>,
    #[serde(skip)]
    pub(crate) is_coherent: bool,
}

/// An input or output of a stage.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct Varying {
    /// In lower case and without its index, if it is a system value.
    pub(crate) system_value: Option<Name>,
    pub(crate) is_output: bool,
    /// SPIR-V leaves out the inputs that nothing reads.
    pub(crate) is_used: bool,
    #[serde(skip)]
    pub(crate) passing: Passing,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) enum Passing {
    /// One of GLSL's global inputs and outputs.
    #[default]
    Global,
    /// The whole of an `out` or `inout` parameter.
    OutParameter(Declaration),
    /// The whole of the result.
    Result,
    /// Any other part of an entry point's signature.
    Signature,
}

/// Why a constant operand is refused.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum ConstantFault {
    /// The result is an infinity or a NaN.
    NotFinite,
    OutOfDomain,
    ReversedBounds,
    EqualBounds,
    WideShift,
    /// A texel offset is beyond what every device has.
    WideOffset,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum AtomicOperation {
    Load,
    Store,
    Exchange,
    CompareExchange,
    Add,
    Subtract,
    MinMax,
    Bitwise,
    Step,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Operation {
    /// The stage must have derivatives, which in a compute shader means derivative groups.
    Derivatives,
    /// A SPIR-V instruction that takes derivatives.
    DerivativeInstruction,
    QuadDerivatives,
    MaximalReconvergence,
    Interlock,
    GatherOffset,
    PerVertexInput,
    NonUniformIndex,
    DescriptorHeap,
    BindlessHandle,
    MatrixMap,
    CooperativeTraining,
    TexelPointer,
    MeshOutputPart,
    Append,
    Print,
    DynamicObject,
    Discard,
    InlineSpirv,
    /// The built-in has no code for this combination of target and types.
    Unimplemented,
    /// The built-in has no body, and is passed on by name.
    PassedOn,
    /// A function with no body, which is meant to be a SPIR-V instruction by DXC's attribute.
    DxcInstruction,
    /// The user's function with no body, which `[vk::spirv_instruction]` makes an instruction.
    BoundInstruction,
    AddressOfLocal,
    MatrixDivision,
    /// A matrix is compared with a scalar.
    MatrixScalarComparison,
    /// A variable or a constant holds what is computed from a specialisation constant.
    DerivedConstant,
    PointerComparison,
    /// What a pointer points to is assigned, and not just a field of it.
    PointerStore,
    /// A field of a field is reached through a pointer, or an element is read.
    NestedPointerAccess,
    /// An offset is added to the address of a buffer's element.
    ElementPointerOffset,
    /// A pointer is cast to one of another type.
    PointerCast,
    /// The address of a struct in a variable is given to a function that is not inlined.
    StructAddressArgument,
    /// `nullptr` is stored or returned.
    NullPointer,
    /// An unbounded array or a heap of buffers is indexed by a value that is not constant.
    RunTimeBufferIndex,
    PreciseVariable,
    BoolSwitch,
    /// A `switch` on 8, 16 or 64 bits.
    SizedSwitch,
    FloatSwitch,
    /// An array, a vector or a matrix is indexed by a `bool`, which the compiler does not convert.
    BoolIndex,
    /// The same for an integer of 64 bits.
    WideIndex,
    /// A large value goes unchanged from a byte buffer to a function that is not inlined.
    LargeLoadedArgument,
    /// An array of scalars is copied whole out of a constant buffer.
    PaddedArrayCopy,
    /// An element of such an array is an argument of a call that is not inlined, and has no effects.
    PaddedElementArgument,
    /// The same for a call that may have effects.
    PaddedElementOfEffect,
    /// An element of such an array needs a variable in the generated code.
    PaddedElementVariable,
    /// A `cbuffer` has members with `packoffset`.
    PackOffsets,
    /// A buffer has members with `[[vk::offset]]`.
    VulkanOffsets,
    /// A loop with `[unroll]` ends at a value that is known only at run time.
    OpenUnrolling,
    /// A struct with an `Atomic` in it is assigned, or passed by value.
    AtomicCopy,
    /// A `cbuffer`, or the buffer of the loose globals, has members with semantics.
    BlockSemantics,
    /// A function with `[noinline]` takes or returns a vector, a matrix or a texture.
    OutlinedAggregate,
    /// Nothing leaves a loop.
    EndlessLoop,
    /// `groupshared` memory is given to a parameter that is written, of a function that must not be inlined.
    SharedArgument,
    /// One variable is given to two parameters that are written.
    AliasedArguments,
    /// A specialisation constant has no default value.
    ConstantWithoutDefault,
    /// The default of a specialisation constant is another one.
    AliasedDefault,
    /// It is computed from another one, as an integer or a `bool`.
    DerivedDefault,
    /// The same for a float.
    DerivedFloatDefault,
    /// A function takes a geometry shader's stream as an `in` parameter.
    StreamByValue,
    /// A function that is neither an entry point nor inlined takes a mesh's outputs.
    MeshOutputParameter,
    /// Some channels of a texel are assigned, or several are read and written back.
    TexelPart,
    /// One channel of a texel is read and written back, as by `+=`, or is set by an index that is no constant; or a swizzle
    /// of a `unorm` or `snorm` texel is written.
    TexelPartUpdate,
    /// A texel is written to an array of textures of one `int`.
    IntegerLayerStore,
    /// A texel is read from an `RWBuffer` of `half`.
    HalfBufferLoad,
    /// A texture of `unorm` or `snorm` texels is sampled.
    SampledNormalised,
    /// A texel of `unorm float` or `snorm float` is converted, or is the first operand of arithmetic or a comparison.
    NormalisedOperand,
    /// One such texel is assigned to another as it is.
    NormalisedCopy,
    /// A `RayQuery` is copied or returned, or is `static`.
    CopiedQuery,
    /// A function that is not inlined has a `RayQuery` as an `out` parameter.
    QueryOutParameter,
    HalfVectorOperator,
    /// Several components of a swizzle are written, as in `v.xyz.xy = w`.
    NestedSwizzleStore,
    /// `v > low && v < high`, or the same with `||`, on a vector that has a name in the generated code.
    VectorRangeTest,
    /// A function that is not inlined takes a `String`.
    StringParameter,
    GroupShared,
    /// A function can reach its end without returning a value.
    MissingReturn,
    /// A function is declared, and nothing says what it does.
    MissingBody,
    /// An `extern` function has no `export` in the program.
    MissingExport,
    /// Ordinary data among the global parameters is read, which brings in all of it.
    GlobalUniforms,
    /// A `static` array that is not `const` starts with more than a flat list of numbers.
    ComputedArray,
    /// `bitfieldInsert` is an operand of an operator that binds more tightly than `|`.
    BitFieldOperand,
    /// `bitfieldInsert` or `bitfieldExtract` shifts an argument, or by one, that is computed with `+` or its like.
    BitFieldOfSum,
    /// The same for `&`, `|` and `^`.
    BitFieldOfMask,
    /// A whole `groupshared` variable is an `inout` argument, on which the function does an atomic operation.
    SharedAtomicArgument,
    /// The same for anything else that is not in a buffer.
    CopiedAtomicArgument,
    /// A texel offset is a constant that an operator or a conversion makes of a whole vector.
    ComputedOffset,
    /// A `static` variable that is not `const` is a resource.
    StaticResource,
    /// A `groupshared` variable is a resource.
    SharedResource,
    /// A function that is not inlined has a `groupshared` parameter that is written, or is a number.
    SharedParameter,
    /// A whole variable is given to a `groupshared` parameter that is written, of a function that is not inlined.
    WrittenSharedParameter,
    /// A `static` or `groupshared` variable is marked as coherent.
    CoherentVariable,
    /// Ordinary data in a buffer is marked as coherent.
    CoherentField,
    /// A member of a `tbuffer` block is read.
    TextureBlock,
    /// A constant buffer from a heap holds a number or an array, with no struct around it.
    BareBlockFromHeap,
    /// The user's `ref` accessor, which is not inlined.
    ReferenceAccessor,
    /// An array is loaded from a byte buffer, or stored there, at a constant multiple of its size.
    WholeArrayAccess,
    /// `new`.
    NewObject,
    /// A function that is not inlined takes an object of a `class`, or is its method.
    ClassParameter,
    /// A multisampled texture is written.
    SampleStore,
    /// A constant array is indexed at run time, and its elements rest on more than GLSL's own functions.
    ComputedTable,
    /// A constant array is indexed at run time, and is more than one list of plain numbers or vectors.
    UnfoldedTable,
    /// A `static const` is computed by an operator between a vector and a scalar.
    MixedConstant,
    /// A `static const` vector is converted to other elements, or is the result of that.
    ConvertedConstant,
    /// A texel is read through a `[format]` that is not its own, from an array or as anything but `float`.
    ConvertedTexel,
}

impl Effect {
    pub(super) fn checked(check: Check, operands: &[Ty]) -> Effect {
        Effect::Checked(check, Ty::new(TyKind::Pack(List::new(operands))))
    }
}

impl ResourceDeclaration {
    /// A resource with no declaration at hand.
    pub(crate) fn of_type(ty: Ty) -> ResourceDeclaration {
        ResourceDeclaration { ty, format: None, is_push_constant: false, norm: None, is_coherent: false }
    }

    /// A parameter or a field. The compiler makes no push constant of either.
    pub(crate) fn new(bindings: Bindings<'_>, ty: Ty) -> ResourceDeclaration {
        ResourceDeclaration {
            format: bindings.format_or_default(),
            norm: bindings.norm(),
            is_coherent: bindings.is_coherent(),
            ..ResourceDeclaration::of_type(ty)
        }
    }

    pub(crate) fn texture(self) -> Option<Texture> {
        Some(self.ty.without_arrays().as_texture()?.declared_with(self.format, self.norm))
    }
}

impl Step {
    /// The lists of steps directly inside this one.
    pub(crate) fn blocks_mut(&mut self) -> Vec<&mut Vec<Step>> {
        match self {
            Step::If(_, then, otherwise) => vec![then, otherwise],
            Step::Targets(cases) | Step::Stages(cases) => cases.iter_mut().map(|case| &mut case.1).collect(),
            Step::Breakable(steps) | Step::Optional(steps) => vec![steps],
            _ => Vec::new(),
        }
    }

    /// Whether the test holds for this step, or for any inside it.
    pub(crate) fn any(&self, test: &impl Fn(&Step) -> bool) -> bool {
        let any = |steps: &[Step]| steps.iter().any(|step| crate::requires::deeper(|| step.any(test)));
        test(self)
            || match self {
                Step::If(_, then, otherwise) => any(then) || any(otherwise),
                Step::Targets(cases) | Step::Stages(cases) => cases.iter().any(|case| any(&case.1)),
                Step::Breakable(steps) | Step::Optional(steps) => any(steps),
                _ => false,
            }
    }
}
