// The helpers of expand_avx512.rules, and the operations that change the floating-point environment.
#include "ir/avx512.h"
#include "ir/float_environment.h"
#include "legalize/expansion.h"

#include <math.h>

enum { MOST_LANES = 64 };

static Ref bits_of(Builder *b, Ref x) { return build_cast(b, OP_BITCAST, as_integer(type_of(b->fn, x)), x); }
static Ref float_of(Builder *b, Ref x) { return build_cast(b, OP_BITCAST, as_float(type_of(b->fn, x)), x); }
static Ref inverted(Builder *b, Ref x) { return build_with_const(b, OP_XOR, x, UINT64_MAX); }
static Ref like(Builder *b, Ref x, double value) { return float_constant(b, type_of(b->fn, x), value); }

static Ref compare_bits(Builder *b, IntPredicate predicate, Ref x, uint64_t value) {
    return build_icmp(b, predicate, x, build_const(b, type_of(b->fn, x), value));
}

// Ternary logic is found by trying each operand as the one that chooses between two functions of the others.
// A function's table has a bit for each value of 4a + 2b + c, so these are the tables of the operands themselves.
static const uint8_t operand_tables[] = {0xF0, 0xCC, 0xAA};

typedef struct {
    Op op;            // of the operand, and then the functions; OP_NONE for the first function alone
    uint32_t operand; // its number
    bool inverts;     // the operand
    uint32_t first, second, cost;
} LogicStep;

static uint32_t restricted(uint32_t table, uint32_t operand, bool is_set) {
    const uint32_t distance = 4U >> operand;
    const uint32_t low = (is_set ? table >> distance : table) & ~(uint32_t)operand_tables[operand];
    return low | low << distance;
}

static LogicStep best_step(uint32_t table) {
    LogicStep best = {.op = OP_NONE, .first = table, .cost = table == 0 || table == UINT8_MAX ? 0 : UINT32_MAX};
    for (uint32_t i = 0; i < COUNT_OF(operand_tables); i++) {
        const uint32_t set = restricted(table, i, true), clear = restricted(table, i, false);
        if (set == clear) continue;
        LogicStep step = {OP_BITSELECT, i, false, set, clear, 3};
        if (clear == 0 || set == UINT8_MAX)
            step = (LogicStep){clear ? OP_OR : OP_AND, i, false, clear ? clear : set, 0, table != operand_tables[i]};
        else if ((set ^ clear) == UINT8_MAX)
            step = (LogicStep){OP_XOR, i, false, clear, 0, 1};
        else if (set == 0 || clear == UINT8_MAX)
            step = (LogicStep){set ? OP_OR : OP_AND, i, true, set ? set : clear, 0, set ? 2 : 1};
        step.cost += best_step(step.first).cost + best_step(step.second).cost;
        if (step.cost < best.cost) best = step;
    }
    return best;
}

static Ref build_logic(Builder *b, const Ref *operands, uint32_t table) {
    const LogicStep step = best_step(table);
    if (step.op == OP_NONE) return build_const(b, type_of(b->fn, operands[0]), table ? UINT64_MAX : 0);
    const Ref x = step.inverts ? inverted(b, operands[step.operand]) : operands[step.operand];
    const Ref first = build_logic(b, operands, step.first);
    if (step.op != OP_BITSELECT) return build_binary(b, step.op, x, first);
    return build_ternary(b, OP_BITSELECT, x, first, build_logic(b, operands, step.second));
}

static Ref ternary_logic(Builder *b, Ref x, Ref y, Ref z, uint32_t table) {
    const Ref operands[] = {x, y, z};
    table &= IMMEDIATE_BITS;
    const bool inverts = best_step(table ^ UINT8_MAX).cost + 1 < best_step(table).cost;
    return inverts ? inverted(b, build_logic(b, operands, table ^ UINT8_MAX)) : build_logic(b, operands, table);
}

