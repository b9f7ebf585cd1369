// Does the work of narrow and odd integers in wider lanes, whose upper bits are junk until an operation needs them.
#include "ir/known_bits.h"
#include "ir/lane_map.h"
#include "legalize/legalizer.h"

Ref extend_in_place(Builder *b, Ref x, Extension extension, uint32_t bits) {
    const Type type = type_of(b->fn, x);
    if (extension == EXTEND_ANY) return x;
    if (extension == EXTEND_ZERO && op_of(b->fn, x) == (bits == 16 ? OP_LOAD16 : OP_LOAD8) && bits >= 8) return x;
    if (extension == EXTEND_ZERO) return build_binary(b, OP_AND, x, build_const_bit_range(b, type, 0, bits));
    if (type == TYPE_I32 && (bits == 8 || bits == 16)) return build_unary(b, bits == 8 ? OP_SEXT8 : OP_SEXT16, x);
    return build_with_const(b, OP_ASHR, build_with_const(b, OP_SHL, x, lane_bits(type) - bits), lane_bits(type) - bits);
}

Ref extend_to(Builder *b, Ref value, Extension extension, Type type) {
    const Node node = *node_at(b->fn, value);
    const Op widening = extension == EXTEND_SIGN ? OP_SEXT : OP_ZEXT;
    if (node.op == OP_UNDEF && extension == EXTEND_ANY) return build_undef(b, with_lane(node.type, type));
    if (node.op == OP_CONST && lane_bits(type) <= 64)
        return build_const(b, with_lane(node.type, type),
                           extension == EXTEND_SIGN ? (uint64_t)const_signed(&node) : const_bits(&node));
    if (!is_promoted(node.type) || is_constant(b->fn, value) || node.op == OP_UNDEF)
        return build_resize(b, widening, type, value);
    if (node.type == TYPE_I1) {
        const bool is_word = lane_bits(type) >= lane_bits(word_type(b));
        const Ref bit =
            build_resize(b, OP_ZEXT, type, build_cast(b, OP_ZEXT, is_word ? word_type(b) : TYPE_I32, value));
        return extension == EXTEND_SIGN ? build_binary(b, OP_SUB, build_const(b, type, 0), bit) : bit;
    }
    if (is_mask(node.type)) {
        const Ref mask = lane_mask_of(b, value, lane_bits(type));
        return extension == EXTEND_ZERO ? build_binary(b, OP_SUB, build_const(b, type_of(b->fn, mask), 0), mask) : mask;
    }
    const Ref inner = lane_bits(type) > lane_bits(node.type)
                          ? extend_in_place(b, node.args[0], extension, lane_bits(node.type))
                          : node.args[0];
    return build_resize(b, widening, type, inner);
}

// Where arithmetic on the type is done.
static Type working_type(Type type) {
    if (!is_promoted(type)) return type;
    return is_mask(type) ? with_lane(type, TYPE_I8) : promoted_type(type);
}

static Ref widen(Builder *b, Ref value, Extension extension) {
    return extend_to(b, value, extension, working_type(type_of(b->fn, value)));
}

// The low bits of `x`, whose lanes are not promoted, as any integer type.
// The other bits are junk, so a target that cannot shift bytes may shift pairs of them.
static Ref low_bits_as_signs(Builder *b, Ref x) {
    const Type type = type_of(b->fn, x);
    const bool in_pairs =
        lane_bits(type) == 8 && lane_count(type) % 2 == 0 && !has_native_op(b, OP_SHL, vector_of_bytes(type, 16));
    const Ref lanes = in_pairs ? build_cast(b, OP_BITCAST, vector_type(TYPE_I16, lane_count(type) / 2), x) : x;
    return build_cast(b, OP_BITCAST, type, build_with_const(b, OP_SHL, lanes, lane_bits(type) - 1));
}

static Ref truncate_to(Builder *b, Type type, Ref x) {
    if (lane_bits(type) == 1) {
        const Type from = type_of(b->fn, x);
        if (lane_bits(from) > 64 || (!is_vector(from) && !type_is_legal(b->target, from)))
            x = build_resize(b, OP_ZEXT, TYPE_I32, x);
        const Ref zero = build_const(b, type_of(b->fn, x), 0);
        if (!is_vector(type)) return build_icmp(b, ICMP_NE, build_with_const(b, OP_AND, x, 1), zero);
        if (known_sign_bits(b->fn, x) == lane_bits(from)) return hold(b, OP_PROMOTED, type, x, NO_REF);
        return build_icmp(b, ICMP_SLT, low_bits_as_signs(b, x), zero);
    }
    x = build_resize(b, OP_ZEXT, working_type(type), x);
    return is_promoted(type) ? hold(b, OP_PROMOTED, type, x, NO_REF) : x;
}

