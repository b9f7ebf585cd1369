// What POWER's loads and stores become.
#include "intrinsics/power.h"

#define BYTES VECTOR_TYPE(TYPE_I8, 16)

static Ref aligned(Builder *b, Ref address, uint32_t bytes) {
    return build_with_const(b, OP_AND, address, ~(uint64_t)(bytes - 1));
}

// Puts the lowest address at the most significant end, if the row asks for that and the target does not do it anyway.
static Ref in_requested_order(Builder *b, const IntrinsicCall *call, Ref vector) {
    if (call->argument != POWER_BIG_ENDIAN_ORDER || b->fn->module->layout.big_endian) return vector;
    const uint32_t lanes = lane_count(type_of(b->fn, vector));
    return build_strided_shuffle(b, vector, NO_REF, lanes - 1, -1, lanes);
}

Ref build_power_load(Builder *b, const IntrinsicCall *call) {
    if (call->argument == POWER_ALIGNED) return build_load(b, call->type, aligned(b, call->operands[0], 16), 0, 4);
    return in_requested_order(b, call, build_load(b, call->type, call->operands[0], 0, 0));
}

Ref build_power_store(Builder *b, const IntrinsicCall *call) {
    if (call->argument == POWER_ALIGNED)
        build_store(b, call->operands[0], aligned(b, call->operands[1], 16), 0, 4);
    else
        build_store(b, in_requested_order(b, call, call->operands[0]), call->operands[1], 0, 0);
    return NO_REF;
}

// Only the lane that the address falls in is defined.
Ref build_power_load_element(Builder *b, const IntrinsicCall *call) {
    const uint32_t size = lane_bytes(call->type);
    const Ref element = build_load(b, lane_type(call->type), aligned(b, call->operands[0], size), 0, floor_log2(size));
    return build_node(b, OP_SPLAT, 0, call->type, element, 0, 0);
}

Ref build_power_store_element(Builder *b, const IntrinsicCall *call) {
    const Type type = type_of(b->fn, call->operands[0]);
    const uint32_t shift = floor_log2(lane_bytes(type)), last = lane_count(type) - 1;
    Ref lane = build_with_const(b, OP_LSHR, build_cast(b, OP_TRUNC, TYPE_I32, call->operands[1]), shift);
    lane = build_with_const(b, OP_AND, lane, last);
    if (b->fn->module->layout.big_endian) lane = build_with_const(b, OP_XOR, lane, last);
    const Ref element = build_node(b, OP_EXTRACT, 0, lane_type(type), call->operands[0], lane, 0);
    build_store(b, element, aligned(b, call->operands[1], lane_bytes(type)), 0, shift);
    return NO_REF;
}

// The first bytes in memory, as many as the top byte of `length` says.
static Ref first_bytes(Builder *b, Ref length) {
    uint8_t offsets[16];
    for (uint8_t i = 0; i < 16; i++) offsets[i] = b->fn->module->layout.big_endian ? 15 - i : i;
    const Ref count = build_cast(b, OP_TRUNC, TYPE_I8, build_with_const(b, OP_LSHR, length, 56));
    const Ref counts = build_node(b, OP_SPLAT, 0, BYTES, count, 0, 0);
    return build_icmp(b, ICMP_UGT, counts, build_const_bytes(b, BYTES, offsets));
}

Ref build_power_load_with_length(Builder *b, const IntrinsicCall *call) {
    const Ref mask = first_bytes(b, call->operands[1]);
    const Ref bytes = build_node(b, OP_MASKED_LOAD, 0, BYTES, call->operands[0], mask, build_const(b, BYTES, 0));
    return build_cast(b, OP_BITCAST, call->type, in_requested_order(b, call, bytes));
}

Ref build_power_store_with_length(Builder *b, const IntrinsicCall *call) {
    const Ref bytes = in_requested_order(b, call, build_cast(b, OP_BITCAST, BYTES, call->operands[0]));
    build_node(b, OP_MASKED_STORE, 0, TYPE_VOID, call->operands[1], first_bytes(b, call->operands[2]), bytes);
    return NO_REF;
}
