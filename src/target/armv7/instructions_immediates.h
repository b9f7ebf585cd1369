// Which constants and offsets fit in an instruction, and how they are encoded there.
#pragma once

#include "target/armv7/instructions.h"
#include "target/neon/instructions_immediates.h"

enum { NO_IMMEDIATE = -1 };

// The twelve bits that give this value as a rotated byte.
int32_t armv7_rotated_immediate(uint32_t value);

static inline bool armv7_is_immediate(uint64_t value) {
    return armv7_rotated_immediate((uint32_t)value) != NO_IMMEDIATE;
}

// The `imm` of a flexible operand that is this constant, which must fit.
static inline int64_t armv7_flexible_constant(uint32_t value) {
    return ARM_FLEXIBLE_CONSTANT | armv7_rotated_immediate(value);
}

static inline uint32_t armv7_flexible_value(int64_t imm) {
    return (uint32_t)(repeat_bits(imm & 0xFF, 32) >> (imm >> 7 & 30));
}

static inline int64_t armv7_flexible_shift(ArmShift shift, uint32_t count) {
    return count ? shift << 5 | count << 7 : 0;
}

// The lowest part of a value that fits a rotated byte.
static inline uint32_t armv7_lowest_immediate(uint32_t value) {
    return value & (uint32_t)(UINT64_C(0xFF) << (trailing_zeros(value) & 30));
}

// Whether an instruction with this kind of address can add the offset to its base.
bool armv7_offset_fits(ArmExtra address, int64_t offset);
