// The short way through the allocator, for the common instruction that finds its values in registers that suit it and
// a free one for its result.
#include "machine/allocator/step.h"

// What the uses read, and which of those registers they leave free.
typedef struct {
    RegSet read, freed;
    uint32_t flags;
    bool are_in_place;
} Reads;

// Gives each use the register that its value is in.
static inline Reads read_in_place(Allocator *a, Operand *use, const Operand *end) {
    Reads reads = {.are_in_place = true};
    for (; use < end; use++) {
        Lifetime *value = &a->values[use->vreg];
        note_use(a, value);
        const uint64_t bit = reg_span(value->reg, 1) & operand_class(a, use)->members;
        reads.are_in_place &= (value->reg != NO_REG) & (bit != 0);
        reads.read.banks[value->bank] |= bit;
        reads.freed.banks[value->bank] |= bit * dies(a, value);
        reads.flags |= use->flags;
        use->reg = value->reg;
    }
    return reads;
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
    if (reg == NO_REG || !reg_set_has(&a->occupied, reg)) return false;
    const Lifetime *owner = &a->values[a->owner[reg]];
    return owner->wish != NO_REG && !dies(a, owner);
}

static bool give_up(Operand *use, const Operand *end) {
    for (; use < end; use++) use->reg = NO_REG;
    return false;
}

bool allocate_in_place(Allocator *a, MachineInst *inst) {
    Operand *const def = inst->operands, *const end = def + inst->operand_count;
    const bool has_def = def < end && def->flags & OPERAND_DEF;
    Operand *const uses = def + has_def;
    const Reads reads = read_in_place(a, uses, end);
    if (!reads.are_in_place) return give_up(uses, end);

    uint64_t candidates = 0;
    uint32_t bank = 0;
    if (has_def) {
        const RegClass *reg_class = operand_class(a, def);
        const Lifetime *value = &a->values[def->vreg];
        bank = reg_class->bank;
        candidates =
            reg_class->members & a->allocatable.banks[bank] & (~a->occupied.banks[bank] | reads.freed.banks[bank]);
        if (!candidates) return give_up(uses, end);
        if (reads.flags & OPERAND_TIED) {
            def->reg = inherited_register(a, &(Step){inst, NULL, def, uses, end, {{0}}}, candidates);
            if (def->reg == NO_REG) return give_up(uses, end);
        } else if ((value->wish != NO_REG || value->partner) && may_displace(a, value)) {
            return give_up(uses, end);
        }
    }

    for (const Operand *use = uses; use < end; use++) {
        Lifetime *value = &a->values[use->vreg];
        value->reg = (PhysReg)choose_u32(dies(a, value), NO_REG, use->reg);
    }
    BlockState *state = &a->blocks[a->block];
    for (uint32_t i = 0; i < BANK_COUNT; i++) {
        a->occupied.banks[i] &= ~reads.freed.banks[i];
        state->needed.banks[i] |= reads.read.banks[i] & state->untouched.banks[i];
    }
    append_allocated(a, inst);
    if (!has_def) return true;
    if (def->reg == NO_REG) def->reg = choose_register(a, def->vreg, bank, candidates);
    state->untouched.banks[bank] &= ~reg_span(def->reg, 1);
    a->mf->frame.written.banks[bank] |= reg_span(def->reg, 1);
    define_value(a, def);
    return true;
}
