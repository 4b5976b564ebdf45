module color;

/// The brightness of a linear Rec. 709 colour.
public float luminance(float3 rgb)
{
    return dot(rgb, float3(0.2126, 0.7152, 0.0722));
}

/// Compresses any brightness into the range of a display.
public float3 reinhard(float3 rgb)
{
    return rgb / (1.0 + luminance(rgb));
}
