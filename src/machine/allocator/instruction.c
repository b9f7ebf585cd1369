// Gives one instruction's operands their registers. Whatever must move for that does so in one parallel move before it.
#include "machine/allocator/allocator.h"

// A reload is folded into its user unless the value is used again within this many instructions.
enum { FOLD_DISTANCE = 12, FLAGS_LOOKAHEAD = 16 };

typedef struct {
    MachineInst *inst;
    const MachineInst *block_end;
    Operand *defs, *uses, *end;
    RegSet early; // written before the uses are read
} Step;

void note_use(Allocator *a, Vreg vreg) {
    Lifetime *value = &a->values[vreg];
    const uint32_t next = a->next_uses.items[--a->next_uses.count];
    const BlockId loop = a->blocks[a->block].loop;
    if (loop != NO_BLOCK && value->last_use < a->blocks[loop].start) value->first_loop_use = a->point;
    value->last_use = a->point;
    value->is_read |= value->block == a->block && !value->is_saved;
    value->next_use = next & ~LAST_USE_BIT;
    value->dies_at = next & LAST_USE_BIT ? a->point : 0;
}

static bool dies(const Allocator *a, const Lifetime *value) { return value->dies_at == a->point; }
static uint64_t operand_span(const Allocator *a, const Operand *o) {
    return reg_span(o->reg, operand_class(a, o)->units);
}

static uint64_t usable_members(const Allocator *a, const RegClass *reg_class, uint64_t excluded) {
    return reg_class->members & run_starts(a->allocatable.banks[reg_class->bank] & ~excluded, reg_class->units);
}

// Where a use would be read from if nothing moved.
static PhysReg current_register(const Allocator *a, const Operand *use) {
    const PhysReg reg = a->values[use->vreg].reg;
    return reg == NO_REG ? NO_REG : (PhysReg)(reg + (use->flags & OPERAND_UPPER ? 1 : 0));
}

static PhysReg origin_of(const Allocator *a, Lifetime *value) {
    if (value->touched_at != a->point) value->origin = value->reg;
    value->touched_at = a->point;
    return value->origin;
}

static void vacate(Allocator *a, uint32_t bank, uint64_t registers) {
    while (registers &= a->occupied.banks[bank]) {
        const Vreg vreg = a->owner[reg_in_bank(bank, trailing_zeros(registers))];
        Lifetime *value = &a->values[vreg];
        origin_of(a, value);
        release(a, value);
        if (value->is_displaced || dies(a, value)) continue;
        value->is_displaced = true;
        ARRAY_PUSH(a->arena, a->displaced, vreg);
    }
}

// One of `allowed`, emptied if need be.
static PhysReg take_register(Allocator *a, const Step *step, Vreg vreg, const RegClass *reg_class, uint64_t allowed) {
    const uint32_t bank = reg_class->bank, units = reg_class->units;
    PhysReg reg = choose_register(a, vreg, bank, allowed & run_starts(~a->occupied.banks[bank], units));
    if (reg != NO_REG) return reg;
    uint64_t gain = 0;
    reg = choose_victim(a, bank, units, allowed, &gain);
    if (reg == NO_REG) function_fail(a->mf->fn, ERROR_INTERNAL, "opcode %u runs out of registers", step->inst->opcode);
    vacate(a, bank, reg_span(reg, units));
    return reg;
}

static bool flags_are_live(const Step *step) {
    for (const MachineInst *inst = step->inst; inst < step->block_end; inst++) {
        if (inst->flags & INST_READS_FLAGS || inst - step->inst == FLAGS_LOOKAHEAD) return true;
        if (inst->flags & (INST_WRITES_FLAGS | INST_CALLS)) break;
    }
    return false;
}

// Whether a value that is copied for a use had better stay in the copy.
static bool follows_copy(const Allocator *a, const Step *step, const Lifetime *value) {
    const BlockId loop = a->blocks[a->block].loop;
    return !(step->inst->flags & INST_CALLS) && !value->crosses_call && !value->partner &&
           (loop == NO_BLOCK || value->block >= loop);
}

