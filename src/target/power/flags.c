// Drops a compare whose answer the condition register still holds.
#include "target/power/emit.h"

static bool is_compare(const MachineInst *inst) { return inst->opcode >= PPC_CMP && inst->opcode <= PPC_FCMPU; }

static bool is_same(const MachineInst *a, const MachineInst *b) {
    if (a->opcode != b->opcode || a->type != b->type || a->imm != b->imm || a->condition != b->condition) return false;
    for (uint32_t i = 0; i < a->operand_count; i++)
        if (!a->operands[i].vreg || a->operands[i].vreg != b->operands[i].vreg) return false;
    return true;
}

void power_share_flags(InstArray *insts) {
    const MachineInst *last_writer = NULL;
    for (uint32_t i = 0; i < insts->count; i++) {
        MachineInst *inst = &insts->items[i];
        if (last_writer && is_compare(inst) && is_same(inst, last_writer))
            *inst = (MachineInst){.opcode = MI_NOTHING};
        else if (inst->flags & INST_WRITES_FLAGS)
            last_writer = inst;
    }
    drop_nothings(insts);
}
