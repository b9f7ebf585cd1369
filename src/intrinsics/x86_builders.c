// The builders of x86's intrinsics that are more than one operation.
#include "intrinsics/x86.h"
#include "ir/strings.h"

#include "ir/avx512.h"
#include "ir/float_environment.h"

enum { MOST_LANES = 16 };

static uint32_t last_byte(const Builder *b, const IntrinsicCall *call) {
    return (uint32_t)intrinsic_constant(b, call, call->count - 1) & 0xFF;
}

static Ref as_integers(Builder *b, Ref x) { return build_cast(b, OP_BITCAST, as_integer(type_of(b->fn, x)), x); }

static Ref compare_with_zero(Builder *b, IntPredicate predicate, Ref x) {
    const Ref integers = as_integers(b, x);
    return build_icmp(b, predicate, integers, build_const(b, type_of(b->fn, integers), 0));
}

static Ref negative_lanes(Builder *b, Ref x) { return compare_with_zero(b, ICMP_SLT, x); }
static Ref inverted(Builder *b, Ref x) { return build_with_const(b, OP_XOR, x, UINT64_MAX); }

Ref x86_padded_with_zeros(Builder *b, Ref x, Type type) {
    const Type own = type_of(b->fn, x);
    if (own == type) return x;
    if (2 * lane_count(own) == lane_count(type)) return build_concat(b, x, build_const(b, own, 0));
    int32_t mask[MOST_LANES];
    for (uint32_t i = 0; i < lane_count(type); i++) mask[i] = i < lane_count(own) ? (int32_t)i : MASK_ZERO;
    return build_shuffle(b, x, NO_REF, mask, lane_count(type));
}

Ref x86_first_lanes(Builder *b, Ref x, uint32_t lanes) {
    return lane_count(type_of(b->fn, x)) == lanes ? x : build_slice(b, x, 0, lanes);
}

Ref x86_active_lanes(Builder *b, Ref mask, uint32_t lanes) {
    const Type type = type_of(b->fn, mask);
    if (lanes == 1) return build_cast(b, OP_TRUNC, TYPE_I1, mask);
    if (!is_vector(type)) mask = build_cast(b, OP_BITCAST, vector_type(TYPE_I1, lane_bits(type)), mask);
    mask = x86_first_lanes(b, mask, lanes);
    return is_vector(type) && lane_bits(type) > 1 ? negative_lanes(b, mask) : mask;
}

Ref x86_build_lowest_lane(Builder *b, const IntrinsicCall *call) {
    const bool is_binary = op_operand_count(call->op) == 2;
    const Ref x = build_extract(b, call->operands[is_binary ? 0 : call->count - 1], 0);
    const Ref y = is_binary ? build_extract(b, call->operands[1], 0) : NO_REF;
    return build_insert(b, call->operands[0], build_node(b, call->op, 0, lane_type(call->type), x, y, 0), 0);
}

Ref x86_build_from_lowest(Builder *b, const IntrinsicCall *call) {
    return build_cast(b, call->op, call->type, build_extract(b, call->operands[0], 0));
}

Ref x86_build_narrowing(Builder *b, const IntrinsicCall *call) {
    const Type type = with_lane(type_of(b->fn, call->operands[0]), call->type);
    return x86_padded_with_zeros(b, build_cast(b, call->op, type, call->operands[0]), call->type);
}

Ref x86_build_from_halves(Builder *b, const IntrinsicCall *call) {
    return build_cast(b, call->op, call->type, x86_first_lanes(b, call->operands[0], lane_count(call->type)));
}

Op x86_half_rounding(uint32_t immediate) {
    enum { USES_MXCSR = 4 };
    static const Op directions[] = {OP_ROUND_EVEN, OP_FLOOR, OP_CEIL, OP_FTRUNC};
    return immediate & USES_MXCSR ? OP_RINT : directions[immediate % COUNT_OF(directions)];
}

Ref x86_build_to_halves(Builder *b, const IntrinsicCall *call) {
    const Op rounding = x86_half_rounding(last_byte(b, call));
    const Type type = with_lane(type_of(b->fn, call->operands[0]), TYPE_I16);
    return x86_padded_with_zeros(b, build_node(b, call->op, rounding, type, call->operands[0], 0, 0), call->type);
}

