// Peepholes on allocated code, which come after the allocator's own check, and how `-verify` vouches for them.
//
// A block is replayed before and after, on pseudo-random registers. The few instructions that a peephole reasons about
// are given their real meaning. Any other makes a hash of its opcode and all that it reads, so two replays end alike
// only if those instructions read the same, in the same order wherever they may have an effect.
#pragma once

#include "machine/machine.h"

typedef struct {
    uint64_t registers[BANK_COUNT * BANK_SIZE];
    uint64_t flags;
    uint64_t result_flags; // the part of them that depends only on a result: whether it is zero, or negative
    uint64_t trace;        // stands for memory, and for all else that the block has done
} Replay;

typedef struct {
    void (*improve)(MachineFunction *mf, MachineBlock *block);
    void (*replay)(Replay *replay, const MachineInst *inst);
} Peephole;

// Improves the block, and fails with an internal error if it then does something else.
void improve_and_check(MachineFunction *mf, BlockId id, const Peephole *peephole);

static inline void run_peephole(MachineFunction *mf, const Peephole *peephole) {
    for (uint32_t rank = 0; rank < mf->layout.count; rank++) {
        if (mf->target->checks_itself)
            improve_and_check(mf, mf->layout.items[rank], peephole);
        else
            peephole->improve(mf, &mf->blocks.items[mf->layout.items[rank]]);
    }
}

// The rest is for the `replay` hooks.
uint64_t replay_mix(uint64_t hash, uint64_t more);

// A hash of the instruction's fields, and of what its operands hold from `first_use` on.
uint64_t replay_inputs(const Replay *replay, const MachineInst *inst, uint32_t first_use);

// Gives the first `def_count` operands results that follow from `inputs`. If the instruction `is_ordered`, it also
// reads and changes the trace; if it calls, it sees every register.
void replay_results(Replay *replay, const MachineInst *inst, uint32_t def_count, uint64_t inputs, bool is_ordered);
