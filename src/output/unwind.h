// The tables that let debuggers and exceptions unwind through a function.
#pragma once

#include "machine/frame.h"
#include "output/object.h"

// An MI_CFI_* instruction, and how far into the function its rule starts to hold.
typedef struct {
    const MachineInst *inst;
    uint32_t offset;
} UnwindRule;

static inline bool is_unwind_rule(const MachineInst *inst) {
    return inst->opcode >= MI_CFI_DEFINE_FRAME && inst->opcode <= MI_CFI_RECALL;
}

static inline bool needs_frame_description(const MachineFunction *mf) {
    return needs_unwind_table(mf) && mf->target->arch->encoding->dwarf.code_alignment;
}

// To .eh_frame.
void add_frame_description(Object *object, FunctionExtent extent, const UnwindRule *rules, uint32_t count);

// To .ARM.exidx, and to .ARM.extab if the opcodes need the room. For the JIT, only to the second.
void add_exception_index_entry(Object *object, const MachineFunction *mf, FunctionExtent extent);
