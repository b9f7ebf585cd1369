// The helpers of expand_halves.rules.
#include "floats/floats.h"
#include "ir/float_environment.h"
#include "legalize/expansion.h"

#include <math.h>

enum { HALF_FRACTION_BITS = 10, BFLOAT_FRACTION_BITS = 7, SHORT_SIGN = 0x8000 };

static Ref bits_of(Builder *b, Ref x) { return build_cast(b, OP_BITCAST, as_integer(type_of(b->fn, x)), x); }
static Ref float_of(Builder *b, Ref x) { return build_cast(b, OP_BITCAST, as_float(type_of(b->fn, x)), x); }
static Ref widened_half(Builder *b, Ref x) { return build_from_short(b, TAG_HALF, x); }
static uint32_t demands(const Builder *b) { return is_strict(b->fn) ? FOLLOWS_IEEE : 0; }

static Ref compare_with(Builder *b, IntPredicate predicate, Ref x, uint64_t value) {
    return build_icmp(b, predicate, x, build_const(b, type_of(b->fn, x), value));
}

// The vector whose low 16 bits a word has, or NO_REF. Changes of sign on the way are made in the vector instead.
static Ref vector_under(Builder *b, Ref ref, uint32_t sign_changes) {
    const Type type = VECTOR_TYPE(TYPE_I16, 1);
    const Node word = *node_at(b->fn, ref);
    const Type source = type_of(b->fn, node_operands(&word).refs[0]);
    if (word.op == OP_EXTRACT && is_const_equal(b->fn, word.args[1], 0) && lane_bits(source) >= 16)
        return build_cast(b, OP_VIEW, type, word.args[0]);
    if (word.op == OP_BITCAST && (is_vector(source) || source == TYPE_F32))
        return build_cast(b, OP_VIEW, type, build_cast(b, OP_BITCAST, VECTOR_TYPE(TYPE_I16, 2), word.args[0]));
    if ((word.op != OP_XOR && word.op != OP_AND) || op_of(b->fn, word.args[1]) != OP_CONST || !sign_changes)
        return NO_REF;
    const Ref vector = vector_under(b, word.args[0], sign_changes - 1);
    return vector == NO_REF ? NO_REF : build_with_const(b, (Op)word.op, vector, arg_of(b->fn, word.args[1], 0));
}

Ref short_float_in_vector(Builder *b, Ref x) {
    enum { MOST_SIGN_CHANGES = 2 };
    const Ref vector =
        op_of(b->fn, x) == OP_PROMOTED ? vector_under(b, arg_of(b->fn, x, 0), MOST_SIGN_CHANGES) : NO_REF;
    return vector != NO_REF ? vector : build_vector(b, VECTOR_TYPE(TYPE_I16, 1), &x);
}

// In strict code the spare lanes get copies, so that they raise no other exceptions.
static uint32_t lanes_for_scalar(const Builder *b) { return is_strict(b->fn) ? 4 : 1; }

static bool suits_vector_unit(Builder *b, const Node *node) {
    const uint32_t lanes = lanes_for_scalar(b);
    return has_native(b, (Op)node->op, node->aux, vector_type(node->type, lanes),
                      vector_type(type_of(b->fn, node->args[0]), lanes));
}

static Ref in_vector_unit(Builder *b, const Node *scalar) {
    Node node = *scalar;
    const uint32_t lanes = lanes_for_scalar(b);
    node.type = vector_type(node.type, lanes);
    for (uint32_t i = 0; i < op_operand_count((Op)node.op); i++) {
        const Type type = vector_type(type_of(b->fn, node.args[i]), lanes);
        if (lanes > 1)
            node.args[i] = build_cast(b, OP_SPLAT, type, node.args[i]);
        else if (lane_bits(type) == 16)
            node.args[i] = short_float_in_vector(b, node.args[i]);
        else
            node.args[i] = build_cast(b, OP_BITCAST, type, node.args[i]);
    }
    return build_extract(b, rebuild_node(b, &node), 0);
}

