// Hands a node to x86's sets of selection rules in turn.
#include "target/x86/select.h"
#include "target/x86/arch.h"

static NEVER_INLINE Arg select_in_turn(Selector *s, Ref ref) {
    Arg result = x86_select_vector(s, ref);
    if (result.kind == ARG_NONE) result = x86_select_scalar(s, ref);
    return result.kind == ARG_NONE ? x86_select_memory(s, ref) : result;
}

static NEVER_INLINE Arg select_with_avx512(Selector *s, Ref ref) {
    Arg result = x86_select_avx512(s, ref);
    if (result.kind == ARG_NONE) result = x86_select_masks(s, ref);
    if (result.kind == ARG_NONE) result = x86_select_evex(s, ref);
    return result.kind == ARG_NONE ? select_in_turn(s, ref) : result;
}

Arg x86_select(Selector *s, Ref ref) {
    if (s->target->mask_lanes) return select_with_avx512(s, ref);
    const Node *node = node_at(s->fn, ref);
    const bool is_scalar = !has_rule_for(x86_vector_types, node) && !has_rule_for(x86_memory_types, node);
    return is_scalar ? x86_select_scalar(s, ref) : select_in_turn(s, ref);
}

bool x86_is_native(const Target *target, const Function *fn, const Node *node) {
    return x86_selects_vector(target, fn, node) || x86_selects_scalar(target, fn, node) ||
           x86_selects_memory(target, fn, node) ||
           (target->mask_lanes && (x86_selects_evex(target, fn, node) || x86_selects_avx512(target, fn, node)));
}
