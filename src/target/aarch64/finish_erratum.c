// Works around erratum 835769 of the Cortex-A53: a 64-bit multiply-accumulate that directly follows a load, a store or
// a prefetch may give a wrong result. A nop goes between the two, even if a label does too.
#include "target/aarch64/arch.h"

static bool accesses_memory(const MachineInst *inst) {
    if (inst->opcode == MI_JUMP) return false;
    const uint32_t kind = address_kind(inst->opcode);
    return kind >= FIELD_ADDRESS && kind <= FIELD_BASE;
}

static bool accumulates_in_64_bits(const MachineInst *inst) {
    const uint32_t form = aarch64_row(inst->opcode)->form;
    return (form == FORM_GENERAL4 || form == FORM_LONG4) && inst->type == TYPE_I64;
}

void aarch64_avoid_erratum(MachineFunction *mf) {
    bool follows_access = false;
    for (uint32_t rank = 0; rank < mf->layout.count; rank++) {
        InstArray *insts = &mf->blocks.items[mf->layout.items[rank]].insts, out = {0};
        for (uint32_t i = 0; i < insts->count; i++) {
            const MachineInst *inst = &insts->items[i];
            if (inst->opcode >= MI_FIRST_TARGET_OPCODE || inst->opcode == MI_JUMP) {
                if (follows_access && accumulates_in_64_bits(inst)) machine_append(mf, &out, A64_NOP, TYPE_I64, 0);
                follows_access = accesses_memory(inst);
            }
            if (inst->opcode == MI_ASSEMBLY) {
                if (follows_access) machine_append(mf, &out, A64_NOP, TYPE_I64, 0);
                follows_access = true;
            }
            ARRAY_PUSH(mf->arena, out, *inst);
        }
        *insts = out;
    }
}
