// Decides which values are in which registers when a block begins.
#include "machine/allocator/frequencies.h"

static void evict(Allocator *a, uint32_t bank, uint64_t registers) {
    while (registers &= a->occupied.banks[bank]) {
        release(a, &a->values[a->owner[reg_in_bank(bank, trailing_zeros(registers))]]);
        a->has_evicted = true;
    }
}

static uint64_t free_registers_for(const Allocator *a, Vreg vreg) {
    const Lifetime *value = &a->values[vreg];
    return possible_registers(a, vreg) & run_starts(~a->occupied.banks[value->bank], value->units);
}

// The registers whose values the loop that starts here has no use for.
static uint64_t idle_registers(const Allocator *a, uint32_t bank) {
    const Point exit = a->loop->exit;
    uint64_t idle = 0;
    for (uint64_t rest = a->occupied.banks[bank]; rest; rest &= rest - 1)
        if (a->values[a->owner[reg_in_bank(bank, trailing_zeros(rest))]].next_use > exit) idle |= rest & -rest;
    return idle;
}

// Puts a value where the loop's calls will not disturb it, if such a register is free or idle.
static bool shelter(Allocator *a, Vreg vreg) {
    Lifetime *value = &a->values[vreg];
    const uint64_t safe = registers_surviving_calls(a, vreg) & possible_registers(a, vreg);
    if (value->reg != NO_REG && safe >> reg_number(value->reg) & 1) return true;
    uint64_t candidates = safe & free_registers_for(a, vreg);
    if (!candidates && safe)
        candidates = safe & run_starts(~a->occupied.banks[value->bank] | idle_registers(a, value->bank), value->units);
    const PhysReg reg = choose_register(a, vreg, value->bank, candidates);
    if (reg == NO_REG) return false;
    if (value->reg != NO_REG) release(a, value);
    evict(a, value->bank, reg_span(reg, value->units));
    hold(a, vreg, reg);
    return true;
}

static bool calls_often(const Allocator *a) { return a->loop->call_frequency >= 0.5F * block_frequency(a, a->block); }

// Lists the values from before an innermost loop that it uses, but that are in no register.
static IndexArray find_absent_values(Allocator *a) {
    IndexArray absent = {0};
    const Loop *loop = a->loop;
    if (!a->has_evicted || loop->has_inner_loop) return absent;
    for (BlockId id = a->block; id <= loop->last; id++) {
        const MachineBlock *block = &a->mf->blocks.items[id];
        if (block->is_cold) continue;
        for (const MachineInst *inst = block->insts.items, *end = inst + block->insts.count; inst < end; inst++) {
            for (const Operand *o = inst->operands; o < inst->operands + inst->operand_count; o++) {
                Lifetime *value = &a->values[o->vreg];
                if ((value->block >= a->block) | (value->reg != NO_REG) | value->is_touched) continue;
                value->is_touched = true;
                ARRAY_PUSH(a->arena, absent, o->vreg);
            }
        }
    }
    for (uint32_t i = 0; i < absent.count; i++) a->values[absent.items[i]].is_touched = false;
    return absent;
}

// Evicts before the loop what would otherwise be evicted in it. Gives the registers that are left for absent values.
static uint32_t make_room_for_loop(Allocator *a, uint32_t bank, const IndexArray *absent) {
    const Loop *loop = a->loop;
    const uint32_t total = register_count(a, bank);
    uint32_t wanted = loop->own_pressure[bank];
    for (uint32_t i = 0; i < absent->count; i++)
        if (a->values[absent->items[i]].bank == bank) wanted += a->values[absent->items[i]].units;
    if (loop->has_calls) evict(a, bank, idle_registers(a, bank) & ~a->model->callee_saved.banks[bank]);
    while (wanted + count_ones(a->occupied.banks[bank]) > total) {
        uint64_t gain = 0;
        const PhysReg reg = choose_victim(a, bank, 1, idle_registers(a, bank), &gain);
        if (reg == NO_REG) break;
        evict(a, bank, reg_span(reg, 1));
    }
    return total - min_u32(total, loop->own_pressure[bank] + count_ones(a->occupied.banks[bank]));
}

