// Checks that scheduling and allocation leave the condition flags alone: between a reader and the writer that it was
// selected with there may be no other writer, be it a reordered instruction or a constant that is made again.
//
// An instruction is known by the address of its operands, which stays the same however the instruction is moved. Those
// of the readers and writers are gathered in one array, so that the address is also an index. What the allocator adds
// has its operands elsewhere, and so is nobody's writer.
#include "machine/allocator/check.h"

enum { NOBODY = 0, STRANGER = UINT32_MAX, FLAG_WRITERS = INST_WRITES_FLAGS | INST_CALLS };

struct FlagUsers {
    Operand *operands;
    uint32_t count;
    uint32_t *writers; // by the index of a reader's operands: that of its writer's, or NOBODY
};

static bool uses_flags(const MachineInst *inst) { return inst->flags & (INST_READS_FLAGS | FLAG_WRITERS); }

const FlagUsers *note_flag_users(const MachineFunction *mf) {
    FlagUsers *users = ARENA_NEW(mf->arena, FlagUsers, 1);
    const MachineBlock *const end = mf->blocks.items + mf->blocks.count;
    uint32_t count = NOBODY + 1;
    for (const MachineBlock *block = mf->blocks.items; block < end; block++)
        for (const MachineInst *inst = block->insts.items; inst < block->insts.items + block->insts.count; inst++)
            if (uses_flags(inst)) count += inst->operand_count + 1U;
    *users = (FlagUsers){ARENA_NEW(mf->arena, Operand, count), NOBODY + 1, ARENA_NEW(mf->arena, uint32_t, count)};
    for (const MachineBlock *block = mf->blocks.items; block < end; block++) {
        uint32_t writer = NOBODY;
        for (MachineInst *inst = block->insts.items; inst < block->insts.items + block->insts.count; inst++) {
            if (!uses_flags(inst)) continue;
            Operand *operands = users->operands + users->count;
            for (uint32_t i = 0; i < inst->operand_count; i++) operands[i] = inst->operands[i];
            inst->operands = operands;
            users->writers[users->count] = writer;
            if (inst->flags & FLAG_WRITERS) writer = users->count;
            users->count += inst->operand_count + 1U;
        }
    }
    return users;
}

static uint32_t identify(const FlagUsers *users, const MachineInst *inst) {
    const uintptr_t index = ((uintptr_t)inst->operands - (uintptr_t)users->operands) / sizeof *inst->operands;
    return index < users->count ? (uint32_t)index : STRANGER;
}

// Flags never pass from one block to another, so a reader needs a writer in its own.
void check_flag_users(const MachineFunction *mf, const FlagUsers *users) {
    for (BlockId id = 0; id < mf->blocks.count; id++) {
        const InstArray *insts = &mf->blocks.items[id].insts;
        uint32_t writer = STRANGER;
        for (const MachineInst *inst = insts->items; inst < insts->items + insts->count; inst++) {
            const uint32_t self = identify(users, inst);
            if (inst->flags & INST_READS_FLAGS && (self == STRANGER || users->writers[self] != writer))
                function_fail(mf->fn, ERROR_INTERNAL,
                              "register allocation: opcode %u in block %u does not find the flags that it needs",
                              inst->opcode, id);
            if (inst->flags & FLAG_WRITERS) writer = self;
        }
    }
}
