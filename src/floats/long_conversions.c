// Conversions to and from x86_fp80, fp128 and ppc_fp128. The x87 and the compiler's helpers convert floats, doubles and
// integers of a few sizes. Every other conversion is brought to one of those without a second rounding.
#include "floats/floats.h"

enum { HELPER_BITS = 128, DOUBLE_BIAS = 1023 };

static bool is_x87(Type type) { return lane_bits(type) == 80; }
static Ref on_x87(Builder *b, Op op, Type type, Ref x) { return build_node(b, OP_X87, op, type, x, x, 0); }
static const char *integer_mode(Type type) { return type == TYPE_I32 ? "si" : type == TYPE_I64 ? "di" : "ti"; }

static Ref change_format(FloatBuilder *f, Op op, Type to, Ref x) {
    Builder *b = &f->b;
    const Type from = type_of(b->fn, x);
    if (f->has_float_pair && op == OP_FPTRUNC) return build_cast(b, op, to, pair_member(b, x, true));
    if (f->has_float_pair) return pair_of(b, build_cast(b, op, TYPE_F64, x), build_const(b, TYPE_F64, 0));
    if (lane_bits(from) < HELPER_BITS && lane_bits(to) < HELPER_BITS) return on_x87(b, op, to, x);
    return call_float_helper(f, as_llvm_float(f, to), as_llvm_float(f, from), x, NO_REF, "__%s%s%s2",
                             op == OP_FPEXT ? "extend" : "trunc", machine_mode(f, from), machine_mode(f, to));
}

static Ref to_odd_double(Builder *b, Ref x) {
    const Ref nearest = build_cast(b, OP_FPTRUNC, TYPE_F64, x);
    const Ref back = build_unary(b, OP_FABS, build_cast(b, OP_FPEXT, type_of(b->fn, x), nearest));
    const Ref magnitude = build_unary(b, OP_FABS, x);
    const Ref went_outward = build_cast(b, OP_SEXT, TYPE_I64, build_fcmp(b, FCMP_OGT, back, magnitude));
    const Ref is_inexact = build_cast(b, OP_ZEXT, TYPE_I64, build_fcmp(b, FCMP_ONE, back, magnitude));
    const Ref truncated = build_binary(b, OP_ADD, build_cast(b, OP_BITCAST, TYPE_I64, nearest), went_outward);
    return build_cast(b, OP_BITCAST, TYPE_F64, build_binary(b, OP_OR, truncated, is_inexact));
}

// Converts the leading bits, and scales them by a power of two.
static Ref from_wide_integer(Builder *b, Type type, Ref x, bool is_signed) {
    Ref dropped = NO_REF;
    x = build_sticky_integer(b, x, is_signed, HELPER_BITS - 1, &dropped);
    const Ref leading = build_binary(b, is_signed ? OP_ASHR : OP_LSHR, x, dropped);
    const Ref number = build_cast(b, OP_TRUNC, integer_type(HELPER_BITS), leading);
    const Ref rounded = build_node(b, OP_SITOFP, 0, type, number, 0, 0);
    const Ref exponent = build_with_const(b, OP_ADD, build_cast(b, OP_TRUNC, TYPE_I64, dropped), DOUBLE_BIAS);
    const Ref scale =
        build_cast(b, OP_BITCAST, TYPE_F64, build_with_const(b, OP_SHL, exponent, fraction_bits(TYPE_F64)));
    return build_binary(b, OP_FMUL, rounded, build_cast(b, OP_FPEXT, type, scale));
}

static Ref from_integer(FloatBuilder *f, Type type, Ref x, bool is_signed) {
    Builder *b = &f->b;
    const uint32_t bits = lane_bits(type_of(b->fn, x));
    if (bits > HELPER_BITS) return from_wide_integer(b, type, x, is_signed);
    if (bits <= 32 && f->has_float_pair)
        return change_format(f, OP_FPEXT, type, build_cast(b, is_signed ? OP_SITOFP : OP_UITOFP, TYPE_F64, x));
    const Type wide = integer_type(bits <= 64 ? 64 : HELPER_BITS);
    x = build_cast(b, is_signed ? OP_SEXT : OP_ZEXT, wide, x);
    is_signed |= bits < lane_bits(wide);
    if (!is_x87(type) || wide != TYPE_I64)
        return call_float_helper(f, as_llvm_float(f, type), wide, x, NO_REF, "__float%s%s%s", is_signed ? "" : "un",
                                 integer_mode(wide), machine_mode(f, type));
    const Ref as_signed = on_x87(b, OP_SITOFP, type, x);
    if (is_signed) return as_signed;
    const Ref is_large = build_icmp(b, ICMP_SLT, x, build_const(b, TYPE_I64, 0));
    const Ref wrapped = build_power_of_two(b, type, 64);
    return build_binary(b, OP_FADD, as_signed, build_select(b, is_large, wrapped, build_const(b, type, 0)));
}

