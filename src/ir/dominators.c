// Lengauer and Tarjan's algorithm, with path compression. Blocks go by their numbers in preorder.
#include "ir/dominators.h"

typedef struct {
    uint32_t semidominator, dominator;
    uint32_t ancestor;                        // its parent, until the path above it is compressed
    uint32_t best;                            // the one with the least semidominator, from here to below `ancestor`
    uint32_t first_in_bucket, next_in_bucket; // the entry, 0, is in none
} Vertex;

// The vertex with the least semidominator on the path up from `from`, among those after `done`; else `from` itself.
static uint32_t evaluate(Vertex *vertices, uint32_t *stack, uint32_t from, uint32_t done) {
    uint32_t depth = 0;
    for (uint32_t at = from; vertices[at].ancestor > done; at = vertices[at].ancestor) stack[depth++] = at;
    while (depth) {
        Vertex *vertex = &vertices[stack[--depth]];
        const Vertex *above = &vertices[vertex->ancestor];
        if (vertices[above->best].semidominator < vertices[vertex->best].semidominator) vertex->best = above->best;
        vertex->ancestor = above->ancestor;
    }
    return vertices[from].best;
}

void find_any_dominators(const Cfg *cfg, const Visit *visits, Arena *arena) {
    Vertex *vertices = ARENA_NEW(arena, Vertex, cfg->count);
    uint32_t *stack = ARENA_NEW(arena, uint32_t, cfg->count);
    uint32_t *numbers = ARENA_NEW(arena, uint32_t, cfg->count); // by rank
    for (uint32_t i = 0; i < cfg->count; i++) {
        numbers[cfg->blocks[visits[i].block].rank] = i;
        vertices[i] = (Vertex){.semidominator = i, .ancestor = numbers[cfg->blocks[visits[i].parent].rank], .best = i};
    }
    for (uint32_t i = cfg->count; i--;) {
        Vertex *vertex = &vertices[i];
        for (uint32_t below = vertex->first_in_bucket; below; below = vertices[below].next_in_bucket) {
            const uint32_t best = evaluate(vertices, stack, below, i);
            vertices[below].dominator = vertices[best].semidominator < i ? best : i;
        }
        const List entries = cfg->blocks[visits[i].block].predecessors;
        for (uint32_t k = 0; k < entries.count; k++) {
            const uint32_t best = evaluate(vertices, stack, numbers[cfg->blocks[entries.items[k]].rank], i);
            vertex->semidominator = min_u32(vertex->semidominator, vertices[best].semidominator);
        }
        vertex->next_in_bucket = vertices[vertex->semidominator].first_in_bucket;
        vertices[vertex->semidominator].first_in_bucket = i;
    }
    for (uint32_t i = 1; i < cfg->count; i++) {
        Vertex *vertex = &vertices[i];
        if (vertex->dominator != vertex->semidominator) vertex->dominator = vertices[vertex->dominator].dominator;
        cfg->blocks[visits[i].block].dominator = visits[vertex->dominator].block;
    }
}
