// Gives atomic operations their legal form, and builds the updates that a target lacks from compare-and-swap.
#include "floats/floats.h"
#include "legalize/legalizer.h"

Ref legalize_atomic(Builder *b, const Node *node) {
    const Type type = node->op == OP_ATOMIC_STORE ? type_of(b->fn, node->args[1]) : node->type;
    if (lane_kind(type) < LANE_I8 || is_vector(type))
        function_fail(b->fn, ERROR_UNSUPPORTED, "atomic operations on %u bits are not supported", type_bits(type));
    const Type carrier = is_promoted(type) ? TYPE_I32 : type;
    Node legal = *node;
    legal.aux |= (uint16_t)(floor_log2(type_bytes(type)) << ACCESS_SIZE_SHIFT);
    if (node->op != OP_ATOMIC_STORE) legal.type = carrier;
    for (uint32_t i = 1; i < op_operand_count((Op)node->op); i++)
        legal.args[i] = build_cast(b, OP_ZEXT, carrier, node->args[i]);
    const Ref old = rebuild_node(b, &legal);
    return node->op == OP_ATOMIC_STORE ? old : build_cast(b, OP_TRUNC, type, old);
}

// `floats` is 0, unless the bits stand for something other than one float or double.
static Ref updated_value(Builder *b, AtomicUpdate update, LlvmType floats, Ref old, Ref operand) {
    static const uint16_t operations[] = {[RMW_ADD] = OP_ADD,      [RMW_SUB] = OP_SUB,     [RMW_AND] = OP_AND,
                                          [RMW_OR] = OP_OR,        [RMW_XOR] = OP_XOR,     [RMW_NAND] = OP_AND,
                                          [RMW_SMIN] = OP_SMIN,    [RMW_SMAX] = OP_SMAX,   [RMW_UMIN] = OP_UMIN,
                                          [RMW_UMAX] = OP_UMAX,    [RMW_FADD] = OP_FADD,   [RMW_FSUB] = OP_FSUB,
                                          [RMW_FMIN] = OP_FMINNUM, [RMW_FMAX] = OP_FMAXNUM};
    if (update == RMW_EXCHANGE) return operand;
    const Op op = (Op)operations[update];
    const Type bits = type_of(b->fn, old);
    const Type type = floats ? held_type(floats) : op_has(op, ON_FLOATS) ? as_float(bits) : bits;
    const Ref x = build_cast(b, OP_BITCAST, type, old), y = build_cast(b, OP_BITCAST, type, operand);
    const uint32_t aux = floats ? FOLLOWS_IEEE : 0;
    const Ref result =
        build_cast(b, OP_BITCAST, bits,
                   is_held_float(floats) ? build_in_wider_floats(b, type_tag(floats), op, aux, (const Ref[]){x, y})
                                         : build_node(b, op, aux, type, x, y, 0));
    return update == RMW_NAND ? build_with_const(b, OP_XOR, result, UINT64_MAX) : result;
}

Ref expand_atomic_update(Builder *b, const Node *node) {
    const Type carrier = node->type, type = integer_type(access_atomic_bytes(node->aux) * 8);
    const Ref address = node->args[0];
    const BlockId loop = function_add_block(b->fn), again = function_add_block(b->fn), done = function_add_block(b->fn);
    // The first guess need not be read atomically: if it is wrong, the swap says what is there.
    Ref expected = build_cast(b, OP_ZEXT, carrier, build_load(b, type, address, 0, node->aux & ACCESS_ALIGNMENT_MASK));
    jump_with_values(b, loop, &expected, 1);

    begin_block_with_phis(b, loop, &carrier, 1, &expected);
    const Ref old = build_cast(b, OP_TRUNC, type, expected);
    const Ref updated =
        updated_value(b, access_update(node->aux), node->args[2], old, build_cast(b, OP_TRUNC, type, node->args[1]));
    const uint32_t access = node->aux & ~(15U << ACCESS_UPDATE_SHIFT);
    const Ref found =
        build_node(b, OP_ATOMIC_SWAP_IF, access, carrier, address, expected, build_cast(b, OP_ZEXT, carrier, updated));
    build_branch(b, build_icmp(b, ICMP_NE, found, expected), again, done, BRANCH_UNKNOWN);

    builder_begin_block(b, again);
    jump_with_values(b, loop, &found, 1);
    builder_begin_block(b, done);
    return found;
}
