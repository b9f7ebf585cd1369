// Replays the body of a function: its blocks, phis and branches, and its accesses to memory.
#include "lowering/clearing.h"
#include "lowering/scalars.h"
#include "llvm/lower/replay.h"

static const LlvmValue no_value = {TYPE_VOID, NO_REF};

// Blocks are numbered as they are first named, as when they are parsed, so that both give the same code.
BlockId replay_block(const Replay *r, LLVMValueRef block) {
    if (kind_of(block) != KIND_BLOCK || as_member(block)->parent != r->owner)
        lowering_fail(r->l, ERROR_INVALID, "this names a block that is not in the function");
    if (block->stamp != r->defined_stamp)
        mark_value(block, r->defined_stamp,
                   (LlvmValue){r->l->label, as_member(block)->previous ? llvm_new_block(r->l) : 0});
    return marked_value(block).ref;
}

static LlvmValue replay_phi(Replay *r, LLVMValueRef instruction) {
    Lowering *l = r->l;
    const LlvmType type = replay_type(r, instruction->type);
    if (type == TYPE_VOID) lowering_fail(l, ERROR_INVALID, "a value cannot have the type 'void'");
    const LlvmValue phi = llvm_phi(l, type);
    for (uint32_t i = 0; i < instruction->operand_count; i += 2) {
        const Ref code = l->b.fn->nodes.count;
        const LlvmValue input = replay_input(r, operand_at(instruction, i));
        llvm_phi_input(l, l->state.block, phi, replay_block(r, operand_at(instruction, i + 1)), input, code);
    }
    return phi;
}

static void replay_branch(Replay *r, LLVMValueRef branch) {
    const BlockId first = replay_block(r, last_operand(branch));
    if (branch->operand_count == 1)
        llvm_jump(r->l, first);
    else
        llvm_branch(r->l, replay_operand(r, branch, 0), first, replay_block(r, operand_at(branch, 1)));
}

static void replay_switch(Replay *r, LLVMValueRef instruction) {
    const LlvmValue value = replay_operand(r, instruction, 0);
    const BlockId otherwise = replay_block(r, operand_at(instruction, 1));
    const uint32_t count = instruction->operand_count / 2 - 1;
    SwitchCase *cases = ARENA_NEW(r->l->scratch, SwitchCase, count);
    for (uint32_t i = 0; i < count; i++) {
        const LlvmValue constant = replay_constant(r, operand_at(instruction, 2 * i + 2));
        llvm_expect_type(r->l, value.type, constant.type);
        cases[i] = (SwitchCase){constant.ref, replay_block(r, operand_at(instruction, 2 * i + 3)), r->l->position};
    }
    llvm_switch(r->l, value, otherwise, cases, count);
}

static void replay_return(Replay *r, LLVMValueRef instruction) {
    const LlvmValue value = instruction->operand_count ? replay_operand(r, instruction, 0) : no_value;
    llvm_expect_type(r->l, replay_type(r, r->owner->subject->element), value.type);
    llvm_return(r->l, value);
}

static MemoryOrder order_of(const Replay *r, uint32_t ordering) {
    static const uint8_t orders[] = {[LLVMAtomicOrderingUnordered] = ORDER_RELAXED,
                                     [LLVMAtomicOrderingMonotonic] = ORDER_RELAXED,
                                     [LLVMAtomicOrderingAcquire] = ORDER_ACQUIRE,
                                     [LLVMAtomicOrderingRelease] = ORDER_RELEASE,
                                     [LLVMAtomicOrderingAcquireRelease] = ORDER_ACQUIRE_RELEASE,
                                     [LLVMAtomicOrderingSequentiallyConsistent] = ORDER_SEQUENTIAL};
    if (ordering >= COUNT_OF(orders) || !orders[ordering])
        lowering_fail(r->l, ERROR_INVALID, "this needs an atomic ordering");
    return (MemoryOrder)orders[ordering];
}

static uint32_t alignment_of(const Replay *r, LLVMValueRef instruction) {
    const uint32_t alignment = as_member(instruction)->alignment;
    return alignment ? llvm_alignment(r->l, alignment, r->l->position) : 0;
}

static Access access_of(const Replay *r, LLVMValueRef instruction) {
    const uint32_t ordering = as_member(instruction)->ordering;
    const bool is_plain = !ordering && (opcode_of(instruction) == LLVMLoad || opcode_of(instruction) == LLVMStore);
    return (Access){alignment_of(r, instruction), instruction->flags & FLAG_VOLATILE,
                    is_plain ? ORDER_NONE : order_of(r, ordering)};
}

