// Runs ARMv7's rewrite rules, and holds their helpers.
#include "target/armv7/arch.h"

#include "ir/float_environment.h"
#include "ir/known_bits.h"
#include "legalize/pairs.h"
#include "legalize/parts.h"
#include "target/neon/lower.h"

static Ref call_helper(Builder *b, const char *name, Type result, Ref argument) {
    return build_library_call(b, name, result, &argument, 1);
}

// Does a scalar operation in the one lane of a vector.
static Ref in_vector(Builder *b, const Node *scalar) {
    const Node node = *scalar;
    const Type type = vector_type(node.type, 1), operand_type = vector_type(type_of(b->fn, node.args[0]), 1);
    Ref operands[3] = {0};
    for (uint32_t i = 0; i < op_operand_count(node.op); i++)
        operands[i] = build_cast(b, OP_BITCAST, operand_type, node.args[i]);
    return build_cast(b, OP_BITCAST, node.type,
                      build_node(b, node.op, node.aux, type, operands[0], operands[1], operands[2]));
}

// A shift instruction reads the low byte of its count, so that a small negative count shifts everything out.
static Ref shift_by_byte(Builder *b, Op op, Ref x, Ref count) {
    return build_binary(b, (Op)(op - OP_SHL + OP_SHL_CLAMPED), x, build_with_const(b, OP_AND, count, 0xFF));
}

static Ref shift_pair(Builder *b, uint32_t op, Ref value, Ref count) {
    const Halves x = split_value(b, value);
    const bool is_left = op == OP_SHL;
    const Ref source = is_left ? x.low : x.high, excess = build_with_const(b, OP_ADD, count, (uint64_t)-32);
    const Ref kept = shift_by_byte(b, is_left ? OP_SHL : OP_LSHR, is_left ? x.high : x.low, count);
    const Ref crossing = shift_by_byte(b, is_left ? OP_LSHR : OP_SHL, source,
                                       build_binary(b, OP_SUB, build_const(b, TYPE_I32, 32), count));
    const Ref near = build_binary(b, OP_OR, kept, crossing), far = shift_by_byte(b, (Op)op, source, excess);
    const Ref receiver = op == OP_ASHR
                             ? build_select(b, build_icmp(b, ICMP_SLT, count, build_const(b, TYPE_I32, 32)), near, far)
                             : build_binary(b, OP_OR, near, far);
    const Ref giver = shift_by_byte(b, (Op)op, source, count);
    return join_halves(b, TYPE_I64, is_left ? giver : receiver, is_left ? receiver : giver);
}

// A node has one result, so the two words travel as a vector.
static Ref atomic_pair(Builder *b, const Node *atomic) {
    Node node = *atomic;
    node.type = vector_type(TYPE_I32, 2);
    for (uint32_t i = 1; i < op_operand_count(node.op); i++)
        node.args[i] = build_cast(b, OP_BITCAST, node.type, node.args[i]);
    return build_cast(b, OP_BITCAST, TYPE_I64, builder_emit(b, &node));
}

static Ref store_atomic_pair(Builder *b, Ref address, Ref value, uint32_t access) {
    return build_node(b, OP_ATOMIC_UPDATE, access | RMW_EXCHANGE << ACCESS_UPDATE_SHIFT, TYPE_I64, address, value, 0);
}

static Ref build_pairwise(Builder *b, uint32_t op, Ref x, Ref y) {
    return build_node(b, OP_PAIRWISE, op, type_of(b->fn, x), x, y, 0);
}

// The pairwise instructions take only D registers.
static Ref pairwise_by_halves(Builder *b, uint32_t op, Ref x, Ref y) {
    const Halves left = split_value(b, x), right = split_value(b, y);
    const Ref low = build_pairwise(b, op, left.low, left.high);
    return build_concat(b, low, build_pairwise(b, op, right.low, right.high));
}

// For pairwise and reduce.
static bool has_pairwise(const Function *fn, const Node *node) {
    const Type type = type_of(fn, node->args[0]);
    const uint32_t op = node->aux;
    if (lane_bits(type) == 64 || !is_power_of_two(lane_count(type)) || (is_float(type) && !may_flush(fn, node)))
        return false;
    return op == OP_ADD || (op >= OP_SMIN && op <= OP_UMAX) || op == OP_FADD || op == OP_FMINIMUM || op == OP_FMAXIMUM;
}

