// The steps that study a function before any register is chosen, in the order that they run.
#pragma once

#include "machine/allocator/allocator.h"

// Whether its operands have a choice of registers, and take one each.
static inline bool is_plain_class(const RegClass *reg_class) {
    return reg_class->units == 1 && !is_power_of_two(reg_class->members);
}

// scan.c
void scan_function(Allocator *a);

// loops.c
void nest_loops(Allocator *a);
// The outermost of `loop` and those around it that begins after the block; `loop` does.
Loop *outermost_after(Loop *loop, BlockId block);

// liveness.c: the backward walk, which calls the rest.
void find_lifetimes(Allocator *a);

// schedule.c
typedef struct Scheduler Scheduler;
// `*scheduler` starts null. The later blocks must have been walked, and this one not.
void schedule_block(Allocator *a, Scheduler **scheduler, BlockId id);

enum { SHORTEST_SCHEDULED_BLOCK = 4, LONG_REGION = 48 };

// Saving a copy is worth the time only in an innermost loop without calls, or if the block is all there is.
static inline bool is_worth_scheduling(const Allocator *a, BlockId id) {
    const Loop *loop = a->blocks[id].loop;
    const uint32_t count = a->mf->blocks.items[id].insts.count;
    const bool is_hot = a->block_count == 1 || (loop->first && !loop->has_inner_loop && !loop->has_calls);
    return count >= (is_hot ? SHORTEST_SCHEDULED_BLOCK : LONG_REGION);
}

// hints.c. Each is called once the walk has passed the operands that it is about.
void hint_def(Allocator *a, const Lifetime *value);
void hint_constraint(Allocator *a, const MachineInst *inst, const Operand *operand, Point point);
void hint_ties(Allocator *a, const MachineInst *inst, uint32_t defs, Point point);
void hint_neighbours(Allocator *a, const MachineInst *inst, uint32_t defs, Point point);
void hint_jump(Allocator *a, const MachineInst *jump, BlockId from);
void settle_lent_slots(Allocator *a);
