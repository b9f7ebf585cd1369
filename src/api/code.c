// The JIT: compiles a module into this process, and keeps what the loaded code needs once the module is gone.
#include "api/code.h"

#include "api/floats.h"
#include "api/pipeline.h"
#include "output/elf_file.h"
#include "output/jit/perf.h"
#include "output/jit/thread_locals.h"

#include <stdlib.h>

typedef struct {
    const char *name;
    void *address;
    bool is_function;
    void *first_value; // of the thread-local that it lies in, or null
} Export;

// The C library runs the destructors that were given to __cxa_atexit with this handle, and forgets them.
void run_exit_functions(void *handle) __asm__("__cxa_finalize");
extern char **environ;

// The C library calls constructors with main's arguments.
typedef void Constructor(int count, char **arguments, char **environment);

typedef struct {
    void *function;
    bool is_destructor;
} LoadedInitializer;

struct riffle_code {
    Allotment memory;
    Export *exports; // by name; the names follow in the same allocation
    uint32_t export_count;
    LoadedInitializer *initializers; // in the order that constructors run
    uint32_t initializer_count;
    bool is_dso_handle; // the code knows this struct's address as __dso_handle
    Debugger debugger;
    void *debug_image, *debug_token;
};

static void *allocate(const Loaded *loaded, size_t size) {
    void *memory = malloc(size + 1);
    if (!memory) fail(loaded->object->arena->errors, ERROR_OUT_OF_MEMORY, NO_POSITION, "out of memory");
    return memory;
}

static void *pointer_to(const Loaded *loaded, Location location) {
    return loaded_pointer(&loaded->code->memory, section_addresses(loaded->loader)[location.section] + location.offset);
}

static void *find_symbol(const void *finder, const char *name) {
    const Loaded *loaded = finder;
    const riffle_context *context = loaded->context;
    void *address = context->resolve ? context->resolve(context->resolver_user, name) : NULL;
    if (address) return address;
    if (strcmp(name, "__dso_handle") != 0) return find_host_symbol(name);
    loaded->code->is_dso_handle = true;
    return loaded->code;
}

static bool is_exported(const Loaded *loaded, const Symbol *symbol) {
    return symbol->is_defined && (symbol->linkage < LINKAGE_INTERNAL || loaded->exports_locals);
}

static int compare_exports(const void *a, const void *b) {
    return strcmp(((const Export *)a)->name, ((const Export *)b)->name);
}

static void keep_exports(const Loaded *loaded) {
    const Module *module = loaded->object->module;
    riffle_code *code = loaded->code;
    size_t count = 0, name_bytes = 0;
    for (SymbolId id = 0; id < module->symbols.count; id++) {
        if (!is_exported(loaded, symbol_at(module, id))) continue;
        count++;
        name_bytes += strlen(linker_name(symbol_at(module, id))) + 1;
    }
    code->exports = allocate(loaded, count * sizeof(Export) + name_bytes);
    char *names = (char *)(code->exports + count);
    for (SymbolId id = 0; id < module->symbols.count; id++) {
        if (!is_exported(loaded, symbol_at(module, id))) continue;
        const Definition *definition = object_definition(loaded->object, id);
        const Symbol *symbol = symbol_at(module, id);
        const SymbolId whole = symbol->kind == SYMBOL_ALIAS ? symbol->aliasee : id;
        code->exports[code->export_count++] = (Export){
            names, pointer_to(loaded, definition->location), definition->code.section != NO_SECTION,
            symbol_at(module, whole)->tls ? pointer_to(loaded, object_definition(loaded->object, whole)->location)
                                          : NULL};
        names = stpcpy(names, linker_name(symbol_at(module, id))) + 1;
    }
    qsort(code->exports, count, sizeof(Export), compare_exports);
}

static Export *find_export(const riffle_code *code, const char *name) {
    if (!code || !name) return NULL;
    return bsearch(&(Export){.name = name}, code->exports, code->export_count, sizeof(Export), compare_exports);
}

static void export_choices(const Loaded *loaded) {
    const Module *module = loaded->object->module;
    for (SymbolId id = 0; id < module->symbols.count; id++)
        if (symbol_at(module, id)->is_ifunc && is_exported(loaded, symbol_at(module, id)))
            find_export(loaded->code, linker_name(symbol_at(module, id)))->address = ifunc_choice(loaded->loader, id);
}

// As linkers order them: .preinit_array, then by the priority that ends the name, then those with none.
static uint64_t initializer_rank(const Section *section) {
    if (section->kind == SECTION_FIRST_CONSTRUCTORS) return 0;
    const char *dot = strchr(section->name + 1, '.');
    return 1 + (dot ? min_u32((uint32_t)strtoul(dot + 1, NULL, 10), DEFAULT_PRIORITY) : DEFAULT_PRIORITY + 1);
}

// They are read from the loaded sections, where the module's own variables may stand too. Returns their number.
static uint32_t keep_initializers(const Loaded *loaded) {
    const Object *object = loaded->object;
    ARRAY(uint64_t) keys = {0};
    size_t room = 0;
    for (SectionId id = 1; id < object->sections.count; id++) {
        const Section *section = section_at(object, id);
        if (section->kind != SECTION_CONSTRUCTORS && section->kind != SECTION_DESTRUCTORS &&
            section->kind != SECTION_FIRST_CONSTRUCTORS)
            continue;
        ARRAY_PUSH(object->arena, keys, initializer_rank(section) << 32 | id);
        room += section->bytes.count / sizeof(void *);
    }
    if (!room) return 0;
    sort_keys(keys.items, keys.count);
    LoadedInitializer *kept = loaded->code->initializers = allocate(loaded, room * sizeof *kept);
    uint32_t count = 0;
    for (uint32_t i = 0; i < keys.count; i++) {
        const Section *section = section_at(object, (SectionId)keys.items[i]);
        for (size_t at = 0; at + sizeof(void *) <= section->bytes.count; at += sizeof(void *)) {
            void *function = NULL;
            memcpy((void *)&function, section->bytes.items + at, sizeof function);
            if (function) kept[count++] = (LoadedInitializer){function, section->kind == SECTION_DESTRUCTORS};
        }
    }
    return count;
}

