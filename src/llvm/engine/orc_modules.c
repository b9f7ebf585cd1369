// ORC's thread-safe contexts and modules.
#include "llvm/engine/orc.h"

void init_recursive_lock(pthread_mutex_t *lock) {
    pthread_mutexattr_t kind;
    (void)pthread_mutexattr_init(&kind);
    (void)pthread_mutexattr_settype(&kind, PTHREAD_MUTEX_RECURSIVE);
    (void)pthread_mutex_init(lock, &kind);
    (void)pthread_mutexattr_destroy(&kind);
}

LLVMOrcThreadSafeContextRef LLVMOrcCreateNewThreadSafeContextFromLLVMContext(LLVMContextRef context) {
    LLVMOrcThreadSafeContextRef safe = heap_allocate(sizeof *safe);
    safe->context = context;
    safe->references = 1;
    init_recursive_lock(&safe->lock);
    return safe;
}

LLVMOrcThreadSafeContextRef LLVMOrcCreateNewThreadSafeContext(void) {
    return LLVMOrcCreateNewThreadSafeContextFromLLVMContext(graph_context_create());
}

LLVMContextRef LLVMOrcThreadSafeContextGetContext(LLVMOrcThreadSafeContextRef safe) { return safe->context; }

void LLVMOrcDisposeThreadSafeContext(LLVMOrcThreadSafeContextRef safe) {
    if (!safe || --safe->references) return;
    graph_context_free(safe->context);
    (void)pthread_mutex_destroy(&safe->lock);
    free(safe);
}

LLVMOrcThreadSafeModuleRef LLVMOrcCreateNewThreadSafeModule(LLVMModuleRef module, LLVMOrcThreadSafeContextRef owner) {
    LLVMOrcThreadSafeModuleRef safe = heap_allocate(sizeof *safe);
    *safe = (struct LLVMOrcOpaqueThreadSafeModule){module, owner};
    owner->references++;
    return safe;
}

LLVMErrorRef LLVMOrcThreadSafeModuleWithModuleDo(LLVMOrcThreadSafeModuleRef safe,
                                                 LLVMOrcGenericIRModuleOperationFunction operation, void *user) {
    (void)pthread_mutex_lock(&safe->owner->lock);
    LLVMErrorRef error = operation(user, safe->module);
    (void)pthread_mutex_unlock(&safe->owner->lock);
    return error;
}

void safe_module_free(LLVMOrcThreadSafeModuleRef safe) {
    if (!safe) return;
    (void)pthread_mutex_lock(&safe->owner->lock);
    graph_module_free(safe->module);
    (void)pthread_mutex_unlock(&safe->owner->lock);
    LLVMOrcDisposeThreadSafeContext(safe->owner);
    free(safe);
}

void LLVMOrcDisposeThreadSafeModule(LLVMOrcThreadSafeModuleRef safe) { safe_module_free(safe); }
