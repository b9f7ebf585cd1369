// The helpers of lower.rules.
#include "target/x86/lower.h"

#include "ir/known_bits.h"
#include "legalize/parts.h"
#include "target/x86/x86.h"

#define HAS(name) target_has(target, X86_HAS_##name)
#define HAS_ROW(NAME) x86_has_instruction(target, X86_##NAME, t)
#define SIGN_BIT (UINT64_C(1) << (bits - 1))
#define TWO_TO_52 UINT64_C(0x4330000000000000)

enum { MOST_LANES = 32 };

static bool is_positive(const Function *fn, Ref x) { return known_unsigned_within(fn, x, lane_bits(type_of(fn, x)) - 1); }

static bool is_number(const Function *fn, Ref x) {
    if (op_of(fn, x) != OP_CONST) return false;
    const uint32_t bits = lane_bits(type_of(fn, x));
    return (const_bits(node_at(fn, x)) & low_mask(bits - 1)) <= (bits == 32 ? 0x7F800000 : UINT64_C(0x7FF) << 52);
}

static bool orders_unsigned(const Target *target, Type type) {
    return x86_has_instruction(target, X86_PMINU, type) || lane_bits(type) == 16;
}

static bool has_horizontal(const Target *target, Op op, Type type) {
    if (op == OP_FADD) return target_has(target, X86_HAS_SSE3);
    return op == OP_ADD && x86_has_instruction(target, X86_PHADD, type);
}

static Ref float_constant(Builder *b, Type type, double value) { return build_const_float(b, type, value); }

// Part i of each lane comes from its part (step * i + first), wrapping round.
static Ref permute_parts(Builder *b, Ref x, Type part, int64_t step, uint64_t first) {
    const Type type = type_of(b->fn, x);
    const uint32_t within = lane_bits(type) / lane_bits(part) - 1, count = type_bits(type) / lane_bits(part);
    int32_t mask[MOST_LANES];
    for (uint32_t i = 0; i < count; i++) mask[i] = (int32_t)((i & ~within) | (((uint64_t)step * i + first) & within));
    return build_shuffle(b, as_lanes(b, x, part), NO_REF, mask, count);
}

static Ref permute_bytes(Builder *b, Ref x, int64_t step, uint64_t first) {
    return as_type(b, permute_parts(b, x, TYPE_I8, step, first), type_of(b->fn, x));
}

static Ref reverse_words(Builder *b, Ref x) { return permute_parts(b, x, TYPE_I16, -1, UINT64_MAX); }

static Ref within_pairs(Builder *b, Ref x, int32_t even, int32_t odd) {
    const uint32_t lanes = lane_count(type_of(b->fn, x));
    int32_t mask[MOST_LANES];
    for (uint32_t i = 0; i < lanes; i++) mask[i] = (int32_t)(i & ~1U) + (i & 1 ? odd : even);
    return build_shuffle(b, x, NO_REF, mask, lanes);
}

// Puts each lane at part `position` of a wider one, whose other parts are `filler`.
static Ref spread(Builder *b, Ref x, Type wide, uint32_t position, int32_t filler) {
    const uint32_t parts = lane_bits(wide) / lane_bits(type_of(b->fn, x)), count = parts * lane_count(wide);
    int32_t mask[MOST_LANES];
    for (uint32_t i = 0; i < count; i++) mask[i] = i % parts == position ? (int32_t)(i / parts) : filler;
    return build_cast(b, OP_BITCAST, wide, build_shuffle(b, x, NO_REF, mask, count));
}

static Ref interleave_zeros(Builder *b, Ref x, Type wide) { return spread(b, x, wide, 0, MASK_ZERO); }
static Ref in_low_of_lanes(Builder *b, Ref x, Type wide) { return spread(b, x, wide, 0, MASK_UNDEF); }

static Ref in_top_of_lanes(Builder *b, Ref x, Type wide) {
    return spread(b, x, wide, lane_bits(wide) / lane_bits(type_of(b->fn, x)) - 1, MASK_UNDEF);
}

static Ref interleave(Builder *b, Ref low, Ref high, Type wide) {
    const uint32_t lanes = lane_count(wide);
    int32_t mask[MOST_LANES];
    for (uint32_t i = 0; i < 2 * lanes; i++) mask[i] = (int32_t)(i / 2 + (i & 1) * lanes);
    return build_cast(b, OP_BITCAST, wide, build_shuffle(b, low, high, mask, 2 * lanes));
}

static Ref interleave_product(Builder *b, Ref x, Ref y, Op high) {
    const Ref low = build_binary(b, OP_MUL, x, y);
    return interleave(b, low, build_binary(b, high, x, y), widened(type_of(b->fn, x)));
}

static Ref multiply_bytes(Builder *b, Ref x, Ref y) {
    const Type type = type_of(b->fn, x);
    if (!has_integer_width(b->target, type)) return NO_REF;
    if (lane_count(type) <= 8 && target_has(b->target, X86_HAS_SSE41)) {
        const Ref wide = build_cast(b, OP_ZEXT, widened(type), x);
        return build_cast(b, OP_TRUNC, type, build_binary(b, OP_MUL, wide, build_cast(b, OP_ZEXT, widened(type), y)));
    }
    const Ref u = as_lanes(b, x, TYPE_I16), v = as_lanes(b, y, TYPE_I16);
    const Ref even = build_with_const(b, OP_AND, build_binary(b, OP_MUL, u, v), 0xFF);
    const Ref high = build_with_const(b, OP_AND, u, 0xFF00);
    return as_type(b, build_binary(b, OP_OR, even, build_binary(b, OP_MUL, high, build_with_const(b, OP_LSHR, v, 8))), type);
}

