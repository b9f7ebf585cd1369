// The helpers of expand_neon.rules.
#include "ir/checksum.h"
#include "legalize/expansion.h"

#include <math.h>

enum { WORD_PAIR = VECTOR_TYPE(TYPE_I64, 2) };

static uint64_t sign_bit(uint32_t bits) { return UINT64_C(1) << (bits - 1); }
static Ref bits_of(Builder *b, Ref x) { return build_cast(b, OP_BITCAST, as_integer(type_of(b->fn, x)), x); }

static Ref as_halfwords(Builder *b, Ref x) {
    return build_cast(b, OP_BITCAST, vector_of_bytes(TYPE_I16, type_bytes(type_of(b->fn, x))), x);
}

static Ref even_unsigned(Builder *b, Ref x) { return build_with_const(b, OP_AND, as_halfwords(b, x), 0xFF); }
static Ref even_signed(Builder *b, Ref x) {
    return build_with_const(b, OP_ASHR, build_with_const(b, OP_SHL, as_halfwords(b, x), 8), 8);
}

// By Horner's rule, from the top bit of y down.
static Ref carryless_bytes(Builder *b, Ref x, Ref y) {
    Ref product = build_binary(b, OP_AND, x, build_with_const(b, OP_ASHR, y, 7));
    for (uint32_t i = 1; i < 8; i++) {
        y = build_binary(b, OP_ADD, y, y);
        const Ref term = build_binary(b, OP_AND, x, build_with_const(b, OP_ASHR, y, 7));
        product = build_binary(b, OP_XOR, build_binary(b, OP_ADD, product, product), term);
    }
    return product;
}

static Ref carryless_widened(Builder *b, Ref x, Ref y) {
    Ref product = build_binary(b, OP_MUL, x, build_with_const(b, OP_AND, y, 1));
    for (uint32_t i = 1; i < 8; i++)
        product = build_binary(b, OP_XOR, product, build_binary(b, OP_MUL, x, build_with_const(b, OP_AND, y, 1U << i)));
    return product;
}

// With ordinary products, by OP_MUL or OP_UMUL_LOW. Factors that keep every fourth bit leave room for the carries,
// which are then cut.
static Ref carryless_by_products(Builder *b, Ref x, Ref y, Op multiply) {
    const uint64_t every_fourth = repeat_bits(1, 4);
    Ref xs[4], ys[4], product = NO_REF;
    for (uint32_t i = 0; i < 4; i++) {
        xs[i] = build_with_const(b, OP_AND, x, every_fourth << i);
        ys[i] = build_with_const(b, OP_AND, y, every_fourth << i);
    }
    for (uint32_t place = 0; place < 4; place++) {
        Ref sum = build_binary(b, multiply, xs[0], ys[place]);
        for (uint32_t i = 1; i < 4; i++)
            sum = build_binary(b, OP_XOR, sum, build_binary(b, multiply, xs[i], ys[(place - i) % 4]));
        sum = build_with_const(b, OP_AND, sum, every_fourth << place);
        product = product ? build_binary(b, OP_OR, product, sum) : sum;
    }
    return product;
}

static Ref in_low_word(Builder *b, Ref x) {
    return build_insert(b, build_undef(b, WORD_PAIR), build_cast(b, OP_ZEXT, TYPE_I64, x), 0);
}

static Ref carryless_pairs(Builder *b, Ref x, Ref y) {
    const Ref low = build_binary(b, OP_CLMUL_LOW, x, y), upper_x = build_strided_shuffle(b, x, NO_REF, 1, 0, 2);
    const Ref high = build_binary(b, OP_CLMUL_LOW, upper_x, build_strided_shuffle(b, y, NO_REF, 1, 0, 2));
    return build_strided_shuffle(b, low, high, 0, 2, 2);
}

static Ref pick_words(Builder *b, Ref x, const int32_t mask[4]) {
    const Ref words = build_cast(b, OP_BITCAST, VECTOR_TYPE(TYPE_I32, 4), x);
    return build_cast(b, OP_BITCAST, VECTOR_TYPE(TYPE_I64, 2), build_shuffle(b, words, NO_REF, mask, 4));
}

static Ref carryless_block(Builder *b, Ref x, Ref y) {
    static const int32_t spread[] = {0, MASK_UNDEF, 1, MASK_UNDEF}, crossed[] = {1, MASK_UNDEF, 0, MASK_UNDEF};
    static const int32_t swapped[] = {2, 3, 0, 1}, middle[] = {MASK_ZERO, 0, 1, MASK_ZERO};
    x = pick_words(b, x, spread);
    const Ref outer = carryless_by_products(b, x, pick_words(b, y, spread), OP_UMUL_LOW);
    const Ref inner = carryless_by_products(b, x, pick_words(b, y, crossed), OP_UMUL_LOW);
    return build_binary(b, OP_XOR, outer,
                        pick_words(b, build_binary(b, OP_XOR, inner, pick_words(b, inner, swapped)), middle));
}

