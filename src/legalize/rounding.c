// Rounding in a fixed direction must not depend on the rounding mode, raise an exception or lose a denormal. So it
// works on the float's bits: it adds what carries into the whole part when the number is to go away from zero, and
// clears the fraction. A carry out of the significand raises the exponent, as it should. Numbers below 1 have no
// whole part, and become 0 or 1 by a compare. What float arithmetic there is, is exact and never sees a NaN.
#include "legalize/rounding.h"

#include "ir/control_registers.h"
#include "ir/float_environment.h"
#include "legalize/expansion.h"

#include <math.h>

static Ref bits_of(Builder *b, Ref x) { return build_cast(b, OP_BITCAST, as_integer(type_of(b->fn, x)), x); }
static Ref float_of(Builder *b, Ref x) { return build_cast(b, OP_BITCAST, as_float(type_of(b->fn, x)), x); }
static Ref inverted(Builder *b, Ref x) { return build_with_const(b, OP_XOR, x, UINT64_MAX); }
static Ref sign_mask(Builder *b, Ref x) { return build_with_const(b, OP_ASHR, x, lane_bits(type_of(b->fn, x)) - 1); }

static Ref magnitude_of(Builder *b, Ref bits) {
    return build_binary(b, OP_AND, bits, greatest_value(b, type_of(b->fn, bits)));
}

// From here up, every float is whole.
static double first_without_fraction(Type type) { return ldexp(1, (int)fraction_bits(type)); }

// All ones where the bits of a magnitude are below `bound`. Not every target compares 64-bit lanes.
static Ref below(Builder *b, Ref magnitude, uint64_t bound) {
    const Type type = type_of(b->fn, magnitude);
    if (!has_native(b, OP_ICMP_MASK, ICMP_SGT, type, type) || !is_vector(type))
        return sign_mask(b, build_with_const(b, OP_SUB, magnitude, bound));
    return build_node(b, OP_ICMP_MASK, ICMP_SLT, type, magnitude, build_const(b, type, bound), 0);
}

static Ref has_fraction_bits(Builder *b, Ref magnitude) {
    const Type floats = as_float(type_of(b->fn, magnitude));
    return below(b, magnitude, float_to_bits(floats, first_without_fraction(floats)));
}

// The bits that stand for less than 1, in a number of at least 1.
static Ref fraction_mask(Builder *b, Ref magnitude) {
    const Type type = type_of(b->fn, magnitude), floats = as_float(type);
    const uint32_t width = fraction_bits(type);
    const uint64_t one = float_to_bits(floats, 1), limit = float_to_bits(floats, first_without_fraction(type));
    if (!is_vector(type) || NATIVE(LSHR, type) || NATIVE(USHL, type)) {
        const Ref exponent = build_with_const(b, OP_LSHR, build_with_const(b, OP_SUB, magnitude, one), width);
        return build_binary(b, OP_LSHR_CLAMPED, build_const(b, type, low_mask(width)), exponent);
    }
    // Lanes cannot be shifted by their own counts, but adding the limit to a power of two leaves it in the low bits.
    Ref power = float_of(b, build_with_const(b, OP_AND, magnitude, exponent_field(type)));
    power = build_with_const(b, OP_FLESSER, build_with_const(b, OP_FGREATER, power, one), limit);
    const Ref unit = float_of(b, build_binary(b, OP_SUB, build_const(b, type, limit + one), bits_of(b, power)));
    return build_with_const(b, OP_SUB, bits_of(b, build_with_const(b, OP_FADD, unit, limit)), limit + 1);
}

static Ref round_bits(Builder *b, Op op, Ref bits) {
    const Type type = type_of(b->fn, bits);
    const uint64_t one = float_to_bits(as_float(type), 1), half = float_to_bits(as_float(type), 0.5);
    const Ref magnitude = magnitude_of(b, bits), fraction = fraction_mask(b, magnitude);
    const Ref is_small = below(b, magnitude, one);
    // Below 1, all but the sign is cleared.
    const Ref cleared = build_binary(b, OP_OR, fraction, build_with_const(b, OP_LSHR, is_small, 1));
    if (op == OP_FTRUNC) return build_binary(b, OP_AND, bits, inverted(b, cleared));
    Ref added, goes_to_one;
    if (op == OP_FLOOR || op == OP_CEIL) {
        const Ref goes_outward = op == OP_FLOOR ? sign_mask(b, bits) : inverted(b, sign_mask(b, bits));
        added = build_binary(b, OP_AND, fraction, goes_outward);
        goes_to_one = build_binary(b, OP_AND, goes_outward, inverted(b, below(b, magnitude, 1)));
    } else {
        const Ref unit = build_with_const(b, OP_ADD, fraction, 1);
        // An even whole part adds one less than half, so that a tie does not carry.
        const Ref less = op == OP_ROUND_EVEN
                             ? build_binary(b, OP_ADD, unit, below(b, build_binary(b, OP_AND, bits, unit), 1))
                             : unit;
        added = build_with_const(b, OP_LSHR, less, 1);
        goes_to_one = inverted(b, below(b, magnitude, half + (op == OP_ROUND_EVEN)));
    }
    const Ref kept = build_binary(b, OP_AND, build_binary(b, OP_ADD, bits, added), inverted(b, cleared));
    return build_binary(b, OP_OR, kept,
                        build_with_const(b, OP_AND, build_binary(b, OP_AND, is_small, goes_to_one), one));
}

