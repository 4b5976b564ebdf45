//! A call of a built-in, or an operator, as the rules see it.
//!
//! The index cannot show which built-ins are faulty on a target, since their code is text for the next tool. So the
//! rules name them, and a summary notes each call that a rule may ask about.

use semantics::resource::Texture;
use semantics::{Known, Scope, Shape, Ty};
use syntax::Name;
use syntax::ast::{ItemKind, Scalar};

use super::{Verdict, lacking, miscompiled};
use crate::needs::step::Effect;
use crate::refusal::Obstacle;
use crate::wording::is_operator;

/// How the names of the built-ins start that matter even when all their operands are ordinary.
const ALWAYS_WATCHED: &[&str] = &[
    "AllMemoryBarrier",
    "CallShader",
    "Consume",
    "D3DCOLORtoUBYTE4",
    "DeviceMemoryBarrier",
    "DispatchMesh",
    "EvaluateAttribute",
    "GetRenderTargetSample",
    "GroupMemoryBarrier",
    "IsHelperLane",
    "Quad",
    "ReportHit",
    "SetMeshOutputCounts",
    "TraceRay",
    "Wave",
    "__requireTargetExtension",
    "abort",
    "beginInvocationInterlock",
    "coopMatMulAdd",
    "dot4add",
    "dst",
    "fma",
    "getRealtimeClock",
    "msad4",
    "pack_",
    "printf",
    "subgroup",
    "unpack_",
];

#[derive(Clone, Copy)]
pub(super) struct Call {
    /// An assignment such as `%=` goes by its operator.
    pub(super) name: &'static str,
    /// The receiver comes first. Omitted arguments are left out.
    pub(super) operands: &'static [Ty],
}

/// Whether a use of a built-in or an operator is worth an [`Effect::Intrinsic`].
pub(crate) fn is_watched(name: Name, operands: &[Ty]) -> bool {
    let is_unusual = |ty: &Ty| match (ty.element_scalar(), ty.shape().1) {
        (_, Shape::Matrix { .. }) => true,
        (Some(Scalar::Float | Scalar::Int | Scalar::UInt), _) => false,
        (Some(Scalar::Bool), Shape::Scalar) => !matches!(name.as_str(), "!" | "&&" | "||" | "==" | "!="),
        (Some(_), _) => true,
        (None, _) => ty.is(Known::Texture) || ty.has_params(),
    };
    match (without_assignment(name.as_str()), operands) {
        ("__init" | ",", _) => false,
        _ if operands.iter().any(is_unusual) => true,
        ("!", [value]) => value.as_scalar().is_none(),
        ("select", [_, value, _]) => value.element_scalar().is_none(),
        ("cross" | "mad" | "sign", [first, ..]) => first.element_scalar() != Some(Scalar::Float),
        ("dot" | "faceforward" | "normalize" | "reflect" | "refract", [first, ..]) => first.as_scalar().is_some(),
        ("abs", [value]) => value.element_scalar() == Some(Scalar::UInt),
        ("-", [value]) => value.as_scalar() == Some(Scalar::UInt),
        ("<<" | ">>", [value, count]) => value.as_scalar().is_some() && count.as_scalar().is_none(),
        (name, _) if is_operator(name) => false,
        (name, _) => ALWAYS_WATCHED.iter().any(|beginning| name.starts_with(beginning)),
    }
}

fn without_assignment(name: &str) -> &str {
    match name {
        "==" | "!=" | "<=" | ">=" => name,
        _ => name.strip_suffix('=').unwrap_or(name),
    }
}

impl Call {
    pub(super) fn of(effect: Effect) -> Option<Call> {
        let Effect::Intrinsic(name, operands) = effect else { return None };
        let semantics::TyKind::Pack(operands) = operands.kind() else { return None };
        Some(Call { name: without_assignment(name.as_str()), operands: operands.as_slice() })
    }

