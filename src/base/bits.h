// Small integer helpers.
#pragma once

#include <stdbool.h>
#include <stdint.h>

// The low `count` bits set; all of them from 64 on.
static inline uint64_t low_mask(uint64_t count) { return count >= 64 ? UINT64_MAX : (UINT64_C(1) << count) - 1; }

static inline int64_t sign_extend(uint64_t value, uint32_t bits) {
    return bits >= 64 ? (int64_t)value : (int64_t)(value << (64 - bits)) >> (64 - bits);
}

static inline bool fits_signed(int64_t value, uint32_t bits) { return sign_extend((uint64_t)value, bits) == value; }
static inline bool fits_unsigned(int64_t value, uint32_t bits) {
    return value >= 0 && (uint64_t)value <= low_mask(bits);
}
static inline bool is_power_of_two(uint64_t value) { return value && !(value & (value - 1)); }
static inline uint32_t count_ones(uint64_t value) { return (uint32_t)__builtin_popcountll(value); }
static inline uint32_t trailing_zeros(uint64_t value) { return value ? (uint32_t)__builtin_ctzll(value) : 64; }
static inline uint32_t leading_zeros(uint64_t value) { return value ? (uint32_t)__builtin_clzll(value) : 64; }
static inline uint32_t floor_log2(uint64_t value) { return 63 - leading_zeros(value | 1); }
static inline uint32_t ceil_log2(uint64_t value) { return value <= 1 ? 0 : floor_log2(value - 1) + 1; }
static inline uint32_t next_power_of_two(uint32_t value) { return UINT32_C(1) << ceil_log2(value); }
static inline uint64_t align_up(uint64_t value, uint64_t alignment) {
    return (value + alignment - 1) & ~(alignment - 1);
}
static inline uint32_t min_u32(uint32_t a, uint32_t b) { return a < b ? a : b; }
static inline uint32_t max_u32(uint32_t a, uint32_t b) { return a > b ? a : b; }

// `pattern`, which is `bits` wide, repeated across 64 bits.
static inline uint64_t repeat_bits(uint64_t pattern, uint32_t bits) {
    for (pattern &= low_mask(bits); bits < 64; bits *= 2) pattern |= pattern << bits;
    return pattern;
}
