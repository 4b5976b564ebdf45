#define LIGHT_COUNT 4
#define FIELD(type, name) type m_##name

typedef struct { float3 direction; float power; } Light;

cbuffer Frame : register(b0, space1)
{
    row_major float4x4 viewProjection : packoffset(c0);
    Light lights[LIGHT_COUNT] : packoffset(c4);
};

Texture2D<float4> textures[] : register(t0);
SamplerState linearSampler : register(s0);

struct Varyings
{
    FIELD(float4, position) : SV_Position;
    FIELD(float3, normal) : NORMAL;
    nointerpolation uint material : MATERIAL;
};

[shader("vertex")]
Varyings transform(float3 position : POSITION, float3 normal : NORMAL, uint instance : SV_InstanceID)
{
    Varyings output = (Varyings)0;
    output.m_position = mul(float4(position, 1), viewProjection);
    output.m_normal = mul(normal, (float3x3)viewProjection);
    output.material = instance & 0xFF;
    return output;
}

[shader("pixel")]
float4 shade(Varyings input) : SV_Target0
{
    float4 albedo = textures[NonUniformResourceIndex(input.material)].Sample(linearSampler, input.m_normal.xy);
    clip(albedo.a - 0.5);
    float lit = 0;
    [unroll] for (int i = 0; i < LIGHT_COUNT; ++i)
        lit += lights[i].power * saturate(dot(normalize(input.m_normal), -lights[i].direction));
    return float4(albedo.rgb * lit, 1);
}
