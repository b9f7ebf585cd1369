// Hands an operation to the file that knows its meaning.
#include "interp/lanes.h"

static bool evaluate_lanewise(const Evaluation *e) {
    const Node *node = e->node;
    if (!op_is_lanewise((Op)node->op) || !op_has((Op)node->op, ON_INTS | ON_FLOATS)) return false;
    if (!is_float(node->type) && !is_float(e->operands[0].type)) return evaluate_integer_lanes(e);
    for (uint32_t lane = 0; lane < lane_count(node->type); lane++)
        if (!evaluate_float_lane(e, lane)) return false;
    return true;
}

bool evaluate(const Module *module, const Node *node, const Value *operands, uint32_t flags, uint64_t *result) {
    if (node->type == TYPE_VOID) return false;
    const Evaluation e = {module, node, operands, flags, result};
    memset(result, 0, type_words(node->type) * sizeof *result);
    return evaluate_lanewise(&e) || evaluate_across_lanes(&e) || evaluate_lookup(&e) || evaluate_neon(&e) ||
           evaluate_x86(&e) || evaluate_avx512(&e) || evaluate_power(&e) || evaluate_crypto(&e) ||
           evaluate_strings(&e) || evaluate_halves(&e);
}
