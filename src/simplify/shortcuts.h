// Leads the edges of a function that is being rewritten past blocks that do nothing but pass control on.
#pragma once

#include "simplify/loops.h"

// Quick tests, which nearly all blocks of optimized code fail.
static inline bool may_be_empty(const Rewriter *r, BlockId id) {
    const Block block = r->old->blocks.items[id];
    return block.first == block.last || !rewriter_needs_in_body(r, block.last - 1);
}

static inline bool may_be_skipped(const Rewriter *r, BlockId id) {
    const Node *end = block_end(r->old, id);
    return end->op == OP_JUMP && (end->args[1] == EMPTY_LIST || !r->uses[r->old->blocks.items[end->args[2]].first]) &&
           may_be_empty(r, id);
}

// Where a branch to the old block may go instead.
BlockId skip_empty_blocks(Rewriter *r, BlockId first);

// Ends the open block as the old block `to` would, if that has only phis and an end, which alone uses them. `inputs`
// are the new values for its needed `phis`. Returns false if it builds nothing.
bool jump_through(Rewriter *r, const LoopPlan *loops, BlockId to, List phis, const Ref *inputs);
