// Links an object into this process's memory. No page is ever both writable and executable.
#pragma once

#include "output/jit/regions.h"

// Returns null if the process has no such symbol.
typedef void *SymbolFinder(const void *finder, const char *name);

// Sets `memory` as soon as there is any, so that the caller can release it after a failure. Returns the sections'
// addresses, by SectionId. The object's sections are left relocated.
const uint64_t *load_object(Object *object, SymbolFinder *find, const void *finder, Allotment *memory);

static inline uint8_t *loaded_pointer(const Allotment *memory, uint64_t address) {
    uint8_t *lowest = memory->starts[0];
    return lowest + (address - (uintptr_t)lowest);
}

// Looks among the compiler's helper functions, then among what the process has loaded.
void *find_host_symbol(const char *name);
