// A suspend's three edges meet in a phi of its results, which a `switch` then takes apart again. If that is all that
// uses the phi, each edge goes straight to where its result leads, so that a part holds only the code that it can run.
#include "lowering/coroutines/coroutine.h"

#include "interp/evaluate.h"

typedef struct {
    Function *fn;
    Cfg cfg;
    const uint32_t *uses;
    uint64_t *values; // by Ref
    Ref *tested;      // by BlockId: the result that the block does nothing but branch on
    BlockId *stack;
} Threader;

static bool is_computed(const Threader *t, Ref ref) {
    const Node *node = node_at(t->fn, ref);
    return (t->uses[ref] || node_has_effect(node)) && !op_has((Op)node->op, FLOATS_FREE);
}

// How often the block uses `result`, if it only branches on a function of that; else 0.
static uint32_t uses_in_test(const Threader *t, BlockId id, Ref result) {
    const Block block = t->fn->blocks.items[id];
    if (op_of(t->fn, block.last) != OP_BRANCH) return 0;
    uint32_t found = 0, open_uses = 0;
    for (Ref ref = block.first; ref <= block.last; ref++) {
        const Node *node = node_at(t->fn, ref);
        const Op op = (Op)node->op;
        if (ref == result || !is_computed(t, ref)) continue;
        const bool is_plain = op == OP_ICMP || op == OP_ADD || op == OP_SUB || op == OP_AND || op == OP_LSHR ||
                              op == OP_ZEXT || op == OP_SEXT || op == OP_TRUNC;
        if (ref != block.last && (!is_plain || is_vector(node->type) || lane_bits(node->type) > 64)) return 0;
        open_uses += t->uses[ref];
        for (uint32_t i = 0; i < op_operand_count(op); i++) {
            const Ref operand = node->args[i];
            if (op_of(t->fn, operand) == OP_CONST && !is_vector(type_of(t->fn, operand))) continue;
            if (operand == result)
                found++;
            else if (operand >= block.first && operand < ref && is_computed(t, operand))
                open_uses--;
            else
                return 0;
        }
    }
    return open_uses ? 0 : found;
}

// Marks the tree of tests from `root` on, and returns whether it has all the uses of `result`.
static bool find_tests(const Threader *t, BlockId root, Ref result) {
    uint32_t found = 0, depth = 0;
    for (t->stack[depth++] = root; depth;) {
        const BlockId block = t->stack[--depth];
        const uint32_t uses = uses_in_test(t, block, result);
        if (!uses) continue;
        found += uses;
        t->tested[block] = result;
        const List next = block_successors(t->fn, block);
        for (uint32_t i = 0; i < next.count; i++)
            if (t->cfg.blocks[next.items[i]].predecessors.count == 1) t->stack[depth++] = next.items[i];
    }
    return found && found == t->uses[result];
}

static Value value_of(const Threader *t, Ref ref) {
    const Node *node = node_at(t->fn, ref);
    if (node->op == OP_CONST) t->values[ref] = const_bits(node);
    return (Value){node->type, &t->values[ref]};
}

static BlockId run_test(const Threader *t, BlockId id) {
    const Block block = t->fn->blocks.items[id];
    for (Ref ref = block.first; ref < block.last; ref++) {
        const Node *node = node_at(t->fn, ref);
        if (node->op == OP_PHI || !is_computed(t, ref)) continue;
        const Value operands[] = {value_of(t, node->args[0]), value_of(t, node->args[1])};
        (void)evaluate(t->fn->module, node, operands, 0, &t->values[ref]);
    }
    const Node *branch = node_at(t->fn, block.last);
    return branch->args[*value_of(t, branch->args[0]).words ? 1 : 2];
}

static void thread_suspend(const Threader *t, List edges) {
    Function *fn = t->fn;
    const BlockId join = block_end(fn, edges.items[0])->args[2];
    const Ref result = fn->blocks.items[join].first;
    if (!find_tests(t, join, result)) return;
    for (uint32_t i = 0; i < edges.count; i++) {
        Node *jump = &fn->nodes.items[fn->blocks.items[edges.items[i]].last];
        t->values[result] = const_bits(node_at(fn, node_list(fn, jump).items[0]));
        jump->args[1] = EMPTY_LIST;
        while (t->tested[jump->args[2]] == result) jump->args[2] = run_test(t, jump->args[2]);
    }
}

void thread_suspends(Function *fn, Arena *arena) {
    Threader t = {.fn = fn,
                  .cfg = cfg_analyze(fn, arena),
                  .values = ARENA_ZEROED(arena, uint64_t, fn->nodes.count),
                  .tested = ARENA_ZEROED(arena, Ref, fn->blocks.count),
                  .stack = ARENA_NEW(arena, BlockId, fn->blocks.count)};
    t.uses = count_uses(fn, &t.cfg, arena);
    for (uint32_t rank = 0; rank < t.cfg.count; rank++)
        if (suspend_at_end(fn, t.cfg.order[rank])) thread_suspend(&t, block_successors(fn, t.cfg.order[rank]));
    fn->cfg = NULL;
}
