// Signed integers with room enough that no operation on two lanes overflows, so that meanings read as mathematics.
// A function that takes a mutable Exact changes it, and returns it for chaining.
#pragma once

#include "interp/evaluate.h"

enum { EXACT_MAX_LIMBS = 260 };

// Two's complement. Numbers that meet in an operation have the same count.
typedef struct {
    uint32_t count;
    uint32_t limbs[EXACT_MAX_LIMBS];
} Exact;

// These make room for the product of two numbers of `width` bits.
Exact *exact_from_integer(Exact *x, uint32_t width, int64_t integer);
Exact *exact_from_lane(Exact *x, uint32_t width, Value lane, bool is_signed);

// Writes the low bits, as one lane of the type.
void exact_to_lane(const Exact *x, Type type, uint64_t *words);

static inline bool exact_is_negative(const Exact *x) { return x->limbs[x->count - 1] >> 31; }
static inline bool exact_bit(const Exact *x, uint32_t bit) { return x->limbs[bit / 32] >> bit % 32 & 1; }

// How many bits it takes, apart from the sign.
uint32_t exact_length(const Exact *x);
int exact_compare(const Exact *x, const Exact *y);

Exact *exact_add(Exact *x, const Exact *y);
Exact *exact_subtract(Exact *x, const Exact *y);
Exact *exact_negate(Exact *x);
Exact *exact_multiply(Exact *x, const Exact *y);

// Leaves the quotient, rounded toward zero, in `x` and the remainder in `y`, which must not be zero.
void exact_divide(Exact *x, Exact *y);

// Multiplies by 2 to the power of `count`, rounding down or, if asked, to nearest with ties up.
Exact *exact_scale(Exact *x, int32_t count, bool rounds);

// Clamps to what `bits` bits can hold, and returns whether that changed it.
bool exact_saturate(Exact *x, uint32_t bits, bool is_signed);
