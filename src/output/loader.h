// Links an object into this process's memory. No page is ever both writable and executable.
#pragma once

#include "output/object.h"

// Returns null if the process has no such symbol.
typedef void *SymbolFinder(const void *finder, const char *name);

typedef struct {
    uint8_t *start;
    size_t size;
} Mapping;

// Sets `mapping` as soon as there is one, so that the caller can release it after a failure. Returns the sections'
// addresses, by SectionId. The object's sections are left relocated.
const uint64_t *load_object(Object *object, SymbolFinder *find, const void *finder, Mapping *mapping);

void unload_object(Mapping mapping);

// Looks among the compiler's helper functions, then among what the process has loaded.
void *find_host_symbol(const char *name);
