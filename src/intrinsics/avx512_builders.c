// Builds AVX-512's intrinsics. A masked one is a select around the plain operation, and one with a rounding control
// is that operation within a `rounded` node.
#include "intrinsics/avx512.h"
#include "ir/avx512.h"
#include "ir/float_environment.h"

enum { SUPPRESSES_EXCEPTIONS = 8 };

typedef struct {
    Node node;
    Ref mask, kept; // NO_REF if there is no mask
    uint32_t control;
} Operation;

// Reads the operands from `first` on, which follow those of the operation itself.
static void read_other_operands(Builder *b, const IntrinsicCall *call, uint32_t first, uint32_t lanes, Operation *o) {
    bool awaits_immediate = call->argument & HAS_IMMEDIATE;
    o->control = ROUND_AS_MODE;
    for (uint32_t i = first; i < call->count; i++) {
        const Type type = type_of(b->fn, call->operands[i]);
        if (lane_bits(type) == 1 || (type == mask_integer(lanes) && !awaits_immediate) || type == TYPE_I8) {
            o->mask = x86_active_lanes(b, call->operands[i], lanes);
        } else if (is_vector(type)) {
            o->kept = call->operands[i];
        } else if (awaits_immediate) {
            o->node.aux = (uint16_t)(intrinsic_constant(b, call, i) & IMMEDIATE_BITS);
            awaits_immediate = false;
        } else {
            o->control = (uint32_t)intrinsic_constant(b, call, i);
        }
    }
    if (o->control > ROUND_AS_MODE && o->control < SUPPRESSES_EXCEPTIONS)
        intrinsic_fail(b, call, ERROR_INVALID, "needs a rounding control of 4, or of 8 or more");
    if (call->argument & ZEROES) o->kept = build_const(b, call->type, 0);
}

static Ref narrow_in_steps(Builder *b, Op op, Ref x, uint32_t bits) {
    if (op == OP_TRUNC) return build_cast(b, op, with_lane_bits(type_of(b->fn, x), bits), x);
    while (lane_bits(type_of(b->fn, x)) > bits) x = build_cast(b, op, narrowed(type_of(b->fn, x)), x);
    return x;
}

static Ref build_unmasked(Builder *b, const IntrinsicCall *call, const Operation *o) {
    Node node = o->node;
    const Op op = call->op;
    const uint32_t count = op_operand_count(op);
    if (op == OP_NARROW_SS || op == OP_NARROW_UU) return narrow_in_steps(b, op, node.args[0], lane_bits(node.type));
    if (!(o->control & SUPPRESSES_EXCEPTIONS)) {
        for (uint32_t i = 0; o->mask != NO_REF && i < count && uses_float_environment(b->fn, &node); i++)
            node.args[i] = build_binary(b, OP_ACTIVE, node.args[i], o->mask);
    } else if (call->argument & HAS_IMMEDIATE) {
        node.aux |= RAISES_NOTHING;
    } else {
        for (uint32_t i = count; i < COUNT_OF(node.args); i++) node.args[i] = node.args[count - 1];
        node.op = OP_ROUNDED;
        node.aux = (uint16_t)ROUNDED_AUX(op, op_rounds(op) ? x86_rounding(o->control) : ROUND_AS_MODE);
    }
    return b->transform(b, &node);
}

static Ref build_masked(Builder *b, const IntrinsicCall *call, Operation *o) {
    const Ref result = build_unmasked(b, call, o);
    if (o->mask == NO_REF) return result;
    if (lane_bits(o->node.type) == 1) return build_binary(b, OP_AND, result, o->mask);
    return build_select(b, o->mask, result, o->kept != NO_REF ? o->kept : o->node.args[0]);
}

// fixupimm takes its integers as floats.
static Ref source_operand(Builder *b, const IntrinsicCall *call, uint32_t index) {
    const Ref operand = call->operands[call->argument & SWAPS && index < 2 ? 1 - index : index];
    return call->op == OP_FIXUPIMM ? build_cast(b, OP_BITCAST, call->type, operand) : operand;
}

static Ref as_integer_mask(Builder *b, Ref mask) {
    const Type type = mask_integer(lane_count(type_of(b->fn, mask)));
    return build_cast(b, OP_BITCAST, type, x86_padded_with_zeros(b, mask, vector_type(TYPE_I1, lane_bits(type))));
}

Ref avx512_build_lanes(Builder *b, const IntrinsicCall *call) {
    const uint32_t count = op_operand_count(call->op);
    const Type source = type_of(b->fn, call->operands[0]);
    Operation o = {.node = {.op = (uint16_t)call->op, .type = call->type}};
    for (uint32_t i = 0; i < count; i++) o.node.args[i] = source_operand(b, call, i);
    const bool gives_integer_mask = is_vector(source) && !is_vector(call->type);
    if (gives_integer_mask) o.node.type = with_lane(source, TYPE_I1);
    // A conversion may read or write less than a register.
    if (op_typing(call->op) == TYPING_CAST) {
        o.node.type = vector_type(call->type, min_u32(lane_count(source), lane_count(call->type)));
        o.node.args[0] = x86_first_lanes(b, o.node.args[0], lane_count(o.node.type));
    }
    read_other_operands(b, call, count, lane_count(o.node.type), &o);
    if (call->op == OP_ROUND_TO_HALF) o.node.aux = (uint16_t)x86_half_rounding(o.node.aux);
    if (o.kept != NO_REF) o.kept = x86_first_lanes(b, o.kept, lane_count(o.node.type));
    const Ref result = build_masked(b, call, &o);
    return gives_integer_mask ? as_integer_mask(b, result) : x86_padded_with_zeros(b, result, call->type);
}