static void place_use(Allocator *a, const Step *step, Operand *use, PhysReg reg) {
    const uint32_t bank = reg_bank(reg), units = operand_class(a, use)->units;
    const uint64_t span = reg_span(reg, units);
    const bool is_taken = a->locked.banks[bank] & span;
    use->reg = reg;
    if (!use->vreg) return;
    a->locked.banks[bank] |= span;
    if (is_taken || current_register(a, use) == reg) return;
    Lifetime *value = &a->values[use->vreg];
    const PhysReg origin = origin_of(a, value);
    vacate(a, bank, span);
    add_move(a, reg, use->vreg, origin, min_u32(units, value->units), use->flags & OPERAND_UPPER,
             origin == NO_REG && value->recipe && flags_are_live(step));
    if (units != value->units || use->flags & OPERAND_TIED || span & ~a->allocatable.banks[bank]) return;
    if (value->reg != NO_REG) {
        if (a->overwritten.banks[bank] & span || !follows_copy(a, step, value)) return;
        release(a, value);
    }
    hold(a, use->vreg, reg);
}

static void place_def(Allocator *a, Step *step, Operand *def, PhysReg reg) {
    def->reg = reg;
    *bank_of(&a->overwritten, reg) |= operand_span(a, def);
    if (def->flags & OPERAND_EARLY) *bank_of(&step->early, reg) |= operand_span(a, def);
}

// The nth tied use goes with the nth def.
static Operand *tied_def(const Step *step, const Operand *use) {
    Operand *def = step->defs;
    for (const Operand *earlier = step->uses; earlier < use; earlier++) def += (earlier->flags & OPERAND_TIED) != 0;
    return def;
}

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
        if (!dies(a, &a->values[a->owner[reg]])) cost += 3;
    }
    return cost;
}

static PhysReg choose_run(const Allocator *a, const Step *step, const Operand *run, uint32_t count, uint64_t starts,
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
    if (best == NO_REG) function_fail(a->mf->fn, ERROR_INTERNAL, "opcode %u runs out of registers", step->inst->opcode);
    return best;
}

static uint32_t run_length(const Operand *first, const Operand *end) {
    uint32_t count = 1;
    while (first + count < end && first[count].flags & OPERAND_FOLLOWS) count++;
    return count;
}

static void place_use_and_tie(Allocator *a, Step *step, Operand *use, PhysReg reg) {
    place_use(a, step, use, reg);
    if (use->flags & OPERAND_TIED) place_def(a, step, tied_def(step, use), reg);
}

static void place_fixed_and_runs(Allocator *a, Step *step) {
    for (Operand *def = step->defs; def < step->uses; def++)
        if (def->reg != NO_REG) place_def(a, step, def, def->reg);
    for (Operand *use = step->uses; use < step->end; use++) {
        const PhysReg reg = use->reg == NO_REG && use->flags & OPERAND_TIED ? tied_def(step, use)->reg : use->reg;
        if (reg != NO_REG) place_use_and_tie(a, step, use, reg);
    }
    for (Operand *use = step->uses; use + 1 < step->end; use++) {
        if (!(use[1].flags & OPERAND_FOLLOWS) || use[1].reg != NO_REG) continue;
        const Operand *def = use->flags & OPERAND_TIED ? tied_def(step, use) : NULL;
        if (use->reg == NO_REG)
            place_use_and_tie(a, step, use, choose_run(a, step, use, run_length(use, step->end), UINT64_MAX, def));
        place_use_and_tie(a, step, use + 1, (PhysReg)(use->reg + operand_class(a, use)->units));
    }
}

static void place_join(Allocator *a, Step *step) {
    PhysReg reg = step->defs->reg;
    if (reg == NO_REG) reg = choose_run(a, step, step->uses, 2, operand_class(a, step->defs)->members, step->defs);
    place_def(a, step, step->defs, reg);
    place_use(a, step, step->uses, reg);
    place_use(a, step, step->uses + 1, (PhysReg)(reg + 1));
}

// Whether a value that outlives a tied use should leave its register to the result, rather than be copied for it.
static bool gives_way(const Allocator *a, const Lifetime *value, const Operand *def, uint64_t allowed) {
    const RegClass *reg_class = operand_class(a, def);
    if (!(allowed & run_starts(~a->occupied.banks[value->bank], reg_class->units))) {
        uint64_t gain = 0;
        choose_victim(a, value->bank, reg_class->units, allowed, &gain);
        return eviction_gain(a, value) >= gain;
    }
    return def->vreg && !value->recipe && wanted_register(a, &a->values[def->vreg]) == value->reg &&
           wanted_register(a, value) != value->reg;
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
    return take_register(a, step, def->vreg, reg_class, allowed);
}

