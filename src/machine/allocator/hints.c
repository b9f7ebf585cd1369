// Tells each value, during the backward walk, which registers would save a copy further on.
#include "machine/allocator/analysis.h"

static inline void claim(Allocator *a, PhysReg reg, uint32_t units, Point point) {
    for (uint32_t unit = reg; unit < reg + units; unit++) {
        ARRAY_PUSH(a->arena, a->claims, (Claim){point, a->first_claim[unit]});
        a->first_claim[unit] = a->claims.count - 1;
    }
}

static void narrow_preference(Lifetime *value, uint64_t members) {
    const uint64_t narrower = value->prefers & members;
    value->prefers = narrower ? narrower : value->prefers;
}

// The heir is to take over the register of a value that dies, `unit` registers past its own first.
static inline void bequeath(Lifetime *value, const Lifetime *heir, uint32_t unit) {
    if (value->units > heir->units || value->bank != heir->bank) return;
    value->chain_end = max_u32(heir->chain_end, heir->end);
    value->heir_crosses_call = heir->crosses_call || heir->heir_crosses_call;
    if (heir->wish != NO_REG && !heir->crosses_call) value->wish = (PhysReg)(heir->wish + unit);
    if (value->units == heir->units) narrow_preference(value, heir->prefers);
    if (!heir->partner || value->flows_back) return;
    value->flows_back = heir->flows_back;
    value->partner = heir->partner;
    value->partner_unit = (uint8_t)(heir->partner_unit + unit);
}

// Of two uses in one instruction, the walk has only the first in mind.
static inline Lifetime *dying_value(const Allocator *a, const Operand *use, Point point) {
    Lifetime *value = &a->values[use->vreg];
    return value->after_next & LAST_USE_BIT || value->end == point ? value : NULL;
}

void hint_def(Allocator *a, const Lifetime *value) {
    if (value->wish != NO_REG && !value->crosses_call && !value->flows_back)
        claim(a, value->wish, value->units, value->start);
    const Lifetime *partner = &a->values[value->partner];
    if (partner->is_parameter && value->start > partner->start)
        own_travel(a, value->partner)->claim_from = value->start;
}

void hint_constraint(Allocator *a, const MachineInst *inst, const Operand *operand, Point point) {
    const RegClass *reg_class = operand_class(a, operand);
    const bool is_def = operand->flags & OPERAND_DEF;
    const bool is_received = is_def && inst->opcode < MI_FIRST_TARGET_OPCODE && inst->opcode != MI_COPY;
    if (operand->reg != NO_REG && !is_received && a->optimizes) claim(a, operand->reg, reg_class->units, point);
    if (is_def || !operand->vreg) return;
    Lifetime *value = &a->values[operand->vreg];
    assert(reg_class->bank == value->bank);
    if (reg_class->units != value->units) {
        if (reg_class->units < value->units) narrow_preference(value, reg_class->members);
    } else if (operand->reg != NO_REG) {
        value->wish = operand->reg;
        // If it cannot have that register, it had better not take another operand's.
        value->chain_end = max_u32(value->chain_end, point + 1);
    } else {
        narrow_preference(value, reg_class->members);
    }
}

static void hint_join(Allocator *a, const MachineInst *join, Point point) {
    Lifetime *whole = &a->values[join->operands[0].vreg];
    whole->run_units = whole->units;
    for (uint32_t unit = 0; unit < 2; unit++) {
        Lifetime *half = dying_value(a, &join->operands[1 + unit], point);
        if (!half || half->units != 1) continue;
        half->partner = join->operands[0].vreg;
        half->partner_unit = (uint8_t)unit;
        bequeath(half, whole, unit);
    }
}

static void hint_runs(Allocator *a, const MachineInst *inst, uint32_t defs) {
    Vreg leader = NO_VREG;
    uint32_t unit = 0;
    for (uint32_t i = defs; i < inst->operand_count; i++) {
        const Operand *use = &inst->operands[i];
        const bool follows = use->flags & OPERAND_FOLLOWS;
        if (!follows) {
            const bool leads = i + 1 < inst->operand_count && use[1].flags & OPERAND_FOLLOWS;
            leader = leads ? use->vreg : NO_VREG;
            unit = 0;
        }
        if (leader && use->vreg && (!follows || use->vreg != leader) && !(use->flags & OPERAND_UPPER)) {
            a->values[use->vreg].partner = leader;
            a->values[use->vreg].partner_unit = (uint8_t)unit;
        }
        unit += operand_class(a, use)->units;
        if (leader) a->values[leader].run_units = (uint8_t)unit;
    }
}

