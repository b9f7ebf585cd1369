// The meanings of the operations in ops/floats.def. Halves are worked on as doubles, which hold every product and
// every sum of two exactly.
#include "interp/lanes.h"

#include <float.h>
#include <math.h>

enum {
    SIGN = 0x8000,
    DEFAULT_NAN = 0x7E00,
    DOUBLE_FRACTION_BITS = 52,
    HALF_FRACTION_BITS = 10,
    BFLOAT_FRACTION_BITS = 7
};

typedef union {
    double number;
    uint64_t bits;
} Double;

static uint64_t infinity_with(uint32_t fraction) { return (SIGN - 1) & ~low_mask(fraction); }
static int least_exponent(uint32_t fraction) { return 2 - (1 << (14 - fraction)); }

// The format is the one of 16 bits with that many in its fraction. A signalling NaN stays so.
static Double widen(uint64_t bits, uint32_t fraction) {
    const uint64_t magnitude = bits & (SIGN - 1), digits = bits & low_mask(fraction);
    const int field = (int)(magnitude >> fraction);
    Double wide = {.bits = UINT64_C(0x7FF) << DOUBLE_FRACTION_BITS | digits << (DOUBLE_FRACTION_BITS - fraction)};
    if (magnitude < infinity_with(fraction))
        wide.number = ldexp((double)(digits | (uint64_t)(field > 0) << fraction),
                            least_exponent(fraction) + field - (field > 0) - (int)fraction);
    wide.bits |= (bits & SIGN) << 48;
    return wide;
}

static double whole_number(Op rounding, double number) {
    switch (rounding) {
    case OP_FLOOR: return floor(number);
    case OP_CEIL: return ceil(number);
    case OP_FTRUNC: return trunc(number);
    default: return number - remainder(number, 1);
    }
}

static uint64_t narrow(Double wide, uint32_t fraction, Op rounding) {
    const uint64_t sign = wide.bits >> 48 & SIGN, infinity = infinity_with(fraction);
    const uint64_t payload = wide.bits >> (DOUBLE_FRACTION_BITS - fraction) & low_mask(fraction);
    if (isnan(wide.number)) return sign | infinity | UINT64_C(1) << (fraction - 1) | payload;
    if (isinf(wide.number)) return sign | infinity;
    const int least = least_exponent(fraction);
    const double size = fmin(fabs(wide.number), nextafter(ldexp(1, 2 - least), 0));
    const int exponent = size < ldexp(1, least) ? least : ilogb(size);
    const double units = whole_number(rounding, copysign(ldexp(size, (int)fraction - exponent), wide.number));
    return sign | (((uint64_t)(exponent - least) << fraction) + (uint64_t)fabs(units));
}

static double half_number(uint64_t bits) { return widen(bits, HALF_FRACTION_BITS).number; }
static uint64_t nearest_half(double number) { return narrow((Double){number}, HALF_FRACTION_BITS, OP_ROUND_EVEN); }

// The operation on doubles, with a result of any scalar type.
static uint64_t on_doubles(const Evaluation *e, Op op, uint32_t aux, Type type, const Double *numbers) {
    const Value operands[] = {{TYPE_F64, &numbers[0].bits}, {TYPE_F64, &numbers[1].bits}, {TYPE_F64, &numbers[2].bits}};
    uint64_t result = 0;
    (void)evaluate(e->module, &(Node){(uint16_t)op, (uint16_t)aux, type, {0}}, operands, 0, &result);
    return result;
}

static uint64_t inverted_exponent(uint64_t a) {
    const uint64_t field = infinity_with(HALF_FRACTION_BITS);
    if (isnan(half_number(a))) return nearest_half(half_number(a));
    return (a & SIGN) | (a & field ? ~a & field : field & field << 1);
}

static uint64_t on_halves(const Evaluation *e, Op op, uint64_t a, uint64_t b, uint64_t c) {
    if (op == OP_FRECPX) return inverted_exponent(a);
    if (op == OP_FMULADD && !(e->flags & EVALUATE_FUSES))
        return on_halves(e, OP_FADD, on_halves(e, OP_FMUL, a, b, 0), c, 0);
    const Double numbers[] = {widen(a, HALF_FRACTION_BITS), widen(b, HALF_FRACTION_BITS), widen(c, HALF_FRACTION_BITS)};
    return narrow((Double){.bits = on_doubles(e, op, 0, TYPE_F64, numbers)}, HALF_FRACTION_BITS, OP_ROUND_EVEN);
}

static uint64_t reduce_in_pairs(const Evaluation *e, const uint64_t *halves, uint32_t count) {
    if (count == 1) return *halves;
    return on_halves(e, (Op)e->node->aux, reduce_in_pairs(e, halves, count / 2),
                     reduce_in_pairs(e, halves + count / 2, count / 2), 0);
}

static uint64_t operand_lane(const Evaluation *e, uint32_t operand, uint32_t lane) {
    return operand < op_operand_count((Op)e->node->op) ? unsigned_lane(e->operands[operand], lane) : 0;
}