// Each step halves the lanes that count; the others are junk.
static Ref reduce_by_pairs(Builder *b, uint32_t op, Ref x) {
    if (armv7_is_quad(type_of(b->fn, x))) {
        const Halves halves = split_value(b, x);
        x = build_binary(b, (Op)op, halves.low, halves.high);
    }
    const Type type = type_of(b->fn, x);
    x = build_cast(b, OP_VIEW, vector_of_bytes(type, 8), x);
    for (uint32_t lanes = lane_count(type); lanes > 1; lanes /= 2) x = build_pairwise(b, op, x, x);
    return build_node(b, OP_EXTRACT, 0, is_float(type) ? TYPE_F32 : TYPE_I32, x, build_const(b, TYPE_I32, 0), 0);
}

// Combines the words of a vector of 4, 8 or 16 bytes with a bitwise operation.
static Ref combine_words(Builder *b, Op op, Ref x) {
    x = build_cast(b, OP_BITCAST, vector_of_bytes(TYPE_I32, type_bytes(type_of(b->fn, x))), x);
    if (armv7_is_quad(type_of(b->fn, x))) {
        const Halves halves = split_value(b, x);
        x = build_binary(b, op, halves.low, halves.high);
    }
    const Ref first = build_extract(b, x, 0);
    return lane_count(type_of(b->fn, x)) == 1 ? first : build_binary(b, op, first, build_extract(b, x, 1));
}

// Within a word, a core instruction shifts for free.
static Ref combine_lanes(Builder *b, uint32_t op, Ref x) {
    const uint32_t bits = lane_bits(type_of(b->fn, x));
    Ref word = combine_words(b, (Op)op, x);
    for (uint32_t distance = 16; distance >= bits; distance /= 2)
        word = build_binary(b, (Op)op, word, build_with_const(b, OP_LSHR, word, distance));
    return build_with_const(b, OP_AND, word, low_mask(bits));
}

// A mask of 64-bit lanes, from one of their words: `op` of each word and its neighbour.
static Ref with_other_word(Builder *b, Op op, Type type, Ref words) {
    static const int32_t swapped[] = {1, 0, 3, 2};
    const Ref others = build_shuffle(b, words, NO_REF, swapped, lane_count(type) * 2);
    return build_cast(b, OP_BITCAST, type, build_binary(b, op, words, others));
}

static bool has_rearranged_operand(const Function *fn, const Node *node) {
    for (uint32_t i = 0; i < op_operand_count(node->op); i++) {
        const Op op = op_of(fn, node->args[i]);
        if ((op >= OP_SHUFFLE && op <= OP_SPLAT_LANE) || op == OP_SPLAT || op == OP_BUILD || op == OP_CONST)
            return true;
    }
    return false;
}

static Ref half_at_source(Builder *b, Ref x, uint32_t lane) {
    const Node node = *node_at(b->fn, x);
    if (node.op == OP_SPLAT_LANE) return build_slice(b, node.args[0], node.args[1], 1);
    if (node.op != OP_SHUFFLE || shuffle_mask(b->fn, &node)[lane] < 0) return build_slice(b, x, lane, 1);
    const uint32_t source = (uint32_t)shuffle_mask(b->fn, &node)[lane],
                   first = lane_count(type_of(b->fn, node.args[0]));
    return source < first ? build_slice(b, node.args[0], source, 1) : build_slice(b, node.args[1], source - first, 1);
}

static Ref by_halves(Builder *b, const Node *whole) {
    const Node node = *whole;
    Halves operands[3] = {0};
    for (uint32_t i = 0; i < op_operand_count(node.op); i++)
        operands[i] = (Halves){half_at_source(b, node.args[i], 0), half_at_source(b, node.args[i], 1)};
    const Type half = type_of(b->fn, operands[0].low);
    const Ref low = build_node(b, node.op, node.aux, half, operands[0].low, operands[1].low, operands[2].low);
    return build_concat(b, low,
                        build_node(b, node.op, node.aux, half, operands[0].high, operands[1].high, operands[2].high));
}

