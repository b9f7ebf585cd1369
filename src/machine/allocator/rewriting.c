// Changes an instruction to suit where its values are: swaps operands that commute, and reads a spilled one in place.
#include "machine/allocator/step.h"

// A reload is folded into its user unless the value is used again within this many instructions.
enum { FOLD_DISTANCE = 12 };

static void swap_uses(Operand *uses) {
    const Vreg first = uses[0].vreg;
    const uint8_t upper = (uses[0].flags ^ uses[1].flags) & OPERAND_UPPER;
    uses[0].vreg = uses[1].vreg;
    uses[1].vreg = first;
    uses[0].flags ^= upper;
    uses[1].flags ^= upper;
}

bool can_commute(const Allocator *a, const Step *step) {
    const Operand *uses = step->uses;
    if (!(step->inst->flags & INST_COMMUTES) || step->end - uses < 2 || !uses[0].vreg || !uses[1].vreg) return false;
    const Place *place = &step->inst->place;
    const int address_operands = (place->kind == PLACE_REGISTER || place->has_base) + place->has_index;
    const RegClass *first = operand_class(a, uses), *second = operand_class(a, uses + 1);
    return step->end - uses - address_operands >= 2 && first->bank == second->bank && first->units == second->units;
}

// How well a value suits an operand that is tied or fixed.
static uint32_t fitness(const Allocator *a, const Step *step, const Operand *operand, Vreg vreg) {
    const Lifetime *value = &a->values[vreg];
    if (operand->reg != NO_REG) return value->reg == operand->reg ? 8 : 0;
    if (!(operand->flags & OPERAND_TIED)) return 0;
    if (value->reg == NO_REG) return 2;
    const Operand *def = tied_def(step, operand);
    const PhysReg wanted = def->reg != NO_REG || !def->vreg ? def->reg : wanted_register(a, &a->values[def->vreg]);
    return (dies(a, value) ? 4U : 0U) + (wanted == value->reg);
}

void commute(const Allocator *a, const Step *step) {
    const Operand *uses = step->uses;
    if (fitness(a, step, uses, uses[1].vreg) + fitness(a, step, uses + 1, uses[0].vreg) >
        fitness(a, step, uses, uses[0].vreg) + fitness(a, step, uses + 1, uses[1].vreg))
        swap_uses(step->uses);
}

static bool wants_folding(const Allocator *a, const Step *step, const Operand *use) {
    const Lifetime *value = &a->values[use->vreg];
    if (!use->vreg || value->reg != NO_REG || use->reg != NO_REG || use->flags) return false;
    for (const Operand *other = step->uses; other < step->end; other++)
        if (other != use && other->vreg == use->vreg) return false;
    if (value->has_recipe && value->bank == BANK_INTEGER) return false;
    const uint64_t unoccupied =
        a->allocatable.banks[value->bank] & operand_class(a, use)->members & ~a->occupied.banks[value->bank];
    return dies(a, value) || !unoccupied || value->next_use > a->point + FOLD_DISTANCE;
}

// A constant is read from its pool. If it has none, it is worth a slot only when that is filled before the loop.
static bool read_from_memory(Allocator *a, MachineInst *inst, uint32_t operand) {
    const Vreg vreg = inst->operands[operand].vreg;
    Lifetime *value = &a->values[vreg];
    if (value->has_recipe && a->model->fold_reload(a->mf, inst, operand, travel_of(a, value)->recipe, 0)) return true;
    if (value->has_recipe && value->block >= a->loop->first) return false;
    const uint32_t slot = spill_slot_of(a, vreg);
    if (!a->model->fold_reload(a->mf, inst, operand, NULL, a->first_spill_slot + slot)) return false;
    value->is_reloaded = a->slots.items[slot].is_used = true;
    return true;
}

static bool try_folding(Allocator *a, Step *step, const Operand *use) {
    MachineInst *inst = step->inst;
    if (!read_from_memory(a, inst, (uint32_t)(use - step->defs))) return false;
    step->defs = inst->operands;
    step->uses = inst->operands + def_count(inst);
    step->end = inst->operands + inst->operand_count;
    return true;
}

void fold_reload(Allocator *a, Step *step) {
    for (Operand *use = step->uses; use < step->end; use++) {
        if (!wants_folding(a, step, use)) continue;
        if (try_folding(a, step, use)) return;
        if (use != step->uses || use + 1 == step->end || use[1].flags || use[1].reg != NO_REG || !can_commute(a, step))
            continue;
        swap_uses(use);
        if (try_folding(a, step, use + 1)) return;
        swap_uses(use);
    }
}
