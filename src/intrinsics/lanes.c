// Builds the generic intrinsics that work across the lanes of a vector. Where order matters, they mirror their
// operands into LLVM's order and their results back.
#include "intrinsics/generic.h"

static Ref in_order(Builder *b, const IntrinsicCall *call, uint32_t operand) {
    return mirror_lanes(b, call->operands[operand]);
}

// first, first + 1 and so on, from the IR's lane 0.
static Ref lane_numbers(Builder *b, Type type, uint64_t first) {
    uint64_t *words = ARENA_NEW(b->fn->arena, uint64_t, lane_count(type));
    for (uint32_t i = 0; i < lane_count(type); i++) words[i] = first + i;
    return build_const_words(b, type, words);
}

static Ref reduce(Builder *b, Op op, Ref vector) {
    return build_node(b, OP_REDUCE, op, lane_type(type_of(b->fn, vector)), vector, 0, 0);
}

Ref build_ordered_reduction(Builder *b, const IntrinsicCall *call) {
    Ref total = call->operands[0];
    if (call->flags & MAY_REASSOCIATE)
        return build_node(b, call->op, call->flags & ~(uint32_t)MAY_REASSOCIATE, call->type, total,
                          reduce(b, call->op, call->operands[1]), 0);
    const uint32_t lanes = lane_count(type_of(b->fn, call->operands[1]));
    for (uint32_t i = 0; i < lanes; i++)
        total = build_binary(b, call->op, total,
                             build_extract(b, call->operands[1], b->fn->module->layout.big_endian ? lanes - 1 - i : i));
    return total;
}

Ref build_partial_sum(Builder *b, const IntrinsicCall *call) {
    const Type type = type_of(b->fn, call->operands[1]);
    const uint32_t lanes = lane_count(call->type);
    if (lane_type(type) != lane_type(call->type) || lane_count(type) % lanes)
        intrinsic_fail(b, call, ERROR_INVALID, "needs an input that is a whole number of accumulators");
    Ref total = call->operands[0];
    for (uint32_t first = 0; first < lane_count(type); first += lanes)
        total = build_binary(b, OP_ADD, total, build_slice(b, call->operands[1], first, lanes));
    return total;
}

static void expect_byte_lanes(const Builder *b, const IntrinsicCall *call, Ref value) {
    if (lane_bits(type_of(b->fn, value)) % 8)
        intrinsic_fail(b, call, ERROR_UNSUPPORTED, "is supported only on lanes of whole bytes");
}

// Before LLVM 22 the alignment is an operand, after the address.
Ref build_masked_access(Builder *b, const IntrinsicCall *call) {
    const bool stores = call->type == TYPE_VOID, has_alignment = call->count == 4;
    const uint64_t alignment =
        has_alignment ? (uint32_t)intrinsic_constant(b, call, stores + 1U) : call->alignments[stores];
    const Ref operands[] = {call->operands[stores], call->operands[stores + has_alignment + 1],
                            call->operands[stores ? 0 : call->count - 1]};
    expect_byte_lanes(b, call, operands[2]);
    return build_node(b, call->op, floor_log2(alignment), call->type, operands[0], operands[1], operands[2]);
}

Ref build_packed_access(Builder *b, const IntrinsicCall *call) {
    const bool stores = call->type == TYPE_VOID;
    const Ref value = call->operands[stores ? 0 : 2];
    expect_byte_lanes(b, call, value);
    return build_node(b, call->op, 0, call->type, call->operands[stores], call->operands[stores + 1], value);
}

Ref build_reverse(Builder *b, const IntrinsicCall *call) {
    return build_strided_shuffle(b, call->operands[0], NO_REF, lane_count(call->type) - 1, -1, lane_count(call->type));
}

// The count is of lanes to keep from the first operand if `argument` is set or it is negative, else of lanes to drop.
Ref build_splice(Builder *b, const IntrinsicCall *call) {
    const int64_t count = intrinsic_constant(b, call, 2);
    const uint32_t lanes = lane_count(call->type);
    const uint32_t first = (uint32_t)(call->argument ? lanes - count : (count + lanes) % lanes);
    const Ref x = in_order(b, call, 0), y = in_order(b, call, 1);
    return mirror_lanes(b, build_strided_shuffle(b, x, y, first, 1, lanes));
}

Ref build_interleave(Builder *b, const IntrinsicCall *call) {
    const uint32_t lanes = lane_count(call->type), fields = call->count;
    int32_t *mask = ARENA_NEW(b->fn->arena, int32_t, lanes);
    for (uint32_t i = 0; i < lanes; i++) mask[i] = (int32_t)(i / fields + i % fields * (lanes / fields));
    Ref first_fields = in_order(b, call, 0);
    for (uint32_t i = 1; i + 1 < fields; i++) first_fields = build_concat(b, first_fields, in_order(b, call, i));
    return mirror_lanes(b, build_shuffle(b, first_fields, in_order(b, call, fields - 1), mask, lanes));
}

