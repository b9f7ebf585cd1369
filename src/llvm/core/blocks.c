// LLVM's functions for basic blocks.
#include "llvm/core/core.h"

LLVMValueRef LLVMBasicBlockAsValue(LLVMBasicBlockRef block) { return block_value(block); }
LLVMBool LLVMValueIsBasicBlock(LLVMValueRef value) { return kind_of(value) == KIND_BLOCK; }
LLVMBasicBlockRef LLVMValueAsBasicBlock(LLVMValueRef value) { return as_block(value); }
const char *LLVMGetBasicBlockName(LLVMBasicBlockRef block) { return name_of(block_value(block)).chars; }
LLVMValueRef LLVMGetBasicBlockParent(LLVMBasicBlockRef block) { return block->member.parent; }
LLVMValueRef LLVMGetFirstInstruction(LLVMBasicBlockRef block) { return block->instructions.first; }
LLVMValueRef LLVMGetLastInstruction(LLVMBasicBlockRef block) { return block->instructions.last; }

LLVMValueRef LLVMGetBasicBlockTerminator(LLVMBasicBlockRef block) {
    LLVMValueRef last = block->instructions.last;
    return last && opcode_class(opcode_of(last)) == IS_TERMINATOR ? last : NULL;
}

unsigned LLVMCountBasicBlocks(LLVMValueRef function) {
    unsigned count = 0;
    FOR_EACH_MEMBER(block, as_global(function)->blocks) count++;
    return count;
}

void LLVMGetBasicBlocks(LLVMValueRef function, LLVMBasicBlockRef *blocks) {
    FOR_EACH_MEMBER(block, as_global(function)->blocks) *blocks++ = as_block(block);
}

LLVMBasicBlockRef LLVMGetEntryBasicBlock(LLVMValueRef function) { return as_block(as_global(function)->blocks.first); }
LLVMBasicBlockRef LLVMGetFirstBasicBlock(LLVMValueRef function) { return as_block(as_global(function)->blocks.first); }
LLVMBasicBlockRef LLVMGetLastBasicBlock(LLVMValueRef function) { return as_block(as_global(function)->blocks.last); }
LLVMBasicBlockRef LLVMGetNextBasicBlock(LLVMBasicBlockRef block) { return as_block(block->member.next); }
LLVMBasicBlockRef LLVMGetPreviousBasicBlock(LLVMBasicBlockRef block) { return as_block(block->member.previous); }

LLVMBasicBlockRef LLVMCreateBasicBlockInContext(LLVMContextRef context, const char *name) {
    return as_block(block_create(context, span_of(name)));
}

static LLVMBasicBlockRef add_block(LLVMContextRef context, LLVMValueRef function, LLVMValueRef before,
                                   const char *name) {
    LLVMValueRef block = block_create(context, span_of(""));
    attach_member(block, function, before);
    set_name(block, span_of(name));
    return as_block(block);
}

LLVMBasicBlockRef LLVMAppendBasicBlockInContext(LLVMContextRef context, LLVMValueRef function, const char *name) {
    return add_block(context, function, NULL, name);
}

LLVMBasicBlockRef LLVMInsertBasicBlockInContext(LLVMContextRef context, LLVMBasicBlockRef before, const char *name) {
    return add_block(context, before->member.parent, block_value(before), name);
}

LLVMBasicBlockRef LLVMAppendBasicBlock(LLVMValueRef function, const char *name) {
    return LLVMAppendBasicBlockInContext(context_of(function), function, name);
}

LLVMBasicBlockRef LLVMInsertBasicBlock(LLVMBasicBlockRef before, const char *name) {
    return LLVMInsertBasicBlockInContext(context_of(block_value(before)), before, name);
}

void LLVMAppendExistingBasicBlock(LLVMValueRef function, LLVMBasicBlockRef block) {
    attach_member(block_value(block), function, NULL);
}

void LLVMMoveBasicBlockBefore(LLVMBasicBlockRef block, LLVMBasicBlockRef place) {
    attach_member(block_value(block), place->member.parent, block_value(place));
}

void LLVMMoveBasicBlockAfter(LLVMBasicBlockRef block, LLVMBasicBlockRef place) {
    attach_member(block_value(block), place->member.parent, place->member.next);
}

void LLVMInsertExistingBasicBlockAfterInsertBlock(LLVMBuilderRef builder, LLVMBasicBlockRef block) {
    LLVMMoveBasicBlockAfter(block, as_block(builder->block));
}

void LLVMRemoveBasicBlockFromParent(LLVMBasicBlockRef block) { detach_member(block_value(block)); }
void LLVMDeleteBasicBlock(LLVMBasicBlockRef block) { erase_member(block_value(block)); }
