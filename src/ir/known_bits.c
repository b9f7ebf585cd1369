// Looks a few nodes up for bits that must be zero or copies of the sign.
// Only what the machine really computes counts: nothing is assumed of a shift whose count may be too large.
#include "ir/known_bits.h"

#include "ir/constant.h"

enum { MAX_DEPTH = 5 };

static uint64_t zeros_at(const Function *fn, Ref ref, uint32_t depth);
static uint32_t signs_at(const Function *fn, Ref ref, uint32_t depth);

// How many low bits can hold a one.
static uint32_t active_bits(uint64_t zeros, uint32_t bits) { return 64 - leading_zeros(~zeros & low_mask(bits)); }

static uint32_t operand_active_bits(const Function *fn, const Node *node, uint32_t index, uint32_t depth) {
    const uint32_t bits = lane_bits(type_of(fn, node->args[index]));
    return bits > 64 ? bits : active_bits(zeros_at(fn, node->args[index], depth), bits);
}

// The range of a shift's counts, if they are constant and all in range.
static bool has_known_counts(const Function *fn, const Node *shift, ConstRange *counts) {
    if (!is_constant(fn, shift->args[1])) return false;
    *counts = const_range(fn, shift->args[1]);
    return counts->least >= 0 && counts->greatest < lane_bits(shift->type);
}

// Bit i is set if lanes of the result may come from operand i; 0 unless the node only picks among lanes.
static uint32_t picked_operands(const Function *fn, const Node *node) {
    switch (node->op) {
    case OP_SLICE:
    case OP_SPLAT_LANE: return 1;
    case OP_CONCAT:
    case OP_SMIN:
    case OP_SMAX:
    case OP_UMIN:
    case OP_UMAX: return 3;
    case OP_SELECT:
    case OP_BLEND: return 6;
    case OP_SHUFFLE: {
        const int32_t *mask = shuffle_mask(fn, node);
        uint32_t picked = 0;
        for (uint32_t i = 0; i < lane_count(node->type); i++) {
            if (mask[i] == MASK_UNDEF) return 0;
            if (mask[i] >= 0) picked |= (uint32_t)mask[i] < lane_count(type_of(fn, node->args[0])) ? 1 : 2;
        }
        return picked;
    }
    default: return 0;
    }
}

static uint64_t zeros_of_sum_or_product(const Function *fn, const Node *node, uint32_t depth) {
    const uint32_t bits = lane_bits(type_of(fn, node->args[0]));
    const uint64_t y = zeros_at(fn, node->args[1], depth);
    if (node->op == OP_ADD && !y) return 0;
    const uint64_t x = zeros_at(fn, node->args[0], depth);
    const uint32_t x_top = active_bits(x, bits), y_top = active_bits(y, bits);
    const uint32_t x_low = trailing_zeros(~x), y_low = trailing_zeros(~y);
    if (node->op == OP_ADD) return ~low_mask(max_u32(x_top, y_top) + 1) | low_mask(min_u32(x_low, y_low));
    return ~low_mask(x_top + y_top) | low_mask(x_low + y_low);
}

static uint64_t zeros_of_shift(const Function *fn, const Node *node, uint32_t depth) {
    ConstRange counts;
    if (!has_known_counts(fn, node, &counts)) return 0;
    const uint32_t bits = lane_bits(node->type), least = (uint32_t)counts.least;
    const uint64_t ones = ~zeros_at(fn, node->args[0], depth) & low_mask(bits);
    const bool is_uniform = counts.least == counts.greatest;
    if (node->op == OP_SHL) return is_uniform ? ~(ones << least) : low_mask(least);
    if (node->op == OP_ASHR && ones >> (bits - 1)) return 0;
    return is_uniform ? ~(ones >> least) : ~low_mask(active_bits(~(ones >> least), bits));
}

static uint64_t zeros_of_bitcast(const Function *fn, const Node *node, uint32_t depth) {
    const Node *from = node_at(fn, node->args[0]);
    if (lane_bits(node->type) % lane_bits(from->type) || type_bits(from->type) < type_bits(node->type)) return 0;
    return repeat_bits(zeros_at(fn, node->args[0], depth), lane_bits(from->type));
}