static Ref find_conflicts(Builder *b, Ref x) {
    const Type type = type_of(b->fn, x);
    const uint32_t lanes = lane_count(type);
    Ref found = build_const(b, type, 0);
    for (uint32_t lane = 0; lane + 1 < lanes; lane++) {
        uint64_t bits[MOST_LANES];
        for (uint32_t i = 0; i < lanes; i++) bits[i] = (uint64_t)(i > lane) << lane;
        const Ref equals = build_icmp(b, ICMP_EQ, x, build_strided_shuffle(b, x, NO_REF, lane, 0, lanes));
        const Ref marks =
            build_binary(b, OP_AND, build_cast(b, OP_SEXT, type, equals), build_const_words(b, type, bits));
        found = build_binary(b, OP_OR, marks, found);
    }
    return found;
}

// The even or the odd sums of dbpsadbw, each in a dword.
static Ref sum_four_differences(Builder *b, Ref x, Ref y, uint32_t control, uint32_t is_odd) {
    const Type type = type_of(b->fn, x);
    int32_t sources[MOST_LANES];
    for (uint32_t i = 0; i < lane_count(type); i++) {
        const uint32_t place = (i & 8) + (i & 4) / 2 + is_odd + i % 4;
        sources[i] = (int32_t)(i / 16 * 16 + (control >> place / 4 * 2 & 3) * 4 + place % 4);
    }
    const Ref differences = build_binary(b, OP_UABD, x, build_shuffle(b, y, NO_REF, sources, lane_count(type)));
    return build_cast(b, OP_UADD_PAIRS, relaned(type, 32),
                      build_cast(b, OP_UADD_PAIRS, relaned(type, 16), differences));
}

static Ref repeated_qwords(Builder *b, Type type, uint64_t even, uint64_t odd) {
    const uint64_t qwords[] = {even, odd, even, odd, even, odd, even, odd};
    return build_cast(b, OP_BITCAST, type, build_const_words(b, relaned(type, 64), qwords));
}

static Ref byte_in_qword(Builder *b, Ref bytes, Ref numbers) {
    const Ref starts = repeated_qwords(b, type_of(b->fn, bytes), 0, repeat_bits(8, 8));
    return build_binary(b, OP_PSHUFB, bytes, build_binary(b, OP_OR, build_with_const(b, OP_AND, numbers, 7), starts));
}

static Ref pick_bits(Builder *b, Ref bytes, Ref numbers) {
    const Type type = type_of(b->fn, numbers);
    const Ref low = build_with_const(b, OP_AND, numbers, 7);
    const Ref bit = NATIVE(PSHUFB, vector_of_bytes(TYPE_I8, 16))
                        ? build_binary(b, OP_PSHUFB, repeated_qwords(b, type, UINT64_C(0x8040201008040201), 0), low)
                        : build_binary(b, OP_SHL, build_const(b, type, 1), low);
    const Ref byte = byte_in_qword(b, bytes, build_with_const(b, OP_LSHR, numbers, 3));
    return build_icmp(b, ICMP_EQ, build_binary(b, OP_AND, byte, bit), bit);
}

// Of two factors of 52 bits, from four products of 26.
static Ref half_of_product(Builder *b, Ref x, Ref y, bool is_high) {
    enum { PIECE = 26 };
    Ref low[2], high[2];
    for (uint32_t i = 0; i < 2; i++) {
        low[i] = build_with_const(b, OP_AND, i ? y : x, low_mask(PIECE));
        high[i] = build_with_const(b, OP_AND, build_with_const(b, OP_LSHR, i ? y : x, PIECE), low_mask(PIECE));
    }
    const Ref lowest = build_binary(b, OP_UMUL_LOW, low[0], low[1]),
              crossed = build_binary(b, OP_UMUL_LOW, low[0], high[1]);
    const Ref middle = build_binary(b, OP_ADD, crossed, build_binary(b, OP_UMUL_LOW, high[0], low[1]));
    if (!is_high) {
        const Ref sum = build_binary(b, OP_ADD, lowest, build_with_const(b, OP_SHL, middle, PIECE));
        return build_with_const(b, OP_AND, sum, low_mask((uint64_t)2 * PIECE));
    }
    const Ref carried = build_binary(b, OP_ADD, middle, build_with_const(b, OP_LSHR, lowest, PIECE));
    const Ref highest = build_binary(b, OP_UMUL_LOW, high[0], high[1]);
    return build_binary(b, OP_ADD, highest, build_with_const(b, OP_LSHR, carried, PIECE));
}

