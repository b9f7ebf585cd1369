// The thread-local variables of loaded code. The symbol of one names its first value, which a thread copies when it
// first asks for the variable. Any thread may call these.
#pragma once

#include "base/errors.h"

#include <stdbool.h>
#include <stddef.h>

// Lies just before the first value.
typedef struct {
    const void *owner;
    char *host_name; // of a variable that is the process's, and has no value here; else null
    size_t size;
    uint32_t alignment, index;
} ThreadLocalHeader;

static inline ThreadLocalHeader *header_of_thread_local(void *value) { return (ThreadLocalHeader *)value - 1; }

// The header must be filled in, but for its index and name. `host_name` may be null.
void add_thread_local(void *value, const char *host_name, Errors *errors);
bool is_thread_local(const void *address);

// The calling thread's copy. Like the C library, it aborts if there is no memory for that.
void *thread_local_address(void *value);

// Frees every thread's copies.
void remove_thread_locals(const void *owner);

// Stands in for __cxa_thread_atexit, which cannot forget a destructor whose code is freed.
int add_thread_destructor(void (*destructor)(void *), void *object, const void *handle);

// Of those with this handle: runs the calling thread's, and forgets those of other threads.
void finish_thread_destructors(const void *handle);