static uint64_t short_lane(const Evaluation *e, uint32_t lane) {
    const Op inner = (Op)e->node->aux;
    const uint32_t lanes = lane_count(e->operands[0].type);
    const uint64_t a = operand_lane(e, 0, lane), b = operand_lane(e, 1, lane);
    switch (e->node->op) {
    case OP_TO_HALF: return nearest_half(float_lane(e, e->operands[0], lane));
    case OP_VCVT_TO_HALF: {
        const double number = float_lane(e, e->operands[0], lane);
        return isnan(number) ? DEFAULT_NAN : nearest_half(number);
    }
    case OP_TO_BFLOAT:
        return narrow((Double){float_lane(e, e->operands[0], lane)}, BFLOAT_FRACTION_BITS, OP_ROUND_EVEN);
    case OP_ROUND_TO_HALF: return narrow((Double){float_lane(e, e->operands[0], lane)}, HALF_FRACTION_BITS, inner);
    case OP_HALF_TO_INT: return on_doubles(e, inner, 0, TYPE_I16, (const Double[3]){{ldexp(half_number(a), (int)b)}});
    case OP_INT_TO_HALF:
        return nearest_half(ldexp(inner == OP_SITOFP ? (double)sign_extend(a, 16) : (double)a, -(int)b));
    case OP_HALF_MASK:
        return on_doubles(e, OP_FCMP, e->node->aux, TYPE_I16, (const Double[3]){{half_number(a)}, {half_number(b)}});
    case OP_HALF_PAIRWISE: return reduce_in_pairs(e, e->operands[2 * lane / lanes].words + 2 * lane % lanes, 2);
    case OP_HALF_ACROSS: return reduce_in_pairs(e, e->operands[0].words, lanes);
    default: return on_halves(e, inner, a, b, operand_lane(e, 2, lane));
    }
}

static double bfloat_lane(const Evaluation *e, uint32_t operand, uint32_t lane) {
    return widen(operand_lane(e, operand, lane), BFLOAT_FRACTION_BITS).number;
}

static double flushed(double number) { return fabs(number) < FLT_MIN ? copysign(0, number) : number; }

// What bfdot makes of a number that is `rounded` plus a much smaller `error`.
static double odd_float(double rounded, double error) {
    const uint64_t cut = low_mask(DOUBLE_FRACTION_BITS - fraction_bits(TYPE_F32));
    if (!isfinite(rounded)) return rounded;
    Double odd = {rounded};
    if (error != 0 && !(odd.bits & cut)) odd.number = nextafter(rounded, copysign(INFINITY, error));
    odd.bits = (odd.bits | ((odd.bits & cut) + cut)) & ~cut;
    return fabs(odd.number) > FLT_MAX ? copysign(INFINITY, rounded) : flushed(odd.number);
}

static double odd_sum(double a, double b) {
    const double sum = a + b;
    return odd_float(sum, fabs(a) > fabs(b) ? a - sum + b : b - sum + a);
}

static double add_two_products(const Evaluation *e, double total, uint32_t first_of_b, uint32_t first_of_c) {
    double products[2];
    for (uint32_t i = 0; i < 2; i++)
        products[i] =
            odd_float(flushed(bfloat_lane(e, 1, first_of_b + i)) * flushed(bfloat_lane(e, 2, first_of_c + i)), 0);
    return odd_sum(flushed(total), odd_sum(products[0], products[1]));
}

static double accumulated_lane(const Evaluation *e, uint32_t lane) {
    const double total = float_lane(e, e->operands[0], lane);
    const uint32_t half = e->node->aux * lane_count(e->node->type) + lane, bfloat = 2 * lane + e->node->aux;
    const uint32_t row = lane / 2 * 4, column = lane % 2 * 4;
    switch (e->node->op) {
    case OP_FMLAL: return total + half_number(operand_lane(e, 1, half)) * half_number(operand_lane(e, 2, half));
    case OP_BFMLAL: return fmaf((float)bfloat_lane(e, 1, bfloat), (float)bfloat_lane(e, 2, bfloat), (float)total);
    case OP_BFDOT: return add_two_products(e, total, 2 * lane, 2 * lane);
    default: return add_two_products(e, add_two_products(e, total, row, column), row + 2, column + 2);
    }
}

bool evaluate_halves(const Evaluation *e) {
    const Op op = (Op)e->node->op;
    if (op < OP_FROM_HALF || op > OP_BFMMLA) return false;
    for (uint32_t lane = 0; lane < lane_count(e->node->type); lane++) {
        if (op == OP_FROM_HALF)
            set_float_lane(e, lane, half_number(operand_lane(e, 0, lane)));
        else if (is_float(e->node->type))
            set_float_lane(e, lane, accumulated_lane(e, lane));
        else
            set_lane(e, lane, short_lane(e, lane));
    }
    return true;
}

uint64_t evaluate_on_shorts(const Evaluation *e, TypeTag tag, uint64_t a, uint64_t b) {
    const uint32_t fraction = tag == TAG_HALF ? HALF_FRACTION_BITS : BFLOAT_FRACTION_BITS;
    const Double numbers[3] = {widen(a, fraction), widen(b, fraction)};
    return narrow((Double){.bits = on_doubles(e, (Op)e->node->op, 0, TYPE_F64, numbers)}, fraction, OP_ROUND_EVEN);
}
