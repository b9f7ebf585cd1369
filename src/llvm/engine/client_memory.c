// riffle's code reaches its own constants and variables by short offsets. So all that is read-only goes into the code's
// section, and variables that the client puts far away are moved.
#include "llvm/engine/client_memory.h"

#include "llvm/graph/reports.h"

#include <stdlib.h>
#include <sys/mman.h>

enum { CODE_SECTION, DATA_SECTION, GOT_SECTION };
enum { REACH = 1 << 30, SEARCH_STEP = 1 << 22, LEAST_ALIGNMENT = 16 };

static bool is_near(const uint8_t *code, const uint8_t *data) {
    const uintptr_t a = (uintptr_t)code, b = (uintptr_t)data;
    return sizeof(void *) == 4 || (a < b ? b - a : a - b) < REACH;
}

static uint8_t *map_near(ClientMemory *memory, uint8_t *code, size_t size) {
    for (ptrdiff_t offset = SEARCH_STEP; offset < REACH; offset = offset > 0 ? -offset : SEARCH_STEP - offset) {
        uint8_t *pages = mmap(code + offset, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        if (pages == MAP_FAILED) break;
        if (is_near(code, pages)) {
            memory->near_size = size;
            return memory->near_variables = pages;
        }
        (void)munmap(pages, size);
    }
    return NULL;
}

static uint8_t *zeroed(uint8_t *bytes, size_t size, Errors *errors) {
    if (!bytes) fail(errors, ERROR_OUT_OF_MEMORY, NO_POSITION, "the memory manager gave no room for %zu bytes", size);
    return memset(bytes, 0, size);
}

static void allot(void *user, const MemoryRequest *request, uint8_t *starts[PART_COUNT], Errors *errors) {
    ClientMemory *memory = user;
    LLVMMCJITMemoryManagerRef manager = memory->manager;
    const size_t code_size = (size_t)request->sizes[PART_CODE], data_size = (size_t)request->sizes[PART_VARIABLES];
    if (request->sizes[PART_CODE] + request->sizes[PART_VARIABLES] > REACH)
        fail(errors, ERROR_LIMIT, NO_POSITION, "a memory manager cannot be given a module of over 1 GiB");
    const uint32_t code_alignment = max_u32(request->alignments[PART_CODE], LEAST_ALIGNMENT);
    uint8_t *code = manager->allocate_code(manager->user, code_size, code_alignment, CODE_SECTION, ".text");
    for (Part part = 0; part < PART_COUNT; part++) starts[part] = code;
    (void)zeroed(code, code_size, errors);
    // A client that moves code or keeps it for another process, as Dr.Jit does, knows by this name that it cannot.
    if (request->has_got) (void)manager->allocate_data(manager->user, sizeof code, sizeof code, GOT_SECTION, ".got", 1);
    if (!data_size) return;
    uint8_t *data =
        manager->allocate_data(manager->user, data_size, request->alignments[PART_VARIABLES], DATA_SECTION, ".data", 0);
    if (data && !is_near(code, data)) data = map_near(memory, code, data_size);
    starts[PART_VARIABLES] = zeroed(data, data_size, errors);
}

OwnMemory client_allotter(ClientMemory *memory) { return (OwnMemory){allot, memory}; }

char *finalize_client_memory(const ClientMemory *memory) {
    char *message = NULL;
    if (!memory->manager || !memory->manager->finalize(memory->manager->user, &message)) return NULL;
    return message ? message : heap_format("the memory manager could not finalize its memory");
}

void release_near_variables(ClientMemory *memory) {
    if (memory->near_variables) (void)munmap(memory->near_variables, memory->near_size);
    memory->near_variables = NULL;
}

void memory_manager_free(LLVMMCJITMemoryManagerRef manager) {
    if (manager) manager->destroy(manager->user);
    free(manager);
}

LLVMMCJITMemoryManagerRef LLVMCreateSimpleMCJITMemoryManager(void *user,
                                                             LLVMMemoryManagerAllocateCodeSectionCallback allocate_code,
                                                             LLVMMemoryManagerAllocateDataSectionCallback allocate_data,
                                                             LLVMMemoryManagerFinalizeMemoryCallback finalize,
                                                             LLVMMemoryManagerDestroyCallback destroy) {
    if (!allocate_code || !allocate_data || !finalize || !destroy) return NULL;
    LLVMMCJITMemoryManagerRef manager = heap_allocate(sizeof *manager);
    *manager = (struct LLVMOpaqueMCJITMemoryManager){user, allocate_code, allocate_data, finalize, destroy};
    return manager;
}

void LLVMDisposeMCJITMemoryManager(LLVMMCJITMemoryManagerRef manager) { memory_manager_free(manager); }
