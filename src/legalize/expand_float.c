// The helpers of expand_float.rules.
#include "legalize/expansion.h"
#include "legalize/rounding.h"

#include <math.h>

static Ref power_of_two(Builder *b, Type type, uint32_t exponent) {
    return build_const_float(b, type, ldexp(1, (int)exponent));
}

static Ref clamp(Builder *b, Ref x, double least, double greatest) {
    const Type type = type_of(b->fn, x);
    const Ref raised = build_binary(b, OP_FGREATER, x, float_constant(b, type, least));
    return build_binary(b, OP_FLESSER, raised, float_constant(b, type, greatest));
}

static Ref math_call(Builder *b, const Node *node, const char *for_float, const char *for_double) {
    return build_library_call(b, node->type == TYPE_F32 ? for_float : for_double, node->type, node->args,
                              op_operand_count((Op)node->op));
}

static bool has_conversion(Builder *b, Op op, Type to, Type from) { return has_native(b, op, 0, to, from); }

#include "legalize/expand_float.rules.inc"

Ref expand_float(Builder *b, const Node *node) { return float_expansions(b, node); }
