// What can be told of a value's bits from the few nodes above it. An answer holds for every lane.
#pragma once

#include "ir/function.h"

// The bits that are certainly zero. Nothing is known of lanes wider than 64 bits.
uint64_t known_zeros(const Function *fn, Ref ref);

// How many leading bits certainly equal the sign bit, itself included.
uint32_t known_sign_bits(const Function *fn, Ref ref);

// Whether each lane is the zero extension, or the sign extension, of its low `bits`.
bool known_unsigned_within(const Function *fn, Ref ref, uint32_t bits);
bool known_signed_within(const Function *fn, Ref ref, uint32_t bits);

// Whether the value is, at no cost, an `extension` of lanes of `bits`.
bool is_extended(const Function *fn, Ref ref, Op extension, uint32_t bits);
