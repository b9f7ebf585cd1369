// Divides finished code into the ranges whose calls share a landing pad, for the personality routine's table. A call
// that lies in no range would end the program if it threw, so those without a pad have ranges too.
#include "machine/passes.h"

typedef struct {
    BlockId landing_pad;
    uint32_t action;
} Landing;

static void mark_block(MachineFunction *mf, MachineBlock *block, Landing *current) {
    const InstArray old = block->insts;
    const MachineInst *invoked = invoked_call(block);
    InstArray out = {0};
    uint32_t copied = 0;
    for (uint32_t i = 0; i < old.count; i++) {
        if (!(old.items[i].flags & INST_CALLS)) continue;
        const Landing landing = &old.items[i] == invoked ? (Landing){block->landing_pad, block->action} : (Landing){0};
        if (landing.landing_pad == current->landing_pad && landing.action == current->action) continue;
        *current = landing;
        ARRAY_RESERVE(mf->arena, out, old.count - copied + 2);
        while (copied < i) out.items[out.count++] = old.items[copied++];
        out.items[out.count++] =
            (MachineInst){.opcode = MI_CALL_RANGE, .place.id = landing.landing_pad, .imm = landing.action};
    }
    if (!out.count) return;
    while (copied < old.count) out.items[out.count++] = old.items[copied++];
    block->insts = out;
}

void mark_call_ranges(MachineFunction *mf) {
    Landing current = {NO_BLOCK, 0};
    for (uint32_t rank = 0; rank < mf->layout.count; rank++)
        mark_block(mf, &mf->blocks.items[mf->layout.items[rank]], &current);
}
