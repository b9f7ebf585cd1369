// LLJIT.h and OrcEE.h: making a JIT and its layers, and giving it modules. Each is compiled when it is first needed.
#include "llvm/engine/host.h"
#include "llvm/engine/orc.h"

struct LLVMOrcOpaqueLLJITBuilder {
    LLVMTargetMachineRef machine;
    LLVMOrcLLJITBuilderObjectLinkingLayerCreatorFunction create_layer;
    void *user;
};

static LLVMOrcExecutionSessionRef session_of(LLVMOrcLLJITRef jit) { return (LLVMOrcExecutionSessionRef)jit; }

// A builder of target machines is the one machine that it would make.
static LLVMTargetMachineRef machine_of(LLVMOrcJITTargetMachineBuilderRef builder) {
    return (LLVMTargetMachineRef)builder;
}

LLVMErrorRef LLVMOrcJITTargetMachineBuilderDetectHost(LLVMOrcJITTargetMachineBuilderRef *builder) {
    char *message = NULL;
    *builder = (LLVMOrcJITTargetMachineBuilderRef)host_machine(LLVMCodeGenLevelDefault, &message);
    return as_error(message);
}

LLVMOrcJITTargetMachineBuilderRef LLVMOrcJITTargetMachineBuilderCreateFromTargetMachine(LLVMTargetMachineRef machine) {
    return (LLVMOrcJITTargetMachineBuilderRef)machine;
}

void LLVMOrcDisposeJITTargetMachineBuilder(LLVMOrcJITTargetMachineBuilderRef builder) {
    machine_free(machine_of(builder));
}

char *LLVMOrcJITTargetMachineBuilderGetTargetTriple(LLVMOrcJITTargetMachineBuilderRef builder) {
    return heap_format("%s", machine_of(builder)->triple);
}

void LLVMOrcJITTargetMachineBuilderSetTargetTriple(LLVMOrcJITTargetMachineBuilderRef builder, const char *triple) {
    set_machine_text(&machine_of(builder)->triple, triple);
}

LLVMOrcLLJITBuilderRef LLVMOrcCreateLLJITBuilder(void) {
    return heap_allocate(sizeof(struct LLVMOrcOpaqueLLJITBuilder));
}

void LLVMOrcDisposeLLJITBuilder(LLVMOrcLLJITBuilderRef builder) {
    if (builder) machine_free(builder->machine);
    free(builder);
}

void LLVMOrcLLJITBuilderSetJITTargetMachineBuilder(LLVMOrcLLJITBuilderRef builder,
                                                   LLVMOrcJITTargetMachineBuilderRef machine) {
    machine_free(builder->machine);
    builder->machine = machine_of(machine);
}

void LLVMOrcLLJITBuilderSetObjectLinkingLayerCreator(LLVMOrcLLJITBuilderRef builder,
                                                     LLVMOrcLLJITBuilderObjectLinkingLayerCreatorFunction create,
                                                     void *user) {
    builder->create_layer = create;
    builder->user = user;
}

LLVMOrcObjectLayerRef
LLVMOrcCreateRTDyldObjectLinkingLayerWithSectionMemoryManager(LLVMOrcExecutionSessionRef session) {
    (void)session;
    return heap_allocate(sizeof(struct LLVMOrcOpaqueObjectLayer));
}

LLVMOrcObjectLayerRef
LLVMOrcCreateRTDyldObjectLinkingLayerWithSectionMemoryManagerReserveAlloc(LLVMOrcExecutionSessionRef session,
                                                                          LLVMBool reserves) {
    (void)reserves; // riffle always does
    return LLVMOrcCreateRTDyldObjectLinkingLayerWithSectionMemoryManager(session);
}

LLVMErrorRef LLVMOrcCreateObjectLinkingLayerWithInProcessMemoryManager(LLVMOrcObjectLayerRef *layer,
                                                                       LLVMOrcExecutionSessionRef session) {
    *layer = LLVMOrcCreateRTDyldObjectLinkingLayerWithSectionMemoryManager(session);
    return NULL;
}

