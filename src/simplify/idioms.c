// The helpers of idioms.rules.
#include "simplify/idioms.h"

#include "ir/known_bits.h"
#include "ir/native.h"
#include "simplify/division.h"

enum { MAX_GATHERED_LANES = 64, UNIFORM_DEPTH = 5 };

static int64_t signed_least(uint32_t bits) { return (int64_t)~low_mask(bits - 1); }
static int64_t signed_greatest(uint32_t bits) { return (int64_t)low_mask(bits - 1); }

static bool are_extended(const Function *fn, Ref x, Ref y, Op extension, uint32_t bits) {
    return is_extended(fn, x, extension, bits) && is_extended(fn, y, extension, bits);
}

static bool is_free_to_truncate(const Function *fn, Ref ref, uint32_t bits) {
    return is_constant(fn, ref) || is_extended(fn, ref, OP_ZEXT, bits) || is_extended(fn, ref, OP_SEXT, bits);
}

// Whether all its lanes are equal. A compiler of shaders computes even what they share in every lane.
static bool is_uniform(const Function *fn, Ref ref, uint32_t depth) {
    const Node *node = node_at(fn, ref);
    if (!is_vector(node->type)) return true;
    switch (node->op) {
    case OP_CONST:
    case OP_SPLAT:
    case OP_SPLAT_LANE: return true;
    case OP_ADD:
    case OP_SUB:
    case OP_MUL:
    case OP_AND:
    case OP_OR:
    case OP_XOR:
    case OP_SHL:
    case OP_LSHR:
    case OP_ASHR:
    case OP_SEXT:
    case OP_ZEXT:
    case OP_TRUNC:
    case OP_ICMP:
    case OP_SELECT: break;
    default: return false;
    }
    for (uint32_t i = 0; depth && i < op_operand_count((Op)node->op); i++)
        if (!is_uniform(fn, node->args[i], depth - 1)) return false;
    return depth;
}

// Whether the target has the operation from a 16-byte vector to one of `bytes`.
static bool has_native_on_register(Builder *b, Op op, uint32_t bytes, Type result_lane, Type operand_lane) {
    return has_native(b, op, 0, vector_of_bytes(result_lane, bytes), vector_of_bytes(operand_lane, 16));
}

static bool has_high_product(Builder *b) { return has_native_on_register(b, OP_UMULH, 16, TYPE_I16, TYPE_I16); }

// Saturates to the lanes of `type`, halving the width at each step. Only the last step can change the signedness.
static Ref saturated(Builder *b, Op last_step, Type type, Ref x) {
    while (type_of(b->fn, x) != type) {
        const Type half = narrowed(type_of(b->fn, x));
        x = build_cast(b, half == type || last_step == OP_NARROW_UU ? last_step : OP_NARROW_SS, half, x);
    }
    return x;
}

// Whether the node is lanes `first`, `first + 2` and so on of its operands, all of them.
static bool takes_alternate_lanes(const Function *fn, Ref ref, int32_t first) {
    const Node *node = node_at(fn, ref);
    const uint32_t inputs = op_of(fn, node->args[1]) == OP_UNDEF ? 1 : 2;
    if (inputs == 2 && type_of(fn, node->args[0]) != type_of(fn, node->args[1])) return false;
    if (lane_count(node->type) * 2 != lane_count(type_of(fn, node->args[0])) * inputs) return false;
    const int32_t *mask = shuffle_mask(fn, node);
    for (uint32_t i = 0; i < lane_count(node->type); i++)
        if (mask[i] != first + 2 * (int32_t)i) return false;
    return true;
}

static bool are_even_and_odd(const Function *fn, Ref even, Ref odd) {
    return has_plain_lanes(type_of(fn, even)) && takes_alternate_lanes(fn, even, 0) &&
           takes_alternate_lanes(fn, odd, 1);
}

// The vector whose alternate lanes a shuffle takes.
static Ref whole_input(Builder *b, Ref shuffle) {
    const Ref x = arg_of(b->fn, shuffle, 0), y = arg_of(b->fn, shuffle, 1);
    return op_of(b->fn, y) == OP_UNDEF ? x : build_concat(b, x, y);
}

// Whether the first `count` lanes of `moved` are the next `count` of `vector`.
static bool is_upper_part(const Function *fn, Ref moved, Ref vector, uint32_t count) {
    const Node *node = node_at(fn, moved);
    if (node->args[0] != vector || lane_count(type_of(fn, vector)) < 2 * count) return false;
    if (node->op == OP_SPLAT_LANE) return count == 1 && node->args[1] == 1;
    if (node->op != OP_SHUFFLE) return false;
    for (uint32_t i = 0; i < count; i++)
        if (shuffle_mask(fn, node)[i] != (int32_t)(count + i)) return false;
    return true;
}