static uint64_t sign_bit(Type type) { return UINT64_C(1) << (lane_bits(type) - 1); }
static uint64_t least_normal(Type type) { return UINT64_C(1) << fraction_bits(type); }
static double exponent_bias(Type type) { return (double)(float_to_bits(type, 1) >> fraction_bits(type)); }

// Each class is a stretch of the bits, or of those without the sign.
static Ref is_in_classes(Builder *b, Ref x, uint32_t classes) {
    const Type type = type_of(b->fn, x);
    const uint64_t sign = sign_bit(type), infinity = exponent_field(type), quiet = infinity | least_normal(type) / 2;
    const struct {
        bool ignores_sign;
        uint64_t first, last;
    } stretches[] = {{true, quiet, sign - 1},
                     {false, 0, 0},
                     {false, sign, sign},
                     {false, infinity, infinity},
                     {false, sign | infinity, sign | infinity},
                     {true, 1, least_normal(type) - 1},
                     {false, sign + 1, sign + infinity - 1},
                     {true, infinity + 1, quiet - 1}};
    Ref result = build_const(b, with_lane(type, TYPE_I1), 0);
    for (uint32_t i = 0; i < COUNT_OF(stretches); i++) {
        if (!(classes >> i & 1)) continue;
        const Ref bits = build_with_const(b, OP_AND, bits_of(b, x), stretches[i].ignores_sign ? sign - 1 : UINT64_MAX);
        const uint64_t first = stretches[i].first, length = stretches[i].last - first + 1;
        // The sum moves the stretch to the least signed numbers.
        const Ref holds =
            length == 1 ? compare_bits(b, ICMP_EQ, bits, first)
                        : compare_bits(b, ICMP_SLT, build_with_const(b, OP_ADD, bits, sign - first), sign + length);
        result = build_binary(b, OP_OR, holds, result);
    }
    return result;
}

static Ref compare_strictly(Builder *b, Ref x, Ref y, uint32_t immediate) {
    if (!cmpp_is_quiet(immediate)) build_invalid_if(b, build_quiet_fcmp(b, FCMP_UNO, x, y));
    return build_quiet_fcmp(b, cmpp_predicate(immediate), x, y);
}

static Ref is_finite(Builder *b, Ref x) {
    return build_fcmp(b, FCMP_OLT, build_unary(b, OP_FABS, x), like(b, x, INFINITY));
}

// A number below 1 is multiplied by 2 to this power, which is even, and leaves no denormal.
enum { TINY_SCALE = 64 };

static Ref is_tiny(Builder *b, Ref x) { return build_fcmp(b, FCMP_OLT, build_unary(b, OP_FABS, x), like(b, x, 1)); }

static Ref normalized(Builder *b, Ref x) {
    const Ref is_scaled = is_tiny(b, x), scale = like(b, x, ldexp(1, TINY_SCALE));
    return build_binary(b, OP_FMUL, x, build_select(b, is_scaled, scale, like(b, x, 1)));
}

// The exponent field becomes the fraction of a float whose last bit stands for 1. Rounding down, the difference
// would be a negative zero.
static Ref exponent_of(Builder *b, Ref normal, Ref is_scaled) {
    const Type type = type_of(b->fn, normal);
    const double unit = (double)least_normal(type), offset = unit + exponent_bias(type);
    const Ref field = build_with_const(b, OP_LSHR, bits_of(b, build_unary(b, OP_FABS, normal)), fraction_bits(type));
    const Ref biased = float_of(b, build_with_const(b, OP_OR, field, float_to_bits(type, unit)));
    const Ref larger = like(b, normal, offset + (double)TINY_SCALE),
              bias = build_select(b, is_scaled, larger, like(b, normal, offset));
    const Ref differs = build_fcmp(b, FCMP_UNE, biased, bias), difference = build_binary(b, OP_FSUB, biased, bias);
    return build_select(b, differs, difference, like(b, normal, 0));
}

