// A bump allocator whose memory is released all at once. Running out of memory is a failure, never a null result.
#pragma once

#include "base/errors.h"

#include <stdbool.h>
#include <stddef.h>
#include <string.h>

typedef struct ArenaChunk ArenaChunk;

// Zero-initialise all but the first three fields.
typedef struct Arena {
    Errors *errors;
    struct Arena *parent; // if set, the chunks come from there, and are released only with it
    bool uses_huge_pages; // one costs as much as 64 small ones, and has the room of 512
    char *next;
    size_t room;
    ArenaChunk *chunks; // in use, newest first
    ArenaChunk *spare;  // kept by arena_reset for reuse
    size_t total_size;  // of both
    ArenaChunk *sparse; // never reused, since zeroing one again would touch it
} Arena;

// Under AddressSanitizer a gap follows each allocation, and only what has been allocated may be touched.
#ifdef __has_feature
#if __has_feature(address_sanitizer)
#define ARENA_IS_SANITIZED
#endif
#endif
#ifdef ARENA_IS_SANITIZED
#include <sanitizer/asan_interface.h>
enum { ARENA_GAP = 16 };
#else
#define ASAN_POISON_MEMORY_REGION(memory, size) ((void)0)
#define ASAN_UNPOISON_MEMORY_REGION(memory, size) ((void)0)
enum { ARENA_GAP = 0 };
#endif

enum { ARENA_ALIGNMENT = 8 };

void *arena_allocate_in_new_chunk(Arena *arena, size_t size) __attribute__((returns_nonnull));

static inline void *arena_allocate(Arena *arena, size_t size) {
    const size_t taken = (size + ARENA_GAP + ARENA_ALIGNMENT - 1) & ~(size_t)(ARENA_ALIGNMENT - 1);
    void *memory = arena->next;
    if (taken < arena->room) {
        arena->next += taken;
        arena->room -= taken;
    } else {
        memory = arena_allocate_in_new_chunk(arena, taken);
    }
    ASAN_UNPOISON_MEMORY_REGION(memory, size);
    return memory;
}

static inline void *arena_allocate_zeroed(Arena *arena, size_t size) {
    return memset(arena_allocate(arena, size), 0, size);
}

// Zeroed too, but the pages of a huge allocation take no memory until they are written.
void *arena_allocate_sparse(Arena *arena, size_t size);

// The copy is followed by a zero byte, so text can be used as a C string.
void *arena_copy(Arena *arena, const void *bytes, size_t size);

// Forgets every allocation but keeps the pages, so that the next function compiles without page faults.
void arena_reset(Arena *arena);
void arena_free(Arena *arena);

#define ARENA_NEW(arena, T, count) ((T *)arena_allocate(arena, sizeof(T) * (size_t)(count)))
#define ARENA_ZEROED(arena, T, count) ((T *)arena_allocate_zeroed(arena, sizeof(T) * (size_t)(count)))
