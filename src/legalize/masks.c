// Holds an <N x i1> as a lane mask, in lanes as wide as those that it came from.
#include "legalize/legalizer.h"

enum { SIGN_BITS_LANES = 32 };

static Ref narrow_lane_mask(Builder *b, Ref mask, uint32_t bits) {
    while (lane_bits(type_of(b->fn, mask)) > bits) {
        const Type from = type_of(b->fn, mask), in_register = vector_of_bytes(from, 16);
        // Saturating is as right as truncating for a mask, and on some targets is the only single instruction.
        const bool truncates = lane_bits(from) == 64 || has_native(b, OP_TRUNC, 0, narrowed(in_register), in_register);
        mask = build_cast(b, truncates ? OP_TRUNC : OP_NARROW_SS, narrowed(from), mask);
    }
    return mask;
}

Ref lane_mask_of(Builder *b, Ref mask, uint32_t bits) {
    const Node node = *node_at(b->fn, mask);
    if (node.op != OP_PROMOTED)
        return build_cast(b, OP_SEXT, bits ? with_lane_bits(node.type, bits) : promoted_type(node.type), mask);
    if (!bits) return node.args[0];
    return build_cast(b, OP_SEXT, with_lane_bits(node.type, bits), narrow_lane_mask(b, node.args[0], bits));
}

static Ref as_mask(Builder *b, Ref lane_mask) {
    return hold(b, OP_PROMOTED, with_lane(type_of(b->fn, lane_mask), TYPE_I1), lane_mask, NO_REF);
}

// The narrowest lanes that any of the node's mask operands is held in.
static uint32_t common_bits(const Function *fn, const Node *node) {
    uint32_t bits = UINT32_MAX;
    for (uint32_t i = 0; i < op_operand_count((Op)node->op); i++)
        if (op_of(fn, node->args[i]) == OP_PROMOTED)
            bits = min_u32(bits, lane_bits(type_of(fn, arg_of(fn, node->args[i], 0))));
    return bits == UINT32_MAX ? lane_bits(promoted_type(node->type)) : bits;
}

static Ref mask_logic(Builder *b, Op op, const Node *node) {
    const uint32_t bits = common_bits(b->fn, node);
    Node logic = {.op = (uint16_t)op, .type = with_lane_bits(node->type, bits)};
    for (uint32_t i = 0; i < op_operand_count(op); i++) {
        const Ref operand = node->args[i];
        logic.args[i] = is_vector(type_of(b->fn, operand)) ? lane_mask_of(b, operand, bits) : operand;
    }
    return as_mask(b, rebuild_node(b, &logic));
}

Op bitwise_equivalent(Op op) {
    switch (op) {
    case OP_AND:
    case OP_MUL:
    case OP_UMIN:
    case OP_SMAX: return OP_AND;
    case OP_OR:
    case OP_UMAX:
    case OP_SMIN:
    case OP_UADD_SAT:
    case OP_SADD_SAT: return OP_OR;
    case OP_XOR:
    case OP_ADD:
    case OP_SUB: return OP_XOR;
    default: return OP_NONE;
    }
}

static Ref reduce_mask(Builder *b, const Node *node) {
    const Op op = bitwise_equivalent((Op)node->aux);
    if (op == OP_XOR) return NO_REF;
    return build_node(b, op == OP_OR ? OP_MASK_ANY : OP_MASK_ALL, 0, TYPE_I1, lane_mask_of(b, node->args[0], 0), 0, 0);
}

