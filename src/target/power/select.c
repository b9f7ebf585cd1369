// Hands a node to POWER's sets of selection rules in turn.
#include "target/power/select.h"
#include "target/power/arch.h"

Arg power_select(Selector *s, Ref ref) {
    const Node node = *node_at(s->fn, ref);
    Arg result = has_rule_for(power_memory_types, &node) ? power_select_memory(s, ref) : arg_none();
    if (result.kind == ARG_NONE && has_rule_for(power_lanes_types, &node)) result = power_select_lanes(s, ref);
    if (result.kind == ARG_NONE && has_rule_for(power_intrinsics_types, &node))
        result = power_select_intrinsics(s, ref);
    if (result.kind == ARG_NONE && has_rule_for(power_vector_types, &node)) result = power_select_vector(s, ref);
    return result.kind == ARG_NONE ? power_select_scalar(s, ref) : result;
}

bool power_is_native(const Target *target, const Function *fn, const Node *node) {
    return power_selects_scalar(target, fn, node) || power_selects_vector(target, fn, node) ||
           power_selects_memory(target, fn, node) || power_selects_lanes(target, fn, node) ||
           power_selects_intrinsics(target, fn, node);
}
