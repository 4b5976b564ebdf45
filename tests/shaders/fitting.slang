struct Layer<let Inputs : int> : IDifferentiable
{
    float weights[Inputs];
    float bias;
    no_diff float leak;

    [Differentiable]
    float apply(no_diff float inputs[Inputs])
    {
        float sum = bias;
        [ForceUnroll]
        for (int i = 0; i < Inputs; i++) sum += weights[i] * inputs[i];
        return max(sum, sum * leak);
    }
}

[BackwardDerivative(roundBackward)]
float quantise(float x) { return round(x); }

void roundBackward(inout DifferentialPair<float> x, float gradient) { x = diffPair(x.p, gradient); }

[Differentiable]
float loss(Layer<2> layer, no_diff float2 point)
{
    return pow(quantise(layer.apply({ point.x, point.y })) - no_diff length(point), 2);
}

[Differentiable]
float cube(float x) { return x * x * x; }

RWStructuredBuffer<Layer<2>> layers;
RWByteAddressBuffer gradients;

[shader("compute")]
[numthreads(32, 1, 1)]
void train(uint thread : SV_DispatchThreadID)
{
    var pair = diffPair(layers[0]);
    bwd_diff(loss)(pair, float2(thread, 1), fwd_diff(cube)(diffPair(1.0, 1.0)).d);
    Layer<2>.Differential step = pair.d;
    gradients.InterlockedAddF32(0, WaveActiveSum(step.bias));
}
