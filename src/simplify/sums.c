// Walks back from each sum of lanes, through additions and phis, to the terms that nothing else reads.
#include "simplify/sums.h"

#include "ir/cfg.h"

static bool has_instruction(const Target *target, const Function *fn, const Node *term, Op op, Type lane) {
    const Node probe = {(uint16_t)op, 0, vector_of_bytes(lane, 16), {term->args[0], term->args[0]}};
    return target->arch->is_native(target, fn, &probe);
}

static bool is_signed_word(const Function *fn, Ref x) {
    const Node *node = node_at(fn, x);
    if (is_constant(fn, x))
        return fits_signed(const_range(fn, x).least, 16) && fits_signed(const_range(fn, x).greatest, 16);
    if (node->op != OP_SEXT && node->op != OP_ZEXT) return false;
    return lane_bits(type_of(fn, node->args[0])) <= (node->op == OP_SEXT ? 16U : 15U);
}

static bool is_word_product(const Target *target, const Function *fn, const Node *node) {
    if (lane_kind(node->type) != LANE_I32 || lane_count(node->type) % 8) return false;
    const bool multiplies_words = node->op == OP_SMULL || (node->op == OP_MUL && is_signed_word(fn, node->args[0]) &&
                                                           is_signed_word(fn, node->args[1]));
    return multiplies_words && has_instruction(target, fn, node, OP_MADD_PAIRS, TYPE_I32);
}

static bool is_extended_bytes(const Target *target, const Function *fn, const Node *node) {
    return node->op == OP_ZEXT && lane_kind(type_of(fn, node->args[0])) == LANE_I8 &&
           lane_kind(node->type) >= LANE_I16 && lane_count(node->type) % 8 == 0 &&
           has_instruction(target, fn, node, OP_SAD_OCTETS, TYPE_I64);
}

static Ref padded_with_zeros(Builder *b, Ref x, Type type) {
    const uint32_t lanes = lane_count(type_of(b->fn, x));
    int32_t *mask = ARENA_NEW(b->fn->arena, int32_t, lane_count(type));
    for (uint32_t i = 0; i < lane_count(type); i++) mask[i] = i < lanes ? (int32_t)i : MASK_ZERO;
    return build_shuffle(b, x, NO_REF, mask, lane_count(type));
}

static bool sums_lanes(const Node *node) { return node->op == OP_REDUCE && node->aux == OP_ADD; }

// Leaves the padding out again where the sum is taken at once.
static Ref sum_without_padding(Builder *b, const Node *sum) {
    const Node padded = *node_at(b->fn, sum->args[0]);
    if (padded.op != OP_SHUFFLE) return b->transform(b, sum);
    Ref terms = padded.args[0];
    const uint32_t lanes = lane_count(type_of(b->fn, terms));
    for (uint32_t i = 0; i < max_u32(lanes, lane_count(padded.type)); i++)
        if (i >= lane_count(padded.type) || shuffle_mask(b->fn, &padded)[i] != (i < lanes ? (int32_t)i : MASK_ZERO))
            return b->transform(b, sum);
    if (op_of(b->fn, terms) == OP_BITCAST && op_of(b->fn, arg_of(b->fn, terms, 0)) == OP_SAD_OCTETS &&
        lane_kind(sum->type) >= LANE_I16)
        terms = arg_of(b->fn, terms, 0);
    const Ref total = build_node(b, OP_REDUCE, OP_ADD, lane_type(type_of(b->fn, terms)), terms, 0, 0);
    return build_resize(b, OP_ZEXT, sum->type, total);
}