// Makes a float that is 2^112 times too large, so that the greatest exponents of both formats meet. No denormal float
// arises, so flushing does no harm. The last product also makes a signalling NaN quiet.
static Ref widen_half(Builder *b, Ref x) {
    enum { EXCESS = 112, LEAST_UNIT = -24 };
    const Type type = as_float(type_of(b->fn, x));
    const Ref magnitude = build_with_const(b, OP_AND, x, SHORT_SIGN - 1);
    const Ref shifted = build_with_const(b, OP_SHL, magnitude, fraction_bits(type) - HALF_FRACTION_BITS);
    const Ref normal = build_with_const(b, OP_ADD, shifted, (uint64_t)(2 * EXCESS) << fraction_bits(type));
    const Ref units = build_cast(b, OP_SITOFP, type, magnitude);
    const Ref denormal = build_binary(b, OP_FMUL, units, build_power_of_two(b, type, EXCESS + LEAST_UNIT));
    const Ref is_denormal = compare_with(b, ICMP_SLT, magnitude, 1 << HALF_FRACTION_BITS);
    const Ref sign = build_with_const(b, OP_SHL, build_binary(b, OP_XOR, x, magnitude), 16);
    const Ref large = build_binary(b, OP_OR, build_select(b, is_denormal, bits_of(b, denormal), normal), sign);
    return build_node(b, OP_FMUL, demands(b), type, float_of(b, large), build_power_of_two(b, type, -EXCESS), 0);
}

// A number, rounded to a whole count of the units in the last place of the narrow format.
typedef struct {
    Ref count, is_inexact;
} Units;

// Adding a number whose own last place is that unit rounds in the current mode, and leaves the count in its low bits.
static Units round_by_adding(Builder *b, Ref x, Ref sign, Ref power, uint32_t fraction, bool stays_in_place) {
    const Type type = type_of(b->fn, x);
    const uint64_t raised = (uint64_t)(fraction_bits(type) - fraction) << fraction_bits(type);
    const Ref large = build_binary(b, OP_OR, build_with_const(b, OP_ADD, power, raised), sign);
    Ref sum = build_node(b, OP_FADD, demands(b), type, stays_in_place ? build_pinned(b, x) : x, float_of(b, large), 0);
    if (stays_in_place) sum = build_pinned(b, sum);
    const Ref back = build_node(b, OP_FSUB, demands(b), type, sum, float_of(b, large), 0);
    return (Units){build_binary(b, OP_SUB, bits_of(b, sum), large), build_fcmp(b, FCMP_UNE, back, x)};
}

static Units round_by_scaling(Builder *b, Ref x, Ref power, uint32_t fraction, Op rounding) {
    const Type type = type_of(b->fn, x), words = as_integer(type);
    const uint64_t inverse = float_to_bits(type, 1) + float_to_bits(type, ldexp(1, (int)fraction));
    const Ref scale = float_of(b, build_binary(b, OP_SUB, build_const(b, words, inverse), power));
    const Ref scaled = build_node(b, OP_FMUL, FOLLOWS_IEEE, type, x, scale, 0),
              whole = build_unary(b, rounding, scaled);
    return (Units){build_cast(b, OP_FPTOSI, words, build_unary(b, OP_FABS, whole)),
                   build_fcmp(b, FCMP_UNE, whole, scaled)};
}

// Squares a number that raises what the conversion should: the operand itself if it is not finite.
static void raise_exceptions(Builder *b, Ref x, Ref is_special, Ref overflows, Ref is_tiny, Ref is_inexact) {
    const Type type = type_of(b->fn, x), words = as_integer(type);
    const uint64_t least_normal = UINT64_C(1) << fraction_bits(type);
    const Ref ordinary = build_const(b, words, float_to_bits(type, 1) + 1);
    Ref root = build_select(b, is_tiny, build_const(b, words, least_normal), ordinary);
    root = build_select(b, is_inexact, root, build_const(b, words, 0));
    root = build_select(b, overflows, build_const(b, words, exponent_field(type) - least_normal), root);
    root = build_pinned(b, float_of(b, build_select(b, is_special, bits_of(b, x), root)));
    build_pinned(b, build_node(b, OP_FMUL, FOLLOWS_IEEE, type, root, root, 0));
}

