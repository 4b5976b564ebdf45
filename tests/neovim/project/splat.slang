RWByteAddressBuffer density;

/// Adds to one cell.
void deposit(uint cell, half amount)
{
    half before;
    density.InterlockedAddF16(2 * cell, amount, before);
}

[shader("compute")]
[numthreads(64, 1, 1)]
void splat(uint thread : SV_DispatchThreadID)
{
    /* naïve */ deposit(thread, 0.5h);
}
