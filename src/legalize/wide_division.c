// Divides integers wider than a register: two words through the compiler's runtime, more by a loop in line.
#include "legalize/legalizer.h"

typedef struct {
    Ref quotient, remainder;
} Division;

// One bit at a time: the dividend shifts out into the remainder, and the quotient shifts in behind it.
static Division long_division(Builder *b, Ref dividend, Ref divisor) {
    enum { BITS_LEFT, QUOTIENT, REMAINDER, STATE_SIZE };
    const Type type = type_of(b->fn, dividend);
    const BlockId loop = function_add_block(b->fn), again = function_add_block(b->fn), done = function_add_block(b->fn);
    const Ref zero = build_const(b, type, 0), one = build_const(b, type, 1);
    Ref state[STATE_SIZE] = {build_const(b, TYPE_I32, lane_bits(type)), dividend, zero};
    jump_with_values(b, loop, state, STATE_SIZE);

    begin_block_with_phis(b, loop, (const Type[]){TYPE_I32, type, type}, STATE_SIZE, state);
    const Ref overflows = build_icmp(b, ICMP_SLT, state[REMAINDER], zero);
    const Ref shifted = build_ternary(b, OP_FSHL, state[REMAINDER], state[QUOTIENT], one);
    const Ref fits = build_binary(b, OP_OR, overflows, build_icmp(b, ICMP_UGE, shifted, divisor));
    state[REMAINDER] = build_select(b, fits, build_binary(b, OP_SUB, shifted, divisor), shifted);
    const Ref bit = build_cast(b, OP_ZEXT, type, fits);
    state[QUOTIENT] = build_binary(b, OP_OR, build_binary(b, OP_SHL, state[QUOTIENT], one), bit);
    state[BITS_LEFT] = build_with_const(b, OP_SUB, state[BITS_LEFT], 1);
    build_branch(b, build_icmp(b, ICMP_NE, state[BITS_LEFT], build_const(b, TYPE_I32, 0)), again, done, BRANCH_UNKNOWN);

    builder_begin_block(b, again);
    jump_with_values(b, loop, state, STATE_SIZE);
    builder_begin_block(b, done);
    return (Division){state[QUOTIENT], state[REMAINDER]};
}

static const char *runtime_name(Op op, uint32_t bits) {
    static const char *const names[][3] = {{"__divsi3", "__divdi3", "__divti3"},
                                           {"__udivsi3", "__udivdi3", "__udivti3"},
                                           {"__modsi3", "__moddi3", "__modti3"},
                                           {"__umodsi3", "__umoddi3", "__umodti3"}};
    return names[op - OP_SDIV][floor_log2(bits / 32)];
}

Ref divide_wide_integers(Builder *b, const Node *node) {
    const Op op = (Op)node->op;
    const Ref x = node->args[0], y = node->args[1];
    const uint32_t bits = lane_bits(node->type);
    if (bits <= 2 * lane_bits(word_type(b)))
        return build_library_call(b, runtime_name(op, bits), node->type, node->args, 2);
    if (op == OP_UDIV || op == OP_UREM) {
        const Division division = long_division(b, x, y);
        return op == OP_UDIV ? division.quotient : division.remainder;
    }
    const Ref dividend = build_unary(b, OP_ABS, x);
    const Division division = long_division(b, dividend, build_unary(b, OP_ABS, y));
    const Ref sign = build_with_const(b, OP_ASHR, op == OP_SDIV ? build_binary(b, OP_XOR, x, y) : x, bits - 1);
    return build_binary(b, OP_SUB,
                        build_binary(b, OP_XOR, op == OP_SDIV ? division.quotient : division.remainder, sign), sign);
}
