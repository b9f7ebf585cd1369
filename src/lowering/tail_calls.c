// Finds the calls that are promised to become jumps, and whose function does no more than return their results.
#include "lowering/lowering.h"

// An optimizer merges returns, so that the way from a call to one may lead through blocks of nothing but phis.
enum { MOST_JUMPS = 16 };

static bool does_something(const Node *node) { return node_has_effect(node) && !op_marks_lifetime((Op)node->op); }

static bool has_no_effect(const Function *fn, Block block) {
    for (Ref ref = block.first; ref < block.last; ref++)
        if (does_something(node_at(fn, ref))) return false;
    return true;
}

// The values that the function returns, if the end of this block leads straight to that; else null.
static Ref *returned_after(const Function *fn, const Node *end, uint32_t count, uint32_t jumps) {
    const List passed = node_list(fn, end);
    if (end->op == OP_RETURN) return arena_copy(fn->arena, passed.items, count * sizeof(Ref));
    if (end->op != OP_JUMP || jumps == MOST_JUMPS) return NULL;
    const Block next = fn->blocks.items[end->args[2]];
    Ref *values = has_no_effect(fn, next) ? returned_after(fn, node_at(fn, next.last), count, jumps + 1) : NULL;
    for (uint32_t i = 0; values && i < count; i++)
        if (op_of(fn, values[i]) == OP_PHI && values[i] >= next.first && values[i] < next.last)
            values[i] = passed.items[arg_of(fn, values[i], 0)];
    return values;
}

static void mark_block(Function *fn, Block block) {
    const Signature *own = signature_at(fn->module, fn->signature);
    Ref call = block.last - 1;
    while (call >= block.first && !does_something(node_at(fn, call))) call--;
    if (call < block.first || op_of(fn, call) != OP_CALL) return;
    Node *node = &fn->nodes.items[call];
    if (!llvm_promises_jump(own, signature_at(fn->module, node->args[2]), node->aux)) return;
    const Ref *values = returned_after(fn, node_at(fn, block.last), own->result_count, 0);
    if (!values) return;
    for (uint32_t i = 0; i < own->result_count; i++) {
        const Node *value = node_at(fn, values[i]);
        if (value->op != OP_UNDEF && (value->op != OP_RESULT || value->args[0] != call || value->args[1] != i)) return;
    }
    node->aux |= CALL_ENDS_FUNCTION;
    fn->nodes.items[block.last] =
        (Node){.op = OP_RETURN, .args = {0, function_add_list(fn, values, own->result_count)}};
}

void mark_promised_jumps(Function *fn) {
    for (BlockId block = 0; block < fn->blocks.count; block++)
        if (fn->blocks.items[block].last != NO_REF) mark_block(fn, fn->blocks.items[block]);
}