void hint_neighbours(Allocator *a, const MachineInst *inst, uint32_t defs, Point point) {
    hint_runs(a, inst, defs);
    if (inst->opcode == MI_JOIN) hint_join(a, inst, point);
    if (inst->opcode == MI_COPY) hint_ties(a, inst, defs, point);
}

void hint_ties(Allocator *a, const MachineInst *inst, uint32_t defs, Point point) {
    const Operand *def = inst->operands;
    for (uint32_t i = defs; i < inst->operand_count; i++) {
        if (!(inst->operands[i].flags & OPERAND_TIED) && inst->opcode != MI_COPY) continue;
        const bool commutes = inst->flags & INST_COMMUTES && i < defs + 2;
        for (uint32_t source = commutes ? defs : i; source <= (commutes ? defs + 1 : i); source++) {
            Lifetime *value = source < inst->operand_count ? dying_value(a, &inst->operands[source], point) : NULL;
            if (!value) continue;
            if (def->vreg) bequeath(value, &a->values[def->vreg], 0);
            if (def->reg != NO_REG) value->wish = def->reg;
        }
        def++;
    }
}

// The walk takes this back if the block turns out to have another use for the constant.
static void defer_constants(Allocator *a, const MachineInst *jump, const Vreg *parameters) {
    for (uint32_t i = 0; i < jump->operand_count; i++) {
        const Vreg vreg = jump->operands[i].vreg;
        Lifetime *value = &a->values[vreg];
        if (!value->is_deferred) continue;
        value->is_deferred = value->units == a->values[parameters[i]].units &&
                             can_repeat(a, value, possible_registers(a, vreg) | possible_registers(a, parameters[i]));
    }
}

static void hint_backward_argument(Allocator *a, Vreg vreg, Vreg target, const Loop *loop) {
    const Lifetime *value = &a->values[vreg];
    Lifetime *parameter = &a->values[target];
    if (parameter->wish == NO_REG && !loop->has_calls && value->units == parameter->units)
        parameter->wish = value->wish;
    // After a longjmp, the parameter would be read again although its successor has been stored.
    if (!value->is_parameter && a->mf->vregs.items[vreg].type == a->mf->vregs.items[target].type &&
        !(a->mf->fn->flags & FUNCTION_CALLS_RETURNS_TWICE))
        own_travel(a, vreg)->slot_owner = target;
}

void hint_jump(Allocator *a, const MachineInst *jump, BlockId from) {
    const Vreg *parameters = a->mf->blocks.items[jump->place.id].parameters.items;
    const bool goes_back = jump->place.id <= from;
    bool passes_constant = false;
    for (uint32_t i = 0; i < jump->operand_count; i++) {
        const Vreg vreg = jump->operands[i].vreg, target = parameters[i];
        Lifetime *value = dying_value(a, &jump->operands[i], a->blocks[from].exit - 1);
        if (!value || value->flows_back || vreg == target) continue;
        passes_constant |= value->is_deferred = value->has_recipe && value->live_bit == LOCAL_BIT;
        if (goes_back)
            hint_backward_argument(a, vreg, target, a->blocks[jump->place.id].loop);
        else if (a->optimizes)
            bequeath(value, &a->values[target], 0);
        value->partner = target;
        value->partner_unit = 0;
        value->flows_back = goes_back;
    }
    if (passes_constant) defer_constants(a, jump, parameters);
}

// A value that a loop passes back may share its parameter's slot, if that is dead by then and shares with no other.
void settle_lent_slots(Allocator *a) {
    for (Travel *travel = a->travels.items + 1; travel < a->travels.items + a->travels.count; travel++) {
        Lifetime *owner = &a->values[travel->slot_owner];
        if (!travel->slot_owner) continue;
        if (owner->lends_slot || a->values[travel->vreg].start < owner->end)
            travel->slot_owner = NO_VREG;
        else
            owner->lends_slot = true;
    }
}
