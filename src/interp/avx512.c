// The meanings of the operations in ops/avx512.def.
#include "ir/avx512.h"

#include "interp/exact.h"
#include "interp/lanes.h"
#include "ir/float_environment.h"

#include <fenv.h>
#include <math.h>

static uint64_t ternary_logic(const Evaluation *e, uint32_t lane) {
    uint64_t result = 0;
    for (uint32_t row = 0; row < 8; row++) {
        uint64_t matches = e->node->aux >> row & 1 ? UINT64_MAX : 0;
        for (uint32_t i = 0; i < 3; i++)
            matches &= unsigned_lane(e->operands[i], lane) ^ (row & 4 >> i ? 0 : UINT64_MAX);
        result |= matches;
    }
    return result;
}

static uint64_t conflicts(Value x, uint32_t lane) {
    uint64_t result = 0;
    for (uint32_t i = 0; i < lane; i++) result |= (uint64_t)(unsigned_lane(x, i) == unsigned_lane(x, lane)) << i;
    return result;
}

// In each 64 bits, two sums are for a's low dword and two for its high one. Each starts one byte further into b.
static uint64_t sum_of_block_differences(const Evaluation *e, uint32_t lane) {
    uint64_t sum = 0;
    for (uint32_t i = 0; i < 4; i++) {
        const uint32_t place = lane / 4 % 2 * 8 + lane % 4 + i, dword = (uint32_t)e->node->aux >> place / 4 * 2 & 3;
        const uint32_t x = value_byte(e->operands[0], lane / 2 * 4 + i);
        const uint32_t y = value_byte(e->operands[1], lane / 8 * 16 + dword * 4 + place % 4);
        sum += max_u32(x, y) - min_u32(x, y);
    }
    return sum;
}

// Of the 64 bits around a byte, the eight from the one that the byte of `positions` names.
static uint64_t bits_at(Value bits, Value positions, uint32_t byte) {
    const uint32_t first = value_byte(positions, byte), start = byte / 8 * 8;
    const uint32_t low = value_byte(bits, start + first / 8 % 8), high = value_byte(bits, start + (first / 8 + 1) % 8);
    return (high << 8 | low) >> first % 8;
}

static uint64_t add_products(const Evaluation *e, uint32_t lane) {
    const Op op = (Op)e->node->op;
    const Value *in = e->operands;
    const uint32_t count = 32 / lane_bits(in[1].type);
    int64_t sum = signed_lane(in[0], lane);
    for (uint32_t i = lane * count; i < (lane + 1) * count; i++)
        sum += (count == 4 ? (int64_t)unsigned_lane(in[1], i) : signed_lane(in[1], i)) * signed_lane(in[2], i);
    if (op == OP_DPBUSD || op == OP_DPWSSD) return (uint64_t)sum;
    return (uint64_t)(sum < INT32_MIN ? INT32_MIN : sum > INT32_MAX ? INT32_MAX : sum);
}

static uint64_t add_52_bits(const Evaluation *e, uint32_t lane) {
    enum { WIDTH = 52 };
    Exact factors[2];
    for (uint32_t i = 0; i < 2; i++)
        exact_from_integer(&factors[i], 64, (int64_t)(unsigned_lane(e->operands[i + 1], lane) & low_mask(WIDTH)));
    exact_multiply(&factors[0], &factors[1]);
    uint64_t half;
    exact_to_lane(exact_scale(&factors[0], e->node->op == OP_MADD52_HIGH ? -WIDTH : 0, false), TYPE_I64, &half);
    return unsigned_lane(e->operands[0], lane) + (half & low_mask(WIDTH));
}

static uint64_t permute(const Evaluation *e, uint32_t lane) {
    const uint64_t index = unsigned_lane(e->operands[1], lane), count = lane_count(e->operands[0].type);
    return unsigned_lane(e->operands[e->node->op == OP_PERMUTE_TWO && index & count ? 2 : 0],
                         (uint32_t)(index % count));
}

static uint64_t decompress(const Value *in, uint32_t lane) {
    uint32_t taken = 0;
    for (uint32_t i = 0; i < lane; i++) taken += unsigned_lane(in[1], i) != 0;
    return unsigned_lane(in[1], lane) ? unsigned_lane(in[0], taken) : unsigned_lane(in[2], lane);
}

static uint64_t to_unsigned(const Evaluation *e, uint32_t lane) {
    const double number = float_lane(e, e->operands[0], lane);
    const double whole = e->node->op == OP_CVTU ? nearbyint(number) : trunc(number);
    return whole >= 0 && whole < ldexp(1, (int)lane_bits(e->node->type)) ? (uint64_t)whole : UINT64_MAX;
}

