float wobble(float x) { return sin(x); }
[Differentiable] float height(float x) { return wobble(x); }