// The exponents of 1 and of a half differ in their lowest bit.
static Ref mantissa_of(Builder *b, Ref normal, uint32_t control) {
    const Type type = type_of(b->fn, normal);
    const MantissaInterval interval = (MantissaInterval)(control % 4);
    const uint64_t lowest = least_normal(type), sign = control & MANTISSA_DROPS_SIGN ? 0 : sign_bit(type);
    const Ref bits = bits_of(b, normal);
    Ref result = build_with_const(b, OP_AND, bits, sign | (lowest - 1) | (interval == FROM_HALF_TO_2 ? lowest : 0));
    result = build_with_const(b, OP_OR, result, float_to_bits(type, interval == FROM_1_TO_2 ? 1 : 0.5));
    if (interval == FROM_THREE_QUARTERS)
        result = build_binary(b, OP_OR, result,
                              build_with_const(b, OP_AND, inverted(b, build_with_const(b, OP_SHL, bits, 1)), lowest));
    if (interval == FROM_HALF_TO_2 || interval == FROM_HALF_TO_1) {
        const Ref one = build_with_const(b, OP_OR, build_with_const(b, OP_AND, bits, sign), float_to_bits(type, 1));
        const Ref is_finite_number = is_finite(b, normal),
                  is_not_zero = build_fcmp(b, FCMP_UNE, normal, like(b, normal, 0));
        result = build_select(b, build_binary(b, OP_AND, is_finite_number, is_not_zero), result, one);
    }
    if (control & MANTISSA_REFUSES_NEGATIVES) {
        const Ref is_negative = build_fcmp(b, FCMP_OLT, normal, like(b, normal, 0));
        result = build_select(b, is_negative, build_const(b, as_integer(type), 0 - lowest / 2), result);
    }
    const Ref is_nan = build_fcmp(b, FCMP_UNO, normal, normal);
    return build_select(b, is_nan, normal, float_of(b, result));
}

// For a number from 1 to 2 in magnitude, and a whole power. It takes two factors, so that each is normal, and only the
// second product can be inexact.
static Ref times_power_of_two(Builder *b, Ref x, Ref power) {
    const Type type = type_of(b->fn, x);
    const double biases = 2 * exponent_bias(type);
    power = build_binary(b, OP_FGREATER, power, like(b, x, 2 - biases));
    power = build_binary(b, OP_FLESSER, power, like(b, x, biases));
    const Ref both = bits_of(b, build_binary(b, OP_FADD, power, like(b, x, (double)least_normal(type) + biases)));
    const Ref first = build_with_const(b, OP_LSHR, both, 1), fields[] = {first, build_binary(b, OP_SUB, both, first)};
    for (uint32_t i = 0; i < COUNT_OF(fields); i++)
        x = build_binary(b, OP_FMUL, x, float_of(b, build_with_const(b, OP_SHL, fields[i], fraction_bits(type))));
    return x;
}

// Operands that compare equal differ at most in their signs.
static Ref choose_in_range(Builder *b, Ref x, Ref y, uint32_t control) {
    const bool is_greater = control & RANGE_GREATER;
    const Ref left = control & RANGE_BY_MAGNITUDE ? build_unary(b, OP_FABS, x) : x;
    const Ref right = control & RANGE_BY_MAGNITUDE ? build_unary(b, OP_FABS, y) : y;
    const Ref wins = build_fcmp(b, is_greater ? FCMP_OGT : FCMP_OLT, left, right);
    const Ref chosen = build_select(b, build_binary(b, OP_OR, wins, build_fcmp(b, FCMP_UNO, y, y)), x, y);
    switch ((RangeSign)(control / 4 % 4)) {
    case SIGN_OF_FIRST: return build_binary(b, OP_COPYSIGN, chosen, x);
    case SIGN_CLEARED: return build_unary(b, OP_FABS, chosen);
    case SIGN_SET: return build_unary(b, OP_FNEG, build_unary(b, OP_FABS, chosen));
    default: break;
    }
    const Ref x_bits = bits_of(b, x),
              tied = float_of(b, build_binary(b, is_greater ? OP_AND : OP_OR, x_bits, bits_of(b, y)));
    return build_select(b, build_fcmp(b, FCMP_OEQ, left, right), tied, chosen);
}