static void place_parameter(Allocator *a, Vreg vreg) {
    const Lifetime *value = &a->values[vreg];
    PhysReg reg = choose_register(a, vreg, value->bank, free_registers_for(a, vreg));
    if (reg == NO_REG) {
        uint64_t gain = 0;
        reg = choose_victim(a, value->bank, value->units, possible_registers(a, vreg), &gain);
        a->has_evicted = true;
        if (gain <= eviction_gain(a, value)) return;
        evict(a, value->bank, reg_span(reg, value->units));
    }
    hold(a, vreg, reg);
}

// Those that every round uses have first claim on the registers that survive calls.
static void shelter_busy_parameters(Allocator *a, const IndexArray *parameters, const Operand *arguments) {
    for (uint32_t i = 0; i < parameters->count; i++) {
        const Vreg vreg = parameters->items[i];
        const Lifetime *value = &a->values[vreg];
        if (value->next_use > a->state->exit || !(value->crosses_call || value->heir_crosses_call)) continue;
        const PhysReg reg = arguments[i].vreg ? arguments[i].reg : NO_REG;
        if (reg != NO_REG && free_registers_for(a, vreg) >> reg_number(reg) & 1) hold(a, vreg, reg);
        shelter(a, vreg);
    }
}

// What goes round its loop again had best be where the loop's first block has it, as most ways here will have left it.
static void place_returning_parameters(Allocator *a, const IndexArray *parameters) {
    for (uint32_t i = 0; i < parameters->count; i++) {
        const Vreg vreg = parameters->items[i];
        const Lifetime *value = &a->values[vreg];
        if (!value->flows_back || value->next_use == NEVER) continue;
        const PhysReg reg = partners_register(a, value);
        const uint64_t suitable = value->crosses_call ? registers_surviving_calls(a, vreg) : UINT64_MAX;
        if (reg != NO_REG && reg_bank(reg) == value->bank &&
            (free_registers_for(a, vreg) & suitable) >> reg_number(reg) & 1)
            hold(a, vreg, reg);
    }
}

// Any other parameter takes its argument's register if that is free.
static void place_parameters(Allocator *a, BlockId predecessor) {
    const IndexArray *parameters = &a->mf->blocks.items[a->block].parameters;
    if (!parameters->count) return;
    const bool is_loop = a->loop->first == a->block;
    const Operand *arguments = a->blocks[predecessor].arguments;
    if (is_loop && a->loop->has_calls && a->optimizes) shelter_busy_parameters(a, parameters, arguments);
    if (!is_loop && a->loop->first && a->optimizes) place_returning_parameters(a, parameters);
    for (uint32_t i = 0; i < parameters->count; i++) {
        const Vreg vreg = parameters->items[i];
        const Lifetime *value = &a->values[vreg];
        if (value->next_use == NEVER || !arguments[i].vreg || value->reg != NO_REG) continue;
        const PhysReg reg = arguments[i].reg;
        if (reg == NO_REG) continue;
        const uint64_t free = free_registers_for(a, vreg);
        const uint64_t suitable = is_loop && free & value->prefers ? free & value->prefers : free;
        if (suitable >> reg_number(reg) & 1) hold(a, vreg, reg);
    }
    for (uint32_t i = 0; i < parameters->count; i++) {
        const Vreg vreg = parameters->items[i];
        const Lifetime *value = &a->values[vreg];
        if (value->next_use == NEVER) continue;
        if (is_loop && a->loop->has_calls && value->crosses_call) shelter(a, vreg);
        if (value->reg == NO_REG) place_parameter(a, vreg);
    }
}

static void shelter_invariants(Allocator *a, uint32_t bank) {
    for (uint64_t rest = a->occupied.banks[bank] & ~idle_registers(a, bank); rest; rest &= rest - 1) {
        const PhysReg reg = reg_in_bank(bank, trailing_zeros(rest));
        const Lifetime *value = &a->values[a->owner[reg]];
        if (value->reg == reg && value->block < a->block && !value->has_recipe) shelter(a, a->owner[reg]);
    }
}

