// The helpers of the expansions of POWER's operations.
#include "legalize/expansion.h"

#include <float.h>
#include <math.h>

#define BYTES VECTOR_TYPE(TYPE_I8, 16)
#define WORDS VECTOR_TYPE(TYPE_I32, 4)
#define DOUBLEWORDS VECTOR_TYPE(TYPE_I64, 2)

static Ref real(Builder *b, Ref like, double value) { return build_const_float(b, type_of(b->fn, like), value); }

// AltiVec flushes before it rounds, so also a result that only rounds up to the least normal number. What is left of
// the sum without that number tells, by its sign, which it keeps even if it underflows.
static Ref flushed_multiply_add(Builder *b, Ref x, Ref y, Ref z) {
    const Type type = type_of(b->fn, x);
    const Ref sum = build_ternary(b, OP_FMA, x, y, z), bits = build_cast(b, OP_BITCAST, WORDS, sum);
    const Ref sign = build_binary(b, OP_AND, bits, lowest_value(b, WORDS));
    const Ref factor =
        build_cast(b, OP_BITCAST, type, build_binary(b, OP_XOR, build_cast(b, OP_BITCAST, WORDS, x), sign));
    const Ref addend =
        build_cast(b, OP_BITCAST, type, build_binary(b, OP_XOR, build_cast(b, OP_BITCAST, WORDS, z), sign));
    const Ref excess = build_ternary(b, OP_FMA, factor, y, build_binary(b, OP_FSUB, addend, real(b, x, FLT_MIN)));
    const Ref fell_short = build_with_const(b, OP_LSHR, build_cast(b, OP_BITCAST, WORDS, excess), 31);
    const Ref least_kept = build_with_const(b, OP_ADD, fell_short, float_to_bits(type, FLT_MIN));
    const Ref is_tiny =
        build_node(b, OP_ICMP_MASK, ICMP_SLT, WORDS, build_binary(b, OP_XOR, bits, sign), least_kept, 0);
    return build_cast(b, OP_BITCAST, type, build_ternary(b, OP_BLEND, is_tiny, sign, bits));
}

static Ref compare(Builder *b, Op op, uint32_t predicate, Ref x, Ref y) {
    return build_node(b, op, predicate, as_integer(type_of(b->fn, x)), x, y, 0);
}

static Ref lane_numbers(Builder *b, int32_t first, int32_t step) {
    uint8_t bytes[16];
    for (int32_t i = 0; i < 16; i++) bytes[i] = (uint8_t)(first + i * step);
    return build_const_bytes(b, BYTES, bytes);
}

static Ref doubleword_ends(Builder *b) {
    return build_cast(b, OP_BITCAST, BYTES,
                      build_const_words(b, DOUBLEWORDS, (uint64_t[]){repeat_bits(7, 8), repeat_bits(15, 8)}));
}

// Moves the lanes up, or down if `distance` is negative, and fills in zeros.
static Ref moved_lanes(Builder *b, Ref x, int32_t distance) {
    const int32_t lanes = (int32_t)lane_count(type_of(b->fn, x));
    int32_t mask[16];
    for (int32_t i = 0; i < lanes; i++) mask[i] = i >= distance && i - distance < lanes ? i - distance : MASK_ZERO;
    return build_shuffle(b, x, NO_REF, mask, (uint32_t)lanes);
}

// One bit for each of `bytes`: the one that `numbers` counts from the top of that byte of x.
static Ref picked_bits(Builder *b, Ref x, Ref bytes, Ref numbers) {
    const Ref raised =
        build_binary(b, OP_SHL, build_binary(b, OP_PSHUFB, x, bytes), build_with_const(b, OP_AND, numbers, 7));
    return build_cast(b, OP_SIGN_BITS, TYPE_I32, raised);
}

// Exchanges the bits of `mask` with those `distance` above them.
static Ref swapped_bits(Builder *b, Ref x, uint64_t distance, uint64_t mask) {
    const Ref changes =
        build_with_const(b, OP_AND, build_binary(b, OP_XOR, x, build_with_const(b, OP_LSHR, x, distance)), mask);
    return build_binary(b, OP_XOR, build_binary(b, OP_XOR, x, changes), build_with_const(b, OP_SHL, changes, distance));
}

