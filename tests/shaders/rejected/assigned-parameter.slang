cbuffer Frame { float time; }
void advance() { time = 1; }
