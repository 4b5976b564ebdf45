//! Built-ins whose code for a target is wrong, always or for some types. The index cannot show this, since that code
//! is text for the next tool. `tests/portability/markdown/generated/calls.md` has a validator confirm each row.

use capabilities::Stage::{self, Domain, Fragment, Geometry, Vertex};
use capabilities::Target::{self, Cpp, Glsl, Spirv, Wgsl};
use semantics::resource::{Dimension, ResourceAccess, Texture};
use semantics::{Known, Shape, Ty};
use syntax::ast::Scalar;
use syntax::{Name, Severity};

use super::{Checker, Verdict};
use crate::needs::step::Effect;

struct Defect {
    /// A `*` stands for any ending.
    names: &'static [&'static str],
    targets: &'static [Target],
    applies: fn(&Call<'_>) -> bool,
    /// Calls that bring in the GLSL extension which this one forgets.
    mended_by: &'static [&'static str],
    severity: Severity,
    what: &'static str,
}

struct Call<'a> {
    stage: Stage,
    /// The receiver comes first.
    operands: &'a [Ty],
}

const fn defect(
    names: &'static [&'static str],
    targets: &'static [Target],
    applies: fn(&Call<'_>) -> bool,
    what: &'static str,
) -> Defect {
    Defect { names, targets, applies, mended_by: &[], severity: Severity::Error, what }
}

