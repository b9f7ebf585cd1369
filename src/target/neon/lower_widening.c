// Moves arithmetic ahead of the extensions of its operands.
#include "target/neon/lower_widening.h"
#include "ir/known_bits.h"
#include "legalize/parts.h"

bool is_free_to_halve(const Function *fn, Ref x) {
    const Op op = op_of(fn, x);
    if (op == OP_SPLAT_LANE) return is_extension(op_of(fn, arg_of(fn, x, 0)));
    return is_extension(op) || op == OP_SPLAT || is_constant(fn, x);
}

// Passes a mask or a pair of shifts that changes only the upper half of each lane.
static Ref without_extension_in_place(const Function *fn, Ref x) {
    const Node *node = node_at(fn, x);
    const uint32_t half = lane_bits(node->type) / 2;
    if (node->op == OP_AND && is_const_equal(fn, node->args[1], low_mask(half))) return node->args[0];
    if (node->op != OP_ASHR || !is_const_equal(fn, node->args[1], half)) return x;
    const Node *raised = node_at(fn, node->args[0]);
    return raised->op == OP_SHL && is_const_equal(fn, raised->args[1], half) ? raised->args[0] : x;
}

Ref halved(Builder *b, Ref x) {
    const Node node = *node_at(b->fn, x);
    const Type type = narrowed(node.type);
    if (node.op == OP_SPLAT)
        return build_node(b, OP_SPLAT, 0, type, build_cast(b, OP_TRUNC, TYPE_I32, node.args[0]), 0, 0);
    if (node.op == OP_SPLAT_LANE && is_free_to_halve(b->fn, x))
        return build_node(b, OP_SPLAT_LANE, 0, type, arg_of(b->fn, node.args[0], 0), node.args[1], 0);
    return build_cast(b, OP_TRUNC, type, without_extension_in_place(b->fn, x));
}

// The register whose halves these two extend with `op`, or NO_REF.
static Ref extended_register(const Function *fn, Ref low, Ref high, Op op) {
    if (op_of(fn, low) != op || op_of(fn, high) != op) return NO_REF;
    const Node *first = node_at(fn, arg_of(fn, low, 0)), *second = node_at(fn, arg_of(fn, high, 0));
    const bool are_halves = first->op == OP_SLICE && second->op == OP_SLICE && first->args[0] == second->args[0] &&
                            first->type == second->type && type_bytes(first->type) == 8 && first->args[1] == 0 &&
                            second->args[1] == lane_count(first->type);
    return are_halves ? first->args[0] : NO_REF;
}

// Replaces each two registers with the one that they extend, if all of them do.
static bool undo_extension(const Function *fn, Ref *registers, uint32_t count, Op op) {
    for (uint32_t i = 0; i < count; i += 2)
        if (i + 1 == count || !extended_register(fn, registers[i], registers[i + 1], op)) return false;
    for (uint32_t i = 0; i < count; i += 2)
        registers[i / 2] = extended_register(fn, registers[i], registers[i + 1], op);
    return true;
}

static Ref sum_of_pairs(Builder *b, Op extension, Ref x) {
    const Type wide = vector_of_bytes(widened(type_of(b->fn, x)), 16);
    return build_node(b, extension == OP_ZEXT ? OP_UADD_PAIRS : OP_SADD_PAIRS, 0, wide, x, 0, 0);
}

Ref sum_before_extension(Builder *b, Ref x, Type result) {
    enum { MAX_REGISTERS = 32 };
    const List list = vector_registers(b, x);
    const Op op = op_of(b->fn, list.items[0]);
    if (!is_extension(op) || list.count > MAX_REGISTERS) return NO_REF;
    Ref registers[MAX_REGISTERS];
    memcpy(registers, list.items, list.count * sizeof(Ref));
    uint32_t count = list.count;
    while (undo_extension(b->fn, registers, count, op)) count /= 2;
    if (count == list.count) return NO_REF;
    Ref sum = sum_of_pairs(b, op, registers[0]);
    for (uint32_t i = 1; i < count; i++) sum = build_binary(b, OP_ADD, sum, sum_of_pairs(b, op, registers[i]));
    while (lane_bits(type_of(b->fn, sum)) < lane_bits(type_of(b->fn, x))) sum = sum_of_pairs(b, op, sum);
    return build_node(b, OP_REDUCE, OP_ADD, result, sum, 0, 0);
}

// An operand that extends all of a vector, or a slice of it.
typedef struct {
    Ref whole;
    uint32_t first_lane;
    bool may_be_negative;
    uint32_t signed_bits; // that hold each lane
} Extended;

static Extended take_apart(const Function *fn, Ref operand) {
    const Node *source = node_at(fn, arg_of(fn, operand, 0));
    const bool is_part = source->op == OP_SLICE;
    const Ref whole = is_part ? source->args[0] : arg_of(fn, operand, 0);
    const uint32_t bits = lane_bits(source->type);
    const uint32_t magnitude = 64 - leading_zeros(~known_zeros(fn, whole) & low_mask(bits));
    const bool is_signed = op_of(fn, operand) == OP_SEXT && magnitude == bits;
    return (Extended){whole, is_part ? source->args[1] : 0, is_signed,
                      is_signed ? bits + 1 - known_sign_bits(fn, whole) : magnitude + 1};
}

Ref operation_before_extension(Builder *b, const Node *node) {
    const Function *fn = b->fn;
    const Extended x = take_apart(fn, node->args[0]), y = take_apart(fn, node->args[1]);
    const uint32_t extensions = (uint32_t)is_extension(op_of(fn, x.whole)) + is_extension(op_of(fn, y.whole));
    if (type_of(fn, x.whole) != type_of(fn, y.whole) || x.first_lane != y.first_lane ||
        extensions < (node->op == OP_MUL ? 2U : 1U))
        return NO_REF;
    const bool is_unsigned = !x.may_be_negative && !y.may_be_negative && node->op != OP_SUB;
    const uint32_t needed = node->op == OP_MUL ? x.signed_bits + y.signed_bits - 2 * is_unsigned
                                               : max_u32(x.signed_bits, y.signed_bits) + 1 - is_unsigned;
    if (needed > lane_bits(node->type) / 2) return NO_REF;
    const Ref result = build_binary(b, (Op)node->op, x.whole, y.whole);
    return build_cast(b, is_unsigned ? OP_ZEXT : OP_SEXT, node->type,
                      build_slice(b, result, x.first_lane, lane_count(node->type)));
}