// Exchanges the bits of the mask with those `distance` below them.
static Ref swap_bits(Builder *b, Ref x, uint64_t distance, uint64_t mask) {
    const Ref raised = build_with_const(b, OP_SHL, x, distance), lowered = build_with_const(b, OP_LSHR, x, distance);
    return build_ternary(b, OP_BITSELECT, build_const(b, type_of(b->fn, x), mask), raised, lowered);
}

// The node without those flushes of its operands that NEON does anyway; NO_REF if there are none.
static Ref without_flushes(Builder *b, const Node *original) {
    Node node = *original;
    for (uint32_t i = 0; i < op_operand_count(node.op); i++)
        if (op_of(b->fn, node.args[i]) == OP_FLUSH) node.args[i] = arg_of(b->fn, node.args[i], 0);
    return memcmp(&node, original, sizeof node) ? b->transform(b, &node) : NO_REF;
}

static Ref bits_of(Builder *b, Ref x) { return build_cast(b, OP_BITCAST, as_integer(type_of(b->fn, x)), x); }

static Ref is_number(Builder *b, Ref x) {
    return build_node(b, OP_FCMP_MASK, FCMP_OEQ, as_integer(type_of(b->fn, x)), x, x, 0);
}

static Ref both_numbers(Builder *b, Ref x, Ref y) {
    const Ref first = is_number(b, x);
    return build_binary(b, OP_AND, first, is_number(b, y));
}

// A denormal and a zero compare alike with themselves, and with a normal number.
static bool denormals_matter(const Function *fn, const Node *compare) {
    const Node *bound = node_at(fn, compare->args[1]);
    const bool is_normal = bound->op == OP_CONST && (const_bits(bound) & INT32_MAX) >> fraction_bits(TYPE_F32);
    return !is_normal && compare->args[0] != compare->args[1];
}

// A signalling NaN then raises nothing, which only strict code can tell.
static bool finds_nans_by_bits(const Function *fn, const Node *compare) {
    const bool tests_nans =
        compare->aux == FCMP_ORD || (compare->aux == FCMP_UNO && compare->args[0] == compare->args[1]);
    return tests_nans && lane_count(compare->type) == 2 && !is_strict(fn);
}

static Ref room_below_infinity(Builder *b, Ref x) {
    const Ref magnitude = build_with_const(b, OP_AND, bits_of(b, x), INT64_MAX);
    return build_binary(b, OP_SUB, build_const(b, type_of(b->fn, magnitude), UINT64_C(0x7FF) << 52), magnitude);
}

// Integers in the order of the floats, and one for both zeros.
static Ref ordinal(Builder *b, Ref x) {
    if (op_of(b->fn, x) == OP_FABS) return bits_of(b, x);
    const Ref sign = build_with_const(b, OP_ASHR, bits_of(b, x), 31);
    return build_binary(b, OP_SUB, build_binary(b, OP_XOR, bits_of(b, build_unary(b, OP_FABS, x)), sign), sign);
}

// A lane mask: x is below y, where -0 is below 0. The bits of two negative floats are in the opposite order.
static Ref precedes(Builder *b, Ref x, Ref y) {
    const Ref left = bits_of(b, x), right = bits_of(b, y);
    const Ref are_negative = build_with_const(b, OP_ASHR, build_binary(b, OP_AND, left, right), 31);
    return build_binary(b, OP_XOR, build_node(b, OP_ICMP_MASK, ICMP_SLT, type_of(b->fn, left), left, right, 0),
                        are_negative);
}

// `numbers`, but for the lanes in which NEON's own instruction gives a NaN.
static Ref with_neon_nans(Builder *b, const Node *node, Ref numbers) {
    const Ref flushed = builder_emit(b, node);
    return build_ternary(b, OP_BLEND, is_number(b, flushed), numbers, flushed);
}

#include "target/armv7/lower.rules.inc"

Ref armv7_split(Builder *b, const Node *node) {
    const Ref result = split(b, node);
    return result ? result : neon_split(b, node);
}

Ref armv7_lower(Builder *b, const Node *node) {
    if (node->op == OP_ICMP_MASK && lane_bits(node->type) < 64) return NO_REF; // `ne` may become vtst
    if (node->op == OP_FCMP_MASK && lane_bits(node->type) == 64 && !finds_nans_by_bits(b->fn, node) &&
        armv7_is_native(b->target, b->fn, node))
        return NO_REF;
    const Ref result = lower(b, node);
    return result ? result : neon_lower(b, node);
}