const ALWAYS: fn(&Call<'_>) -> bool = |_| true;
const INVALID: &str = "becomes invalid code there";
const INVALID_FOR_TYPE: &str = "becomes invalid code there for this type";
const NO_EXTENSION: &str = "needs an extension there that the compiler does not declare";
const NO_HEADER: &str = "needs a header there that the compiler does not include";
const NO_GROUP: &str = "needs a group of threads, which this stage does not have";

const DEFECTS: &[Defect] = &[
    // Textures.
    defect(
        &["SampleCmp*", "GatherCmp*"],
        &[Wgsl],
        |call| call.texture().is_some_and(|texture| !texture.is_depth),
        "needs a depth texture there, such as `DepthTexture2D`",
    ),
    defect(
        &["SampleCmp*"],
        &[Spirv, Glsl],
        |call| call.texture().is_some_and(|texture| texture.dimension == Dimension::Three),
        "cannot compare a 3D texture there",
    ),
    defect(
        &["Sample", "SampleBias", "SampleGrad", "SampleLevel"],
        &[Wgsl],
        |call| call.texture().and_then(Texture::channels).is_some_and(|(scalar, _)| scalar.is_integer()),
        "cannot filter a texture of integers there",
    ),
    defect(
        &["Gather", "GatherRed", "GatherGreen", "GatherBlue", "GatherAlpha"],
        &[Glsl],
        |call| call.offsets() == 4,
        "becomes invalid code there with four offsets",
    ),
    defect(&["SampleBias", "SampleGrad"], &[Cpp], ALWAYS, "does not exist there"),
    defect(&["Sample", "SampleLevel"], &[Cpp], |call| call.offsets() > 0, "takes no offset there"),
    defect(
        &["__subscript"],
        &[Cpp],
        |call| call.texture().is_some_and(|it| it.access == ResourceAccess::Read && it.dimension != Dimension::Buffer),
        "indexes a read-only texture, which has only `Load` there",
    ),
    // Fragments.
    defect(&["IsHelperLane", "EvaluateAttributeAtSample", "EvaluateAttributeSnapped"], &[Glsl], ALWAYS, INVALID),
    defect(
        &["ddx*", "ddy*", "fwidth*"],
        &[Spirv, Wgsl],
        |call| matches!(call.scalar(), Some(Scalar::Half | Scalar::Double)),
        "takes only `float` there",
    ),
    // Arithmetic.
    defect(&["msad4"], &[Glsl], ALWAYS, INVALID),
    defect(&["D3DCOLORtoUBYTE4"], &[Wgsl], ALWAYS, INVALID),
    defect(&["mul"], &[Glsl, Wgsl], Call::has_integer_matrix, "multiplies only floating-point matrices there"),
    defect(
        &["exp2", "ldexp"],
        &[Glsl],
        |call| call.operands.iter().all(|ty| ty.element_scalar() == Some(Scalar::Double)),
        INVALID_FOR_TYPE,
    ),
    defect(&["countbits"], &[Wgsl], |call| call.has_integers_of(&[64]), INVALID_FOR_TYPE),
    defect(&["bitfieldExtract"], &[Glsl, Wgsl], |call| call.has_integers_of(&[64]), INVALID_FOR_TYPE),
    defect(&["firstbitlow"], &[Spirv], |call| call.has_integers_of(&[8, 16]), INVALID_FOR_TYPE),
    defect(
        &["abs", "firstbithigh", "firstbitlow", "reversebits"],
        &[Cpp],
        |call| call.has_integers_of(&[8, 16]),
        INVALID_FOR_TYPE,
    ),
    // Waves and groups.
    Defect {
        mended_by: &["WaveMulti*", "WaveRotate", "WaveClusteredRotate", "subgroup*", "__requireTargetExtension"],
        ..defect(
            &["WaveActive*", "WavePrefix*", "WaveReadLane*", "WaveBroadcastLaneAt", "WaveShuffle", "QuadRead*"],
            &[Glsl],
            |call| call.has_integers_of(&[8, 16, 64]),
            NO_EXTENSION,
        )
    },
    Defect {
        mended_by: &["WaveMulti*", "subgroupPartition*", "__requireTargetExtension"],
        ..defect(&["WaveMatch"], &[Glsl], ALWAYS, NO_EXTENSION)
    },
    Defect {
        mended_by: &["Wave*", "Quad*", "subgroup*", "__requireTargetExtension"],
        ..defect(&["GroupMemoryBarrierWithWaveSync"], &[Glsl], ALWAYS, NO_EXTENSION)
    },
    defect(
        &[
            "GroupMemoryBarrier",
            "GroupMemoryBarrierWithGroupSync",
            "DeviceMemoryBarrierWithGroupSync",
            "AllMemoryBarrierWithGroupSync",
        ],
        &[Spirv, Wgsl],
        Call::has_no_group,
        NO_GROUP,
    ),
    defect(&["AllMemoryBarrier", "DeviceMemoryBarrier"], &[Wgsl], Call::has_no_group, NO_GROUP),
    // The host.
    defect(&["getRealtimeClock*"], &[Cpp], ALWAYS, NO_HEADER),
    Defect { severity: Severity::Warning, ..defect(&["printf"], &[Cpp], ALWAYS, NO_HEADER) },
];

fn is_among(name: Name, patterns: &[&str]) -> bool {
    patterns.iter().any(|pattern| pattern.strip_suffix('*').map_or(name == *pattern, |start| name.starts_with(start)))
}

/// Whether a use of the built-ins of this name is worth an [`Effect::Intrinsic`].
pub(crate) fn is_watched(name: Name) -> bool {
    DEFECTS.iter().any(|defect| is_among(name, defect.names) || is_among(name, defect.mended_by))
}

pub(super) fn verdict(checker: &Checker<'_>, name: Name, operands: &[Ty]) -> Verdict {
    let call = Call { stage: checker.entry_point.stage, operands };
    let is_called = |names| {
        let mut effects = checker.reach.uses.iter().map(|reached| reached.found.effect);
        effects.any(|effect| matches!(effect, Effect::Intrinsic(other, _) if is_among(other, names)))
    };
    let holds = |defect: &&Defect| {
        defect.targets.contains(&checker.target)
            && is_among(name, defect.names)
            && (defect.applies)(&call)
            && (defect.mended_by.is_empty() || !is_called(defect.mended_by))
    };
    DEFECTS.iter().find(holds).map(|defect| (defect.severity, defect.what.to_owned()))
}

impl Call<'_> {
    fn scalar(&self) -> Option<Scalar> {
        self.operands.first()?.element_scalar()
    }

    fn has_integers_of(&self, widths: &[u32]) -> bool {
        self.scalar().is_some_and(|scalar| scalar.is_integer() && widths.contains(&scalar.bits()))
    }

    fn has_integer_matrix(call: &Call<'_>) -> bool {
        let is_matrix = |ty: &Ty| matches!(ty.shape().1, Shape::Matrix { .. });
        call.scalar().is_some_and(Scalar::is_integer)
            && call.operands.iter().any(is_matrix)
            && call.operands.iter().all(|ty| ty.as_scalar().is_none())
    }

    fn texture(&self) -> Option<Texture> {
        self.operands.first()?.without_arrays().as_texture()
    }

    /// Of a method that takes its location in floats.
    fn offsets(&self) -> usize {
        self.operands.iter().filter(|ty| ty.is(Known::Vector) && ty.element_scalar() == Some(Scalar::Int)).count()
    }

    fn has_no_group(call: &Call<'_>) -> bool {
        matches!(call.stage, Vertex | Fragment | Geometry | Domain)
    }
}
