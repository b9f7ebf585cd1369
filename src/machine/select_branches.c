// Turns a branch on `a and b`, or on `a or b`, into a branch on each, for a target that cannot chain its compares.
#include "machine/select_state.h"

enum { MAX_TESTS = 4 };

static bool is_test(const Function *fn, Ref ref) { return op_of(fn, ref) == OP_ICMP || op_of(fn, ref) == OP_FCMP; }
static bool is_logic(const Function *fn, Ref ref) { return op_of(fn, ref) == OP_AND || op_of(fn, ref) == OP_OR; }

// By Ref, modulo 256, and without lists. Enough to tell whether a condition is also computed for another purpose.
static const uint8_t *estimate_uses(const Function *fn, Arena *arena) {
    uint8_t *counts = ARENA_ZEROED(arena, uint8_t, fn->nodes.count);
    for (const Node *node = fn->nodes.items, *end = node + fn->nodes.count; node < end; node++) {
        const Operands operands = node_operands(node);
        counts[operands.refs[0]]++;
        counts[operands.refs[1]]++;
    }
    return counts;
}

// Leaves the block branching on the earlier operand. Returns false if its condition is of another kind.
static bool split_condition(Function *fn, BlockId id, const uint8_t *uses) {
    const Ref first = fn->blocks.items[id].first, last = fn->blocks.items[id].last;
    const Node branch = *node_at(fn, last), logic = *node_at(fn, branch.args[0]);
    if (!is_logic(fn, branch.args[0]) || branch.args[0] < first || uses[branch.args[0]] > 1) return false;
    const Ref earlier = min_u32(logic.args[0], logic.args[1]), later = max_u32(logic.args[0], logic.args[1]);
    if (earlier < first || !is_test(fn, later) || !(is_test(fn, earlier) || is_logic(fn, earlier))) return false;
    const BlockId rest = function_add_block(fn);
    Builder b;
    builder_init(&b, fn, false);
    builder_begin_block(&b, rest);
    build_branch(&b, later, branch.args[1], branch.args[2], BRANCH_UNKNOWN);
    fn->nodes.items[last].args[0] = earlier;
    fn->nodes.items[last].args[logic.op == OP_AND ? 1 : 2] = rest;
    fn->cfg = NULL;
    return true;
}

void split_conditions(Function *fn, Arena *arena) {
    const uint8_t *uses = NULL;
    for (BlockId id = 0, count = fn->blocks.count; id < count; id++) {
        const Block block = fn->blocks.items[id];
        // A hint would not reach a target that has two ways in.
        if (block.last == NO_REF || op_of(fn, block.last) != OP_BRANCH || block_end(fn, id)->aux != BRANCH_UNKNOWN)
            continue;
        if (!is_logic(fn, arg_of(fn, block.last, 0))) continue;
        if (!uses) uses = estimate_uses(fn, arena);
        for (uint32_t tests = 1; tests < MAX_TESTS && split_condition(fn, id, uses);) tests++;
    }
}
