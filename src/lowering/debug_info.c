// Collects the nodes of debug information, and follows each location to its function and file. As with llc, what is
// malformed is left out, and the code is compiled all the same.
#include "lowering/module_state.h"

enum { DEEPEST_INLINING = 1000 };

DebugId llvm_new_debug_node(Lowering *l) {
    Module *module = l->module;
    if (!module->debug.count) ARRAY_PUSH(module->arena, module->debug, (DebugNode){0});
    ARRAY_PUSH(module->arena, module->debug, (DebugNode){0});
    return module->debug.count - 1;
}

void llvm_describe_debug_node(Lowering *l, DebugId id, const DebugNode *node) { l->module->debug.items[id] = *node; }

const char *llvm_keep_debug_string(Lowering *l, Span string) {
    return string.length && string.chars[0] ? arena_copy(l->module->arena, string.chars, string.length) : NULL;
}

static bool is_named_file(const DebugNode *node) { return node->kind == DEBUG_FILE && node->name; }

// Makes the function the scope of this block and those around it. Each is first cut off, so that a ring ends.
static void settle_block(Lowering *l, DebugId id, IndexArray *path) {
    DebugNode *nodes = l->module->debug.items;
    for (path->count = 0; nodes[id].kind == DEBUG_BLOCK;) {
        ARRAY_PUSH(l->scratch, *path, id);
        const DebugId outer = nodes[id].scope;
        nodes[id].scope = 0;
        id = outer;
    }
    for (uint32_t i = 0; i < path->count; i++) nodes[path->items[i]].scope = id;
}

static void settle_scope(const DebugNode *nodes, DebugNode *location) {
    const DebugNode *scope = &nodes[location->scope];
    if (scope->kind == DEBUG_BLOCK) location->scope = scope->scope;
    const DebugNode *function = &nodes[location->scope], *unit = &nodes[function->unit];
    location->file = is_named_file(&nodes[scope->file]) ? scope->file : function->file;
    if (function->kind != DEBUG_FUNCTION || !is_named_file(&nodes[function->file]) || unit->kind != DEBUG_UNIT ||
        unit->is_silent || !is_named_file(&nodes[unit->file]))
        location->kind = DEBUG_OTHER;
}

// A depth counts from 1. A location on the path has one that is too great for now, so that a ring is dropped.
static void check_inlining(Lowering *l, DebugId id, uint32_t *depths, IndexArray *path) {
    DebugNode *nodes = l->module->debug.items;
    for (path->count = 0; nodes[id].kind == DEBUG_LOCATION && !depths[id]; id = nodes[id].inlined_at) {
        ARRAY_PUSH(l->scratch, *path, id);
        depths[id] = DEEPEST_INLINING;
    }
    uint32_t depth = id && nodes[id].kind != DEBUG_LOCATION ? DEEPEST_INLINING : depths[id];
    while (path->count) {
        id = path->items[--path->count];
        depths[id] = ++depth;
        if (depth > DEEPEST_INLINING) nodes[id].kind = DEBUG_OTHER;
    }
}

static void drop_lost_locations(const Module *module, Function *fn) {
    bool has_any = false;
    for (DebugId *id = fn->locations.items; id < fn->locations.items + fn->locations.count; id++) {
        if (debug_at(module, *id)->kind != DEBUG_LOCATION || !debug_at(module, *id)->line) *id = 0;
        has_any |= *id != 0;
    }
    if (!has_any) fn->locations = (IndexArray){0};
}

void settle_debug_info(Lowering *l) {
    const Module *module = l->module;
    DebugNode *nodes = module->debug.items;
    const uint32_t first = l->whole->settled_debug_nodes, count = module->debug.count;
    uint32_t *depths = ARENA_ZEROED(l->scratch, uint32_t, count);
    IndexArray path = {0};
    for (DebugId id = first; id < count; id++) settle_block(l, id, &path);
    for (DebugId id = first; id < count; id++)
        if (nodes[id].kind == DEBUG_LOCATION) settle_scope(nodes, &nodes[id]);
    for (DebugId id = first; id < count; id++) check_inlining(l, id, depths, &path);
    for (uint32_t i = l->whole->first_definition; i < module->definitions.count; i++) {
        Function *fn = symbol_at(module, module->definitions.items[i])->function;
        if (fn->locations.count) drop_lost_locations(module, fn);
    }
    l->whole->settled_debug_nodes = count;
}
