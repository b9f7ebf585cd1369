// Schoolbook arithmetic on 32-bit limbs.
#include "interp/exact.h"

static uint32_t sign_limb(const Exact *x) { return exact_is_negative(x) ? UINT32_MAX : 0; }

// Every bit from `first` on becomes that of `fill`.
static void fill_from(Exact *x, uint32_t first, uint32_t fill) {
    const uint32_t kept = (uint32_t)low_mask(first % 32);
    x->limbs[first / 32] = (kept ? x->limbs[first / 32] & kept : 0) | (fill & ~kept);
    for (uint32_t i = first / 32 + 1; i < x->count; i++) x->limbs[i] = fill;
}

Exact *exact_from_integer(Exact *x, uint32_t width, int64_t integer) {
    x->count = width / 16 + 3;
    x->limbs[0] = (uint32_t)integer;
    x->limbs[1] = (uint32_t)((uint64_t)integer >> 32);
    fill_from(x, 64, integer < 0 ? UINT32_MAX : 0);
    return x;
}

Exact *exact_from_lane(Exact *x, uint32_t width, Value lane, bool is_signed) {
    const uint32_t bits = lane_bits(lane.type);
    exact_from_integer(x, width, 0);
    for (uint32_t i = 0; i * 32 < bits; i++) x->limbs[i] = (uint32_t)(lane.words[i / 2] >> i % 2 * 32);
    if (is_signed && exact_bit(x, bits - 1)) fill_from(x, bits, UINT32_MAX);
    return x;
}

void exact_to_lane(const Exact *x, Type type, uint64_t *words) {
    for (size_t i = 0; i < lane_words(type); i++)
        words[i] = ((uint64_t)x->limbs[2 * i + 1] << 32 | x->limbs[2 * i]) & low_mask(lane_bits(type) - i * 64);
}

uint32_t exact_length(const Exact *x) {
    const uint32_t sign = sign_limb(x);
    for (uint32_t i = x->count; i-- > 0;)
        if (x->limbs[i] != sign) return i * 32 + floor_log2(x->limbs[i] ^ sign) + 1;
    return 0;
}

int exact_compare(const Exact *x, const Exact *y) {
    if (exact_is_negative(x) != exact_is_negative(y)) return exact_is_negative(x) ? -1 : 1;
    for (uint32_t i = x->count; i-- > 0;)
        if (x->limbs[i] != y->limbs[i]) return x->limbs[i] < y->limbs[i] ? -1 : 1;
    return 0;
}

// x = (x ^ flip_x) + (y ^ flip_y) + carry, where a null `y` is zero.
static Exact *add_limbs(Exact *x, uint32_t flip_x, const Exact *y, uint32_t flip_y, uint64_t carry) {
    for (uint32_t i = 0; i < x->count; i++, carry >>= 32) {
        carry += (uint64_t)(x->limbs[i] ^ flip_x) + (y ? y->limbs[i] ^ flip_y : 0);
        x->limbs[i] = (uint32_t)carry;
    }
    return x;
}

Exact *exact_add(Exact *x, const Exact *y) { return add_limbs(x, 0, y, 0, 0); }
Exact *exact_subtract(Exact *x, const Exact *y) { return add_limbs(x, 0, y, UINT32_MAX, 1); }
Exact *exact_negate(Exact *x) { return add_limbs(x, UINT32_MAX, NULL, 0, 1); }

Exact *exact_multiply(Exact *x, const Exact *y) {
    // From the top down, each limb of x is replaced by its product with y.
    for (uint32_t i = x->count; i-- > 0;) {
        const uint64_t factor = x->limbs[i];
        uint64_t carry = 0;
        x->limbs[i] = 0;
        for (uint32_t k = i; k < x->count; k++, carry >>= 32) {
            carry += factor * y->limbs[k - i] + x->limbs[k];
            x->limbs[k] = (uint32_t)carry;
        }
    }
    return x;
}

void exact_divide(Exact *x, Exact *y) {
    const bool x_is_negative = exact_is_negative(x), y_is_negative = exact_is_negative(y);
    if (x_is_negative) exact_negate(x);
    if (y_is_negative) exact_negate(y);
    Exact rest;
    rest.count = x->count;
    memset(rest.limbs, 0, x->count * sizeof *rest.limbs);
    for (uint32_t bit = exact_length(x); bit-- > 0;) {
        add_limbs(&rest, 0, &rest, 0, exact_bit(x, bit));
        x->limbs[bit / 32] &= ~(UINT32_C(1) << bit % 32);
        if (exact_compare(&rest, y) < 0) continue;
        exact_subtract(&rest, y);
        x->limbs[bit / 32] |= UINT32_C(1) << bit % 32;
    }
    memcpy(y->limbs, rest.limbs, x->count * sizeof *rest.limbs);
    if (x_is_negative != y_is_negative) exact_negate(x);
    if (x_is_negative) exact_negate(y);
}

// The 32 bits from `first` on, with zeros below the number and its sign above.
static uint32_t window(const Exact *x, int32_t first, uint32_t sign) {
    uint64_t pair = 0;
    for (int32_t i = (first >> 5) + 1; i >= first >> 5; i--) {
        pair <<= 32;
        if (i >= 0) pair |= (uint32_t)i < x->count ? x->limbs[i] : sign;
    }
    return (uint32_t)(pair >> (first & 31));
}

Exact *exact_scale(Exact *x, int32_t count, bool rounds) {
    const uint32_t sign = sign_limb(x), carry = rounds && count < 0 ? window(x, -count - 1, sign) & 1 : 0;
    for (uint32_t step = 0; step < x->count; step++) {
        const uint32_t i = count < 0 ? step : x->count - 1 - step;
        x->limbs[i] = window(x, (int32_t)i * 32 - count, sign);
    }
    return add_limbs(x, 0, NULL, 0, carry);
}

bool exact_saturate(Exact *x, uint32_t bits, bool is_signed) {
    const uint32_t sign = sign_limb(x), magnitude_bits = bits - is_signed;
    if (exact_length(x) <= magnitude_bits && (is_signed || !sign)) return false;
    fill_from(x, 0, ~sign);
    fill_from(x, magnitude_bits, is_signed ? sign : 0);
    return true;
}
