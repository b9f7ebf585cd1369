// ExecutionEngine.h's engines. A module may change until something of it is first asked for, and is then compiled
// whole.
#include "llvm/engine/mcjit.h"

#include "api/code.h"
#include "llvm/engine/errors.h"
#include "llvm/engine/process.h"
#include "llvm/engine/target_data.h"

#include <stdio.h>

static char *compile(Unit *unit) {
    const EngineUnit *own = (EngineUnit *)unit;
    const EngineHooks *hooks = &own->engine->hooks;
    if (!own->module) return heap_format("a module that is needed has been removed");
    (void)bind_definitions(unit, own->module, false);
    unit->memory.manager = own->engine->manager;
    if (hooks->find_image) unit->image = hooks->find_image(hooks->cache);
    if (unit->image.chars) return NULL;
    char *message = compile_unit(unit, own->module, own->engine->machine);
    if (!message && hooks->store_image) hooks->store_image(hooks->cache, unit->image);
    return message;
}

static LLVMValueRef definition_in(const EngineUnit *unit, const char *name) {
    LLVMValueRef global = unit->module ? scope_find(&unit->module->symbols, span_of(name)) : NULL;
    return global && !is_declaration(global) ? global : NULL;
}

static char *bind_from_modules(Library *library, const char *name, bool is_weak) {
    (void)is_weak;
    LLVMExecutionEngineRef engine = ((EngineLibrary *)library)->engine;
    for (uint32_t i = 0; i < engine->units.count; i++) {
        EngineUnit *unit = engine->units.items[i];
        if (!unit->unit.is_loaded && definition_in(unit, name))
            (void)bind_definitions(&unit->unit, unit->module, false);
    }
    return NULL;
}

void LLVMAddModule(LLVMExecutionEngineRef engine, LLVMModuleRef module) {
    EngineUnit *unit = heap_allocate(sizeof *unit);
    *unit = (EngineUnit){{.library = &engine->names.library}, engine, module};
    HEAP_PUSH(engine->units, unit);
    give_default_layout(module, engine->machine);
}

LLVMExecutionEngineRef engine_create(LLVMModuleRef module, LLVMCodeGenOptLevel level, char **message) {
    LLVMTargetMachineRef machine = host_machine(level, message);
    const char *triple = module->texts[TEXT_TRIPLE];
    if (machine && *triple && target_of_triple(triple, message) != machine->target && !*message)
        *message = heap_format("the module is for '%s', not for this machine", triple);
    if (*message) {
        machine_free(machine);
        graph_module_free(module);
        return NULL;
    }
    LLVMExecutionEngineRef engine = heap_allocate(sizeof *engine);
    engine->names = (EngineLibrary){{.compile = compile, .generate = bind_from_modules}, engine};
    engine->mappings = (Unit){.library = &engine->names.library, .is_loaded = true};
    engine->machine = machine;
    LLVMAddModule(engine, module);
    return engine;
}

void LLVMDisposeExecutionEngine(LLVMExecutionEngineRef engine) {
    if (!engine) return;
    const EngineHooks *hooks = &engine->hooks;
    for (uint32_t i = 0; i < engine->units.count; i++) {
        EngineUnit *unit = engine->units.items[i];
        if (hooks->keep_code && unit->unit.code) {
            hooks->keep_code(hooks->keeper, unit->unit.code);
            unit->unit.code = NULL;
        }
        release_unit(&unit->unit);
        if (unit->module) graph_module_free(unit->module);
        free(unit);
    }
    if (hooks->on_dispose) hooks->on_dispose(hooks->keeper);
    release_unit(&engine->mappings);
    table_free(&engine->names.library.bindings, NULL);
    memory_manager_free(engine->manager);
    machine_free(engine->machine);
    target_data_free(engine->data);
    free((void *)engine->units.items);
    free(engine->error);
    free(engine);
}

