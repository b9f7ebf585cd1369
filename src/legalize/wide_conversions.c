// Converts between floats and integers of more than 64 bits, by way of a 64-bit window on the integer.
#include "legalize/legalizer.h"

enum { DOUBLE_FRACTION_BITS = 52, DOUBLE_BIAS = 1023 };

static Ref with_sign(Builder *b, Ref magnitude, Ref is_negative) {
    return build_select(b, is_negative,
                        build_binary(b, OP_SUB, build_const(b, type_of(b->fn, magnitude), 0), magnitude), magnitude);
}

// The leading bits, as a signed i64 with any lower ones folded into its last, round as the whole would in every mode.
// The scaling is exact.
static Ref integer_to_float(Builder *b, Type type, Ref x, bool is_signed) {
    const Type wide = type_of(b->fn, x);
    const uint32_t bits = lane_bits(wide), window = is_signed ? 64 : 63;
    const Ref signs = is_signed ? build_with_const(b, OP_ASHR, x, bits - 1) : build_const(b, wide, 0);
    const Ref zeros = build_cast(b, OP_TRUNC, TYPE_I32, build_unary(b, OP_CTLZ, build_binary(b, OP_XOR, x, signs)));
    const Ref spare = build_with_const(b, OP_UMIN, build_with_const(b, OP_SUB, zeros, is_signed), bits - window);
    const Ref normalized = build_binary(b, OP_SHL, x, build_cast(b, OP_ZEXT, wide, spare));
    const Ref leading = build_cast(b, OP_TRUNC, TYPE_I64, build_with_const(b, OP_LSHR, normalized, bits - window));
    const Ref has_more =
        build_icmp(b, ICMP_NE, build_with_const(b, OP_SHL, normalized, window), build_const(b, wide, 0));
    const Ref rounded =
        build_cast(b, OP_SITOFP, type, build_binary(b, OP_OR, leading, build_cast(b, OP_ZEXT, TYPE_I64, has_more)));
    const Ref exponent = build_binary(b, OP_SUB, build_const(b, TYPE_I32, DOUBLE_BIAS + bits - window), spare);
    const Ref scale = build_with_const(b, OP_SHL, build_cast(b, OP_ZEXT, TYPE_I64, exponent), DOUBLE_FRACTION_BITS);
    const Ref unscaled = build_cast(b, OP_FPEXT, TYPE_F64, rounded);
    return build_cast(b, OP_FPTRUNC, type,
                      build_binary(b, OP_FMUL, unscaled, build_cast(b, OP_BITCAST, TYPE_F64, scale)));
}

static Ref float_to_integer(Builder *b, Type type, Ref x) {
    const Ref bits = build_cast(b, OP_BITCAST, TYPE_I64, build_cast(b, OP_FPEXT, TYPE_F64, x));
    const Ref fraction = build_with_const(b, OP_AND, bits, low_mask(DOUBLE_FRACTION_BITS));
    const Ref significand = build_with_const(b, OP_OR, fraction, UINT64_C(1) << DOUBLE_FRACTION_BITS);
    const Ref exponent = build_with_const(b, OP_AND, build_with_const(b, OP_LSHR, bits, DOUBLE_FRACTION_BITS), 0x7FF);
    const Ref left = build_with_const(b, OP_USUB_SAT, exponent, DOUBLE_BIAS + DOUBLE_FRACTION_BITS);
    const Ref right =
        build_binary(b, OP_USUB_SAT, build_const(b, TYPE_I64, DOUBLE_BIAS + DOUBLE_FRACTION_BITS), exponent);
    const Ref whole = build_cast(b, OP_ZEXT, type, build_binary(b, OP_LSHR_CLAMPED, significand, right));
    const Ref magnitude = build_binary(b, OP_SHL, whole, build_cast(b, OP_ZEXT, type, left));
    return with_sign(b, magnitude, build_icmp(b, ICMP_SLT, bits, build_const(b, TYPE_I64, 0)));
}

Ref convert_wide_integer(Builder *b, const Node *node) {
    const Ref x = node->args[0];
    const Type integer = is_float(node->type) ? type_of(b->fn, x) : node->type;
    if (node->op == OP_FPTOSI || node->op == OP_FPTOUI) return float_to_integer(b, integer, x);
    if (integer == TYPE_I64) return NO_REF; // a 32-bit target calls its own runtime
    return integer_to_float(b, node->type, x, node->op == OP_SITOFP);
}
