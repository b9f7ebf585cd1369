// Two shuffles become one if they move lanes alike, or if they bring neighbours together for a horizontal add.
#include "simplify/shuffled_operands.h"

#include "ir/lane_map.h"
#include "ir/native.h"

enum { MAX_SUNK_LANES = 32, BLOCK_BYTES = 16 };

static bool is_own_shuffle(const Builder *b, Ref ref) {
    const Node *node = node_at(b->fn, ref);
    return node->op == OP_SHUFFLE && type_of(b->fn, node->args[0]) == node->type && builder_is_single_use(b, ref);
}

static Ref sink_equal_shuffles(Builder *b, const Node *node, const Node *x, const Node *y) {
    const uint32_t lanes = lane_count(node->type);
    const int32_t *mask = shuffle_mask(b->fn, x);
    if (x->args[2] != y->args[2]) return NO_REF;
    for (uint32_t i = 0; i < lanes; i++)
        if (mask[i] == MASK_ZERO || mask[i] >= (int32_t)lanes) return NO_REF;
    return build_shuffle(b, build_node(b, (Op)node->op, node->aux, node->type, x->args[0], y->args[0], 0), NO_REF, mask,
                         lanes);
}

static Ref add_neighbours(Builder *b, const Node *node, const Node *x, const Node *y) {
    const Type type = node->type;
    if (x->args[0] != y->args[0] || x->args[1] != y->args[1] || type_of(b->fn, x->args[1]) != type ||
        lane_kind(type) < LANE_I8)
        return NO_REF;
    const Ref second = op_of(b->fn, x->args[1]) == OP_UNDEF ? x->args[0] : x->args[1];
    const Node sums = {OP_HORIZONTAL, node->op, type, {x->args[0], second}};
    if (type_bytes(type) % BLOCK_BYTES || !type_is_legal(b->target, type) ||
        !b->target->arch->is_native(b->target, b->fn, &sums))
        return NO_REF;
    const int32_t lanes = (int32_t)lane_count(type), block = BLOCK_BYTES / (int32_t)lane_bytes(type);
    int32_t mask[MAX_SUNK_LANES];
    for (int32_t i = 0; i < lanes; i++) {
        const int32_t left = shuffle_mask(b->fn, x)[i], right = shuffle_mask(b->fn, y)[i], lane = left % lanes;
        mask[i] = MASK_UNDEF;
        if (left == MASK_UNDEF || right == MASK_UNDEF) continue;
        if (left < 0 || (left ^ right) != 1) return NO_REF;
        mask[i] = lane - lane % block + left / lanes * block / 2 + lane % block / 2;
    }
    return build_shuffle(b, b->transform(b, &sums), NO_REF, mask, (uint32_t)lanes);
}

Ref sink_shuffles(Builder *b, const Node *node) {
    const Op op = (Op)node->op;
    // A division could fail in a lane that the shuffles leave out.
    if (op_typing(op) != TYPING_SAME || op_operand_count(op) != 2 || (op >= OP_SDIV && op <= OP_UREM)) return NO_REF;
    if (!is_own_shuffle(b, node->args[0]) || !is_own_shuffle(b, node->args[1]) ||
        lane_count(node->type) > MAX_SUNK_LANES)
        return NO_REF;
    const Node x = *node_at(b->fn, node->args[0]), y = *node_at(b->fn, node->args[1]);
    const Ref sunk = sink_equal_shuffles(b, node, &x, &y);
    return sunk || (op != OP_ADD && op != OP_FADD) ? sunk : add_neighbours(b, node, &x, &y);
}

static bool negates(const Function *fn, Ref x, Ref y) { return op_of(fn, x) == OP_FNEG && arg_of(fn, x, 0) == y; }

Ref alternate_fmas(Builder *b, const Node *shuffle) {
    const Function *fn = b->fn;
    const Type type = shuffle->type;
    const uint32_t lanes = lane_count(type);
    const Node x = *node_at(fn, shuffle->args[0]), y = *node_at(fn, shuffle->args[1]);
    if (y.op != OP_FMA || x.type != type || y.type != type || type_bytes(type) % BLOCK_BYTES ||
        x.args[0] != y.args[0] || x.args[1] != y.args[1] ||
        !(negates(fn, x.args[2], y.args[2]) || negates(fn, y.args[2], x.args[2])))
        return NO_REF;
    const int32_t *mask = shuffle_mask(fn, shuffle);
    const bool first_is_odd = mask[0] != 0;
    for (uint32_t i = 0; i < lanes; i++)
        if (mask[i] != (int32_t)(i + (i % 2 == first_is_odd ? 0 : lanes))) return NO_REF;
    if (!has_native_op(b, OP_FMADDSUB, type)) return NO_REF;
    return build_ternary(b, OP_FMADDSUB, x.args[0], x.args[1], first_is_odd ? x.args[2] : y.args[2]);
}
