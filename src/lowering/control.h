// What control.c shares with the files that lower the rarer edges. No feeder includes this.
#pragma once

#include "lowering/lowering.h"

// Ends the open block with a node that leads to two blocks, as a branch does, and returns it. The nodes from `rest`
// on, unless that is NO_REF, move to the first edge; nothing else may use them.
Ref end_with_fork(Lowering *l, Op op, BlockId first, BlockId second, Ref rest);

// Ends it with a jump to a block that carries on with the same LLVM block, and which is yet to be begun.
BlockId end_for_now(Lowering *l);

// Ends such a block with a branch to itself, and carries on in another.
void end_loop(Lowering *l, Ref goes_again);

// Ends it with a jump table whose blocks carry on with the same LLVM block.
void end_with_own_table(Lowering *l, uint32_t aux, Ref operand, const BlockId *blocks, uint32_t count);

// The edges so far that lead to an LLVM block.
uint32_t count_entries(const Lowering *l, BlockId block);

// Puts a node on one of those, if there is any that no exception takes.
void mark_an_entry(Lowering *l, BlockId block, Node node);

// These two come first when a function is finished, if it has their state.
void finish_labels(Lowering *l);
void finish_exceptions(Lowering *l);

// llvm.eh.typeid.for.
LlvmValue selector_of_type(Lowering *l, const Prototype *prototype);
