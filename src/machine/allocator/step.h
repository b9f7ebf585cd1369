// The instruction that is being allocated, and what the files that place its operands share.
#pragma once

#include "machine/allocator/allocator.h"

typedef struct {
    MachineInst *inst;
    Operand *defs, *uses, *end;
    RegSet early; // written before the uses are read
} Step;

static inline uint64_t operand_span(const Allocator *a, const Operand *o) {
    return reg_span(o->reg, operand_class(a, o)->units);
}

static inline uint64_t usable_members(const Allocator *a, const RegClass *reg_class, uint64_t excluded) {
    return reg_class->members & run_starts(a->allocatable.banks[reg_class->bank] & ~excluded, reg_class->units);
}

// Where a use would be read from if nothing moved.
static inline PhysReg current_register(const Allocator *a, const Operand *use) {
    const PhysReg reg = a->values[use->vreg].reg;
    return reg == NO_REG ? NO_REG : (PhysReg)(reg + (use->flags & OPERAND_UPPER ? 1 : 0));
}

// The nth tied use goes with the nth def.
static inline Operand *tied_def(const Step *step, const Operand *use) {
    Operand *def = step->defs;
    for (const Operand *earlier = step->uses; earlier < use; earlier++) def += (earlier->flags & OPERAND_TIED) != 0;
    return def;
}

static inline uint32_t run_length(const Operand *first, const Operand *end) {
    uint32_t count = 1;
    while (first + count < end && first[count].flags & OPERAND_FOLLOWS) count++;
    return count;
}

// The instruction has just been appended.
static inline void note_def(Allocator *a, Lifetime *value, PhysReg reg) {
    value->home = value->def_reg = reg;
    value->def_index = a->out.count;
    if (!value->partner || value->partner_unit) return;
    Lifetime *partner = &a->values[value->partner];
    if (partner->home == NO_REG && !partner->run_units && wanted_register(a, value) == NO_REG) partner->home = reg;
}

// instruction.c
bool can_move_early(const Allocator *a, const Lifetime *value, uint64_t spared);
void place_use(Allocator *a, const Step *step, Operand *use, PhysReg reg);
void place_def(Allocator *a, Step *step, Operand *def, PhysReg reg);
void place_use_and_tie(Allocator *a, Step *step, Operand *use, PhysReg reg);

// constraints.c
PhysReg choose_run(const Allocator *a, const Step *step, const Operand *run, uint32_t count, uint64_t starts,
                   const Operand *def);
void place_fixed(Allocator *a, Step *step);
void place_runs(Allocator *a, Step *step);
void place_join(Allocator *a, Step *step);

// rewriting.c
bool can_commute(const Allocator *a, const Step *step);
void commute(const Allocator *a, const Step *step);
void fold_reload(Allocator *a, Step *step);