LLVMOrcObjectLayerRef LLVMOrcCreateRTDyldObjectLinkingLayerWithMCJITMemoryManagerLikeCallbacks(
    LLVMOrcExecutionSessionRef session, void *user, LLVMMemoryManagerCreateContextCallback create_context,
    LLVMMemoryManagerNotifyTerminatingCallback notify_terminating,
    LLVMMemoryManagerAllocateCodeSectionCallback allocate_code,
    LLVMMemoryManagerAllocateDataSectionCallback allocate_data, LLVMMemoryManagerFinalizeMemoryCallback finalize,
    LLVMMemoryManagerDestroyCallback destroy) {
    LLVMOrcObjectLayerRef layer = LLVMOrcCreateRTDyldObjectLinkingLayerWithSectionMemoryManager(session);
    *layer = (struct LLVMOrcOpaqueObjectLayer){
        {user, allocate_code, allocate_data, finalize, destroy}, create_context, notify_terminating};
    return layer;
}

void LLVMOrcDisposeObjectLayer(LLVMOrcObjectLayerRef layer) {
    if (layer && layer->notify_terminating) layer->notify_terminating(layer->manager.user);
    free(layer);
}

// The only listeners that riffle makes are null.
void LLVMOrcRTDyldObjectLinkingLayerRegisterJITEventListener(LLVMOrcObjectLayerRef layer,
                                                             LLVMJITEventListenerRef listener) {
    (void)layer, (void)listener;
}

static char *check_is_host(LLVMTargetMachineRef machine) {
    char *message = NULL;
    machine->target = target_of_triple(machine->triple, &message);
    if (message || machine->target == target_of_triple(host_triple(), &message)) return message;
    return message ? message : heap_format("the JIT cannot run code for '%s' on this machine", machine->triple);
}

LLVMErrorRef LLVMOrcCreateLLJIT(LLVMOrcLLJITRef *jit, LLVMOrcLLJITBuilderRef builder) {
    char *message = NULL;
    struct LLVMOrcOpaqueLLJITBuilder given = {0};
    if (builder) given = *builder;
    free(builder);
    *jit = NULL;
    if (given.machine)
        message = check_is_host(given.machine);
    else
        given.machine = host_machine(LLVMCodeGenLevelDefault, &message);
    if (message) {
        machine_free(given.machine);
        return as_error(message);
    }
    LLVMOrcExecutionSessionRef session = heap_allocate(sizeof *session);
    init_recursive_lock(&session->lock);
    (void)pthread_mutex_init(&session->pool.lock, NULL);
    session->machine = given.machine;
    (void)dylib_create(session, "main");
    session->objects = given.create_layer ? given.create_layer(given.user, session, given.machine->triple)
                                          : LLVMOrcCreateRTDyldObjectLinkingLayerWithSectionMemoryManager(session);
    *jit = (LLVMOrcLLJITRef)session;
    return NULL;
}

LLVMErrorRef LLVMOrcDisposeLLJIT(LLVMOrcLLJITRef jit) {
    LLVMOrcExecutionSessionRef session = session_of(jit);
    if (!session) return NULL;
    for (uint32_t i = session->dylibs.count; i-- > 0;) dylib_free(session->dylibs.items[i]);
    free((void *)session->dylibs.items);
    LLVMOrcDisposeObjectLayer(session->objects);
    machine_free(session->machine);
    pool_free(&session->pool);
    (void)pthread_mutex_destroy(&session->lock);
    free(session);
    return NULL;
}

LLVMOrcJITDylibRef LLVMOrcLLJITGetMainJITDylib(LLVMOrcLLJITRef jit) {
    lock_session(session_of(jit));
    LLVMOrcJITDylibRef dylib = session_of(jit)->dylibs.items[0];
    unlock_session(session_of(jit));
    return dylib;
}

LLVMOrcExecutionSessionRef LLVMOrcLLJITGetExecutionSession(LLVMOrcLLJITRef jit) { return session_of(jit); }
const char *LLVMOrcLLJITGetTripleString(LLVMOrcLLJITRef jit) { return session_of(jit)->machine->triple; }
const char *LLVMOrcLLJITGetDataLayoutStr(LLVMOrcLLJITRef jit) { return session_of(jit)->machine->target->data_layout; }
LLVMOrcObjectLayerRef LLVMOrcLLJITGetObjLinkingLayer(LLVMOrcLLJITRef jit) { return session_of(jit)->objects; }
LLVMOrcIRTransformLayerRef LLVMOrcLLJITGetIRTransformLayer(LLVMOrcLLJITRef jit) { return &session_of(jit)->transforms; }

char LLVMOrcLLJITGetGlobalPrefix(LLVMOrcLLJITRef jit) {
    (void)jit;
    return '\0';
}

