// Names and declares symbols, and takes their addresses.
#include "lowering/module_state.h"

static inline SymbolId find_symbol(Lowering *l, Span name, Position position) {
    const SymbolId id = module_symbol(l->module, name.chars, name.length);
    while (l->whole->globals.count <= id) ARRAY_PUSH(l->module->arena, l->whole->globals, (Global){0});
    Global *global = global_at(l, id);
    if (!global->is_named) symbol_at(l->module, id)->position = position;
    global->is_named = true;
    return id;
}

SymbolId llvm_symbol(Lowering *l, Span name, Position position) {
    // A leading \01 asks that the name not be mangled, and in ELF none is.
    if (name.length > 1 && name.chars[0] == '\1') name = (Span){name.chars + 1, name.length - 1};
    const SymbolId id = find_symbol(l, name, position);
    global_at(l, id)->needs_declaration = true;
    return id;
}

SymbolId llvm_implicit_symbol(Lowering *l, Span name) { return find_symbol(l, name, NO_POSITION); }

SymbolId add_private_symbol(Lowering *l, SymbolKind kind, const char *purpose) {
    Text name = {l->scratch, {0}};
    text_format(&name, "llvm.%s.%u", purpose, l->module->symbols.count);
    const SymbolId id = find_symbol(l, (Span){name.chars.items, name.chars.count + 1}, l->position); // with its zero
    symbol_at(l->module, id)->kind = kind;
    symbol_at(l->module, id)->linkage = LINKAGE_PRIVATE;
    return id;
}

void llvm_declare(Lowering *l, SymbolId id, const Declaration *declaration) {
    Symbol *symbol = symbol_at(l->module, id);
    Global *global = global_at(l, id);
    if (declaration->may_follow_declaration ? symbol->is_defined || global->has_body : global->is_declared)
        lowering_fail(l, ERROR_INVALID, "redefinition of '@%s'", symbol->name);
    if (symbol->tls != TLS_NONE && declaration->tls == TLS_NONE)
        lowering_fail(l, ERROR_INVALID, "'@%s' is declared thread-local", symbol->name);
    if (declaration->tls != TLS_NONE && declaration->kind == SYMBOL_FUNCTION)
        lowering_fail(l, ERROR_INVALID, "a function cannot be thread-local");
    if (declaration->tls != TLS_NONE && global->is_named_directly)
        lowering_fail(l, ERROR_UNSUPPORTED, "the thread-local '@%s' must be declared before its address is used",
                      symbol->name);
    if (declaration->linkage == LINKAGE_PRIVATE && symbol->is_runtime)
        lowering_fail(l, ERROR_UNSUPPORTED,
                      "the private '@%s' must come before the intrinsic that calls the library's '%s'", symbol->name,
                      symbol->name);
    global->is_declared = true;
    global->linkage = (uint8_t)declaration->linkage;
    symbol->position = l->position;
    symbol->kind = declaration->kind;
    symbol->linkage = declaration->linkage > LINKAGE_PRIVATE ? LINKAGE_EXTERNAL : (Linkage)declaration->linkage;
    symbol->visibility = declaration->visibility;
    symbol->tls = declaration->tls;
    symbol->is_dso_local = declaration->is_dso_local;
    symbol->is_constant = declaration->is_constant;
}

LlvmValue llvm_take_address(Lowering *l, SymbolId id, Position position) {
    if (is_llvm_name(symbol_at(l->module, id)->name))
        fail(l->errors, ERROR_INVALID, position, "an intrinsic has no address");
    global_at(l, id)->is_named_directly = true;
    return llvm_symbol_address(l, id);
}

LlvmValue llvm_take_thread_local_address(Lowering *l, SymbolId id) {
    global_at(l, id)->must_be_thread_local = true;
    return llvm_thread_local_address(l, id);
}

static const char *keep_name(const Lowering *l, Span name, Position position) {
    if (memchr(name.chars, '\0', name.length))
        fail(l->errors, ERROR_INVALID, position, "a name cannot hold a zero byte");
    return arena_copy(l->module->arena, name.chars, name.length);
}

void llvm_set_section(Lowering *l, SymbolId id, Span name, Position position) {
    Symbol *symbol = symbol_at(l->module, id);
    const bool is_ignored = !name.length || (symbol->kind == SYMBOL_FUNCTION && span_is(name, METADATA_SECTION));
    symbol->section = is_ignored ? NULL : keep_name(l, name, position);
}

// An ELF linker keeps the first copy, which will do wherever all are promised to be alike.
void llvm_define_comdat(Lowering *l, Span name, ComdatKind kind, Position position) {
    if (kind == COMDAT_LARGEST)
        fail(l->errors, ERROR_UNSUPPORTED, position, "'comdat largest' is not supported: ELF has no such thing");
    if (kind == COMDAT_NO_DEDUPLICATE) intern(&l->module->plain_groups, l->module->arena, name.chars, name.length);
}

void llvm_set_comdat(Lowering *l, SymbolId id, Span name, Position position) {
    Symbol *symbol = symbol_at(l->module, id);
    symbol->comdat = span_is(name, symbol->name) ? symbol->name : keep_name(l, name, position);
}
