// LLVM's functions for any value: its type, name, operands and uses.
#include "llvm/core/core.h"

LLVMTypeRef LLVMTypeOf(LLVMValueRef value) { return value->type; }
LLVMContextRef LLVMGetValueContext(LLVMValueRef value) { return context_of(value); }
LLVMBool LLVMIsConstant(LLVMValueRef value) { return is_graph_constant(value); }
LLVMBool LLVMIsUndef(LLVMValueRef value) { return is_undefined(value); }
LLVMBool LLVMIsPoison(LLVMValueRef value) { return kind_of(value) == KIND_POISON; }
LLVMBool LLVMIsNull(LLVMValueRef value) { return is_zero_constant(value); }

const char *LLVMGetValueName2(LLVMValueRef value, size_t *length) {
    return give_text(is_member(value) ? name_of(value) : span_of(""), length);
}

const char *LLVMGetValueName(LLVMValueRef value) { return LLVMGetValueName2(value, NULL); }
void LLVMSetValueName2(LLVMValueRef value, const char *name, size_t length) {
    set_name(value, span_with(name, length));
}
void LLVMSetValueName(LLVMValueRef value, const char *name) { set_name(value, span_of(name)); }

// Plain constants keep no list of their uses, as in LLVM 22.
void LLVMReplaceAllUsesWith(LLVMValueRef old, LLVMValueRef replacement) {
    if (!old->keeps_uses) fatal_error("LLVMReplaceAllUsesWith cannot replace a plain constant");
    replace_uses(old, replacement);
}

// LLVM counts neither metadata nor a phi's block as a use.
static LLVMUseRef first_visible(LLVMUseRef use) {
    while (use && (is_metadata(use->user) || (is_instruction(use->user, LLVMPHI) && kind_of(use->value) == KIND_BLOCK)))
        use = use->next;
    return use;
}

LLVMUseRef LLVMGetFirstUse(LLVMValueRef value) { return first_visible(value->uses); }
LLVMUseRef LLVMGetNextUse(LLVMUseRef use) { return first_visible(use->next); }
LLVMValueRef LLVMGetUser(LLVMUseRef use) { return use->user; }
LLVMValueRef LLVMGetUsedValue(LLVMUseRef use) { return use->value; }

int LLVMGetNumOperands(LLVMValueRef user) {
    const int count = (int)user->operand_count;
    if (is_global(user)) return operand_at(user, 0) != NULL;
    if (kind_of(user) == KIND_NODE) return (int)node_operand_count(user);
    switch (opcode_of(user)) {
    case LLVMPHI: return count / 2;
    case LLVMSwitch: return count / 2 + 1;
    case LLVMShuffleVector:
    case LLVMExtractValue:
    case LLVMInsertValue: return count - 1;
    default: return count;
    }
}

LLVMUseRef LLVMGetOperandUse(LLVMValueRef user, unsigned index) {
    if (index >= (unsigned)LLVMGetNumOperands(user)) fatal_error("the value has no operand %u", index);
    if (opcode_of(user) == LLVMPHI) return &user->operands[2 * (size_t)index];
    return &user->operands[opcode_of(user) == LLVMSwitch && index ? 2 * index - 1 : index];
}

LLVMValueRef LLVMGetOperand(LLVMValueRef user, unsigned index) {
    LLVMValueRef operand = LLVMGetOperandUse(user, index)->value;
    if (operand && is_metadata(operand)) context_of(user)->has_given_metadata = true;
    return operand;
}

void LLVMSetOperand(LLVMValueRef user, unsigned index, LLVMValueRef operand) {
    if (!is_member(user)) fatal_error("LLVMSetOperand cannot change a constant");
    set_use(LLVMGetOperandUse(user, index), operand);
}

LLVMValueKind LLVMGetValueKind(LLVMValueRef value) {
    const LLVMTypeKind type = value->type->kind;
    switch (kind_of(value)) {
    case KIND_ARGUMENT: return LLVMArgumentValueKind;
    case KIND_BLOCK: return LLVMBasicBlockValueKind;
    case KIND_INSTRUCTION: return LLVMInstructionValueKind;
    case KIND_FUNCTION: return LLVMFunctionValueKind;
    case KIND_VARIABLE: return LLVMGlobalVariableValueKind;
    case KIND_ALIAS: return LLVMGlobalAliasValueKind;
    case KIND_IFUNC: return LLVMGlobalIFuncValueKind;
    case KIND_NUMBER: return type == LLVMIntegerTypeKind ? LLVMConstantIntValueKind : LLVMConstantFPValueKind;
    case KIND_DATA: return type == LLVMArrayTypeKind ? LLVMConstantDataArrayValueKind : LLVMConstantDataVectorValueKind;
    case KIND_ZERO:
        if (type == LLVMPointerTypeKind) return LLVMConstantPointerNullValueKind;
        return type == LLVMTokenTypeKind ? LLVMConstantTokenNoneValueKind : LLVMConstantAggregateZeroValueKind;
    case KIND_UNDEF: return LLVMUndefValueValueKind;
    case KIND_POISON: return LLVMPoisonValueValueKind;
    case KIND_AGGREGATE:
        if (type == LLVMStructTypeKind) return LLVMConstantStructValueKind;
        return type == LLVMArrayTypeKind ? LLVMConstantArrayValueKind : LLVMConstantVectorValueKind;
    case KIND_EXPRESSION: return LLVMConstantExprValueKind;
    case KIND_BLOCK_ADDRESS: return LLVMBlockAddressValueKind;
    case KIND_ASSEMBLY: return LLVMInlineAsmValueKind;
    default: return LLVMMetadataAsValueValueKind;
    }
}

