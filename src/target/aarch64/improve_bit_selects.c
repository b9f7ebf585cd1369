// Chooses among bsl, bit and bif, which differ only in the operand that they overwrite.
#include "target/aarch64/arch.h"

enum { MASK = 1, IF_SET = 2, IF_CLEAR = 3 };

typedef struct {
    uint32_t uses_left;
    BlockId block;     // that defines it, plus one
    bool is_parameter; // of its block, so that the result is likely to want its register
    uint8_t home;      // a register that it must be in somewhere, plus one
} Usage;

static void swap_values(Operand *a, Operand *b) {
    const Vreg first = a->vreg;
    a->vreg = b->vreg;
    b->vreg = first;
}

static uint32_t merit(const Usage *usages, BlockId block, Operand operand, Operand result) {
    const Usage usage = usages[operand.vreg];
    if (!operand.vreg || usage.uses_left || usage.block != block + 1) return 0;
    return usage.is_parameter || (usage.home && usage.home == usages[result.vreg].home) ? 2 : 1;
}

static void overwrite_best(MachineInst *inst, const Usage *usages, BlockId block) {
    Operand *operands = inst->operands;
    uint32_t best = MASK;
    for (uint32_t i = IF_SET; i <= IF_CLEAR; i++)
        if (merit(usages, block, operands[i], operands[0]) > merit(usages, block, operands[best], operands[0]))
            best = i;
    if (best == MASK) return;
    swap_values(&operands[MASK], &operands[IF_CLEAR]);
    if (best == IF_SET) swap_values(&operands[MASK], &operands[IF_SET]);
    inst->opcode = best == IF_SET ? A64_BIF : A64_BIT;
}

// Also notes, by block, which have a bsl.
static Usage *count_usages(const MachineFunction *mf, bool *has_select) {
    Usage *usages = ARENA_ZEROED(mf->arena, Usage, mf->vregs.count);
    for (BlockId id = 0; id < mf->blocks.count; id++) {
        const MachineBlock *block = &mf->blocks.items[id];
        for (uint32_t i = 0; i < block->parameters.count; i++) {
            usages[block->parameters.items[i]].block = id + 1;
            usages[block->parameters.items[i]].is_parameter = true;
        }
        for (const MachineInst *inst = block->insts.items; inst < block->insts.items + block->insts.count; inst++) {
            has_select[id] |= inst->opcode == A64_BSL;
            for (uint32_t i = 0; i < inst->operand_count; i++) {
                Usage *usage = &usages[inst->operands[i].vreg];
                if (inst->operands[i].flags & OPERAND_FIXED) usage->home = (uint8_t)(inst->operands[i].reg + 1);
                if (inst->operands[i].flags & OPERAND_DEF)
                    usage->block = id + 1;
                else
                    usage->uses_left++;
            }
        }
    }
    return usages;
}

void aarch64_choose_bit_selects(MachineFunction *mf) {
    if (!(mf->target_notes & NOTE_HAS_BIT_SELECT)) return;
    bool *has_select = ARENA_ZEROED(mf->arena, bool, mf->blocks.count);
    Usage *usages = count_usages(mf, has_select);
    for (BlockId id = 0; id < mf->blocks.count; id++) {
        if (!has_select[id]) continue;
        const InstArray insts = mf->blocks.items[id].insts;
        for (MachineInst *inst = insts.items; inst < insts.items + insts.count; inst++) {
            for (uint32_t i = 0; i < inst->operand_count; i++)
                usages[inst->operands[i].vreg].uses_left -= !(inst->operands[i].flags & OPERAND_DEF);
            if (inst->opcode == A64_BSL) overwrite_best(inst, usages, id);
        }
    }
}