// May set bits above the lane's width.
static uint64_t zeros_of_node(const Function *fn, const Node *node, uint32_t depth) {
    const Ref x = node->args[0], y = node->args[1];
    const uint32_t bits = lane_bits(node->type);
    switch (node->op) {
    case OP_LOAD8: return ~low_mask(8);
    case OP_LOAD16: return ~low_mask(16);
    case OP_AND: return zeros_at(fn, x, depth) | zeros_at(fn, y, depth);
    case OP_OR:
    case OP_XOR: {
        const uint64_t zeros = zeros_at(fn, y, depth);
        return zeros ? zeros & zeros_at(fn, x, depth) : 0;
    }
    case OP_ADD:
    case OP_MUL:
    case OP_UMULL: return zeros_of_sum_or_product(fn, node, depth);
    case OP_SHL:
    case OP_LSHR:
    case OP_ASHR: return zeros_of_shift(fn, node, depth);
    case OP_ZEXT:
    case OP_EXTRACT: return zeros_at(fn, x, depth) | ~low_mask(lane_bits(type_of(fn, x)));
    case OP_REDUCE: return ~low_mask(lane_bits(type_of(fn, x)));
    case OP_TRUNC:
    case OP_SPLAT: return zeros_at(fn, x, depth);
    case OP_SEXT: return (uint64_t)sign_extend(zeros_at(fn, x, depth), lane_bits(type_of(fn, x)));
    case OP_BITCAST:
    case OP_VIEW: return zeros_of_bitcast(fn, node, depth);
    case OP_UDIV:
    case OP_USUB_SAT:
    case OP_LSHR_CLAMPED: return ~low_mask(operand_active_bits(fn, node, 0, depth));
    case OP_UREM:
    case OP_UMIN:
        return ~low_mask(min_u32(operand_active_bits(fn, node, 0, depth), operand_active_bits(fn, node, 1, depth)));
    case OP_SMAX:
        return is_constant(fn, y) && const_range(fn, y).least >= 0
                   ? ~low_mask(min_u32(bits - 1, max_u32(operand_active_bits(fn, node, 0, depth),
                                                         operand_active_bits(fn, node, 1, depth))))
                   : zeros_at(fn, x, depth) & zeros_at(fn, y, depth);
    case OP_SMIN: {
        const uint32_t x_top = operand_active_bits(fn, node, 0, depth), y_top = operand_active_bits(fn, node, 1, depth);
        return max_u32(x_top, y_top) < bits ? ~low_mask(min_u32(x_top, y_top)) : 0;
    }
    case OP_UABD:
    case OP_UHADD:
    case OP_URHADD:
        return ~low_mask(max_u32(operand_active_bits(fn, node, 0, depth), operand_active_bits(fn, node, 1, depth)));
    case OP_UADD_PAIRS: return ~low_mask(operand_active_bits(fn, node, 0, depth) + 1);
    case OP_SAD_OCTETS: return ~low_mask(11);
    case OP_CTLZ:
    case OP_CTTZ: return node->aux & NOT_ZERO ? 0 : ~low_mask(floor_log2(bits) + 1);
    case OP_CTPOP:
    case OP_CLS: return ~low_mask(floor_log2(bits) + 1);
    case OP_SIGN_BITS: return ~low_mask(lane_count(type_of(fn, x)));
    default: break;
    }
    const uint32_t picked = picked_operands(fn, node);
    uint64_t zeros = picked ? UINT64_MAX : 0;
    for (uint32_t i = 0; i < 3 && zeros; i++)
        if (picked >> i & 1) zeros &= zeros_at(fn, node->args[i], depth);
    return zeros;
}

static uint64_t zeros_at(const Function *fn, Ref ref, uint32_t depth) {
    const Node *node = node_at(fn, ref);
    const uint32_t bits = lane_bits(node->type);
    if (bits > 64) return 0;
    if (node->op == OP_CONST) return ~const_bits(node) & low_mask(bits);
    if (node->op == OP_CONST_DATA) {
        uint64_t ones = 0;
        for (uint32_t i = 0; i < lane_count(node->type); i++) ones |= const_lane(fn, ref, i);
        return ~ones & low_mask(bits);
    }
    return depth < MAX_DEPTH ? zeros_of_node(fn, node, depth + 1) & low_mask(bits) : 0;
}

static uint32_t signs_of_number(int64_t value, uint32_t bits) {
    return leading_zeros((uint64_t)(value < 0 ? ~value : value)) - (64 - bits);
}

static uint32_t signs_less(uint32_t signs, uint32_t lost) { return signs > lost ? signs - lost : 1; }

static uint32_t fewest_signs(const Function *fn, const Node *node, uint32_t operands, uint32_t depth) {
    uint32_t signs = operands ? lane_bits(node->type) : 1;
    for (uint32_t i = 3; i-- && signs > 1;)
        if (operands >> i & 1) signs = min_u32(signs, signs_at(fn, node->args[i], depth));
    return signs;
}

