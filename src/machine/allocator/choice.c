// Which free register a value takes, and which value gives one up.
#include "machine/allocator/allocator.h"

enum { MAX_PARTNER_STEPS = 3, MAX_LOOPS_WEIGHED = 4, LOOP_EXIT_DISTANCE = 1 << 20 };

uint64_t possible_registers(const Allocator *a, Vreg vreg) {
    const VregInfo *info = &a->mf->vregs.items[vreg];
    const RegClass *own = &a->model->classes[info->reg_class];
    const uint64_t usable = run_starts(a->allocatable.banks[own->bank], own->units);
    if (!(usable & ~own->members)) return usable;
    const RegClass *widest = &a->model->classes[a->model->class_of(info->type)];
    const uint64_t members = widest->bank == own->bank && widest->units == own->units ? widest->members : 0;
    return (members | own->members) & usable;
}

uint64_t registers_surviving_calls(const Allocator *a, Vreg vreg) {
    const Lifetime *value = &a->values[vreg];
    const Type type = a->mf->vregs.items[vreg].type;
    uint64_t saved = a->model->callee_saved.banks[value->bank];
    if (value->bank == BANK_INTEGER) return saved;
    if (type_bytes(type) > a->model->callee_saved_vector_bytes * value->units) return 0;
    if (is_vector(type)) saved &= ~a->model->callee_saved_scalars_only;
    return run_starts(saved, value->units);
}

// Those that add nothing to the prologue.
uint64_t cheap_registers(const Allocator *a, uint32_t bank) {
    return ~a->model->callee_saved.banks[bank] | a->mf->frame.written.banks[bank];
}

// A loop's next round counts for more than what follows the loop.
PhysReg partners_register(const Allocator *a, const Lifetime *value) {
    uint32_t unit = 0;
    for (uint32_t step = 0; value->wish == NO_REG || value->flows_back; step++) {
        if (!value->partner || step == MAX_PARTNER_STEPS) return NO_REG;
        unit += value->partner_unit;
        value = &a->values[value->partner];
        if (value->home != NO_REG) return (PhysReg)(value->home + unit);
    }
    return (PhysReg)(value->wish + unit);
}

static bool is_among(PhysReg reg, uint32_t bank, uint64_t candidates) {
    return (reg / BANK_SIZE == bank) & candidates >> reg_number(reg);
}

static uint64_t narrow(uint64_t candidates, uint64_t better) {
    return candidates & better ? candidates & better : candidates;
}

void find_tiers(Allocator *a) {
    for (uint32_t bank = 0; bank < BANK_COUNT; bank++) {
        uint64_t *tier = ARENA_NEW(a->arena, uint64_t, BANK_SIZE + 1), members = 0;
        a->tiers[bank] = tier;
        for (const PhysReg *reg = a->model->order[bank]; *reg != NO_REG; reg++) {
            members |= reg_span(*reg, 1);
            if (reg[1] != NO_REG && reg[1] > *reg) continue;
            *tier++ = members;
            members = 0;
        }
        *tier = 0;
    }
}

static inline Point next_claim(Allocator *a, PhysReg reg) {
    uint32_t *first = &a->first_claim[reg];
    while (a->claims.items[*first].point <= a->point) *first = a->claims.items[*first].next;
    const Point point = a->claims.items[*first].point;
    return a->reserved[reg].until > a->point ? min_u32(point, a->reserved[reg].from) : point;
}

// The best candidate that nothing claims before `end`, or else the one that is claimed last.
static inline PhysReg least_claimed(Allocator *a, uint32_t bank, uint32_t units, uint64_t candidates, Point end) {
    PhysReg best = reg_in_bank(bank, trailing_zeros(candidates));
    Point latest = 0;
    for (const uint64_t *tier = a->tiers[bank]; *tier; tier++) {
        for (uint64_t rest = candidates & *tier; rest; rest &= rest - 1) {
            const PhysReg reg = reg_in_bank(bank, trailing_zeros(rest));
            Point claimed = next_claim(a, reg);
            for (uint32_t unit = 1; unit < units; unit++)
                claimed = min_u32(claimed, next_claim(a, (PhysReg)(reg + unit)));
            if (claimed >= end) return reg;
            if (claimed <= latest) continue;
            latest = claimed;
            best = reg;
        }
    }
    return best;
}

