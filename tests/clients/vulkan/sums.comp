// Replaces each pixel of the lower half by a running sum of its row's.
#version 450
#extension GL_KHR_shader_subgroup_arithmetic : require
layout(local_size_x = 128) in;
layout(std430, binding = 0) buffer Pixels { uint pixels[]; };
shared uint sums[128];

void main() {
    uint own = gl_LocalInvocationIndex, at = 128 * 64 + gl_GlobalInvocationID.x;
    sums[own] = pixels[at];
    for (uint step = 1; step < 128; step *= 2) {
        barrier();
        uint before = own >= step ? sums[own - step] : 0;
        barrier();
        sums[own] += before;
    }
    pixels[at] = sums[own] ^ subgroupMax(own) ^ packHalf2x16(unpackUnorm4x8(pixels[at]).xy);
}