static Ref lowest_lane(Builder *b, Ref x) { return is_vector(type_of(b->fn, x)) ? build_extract(b, x, 0) : x; }

Ref avx512_build_lowest(Builder *b, const IntrinsicCall *call) {
    const uint32_t count = op_operand_count(call->op), first = count == 1 && is_vector(call->type);
    Operation o = {.node = {.op = (uint16_t)call->op, .type = lane_type(call->type)}};
    for (uint32_t i = 0; i < count; i++) o.node.args[i] = lowest_lane(b, source_operand(b, call, first + i));
    read_other_operands(b, call, first + count, 1, &o);
    if (o.kept != NO_REF) o.kept = lowest_lane(b, o.kept);
    const Ref result = build_masked(b, call, &o);
    return is_vector(call->type) ? build_insert(b, call->operands[count == 3], result, 0) : result;
}

// It tests whole vectors, of which only lane 0 is active.
Ref avx512_build_lowest_test(Builder *b, const IntrinsicCall *call) {
    const uint32_t count = op_operand_count(call->op), lanes = lane_count(type_of(b->fn, call->operands[0]));
    Operation o = {.node = {.op = (uint16_t)call->op, .type = vector_type(TYPE_I1, lanes)}};
    memcpy(o.node.args, call->operands, count * sizeof *o.node.args);
    read_other_operands(b, call, count, lanes, &o);
    Ref bit = build_const(b, TYPE_I8, 1);
    for (uint32_t i = count; i < call->count; i++)
        if (type_of(b->fn, call->operands[i]) == TYPE_I8) bit = build_with_const(b, OP_AND, call->operands[i], 1);
    o.mask = x86_active_lanes(b, bit, lanes);
    const Ref bits = build_cast(b, OP_BITCAST, integer_type(lanes), build_unmasked(b, call, &o));
    return build_cast(b, OP_ZEXT, call->type, build_binary(b, OP_AND, build_cast(b, OP_ZEXT, TYPE_I8, bits), bit));
}

Ref avx512_build_dot(Builder *b, const IntrinsicCall *call) {
    const Type factors = vector_of_bytes(integer_type(call->argument), type_bytes(call->type));
    const Ref x = build_cast(b, OP_BITCAST, factors, call->operands[1]);
    return build_node(b, call->op, 0, call->type, call->operands[0], x,
                      build_cast(b, OP_BITCAST, factors, call->operands[2]));
}

// Lane 0 is at the lowest address in either byte order, hence the mirrors here and in the next.
Ref avx512_build_narrowing_store(Builder *b, const IntrinsicCall *call) {
    const Ref narrow = mirror_lanes(b, narrow_in_steps(b, call->op, call->operands[1], call->argument));
    const Ref mask = x86_active_lanes(b, call->operands[2], lane_count(type_of(b->fn, narrow)));
    build_node(b, OP_MASKED_STORE, 0, TYPE_VOID, call->operands[0], mirror_lanes(b, mask), narrow);
    return NO_REF;
}

Ref avx512_build_packed_access(Builder *b, const IntrinsicCall *call) {
    const Ref value = mirror_lanes(b, call->operands[1]);
    const Ref mask = mirror_lanes(b, x86_active_lanes(b, call->operands[2], lane_count(type_of(b->fn, value))));
    const Ref result = build_node(b, call->op, 0, call->type, call->operands[0], mask, value);
    return call->type == TYPE_VOID ? NO_REF : mirror_lanes(b, result);
}

Ref avx512_build_packing(Builder *b, const IntrinsicCall *call) {
    const Ref mask = x86_active_lanes(b, call->operands[2], lane_count(call->type));
    return build_node(b, call->op, 0, call->type, call->operands[0], mask, call->operands[1]);
}

Ref avx512_build_mask_sum(Builder *b, const IntrinsicCall *call) {
    const Ref x = as_integer_mask(b, call->operands[0]), y = as_integer_mask(b, call->operands[1]);
    return build_cast(b, OP_BITCAST, call->type, build_binary(b, OP_ADD, x, y));
}

Ref avx512_build_mask_test(Builder *b, const IntrinsicCall *call) {
    const Ref x = build_with_const(b, OP_XOR, call->operands[0], call->argument == TEST_CARRY);
    const Ref both = as_integer_mask(b, build_binary(b, OP_AND, x, call->operands[1]));
    return build_cast(b, OP_ZEXT, TYPE_I32, build_icmp(b, ICMP_EQ, both, build_const(b, type_of(b->fn, both), 0)));
}

Ref avx512_build_mask_splat(Builder *b, const IntrinsicCall *call) {
    return build_cast(b, OP_SPLAT, call->type, build_cast(b, OP_ZEXT, lane_type(call->type), call->operands[0]));
}

// For each operand, the lanes that equal some lane of the other.
Ref avx512_build_intersection(Builder *b, const IntrinsicCall *call) {
    const uint32_t lanes = lane_count(call->type);
    for (uint32_t i = 0; i < 2; i++) {
        call->results[i] = build_const(b, call->type, 0);
        for (uint32_t lane = 0; lane < lanes; lane++) {
            const Ref other = build_strided_shuffle(b, call->operands[1 - i], NO_REF, lane, 0, lanes);
            call->results[i] =
                build_binary(b, OP_OR, build_icmp(b, ICMP_EQ, call->operands[i], other), call->results[i]);
        }
    }
    return NO_REF;
}
