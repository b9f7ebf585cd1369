// The shape of a function's control flow: an order of its blocks, their predecessors, dominators and loops.
#pragma once

#include "ir/function.h"

typedef struct {
    List predecessors;             // reachable ones, each once
    uint32_t rank;                 // its place in the order, or NO_BLOCK if it cannot be reached
    BlockId dominator;             // the nearest one; NO_BLOCK for the entry
    uint32_t tree_first, tree_end; // its span in a walk of the dominator tree
    BlockId loop;       // the header of the innermost natural loop around it (a header's is itself), or NO_BLOCK
    BlockId outer_loop; // for a header: that of the loop around its own, or NO_BLOCK
    uint32_t loop_depth;
} CfgBlock;

typedef struct Cfg {
    CfgBlock *blocks; // by BlockId
    BlockId *order;   // the reachable blocks: each after its dominator, each natural loop's together, header first
    uint32_t count;
    uint32_t edge_count;
    const BlockId *edges; // where the lists of predecessors lie
} Cfg;

// Gives the function's own `cfg` if it has one.
Cfg cfg_analyze(const Function *fn, Arena *arena);

// A copy that lasts as long as `arena`.
const Cfg *cfg_copy(const Cfg *cfg, uint32_t block_count, Arena *arena);

static inline bool cfg_dominates(const Cfg *cfg, BlockId above, BlockId below) {
    const uint32_t place = cfg->blocks[below].tree_first;
    return cfg->blocks[above].tree_first <= place && place < cfg->blocks[above].tree_end;
}

// By Ref: the block that holds it; 0 for a node of an unreachable block. It means nothing for one that floats free.
BlockId *blocks_of_nodes(const Function *fn, const Cfg *cfg, Arena *arena);

// By Ref: how many operands of needed nodes name it. A node is needed if it has an effect or a needed user;
// a jump's argument counts only if its phi is needed.
const uint32_t *count_uses(const Function *fn, const Cfg *cfg, Arena *arena);