// To the format of 16 bits with so many in its fraction, whose range must lie well within that of x. The narrow float's
// bits are its count of units plus its exponent, so a count that is rounded up to a power of two carries as it should.
// Numbers that are too large are first brought just below the power of two that overflows: each direction of rounding
// then chooses rightly between infinity and the greatest finite number.
static Ref narrow_float(Builder *b, Ref x, uint32_t fraction, Op rounding, bool reads_mode) {
    const Type type = type_of(b->fn, x), words = as_integer(type);
    const int range = 1 << (14 - fraction);
    const uint64_t least = float_to_bits(type, ldexp(1, 2 - range)), limit = float_to_bits(type, ldexp(1, range));
    const uint64_t infinity = (SHORT_SIGN - 1) & ~low_mask(fraction);
    const uint32_t cut = fraction_bits(type) - fraction;
    const Ref bits = bits_of(b, x), magnitude = build_binary(b, OP_AND, bits, greatest_value(b, words));
    const Ref sign = build_binary(b, OP_XOR, bits, magnitude), zero = build_const(b, words, 0);
    const Ref is_special = compare_with(b, ICMP_SGT, magnitude, exponent_field(type) - 1);
    Ref size = build_with_const(b, OP_SMIN, magnitude, limit - 1);
    if (is_strict(b->fn)) size = build_select(b, is_special, zero, size);
    const Ref power = build_with_const(b, OP_AND, build_with_const(b, OP_SMAX, size, least), exponent_field(type));
    const Ref number = float_of(b, build_binary(b, OP_OR, size, sign));
    const Units units = rounding == OP_RINT ? round_by_adding(b, number, sign, power, fraction, reads_mode)
                                            : round_by_scaling(b, number, power, fraction, rounding);
    const Ref exponent = build_with_const(b, OP_LSHR, build_with_const(b, OP_SUB, power, least), cut);
    const Ref finite = build_binary(b, OP_ADD, units.count, exponent);
    if (is_strict(b->fn)) {
        const Ref is_huge = compare_with(b, ICMP_SGT, magnitude, limit - 1);
        const Ref overflows = build_binary(b, OP_OR, is_huge, compare_with(b, ICMP_EQ, finite, infinity));
        raise_exceptions(b, x, is_special, overflows, compare_with(b, ICMP_SLT, size, least), units.is_inexact);
    }
    const Ref payload = build_with_const(b, OP_AND, build_with_const(b, OP_LSHR, magnitude, cut), SHORT_SIGN - 1);
    const Ref quiet = build_select(b, compare_with(b, ICMP_SGT, magnitude, exponent_field(type)),
                                   build_const(b, words, UINT64_C(1) << (fraction - 1)), zero);
    const Ref result = build_select(b, is_special, build_binary(b, OP_OR, payload, quiet), finite);
    return build_binary(b, OP_OR, result, build_with_const(b, OP_LSHR, sign, lane_bits(type) - 16));
}

// To nearest, a bfloat is a float with its low half rounded away. For any mode it takes the room of a double.
static Ref narrow_to_bfloat(Builder *b, Ref x) {
    enum { QUIET = 1 << 22 };
    const Type type = type_of(b->fn, x);
    if (is_strict(b->fn))
        return narrow_float(b, build_cast(b, OP_FPEXT, widened(type), x), BFLOAT_FRACTION_BITS, OP_RINT, false);
    const Ref bits = bits_of(b, x), is_odd = build_with_const(b, OP_AND, build_with_const(b, OP_LSHR, bits, 16), 1);
    const Ref raised = build_binary(b, OP_ADD, build_with_const(b, OP_ADD, bits, SHORT_SIGN - 1), is_odd);
    const Ref is_nan = build_fcmp(b, FCMP_UNO, x, x);
    return build_with_const(b, OP_LSHR, build_select(b, is_nan, build_with_const(b, OP_OR, bits, QUIET), raised), 16);
}

static Ref shortened(Builder *b, Ref x, Type type) {
    return type_of(b->fn, x) == type ? x : build_node(b, OP_TRUNC, NO_UNSIGNED_WRAP, type, x, 0, 0);
}

static bool computes_with_halves(Builder *b) {
    const Type type = VECTOR_TYPE(TYPE_I16, 4);
    return has_native(b, OP_HALF_MASK, FCMP_OEQ, type, type);
}

static Ref is_quiet_nan(Builder *b, Ref x) {
    enum { QUIET_NAN = 0x7E00 };
    return compare_with(b, ICMP_EQ, build_with_const(b, OP_AND, x, QUIET_NAN), QUIET_NAN);
}

static Ref in_wider_floats(Builder *b, const Node *node) {
    return build_in_wider_floats(b, TAG_HALF, (Op)node->aux, demands(b), node->args);
}

static Ref scaled(Builder *b, Ref x, int32_t exponent) {
    return exponent ? build_binary(b, OP_FMUL, x, build_power_of_two(b, type_of(b->fn, x), exponent)) : x;
}

static Ref convert_scaled(Builder *b, const Node *node, int32_t exponent) {
    const Op op = (Op)node->aux;
    const Ref x = node->args[0];
    if (node->op == OP_HALF_TO_INT) return build_cast(b, op, node->type, scaled(b, widened_half(b, x), exponent));
    return build_to_short(b, TAG_HALF, scaled(b, build_cast(b, op, with_lane(node->type, TYPE_F32), x), exponent));
}

