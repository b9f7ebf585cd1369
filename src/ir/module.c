// Creates modules, and adds their symbols and signatures.
#include "ir/module.h"

#include "base/order.h"

Module *module_create(Arena *arena, DataLayout layout) {
    Module *module = ARENA_NEW(arena, Module, 1);
    *module = (Module){.arena = arena, .layout = layout};
    return module;
}

Module *module_fork(const Module *original, Arena *arena) {
    Module *fork = arena_copy(arena, original, sizeof *original);
    fork->arena = arena;
    fork->inherited_symbols = fork->symbols.capacity = original->symbols.count;
    fork->signatures.capacity = original->signatures.count;
    fork->names = interner_borrow(&original->names);
    fork->pool = interner_borrow(&original->pool);
    return fork;
}

SymbolId module_symbol(Module *module, const char *name, size_t length) {
    const SymbolId known = module->names.is_borrowed ? interner_find(&module->names, name, length) : NOT_INTERNED;
    if (known != NOT_INTERNED) return known;
    // Reserved first, so that running out of memory cannot leave a name without its symbol.
    ARRAY_RESERVE(module->arena, module->symbols, 1U);
    const SymbolId id = intern(&module->names, module->arena, name, length);
    if (id == module->symbols.count)
        ARRAY_PUSH(
            module->arena, module->symbols,
            (Symbol){.name = interned(&module->names, id)->bytes, .position = NO_POSITION, .aliasee = NO_SYMBOL});
    return id;
}

SymbolId module_runtime_symbol(Module *module, const char *name) {
    const size_t length = strlen(name);
    SymbolId id = module_symbol(module, name, length);
    // With the zero byte in its key, a second symbol can have the same name.
    if (symbol_at(module, id)->linkage == LINKAGE_PRIVATE) id = module_symbol(module, name, length + 1);
    if (id >= module->inherited_symbols) symbol_at(module, id)->is_runtime = true;
    return id;
}

SignatureId module_add_signature(Module *module, const Signature *signature) {
    Signature copy = *signature;
    copy.params = arena_copy(module->arena, signature->params, signature->param_count * sizeof(Param));
    copy.results = arena_copy(module->arena, signature->results, signature->result_count * sizeof(Param));
    ARRAY_PUSH(module->arena, module->signatures, copy);
    return module->signatures.count - 1;
}

// Ranges of these are tested, or one is counted from another.
ASSERT_IN_A_ROW(LINKAGE_EXTERNAL, LINKAGE_WEAK, LINKAGE_COMMON, LINKAGE_INTERNAL, LINKAGE_PRIVATE);
ASSERT_IN_A_ROW(TLS_NONE, TLS_GENERAL_DYNAMIC, TLS_LOCAL_DYNAMIC, TLS_INITIAL_EXEC, TLS_LOCAL_EXEC);
