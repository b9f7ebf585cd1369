// The edges that no plain branch takes: those of exceptions, of assembly, and of jumps to the addresses of blocks. This
// is part of module.h, and all but llvm_label are for use between llvm_begin_definition and llvm_end_definition.
#pragma once

#include "lowering/lowering.h"

// exceptions.c

// From the function's `personality`, a constant. It comes before the first instruction.
void llvm_set_personality(Lowering *l, LlvmValue routine);

// An `invoke` is lowered as a call of any kind, without `tail`, and then this ends the block. `first` is the count of
// the function's nodes before that call.
void llvm_invoke(Lowering *l, Ref first, BlockId normal, BlockId unwind);

// A constant: for `catch` a pointer, and for `filter` an array of them.
typedef struct {
    LlvmValue value;
    bool is_filter;
} Clause;

LlvmValue llvm_landing_pad(Lowering *l, LlvmType type, const Clause *clauses, uint32_t count, bool is_cleanup);
void llvm_resume(Lowering *l, LlvmValue exception);

// assembly.c

// A `callbr` is lowered with llvm_inline_assembly and `may_jump`, and then this ends the block.
void llvm_call_branch(Lowering *l, BlockId normal, const BlockId *labels, uint32_t count);

// labels.c

// Finds or adds the symbol for a block, whose llvm_symbol_address is its `blockaddress`. `key` is any bytes that tell
// the function's blocks apart. Once the function has been defined, only the labels that it had by then can be named.
SymbolId llvm_label(Lowering *l, SymbolId function, Span key);

// Each of the `labels` of a function's Symbol must be placed before its definition ends. Doing so again is harmless.
void llvm_place_label(Lowering *l, SymbolId label, BlockId block);

// `indirectbr`. The labels have been placed.
void llvm_indirect_branch(Lowering *l, LlvmValue address, const SymbolId *labels, uint32_t count);
