// What the files that replay the graph share. A global is declared when it is first needed, so checking one function
// costs nothing for the rest of its module. An instruction's position is its number in its function, from 1.
#pragma once

#include "lowering/module.h"
#include "llvm/graph/graph.h"

typedef struct {
    Lowering *l;
    LLVMModuleRef module;
    uint64_t module_stamp;  // of types and globals
    uint64_t defined_stamp; // of the open function's blocks, values and constant vectors
    uint64_t awaited_stamp; // of its values that have been used, and not yet defined
    LLVMValueRef owner;     // the global that is being lowered, or null
    uint32_t depth;
} Replay;

static inline LlvmValue marked_value(LLVMValueRef value) { return (LlvmValue){value->mark[0], value->mark[1]}; }

static inline void mark_value(LLVMValueRef value, uint64_t stamp, LlvmValue lowered) {
    value->stamp = stamp;
    value->mark[0] = lowered.type;
    value->mark[1] = lowered.ref;
}

// Brackets any recursion that the graph controls.
static inline void replay_descend(Replay *r) {
    if (++r->depth > MAX_NESTING)
        lowering_fail(r->l, ERROR_LIMIT, "this nests past the limit of %d levels", MAX_NESTING);
}

static inline void replay_ascend(Replay *r) { r->depth--; }

// types.c

LlvmType replay_new_type(Replay *r, LLVMTypeRef type);
static inline LlvmType replay_type(Replay *r, LLVMTypeRef type) {
    return type->stamp == r->module_stamp ? type->lowered : replay_new_type(r, type);
}

// constants.c

LlvmValue replay_constant(Replay *r, LLVMValueRef constant);
void replay_initializer(Replay *r, LLVMValueRef variable);

// operations.c

// What its flags promise, as Promise and MAY_REASSOCIATE.
uint32_t replay_promises(LLVMValueRef value);

// Arithmetic, a cast, a comparison, an address, a choice, or an access to a lane or a member.
LlvmValue replay_operation(Replay *r, LLVMValueRef value);

// One of an instruction or of a constant.
LlvmValue replay_operand(Replay *r, LLVMValueRef user, uint32_t index);

// The same for a phi's input, whose use is not here.
LlvmValue replay_input(Replay *r, LLVMValueRef value);

// functions.c

void replay_body(Replay *r, LLVMValueRef function);
BlockId replay_block(const Replay *r, LLVMValueRef block);

// edges.c

// The symbol for the address of a block, which is in a function.
SymbolId replay_label(Replay *r, LLVMValueRef block);

// At the end of the open function: those of its blocks that a `blockaddress` names.
void place_labels(Replay *r);
void replay_indirect_branch(Replay *r, LLVMValueRef branch);
LlvmValue replay_invoke(Replay *r, LLVMValueRef invoke);
LlvmValue replay_call_branch(Replay *r, LLVMValueRef call);
LlvmValue replay_landing_pad(Replay *r, LLVMValueRef pad);

// calls.c

Prototype replay_prototype(Replay *r, LLVMValueRef function, bool only_declared);
Attributes replay_attributes(const Replay *r, LLVMValueRef function_or_call);
LlvmValue replay_call(Replay *r, LLVMValueRef call);

// globals.c

SymbolId replay_symbol(Replay *r, LLVMValueRef global);

// Declares it, and gives it its body or value.
void replay_global(Replay *r, LLVMValueRef global);

// metadata.c

// `first` is the instruction's first node.
void replay_attachments(const Replay *r, LLVMValueRef instruction, Ref first);

// Of the module and its globals, once those have been replayed.
void replay_module_metadata(Replay *r);
