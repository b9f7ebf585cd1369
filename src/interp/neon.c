// The meanings of the operations in ops/neon.def. The estimates follow the Arm manual's definitions.
#include "interp/lanes.h"
#include "ir/checksum.h"

#include <math.h>

// For 256 to 511, standing for 0.5 up to 1; gives the same range, standing for 1 up to 2.
static uint32_t reciprocal_estimate(uint32_t a) { return ((1U << 19) / (2 * a + 1) + 1) / 2; }

// Likewise for 128 to 511.
static uint32_t root_estimate(uint32_t a) {
    const uint32_t middle = a < 256 ? 2 * a + 1 : 2 * (a | 1);
    uint32_t b = 512;
    while (middle * (b + 1) * (b + 1) < 1U << 28) b++;
    return (b + 1) / 2;
}

static uint64_t carryless_product(uint64_t a, uint64_t b, uint64_t *high) {
    uint64_t low = b & 1 ? a : 0;
    *high = 0;
    for (uint32_t i = 1; i < 64; i++) {
        if (!(b >> i & 1)) continue;
        low ^= a << i;
        *high ^= a >> (64 - i);
    }
    return low;
}

static uint64_t mixed_sum(uint64_t a, uint64_t b, uint32_t bits, bool is_a_signed) {
    const uint64_t sign = UINT64_C(1) << (bits - 1), all = low_mask(bits);
    if (is_a_signed) return b > all - (a ^ sign) ? sign - 1 : a + b;
    if (b & sign) return a < (-b & all) ? 0 : a + b;
    return b > all - a ? all : a + b;
}

// Of `count` bytes, from those given on.
static uint64_t dot_product(const Value *in, Op op, uint32_t x, uint32_t y, uint32_t count) {
    int64_t sum = 0;
    for (uint32_t i = 0; i < count; i++)
        sum += (op == OP_SDOT ? signed_lane(in[0], x + i) : value_byte(in[0], x + i)) *
               (op == OP_UDOT ? value_byte(in[1], y + i) : signed_lane(in[1], y + i));
    return (uint64_t)sum;
}

// The lanes have at most 32 bits.
static uint64_t add_doubled_product(const Evaluation *e, uint32_t lane) {
    const uint32_t shift = lane_bits(e->node->type) - 1;
    const int64_t product = signed_lane(e->operands[1], lane) * signed_lane(e->operands[2], lane);
    const int64_t limit = INT64_C(1) << shift, term = e->node->op == OP_SQRDMLSH ? -product : product;
    const int64_t sum = signed_lane(e->operands[0], lane) + ((term + limit / 2) >> shift);
    return (uint64_t)(sum < -limit ? -limit : sum >= limit ? limit - 1 : sum);
}

static uint64_t integer_lane(const Evaluation *e, uint32_t lane) {
    const Op op = (Op)e->node->op;
    const uint64_t a = unsigned_lane(e->operands[0], lane);
    const uint64_t b = op_operand_count(op) > 1 ? unsigned_lane(e->operands[1], lane) : 0;
    uint64_t high = 0;
    switch (op) {
    case OP_SUQADD:
    case OP_USQADD: return mixed_sum(a, b, lane_bits(e->node->type), op == OP_SUQADD);
    case OP_PMUL:
    case OP_PMULL: return carryless_product(a, b, &high);
    case OP_CLMUL_LOW: {
        const uint64_t low =
            carryless_product(e->operands[0].words[lane & ~1U], e->operands[1].words[lane & ~1U], &high);
        return lane & 1 ? high : low;
    }
    case OP_SDOT:
    case OP_UDOT:
    case OP_USDOT: return dot_product(e->operands, op, 4 * lane, 4 * lane, 4);
    case OP_DOT_MATRIX: return dot_product(e->operands, (Op)e->node->aux, lane / 2 * 8, lane % 2 * 8, 8);
    case OP_SQRDMLAH:
    case OP_SQRDMLSH: return add_doubled_product(e, lane);
    case OP_URECPE: return a >> 31 ? reciprocal_estimate((uint32_t)a >> 23) << 23 : UINT32_MAX;
    case OP_URSQRTE: return a >> 30 ? root_estimate((uint32_t)a >> 23) << 23 : UINT32_MAX;
    default: return checksum_step((uint32_t)(a ^ (b & low_mask(8U * e->node->aux))), 8U * e->node->aux, op);
    }
}

