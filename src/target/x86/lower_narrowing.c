// Lowers truncations and saturating narrowings, of any width, to the pack instructions.
#include "ir/known_bits.h"
#include "legalize/parts.h"
#include "target/x86/lower.h"

static uint32_t integer_bytes(const Target *target) { return target_has(target, X86_HAS_AVX2) ? 32 : 16; }

static bool can_pack(const Builder *b, Op pack, Type source) {
    const uint32_t bits = lane_bits(source);
    if (type_bytes(source) > 16 && !is_power_of_two(lane_count(source))) return false;
    return bits == 16 || (bits == 32 && (pack == OP_PACKSS || target_has(b->target, X86_HAS_SSE41)));
}

static Ref pack_lanes(Builder *b, Op pack, Ref x) {
    const Type source = type_of(b->fn, x), result = narrowed(source);
    if (type_bytes(source) <= 16) {
        const Ref whole = as_register(b, x, source);
        return as_type(b, build_node(b, pack, 0, vector_of_bytes(result, 16), whole, whole, 0), result);
    }
    const Halves halves = split_value(b, x);
    if (type_bytes(result) > integer_bytes(b->target)) {
        const Ref low = pack_lanes(b, pack, halves.low);
        return join_halves(b, result, low, pack_lanes(b, pack, halves.high));
    }
    const Ref packed = build_node(b, pack, 0, result, halves.low, halves.high, 0);
    if (!x86_is_wide(result)) return packed;
    static const int32_t in_order[] = {0, 2, 1, 3};
    return as_type(b, build_shuffle(b, as_lanes(b, packed, TYPE_I64), NO_REF, in_order, 4), result);
}

static bool is_within(Builder *b, Ref x, uint32_t bits, bool is_signed) {
    bool (*const test)(const Function *, Ref, uint32_t) = is_signed ? known_signed_within : known_unsigned_within;
    if (type_is_legal(b->target, type_of(b->fn, x))) return test(b->fn, x, bits);
    const List registers = vector_registers(b, x);
    for (uint32_t i = 0; i < registers.count; i++)
        if (!test(b->fn, registers.items[i], bits)) return false;
    return true;
}

// For lanes of up to 32 bits whose values fit the result's.
static Ref pack_to(Builder *b, Op pack, Ref x, Type result) {
    if (lane_bits(type_of(b->fn, x)) > 2 * lane_bits(result)) x = pack_lanes(b, OP_PACKSS, x);
    return pack_lanes(b, pack, x);
}

static Ref by_shuffle(Builder *b, Ref x, Type result) {
    const uint32_t step = lane_bits(type_of(b->fn, x)) / lane_bits(result);
    return build_strided_shuffle(b, as_lanes(b, x, result), NO_REF, 0, (int32_t)step, lane_count(result));
}

static Ref truncate_lanes(Builder *b, Ref x, Type result, uint32_t promises) {
    const Type source = type_of(b->fn, x);
    const uint32_t bits = lane_bits(result);
    const bool is_one_shuffle = type_bytes(source) <= 16 && target_has(b->target, X86_HAS_SSSE3);
    if (lane_bits(source) == 64) {
        if (bits == 32 || is_one_shuffle) return by_shuffle(b, x, result);
        return build_cast(b, OP_TRUNC, result, by_shuffle(b, x, with_lane_bits(result, 32)));
    }
    if (!can_pack(b, OP_PACKSS, source)) return by_shuffle(b, x, result);
    const bool packs_unsigned = can_pack(b, OP_PACKUS, widened(result));
    if (promises & NO_SIGNED_WRAP || is_within(b, x, bits, true)) return pack_to(b, OP_PACKSS, x, result);
    if (packs_unsigned && (promises & NO_UNSIGNED_WRAP || is_within(b, x, bits, false)))
        return pack_to(b, OP_PACKUS, x, result);
    if (is_one_shuffle || (bits == 16 && type_bytes(source) <= integer_bytes(b->target)))
        return by_shuffle(b, x, result);
    if (packs_unsigned) return pack_to(b, OP_PACKUS, build_with_const(b, OP_AND, x, low_mask(bits)), result);
    return pack_lanes(b, OP_PACKSS, build_with_const(b, OP_ASHR, build_with_const(b, OP_SHL, x, 16), 16));
}

// Without packusdw: moves the unsigned range onto the signed one, and back.
static Ref pack_unsigned_words(Builder *b, Ref x) {
    const Ref positive = build_with_const(b, OP_SMAX, x, 0);
    return build_with_const(b, OP_XOR, pack_lanes(b, OP_PACKSS, build_with_const(b, OP_SUB, positive, 0x8000)), 0x8000);
}

// Whether one pack or shuffle does the work, in half the time that AVX-512's narrowing moves take.
static bool packs_at_once(Builder *b, const Node *node) {
    const Type source = type_of(b->fn, node->args[0]);
    if (node->op == OP_NARROW_SU) return type_bytes(source) <= 32 && lane_bits(source) < 64;
    return node->op == OP_TRUNC && type_bytes(source) <= 16 && lane_bits(node->type) == 32;
}

Ref x86_lower_narrowing(Builder *b, const Node *node) {
    const Ref x = node->args[0];
    const Type source = type_of(b->fn, x);
    if (lane_kind(source) < LANE_I16 || lane_kind(node->type) < LANE_I8) return NO_REF;
    const Type first_register = vector_of_bytes(source, min_u32(type_bytes(source), b->target->vector_bytes));
    const bool has_moves = x86_has_evex_form(b->target, X86_PMOV_B, first_register);
    if (has_moves && node->op == OP_NARROW_SU && op_of(b->fn, x) == OP_NARROW_SS) // clamps once, before all the steps
        return build_cast(b, OP_NARROW_UU, node->type, build_cast(b, OP_NARROW_SU, source, arg_of(b->fn, x, 0)));
    if (has_moves && !packs_at_once(b, node))
        return node->op == OP_NARROW_SU ? build_cast(b, OP_NARROW_UU, node->type, build_with_const(b, OP_SMAX, x, 0))
                                        : NO_REF;
    if (node->op == OP_TRUNC) return truncate_lanes(b, x, node->type, node->aux);
    if (!can_pack(b, OP_PACKSS, source)) return NO_REF;
    if (node->op == OP_NARROW_SS) return pack_lanes(b, OP_PACKSS, x);
    if (!can_pack(b, OP_PACKUS, source)) return node->op == OP_NARROW_SU ? pack_unsigned_words(b, x) : NO_REF;
    const bool may_be_negative = node->op == OP_NARROW_UU && !is_within(b, x, lane_bits(source) - 1, false);
    return pack_lanes(b, OP_PACKUS,
                      may_be_negative ? build_with_const(b, OP_UMIN, x, low_mask(lane_bits(node->type))) : x);
}
