// The constants that one NEON instruction can hold. AArch64 and ARMv7 encode them alike.
#pragma once

#include "ir/constant.h"

// Bits 0-7: the immediate. Bits 8-11: `cmode`. Bit 12: `op`.
typedef uint32_t NeonImmediate;
#define NO_NEON_IMMEDIATE UINT32_MAX

enum { NEON_MODE_SHIFT = 8, NEON_OP = 1 << 12 };

// The 64 bits that a constant of up to 16 bytes repeats, if it does. Lanes that a short vector lacks repeat its own.
bool neon_repeated_bits(const Function *fn, Ref constant, uint64_t *bits);

// Whether both are constants, and one has just the bits that the other lacks.
bool neon_are_complements(const Function *fn, Ref x, Ref y);

// A move, inverted move or float move that gives these bits in each 64. Only AArch64 has `doubles`.
NeonImmediate neon_move_immediate(uint64_t bits, bool doubles);

// A shifted byte in each 16 or 32 bits, as `orr` and `bic` take it. The instruction sets `op` and bit 0 of `cmode`.
NeonImmediate neon_logic_immediate(uint64_t bits);

// The eight bits that stand for a float of this width, or NO_NEON_IMMEDIATE.
NeonImmediate neon_float_immediate(uint64_t bits, uint32_t width);
double neon_float_value(uint32_t immediate);

static inline uint32_t neon_mode(NeonImmediate immediate) { return immediate >> NEON_MODE_SHIFT & 15; }
static inline bool neon_is_inverted(NeonImmediate immediate) {
    return immediate & NEON_OP && neon_mode(immediate) < 14;
}

// The scalar type of the lanes that it fills.
Type neon_immediate_lane(NeonImmediate immediate);

// An integer lane, as it is before any inversion.
uint64_t neon_immediate_value(NeonImmediate immediate);
