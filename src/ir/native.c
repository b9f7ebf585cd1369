// Tries the selection rules on a node with undefined operands.
#include "ir/native.h"

bool has_native(Builder *b, Op op, uint32_t aux, Type result, Type operands) {
    if (!type_is_legal(b->target, result) || !type_is_legal(b->target, operands) || operands == TYPE_I1) return false;
    Node probe = {(uint16_t)op, (uint16_t)aux, result, {0}};
    for (uint32_t i = 0; i < op_operand_count(op); i++) probe.args[i] = build_undef(b, operands);
    return b->target->arch->is_native(b->target, b->fn, &probe);
}
