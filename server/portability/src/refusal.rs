//! Why a target refuses an entry point, as data on which fixes are built.

use std::fmt;

use layout::Kind;
use semantics::ir::NodeId;
use semantics::resource::Texture;
use semantics::{Def, Site, Ty};
use syntax::Name;

use crate::requires::Cause;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Refusal {
    pub obstacle: Obstacle,
    pub blame: Blame,
    /// The cause. The finding itself may stand elsewhere, as E36107 does.
    pub site: Site,
    /// In `site.def.ir(db, site.part)`. None for a declaration, and for [`Obstacle::Unavailable`].
    pub node: Option<NodeId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Blame {
    /// The target has no way to say what the shader says.
    Target,
    /// It has one, and slangc writes something else.
    Compiler,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Obstacle {
    /// The target has no such stage.
    Stage,
    /// The compiler's own check finds this use unavailable, as it does a call of `clip` on wgsl.
    Unavailable(Cause),
    /// The attributes, parameters or obligatory calls of the stage are not those that the target demands.
    Signature,
    /// The domain of tessellation has this many factors of its kind, and the declaration has not.
    FactorCount(Declaration, i64),
    OutParameter(Declaration),
    /// A vertex shader returns no position.
    MissingPosition,
    MissingSemantic(Declaration),
    /// The target has no such semantic, or not there. None where its declaration is not at hand.
    InvalidSemantic(Option<Declaration>),
    /// It takes the semantic or the location of an earlier one.
    DuplicateVarying(Declaration),
    /// It cannot be interpolated, and is not marked `nointerpolation`.
    NotFlat(Declaration),
    /// It names a mode of interpolation where nothing is interpolated.
    NeedlessInterpolation(Declaration),
    /// A matrix or an array passes between stages.
    CompositeVarying(Declaration),
    /// No varying, or none with its semantic, can have its scalar type.
    VaryingType(Declaration),
    /// Values of this type cannot exist, or cannot be kept where they are.
    Type(Ty),
    /// A struct with semantics or modes of interpolation is kept as an ordinary value.
    StageStruct(Ty),
    /// A resource of this type cannot be declared, or cannot be chosen at run time.
    Resource(Ty),
    /// With its arrays.
    ResourceArray(Ty),
    /// A vertex shader uses a resource that can be written.
    WritableInVertexStage,
    PushConstant,
    BindingClash(Clash),
    /// A storage texture cannot have its format, or not with its access.
    StorageFormat(Texture),
    /// The built-in or operator of this name does not work with these operands, or in this stage.
    Call(Name),
    /// The call works only if the user's function is inlined.
    OutlinedCall,
    Atomic,
    /// Not every invocation may reach the call. [`divergences`](crate::divergences) gives the branch and the input.
    Divergence(crate::Collective),
    /// A constant has no value that the target can compute or hold.
    Constant,
    /// An element of an array of scalars is read from uniform data, and the compiler loses its type.
    PaddedElement,
    /// Another form of statement, expression or declaration.
    Construct,
    /// A size or a count is beyond what the target's compiler takes for any device.
    Limit,
    /// A group may have only so many threads along an axis, or else in all.
    GroupSize {
        axis: Option<usize>,
        most: i64,
    },
    /// The profile is older than this shader model.
    ShaderModel(ShaderModel),
}

/// Two resources in one slot.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Clash {
    pub kind: Kind,
    /// In order of declaration. None for one that is no global of its own.
    pub resources: [Option<Def>; 2],
}

/// Shader Model 6 and this minor version.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ShaderModel(pub u8);

impl fmt::Display for ShaderModel {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "Shader Model 6.{}", self.0)
    }
}

/// What declares an input or an output of a stage.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Declaration {
    /// Of this function, by its index.
    Parameter(Def, usize),
    /// Of this function.
    Result(Def),
    Field(Def),
    /// One of GLSL's global inputs and outputs.
    Global(Def),
}
