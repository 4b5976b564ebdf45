import counts;
import tiles;

#if BIN_COUNT != 64 || !USE_FOG
#error the settings' macros are lost
#endif

[numthreads(tileSize, 1, 1)]
void main() { bump(); }
