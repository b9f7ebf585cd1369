// Holds an <N x i1> in a mask register, on a target that has those.
//
// The choice is made for each value. A mask is in a register if an instruction gives it there, and its node then stays
// in the legal function. Any other is an OP_PROMOTED lane mask, as on targets without such registers. An operation that
// the target's rules do not take goes the way of masks.c, which fetches lanes by a sign extension; so that is the one
// operation that must always work here. Thus a CPU with only some of the instructions uses them where it can.
#include "ir/lane_map.h"
#include "legalize/legalizer.h"

static bool is_known(const Function *fn, Ref ref) { return is_constant(fn, ref) || op_of(fn, ref) == OP_UNDEF; }

bool is_in_mask_register(const Function *fn, Ref value) {
    return is_mask(type_of(fn, value)) && op_of(fn, value) != OP_PROMOTED && !is_known(fn, value);
}

static bool has_operand_in_register(const Function *fn, const Node *node) {
    for (uint32_t i = 0; i < op_operand_count((Op)node->op); i++)
        if (is_in_mask_register(fn, node->args[i])) return true;
    return false;
}

static bool is_in_one_register(const Target *target, Type type) {
    return fits_mask_register(target, type) || type_is_legal(target, type);
}

static bool is_selected(const Builder *b, const Node *node) {
    for (uint32_t i = 0; i < op_operand_count((Op)node->op); i++)
        if (!is_in_one_register(b->target, type_of(b->fn, node->args[i]))) return false;
    return is_in_one_register(b->target, node->type) && b->target->arch->takes_masks(b->target, b->fn, node);
}

// As many of the lanes as one register has, or as `widest` has there.
static Type first_register(const Builder *b, Type type, Type widest) {
    const uint32_t lanes = 8 * b->target->vector_bytes / lane_bits(widest);
    return is_vector(type) ? vector_type(type, min_u32(lane_count(type), lanes)) : type;
}

bool is_selected_with_masks(Builder *b, const Node *node) {
    const uint32_t count = op_operand_count((Op)node->op);
    Type widest = node->type;
    for (uint32_t i = 0; i < count; i++) {
        const Type type = type_of(b->fn, node->args[i]);
        if (is_vector(type) && (!is_vector(widest) || lane_bits(type) > lane_bits(widest))) widest = type;
    }
    if (!has_plain_lanes(widest)) return false;
    Node probe = *node;
    probe.type = first_register(b, node->type, widest);
    for (uint32_t i = 0; i < count; i++)
        probe.args[i] = build_undef(b, first_register(b, type_of(b->fn, node->args[i]), widest));
    return is_selected(b, &probe);
}

bool compares_into_mask_register(Builder *b, Type type) {
    const Ref any = build_undef(b, type);
    return is_selected_with_masks(b, &(Node){OP_ICMP, ICMP_SLT, with_lane(type, TYPE_I1), {any, any}});
}

// NO_REF unless the target's rules take the node.
static Ref emit_selected(Builder *b, const Node *node) {
    if (!is_selected(b, node)) return NO_REF;
    Node held = *node;
    for (uint32_t i = 0; i < op_operand_count((Op)node->op); i++)
        if (is_mask(type_of(b->fn, node->args[i]))) held.args[i] = mask_in_register(b, node->args[i]);
    return memcmp(held.args, node->args, sizeof held.args) ? rebuild_node(b, &held) : builder_emit(b, node);
}

// With lanes that are MASK_UNDEF or MASK_ZERO after its own, or without its last.
static Ref with_lane_count(Builder *b, Ref x, uint32_t lanes, int32_t filler) {
    int32_t *picks = ARENA_NEW(b->fn->arena, int32_t, lanes);
    for (uint32_t i = 0; i < lanes; i++) picks[i] = i < lane_count(type_of(b->fn, x)) ? (int32_t)i : filler;
    return build_shuffle(b, x, NO_REF, picks, lanes);
}

