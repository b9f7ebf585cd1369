// The meanings of lane-wise operations on integers of any width.
#include "interp/exact.h"
#include "interp/lanes.h"

typedef enum {
    SIGNED = 1 << 0, // how the operands are read
    SATURATES_SIGNED = 1 << 1,
    SATURATES_UNSIGNED = 1 << 2,
    ROUNDS = 1 << 3,
    TESTS_OVERFLOW = 1 << 4, // gives whether it would saturate
    ALL_SIGNED = SIGNED | SATURATES_SIGNED,
} Trait;

// clang-format off
static const uint8_t traits[OP_COUNT] = {
    [OP_SDIV] = SIGNED, [OP_SREM] = SIGNED, [OP_ASHR] = SIGNED, [OP_ASHR_CLAMPED] = SIGNED, [OP_SMIN] = SIGNED,
    [OP_SMAX] = SIGNED, [OP_ABS] = SIGNED, [OP_SMULH] = SIGNED, [OP_CLS] = SIGNED, [OP_SEXT] = SIGNED,
    [OP_SMULL] = SIGNED, [OP_SMUL_LOW] = SIGNED, [OP_SHADD] = SIGNED, [OP_SHSUB] = SIGNED, [OP_SABD] = SIGNED,
    [OP_SSHL] = SIGNED,
    [OP_SADD_SAT] = ALL_SIGNED, [OP_SSUB_SAT] = ALL_SIGNED, [OP_NARROW_SS] = ALL_SIGNED, [OP_SQDMULH] = ALL_SIGNED,
    [OP_SQSHL] = ALL_SIGNED,
    [OP_UADD_SAT] = SATURATES_UNSIGNED, [OP_USUB_SAT] = SATURATES_UNSIGNED, [OP_NARROW_UU] = SATURATES_UNSIGNED,
    [OP_UQSHL] = SATURATES_UNSIGNED,
    [OP_NARROW_SU] = SIGNED | SATURATES_UNSIGNED, [OP_SQSHLU] = SIGNED | SATURATES_UNSIGNED,
    [OP_SRHADD] = SIGNED | ROUNDS, [OP_MULHRS] = SIGNED | ROUNDS, [OP_SRSHL] = SIGNED | ROUNDS,
    [OP_SRSHR] = SIGNED | ROUNDS,
    [OP_URHADD] = ROUNDS, [OP_URSHL] = ROUNDS, [OP_URSHR] = ROUNDS,
    [OP_SQRDMULH] = ALL_SIGNED | ROUNDS, [OP_SQRSHL] = ALL_SIGNED | ROUNDS, [OP_UQRSHL] = SATURATES_UNSIGNED | ROUNDS,
    [OP_SADD_OVERFLOW] = ALL_SIGNED | TESTS_OVERFLOW, [OP_SSUB_OVERFLOW] = ALL_SIGNED | TESTS_OVERFLOW,
    [OP_SMUL_OVERFLOW] = ALL_SIGNED | TESTS_OVERFLOW,
    [OP_UADD_OVERFLOW] = SATURATES_UNSIGNED | TESTS_OVERFLOW, [OP_UMUL_OVERFLOW] = SATURATES_UNSIGNED | TESTS_OVERFLOW,
};
// clang-format on

// The result replaces `a`.
typedef struct {
    Exact a, b, c;
    uint32_t width;
    bool rounds;
} Lanes;

// An unsigned shift count, limited to the width.
static int32_t shift_count(const Lanes *l, const Exact *count) {
    const bool is_huge = exact_is_negative(count) || exact_length(count) > 16;
    return (int32_t)(is_huge ? l->width : min_u32(count->limbs[0], l->width));
}

static void keep_low_bits(Exact *x, uint32_t bits) {
    const int32_t excess = (int32_t)(x->count * 32 - bits);
    exact_scale(exact_scale(x, excess, false), -excess, false);
}

// The high or low half of high:low, shifted left or right by the count modulo the width.
static void funnel(Lanes *l, const Exact *low, Exact *count, bool is_left) {
    Exact modulus;
    exact_divide(count, exact_from_integer(&modulus, l->width, l->width));
    const int32_t width = (int32_t)l->width, shift = (int32_t)modulus.limbs[0];
    exact_add(exact_scale(&l->a, width, false), low);
    exact_scale(&l->a, is_left ? shift - width : -shift, false);
}

static void insert_shifted(Lanes *l, int32_t count) {
    Exact mask;
    exact_from_integer(&mask, l->width, -1);
    exact_saturate(exact_scale(exact_negate(&mask), (int32_t)l->width, false), l->width, false);
    exact_scale(&mask, count, false);
    exact_scale(&l->b, count, false);
    for (uint32_t i = 0; i < mask.count; i++) l->a.limbs[i] = (l->a.limbs[i] & ~mask.limbs[i]) | l->b.limbs[i];
}

