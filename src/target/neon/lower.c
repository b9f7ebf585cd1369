// The helpers of lower.rules.
#include "target/neon/lower.h"
#include "ir/known_bits.h"
#include "ir/lookup.h"
#include "legalize/parts.h"

static bool is_machine_lane(Type type) { return lane_kind(type) >= LANE_I8; }
static Type half_lanes(Type type) { return vector_of_bytes(narrowed(lane_type(type)), type_bytes(type)); }

// Reverses the order of the pieces of so many bits within each lane.
static Ref reverse_pieces(Builder *b, Ref x, uint32_t bits) {
    const Type type = type_of(b->fn, x), pieces = vector_of_bytes(integer_type(bits), type_bytes(type));
    int32_t mask[16];
    for (uint32_t i = 0; i < lane_count(pieces); i++) mask[i] = (int32_t)(i ^ (lane_bits(type) / bits - 1));
    return build_cast(b, OP_BITCAST, type,
                      build_shuffle(b, build_cast(b, OP_BITCAST, pieces, x), NO_REF, mask, lane_count(pieces)));
}

// The upper word's count, plus the lower word's if the upper word is zero.
static Ref count_leading_in_halves(Builder *b, Ref x) {
    const Type type = type_of(b->fn, x), words = half_lanes(type);
    const Ref halves = build_cast(b, OP_BITCAST, words, x);
    const Ref upper = build_cast(b, OP_BITCAST, words, build_with_const(b, OP_LSHR, x, 32));
    const Ref counts = build_node(b, OP_ICMP_MASK, ICMP_EQ, words, upper, build_const(b, words, 0), 0);
    return build_node(b, OP_UADD_PAIRS, 0, type, build_binary(b, OP_AND, build_unary(b, OP_CTLZ, halves), counts), 0,
                      0);
}

// In each 64-bit lane, the sum of each word of x times the other word of y.
static Ref cross_products(Builder *b, Ref x, Ref y) {
    const Type type = type_of(b->fn, x), words = half_lanes(type);
    const Ref swapped = build_cast(b, OP_BITCAST, words, reverse_pieces(b, y, 32));
    return build_node(b, OP_UADD_PAIRS, 0, type, build_binary(b, OP_MUL, build_cast(b, OP_BITCAST, words, x), swapped),
                      0, 0);
}

static bool is_extension(Op op) { return op == OP_ZEXT || op == OP_SEXT; }

static bool is_free_to_halve(const Function *fn, Ref x) {
    const Op op = op_of(fn, x);
    if (op == OP_SPLAT_LANE) return is_extension(op_of(fn, arg_of(fn, x, 0)));
    return is_extension(op) || op == OP_SPLAT || is_constant(fn, x);
}

// The low half of each lane.
static Ref halved(Builder *b, Ref x) {
    const Node node = *node_at(b->fn, x);
    const Type type = narrowed(node.type);
    if (node.op == OP_SPLAT)
        return build_node(b, OP_SPLAT, 0, type, build_cast(b, OP_TRUNC, TYPE_I32, node.args[0]), 0, 0);
    if (node.op == OP_SPLAT_LANE && is_free_to_halve(b->fn, x))
        return build_node(b, OP_SPLAT_LANE, 0, type, arg_of(b->fn, node.args[0], 0), node.args[1], 0);
    return build_cast(b, OP_TRUNC, type, x);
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

// A sum of extended lanes may widen by adding neighbours instead, which keeps to as many registers as it began with.
static Ref sum_before_extension(Builder *b, Ref x, Type result) {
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

static Ref as_bytes(Builder *b, Ref x) {
    return build_cast(b, OP_BITCAST, vector_of_bytes(TYPE_I8, type_bytes(type_of(b->fn, x))), x);
}

// Both have two registers.
static Ref look_up_bytes(Builder *b, Ref table, Ref indices) {
    const Halves tables = split_value(b, as_bytes(b, table)), halves = split_value(b, as_bytes(b, indices));
    Lookup lookup = {halves.low, build_const(b, type_of(b->fn, halves.low), 0), {tables.low, tables.high}, 2};
    const Ref low = build_lookup(b, &lookup);
    lookup.indices = halves.high;
    return build_concat(b, low, build_lookup(b, &lookup));
}

static Ref add_neighbours(Builder *b, Ref two_registers) {
    const Halves halves = split_value(b, two_registers);
    return build_node(b, OP_PAIRWISE, OP_ADD, type_of(b->fn, halves.low), halves.low, halves.high, 0);
}

#include "target/neon/lower.rules.inc"

Ref neon_split(Builder *b, const Node *node) { return split(b, node); }
Ref neon_lower(Builder *b, const Node *node) { return lower(b, node); }