Ref x86_build_with_immediate(Builder *b, const IntrinsicCall *call) {
    return build_node(b, call->op, 0, call->type, call->operands[0], call->operands[1], last_byte(b, call));
}

// Below 16, an immediate raises what the IR's own compare does, of which more is known.
Ref x86_build_compare(Builder *b, const IntrinsicCall *call) {
    const uint32_t immediate = last_byte(b, call) % 32;
    const Ref x = call->operands[0], y = call->operands[1];
    if (call->argument || immediate >= 16)
        return build_node(b, call->argument ? OP_CMPS : OP_CMPP, 0, call->type, x, y, immediate);
    const Ref holds = build_fcmp(b, cmpp_predicate(immediate), x, y);
    return build_cast(b, OP_BITCAST, call->type, build_cast(b, OP_SEXT, as_integer(call->type), holds));
}

Ref x86_build_round(Builder *b, const IntrinsicCall *call) {
    enum { WITHOUT_INEXACT = 8 };
    const uint32_t control = last_byte(b, call);
    const bool is_nearbyint = control & ROUND_AS_MODE && control & WITHOUT_INEXACT;
    const Op op = is_nearbyint ? OP_NEARBYINT : rounding_op(x86_rounding(control));
    const Ref x = call->argument ? build_extract(b, call->operands[1], 0) : call->operands[0];
    const Ref whole = build_node(b, op, control & WITHOUT_INEXACT ? 0 : RAISES_INEXACT, type_of(b->fn, x), x, 0, 0);
    return call->argument ? build_insert(b, call->operands[0], whole, 0) : whole;
}

Ref x86_build_compare_to_int(Builder *b, const IntrinsicCall *call) {
    const Ref x = build_extract(b, call->operands[0], 0), y = build_extract(b, call->operands[1], 0);
    return build_cast(b, OP_ZEXT, TYPE_I32, build_node(b, call->op, call->argument, TYPE_I1, x, y, 0));
}

Ref x86_build_shift(Builder *b, const IntrinsicCall *call) {
    Ref count = call->operands[1];
    const Type type = type_of(b->fn, count);
    if (is_constant(b->fn, count)) {
        uint64_t bits = 0;
        for (uint32_t i = 0; i < lane_count(type) && i * lane_bits(type) < 64; i++)
            bits |= const_lane(b->fn, count, i) << i * lane_bits(type);
        return build_with_const(b, (Op)(OP_SHL_CLAMPED + call->op - OP_PSLL), call->operands[0], bits < 64 ? bits : 64);
    }
    if (!is_vector(type)) count = build_insert(b, build_const(b, VECTOR_TYPE(TYPE_I32, 4), 0), count, 0);
    return build_binary(b, call->op, call->operands[0], count);
}

Ref x86_build_blend(Builder *b, const IntrinsicCall *call) {
    return build_select(b, negative_lanes(b, call->operands[2]), call->operands[1], call->operands[0]);
}

Ref x86_build_sign_bits(Builder *b, const IntrinsicCall *call) {
    return build_cast(b, OP_SIGN_BITS, TYPE_I32, as_integers(b, call->operands[0]));
}

static Ref share_no_bits(Builder *b, Ref x, Ref y, bool only_signs) {
    const Ref both = build_binary(b, OP_AND, x, y);
    if (only_signs) return inverted(b, build_node(b, OP_REDUCE, OP_OR, TYPE_I1, negative_lanes(b, both), 0, 0));
    return build_node(b, OP_REDUCE, OP_AND, TYPE_I1, compare_with_zero(b, ICMP_EQ, both), 0, 0);
}

Ref x86_build_test(Builder *b, const IntrinsicCall *call) {
    const Ref x = as_integers(b, call->operands[0]), y = as_integers(b, call->operands[1]);
    const Ref zero = share_no_bits(b, x, y, call->argument & TEST_SIGNS);
    const Ref carry = share_no_bits(b, inverted(b, x), y, call->argument & TEST_SIGNS);
    const Ref results[] = {zero, carry, inverted(b, build_binary(b, OP_OR, zero, carry))};
    return build_cast(b, OP_ZEXT, TYPE_I32, results[call->argument % TEST_SIGNS]);
}

