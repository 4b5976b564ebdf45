#define SQUARE(x) ((x) * (x))
#define COUNT 4

/// Something that scatters light. Größe and 光 test wide letters.
interface IMaterial
{
    associatedtype Sample;
    static const int lobes;
    property roughness : float { get; }
    float3 shade(float3 normal, inout uint seed);
}

enum Kind : uint { Diffuse, Mirror = 1 << 2 }

struct Matte : IMaterial
{
    typealias Sample = float2;
    static const int lobes = 1;
    float3 albedo; ///< Linear.
    property roughness : float { get { return 1; } set { albedo.x = newValue; } }
    __init(float grey) { albedo = float3(grey); }
    __subscript(int i) -> float { get { return albedo[i]; } }
    float3 shade(float3 normal, inout uint seed) { seed++; return this.albedo * max(normal.z, 0.0); }
}

namespace util
{
func total<let N : int>(values : float[N]) -> float
{
    var sum = 0.0;
    [unroll] for (int i = 0; i < N; i++) sum += SQUARE(values[i]);
    return sum;
}
}

extension Matte { Matte operator+(Matte other) { return Matte(other[0]); } }

[[vk::binding(0)]] RWStructuredBuffer<float4> output;
cbuffer Frame { float4x4 view; uint größe; }

[require(spirv)] [require(hlsl)]
float3 light<M : IMaterial>(M material, uint seed)
{
#if COUNT > 8
    seed = 0;
#endif
    __target_switch
    {
    case spirv: return material.shade(view._m00_m01_m02, seed);
    default: return WaveActiveSum(material.roughness);
    }
}

[shader("compute")] [numthreads(8, 1, 1)]
void main(uint3 id : SV_DispatchThreadID)
{
    float values[COUNT] = { 1, 2, 3, 4 };
    let twice = (float x) => x * 2;
    let kind = id.x > größe ? Kind.Mirror : Kind::Diffuse;
    output[id.x] = float4(light(Matte(0.5), uint(kind)), twice(util::total(values)));
}