static Ref packed_pixels(Builder *b, Ref x) {
    Ref packed = build_with_const(b, OP_LSHR, x, 3);
    packed = build_ternary(b, OP_BITSELECT, build_const(b, WORDS, 0x1F), packed, build_with_const(b, OP_LSHR, x, 6));
    packed = build_ternary(b, OP_BITSELECT, build_const(b, WORDS, 0x3FF), packed, build_with_const(b, OP_LSHR, x, 9));
    return build_cast(b, OP_TRUNC, narrowed(WORDS), packed);
}

static Ref mask_from_control(Builder *b, Ref control) {
    const Type type = type_of(b->fn, control);
    const uint32_t last_bit = lane_bits(type) - 1;
    const Ref begin = build_with_const(b, OP_AND, build_with_const(b, OP_LSHR, control, 16), last_bit);
    const Ref end = build_with_const(b, OP_AND, build_with_const(b, OP_LSHR, control, 8), last_bit);
    const Ref from_begin = build_binary(b, OP_LSHR, build_const(b, type, UINT64_MAX), begin);
    const Ref after_end = build_binary(b, OP_LSHR, build_const(b, type, low_mask(last_bit)), end);
    const Ref between = build_binary(b, OP_XOR, from_begin, after_end);
    return build_binary(b, OP_XOR, between, compare(b, OP_ICMP_MASK, ICMP_SGT, begin, end));
}

// These carries are lane masks.
static Ref carries_out(Builder *b, Ref x, Ref y, Ref incoming) {
    const Ref room = build_with_const(b, OP_XOR, y, UINT64_MAX);
    const Ref passed_on = build_binary(b, OP_AND, compare(b, OP_ICMP_MASK, ICMP_EQ, x, room), incoming);
    return build_binary(b, OP_OR, compare(b, OP_ICMP_MASK, ICMP_UGT, x, room), passed_on);
}

static Ref carries_in(Builder *b, Ref x, Ref y, Ref carry) {
    const Ref lowest = build_with_const(b, OP_AND, carry, 1);
    const Ref first = build_binary(b, OP_SUB, build_const(b, DOUBLEWORDS, 0), lowest);
    return build_shuffle(b, first, carries_out(b, x, y, first), (const int32_t[]){0, 2}, 2);
}

// Adds the low word of each of the addend's doublewords, and keeps the first `count` sums.
static Ref saturated_sums(Builder *b, Ref sums, Ref addend, int32_t count) {
    const Ref wide = build_cast(b, OP_SEXT, DOUBLEWORDS, build_strided_shuffle(b, addend, NO_REF, 0, 2, 2));
    const Ref narrow = build_cast(b, OP_NARROW_SS, narrowed(DOUBLEWORDS), build_binary(b, OP_ADD, sums, wide));
    return build_shuffle(b, narrow, NO_REF, (const int32_t[]){0, MASK_ZERO, count == 2 ? 1 : MASK_ZERO, MASK_ZERO}, 4);
}

static Ref carryless_sums(Builder *b, Ref x, Ref y) {
    const Type type = type_of(b->fn, x);
    const uint32_t lanes = lane_count(type) / 2;
    Ref sum = build_const(b, DOUBLEWORDS, 0);
    for (uint32_t parity = 0; parity < 2; parity++) {
        Ref product;
        if (lanes == 1) {
            const Ref first = build_strided_shuffle(b, x, NO_REF, parity, 0, 2);
            product = build_binary(b, OP_CLMUL_LOW, first, build_strided_shuffle(b, y, NO_REF, parity, 0, 2));
        } else {
            const Type wide = vector_type(widened(type), lanes);
            const Ref first = build_cast(b, OP_ZEXT, wide, build_strided_shuffle(b, x, NO_REF, parity, 2, lanes));
            const Ref second = build_cast(b, OP_ZEXT, wide, build_strided_shuffle(b, y, NO_REF, parity, 2, lanes));
            product = build_const(b, wide, 0);
            for (uint32_t bit = 0; bit < lane_bits(type); bit++) {
                const Ref factor = build_with_const(b, OP_AND, second, UINT64_C(1) << bit);
                product = build_binary(b, OP_XOR, product, build_binary(b, OP_UMUL_LOW, first, factor));
            }
        }
        sum = build_binary(b, OP_XOR, sum, build_cast(b, OP_BITCAST, DOUBLEWORDS, product));
    }
    return sum;
}

// x + curve * x * (1 - x), which joins 0 and 1 as a power of two or a logarithm does, to within 1%.
static Ref bowed(Builder *b, Ref x, double curve) {
    const Ref slope = build_binary(b, OP_FMUL, x, real(b, x, -curve));
    return build_binary(b, OP_FMUL, x, build_binary(b, OP_FADD, slope, real(b, x, 1 + curve)));
}

