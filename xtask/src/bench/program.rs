//! A renderer-like program: many materials behind one interface, all reached from one entry point.

use std::fmt::Write;
use std::path::Path;

pub(super) const MAIN: &str = "main.slang";
/// Every module imports it. Its first line is free for edits.
pub(super) const COMMON: &str = "common.slang";
/// A line of `MAIN`, counted from 0, that is free for edits. `surface` is in scope there.
pub(super) const PROBE_LINE: usize = 3;
const LOBES: usize = 14;

const COMMON_TEXT: &str = "
struct Surface { float3 position; float3 normal; float2 uv; float roughness; };
interface IMaterial { float3 shade(Surface surface, float3 light); };
float3 averaged<M : IMaterial>(M material, Surface surface)
{
    return 0.5 * (material.shade(surface, float3(0, 1, 0)) + material.shade(surface, surface.normal));
}
";

fn material(index: usize) -> String {
    let mut text = format!("import common;\nstruct Material{index} : IMaterial\n{{\n    float3 tint;\n");
    for lobe in 0..LOBES {
        let previous = lobe.checked_sub(1).map_or("tint".to_owned(), |lobe| format!("lobe{lobe}(surface, light)"));
        _ = write!(
            text,
            "    float3 lobe{lobe}(Surface surface, float3 light)
    {{
        float3 halfway = normalize(light - surface.position);
        float cosine = saturate(dot(surface.normal, halfway));
        float alpha = max(surface.roughness * surface.roughness, 0.001);
        float3 sum = {previous};
        for (int step = 0; step < {lobe}; ++step)
        {{
            float2 offset = frac(surface.uv * float(step + {index}));
            sum += lerp(tint, float3(offset, cosine), alpha) / (1 + step);
        }}
        if (cosine < 0.01)
            return float3(0);
        return sum * pow(cosine, 1 / alpha);
    }}
"
        );
    }
    text + &format!(
        "    float3 shade(Surface surface, float3 light) {{ return lobe{}(surface, light); }}\n}};\n",
        LOBES - 1
    )
}

fn main(modules: usize) -> String {
    let imports: String = (0..modules).map(|index| format!(" import material{index};")).collect();
    let calls: String =
        (0..modules).map(|index| format!("    sum += averaged(Material{index}(sum), surface);\n")).collect();
    format!(
        "import common;{imports}
float3 radiance(Surface surface)
{{

    float3 sum = 0;
{calls}    return sum;
}}
StructuredBuffer<Surface> surfaces;
RWStructuredBuffer<float3> colours;
[shader(\"compute\")]
[numthreads(64, 1, 1)]
void run(uint3 id : SV_DispatchThreadID) {{ colours[id.x] = radiance(surfaces[id.x]); }}
"
    )
}

/// Returns the number of lines.
pub(super) fn write(folder: &Path, modules: usize) -> std::io::Result<usize> {
    let materials = (0..modules).map(|index| (format!("material{index}.slang"), material(index)));
    let files =
        [(MAIN.to_owned(), main(modules)), (COMMON.to_owned(), COMMON_TEXT.to_owned())].into_iter().chain(materials);
    files.map(|(name, text)| std::fs::write(folder.join(name), &text).map(|()| text.lines().count())).sum()
}
