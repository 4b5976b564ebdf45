import materials;

struct Payload { float3 radiance; }

struct Scene
{
    RaytracingAccelerationStructure geometry;
    Blend<Matte, Matte> material;
}

ParameterBlock<Scene> scene;
RWTexture2D<float4> image;

[shader("raygeneration")]
void launch()
{
    let pixel = DispatchRaysIndex().xy;
    RayDesc ray = { float3(pixel, -1), 0, float3(0, 0, 1), 1e3 };
    Payload payload = {};
    TraceRay(scene.geometry, RAY_FLAG_NONE, 0xFF, 0, 1, 0, ray, payload);
    image[pixel] = float4(payload.radiance, 1);
}

[shader("closesthit")]
void shade(inout Payload payload, BuiltInTriangleIntersectionAttributes hit)
{
    payload.radiance = scene.material.headOn({ -WorldRayDirection(), hit.barycentrics });
}