Ref lower_mask_node(Builder *b, const Node *node) {
    const Op op = (Op)node->op;
    const Ref x = node->args[0], y = node->args[1];
    const Type operand = op_operand_count(op) ? type_of(b->fn, x) : TYPE_VOID;
    if (node->type == TYPE_I1 && bitwise_equivalent(op) != OP_NONE)
        return build_binary(b, bitwise_equivalent(op), x, y);
    if ((op == OP_ICMP || op == OP_FCMP) && is_vector(operand) && !is_promoted(operand))
        return as_mask(
            b, build_node(b, op == OP_ICMP ? OP_ICMP_MASK : OP_FCMP_MASK, node->aux, as_integer(operand), x, y, 0));
    if (op == OP_REDUCE && is_mask(operand)) return reduce_mask(b, node);
    if (op == OP_SELECT && is_mask(operand) && !is_promoted(node->type))
        return build_ternary(b, OP_BLEND, lane_mask_of(b, x, lane_bits(node->type)), y, node->args[2]);
    if (!is_mask(node->type)) return NO_REF;
    if (op == OP_SELECT) return mask_logic(b, is_mask(operand) ? OP_BLEND : OP_SELECT, node);
    if (op == OP_USUB_SAT || op == OP_SSUB_SAT) return build_binary(b, OP_AND, x, build_with_const(b, OP_XOR, y, 1));
    if (op == OP_FREEZE) { // an undefined lane may hold any bits
        const Ref lanes = lane_mask_of(b, x, 0);
        const bool is_compare = op_of(b->fn, lanes) == OP_ICMP_MASK || op_of(b->fn, lanes) == OP_FCMP_MASK;
        const Ref frozen = build_unary(b, OP_FREEZE, lanes);
        return is_compare ? as_mask(b, frozen)
                          : build_icmp(b, ICMP_SLT, frozen, build_const(b, type_of(b->fn, lanes), 0));
    }
    return bitwise_equivalent(op) != OP_NONE ? mask_logic(b, bitwise_equivalent(op), node) : NO_REF;
}

static Ref wide_mask_to_integer(Builder *b, Ref mask) {
    const uint32_t lanes = lane_count(type_of(b->fn, mask));
    Ref result = build_const(b, integer_type(lanes), 0);
    for (uint32_t first = 0; first < lanes; first += 64) {
        const Ref chunk = mask_in_register(b, build_slice(b, mask, first, min_u32(64, lanes - first)));
        const Ref bits = build_cast(b, OP_ZEXT, integer_type(lanes), bits_of_mask_register(b, chunk));
        result = build_binary(b, OP_OR, build_with_const(b, OP_SHL, bits, first), result);
    }
    return result;
}

Ref mask_to_integer(Builder *b, Ref mask) {
    const uint32_t lanes = lane_count(type_of(b->fn, mask));
    const Type type = integer_type(lanes);
    if (is_in_mask_register(b->fn, mask)) return build_resize(b, OP_ZEXT, type, bits_of_mask_register(b, mask));
    if (b->target->mask_lanes == 64 && lanes > 64) return wide_mask_to_integer(b, mask);
    const uint32_t held = lane_bits(type_of(b->fn, lane_mask_of(b, mask, 0)));
    const uint32_t fitting = max_u32(8, 8 * b->target->vector_bytes / next_power_of_two(lanes));
    const Ref lane_mask = lane_mask_of(b, mask, min_u32(held, fitting));
    Ref result = build_const(b, type, 0);
    for (uint32_t first = 0; first < lanes; first += SIGN_BITS_LANES) {
        const Ref chunk = build_slice(b, lane_mask, first, min_u32(SIGN_BITS_LANES, lanes - first));
        const Ref bits = build_resize(b, OP_ZEXT, type, build_node(b, OP_SIGN_BITS, 0, TYPE_I32, chunk, 0, 0));
        result = build_binary(b, OP_OR, build_with_const(b, OP_SHL, bits, first), result);
    }
    return result;
}

// Gives each lane the piece of the integer that has its bit, and tests that bit.
Ref integer_to_mask(Builder *b, Type type, Ref integer) {
    if (fits_mask_register(b->target, type)) return mask_register_of_bits(b, type, integer);
    const uint32_t lanes = lane_count(type);
    const Type wide = with_lane_bits(type, min_u32(32, lane_bits(promoted_type(type))));
    const uint32_t bits = lane_bits(wide);
    int32_t *pieces = ARENA_NEW(b->fn->arena, int32_t, lanes);
    uint64_t *weights = ARENA_NEW(b->fn->arena, uint64_t, lanes);
    for (uint32_t i = 0; i < lanes; i++) {
        pieces[i] = (int32_t)(i / bits);
        weights[i] = UINT64_C(1) << i % bits;
    }
    const Type whole = integer_type(max_u32(32, next_power_of_two(lanes)));
    const Ref source =
        build_cast(b, OP_BITCAST, vector_of_bytes(wide, type_bytes(whole)), extend_to(b, integer, EXTEND_ANY, whole));
    const Ref weight = build_const_words(b, wide, weights);
    return build_icmp(b, ICMP_EQ, build_binary(b, OP_AND, build_shuffle(b, source, NO_REF, pieces, lanes), weight),
                      weight);
}
