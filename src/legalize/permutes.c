// Expands permute_one and permute_two. The table is cut into leaves, each as long as one native look-up reaches. Every
// register of indices is looked up in every leaf, and the indices' higher bits choose among the results in a tree.
#include "ir/lookup.h"
#include "legalize/expansion.h"
#include "legalize/lookups.h"
#include "simplify/shuffles.h"

enum { BLOCK = 16, MOST_LANES = 64, BYTES = VECTOR_TYPE(TYPE_I8, BLOCK), DWORDS = VECTOR_TYPE(TYPE_I32, 8) };

typedef struct {
    Op op;
    Type indices;        // of one look-up
    uint32_t leaf_lanes; // at most
} Method;

static Method choose_method(Builder *b, Type table) {
    if (lane_bits(table) >= 32 && type_bytes(table) >= type_bytes(DWORDS) && NATIVE(PERMD, DWORDS))
        return (Method){OP_PERMD, DWORDS, lane_count(DWORDS)};
    for (uint32_t bytes = 4 * BLOCK; bytes >= BLOCK; bytes /= 2)
        if (NATIVE(PSHUFB, vector_type(TYPE_I8, bytes))) return (Method){OP_PSHUFB, vector_type(TYPE_I8, bytes), BLOCK};
    if (NATIVE(PERMUTE, BYTES)) return (Method){OP_PERMUTE, BYTES, 2 * BLOCK};
    return (Method){has_lookup(b) ? OP_LOOKUP : OP_NONE, BYTES, MAX_LOOKUP_TABLES * BLOCK};
}

static Ref look_up_in_leaf(Builder *b, Op op, Ref leaf, Ref indices) {
    const Type type = type_of(b->fn, indices);
    const uint32_t lanes = lane_count(type_of(b->fn, leaf));
    if (op == OP_PERMD)
        return build_cast(b, OP_VIEW, type, build_binary(b, op, leaf, build_cast(b, OP_VIEW, DWORDS, indices)));
    if (op == OP_PSHUFB) {
        while (lane_count(type_of(b->fn, leaf)) < lane_count(type)) leaf = build_concat(b, leaf, leaf);
        return build_binary(b, op, leaf, indices);
    }
    Lookup lookup = {.count = lanes / BLOCK};
    for (uint32_t i = 0; i < lookup.count; i++) lookup.tables[i] = build_slice(b, leaf, i * BLOCK, BLOCK);
    if (op == OP_PERMUTE) return build_ternary(b, op, lookup.tables[0], lookup.tables[lookup.count - 1], indices);
    lookup.indices = build_with_const(b, OP_AND, indices, lanes - 1);
    lookup.fallback = build_const(b, type, 0);
    return build_lookup(b, &lookup);
}

static Ref look_up(Builder *b, Method method, Ref table, Ref indices) {
    const Type type = type_of(b->fn, indices);
    const uint32_t half = lane_count(type_of(b->fn, table)) / 2;
    if (half < method.leaf_lanes) return look_up_in_leaf(b, method.op, table, indices);
    const Ref low = look_up(b, method, build_slice(b, table, 0, half), indices);
    const Ref high = look_up(b, method, build_slice(b, table, half, half), indices);
    const Ref signs = build_with_const(b, OP_SHL, indices, lane_bits(type) - 1 - floor_log2(half));
    return build_select(b, build_icmp(b, ICMP_SLT, signs, build_const(b, type, 0)), high, low);
}

static Ref look_up_in_pieces(Builder *b, Method method, Ref table, Ref indices) {
    const uint32_t half = lane_count(type_of(b->fn, indices)) / 2;
    if (half < lane_count(method.indices)) return look_up(b, method, table, indices);
    const Ref low = look_up_in_pieces(b, method, table, build_slice(b, indices, 0, half));
    return build_concat(b, low, look_up_in_pieces(b, method, table, build_slice(b, indices, half, half)));
}

// The numbers of the narrower lanes that make up those named.
static Ref narrower_indices(Builder *b, Ref indices, uint32_t bits) {
    const Type type = type_of(b->fn, indices), narrow = relaned(type, bits);
    const uint32_t ratio = lane_bits(type) / bits;
    int32_t lowest[MOST_LANES];
    uint64_t offsets[MOST_LANES];
    for (uint32_t i = 0; i < lane_count(narrow); i++) {
        lowest[i] = (int32_t)(i - i % ratio);
        offsets[i] = i % ratio;
    }
    const Ref starts = build_cast(b, OP_BITCAST, narrow, build_with_const(b, OP_SHL, indices, floor_log2(ratio)));
    const Ref repeated = build_shuffle(b, starts, NO_REF, lowest, lane_count(narrow));
    return build_binary(b, OP_OR, repeated, build_const_words(b, narrow, offsets));
}

static Ref permute_by_lanes(Builder *b, Type type, Ref table, Ref indices) {
    Ref lanes[MOST_LANES];
    for (uint32_t i = 0; i < lane_count(type); i++) {
        const Ref index = build_resize(b, OP_ZEXT, TYPE_I32, build_extract(b, indices, i));
        lanes[i] = build_node(b, OP_EXTRACT, 0, lane_type(type), table, index, 0);
    }
    return build_vector(b, type, lanes);
}

Ref expand_permutation(Builder *b, const Node *node) {
    if (node->op != OP_PERMUTE_ONE && node->op != OP_PERMUTE_TWO) return NO_REF;
    const uint32_t reach = lane_count(type_of(b->fn, node->args[0])) << (node->op == OP_PERMUTE_TWO);
    if (is_constant(b->fn, node->args[1])) return permutation_as_shuffle(b, node);
    const Ref table = node->op == OP_PERMUTE_TWO ? build_concat(b, node->args[0], node->args[2]) : node->args[0];
    const Method method = choose_method(b, type_of(b->fn, table));
    const Ref indices = method.op == OP_PERMD ? node->args[1] : build_with_const(b, OP_AND, node->args[1], reach - 1);
    if (method.op == OP_NONE) return permute_by_lanes(b, node->type, table, indices);
    const uint32_t bits = lane_bits(method.indices);
    const Ref units = build_cast(b, OP_BITCAST, relaned(type_of(b->fn, table), bits), table);
    return build_cast(b, OP_BITCAST, node->type,
                      look_up_in_pieces(b, method, units, narrower_indices(b, indices, bits)));
}
