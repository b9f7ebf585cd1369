// Computes operations on constants, puts constants second, and applies fold.rules.
#include "simplify/fold.h"

#include "interp/evaluate.h"
#include "ir/float_environment.h"
#include "ir/known_bits.h"
#include "ir/lane_map.h"
#include "simplify/shuffles.h"

static bool is_known(const Function *fn, Ref ref) { return is_constant(fn, ref) || op_of(fn, ref) == OP_UNDEF; }

// Follows the legalizer's convention too, in which a narrow lane travels as an i32.
static Ref scalar_as_extracted(Builder *b, Ref scalar, Type vector, Type result) {
    if (type_of(b->fn, scalar) == result && result == lane_type(vector)) return scalar;
    return build_cast(b, OP_ZEXT, result, build_cast(b, OP_TRUNC, lane_type(vector), scalar));
}

static Ref lane_of_build(Builder *b, Ref vector, uint64_t lane, Type result) {
    const Ref scalar = node_list(b->fn, node_at(b->fn, vector)).items[lane];
    return scalar_as_extracted(b, scalar, type_of(b->fn, vector), result);
}

static bool has_only_bits(const Function *fn, Ref ref, uint64_t bits) {
    return ((known_zeros(fn, ref) | bits) & low_mask(lane_bits(type_of(fn, ref)))) ==
           low_mask(lane_bits(type_of(fn, ref)));
}

static bool is_lane_mask(const Function *fn, Ref ref) {
    return known_sign_bits(fn, ref) == lane_bits(type_of(fn, ref));
}

#include "simplify/fold.rules.inc"

// The operand as the interpreter wants it: a scalar bound for a lane has that lane's type.
static Value known_value(Builder *b, const Node *node, Ref operand, bool is_lane) {
    const Type type = type_of(b->fn, operand);
    uint64_t *words = ARENA_NEW(b->fn->arena, uint64_t, type_words(type));
    const_to_words(b->fn, operand, words);
    if (!is_lane || type == lane_type(node->type)) return (Value){type, words};
    words[0] &= low_mask(lane_bits(node->type));
    return (Value){lane_type(node->type), words};
}

// A lane-wise operation on splats is computed for one lane, however many there are.
static Ref fold_splats(Builder *b, const Node *node) {
    uint64_t words[COUNT_OF(node->args)], result = 0;
    Value operands[COUNT_OF(node->args)];
    for (uint32_t i = 0; i < op_operand_count((Op)node->op); i++) {
        const Node *operand = node_at(b->fn, node->args[i]);
        words[i] = const_bits(operand);
        operands[i] = (Value){vector_type(operand->type, 1), &words[i]};
    }
    Node lane = *node;
    lane.type = vector_type(node->type, 1);
    return evaluate(b->fn->module, &lane, operands, 0, &result) ? build_const(b, node->type, result) : NO_REF;
}

static Ref fold_constants(Builder *b, const Node *node) {
    const Function *fn = b->fn;
    const uint32_t count = op_operand_count((Op)node->op);
    const List list = node_list(fn, node);
    bool has_constant = false, has_only_splats = true;
    for (uint32_t i = 0; i < count + list.count; i++) {
        const Ref operand = i < count ? node->args[i] : list.items[i - count];
        if (!is_known(fn, operand)) return NO_REF;
        has_constant |= is_constant(fn, operand);
        has_only_splats &= op_of(fn, operand) == OP_CONST;
    }
    if (op_has((Op)node->op, READS_MODE)) return NO_REF;
    // Whether fmuladd rounds twice is the target's choice, so it waits for its expansion.
    const Op op = (Op)(node->op == OP_HALF_TERNARY ? node->aux : node->op);
    if (!has_constant || op == OP_FMULADD || op == OP_PROMOTED) return NO_REF;
    if (has_only_splats && is_vector(node->type) && op_is_lanewise((Op)node->op) && lane_bits(node->type) <= 64)
        return fold_splats(b, node);

    Value *operands = ARENA_NEW(fn->arena, Value, count + list.count);
    for (uint32_t i = 0; i < count + list.count; i++) {
        const bool is_lane = node->op == OP_SPLAT || node->op == OP_BUILD || (node->op == OP_INSERT && i == 1);
        operands[i] = known_value(b, node, i < count ? node->args[i] : list.items[i - count], is_lane);
    }
    Node exact = *node;
    if (node->op == OP_EXTRACT || node->op == OP_REDUCE) exact.type = lane_type(operands[0].type);
    uint64_t *result = ARENA_ZEROED(fn->arena, uint64_t, type_words(node->type));
    return evaluate(fn->module, &exact, operands, 0, result) ? build_const_words(b, node->type, result) : NO_REF;
}

static Ref put_constant_second(Builder *b, const Node *node) {
    uint32_t aux = node->aux;
    if (node->op == OP_ICMP || node->op == OP_ICMP_MASK)
        aux = icmp_swapped(aux);
    else if (node->op == OP_FCMP || node->op == OP_FCMP_MASK)
        aux = fcmp_swapped(aux);
    else if (!op_has((Op)node->op, COMMUTES))
        return NO_REF;
    if (is_known(b->fn, node->args[1])) return NO_REF;
    return build_node(b, (Op)node->op, aux, node->type, node->args[1], node->args[0], node->args[2]);
}

static __attribute__((noinline)) Ref fold_with_known_operand(Builder *b, const Node *node) {
    Ref result = fold_constants(b, node);
    if (result == NO_REF) result = put_constant_second(b, node);
    if (result != NO_REF) return result;
    return op_is_shuffle((Op)node->op) ? fold_shuffle(b, node) : fold(b, node);
}

Ref fold_node(Builder *b, const Node *node) {
    const Op op = (Op)node->op;
    if (!op_is_pure(op)) return NO_REF;
    if (op_has(op, HAS_LIST) || is_known(b->fn, node->args[0])) return fold_with_known_operand(b, node);
    return op_is_shuffle(op) ? fold_shuffle(b, node) : fold(b, node);
}

Ref with_zeros_for_undefined(Builder *b, const Node *node) {
    Node defined = *node;
    for (uint32_t i = 0; i < op_operand_count((Op)node->op); i++)
        if (op_of(b->fn, node->args[i]) == OP_UNDEF) defined.args[i] = build_const(b, type_of(b->fn, node->args[i]), 0);
    return b->transform(b, &defined);
}
