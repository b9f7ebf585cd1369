// LLVM's functions that look into an instruction, or change it.
#include "llvm/core/core.h"

LLVMOpcode LLVMGetInstructionOpcode(LLVMValueRef value) {
    return kind_of(value) == KIND_INSTRUCTION ? opcode_of(value) : (LLVMOpcode)0;
}

LLVMBasicBlockRef LLVMGetInstructionParent(LLVMValueRef instruction) {
    return as_block(as_member(instruction)->parent);
}
LLVMValueRef LLVMGetNextInstruction(LLVMValueRef instruction) { return as_member(instruction)->next; }
LLVMValueRef LLVMGetPreviousInstruction(LLVMValueRef instruction) { return as_member(instruction)->previous; }
void LLVMInstructionRemoveFromParent(LLVMValueRef instruction) { detach_member(instruction); }
void LLVMInstructionEraseFromParent(LLVMValueRef instruction) { erase_member(instruction); }
void LLVMDeleteInstruction(LLVMValueRef instruction) { erase_member(instruction); }

LLVMValueRef LLVMInstructionClone(LLVMValueRef instruction) {
    if (kind_of(instruction) != KIND_INSTRUCTION) return NULL;
    const GraphMember *original = as_member(instruction);
    LLVMValueRef copy = instruction_create(operation_of(instruction), NULL, 0);
    for (uint32_t i = 0; i < instruction->operand_count; i++) append_operand(copy, operand_at(instruction, i));
    for (uint32_t i = 0; i < original->annotations.count; i++) annotate(copy, original->annotations.items[i]);
    as_member(copy)->alignment = original->alignment;
    as_member(copy)->convention = original->convention;
    as_member(copy)->ordering = original->ordering;
    as_member(copy)->failure_ordering = original->failure_ordering;
    return copy;
}

FLAG(LLVMGetNUW, LLVMSetNUW, FLAG_NUW)
FLAG(LLVMGetNSW, LLVMSetNSW, FLAG_NSW)
FLAG(LLVMGetExact, LLVMSetExact, FLAG_EXACT)
FLAG(LLVMGetNNeg, LLVMSetNNeg, FLAG_NOT_NEGATIVE)
FLAG(LLVMGetIsDisjoint, LLVMSetIsDisjoint, FLAG_DISJOINT)
FLAG(LLVMGetICmpSameSign, LLVMSetICmpSameSign, FLAG_SAME_SIGN)
FLAG(LLVMIsInBounds, LLVMSetIsInBounds, FLAG_IN_BOUNDS)
FLAG(LLVMGetVolatile, LLVMSetVolatile, FLAG_VOLATILE)
FLAG(LLVMGetWeak, LLVMSetWeak, FLAG_WEAK)
FLAG(LLVMIsCleanup, LLVMSetCleanup, FLAG_CLEANUP)
FLAG(LLVMIsAtomicSingleThread, LLVMSetAtomicSingleThread, FLAG_SINGLE_THREAD)

// A field that holds an enumeration or a small number.
#define FIELD(Type, getter, setter, field, Held)                                                                       \
    Type getter(LLVMValueRef value) { return (Type)as_member(value)->field; }                                          \
    void setter(LLVMValueRef value, Type number) { as_member(value)->field = (Held)number; }
FIELD(LLVMAtomicOrdering, LLVMGetOrdering, LLVMSetOrdering, ordering, uint8_t)
FIELD(LLVMAtomicOrdering, LLVMGetCmpXchgSuccessOrdering, LLVMSetCmpXchgSuccessOrdering, ordering, uint8_t)
FIELD(LLVMAtomicOrdering, LLVMGetCmpXchgFailureOrdering, LLVMSetCmpXchgFailureOrdering, failure_ordering, uint8_t)
FIELD(LLVMAtomicRMWBinOp, LLVMGetAtomicRMWBinOp, LLVMSetAtomicRMWBinOp, value.predicate, uint8_t)
FIELD(LLVMTailCallKind, LLVMGetTailCallKind, LLVMSetTailCallKind, value.predicate, uint8_t)
FIELD(unsigned, LLVMGetInstructionCallConv, LLVMSetInstructionCallConv, convention, uint16_t)
FIELD(unsigned, LLVMGetFunctionCallConv, LLVMSetFunctionCallConv, convention, uint16_t)