Ref x86_build_insertps(Builder *b, const IntrinsicCall *call) {
    const int32_t control = (int32_t)last_byte(b, call);
    int32_t mask[4];
    for (int32_t i = 0; i < 4; i++)
        mask[i] = control >> i & 1 ? MASK_ZERO : i == (control >> 4 & 3) ? 4 + (control >> 6) : i;
    return build_shuffle(b, call->operands[0], call->operands[1], mask, 4);
}

Ref x86_build_permute(Builder *b, const IntrinsicCall *call) {
    const Ref x = call->operands[0], indices = call->operands[1];
    if (!is_constant(b->fn, indices)) return build_binary(b, call->op, x, indices);
    const uint32_t lanes = lane_count(call->type), reach = call->op == OP_PERMD ? lanes : 128 / lane_bits(call->type);
    int32_t mask[MOST_LANES];
    for (uint32_t i = 0; i < lanes; i++)
        mask[i] = (int32_t)(i - i % reach + (const_lane(b->fn, indices, i) >> (reach == 2)) % reach);
    return build_shuffle(b, x, NO_REF, mask, lanes);
}

Ref x86_build_carryless_product(Builder *b, const IntrinsicCall *call) {
    static const int32_t upper_halves[] = {1, 1, 3, 3, 5, 5, 7, 7};
    Ref factors[2];
    for (uint32_t i = 0; i < 2; i++)
        factors[i] = last_byte(b, call) >> 4 * i & 1
                         ? build_shuffle(b, call->operands[i], NO_REF, upper_halves, lane_count(call->type))
                         : call->operands[i];
    return build_binary(b, OP_CLMUL_LOW, factors[0], factors[1]);
}

Ref x86_build_crc(Builder *b, const IntrinsicCall *call) {
    const Ref data = call->operands[1];
    const uint32_t bytes = type_bytes(type_of(b->fn, data));
    Ref sum = build_cast(b, OP_TRUNC, TYPE_I32, call->operands[0]);
    sum = build_node(b, OP_CRC32C, min_u32(bytes, 4), TYPE_I32, sum, build_resize(b, OP_ZEXT, TYPE_I32, data), 0);
    if (bytes <= 4) return sum;
    const Ref high = build_cast(b, OP_TRUNC, TYPE_I32, build_with_const(b, OP_LSHR, data, 32));
    return build_cast(b, OP_ZEXT, TYPE_I64, build_node(b, OP_CRC32C, 4, TYPE_I32, sum, high, 0));
}

Ref x86_build_with_carry(Builder *b, const IntrinsicCall *call) {
    const Ref x = call->operands[1], carry = build_cast(b, OP_ZEXT, TYPE_I32, call->operands[0]);
    const Ref both = build_node(b, OP_CARRIED, call->op, integer_type(128), x, call->operands[2], carry);
    call->results[0] = build_cast(b, OP_TRUNC, TYPE_I8, build_with_const(b, OP_LSHR, both, 64));
    call->results[1] = build_cast(b, OP_TRUNC, type_of(b->fn, x), both);
    return NO_REF;
}

Ref x86_build_register_read(Builder *b, const IntrinsicCall *call) {
    const Ref query = build_plain_op(b, call, TYPE_VOID, 0);
    Ref words[3] = {NO_REF};
    for (uint32_t i = 0; i < (call->op == OP_RDTSCP ? 3U : 2U); i++)
        words[i] = build_node(b, OP_RESULT, 0, TYPE_I32, query, i, 0);
    const Ref high = build_with_const(b, OP_SHL, build_cast(b, OP_ZEXT, TYPE_I64, words[1]), 32);
    call->results[0] = build_binary(b, OP_OR, high, build_cast(b, OP_ZEXT, TYPE_I64, words[0]));
    call->results[1] = words[2];
    return call->results[0];
}

Ref x86_build_random(Builder *b, const IntrinsicCall *call) {
    const Ref query = build_plain_op(b, call, TYPE_VOID, type_bytes(call->type));
    const Ref bits = build_node(b, OP_RESULT, 0, call->type == TYPE_I64 ? TYPE_I64 : TYPE_I32, query, 0, 0);
    call->results[1] = build_node(b, OP_RESULT, 0, TYPE_I32, query, 1, 0);
    call->results[0] = build_cast(b, OP_TRUNC, call->type, bits);
    return NO_REF;
}