// smin and smax, one inside the other, hold a value between their constants.
static uint32_t signs_of_clamp(const Function *fn, const Node *node, uint32_t depth) {
    const Node *inner = node_at(fn, node->args[0]);
    if (inner->op != (node->op == OP_SMIN ? OP_SMAX : OP_SMIN)) return fewest_signs(fn, node, 3, depth);
    return min_u32(signs_at(fn, node->args[1], depth), signs_at(fn, inner->args[1], depth));
}

static uint32_t signs_of_node(const Function *fn, const Node *node, uint32_t depth) {
    const Ref x = node->args[0];
    const uint32_t bits = lane_bits(node->type);
    ConstRange counts;
    switch (node->op) {
    case OP_ICMP_MASK:
    case OP_HALF_MASK:
    case OP_FCMP_MASK: return bits;
    case OP_SEXT: return signs_at(fn, x, depth) + bits - lane_bits(type_of(fn, x));
    case OP_ZEXT: return bits - lane_bits(type_of(fn, x));
    case OP_SEXT8: return bits - 7;
    case OP_SEXT16: return bits - 15;
    case OP_TRUNC:
    case OP_NARROW_SS:
    case OP_SPLAT: return signs_less(signs_at(fn, x, depth), lane_bits(type_of(fn, x)) - bits);
    case OP_ASHR:
        return has_known_counts(fn, node, &counts) ? min_u32(bits, signs_at(fn, x, depth) + (uint32_t)counts.least) : 1;
    case OP_SHL:
        return has_known_counts(fn, node, &counts) ? signs_less(signs_at(fn, x, depth), (uint32_t)counts.greatest) : 1;
    case OP_AND:
    case OP_OR:
    case OP_XOR: return fewest_signs(fn, node, 3, depth);
    case OP_BITSELECT: return fewest_signs(fn, node, 7, depth);
    case OP_SMIN:
    case OP_SMAX: return signs_of_clamp(fn, node, depth);
    case OP_ADD: return signs_less(fewest_signs(fn, node, 3, depth), 1);
    case OP_SUB:
        if (is_const_equal(fn, x, 0) && operand_active_bits(fn, node, 1, depth) <= 1) return bits;
        return signs_less(fewest_signs(fn, node, 3, depth), 1);
    case OP_MUL: return signs_less(signs_at(fn, x, depth) + signs_at(fn, node->args[1], depth), bits + 1);
    case OP_BITCAST:
    case OP_VIEW: {
        const Type from = type_of(fn, x);
        if (type_bits(from) < type_bits(node->type) || lane_bits(from) % bits) return 1;
        const uint32_t signs = signs_at(fn, x, depth);
        return lane_bits(from) == bits ? signs : signs == lane_bits(from) ? bits : 1;
    }
    default: return fewest_signs(fn, node, picked_operands(fn, node), depth);
    }
}

static uint32_t signs_at(const Function *fn, Ref ref, uint32_t depth) {
    const Node *node = node_at(fn, ref);
    const uint32_t bits = lane_bits(node->type);
    if (is_constant(fn, ref) && bits <= 64) {
        const ConstRange range = const_range(fn, ref);
        return min_u32(signs_of_number(range.least, bits), signs_of_number(range.greatest, bits));
    }
    const uint32_t signs = depth < MAX_DEPTH ? signs_of_node(fn, node, depth + 1) : 1;
    if (signs == bits || bits > 64 || depth > 1) return signs;
    return max_u32(signs, bits - active_bits(zeros_at(fn, ref, depth), bits));
}

uint64_t known_zeros(const Function *fn, Ref ref) { return zeros_at(fn, ref, 0); }
uint32_t known_sign_bits(const Function *fn, Ref ref) { return signs_at(fn, ref, 0); }

bool known_unsigned_within(const Function *fn, Ref ref, uint32_t bits) {
    const Node *node = node_at(fn, ref);
    if (lane_bits(node->type) <= bits) return true;
    if (lane_bits(node->type) > 64) return node->op == OP_ZEXT && lane_bits(type_of(fn, node->args[0])) <= bits;
    return active_bits(known_zeros(fn, ref), lane_bits(node->type)) <= bits;
}

bool known_signed_within(const Function *fn, Ref ref, uint32_t bits) {
    return known_sign_bits(fn, ref) + bits > lane_bits(type_of(fn, ref));
}

bool is_extended(const Function *fn, Ref ref, Op extension, uint32_t bits) {
    const Node *node = node_at(fn, ref);
    if (is_constant(fn, ref))
        return extension == OP_ZEXT ? known_unsigned_within(fn, ref, bits) : known_signed_within(fn, ref, bits);
    if (node->op != OP_ZEXT && node->op != OP_SEXT) return false;
    const uint32_t from = lane_bits(type_of(fn, node->args[0]));
    return node->op == extension ? from <= bits : node->op == OP_ZEXT && from < bits;
}