// Counts the halves in the number, and rounds their half up. Numbers that are whole anyway could overflow.
static Ref round_away_by_halves(Builder *b, Ref bits) {
    const Ref magnitude = magnitude_of(b, bits);
    const Ref modest = build_binary(b, OP_AND, magnitude, has_fraction_bits(b, magnitude));
    const Ref halves = build_unary(b, OP_FTRUNC, build_binary(b, OP_FADD, float_of(b, modest), float_of(b, modest)));
    const Ref half = float_constant(b, type_of(b->fn, halves), 0.5);
    const Ref whole = build_unary(b, OP_CEIL, build_binary(b, OP_FMUL, halves, half));
    return build_binary(b, OP_OR, bits_of(b, whole), build_binary(b, OP_XOR, bits, modest));
}

// The bits in a whole register, so that no lane of it escapes the masks.
static Ref bits_in_register(Builder *b, Ref x) {
    const Type type = type_of(b->fn, x), lanes = vector_type(as_integer(type), lane_count(type));
    const Type whole =
        vector_of_bytes(lanes, max_u32(next_power_of_two(type_bytes(type)), NATIVE(USHL, lanes) ? 8 : 16));
    return build_cast(b, OP_VIEW, whole, build_cast(b, OP_BITCAST, lanes, x));
}

static Ref from_register(Builder *b, Type type, Ref bits) {
    return build_cast(b, OP_BITCAST, type,
                      build_cast(b, OP_VIEW, vector_type(as_integer(type), lane_count(type)), bits));
}

Ref round_in_fixed_direction(Builder *b, Op op, Ref x) {
    const Type type = type_of(b->fn, x);
    if (!type_is_legal(b->target, type)) return NO_REF;
    // A signalling NaN must raise invalid, and become quiet.
    if (is_strict(b->fn)) x = build_node(b, OP_FMUL, FOLLOWS_IEEE, type, x, float_constant(b, type, 1), 0);
    if (op == OP_ROUND_AWAY && NATIVE(FTRUNC, type))
        return from_register(b, type, round_away_by_halves(b, bits_in_register(b, x)));
    if (!is_vector(type) && type_is_legal(b->target, as_integer(type)))
        return float_of(b, round_bits(b, op, bits_of(b, x)));
    return from_register(b, type, round_bits(b, op, bits_in_register(b, x)));
}

// Adding a float too large to have a fraction rounds to a whole number. Where x is that large itself, zero is added.
// The pins keep the sum from being folded, or sunk past a change of mode.
Ref round_in_current_mode(Builder *b, Ref x) {
    const Type type = type_of(b->fn, x);
    if (!type_is_legal(b->target, type)) return NO_REF;
    if (is_constant(b->fn, x)) x = build_pinned(b, x);
    const Ref bits = bits_in_register(b, x), magnitude = magnitude_of(b, bits);
    const Ref sign = build_binary(b, OP_XOR, bits, magnitude);
    const Ref large =
        build_with_const(b, OP_AND, has_fraction_bits(b, magnitude), float_to_bits(type, first_without_fraction(type)));
    const Ref added = from_register(b, type, build_binary(b, OP_OR, large, sign));
    const Ref sum = build_pinned(b, build_node(b, OP_FADD, FOLLOWS_IEEE, type, x, added, 0));
    const Ref whole = bits_in_register(b, build_node(b, OP_FSUB, FOLLOWS_IEEE, type, sum, added, 0));
    return from_register(b, type, build_binary(b, OP_OR, magnitude_of(b, whole), sign));
}

Ref round_by_reading_mode(Builder *b, Ref x) {
    static const Op ops[DIRECTION_COUNT] = {
        [TOWARD_ZERO] = OP_FTRUNC, [TO_NEAREST] = OP_ROUND_EVEN, [UPWARD] = OP_CEIL, [DOWNWARD] = OP_FLOOR};
    const Type words = as_integer(type_of(b->fn, x));
    const Ref modes =
        build_cast(b, OP_SPLAT, words, build_node(b, OP_READ_CONTROL, CONTROL_ROUNDING, TYPE_I32, 0, 0, 0));
    Ref result = build_unary(b, ops[0], x);
    for (uint32_t direction = 1; direction < DIRECTION_COUNT; direction++) {
        const Ref is_set = build_node(b, OP_ICMP_MASK, ICMP_EQ, words, modes, build_const(b, words, direction), 0);
        result = build_ternary(b, OP_BLEND, is_set, build_unary(b, ops[direction], x), result);
    }
    return result;
}
