//! Wave and quad operations, built from shuffles and ballots, or for the CPU's wave of one lane.

use capabilities::Target::{Cpp, Glsl, Hlsl, Metal, Wgsl};
use syntax::ast::Scalar;

use super::FixContext;
use super::call::{Call, element};
use super::emulation::Emulation;
use super::plan::Reach;
use crate::finding::Fix;

const SHUFFLE: &[&str] = &["GroupNonUniformShuffle"];
const SHUFFLE_AND_BALLOT: &[&str] = &["GroupNonUniformShuffle", "GroupNonUniformBallot"];
const PARTITIONED: Reach = Reach {
    mends: &[Metal, Wgsl],
    avoids: Some("GroupNonUniformPartitionedNV"),
    label: Some("spvGroupNonUniformPartitionedNV"),
    is_common: false,
    needs: SHUFFLE_AND_BALLOT,
    feature: None,
    storage: None,
};

pub(super) fn fixes(call: &Call<'_>, context: FixContext<'_>) -> Vec<Fix> {
    if !call.is_free() || !call.name.starts_with("Wave") && !call.name.starts_with("Quad") {
        return Vec::new();
    }
    [across_lanes(call), single_lane(call)].iter().flatten().filter_map(|it| it.fix(call, context)).collect()
}

fn across_lanes(call: &Call<'_>) -> Option<Emulation> {
    let value = call.signature.params.first()?.ty;
    if let "QuadAny" | "QuadAll" = call.name {
        return Some(quad_vote(if call.name == "QuadAny" { '|' } else { '&' }));
    }
    // Shuffles of other widths are a device feature of their own.
    element(value).filter(|scalar| matches!(scalar, Scalar::Int | Scalar::UInt | Scalar::Float))?;
    let ty = value.display(call.db).to_string();
    Some(match call.name {
        "WaveMatch" => matching_lanes(&ty),
        "WaveRotate" => rotation(&[Hlsl, Wgsl], "($lane + $delta) % WaveGetLaneCount()"),
        "WaveClusteredRotate" => rotation(&[Hlsl, Metal, Wgsl], "$lane - $lane % $size + ($lane + $delta) % $size"),
        "QuadReadAcrossX" => quad_read("$lane ^ 1u"),
        "QuadReadAcrossY" => quad_read("$lane ^ 2u"),
        "QuadReadAcrossDiagonal" => quad_read("$lane ^ 3u"),
        "QuadReadLaneAt" => quad_read("($lane & ~3u) | $index"),
        name => Reduction::named(name)?.by_shuffles(&ty)?,
    })
}

fn shuffle(reach: Reach, params: &'static [&'static str], source: &str) -> Emulation {
    Emulation {
        suffix: "OrShuffle",
        means: "a shuffle",
        reach: Reach { needs: SHUFFLE, ..reach },
        params,
        statements: format!("uint $lane = WaveGetLaneIndex();\nreturn WaveReadLaneAt($value, int({source}));"),
        ..Emulation::default()
    }
}

fn rotation(mends: &'static [capabilities::Target], source: &str) -> Emulation {
    let (avoids, label) = (Some("GroupNonUniformRotateKHR"), Some("spvGroupNonUniformRotateKHR"));
    shuffle(Reach { mends, avoids, label, ..Reach::default() }, &["value", "delta", "size"], source)
}

fn quad_read(source: &str) -> Emulation {
    let (avoids, label) = (Some("GroupNonUniformQuad"), Some("spvGroupNonUniformQuad"));
    shuffle(Reach { avoids, label, is_common: true, ..Reach::default() }, &["value", "index"], source)
}

fn quad_vote(operator: char) -> Emulation {
    let statements = format!(
        "\
uint $votes = $condition ? 1u : 0u;
$votes {operator}= QuadReadAcrossX($votes);
$votes {operator}= QuadReadAcrossY($votes);
return $votes != 0u;"
    );
    Emulation {
        suffix: "OrReads",
        means: "reads across the quad",
        loss: Some("all four lanes must reach the call"),
        reach: Reach {
            mends: &[Wgsl],
            avoids: Some("QuadControlKHR"),
            label: Some("spvQuadControlKHR"),
            needs: &["GroupNonUniformQuad"],
            ..Reach::default()
        },
        params: &["condition"],
        statements,
        ..Emulation::default()
    }
}

/// Takes a turn for each active lane. WGSL counts a ballot as uniform, but not the compiler's `WaveGetLaneCount`, so
/// only this way does the shuffle stay in uniform control flow. `update` runs if all the conditions hold.
fn lane_loop(reach: Reach, ty: &str, start: &str, conditions: &[&str], update: &str) -> Emulation {
    let update = match conditions {
        [] => update.to_owned(),
        _ => format!("if ({})\n            {update}", conditions.join(" && ")),
    };
    let statements = format!(
        "\
uint4 $active = WaveActiveBallot(true);
{start};
for (uint $word = 0u; $word < 4u; $word++)
{{
    for (uint $bits = $active[$word]; $bits != 0u; $bits &= $bits - 1u)
    {{
        uint $lane = $word * 32u + firstbitlow($bits);
        {ty} $other = WaveReadLaneAt($value, int($lane));
        {update};
    }}
}}
return $result;"
    );
    Emulation {
        suffix: "OrShuffles",
        means: "a loop of shuffles",
        reach,
        params: &["value", "mask"],
        statements,
        ..Emulation::default()
    }
}

