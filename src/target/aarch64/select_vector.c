// The helpers of select_vector.rules.
#include "ir/crypto.h"
#include "ir/known_bits.h"
#include "ir/lane_map.h"
#include "ir/lookup.h"
#include "target/aarch64/arch.h"
#include "target/aarch64/select.h"
#include "target/neon/instructions_immediates.h"

static Arg zeros(Selector *s) { return arg_value(build_const(s->constants, root_type(s), 0)); }

// Whether lane 0 is lane 1 of the first operand.
static bool is_upper_word(const Function *fn, Ref x) {
    const Node *node = node_at(fn, x);
    if (!op_is_shuffle((Op)node->op)) return false;
    const LaneSource source = shuffle_lane_source(fn, node, 0);
    return source.vector == node->args[0] && source.lane == 1;
}

static Arg upper_product(Selector *s, Ref x, Ref y) {
    return EMIT(s, A64_PMULL64 | A64_UPPER, root_type(s), arg_value(arg_of(s->fn, x, 0)),
                arg_value(arg_of(s->fn, y, 0)));
}

static Arg load_scalar(Selector *s, Ref address, Type vector) {
    return EMIT(s, A64_VLDR, vector_type(vector, 1), arg_value(address));
}

static const Node *untruncated(const Function *fn, Ref scalar) {
    return node_at(fn, op_of(fn, scalar) == OP_TRUNC ? arg_of(fn, scalar, 0) : scalar);
}

// Whether the low bits of a scalar are a lane, of that width, in a vector register.
static bool is_in_lane(const Selector *s, Ref scalar, uint32_t bits) {
    const Function *fn = s->fn;
    const Node *node = untruncated(fn, scalar);
    if (node->op == OP_BITCAST) return aarch64_class_of(type_of(fn, node->args[0])) == A64_CLASS_VECTOR;
    if (node->op != OP_EXTRACT) return false;
    const Type source = type_of(fn, node->args[0]);
    return lane_bits(source) >= bits && const_bits(node_at(fn, node->args[1])) < lane_count(source);
}

static Arg vector_holding(const Selector *s, Ref scalar) { return arg_value(untruncated(s->fn, scalar)->args[0]); }

static Arg lane_holding(const Selector *s, Ref scalar, uint32_t bits) {
    const Node *node = untruncated(s->fn, scalar);
    if (node->op == OP_BITCAST) return arg_imm(0);
    return arg_imm(const_signed(node_at(s->fn, node->args[1])) * lane_bits(type_of(s->fn, node->args[0])) / bits);
}

// An instruction with a scalar result clears the rest of its register, all of which must then be kept.
static Arg with_zeros_above(Selector *s, Arg scalar) {
    s->mf->vregs.items[scalar.value].type = root_type(s);
    return scalar;
}

static NeonImmediate logic_immediate(const Function *fn, Ref constant, bool clears) {
    uint64_t bits = 0;
    return neon_repeated_bits(fn, constant, &bits) ? neon_logic_immediate(clears ? ~bits : bits) : NO_NEON_IMMEDIATE;
}

static Arg with_logic_immediate(Selector *s, Ref x, Ref constant, bool clears) {
    const Type type = type_of(s->fn, x);
    // The immediate forms overwrite their operand, so in a loop one that lives on would cost a copy each time.
    if (select_loop_depth(s) && (select_use_count(s, x) > 1 || select_is_loop_invariant(s, x)))
        return EMIT(s, clears ? A64_VAND : A64_VORR, type, arg_value(x), arg_value(constant));
    const NeonImmediate immediate = logic_immediate(s->fn, constant, clears);
    const Type shape = vector_of_bytes(neon_immediate_lane(immediate), type_bytes(type) > 8 ? 16 : 8);
    return EMIT(s, clears ? A64_VBIC_IMM : A64_VORR_IMM, shape, arg_value(x), arg_imm(immediate));
}

static bool has_whole_tables(const Function *fn, const Node *node) {
    return type_bytes(type_of(fn, lookup_of(fn, node).tables[0])) == 16;
}

static Arg look_up(Selector *s) {
    const Lookup lookup = lookup_of(s->fn, node_at(s->fn, s->root));
    const bool has_fallback = !is_const_equal(s->fn, lookup.fallback, 0) && op_of(s->fn, lookup.fallback) != OP_UNDEF;
    Arg args[MAX_ARGS] = {arg_value(lookup.fallback)};
    uint32_t count = has_fallback;
    for (uint32_t i = 0; i < lookup.count; i++) args[count++] = arg_value(lookup.tables[i]);
    args[count++] = arg_value(lookup.indices);
    return aarch64_emit(s, (has_fallback ? A64_TBX1 : A64_TBL1) + lookup.count - 1, root_type(s), args, count);
}

static bool is_sum(const Function *fn, Ref ref) { return op_of(fn, ref) == OP_ADD || op_of(fn, ref) == OP_SUB; }

// Whether a narrowing instruction can do this shift too.
static bool is_right_shift(const Function *fn, Ref ref) {
    const Node *node = node_at(fn, ref);
    if (node->op != OP_LSHR && node->op != OP_ASHR && node->op != OP_URSHR && node->op != OP_SRSHR) return false;
    const Node *count = node_at(fn, node->args[1]);
    return count->op == OP_CONST && const_bits(count) <= lane_bits(node->type) / 2;
}

// The narrowing operation that this value is, perhaps under bitcasts, if it can be folded.
static Ref narrowing_under(const Selector *s, Ref ref) {
    while (foldable(s, ref, OP_BITCAST)) ref = arg_of(s->fn, ref, 0);
    const Op op = op_of(s->fn, ref);
    const bool narrows = op == OP_TRUNC || (op >= OP_NARROW_SS && op <= OP_NARROW_UU) || op == OP_FPTRUNC ||
                         op == OP_FPTRUNC_ODD || op == OP_TO_HALF || op == OP_TO_BFLOAT || op == OP_ROUND_TO_HALF;
    return narrows && lane_count(type_of(s->fn, ref)) > 1 && select_can_fold(s, ref) ? ref : NO_REF;
}

// Selects the narrowing as it would be alone, and then gives its instruction the lower half to keep.
static Arg narrow_into_upper_half(Selector *s, Ref low, Ref high) {
    const Arg result = aarch64_select(s, narrowing_under(s, high));
    const MachineInst alone = s->insts.items[--s->insts.count];
    Operand operands[4] = {alone.operands[0], use_operand(select_register(s, arg_value(low)), A64_CLASS_VECTOR)};
    operands[1].flags = OPERAND_TIED;
    for (uint32_t i = 1; i < alone.operand_count; i++) operands[i + 1] = alone.operands[i];
    s->mf->vregs.items[operands[0].vreg].type = full(alone.type);
    aarch64_append(s, alone.opcode | A64_UPPER, full(alone.type), operands, alone.operand_count + 1U)->imm = alone.imm;
    return result;
}

#include "target/aarch64/select_vector.rules.inc"
