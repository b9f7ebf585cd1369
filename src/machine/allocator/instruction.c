// Gives one instruction's operands their registers. Whatever must move for that does so in one parallel move before it.
#include "machine/allocator/step.h"
#include "machine/inline_assembly.h"

enum { FLAGS_LOOKAHEAD = 16 };

static PhysReg origin_of(Allocator *a, Vreg vreg) {
    Lifetime *value = &a->values[vreg];
    if (value->is_touched) return value->origin;
    value->is_touched = true;
    ARRAY_PUSH(a->arena, a->touched, vreg);
    return value->origin = value->reg;
}

static void displace(Allocator *a, uint32_t bank, uint64_t registers) {
    while (registers &= a->occupied.banks[bank]) {
        const Vreg vreg = a->owner[reg_in_bank(bank, trailing_zeros(registers))];
        Lifetime *value = &a->values[vreg];
        origin_of(a, vreg);
        release(a, value);
        value->is_displaced = !dies(a, value);
    }
}

static inline void vacate(Allocator *a, uint32_t bank, uint64_t registers) {
    if (registers & a->occupied.banks[bank]) displace(a, bank, registers);
}

// Whether the value is going to be copied elsewhere in any case, and could go there now.
bool can_move_early(const Allocator *a, const Lifetime *value, uint64_t spared) {
    if (value->wish == NO_REG || value->block != a->block || value->crosses_call || value->flows_back ||
        value->has_recipe)
        return false;
    const uint32_t bank = value->bank;
    const uint64_t taken = a->occupied.banks[bank] | a->locked.banks[bank] | a->overwritten.banks[bank] | spared;
    return reg_bank(value->wish) == bank &&
           !(reg_span(value->wish, value->units) & (taken | ~a->allocatable.banks[bank]));
}

// Empties the register that a result is wanted in, if that costs no copy in the end.
static void clear_wanted_register(Allocator *a, const Lifetime *value, uint64_t allowed) {
    const PhysReg reg = wanted_register(a, value);
    if (reg == NO_REG || value->crosses_call || reg_bank(reg) != value->bank || !(allowed >> reg_number(reg) & 1) ||
        !reg_set_has(&a->occupied, reg))
        return;
    const Lifetime *owner = &a->values[a->owner[reg]];
    const uint64_t span = reg_span(reg, value->units);
    if (owner->units >= value->units && !dies(a, owner) && can_move_early(a, owner, span)) vacate(a, value->bank, span);
}

// One of `allowed`, emptied if need be.
static PhysReg take_register(Allocator *a, const Step *step, Vreg vreg, const RegClass *reg_class, uint64_t allowed) {
    const uint32_t bank = reg_class->bank, units = reg_class->units;
    PhysReg reg = choose_register(a, vreg, bank, allowed & run_starts(~a->occupied.banks[bank], units));
    if (reg != NO_REG) return reg;
    uint64_t gain = 0;
    reg = choose_victim(a, bank, units, allowed, &gain);
    if (reg == NO_REG) fail_for_registers(a->mf, step->inst);
    vacate(a, bank, reg_span(reg, units));
    return reg;
}

// With the current one.
static uint32_t instructions_left(const Allocator *a) { return a->state->exit - a->point; }

static bool flags_are_live(const Allocator *a, const Step *step) {
    for (const MachineInst *inst = step->inst, *end = inst + instructions_left(a); inst < end; inst++) {
        if (inst->flags & INST_READS_FLAGS || inst - step->inst == FLAGS_LOOKAHEAD) return true;
        if (inst->flags & (INST_WRITES_FLAGS | INST_CALLS)) break;
    }
    return false;
}

// Whether a value that is copied for a use had better stay in the copy.
static bool follows_copy(const Allocator *a, const Step *step, const Lifetime *value) {
    return !(step->inst->flags & INST_CALLS) && !value->crosses_call && !value->partner &&
           value->block >= a->loop->first;
}