Ref x86_build_strings(Builder *b, const IntrinsicCall *call) {
    const uint32_t aux = call->argument << STRING_RESULT_SHIFT | last_byte(b, call);
    if (call->op == OP_PCMPISTR) return build_plain_op(b, call, call->type, aux);
    const Ref others[] = {call->operands[2], call->operands[1], call->operands[3]};
    return build_node(b, call->op, aux, call->type, call->operands[0],
                      function_add_list(b->fn, others, COUNT_OF(others)), 0);
}

Ref x86_build_load(Builder *b, const IntrinsicCall *call) {
    return intrinsic_load(b, call->type, call->operands[0], 0);
}

// Lane 0 is at the lowest address in either byte order, hence the mirrors.
Ref x86_build_masked_load(Builder *b, const IntrinsicCall *call) {
    const Ref mask = negative_lanes(b, mirror_lanes(b, call->operands[1]));
    const Ref zeros = build_const(b, call->type, 0);
    return mirror_lanes(b, build_node(b, OP_MASKED_LOAD, 0, call->type, call->operands[0], mask, zeros));
}

static Ref store_where_negative(Builder *b, uint32_t access, Ref address, Ref signs, Ref data) {
    const Ref mask = negative_lanes(b, mirror_lanes(b, signs));
    build_node(b, OP_MASKED_STORE, access, TYPE_VOID, address, mask, mirror_lanes(b, data));
    return NO_REF;
}

Ref x86_build_masked_store(Builder *b, const IntrinsicCall *call) {
    return store_where_negative(b, 0, call->operands[0], call->operands[1], call->operands[2]);
}

Ref x86_build_streaming_store(Builder *b, const IntrinsicCall *call) {
    return store_where_negative(b, ACCESS_STREAMING, call->operands[2], call->operands[1], call->operands[0]);
}

// The call's last operand is the scale.
static Ref indexed_addresses(Builder *b, const IntrinsicCall *call, Ref base, Ref indices, uint32_t lanes) {
    const int64_t scale = intrinsic_constant(b, call, call->count - 1);
    if (scale != 1 && scale != 2 && scale != 4 && scale != 8)
        intrinsic_fail(b, call, ERROR_INVALID, "the scale must be 1, 2, 4 or 8");
    const Type pointers = vector_type(type_of(b->fn, base), lanes);
    const Ref wide = build_resize(b, OP_SEXT, pointers, x86_first_lanes(b, indices, lanes));
    const Ref offsets = build_with_const(b, OP_SHL, wide, floor_log2((uint64_t)scale));
    return build_binary(b, OP_ADD, build_cast(b, OP_SPLAT, pointers, base), offsets);
}

// The operands are the lanes to keep, a base, indices, a mask and a scale.
Ref x86_build_gather(Builder *b, const IntrinsicCall *call) {
    const uint32_t lanes = min_u32(lane_count(call->type), lane_count(type_of(b->fn, call->operands[2])));
    const Ref addresses = indexed_addresses(b, call, call->operands[1], call->operands[2], lanes);
    const Ref mask = x86_active_lanes(b, call->operands[3], lanes);
    const Ref kept = x86_first_lanes(b, call->operands[0], lanes);
    return x86_padded_with_zeros(b, build_node(b, OP_GATHER, 0, type_of(b->fn, kept), addresses, mask, kept),
                                 call->type);
}

// The operands are a base, a mask, indices, the lanes to store and a scale. Lane 0 is stored first in either byte
// order.
Ref x86_build_scatter(Builder *b, const IntrinsicCall *call) {
    const Ref indices = call->operands[2], data = call->operands[3];
    const uint32_t lanes = min_u32(lane_count(type_of(b->fn, data)), lane_count(type_of(b->fn, indices)));
    const Ref addresses = mirror_lanes(b, indexed_addresses(b, call, call->operands[0], indices, lanes));
    const Ref mask = mirror_lanes(b, x86_active_lanes(b, call->operands[1], lanes));
    build_node(b, OP_SCATTER, 0, TYPE_VOID, addresses, mask, mirror_lanes(b, x86_first_lanes(b, data, lanes)));
    return NO_REF;
}
