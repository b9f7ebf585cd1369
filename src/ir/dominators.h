// Finds dominators in any control flow, in close to linear time.
#pragma once

#include "ir/cfg.h"

// A block as a depth-first walk first meets it.
typedef struct {
    BlockId block, parent;
} Visit;

// Sets each reachable block's `dominator`, given its rank and predecessors, and the walk in preorder.
void find_any_dominators(const Cfg *cfg, const Visit *visits, Arena *arena);