static Ref odd_dwords_down(Builder *b, Ref x) {
    if (op_of(b->fn, x) == OP_CONST || op_of(b->fn, x) == OP_SPLAT) return as_lanes(b, x, TYPE_I64);
    return as_lanes(b, within_pairs(b, x, 1, 1), TYPE_I64);
}

// Half 0 or 1 of each 64-bit product.
static Ref multiply_dwords(Builder *b, Ref x, Ref y, Op multiply, int32_t half) {
    const Type type = type_of(b->fn, x);
    const Ref u = as_lanes(b, as_lanes(b, x, TYPE_I64), TYPE_I32), v = as_lanes(b, as_lanes(b, y, TYPE_I64), TYPE_I32);
    const Ref odd_x = odd_dwords_down(b, u), odd = build_binary(b, multiply, odd_x, odd_dwords_down(b, v));
    const Ref even_x = as_lanes(b, u, TYPE_I64), even = build_binary(b, multiply, even_x, as_lanes(b, v, TYPE_I64));
    const int32_t lanes = (int32_t)lane_count(type_of(b->fn, u));
    int32_t mask[MOST_LANES];
    for (int32_t i = 0; i < lanes; i++) mask[i] = (i & ~1) + half + (i & 1) * lanes;
    const Ref first = as_lanes(b, even, TYPE_I32);
    return build_shuffle(b, first, as_lanes(b, odd, TYPE_I32), mask, lane_count(type));
}

// Whether half 0 or 1 of every 64-bit lane is zero.
static bool half_is_zero(const Function *fn, Ref x, uint32_t half) {
    if ((uint32_t)(known_zeros(fn, x) >> 32 * half) == UINT32_MAX) return true;
    const Node *source = op_of(fn, x) == OP_BITCAST ? node_at(fn, arg_of(fn, x, 0)) : NULL;
    if (!source || source->op != OP_SHUFFLE || lane_bits(source->type) > 32) return false;
    for (uint32_t i = 0; i < lane_count(source->type); i++)
        if ((i * lane_bits(source->type) / 32 & 1) == half && shuffle_mask(fn, source)[i] != MASK_ZERO) return false;
    return true;
}

static Ref product_of_halves(Builder *b, Ref x, uint32_t x_half, Ref y, uint32_t y_half) {
    if (half_is_zero(b->fn, x, x_half) || half_is_zero(b->fn, y, y_half)) return build_const(b, type_of(b->fn, x), 0);
    const Ref first = build_with_const(b, OP_LSHR, x, x_half ? 32 : 0);
    return build_binary(b, OP_UMUL_LOW, first, build_with_const(b, OP_LSHR, y, y_half ? 32 : 0));
}

static Ref multiply_quadwords(Builder *b, Ref x, Ref y) {
    if (target_has(b->target, X86_HAS_SSE41) && known_signed_within(b->fn, x, 32) && known_signed_within(b->fn, y, 32))
        return build_binary(b, OP_SMUL_LOW, x, y);
    const Ref one_way = product_of_halves(b, x, 1, y, 0);
    const Ref crossed = build_binary(b, OP_ADD, one_way, product_of_halves(b, x, 0, y, 1));
    const Ref low = product_of_halves(b, x, 0, y, 0);
    return build_binary(b, OP_ADD, low, build_with_const(b, OP_SHL, crossed, 32));
}

// Each half becomes the mantissa of a double, whose other bits are then subtracted. `bias` makes a lane unsigned.
static Ref quadwords_to_doubles(Builder *b, Ref x, uint64_t bias) {
    const uint64_t two_to_84 = UINT64_C(0x4530000000000000) | bias >> 32;
    const Type doubles = as_float(type_of(b->fn, x));
    const Ref low = build_with_const(b, OP_OR, build_with_const(b, OP_AND, x, UINT32_MAX), TWO_TO_52);
    const Ref high = build_with_const(b, OP_XOR, build_with_const(b, OP_LSHR, x, 32), two_to_84);
    const Ref upper = build_with_const(b, OP_FSUB, build_cast(b, OP_BITCAST, doubles, high), two_to_84 | 1 << 20);
    return build_binary(b, OP_FADD, upper, build_cast(b, OP_BITCAST, doubles, low));
}

// Inserting lane by lane is best only within 128 bits, and with the insertions of SSE4.1.
static Ref build_in_halves(Builder *b, const Node *node) {
    const Type type = node->type;
    const uint32_t lanes = lane_count(type), low_lanes = low_lane_count(type);
    const bool inserts_well = target_has(b->target, X86_HAS_SSE41) || lane_bits(type) == 16 || lanes <= 2;
    if (inserts_well && !x86_is_wide(type)) return NO_REF;
    Ref scalars[MOST_LANES];
    memcpy(scalars, node_list(b->fn, node).items, lanes * sizeof *scalars);
    if (lane_bits(type) == 8 && !inserts_well) {
        for (uint32_t i = 0; i < lanes; i += 2) {
            const Ref low = build_with_const(b, OP_AND, scalars[i], 0xFF);
            scalars[i / 2] = i + 1 < lanes ? build_binary(b, OP_OR, low, build_with_const(b, OP_SHL, scalars[i + 1], 8)) : low;
        }
        return as_type(b, build_vector(b, vector_of_bytes(TYPE_I16, lanes), scalars), type);
    }
    const Ref low = build_vector(b, vector_type(type, low_lanes), scalars);
    return build_concat(b, low, build_vector(b, vector_type(type, lanes - low_lanes), scalars + low_lanes));
}

#include "target/x86/lower.rules.inc"

Ref x86_split(Builder *b, const Node *node) { return split(b, node); }
Ref x86_lower(Builder *b, const Node *node) { return lower(b, node); }
