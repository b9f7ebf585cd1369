// The meanings of lane-wise operations on floats, and of conversions to and from them. A float is worked on as
// a double, which is wide enough that rounding twice does no harm.
#include "interp/exact.h"
#include "interp/lanes.h"

#include <float.h>
#include <math.h>

enum { DOUBLE_MANTISSA_BITS = 53 };

static double flushed(const Evaluation *e, Type type, double number) {
    const bool flushes = e->flags & EVALUATE_FLUSHES_DENORMALS && is_vector(type) && lane_kind(type) == LANE_F32;
    return flushes && fabs(number) < FLT_MIN ? copysign(0, number) : number;
}

double float_lane(const Evaluation *e, Value value, uint32_t lane) {
    const union {
        uint32_t bits;
        float number;
    } narrow = {(uint32_t)value.words[lane]};
    const union {
        uint64_t bits;
        double number;
    } wide = {value.words[lane]};
    return lane_kind(value.type) == LANE_F64 ? wide.number : flushed(e, value.type, narrow.number);
}

void set_float_lane(const Evaluation *e, uint32_t lane, double number) {
    const union {
        float number;
        uint32_t bits;
    } narrow = {(float)flushed(e, e->node->type, number)};
    const union {
        double number;
        uint64_t bits;
    } wide = {number};
    e->result[lane] = lane_kind(e->node->type) == LANE_F64 ? wide.bits : narrow.bits;
}

// Rounds toward zero and saturates; a NaN gives 0.
static void convert_to_integer(const Evaluation *e, uint32_t lane, double number, bool is_signed) {
    const Type type = e->node->type;
    const uint32_t width = max_u32(lane_bits(type), 64);
    int exponent = (int)width + 2;
    const double fraction = isinf(number) ? 0.5 : frexp(isnan(number) ? 0 : fabs(number), &exponent);
    if (exponent > (int)width + 2) exponent = (int)width + 2;
    Exact x;
    exact_from_integer(&x, width, (int64_t)ldexp(fraction, DOUBLE_MANTISSA_BITS));
    exact_scale(&x, exponent - DOUBLE_MANTISSA_BITS, false);
    exact_saturate(number < 0 ? exact_negate(&x) : &x, lane_bits(type), is_signed);
    exact_to_lane(&x, type, e->result + (size_t)lane * lane_words(type));
}

static double convert_from_integer(Value integer, bool is_signed, bool to_double) {
    const uint32_t width = max_u32(lane_bits(integer.type), 64);
    Exact x;
    const bool is_negative = exact_is_negative(exact_from_lane(&x, width, integer, is_signed));
    if (is_negative) exact_negate(&x);
    // The bits that do not fit in a word only matter as one sticky bit.
    const uint32_t dropped = max_u32(exact_length(&x), 64) - 64;
    uint64_t top = 0, sticky = 0;
    for (uint32_t bit = 0; bit < dropped; bit++) sticky |= exact_bit(&x, bit);
    exact_to_lane(exact_scale(&x, -(int32_t)dropped, false), TYPE_I64, &top);
    // The sign goes on before the rounding, which may have a direction.
    top |= sticky;
    const uint32_t halved = (uint32_t)(top >> 63);
    const int64_t rest = (int64_t)(top >> halved | (top & halved)) * (is_negative ? -1 : 1);
    return ldexp(to_double ? (double)rest : (double)(float)rest, (int)(dropped + halved));
}

// Of two numbers, with -0 below 0.
static double least_or_greatest(double a, double b, bool wants_least) {
    const bool a_is_less = a == b ? signbit(a) != 0 : a < b;
    return a_is_less == wants_least ? a : b;
}

static double multiply_add(const Evaluation *e, double a, double b, double c) {
    const Type type = e->node->type;
    const bool fuses = e->node->op == OP_FMA || e->flags & EVALUATE_FUSES;
    if (lane_kind(type) == LANE_F64) return fuses ? fma(a, b, c) : a * b + c;
    if (!fuses) return (float)flushed(e, type, a * b) + c;
    // Flushing comes before rounding, so it takes a result that only rounds up to the least normal number.
    const double rounded = fmaf((float)a, (float)b, (float)c), error = fma(a, b, c - rounded);
    const bool was_denormal = fabs(rounded) == FLT_MIN && (rounded < 0 ? error > 0 : error < 0);
    return was_denormal ? nextafter(rounded, 0) : rounded;
}

