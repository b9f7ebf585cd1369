// ORC's dylibs: their absolute symbols, their generators, and looking names up in them.
#include "llvm/engine/orc.h"
#include "llvm/engine/process.h"

#include <dlfcn.h>

// Absolute symbols, before they are defined. It holds a reference to each name.
struct LLVMOrcOpaqueMaterializationUnit {
    size_t count;
    LLVMOrcCSymbolMapPair symbols[];
};

static Unit *add_addresses(LLVMOrcJITDylibRef dylib) {
    Unit *unit = &add_unit(default_tracker(dylib))->unit;
    unit->is_loaded = true;
    return unit;
}

static void search_library(LLVMOrcJITDylibRef dylib, LLVMOrcDefinitionGeneratorRef generator,
                           LLVMOrcSymbolStringPoolEntryRef entry) {
    const char *name = entry_text(entry);
    if (generator->filter && !generator->filter(generator->user, entry)) return;
    void *address = generator->library ? dlsym(generator->library, name) : process_symbol(name);
    if (address) bind_name(add_addresses(dylib), name)->address = address;
}

static char *ask_client(LLVMOrcJITDylibRef dylib, LLVMOrcDefinitionGeneratorRef generator,
                        LLVMOrcCLookupSetElement wanted) {
    LLVMOrcLookupStateRef state = (LLVMOrcLookupStateRef)&wanted;
    LLVMErrorRef error = generator->generate(generator, generator->user, &state, LLVMOrcLookupKindStatic, dylib,
                                             LLVMOrcJITDylibLookupFlagsMatchAllSymbols, &wanted, 1);
    if (!state && !error) return heap_format("a generator that suspends a lookup is not supported");
    return as_message(error);
}

static char *generate(Library *library, const char *name, bool is_weak) {
    LLVMOrcJITDylibRef dylib = (LLVMOrcJITDylibRef)library;
    const LLVMOrcCLookupSetElement wanted = {pool_intern(&dylib->session->pool, name),
                                             is_weak ? LLVMOrcSymbolLookupFlagsWeaklyReferencedSymbol
                                                     : LLVMOrcSymbolLookupFlagsRequiredSymbol};
    char *message = NULL;
    for (uint32_t i = 0; i < dylib->generators.count && !message && !find_binding(library, name); i++) {
        LLVMOrcDefinitionGeneratorRef generator = dylib->generators.items[i];
        if (generator->generate)
            message = ask_client(dylib, generator, wanted);
        else
            search_library(dylib, generator, wanted.Name);
    }
    pool_release(wanted.Name);
    return message;
}

LLVMOrcJITDylibRef dylib_create(LLVMOrcExecutionSessionRef session, const char *name) {
    LLVMOrcJITDylibRef dylib = heap_allocate(sizeof *dylib);
    dylib->library = (Library){.compile = compile_orc_unit, .generate = generate};
    dylib->session = session;
    dylib->name = heap_format("%s", name);
    lock_session(session);
    HEAP_PUSH(session->dylibs, dylib);
    unlock_session(session);
    return dylib;
}

void LLVMOrcDisposeDefinitionGenerator(LLVMOrcDefinitionGeneratorRef generator) {
    if (generator && generator->dispose) generator->dispose(generator->user);
    free(generator);
}

void dylib_free(LLVMOrcJITDylibRef dylib) {
    clear_dylib(dylib);
    for (uint32_t i = 0; i < dylib->generators.count; i++)
        LLVMOrcDisposeDefinitionGenerator(dylib->generators.items[i]);
    table_free(&dylib->library.bindings, NULL);
    free((void *)dylib->generators.items);
    free(dylib->name);
    free(dylib);
}

LLVMOrcJITDylibRef LLVMOrcExecutionSessionCreateBareJITDylib(LLVMOrcExecutionSessionRef session, const char *name) {
    return dylib_create(session, name);
}

LLVMErrorRef LLVMOrcExecutionSessionCreateJITDylib(LLVMOrcExecutionSessionRef session, LLVMOrcJITDylibRef *dylib,
                                                   const char *name) {
    *dylib = dylib_create(session, name);
    return NULL;
}

LLVMOrcJITDylibRef LLVMOrcExecutionSessionGetJITDylibByName(LLVMOrcExecutionSessionRef session, const char *name) {
    LLVMOrcJITDylibRef found = NULL;
    lock_session(session);
    for (uint32_t i = 0; i < session->dylibs.count && !found; i++)
        if (strcmp(session->dylibs.items[i]->name, name) == 0) found = session->dylibs.items[i];
    unlock_session(session);
    return found;
}

LLVMOrcMaterializationUnitRef LLVMOrcAbsoluteSymbols(LLVMOrcCSymbolMapPair *symbols, size_t count) {
    LLVMOrcMaterializationUnitRef unit = heap_allocate(sizeof *unit + count * sizeof *symbols);
    unit->count = count;
    if (count) memcpy(unit->symbols, symbols, count * sizeof *symbols);
    return unit;
}

void LLVMOrcDisposeMaterializationUnit(LLVMOrcMaterializationUnitRef unit) {
    for (size_t i = 0; unit && i < unit->count; i++) pool_release(unit->symbols[i].Name);
    free(unit);
}

static bool has_flag(const LLVMOrcCSymbolMapPair *symbol, unsigned flag) {
    return symbol->Sym.Flags.GenericFlags & flag;
}

