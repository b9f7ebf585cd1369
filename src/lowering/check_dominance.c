// Checks that each value is defined on every way to its uses, without a walk over the function. A value that was
// defined earlier in the same block, or in the entry block, is beyond doubt. The other uses are noted as they come, and
// are looked up in the dominator tree when the function is done.
#include "lowering/lowering.h"

#include "ir/cfg.h"

void llvm_note_any_use(Lowering *l, LlvmValue value, bool is_placeholder) {
    l->state.has_early_uses |= is_placeholder;
    if (is_placeholder || is_composite(value.type))
        ARRAY_PUSH(l->scratch, l->state.doubtful_uses, (DoubtfulUse){value, l->b.fn->nodes.count, l->position});
    else
        llvm_note_use(l, value);
}

// By Ref: the LLVM block that was open when the node was built.
static const BlockId *find_homes(const Lowering *l) {
    enum { STEP = 16 }; // writing a few too many saves a loop whose length is hard to predict
    const uint32_t count = l->b.fn->nodes.count;
    BlockId *homes = ARENA_NEW(l->scratch, BlockId, (size_t)count + STEP);
    const BlockStart *start = l->state.starts.items, *last = &ARRAY_LAST(l->state.starts);
    for (; start <= last; start++) {
        const BlockId block = start->block;
        const BlockId *end = homes + (start == last ? count : start[1].first);
        for (BlockId *next = homes + start->first; next < end; next += STEP) {
#pragma GCC unroll STEP
            for (uint32_t i = 0; i < STEP; i++) next[i] = block;
        }
    }
    return homes;
}

static inline bool comes_before(const Cfg *cfg, const BlockId *homes, Ref value, Ref user) {
    const CfgBlock *home = &cfg->blocks[homes[value]];
    const uint32_t depth = cfg->blocks[homes[user]].tree_first - home->tree_first;
    return depth < home->tree_end - home->tree_first && (value < user || depth);
}

static bool is_sound(const Lowering *l, const Cfg *cfg, const BlockId *homes, const DoubtfulUse *use) {
    if (cfg->blocks[homes[use->user]].rank == NO_BLOCK) return true;
    for (uint32_t i = 0, count = llvm_part_count(l, use->value.type); i < count; i++) {
        const Ref part = llvm_part(l, use->value, i);
        if (!op_has(op_of(l->b.fn, part), FLOATS_FREE) && !comes_before(cfg, homes, part, use->user)) return false;
    }
    return true;
}

static _Noreturn void fail_dominance(const Lowering *l, Position position) {
    fail(l->errors, ERROR_INVALID, position, "this instruction uses a value whose definition does not dominate it");
}

// The block that runs only after the one that ends here has returned normally; NO_BLOCK if there is none.
static BlockId block_after_return(const Cfg *cfg, const Node *invoked) {
    const BlockId normal = invoked->args[1];
    const List entries = cfg->blocks[normal].predecessors;
    for (uint32_t i = 1; i < entries.count; i++)
        if (!cfg_dominates(cfg, normal, entries.items[i])) return NO_BLOCK;
    return normal;
}

// The result of an `invoke` lies in the block of its call, but is there only if that returns.
static void check_invoked_results(const Lowering *l, const Cfg *cfg, const BlockId *homes) {
    const Function *fn = l->b.fn;
    BlockId *only_in = ARENA_ZEROED(l->scratch, BlockId, fn->nodes.count);
    for (uint32_t i = 0; i < l->state.invoked_calls.count; i++) {
        const Ref call = l->state.invoked_calls.items[i];
        Ref end = call;
        while (op_of(fn, end) != OP_INVOKED) end++;
        const BlockId normal = block_after_return(cfg, node_at(fn, end));
        for (Ref ref = call + 1; ref < end; ref++) only_in[ref] = op_has(op_of(fn, ref), FLOATS_FREE) ? 0 : normal;
        const List passed = node_list(fn, block_end(fn, arg_of(fn, end, 2)));
        for (uint32_t k = 0; k < passed.count; k++)
            if (passed.items[k] > call && passed.items[k] < end && only_in[passed.items[k]])
                fail(l->errors, ERROR_INVALID, fn->position, "a 'phi' takes the result of an 'invoke' that has thrown");
    }
    for (uint32_t i = 0; i < l->state.doubtful_uses.count; i++) {
        const DoubtfulUse *use = &l->state.doubtful_uses.items[i];
        if (cfg->blocks[homes[use->user]].rank == NO_BLOCK) continue;
        for (uint32_t part = 0, count = llvm_part_count(l, use->value.type); part < count; part++) {
            const BlockId block = only_in[llvm_part(l, use->value, part)];
            if (block && (block == NO_BLOCK || !cfg_dominates(cfg, block, homes[use->user])))
                fail_dominance(l, use->position);
        }
    }
}

// Of several faults, the one that the flow of control comes to first is reported.
void check_dominance(const Lowering *l) {
    if (!l->state.doubtful_uses.count && !l->state.invoked_calls.count) return;
    const Cfg cfg = cfg_analyze(l->b.fn, l->scratch);
    const BlockId *homes = find_homes(l);
    const DoubtfulUse *use = l->state.doubtful_uses.items, *end = use + l->state.doubtful_uses.count, *fault = NULL;
    uint64_t first_place = UINT64_MAX;
    for (; use < end; use++) {
        if (!is_composite(use->value.type) && comes_before(&cfg, homes, use->value.ref, use->user)) continue;
        const uint64_t place = (uint64_t)cfg.blocks[homes[use->user]].rank << 32 | use->user;
        if (place >= first_place || is_sound(l, &cfg, homes, use)) continue;
        first_place = place;
        fault = use;
    }
    if (fault) fail_dominance(l, fault->position);
    if (l->state.invoked_calls.count) check_invoked_results(l, &cfg, homes);
}