void place_use(Allocator *a, const Step *step, Operand *use, PhysReg reg) {
    const uint32_t bank = reg_bank(reg), units = operand_class(a, use)->units;
    const uint64_t span = reg_span(reg, units);
    const bool is_taken = a->locked.banks[bank] & span;
    use->reg = reg;
    if (!use->vreg) return;
    a->locked.banks[bank] |= span;
    if (is_taken || current_register(a, use) == reg) return;
    Lifetime *value = &a->values[use->vreg];
    const PhysReg origin = origin_of(a, use->vreg);
    vacate(a, bank, span);
    add_move(a, reg, use->vreg, origin, min_u32(units, value->units), use->flags & OPERAND_UPPER,
             origin == NO_REG && value->has_recipe && flags_are_live(a, step));
    if (units != value->units || use->flags & OPERAND_TIED || span & ~a->allocatable.banks[bank]) return;
    if (value->reg != NO_REG) {
        if (a->overwritten.banks[bank] & span || !follows_copy(a, step, value)) return;
        release(a, value);
    }
    hold(a, use->vreg, reg);
}

void place_def(Allocator *a, Step *step, Operand *def, PhysReg reg) {
    def->reg = reg;
    *bank_of(&a->overwritten, reg) |= operand_span(a, def);
    if (def->flags & OPERAND_EARLY) *bank_of(&step->early, reg) |= operand_span(a, def);
}

void place_use_and_tie(Allocator *a, Step *step, Operand *use, PhysReg reg) {
    place_use(a, step, use, reg);
    if (use->flags & OPERAND_TIED) place_def(a, step, tied_def(step, use), reg);
}

// Whether a value that outlives a tied use should leave its register to the result, rather than be copied for it.
static bool gives_way(const Allocator *a, const Lifetime *value, const Operand *def, uint64_t allowed) {
    const RegClass *reg_class = operand_class(a, def);
    if (!(allowed & run_starts(~a->occupied.banks[value->bank], reg_class->units))) {
        uint64_t gain = 0;
        choose_victim(a, value->bank, reg_class->units, allowed, &gain);
        return eviction_gain(a, value) >= gain;
    }
    if (!def->vreg || value->has_recipe || wanted_register(a, value) == value->reg) return false;
    const PhysReg wanted = wanted_register(a, &a->values[def->vreg]);
    return wanted == value->reg || (wanted == NO_REG && can_move_early(a, value, 0));
}

static void place_tied(Allocator *a, Step *step, Operand *use) {
    const Operand *def = tied_def(step, use);
    const RegClass *reg_class = operand_class(a, def);
    const uint32_t bank = reg_class->bank;
    const uint64_t members = operand_class(a, use)->members;
    const uint64_t unread = members & usable_members(a, reg_class, a->overwritten.banks[bank] | a->locked.banks[bank]);
    const uint64_t in_place =
        def->flags & OPERAND_EARLY ? unread : members & usable_members(a, reg_class, a->overwritten.banks[bank]);
    const Lifetime *value = &a->values[use->vreg];
    PhysReg reg = current_register(a, use);
    if (reg == NO_REG || !(in_place >> reg_number(reg) & 1) || !(dies(a, value) || gives_way(a, value, def, unread)))
        reg = take_register(a, step, def->vreg, reg_class, unread);
    place_use_and_tie(a, step, use, reg);
}

static void place_uses(Allocator *a, Step *step) {
    bool are_all_placed = true;
    for (Operand *use = step->uses; use < step->end; use++) {
        if (use->reg != NO_REG || !use->vreg) continue;
        const RegClass *reg_class = operand_class(a, use);
        const PhysReg reg = current_register(a, use);
        if (reg == NO_REG || use->flags & OPERAND_TIED || !(reg_class->members >> reg_number(reg) & 1) ||
            step->early.banks[reg_class->bank] & reg_span(reg, reg_class->units)) {
            are_all_placed = false;
            continue;
        }
        use->reg = reg;
        a->locked.banks[reg_class->bank] |= reg_span(reg, min_u32(reg_class->units, a->values[use->vreg].units));
    }
    if (are_all_placed) return;
    for (Operand *use = step->uses; use < step->end; use++)
        if (use->reg == NO_REG && use->vreg && use->flags & OPERAND_TIED) place_tied(a, step, use);
    for (Operand *use = step->uses; use < step->end; use++) {
        if (use->reg != NO_REG || !use->vreg) continue;
        const RegClass *reg_class = operand_class(a, use);
        const uint64_t early = step->early.banks[reg_class->bank];
        PhysReg reg = current_register(a, use);
        if (reg == NO_REG || !(usable_members(a, reg_class, early) >> reg_number(reg) & 1))
            reg = take_register(a, step, use->vreg, reg_class,
                                usable_members(a, reg_class, early | a->locked.banks[reg_class->bank]));
        place_use(a, step, use, reg);
    }
}

