// A hash map from byte strings to dense numbers: equal strings get the same number, counting from zero.
#pragma once

#include "base/array.h"

#include <stdbool.h>

typedef struct {
    const void *bytes; // aligned for any integer, and followed by a zero byte
    uint32_t size;
    uint32_t hash;
} Interned;

// Zero-initialise.
typedef struct {
    ARRAY(Interned) entries;
    uint32_t *slots; // entry number plus one
    uint32_t slot_count;
    bool is_borrowed; // the slots are another's
} Interner;

#define NOT_INTERNED UINT32_MAX

uint32_t hash_bytes(const void *bytes, size_t size);

// Copies a new string into the arena; it is new if the result equals the entry count before the call.
uint32_t intern(Interner *interner, Arena *arena, const void *bytes, size_t size);
uint32_t interner_find(const Interner *interner, const void *bytes, size_t size);

// One with the same strings, which copies the other's tables when it first gains a string of its own.
static inline Interner interner_borrow(const Interner *other) {
    return (Interner){
        {other->entries.items, other->entries.count, other->entries.count}, other->slots, other->slot_count, true};
}

static inline const Interned *interned(const Interner *interner, uint32_t id) { return &interner->entries.items[id]; }