    pub(super) fn starts_with(self, beginnings: &[&str]) -> bool {
        beginnings.iter().any(|beginning| self.name.starts_with(beginning))
    }

    pub(super) fn obstacle(self) -> Obstacle {
        Obstacle::Call(Name::new(self.name))
    }

    pub(super) fn lacking(self, predicate: &str) -> Option<Verdict> {
        lacking(self.obstacle(), predicate)
    }

    pub(super) fn miscompiled(self, predicate: &str) -> Option<Verdict> {
        miscompiled(self.obstacle(), predicate)
    }

    pub(super) fn invalid(self) -> Option<Verdict> {
        self.miscompiled("becomes invalid code there")
    }

    pub(super) fn invalid_for_type(self) -> Option<Verdict> {
        self.miscompiled("becomes invalid code there for this type")
    }

    /// That of its first operand.
    pub(super) fn scalar(self) -> Option<Scalar> {
        self.operands.first()?.element_scalar()
    }

    pub(super) fn has(self, scalar: Scalar) -> bool {
        self.scalar() == Some(scalar)
    }

    pub(super) fn has_integers(self) -> bool {
        self.scalar().is_some_and(Scalar::is_integer)
    }

    pub(super) fn has_scalar(self) -> bool {
        self.operands.first().is_some_and(|ty| ty.as_scalar().is_some())
    }

    /// The compiler gives these the instructions for floats, or for `bool`, on the Khronos targets and in WGSL.
    pub(super) fn is_mistyped_for_integers(self) -> bool {
        self.has_integers() && (matches!(self.name, "cross" | "mad") || self.name == "!" && !self.has_scalar())
    }

    pub(super) fn has_integers_of(self, widths: &[u32]) -> bool {
        self.scalar().is_some_and(|scalar| scalar.is_integer() && widths.contains(&scalar.bits()))
    }

    pub(super) fn has_matrix(self) -> bool {
        self.operands.iter().any(|ty| matches!(ty.shape().1, Shape::Matrix { .. }))
    }

    /// It is `select` for arrays, resources or the user's structs.
    pub(super) fn selects_composite(self, scope: Scope<'_>) -> bool {
        let is_struct = |ty: Ty| !ty.is_builtin() && scope.kind_of(ty) == Some(ItemKind::Struct);
        let is_composite = |ty: &Ty| ty.as_array().is_some() || ty.is_resource() || is_struct(*ty);
        self.name == "select" && self.operands.last().is_some_and(is_composite)
    }

    /// A product of an integer matrix with a vector or another matrix.
    pub(super) fn is_integer_product(self) -> bool {
        self.name == "mul"
            && self.has_matrix()
            && self.has_integers()
            && self.operands.iter().all(|ty| ty.as_scalar().is_none())
    }

    pub(super) fn texture(self) -> Option<Texture> {
        self.operands.first()?.as_texture()
    }

    /// How many offsets a method is given that takes its location in floats.
    pub(super) fn offsets(self) -> usize {
        self.operands.iter().filter(|ty| ty.element_scalar() == Some(Scalar::Int)).count()
    }

    /// It reads a texel by its coordinates, without a sampler.
    pub(super) fn is_fetch(self) -> bool {
        matches!(self.name, "Load" | "__subscript" | "texelFetch" | "texelFetchOffset")
    }

    pub(super) fn is_comparison(self) -> bool {
        self.starts_with(&["SampleCmp", "GatherCmp"])
    }

    /// It samples without comparing.
    pub(super) fn is_filtering(self) -> bool {
        matches!(self.name, "Sample" | "SampleBias" | "SampleGrad" | "SampleLevel")
    }

    /// It waits for the threads of a group, or orders the memory that they share.
    pub(super) fn is_group_barrier(self) -> bool {
        self.name == "GroupMemoryBarrier" || self.name.ends_with("MemoryBarrierWithGroupSync")
    }
}