static void replay_store(Replay *r, LLVMValueRef instruction) {
    LLVMValueRef stored = instruction->operand_count ? operand_at(instruction, 0) : NULL;
    const Access access = access_of(r, instruction);
    const bool is_zero = stored && kind_of(stored) == KIND_ZERO && !access.is_volatile && access.order == ORDER_NONE;
    if (is_zero && llvm_is_cleared_whole(r->l, replay_type(r, stored->type))) {
        llvm_clear(r->l, replay_type(r, stored->type), replay_operand(r, instruction, 1), access);
        return;
    }
    const LlvmValue value = replay_operand(r, instruction, 0);
    llvm_store(r->l, value, replay_operand(r, instruction, 1), access);
}

static LlvmValue replay_atomic(Replay *r, LLVMValueRef instruction) {
    const LlvmValue address = replay_operand(r, instruction, 0), value = replay_operand(r, instruction, 1);
    Access access = access_of(r, instruction);
    if (opcode_of(instruction) == LLVMAtomicCmpXchg) {
        access.order = llvm_either_order(access.order, order_of(r, as_member(instruction)->failure_ordering));
        return llvm_compare_exchange(r->l, address, value, replay_operand(r, instruction, 2), access);
    }
    return llvm_atomic_update(r->l, llvm_numbered_update(r->l, instruction->predicate), address, value, access);
}

static LlvmValue replay_instruction(Replay *r, LLVMValueRef instruction) {
    Lowering *l = r->l;
    switch (opcode_of(instruction)) {
    case LLVMCall: return replay_call(r, instruction);
    case LLVMPHI: return replay_phi(r, instruction);
    case LLVMLoad:
        return llvm_load(l, replay_type(r, instruction->type), replay_operand(r, instruction, 0),
                         access_of(r, instruction));
    case LLVMStore: replay_store(r, instruction); break;
    case LLVMAlloca:
        return llvm_alloca(l, replay_type(r, instruction->subject), replay_operand(r, instruction, 0),
                           alignment_of(r, instruction));
    case LLVMAtomicRMW:
    case LLVMAtomicCmpXchg: return replay_atomic(r, instruction);
    case LLVMVAArg: return llvm_va_arg(l, replay_operand(r, instruction, 0), replay_type(r, instruction->type));
    case LLVMFence:
        llvm_fence(l, order_of(r, as_member(instruction)->ordering), instruction->flags & FLAG_SINGLE_THREAD);
        break;
    case LLVMBr: replay_branch(r, instruction); break;
    case LLVMSwitch: replay_switch(r, instruction); break;
    case LLVMRet: replay_return(r, instruction); break;
    case LLVMUnreachable: build_node(&l->b, OP_UNREACHABLE, 0, TYPE_VOID, 0, 0, 0); break;
    case LLVMInvoke: return replay_invoke(r, instruction);
    case LLVMLandingPad: return replay_landing_pad(r, instruction);
    case LLVMResume: llvm_resume(l, replay_operand(r, instruction, 0)); break;
    case LLVMIndirectBr: replay_indirect_branch(r, instruction); break;
    case LLVMCallBr: return replay_call_branch(r, instruction);
    default: return replay_operation(r, instruction);
    }
    return no_value;
}

static void define_value(const Replay *r, LLVMValueRef instruction, LlvmValue value) {
    if (instruction->stamp == r->awaited_stamp) {
        llvm_expect_type(r->l, marked_value(instruction).type, value.type);
        llvm_resolve_placeholder(r->l, marked_value(instruction), value);
    }
    mark_value(instruction, r->defined_stamp, value);
}

static Position replay_instructions(Replay *r, LLVMValueRef block, Position position) {
    Lowering *l = r->l;
    FOR_EACH_MEMBER(instruction, as_block(block)->instructions) {
        if (l->b.block == NO_BLOCK) lowering_fail(l, ERROR_INVALID, "a terminator is in the middle of its block");
        l->position = ++position;
        const Ref first = l->b.fn->nodes.count;
        const LlvmValue value = replay_instruction(r, instruction);
        if (value.type != TYPE_VOID) define_value(r, instruction, value);
        if (as_member(instruction)->annotations.count) replay_attachments(r, instruction, first);
    }
    if (l->b.block != NO_BLOCK)
        fail(l->errors, ERROR_INVALID, NO_POSITION, "the block '%s' does not end with a terminator",
             name_of(block).chars);
    return position;
}

void replay_body(Replay *r, LLVMValueRef function) {
    Lowering *l = r->l;
    const GraphGlobal *global = as_global(function);
    const Prototype prototype = replay_prototype(r, function, false);
    const LlvmValue *parameters = llvm_begin_definition(l, replay_symbol(r, function), &prototype);
    for (uint32_t i = 0; i < prototype.count; i++)
        mark_value(&global->parameters[i].value, r->defined_stamp, parameters[i]);
    if (operand_at(function, 0)) llvm_set_personality(l, replay_constant(r, operand_at(function, 0)));
    Position position = 0;
    FOR_EACH_MEMBER(block, global->blocks) {
        if (block != global->blocks.first) llvm_begin_block(l, replay_block(r, block));
        position = replay_instructions(r, block, position);
    }
    place_labels(r);
    llvm_end_definition(l);
}