static double float_reciprocal_estimate(double a) {
    if (a == 0 || !isfinite(a)) return 1 / a;
    int exponent = 0;
    const double fraction = frexp(fabs(a), &exponent);
    return copysign(ldexp(reciprocal_estimate((uint32_t)(fraction * 512)), -8 - exponent), a);
}

static double float_root_estimate(double a) {
    if (a <= 0 || !isfinite(a)) return 1 / sqrt(a);
    int exponent = 0;
    const double fraction = frexp(a, &exponent);
    const int is_odd = exponent & 1;
    return ldexp(root_estimate((uint32_t)(fraction * (is_odd ? 256 : 512))), -8 - (exponent + is_odd) / 2);
}

static double inverted_exponent(double a, bool is_single) {
    const int least = is_single ? -126 : -1022;
    if (isnan(a)) return a;
    const int exponent = isinf(a) ? 2 - least : fabs(a) < ldexp(1, least) ? least : ilogb(a);
    return copysign(exponent > 1 - least ? 0 : ldexp(1, 1 - exponent), a);
}

// c - a * b, rounded once to the lane's precision.
static double step(double a, double b, double c, bool is_single) {
    return is_single ? (double)fmaf((float)-a, (float)b, (float)c) : fma(-a, b, c);
}

// Passes through the result's lane, to be rounded as that is.
static double rounded_product(const Evaluation *e, uint32_t lane, double a, double b) {
    set_float_lane(e, lane, a * b);
    return float_lane(e, (Value){e->node->type, e->result}, lane);
}

static bool is_quiet_nan(Value value, uint32_t lane) {
    const uint64_t pattern = lane_bits(value.type) == 32 ? 0x7FC00000 : UINT64_C(0x7FF8) << 48;
    return (unsigned_lane(value, lane) & pattern) == pattern;
}

static double extreme_number(const Evaluation *e, uint32_t lane, double a, double b) {
    if (is_quiet_nan(e->operands[0], lane)) return b;
    if (is_quiet_nan(e->operands[1], lane)) return a;
    if (isnan(a) || isnan(b)) return NAN;
    const bool is_a_lesser = a == b ? signbit(a) != 0 : a < b;
    return is_a_lesser == (e->node->op == OP_FMINNM) ? a : b;
}

static double rounded_to_odd(double a) {
    float rounded = (float)a;
    if (isnan(a) || (double)rounded == a) return a;
    if (fabs((double)rounded) > fabs(a)) rounded = nextafterf(rounded, 0);
    uint32_t bits = 0;
    memcpy(&bits, &rounded, sizeof bits);
    bits |= 1;
    memcpy(&rounded, &bits, sizeof bits);
    return (double)rounded;
}

static double float_result(const Evaluation *e, uint32_t lane) {
    const Op op = (Op)e->node->op;
    const bool is_single = lane_bits(e->node->type) == 32;
    const double a = float_lane(e, e->operands[0], lane);
    const double b = op_operand_count(op) > 1 ? float_lane(e, e->operands[1], lane) : 0;
    const bool is_indefinite = (a == 0 && isinf(b)) || (isinf(a) && b == 0);
    switch (op) {
    case OP_FRECPE: return float_reciprocal_estimate(a);
    case OP_FRSQRTE: return float_root_estimate(a);
    case OP_FRECPX: return inverted_exponent(a, is_single);
    case OP_FRECPS: return is_indefinite ? 2 : step(a, b, 2, is_single);
    case OP_FRSQRTS:
        return is_indefinite ? 1.5 : fabs(a) < 1 ? step(a, b / 2, 1.5, is_single) : step(a / 2, b, 1.5, is_single);
    case OP_VRECPS: return is_indefinite ? 2 : 2 - rounded_product(e, lane, a, b);
    case OP_VRSQRTS: return is_indefinite ? 1.5 : (3 - rounded_product(e, lane, a, b)) / 2;
    case OP_FMULX: return is_indefinite ? copysign(2, a) * copysign(1, b) : a * b;
    case OP_FPTRUNC_ODD: return rounded_to_odd(a);
    default: return extreme_number(e, lane, a, b);
    }
}

bool evaluate_neon(const Evaluation *e) {
    const Op op = (Op)e->node->op;
    if (op < OP_SUQADD || op > OP_FPTRUNC_ODD) return false;
    for (uint32_t lane = 0; lane < lane_count(e->node->type); lane++) {
        if (op_has(op, ON_FLOATS))
            set_float_lane(e, lane, float_result(e, lane));
        else
            set_lane(e, lane, integer_lane(e, lane));
    }
    return true;
}
