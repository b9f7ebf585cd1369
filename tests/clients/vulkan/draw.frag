// Stripes, half transparent.
#version 450
layout(location = 0) in vec3 colour;
layout(location = 0) out vec4 pixel;

void main() {
    pixel = vec4(colour * smoothstep(0.1, 0.6, fract(colour.x * 9.0)) + fwidth(colour) * 8.0, 0.6);
}
