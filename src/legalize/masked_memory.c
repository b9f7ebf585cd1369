// Masked loads and stores, gathers and scatters. Where the target has none, each lane gets a branch.
#include "legalize/legalizer.h"

static bool is_read(const Node *node) { return node->op == OP_MASKED_LOAD || node->op == OP_GATHER; }

Ref expand_masked_access(Builder *b, const Node *node) {
    const Ref addresses = node->args[0], mask = node->args[1];
    Ref vector = node->args[2];
    const Type type = type_of(b->fn, vector);
    const bool is_contiguous = !is_vector(type_of(b->fn, addresses));
    if (is_contiguous && lane_bits(type) % 8) return NO_REF;
    const uint32_t access = min_u32(node->aux & ACCESS_ALIGNMENT_MASK, trailing_zeros(lane_bytes(type)));
    for (uint32_t step = 0; step < lane_count(type); step++) {
        // In the source's order, which decides what a scatter leaves where its addresses clash.
        const uint32_t lane = b->target->layout.big_endian ? lane_count(type) - 1 - step : step;
        const Ref is_on = build_cast(b, OP_TRUNC, TYPE_I1, build_extract(b, mask, lane));
        if (is_const_equal(b->fn, is_on, 0)) continue;
        const bool is_certain = is_const_equal(b->fn, is_on, 1);
        const Conditional conditional = is_certain ? (Conditional){NO_BLOCK} : begin_if(b, is_on);
        const Ref address = is_contiguous ? build_with_const(b, OP_ADD, addresses, (uint64_t)step * lane_bytes(type))
                                          : build_extract(b, addresses, lane);
        if (is_read(node)) {
            const Ref filled = build_insert(b, vector, build_load(b, lane_type(type), address, 0, access), lane);
            vector = is_certain ? filled : end_if(b, conditional, filled, vector);
        } else {
            build_store(b, build_extract(b, vector, lane), address, 0, access);
            if (!is_certain) end_if(b, conditional, NO_REF, NO_REF);
        }
    }
    return vector;
}

static Ref split_masked_access(Builder *b, const Node *node) {
    const Type type = type_of(b->fn, node->args[2]);
    const Halves mask = split_value(b, node->args[1]), vector = split_value(b, node->args[2]);
    const Type low_type = type_of(b->fn, vector.low), high_type = type_of(b->fn, vector.high);
    Halves addresses;
    if (node->op == OP_GATHER) {
        addresses = split_value(b, node->args[0]);
    } else {
        addresses.low =
            build_with_const(b, OP_ADD, node->args[0], memory_offset(b, 0, type_bytes(low_type), type_bytes(type)));
        addresses.high = build_with_const(
            b, OP_ADD, node->args[0], memory_offset(b, type_bytes(low_type), type_bytes(high_type), type_bytes(type)));
    }
    const Op op = (Op)node->op;
    const Ref low = build_node(b, op, 0, is_read(node) ? low_type : TYPE_VOID, addresses.low, mask.low, vector.low);
    const Ref high =
        build_node(b, op, 0, is_read(node) ? high_type : TYPE_VOID, addresses.high, mask.high, vector.high);
    return is_read(node) ? join_halves(b, type, low, high) : high;
}

Ref legalize_masked_access(Builder *b, const Node *node) {
    const Type type = type_of(b->fn, node->args[2]);
    const bool is_whole = is_const_equal(b->fn, node->args[1], UINT64_MAX);
    if (is_whole && node->op == OP_MASKED_LOAD) return build_load(b, type, node->args[0], 0, node->aux);
    if (is_whole && node->op == OP_MASKED_STORE) {
        build_store(b, node->args[2], node->args[0], 0, node->aux);
        return no_value(b);
    }
    if (lane_kind(type) < LANE_I8 || lane_count(type) == 1 || node->op == OP_SCATTER)
        return expand_masked_access(b, node);
    if (!is_mask(type_of(b->fn, node->args[1]))) return split_masked_access(b, node);
    return build_node(b, (Op)node->op, node->aux, node->type, node->args[0],
                      lane_mask_of(b, node->args[1], lane_bits(type)), node->args[2]);
}