// Where a loop is short of registers, what its first block does not use would be loaded in every round, perhaps in
// vain.
static void evict_distant_invariants(Allocator *a, uint32_t bank) {
    const Loop *loop = a->loop;
    const bool is_crowded = loop->has_inner_loop &&
                            loop->own_pressure[bank] + count_ones(a->occupied.banks[bank]) > register_count(a, bank);
    for (uint64_t rest = a->occupied.banks[bank]; rest; rest &= rest - 1) {
        const PhysReg reg = reg_in_bank(bank, trailing_zeros(rest));
        const Lifetime *value = &a->values[a->owner[reg]];
        if (value->reg != reg || value->block == a->block || value->next_use <= a->state->exit) continue;
        if (is_crowded ? value->has_recipe || value->is_saved
                       : calls_often(a) && !(registers_surviving_calls(a, a->owner[reg]) >> reg_number(reg) & 1))
            evict(a, bank, reg_span(reg, 1));
    }
}

// What an outer loop would evict anyway had better not be loaded again at the end of every round, just in case.
static void evict_excess_invariants(Allocator *a, uint32_t bank) {
    const Loop *loop = a->loop;
    const uint32_t total = register_count(a, bank);
    if (loop->own_pressure[bank] + count_ones(a->occupied.banks[bank]) <= total) return;
    uint64_t invariants = 0;
    for (uint64_t rest = a->occupied.banks[bank]; rest; rest &= rest - 1)
        if (a->values[a->owner[reg_in_bank(bank, trailing_zeros(rest))]].block != a->block) invariants |= rest & -rest;
    while (invariants && loop->own_pressure[bank] + count_ones(invariants) > total) {
        uint64_t gain = 0;
        evict(a, bank, reg_span(choose_victim(a, bank, 1, invariants, &gain), 1));
        invariants &= a->occupied.banks[bank];
    }
}

// With the safe registers that the invariants have left, for those too whose next value is the one to meet the calls.
static void shelter_parameters(Allocator *a) {
    const IndexArray *parameters = &a->mf->blocks.items[a->block].parameters;
    for (uint32_t i = 0; i < parameters->count; i++) {
        const Lifetime *value = &a->values[parameters->items[i]];
        if (value->reg == NO_REG || !(value->crosses_call || value->heir_crosses_call) ||
            shelter(a, parameters->items[i]))
            continue;
        if (value->crosses_call && value->next_use > a->state->exit && calls_often(a))
            evict(a, value->bank, reg_span(value->reg, 1));
    }
}

static void enter_loop(Allocator *a, BlockId predecessor) {
    const Loop *loop = a->loop;
    const IndexArray absent = find_absent_values(a);
    uint32_t room[BANK_COUNT];
    for (uint32_t bank = 0; bank < BANK_COUNT; bank++) room[bank] = make_room_for_loop(a, bank, &absent);
    place_parameters(a, predecessor);
    for (uint32_t bank = 0; bank < BANK_COUNT; bank++) {
        if (loop->has_calls) shelter_invariants(a, bank);
        evict_distant_invariants(a, bank);
        if (loop->has_inner_loop) evict_excess_invariants(a, bank);
    }
    if (loop->has_calls) shelter_parameters(a);
    for (uint32_t i = 0; i < absent.count; i++) {
        const Vreg vreg = absent.items[i];
        const Lifetime *value = &a->values[vreg];
        if (room[value->bank] < value->units) continue;
        if (loop->has_calls && !value->has_recipe && shelter(a, vreg)) {
            room[value->bank] -= value->units;
            continue;
        }
        const PhysReg reg = choose_register(a, vreg, value->bank, free_registers_for(a, vreg));
        if (reg == NO_REG || calls_often(a)) continue;
        room[value->bank] -= value->units;
        hold(a, vreg, reg);
    }
}

