// Links an object into this process's memory. No page is ever both writable and executable.
#pragma once

#include "output/jit/regions.h"

// Returns null if the process has no such symbol.
typedef void *SymbolFinder(const void *finder, const char *name);

// For a caller that has memory of its own. It holds all but the variables in one piece, as PART_CODE.
typedef struct {
    uint64_t sizes[PART_COUNT];
    uint32_t alignments[PART_COUNT];
    bool has_got; // so the code holds the addresses of symbols
} MemoryRequest;

// `allot` sets the starts of zeroed, writable parts, or fails. Protecting them is the caller's work too.
typedef struct {
    void (*allot)(void *user, const MemoryRequest *request, uint8_t *starts[PART_COUNT], Errors *errors);
    void *user;
} OwnMemory;

// Loading takes two steps, so that objects may refer to each other.
typedef struct Loader Loader;

// Sets `memory` as soon as there is any, so that the caller can release it after a failure. `own` may be null.
Loader *place_object(Object *object, Allotment *memory, const OwnMemory *own);
const uint64_t *section_addresses(const Loader *l); // by SectionId

// The object's sections are left relocated. It calls the resolvers of ifuncs, which cannot be in a caller's own memory.
void link_object(Loader *l, SymbolFinder *find, const void *finder);
void *ifunc_choice(const Loader *l, SymbolId id);

static inline uint8_t *loaded_pointer(const Allotment *memory, uint64_t address) {
    uint8_t *code = memory->starts[PART_CODE];
    return code + (intptr_t)(address - (uintptr_t)code);
}

// Looks among the compiler's helper functions, then among what the process has loaded.
void *find_host_symbol(const char *name);
