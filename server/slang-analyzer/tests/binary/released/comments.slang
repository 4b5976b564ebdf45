// slang-analyzer: ignore-file[E41000, 30514]
import counts;

int level(float depth) { return depth * SCALE; } // slang-analyzer: ignore[E30081]
int band(float depth) { return depth; }
int stop(int count) { return count; count++; }
void scan() { for (int x = 4; x < 0; x++) {} }
void reset(inout int count) { count == 0; }
static int count = absent; /* slang-analyzer: ignore */

// slang-analyzer: ignore[E36107] The web build has its own pass.
[shader("compute")]
[numthreads(8, 8, 1)]
void glare() { bump(); }
