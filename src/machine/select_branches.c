// Turns a branch on `a and b`, or on `a or b`, into a branch on each, for a target that cannot chain its compares.
#include "machine/select_state.h"

enum { MAX_TESTS = 4 };

static bool is_test(const Function *fn, Ref ref) { return op_of(fn, ref) == OP_ICMP || op_of(fn, ref) == OP_FCMP; }
static bool is_logic(const Function *fn, Ref ref) { return op_of(fn, ref) == OP_AND || op_of(fn, ref) == OP_OR; }

// Leaves the block branching on the earlier operand. Returns false if its condition is of another kind.
static bool split_condition(Function *fn, BlockId id, Ref first) {
    const Ref last = fn->blocks.items[id].last;
    const Node branch = *node_at(fn, last), logic = *node_at(fn, branch.args[0]);
    if (!is_logic(fn, branch.args[0]) || branch.args[0] < first) return false;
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

void split_conditions(Function *fn) {
    for (BlockId id = 0, count = fn->blocks.count; id < count; id++) {
        const Block block = fn->blocks.items[id];
        // A hint would not reach a target that has two ways in.
        if (block.last == NO_REF || op_of(fn, block.last) != OP_BRANCH || block_end(fn, id)->aux != BRANCH_UNKNOWN)
            continue;
        for (uint32_t tests = 1; tests < MAX_TESTS && split_condition(fn, id, block.first);) tests++;
    }
}
