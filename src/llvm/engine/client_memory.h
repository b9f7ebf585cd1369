// Memory for code that a client's callbacks hand out.
#pragma once

#include "output/loader.h"
#include "llvm/engine/engine_types.h"

struct LLVMOpaqueMCJITMemoryManager {
    void *user;
    LLVMMemoryManagerAllocateCodeSectionCallback allocate_code;
    LLVMMemoryManagerAllocateDataSectionCallback allocate_data;
    LLVMMemoryManagerFinalizeMemoryCallback finalize;
    LLVMMemoryManagerDestroyCallback destroy;
};

// One load's use of it. The manager is null if the load has riffle's own memory.
typedef struct {
    LLVMMCJITMemoryManagerRef manager;
    void *near_variables; // a mapping of riffle's, if the client's data were out of its code's reach
    size_t near_size;
} ClientMemory;

OwnMemory client_allotter(ClientMemory *memory);

// Has the client protect what it gave. Returns null, or a message for the caller to free.
char *finalize_client_memory(const ClientMemory *memory);
void release_near_variables(ClientMemory *memory);

// Tells the client. It may be null.
void memory_manager_free(LLVMMCJITMemoryManagerRef manager);
