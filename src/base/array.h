// Growable arrays in an arena. Growing leaves the old items readable, so a stale pointer still sees what it saw.
#pragma once

#include "base/arena.h"

#define ARRAY(T)                                                                                                       \
    struct {                                                                                                           \
        T *items;                                                                                                      \
        uint32_t count, capacity;                                                                                      \
    }

void *array_grow(Arena *arena, const void *items, uint32_t count, uint32_t *capacity, size_t extra, size_t item_size)
    __attribute__((returns_nonnull));

// Makes room for `extra` more items.
#define ARRAY_RESERVE(arena, array, extra)                                                                             \
    ((void)((array).capacity - (array).count >= (extra) ||                                                             \
            ((array).items = array_grow(arena, (const void *)(array).items, (array).count, &(array).capacity, extra,   \
                                        sizeof *(array).items))))

// The item must not itself be computed by pushing onto the same array.
#define ARRAY_PUSH(arena, array, ...)                                                                                  \
    (ARRAY_RESERVE(arena, array, 1U), (void)((array).items[(array).count] = (__VA_ARGS__)), (void)(array).count++)

#define ARRAY_LAST(array) ((array).items[(array).count - 1])

#define COUNT_OF(fixed_array) ((uint32_t)(sizeof(fixed_array) / sizeof *(fixed_array)))

void sort_keys(uint64_t *keys, uint32_t count);

typedef ARRAY(uint8_t) ByteArray;
typedef ARRAY(uint32_t) IndexArray;