// The part of a dot_matrix that comes from one word of each half.
static Ref dot_of_quarters(Builder *b, const Node *node, int32_t word) {
    const Type bytes = type_of(b->fn, node->args[0]);
    const Ref rows = pick_words(b, node->args[0], (const int32_t[]){word, word, word + 2, word + 2});
    const Ref columns = pick_words(b, node->args[1], (const int32_t[]){word, word + 2, word, word + 2});
    const Ref x = build_cast(b, OP_BITCAST, bytes, rows);
    return build_node(b, (Op)node->aux, 0, node->type, x, build_cast(b, OP_BITCAST, bytes, columns), 0);
}

// A checksum is linear: each set bit contributes its own constant. Four bits are tested at a time.
static Ref checksum_of_bits(Builder *b, Ref value, const Node *node) {
    const Type type = VECTOR_TYPE(TYPE_I32, 4);
    const Ref copies = build_node(b, OP_SPLAT, 0, type, value, 0, 0);
    Ref sum = NO_REF;
    for (uint32_t first = 0; first < 8U * node->aux; first += 4) {
        uint64_t bits[4], terms[4];
        for (uint32_t i = 0; i < 4; i++) {
            bits[i] = UINT64_C(1) << (first + i);
            terms[i] = checksum_step((uint32_t)bits[i], 8U * node->aux, (Op)node->op);
        }
        const Ref tested = build_const_words(b, type, bits);
        const Ref is_set =
            build_node(b, OP_ICMP_MASK, ICMP_EQ, type, build_binary(b, OP_AND, copies, tested), tested, 0);
        const Ref term = build_binary(b, OP_AND, is_set, build_const_words(b, type, terms));
        sum = sum ? build_binary(b, OP_XOR, sum, term) : term;
    }
    return build_node(b, OP_REDUCE, OP_XOR, TYPE_I32, sum, 0, 0);
}

static Ref nearest_quotient(Builder *b, Ref divisor, double dividend) {
    const Type type = type_of(b->fn, divisor);
    const Ref quotient = build_binary(b, OP_FDIV, float_constant(b, type, dividend), divisor);
    return build_cast(b, OP_FPTOSI, as_integer(type), build_binary(b, OP_FADD, quotient, float_constant(b, type, 0.5)));
}

static Ref compare_with(Builder *b, FloatPredicate predicate, Ref x, double value) {
    return build_fcmp(b, predicate, x, float_constant(b, type_of(b->fn, x), value));
}

// Keeps so many bits of the fraction, and sets the next.
static Ref middle_of_interval(Builder *b, Ref x, uint32_t kept) {
    const Type type = type_of(b->fn, x);
    const uint32_t cut = fraction_bits(type) - kept;
    const Ref floor = build_with_const(b, OP_AND, bits_of(b, x), ~low_mask(cut));
    return build_cast(b, OP_BITCAST, type, build_with_const(b, OP_OR, floor, sign_bit(cut)));
}

static Ref reciprocal(Builder *b, Ref x) {
    return build_binary(b, OP_FDIV, float_constant(b, type_of(b->fn, x), 1), x);
}

static Ref to_nine_bits(Builder *b, Ref x) {
    const Type type = type_of(b->fn, x);
    const uint32_t cut = fraction_bits(type) - 8;
    const Ref raised = build_with_const(b, OP_ADD, bits_of(b, x), sign_bit(cut));
    return build_cast(b, OP_BITCAST, type, build_with_const(b, OP_AND, raised, ~low_mask(cut)));
}

static Ref number_if_small(Builder *b, Ref magnitude, double if_small, double otherwise) {
    const Type type = type_of(b->fn, magnitude);
    return build_select(b, compare_with(b, FCMP_OLT, magnitude, 1), float_constant(b, type, if_small),
                        float_constant(b, type, otherwise));
}

// In both estimates, scaling toward 1 keeps the operand and the result normal.
static Ref reciprocal_estimate(Builder *b, Ref x) {
    const Ref magnitude = build_unary(b, OP_FABS, x), scale = number_if_small(b, magnitude, 4, 0.25);
    const Ref middle = middle_of_interval(b, build_binary(b, OP_FMUL, x, scale), 8);
    const Ref estimate = build_binary(b, OP_FMUL, to_nine_bits(b, reciprocal(b, middle)), scale);
    return build_select(b, compare_with(b, FCMP_OLT, magnitude, INFINITY), estimate, reciprocal(b, x));
}