// Of the lanes of x, and then those of y if there is one.
static Ref every_other(Builder *b, Ref x, Ref y, uint32_t first) {
    return build_strided_shuffle(b, x, y, first, 2, lane_count(type_of(b->fn, x)) / (y == NO_REF ? 2 : 1));
}

static Ref reduce_in_pairs(Builder *b, Ref x, uint32_t op) {
    while (lane_count(type_of(b->fn, x)) > 1) {
        const Ref even = every_other(b, x, NO_REF, 0), odd = every_other(b, x, NO_REF, 1);
        x = build_node(b, OP_HALF_BINARY, op, type_of(b->fn, even), even, odd, 0);
    }
    return x;
}

static Ref half_of(Builder *b, Ref x, uint32_t is_upper) {
    const uint32_t lanes = lane_count(type_of(b->fn, x)) / 2;
    return build_slice(b, x, is_upper * lanes, lanes);
}

static Ref as_pairs(Builder *b, Ref x) { return build_cast(b, OP_BITCAST, relaned(type_of(b->fn, x), 32), x); }

static Ref alternate_bfloats(Builder *b, Ref x, uint32_t is_odd) {
    x = as_pairs(b, x);
    return float_of(b, is_odd ? build_with_const(b, OP_AND, x, ~low_mask(16)) : build_with_const(b, OP_SHL, x, 16));
}

static Ref flushed_double(Builder *b, Ref x) {
    return build_cast(b, OP_FPEXT, widened(type_of(b->fn, x)), build_unary(b, OP_FLUSH, x));
}

// Rounds a double to odd as a float, with zero below the normal floats and infinity above them. A zero takes its sign
// from `zeros`.
static Ref as_odd_float(Builder *b, Ref x, Ref zeros) {
    const Type type = type_of(b->fn, x);
    const uint64_t cut = low_mask(fraction_bits(type) - fraction_bits(TYPE_F32));
    const Ref bits = bits_of(b, x), magnitude = build_unary(b, OP_FABS, x), zero = build_const(b, type, 0);
    const Ref carried = build_with_const(b, OP_ADD, build_with_const(b, OP_AND, bits, cut), cut);
    Ref odd = float_of(b, build_with_const(b, OP_AND, build_binary(b, OP_OR, bits, carried), ~cut));
    odd = build_select(b, build_fcmp(b, FCMP_OLT, magnitude, float_constant(b, type, 0x1p-126)), zero, odd);
    const Ref overflows = build_fcmp(b, FCMP_OGE, magnitude, float_constant(b, type, 0x1p128));
    odd = build_select(b, overflows, float_constant(b, type, INFINITY), odd);
    return build_binary(b, OP_COPYSIGN, odd, build_select(b, build_fcmp(b, FCMP_OEQ, x, zero), zeros, x));
}

static Ref odd_sum(Builder *b, Ref x, Ref y) {
    const Ref bits = bits_of(b, x), common = float_of(b, build_binary(b, OP_AND, bits, bits_of(b, y)));
    return as_odd_float(b, build_sticky_sum(b, x, y), common);
}

// As doubles every step is exact, so the rounding mode plays no part.
static Ref add_two_products(Builder *b, Ref total, Ref x, Ref y) {
    Ref products[2];
    for (uint32_t i = 0; i < 2; i++) {
        const Ref factor = flushed_double(b, alternate_bfloats(b, x, i));
        const Ref product = build_binary(b, OP_FMUL, factor, flushed_double(b, alternate_bfloats(b, y, i)));
        products[i] = as_odd_float(b, product, product);
    }
    const Ref sum = odd_sum(b, products[0], products[1]);
    return build_cast(b, OP_FPTRUNC, type_of(b->fn, total), odd_sum(b, flushed_double(b, total), sum));
}

static Ref pick_pairs(Builder *b, Ref x, const int32_t mask[4]) {
    return build_cast(b, OP_BITCAST, type_of(b->fn, x), build_shuffle(b, as_pairs(b, x), NO_REF, mask, 4));
}

static Ref rows(Builder *b, Ref x, int32_t at) { return pick_pairs(b, x, (const int32_t[]){at, at, at + 2, at + 2}); }
static Ref columns(Builder *b, Ref x, int32_t at) {
    return pick_pairs(b, x, (const int32_t[]){at, at + 2, at, at + 2});
}

#include "legalize/expand_halves.rules.inc"

Ref expand_halves(Builder *b, const Node *node) { return half_expansions(b, node); }
