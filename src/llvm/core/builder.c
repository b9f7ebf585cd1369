// LLVM's functions for the builder's place, and for building branches, phis and calls.
#include "llvm/core/core.h"

#include <stdlib.h>

LLVMBuilderRef LLVMCreateBuilderInContext(LLVMContextRef context) {
    LLVMBuilderRef builder = heap_allocate(sizeof *builder);
    builder->context = context;
    return builder;
}

LLVMBuilderRef LLVMCreateBuilder(void) { return LLVMCreateBuilderInContext(global_context()); }
void LLVMDisposeBuilder(LLVMBuilderRef builder) { free(builder); }
LLVMContextRef LLVMGetBuilderContext(LLVMBuilderRef builder) { return builder->context; }

void LLVMPositionBuilder(LLVMBuilderRef builder, LLVMBasicBlockRef block, LLVMValueRef before) {
    builder->block = block_value(block);
    builder->before = before;
}

void LLVMPositionBuilderBefore(LLVMBuilderRef builder, LLVMValueRef before) {
    LLVMPositionBuilder(builder, as_block(as_member(before)->parent), before);
}

void LLVMPositionBuilderAtEnd(LLVMBuilderRef builder, LLVMBasicBlockRef block) {
    LLVMPositionBuilder(builder, block, NULL);
}
void LLVMClearInsertionPosition(LLVMBuilderRef builder) { LLVMPositionBuilder(builder, NULL, NULL); }
LLVMBasicBlockRef LLVMGetInsertBlock(LLVMBuilderRef builder) { return as_block(builder->block); }

void LLVMSetCurrentDebugLocation2(LLVMBuilderRef builder, LLVMMetadataRef location) {
    builder->location = metadata_value(location);
}

LLVMMetadataRef LLVMGetCurrentDebugLocation2(LLVMBuilderRef builder) { return as_metadata(builder->location); }
void LLVMSetCurrentDebugLocation(LLVMBuilderRef builder, LLVMValueRef location) { builder->location = location; }
LLVMValueRef LLVMGetCurrentDebugLocation(LLVMBuilderRef builder) { return builder->location; }

void LLVMAddMetadataToInst(LLVMBuilderRef builder, LLVMValueRef instruction) {
    if (builder->location) attach_metadata(instruction, DEBUG_LOCATION_KIND, builder->location);
}

void LLVMSetInstDebugLocation(LLVMBuilderRef builder, LLVMValueRef instruction) {
    LLVMAddMetadataToInst(builder, instruction);
}

LLVMValueRef insert_instruction(LLVMBuilderRef builder, LLVMValueRef instruction, const char *name) {
    // The instruction that it stands before may have been moved to another block.
    attach_member(instruction, builder->before ? as_member(builder->before)->parent : builder->block, builder->before);
    if (name && *name) set_name(instruction, span_of(name));
    LLVMAddMetadataToInst(builder, instruction);
    return instruction;
}

void LLVMInsertIntoBuilderWithName(LLVMBuilderRef builder, LLVMValueRef instruction, const char *name) {
    set_name(insert_instruction(builder, instruction, NULL), span_of(name));
}

void LLVMInsertIntoBuilder(LLVMBuilderRef builder, LLVMValueRef instruction) {
    LLVMInsertIntoBuilderWithName(builder, instruction, "");
}

// Those that LLVM 22 still has.
static bool may_be_expression(LLVMOpcode opcode) {
    return opcode == LLVMGetElementPtr || opcode == LLVMAdd || opcode == LLVMSub || opcode == LLVMXor ||
           opcode == LLVMTrunc || opcode == LLVMPtrToInt || opcode == LLVMIntToPtr || opcode == LLVMBitCast ||
           opcode == LLVMAddrSpaceCast;
}

LLVMValueRef build_operation(LLVMBuilderRef builder, Operation operation, const LLVMValueRef *operands, uint32_t count,
                             const char *name) {
    bool are_constant = count != 0;
    for (uint32_t i = 0; i < count; i++) {
        if (!operands[i]) fatal_error("an operand of '%s' is null", opcode_infos[operation.opcode].spelling);
        are_constant &= is_graph_constant(operands[i]);
    }
    if (!builder || (are_constant && may_be_expression(operation.opcode)))
        return constant_expression(operation, operands, count);
    infer_type(&operation, operands, count);
    LLVMValueRef folded = are_constant ? fold_operation(&operation, operands, count) : NULL;
    return folded ? folded : insert_instruction(builder, instruction_create(operation, operands, count), name);
}

LLVMValueRef build_listed(LLVMBuilderRef builder, Operation operation, LLVMValueRef head, const LLVMValueRef *middle,
                          uint32_t count, const LLVMValueRef *tail, uint32_t tail_count, const char *name) {
    LLVMValueRef *operands = heap_resize(NULL, ((size_t)count + tail_count + 1) * sizeof(LLVMValueRef));
    uint32_t total = 0;
    if (head) operands[total++] = head;
    for (uint32_t i = 0; i < count; i++) operands[total++] = middle[i];
    for (uint32_t i = 0; i < tail_count; i++) operands[total++] = tail[i];
    LLVMValueRef value = build_operation(builder, operation, operands, total, name);
    free(operands);
    return value;
}

