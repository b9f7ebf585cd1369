// Chunk management for arenas.
#include "base/arena.h"

#include "base/bits.h"

#include <stdlib.h>
#include <sys/mman.h>

struct ArenaChunk {
    ArenaChunk *next;
    size_t size;
    _Alignas(ARENA_ALIGNMENT) char bytes[];
};

enum { FIRST_CHUNK_SIZE = 32 << 10, LARGEST_ROUTINE_CHUNK_SIZE = 64 << 20, HUGE_PAGE_SIZE = 2 << 20 };
enum { SMALLEST_SPARSE_SIZE = 8 << 20 };

static ArenaChunk *take_spare_chunk(Arena *arena, size_t size) {
    for (ArenaChunk **link = &arena->spare; *link; link = &(*link)->next) {
        ArenaChunk *chunk = *link;
        if (chunk->size < size) continue;
        *link = chunk->next;
        return chunk;
    }
    return NULL;
}

// Rounds `*bytes` up to what it gives.
static void *allocate_huge_pages(size_t *bytes) {
    *bytes = (size_t)align_up(*bytes, HUGE_PAGE_SIZE);
    void *memory = aligned_alloc(HUGE_PAGE_SIZE, *bytes);
    if (memory) (void)madvise(memory, *bytes, MADV_HUGEPAGE); // only a hint
    return memory;
}

// Unused room within a huge page is paid for too, so chunks grow slowly at first. Whole pages that are not touched
// cost nothing, and the larger a chunk is, the more surely it can be reused.
static size_t routine_chunk_size(const Arena *arena) {
    if (arena->uses_huge_pages) return 0;
    if (arena->total_size < HUGE_PAGE_SIZE) return FIRST_CHUNK_SIZE + arena->total_size / 4;
    return arena->total_size < LARGEST_ROUTINE_CHUNK_SIZE / 2 ? arena->total_size * 2 : LARGEST_ROUTINE_CHUNK_SIZE;
}

static ArenaChunk *new_chunk(const Arena *arena, size_t size) {
    const size_t routine_size = routine_chunk_size(arena);
    size_t bytes = sizeof(ArenaChunk) + (size_t)align_up(size < routine_size ? routine_size : size, ARENA_ALIGNMENT);
    ArenaChunk *chunk = NULL;
    if (size < SIZE_MAX / 2)
        chunk = arena->parent            ? arena_allocate(arena->parent, bytes)
                : arena->uses_huge_pages ? allocate_huge_pages(&bytes)
                                         : malloc(bytes);
    if (!chunk) fail(arena->errors, ERROR_OUT_OF_MEMORY, NO_POSITION, "out of memory");
    chunk->size = bytes - sizeof *chunk;
    ASAN_POISON_MEMORY_REGION(chunk->bytes, chunk->size);
    return chunk;
}

void *arena_allocate_in_new_chunk(Arena *arena, size_t size) {
    ArenaChunk *chunk = take_spare_chunk(arena, size);
    if (!chunk) {
        chunk = new_chunk(arena, size);
        arena->total_size += chunk->size;
    }
    chunk->next = arena->chunks;
    arena->chunks = chunk;
    if (chunk->size - size >= arena->room) {
        arena->next = chunk->bytes + size;
        arena->room = chunk->size - size;
    }
    return chunk->bytes;
}

void *arena_allocate_sparse(Arena *arena, size_t size) {
    if (size < SMALLEST_SPARSE_SIZE) return arena_allocate_zeroed(arena, size);
    ArenaChunk *chunk = size < SIZE_MAX / 2 ? calloc(1, sizeof *chunk + size) : NULL;
    if (!chunk) fail(arena->errors, ERROR_OUT_OF_MEMORY, NO_POSITION, "out of memory");
    chunk->next = arena->sparse;
    arena->sparse = chunk;
    return chunk->bytes;
}

void *arena_copy(Arena *arena, const void *bytes, size_t size) {
    char *copy = arena_allocate(arena, size + 1);
    if (size) memcpy(copy, bytes, size);
    copy[size] = '\0';
    return copy;
}

void arena_reset(Arena *arena) {
    while (arena->sparse) {
        ArenaChunk *chunk = arena->sparse;
        arena->sparse = chunk->next;
        free(chunk);
    }
    while (arena->chunks) {
        ArenaChunk *chunk = arena->chunks;
        arena->chunks = chunk->next;
        ASAN_POISON_MEMORY_REGION(chunk->bytes, chunk->size);
        chunk->next = arena->spare;
        arena->spare = chunk;
    }
    arena->next = NULL;
    arena->room = 0;
}

void arena_free(Arena *arena) {
    arena_reset(arena);
    while (arena->spare) {
        ArenaChunk *chunk = arena->spare;
        arena->spare = chunk->next;
        if (!arena->parent) free(chunk);
    }
    arena->total_size = 0;
}
