module materials;

public struct Surface
{
    public float3 normal;
    public float2 uv;
}

public interface IBsdf
{
    float3 evaluate(float3 incoming, float3 outgoing);
    float density(float3 incoming) { return max(incoming.z, 0) / float.getPi(); }
}

public interface IMaterial
{
    associatedtype Bsdf : IBsdf;
    static const int Lobes;
    Bsdf prepare(Surface surface);
}

public struct Matte : IMaterial
{
    public static const int Lobes = 1;
    public Texture2D<float3> albedo;
    public SamplerState filter;

    public struct Bsdf : IBsdf
    {
        float3 colour;
        __init(float3 albedo) { colour = albedo / float.getPi(); }
        public float3 evaluate(float3 incoming, float3 outgoing) { return colour * saturate(incoming.z); }
    };

    public Bsdf prepare(Surface surface) { return Bsdf(albedo.SampleLevel(filter, surface.uv, 0)); }
}

public struct Blend<First : IMaterial, Second : IMaterial> : IMaterial
{
    public static const int Lobes = First.Lobes + Second.Lobes;
    public First first;
    public Second second;
    public float weight;

    public struct Bsdf : IBsdf
    {
        First.Bsdf first;
        Second.Bsdf second;
        float weight;

        public float3 evaluate(float3 incoming, float3 outgoing)
        {
            return lerp(first.evaluate(incoming, outgoing), second.evaluate(incoming, outgoing), weight);
        }
        public override float density(float3 incoming) { return first.density(incoming); }
    };

    public Bsdf prepare(Surface surface)
    {
        Bsdf bsdf;
        bsdf.first = first.prepare(surface);
        bsdf.second = second.prepare(surface);
        bsdf.weight = weight;
        return bsdf;
    }
}

public extension<Material : IMaterial> Material
{
    public float3 headOn(Surface surface) { return prepare(surface).evaluate(surface.normal, surface.normal); }
}
