// The steps of loading a module, for a JIT that links several together or keeps their objects for later.
// The first three fail through the errors of the module's context, or of the object's arena.
#pragma once

#include "api/context.h"
#include "output/loader.h"

// The object lasts until the module is freed, or its context compiles another for loading.
Object *compile_for_loading(riffle_module *module);

// The caller sets the first three fields.
typedef struct {
    const riffle_context *context; // for its resolver, perf map and debugger
    Object *object;
    bool exports_locals;
    riffle_code *code; // the caller's to discard, even after a failure
    Loader *loader;
} Loaded;

// After this, the code's names can be looked up. `own` may be null.
void place_code(Loaded *loaded, const OwnMemory *own);
void link_code(const Loaded *loaded);

// Of a function or a variable; of a thread-local, its first value. `code` may be null.
void *address_for_linking(const riffle_code *code, const char *name);

void run_constructors(const riffle_code *code);
void run_destructors(riffle_code *code);

// Frees it without running its destructors. It may be null.
void discard_code(riffle_code *code);
