// Measures a frame's brightness, from which the host chooses an exposure.
import color;
import histogram;

Texture2D<float4> frame;
Histogram brightness;

[shader("compute")]
[numthreads(8, 8, 1)]
void meter(uint2 pixel : SV_DispatchThreadID)
{
    brightness.add(luminance(frame[pixel].rgb));
}
