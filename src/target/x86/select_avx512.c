// The helpers of select_avx512.rules.
#include "ir/avx512.h"
#include "ir/float_environment.h"
#include "ir/lane_map.h"
#include "target/x86/instructions_operands.h"
#include "target/x86/select.h"
#include "target/x86/select_lanes.h"
#include "target/x86/select_logic.h"
#include "target/x86/select_masks.h"

#define HAS_EVEX(NAME, type) x86_has_evex_form(target, X86_##NAME, type)

static Arg ternary_logic(Selector *s, Ref x, Ref y, Ref z) {
    return x86_emit_ternary_logic(s, root_type(s), (Ref[]){x, y, z}, node_at(s->fn, s->root)->aux);
}

static bool takes_rounding(Type type) { return !is_vector(type) || type_bytes(type) == X86_WIDEST_BYTES; }
static bool can_keep_quiet(Type type, uint32_t aux) { return !(aux & RAISES_NOTHING) || takes_rounding(type); }

// The node's operands, and its immediate.
static Arg emit_with_immediate(Selector *s, X86Opcode opcode, Type type, Node node) {
    const bool is_quiet = node.aux & RAISES_NOTHING && is_strict(s->fn);
    const uint32_t count = op_operand_count((Op)node.op);
    Arg args[COUNT_OF(node.args) + 1];
    for (uint32_t i = 0; i < count; i++) args[i] = is_quiet ? in_register(s, node.args[i]) : arg_value(node.args[i]);
    args[count] = arg_imm(node.aux & (node.op == OP_CMPK ? 31 : IMMEDIATE_BITS));
    const Arg result = x86_emit(s, opcode, type, args, count + 1);
    return is_quiet ? x86_rounded(s, result, ROUND_AS_MODE) : result;
}

static Arg with_immediate(Selector *s, X86Opcode opcode) {
    return emit_with_immediate(s, opcode, root_type(s), *node_at(s->fn, s->root));
}

static Arg compare(Selector *s, const Node *node) {
    return emit_with_immediate(s, X86_KFCMP, type_of(s->fn, node->args[0]), *node);
}

static Arg test_under(Selector *s, Ref test, Ref mask) {
    const Arg result = select_as_operand(s, test);
    return result.kind == ARG_REG ? x86_masked(s, result, arg_value(mask), X86_INST_MASKED) : arg_none();
}

static Arg expand_lanes(Selector *s, Ref x, Ref mask, Ref others) {
    return x86_masked_over(s, EMIT(s, X86_EXPAND, root_type(s), arg_value(x)), arg_value(mask), others);
}

static Arg load_packed(Selector *s, Ref address, Ref mask, Ref others) {
    const Arg exact = x86_exact_mask(s, mask, root_type(s));
    return x86_masked_over(s, x86_emit_at(s, X86_EXPAND, root_type(s), NULL, 0, x86_address(s, address, 0)), exact,
                           others);
}

static Arg store_packed(Selector *s, Ref address, Ref mask, Ref value) {
    return x86_store_lanes(s, X86_COMPRESS_STORE, address, mask, value);
}

static Arg store_narrowed_lanes(Selector *s, Ref address, Ref mask, Ref value) {
    if (node_at(s->fn, s->root)->aux & ACCESS_STREAMING) return arg_none();
    const uint32_t opcode = x86_narrowing_of(s, &value) + (X86_PMOV_B_STORE - X86_PMOV_B);
    if (!x86_has_evex_form(s->target, opcode, type_of(s->fn, value))) return arg_none();
    return x86_store_lanes(s, (X86Opcode)opcode, address, mask, value);
}

typedef struct {
    uint32_t opcode; // 0 if there is none
    Type type;
} Instruction;

