// The slow path of growable arrays, and sorting.
#include "base/array.h"

#include <stdlib.h>

enum { FIRST_CAPACITY = 8, MOST_INSERTED = 64 };

void *array_grow(Arena *arena, const void *items, uint32_t count, uint32_t *capacity, size_t extra, size_t item_size) {
    uint64_t wanted = (uint64_t)*capacity * 2;
    if (wanted < (uint64_t)count + extra) wanted = (uint64_t)count + extra;
    if (wanted < FIRST_CAPACITY) wanted = FIRST_CAPACITY;
    size_t size = 0;
    if (wanted > UINT32_MAX || __builtin_mul_overflow(wanted, item_size, &size) || size > SIZE_MAX / 2)
        fail(arena->errors, ERROR_OUT_OF_MEMORY, NO_POSITION, "out of memory");
    void *grown = arena_allocate(arena, size);
    if (count) memcpy(grown, items, count * item_size);
    *capacity = (uint32_t)wanted;
    return grown;
}

static int compare_keys(const void *left, const void *right) {
    const uint64_t first = *(const uint64_t *)left, second = *(const uint64_t *)right;
    return (first > second) - (first < second);
}

void sort_keys(uint64_t *keys, uint32_t count) {
    if (count > MOST_INSERTED) {
        qsort(keys, count, sizeof *keys, compare_keys);
        return;
    }
    for (uint32_t i = 1; i < count; i++) {
        const uint64_t key = keys[i];
        uint32_t place = i;
        for (; place && keys[place - 1] > key; place--) keys[place] = keys[place - 1];
        keys[place] = key;
    }
}
