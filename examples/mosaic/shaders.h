// The scene's GLSL: a sky, and glazed surfaces under several lamps.
#pragma once

namespace example {

inline constexpr const char* kSkyVertexShader = R"(#version 330 core
out float height;

void main()
{
    vec2 corner = vec2(gl_VertexID & 1, gl_VertexID >> 1) * 4.0 - 1.0;
    height = corner.y;
    gl_Position = vec4(corner, 0.0, 1.0);
}
)";

inline constexpr const char* kSkyFragmentShader = R"(#version 330 core
uniform vec3 haze;
in float height;
out vec4 colour;

void main()
{
    vec3 sky = mix(haze, vec3(0.005, 0.01, 0.05), smoothstep(0.5, 1.1, height));
    colour = vec4(sqrt(sky), 1.0);
}
)";

inline constexpr const char* kGlazeVertexShader = R"(#version 330 core
uniform mat4 camera;
uniform mat4 model;
layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
layout(location = 2) in vec2 texCoord;
out vec3 place;
out vec3 facing;
out vec2 uv;

void main()
{
    vec4 world = model * vec4(position, 1.0);
    place = world.xyz;
    facing = mat3(model) * normal;
    uv = texCoord;
    gl_Position = camera * world;
}
)";

inline constexpr const char* kGlazeFragmentShader = R"(#version 330 core
layout(std140) uniform Lamps {
    vec4 lampPlace[4];
    vec4 lampColour[4];
    int lampCount;
};
uniform sampler2D stones;
uniform vec3 eye;
uniform vec3 haze;
uniform float gloss;
in vec3 place;
in vec3 facing;
in vec2 uv;
out vec4 colour;

void main()
{
    vec3 albedo = texture(stones, uv).rgb;
    albedo *= albedo;
    vec3 n = normalize(facing);
    vec3 toEye = normalize(eye - place);

    vec3 light = albedo * (0.07 + 0.05 * n.y);
    for (int i = 0; i < lampCount; ++i) {
        vec3 toLamp = lampPlace[i].xyz - place;
        float falloff = lampPlace[i].w / dot(toLamp, toLamp);
        toLamp = normalize(toLamp);
        float shine = pow(max(dot(n, normalize(toLamp + toEye)), 0.0), gloss);
        light += lampColour[i].rgb * falloff * max(dot(n, toLamp), 0.0) * (albedo + 0.6 * shine);
    }

    float mist = smoothstep(7.0, 26.0, distance(eye, place));
    colour = vec4(sqrt(mix(light, haze, mist)), 1.0);
}
)";

}  // namespace example
