// The helpers of the rules for vectors.
#include "target/power/select.h"

static Arg number(Selector *s, Type type, int64_t value) {
    return power_constant(s, value == -1 ? POWER_BYTES : vector_of_bytes(type, 16), (uint64_t)value);
}

// Only the low bits of a count matter, so a splat of bytes serves every lane size, and the smallest is cheapest.
static Arg shift_count(Selector *s, uint64_t count) {
    const uint32_t count_bits = floor_log2(lane_bits(root_type(s)));
    return power_constant(s, POWER_BYTES, (uint64_t)sign_extend(count, count_bits));
}

static Arg mask_value(Selector *s, Ref compare, bool is_inverted) {
    const PowerMask mask = power_lane_mask(s, compare);
    return mask.is_inverted == is_inverted ? mask.mask : EMIT(s, PPC_XXLNOR, POWER_BYTES, mask.mask, mask.mask);
}

static Arg masked(Selector *s, Ref x, Ref compare) {
    const PowerMask mask = power_lane_mask(s, compare);
    return EMIT(s, mask.is_inverted ? PPC_XXLANDC : PPC_XXLAND, POWER_BYTES, arg_value(x), mask.mask);
}

static Arg blend_by_compare(Selector *s, Ref compare, Ref x, Ref y) {
    const PowerMask mask = power_lane_mask(s, compare);
    return EMIT(s, PPC_XXSEL, POWER_BYTES, arg_value(mask.is_inverted ? x : y), arg_value(mask.is_inverted ? y : x),
                mask.mask);
}

// Whether the low half of each lane is the upper half of that lane of something else at hand.
static bool is_upper_half(const Function *fn, Ref ref) {
    const Node *node = node_at(fn, ref);
    if (node->op != OP_LSHR && node->op != OP_ASHR && node->op != OP_ROTL) return is_constant(fn, ref);
    return is_const_equal(fn, node->args[1], lane_bits(node->type) / 2);
}

// A constant's low halves are repeated in its upper ones, so that it may also serve the product of the low halves.
static Arg upper_half_source(Selector *s, Ref ref) {
    if (!is_constant(s->fn, ref)) return arg_value(arg_of(s->fn, ref, 0));
    const Type type = type_of(s->fn, ref);
    const uint32_t half = lane_bits(type) / 2;
    uint64_t lanes[8];
    for (uint32_t i = 0; i < lane_count(type); i++) lanes[i] = repeat_bits(const_lane(s->fn, ref, i), half);
    return arg_value(build_const_words(s->constants, type, lanes));
}

// A vector of up to eight bytes, as one of the doublewords of a register.
typedef struct {
    Arg source;
    bool is_upper;
} Half;

static Half half_of(const Selector *s, Ref ref) {
    const PowerBytes bytes = power_locate(s, ref, 0, type_bytes(type_of(s->fn, ref)));
    return bytes.first % 8 ? (Half){arg_value(ref), false} : (Half){bytes.source, bytes.first == 8};
}

static Arg merged(Selector *s, Type type, Arg upper, Half lower) {
    static const uint16_t opcodes[2][2] = {{PPC_VMRGL, PPC_VMRGH}, {PPC_XXMRGLW, PPC_XXMRGHW}};
    return EMIT(s, opcodes[lane_bits(type) == 32][lower.is_upper], type, upper, lower.source);
}

static Arg doubled_lanes(Selector *s, Ref x) {
    const Type type = type_of(s->fn, x);
    if (op_of(s->fn, x) == OP_CONST)
        return power_constant(s, vector_of_bytes(as_integer(type), 16), const_bits(node_at(s->fn, x)));
    const Half half = half_of(s, x);
    return merged(s, type, half.source, half);
}

static Arg zero_extended(Selector *s, Ref x) { return merged(s, type_of(s->fn, x), power_zeros(s), half_of(s, x)); }

static Arg sign_extended(Selector *s, Ref x) {
    const Half half = half_of(s, x);
    return EMIT(s, half.is_upper ? PPC_VUPKHS : PPC_VUPKLS, type_of(s->fn, x), half.source);
}

static bool dies_here(const Selector *s, Ref ref) {
    return !is_constant(s->fn, ref) && select_use_count(s, ref) == 1 && !select_is_loop_invariant(s, ref);
}

#include "target/power/select_vector.rules.inc"
