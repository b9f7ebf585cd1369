// Decides which values are in which registers when a block begins.
#include "machine/allocator/allocator.h"

// The predecessor, among those already allocated, whose edge had best be free of moves.
static BlockId likeliest_predecessor(const Allocator *a) {
    const IndexArray *predecessors = &a->mf->blocks.items[a->block].predecessors;
    if (predecessors->count == 1) return predecessors->items[0];
    BlockId best = NO_BLOCK;
    float most = 0;
    for (uint32_t i = 0; i < predecessors->count; i++) {
        const BlockId id = predecessors->items[i];
        if (id >= a->block) continue;
        const BlockState *from = &a->blocks[id];
        const float weight = from->frequency * (from->has_call ? 0.5F : 1);
        if (best != NO_BLOCK && weight < most) continue;
        most = weight;
        best = id;
    }
    return best;
}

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
    const Point exit = a->blocks[a->blocks[a->block].loop_last].exit;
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

static bool calls_often(const BlockState *loop) { return loop->call_frequency >= 0.5F * loop->frequency; }

// Lists the values from before an innermost loop that it uses, but that are in no register.
static IndexArray find_absent_values(Allocator *a) {
    IndexArray absent = {0};
    const BlockState *loop = &a->blocks[a->block];
    if (!a->has_evicted || loop->has_inner_loop) return absent;
    for (BlockId id = a->block; id <= loop->loop_last; id++) {
        if (a->mf->blocks.items[id].is_cold) continue;
        for (uint32_t i = a->blocks[id].first_outside_use; i < a->blocks[id].outside_use_end; i++) {
            const Vreg vreg = a->outside_uses.items[i];
            Lifetime *value = &a->values[vreg];
            if (value->block >= a->block || value->reg != NO_REG || value->is_displaced) continue;
            value->is_displaced = true;
            ARRAY_PUSH(a->arena, absent, vreg);
        }
    }
    for (uint32_t i = 0; i < absent.count; i++) a->values[absent.items[i]].is_displaced = false;
    return absent;
}