static char *define(LLVMOrcJITDylibRef dylib, const LLVMOrcCSymbolMapPair *symbols, size_t count) {
    for (const LLVMOrcCSymbolMapPair *symbol = symbols; symbol < symbols + count; symbol++)
        if (!has_flag(symbol, LLVMJITSymbolGenericFlagsWeak) &&
            !may_rebind(find_binding(&dylib->library, entry_text(symbol->Name)), false))
            return heap_format("duplicate definition of symbol '%s'", entry_text(symbol->Name));
    Unit *unit = add_addresses(dylib);
    for (const LLVMOrcCSymbolMapPair *symbol = symbols; symbol < symbols + count; symbol++) {
        const bool is_weak = has_flag(symbol, LLVMJITSymbolGenericFlagsWeak);
        if (!may_rebind(find_binding(&dylib->library, entry_text(symbol->Name)), is_weak)) continue;
        Binding *binding = bind_name(unit, entry_text(symbol->Name));
        binding->address = (void *)(uintptr_t)symbol->Sym.Address; // NOLINT(performance-no-int-to-ptr)
        binding->is_weak = is_weak;
        binding->is_hidden = !has_flag(symbol, LLVMJITSymbolGenericFlagsExported);
    }
    return NULL;
}

// After a failure the unit is still the caller's.
LLVMErrorRef LLVMOrcJITDylibDefine(LLVMOrcJITDylibRef dylib, LLVMOrcMaterializationUnitRef unit) {
    lock_session(dylib->session);
    char *message = define(dylib, unit->symbols, unit->count);
    unlock_session(dylib->session);
    if (!message) LLVMOrcDisposeMaterializationUnit(unit);
    return as_error(message);
}

void LLVMOrcJITDylibAddGenerator(LLVMOrcJITDylibRef dylib, LLVMOrcDefinitionGeneratorRef generator) {
    lock_session(dylib->session);
    HEAP_PUSH(dylib->generators, generator);
    unlock_session(dylib->session);
}

LLVMOrcDefinitionGeneratorRef
LLVMOrcCreateCustomCAPIDefinitionGenerator(LLVMOrcCAPIDefinitionGeneratorTryToGenerateFunction function, void *user,
                                           LLVMOrcDisposeCAPIDefinitionGeneratorFunction dispose) {
    LLVMOrcDefinitionGeneratorRef generator = heap_allocate(sizeof *generator);
    *generator = (struct LLVMOrcOpaqueDefinitionGenerator){.generate = function, .dispose = dispose, .user = user};
    return generator;
}

LLVMErrorRef LLVMOrcCreateDynamicLibrarySearchGeneratorForPath(LLVMOrcDefinitionGeneratorRef *generator,
                                                               const char *path, char prefix,
                                                               LLVMOrcSymbolPredicate filter, void *user) {
    *generator = NULL;
    if (prefix) return as_error(heap_format("symbols have no prefix in ELF"));
    void *library = path ? dlopen(path, RTLD_LAZY | RTLD_GLOBAL) : NULL;
    if (path && !library) return as_error(heap_format("%s", dlerror()));
    *generator = LLVMOrcCreateCustomCAPIDefinitionGenerator(NULL, user, NULL);
    (*generator)->filter = filter;
    (*generator)->library = library;
    return NULL;
}

LLVMErrorRef LLVMOrcCreateDynamicLibrarySearchGeneratorForProcess(LLVMOrcDefinitionGeneratorRef *generator, char prefix,
                                                                  LLVMOrcSymbolPredicate filter, void *user) {
    return LLVMOrcCreateDynamicLibrarySearchGeneratorForPath(generator, NULL, prefix, filter, user);
}

// Adds to `found`, unless the name is weak and missing.
static char *search(const LLVMOrcCJITDylibSearchOrderElement *order, size_t length, LLVMOrcCLookupSetElement wanted,
                    LLVMOrcCSymbolMapPair **found) {
    const bool is_weak = wanted.LookupFlags == LLVMOrcSymbolLookupFlagsWeaklyReferencedSymbol;
    for (size_t i = 0; i < length; i++) {
        Binding *binding = NULL;
        char *message = look_up(&order[i].JD->library, entry_text(wanted.Name), is_weak, &binding);
        if (message) return message;
        if (!binding || (binding->is_hidden && order[i].JDLookupFlags != LLVMOrcJITDylibLookupFlagsMatchAllSymbols))
            continue;
        const unsigned flags = (binding->is_hidden ? 0 : LLVMJITSymbolGenericFlagsExported) |
                               (binding->is_weak ? LLVMJITSymbolGenericFlagsWeak : 0);
        *(*found)++ = (LLVMOrcCSymbolMapPair){wanted.Name, {(uintptr_t)binding->address, {(uint8_t)flags, 0}}};
        return NULL;
    }
    return is_weak ? NULL : heap_format("Symbols not found: [ %s ]", entry_text(wanted.Name));
}

void LLVMOrcExecutionSessionLookup(LLVMOrcExecutionSessionRef session, LLVMOrcLookupKind kind,
                                   LLVMOrcCJITDylibSearchOrderElement *order, size_t length,
                                   LLVMOrcCLookupSetElement *names, size_t count,
                                   LLVMOrcExecutionSessionLookupHandleResultFunction handle, void *user) {
    (void)kind;
    LLVMOrcCSymbolMapPair *found = heap_allocate(count * sizeof *found), *end = found;
    char *message = NULL;
    lock_session(session);
    for (size_t i = 0; i < count && !message; i++) message = search(order, length, names[i], &end);
    unlock_session(session);
    handle(as_error(message), message ? NULL : found, message ? 0 : (size_t)(end - found), user);
    free(found);
}