Ref regroup_sum(Builder *b, const Node *node) {
    const Type type = node->type;
    if (sums_lanes(node)) return sum_without_padding(b, node);
    if (is_word_product(b->target, b->fn, node)) {
        const Ref x = build_cast(b, OP_TRUNC, narrowed(type), node->args[0]);
        const Ref y = build_cast(b, OP_TRUNC, narrowed(type), node->args[1]);
        return padded_with_zeros(b, build_node(b, OP_MADD_PAIRS, 0, vector_type(type, lane_count(type) / 2), x, y, 0),
                                 type);
    }
    if (is_extended_bytes(b->target, b->fn, node)) {
        const Node bytes = *node_at(b->fn, node->args[0]);
        const bool subtracts = bytes.op == OP_UABD;
        const Ref sums = build_node(b, OP_SAD_OCTETS, 0, vector_type(TYPE_I64, lane_count(type) / 8),
                                    subtracts ? bytes.args[0] : node->args[0],
                                    subtracts ? bytes.args[1] : build_const(b, bytes.type, 0), 0);
        return padded_with_zeros(b, build_cast(b, OP_BITCAST, vector_of_bytes(type, lane_count(type)), sums), type);
    }
    // Other lanes now meet in an addition, so its promises are dropped.
    return node->op == OP_ADD ? build_binary(b, OP_ADD, node->args[0], node->args[1]) : b->transform(b, node);
}

typedef struct {
    const Function *fn;
    Cfg cfg;
    const BlockId *blocks;
    Arena *arena;
    IndexArray pending;
} Walk;

static void push_terms(Walk *walk, Ref ref) {
    const Node *node = node_at(walk->fn, ref);
    for (uint32_t i = 0; i < 2 && node->op == OP_ADD; i++) ARRAY_PUSH(walk->arena, walk->pending, node->args[i]);
    if (node->op != OP_PHI) return;
    const List entries = walk->cfg.blocks[walk->blocks[ref]].predecessors;
    for (uint32_t i = 0; i < entries.count; i++)
        ARRAY_PUSH(walk->arena, walk->pending,
                   node_list(walk->fn, block_end(walk->fn, entries.items[i])).items[node->args[0]]);
}

const bool *find_sums(const Function *fn, const Target *target, Arena *arena) {
    Ref first = 1;
    while (first < fn->nodes.count && !sums_lanes(node_at(fn, first))) first++;
    if (first == fn->nodes.count) return NULL;
    Walk walk = {.fn = fn, .cfg = cfg_analyze(fn, arena), .arena = arena};
    walk.blocks = blocks_of_nodes(fn, &walk.cfg, arena);
    const uint32_t *uses = count_uses(fn, &walk.cfg, arena);
    uint32_t *summing_uses = ARENA_ZEROED(arena, uint32_t, fn->nodes.count);
    for (Ref ref = first; ref < fn->nodes.count; ref++)
        if (uses[ref] && sums_lanes(node_at(fn, ref))) ARRAY_PUSH(arena, walk.pending, arg_of(fn, ref, 0));
    while (walk.pending.count) {
        const Ref ref = walk.pending.items[--walk.pending.count];
        if (summing_uses[ref]++ == 0) push_terms(&walk, ref);
    }
    // A value with any other use must keep its lanes, and so must its terms.
    bool *is_sum = ARENA_ZEROED(arena, bool, fn->nodes.count);
    for (Ref ref = 1; ref < fn->nodes.count; ref++) {
        is_sum[ref] = summing_uses[ref] != 0;
        if (is_sum[ref] && summing_uses[ref] != uses[ref]) ARRAY_PUSH(arena, walk.pending, ref);
    }
    while (walk.pending.count) {
        const Ref ref = walk.pending.items[--walk.pending.count];
        if (is_sum[ref]) push_terms(&walk, ref);
        is_sum[ref] = false;
    }
    for (Ref ref = first; ref < fn->nodes.count; ref++) is_sum[ref] |= sums_lanes(node_at(fn, ref));
    for (Ref ref = 1; ref < fn->nodes.count; ref++)
        if (is_sum[ref] &&
            (is_word_product(target, fn, node_at(fn, ref)) || is_extended_bytes(target, fn, node_at(fn, ref))))
            return is_sum;
    return NULL;
}
