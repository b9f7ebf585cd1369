/* Names JIT code in gdb's backtraces: include this file, and call riffle_enable_gdb on a context.
 *
 * gdb looks for two global symbols with fixed names. The library does not define them, so that it clashes with no
 * other JIT. This file does, weakly. If LLVM's JIT is in the same process, both use one list under separate locks,
 * so they must not load or free code at the same moment. */
#ifndef RIFFLE_GDB_H
#define RIFFLE_GDB_H

#include <riffle/riffle.h>

#include <stdlib.h>

#ifdef __cplusplus
extern "C" {
#endif

struct riffle_gdb_entry {
    struct riffle_gdb_entry *next, *previous;
    const void *image;
    uint64_t size;
};

enum riffle_gdb_action { RIFFLE_GDB_NO_ACTION, RIFFLE_GDB_REGISTER, RIFFLE_GDB_UNREGISTER };

struct riffle_gdb_descriptor {
    uint32_t version, action;
    struct riffle_gdb_entry *relevant, *first;
};

#pragma GCC visibility push(default)
/* NOLINTBEGIN(bugprone-reserved-identifier, cert-dcl37-c, cert-dcl51-cpp): gdb chose these names. */
__attribute__((weak)) struct riffle_gdb_descriptor __jit_debug_descriptor = {1, RIFFLE_GDB_NO_ACTION, NULL, NULL};
void __jit_debug_register_code(void);
__attribute__((weak, noinline)) void __jit_debug_register_code(void) { __asm__ volatile("" ::: "memory"); }
/* NOLINTEND(bugprone-reserved-identifier, cert-dcl37-c, cert-dcl51-cpp) */
__attribute__((weak)) char riffle_gdb_is_busy;
#pragma GCC visibility pop

static inline void riffle_gdb_change_list(struct riffle_gdb_entry *entry, enum riffle_gdb_action action) {
    struct riffle_gdb_descriptor *list = &__jit_debug_descriptor;
    while (__atomic_test_and_set(&riffle_gdb_is_busy, __ATOMIC_ACQUIRE)) continue;
    if (action == RIFFLE_GDB_REGISTER) {
        entry->next = list->first;
        list->first = entry;
        if (entry->next) entry->next->previous = entry;
    } else {
        *(entry->previous ? &entry->previous->next : &list->first) = entry->next;
        if (entry->next) entry->next->previous = entry->previous;
    }
    list->relevant = entry;
    list->action = (uint32_t)action;
    __jit_debug_register_code();
    __atomic_clear(&riffle_gdb_is_busy, __ATOMIC_RELEASE);
}

static inline void *riffle_gdb_on_load(void *user, const void *image, size_t size) {
    struct riffle_gdb_entry *entry = (struct riffle_gdb_entry *)calloc(1, sizeof *entry);
    (void)user;
    if (!entry) return NULL;
    entry->image = image;
    entry->size = size;
    riffle_gdb_change_list(entry, RIFFLE_GDB_REGISTER);
    return entry;
}

static inline void riffle_gdb_on_unload(void *user, void *entry) {
    (void)user;
    if (entry) riffle_gdb_change_list((struct riffle_gdb_entry *)entry, RIFFLE_GDB_UNREGISTER);
    free(entry);
}

static inline void riffle_enable_gdb(riffle_context *context) {
    riffle_on_debug_image(context, riffle_gdb_on_load, riffle_gdb_on_unload, NULL);
}

#ifdef __cplusplus
}
#endif

#endif
