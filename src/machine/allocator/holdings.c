// Records which values are in registers at the edges of blocks, compares such records, and goes back to one.
#include "machine/allocator/allocator.h"

const Holdings *record_holdings(Allocator *a) {
    Holdings *holdings = ARENA_NEW(a->arena, Holdings, 1);
    for (uint32_t bank = 0; bank < BANK_COUNT; bank++) {
        const uint64_t occupied = a->occupied.banks[bank];
        if (occupied && !a->recorded_owners[bank]) {
            const size_t size = (floor_log2(occupied) + 1) * sizeof(Vreg);
            a->recorded_owners[bank] = memcpy(arena_allocate(a->arena, size), &a->owner[reg_in_bank(bank, 0)], size);
        }
        holdings->occupied.banks[bank] = occupied;
        holdings->saved.banks[bank] = a->saved.banks[bank] & occupied;
        holdings->owners[bank] = a->recorded_owners[bank];
    }
    return holdings;
}

static uint64_t with_same_owners(const Vreg *left, const Vreg *right, uint64_t registers) {
    for (uint64_t rest = registers; rest; rest &= rest - 1) {
        const uint32_t number = trailing_zeros(rest);
        registers ^= (uint64_t)(left[number] != right[number]) << number;
    }
    return registers;
}

uint64_t agreeing_registers(const Holdings *left, const Holdings *right, uint32_t bank) {
    const uint64_t both = left->occupied.banks[bank] & right->occupied.banks[bank];
    if (left->owners[bank] == right->owners[bank]) return both;
    return with_same_owners(left->owners[bank], right->owners[bank], both);
}

static uint64_t with_live_owners(const Allocator *a, const Vreg *owners, uint64_t registers) {
    const BlockState *state = &a->blocks[a->block];
    const uint64_t *live = a->live_words ? a->live_words + state->first_live_word : NULL;
    for (uint64_t rest = registers; rest; rest &= rest - 1) {
        const uint32_t number = trailing_zeros(rest);
        const Lifetime *value = &a->values[owners[number]];
        registers ^= (uint64_t)(live ? !live_set_has(live, value) : value->end < state->start) << number;
    }
    return registers;
}

void restore_holdings(Allocator *a, const Holdings *holdings) {
    for (uint32_t bank = 0; bank < BANK_COUNT; bank++) {
        Vreg *present = &a->owner[reg_in_bank(bank, 0)];
        const Vreg *owners = holdings->owners[bank];
        const uint64_t occupied = a->occupied.banks[bank], saved = holdings->saved.banks[bank];
        const uint64_t live = with_live_owners(a, owners, holdings->occupied.banks[bank]);
        uint64_t kept = live & occupied & ~(saved ^ a->saved.banks[bank]);
        if (owners != a->recorded_owners[bank]) kept = with_same_owners(present, owners, kept);
        for (uint64_t rest = occupied & ~kept; rest; rest &= rest - 1)
            a->values[present[trailing_zeros(rest)]].reg = NO_REG;
        for (uint64_t rest = live & ~kept; rest; rest &= rest - 1) {
            const uint32_t number = trailing_zeros(rest);
            Lifetime *value = &a->values[owners[number]];
            present[number] = owners[number];
            value->reg = reg_in_bank(bank, number & ~(value->units - 1U));
            value->is_saved = saved >> number & 1;
        }
        a->occupied.banks[bank] = live;
        a->saved.banks[bank] = saved;
        a->recorded_owners[bank] = owners;
    }
}

PhysReg register_in(const Allocator *a, const Holdings *holdings, Vreg vreg) {
    const Lifetime *value = &a->values[vreg];
    const Vreg *owners = holdings->owners[value->bank];
    const uint64_t occupied = holdings->occupied.banks[value->bank];
    const uint32_t first = reg_number(value->def_reg);
    if (value->def_reg != NO_REG && occupied >> first & 1 && owners[first] == vreg) return value->def_reg;
    for (uint64_t rest = occupied; rest; rest &= rest - 1)
        if (owners[trailing_zeros(rest)] == vreg) return reg_in_bank(value->bank, trailing_zeros(rest));
    return NO_REG;
}