LLVMBool LLVMIsAtomic(LLVMValueRef instruction) {
    return as_member(instruction)->ordering != LLVMAtomicOrderingNotAtomic;
}
void LLVMSetAlignment(LLVMValueRef value, unsigned bytes) { as_member(value)->alignment = bytes; }

unsigned LLVMGetAlignment(LLVMValueRef value) {
    return is_global(value) || as_member(value)->alignment ? as_member(value)->alignment : implied_alignment(value);
}

LLVMFastMathFlags LLVMGetFastMathFlags(LLVMValueRef value) { return value->flags & LLVMFastMathAll; }
void LLVMSetFastMathFlags(LLVMValueRef value, LLVMFastMathFlags flags) { value->flags |= flags & LLVMFastMathAll; }

LLVMBool LLVMCanValueUseFastMathFlags(LLVMValueRef value) {
    const LLVMOpcode opcode = LLVMGetInstructionOpcode(value);
    if (opcode == LLVMFCmp || opcode == LLVMFPTrunc || opcode == LLVMFPExt) return true;
    return is_float_type(scalar_of(value->type)) &&
           (opcode_class(opcode) == IS_ARITHMETIC || opcode == LLVMPHI || opcode == LLVMSelect || opcode == LLVMCall);
}

LLVMIntPredicate LLVMGetICmpPredicate(LLVMValueRef value) {
    return (LLVMIntPredicate)(opcode_of(value) == LLVMICmp ? value->predicate : 0);
}

LLVMRealPredicate LLVMGetFCmpPredicate(LLVMValueRef value) {
    return (LLVMRealPredicate)(opcode_of(value) == LLVMFCmp ? value->predicate : 0);
}

LLVMTypeRef LLVMGetAllocatedType(LLVMValueRef alloca) { return alloca->subject; }
LLVMTypeRef LLVMGetGEPSourceElementType(LLVMValueRef address) { return address->subject; }
LLVMGEPNoWrapFlags LLVMGEPGetNoWrapFlags(LLVMValueRef address) { return address->flags / FLAG_IN_BOUNDS % 8; }
void LLVMGEPSetNoWrapFlags(LLVMValueRef address, LLVMGEPNoWrapFlags flags) { address->flags = address_flags(flags); }

unsigned LLVMGetNumIndices(LLVMValueRef value) {
    return opcode_of(value) == LLVMGetElementPtr ? value->operand_count - 1
                                                 : (unsigned)last_operand(value)->type->count;
}

const unsigned *LLVMGetIndices(LLVMValueRef value) { return (const void *)payload_of(last_operand(value)).chars; }
unsigned LLVMGetNumMaskElements(LLVMValueRef shuffle) { return (unsigned)shuffle->type->count; }
int LLVMGetMaskValue(LLVMValueRef shuffle, unsigned lane) { return mask_lane(last_operand(shuffle), lane); }
int LLVMGetUndefMaskElem(void) { return -1; }

unsigned LLVMGetNumArgOperands(LLVMValueRef call) { return argument_count(call); }
LLVMTypeRef LLVMGetCalledFunctionType(LLVMValueRef call) { return call->subject; }
LLVMValueRef LLVMGetCalledValue(LLVMValueRef call) { return last_operand(call); }

LLVMBool LLVMIsTailCall(LLVMValueRef call) {
    return call->predicate == LLVMTailCallKindTail || call->predicate == LLVMTailCallKindMustTail;
}

void LLVMSetTailCall(LLVMValueRef call, LLVMBool is_tail) {
    call->predicate = is_tail ? LLVMTailCallKindTail : LLVMTailCallKindNone;
}