// A number too large to have a fraction could overflow.
static Ref round_to_scale(Builder *b, Ref x, uint32_t control) {
    const Op op = rounding_op(x86_rounding(control));
    const int places = (int)(control >> 4 & 15);
    if (!places) return build_unary(b, op, x);
    const Ref magnitude = build_unary(b, OP_FABS, x), one = like(b, x, 1);
    const Ref is_small = build_fcmp(b, FCMP_OLT, magnitude, like(b, x, (double)least_normal(type_of(b->fn, x))));
    const Ref scaled = build_binary(b, OP_FMUL, x, build_select(b, is_small, like(b, x, ldexp(1, places)), one));
    const Ref whole = build_unary(b, op, scaled);
    return build_binary(b, OP_FMUL, whole, build_select(b, is_small, like(b, x, ldexp(1, -places)), one));
}

// x - rounded, in the direction that gave the latter. It is inexact only where a tiny x went a whole step away from
// zero, and must then go toward zero. Adding the step back is exact, and shows whether it went the other way.
static Ref subtract_as_rounded(Builder *b, Ref x, Ref rounded, uint32_t control) {
    const X86Rounding rounding = x86_rounding(control);
    Ref difference = build_binary(b, OP_FSUB, x, rounded);
    if (rounding == ROUND_AS_MODE) return difference;
    if (rounding == ROUND_DOWN || rounding == ROUND_UP) {
        const Ref back = build_binary(b, OP_FADD, difference, rounded);
        const Ref overshot = build_fcmp(b, rounding == ROUND_DOWN ? FCMP_OGT : FCMP_OLT, back, x);
        const Ref bits = bits_of(b, difference);
        difference = float_of(b, build_binary(b, OP_ADD, bits, build_cast(b, OP_SEXT, type_of(b->fn, bits), overshot)));
    }
    const Ref is_whole = build_fcmp(b, FCMP_OEQ, x, rounded);
    return build_select(b, is_whole, like(b, x, rounding == ROUND_DOWN ? -0.0 : 0), difference);
}

static Ref fix_up(Builder *b, Ref kept, Ref x, Ref nibbles) {
    static const struct {
        FixupClass found;
        uint32_t classes;
    } tests[] = {{FIXUP_NEGATIVE, CLASS_FINITE_NEGATIVE},
                 {FIXUP_ZERO, CLASS_PLUS_ZERO | CLASS_MINUS_ZERO},
                 {FIXUP_MINUS_INFINITY, CLASS_MINUS_INFINITY},
                 {FIXUP_PLUS_INFINITY, CLASS_PLUS_INFINITY},
                 {FIXUP_QUIET_NAN, CLASS_QUIET_NAN},
                 {FIXUP_SIGNALLING_NAN, CLASS_SIGNALLING_NAN},
                 {FIXUP_ONE, 0}};
    const Type type = type_of(b->fn, x), integers = as_integer(type);
    const Ref table = bits_of(b, nibbles), bits = bits_of(b, x);
    Ref response = build_with_const(b, OP_LSHR, table, UINT64_C(4) * FIXUP_POSITIVE);
    for (uint32_t i = 0; i < COUNT_OF(tests); i++) {
        const Ref holds = tests[i].classes ? is_in_classes(b, x, tests[i].classes)
                                           : compare_bits(b, ICMP_EQ, bits, float_to_bits(type, 1));
        response = build_select(b, holds, build_with_const(b, OP_LSHR, table, UINT64_C(4) * tests[i].found), response);
    }
    response = build_with_const(b, OP_AND, response, FIXUP_RESPONSES - 1);
    uint64_t constants[FIXUP_RESPONSES], copied[FIXUP_RESPONSES] = {[FIXUP_COPIES] = UINT64_MAX,
                                                                    [FIXUP_QUIETS] = UINT64_MAX,
                                                                    [FIXUP_SIGNS_INFINITY] = sign_bit(type)};
    for (uint32_t i = 0; i < FIXUP_RESPONSES; i++) constants[i] = fixup_constant(type, i);
    Ref found[2];
    for (uint32_t i = 0; i < COUNT_OF(found); i++) {
        const Ref entries = build_const_words(b, vector_type(integers, FIXUP_RESPONSES), i ? copied : constants);
        found[i] = build_node(b, OP_PERMUTE_ONE, 0, integers, entries, response, 0);
    }
    const Ref result = float_of(b, build_binary(b, OP_OR, found[0], build_binary(b, OP_AND, found[1], bits)));
    return build_select(b, compare_bits(b, ICMP_EQ, response, FIXUP_KEEPS), kept, result);
}

