// What LLVM too may be built without: disassemblers and event listeners. Clients are told so, as they are then.
#include "llvm/engine/engine_types.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"
// NOLINTBEGIN(misc-unused-parameters)

typedef int (*LLVMOpInfoCallback)(void *, uint64_t, uint64_t, uint64_t, uint64_t, int, void *);
typedef const char *(*LLVMSymbolLookupCallback)(void *, uint64_t, uint64_t *, uint64_t, const char **);

LLVMDisasmContextRef LLVMCreateDisasm(const char *triple, void *user, int tag, LLVMOpInfoCallback describe,
                                      LLVMSymbolLookupCallback look_up) {
    return NULL;
}

LLVMDisasmContextRef LLVMCreateDisasmCPU(const char *triple, const char *cpu, void *user, int tag,
                                         LLVMOpInfoCallback describe, LLVMSymbolLookupCallback look_up) {
    return NULL;
}

LLVMDisasmContextRef LLVMCreateDisasmCPUFeatures(const char *triple, const char *cpu, const char *features, void *user,
                                                 int tag, LLVMOpInfoCallback describe,
                                                 LLVMSymbolLookupCallback look_up) {
    return NULL;
}

// Dr.Jit calls this with the null that it was given. 0 says that no instruction was read.
size_t LLVMDisasmInstruction(LLVMDisasmContextRef context, uint8_t *bytes, uint64_t size, uint64_t address, char *text,
                             size_t room) {
    return 0;
}

LLVMJITEventListenerRef LLVMCreateIntelJITEventListener(void) { return NULL; }
LLVMJITEventListenerRef LLVMCreateOProfileJITEventListener(void) { return NULL; }
LLVMJITEventListenerRef LLVMCreatePerfJITEventListener(void) { return NULL; }

// NOLINTEND(misc-unused-parameters)
