// ORC's objects. A session's lock guards all that belongs to it, and its callbacks may take it again.
#pragma once

#include "llvm/engine/errors.h"
#include "llvm/engine/linker.h"

#include <pthread.h>
#include <stdatomic.h>

struct LLVMOrcOpaqueThreadSafeContext {
    LLVMContextRef context;
    pthread_mutex_t lock;
    atomic_uint references;
};

struct LLVMOrcOpaqueThreadSafeModule {
    LLVMModuleRef module;
    LLVMOrcThreadSafeContextRef owner;
};

// An entry of a table, whose key is the name. It goes with its last reference.
struct LLVMOrcOpaqueSymbolStringPoolEntry {
    LLVMOrcSymbolStringPoolRef pool;
    uint32_t references;
};

struct LLVMOrcOpaqueSymbolStringPool {
    Table names;
    pthread_mutex_t lock;
};

struct LLVMOrcOpaqueIRTransformLayer {
    LLVMOrcIRTransformLayerTransformFunction transform; // or null
    void *user;
};

// With `create_context`, each module gets a copy of `manager` whose user that makes. Else riffle's memory serves.
struct LLVMOrcOpaqueObjectLayer {
    struct LLVMOpaqueMCJITMemoryManager manager;
    LLVMMemoryManagerCreateContextCallback create_context;
    LLVMMemoryManagerNotifyTerminatingCallback notify_terminating;
};

// An LLJIT is nothing more than its session.
struct LLVMOrcOpaqueExecutionSession {
    pthread_mutex_t lock;
    struct LLVMOrcOpaqueSymbolStringPool pool;
    ARRAY(LLVMOrcJITDylibRef) dylibs; // the main one first
    LLVMTargetMachineRef machine;
    struct LLVMOrcOpaqueIRTransformLayer transforms;
    LLVMOrcObjectLayerRef objects;
};

struct LLVMOrcOpaqueDefinitionGenerator {
    LLVMOrcCAPIDefinitionGeneratorTryToGenerateFunction generate; // null for one that searches a library
    LLVMOrcDisposeCAPIDefinitionGeneratorFunction dispose;
    LLVMOrcSymbolPredicate filter;
    void *user;
    void *library; // null for the process
};

// It is also the responsibility that a transform is given.
typedef struct OrcUnit {
    Unit unit;
    struct OrcUnit *next;
    LLVMOrcThreadSafeModuleRef module; // until it is compiled
} OrcUnit;

struct LLVMOrcOpaqueResourceTracker {
    LLVMOrcJITDylibRef dylib; // null once it is removed
    LLVMOrcResourceTrackerRef next, *link;
    OrcUnit *units; // the latest first
    atomic_uint references;
};

struct LLVMOrcOpaqueJITDylib {
    Library library;
    LLVMOrcExecutionSessionRef session;
    char *name;
    ARRAY(LLVMOrcDefinitionGeneratorRef) generators;
    LLVMOrcResourceTrackerRef trackers;        // all that are not removed
    LLVMOrcResourceTrackerRef default_tracker; // or null; the dylib holds a reference to it
};

static inline void lock_session(LLVMOrcExecutionSessionRef session) { (void)pthread_mutex_lock(&session->lock); }
static inline void unlock_session(LLVMOrcExecutionSessionRef session) { (void)pthread_mutex_unlock(&session->lock); }
static inline LLVMOrcJITDylibRef dylib_of(const Unit *unit) { return (LLVMOrcJITDylibRef)unit->library; }
static inline const char *entry_text(LLVMOrcSymbolStringPoolEntryRef entry) { return entry_of(entry)->key; }

// orc_modules.c
void init_recursive_lock(pthread_mutex_t *lock);
void safe_module_free(LLVMOrcThreadSafeModuleRef safe);

LLVMErrorRef LLVMOrcThreadSafeModuleWithModuleDo(LLVMOrcThreadSafeModuleRef safe,
                                                 LLVMOrcGenericIRModuleOperationFunction operation, void *user);

// orc_names.c
LLVMOrcSymbolStringPoolEntryRef pool_intern(LLVMOrcSymbolStringPoolRef pool, const char *name);
void pool_release(LLVMOrcSymbolStringPoolEntryRef entry);
void pool_free(LLVMOrcSymbolStringPoolRef pool);

// orc_trackers.c. The caller holds the session's lock.
LLVMOrcResourceTrackerRef default_tracker(LLVMOrcJITDylibRef dylib);
OrcUnit *add_unit(LLVMOrcResourceTrackerRef tracker);
void remove_latest_unit(LLVMOrcResourceTrackerRef tracker);
void clear_dylib(LLVMOrcJITDylibRef dylib);

// orc_dylibs.c
LLVMOrcJITDylibRef dylib_create(LLVMOrcExecutionSessionRef session, const char *name);
void dylib_free(LLVMOrcJITDylibRef dylib);

// lljit.c
char *compile_orc_unit(Unit *unit);