// Mesa's disk cache is keyed by the build ID of the library that holds this function.
void LLVMLinkInMCJIT(void) {}
void LLVMLinkInInterpreter(void) {}

LLVMBool LLVMCreateJITCompilerForModule(LLVMExecutionEngineRef *engine, LLVMModuleRef module, unsigned level,
                                        char **error) {
    char *message = NULL;
    *engine = engine_create(module, (LLVMCodeGenOptLevel)level, &message);
    return hand_over(message, error);
}

LLVMBool LLVMCreateExecutionEngineForModule(LLVMExecutionEngineRef *engine, LLVMModuleRef module, char **error) {
    return LLVMCreateJITCompilerForModule(engine, module, LLVMCodeGenLevelDefault, error);
}

void LLVMInitializeMCJITCompilerOptions(struct LLVMMCJITCompilerOptions *options, size_t size) {
    const struct LLVMMCJITCompilerOptions defaults = {.CodeModel = LLVMCodeModelJITDefault};
    memcpy(options, &defaults, size < sizeof defaults ? size : sizeof defaults);
}

static void set_frame_pointers(LLVMModuleRef module) {
    const struct LLVMOpaqueAttributeRef attribute = {.key = span_of("frame-pointer"), .text = span_of("all")};
    FOR_EACH_MEMBER(function, *globals_of(module, KIND_FUNCTION))
    annotate(function, (Annotation){FUNCTION_PLACE, unique_attribute(module->context, &attribute), NULL});
}

LLVMBool LLVMCreateMCJITCompilerForModule(LLVMExecutionEngineRef *engine, LLVMModuleRef module,
                                          struct LLVMMCJITCompilerOptions *given, size_t size, char **error) {
    struct LLVMMCJITCompilerOptions options;
    if (size > sizeof options) return hand_over(heap_format("the options are those of a later LLVM"), error);
    LLVMInitializeMCJITCompilerOptions(&options, sizeof options);
    if (size) memcpy(&options, given, size);
    if (options.NoFramePointerElim) set_frame_pointers(module);
    if (LLVMCreateJITCompilerForModule(engine, module, options.OptLevel, error)) {
        memory_manager_free(options.MCJMM);
        return 1;
    }
    (*engine)->manager = options.MCJMM;
    return 0;
}

static EngineUnit *unit_of(LLVMExecutionEngineRef engine, LLVMModuleRef module) {
    for (uint32_t i = engine->units.count; i-- > 0;)
        if (engine->units.items[i]->module == module) return engine->units.items[i];
    return NULL;
}

// Its code stays until the engine goes, as in LLVM.
LLVMBool LLVMRemoveModule(LLVMExecutionEngineRef engine, LLVMModuleRef module, LLVMModuleRef *removed, char **error) {
    EngineUnit *unit = unit_of(engine, module);
    if (!unit) return hand_over(heap_format("the module is not one of the engine's"), error);
    if (!unit->unit.is_loaded) unbind_unit(&unit->unit);
    unit->module = NULL;
    *removed = module;
    return 0;
}

LLVMBool LLVMFindFunction(LLVMExecutionEngineRef engine, const char *name, LLVMValueRef *function) {
    for (uint32_t i = 0; i < engine->units.count; i++) {
        LLVMValueRef found = definition_in(engine->units.items[i], name);
        if (!found || kind_of(found) != KIND_FUNCTION) continue;
        *function = found;
        return 0;
    }
    return 1;
}

LLVMTargetMachineRef LLVMGetExecutionEngineTargetMachine(LLVMExecutionEngineRef engine) { return engine->machine; }

LLVMTargetDataRef LLVMGetExecutionEngineTargetData(LLVMExecutionEngineRef engine) {
    if (!engine->data) engine->data = target_data_create(engine->machine->target->data_layout);
    return engine->data;
}

void LLVMAddGlobalMapping(LLVMExecutionEngineRef engine, LLVMValueRef global, void *address) {
    char *name = linked_name(global);
    bind_name(&engine->mappings, name)->address = address;
    free(name);
}