// Lane 0 of a pyramid of shuffles, each step of which combines the upper half with the lower, is a reduction.
static Ref reduction_of_pyramid(Builder *b, Ref vector) {
    const Function *fn = b->fn;
    const Op op = op_of(fn, vector);
    uint32_t count = 1;
    for (; op_of(fn, vector) == op; count *= 2) {
        const Ref x = arg_of(fn, vector, 0), y = arg_of(fn, vector, 1);
        if (!is_upper_part(fn, y, x, count) && !is_upper_part(fn, x, y, count)) break;
        vector = x < y ? x : y;
    }
    if (count == 1) return NO_REF;
    return build_node(b, OP_REDUCE, op, lane_type(type_of(fn, vector)), build_slice(b, vector, 0, count), 0, 0);
}

// A chain of inserts that starts from a constant, or from nothing, gathers into one node.
static Ref gathered_insert(Builder *b, Ref vector, Ref scalar, uint64_t lane) {
    const Node node = *node_at(b->fn, vector);
    Ref scalars[MAX_GATHERED_LANES];
    for (uint32_t i = 0; i < lane_count(node.type); i++)
        scalars[i] = node.op == OP_UNDEF ? build_undef(b, lane_type(node.type)) : build_extract(b, vector, i);
    scalars[lane] = scalar;
    return build_vector(b, node.type, scalars);
}

static bool is_one_scalar(const Function *fn, const Node *build) {
    const List scalars = node_list(fn, build);
    for (uint32_t i = 1; i < scalars.count; i++)
        if (scalars.items[i] != scalars.items[0]) return false;
    return scalars.count > 1;
}

static Ref splat_of_first(Builder *b, const Node *build) {
    return build_node(b, OP_SPLAT, 0, build->type, node_list(b->fn, build).items[0], 0, 0);
}

// A narrow lane of a built vector lies in one of its scalars, so the others need not be inserted. Gives NO_REF if there
// are no others.
static Ref splat_of_field(Builder *b, Type type, Ref build, uint32_t lane) {
    const Type built = type_of(b->fn, build);
    const List scalars = node_list(b->fn, node_at(b->fn, build));
    if (scalars.count == 1) return NO_REF;
    const uint32_t fields = lane_bits(built) / lane_bits(type);
    const Ref scalar = scalars.items[lane / fields], one = build_vector(b, vector_type(built, 1), &scalar);
    return build_node(b, OP_SPLAT_LANE, 0, type, build_cast(b, OP_BITCAST, vector_type(type, fields), one),
                      lane % fields, 0);
}

static bool has_two_wide_halves(const Builder *b, Ref vector) {
    const Type type = type_of(b->fn, vector);
    return type_bytes(type) > b->target->vector_bytes && is_power_of_two(lane_count(type));
}

static Ref combine_halves(Builder *b, Op op, Ref vector) {
    const uint32_t lanes = lane_count(type_of(b->fn, vector)) / 2;
    const Ref low = build_slice(b, vector, 0, lanes);
    return build_binary(b, op, low, build_slice(b, vector, lanes, lanes));
}

// Whether all the bits of the vector x are those of y, or with ICMP_NE whether any differs.
static Ref compare_as_vectors(Builder *b, IntPredicate predicate, Ref x, Ref y) {
    const Function *fn = b->fn;
    Type lanes = as_integer(type_of(fn, x));
    if (lane_kind(lanes) == LANE_I1) {
        const Ref differences = build_binary(b, OP_XOR, x, build_cast(b, OP_BITCAST, lanes, y));
        const Ref differs = build_node(b, OP_REDUCE, OP_OR, TYPE_I1, differences, 0, 0);
        return build_with_const(b, OP_XOR, differs, predicate == ICMP_EQ);
    }
    const bool is_mask = op_of(fn, x) == OP_SEXT && lane_bits(type_of(fn, arg_of(fn, x, 0))) == 1;
    if (!is_mask && type_bits(lanes) % 32 == 0) lanes = vector_of_bytes(TYPE_I32, type_bytes(lanes));
    if (!has_plain_lanes(lanes) || lane_count(lanes) > MAX_LANES) return NO_REF;
    const Ref left = build_cast(b, OP_BITCAST, lanes, x), right = build_cast(b, OP_BITCAST, lanes, y);
    const IntPredicate asked = !is_mask                       ? predicate
                               : is_const_equal(fn, right, 0) ? ICMP_NE
                                                              : ICMP_EQ; // of the mask itself
    const Ref answers = build_icmp(b, asked, left, right);
    const Ref answer = build_node(b, OP_REDUCE, asked == ICMP_EQ ? OP_AND : OP_OR, TYPE_I1, answers, 0, 0);
    return build_with_const(b, OP_XOR, answer, asked != predicate);
}