fn matching_lanes(ty: &str) -> Emulation {
    // A lane matches itself even if its value is not a number.
    let condition = "$lane == WaveGetLaneIndex() || all($other == $value)";
    let update = "$result[$word] |= 1u << ($lane % 32u)";
    // The compiler's GLSL for it omits the extension.
    let reach = Reach { mends: &[Glsl, Metal, Wgsl], ..PARTITIONED };
    lane_loop(reach, ty, "uint4 $result = 0u", &[condition], update)
}

/// The lanes whose values a reduction combines.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Extent {
    All,
    Earlier,
    EarlierAndOwn,
}

/// `WaveActiveSum`, `WaveMultiPrefixBitOr` and their like.
struct Reduction {
    has_mask: bool,
    extent: Extent,
    /// Combines `$result` with `$other`.
    combination: &'static str,
    /// The result over no lanes. None for the minimum and maximum, where it depends on the type.
    identity: Option<&'static str>,
}

impl Reduction {
    fn named(name: &str) -> Option<Reduction> {
        const FAMILIES: [(&str, Extent); 6] = [
            ("WaveMultiPrefixInclusive", Extent::EarlierAndOwn),
            ("WaveMultiPrefixExclusive", Extent::Earlier),
            ("WaveMultiPrefix", Extent::Earlier),
            ("WaveMulti", Extent::All),
            ("WavePrefix", Extent::Earlier),
            ("WaveActive", Extent::All),
        ];
        let (operation, extent) =
            FAMILIES.iter().find_map(|&(start, extent)| Some((name.strip_prefix(start)?, extent)))?;
        let (combination, identity) = match operation {
            "Sum" => ("$result + $other", Some("0")),
            "Product" => ("$result * $other", Some("1")),
            "BitAnd" => ("$result & $other", Some("~0")),
            "BitOr" => ("$result | $other", Some("0")),
            "BitXor" => ("$result ^ $other", Some("0")),
            "Min" => ("min($result, $other)", None),
            "Max" => ("max($result, $other)", None),
            _ => return None,
        };
        Some(Reduction { has_mask: name.starts_with("WaveMulti"), extent, combination, identity })
    }

    /// What it starts from. A lane's own value will do where combining that twice changes nothing.
    fn start(&self, ty: &str) -> Option<String> {
        let own = (self.extent != Extent::Earlier).then(|| "$value".to_owned());
        self.identity.map(|identity| format!("{ty}({identity})")).or(own)
    }

    fn by_shuffles(&self, ty: &str) -> Option<Emulation> {
        let (avoids, label) = (Some("GroupNonUniformArithmetic"), Some("spvGroupNonUniformArithmetic"));
        let mut reach = PARTITIONED;
        let mut conditions = Vec::new();
        if self.has_mask {
            conditions.push("($mask[$word] >> ($lane % 32u) & 1u) != 0u");
        } else {
            reach = Reach { mends: &[], avoids, label, is_common: true, ..reach };
        }
        match self.extent {
            Extent::All => {}
            Extent::Earlier => conditions.push("$lane < WaveGetLaneIndex()"),
            Extent::EarlierAndOwn => conditions.push("$lane <= WaveGetLaneIndex()"),
        }
        let start = format!("{ty} $result = {}", self.start(ty)?);
        Some(lane_loop(reach, ty, &start, &conditions, &format!("$result = {}", self.combination)))
    }
}

fn single_lane(call: &Call<'_>) -> Option<Emulation> {
    call.result_element()?;
    let result = match call.name {
        "WaveGetLaneCount" => "1u".to_owned(),
        "WaveGetLaneIndex" | "WavePrefixCountBits" => "0u".to_owned(),
        "WaveIsFirstLane" | "WaveActiveAllEqual" => "true".to_owned(),
        "WaveReadLaneFirst" | "WaveReadLaneAt" | "WaveActiveAllTrue" | "WaveActiveAnyTrue" => "$value".to_owned(),
        "WaveActiveCountBits" => "$value ? 1u : 0u".to_owned(),
        "WaveActiveBallot" => "uint4($value ? 1u : 0u, 0u, 0u, 0u)".to_owned(),
        name => match Reduction::named(name).filter(|reduction| !reduction.has_mask)? {
            reduction if reduction.extent == Extent::Earlier => {
                reduction.start(&call.signature.result.display(call.db).to_string())?
            }
            _ => "$value".to_owned(),
        },
    };
    Some(Emulation {
        suffix: "OrAlone",
        means: "a wave of one lane",
        loss: Some("wrong for code that assumes a wave size"),
        reach: Reach { mends: &[Cpp], ..Reach::default() },
        params: &["value", "lane"],
        statements: format!("return {result};"),
        ..Emulation::default()
    })
}