static bool is_of_class(LLVMValueRef value, OpcodeClass class) {
    return kind_of(value) == KIND_INSTRUCTION && opcode_class(opcode_of(value)) == class;
}

static bool calls_intrinsic(LLVMValueRef value, const char *start) {
    return is_instruction(value, LLVMCall) && kind_of(last_operand(value)) == KIND_FUNCTION &&
           !strncmp(name_of(last_operand(value)).chars, start, strlen(start));
}

#define IS_A(name, test)                                                                                               \
    LLVMValueRef LLVMIsA##name(LLVMValueRef v) { return v && (test) ? v : NULL; }
#define IS_OF_KIND(name) IS_A(name, LLVMGetValueKind(v) == LLVM##name##ValueKind)
#define IS_INSTRUCTION(name) IS_A(name##Inst, is_instruction(v, LLVM##name))

// clang-format off
IS_OF_KIND(Argument) IS_OF_KIND(BasicBlock) IS_OF_KIND(InlineAsm) IS_OF_KIND(BlockAddress) IS_OF_KIND(Instruction)
IS_OF_KIND(ConstantAggregateZero) IS_OF_KIND(ConstantArray) IS_OF_KIND(ConstantDataArray) IS_OF_KIND(ConstantDataVector)
IS_OF_KIND(ConstantExpr) IS_OF_KIND(ConstantFP) IS_OF_KIND(ConstantInt) IS_OF_KIND(ConstantPointerNull)
IS_OF_KIND(ConstantStruct) IS_OF_KIND(ConstantTokenNone) IS_OF_KIND(ConstantVector) IS_OF_KIND(GlobalAlias)
IS_OF_KIND(Function) IS_OF_KIND(GlobalVariable) IS_OF_KIND(GlobalIFunc) IS_OF_KIND(PoisonValue)

IS_INSTRUCTION(Call) IS_INSTRUCTION(FCmp) IS_INSTRUCTION(ICmp) IS_INSTRUCTION(ExtractElement) IS_INSTRUCTION(Select)
IS_INSTRUCTION(GetElementPtr) IS_INSTRUCTION(InsertElement) IS_INSTRUCTION(InsertValue) IS_INSTRUCTION(LandingPad)
IS_INSTRUCTION(ShuffleVector) IS_INSTRUCTION(Store) IS_INSTRUCTION(IndirectBr) IS_INSTRUCTION(Invoke)
IS_INSTRUCTION(Switch) IS_INSTRUCTION(Unreachable) IS_INSTRUCTION(Resume) IS_INSTRUCTION(CallBr) IS_INSTRUCTION(Alloca)
IS_INSTRUCTION(AddrSpaceCast) IS_INSTRUCTION(BitCast) IS_INSTRUCTION(FPExt) IS_INSTRUCTION(FPToSI)
IS_INSTRUCTION(FPToUI) IS_INSTRUCTION(FPTrunc) IS_INSTRUCTION(IntToPtr) IS_INSTRUCTION(PtrToInt) IS_INSTRUCTION(SExt)
IS_INSTRUCTION(SIToFP) IS_INSTRUCTION(Trunc) IS_INSTRUCTION(UIToFP) IS_INSTRUCTION(ZExt) IS_INSTRUCTION(ExtractValue)
IS_INSTRUCTION(Load) IS_INSTRUCTION(VAArg) IS_INSTRUCTION(Freeze) IS_INSTRUCTION(AtomicCmpXchg)
IS_INSTRUCTION(AtomicRMW) IS_INSTRUCTION(Fence)

IS_A(User, is_graph_constant(v) || kind_of(v) == KIND_INSTRUCTION)
IS_A(Constant, is_graph_constant(v))
IS_A(ConstantDataSequential, kind_of(v) == KIND_DATA)
IS_A(GlobalValue, is_global(v))
IS_A(GlobalObject, is_global(v) && kind_of(v) != KIND_ALIAS)
IS_A(UndefValue, is_undefined(v))
IS_A(UnaryOperator, is_instruction(v, LLVMFNeg))
IS_A(BinaryOperator, is_of_class(v, IS_ARITHMETIC) && opcode_of(v) != LLVMFNeg)
IS_A(CmpInst, is_of_class(v, IS_COMPARISON))
IS_A(CastInst, is_of_class(v, IS_CAST))
IS_A(TerminatorInst, is_of_class(v, IS_TERMINATOR))
IS_A(PHINode, is_instruction(v, LLVMPHI))
IS_A(BranchInst, is_instruction(v, LLVMBr))
IS_A(ReturnInst, is_instruction(v, LLVMRet))
IS_A(IntrinsicInst, calls_intrinsic(v, "llvm."))
IS_A(DbgInfoIntrinsic, calls_intrinsic(v, "llvm.dbg."))
IS_A(MemCpyInst, calls_intrinsic(v, "llvm.memcpy."))
IS_A(MemMoveInst, calls_intrinsic(v, "llvm.memmove."))
IS_A(MemSetInst, calls_intrinsic(v, "llvm.memset."))
IS_A(MemIntrinsic, LLVMIsAMemCpyInst(v) || LLVMIsAMemMoveInst(v) || LLVMIsAMemSetInst(v))
IS_A(MDNode, kind_of(v) == KIND_NODE || kind_of(v) == KIND_WRAPPER)
IS_A(MDString, kind_of(v) == KIND_STRING)
IS_A(ValueAsMetadata, kind_of(v) == KIND_WRAPPER)
    // clang-format on
