// MCJIT's engine, for the functions that run code and for the C++ classes that Mesa uses.
#pragma once

#include "llvm/engine/linker.h"

// What a C++ client adds to an engine. Each function may be null.
typedef struct {
    void *cache, *keeper;
    Bytes (*find_image)(void *cache);
    void (*store_image)(void *cache, Bytes image);
    void (*keep_code)(void *keeper, riffle_code *code); // takes it when the engine is disposed of
    void (*on_dispose)(void *keeper);
} EngineHooks;

typedef struct {
    Unit unit;
    LLVMExecutionEngineRef engine;
    LLVMModuleRef module; // null once it is removed
} EngineUnit;

typedef struct {
    Library library;
    LLVMExecutionEngineRef engine;
} EngineLibrary;

struct LLVMOpaqueExecutionEngine {
    const void *methods; // where C++ looks for them
    EngineHooks hooks;
    EngineLibrary names;
    Unit mappings;
    ARRAY(EngineUnit *) units;
    LLVMTargetMachineRef machine;
    LLVMTargetDataRef data;
    LLVMMCJITMemoryManagerRef manager; // or null
    char *error;                       // or null
};

// It takes the module, also when it fails: then it returns null and sets `*message`.
LLVMExecutionEngineRef engine_create(LLVMModuleRef module, LLVMCodeGenOptLevel level, char **message);

// A failure is a diagnostic of the global's context, and fatal unless that has a handler; then this returns null.
void *pointer_to_global(LLVMExecutionEngineRef engine, LLVMValueRef global);
