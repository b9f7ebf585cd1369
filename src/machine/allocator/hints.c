// A backward walk that tells each value what lies ahead of it: its next uses, and the registers that would save a copy.
#include "machine/allocator/analysis.h"

// Where the walk is.
typedef struct {
    Allocator *a;
    BlockId block;
    Point point, exit, next_call;
    const uint64_t *live_out; // null if there are no live sets
} Walk;

static bool is_live_out(const Walk *w, const Lifetime *value) {
    return w->live_out ? live_set_has(w->live_out, value) : value->end >= w->exit;
}

static void claim(Allocator *a, PhysReg reg, uint32_t units, Point point) {
    for (uint32_t unit = reg; unit < reg + units; unit++) {
        ARRAY_PUSH(a->arena, a->claims, (Claim){point, a->first_claim[unit]});
        a->first_claim[unit] = a->claims.count - 1;
    }
}

static void narrow_preference(Lifetime *value, uint64_t members) {
    value->prefers &= value->prefers & members ? members : UINT64_MAX;
}

// The heir is to take over the register of a value that dies, `unit` registers past its own first.
static void bequeath(Lifetime *value, const Lifetime *heir, uint32_t unit) {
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

static Lifetime *dying_value(const Allocator *a, const Operand *use, Point point) {
    Lifetime *value = &a->values[use->vreg];
    return use->vreg && value->dies_at == point ? value : NULL;
}

static void defer_constants(Allocator *a, const MachineInst *jump) {
    const Vreg *parameters = a->mf->blocks.items[jump->place.id].parameters.items;
    for (uint32_t i = 0; i < jump->operand_count; i++) {
        Lifetime *value = &a->values[jump->operands[i].vreg];
        value->is_deferred = value->has_recipe && !value->global;
    }
    for (uint32_t i = 0; i < jump->operand_count; i++) {
        const Vreg vreg = jump->operands[i].vreg;
        Lifetime *value = &a->values[vreg];
        value->is_deferred = value->is_deferred && value->units == a->values[parameters[i]].units &&
                             can_repeat(a, value, possible_registers(a, vreg) | possible_registers(a, parameters[i]));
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

static void hint_ties(Allocator *a, const MachineInst *inst, uint32_t defs, Point point) {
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

static inline void hint_def(const Walk *w, Lifetime *value) {
    if (w->next_call < w->exit && is_live_out(w, value)) value->crosses_call = true;
    value->chain_end = max_u32(value->chain_end, value->end);
    if (value->wish != NO_REG && !value->crosses_call && !value->flows_back)
        claim(w->a, value->wish, value->units, value->start);
    if (!value->partner) return;
    if (value->start > w->a->values[value->partner].start) w->a->travels[value->partner].claim_from = value->start;
}

static inline void hint_use(const Walk *w, Lifetime *value) {
    const bool dies = (value->next_use > w->exit) & !is_live_out(w, value);
    w->a->next_uses.items[w->a->next_uses.count++] = value->next_use | dies * LAST_USE_BIT;
    value->next_use = w->point;
    value->dies_at = choose_u32(dies, w->point, value->dies_at);
}

static void hint_jump(const Walk *w, const MachineInst *jump) {
    Allocator *a = w->a;
    const IndexArray *parameters = &a->mf->blocks.items[jump->place.id].parameters;
    const bool goes_back = jump->place.id <= w->block;
    for (uint32_t i = jump->operand_count; i-- > 0;)
        if (jump->operands[i].vreg) hint_use(w, &a->values[jump->operands[i].vreg]);
    defer_constants(a, jump);
    for (uint32_t i = 0; i < jump->operand_count; i++) {
        const Vreg vreg = jump->operands[i].vreg, target = parameters->items[i];
        Lifetime *value = dying_value(a, &jump->operands[i], w->point), *parameter = &a->values[target];
        if (!value || value->flows_back || vreg == target) continue;

        if (!goes_back) bequeath(value, parameter, 0);
        if (goes_back && parameter->wish == NO_REG && !value->crosses_call && value->units == parameter->units)
            parameter->wish = value->wish;
        value->partner = target;
        value->partner_unit = 0;
        value->flows_back = goes_back;
        if (!goes_back || value->is_parameter || parameter->lends_slot || value->start < parameter->end ||
            a->mf->vregs.items[vreg].type != a->mf->vregs.items[target].type)
            continue;
        // After a longjmp, the parameter is read again although its successor has been stored.
        if (a->mf->fn->flags & FUNCTION_CALLS_RETURNS_TWICE) continue;
        travel_of(a, value)->slot_owner = target;
        parameter->lends_slot = true;
    }
}

static void hint_plain_instruction(const Walk *w, const MachineInst *inst) {
    Allocator *a = w->a;
    uint32_t flags = 0;
    for (const Operand *operand = inst->operands + inst->operand_count; operand > inst->operands;) {
        Lifetime *value = &a->values[(--operand)->vreg];
        if (operand->flags & OPERAND_DEF) {
            hint_def(w, value);
            if (flags & OPERAND_TIED) hint_ties(a, inst, 1, w->point);
            return;
        }
        flags |= operand->flags;
        hint_use(w, value);
        narrow_preference(value, operand_class(a, operand)->members);
        value->is_deferred = false;
    }
}

static void hint_instruction(const Walk *w, const MachineInst *inst) {
    Allocator *a = w->a;
    const Point point = w->point;
    const bool passes_values = inst->opcode < MI_FIRST_TARGET_OPCODE && inst->opcode != MI_COPY;
    uint32_t defs = 0, flags = 0;
    for (uint32_t i = inst->operand_count; i-- > 0;) {
        const Operand *operand = &inst->operands[i];
        const RegClass *reg_class = operand_class(a, operand);
        Lifetime *value = &a->values[operand->vreg];
        flags |= operand->flags;
        if (operand->reg != NO_REG && (!passes_values || !(operand->flags & OPERAND_DEF)))
            claim(a, operand->reg, reg_class->units, point);
        if (operand->flags & OPERAND_DEF) {
            defs++;
            if (operand->vreg) hint_def(w, value);
            continue;
        }
        if (!operand->vreg) continue;
        hint_use(w, value);
        value->is_deferred = false;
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
    if (flags & OPERAND_TIED || inst->opcode == MI_COPY) hint_ties(a, inst, defs, point);
    if (flags & OPERAND_FOLLOWS) hint_runs(a, inst, defs);
    if (inst->opcode == MI_JOIN) hint_join(a, inst, point);
}

void gather_hints(Allocator *a) {
    ARRAY_PUSH(a->arena, a->claims, (Claim){NEVER, 0});
    uint64_t *live_out = a->live_words ? ARENA_NEW(a->arena, uint64_t, live_word_count(a->global_count)) : NULL;
    Walk w = {.a = a, .next_call = NEVER};
    for (BlockId id = a->mf->blocks.count; id-- > 0;) {
        const MachineBlock *block = &a->mf->blocks.items[id];
        BlockState *state = &a->blocks[id];
        w.block = id;
        w.point = w.exit = state->exit;
        w.live_out = live_out;
        if (live_out && block->successors.count == 1 && block->successors.items[0] > id)
            w.live_out = a->live_words + a->blocks[block->successors.items[0]].first_live_word;
        else if (live_out)
            find_live_out(a, id, live_out);
        for (uint32_t i = block->insts.count; i-- > 0;) {
            const MachineInst *inst = &block->insts.items[i];
            w.point--;
            if (inst->flags & INST_PLAIN) {
                hint_plain_instruction(&w, inst);
            } else if (inst->opcode == MI_JUMP) {
                if (inst->operand_count) hint_jump(&w, inst);
            } else {
                hint_instruction(&w, inst);
                if (inst->flags & INST_CALLS && state->has_call) w.next_call = w.point;
            }
        }
        for (uint32_t i = 0; i < block->parameters.count; i++) hint_def(&w, &a->values[block->parameters.items[i]]);
        state->first_call = w.next_call;
    }
}
