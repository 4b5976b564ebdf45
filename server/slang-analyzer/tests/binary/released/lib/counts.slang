RWStructuredBuffer<uint> counts;

public void bump() { InterlockedAdd(counts[0], 1); }