// What made a lane mask, done into a register instead; or NO_REF.
static Ref source_of_lanes(Builder *b, Ref lanes) {
    const Node node = *node_at(b->fn, lanes);
    if (node.op == OP_SEXT && is_mask(type_of(b->fn, node.args[0]))) return node.args[0];
    if (node.op != OP_ICMP_MASK && node.op != OP_FCMP_MASK) return NO_REF;
    const uint16_t op = node.op == OP_ICMP_MASK ? OP_ICMP : OP_FCMP;
    return emit_selected(b, &(Node){op, node.aux, with_lane(node.type, TYPE_I1), {node.args[0], node.args[1]}});
}

static Ref signs_in_register(Builder *b, Ref lanes) {
    const Type type = type_of(b->fn, lanes), whole = vector_of_bytes(type, b->target->vector_bytes);
    if (!type_is_legal(b->target, type)) {
        const Halves halves = split_value(b, lanes);
        const Ref low = signs_in_register(b, halves.low);
        return build_concat(b, low, signs_in_register(b, halves.high));
    }
    const Ref source = source_of_lanes(b, lanes);
    if (source != NO_REF) return source;
    if (compares_into_mask_register(b, type)) return build_icmp(b, ICMP_SLT, lanes, build_const(b, type, 0));
    if (!compares_into_mask_register(b, whole))
        return signs_in_register(b, build_cast(b, OP_SEXT, with_lane(type, TYPE_I32), lanes));
    return build_slice(b, signs_in_register(b, build_cast(b, OP_VIEW, whole, lanes)), 0, lane_count(type));
}

Ref mask_in_register(Builder *b, Ref mask) {
    return op_of(b->fn, mask) == OP_PROMOTED ? signs_in_register(b, arg_of(b->fn, mask, 0)) : mask;
}

static Ref spread_to_lanes(Builder *b, const Node *node) {
    const Type type = node->type, whole = vector_of_bytes(type, b->target->vector_bytes);
    const Ref mask = node->args[0];
    if (!type_is_legal(b->target, type)) return on_each_half(b, node);
    if (is_selected(b, node)) return builder_emit(b, node);
    if (!compares_into_mask_register(b, whole)) // a truncation would be folded back into this
        return build_cast(b, OP_NARROW_SS, type, build_cast(b, OP_SEXT, widened(type), mask));
    const Ref padded = with_lane_count(b, mask, lane_count(whole), MASK_UNDEF);
    return build_slice(b, build_cast(b, OP_SEXT, whole, padded), 0, lane_count(type));
}

static Type word_for(Type mask) { return lane_count(mask) > 32 ? TYPE_I64 : TYPE_I32; }

Ref bits_of_mask_register(Builder *b, Ref mask) {
    const Type type = type_of(b->fn, mask), word = word_for(type);
    if (op_of(b->fn, mask) == OP_BIT_LANES)
        return build_with_const(b, OP_AND, arg_of(b->fn, mask, 0), low_mask(lane_count(type)));
    return build_node(b, OP_SIGN_BITS, 0, word, mask, 0, 0);
}

Ref mask_register_of_bits(Builder *b, Type type, Ref integer) {
    const Ref word = extend_to(b, integer, EXTEND_ANY, word_for(type));
    const Node node = *node_at(b->fn, word);
    if (node.op == OP_SIGN_BITS && is_mask(type_of(b->fn, node.args[0])))
        return with_lane_count(b, node.args[0], lane_count(type), MASK_ZERO);
    return build_node(b, OP_BIT_LANES, 0, type, word, 0, 0);
}

static Ref splat_of_bit(Builder *b, Type type, Ref bit) {
    return mask_register_of_bits(b, type, build_cast(b, OP_SEXT, word_for(type), bit));
}

static Ref access_bit(Builder *b, const Node *node) {
    const Ref bits = bits_of_mask_register(b, node->args[0]);
    const Type word = type_of(b->fn, bits);
    const Ref index = build_cast(b, OP_ZEXT, word, node->args[node->op == OP_EXTRACT ? 1 : 2]);
    if (node->op == OP_EXTRACT) return build_cast(b, OP_TRUNC, TYPE_I1, build_binary(b, OP_LSHR, bits, index));
    const Ref place = build_binary(b, OP_SHL, build_const(b, word, 1), index);
    const Ref others = build_binary(b, OP_AND, bits, build_with_const(b, OP_XOR, place, UINT64_MAX));
    const Ref inserted = build_binary(b, OP_SHL, build_cast(b, OP_ZEXT, word, node->args[1]), index);
    return mask_register_of_bits(b, node->type, build_binary(b, OP_OR, others, inserted));
}

