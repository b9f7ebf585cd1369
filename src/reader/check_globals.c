// Checks the symbols once the whole text is read: that each is declared, where aliases lead, and the size of the data.
#include "reader/parser.h"

static void resolve_alias(const Parser *p, Symbol *alias) {
    const Module *module = p->l.module;
    for (uint32_t steps = 0; symbol_at(module, alias->aliasee)->kind == SYMBOL_ALIAS; steps++) {
        const Symbol *next = symbol_at(module, alias->aliasee);
        if (steps == MAX_NESTING)
            fail(p->l.errors, ERROR_INVALID, alias->position,
                 "the aliases from '@%s' on form a cycle, or are more than %d", alias->name, MAX_NESTING);
        alias->alias_offset = (int64_t)((uint64_t)alias->alias_offset + (uint64_t)next->alias_offset);
        alias->aliasee = next->aliasee;
    }
    if (!symbol_at(module, alias->aliasee)->is_defined)
        fail(p->l.errors, ERROR_INVALID, alias->position, "the alias '@%s' must name a definition", alias->name);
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

void check_globals(Parser *p) {
    for (SymbolId id = 0; id < p->globals.count; id++) {
        const Global *global = global_at(p, id);
        const Symbol *symbol = symbol_at(p->l.module, id);
        if (global->is_named && !global->is_declared && !is_llvm_name(symbol->name))
            fail(p->l.errors, ERROR_INVALID, symbol->position, "use of undefined value '@%s'", symbol->name);
        if (global->must_be_thread_local && symbol->tls == TLS_NONE)
            fail(p->l.errors, ERROR_INVALID, symbol->position,
                 "'@%s' is used as a thread-local variable, but is not one", symbol->name);
    }
    for (SymbolId id = 0; id < p->globals.count; id++)
        if (symbol_at(p->l.module, id)->kind == SYMBOL_ALIAS) resolve_alias(p, symbol_at(p->l.module, id));
    drop_foreign_initializers(p->l.module);
}

void check_data_size(const Parser *p) {
    enum { SPARE_BYTES = 256 << 20 };
    uint64_t bytes = 0;
    for (SymbolId id = 0; id < p->globals.count; id++) {
        const Symbol *symbol = symbol_at(p->l.module, id);
        if (!symbol->is_defined) continue;
        const bool is_stored = symbol->data.count || (symbol->section && !strstr(symbol->section, "bss"));
        bytes += symbol->alignment + (is_stored ? symbol->size : 0);
        if (bytes > SPARE_BYTES + (uint64_t)(p->lex.end - p->lex.text))
            fail(p->l.errors, ERROR_LIMIT, symbol->position,
                 "with '@%s', data and padding are past the limit of 256 MiB more than the text", symbol->name);
    }
}
