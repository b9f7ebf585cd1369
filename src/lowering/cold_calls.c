// Guesses that a branch does not go to a block that calls something `cold`.
#include "lowering/module_state.h"

#include "ir/cfg.h"

// The branch may lie a few plain jumps before.
static void hint_way_to(Function *fn, BlockId block) {
    enum { MOST_JUMPS = 4 };
    for (uint32_t jumps = 0; jumps < MOST_JUMPS && fn->cfg->blocks[block].predecessors.count == 1; jumps++) {
        const BlockId from = fn->cfg->blocks[block].predecessors.items[0];
        Node *end = &fn->nodes.items[fn->blocks.items[from].last];
        if (end->op == OP_BRANCH && end->aux == BRANCH_UNKNOWN)
            end->aux = end->args[1] == block ? BRANCH_UNLIKELY : BRANCH_LIKELY;
        if (end->op != OP_JUMP) return;
        block = from;
    }
}

void hint_cold_calls(Lowering *l, const Site *calls, uint32_t count) {
    const BlockId *homes = NULL;
    for (uint32_t i = 0; i < count; i++) {
        Function *fn = symbol_at(l->module, calls[i].function)->function;
        if (!fn->cfg) continue;
        if (!homes || calls[i].function != calls[i - 1].function) {
            arena_reset(l->scratch);
            homes = blocks_of_nodes(fn, fn->cfg, l->scratch);
        }
        hint_way_to(fn, homes[calls[i].node]);
    }
}
