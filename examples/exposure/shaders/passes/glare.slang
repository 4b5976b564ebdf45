// Gathers the light of bright pixels into a coarse grid of half floats.
import color;

Texture2D<float4> frame;
RWByteAddressBuffer grid;
uniform uint gridWidth;

void deposit(uint2 cell, half energy)
{
    half before;
    grid.InterlockedAddF16(2 * (cell.y * gridWidth + cell.x), energy, before);
}

[shader("compute")]
[numthreads(8, 8, 1)]
void glare(uint2 pixel : SV_DispatchThreadID)
{
    let excess = luminance(frame[pixel].rgb) - 1.0;
    if (excess > 0.0)
        deposit(pixel / 16, half(excess));
}
