// Places the operands that have little choice: those in fixed registers, and runs of consecutive ones.
#include "machine/allocator/step.h"
#include "machine/inline_assembly.h"

// What it costs to put `count` operands in the registers from `reg` on; UINT32_MAX if they cannot go there.
static uint32_t run_cost(const Allocator *a, const Step *step, const Operand *run, uint32_t count, PhysReg reg,
                         bool is_overwritten) {
    uint32_t cost = 0;
    for (const Operand *o = run; o < run + count; reg = (PhysReg)(reg + operand_class(a, o)->units), o++) {
        const RegClass *reg_class = operand_class(a, o);
        const uint32_t bank = reg_class->bank;
        const bool is_def = o->flags & OPERAND_DEF, is_in_place = !is_def && o->vreg && current_register(a, o) == reg;
        uint64_t excluded = is_overwritten ? a->overwritten.banks[bank] : step->early.banks[bank];
        if (is_def ? o->flags & OPERAND_EARLY : !is_in_place || is_overwritten) excluded |= a->locked.banks[bank];
        if (reg_bank(reg) != bank || !(usable_members(a, reg_class, excluded) >> reg_number(reg) & 1))
            return UINT32_MAX;
        if (!reg_set_has(&a->mf->frame.written, reg) && reg_set_has(&a->model->callee_saved, reg)) cost += 3;
        if (o->vreg && (is_def ? wanted_register(a, &a->values[o->vreg]) != reg : !is_in_place)) cost += 2;
        if (!reg_set_has(&a->occupied, reg) || (is_in_place && !is_overwritten)) continue;
        const Lifetime *owner = &a->values[a->owner[reg]];
        if (!dies(a, owner) && (owner->reg == reg || o == run) && !can_move_early(a, owner, 0)) cost += 3;
    }
    return cost;
}

PhysReg choose_run(const Allocator *a, const Step *step, const Operand *run, uint32_t count, uint64_t starts,
                   const Operand *def) {
    const PhysReg wanted = def && def->vreg ? wanted_register(a, &a->values[def->vreg]) : NO_REG;
    PhysReg best = NO_REG;
    uint32_t least = UINT32_MAX;
    for (const PhysReg *reg = a->model->order[operand_class(a, run)->bank]; *reg != NO_REG && least; reg++) {
        if (!(starts >> reg_number(*reg) & 1)) continue;
        uint32_t cost = run_cost(a, step, run, count, *reg, def);
        if (cost != UINT32_MAX && wanted != NO_REG && wanted != *reg) cost += operand_class(a, def)->units;
        if (cost >= least) continue;
        least = cost;
        best = *reg;
    }
    if (best == NO_REG) fail_for_registers(a->mf, step->inst);
    return best;
}

void place_fixed(Allocator *a, Step *step) {
    for (Operand *def = step->defs; def < step->uses; def++)
        if (def->reg != NO_REG) place_def(a, step, def, def->reg);
    for (Operand *use = step->uses; use < step->end; use++) {
        const PhysReg reg = use->reg == NO_REG && use->flags & OPERAND_TIED ? tied_def(step, use)->reg : use->reg;
        if (reg != NO_REG) place_use_and_tie(a, step, use, reg);
    }
}

void place_runs(Allocator *a, Step *step) {
    for (Operand *use = step->uses; use + 1 < step->end; use++) {
        if (!(use[1].flags & OPERAND_FOLLOWS) || use[1].reg != NO_REG) continue;
        const Operand *def = use->flags & OPERAND_TIED ? tied_def(step, use) : NULL;
        if (use->reg == NO_REG)
            place_use_and_tie(a, step, use, choose_run(a, step, use, run_length(use, step->end), UINT64_MAX, def));
        place_use_and_tie(a, step, use + 1, (PhysReg)(use->reg + operand_class(a, use)->units));
    }
}

void place_join(Allocator *a, Step *step) {
    PhysReg reg = step->defs->reg;
    if (reg == NO_REG) reg = choose_run(a, step, step->uses, 2, operand_class(a, step->defs)->members, step->defs);
    place_def(a, step, step->defs, reg);
    place_use(a, step, step->uses, reg);
    place_use(a, step, step->uses + 1, (PhysReg)(reg + 1));
}
