// Keeps a scalar conversion, rounding or root from waiting for the last writer of its result's register, whose other
// lanes it keeps although nothing wants them.
#include "target/x86/arch.h"

enum { XMM_COUNT = 16, TINY_FUNCTION_VALUES = 32 };

static bool has_false_dependence(const MachineFunction *mf, const MachineInst *inst) {
    if (!(x86_row(inst->opcode)->traits & MERGES) || is_vector(inst->type) || inst->flags & X86_INST_ROUNDS)
        return false;
    if (inst->place.kind != PLACE_NONE || reg_bank(inst->operands[1].reg) == BANK_INTEGER) return true;
    return inst->operands[1].reg != inst->operands[0].reg && !target_has(mf->target, X86_HAS_AVX);
}

// With VEX the lanes may come from any register. Gives the number of one that the function never writes, or 0.
static uint8_t idle_register(const MachineFunction *mf) {
    if (!target_has(mf->target, X86_HAS_AVX)) return 0;
    return (uint8_t)floor_log2(~mf->frame.written.banks[BANK_VECTOR] & low_mask(XMM_COUNT));
}

// Without an idle register, the result's is zeroed first if it may have been written lately: even by an earlier call
// of this function, unless that is so short that the wait is too.
void x86_break_false_dependences(MachineFunction *mf, MachineBlock *block) {
    const uint8_t idle = idle_register(mf);
    const bool is_tiny = mf->vregs.count <= TINY_FUNCTION_VALUES && !block->loop_depth;
    InstArray out = {0};
    uint32_t copied = 0, written = is_tiny ? 0 : UINT32_MAX;
    for (uint32_t i = 0; i < block->insts.count; i++) {
        MachineInst *inst = &block->insts.items[i];
        if (inst->opcode < MI_FIRST_TARGET_OPCODE || !x86_row(inst->opcode)->form.def_slots) continue;
        const PhysReg reg = inst->operand_count ? inst->operands[0].reg : NO_REG;
        if (reg == NO_REG || reg_bank(reg) != BANK_VECTOR || reg >= K0) continue;
        if (has_false_dependence(mf, inst)) {
            inst->condition = idle;
            if (!idle && written >> reg_number(reg) & 1) {
                while (copied < i) ARRAY_PUSH(mf->arena, out, block->insts.items[copied++]);
                machine_append(mf, &out, X86_ZERO, x86_clearing_type(mf->target, reg, TYPE_F32), 1)->operands[0] =
                    register_operand(reg);
            }
        }
        written |= UINT32_C(1) << reg_number(reg);
    }
    if (!out.count) return;
    while (copied < block->insts.count) ARRAY_PUSH(mf->arena, out, block->insts.items[copied++]);
    block->insts = out;
}