// For a conversion. Its columns are for two scalars, where the integer has 32 or 64 bits, and for vectors, where the
// float has 32 bits and the integer 32 or 64, and then where the float has 64.
static uint32_t conversion_opcode(Op op, Type integer, Type floating) {
    // clang-format off
    static const uint16_t rows[][7] = {
        {OP_CVT,    X86_CVT_TO32,     X86_CVT_TO64,     X86_CVTPS2DQ,          X86_CVTPS2QQ,   X86_CVTPD2DQ,   X86_CVTPD2QQ},
        {OP_CVTT,   X86_CVTT_TO32,    X86_CVTT_TO64,    X86_CVTTPS2DQ,         X86_CVTTPS2QQ,  X86_CVTTPD2DQ,  X86_CVTTPD2QQ},
        {OP_CVTU,   X86_CVT_TO_U32,   X86_CVT_TO_U64,   X86_CVT_TO_UNSIGNED,   X86_CVTPS2UQQ,  X86_CVTPD2UDQ,  X86_CVT_TO_UNSIGNED},
        {OP_CVTTU,  X86_CVTT_TO_U32,  X86_CVTT_TO_U64,  X86_CVTT_TO_UNSIGNED,  X86_CVTTPS2UQQ, X86_CVTTPD2UDQ, X86_CVTT_TO_UNSIGNED},
        {OP_SITOFP, X86_CVT_FROM32,   X86_CVT_FROM64,   X86_CVTDQ2PS,          X86_CVTQQ2PS,   0,              X86_CVTQQ2PD},
        {OP_UITOFP, X86_CVT_FROM_U32, X86_CVT_FROM_U64, X86_CVT_FROM_UNSIGNED, X86_CVTUQQ2PS,  0,              X86_CVT_FROM_UNSIGNED},
    };
    // clang-format on
    const uint32_t column = 1U + (lane_bits(integer) == 64) + (is_vector(integer) ? lane_bits(floating) / 16 : 0);
    for (uint32_t i = 0; i < COUNT_OF(rows); i++)
        if (rows[i][0] == op) return rows[i][column];
    return 0;
}

static uint32_t arithmetic_opcode(Op op) {
    static const uint16_t rows[][2] = {
        {OP_FADD, X86_FADD},           {OP_FSUB, X86_FSUB},     {OP_FMUL, X86_FMUL},       {OP_FDIV, X86_FDIV},
        {OP_FSQRT, X86_FSQRT},         {OP_FMA, X86_FMADD132},  {OP_FLESSER, X86_FMIN},    {OP_FGREATER, X86_FMAX},
        {OP_SCALEF, X86_SCALEF},       {OP_GETEXP, X86_GETEXP}, {OP_FPEXT, X86_CVT_WIDEN}, {OP_FPTRUNC, X86_CVT_NARROW},
        {OP_FMADDSUB, X86_FMADDSUB132}};
    for (uint32_t i = 0; i < COUNT_OF(rows); i++)
        if (rows[i][0] == op) return rows[i][1];
    return 0;
}

static Instruction instruction_for(const Target *target, const Function *fn, const Node *node) {
    const Type from = type_of(fn, node->args[0]), to = node->type;
    const Type floating = is_float(from) ? from : to, integer = is_float(from) ? to : from;
    const bool counts_wider = is_vector(to) || is_float(integer);
    const Instruction found = {is_float(integer) ? arithmetic_opcode((Op)node->op)
                                                 : conversion_opcode((Op)node->op, integer, floating),
                               counts_wider && lane_bits(integer) > lane_bits(floating) ? as_float(integer) : floating};
    return found.opcode && x86_has_evex_form(target, found.opcode, found.type) ? found : (Instruction){0, TYPE_VOID};
}

static Arg convert(Selector *s, const Node *node) {
    const Instruction found = instruction_for(s->target, s->fn, node);
    return EMIT(s, found.opcode, found.type, arg_value(node->args[0]));
}

// Outside strict code, the plain instruction does as well where there is no direction.
static bool has_rounded_form(const Target *target, const Function *fn, const Node *node) {
    const Node inner = unrounded(node);
    const Instruction found = instruction_for(target, fn, &inner);
    const bool needs_it = x86_rounding(node->aux) != ROUND_AS_MODE || (is_strict(fn) && !op_rounds((Op)inner.op));
    return needs_it && found.opcode && takes_rounding(found.type);
}

// The form that overwrites `first`, which is one of the operands.
static Arg fuse_over(Selector *s, uint32_t opcode, Type type, const Ref operands[3], uint32_t first,
                     bool takes_memory) {
    const Ref second = operands[first == 0], third = operands[first == 2 ? 1 : 2];
    return EMIT(s, opcode + (first == 2 ? FORM_231 : FORM_213), type, in_register(s, operands[first]),
                in_register(s, second), takes_memory ? arg_value(third) : in_register(s, third));
}