static Ref root_estimate(Builder *b, Ref x) {
    const Ref scale = number_if_small(b, x, 0x1p32, 1);
    const Ref middle = middle_of_interval(b, build_binary(b, OP_FMUL, x, build_binary(b, OP_FMUL, scale, scale)), 7);
    const Ref is_ordinary =
        build_binary(b, OP_AND, compare_with(b, FCMP_OGT, x, 0), compare_with(b, FCMP_OLT, x, INFINITY));
    const Ref exact = reciprocal(b, build_unary(b, OP_FSQRT, build_select(b, is_ordinary, middle, x)));
    return build_select(b, is_ordinary, build_binary(b, OP_FMUL, to_nine_bits(b, exact), scale), exact);
}

static Ref inverted_exponent(Builder *b, Ref x) {
    const Type type = type_of(b->fn, x);
    const uint64_t sign = sign_bit(lane_bits(type)), unit = UINT64_C(1) << fraction_bits(type), exponent = sign - unit;
    const Ref inverted = build_with_const(b, OP_XOR, build_with_const(b, OP_AND, bits_of(b, x), exponent), exponent);
    const Ref finite = build_with_const(b, OP_UMIN, inverted, exponent - unit);
    const Ref result = build_binary(b, OP_OR, finite, build_with_const(b, OP_AND, bits_of(b, x), sign));
    return build_select(b, build_fcmp(b, FCMP_UNO, x, x), x, build_cast(b, OP_BITCAST, type, result));
}

// Whether one is zero and the other infinite.
static Ref is_indefinite(Builder *b, Ref x, Ref y) {
    const Ref product = build_binary(b, OP_FMUL, x, y);
    return build_binary(b, OP_AND, build_fcmp(b, FCMP_UNO, product, product), build_fcmp(b, FCMP_ORD, x, y));
}

static Ref product_or_zero(Builder *b, Ref x, Ref y) {
    const Ref is_zero = is_indefinite(b, x, y);
    return build_select(b, is_zero, build_const(b, type_of(b->fn, x), 0), build_binary(b, OP_FMUL, x, y));
}

// Halves a factor that stays exact, so that the sum cannot overflow on its way.
static Ref root_step(Builder *b, Ref x, Ref y) {
    const Ref magnitude = build_unary(b, OP_FABS, x), half_of_three = float_constant(b, type_of(b->fn, x), 1.5);
    const Ref first = build_binary(b, OP_FMUL, x, number_if_small(b, magnitude, -1, -0.5));
    const Ref second = build_binary(b, OP_FMUL, y, number_if_small(b, magnitude, 0.5, 1));
    return build_select(b, is_indefinite(b, x, y), half_of_three,
                        build_ternary(b, OP_FMA, first, second, half_of_three));
}

static Ref is_quiet_nan(Builder *b, Ref x) {
    const Type type = type_of(b->fn, x);
    const Ref pattern = build_const_bit_range(b, as_integer(type), fraction_bits(type) - 1, lane_bits(type) - 1);
    return build_icmp(b, ICMP_EQ, build_binary(b, OP_AND, bits_of(b, x), pattern), pattern);
}

static Ref round_to_odd(Builder *b, Ref x, Ref nearest) {
    const Type type = type_of(b->fn, nearest), words = as_integer(type);
    const Ref back = build_cast(b, OP_FPEXT, type_of(b->fn, x), nearest);
    const Ref went_outward = build_fcmp(b, FCMP_OGT, build_unary(b, OP_FABS, back), build_unary(b, OP_FABS, x));
    const Ref truncated = build_binary(b, OP_ADD, bits_of(b, nearest), build_cast(b, OP_SEXT, words, went_outward));
    const Ref is_inexact = build_cast(b, OP_ZEXT, words, build_fcmp(b, FCMP_ONE, back, x));
    return build_cast(b, OP_BITCAST, type, build_binary(b, OP_OR, truncated, is_inexact));
}

// In 1024ths: nine bits count below one half, and eight from there on.
static Ref middle_of_fixed(Builder *b, Ref x) {
    const Ref is_upper = build_with_const(b, OP_LSHR, x, 31);
    const Ref below =
        build_binary(b, OP_OR, build_with_const(b, OP_LSHR, x, 22), build_binary(b, OP_ADD, is_upper, is_upper));
    return build_binary(b, OP_XOR, build_with_const(b, OP_OR, below, 1), is_upper);
}

#include "legalize/expand_neon.rules.inc"

Ref expand_neon(Builder *b, const Node *node) { return neon_expansions(b, node); }
