// The short way through the allocator, for the common instruction that finds its values in registers that suit it and
// a free one for its result.
#include "machine/allocator/step.h"

// Gives each use the register that its value is in, and frees those of the values that die. Gives the uses' flags, with
// OPERAND_FIXED if a value will have to move.
static inline uint32_t read_in_place(Allocator *a, Operand *use, const Operand *end) {
    Lifetime *const values = a->values;
    const RegClass *const classes = a->classes;
    const Point point = a->point, loop_start = a->loop->start;
    Point *ahead = a->ahead;
    uint32_t flags = 0;
    for (; use < end; use++) {
        Lifetime *value = &values[use->vreg];
        const uint32_t bank = value->bank, reg = value->reg;
        const uint64_t freeing = 0 - (uint64_t)note_use_at(value, point, *--ahead, loop_start);
        const uint64_t bit = (uint64_t)(reg != NO_REG) << reg_number((PhysReg)reg);
        flags |= use->flags;
        if (!(bit & classes[use->reg_class].members)) flags |= OPERAND_FIXED;
        a->state->needed.banks[bank] |= bit & a->state->untouched.banks[bank];
        a->occupied.banks[bank] &= ~(bit & freeing);
        use->reg = (PhysReg)reg;
        value->reg = (PhysReg)(reg | freeing);
    }
    a->ahead = ahead;
    return flags;
}

// Takes that back.
static bool give_up(Allocator *a, Operand *use, const Operand *end) {
    for (; use < end; use++) {
        a->values[use->vreg].reg = use->reg;
        if (use->reg != NO_REG) *bank_of(&a->occupied, use->reg) |= reg_span(use->reg, 1);
        use->reg = NO_REG;
    }
    return false;
}

// The register of a tied use that dies, or NO_REG.
static PhysReg inherited_register(const Allocator *a, const Step *step, uint64_t candidates) {
    Operand *tied = step->uses, *other = tied + 1;
    if (!(tied->flags & OPERAND_TIED)) return NO_REG;
    if (step->inst->flags & INST_COMMUTES && other < step->end && dies(a, &a->values[other->vreg]) &&
        (!dies(a, &a->values[tied->vreg]) || wanted_register(a, &a->values[step->defs->vreg]) == other->reg)) {
        if (tied->reg_class != other->reg_class || !can_commute(a, step) || !(candidates >> reg_number(other->reg) & 1))
            return NO_REG;
        const Operand first = *tied;
        tied->vreg = other->vreg;
        tied->reg = other->reg;
        other->vreg = first.vreg;
        other->reg = first.reg;
    }
    return candidates >> reg_number(tied->reg) & 1 ? tied->reg : NO_REG;
}

// Whether the value's wanted register is held by one that might be moved out of its way.
static bool may_displace(const Allocator *a, const Lifetime *value) {
    const PhysReg reg = wanted_register(a, value);
    return reg < REG_COUNT && reg_set_has(&a->occupied, reg) && a->values[a->owner[reg]].wish != NO_REG;
}

static bool is_unhinted(const Lifetime *value) {
    return !(value->partner | (uint32_t)((value->wish & value->home) ^ NO_REG) | value->crosses_call |
             value->heir_crosses_call);
}

// Notes the uses. Returns false, having placed no operand, if a value has to move.
static inline bool allocate_in_place(Allocator *a, MachineInst *inst) {
    Operand *const def = inst->operands, *const end = def + inst->operand_count;
    const bool has_def = def < end && def->flags & OPERAND_DEF;
    Operand *const uses = def + has_def;
    const uint32_t flags = read_in_place(a, uses, end);
    if (flags & OPERAND_FIXED) return give_up(a, uses, end);
    if (!has_def) {
        append_allocated(a, inst);
        return true;
    }
    const RegClass *reg_class = operand_class(a, def);
    const uint32_t bank = reg_class->bank;
    const uint64_t candidates = reg_class->members & a->allocatable.banks[bank] & ~a->occupied.banks[bank];
    const Vreg vreg = def->vreg;
    Lifetime *value = &a->values[vreg];
    PhysReg reg = NO_REG;
    if (flags & OPERAND_TIED)
        reg = inherited_register(a, &(Step){inst, def, uses, end, {{0}}}, candidates);
    else if (is_unhinted(value))
        reg = candidates ? choose_unhinted(a, value, candidates) : NO_REG;
    else if (!may_displace(a, value))
        reg = choose_register(a, vreg, bank, candidates);
    if (reg == NO_REG) return give_up(a, uses, end);
    const uint64_t bit = reg_span(reg, 1);
    a->state->untouched.banks[bank] &= ~bit;
    a->mf->frame.written.banks[bank] |= bit;
    append_allocated(a, inst);
    def->reg = reg;
    note_def(a, value, reg);
    if (value->next_use == NEVER) return true;
    // As `hold`, for a new value of one unit.
    a->occupied.banks[bank] |= bit;
    a->saved.banks[bank] &= ~bit;
    a->recorded_owners[bank] = NULL;
    a->owner[reg] = vreg;
    value->reg = reg;
    return true;
}

void allocate_run(Allocator *a, MachineInst *inst, const MachineInst *end) {
    for (; inst < end; inst++) {
        a->point++;
        if (inst->flags & INST_PLAIN) {
            if (allocate_in_place(a, inst)) continue;
        } else if (inst->opcode == MI_NOTHING) {
            continue;
        }
        allocate_instruction(a, inst);
    }
}