static const double CURVE = 0.34375;

// Builds the exponent and the fraction together, as an integer.
static Ref power_of_two_estimate(Builder *b, Ref x) {
    const Ref bounded = build_binary(b, OP_FLESSER, build_binary(b, OP_FGREATER, x, real(b, x, -127)), real(b, x, 128));
    const Ref whole = build_unary(b, OP_FLOOR, bounded);
    const Ref fraction = bowed(b, build_binary(b, OP_FSUB, bounded, whole), -CURVE);
    const Ref fields = build_binary(b, OP_FADD, build_binary(b, OP_FADD, whole, real(b, x, 127)), fraction);
    const Ref bits = build_cast(b, OP_FPTOSI, WORDS, build_binary(b, OP_FMUL, fields, real(b, x, 1 << 23)));
    return build_cast(b, OP_BITCAST, as_float(WORDS),
                      build_binary(b, OP_OR, bits, compare(b, OP_FCMP_MASK, FCMP_UNO, x, x)));
}

static Ref logarithm_estimate(Builder *b, Ref x) {
    const Type type = as_float(WORDS);
    const Ref bits = build_cast(b, OP_BITCAST, WORDS, x);
    const Ref whole =
        build_cast(b, OP_SITOFP, type, build_with_const(b, OP_SUB, build_with_const(b, OP_LSHR, bits, 23), 127));
    const Ref digits = build_cast(b, OP_SITOFP, type, build_with_const(b, OP_AND, bits, low_mask(23)));
    Ref result =
        build_binary(b, OP_FADD, whole, bowed(b, build_binary(b, OP_FMUL, digits, real(b, x, 0x1p-23)), CURVE));
    result = build_ternary(b, OP_BLEND, compare(b, OP_FCMP_MASK, FCMP_OLT, x, real(b, x, INFINITY)), result, x);
    result = build_ternary(b, OP_BLEND, compare(b, OP_FCMP_MASK, FCMP_OLT, x, real(b, x, 0)), real(b, x, NAN), result);
    return build_ternary(b, OP_BLEND, compare(b, OP_FCMP_MASK, FCMP_OEQ, x, real(b, x, 0)), real(b, x, -INFINITY),
                         result);
}

// Each class of xvtstdc is a range of a float's bits.
static Ref in_classes(Builder *b, Ref x, uint32_t classes) {
    const Type type = type_of(b->fn, x);
    const uint64_t sign = UINT64_C(1) << (lane_bits(type) - 1), infinity = exponent_field(type);
    const uint64_t firsts[] = {1, 0, infinity}, counts[] = {low_mask(fraction_bits(type)), 1, 1};
    Ref found = build_const(b, type, 0);
    for (uint32_t i = 0; i < 6; i++) {
        if (!(classes >> i & 1)) continue;
        const Ref offset = build_with_const(b, OP_SUB, x, firsts[i / 2] | (i & 1 ? 0 : sign));
        found = build_binary(b, OP_OR, found,
                             compare(b, OP_ICMP_MASK, ICMP_ULT, offset, build_const(b, type, counts[i / 2])));
    }
    if (!(classes & 1 << 6)) return found;
    const Ref magnitude = build_with_const(b, OP_AND, x, ~sign);
    return build_binary(b, OP_OR, found, compare(b, OP_ICMP_MASK, ICMP_SGT, magnitude, build_const(b, type, infinity)));
}

static Ref converted(Builder *b, Op op, Type type, Ref x) {
    const Type pair = vector_type(type, 2);
    if (lane_bits(type) == 64) x = build_strided_shuffle(b, x, NO_REF, 1, 2, 2);
    if (op == OP_FPTOSI) x = build_binary(b, OP_FGREATER, x, real(b, x, -INFINITY));
    if (op == OP_FPTOSI || op == OP_FPTOUI) op = op == OP_FPTOSI ? OP_FPTOSI_SAT : OP_FPTOUI_SAT;
    const Ref result = build_cast(b, op, pair, x);
    return lane_bits(type) == 64 ? result : build_shuffle(b, result, NO_REF, (const int32_t[]){0, 0, 1, 1}, 4);
}

#include "legalize/expand_power.rules.inc"

Ref expand_power(Builder *b, const Node *node) { return power_expansions(b, node); }