Extension extension_in_wider_lanes(Op op, uint32_t operand) {
    switch (op) {
    case OP_ZEXT:
    case OP_UITOFP:
    case OP_UDIV:
    case OP_UREM:
    case OP_UMIN:
    case OP_UMAX:
    case OP_LSHR:
    case OP_CTPOP:
    case OP_USUB_SAT:
    case OP_UABD: return EXTEND_ZERO;
    case OP_SEXT:
    case OP_SITOFP:
    case OP_SDIV:
    case OP_SREM:
    case OP_SMIN:
    case OP_SMAX:
    case OP_ABS: return EXTEND_SIGN;
    case OP_SHL: return operand ? EXTEND_ZERO : EXTEND_ANY;
    case OP_ASHR: return operand ? EXTEND_ZERO : EXTEND_SIGN;
    default: return EXTEND_ANY;
    }
}

static Ref in_wider_lanes(Builder *b, const Node *node) {
    Node wide = {.op = node->op, .type = working_type(node->type)};
    for (uint32_t i = 0; i < op_operand_count((Op)node->op); i++) {
        // A small negative constant makes a better immediate than its zero extension.
        const bool prefers_sign = (node->op == OP_ADD || node->op == OP_XOR) && is_constant(b->fn, node->args[i]);
        wide.args[i] = widen(b, node->args[i], prefers_sign ? EXTEND_SIGN : extension_in_wider_lanes((Op)node->op, i));
    }
    return truncate_to(b, node->type, rebuild_node(b, &wide));
}

static Ref promote_bit_count(Builder *b, const Node *node) {
    const Type type = working_type(node->type);
    const uint32_t bits = lane_bits(node->type), spare = lane_bits(type) - bits;
    const Ref x = widen(b, node->args[0], node->op == OP_CTLZ ? EXTEND_ZERO : EXTEND_ANY);
    Ref result;
    if (node->op == OP_CTLZ)
        result = build_with_const(b, OP_SUB, build_node(b, OP_CTLZ, node->aux, type, x, 0, 0), spare);
    else if (node->op == OP_CTTZ)
        result = build_node(
            b, OP_CTTZ, NOT_ZERO, type,
            node->aux & NOT_ZERO ? x : build_binary(b, OP_OR, x, build_const_bit_range(b, type, bits, bits + 1)), 0, 0);
    else
        result = build_with_const(b, OP_LSHR, build_unary(b, (Op)node->op, x), spare);
    return truncate_to(b, node->type, result);
}

// In the top of their lanes, the values saturate where the lanes do.
static Ref promote_saturating(Builder *b, const Node *node) {
    const Type type = working_type(node->type);
    if (!is_vector(type) || !has_native_op(b, (Op)node->op, vector_of_bytes(type, 16))) return NO_REF;
    const uint32_t spare = lane_bits(type) - lane_bits(node->type);
    const Ref x = build_with_const(b, OP_SHL, widen(b, node->args[0], EXTEND_ANY), spare);
    const Ref y = build_with_const(b, OP_SHL, widen(b, node->args[1], EXTEND_ANY), spare);
    return truncate_to(b, node->type, build_with_const(b, OP_LSHR, build_binary(b, (Op)node->op, x, y), spare));
}

// Whether it costs nothing to sign-extend the value.
static bool is_sign_extended(const Function *fn, Ref value) {
    const Node *node = node_at(fn, value);
    return node->op == OP_PROMOTED ? known_signed_within(fn, node->args[0], lane_bits(node->type))
                                   : is_constant(fn, value);
}

static Ref promote_compare(Builder *b, const Node *node) {
    // Sign extension keeps the unsigned order too.
    const bool by_sign = icmp_is_signed(node->aux) || is_mask(type_of(b->fn, node->args[0])) ||
                         (is_sign_extended(b->fn, node->args[0]) && is_sign_extended(b->fn, node->args[1]));
    const Ref x = widen(b, node->args[0], by_sign ? EXTEND_SIGN : EXTEND_ZERO);
    return build_icmp(b, (IntPredicate)node->aux, x, widen(b, node->args[1], by_sign ? EXTEND_SIGN : EXTEND_ZERO));
}

static Ref promote_select(Builder *b, const Node *node) {
    const Ref condition = node->args[0], x = node->args[1], y = node->args[2];
    if (node->type == TYPE_I1)
        return build_binary(b, OP_XOR, y, build_binary(b, OP_AND, condition, build_binary(b, OP_XOR, x, y)));
    const Ref wide_x = widen(b, x, EXTEND_ANY);
    return truncate_to(b, node->type, build_select(b, condition, wide_x, widen(b, y, EXTEND_ANY)));
}

static Ref promote_conversion(Builder *b, const Node *node) {
    const Op op = (Op)node->op;
    const Ref x = node->args[0];
    const Type wide = working_type(node->type);
    if (op == OP_TRUNC) return truncate_to(b, node->type, widen(b, x, EXTEND_ANY));
    if (op == OP_ZEXT || op == OP_SEXT) {
        const Ref extended = extend_to(b, x, extension_in_wider_lanes(op, 0), wide);
        return wide == node->type ? extended : hold(b, OP_PROMOTED, node->type, extended, NO_REF);
    }
    // A promoted type has a spare bit, so the signed conversion serves for both.
    if (op == OP_FPTOSI || op == OP_FPTOUI) return truncate_to(b, node->type, build_cast(b, OP_FPTOSI, wide, x));
    const Type from = is_mask(type_of(b->fn, x)) ? with_lane(node->type, TYPE_I32) : working_type(type_of(b->fn, x));
    return build_cast(b, OP_SITOFP, node->type, extend_to(b, x, extension_in_wider_lanes(op, 0), from));
}

