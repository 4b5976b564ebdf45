#if BIN_COUNT != 256
#error the override is lost
#endif

RWByteAddressBuffer weights;

int band(float depth) { return depth; }

[shader("compute")]
[numthreads(64, 1, 1)]
void sum() { weights.InterlockedAddF32(0, 0.25); }
