// Loop-invariant code motion. The input has had its own; what is left comes from address arithmetic and expansions.
// A node is not moved in the function, only selected as part of another block.
#include "machine/select_state.h"

// Whether it is safe to do even if the loop would not have, and worth a register for the length of the loop.
static bool is_worth_hoisting(const Function *fn, const Node *node) {
    const Op op = (Op)node->op;
    if (!op_is_pure(op) || op_has(op, FLOATS_FREE) || node->type == TYPE_I1) return false;
    if (op == OP_SDIV || op == OP_UDIV || op == OP_SREM || op == OP_UREM) return false;
    return is_vector(node->type) || op != OP_ADD || op_of(fn, node->args[1]) != OP_CONST;
}

// The rank of the latest block that computes one of the node's operands.
static uint32_t latest_operand(const Selector *s, const Node *node) {
    const uint32_t count = op_operand_count((Op)node->op);
    const List list = node_list(s->fn, node);
    uint32_t latest = 0;
    for (uint32_t i = 0; i < count + list.count; i++) {
        const Ref operand = i < count ? node->args[i] : list.items[i - count];
        if (!op_has(op_of(s->fn, operand), FLOATS_FREE))
            latest = max_u32(latest, s->state->cfg.blocks[s->state->block_of[operand]].rank);
    }
    return latest;
}

static void hoist_from_block(Selector *s, BlockId id) {
    SelectorState *state = s->state;
    const CfgBlock *blocks = state->cfg.blocks;
    const CfgBlock *header = &blocks[blocks[id].loop];
    for (Ref ref = s->fn->blocks.items[id].first; ref < s->fn->blocks.items[id].last; ref++) {
        const Node *node = node_at(s->fn, ref);
        if (!state->uses[ref] || !is_worth_hoisting(s->fn, node) || latest_operand(s, node) >= header->rank) continue;
        state->block_of[ref] = header->dominator;
        state->moved_before[ref] = state->moved[header->dominator].last_hoisted;
        state->moved[header->dominator].last_hoisted = ref;
    }
}

// Whether every round of the block's loop goes through it.
static bool runs_every_round(const Cfg *cfg, BlockId block) {
    const List entries = cfg->blocks[cfg->blocks[block].loop].predecessors;
    return cfg_dominates(cfg, block, entries.items[entries.count - 1]);
}

static bool has_call(const Function *fn, BlockId id) {
    for (Ref ref = fn->blocks.items[id].first; ref < fn->blocks.items[id].last; ref++)
        if (op_of(fn, ref) == OP_CALL) return true;
    return false;
}

// Gives null if there are no loops.
static LoopSummary *summarize_loops(const Selector *s) {
    const Cfg *cfg = &s->state->cfg;
    LoopSummary *loops = NULL;
    for (uint32_t rank = cfg->count; --rank;) {
        const BlockId id = cfg->order[rank];
        const CfgBlock *block = &cfg->blocks[id];
        if (block->loop == NO_BLOCK) continue;
        if (!loops) loops = ARENA_ZEROED(s->mf->arena, LoopSummary, s->fn->blocks.count);
        if (!loops[block->loop].has_calls)
            loops[block->loop].has_calls = !s->mf->blocks.items[rank].is_cold && has_call(s->fn, id);
        if (block->loop != id || block->outer_loop == NO_BLOCK) continue;
        LoopSummary *outer = &loops[block->outer_loop];
        outer->has_calls |= loops[id].has_calls;
        outer->has_siblings_inside |= outer->has_inner_loop || loops[id].has_siblings_inside;
        outer->has_inner_loop = true;
    }
    return loops;
}

// A value held across calls, or across other loops that have no use for it, would only be spilled. So it leaves only
// an innermost loop, and those around it that hold no other.
static void find_hoisting_blocks(const Selector *s) {
    const Cfg *cfg = &s->state->cfg;
    for (uint32_t rank = 1; rank < cfg->count; rank++) {
        const BlockId id = cfg->order[rank];
        const CfgBlock *header = &cfg->blocks[id];
        if (header->loop != id) continue;
        LoopSummary *loop = &s->state->loops[id];
        const Node *before = block_end(s->fn, header->dominator);
        const bool follows_dispatch = before->op == OP_JUMP_TABLE && before->aux & JUMPS_TO_LABEL;
        const bool can_leave = !loop->has_calls && !loop->has_siblings_inside && !follows_dispatch &&
                               cfg->blocks[header->dominator].loop == header->outer_loop;
        const BlockId further = header->outer_loop == NO_BLOCK ? NO_BLOCK : s->state->loops[header->outer_loop].before;
        loop->before = NO_BLOCK;
        if (can_leave) loop->before = further == NO_BLOCK ? header->dominator : further;
    }
}

BlockId block_for_constants(const Selector *s, BlockId block) {
    const BlockId header = s->state->cfg.blocks[block].loop;
    if (header == NO_BLOCK || !s->state->loops) return block;
    const LoopSummary *loop = &s->state->loops[header];
    return loop->has_inner_loop || loop->before == NO_BLOCK ? block : loop->before;
}

void hoist_invariants(Selector *s) {
    SelectorState *state = s->state;
    state->loops = summarize_loops(s);
    if (!state->loops) return;
    find_hoisting_blocks(s);
    for (uint32_t rank = 1; rank < state->cfg.count; rank++) {
        const BlockId id = state->cfg.order[rank];
        if (block_for_constants(s, id) != id && runs_every_round(&state->cfg, id)) hoist_from_block(s, id);
    }
}