// Takes 64 bits at a time off the top of the magnitude, which is exact.
static Ref to_wide_integer(Builder *b, Type type, Ref x) {
    const Type from = type_of(b->fn, x);
    Ref rest = build_unary(b, OP_FABS, x), sum = build_const(b, type, 0);
    for (int32_t place = (int32_t)(lane_bits(type) - 1) / 64 * 64; place >= 0; place -= 64) {
        const Ref scaled = build_binary(b, OP_FMUL, rest, build_power_of_two(b, from, -place));
        const Ref word = build_cast(b, OP_FPTOUI, TYPE_I64, scaled), taken = build_cast(b, OP_UITOFP, from, word);
        rest = build_binary(b, OP_FSUB, rest, build_binary(b, OP_FMUL, taken, build_power_of_two(b, from, place)));
        sum = build_binary(b, OP_OR, sum,
                           build_with_const(b, OP_SHL, build_cast(b, OP_ZEXT, type, word), (uint64_t)place));
    }
    const Ref is_negative = build_fcmp(b, FCMP_OLT, x, build_const(b, from, 0));
    return build_select(b, is_negative, build_binary(b, OP_SUB, build_const(b, type, 0), sum), sum);
}

// Only a large number is lowered, which is exact.
static Ref x87_to_unsigned(Builder *b, Ref x) {
    const Type from = type_of(b->fn, x);
    const Ref half = build_power_of_two(b, from, 63), is_large = build_fcmp(b, FCMP_OGE, x, half);
    const Ref lowered = build_binary(b, OP_FSUB, x, build_select(b, is_large, half, build_const(b, from, 0)));
    const Ref top = build_with_const(b, OP_SHL, build_cast(b, OP_ZEXT, TYPE_I64, is_large), 63);
    return build_binary(b, OP_XOR, on_x87(b, OP_FPTOSI, TYPE_I64, lowered), top);
}

static Ref to_integer(FloatBuilder *f, Type type, Ref x, bool is_signed) {
    Builder *b = &f->b;
    const Type from = type_of(b->fn, x);
    const uint32_t bits = lane_bits(type);
    if (bits > HELPER_BITS) return to_wide_integer(b, type, x);
    const bool has_word_form = !f->has_float_pair && (is_signed || !is_x87(from));
    const Type wide = integer_type(max_u32(next_power_of_two(bits), has_word_form ? 32 : 64));
    is_signed |= bits < lane_bits(wide);
    Ref whole = NO_REF;
    if (is_x87(from) && bits <= 64)
        whole = is_signed ? on_x87(b, OP_FPTOSI, wide, x) : x87_to_unsigned(b, x);
    else
        whole = call_float_helper(f, wide, as_llvm_float(f, from), x, NO_REF, "__fix%s%s%s", is_signed ? "" : "uns",
                                  machine_mode(f, from), integer_mode(wide));
    return build_cast(b, OP_TRUNC, type, whole);
}

static Ref saturate(FloatBuilder *f, Type type, Ref x, bool is_signed) {
    Builder *b = &f->b;
    const Type from = type_of(b->fn, x);
    const uint32_t digits = lane_bits(type) - is_signed;
    const Ref limit = build_power_of_two(b, from, (int32_t)digits), zero = build_const(b, type, 0);
    const Ref floor = is_signed ? build_unary(b, OP_FNEG, limit) : build_const(b, from, 0);
    const Ref least = build_const_bit_range(b, type, digits, lane_bits(type));
    const Ref below = is_signed ? build_select(b, build_fcmp(b, FCMP_UNO, x, x), zero, least) : zero;
    const Ref whole = to_integer(f, type, x, is_signed);
    const Ref bounded = build_select(b, build_fcmp(b, FCMP_OGT, x, floor), whole, below);
    const Ref greatest = build_const_bit_range(b, type, 0, digits);
    return build_select(b, build_fcmp(b, FCMP_OGE, x, limit), greatest, bounded);
}

Ref build_long_conversion(FloatBuilder *f, const Node *node) {
    Builder *b = &f->b;
    const Op op = (Op)node->op;
    const Ref x = node->args[0];
    switch (op) {
    case OP_FPEXT:
        return change_format(f, op, node->type,
                             type_of(b->fn, x) == TYPE_I16 ? build_cast(b, OP_FPEXT, TYPE_F32, x) : x);
    case OP_FPTRUNC:
        if (node->type == TYPE_I16) return build_cast(b, op, TYPE_I16, to_odd_double(b, x));
        return change_format(f, op, node->type, x);
    case OP_SITOFP:
    case OP_UITOFP: return from_integer(f, node->type, x, op == OP_SITOFP);
    case OP_FPTOSI:
    case OP_FPTOUI: return to_integer(f, node->type, x, op == OP_FPTOSI);
    default: return saturate(f, node->type, x, op == OP_FPTOSI_SAT);
    }
}
