// Granlund and Montgomery's method: the high half of a product with a scaled reciprocal, corrected and shifted.
#include "simplify/division.h"

#include "ir/known_bits.h"

// 2^exponent / divisor, modulo 2^64, and what is left over.
typedef struct {
    uint64_t quotient, remainder;
} Reciprocal;

static Reciprocal scaled_reciprocal(uint64_t divisor, uint32_t exponent) {
    Reciprocal r = {1 / divisor, 1 % divisor};
    while (exponent--) {
        const bool fits = r.remainder >= divisor - r.remainder;
        r.quotient = r.quotient * 2 + fits;
        r.remainder = r.remainder * 2 - (fits ? divisor : 0);
    }
    return r;
}

// Whether rounding the reciprocal up errs too little to show in any dividend of `dividend_bits`.
static bool is_precise(uint64_t divisor, uint32_t exponent, uint32_t dividend_bits) {
    return exponent - dividend_bits >= 64 ||
           divisor - scaled_reciprocal(divisor, exponent).remainder <= UINT64_C(1) << (exponent - dividend_bits);
}

typedef struct {
    uint64_t multiplier, shift;
    bool overflows; // the multiplier has one more bit than a lane
} Magic;

// For a divisor above 1. `overflows` asks for the form that works for all.
static Magic find_magic(uint64_t divisor, uint32_t bits, uint32_t dividend_bits, bool overflows) {
    const uint32_t log = ceil_log2(divisor);
    for (uint32_t shift = 0; shift < log && !overflows; shift++)
        if (is_precise(divisor, bits + shift, dividend_bits))
            return (Magic){scaled_reciprocal(divisor, bits + shift).quotient + 1, shift, false};
    return (Magic){scaled_reciprocal(divisor, bits + log).quotient + 1, log - 1, true};
}

// Adds back the multiplier's lost top bit, without wrapping.
static Ref unsigned_overflow_step(Builder *b, Ref x, Ref high) {
    return build_binary(b, OP_ADD, build_with_const(b, OP_LSHR, build_binary(b, OP_SUB, x, high), 1), high);
}

static Ref unsigned_by_uniform(Builder *b, Ref x, uint64_t divisor) {
    if (is_power_of_two(divisor)) return build_with_const(b, OP_LSHR, x, floor_log2(divisor));
    const uint32_t bits = lane_bits(type_of(b->fn, x));
    const uint32_t dividend_bits = 64 - leading_zeros(~known_zeros(b->fn, x) & low_mask(bits));
    Magic magic = find_magic(divisor, bits, dividend_bits, false);
    const uint32_t twos = trailing_zeros(divisor);
    if (magic.overflows && twos && twos < dividend_bits) {
        x = build_with_const(b, OP_LSHR, x, twos);
        magic = find_magic(divisor >> twos, bits, dividend_bits - twos, false);
    }
    const Ref high = build_with_const(b, OP_UMULH, x, magic.multiplier);
    return build_with_const(b, OP_LSHR, magic.overflows ? unsigned_overflow_step(b, x, high) : high, magic.shift);
}

static Ref unsigned_by_lanes(Builder *b, Ref x, Ref divisors) {
    const Type type = type_of(b->fn, x);
    uint64_t *multipliers = ARENA_NEW(b->fn->arena, uint64_t, lane_count(type)),
             *shifts = ARENA_NEW(b->fn->arena, uint64_t, lane_count(type));
    bool all_powers = true;
    for (uint32_t i = 0; i < lane_count(type); i++) all_powers &= is_power_of_two(const_lane(b->fn, divisors, i));
    for (uint32_t i = 0; i < lane_count(type); i++) {
        const uint64_t divisor = const_lane(b->fn, divisors, i);
        const Magic magic = find_magic(divisor < 2 ? 2 : divisor, lane_bits(type), lane_bits(type), true);
        multipliers[i] = magic.multiplier;
        shifts[i] = all_powers ? floor_log2(divisor) : magic.shift;
    }
    if (all_powers) return build_binary(b, OP_LSHR, x, build_const_words(b, type, shifts));
    const Ref high = build_binary(b, OP_UMULH, x, build_const_words(b, type, multipliers));
    const Ref quotient =
        build_binary(b, OP_LSHR, unsigned_overflow_step(b, x, high), build_const_words(b, type, shifts));
    return build_select(b, build_icmp(b, ICMP_EQ, divisors, build_const(b, type, 1)), x, quotient);
}

static uint64_t magnitude(int64_t value) { return value < 0 ? 0 - (uint64_t)value : (uint64_t)value; }

static Ref signed_by_power_of_two(Builder *b, Ref x, uint32_t log, bool is_exact) {
    const uint32_t bits = lane_bits(type_of(b->fn, x));
    if (log && !is_exact) {
        const Ref signs = log == 1 ? x : build_with_const(b, OP_ASHR, x, bits - 1);
        x = build_binary(b, OP_ADD, x, build_with_const(b, OP_LSHR, signs, bits - log));
    }
    return build_with_const(b, OP_ASHR, x, log);
}