// Lets go of the values that the block does not use, if they would have to be loaded on most ways into it.
static void evict_minority_values(Allocator *a, uint32_t bank, const Holdings *chosen) {
    const IndexArray *predecessors = &a->mf->blocks.items[a->block].predecessors;
    const BlockState *state = a->state;
    float absences[BANK_SIZE];
    uint64_t sometimes_absent = 0;
    for (uint32_t i = 0; i < predecessors->count; i++) {
        const BlockState *from = &a->blocks[predecessors->items[i]];
        uint64_t rest =
            from->on_exit == chosen ? 0 : a->occupied.banks[bank] & ~agreeing_registers(chosen, from->on_exit, bank);
        for (; rest; rest &= rest - 1) {
            const uint32_t number = trailing_zeros(rest);
            const Vreg vreg = a->owner[reg_in_bank(bank, number)];
            if (a->values[vreg].next_use <= state->exit || register_in(a, from->on_exit, vreg) != NO_REG) continue;
            absences[number] = (sometimes_absent >> number & 1 ? absences[number] : 0) +
                               edge_frequency(a, predecessors->items[i], a->block);
            sometimes_absent |= UINT64_C(1) << number;
        }
    }
    for (uint64_t rest = sometimes_absent; rest; rest &= rest - 1) {
        const uint32_t number = trailing_zeros(rest);
        if (absences[number] < 0.3F * block_frequency(a, a->block)) continue;
        const Vreg vreg = a->owner[reg_in_bank(bank, number)];
        if (!a->loop->first || register_in(a, &a->blocks[a->loop->first].join->on_entry, vreg) == NO_REG)
            evict(a, bank, UINT64_C(1) << number);
    }
}

// Gives their registers.
static RegSet define_parameters(Allocator *a) {
    const IndexArray *parameters = &a->mf->blocks.items[a->block].parameters;
    RegSet registers = {{0}};
    for (uint32_t i = 0; i < parameters->count; i++) {
        Lifetime *value = &a->values[parameters->items[i]];
        value->home = value->def_reg = value->reg;
        if (value->reg == NO_REG) continue;
        registers.banks[value->bank] |= reg_span(value->reg, value->units);
        const Point claim_from = travel_of(a, value)->claim_from;
        for (uint32_t unit = 0; a->loop->first == a->block && unit < value->units; unit++) {
            a->reserved[value->reg + unit].from = claim_from ? claim_from : NEVER;
            a->reserved[value->reg + unit].until = a->loop->exit;
        }
    }
    return registers;
}

static void enter_join(Allocator *a, BlockId predecessor) {
    const bool is_header = a->loop->first == a->block;
    if (is_header && a->optimizes) {
        enter_loop(a, predecessor);
    } else {
        for (uint32_t bank = 0; a->has_evicted && a->optimizes && bank < BANK_COUNT; bank++)
            if (a->occupied.banks[bank]) evict_minority_values(a, bank, a->blocks[predecessor].on_exit);
        place_parameters(a, predecessor);
    }
    Join *join = a->state->join = ARENA_NEW(a->arena, Join, 1);
    join->parameters = define_parameters(a);
    const bool sets_homes = (is_header || !a->loop->first) && a->optimizes;
    for (uint32_t bank = 0; bank < BANK_COUNT; bank++) {
        const uint64_t occupied = a->occupied.banks[bank];
        for (uint64_t rest = sets_homes ? occupied : occupied & a->saved.banks[bank]; rest; rest &= rest - 1) {
            Lifetime *value = &a->values[a->owner[reg_in_bank(bank, trailing_zeros(rest))]];
            value->is_saved = false;
            if (sets_homes) value->home = value->reg;
        }
        a->saved.banks[bank] = 0;
        a->mf->frame.written.banks[bank] |= occupied;
    }
    record_holdings(a, &join->on_entry);
    ARRAY_PUSH(a->arena, a->joins, a->block);
    a->join_edge_count += a->mf->blocks.items[a->block].predecessors.count;
}

void enter_block(Allocator *a) {
    const BlockId predecessor = a->state->likeliest;
    assert(predecessor < a->block);
    restore_holdings(a, a->blocks[predecessor].on_exit);
    if (a->state->is_join) enter_join(a, predecessor);
}