// The first of several values that belong in consecutive registers finds room for them all.
static PhysReg reserve_run(Allocator *a, const Lifetime *value, uint64_t candidates) {
    Lifetime *leader = &a->values[value->partner];
    const uint32_t bank = value->bank;
    const uint64_t available = a->allocatable.banks[bank] & ~a->occupied.banks[bank] & cheap_registers(a, bank);
    const uint64_t starts = run_starts(available, leader->run_units) & possible_registers(a, value->partner) &
                            candidates >> value->partner_unit;
    if (!starts) return NO_REG;
    const Point end = max_u32(leader->end, value->chain_end);
    leader->home = least_claimed(a, bank, leader->run_units, narrow(starts, leader->prefers), end);
    for (uint32_t unit = 0; unit < leader->run_units; unit++) {
        a->reserved[leader->home + unit].from = a->point;
        a->reserved[leader->home + unit].until = end;
    }
    return (PhysReg)(leader->home + value->partner_unit);
}

bool meets_call(const Allocator *a, const Lifetime *value) {
    return (a->next_call < value->end) | (a->loop->has_calls & (value->block < a->loop->first));
}

PhysReg choose_unhinted(Allocator *a, const Lifetime *value, uint64_t candidates) {
    candidates = narrow(narrow(candidates, cheap_registers(a, value->bank)), value->prefers);
    return least_claimed(a, value->bank, 1, candidates, value->chain_end);
}

PhysReg choose_register(Allocator *a, Vreg vreg, uint32_t bank, uint64_t candidates) {
    if (!candidates) return NO_REG;
    if (!vreg) return least_claimed(a, bank, 1, narrow(candidates, cheap_registers(a, bank)), a->point);
    const Lifetime *value = &a->values[vreg];
    if (is_among(value->home, bank, candidates) && value->live_bit != LOCAL_BIT && a->loop->first) return value->home;
    if (value->crosses_call && !value->has_recipe && meets_call(a, value))
        candidates = narrow(candidates, registers_surviving_calls(a, vreg));
    const PhysReg wanted = wanted_register(a, value);
    if (is_among(wanted, bank, candidates)) return wanted;
    if (is_among(value->home, bank, candidates)) return value->home;
    if (value->heir_crosses_call) candidates = narrow(candidates, registers_surviving_calls(a, vreg));
    if (wanted == NO_REG && value->partner && a->values[value->partner].run_units) {
        const PhysReg reg = reserve_run(a, value, candidates);
        if (reg != NO_REG) return reg;
    }
    candidates = narrow(narrow(candidates, cheap_registers(a, bank)), value->prefers);
    return least_claimed(a, bank, value->units, candidates, value->chain_end);
}

// How far off the next use is. One after the loop is farther than any in it, also in its next round.
static uint64_t use_distance(const Allocator *a, const Lifetime *value) {
    uint64_t distance = 0;
    const Loop *loop = a->optimizes ? a->loop : &a->whole_function;
    for (uint32_t level = 0; loop->first && level < MAX_LOOPS_WEIGHED; level++, loop = loop->outer) {
        const Point start = loop->start, exit = loop->exit;
        if (value->next_use <= exit) break;
        if (value->start < start && value->last_use > start)
            return distance + (exit - a->point) + (max_u32(value->first_loop_use, start) - start);
        distance += LOOP_EXIT_DISTANCE;
    }
    return distance + (value->next_use - a->point);
}

// Values that need no store go first.
uint64_t eviction_gain(const Allocator *a, const Lifetime *value) {
    const bool needs_store = !value->is_saved && !value->has_recipe && value->block >= a->loop->first;
    return (use_distance(a, value) + 1) * (needs_store ? 1 : 2);
}

PhysReg choose_victim(const Allocator *a, uint32_t bank, uint32_t units, uint64_t candidates, uint64_t *gain) {
    PhysReg best = NO_REG;
    *gain = 0;
    for (; candidates; candidates &= candidates - 1) {
        const PhysReg reg = reg_in_bank(bank, trailing_zeros(candidates));
        uint64_t least = UINT64_MAX;
        for (uint32_t unit = reg; unit < reg + units; unit++) {
            if (!reg_set_has(&a->occupied, (PhysReg)unit)) continue;
            const Lifetime *owner = &a->values[a->owner[unit]];
            const uint64_t own = dies(a, owner) ? UINT64_MAX : eviction_gain(a, owner);
            if (own < least) least = own;
        }
        if (least <= *gain) continue;
        *gain = least;
        best = reg;
    }
    return best;
}
