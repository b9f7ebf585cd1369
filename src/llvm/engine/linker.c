// Units may refer to each other in circles, so they are loaded in batches: first each gets its place in memory, and
// adds those that it needs to the batch; then all are linked.
#include "llvm/engine/linker.h"

#include "api/code.h"
#include "llvm/engine/image.h"
#include "llvm/engine/process.h"

#include <stdlib.h>

Binding *find_binding(const Library *library, const char *name) {
    return table_find(&library->bindings, key_of_text(name, strlen(name)));
}

static void unlist(Binding *binding) {
    if (binding && binding->is_listed) table_remove(&binding->unit->library->bindings, binding);
    if (binding) binding->is_listed = false;
}

Binding *bind_name(Unit *unit, const char *name) {
    Binding *binding = find_binding(unit->library, name);
    if (binding && binding->unit == unit) return binding;
    unlist(binding);
    binding = entry_create(key_of_text(name, strlen(name)), sizeof *binding);
    *binding = (Binding){.unit = unit, .is_listed = true};
    table_insert(&unit->library->bindings, binding);
    HEAP_PUSH(unit->bindings, binding);
    return binding;
}

char *linked_name(LLVMValueRef global) {
    char room[SYMBOL_NAME_ROOM];
    const Span name = symbol_name(global, room);
    const bool is_verbatim = name.length && name.chars[0] == '\1';
    return heap_copy(name.chars + is_verbatim, name.length - is_verbatim);
}

static bool is_shared_definition(LLVMValueRef global) {
    const LLVMLinkage linkage = as_global(global)->linkage;
    return !is_declaration(global) && !has_local_linkage(global) && linkage != LLVMAvailableExternallyLinkage &&
           linkage != LLVMAppendingLinkage;
}

static bool is_weak_definition(LLVMValueRef global) { return as_global(global)->linkage != LLVMExternalLinkage; }

bool may_rebind(const Binding *old, bool is_weak) {
    return !old || (old->is_weak && !is_weak && !old->unit->code && !old->unit->image.chars && !old->unit->batch);
}

static char *find_duplicate(const Library *library, LLVMModuleRef module) {
    char *message = NULL;
    FOR_EACH_GLOBAL(global, module) {
        if (message || !is_shared_definition(global) || is_weak_definition(global)) continue;
        char *name = linked_name(global);
        if (!may_rebind(find_binding(library, name), false))
            message = heap_format("duplicate definition of symbol '%s'", name);
        free(name);
    }
    return message;
}

char *bind_definitions(Unit *unit, LLVMModuleRef module, bool refuses_duplicates) {
    char *message = refuses_duplicates ? find_duplicate(unit->library, module) : NULL;
    if (message) return message;
    FOR_EACH_GLOBAL(global, module) {
        if (!is_shared_definition(global)) continue;
        char *name = linked_name(global);
        if (may_rebind(find_binding(unit->library, name), is_weak_definition(global))) {
            Binding *binding = bind_name(unit, name);
            binding->is_weak = is_weak_definition(global);
            binding->is_hidden = as_global(global)->visibility == LLVMHiddenVisibility;
        }
        free(name);
    }
    return NULL;
}

char *compile_unit(Unit *unit, LLVMModuleRef module, LLVMTargetMachineRef machine) {
    FOR_EACH_GLOBAL(global, module) {
        if (kind_of(global) > KIND_VARIABLE || !is_shared_definition(global) || !is_weak_definition(global)) continue;
        char *name = linked_name(global);
        const Binding *binding = find_binding(unit->library, name);
        free(name);
        if (!binding || binding->unit == unit) continue;
        as_global(global)->linkage = LLVMAvailableExternallyLinkage;
        as_global(global)->comdat = NULL;
    }
    return compile_graph(module, machine, PRODUCT_IMAGE, &unit->image);
}

void *address_in(const Unit *unit, const char *name) { return address_for_linking(unit->code, name); }

static void *address_of(const Binding *binding) {
    return binding->unit->code ? address_in(binding->unit, entry_of(binding)->key) : binding->address;
}

typedef struct {
    Unit *unit;
    Loaded loaded;
} Load;

typedef struct Batch {
    riffle_context *context;
    Arena arena;
    ARRAY(Load *) loads;
    char *message; // of a failure outside riffle
} Batch;

static void check(Batch *batch, char *message) {
    batch->message = message;
    if (message) fail(&batch->context->errors, ERROR_INVALID, NO_POSITION, "%s", message);
}

