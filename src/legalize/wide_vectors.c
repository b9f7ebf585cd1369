// Does the work of a vector wider than a register on its two halves, which may be split in turn.
#include "ir/lane_map.h"
#include "legalize/legalizer.h"
#include "legalize/shuffles.h"

Ref on_each_half(Builder *b, const Node *node) {
    Node low = *node, high = *node;
    low.type = vector_type(node->type, low_lane_count(node->type));
    high.type = vector_type(node->type, lane_count(node->type) - lane_count(low.type));
    for (uint32_t i = 0; i < op_operand_count((Op)node->op); i++) {
        if (!is_vector(type_of(b->fn, node->args[i]))) continue;
        const Halves operand = split_value(b, node->args[i]);
        low.args[i] = operand.low;
        high.args[i] = operand.high;
    }
    const Ref low_result = rebuild_node(b, &low);
    return join_halves(b, node->type, low_result, rebuild_node(b, &high));
}

// Changing the width by one doubling at a time keeps every register full.
static Ref convert_in_steps(Builder *b, const Node *node) {
    const Op op = (Op)node->op;
    const Ref x = node->args[0];
    const Type from = type_of(b->fn, x);
    if (op == OP_TRUNC && lane_bits(from) > 2 * lane_bits(node->type))
        return build_cast(b, op, node->type, build_cast(b, op, narrowed(from), x));
    if ((op == OP_ZEXT || op == OP_SEXT) && 2 * lane_bits(from) < lane_bits(node->type))
        return build_cast(b, op, node->type, build_cast(b, op, narrowed(node->type), x));
    const bool widens = (op == OP_SITOFP || op == OP_UITOFP) && lane_bits(from) < 32;
    const bool narrows = (op == OP_FPTOSI || op == OP_FPTOUI) && lane_bits(node->type) < 32;
    return widens || narrows ? expand_float(b, node) : on_each_half(b, node);
}

static Ref access_lane(Builder *b, const Node *node) {
    const uint32_t index_arg = node->op == OP_EXTRACT ? 1 : 2;
    if (op_of(b->fn, node->args[index_arg]) != OP_CONST)
        return node->op == OP_EXTRACT ? extract_variable_lane(b, node) : insert_variable_lane(b, node);
    const uint32_t lane = arg_of(b->fn, node->args[index_arg], 0),
                   low_lanes = low_lane_count(type_of(b->fn, node->args[0]));
    Halves halves = split_value(b, node->args[0]);
    Ref *half = lane < low_lanes ? &halves.low : &halves.high;
    if (node->op == OP_EXTRACT)
        return build_node(b, OP_EXTRACT, 0, node->type, *half, build_const(b, TYPE_I32, lane % low_lanes), 0);
    *half = build_insert(b, *half, node->args[1], lane % low_lanes);
    return join_halves(b, node->type, halves.low, halves.high);
}

static Ref split_build(Builder *b, const Node *node) {
    const uint32_t low_lanes = low_lane_count(node->type);
    const List scalars = node_list(b->fn, node);
    const Ref low = build_vector(b, vector_type(node->type, low_lanes), scalars.items);
    return join_halves(b, node->type, low,
                       build_vector(b, vector_type(node->type, scalars.count - low_lanes), scalars.items + low_lanes));
}

static Ref split_pairwise(Builder *b, const Node *node) {
    if (!is_power_of_two(lane_count(node->type))) return NO_REF;
    Ref results[2];
    for (uint32_t i = 0; i < 2; i++) {
        const Halves halves = split_value(b, node->args[i]);
        results[i] = build_node(b, OP_PAIRWISE, node->aux, type_of(b->fn, halves.low), halves.low, halves.high, 0);
    }
    return join_halves(b, node->type, results[0], results[1]);
}

Ref split_vector_node(Builder *b, const Node *node) {
    const Op op = (Op)node->op;
    if (op_is_shuffle(op)) return split_shuffle(b, node);
    switch (op) {
    case OP_EXTRACT:
    case OP_INSERT: return access_lane(b, node);
    case OP_BUILD: return split_build(b, node);
    case OP_PAIRWISE: return split_pairwise(b, node);
    case OP_SELECT:
    case OP_BLEND:
    case OP_SPLAT: return on_each_half(b, node);
    default: break;
    }
    if (op_typing(op) == TYPING_OTHER || lane_count(node->type) == 1) return NO_REF;
    return op_typing(op) == TYPING_CAST && op_operand_count(op) == 1 ? convert_in_steps(b, node)
                                                                     : on_each_half(b, node);
}