// The operand in the lanes of `wide`; a scalar for a narrow lane stays an i32.
static Ref promote_lane_operand(Builder *b, Ref operand, Type wide, Extension extension) {
    const Type type = type_of(b->fn, operand);
    if (!is_promoted(type) && is_vector(type)) return operand;
    return extend_to(b, operand, extension, is_vector(type) ? with_lane(type, wide) : working_type(lane_type(wide)));
}

// The lanes in which an operation that only moves them is done: for masks, the narrowest that an operand has.
static Type moving_type(const Builder *b, const Node *node) {
    if (!is_promoted(node->type)) return node->type;
    uint32_t bits = UINT32_MAX;
    for (uint32_t i = 0; i < op_operand_count((Op)node->op); i++) {
        const Node *operand = node_at(b->fn, node->args[i]);
        if (operand->op == OP_PROMOTED && is_vector(operand->type))
            bits = min_u32(bits, lane_bits(type_of(b->fn, operand->args[0])));
    }
    return bits == UINT32_MAX ? promoted_type(node->type) : with_lane_bits(node->type, bits);
}

// For shuffles, splat, build and insert.
static Ref promote_lane_move(Builder *b, const Node *node) {
    const Extension extension = is_mask(node->type) ? EXTEND_SIGN : EXTEND_ANY;
    Node wide = *node;
    wide.type = moving_type(b, node);
    for (uint32_t i = 0; i < min_u32(2, op_operand_count((Op)node->op)); i++)
        wide.args[i] = op_of(b->fn, node->args[i]) == OP_UNDEF && is_vector(type_of(b->fn, node->args[i]))
                           ? build_undef(b, with_lane(type_of(b->fn, node->args[i]), wide.type))
                           : promote_lane_operand(b, node->args[i], wide.type, extension);
    if (node->op == OP_BUILD) {
        const List list = node_list(b->fn, node);
        Ref *scalars = ARENA_NEW(b->fn->arena, Ref, list.count);
        for (uint32_t i = 0; i < list.count; i++)
            scalars[i] = promote_lane_operand(b, list.items[i], wide.type, extension);
        wide.args[1] = function_add_list(b->fn, scalars, list.count);
    }
    const Ref moved = rebuild_node(b, &wide);
    return wide.type == node->type ? moved : hold(b, OP_PROMOTED, node->type, moved, NO_REF);
}

// For extract and reduce.
static Ref promote_lane_result(Builder *b, const Node *node) {
    Node wide = *node;
    const Ref vector = node->args[0];
    if (is_mask(type_of(b->fn, vector)))
        wide.args[0] = lane_mask_of(b, vector, 0);
    else
        wide.args[0] =
            widen(b, vector, node->op == OP_REDUCE ? extension_in_wider_lanes((Op)node->aux, 0) : EXTEND_ANY);
    wide.type = working_type(lane_type(type_of(b->fn, wide.args[0])));
    const Ref scalar = rebuild_node(b, &wide);
    return node->type == wide.type ? scalar : truncate_to(b, node->type, scalar);
}

Ref promote_node(Builder *b, const Node *node) {
    const Ref as_mask = lower_mask_node(b, node);
    if (as_mask != NO_REF) return as_mask;
    if (op_is_shuffle((Op)node->op)) return promote_lane_move(b, node);
    switch (node->op) {
    case OP_ADD:
    case OP_SUB:
    case OP_MUL:
    case OP_AND:
    case OP_OR:
    case OP_XOR:
    case OP_BITSELECT:
    case OP_FREEZE:
    case OP_OPAQUE:
    case OP_UDIV:
    case OP_UREM:
    case OP_UMIN:
    case OP_UMAX:
    case OP_LSHR:
    case OP_CTPOP:
    case OP_USUB_SAT:
    case OP_UABD:
    case OP_SDIV:
    case OP_SREM:
    case OP_SMIN:
    case OP_SMAX:
    case OP_ABS:
    case OP_SHL:
    case OP_ASHR: return in_wider_lanes(b, node);
    case OP_CTLZ:
    case OP_CTTZ:
    case OP_BSWAP:
    case OP_BITREVERSE: return promote_bit_count(b, node);
    case OP_SADD_SAT:
    case OP_SSUB_SAT:
    case OP_UADD_SAT: return promote_saturating(b, node);
    case OP_ICMP: return promote_compare(b, node);
    case OP_SELECT: return promote_select(b, node);
    case OP_TRUNC:
    case OP_ZEXT:
    case OP_SEXT:
    case OP_FPTOSI:
    case OP_FPTOUI:
    case OP_SITOFP:
    case OP_UITOFP: return promote_conversion(b, node);
    case OP_SPLAT:
    case OP_BUILD:
    case OP_INSERT: return promote_lane_move(b, node);
    case OP_EXTRACT:
    case OP_REDUCE: return promote_lane_result(b, node);
    default: return NO_REF;
    }
}
