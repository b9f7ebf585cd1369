// Records which values are in registers at the edges of blocks, compares such records, and goes back to one.
#include "machine/allocator/allocator.h"

// Owners are copied and compared in groups, by loops of one length that a C compiler turns into vector code.
enum { GROUP = 16 };

static const uint32_t group_bits[GROUP] = {1 << 0, 1 << 1, 1 << 2,  1 << 3,  1 << 4,  1 << 5,  1 << 6,  1 << 7,
                                           1 << 8, 1 << 9, 1 << 10, 1 << 11, 1 << 12, 1 << 13, 1 << 14, 1 << 15};

static inline void copy_owners(Vreg *to, const Vreg *from, uint64_t occupied) {
    for (; occupied; occupied >>= GROUP, to += GROUP, from += GROUP) memcpy(to, from, GROUP * sizeof *to);
}

void record_holdings(Allocator *a, Holdings *holdings) {
    for (uint32_t bank = 0; bank < BANK_COUNT; bank++) {
        const uint64_t occupied = a->occupied.banks[bank];
        if (occupied && !a->recorded_owners[bank]) {
            Vreg *owners = ARENA_NEW(a->arena, Vreg, align_up(floor_log2(occupied) + 1, GROUP));
            copy_owners(owners, &a->owner[reg_in_bank(bank, 0)], occupied);
            a->recorded_owners[bank] = owners;
        }
        holdings->occupied.banks[bank] = occupied;
        holdings->saved.banks[bank] = a->saved.banks[bank] & occupied;
        holdings->owners[bank] = a->recorded_owners[bank];
    }
}

uint64_t agreeing_registers(const Holdings *left, const Holdings *right, uint32_t bank) {
    const uint64_t both = left->occupied.banks[bank] & right->occupied.banks[bank];
    const Vreg *one = left->owners[bank], *other = right->owners[bank];
    uint64_t agreeing = 0;
    for (uint32_t first = 0; first < BANK_SIZE && both >> first; first += GROUP, one += GROUP, other += GROUP) {
        uint32_t equal = 0;
        for (uint32_t i = 0; i < GROUP; i++) equal |= group_bits[i] & (0U - (one[i] == other[i]));
        agreeing |= (uint64_t)equal << first;
    }
    return agreeing & both;
}

PhysReg register_in(const Allocator *a, const Holdings *holdings, Vreg vreg) {
    const uint32_t bank = a->values[vreg].bank;
    const uint64_t occupied = holdings->occupied.banks[bank];
    const Vreg *owners = holdings->owners[bank];
    uint64_t found = 0;
    for (uint32_t first = 0; first < BANK_SIZE && occupied >> first; first += GROUP, owners += GROUP) {
        uint32_t equal = 0;
        for (uint32_t i = 0; i < GROUP; i++) equal |= group_bits[i] & (0U - (owners[i] == vreg));
        found |= (uint64_t)equal << first;
    }
    found &= occupied;
    return (PhysReg)choose_u32(found, reg_in_bank(bank, trailing_zeros(found | UINT64_C(1) << 63)), NO_REG);
}

static inline void restore_bank(Allocator *a, const Holdings *holdings, uint32_t bank) {
    Lifetime *values = a->values;
    Vreg *present = &a->owner[reg_in_bank(bank, 0)];
    const Vreg *owners = holdings->owners[bank];
    const uint64_t held = holdings->occupied.banks[bank], saved = holdings->saved.banks[bank];
    for (uint64_t rest = a->occupied.banks[bank] & ~(owners == a->recorded_owners[bank] ? held : 0); rest;
         rest &= rest - 1)
        values[present[trailing_zeros(rest)]].reg = NO_REG;
    copy_owners(present, owners, held);
    const LiveSet live_in = a->state->live_in;
    const Point start = a->point;
    uint64_t occupied = 0;
    for (uint64_t rest = held; rest; rest &= rest - 1) {
        const uint32_t number = trailing_zeros(rest);
        Lifetime *value = &values[owners[number]];
        const uint64_t is_live = live_in >> value->live_bit & (value->end > start);
        occupied |= is_live << number;
        value->reg = (PhysReg)(reg_in_bank(bank, number & (0U - value->units)) | (is_live - 1));
        value->is_saved = saved >> number & 1;
    }
    a->occupied.banks[bank] = occupied;
    a->saved.banks[bank] = saved;
    a->recorded_owners[bank] = owners;
}

void restore_holdings(Allocator *a, const Holdings *holdings) {
    for (uint32_t bank = 0; bank < BANK_COUNT; bank++)
        if (a->occupied.banks[bank] | holdings->occupied.banks[bank]) restore_bank(a, holdings, bank);
}
