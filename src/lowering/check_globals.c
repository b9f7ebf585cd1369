// Checks the symbols once all are there: that each is declared, where aliases lead, and the size of the data.
#include "lowering/module_state.h"

static void resolve_alias(const Lowering *l, Symbol *alias) {
    const Module *module = l->module;
    for (uint32_t steps = 0; symbol_at(module, alias->aliasee)->kind == SYMBOL_ALIAS; steps++) {
        const Symbol *next = symbol_at(module, alias->aliasee);
        if (steps == MAX_NESTING)
            fail(l->errors, ERROR_INVALID, alias->position,
                 "the aliases from '@%s' on form a cycle, or are more than %d", alias->name, MAX_NESTING);
        alias->alias_offset = (int64_t)((uint64_t)alias->alias_offset + (uint64_t)next->alias_offset);
        alias->aliasee = next->aliasee;
        if (alias->is_ifunc && next->is_ifunc)
            fail(l->errors, ERROR_INVALID, alias->position, "the resolver of '@%s' cannot be an ifunc", alias->name);
        alias->is_ifunc |= next->is_ifunc;
    }
    if (!symbol_at(module, alias->aliasee)->is_defined || symbol_at(module, alias->aliasee)->kind == SYMBOL_LABEL)
        fail(l->errors, ERROR_INVALID, alias->position, "the alias '@%s' must name a definition", alias->name);
    if (alias->is_ifunc && (alias->alias_offset || alias->tls || !symbol_at(module, alias->aliasee)->function))
        fail(l->errors, ERROR_INVALID, alias->position, "the ifunc '@%s' must name a function", alias->name);
}

// A key that is only declared belongs to another module, which runs the initializer.
static void drop_foreign_initializers(Module *module) {
    uint32_t kept = 0;
    for (uint32_t i = 0; i < module->initializers.count; i++) {
        const Initializer initializer = module->initializers.items[i];
        if (initializer.key == NO_SYMBOL || symbol_at(module, initializer.key)->is_defined)
            module->initializers.items[kept++] = initializer;
    }
    module->initializers.count = kept;
}

void check_globals(const Lowering *l) {
    for (SymbolId id = 0; id < l->whole->globals.count; id++) {
        const Global *global = global_at(l, id);
        const Symbol *symbol = symbol_at(l->module, id);
        if (global->needs_declaration && !global->is_declared && !is_llvm_name(symbol->name))
            fail(l->errors, ERROR_INVALID, symbol->position, "use of undefined value '@%s'", symbol->name);
        if (symbol->kind == SYMBOL_LABEL && !symbol->is_defined)
            fail(l->errors, ERROR_INVALID, symbol->position, "'blockaddress' needs '@%s' to be a function with a body",
                 symbol_at(l->module, symbol->aliasee)->name);
        if (global->must_be_thread_local && symbol->tls == TLS_NONE)
            fail(l->errors, ERROR_INVALID, symbol->position, "'@%s' is used as a thread-local variable, but is not one",
                 symbol->name);
    }
    for (SymbolId id = 0; id < l->whole->globals.count; id++)
        if (symbol_at(l->module, id)->kind == SYMBOL_ALIAS) resolve_alias(l, symbol_at(l->module, id));
    drop_foreign_initializers(l->module);
}

// Refuses a module whose object would be huge, before any memory is spent on that.
void check_data_size(const Lowering *l) {
    enum { SPARE_BYTES = 256 << 20 };
    if (l->reached == NO_POSITION) return;
    uint64_t bytes = 0;
    for (SymbolId id = 0; id < l->whole->globals.count; id++) {
        const Symbol *symbol = symbol_at(l->module, id);
        if (!symbol->is_defined) continue;
        const bool is_stored = symbol->data.count || (symbol->section && !strstr(symbol->section, "bss"));
        bytes += symbol->alignment + (is_stored ? symbol->size : 0);
        if (bytes > SPARE_BYTES + (uint64_t)l->reached)
            fail(l->errors, ERROR_LIMIT, symbol->position,
                 "with '@%s', data and padding are past the limit of 256 MiB more than the text", symbol->name);
    }
}