static void vacate_for_call(Allocator *a) {
    for (uint32_t bank = 0; bank < BANK_COUNT; bank++) {
        for (uint64_t rest = a->occupied.banks[bank]; rest; rest &= rest - 1) {
            const uint32_t number = trailing_zeros(rest);
            const Vreg vreg = a->owner[reg_in_bank(bank, number)];
            const PhysReg reg = a->values[vreg].reg;
            if (reg != NO_REG && !(registers_surviving_calls(a, vreg) >> reg_number(reg) & 1))
                vacate(a, bank, UINT64_C(1) << number);
        }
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

// Finds the displaced values other registers, or lets them go.
static void settle_displaced(Allocator *a, const Step *step) {
    for (uint32_t i = 0; i < a->displaced.count; i++) {
        const Vreg vreg = a->displaced.items[i];
        Lifetime *value = &a->values[vreg];
        const uint32_t bank = value->bank;
        value->is_displaced = false;
        if (value->reg != NO_REG || value->origin == NO_REG) continue;
        const uint64_t taken = a->occupied.banks[bank] | a->locked.banks[bank] | a->overwritten.banks[bank];
        uint64_t candidates = value->recipe ? 0 : possible_registers(a, vreg) & run_starts(~taken, value->units);
        if (step->inst->flags & INST_CALLS) candidates &= registers_surviving_calls(a, vreg);
        if (a->mf->blocks.items[a->block].is_cold) candidates &= cheap_registers(a, bank);
        const PhysReg reg = choose_register(a, vreg, bank, candidates);
        if (reg == NO_REG) {
            if (!value->is_saved) note_eviction(a, vreg, value->origin, a->block, a->out.count);
            a->has_evicted = value->is_saved = true;
        } else {
            add_move(a, reg, vreg, value->origin, value->units, false, true);
            hold(a, vreg, reg);
        }
    }
    a->displaced.count = 0;
}

static void swap_uses(Operand *uses) {
    const Vreg first = uses[0].vreg;
    const uint8_t upper = (uses[0].flags ^ uses[1].flags) & OPERAND_UPPER;
    uses[0].vreg = uses[1].vreg;
    uses[1].vreg = first;
    uses[0].flags ^= upper;
    uses[1].flags ^= upper;
}

static bool can_commute(const Allocator *a, const Step *step) {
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

static void commute(const Allocator *a, const Step *step) {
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
    const BlockId loop = a->blocks[a->block].loop;
    if (value->recipe && (value->bank == BANK_INTEGER || loop == NO_BLOCK || value->block >= loop)) return false;
    const uint64_t unoccupied = a->allocatable.banks[value->bank] & ~a->occupied.banks[value->bank];
    return dies(a, value) || !unoccupied || value->next_use > a->point + FOLD_DISTANCE;
}

static bool try_folding(Allocator *a, Step *step, const Operand *use) {
    const Vreg vreg = use->vreg;
    const uint32_t slot = spill_slot_of(a, vreg);
    MachineInst *inst = step->inst;
    if (!a->model->fold_reload(a->mf, inst, (uint32_t)(use - step->defs), a->first_spill_slot + slot)) return false;
    a->values[vreg].is_reloaded = a->slots.items[slot].is_used = true;
    step->defs = inst->operands;
    step->uses = inst->operands + def_count(inst);
    step->end = inst->operands + inst->operand_count;
    return true;
}

static void fold_reload(Allocator *a, Step *step) {
    for (Operand *use = step->uses; use < step->end; use++) {
        if (!wants_folding(a, step, use)) continue;
        if (try_folding(a, step, use)) return;
        if (use != step->uses || use[1].flags || use[1].reg != NO_REG || !can_commute(a, step)) continue;
        swap_uses(use);
        if (try_folding(a, step, use + 1)) return;
        swap_uses(use);
    }
}

static void emit(Allocator *a, const Step *step) {
    BlockState *state = &a->blocks[a->block];
    const MachineInst *inst = step->inst;
    if (a->moves.count) {
        if (a->out.count && ARRAY_LAST(a->out).flags & INST_BRANCHES)
            function_fail(a->mf->fn, ERROR_INTERNAL, "opcode %u needs a move between two branches", inst->opcode);
        RegSet busy = a->occupied;
        for (uint32_t bank = 0; bank < BANK_COUNT; bank++) busy.banks[bank] |= a->locked.banks[bank];
        emit_moves(a, busy);
    }
    if (!leaves_no_code(inst) || a->mf->target->checks_itself) ARRAY_PUSH(a->arena, a->out, *inst);
    for (uint32_t bank = 0; bank < BANK_COUNT; bank++) {
        state->needed.banks[bank] |= a->locked.banks[bank] & state->untouched.banks[bank];
        state->untouched.banks[bank] &= ~a->overwritten.banks[bank];
        if (inst->opcode != MI_ENTRY) a->mf->frame.written.banks[bank] |= a->overwritten.banks[bank];
    }
    for (const Operand *def = step->defs; def < step->uses; def++) {
        if (!def->vreg) continue;
        Lifetime *value = &a->values[def->vreg];
        value->home = value->def_reg = def->reg;
        value->def_index = a->out.count;
        if (value->next_use != NEVER) hold(a, def->vreg, def->reg);
        Lifetime *partner = &a->values[value->partner];
        if (value->partner && partner->home == NO_REG && !partner->run_units && wanted_register(a, value) == NO_REG &&
            !value->partner_unit)
            partner->home = def->reg;
    }
}

// Moves the block's values that will live through calls to registers that survive them: once here, and not on each
// path.
void shelter_before_branching(Allocator *a) {
    for (uint32_t bank = 0; bank < BANK_COUNT; bank++) {
        for (uint64_t rest = a->occupied.banks[bank] & ~a->model->callee_saved.banks[bank]; rest; rest &= rest - 1) {
            const PhysReg from = reg_in_bank(bank, trailing_zeros(rest));
            const Vreg vreg = a->owner[from];
            Lifetime *value = &a->values[vreg];
            if (value->reg != from || value->block != a->block || value->is_parameter || !value->crosses_call ||
                value->recipe || !meets_call(a, value))
                continue;
            const uint64_t safe = registers_surviving_calls(a, vreg) & possible_registers(a, vreg);
            const PhysReg to =
                choose_register(a, vreg, bank, safe & run_starts(~a->occupied.banks[bank], value->units));
            if (to == NO_REG) continue;
            add_move(a, to, vreg, from, value->units, false, true);
            emit_moves(a, a->occupied);
            release(a, value);
            hold(a, vreg, to);
            value->home = to;
        }
    }
}

void allocate_instruction(Allocator *a, MachineInst *inst, const MachineInst *block_end) {
    Step step = {inst, block_end, inst->operands, inst->operands, inst->operands + inst->operand_count, {{0}}};
    uint32_t flags = 0;
    bool has_absent_use = false, has_idle_use = false;
    for (const Operand *operand = step.defs; operand < step.end; operand++) {
        flags |= operand->flags | (operand->reg == NO_REG ? 0U : OPERAND_FIXED);
        if (operand->flags & OPERAND_DEF) {
            step.uses++;
        } else if (operand->vreg) {
            note_use(a, operand->vreg);
            has_absent_use |= a->values[operand->vreg].reg == NO_REG;
        } else {
            has_idle_use = true;
        }
    }
    a->locked = a->overwritten = (RegSet){{0}};
    if (flags & (OPERAND_TIED | OPERAND_FIXED) && can_commute(a, &step)) commute(a, &step);
    if (has_absent_use && a->model->fold_reload && inst->opcode >= MI_FIRST_TARGET_OPCODE) fold_reload(a, &step);
    if (inst->opcode == MI_JOIN)
        place_join(a, &step);
    else if (flags & (OPERAND_FIXED | OPERAND_FOLLOWS))
        place_fixed_and_runs(a, &step);
    place_uses(a, &step);
    place_defs(a, &step);
    if (has_idle_use) place_idle_uses(a, &step);
    if (a->displaced.count) settle_displaced(a, &step);
    emit(a, &step);
}