unsigned LLVMGetNumSuccessors(LLVMValueRef terminator) {
    if (opcode_of(terminator) == LLVMSwitch) return terminator->operand_count / 2;
    if (opcode_of(terminator) == LLVMIndirectBr) return terminator->operand_count - 1;
    unsigned count = 0;
    while (successor_use(terminator, count)) count++;
    return count;
}

static GraphUse *checked_successor(LLVMValueRef terminator, unsigned index) {
    GraphUse *use = successor_use(terminator, index);
    if (!use) fatal_error("the instruction has no successor %u", index);
    return use;
}

LLVMBasicBlockRef LLVMGetSuccessor(LLVMValueRef terminator, unsigned index) {
    return as_block(checked_successor(terminator, index)->value);
}

void LLVMSetSuccessor(LLVMValueRef terminator, unsigned index, LLVMBasicBlockRef block) {
    set_use(checked_successor(terminator, index), block_value(block));
}

LLVMBasicBlockRef LLVMGetNormalDest(LLVMValueRef invoke) { return LLVMGetSuccessor(invoke, 0); }
LLVMBasicBlockRef LLVMGetUnwindDest(LLVMValueRef invoke) { return LLVMGetSuccessor(invoke, 1); }
void LLVMSetNormalDest(LLVMValueRef invoke, LLVMBasicBlockRef block) { LLVMSetSuccessor(invoke, 0, block); }
void LLVMSetUnwindDest(LLVMValueRef invoke, LLVMBasicBlockRef block) { LLVMSetSuccessor(invoke, 1, block); }
LLVMBasicBlockRef LLVMGetSwitchDefaultDest(LLVMValueRef instruction) { return LLVMGetSuccessor(instruction, 0); }
LLVMBool LLVMIsConditional(LLVMValueRef branch) { return branch->operand_count > 1; }
LLVMValueRef LLVMGetCondition(LLVMValueRef branch) { return operand_at(branch, 0); }
void LLVMSetCondition(LLVMValueRef branch, LLVMValueRef condition) { set_use(&branch->operands[0], condition); }

// A case has the number of its successor, and stands before it.
LLVMValueRef LLVMGetSwitchCaseValue(LLVMValueRef instruction, unsigned index) {
    return checked_successor(instruction, index)[-1].value;
}

void LLVMSetSwitchCaseValue(LLVMValueRef instruction, unsigned index, LLVMValueRef value) {
    set_use(checked_successor(instruction, index) - 1, value);
}

void LLVMAddCase(LLVMValueRef instruction, LLVMValueRef value, LLVMBasicBlockRef block) {
    append_operand(instruction, value);
    append_operand(instruction, block_value(block));
}

void LLVMAddDestination(LLVMValueRef branch, LLVMBasicBlockRef block) { append_operand(branch, block_value(block)); }

void LLVMAddIncoming(LLVMValueRef phi, LLVMValueRef *values, LLVMBasicBlockRef *blocks, unsigned count) {
    for (unsigned i = 0; i < count; i++) LLVMAddCase(phi, values[i], blocks[i]);
}

unsigned LLVMCountIncoming(LLVMValueRef phi) { return phi->operand_count / 2; }
LLVMValueRef LLVMGetIncomingValue(LLVMValueRef phi, unsigned index) { return operand_at(phi, 2 * index); }
LLVMBasicBlockRef LLVMGetIncomingBlock(LLVMValueRef phi, unsigned index) {
    return as_block(operand_at(phi, 2 * index + 1));
}

void LLVMAddClause(LLVMValueRef pad, LLVMValueRef clause) { append_operand(pad, clause); }
unsigned LLVMGetNumClauses(LLVMValueRef pad) { return pad->operand_count; }
LLVMValueRef LLVMGetClause(LLVMValueRef pad, unsigned index) { return operand_at(pad, index); }
