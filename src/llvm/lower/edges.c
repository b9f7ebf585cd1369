// Replays exceptions, and jumps to the addresses of blocks.
#include "llvm/lower/replay.h"

SymbolId replay_label(Replay *r, LLVMValueRef block) {
    const uintptr_t key = (uintptr_t)block;
    return llvm_label(r->l, replay_symbol(r, function_of(block)), (Span){(const char *)&key, sizeof key});
}

void place_labels(Replay *r) {
    FOR_EACH_MEMBER(block, as_global(r->owner)->blocks) {
        const GraphUse *use = block->uses;
        while (use && kind_of(use->user) != KIND_BLOCK_ADDRESS) use = use->next;
        if (use) llvm_place_label(r->l, replay_label(r, block), replay_block(r, block));
    }
}

void replay_indirect_branch(Replay *r, LLVMValueRef branch) {
    const uint32_t count = branch->operand_count - 1;
    SymbolId *labels = ARENA_NEW(r->l->scratch, SymbolId, count);
    for (uint32_t i = 0; i < count; i++) {
        const BlockId block = replay_block(r, operand_at(branch, i + 1));
        labels[i] = replay_label(r, operand_at(branch, i + 1));
        llvm_place_label(r->l, labels[i], block);
    }
    llvm_indirect_branch(r->l, replay_operand(r, branch, 0), labels, count);
}

LlvmValue replay_invoke(Replay *r, LLVMValueRef invoke) {
    const uint32_t end = invoke->operand_count - 1;
    const BlockId normal = replay_block(r, operand_at(invoke, end - 2)),
                  unwind = replay_block(r, operand_at(invoke, end - 1));
    if (kind_of(last_operand(invoke)) == KIND_ASSEMBLY && last_operand(invoke)->flags & FLAG_MAY_UNWIND)
        lowering_fail(r->l, ERROR_UNSUPPORTED, "an 'invoke' of assembly that may unwind is not supported");
    const Ref first = r->l->b.fn->nodes.count;
    const LlvmValue result = replay_call(r, invoke);
    llvm_invoke(r->l, first, normal, unwind);
    return result;
}

LlvmValue replay_call_branch(Replay *r, LLVMValueRef call) {
    const uint32_t first = argument_count(call), count = call->operand_count - 1 - first;
    BlockId *blocks = ARENA_NEW(r->l->scratch, BlockId, count);
    for (uint32_t i = 0; i < count; i++) blocks[i] = replay_block(r, operand_at(call, first + i));
    const LlvmValue result = replay_call(r, call);
    llvm_call_branch(r->l, blocks[0], blocks + 1, count - 1);
    return result;
}

LlvmValue replay_landing_pad(Replay *r, LLVMValueRef pad) {
    Clause *clauses = ARENA_NEW(r->l->scratch, Clause, pad->operand_count);
    for (uint32_t i = 0; i < pad->operand_count; i++)
        clauses[i] =
            (Clause){replay_constant(r, operand_at(pad, i)), operand_at(pad, i)->type->kind == LLVMArrayTypeKind};
    return llvm_landing_pad(r->l, replay_type(r, pad->type), clauses, pad->operand_count, pad->flags & FLAG_CLEANUP);
}