static Arg with_rounding(Selector *s, const Node *node) {
    Node inner = unrounded(node);
    const X86Rounding rounding = x86_rounding(node->aux);
    const Instruction found = instruction_for(s->target, s->fn, &inner);
    const uint32_t count = op_operand_count((Op)inner.op);
    Ref *x = inner.args;
    if (count == 3) {
        const uint32_t opcode = x86_absorb_negations(s, found.opcode, &x[0], &x[1], &x[2]);
        const bool is_total = op_of(s->fn, x[2]) == OP_PHI || !x86_dies_here(s, x[0]);
        return x86_rounded(s, fuse_over(s, opcode, found.type, x, is_total ? 2 : 0, false), rounding);
    }
    const Arg args[] = {in_register(s, x[0]), in_register(s, x[count - 1])};
    return x86_rounded(s, x86_emit(s, found.opcode, found.type, args, count), rounding);
}

// The vector that a shuffle only follows with zeros, or NO_REF.
static Ref padded_vector(const Function *fn, const Node *shuffle) {
    const Ref x = shuffle->args[0];
    for (uint32_t i = 0; i < lane_count(shuffle->type); i++) {
        const LaneSource source = shuffle_lane_source(fn, shuffle, i);
        const bool is_zero = source.vector ? is_const_equal(fn, source.vector, 0) : source.lane == MASK_ZERO;
        if (i < lane_count(type_of(fn, x)) ? source.vector != x || source.lane != (int32_t)i : !is_zero) return NO_REF;
    }
    return x;
}

// An instruction that narrows a whole register clears the rest of its own, under a mask too. It costs no more than
// the blend that it saves, so it is worth repeating.
static Arg pad_with_zeros(Selector *s, const Node *shuffle) {
    const Ref padded = padded_vector(s->fn, shuffle);
    if (padded == NO_REF) return arg_none();
    const Node choice = *node_at(s->fn, padded);
    const bool is_masked = foldable(s, padded, OP_SELECT) && is_mask(type_of(s->fn, choice.args[0]));
    Ref source = is_masked ? choice.args[1] : padded;
    const Node made = *node_at(s->fn, source);
    if (op_typing((Op)made.op) != TYPING_CAST) return arg_none();
    const bool is_only_use = select_can_fold(s, source);
    Instruction found;
    if (made.op == OP_TRUNC || made.op == OP_NARROW_SS || made.op == OP_NARROW_UU) {
        found.opcode = x86_narrowing_of(s, &source);
        found.type = type_of(s->fn, source);
    } else {
        found = instruction_for(s->target, s->fn, &made);
        source = made.args[0];
    }
    const Type from = type_of(s->fn, source);
    if (!found.opcode || !x86_has_evex_form(s->target, found.opcode, found.type) ||
        type_bytes(from) != x86_vector_bytes(from) || lane_bits(from) <= lane_bits(made.type))
        return arg_none();
    const Arg result = EMIT(s, found.opcode, found.type, is_only_use ? arg_value(source) : in_register(s, source));
    return is_masked ? x86_masked_over(s, result, arg_value(choice.args[0]), choice.args[2]) : result;
}

// A mask register whose lowest bit is the i1.
static Arg lowest_bit(Selector *s, Ref condition) {
    const Node node = *node_at(s->fn, condition);
    const bool is_test = node.op == OP_ICMP && node.aux == ICMP_NE && is_const_equal(s->fn, node.args[1], 0);
    const Node tested = *node_at(s->fn, is_test ? node.args[0] : NO_REF);
    const bool is_lowest = tested.op == OP_AND && is_const_equal(s->fn, tested.args[1], 1);
    return EMIT(s, X86_KMOV_IN, TYPE_I16, arg_value(is_lowest ? tested.args[0] : condition));
}

// The vector whose lane 0 the scalar is, or else the scalar.
static Ref in_lane_zero(const Function *fn, Ref scalar) {
    const bool is_lowest = op_of(fn, scalar) == OP_EXTRACT && is_const_equal(fn, arg_of(fn, scalar, 1), 0);
    return is_lowest ? arg_of(fn, scalar, 0) : scalar;
}

