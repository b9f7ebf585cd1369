// The helpers of select_evex.rules.
#include "target/x86/select.h"
#include "target/x86/select_lanes.h"
#include "target/x86/select_logic.h"
#include "target/x86/select_masks.h"

#define HAS_EVEX(NAME, type) x86_has_evex_form(target, X86_##NAME, type)

// A broadcast costs no more than a load, and its constant takes less of the cache.
static Arg repeating_constant(Selector *s, Ref constant) {
    const uint32_t size = x86_vector_bytes(type_of(s->fn, constant)),
                   period = max_u32(x86_constant_period(s->fn, constant), 4);
    const Type type = vector_of_bytes(period == 8 ? TYPE_I64 : TYPE_I32, size);
    if (is_const_equal(s->fn, constant, UINT64_MAX) && x86_is_zmm(type))
        return EMIT(s, X86_PTERNLOG_SELF, type, arg_imm(UINT8_MAX));
    const X86Opcode opcode = period <= 8    ? X86_PBROADCAST
                             : period == 16 ? X86_BROADCAST128_LOAD
                                            : X86_BROADCAST256_LOAD;
    if (is_const_equal(s->fn, constant, 0) || is_const_equal(s->fn, constant, UINT64_MAX) || period >= size ||
        !x86_has_instruction(s->target, opcode, type))
        return arg_none();
    return x86_repeatable(
        s, x86_emit_at(s, opcode, type, NULL, 0, (X86Address){.place = x86_pooled_period(s, constant, period)}));
}

static Arg choose_whole(Selector *s, Ref condition, Ref if_true, Ref if_false) {
    const Type own = root_type(s), type = is_vector(own)
                                              ? vector_of_bytes(is_float(own) ? TYPE_F32 : TYPE_I32, type_bytes(own))
                                              : vector_type(own, 1);
    const Arg bits = lane_count(type) == 1 ? arg_value(condition) : EMIT(s, X86_NEG, TYPE_I32, arg_value(condition));
    const Arg mask = EMIT(s, X86_KMOV_IN, TYPE_I16, bits);
    if (is_const_equal(s->fn, if_false, 0))
        return x86_masked_over(s, EMIT(s, X86_MOV_MASKED, type, arg_value(if_true)), mask, if_false);
    return x86_masked(s, EMIT(s, X86_PBLENDM, type, arg_value(if_false), arg_value(if_true)), mask, X86_INST_MASKED);
}

static Arg zeroed_unless(Selector *s, Ref mask, Ref x) {
    return x86_masked(s, EMIT(s, X86_MOV_MASKED, root_type(s), arg_value(x)), arg_value(mask), X86_INST_ZEROING);
}

static Arg copy_sign(Selector *s, Ref magnitude, Ref sign) {
    const Type type = vector_of_bytes(as_integer(root_type(s)), x86_vector_bytes(root_type(s)));
    const Ref signs = build_const(s->constants, type, UINT64_C(1) << (lane_bits(type) - 1));
    return x86_emit_ternary_logic(s, type, (Ref[]){magnitude, sign, signs},
                                  (TABLE_OF_FIRST & ~TABLE_OF_THIRD) | (TABLE_OF_SECOND & TABLE_OF_THIRD));
}

static Arg compare_through_mask(Selector *s, Op op, uint32_t predicate, Ref x, Ref y) {
    return x86_lanes_of_mask(s, root_type(s), x86_compare_into_mask(s, op, predicate, x, y));
}

X86Opcode x86_narrowing_of(const Selector *s, Ref *value) {
    const Node *node = node_at(s->fn, *value);
    const X86Opcode first = node->op == OP_TRUNC ? X86_PMOV_B : node->op == OP_NARROW_SS ? X86_PMOVS_B : X86_PMOVUS_B;
    do *value = arg_of(s->fn, *value, 0);
    while (foldable(s, *value, (Op)node->op));
    return (X86Opcode)(first + (X86_PMOV_W - X86_PMOV_B) * floor_log2(lane_bytes(node->type)));
}

static Arg narrow_lanes(Selector *s, Ref value) {
    const Node node = *node_at(s->fn, value);
    const X86Opcode opcode = x86_narrowing_of(s, &value);
    const Type source = type_of(s->fn, value);
    if (node.op == OP_NARROW_SS && value == node.args[0] && !x86_is_wide(source) &&
        lane_bits(source) < 64) { // takes half the time
        const Arg lanes = in_register(s, value);
        return EMIT(s, X86_PACKSS, node.type, lanes, lanes);
    }
    return EMIT(s, opcode, type_of(s->fn, value), arg_value(value));
}

static Arg store_narrowed(Selector *s, Ref address, Ref value) {
    const Op op = op_of(s->fn, value);
    if (!has_plain_lanes(type_of(s->fn, value)) || (op != OP_TRUNC && op != OP_NARROW_SS && op != OP_NARROW_UU) ||
        !select_can_fold(s, value) || node_at(s->fn, s->root)->aux & ACCESS_STREAMING)
        return arg_none();
    const uint32_t opcode = x86_narrowing_of(s, &value) + (X86_PMOV_B_STORE - X86_PMOV_B);
    const Type type = type_of(s->fn, value);
    if (type_bytes(type) != x86_vector_bytes(type)) return arg_none();
    return EMIT(s, opcode, type, arg_value(address), arg_value(value));
}

#include "target/x86/select_evex.rules.inc"