static Ref low_lanes_as_integer(Builder *b, Type type, Ref x) {
    return build_cast(b, OP_BITCAST, type, build_slice(b, x, 0, type_bits(type) / lane_bits(type_of(b->fn, x))));
}

// Lanes of vectors that are all converted alike can be converted together.
static Ref convert_as_vector(Builder *b, const Node *build) {
    const Function *fn = b->fn;
    const List scalars = node_list(fn, build);
    const Node first = *node_at(fn, scalars.items[0]);
    if (op_typing((Op)first.op) != TYPING_CAST || op_operand_count((Op)first.op) != 1 ||
        scalars.count > MAX_GATHERED_LANES)
        return NO_REF;
    const Type from = type_of(fn, first.args[0]);
    Ref lanes[MAX_GATHERED_LANES];
    for (uint32_t i = 0; i < scalars.count; i++) {
        lanes[i] = arg_of(fn, scalars.items[i], 0);
        if (op_of(fn, scalars.items[i]) != first.op || op_of(fn, lanes[i]) != OP_EXTRACT ||
            type_of(fn, lanes[i]) != from)
            return NO_REF;
    }
    return build_cast(b, (Op)first.op, build->type, build_vector(b, vector_type(from, scalars.count), lanes));
}

// Factors of 0 and 1 are a mask. Powers of two are shifts, which is a gain where lanes are too wide to multiply.
static Ref multiply_by_simple_lanes(Builder *b, Ref x, Ref factors) {
    const Type type = type_of(b->fn, x);
    if (known_unsigned_within(b->fn, factors, 1))
        return build_binary(b, OP_AND, x, build_binary(b, OP_SUB, build_const(b, type, 0), factors));
    if (lane_bits(type) != 64 || !is_const_equal(b->fn, build_unary(b, OP_CTPOP, factors), 1)) return NO_REF;
    return build_binary(b, OP_SHL, x, build_unary(b, OP_CTTZ, factors));
}

static uint64_t exponent_bias(Type type) { return low_mask(lane_bits(type) - fraction_bits(type) - 2); }

// A denormal counts as zero, as it does to NEON on ARMv7.
static bool is_nonzero_float(Type type, uint64_t bits) {
    return (bits & low_mask(lane_bits(type) - 1)) >> fraction_bits(type);
}

// Whether a float's bits are those of a positive power of two whose reciprocal is normal too.
static bool has_exact_reciprocal(Type type, uint64_t bits) {
    const uint64_t exponent = bits >> fraction_bits(type);
    return !(bits & low_mask(fraction_bits(type))) && exponent > 0 && exponent < 2 * exponent_bias(type);
}

static uint64_t reciprocal_bits(Type type, uint64_t bits) {
    return (2 * exponent_bias(type) << fraction_bits(type)) - bits;
}

// A NEON shift by constants that all go one way, and stay within the lane.
static Ref shift_one_way(Builder *b, Ref x, Ref counts, Op right_shift) {
    const Type type = type_of(b->fn, x);
    const Ref low_bytes = build_cast(b, OP_SEXT, type, build_cast(b, OP_TRUNC, with_lane(type, TYPE_I8), counts));
    const ConstRange range = const_range(b->fn, low_bytes);
    if (range.least >= 0 && range.greatest < lane_bits(type)) return build_binary(b, OP_SHL, x, low_bytes);
    if (right_shift == OP_NONE || range.greatest > 0 || -range.least >= lane_bits(type)) return NO_REF;
    return build_binary(b, right_shift, x, build_binary(b, OP_SUB, build_const(b, type, 0), low_bytes));
}

static Ref low_halves(Builder *b, Ref x, Ref y) { return build_shuffle(b, x, y, (const int32_t[]){0, 1, 4, 5}, 4); }

#include "simplify/idioms.rules.inc"

Ref find_idiom(Builder *b, const Node *node) {
    const Ref result = scalar_and_vector_idioms(b, node);
    return result != NO_REF ? result : vector_idioms(b, node);
}