Ref build_deinterleave(Builder *b, const IntrinsicCall *call) {
    const Ref whole = in_order(b, call, 0);
    const uint32_t lanes = lane_count(call->type), fields = lane_count(type_of(b->fn, whole)) / lanes;
    for (uint32_t i = 0; i < fields; i++)
        call->results[i] = mirror_lanes(b, build_strided_shuffle(b, whole, NO_REF, i, (int32_t)fields, lanes));
    return NO_REF;
}

Ref build_compress(Builder *b, const IntrinsicCall *call) {
    const Ref x = in_order(b, call, 0), mask = in_order(b, call, 1);
    return mirror_lanes(b, build_node(b, OP_COMPRESS, 0, call->type, x, mask, in_order(b, call, 2)));
}

// The IR's number for the lowest lane of the part.
static uint32_t subvector_start(const Builder *b, const IntrinsicCall *call, Type part) {
    const Type whole = type_of(b->fn, call->operands[0]);
    const uint32_t first = (uint32_t)intrinsic_constant(b, call, call->count - 1), end = first + lane_count(part);
    if (lane_type(part) != lane_type(whole) || end > lane_count(whole))
        intrinsic_fail(b, call, ERROR_INVALID, "names lanes that the vector does not have");
    return b->fn->module->layout.big_endian ? lane_count(whole) - end : first;
}

Ref build_subvector_extract(Builder *b, const IntrinsicCall *call) {
    return build_strided_shuffle(b, call->operands[0], NO_REF, subvector_start(b, call, call->type), 1,
                                 lane_count(call->type));
}

Ref build_subvector_insert(Builder *b, const IntrinsicCall *call) {
    const Type part = type_of(b->fn, call->operands[1]);
    const uint32_t first = subvector_start(b, call, part), lanes = lane_count(call->type);
    int32_t *mask = ARENA_NEW(b->fn->arena, int32_t, lanes);
    for (uint32_t i = 0; i < lanes; i++) mask[i] = i < lane_count(part) ? (int32_t)i : MASK_UNDEF;
    const Ref padded = build_shuffle(b, call->operands[1], NO_REF, mask, lanes);
    for (uint32_t i = 0; i < lanes; i++) mask[i] = (int32_t)(i - first < lane_count(part) ? lanes + i - first : i);
    return build_shuffle(b, call->operands[0], padded, mask, lanes);
}

Ref build_step_vector(Builder *b, const IntrinsicCall *call) { return mirror_lanes(b, lane_numbers(b, call->type, 0)); }

Ref build_active_lane_mask(Builder *b, const IntrinsicCall *call) {
    const Ref left = build_binary(b, OP_USUB_SAT, call->operands[1], call->operands[0]);
    const Type type = with_lane(call->type, type_of(b->fn, left));
    const Ref numbers = mirror_lanes(b, lane_numbers(b, type, 0));
    return build_icmp(b, ICMP_ULT, numbers, build_cast(b, OP_SPLAT, type, left));
}

// The lane numbers from `first` on where the mask is set, and `otherwise` elsewhere, reduced with `op`.
static Ref choose_lane(Builder *b, Op op, Ref mask, uint32_t first, uint32_t otherwise) {
    const uint32_t lanes = lane_count(type_of(b->fn, mask));
    const Type type = vector_type(lanes < UINT8_MAX ? TYPE_I8 : TYPE_I16, lanes);
    const Ref numbers = mirror_lanes(b, lane_numbers(b, type, first));
    return reduce(b, op, build_select(b, mask, numbers, build_const(b, type, otherwise)));
}

Ref build_first_set_lane(Builder *b, const IntrinsicCall *call) {
    Ref mask = call->operands[0];
    const Type type = type_of(b->fn, mask);
    if (lane_bits(type) > 1) mask = build_icmp(b, ICMP_NE, mask, build_const(b, type, 0));
    return build_resize(b, OP_ZEXT, call->type, choose_lane(b, OP_UMIN, mask, 0, lane_count(type)));
}

Ref build_last_active_lane(Builder *b, const IntrinsicCall *call) {
    const Ref end = build_cast(b, OP_ZEXT, TYPE_I32, choose_lane(b, OP_UMAX, call->operands[1], 1, 0));
    const Ref index = build_with_const(b, OP_USUB_SAT, end, 1);
    const Ref lane = build_node(b, OP_EXTRACT, 0, call->type, in_order(b, call, 0), index, 0);
    return build_select(b, build_icmp(b, ICMP_NE, end, build_const(b, TYPE_I32, 0)), lane, call->operands[2]);
}
