// Hands a node to AArch64's sets of selection rules in turn.
#include "target/aarch64/select.h"
#include "target/aarch64/arch.h"

static inline Arg select_by_class(Selector *s, Ref ref) {
    const bool is_general = aarch64_class_of(type_of(s->fn, ref)) == A64_CLASS_GENERAL;
    return is_general ? aarch64_select_scalar(s, ref) : aarch64_select_vector(s, ref);
}

static NEVER_INLINE Arg select_in_turn(Selector *s, Ref ref) {
    const Arg result = select_by_class(s, ref);
    return result.kind != ARG_NONE ? result : aarch64_select_float(s, ref);
}

Arg aarch64_select(Selector *s, Ref ref) {
    const Node *node = node_at(s->fn, ref);
    if (op_has((Op)node->op, READS | EFFECT | PINNED | FLOATS_FREE)) return aarch64_select_memory(s, ref);
    return has_rule_for(aarch64_float_types, node) ? select_in_turn(s, ref) : select_by_class(s, ref);
}

bool aarch64_is_native(const Target *target, const Function *fn, const Node *node) {
    if (!op_is_pure((Op)node->op) || op_has((Op)node->op, FLOATS_FREE)) return aarch64_selects_memory(target, fn, node);
    const bool is_general = aarch64_class_of(node->type) == A64_CLASS_GENERAL;
    return (is_general ? aarch64_selects_scalar(target, fn, node) : aarch64_selects_vector(target, fn, node)) ||
           aarch64_selects_float(target, fn, node);
}
