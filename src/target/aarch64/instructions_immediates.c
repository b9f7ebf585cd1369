// Finds the encodings of AArch64's general immediates.
#include "target/aarch64/instructions_immediates.h"

uint32_t bitmask_encoding(uint64_t value, uint32_t width) {
    value = repeat_bits(value, width);
    if (value == 0 || value == UINT64_MAX) return NO_BITMASK;
    // Rotate the start of a run down to bit 0; the run and the gap after it then make up one element.
    const uint32_t start = trailing_zeros(value & (value + 1)) % 64;
    const uint64_t rotated = value >> start | value << (-start & 63);
    const uint32_t ones = trailing_zeros(~rotated), size = ones + leading_zeros(rotated);
    if (!is_power_of_two(size) || repeat_bits(low_mask(ones), size) != rotated) return NO_BITMASK;
    return (size == 64 ? 1U << 12 : 0) | (-start & (size - 1)) << 6 | ((-(2 * size) | (ones - 1)) & 63);
}

uint32_t differing_halfwords(uint64_t value, uint64_t filler, uint32_t width) {
    uint32_t count = 0;
    for (uint32_t shift = 0; shift < width; shift += 16) count += ((value ^ filler) >> shift & 0xFFFF) != 0;
    return count;
}

bool is_single_move(uint64_t value, uint32_t width) {
    return differing_halfwords(value, 0, width) <= 1 || differing_halfwords(value, UINT64_MAX, width) <= 1 ||
           is_bitmask(value, width);
}