#include "legalize/expand_avx512.rules.inc"

static void begin_next_block(Builder *b) {
    const BlockId next = function_add_block(b->fn);
    build_jump(b, next, NULL, 0);
    builder_begin_block(b, next);
}

static uint64_t direction_bits(const ControlLayout *layout, X86Rounding rounding) {
    static const RoundingDirection directions[] = {TO_NEAREST, DOWNWARD, UPWARD, TOWARD_ZERO};
    return (uint64_t)layout->rounding_codes[directions[rounding]] << layout->rounding_shift;
}

// A 32-bit target's runtime converts an i64 only to nearest. So its halves are converted exactly, and added.
// For a float, the bits that a double has no room for are first folded into one that it has.
static Ref qword_to_float(Builder *b, Op op, Type type, Ref x) {
    enum { SPARE_BITS = 11 };
    const Type qwords = type_of(b->fn, x), dwords = narrowed(qwords), doubles = as_float(qwords);
    if (type != doubles) {
        const uint64_t spare = low_mask(SPARE_BITS), exact = UINT64_C(1) << (64 - SPARE_BITS);
        const Ref sticky = build_with_const(b, OP_ADD, build_with_const(b, OP_AND, x, spare), spare);
        const Ref folded = build_with_const(b, OP_AND, build_binary(b, OP_OR, x, sticky), ~spare);
        x = build_select(b, compare_bits(b, ICMP_ULT, op == OP_SITOFP ? build_unary(b, OP_ABS, x) : x, exact), x,
                         folded);
    }
    const Ref high = build_cast(b, op, doubles, build_cast(b, OP_TRUNC, dwords, build_with_const(b, OP_LSHR, x, 32)));
    const Ref low = build_cast(b, OP_UITOFP, doubles, build_cast(b, OP_TRUNC, dwords, x));
    const Ref scaled = build_binary(b, OP_FMUL, high, like(b, high, 0x1p32));
    return build_cast(b, OP_FPTRUNC, type, build_binary(b, OP_FADD, scaled, low));
}

// The expansions of uitofp subtract, which makes a zero negative when rounding down.
static Ref to_float_in_mode(Builder *b, const Node *node) {
    const bool is_wide = lane_bits(type_of(b->fn, node->args[0])) > lane_bits(word_type(b));
    const Ref result = is_wide ? qword_to_float(b, (Op)node->op, node->type, node->args[0]) : rebuild_node(b, node);
    return node->op == OP_UITOFP ? build_unary(b, OP_FABS, result) : result;
}

