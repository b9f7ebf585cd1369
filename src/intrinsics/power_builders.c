// What POWER's intrinsics become. They number a register's lanes from its most significant end in both byte orders,
// so the manuals' byte k is always the IR's byte 15 - k.
#include "intrinsics/power.h"

enum { REGISTER_BYTES = 16, WORD_BYTES = 4 };

static Ref as_bytes(Builder *b, Ref value) {
    return build_cast(b, OP_BITCAST, vector_type(TYPE_I8, REGISTER_BYTES), value);
}

// The IR's number for the least significant byte of the word that starts at the manuals' byte `first`.
static int32_t word_start(int64_t first) { return REGISTER_BYTES - WORD_BYTES - (int32_t)first; }

Ref build_power_insert_word(Builder *b, const IntrinsicCall *call) {
    int32_t mask[REGISTER_BYTES];
    for (int32_t i = 0; i < REGISTER_BYTES; i++) mask[i] = i;
    for (int32_t i = 0; i < WORD_BYTES; i++)
        mask[word_start(intrinsic_constant(b, call, 2)) + i] = REGISTER_BYTES + word_start(WORD_BYTES) + i;
    const Ref into = as_bytes(b, call->operands[0]), from = as_bytes(b, call->operands[1]);
    return build_cast(b, OP_BITCAST, call->type, build_shuffle(b, into, from, mask, REGISTER_BYTES));
}

Ref build_power_extract_word(Builder *b, const IntrinsicCall *call) {
    int32_t mask[REGISTER_BYTES];
    for (int32_t i = 0; i < REGISTER_BYTES; i++) mask[i] = MASK_ZERO;
    for (int32_t i = 0; i < WORD_BYTES; i++)
        mask[word_start(WORD_BYTES) + i] = word_start(intrinsic_constant(b, call, 1)) + i;
    return build_cast(b, OP_BITCAST, call->type,
                      build_shuffle(b, as_bytes(b, call->operands[0]), NO_REF, mask, REGISTER_BYTES));
}

// The even lanes are the high halves of the result's; `argument` is the shift that brings them down.
Ref build_power_multiply_even(Builder *b, const IntrinsicCall *call) {
    Ref halves[2];
    for (uint32_t i = 0; i < 2; i++)
        halves[i] = build_with_const(b, (Op)call->argument, build_cast(b, OP_BITCAST, call->type, call->operands[i]),
                                     lane_bits(call->type) / 2);
    return build_binary(b, call->op, halves[0], halves[1]);
}

// The first two operands as bytes, and a result of another type.
Ref build_power_on_bytes(Builder *b, const IntrinsicCall *call) {
    const Ref x = as_bytes(b, call->operands[0]);
    return build_node(b, call->op, 0, call->type, x, as_bytes(b, call->operands[1]), 0);
}

Ref build_power_permute(Builder *b, const IntrinsicCall *call) {
    const Ref high = as_bytes(b, call->operands[0]), low = as_bytes(b, call->operands[1]);
    const Ref indices = build_with_const(b, OP_XOR, call->operands[2], UINT64_MAX);
    return build_cast(b, OP_BITCAST, call->type, build_ternary(b, OP_PERMUTE, low, high, indices));
}

// Unlike the instruction, the intrinsic numbers bytes in the order of memory.
Ref build_power_permute_xor(Builder *b, const IntrinsicCall *call) {
    const uint64_t flip = b->fn->module->layout.big_endian ? 0 : UINT64_MAX;
    return build_ternary(b, OP_VPERMXOR, call->operands[0], call->operands[1],
                         build_with_const(b, OP_XOR, call->operands[2], flip));
}

Ref build_power_select(Builder *b, const IntrinsicCall *call) {
    return build_ternary(b, OP_BITSELECT, call->operands[2], call->operands[1], call->operands[0]);
}

Ref build_power_equivalence(Builder *b, const IntrinsicCall *call) {
    return build_with_const(b, OP_XOR, build_binary(b, OP_XOR, call->operands[0], call->operands[1]), UINT64_MAX);
}

Ref build_power_shift(Builder *b, const IntrinsicCall *call) {
    return build_binary(b, call->op, call->operands[0],
                        build_with_const(b, OP_AND, call->operands[1], lane_bits(call->type) - 1));
}

Ref build_power_pack(Builder *b, const IntrinsicCall *call) {
    const Type half = narrowed(type_of(b->fn, call->operands[0]));
    const Ref low = build_cast(b, call->op, half, call->operands[1]);
    return build_concat(b, low, build_cast(b, call->op, half, call->operands[0]));
}

