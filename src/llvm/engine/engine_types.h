// The handles, enumerations and structs of LLVM's headers for targets, JITs and passes. Their names, numbers and
// layouts are fixed by the programs that were compiled against those.
#pragma once

#include "llvm/core_types.h"

typedef struct LLVMOpaqueError *LLVMErrorRef;
typedef const void *LLVMErrorTypeId;
typedef struct LLVMOpaqueTargetData *LLVMTargetDataRef;
typedef struct LLVMTarget *LLVMTargetRef;
typedef struct LLVMOpaqueTargetMachine *LLVMTargetMachineRef;
typedef struct LLVMOpaqueTargetMachineOptions *LLVMTargetMachineOptionsRef;
typedef struct LLVMOpaquePassManager *LLVMPassManagerRef;
typedef struct LLVMOpaqueModuleProvider *LLVMModuleProviderRef;
typedef struct LLVMOpaquePassManagerBuilder *LLVMPassManagerBuilderRef;
typedef struct LLVMOpaquePassBuilderOptions *LLVMPassBuilderOptionsRef;
typedef struct LLVMOpaqueExecutionEngine *LLVMExecutionEngineRef;
typedef struct LLVMOpaqueGenericValue *LLVMGenericValueRef;
typedef struct LLVMOpaqueMCJITMemoryManager *LLVMMCJITMemoryManagerRef;
typedef struct LLVMOpaqueJITEventListener *LLVMJITEventListenerRef;
typedef void *LLVMDisasmContextRef;

typedef struct LLVMOrcOpaqueLLJIT *LLVMOrcLLJITRef;
typedef struct LLVMOrcOpaqueLLJITBuilder *LLVMOrcLLJITBuilderRef;
typedef struct LLVMOrcOpaqueJITTargetMachineBuilder *LLVMOrcJITTargetMachineBuilderRef;
typedef struct LLVMOrcOpaqueExecutionSession *LLVMOrcExecutionSessionRef;
typedef struct LLVMOrcOpaqueJITDylib *LLVMOrcJITDylibRef;
typedef struct LLVMOrcOpaqueResourceTracker *LLVMOrcResourceTrackerRef;
typedef struct LLVMOrcOpaqueDefinitionGenerator *LLVMOrcDefinitionGeneratorRef;
typedef struct LLVMOrcOpaqueLookupState *LLVMOrcLookupStateRef;
typedef struct LLVMOrcOpaqueMaterializationUnit *LLVMOrcMaterializationUnitRef;
typedef struct LLVMOrcOpaqueMaterializationResponsibility *LLVMOrcMaterializationResponsibilityRef;
typedef struct LLVMOrcOpaqueSymbolStringPool *LLVMOrcSymbolStringPoolRef;
typedef struct LLVMOrcOpaqueSymbolStringPoolEntry *LLVMOrcSymbolStringPoolEntryRef;
typedef struct LLVMOrcOpaqueThreadSafeContext *LLVMOrcThreadSafeContextRef;
typedef struct LLVMOrcOpaqueThreadSafeModule *LLVMOrcThreadSafeModuleRef;
typedef struct LLVMOrcOpaqueObjectLayer *LLVMOrcObjectLayerRef;
typedef struct LLVMOrcOpaqueIRTransformLayer *LLVMOrcIRTransformLayerRef;
typedef uint64_t LLVMOrcExecutorAddress;

// clang-format off
enum LLVMByteOrdering { LLVMBigEndian, LLVMLittleEndian };
typedef enum { LLVMAssemblyFile, LLVMObjectFile } LLVMCodeGenFileType;
typedef enum {
    LLVMCodeGenLevelNone, LLVMCodeGenLevelLess, LLVMCodeGenLevelDefault, LLVMCodeGenLevelAggressive
} LLVMCodeGenOptLevel;
typedef enum { LLVMRelocDefault, LLVMRelocStatic, LLVMRelocPIC, LLVMRelocDynamicNoPic, LLVMRelocROPI } LLVMRelocMode;
typedef enum {
    LLVMCodeModelDefault, LLVMCodeModelJITDefault, LLVMCodeModelTiny, LLVMCodeModelSmall, LLVMCodeModelKernel
} LLVMCodeModel;
typedef enum { LLVMGlobalISelAbortEnable } LLVMGlobalISelAbortMode;