static bool shift(Lanes *l, Op op) {
    const int32_t width = (int32_t)l->width;
    switch (op) {
    case OP_SHL:
    case OP_SHL_CLAMPED:
    case OP_SQSHLU: exact_scale(&l->a, shift_count(l, &l->b), false); return true;
    case OP_LSHR:
    case OP_ASHR:
    case OP_LSHR_CLAMPED:
    case OP_ASHR_CLAMPED:
    case OP_SRSHR:
    case OP_URSHR: exact_scale(&l->a, -shift_count(l, &l->b), l->rounds); return true;
    case OP_SSHL:
    case OP_USHL:
    case OP_SRSHL:
    case OP_URSHL:
    case OP_SQSHL:
    case OP_UQSHL:
    case OP_SQRSHL:
    case OP_UQRSHL: {
        const int32_t count = (int32_t)sign_extend(l->b.limbs[0], 8);
        exact_scale(&l->a, count > width ? width : count, l->rounds);
        return true;
    }
    case OP_ROTL:
    case OP_ROTR:
        l->c = l->a;
        funnel(l, &l->c, &l->b, op == OP_ROTL);
        return true;
    case OP_FSHL:
    case OP_FSHR: funnel(l, &l->b, &l->c, op == OP_FSHL); return true;
    case OP_SHL_INSERT: insert_shifted(l, shift_count(l, &l->c)); return true;
    case OP_LSHR_INSERT: insert_shifted(l, -shift_count(l, &l->c)); return true;
    default: return false;
    }
}

// Reverses the order of groups of `size` bits.
static void reverse(Lanes *l, uint32_t size) {
    exact_from_integer(&l->b, l->width, 0);
    for (uint32_t bit = 0; bit < l->width; bit++) {
        const uint32_t to = l->width - size - bit / size * size + bit % size;
        if (to < l->width && exact_bit(&l->a, bit)) l->b.limbs[to / 32] |= UINT32_C(1) << to % 32;
    }
    l->a = l->b;
}

static bool rearrange_or_count_bits(Lanes *l, Op op) {
    uint32_t count = 0;
    switch (op) {
    case OP_BSWAP: reverse(l, 8); return true;
    case OP_BITREVERSE: reverse(l, 1); return true;
    case OP_SEXT8: keep_low_bits(&l->a, 8); return true;
    case OP_SEXT16: keep_low_bits(&l->a, 16); return true;
    case OP_CTPOP:
        for (uint32_t i = 0; i < l->a.count; i++) count += count_ones(l->a.limbs[i]);
        break;
    case OP_CTLZ: count = l->width - exact_length(&l->a); break;
    case OP_CLS: count = l->width - 1 - exact_length(&l->a); break;
    case OP_CTTZ:
        while (count < l->width && !exact_bit(&l->a, count)) count++;
        break;
    default: return false;
    }
    exact_from_integer(&l->a, l->width, count);
    return true;
}

static bool divide(Lanes *l, Op op) {
    if (!exact_length(&l->b) && !exact_is_negative(&l->b)) return false;
    exact_divide(&l->a, &l->b);
    if (traits[op] & SIGNED && exact_length(&l->a) >= l->width) return false;
    if (op == OP_SREM || op == OP_UREM) l->a = l->b;
    return true;
}

static bool calculate(Lanes *l, Op op) {
    Exact *a = &l->a;
    const Exact *b = &l->b;
    const int32_t width = (int32_t)l->width;
    switch (op) {
    case OP_TRUNC:
    case OP_ZEXT:
    case OP_SEXT:
    case OP_NARROW_SS:
    case OP_NARROW_SU:
    case OP_NARROW_UU: return true;
    case OP_ADD:
    case OP_SADD_SAT:
    case OP_UADD_SAT:
    case OP_SADD_OVERFLOW:
    case OP_UADD_OVERFLOW: exact_add(a, b); return true;
    case OP_SUB:
    case OP_SSUB_SAT:
    case OP_USUB_SAT:
    case OP_SSUB_OVERFLOW: exact_subtract(a, b); return true;
    case OP_MUL:
    case OP_SMULL:
    case OP_UMULL:
    case OP_SMUL_LOW:
    case OP_UMUL_LOW:
    case OP_SMUL_OVERFLOW:
    case OP_UMUL_OVERFLOW: exact_multiply(a, b); return true;
    case OP_SMULH:
    case OP_UMULH: exact_scale(exact_multiply(a, b), -width, false); return true;
    case OP_SQDMULH:
    case OP_SQRDMULH:
    case OP_MULHRS: exact_scale(exact_multiply(a, b), 1 - width, l->rounds); return true;
    case OP_SHADD:
    case OP_UHADD:
    case OP_SRHADD:
    case OP_URHADD: exact_scale(exact_add(a, b), -1, l->rounds); return true;
    case OP_SHSUB:
    case OP_UHSUB: exact_scale(exact_subtract(a, b), -1, false); return true;
    case OP_SABD:
    case OP_UABD:
    case OP_ABS:
        if (exact_is_negative(op == OP_ABS ? a : exact_subtract(a, b))) exact_negate(a);
        return true;
    case OP_SMIN:
    case OP_UMIN:
    case OP_SMAX:
    case OP_UMAX:
        if ((exact_compare(a, b) > 0) == (op == OP_SMIN || op == OP_UMIN)) *a = *b;
        return true;
    case OP_SDIV:
    case OP_UDIV:
    case OP_SREM:
    case OP_UREM: return divide(l, op);
    default: return shift(l, op) || rearrange_or_count_bits(l, op);
    }
}

