// The helpers of POWER's rewrites.
#include "ir/known_bits.h"
#include "legalize/lanes.h"
#include "target/power/emit.h"

// Multiplies the even lanes and the odd lanes, and then picks the low or the high half of each product.
static Ref halves_of_products(Builder *b, Op multiply, Ref x, Ref y, int32_t half) {
    const Type type = type_of(b->fn, x), whole = vector_of_bytes(type, 16), wide = vector_of_bytes(widened(type), 16);
    x = build_cast(b, OP_BITCAST, wide, build_cast(b, OP_VIEW, whole, x));
    y = build_cast(b, OP_BITCAST, wide, build_cast(b, OP_VIEW, whole, y));
    const Ref even = build_cast(b, OP_BITCAST, whole, build_binary(b, multiply, x, y));
    x = build_with_const(b, OP_LSHR, x, lane_bits(type));
    y = build_with_const(b, OP_LSHR, y, lane_bits(type));
    const Ref odd = build_cast(b, OP_BITCAST, whole, build_binary(b, multiply, x, y));
    int32_t mask[16];
    for (int32_t i = 0; i < (int32_t)lane_count(type); i++)
        mask[i] = (i & 1) * (int32_t)lane_count(whole) + (i & ~1) + half;
    return build_shuffle(b, even, odd, mask, lane_count(type));
}

static bool holds_powers_of_two(const Function *fn, Ref constant) {
    for (uint32_t i = 0; i < lane_count(type_of(fn, constant)); i++)
        if (!is_power_of_two(const_lane(fn, constant, i))) return false;
    return true;
}

// A scalar arrives in the middle of a register, from where a shuffle takes it.
static Ref insert_by_shuffle(Builder *b, Ref vector, Ref scalar, uint32_t lane) {
    const Type type = type_of(b->fn, vector), whole = vector_of_bytes(type, 16);
    const uint32_t arrival = lane_count(whole) / 2;
    const Ref arrived = build_insert(b, build_undef(b, whole), scalar, arrival);
    int32_t mask[16];
    for (uint32_t i = 0; i < lane_count(type); i++) mask[i] = (int32_t)(i == lane ? lane_count(type) + arrival : i);
    return build_shuffle(b, vector, arrived, mask, lane_count(type));
}

// Whether each of 16 byte lanes holds its own offset in memory, on a CPU with lxvl.
static bool counts_memory_bytes(const Builder *b, Ref ref) {
    if (!target_has(b->target, POWER_9) || !is_constant(b->fn, ref) || type_of(b->fn, ref) != POWER_BYTES) return false;
    for (uint32_t i = 0; i < 16; i++)
        if (const_lane(b->fn, ref, i) != (b->target->layout.big_endian ? 15 - i : i)) return false;
    return true;
}

#include "target/power/lower.rules.inc"

Ref power_lower(Builder *b, const Node *node) { return lower(b, node); }