static LLVMValueRef terminate(LLVMBuilderRef builder, LLVMOpcode opcode, const LLVMValueRef *operands, uint32_t count) {
    const Operation operation = {.opcode = opcode, .type = simple_type(builder->context, LLVMVoidTypeKind)};
    return build_operation(builder, operation, operands, count, NULL);
}

LLVMValueRef LLVMBuildRetVoid(LLVMBuilderRef builder) { return terminate(builder, LLVMRet, NULL, 0); }
LLVMValueRef LLVMBuildRet(LLVMBuilderRef builder, LLVMValueRef value) {
    return terminate(builder, LLVMRet, &value, value != NULL);
}
LLVMValueRef LLVMBuildUnreachable(LLVMBuilderRef builder) { return terminate(builder, LLVMUnreachable, NULL, 0); }
LLVMValueRef LLVMBuildResume(LLVMBuilderRef builder, LLVMValueRef value) {
    return terminate(builder, LLVMResume, &value, 1);
}

LLVMValueRef builder_function(LLVMBuilderRef builder) {
    if (!builder->block || !function_of(builder->block)) fatal_error("the builder is in no function");
    return function_of(builder->block);
}

LLVMValueRef LLVMBuildAggregateRet(LLVMBuilderRef builder, LLVMValueRef *members, unsigned count) {
    LLVMValueRef value = constant_undefined(builder_function(builder)->subject->element, KIND_POISON);
    for (uint32_t i = 0; i < count; i++)
        value = build_operation(builder, (Operation){.opcode = LLVMInsertValue},
                                (LLVMValueRef[]){value, members[i], constant_path(builder->context, &i, 1)}, 3, "mrv");
    return LLVMBuildRet(builder, value);
}

LLVMValueRef LLVMBuildBr(LLVMBuilderRef builder, LLVMBasicBlockRef to) {
    return terminate(builder, LLVMBr, (LLVMValueRef[]){block_value(to)}, 1);
}

LLVMValueRef LLVMBuildCondBr(LLVMBuilderRef builder, LLVMValueRef condition, LLVMBasicBlockRef if_true,
                             LLVMBasicBlockRef if_false) {
    return terminate(builder, LLVMBr, (LLVMValueRef[]){condition, block_value(if_false), block_value(if_true)}, 3);
}

LLVMValueRef LLVMBuildSwitch(LLVMBuilderRef builder, LLVMValueRef value, LLVMBasicBlockRef otherwise, unsigned room) {
    (void)room;
    return terminate(builder, LLVMSwitch, (LLVMValueRef[]){value, block_value(otherwise)}, 2);
}

LLVMValueRef LLVMBuildIndirectBr(LLVMBuilderRef builder, LLVMValueRef address, unsigned room) {
    (void)room;
    return terminate(builder, LLVMIndirectBr, &address, 1);
}

LLVMValueRef LLVMBuildPhi(LLVMBuilderRef builder, LLVMTypeRef type, const char *name) {
    return build_operation(builder, (Operation){.opcode = LLVMPHI, .type = type}, NULL, 0, name);
}

LLVMValueRef LLVMBuildCall2(LLVMBuilderRef builder, LLVMTypeRef type, LLVMValueRef callee, LLVMValueRef *arguments,
                            unsigned count, const char *name) {
    return build_listed(builder, (Operation){.opcode = LLVMCall, .subject = type}, NULL, arguments, count, &callee, 1,
                        name);
}

LLVMValueRef LLVMBuildCall(LLVMBuilderRef builder, LLVMValueRef callee, LLVMValueRef *arguments, unsigned count,
                           const char *name) {
    return LLVMBuildCall2(builder, pointee_of(callee), callee, arguments, count, name);
}

LLVMValueRef LLVMBuildInvoke2(LLVMBuilderRef builder, LLVMTypeRef type, LLVMValueRef callee, LLVMValueRef *arguments,
                              unsigned count, LLVMBasicBlockRef then, LLVMBasicBlockRef pad, const char *name) {
    return build_listed(builder, (Operation){.opcode = LLVMInvoke, .subject = type}, NULL, arguments, count,
                        (LLVMValueRef[]){block_value(then), block_value(pad), callee}, 3, name);
}

LLVMValueRef LLVMBuildLandingPad(LLVMBuilderRef builder, LLVMTypeRef type, LLVMValueRef personality, unsigned room,
                                 const char *name) {
    (void)room;
    if (personality) set_use(&builder_function(builder)->operands[0], personality);
    return build_operation(builder, (Operation){.opcode = LLVMLandingPad, .type = type}, NULL, 0, name);
}

LLVMValueRef LLVMBuildVAArg(LLVMBuilderRef builder, LLVMValueRef list, LLVMTypeRef type, const char *name) {
    return build_operation(builder, (Operation){.opcode = LLVMVAArg, .type = type}, &list, 1, name);
}