static bool predicate_holds(uint32_t predicate, int order) {
    switch (icmp_as_signed(predicate)) {
    case ICMP_EQ: return order == 0;
    case ICMP_NE: return order != 0;
    case ICMP_SLT: return order < 0;
    case ICMP_SGE: return order >= 0;
    case ICMP_SGT: return order > 0;
    default: return order <= 0;
    }
}

static bool combine_words(const Evaluation *e) {
    const Op op = (Op)e->node->op;
    if (op != OP_AND && op != OP_OR && op != OP_XOR && op != OP_BITSELECT) return false;
    const uint64_t *a = e->operands[0].words, *b = e->operands[1].words;
    for (uint32_t i = 0, count = type_words(e->node->type); i < count; i++) {
        if (op == OP_BITSELECT)
            e->result[i] = (a[i] & b[i]) | (~a[i] & e->operands[2].words[i]);
        else
            e->result[i] = op == OP_AND ? a[i] & b[i] : op == OP_OR ? a[i] | b[i] : a[i] ^ b[i];
    }
    return true;
}

// The commonest operations, when one word holds a lane.
static bool evaluate_in_words(const Evaluation *e) {
    const Node *node = e->node;
    const uint32_t width = lane_bits(e->operands[0].type), lanes = lane_count(node->type);
    if (width > 64 || lane_bits(node->type) > 64) return false;
    const uint64_t *left = e->operands[0].words, *right = e->operands[op_operand_count((Op)node->op) > 1].words;
    const uint64_t mask = low_mask(lane_bits(node->type));
    for (uint32_t lane = 0; lane < lanes; lane++) {
        const uint64_t a = left[lane], b = right[lane];
        uint64_t result = 0;
        switch (node->op) {
        case OP_ADD: result = a + b; break;
        case OP_SUB: result = a - b; break;
        case OP_MUL: result = a * b; break;
        case OP_SHL: result = b < width ? a << b : 0; break;
        case OP_LSHR: result = b < width ? a >> b : 0; break;
        case OP_TRUNC:
        case OP_ZEXT: result = a; break;
        case OP_SEXT: result = (uint64_t)sign_extend(a, width); break;
        case OP_ICMP: {
            const uint64_t bias = (uint64_t)icmp_is_signed(node->aux) << (width - 1);
            result = predicate_holds(node->aux, ((a ^ bias) > (b ^ bias)) - ((a ^ bias) < (b ^ bias)));
            break;
        }
        default: return false;
        }
        e->result[lane] = result & mask;
    }
    return true;
}

static bool evaluate_exactly(const Evaluation *e, uint32_t lane) {
    const Op op = (Op)e->node->op;
    const Type type = e->node->type;
    const uint32_t count = op_operand_count(op), width = lane_bits(e->operands[0].type);
    const bool compares = op == OP_ICMP || op == OP_ICMP_MASK;
    const bool is_signed = compares ? icmp_is_signed(e->node->aux) : traits[op] & SIGNED;
    Lanes l;
    l.width = max_u32(width, lane_bits(type));
    l.rounds = traits[op] & ROUNDS;
    Exact *const inputs[] = {&l.a, &l.b, &l.c};
    for (uint32_t i = 0; i < COUNT_OF(inputs); i++) {
        Value input = lane_value(e->operands[min_u32(i, count - 1)], lane);
        if (op == OP_SMUL_LOW || op == OP_UMUL_LOW) input.type = narrowed(input.type);
        const uint64_t low = input.words[0] & low_mask(lane_bits(input.type));
        if (lane_bits(input.type) < 64) input.words = &low;
        exact_from_lane(inputs[i], l.width, input, is_signed);
    }
    if (compares)
        exact_from_integer(&l.a, l.width, -(int64_t)predicate_holds(e->node->aux, exact_compare(&l.a, &l.b)));
    else if (!calculate(&l, op))
        return false;
    const bool saturates_signed = traits[op] & SATURATES_SIGNED;
    if (traits[op] & TESTS_OVERFLOW)
        exact_from_integer(&l.a, l.width, exact_saturate(&l.a, width, saturates_signed));
    else if (traits[op] & (SATURATES_SIGNED | SATURATES_UNSIGNED))
        exact_saturate(&l.a, lane_bits(type), saturates_signed);
    exact_to_lane(&l.a, type, e->result + (size_t)lane * lane_words(type));
    return true;
}

bool evaluate_integer_lanes(const Evaluation *e) {
    if (combine_words(e) || evaluate_in_words(e)) return true;
    for (uint32_t lane = 0; lane < lane_count(e->node->type); lane++)
        if (!evaluate_exactly(e, lane)) return false;
    return true;
}
