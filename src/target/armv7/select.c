// Hands a node to ARMv7's sets of selection rules in turn.
#include "target/armv7/select.h"
#include "target/armv7/arch.h"

Arg armv7_select(Selector *s, Ref ref) {
    const Node node = *node_at(s->fn, ref);
    Arg result = has_rule_for(armv7_memory_types, &node) ? armv7_select_memory(s, ref) : arg_none();
    if (result.kind == ARG_NONE && has_rule_for(armv7_scalar_types, &node)) result = armv7_select_scalar(s, ref);
    return result.kind == ARG_NONE ? armv7_select_vector(s, ref) : result;
}

bool armv7_is_native(const Target *target, const Function *fn, const Node *node) {
    return armv7_selects_scalar(target, fn, node) || armv7_selects_memory(target, fn, node) ||
           armv7_selects_vector(target, fn, node);
}