static bool calculate(const Evaluation *e, double a, double b, double c, double *result) {
    const Op op = (Op)e->node->op;
    switch (op) {
    case OP_FADD: *result = a + b; return true;
    case OP_FSUB: *result = a - b; return true;
    case OP_FMUL: *result = a * b; return true;
    case OP_FDIV: *result = a / b; return true;
    case OP_FREM: *result = fmod(a, b); return true;
    case OP_FSQRT: *result = sqrt(a); return true;
    case OP_FMA:
    case OP_FMULADD: *result = multiply_add(e, a, b, c); return true;
    case OP_FMINNUM:
    case OP_FMAXNUM: *result = least_or_greatest(isnan(a) ? b : a, isnan(b) ? a : b, op == OP_FMINNUM); return true;
    case OP_FMINIMUM:
    case OP_FMAXIMUM: *result = isunordered(a, b) ? a + b : least_or_greatest(a, b, op == OP_FMINIMUM); return true;
    case OP_FLOOR: *result = floor(a); return true;
    case OP_CEIL: *result = ceil(a); return true;
    case OP_FTRUNC: *result = trunc(a); return true;
    case OP_ROUND_EVEN: *result = isfinite(a) ? copysign(a - remainder(a, 1), a) : a; return true;
    case OP_RINT:
    case OP_NEARBYINT: *result = nearbyint(a); return true;
    case OP_ROUND_AWAY: *result = round(a); return true;
    case OP_FPTRUNC:
    case OP_FPEXT: *result = a; return true;
    default: return false;
    }
}

static uint32_t outcome(double a, double b) {
    if (a == b) return FCMP_OEQ;
    if (a > b) return FCMP_OGT;
    return a < b ? FCMP_OLT : FCMP_UNO;
}

bool evaluate_float_lane(const Evaluation *e, uint32_t lane) {
    const Op op = (Op)e->node->op;
    const uint32_t last = op_operand_count(op) - 1;
    const Value first = e->operands[0], second = e->operands[min_u32(1, last)];
    if (op == OP_SITOFP || op == OP_UITOFP) {
        set_float_lane(e, lane,
                       convert_from_integer(lane_value(first, lane), op == OP_SITOFP, lane_bits(e->node->type) == 64));
        return true;
    }
    if (!is_float(first.type)) return false;
    const uint64_t sign = UINT64_C(1) << (lane_bits(first.type) - 1), a_bits = first.words[lane],
                   b_bits = second.words[lane];
    const double a = float_lane(e, first, lane), b = float_lane(e, second, lane);
    double result = 0;
    switch (op) {
    case OP_FNEG: set_lane(e, lane, a_bits ^ sign); return true;
    case OP_FABS: set_lane(e, lane, a_bits & ~sign); return true;
    case OP_COPYSIGN: set_lane(e, lane, (a_bits & ~sign) | (b_bits & sign)); return true;
    case OP_FLUSH:
        set_lane(e, lane, (a_bits & ~sign) >> fraction_bits(first.type) ? a_bits : a_bits & sign);
        return true;
    case OP_FLESSER: set_lane(e, lane, a < b ? a_bits : b_bits); return true;
    case OP_FGREATER: set_lane(e, lane, a > b ? a_bits : b_bits); return true;
    case OP_FCMP:
    case OP_FCMPS:
    case OP_FCMP_MASK: set_lane(e, lane, e->node->aux & outcome(a, b) ? UINT64_MAX : 0); return true;
    case OP_FPTOSI:
    case OP_FPTOSI_SAT: convert_to_integer(e, lane, a, true); return true;
    case OP_FPTOUI:
    case OP_FPTOUI_SAT: convert_to_integer(e, lane, a, false); return true;
    default:
        if (!calculate(e, a, b, float_lane(e, e->operands[last], lane), &result)) return false;
        set_float_lane(e, lane, result);
        return true;
    }
}