// Evicts before the loop what would otherwise be evicted in it. Gives the registers that are left for absent values.
static uint32_t make_room_for_loop(Allocator *a, uint32_t bank, const IndexArray *absent) {
    const BlockState *loop = &a->blocks[a->block];
    const uint32_t total = count_ones(a->allocatable.banks[bank]);
    uint32_t wanted = loop->own_pressure[bank];
    for (uint32_t i = 0; i < absent->count; i++)
        if (a->values[absent->items[i]].bank == bank) wanted += a->values[absent->items[i]].units;
    if (loop->loop_calls) evict(a, bank, idle_registers(a, bank) & ~a->model->callee_saved.banks[bank]);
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

// A parameter takes its argument's register if that is free.
static void place_parameters(Allocator *a, BlockId predecessor) {
    const IndexArray *parameters = &a->mf->blocks.items[a->block].parameters;
    if (!parameters->count) return;
    const bool is_loop = a->blocks[a->block].loop == a->block;
    const Operand *arguments = ARRAY_LAST(a->mf->blocks.items[predecessor].insts).operands;
    for (uint32_t i = 0; i < parameters->count; i++) {
        const Vreg vreg = parameters->items[i];
        const Lifetime *value = &a->values[vreg];
        if (value->next_use == NEVER || !arguments[i].vreg) continue;
        const PhysReg reg = register_in(a, a->blocks[predecessor].on_exit, arguments[i].vreg);
        if (reg == NO_REG) continue;
        const uint64_t free = free_registers_for(a, vreg);
        const uint64_t suitable = is_loop && free & value->prefers ? free & value->prefers : free;
        if (suitable >> reg_number(reg) & 1) hold(a, vreg, reg);
    }
    for (uint32_t i = 0; i < parameters->count; i++) {
        const Vreg vreg = parameters->items[i];
        const Lifetime *value = &a->values[vreg];
        if (value->next_use == NEVER) continue;
        if (is_loop && a->blocks[a->block].loop_calls && value->crosses_call) shelter(a, vreg);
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
    const BlockState *loop = &a->blocks[a->block];
    const bool is_crowded = loop->has_inner_loop && loop->own_pressure[bank] + count_ones(a->occupied.banks[bank]) >
                                                        count_ones(a->allocatable.banks[bank]);
    for (uint64_t rest = a->occupied.banks[bank]; rest; rest &= rest - 1) {
        const PhysReg reg = reg_in_bank(bank, trailing_zeros(rest));
        const Lifetime *value = &a->values[a->owner[reg]];
        if (value->reg != reg || value->block == a->block || value->next_use <= loop->exit) continue;
        if (is_crowded ? value->has_recipe || value->is_saved
                       : calls_often(loop) && !(registers_surviving_calls(a, a->owner[reg]) >> reg_number(reg) & 1))
            evict(a, bank, reg_span(reg, 1));
    }
}

// What an outer loop would evict anyway had better not be loaded again at the end of every round, just in case.
static void evict_excess_invariants(Allocator *a, uint32_t bank) {
    const BlockState *loop = &a->blocks[a->block];
    const uint32_t total = count_ones(a->allocatable.banks[bank]);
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

static void enter_loop(Allocator *a, BlockId predecessor) {
    const BlockState *loop = &a->blocks[a->block];
    const IndexArray absent = find_absent_values(a);
    uint32_t room[BANK_COUNT];
    for (uint32_t bank = 0; bank < BANK_COUNT; bank++) room[bank] = make_room_for_loop(a, bank, &absent);
    place_parameters(a, predecessor);
    for (uint32_t bank = 0; bank < BANK_COUNT; bank++) {
        if (loop->loop_calls) shelter_invariants(a, bank);
        evict_distant_invariants(a, bank);
        if (loop->has_inner_loop) evict_excess_invariants(a, bank);
    }
    for (uint32_t i = 0; i < absent.count; i++) {
        const Vreg vreg = absent.items[i];
        const Lifetime *value = &a->values[vreg];
        if (room[value->bank] < value->units) continue;
        if (loop->loop_calls && !value->has_recipe && shelter(a, vreg)) {
            room[value->bank] -= value->units;
            continue;
        }
        const PhysReg reg = choose_register(a, vreg, value->bank, free_registers_for(a, vreg));
        if (reg == NO_REG || calls_often(loop)) continue;
        room[value->bank] -= value->units;
        hold(a, vreg, reg);
    }
}

// Lets go of the values that the block does not use, if they would have to be loaded on most ways into it.
static void evict_minority_values(Allocator *a, uint32_t bank, const Holdings *chosen) {
    const IndexArray *predecessors = &a->mf->blocks.items[a->block].predecessors;
    const BlockState *state = &a->blocks[a->block];
    float absences[BANK_SIZE], total = 0;
    uint64_t sometimes_absent = 0;
    for (uint32_t i = 0; i < predecessors->count; i++) {
        const BlockState *from = &a->blocks[predecessors->items[i]];
        total += from->frequency;
        uint64_t rest = a->occupied.banks[bank] & ~agreeing_registers(chosen, from->on_exit, bank);
        for (; rest; rest &= rest - 1) {
            const uint32_t number = trailing_zeros(rest);
            const Vreg vreg = a->owner[reg_in_bank(bank, number)];
            if (a->values[vreg].next_use <= state->exit || register_in(a, from->on_exit, vreg) != NO_REG) continue;
            absences[number] = (sometimes_absent >> number & 1 ? absences[number] : 0) + from->frequency;
            sometimes_absent |= UINT64_C(1) << number;
        }
    }
    for (uint64_t rest = sometimes_absent; rest; rest &= rest - 1) {
        const uint32_t number = trailing_zeros(rest);
        if (absences[number] < 0.3F * total) continue;
        const Vreg vreg = a->owner[reg_in_bank(bank, number)];
        if (state->loop == NO_BLOCK || register_in(a, a->blocks[state->loop].on_entry, vreg) == NO_REG)
            evict(a, bank, UINT64_C(1) << number);
    }
}

static void define_parameters(Allocator *a) {
    const BlockState *state = &a->blocks[a->block];
    const IndexArray *parameters = &a->mf->blocks.items[a->block].parameters;
    for (uint32_t i = 0; i < parameters->count; i++) {
        Lifetime *value = &a->values[parameters->items[i]];
        value->home = value->def_reg = value->reg;
        if (value->reg == NO_REG || state->loop != a->block) continue;
        const Point claim_from = travel_of(a, value)->claim_from;
        for (uint32_t unit = 0; unit < value->units; unit++) {
            a->reserved[value->reg + unit].from = claim_from ? claim_from : NEVER;
            a->reserved[value->reg + unit].until = a->blocks[state->loop_last].exit;
        }
    }
}

void enter_block(Allocator *a) {
    BlockState *state = &a->blocks[a->block];
    const BlockId predecessor = likeliest_predecessor(a);
    const Holdings *chosen = a->blocks[predecessor].on_exit;
    restore_holdings(a, chosen);
    if (!is_join(&a->mf->blocks.items[a->block])) return;
    if (state->loop == a->block) {
        enter_loop(a, predecessor);
    } else {
        for (uint32_t bank = 0; a->has_evicted && bank < BANK_COUNT; bank++)
            if (a->occupied.banks[bank]) evict_minority_values(a, bank, chosen);
        place_parameters(a, predecessor);
    }
    define_parameters(a);
    const bool sets_homes = state->loop == a->block || state->loop == NO_BLOCK;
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
    state->on_entry = record_holdings(a);
}
