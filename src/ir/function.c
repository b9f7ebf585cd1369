// Creates functions and grows their tables.
#include "ir/module.h"

#include <stdarg.h>
#include <stdio.h>

Function *function_create(Module *module, Arena *arena, SymbolId symbol, SignatureId signature) {
    Function *fn = ARENA_NEW(arena, Function, 1);
    *fn =
        (Function){.module = module, .arena = arena, .symbol = symbol, .signature = signature, .position = NO_POSITION};
    ARRAY_PUSH(arena, fn->nodes, (Node){.op = OP_NONE});
    ARRAY_PUSH(arena, fn->lists, 0);
    return fn;
}

#define COPY_ARRAY(arena, array, spare)                                                                                \
    ((array).capacity = 0,                                                                                             \
     (array).items = array_grow(arena, (array).items, (array).count, &(array).capacity, spare, sizeof *(array).items))

Function *function_copy(const Function *fn, Arena *arena, uint32_t spare_nodes) {
    Function *copy = arena_copy(arena, fn, sizeof *fn);
    copy->arena = arena;
    copy->uses = NULL;
    COPY_ARRAY(arena, copy->nodes, spare_nodes);
    COPY_ARRAY(arena, copy->blocks, 0);
    COPY_ARRAY(arena, copy->lists, 0);
    COPY_ARRAY(arena, copy->slots, 0);
    if (fn->locations.count) COPY_ARRAY(arena, copy->locations, 0);
    return copy;
}

void function_locate(Function *fn, Ref first, DebugId location) {
    IndexArray *locations = &fn->locations;
    ARRAY_RESERVE(fn->arena, *locations, fn->nodes.count - locations->count);
    for (; locations->count < fn->nodes.count; locations->count++)
        locations->items[locations->count] = locations->count < first ? 0 : location;
}

BlockId function_add_block(Function *fn) {
    ARRAY_PUSH(fn->arena, fn->blocks, (Block){NO_REF, NO_REF});
    return fn->blocks.count - 1;
}

uint32_t function_add_slot(Function *fn, uint32_t size, uint32_t alignment) {
    ARRAY_PUSH(fn->arena, fn->slots, (StackSlot){.size = size, .alignment = alignment});
    return fn->slots.count - 1;
}

ListId function_add_list(Function *fn, const uint32_t *items, uint32_t count) {
    if (!count) return EMPTY_LIST;
    ARRAY_RESERVE(fn->arena, fn->lists, (size_t)count + 1);
    const ListId list = fn->lists.count;
    fn->lists.items[list] = count;
    memcpy(fn->lists.items + list + 1, items, count * sizeof *items);
    fn->lists.count += count + 1;
    return list;
}

_Noreturn void function_fail(const Function *fn, ErrorKind kind, const char *format, ...) {
    char cause[ERROR_MESSAGE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    fail(fn->arena->errors, kind, fn->position, "in function '%.100s': %s", symbol_at(fn->module, fn->symbol)->name,
         cause);
}