enum { LLVMJITSymbolGenericFlagsExported = 1, LLVMJITSymbolGenericFlagsWeak = 2 };
typedef enum { LLVMOrcLookupKindStatic, LLVMOrcLookupKindDLSym } LLVMOrcLookupKind;
typedef enum {
    LLVMOrcJITDylibLookupFlagsMatchExportedSymbolsOnly, LLVMOrcJITDylibLookupFlagsMatchAllSymbols
} LLVMOrcJITDylibLookupFlags;
typedef enum {
    LLVMOrcSymbolLookupFlagsRequiredSymbol, LLVMOrcSymbolLookupFlagsWeaklyReferencedSymbol
} LLVMOrcSymbolLookupFlags;

struct LLVMMCJITCompilerOptions {
    unsigned OptLevel;
    LLVMCodeModel CodeModel;
    LLVMBool NoFramePointerElim, EnableFastISel;
    LLVMMCJITMemoryManagerRef MCJMM;
};

typedef struct { uint8_t GenericFlags, TargetFlags; } LLVMJITSymbolFlags;
typedef struct { LLVMOrcExecutorAddress Address; LLVMJITSymbolFlags Flags; } LLVMJITEvaluatedSymbol;
typedef struct { LLVMOrcSymbolStringPoolEntryRef Name; LLVMJITEvaluatedSymbol Sym; } LLVMOrcCSymbolMapPair;
typedef struct { LLVMOrcSymbolStringPoolEntryRef Name; LLVMOrcSymbolLookupFlags LookupFlags; } LLVMOrcCLookupSetElement;
typedef struct { LLVMOrcJITDylibRef JD; LLVMOrcJITDylibLookupFlags JDLookupFlags; } LLVMOrcCJITDylibSearchOrderElement;
// clang-format on

typedef uint8_t *(*LLVMMemoryManagerAllocateCodeSectionCallback)(void *user, uintptr_t size, unsigned alignment,
                                                                 unsigned id, const char *name);
typedef uint8_t *(*LLVMMemoryManagerAllocateDataSectionCallback)(void *user, uintptr_t size, unsigned alignment,
                                                                 unsigned id, const char *name, LLVMBool is_read_only);
typedef LLVMBool (*LLVMMemoryManagerFinalizeMemoryCallback)(void *user, char **message);
typedef void (*LLVMMemoryManagerDestroyCallback)(void *user);
typedef void *(*LLVMMemoryManagerCreateContextCallback)(void *user);
typedef void (*LLVMMemoryManagerNotifyTerminatingCallback)(void *user);

typedef void (*LLVMOrcErrorReporterFunction)(void *user, LLVMErrorRef error);
typedef int (*LLVMOrcSymbolPredicate)(void *user, LLVMOrcSymbolStringPoolEntryRef name);
typedef LLVMErrorRef (*LLVMOrcGenericIRModuleOperationFunction)(void *user, LLVMModuleRef module);
typedef void (*LLVMOrcDisposeCAPIDefinitionGeneratorFunction)(void *user);
typedef LLVMErrorRef (*LLVMOrcCAPIDefinitionGeneratorTryToGenerateFunction)(
    LLVMOrcDefinitionGeneratorRef generator, void *user, LLVMOrcLookupStateRef *state, LLVMOrcLookupKind kind,
    LLVMOrcJITDylibRef dylib, LLVMOrcJITDylibLookupFlags flags, LLVMOrcCLookupSetElement *names, size_t count);
typedef LLVMErrorRef (*LLVMOrcIRTransformLayerTransformFunction)(void *user, LLVMOrcThreadSafeModuleRef *module,
                                                                 LLVMOrcMaterializationResponsibilityRef duty);
typedef LLVMOrcObjectLayerRef (*LLVMOrcLLJITBuilderObjectLinkingLayerCreatorFunction)(
    void *user, LLVMOrcExecutionSessionRef session, const char *triple);
typedef void (*LLVMOrcExecutionSessionLookupHandleResultFunction)(LLVMErrorRef error, LLVMOrcCSymbolMapPair *found,
                                                                  size_t count, void *user);
