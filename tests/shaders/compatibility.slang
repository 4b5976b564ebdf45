#version 450

layout(local_size_x = 8, local_size_y = 8) in;
layout(binding = 0) uniform Camera { mat4 inverseView; } camera;
layout(binding = 1, rgba8) uniform image2D target;
layout(std430, binding = 2) buffer Counts { uint hits; };

void main()
{
    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
    vec4 direction = camera.inverseView * vec4(vec2(pixel) / vec2(imageSize(target)), 1, 0);
    if (all(greaterThan(direction.xy, vec2(0)))) atomicAdd(hits, 1u);
    imageStore(target, pixel, mix(fract(direction), vec4(1), 0.5));
}