static uint32_t classes_of(const Evaluation *e, Value x, uint32_t lane) {
    const double number = float_lane(e, x, lane);
    const uint64_t bits = unsigned_lane(x, lane), magnitude = bits & low_mask(lane_bits(x.type) - 1);
    const bool is_negative = bits != magnitude;
    if (isnan(number)) return bits >> (fraction_bits(x.type) - 1) & 1 ? CLASS_QUIET_NAN : CLASS_SIGNALLING_NAN;
    if (isinf(number)) return is_negative ? CLASS_MINUS_INFINITY : CLASS_PLUS_INFINITY;
    if (!magnitude) return is_negative ? CLASS_MINUS_ZERO : CLASS_PLUS_ZERO;
    return (is_negative ? CLASS_FINITE_NEGATIVE : 0U) | (magnitude >> fraction_bits(x.type) ? 0U : CLASS_DENORMAL);
}

static uint64_t compare(const Evaluation *e, uint32_t lane) {
    const double a = float_lane(e, e->operands[0], lane), b = float_lane(e, e->operands[1], lane);
    const uint32_t outcome = a == b ? FCMP_OEQ : a > b ? FCMP_OGT : a < b ? FCMP_OLT : FCMP_UNO;
    return (cmpp_predicate(e->node->aux) & outcome) != 0;
}

static uint64_t fix_up(const Evaluation *e, uint32_t lane) {
    const Type type = e->node->type;
    const double number = float_lane(e, e->operands[1], lane);
    FixupClass found = number == 0   ? FIXUP_ZERO
                       : number == 1 ? FIXUP_ONE
                       : number < 0  ? FIXUP_NEGATIVE
                                     : FIXUP_POSITIVE;
    if (isinf(number)) found = number < 0 ? FIXUP_MINUS_INFINITY : FIXUP_PLUS_INFINITY;
    if (isnan(number))
        found = classes_of(e, e->operands[1], lane) == CLASS_QUIET_NAN ? FIXUP_QUIET_NAN : FIXUP_SIGNALLING_NAN;
    const uint32_t response = unsigned_lane(e->operands[2], lane) >> 4 * found & 15;
    const uint64_t source = unsigned_lane(e->operands[1], lane), constant = fixup_constant(type, response);
    if (response == FIXUP_KEEPS) return unsigned_lane(e->operands[0], lane);
    if (response == FIXUP_COPIES || response == FIXUP_QUIETS) return constant | source;
    return constant | (response == FIXUP_SIGNS_INFINITY ? source & ~low_mask(lane_bits(type) - 1) : 0);
}

static double mantissa(double a, uint32_t control) {
    if (isnan(a) || (a < 0 && control & MANTISSA_REFUSES_NEGATIVES)) return NAN;
    double result = 1;
    if (a != 0 && !isinf(a)) {
        const int exponent = ilogb(a);
        result = ldexp(fabs(a), -exponent);
        const bool halves[] = {[FROM_1_TO_2] = false,
                               [FROM_HALF_TO_2] = exponent % 2 != 0,
                               [FROM_HALF_TO_1] = true,
                               [FROM_THREE_QUARTERS] = result >= 1.5};
        if (halves[control % COUNT_OF(halves)]) result /= 2;
    }
    return control & MANTISSA_DROPS_SIGN ? result : copysign(result, a);
}

static double scale(const Evaluation *e, uint32_t lane, double a, double b) {
    const double limit = lane_bits(e->node->type) == 32 ? 400 : 4000; // past which every result is the same
    if (isfinite(b)) return ldexp(a, (int)fmax(-limit, fmin(floor(b), limit)));
    return classes_of(e, e->operands[0], lane) == CLASS_QUIET_NAN ? exp2(b) : a * exp2(b);
}

static double range(const Evaluation *e, uint32_t lane, double a, double b) {
    const uint32_t control = e->node->aux;
    if ((classes_of(e, e->operands[0], lane) | classes_of(e, e->operands[1], lane)) & CLASS_SIGNALLING_NAN)
        return a + b;
    const double x = control & RANGE_BY_MAGNITUDE ? fabs(a) : a, y = control & RANGE_BY_MAGNITUDE ? fabs(b) : b;
    const bool a_is_less = x == y ? signbit(a) != 0 : x < y;
    const double chosen = isnan(b) || (!isnan(a) && a_is_less == !(control & RANGE_GREATER)) ? a : b;
    const double signs[] = {[SIGN_OF_FIRST] = a, [SIGN_OF_CHOSEN] = chosen, [SIGN_CLEARED] = 1, [SIGN_SET] = -1};
    return copysign(chosen, signs[control / 4 % COUNT_OF(signs)]);
}