LLVMOrcSymbolStringPoolEntryRef LLVMOrcLLJITMangleAndIntern(LLVMOrcLLJITRef jit, const char *name) {
    return pool_intern(&session_of(jit)->pool, name + (*name == '\1'));
}

// Every error goes to the lookup that met it, so none is left to report.
void LLVMOrcExecutionSessionSetErrorReporter(LLVMOrcExecutionSessionRef session, LLVMOrcErrorReporterFunction report,
                                             void *user) {
    (void)session, (void)report, (void)user;
}

void LLVMOrcIRTransformLayerSetTransform(LLVMOrcIRTransformLayerRef layer,
                                         LLVMOrcIRTransformLayerTransformFunction transform, void *user) {
    *layer = (struct LLVMOrcOpaqueIRTransformLayer){transform, user};
}

LLVMOrcJITDylibRef LLVMOrcMaterializationResponsibilityGetTargetDylib(LLVMOrcMaterializationResponsibilityRef duty) {
    return dylib_of((const Unit *)duty);
}

LLVMOrcExecutionSessionRef
LLVMOrcMaterializationResponsibilityGetExecutionSession(LLVMOrcMaterializationResponsibilityRef duty) {
    return dylib_of((const Unit *)duty)->session;
}

static LLVMErrorRef compile_module(void *unit, LLVMModuleRef module) {
    return as_error(compile_unit(unit, module, dylib_of(unit)->session->machine));
}

char *compile_orc_unit(Unit *unit) {
    OrcUnit *own = (OrcUnit *)unit;
    LLVMOrcExecutionSessionRef session = dylib_of(unit)->session;
    const struct LLVMOrcOpaqueIRTransformLayer transforms = session->transforms;
    LLVMErrorRef error = NULL;
    if (transforms.transform)
        error = transforms.transform(transforms.user, &own->module, (LLVMOrcMaterializationResponsibilityRef)unit);
    if (!error && !own->module) return heap_format("a transform gave no module");
    if (!error) error = LLVMOrcThreadSafeModuleWithModuleDo(own->module, compile_module, unit);
    safe_module_free(own->module);
    own->module = NULL;
    LLVMOrcObjectLayerRef layer = session->objects;
    if (error || !layer || !layer->create_context) return as_message(error);
    unit->memory.manager = memcpy(heap_allocate(sizeof layer->manager), &layer->manager, sizeof layer->manager);
    unit->memory.manager->user = layer->create_context(layer->manager.user);
    return NULL;
}

static LLVMErrorRef bind_module(void *unit, LLVMModuleRef module) {
    give_default_layout(module, dylib_of(unit)->session->machine);
    return as_error(bind_definitions(unit, module, true));
}

LLVMErrorRef LLVMOrcLLJITAddLLVMIRModuleWithRT(LLVMOrcLLJITRef jit, LLVMOrcResourceTrackerRef tracker,
                                               LLVMOrcThreadSafeModuleRef module) {
    LLVMErrorRef error = NULL;
    lock_session(session_of(jit));
    if (tracker->dylib) {
        OrcUnit *unit = add_unit(tracker);
        unit->module = module;
        error = LLVMOrcThreadSafeModuleWithModuleDo(module, bind_module, unit);
        if (error) remove_latest_unit(tracker);
    } else {
        safe_module_free(module);
        error = as_error(heap_format("the resource tracker has been removed"));
    }
    unlock_session(session_of(jit));
    return error;
}

LLVMErrorRef LLVMOrcLLJITAddLLVMIRModule(LLVMOrcLLJITRef jit, LLVMOrcJITDylibRef dylib,
                                         LLVMOrcThreadSafeModuleRef module) {
    lock_session(session_of(jit));
    LLVMErrorRef error = LLVMOrcLLJITAddLLVMIRModuleWithRT(jit, default_tracker(dylib), module);
    unlock_session(session_of(jit));
    return error;
}

LLVMErrorRef LLVMOrcLLJITLookup(LLVMOrcLLJITRef jit, LLVMOrcExecutorAddress *address, const char *name) {
    Binding *binding = NULL;
    lock_session(session_of(jit));
    char *message = look_up(&LLVMOrcLLJITGetMainJITDylib(jit)->library, name, false, &binding);
    if (!message && !binding) message = heap_format("Symbols not found: [ %s ]", name);
    *address = binding ? (uintptr_t)binding->address : 0;
    unlock_session(session_of(jit));
    return as_error(message);
}