static Ref reduce_bits(Builder *b, Op op, Ref mask) {
    if (op != OP_XOR) return build_node(b, op == OP_OR ? OP_MASK_ANY : OP_MASK_ALL, 0, TYPE_I1, mask, 0, 0);
    return build_cast(b, OP_TRUNC, TYPE_I1, build_unary(b, OP_CTPOP, bits_of_mask_register(b, mask)));
}

static Ref choose_bits(Builder *b, const Node *node) {
    const Ref condition =
        is_vector(type_of(b->fn, node->args[0])) ? node->args[0] : splat_of_bit(b, node->type, node->args[0]);
    const Ref taken = build_binary(b, OP_AND, condition, node->args[1]);
    const Ref left = build_binary(b, OP_AND, build_with_const(b, OP_XOR, condition, 1), node->args[2]);
    return build_binary(b, OP_OR, taken, left);
}

static Ref compare(Builder *b, const Node *node) {
    const Ref x = node->args[0], y = node->args[1];
    if (node->op == OP_ICMP && icmp_is_equality(node->aux) && has_operand_in_register(b->fn, node))
        return build_with_const(b, OP_XOR, build_binary(b, OP_XOR, x, y), node->aux == ICMP_EQ);
    if (!fits_mask_register(b->target, node->type) || !is_selected_with_masks(b, node)) return NO_REF;
    if (!type_is_legal(b->target, type_of(b->fn, x))) return on_each_half(b, node);
    const bool tests_lanes =
        node->op == OP_ICMP && is_const_equal(b->fn, y, 0) && (node->aux == ICMP_SLT || icmp_is_equality(node->aux));
    const Ref source = tests_lanes ? source_of_lanes(b, x) : NO_REF;
    return source != NO_REF ? build_with_const(b, OP_XOR, source, node->aux == ICMP_EQ) : builder_emit(b, node);
}

static Ref choose_lanes(Builder *b, const Node *node) {
    if (!is_mask(type_of(b->fn, node->args[0])) || !is_selected_with_masks(b, node)) return NO_REF;
    return type_is_legal(b->target, node->type) ? emit_selected(b, node) : on_each_half(b, node);
}

Ref use_mask_registers(Builder *b, const Node *node) {
    const Op op = (Op)node->op;
    const Ref x = node->args[0];
    const bool takes_register = has_operand_in_register(b->fn, node);
    const bool gives_register = fits_mask_register(b->target, node->type);
    if (gives_register && takes_register && bitwise_equivalent(op) != OP_NONE)
        return op == bitwise_equivalent(op) ? emit_selected(b, node)
                                            : build_binary(b, bitwise_equivalent(op), x, node->args[1]);
    switch (op) {
    case OP_ICMP:
    case OP_FCMP: return is_mask(node->type) ? compare(b, node) : NO_REF;
    case OP_SEXT: return takes_register && has_plain_lanes(node->type) ? spread_to_lanes(b, node) : NO_REF;
    case OP_SELECT:
        if (!is_mask(node->type)) return choose_lanes(b, node);
        return takes_register ? choose_bits(b, node) : NO_REF;
    case OP_MASKED_LOAD:
    case OP_MASKED_STORE: return is_const_equal(b->fn, node->args[1], UINT64_MAX) ? NO_REF : emit_selected(b, node);
    case OP_SPLAT: return gives_register ? splat_of_bit(b, node->type, x) : NO_REF;
    case OP_FREEZE: return takes_register ? builder_emit(b, node) : NO_REF;
    case OP_EXTRACT:
    case OP_INSERT: return takes_register ? access_bit(b, node) : NO_REF;
    case OP_REDUCE: return takes_register ? reduce_bits(b, bitwise_equivalent((Op)node->aux), x) : NO_REF;
    default: break;
    }
    const bool stays_in_lanes = !takes_register && (op_is_shuffle(op) || bitwise_equivalent(op) != OP_NONE);
    return stays_in_lanes ? NO_REF : emit_selected(b, node);
}
