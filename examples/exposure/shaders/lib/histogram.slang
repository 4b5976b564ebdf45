module histogram;

/// Counts pixels by brightness, in bins of a quarter stop.
public struct Histogram
{
    RWStructuredBuffer<uint> bins;

    uint binOf(float brightness)
    {
        return uint(clamp(4.0 * log2(brightness) + BIN_COUNT / 2, 0.0, BIN_COUNT - 1));
    }

    public void add(float brightness)
    {
        InterlockedAdd(bins[binOf(brightness)], 1);
    }
}
