// Overlapping triangles in a ring.
#version 450
layout(location = 0) out vec3 colour;

void main() {
    float angle = 0.5 * gl_InstanceIndex + 2.1 * gl_VertexIndex;
    colour = fract(vec3(0.31, 0.57, 0.13) * (gl_InstanceIndex + 3 * gl_VertexIndex));
    gl_Position = vec4(0.4 * vec2(cos(gl_InstanceIndex), sin(gl_InstanceIndex)) + 0.6 * vec2(cos(angle), sin(angle)), 0, 1);
}