// Divides by each lane's magnitude, then negates where the divisor is negative.
static Ref signed_by_lanes(Builder *b, Ref x, Ref divisors) {
    const Type type = type_of(b->fn, x);
    const bool is_uniform = op_of(b->fn, divisors) == OP_CONST;
    const uint32_t bits = lane_bits(type), lanes = is_uniform ? 1 : lane_count(type);
    uint64_t *multipliers = ARENA_NEW(b->fn->arena, uint64_t, lanes),
             *shifts = ARENA_NEW(b->fn->arena, uint64_t, lanes);
    for (uint32_t i = 0; i < lanes; i++) {
        uint64_t divisor = magnitude(sign_extend(const_lane(b->fn, divisors, i), bits));
        if (divisor < 2) divisor = 2;
        const Magic magic = find_magic(divisor, bits, bits - 1, false);
        multipliers[i] = magic.multiplier;
        shifts[i] = magic.shift;
    }
    const Ref multiplier = is_uniform ? build_const(b, type, *multipliers) : build_const_words(b, type, multipliers);
    // smulh reads a multiplier with its top bit set as too small by 2^bits.
    const Ref correction = build_binary(b, OP_AND, x, build_with_const(b, OP_ASHR, multiplier, bits - 1));
    const Ref high = build_binary(b, OP_ADD, build_binary(b, OP_SMULH, x, multiplier), correction);
    const Ref counts = is_uniform ? build_const(b, type, *shifts) : build_const_words(b, type, shifts);
    const Ref floored = build_binary(b, OP_ASHR, high, counts);
    const Ref quotient = build_binary(b, OP_ADD, floored, build_with_const(b, OP_LSHR, x, bits - 1));
    return build_select(b, build_icmp(b, ICMP_EQ, build_unary(b, OP_ABS, divisors), build_const(b, type, 1)), x,
                        quotient);
}

static Ref signed_quotient(Builder *b, Ref x, Ref divisors, bool is_exact) {
    const Node divisor = *node_at(b->fn, divisors);
    const bool is_power = divisor.op == OP_CONST && is_power_of_two(magnitude(const_signed(&divisor)));
    const Ref quotient = is_power
                             ? signed_by_power_of_two(b, x, floor_log2(magnitude(const_signed(&divisor))), is_exact)
                             : signed_by_lanes(b, x, divisors);
    const Ref signs = build_with_const(b, OP_ASHR, divisors, lane_bits(divisor.type) - 1);
    if (is_const_equal(b->fn, signs, UINT64_MAX))
        return build_binary(b, OP_SUB, build_const(b, divisor.type, 0), quotient);
    return build_binary(b, OP_SUB, build_binary(b, OP_XOR, quotient, signs), signs);
}

Ref divide_by_constant(Builder *b, const Node *node) {
    const Ref x = node->args[0], y = node->args[1];
    if (!is_constant(b->fn, y) || lane_bits(node->type) > 64 || lane_bits(node->type) < 4 ||
        is_const_equal(b->fn, y, 0))
        return NO_REF;
    const bool is_uniform = op_of(b->fn, y) == OP_CONST;
    const uint64_t first = const_lane(b->fn, y, 0);
    if (node->op == OP_UREM && is_uniform && is_power_of_two(first)) return build_with_const(b, OP_AND, x, first - 1);
    Ref quotient;
    if (node->op == OP_SDIV || node->op == OP_SREM)
        quotient = signed_quotient(b, x, y, node->aux & IS_EXACT);
    else
        quotient = is_uniform ? unsigned_by_uniform(b, x, first) : unsigned_by_lanes(b, x, y);
    return node->op == OP_SDIV || node->op == OP_UDIV
               ? quotient
               : build_binary(b, OP_SUB, x, build_binary(b, OP_MUL, quotient, y));
}

// Modulo 2^64. Each of Newton's steps doubles the correct bits, of which the number itself has three.
static uint64_t inverse_of_odd(uint64_t odd) {
    uint64_t inverse = odd;
    for (uint32_t correct = 3; correct < 64; correct *= 2) inverse *= 2 - odd * inverse;
    return inverse;
}

// Multiplying by the divisor's inverse takes its multiples, and nothing else, to their quotients.
Ref test_remainder(Rewriter *r, const Node *compare) {
    const Node *division = node_at(r->old, compare->args[0]), *wanted = node_at(r->old, compare->args[1]);
    if ((division->op != OP_UREM && division->op != OP_SREM) || wanted->op != OP_CONST ||
        !icmp_is_equality(compare->aux) || r->uses[compare->args[0]] != 1 ||
        op_of(r->old, division->args[1]) != OP_CONST || lane_kind(division->type) < LANE_I8)
        return NO_REF;
    const uint64_t all = low_mask(lane_bits(division->type)), remainder = const_bits(wanted);
    const uint64_t divisor = const_bits(node_at(r->old, division->args[1]));
    const bool is_signed = division->op == OP_SREM;
    if (is_power_of_two(divisor) || remainder >= divisor || (is_signed && (remainder || divisor > all / 2)))
        return NO_REF;
    // A signed dividend is first raised by the greatest multiple, so that the least becomes zero.
    const uint64_t greatest_quotient = is_signed ? all / 2 / divisor * 2 : (all - remainder) / divisor;
    Builder *b = &r->builder;
    const Ref multiple = build_with_const(b, OP_ADD, rewriter_value(r, division->args[0]),
                                          is_signed ? greatest_quotient / 2 * divisor : 0 - remainder);
    const uint32_t twos = trailing_zeros(divisor);
    const Ref quotient =
        build_with_const(b, OP_ROTR, build_with_const(b, OP_MUL, multiple, inverse_of_odd(divisor >> twos)), twos);
    return build_icmp(b, compare->aux == ICMP_EQ ? ICMP_ULE : ICMP_UGT, quotient,
                      build_const(b, division->type, greatest_quotient));
}