static void tell_debugger(const Loaded *loaded, Debugger debugger) {
    riffle_code *code = loaded->code;
    const FileImage image = write_elf(loaded->object, section_addresses(loaded->loader));
    code->debug_image = memcpy(allocate(loaded, image.size), image.bytes, image.size);
    code->debug_token = debugger.on_load(debugger.user, code->debug_image, image.size);
    code->debugger = debugger;
}

static void check_loadable(const riffle_module *module) {
    Errors *errors = &module->context->errors;
    if (!platform_is_host(module->choice.platform))
        fail(errors, ERROR_UNSUPPORTED, NO_POSITION,
             "the module is for %s, not for this machine; set the triple 'native'", module->choice.platform.name->name);
}

Object *compile_for_loading(riffle_module *module) {
    riffle_context *context = module->context;
    module_begin_compiling(module);
    check_loadable(module);
    TargetChoice choice = module->choice;
    if (!module->settings.strings[SETTING_CPU])
        choice = settings_target(context, &module->settings, choice.platform, "native");
    choice.target.is_pic = choice.target.is_jit = true;
    choice.function_cpu = choice.function_features = NULL;

    arena_reset(&context->linking);
    const Target *target = arena_copy(&context->linking, &choice.target, sizeof choice.target);
    Object *object = object_create(module->ir, target, &context->linking);
    compile_module(module, &choice, object, NULL);
    return object;
}

void place_code(Loaded *loaded, const OwnMemory *own) {
    loaded->code = allocate(loaded, sizeof *loaded->code);
    *loaded->code = (riffle_code){0};
    loaded->loader = place_object(loaded->object, &loaded->code->memory, own);
    keep_exports(loaded);
}

void link_code(const Loaded *loaded) {
    const riffle_context *context = loaded->context;
    link_object(loaded->loader, find_symbol, loaded);
    export_choices(loaded);
    const uint32_t initializer_count = keep_initializers(loaded);
    if (context->writes_perf_map) tell_perf(loaded->object, section_addresses(loaded->loader));
    if (context->debugger.on_load) tell_debugger(loaded, context->debugger);
    loaded->code->initializer_count = initializer_count;
}

static bool try_load(riffle_module *module, Loaded *loaded) {
    if (API_FAILED(module->context)) {
        context_record_error(module->context);
        return false;
    }
    loaded->object = compile_for_loading(module);
    place_code(loaded, NULL);
    link_code(loaded);
    return true;
}

riffle_code *riffle_module_load(riffle_module *module) {
    if (!module) return NULL;
    Loaded loaded = {.context = module->context};
    const fenv_t floats = use_default_floats();
    const bool is_loaded = try_load(module, &loaded);
    restore_floats(&floats);
    if (!is_loaded) {
        discard_code(loaded.code);
        return NULL;
    }
    run_constructors(loaded.code);
    return loaded.code;
}

void run_constructors(const riffle_code *code) {
    static char *no_arguments[] = {NULL};
    for (uint32_t i = 0; i < code->initializer_count; i++)
        if (!code->initializers[i].is_destructor)
            ((Constructor *)code->initializers[i].function)(0, no_arguments, environ);
}

static void destroy_objects(riffle_code *code) {
    if (!code->is_dso_handle) return;
    finish_thread_destructors(code);
    run_exit_functions(code);
}

void run_destructors(riffle_code *code) {
    destroy_objects(code);
    for (uint32_t i = code->initializer_count; i-- > 0;)
        if (code->initializers[i].is_destructor) ((riffle_function *)code->initializers[i].function)();
}

void riffle_code_free(riffle_code *code) {
    if (code) run_destructors(code);
    discard_code(code);
}

void discard_code(riffle_code *code) {
    if (!code) return;
    destroy_objects(code); // destructors may have added more
    if (code->memory.has_thread_locals) remove_thread_locals(&code->memory);
    if (code->debugger.on_unload) code->debugger.on_unload(code->debugger.user, code->debug_token);
    release_memory(&code->memory);
    free(code->debug_image);
    free(code->initializers);
    free(code->exports);
    free(code);
}

void *address_for_linking(const riffle_code *code, const char *name) {
    const Export *found = find_export(code, name);
    return found ? found->address : NULL;
}

riffle_function *riffle_code_function(const riffle_code *code, const char *name) {
    const Export *found = find_export(code, name);
    return found && found->is_function ? (riffle_function *)found->address : NULL;
}

void *riffle_code_variable(const riffle_code *code, const char *name) {
    const Export *found = find_export(code, name);
    if (!found || found->is_function) return NULL;
    if (!found->first_value) return found->address;
    return (char *)thread_local_address(found->first_value) + ((char *)found->address - (char *)found->first_value);
}

void riffle_on_symbol(riffle_context *context, riffle_resolver *resolver, void *user) {
    context->resolve = resolver;
    context->resolver_user = user;
}

void riffle_set_perf_map(riffle_context *context, bool writes) { context->writes_perf_map = writes; }

void riffle_on_debug_image(riffle_context *context, riffle_load_handler *on_load, riffle_unload_handler *on_unload,
                           void *user) {
    context->debugger = (Debugger){on_load, on_unload, user};
}