static double round_to_scale(double a, uint32_t control) {
    static double (*const directions[])(double) = {nearbyint, floor, ceil, trunc, nearbyint};
    const int places = (int)(control >> 4 & 15);
    return fabs(a) >= 0x1p52 ? a : ldexp(directions[x86_rounding(control)](ldexp(a, places)), -places);
}

static bool evaluate_rounded(const Evaluation *e, const Node *node, const Value *operands, X86Rounding rounding,
                             uint64_t *result) {
    static const int modes[] = {FE_TONEAREST, FE_DOWNWARD, FE_UPWARD, FE_TOWARDZERO};
    const int before = fegetround();
    if (rounding != ROUND_AS_MODE) fesetround(modes[rounding]);
    const bool has_meaning = evaluate(e->module, node, operands, e->flags, result);
    fesetround(before);
    return has_meaning;
}

static void reduce_to_scale(const Evaluation *e, uint32_t lane, double a) {
    if (isinf(a)) return;
    set_float_lane(e, lane, round_to_scale(a, e->node->aux));
    const uint64_t rounded = e->result[lane];
    const Type type = lane_type(e->node->type);
    const Value operands[] = {lane_value(e->operands[0], lane), {type, &rounded}};
    evaluate_rounded(e, &(Node){.op = OP_FSUB, .type = type}, operands, x86_rounding(e->node->aux), &e->result[lane]);
}

static bool evaluate_number(const Evaluation *e, uint32_t lane) {
    if (!is_float(e->node->type) || !op_has((Op)e->node->op, ON_FLOATS)) return false;
    const double a = float_lane(e, e->operands[0], lane);
    double number;
    switch (e->node->op) {
    case OP_RCP14: number = 1 / a; break;
    case OP_RSQRT14: number = 1 / (lane_bits(e->node->type) == 32 ? sqrtf((float)a) : sqrt(a)); break;
    case OP_GETEXP: number = logb(a); break;
    case OP_GETMANT: number = mantissa(a, e->node->aux); break;
    case OP_SCALEF: number = scale(e, lane, a, float_lane(e, e->operands[1], lane)); break;
    case OP_RANGE: number = range(e, lane, a, float_lane(e, e->operands[1], lane)); break;
    case OP_RNDSCALE: number = round_to_scale(a, e->node->aux); break;
    case OP_REDUCE_SCALE: reduce_to_scale(e, lane, a); return true;
    default: return false;
    }
    set_float_lane(e, lane, number);
    return true;
}

static bool evaluate_lane(const Evaluation *e, uint32_t lane) {
    const Value *in = e->operands;
    uint64_t bits;
    switch (e->node->op) {
    case OP_TERNLOG: bits = ternary_logic(e, lane); break;
    case OP_CONFLICT: bits = conflicts(in[0], lane); break;
    case OP_DBPSADBW: bits = sum_of_block_differences(e, lane); break;
    case OP_MULTISHIFT: bits = bits_at(in[1], in[0], lane); break;
    case OP_PICK_BITS: bits = bits_at(in[0], in[1], lane); break;
    case OP_DPBUSD:
    case OP_DPBUSDS:
    case OP_DPWSSD:
    case OP_DPWSSDS: bits = add_products(e, lane); break;
    case OP_MADD52_LOW:
    case OP_MADD52_HIGH: bits = add_52_bits(e, lane); break;
    case OP_PERMUTE_ONE:
    case OP_PERMUTE_TWO: bits = permute(e, lane); break;
    case OP_DECOMPRESS: bits = decompress(in, lane); break;
    case OP_CVTTU:
    case OP_CVTU: bits = to_unsigned(e, lane); break;
    case OP_FPCLASS: bits = (classes_of(e, in[0], lane) & e->node->aux) != 0; break;
    case OP_CMPK: bits = compare(e, lane); break;
    case OP_FIXUPIMM: bits = fix_up(e, lane); break;
    case OP_ACTIVE: bits = unsigned_lane(in[0], lane); break;
    default: return evaluate_number(e, lane);
    }
    set_lane(e, lane, bits);
    return true;
}

bool evaluate_avx512(const Evaluation *e) {
    if (e->node->op == OP_ROUNDED) {
        const Node inner = unrounded(e->node);
        return evaluate_rounded(e, &inner, e->operands, x86_rounding(e->node->aux), e->result);
    }
    for (uint32_t lane = 0; lane < lane_count(e->node->type); lane++)
        if (!evaluate_lane(e, lane)) return false;
    return true;
}
