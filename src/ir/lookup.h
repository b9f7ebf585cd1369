// Builds and reads OP_LOOKUP.
#pragma once

#include "ir/builder.h"

enum { MAX_LOOKUP_TABLES = 4 };

typedef struct {
    Ref indices, fallback;
    Ref tables[MAX_LOOKUP_TABLES];
    uint32_t count;
} Lookup;

static inline Lookup lookup_of(const Function *fn, const Node *node) {
    const List list = node_list(fn, node);
    Lookup lookup = {node->args[0], list.items[0], {NO_REF}, list.count - 1};
    memcpy(lookup.tables, list.items + 1, lookup.count * sizeof(Ref));
    return lookup;
}

static inline Ref build_lookup(Builder *b, const Lookup *lookup) {
    Ref items[1 + MAX_LOOKUP_TABLES] = {lookup->fallback};
    memcpy(items + 1, lookup->tables, lookup->count * sizeof(Ref));
    const ListId list = function_add_list(b->fn, items, 1 + lookup->count);
    return build_node(b, OP_LOOKUP, 0, type_of(b->fn, lookup->indices), lookup->indices, list, lookup->count);
}
