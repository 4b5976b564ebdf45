// Applies the exposure. This pass runs on every target.
import color;

Texture2D<float4> frame;
uniform float exposure;

[shader("fragment")]
float4 tonemap(float4 position : SV_Position) : SV_Target
{
    return float4(reinhard(exposure * frame[uint2(position.xy)].rgb), 1.0);
}
