// Each of pshufb, permute and lookup is written with another that is native, and failing that with a table in memory.
#include "legalize/lookups.h"

#include "ir/lookup.h"
#include "legalize/expansion.h"

enum { BLOCK = 16, BYTES = VECTOR_TYPE(TYPE_I8, BLOCK), HALF_BYTES = VECTOR_TYPE(TYPE_I8, BLOCK / 2) };

bool has_lookup(Builder *b) {
    const Ref items[] = {build_undef(b, HALF_BYTES), build_undef(b, BYTES)};
    const Node probe = {OP_LOOKUP, 0, HALF_BYTES, {items[0], function_add_list(b->fn, items, COUNT_OF(items)), 1}};
    return b->target->arch->is_native(b->target, b->fn, &probe);
}

static Ref lanes_below(Builder *b, Ref indices, uint32_t bound) {
    const Type type = type_of(b->fn, indices);
    return build_node(b, OP_ICMP_MASK, ICMP_ULT, type, indices, build_const(b, type, bound), 0);
}

static Ref lanes_with_bit(Builder *b, Ref indices, uint32_t bit) {
    const Type type = type_of(b->fn, indices);
    return build_node(b, OP_ICMP_MASK, ICMP_EQ, type, build_with_const(b, OP_AND, indices, bit),
                      build_const(b, type, bit), 0);
}

// The indices must be in range.
static Ref look_up_in_memory(Builder *b, const Ref *tables, uint32_t count, Ref indices) {
    const Type type = type_of(b->fn, indices);
    const Ref slot = temporary_slot(b, TEMPORARY_TABLE, count * BLOCK, BLOCK);
    for (uint32_t k = 0; k < count; k++) build_store(b, tables[k], slot, k * BLOCK, floor_log2(BLOCK));
    const Ref result = temporary_slot(b, TEMPORARY_VECTOR, BLOCK, BLOCK);
    build_store(b, indices, result, 0, floor_log2(BLOCK));
    for (uint32_t i = 0; i < lane_count(type); i++) {
        const Ref index = build_resize(b, OP_ZEXT, word_type(b), build_load(b, TYPE_I8, result, i, 0));
        build_store(b, build_load(b, TYPE_I8, build_binary(b, OP_ADD, slot, index), 0, 0), result, i, 0);
    }
    return build_load(b, type, result, 0, floor_log2(BLOCK));
}

// Past the tables, each pshufb gives zero.
static Ref look_up_with_pshufb(Builder *b, const Lookup *lookup, Ref indices) {
    Ref result = build_const(b, BYTES, 0);
    for (uint32_t k = 0; k < lookup->count; k++) {
        const Ref own = build_with_const(b, OP_XOR, indices, (uint64_t)k * BLOCK);
        const Ref found = build_binary(b, OP_PSHUFB, lookup->tables[k], build_with_const(b, OP_UADD_SAT, own, 0x70));
        result = build_binary(b, OP_OR, found, result);
    }
    return result;
}

// Past the tables, it gives junk.
static Ref look_up_with_permute(Builder *b, const Lookup *lookup, Ref indices) {
    const Ref *tables = lookup->tables;
    const Ref low = build_ternary(b, OP_PERMUTE, tables[0], tables[lookup->count > 1], indices);
    if (lookup->count <= 2) return low;
    const Ref high = build_ternary(b, OP_PERMUTE, tables[2], tables[lookup->count - 1], indices);
    return build_ternary(b, OP_BLEND, lanes_below(b, indices, 2 * BLOCK), low, high);
}

// Joins short tables in pairs, with zeros after an odd one.
static Lookup with_whole_tables(Builder *b, Lookup lookup) {
    if (type_of(b->fn, lookup.tables[0]) == BYTES) return lookup;
    for (uint32_t k = 0; k < lookup.count; k += 2) {
        const Ref high = k + 1 < lookup.count ? lookup.tables[k + 1] : build_const(b, HALF_BYTES, 0);
        lookup.tables[k / 2] = build_concat(b, lookup.tables[k], high);
    }
    lookup.count = (lookup.count + 1) / 2;
    return lookup;
}