static PhysReg choose_for_def(Allocator *a, const Step *step, const Operand *def) {
    const RegClass *reg_class = operand_class(a, def);
    const uint32_t bank = reg_class->bank;
    if (def->flags & OPERAND_FOLLOWS) return (PhysReg)(def[-1].reg + operand_class(a, def - 1)->units);
    const uint32_t count = run_length(def, step->uses);
    if (count > 1) return choose_run(a, step, def, count, UINT64_MAX, def);
    const uint64_t read = def->flags & OPERAND_EARLY ? a->locked.banks[bank] : 0;
    const uint64_t allowed = usable_members(a, reg_class, a->overwritten.banks[bank] | read);
    if (step->inst->opcode == MI_COPY && step->uses->reg != NO_REG && reg_bank(step->uses->reg) == bank) {
        const PhysReg source = step->uses->reg;
        if ((allowed & run_starts(~a->occupied.banks[bank], reg_class->units)) >> reg_number(source) & 1) return source;
    }
    if (def->vreg && a->occupied.banks[bank]) clear_wanted_register(a, &a->values[def->vreg], allowed);
    return take_register(a, step, def->vreg, reg_class, allowed);
}

// A vector register may keep only part of its value.
static void vacate_for_call(Allocator *a) {
    for (uint32_t bank = 0; bank < BANK_COUNT; bank++) vacate(a, bank, ~a->model->callee_saved.banks[bank]);
    for (uint64_t rest = a->occupied.banks[BANK_VECTOR]; rest; rest &= rest - 1) {
        const uint32_t number = trailing_zeros(rest);
        const Vreg vreg = a->owner[reg_in_bank(BANK_VECTOR, number)];
        const PhysReg reg = a->values[vreg].reg;
        if (reg != NO_REG && !(registers_surviving_calls(a, vreg) >> reg_number(reg) & 1))
            vacate(a, BANK_VECTOR, UINT64_C(1) << number);
    }
}

static void place_defs(Allocator *a, Step *step) {
    for (const Operand *use = step->uses; use < step->end; use++) {
        Lifetime *value = &a->values[use->vreg];
        if (use->vreg && dies(a, value) && value->reg != NO_REG) release(a, value);
    }
    if (step->inst->flags & INST_CALLS) vacate_for_call(a);
    for (Operand *def = step->defs; def < step->uses; def++) {
        if (def->reg == NO_REG) place_def(a, step, def, choose_for_def(a, step, def));
        vacate(a, reg_bank(def->reg), operand_span(a, def));
    }
}

// A use whose value does not matter shares a register with another operand, to wait for nothing else.
static void place_idle_uses(const Allocator *a, const Step *step) {
    for (Operand *use = step->uses; use < step->end; use++) {
        if (use->reg != NO_REG) continue;
        const RegClass *reg_class = operand_class(a, use);
        use->reg = reg_in_bank(reg_class->bank, trailing_zeros(reg_class->members));
        for (const Operand *other = step->defs; other < step->end; other++)
            if (other != use && other->reg != NO_REG && reg_bank(other->reg) == reg_class->bank &&
                (other->vreg || other < use) && reg_class->members >> reg_number(other->reg) & 1)
                use->reg = other->reg;
        if (use->flags & OPERAND_TIED) use->reg = tied_def(step, use)->reg;
    }
}

