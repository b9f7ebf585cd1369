// The numbers that AArch64's general instructions can hold.
#pragma once

#include "base/bits.h"

// Twelve bits, perhaps shifted left by twelve.
static inline bool is_addend(uint64_t value) { return value < 0x1000 || !(value & ~UINT64_C(0xFFF000)); }

// The N:immr:imms bits for a rotated run of ones, repeated through a register of `width` bits; or NO_BITMASK.
enum { NO_BITMASK = 1 << 13 };
uint32_t bitmask_encoding(uint64_t value, uint32_t width);

static inline bool is_bitmask(uint64_t value, uint32_t width) { return bitmask_encoding(value, width) != NO_BITMASK; }

// How many of a value's 16-bit pieces differ from those of `filler`.
uint32_t differing_halfwords(uint64_t value, uint64_t filler, uint32_t width);

// Whether one instruction can put the value in a register.
bool is_single_move(uint64_t value, uint32_t width);
