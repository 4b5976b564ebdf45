float3 flatten(float4 colour)
{
    return colour;
}
