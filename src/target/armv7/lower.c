// Runs ARMv7's rewrite rules, and holds their helpers.
#include "target/armv7/armv7.h"

static Ref call_helper(Builder *b, const char *name, Type result, Ref argument) {
    return build_library_call(b, name, result, &argument, 1);
}

// Does a scalar operation in the one lane of a vector.
static Ref in_vector(Builder *b, const Node *scalar) {
    const Node node = *scalar;
    const Type type = vector_type(node.type, 1);
    Ref operands[3] = {0};
    for (uint32_t i = 0; i < op_operand_count(node.op); i++)
        operands[i] = build_cast(b, OP_BITCAST, type, node.args[i]);
    return build_cast(b, OP_BITCAST, node.type,
                      build_node(b, node.op, node.aux, type, operands[0], operands[1], operands[2]));
}

#include "target/armv7/lower.rules.inc"

Ref armv7_split(Builder *b, const Node *node) { return split(b, node); }
Ref armv7_lower(Builder *b, const Node *node) { return lower(b, node); }
