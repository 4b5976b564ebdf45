float4 opaque(float red, float green)
{
    return float4(red, green, 1);
}