// Does an operation with the target's control registers set for it, and then puts them back, flags and all.
// It has a block to itself, since a plain float operation may be scheduled anywhere in its own; nor may one sink into
// it.
static Ref in_own_environment(Builder *b, Node node, X86Rounding rounding) {
    Ref saved[CONTROL_REGISTER_COUNT] = {NO_REF};
    b->fn->flags |= FUNCTION_BORROWS_FLOAT_MODES;
    begin_next_block(b);
    for (ControlRegister reg = 0; reg < CONTROL_REGISTER_COUNT; reg++) {
        const ControlLayout *layout = &control_layouts[reg];
        const bool is_needed = layout->has_rounding || (layout->switches[SWITCH_INEXACT].set && is_strict(b->fn));
        if (!control_is_of(reg, b->target->arch->isa) || reg == CONTROL_X87 || !is_needed) continue;
        saved[reg] = build_node(b, OP_READ_CONTROL, reg, layout->type, 0, 0, 0);
        if (!layout->has_rounding) continue;
        const bool is_directed = rounding != ROUND_AS_MODE;
        const uint64_t changed = layout->own_modes | (is_directed ? UINT64_C(3) << layout->rounding_shift : 0);
        const Ref modes =
            build_with_const(b, OP_OR, build_with_const(b, OP_AND, saved[reg], ~changed),
                             layout->initial_modes | (is_directed ? direction_bits(layout, rounding) : 0));
        build_node(b, OP_WRITE_CONTROL, reg, TYPE_VOID, modes, 0, 0);
    }
    for (uint32_t i = 0; i < op_operand_count((Op)node.op); i++) node.args[i] = build_pinned(b, node.args[i]);
    const Ref result =
        build_pinned(b, is_float(type_of(b->fn, node.args[0])) ? rebuild_node(b, &node) : to_float_in_mode(b, &node));
    for (ControlRegister reg = 0; reg < CONTROL_REGISTER_COUNT; reg++)
        if (saved[reg] != NO_REF) build_node(b, OP_WRITE_CONTROL, reg, TYPE_VOID, saved[reg], 0, 0);
    begin_next_block(b);
    return result;
}

// Only strict code can tell whether an exception was suppressed.
static Ref expand_rounded(Builder *b, Node node, X86Rounding rounding) {
    if (is_strict(b->fn)) return in_own_environment(b, node, rounding);
    if (rounding == ROUND_AS_MODE) return rebuild_node(b, &node);
    if (node.op != OP_CVT && node.op != OP_CVTU) return in_own_environment(b, node, rounding);
    const Ref whole = build_unary(b, rounding_op(rounding), node.args[0]);
    return build_cast(b, node.op == OP_CVT ? OP_CVTT : OP_CVTTU, node.type, whole);
}

static Ref in_lowest_lane(Builder *b, Node node) {
    node.type = vector_of_bytes(node.type, 16);
    for (uint32_t i = 0; i < op_operand_count((Op)node.op); i++)
        node.args[i] = build_cast(b, OP_SPLAT, node.type, node.args[i]);
    return build_extract(b, rebuild_node(b, &node), 0);
}

Ref expand_avx512(Builder *b, const Node *node) {
    const Op op = (Op)node->op;
    if (op == OP_ROUNDED) return expand_rounded(b, unrounded(node), x86_rounding(node->aux));
    if (op == OP_ACTIVE) {
        const Ref one = is_float(node->type) ? like(b, node->args[0], 1) : build_const(b, node->type, 1);
        return build_select(b, node->args[1], node->args[0], one);
    }
    if (op >= OP_CMPK && op <= OP_FIXUPIMM && node->aux & RAISES_NOTHING) {
        Node plain = *node;
        plain.aux &= IMMEDIATE_BITS;
        return expand_rounded(b, plain, ROUND_AS_MODE);
    }
    if (op == OP_CMPK) return compare_strictly(b, node->args[0], node->args[1], node->aux);
    if (op == OP_FPCLASS) return is_in_classes(b, node->args[0], node->aux);
    if (op == OP_PICK_BITS) return pick_bits(b, node->args[0], node->args[1]);
    const bool works_on_bits =
        op == OP_GETEXP || op == OP_GETMANT || op == OP_SCALEF || op == OP_RANGE || op == OP_FIXUPIMM;
    return works_on_bits && !is_vector(node->type) ? in_lowest_lane(b, *node) : avx512_expansions(b, node);
}
