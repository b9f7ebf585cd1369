// Estimates how often blocks and edges run, for each call of the function. A loop goes round eight times, a cold or
// unlikely way is taken once in 64, and other ways out of a block share it evenly.
#pragma once

#include "machine/allocator/allocator.h"

#define LOOP_ROUNDS 8.0F
#define COLD_RARITY 64.0F

static inline bool is_cold_edge(const MachineBlock *blocks, BlockId from, BlockId to) {
    return (blocks[to].is_cold & !blocks[from].is_cold) | (blocks[from].unlikely_successor == to);
}

static inline float edge_weight(const MachineBlock *blocks, BlockId from, BlockId to) {
    static const float weights[2][2] = {{1, 1.0F / (LOOP_ROUNDS - 1)}, {1.0F / COLD_RARITY, 1.0F / COLD_RARITY}};
    return weights[is_cold_edge(blocks, from, to)][blocks[to].loop_depth < blocks[from].loop_depth];
}

static inline float block_frequency(const Allocator *a, BlockId id) { return a->mf->blocks.items[id].frequency; }

static inline float edge_frequency(const Allocator *a, BlockId from, BlockId to) {
    return a->blocks[from].edge_unit * edge_weight(a->mf->blocks.items, from, to);
}