static void add_to_batch(Batch *batch, Unit *unit) {
    if (unit->is_loaded || unit->batch == batch) return;
    if (unit->batch) check(batch, heap_format("a callback needs a module that is waiting for that callback"));
    Load *load = ARENA_NEW(&batch->arena, Load, 1);
    *load = (Load){unit, {.context = batch->context, .exports_locals = true}};
    ARRAY_PUSH(&batch->arena, batch->loads, load);
    unit->batch = batch;
}

static void add_needs(Batch *batch, Library *library, Object *object) {
    for (SymbolId id = 0; id < object->module->symbols.count; id++) {
        const Symbol *symbol = symbol_at(object->module, id);
        if (symbol->is_defined || !object_definition(object, id)->is_used) continue;
        const char *name = linker_name(symbol);
        if (!find_binding(library, name) && strcmp(name, THREAD_LOCAL_HELPER) != 0)
            check(batch, library->generate(library, name, symbol->linkage == LINKAGE_WEAK));
        const Binding *binding = find_binding(library, name);
        if (binding) add_to_batch(batch, binding->unit);
    }
}

static void place(Batch *batch, Load *load) {
    Unit *unit = load->unit;
    if (!unit->image.chars && !unit->failure) unit->failure = unit->library->compile(unit);
    if (unit->failure) check(batch, heap_format("%s", unit->failure));
    load->loaded.object = restore_image((Span){unit->image.chars, (uint32_t)unit->image.size}, &batch->arena);
    const OwnMemory own = client_allotter(&unit->memory);
    place_code(&load->loaded, unit->memory.manager ? &own : NULL);
    unit->code = load->loaded.code;
    add_needs(batch, unit->library, load->loaded.object);
}

// The loader has a `__dso_handle` for each load, which must not be taken for one of the process's.
static void *resolve(void *library, const char *name) {
    const Binding *binding = find_binding(library, name);
    if (binding) return address_of(binding);
    return strcmp(name, "__dso_handle") == 0 ? NULL : process_symbol(name);
}

static bool try_load_batch(Batch *batch, Unit *first) {
    if (API_FAILED(batch->context)) return false;
    add_to_batch(batch, first);
    for (uint32_t i = 0; i < batch->loads.count; i++) place(batch, batch->loads.items[i]);
    riffle_on_symbol(batch->context, resolve, first->library);
    for (uint32_t i = 0; i < batch->loads.count; i++) link_code(&batch->loads.items[i]->loaded);
    for (uint32_t i = 0; i < batch->loads.count; i++)
        check(batch, finalize_client_memory(&batch->loads.items[i]->unit->memory));
    return true;
}

static void end_load(const Load *load, bool has_succeeded) {
    Unit *unit = load->unit;
    unit->batch = NULL;
    unit->is_loaded = has_succeeded;
    if (has_succeeded) {
        free(unit->image.chars);
        unit->image = (Bytes){0};
        return;
    }
    discard_code(load->loaded.code);
    release_near_variables(&unit->memory);
    unit->code = NULL;
}

char *load_unit(Unit *unit) {
    if (unit->is_loaded) return NULL;
    Batch batch = {.context = riffle_context_create()};
    if (!batch.context) fatal_error("out of memory");
    riffle_set_perf_map(batch.context, is_asked_for("RIFFLE_LLVM_PERF_MAP"));
    batch.arena.errors = &batch.context->errors;
    const bool has_succeeded = try_load_batch(&batch, unit);
    if (!has_succeeded && !batch.message) batch.message = heap_format("%s", batch.context->errors.message);
    for (uint32_t i = 0; i < batch.loads.count; i++) end_load(batch.loads.items[i], has_succeeded);
    arena_free(&batch.arena);
    riffle_context_free(batch.context);
    return batch.message;
}

char *look_up(Library *library, const char *name, bool is_weak, Binding **binding) {
    char *message = find_binding(library, name) ? NULL : library->generate(library, name, is_weak);
    *binding = message ? NULL : find_binding(library, name);
    if (*binding) message = load_unit((*binding)->unit);
    if (message) *binding = NULL;
    if (*binding) (*binding)->address = address_of(*binding);
    return message;
}

void unbind_unit(Unit *unit) {
    for (uint32_t i = 0; i < unit->bindings.count; i++) {
        unlist(unit->bindings.items[i]);
        entry_free(unit->bindings.items[i]);
    }
    unit->bindings.count = 0;
}

void release_unit(Unit *unit) {
    unbind_unit(unit);
    free((void *)unit->bindings.items);
    discard_code(unit->code);
    release_near_variables(&unit->memory);
    free(unit->image.chars);
    free(unit->failure);
}
