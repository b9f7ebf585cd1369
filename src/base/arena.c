// Chunk management for arenas.
#include "base/arena.h"

#include <stdlib.h>

struct ArenaChunk {
    ArenaChunk *next;
    size_t size;
    _Alignas(ARENA_ALIGNMENT) char bytes[];
};

enum { FIRST_CHUNK_SIZE = 32 << 10, LARGEST_ROUTINE_CHUNK_SIZE = 4 << 20 };

static ArenaChunk *take_spare_chunk(Arena *arena, size_t size) {
    for (ArenaChunk **link = &arena->spare; *link; link = &(*link)->next) {
        ArenaChunk *chunk = *link;
        if (chunk->size < size) continue;
        *link = chunk->next;
        return chunk;
    }
    return NULL;
}

static ArenaChunk *new_chunk(const Arena *arena, size_t size) {
    size_t routine_size = FIRST_CHUNK_SIZE;
    if (arena->chunks) {
        const size_t last = arena->chunks->size;
        routine_size = last < LARGEST_ROUTINE_CHUNK_SIZE / 2 ? last * 2 : LARGEST_ROUTINE_CHUNK_SIZE;
    }
    if (size < routine_size) size = routine_size;
    ArenaChunk *chunk = size < SIZE_MAX / 2 ? malloc(sizeof *chunk + size) : NULL;
    if (!chunk) fail(arena->errors, ERROR_OUT_OF_MEMORY, NO_POSITION, "out of memory");
    chunk->size = size;
    return chunk;
}

void *arena_allocate_in_new_chunk(Arena *arena, size_t size) {
    ArenaChunk *chunk = take_spare_chunk(arena, size);
    if (!chunk) chunk = new_chunk(arena, size);
    chunk->next = arena->chunks;
    arena->chunks = chunk;
    if (chunk->size - size >= arena->room) {
        arena->next = chunk->bytes + size;
        arena->room = chunk->size - size;
    }
    return chunk->bytes;
}

void *arena_copy(Arena *arena, const void *bytes, size_t size) {
    char *copy = arena_allocate(arena, size + 1);
    if (size) memcpy(copy, bytes, size);
    copy[size] = '\0';
    return copy;
}

void arena_reset(Arena *arena) {
    while (arena->chunks) {
        ArenaChunk *chunk = arena->chunks;
        arena->chunks = chunk->next;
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
        free(chunk);
    }
}