// Finds a displaced value another register, or lets it go.
static void settle_displaced(Allocator *a, const Step *step, Vreg vreg) {
    Lifetime *value = &a->values[vreg];
    const uint32_t bank = value->bank;
    const uint64_t taken = a->occupied.banks[bank] | a->locked.banks[bank] | a->overwritten.banks[bank];
    uint64_t candidates = value->has_recipe ? 0 : run_starts(~taken & a->allocatable.banks[bank], value->units);
    if (step->inst->flags & INST_CALLS) candidates &= registers_surviving_calls(a, vreg);
    if (a->mf->blocks.items[a->block].is_cold) candidates &= cheap_registers(a, bank);
    if (candidates) candidates &= possible_registers(a, vreg);
    if (!candidates) {
        if (!value->is_saved) note_eviction(a, vreg, value->origin);
        a->has_evicted = value->is_saved = true;
        return;
    }
    const PhysReg reg = choose_register(a, vreg, bank, candidates);
    add_move(a, reg, vreg, value->origin, value->units, false, true);
    hold(a, vreg, reg);
}

static void settle_touched(Allocator *a, const Step *step) {
    for (uint32_t i = 0; i < a->touched.count; i++) {
        Lifetime *value = &a->values[a->touched.items[i]];
        if (value->is_displaced & (value->reg == NO_REG) & (value->origin != NO_REG))
            settle_displaced(a, step, a->touched.items[i]);
        value->is_touched = value->is_displaced = false;
    }
    a->touched.count = 0;
}

static void emit(Allocator *a, const Step *step) {
    const MachineInst *inst = step->inst;
    const bool is_entry = inst->opcode == MI_ENTRY;
    if (a->transfers.count) {
        if (a->out.count && ARRAY_LAST(a->out).flags & INST_BRANCHES)
            function_fail(a->mf->fn, ERROR_INTERNAL, "opcode %u needs a move between two branches", inst->opcode);
        RegSet busy = a->occupied;
        for (uint32_t bank = 0; bank < BANK_COUNT; bank++) busy.banks[bank] |= a->locked.banks[bank];
        emit_moves_in_block(a, &busy, instructions_left(a));
    }
    if (!leaves_no_code(inst) || a->mf->target->checks_itself) append_allocated(a, inst);
    for (uint32_t bank = 0; bank < BANK_COUNT; bank++) {
        a->state->needed.banks[bank] |= a->locked.banks[bank] & a->state->untouched.banks[bank];
        a->state->untouched.banks[bank] &= ~a->overwritten.banks[bank];
        if (!is_entry) a->mf->frame.written.banks[bank] |= a->overwritten.banks[bank];
    }
    for (const Operand *def = step->defs; def < step->uses; def++) {
        if (!def->vreg) continue;
        note_def(a, &a->values[def->vreg], def->reg);
        if (a->values[def->vreg].next_use != NEVER) hold(a, def->vreg, def->reg);
    }
}

void allocate_instruction(Allocator *a, MachineInst *inst) {
    Step step = {inst, inst->operands, inst->operands, inst->operands + inst->operand_count, {{0}}};
    uint32_t flags = 0;
    bool has_absent_use = false, has_idle_use = false, has_free_use = false;
    for (const Operand *operand = step.defs; operand < step.end; operand++) {
        flags |= operand->flags | (operand->reg == NO_REG ? 0U : OPERAND_FIXED);
        if (operand->flags & OPERAND_DEF) {
            step.uses++;
        } else if (operand->vreg) {
            if (!(inst->flags & INST_PLAIN)) note_use(a, &a->values[operand->vreg]);
            has_absent_use |= a->values[operand->vreg].reg == NO_REG;
            has_free_use |= operand->reg == NO_REG;
        } else {
            has_idle_use = true;
        }
    }
    if (inst->flags & INST_CALLS) a->next_call = *--a->ahead;
    a->locked = a->overwritten = (RegSet){{0}};
    if (inst->flags & INST_COMMUTES && flags & (OPERAND_TIED | OPERAND_FIXED) && can_commute(a, &step))
        commute(a, &step);
    if (has_free_use && has_absent_use && a->model->fold_reload && inst->opcode >= MI_FIRST_TARGET_OPCODE)
        fold_reload(a, &step);
    if (inst->opcode == MI_JOIN) {
        place_join(a, &step);
    } else {
        if (flags & OPERAND_FIXED) place_fixed(a, &step);
        if (flags & OPERAND_FOLLOWS) place_runs(a, &step);
    }
    if (has_free_use) place_uses(a, &step);
    place_defs(a, &step);
    if (has_idle_use) place_idle_uses(a, &step);
    settle_touched(a, &step);
    emit(a, &step);
}
