// What the targets' `finish` hooks share: the walk that adds prologue and epilogues, and the means to address the
// frame.
#pragma once

#include "machine/machine.h"

// Each hook appends to `out`. `layout` is the target's own description of the frame.
typedef struct {
    // Opens the Frame's `prologue_block`, which need not be the entry.
    void (*prologue)(MachineFunction *mf, InstArray *out, void *layout);
    // Comes before each MI_RETURN and MI_TAIL_CALL that the prologue leads to.
    void (*epilogue)(MachineFunction *mf, InstArray *out, void *layout);
    // Turns a copy, spill, reload, call, return, tail call or instruction with a place in the frame into code
    // for the encoder. It may change `inst`.
    void (*lower)(MachineFunction *mf, InstArray *out, MachineInst *inst, void *layout);
    // May be null. Sees each block first, and lowers what takes one instruction where it stands, which spares most
    // blocks from being rebuilt. Returns whether any other shared opcode than MI_JUMP is left, or anything for `lower`.
    bool (*lower_in_place)(MachineFunction *mf, InstArray insts, void *layout);
    // Zeroes these registers, after an epilogue. Null if the target has no such defence.
    void (*clear)(MachineFunction *mf, InstArray *out, RegSet registers);
    bool lowers_everything; // `lower` is to see every other instruction too
} FrameHooks;

// Rebuilds each block of the layout through the hooks. If an epilogue changes the unwinding rules,
// they are remembered before it and recalled after the return.
void frame_finish(MachineFunction *mf, const FrameHooks *hooks, void *layout);

// The callee-saved registers that the code writes, by number, leaving out a frame pointer that is in use.
uint64_t frame_saved_registers(const MachineFunction *mf, RegBank bank);

static inline bool place_is_in_frame(Place place) { return place.kind >= PLACE_SLOT && place.kind <= PLACE_OUTGOING; }

// Whether the encoder cannot take the instruction as it is. One branch on this is mispredicted less than one on each
// part.
static inline bool needs_lowering(const MachineInst *inst) {
    const uint32_t is_shared = (inst->opcode < MI_FIRST_TARGET_OPCODE) & (inst->opcode != MI_JUMP);
    return is_shared | (inst->flags & INST_EXPANDS) | place_is_in_frame(inst->place);
}

// How far a place in the frame is from the start of its area: the locals, or the incoming or outgoing arguments.
static inline int64_t frame_area_offset(const MachineFunction *mf, Place place) {
    return (int64_t)place.offset + (place.kind == PLACE_SLOT ? mf->frame.slots.items[place.id].offset : 0);
}

// Makes the instruction's place PLACE_REGISTER, adding the base to its operands before any index.
void frame_rebase(MachineFunction *mf, MachineInst *inst, PhysReg base, int32_t offset);

// Appends an MI_CFI_* instruction, if the function is to have an unwind table.
void frame_append_cfi(MachineFunction *mf, InstArray *out, SharedOpcode opcode, uint32_t dwarf_register,
                      int64_t offset);

// In the JIT every function has one, so that a backtrace passes through it.
static inline bool needs_unwind_table(const MachineFunction *mf) {
    return mf->fn->flags & FUNCTION_NEEDS_UNWIND_TABLE || mf->target->is_jit;
}