// `argument` is 1 for the high half.
Ref build_power_unpack(Builder *b, const IntrinsicCall *call) {
    const uint32_t lanes = lane_count(call->type);
    return build_cast(b, OP_SEXT, call->type, build_slice(b, call->operands[0], call->argument * lanes, lanes));
}

Ref build_power_extend_in_place(Builder *b, const IntrinsicCall *call) {
    const uint32_t count = lane_bits(call->type) - lane_bits(type_of(b->fn, call->operands[0]));
    const Ref raised = build_with_const(b, OP_SHL, build_cast(b, OP_BITCAST, call->type, call->operands[0]), count);
    return build_with_const(b, OP_ASHR, raised, count);
}

Ref build_power_multiply_add(Builder *b, const IntrinsicCall *call) {
    const Ref product = build_node(b, call->op, 0, call->type, call->operands[0], call->operands[1], 0);
    return build_binary(b, OP_ADD, product, call->operands[2]);
}

// `op` adds neighbours until they make words, and `argument` adds the second operand.
Ref build_power_sum_of_four(Builder *b, const IntrinsicCall *call) {
    Ref sums = call->operands[0];
    while (type_of(b->fn, sums) != call->type)
        sums = build_cast(b, call->op, vector_of_bytes(widened(type_of(b->fn, sums)), REGISTER_BYTES), sums);
    return build_binary(b, (Op)call->argument, sums, call->operands[1]);
}

// `argument` is 1 to subtract; that is also the carry, if there is no third operand.
Ref build_power_quadword(Builder *b, const IntrinsicCall *call) {
    const Type type = vector_type(TYPE_I64, 2);
    const Ref x = build_cast(b, OP_BITCAST, type, call->operands[0]);
    Ref y = build_cast(b, OP_BITCAST, type, call->operands[1]);
    if (call->argument) y = build_with_const(b, OP_XOR, y, UINT64_MAX);
    const Ref carry =
        call->count == 3 ? build_cast(b, OP_BITCAST, type, call->operands[2]) : build_const(b, type, call->argument);
    return build_cast(b, OP_BITCAST, call->type, build_ternary(b, call->op, x, y, carry));
}

static Ref build_lane_mask(Builder *b, Op op, uint32_t aux, Ref x, Ref y) {
    return build_node(b, op, aux, as_integer(type_of(b->fn, x)), x, y, 0);
}

// The first operand asks whether the compare holds in no lane, in some, in all, or not in all.
Ref build_power_predicate(Builder *b, const IntrinsicCall *call) {
    const int64_t question = intrinsic_constant(b, call, 0);
    Ref mask = build_lane_mask(b, call->op, call->argument, call->operands[1], call->operands[2]);
    if (call->op == OP_VCMPBFP) {
        if (question >= 2) return build_const(b, TYPE_I32, question == 3);
        mask = build_lane_mask(b, OP_ICMP_MASK, ICMP_NE, mask, build_const(b, type_of(b->fn, mask), 0));
    }
    Ref answer = build_cast(b, question < 2 ? OP_MASK_ANY : OP_MASK_ALL, TYPE_I1, mask);
    if (question == 0 || question == 3) answer = build_with_const(b, OP_XOR, answer, 1);
    return build_cast(b, OP_ZEXT, TYPE_I32, answer);
}

// In these two, the second operand is the number of fraction bits.
Ref build_power_from_fixed_point(Builder *b, const IntrinsicCall *call) {
    return build_node(b, call->op, (uint32_t)intrinsic_constant(b, call, 1), call->type, call->operands[0], 0, 0);
}

Ref build_power_to_fixed_point(Builder *b, const IntrinsicCall *call) {
    const double scale = (double)(UINT64_C(1) << intrinsic_constant(b, call, 1));
    Ref value = call->operands[0];
    if (scale != 1) value = build_binary(b, OP_FMUL, value, build_const_float(b, as_float(call->type), scale));
    return build_cast(b, call->op, call->type, value);
}

static Ref bits_of(Builder *b, Ref x) { return build_cast(b, OP_BITCAST, as_integer(type_of(b->fn, x)), x); }
static uint64_t greatest_exponent(Type type) { return low_mask(lane_bits(type) - 1 - fraction_bits(type)); }

