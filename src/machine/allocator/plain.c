// The short way through the allocator, for the common instruction that finds its values in registers that suit it and
// a free one for its result. It chooses as instruction.c would.
#include "machine/allocator/step.h"

// The register of a tied use that dies, or NO_REG.
static PhysReg inherited_register(Allocator *a, const Step *step) {
    if (can_commute(a, step)) commute(a, step);
    const Operand *tied = step->uses;
    while (!(tied->flags & OPERAND_TIED)) tied++;
    const Lifetime *value = &a->values[tied->vreg];
    const uint64_t allowed = operand_class(a, step->defs)->members & a->allocatable.banks[value->bank];
    return dies(a, value) && allowed >> reg_number(value->reg) & 1 ? value->reg : NO_REG;
}

// Whether the value's wanted register is held by one that might be moved out of its way.
static bool may_displace(const Allocator *a, const Lifetime *value) {
    const PhysReg reg = wanted_register(a, value);
    if (reg == NO_REG || !reg_set_has(&a->occupied, reg)) return false;
    const Lifetime *owner = &a->values[a->owner[reg]];
    return owner->wish != NO_REG && !dies(a, owner);
}

bool allocate_in_place(Allocator *a, MachineInst *inst) {
    Operand *const operands = inst->operands, *const end = operands + inst->operand_count;
    const bool has_def = operands < end && operands->flags & OPERAND_DEF;
    Operand *const uses = operands + has_def;
    RegSet read = {{0}}, freed = {{0}};
    uint64_t common = UINT64_MAX; // the registers that every use may be in, whichever way round they go
    uint32_t flags = 0;
    bool is_in_place = true;
    for (const Operand *use = uses; use < end; use++) {
        Lifetime *value = &a->values[use->vreg];
        note_use(a, value);
        const uint64_t bit = UINT64_C(1) << reg_number(value->reg), members = operand_class(a, use)->members;
        is_in_place &= (value->reg != NO_REG) & ((members & bit) != 0);
        read.banks[value->bank] |= bit;
        freed.banks[value->bank] |= dies(a, value) ? bit : 0;
        common &= members;
        flags |= use->flags;
    }
    if (!is_in_place) return false;

    uint64_t candidates = 0;
    uint32_t bank = 0;
    PhysReg result = NO_REG;
    if (has_def) {
        const RegClass *reg_class = operand_class(a, operands);
        const Lifetime *value = &a->values[operands->vreg];
        bank = reg_class->bank;
        candidates = reg_class->members & a->allocatable.banks[bank] & (~a->occupied.banks[bank] | freed.banks[bank]);
        if (!candidates) return false;
        if (flags & OPERAND_TIED) {
            if (inst->flags & INST_COMMUTES && read.banks[bank] & ~common) return false;
            result = inherited_register(a, &(Step){inst, NULL, operands, uses, end, {{0}}});
            if (result == NO_REG) return false;
        } else if ((value->wish != NO_REG || value->partner) && may_displace(a, value)) {
            return false;
        }
    }

    for (Operand *use = uses; use < end; use++) use->reg = a->values[use->vreg].reg;
    for (const Operand *use = uses; use < end; use++) {
        Lifetime *value = &a->values[use->vreg];
        value->reg = dies(a, value) ? NO_REG : use->reg;
    }
    BlockState *state = &a->blocks[a->block];
    for (uint32_t i = 0; i < BANK_COUNT; i++) {
        a->occupied.banks[i] &= ~freed.banks[i];
        state->needed.banks[i] |= read.banks[i] & state->untouched.banks[i];
    }
    append_allocated(a, inst);
    if (!has_def) return true;
    operands->reg = result != NO_REG ? result : choose_register(a, operands->vreg, bank, candidates);
    state->untouched.banks[bank] &= ~reg_span(operands->reg, 1);
    a->mf->frame.written.banks[bank] |= reg_span(operands->reg, 1);
    define_value(a, operands);
    return true;
}