// Takes the message. Returns whether a handler has seen it.
static bool report(LLVMExecutionEngineRef engine, LLVMContextRef context, char *message) {
    free(engine->error);
    engine->error = message;
    if (context && context->on_diagnostic) diagnose(context, LLVMDSError, message);
    return context && context->on_diagnostic;
}

static void load_or_stop(LLVMExecutionEngineRef engine, EngineUnit *unit) {
    char *message = load_unit(&unit->unit);
    if (message && !report(engine, unit->module->context, message)) fatal_error("%s", message);
}

// A cached module may have lost its functions' bodies, so the code is asked rather than the module.
void *pointer_to_global(LLVMExecutionEngineRef engine, LLVMValueRef global) {
    EngineUnit *unit = unit_of(engine, as_global(global)->module);
    if (unit) load_or_stop(engine, unit);
    if (unit && !unit->unit.is_loaded) return NULL;
    char *name = linked_name(global), *message = NULL;
    Binding *binding = find_binding(&engine->names.library, name);
    void *address = unit && !(binding && binding->unit == &engine->mappings) ? address_in(&unit->unit, name) : NULL;
    if (!address) message = look_up(&engine->names.library, name, false, &binding);
    if (!address && !message) address = binding ? binding->address : process_symbol(name);
    if (!address && !message && as_global(global)->linkage != LLVMExternalWeakLinkage)
        message = heap_format(is_declaration(global) ? "undefined symbol '%s'"
                                                     : "'%s' was defined after its module had been compiled",
                              name);
    free(name);
    if (message && !report(engine, context_of(global), message)) fatal_error("%s", message);
    return address;
}

void *LLVMGetPointerToGlobal(LLVMExecutionEngineRef engine, LLVMValueRef global) {
    return pointer_to_global(engine, global);
}

// The caller can see a failure, so it is not fatal.
uint64_t LLVMGetGlobalValueAddress(LLVMExecutionEngineRef engine, const char *name) {
    Binding *binding = NULL;
    char *message = look_up(&engine->names.library, name, false, &binding);
    void *address = binding ? binding->address : NULL;
    LLVMContextRef context = NULL;
    for (uint32_t i = 0; i < engine->units.count && !address && !context; i++) {
        EngineUnit *unit = engine->units.items[i];
        if (!definition_in(unit, name)) continue;
        context = unit->module->context;
        if (!message) message = load_unit(&unit->unit); // the name is local
        address = address_in(&unit->unit, name);
    }
    if (message && !report(engine, context, message)) (void)fprintf(stderr, "riffle: error: %s\n", message);
    return (uintptr_t)address;
}

uint64_t LLVMGetFunctionAddress(LLVMExecutionEngineRef engine, const char *name) {
    return LLVMGetGlobalValueAddress(engine, name);
}

LLVMBool LLVMExecutionEngineGetErrMsg(LLVMExecutionEngineRef engine, char **error) {
    char *message = engine->error;
    engine->error = NULL;
    return hand_over(message, error);
}

static void run_initializers(LLVMExecutionEngineRef engine, bool are_destructors) {
    for (uint32_t i = 0; i < engine->units.count; i++) {
        EngineUnit *unit = engine->units.items[i];
        if (unit->module) load_or_stop(engine, unit);
        if (!unit->module || !unit->unit.code) continue;
        if (are_destructors)
            run_destructors(unit->unit.code);
        else
            run_constructors(unit->unit.code);
    }
}

void LLVMRunStaticConstructors(LLVMExecutionEngineRef engine) { run_initializers(engine, false); }
void LLVMRunStaticDestructors(LLVMExecutionEngineRef engine) { run_initializers(engine, true); }

// It does nothing in LLVM either.
void LLVMFreeMachineCodeForFunction(LLVMExecutionEngineRef engine, LLVMValueRef function) {
    (void)engine, (void)function;
}