// For a target whose own look-ups take fewer indices or tables.
static Ref look_up_in_steps(Builder *b, Lookup lookup) {
    const Type type = type_of(b->fn, lookup.indices);
    if (lookup.count > 2) {
        Lookup rest = {NO_REF, NO_REF, {lookup.tables[2], lookup.tables[3]}, lookup.count - 2};
        lookup.count = 2;
        rest.fallback = build_lookup(b, &lookup);
        rest.indices = build_with_const(b, OP_SUB, lookup.indices, UINT64_C(2) * BLOCK);
        return build_lookup(b, &rest);
    }
    if (type == HALF_BYTES) return NO_REF;
    const Halves indices = split_value(b, lookup.indices), fallbacks = split_value(b, lookup.fallback);
    Lookup high = lookup;
    lookup.indices = indices.low;
    lookup.fallback = fallbacks.low;
    high.indices = indices.high;
    high.fallback = fallbacks.high;
    const Ref low = build_lookup(b, &lookup);
    return join_halves(b, type, low, build_lookup(b, &high));
}

static Ref expand_table_lookup(Builder *b, const Node *node) {
    const Type type = node->type;
    const Lookup original = lookup_of(b->fn, node);
    const uint32_t size = original.count * type_bytes(type_of(b->fn, original.tables[0]));
    const bool gives_zero = is_const_equal(b->fn, original.fallback, 0);
    Lookup lookup = with_whole_tables(b, original);
    const Ref indices = build_cast(b, OP_VIEW, BYTES, lookup.indices);
    Ref found;
    if (has_lookup(b)) {
        if (type_of(b->fn, original.tables[0]) == BYTES) return look_up_in_steps(b, lookup);
        found = build_lookup(b, &lookup);
        if (gives_zero || size % BLOCK == 0) return found;
    } else if (NATIVE(PSHUFB, BYTES)) {
        found = build_cast(b, OP_VIEW, type, look_up_with_pshufb(b, &lookup, indices));
        if (gives_zero) return found;
    } else if (NATIVE(PERMUTE, BYTES)) {
        found = build_cast(b, OP_VIEW, type, look_up_with_permute(b, &lookup, indices));
    } else {
        found =
            look_up_in_memory(b, lookup.tables, lookup.count, build_with_const(b, OP_UMIN, lookup.indices, size - 1));
    }
    const Ref is_found = lanes_below(b, lookup.indices, size);
    return gives_zero ? build_binary(b, OP_AND, found, is_found)
                      : build_ternary(b, OP_BLEND, is_found, found, lookup.fallback);
}

static Ref expand_pshufb(Builder *b, Ref table, Ref indices) {
    const Ref zero = build_const(b, BYTES, 0);
    if (has_lookup(b)) return build_lookup(b, &(Lookup){build_with_const(b, OP_AND, indices, 0x8F), zero, {table}, 1});
    const Ref found = NATIVE(PERMUTE, BYTES)
                          ? build_ternary(b, OP_PERMUTE, table, table, indices)
                          : look_up_in_memory(b, &table, 1, build_with_const(b, OP_AND, indices, BLOCK - 1));
    return build_ternary(b, OP_BLEND, build_node(b, OP_ICMP_MASK, ICMP_SLT, BYTES, indices, zero, 0), zero, found);
}

static Ref expand_permute(Builder *b, Ref low, Ref high, Ref indices) {
    if (NATIVE(PSHUFB, BYTES)) {
        const Ref within = build_with_const(b, OP_AND, indices, BLOCK - 1);
        const Ref from_low = build_binary(b, OP_PSHUFB, low, within),
                  from_high = build_binary(b, OP_PSHUFB, high, within);
        return low == high ? from_low
                           : build_ternary(b, OP_BLEND, lanes_with_bit(b, indices, BLOCK), from_high, from_low);
    }
    const Lookup lookup = {
        build_with_const(b, OP_AND, indices, 2 * BLOCK - 1), build_const(b, BYTES, 0), {low, high}, 2};
    return has_lookup(b) ? build_lookup(b, &lookup) : look_up_in_memory(b, lookup.tables, 2, lookup.indices);
}

Ref expand_lookup(Builder *b, const Node *node) {
    switch (node->op) {
    case OP_PSHUFB: return node->type == BYTES ? expand_pshufb(b, node->args[0], node->args[1]) : NO_REF;
    case OP_PERMUTE: return expand_permute(b, node->args[0], node->args[1], node->args[2]);
    case OP_LOOKUP: return expand_table_lookup(b, node);
    default: return NO_REF;
    }
}

bool has_byte_shuffle(Builder *b) { return NATIVE(PSHUFB, BYTES) || NATIVE(PERMUTE, BYTES) || has_lookup(b); }

Ref look_up_nibbles(Builder *b, Ref table, Ref indices) {
    return has_lookup(b) ? build_lookup(b, &(Lookup){indices, build_const(b, BYTES, 0), {table}, 1})
                         : build_binary(b, OP_PSHUFB, table, indices);
}
