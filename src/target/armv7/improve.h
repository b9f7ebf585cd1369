// The state of the pass over selected code, and its steps. Each step sees an instruction before it is appended.
#pragma once

#include "target/armv7/arch.h"

enum { TABLE_SIZE = 64, NO_INST = 0, NEARBY = 16 };

// Instructions are numbered from 1 in the tables, which are forgotten at each block and call.
typedef struct {
    MachineFunction *mf;
    InstArray *insts;
    Vreg *replacements; // by Vreg, once there is any
    uint32_t replaceable;
    uint32_t siblings[TABLE_SIZE];
    struct {
        Vreg base; // as the instruction was selected
        int32_t end;
        uint32_t inst;
    } accesses[TABLE_SIZE];
    uint64_t slot_bytes;
    Vreg slot_base; // holds the address of `slot_start`
    Place slot_start;
} Improver;

// Makes later instructions read `by` for `old`.
void armv7_replace(Improver *m, Vreg old, Vreg by);
void armv7_insert_operand(MachineFunction *mf, MachineInst *inst, uint32_t index, Operand operand);

// These two return whether an earlier instruction has taken over this one's work.
bool armv7_merge_with_sibling(Improver *m, const MachineInst *inst);
bool armv7_merge_with_access(Improver *m, const MachineInst *add);

void armv7_note_access(Improver *m, MachineInst *inst);
void armv7_rebase_slot(Improver *m, MachineInst *inst);