static uint32_t lowest_opcode(Op op) {
    static const uint16_t rows[][2] = {{OP_FSQRT, X86_SQRT_LOWEST},        {OP_RCP14, X86_RCP14_LOWEST},
                                       {OP_RSQRT14, X86_RSQRT14_LOWEST},   {OP_GETEXP, X86_GETEXP_LOWEST},
                                       {OP_GETMANT, X86_GETMANT_LOWEST},   {OP_REDUCE_SCALE, X86_REDUCE_LOWEST},
                                       {OP_RNDSCALE, X86_RNDSCALE_LOWEST}, {OP_RANGE, X86_RANGE},
                                       {OP_FIXUPIMM, X86_FIXUPIMM}};
    for (uint32_t i = 0; i < COUNT_OF(rows); i++)
        if (rows[i][0] == op) return rows[i][1];
    return op_operand_count(op) > 1 && op_typing(op) == TYPING_SAME ? arithmetic_opcode(op) : 0;
}

// A fused multiplication keeps the other lanes of the operand that it overwrites, and under a mask lane 0 too.
static Arg fuse_lowest(Selector *s, Ref vector, Node node, bool takes_memory) {
    Ref *x = node.args;
    for (uint32_t i = 0; i < COUNT_OF(node.args); i++)
        if (op_of(s->fn, in_lane_zero(s->fn, x[i])) == OP_FNEG && in_lane_zero(s->fn, x[i]) != vector)
            x[i] = in_lane_zero(s->fn, x[i]);
    const uint32_t opcode = x86_absorb_negations(s, X86_FMADD132, &x[0], &x[1], &x[2]);
    for (uint32_t i = 0; i < COUNT_OF(node.args); i++) {
        if (in_lane_zero(s->fn, x[i]) != vector) continue;
        x[i] = vector;
        return fuse_over(s, opcode, node.type, x, i, takes_memory);
    }
    return arg_none();
}

// One instruction for the vector with the scalar's operation in lane 0, or ARG_NONE. `kept` is what a mask will leave
// there instead, or NO_REF.
static Arg compute_lowest(Selector *s, Ref vector, Ref scalar, Ref kept) {
    const Node outer = *node_at(s->fn, scalar), node = outer.op == OP_ROUNDED ? unrounded(&outer) : outer;
    const uint32_t opcode = lowest_opcode((Op)node.op), count = op_operand_count((Op)node.op);
    if (!opcode || !select_can_fold(s, scalar) || !x86_has_evex_form(s->target, opcode, node.type)) return arg_none();
    const bool has_immediate = x86_row(opcode)->form.immediate;
    const bool has_control = outer.op == OP_ROUNDED || (has_immediate && node.aux & RAISES_NOTHING && is_strict(s->fn));
    const Ref overwritten = node.op == OP_FMA ? vector : in_lane_zero(s->fn, node.args[0]);
    if (count == 3 && kept != NO_REF && kept != overwritten && !is_const_equal(s->fn, kept, 0)) return arg_none();
    Arg result;
    if (node.op == OP_FMA) {
        result = fuse_lowest(s, vector, node, !has_control);
        if (result.kind == ARG_NONE) return result;
    } else {
        if (count > 1 && in_lane_zero(s->fn, node.args[count - 2]) != vector) return arg_none();
        const Ref last = node.args[count - 1];
        const Arg args[] = {count == 3 ? in_register(s, node.args[0]) : arg_none(), in_register(s, vector),
                            has_control ? in_register(s, last) : arg_value(last), arg_imm(node.aux & IMMEDIATE_BITS)};
        result = x86_emit(s, opcode, node.type, args + (count < 3), 2U + (count == 3) + has_immediate);
    }
    x86_whole_register(s, result);
    return has_control ? x86_rounded(s, result, outer.op == OP_ROUNDED ? x86_rounding(outer.aux) : ROUND_AS_MODE)
                       : result;
}

static Arg replace_lowest(Selector *s, Ref vector, Ref scalar) {
    if (!foldable(s, scalar, OP_SELECT)) return compute_lowest(s, vector, scalar, NO_REF);
    const Node choice = *node_at(s->fn, scalar);
    const Ref kept = in_lane_zero(s->fn, choice.args[2]);
    const Arg mask = lowest_bit(s, choice.args[0]);
    Arg result = compute_lowest(s, vector, choice.args[1], kept);
    if (result.kind == ARG_NONE) result = EMIT(s, X86_MOVS, root_type(s), arg_value(vector), arg_value(choice.args[1]));
    return x86_masked_over(s, result, mask, kept);
}

#include "target/x86/select_avx512.rules.inc"