static Ref biased_exponent(Builder *b, Ref x) {
    const Type type = type_of(b->fn, x);
    return build_with_const(b, OP_AND, build_with_const(b, OP_LSHR, bits_of(b, x), fraction_bits(type)),
                            greatest_exponent(type));
}

Ref build_power_exponent(Builder *b, const IntrinsicCall *call) { return biased_exponent(b, call->operands[0]); }

Ref build_power_test_class(Builder *b, const IntrinsicCall *call) {
    return build_node(b, OP_XVTSTDC, (uint32_t)intrinsic_constant(b, call, 1), call->type,
                      bits_of(b, call->operands[0]), 0, 0);
}

// The classes that xvtstdc tests for.
enum { DENORMAL = 3, ZERO = 12, INFINITE = 48 };

static Ref in_classes(Builder *b, Ref x, uint32_t classes) {
    return build_node(b, OP_XVTSTDC, classes, as_integer(type_of(b->fn, x)), bits_of(b, x), 0, 0);
}

static Ref outside(Builder *b, Ref x, int64_t least, int64_t greatest) {
    const Ref offset = build_with_const(b, OP_SUB, x, (uint64_t)least);
    return build_lane_mask(b, OP_ICMP_MASK, ICMP_UGT, offset,
                           build_const(b, type_of(b->fn, x), (uint64_t)(greatest - least)));
}

static Ref flag_if_any(Builder *b, Ref mask, uint32_t bit) {
    return build_with_const(b, OP_SHL, build_cast(b, OP_ZEXT, TYPE_I32, build_cast(b, OP_MASK_ANY, TYPE_I1, mask)),
                            bit);
}

// A condition field that tells whether a division, or with one operand a square root, is safe to do by estimates.
Ref build_power_test_for_software(Builder *b, const IntrinsicCall *call) {
    const Ref last = call->operands[call->count - 1];
    const Type type = as_integer(type_of(b->fn, last));
    const int64_t bias = (int64_t)greatest_exponent(type) / 2, least_precise = fraction_bits(type) + 2;
    Ref special = in_classes(b, last, DENORMAL | ZERO | INFINITE), unsafe;
    if (call->count == 1) {
        unsafe =
            outside(b, build_with_const(b, OP_LSHR, bits_of(b, last), fraction_bits(type)), least_precise, 2 * bias);
    } else {
        const Ref dividend = call->operands[0], above = biased_exponent(b, dividend), below = biased_exponent(b, last);
        unsafe = build_binary(b, OP_OR, outside(b, above, least_precise, 2 * bias),
                              outside(b, build_binary(b, OP_SUB, above, below), 3 - bias, bias - 1));
        unsafe =
            build_binary(b, OP_AND, unsafe, build_with_const(b, OP_XOR, in_classes(b, dividend, ZERO), UINT64_MAX));
        unsafe = build_binary(b, OP_OR, unsafe, outside(b, below, 2, 2 * bias - 3));
        special = build_binary(b, OP_OR, special, in_classes(b, dividend, INFINITE));
    }
    const Ref flags = flag_if_any(b, special, 2);
    return build_with_const(b, OP_OR, build_binary(b, OP_OR, flags, flag_if_any(b, unsafe, 1)), 8);
}

Ref build_power_on_bits(Builder *b, const IntrinsicCall *call) {
    const Ref second = call->count == 2 ? call->operands[1] : NO_REF;
    return build_cast(b, OP_BITCAST, call->type, build_binary(b, call->op, bits_of(b, call->operands[0]), second));
}

Ref build_power_carryless_sums(Builder *b, const IntrinsicCall *call) {
    return build_cast(b, OP_BITCAST, call->type,
                      build_node(b, OP_VPMSUM, 0, vector_type(TYPE_I64, 2), call->operands[0], call->operands[1], 0));
}

Ref build_power_multiply_sum_doublewords(Builder *b, const IntrinsicCall *call) {
    const Type wide = integer_type(128);
    Ref sum = build_cast(b, OP_BITCAST, wide, call->operands[2]);
    for (uint32_t lane = 0; lane < 2; lane++) {
        const Ref x = build_cast(b, OP_ZEXT, wide, build_extract(b, call->operands[0], lane));
        const Ref y = build_cast(b, OP_ZEXT, wide, build_extract(b, call->operands[1], lane));
        sum = build_binary(b, OP_ADD, sum, build_binary(b, OP_MUL, x, y));
    }
    return build_cast(b, OP_BITCAST, call->type, sum);
}
