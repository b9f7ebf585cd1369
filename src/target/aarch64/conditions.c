// Sets AArch64's flags from an i1, and branches on one. The compare is emitted next to each reader of its flags.
#include "target/aarch64/arch.h"
#include "target/aarch64/instructions_immediates.h"
#include "target/aarch64/select.h"
#include "target/compares.h"

enum { MAX_CHAIN = 4 };

static const A64Condition after_cmp[] = {
    [ICMP_EQ] = COND_EQ,  [ICMP_NE] = COND_NE,  [ICMP_SLT] = COND_LT, [ICMP_SGE] = COND_GE, [ICMP_SGT] = COND_GT,
    [ICMP_SLE] = COND_LE, [ICMP_ULT] = COND_LO, [ICMP_UGE] = COND_HS, [ICMP_UGT] = COND_HI, [ICMP_ULE] = COND_LS};

// The predicates that are missing take two compares, and are lowered to those.
static const A64Condition after_fcmp[] = {
    [FCMP_OEQ] = COND_EQ, [FCMP_OGT] = COND_GT, [FCMP_OGE] = COND_GE, [FCMP_OLT] = COND_MI, [FCMP_OLE] = COND_LS,
    [FCMP_ORD] = COND_VC, [FCMP_UNO] = COND_VS, [FCMP_UGT] = COND_HI, [FCMP_UGE] = COND_PL, [FCMP_ULT] = COND_LT,
    [FCMP_ULE] = COND_LE, [FCMP_UNE] = COND_NE, [FCMP_TRUE] = COND_EQ};

// NZCV values under which each condition holds.
static const uint8_t satisfying_flags[] = {[COND_EQ] = 4, [COND_HS] = 2, [COND_MI] = 8, [COND_VS] = 1,
                                           [COND_HI] = 2, [COND_LT] = 8, [COND_LE] = 4};

static A64Condition negated_if(A64Condition condition, bool negates) { return (A64Condition)(condition ^ negates); }

// Whether to work the condition out here rather than take it from a register.
static bool is_repeated(const Selector *s, Ref ref) {
    const Node *node = node_at(s->fn, ref);
    return ref == s->root || !select_is_loop_invariant(s, ref) ||
           (node->op == OP_ICMP && op_of(s->fn, node->args[1]) == OP_CONST);
}

static bool fits_compare(uint64_t value, uint32_t bits) {
    return is_addend(value) || is_addend(-value & low_mask(bits));
}

static bool is_modified_operand(const Selector *s, Ref ref) {
    const Op op = op_of(s->fn, ref);
    const bool is_shift = op >= OP_SHL && op <= OP_ASHR && op_of(s->fn, arg_of(s->fn, ref, 1)) == OP_CONST;
    return (is_shift || op == OP_SEXT || op == OP_SEXT8 || op == OP_SEXT16) && select_can_fold(s, ref);
}

static A64Condition compare_integers(Selector *s, const Node *node) {
    const Function *fn = s->fn;
    Ref x = node->args[0], y = node->args[1];
    uint32_t predicate = node->aux;
    const Type type = type_of(fn, x);
    const Node *masked = foldable(s, x, OP_AND), *negation = foldable(s, y, OP_SUB);
    if (masked && is_const_equal(fn, y, 0) && !icmp_is_unsigned(predicate)) {
        EMIT(s, A64_TST, type, arg_value(masked->args[0]), arg_value(masked->args[1]));
    } else if (negation && is_const_equal(fn, negation->args[0], 0) && icmp_is_equality(predicate)) {
        EMIT(s, A64_CMN, type, arg_value(x), arg_value(negation->args[1]));
    } else if (op_of(fn, y) == OP_CONST) {
        uint64_t bound = const_bits(node_at(fn, y));
        if (nudge_bound(&predicate, &bound, lane_bits(type), fits_compare)) y = build_const(s->constants, type, bound);
        EMIT(s, A64_CMP, type, arg_value(x), arg_value(y));
    } else if (is_modified_operand(s, x)) {
        predicate = icmp_swapped(predicate);
        EMIT(s, A64_CMP, type, arg_value(y), arg_value(x));
    } else {
        EMIT(s, A64_CMP, type, arg_value(x), arg_value(y));
    }
    return after_cmp[predicate];
}

static A64Condition compare_floats(Selector *s, const Node *node) {
    const Arg x = arg_value(node->args[0]), y = arg_value(node->args[1]);
    const Type type = type_of(s->fn, node->args[0]);
    const Ref left = aarch64_half_under(s, node->args[0]), right = aarch64_half_under(s, node->args[1]);
    if (left != NO_REF && right != NO_REF)
        EMIT(s, A64_HCMP, type_of(s->fn, left), arg_value(left), arg_value(right));
    else if (is_const_equal(s->fn, node->args[1], 0))
        EMIT(s, A64_FCMP_ZERO, type, x);
    else
        EMIT(s, A64_FCMP, type, x, y);
    return after_fcmp[node->aux];
}

static bool is_compare(const Selector *s, Ref ref) { return foldable(s, ref, OP_ICMP) || foldable(s, ref, OP_FCMP); }

// Makes the compare only if the flags so far leave the outcome of an `and` or `or` open.
static A64Condition compare_if_open(Selector *s, A64Condition so_far, bool is_or, Node compare) {
    const A64Condition condition = compare.op == OP_ICMP ? after_cmp[compare.aux] : after_fcmp[compare.aux];
    const Arg when =
        arg_imm((uint32_t)satisfying_flags[negated_if(condition, !is_or)] << 4 | negated_if(so_far, is_or));
    const Arg x = arg_value(compare.args[0]);
    const Node *y = node_at(s->fn, compare.args[1]);
    const int64_t value = y->op == OP_CONST ? const_signed(y) : INT64_MAX;
    if (compare.op == OP_ICMP && value > -32 && value < 32)
        EMIT(s, value < 0 ? A64_CCMN_IMM : A64_CCMP_IMM, y->type, x, arg_imm(value < 0 ? -value : value), when);
    else
        EMIT(s, compare.op == OP_ICMP ? A64_CCMP : A64_FCCMP, y->type, x, arg_value(compare.args[1]), when);
    return condition;
}

static A64Condition test_overflow(Selector *s, const Node *node) {
    const Arg x = arg_value(node->args[0]), y = arg_value(node->args[1]);
    EMIT(s, node->op == OP_SSUB_OVERFLOW ? A64_CMP : A64_CMN, type_of(s->fn, node->args[0]), x, y);
    return node->op == OP_UADD_OVERFLOW ? COND_HS : COND_VS;
}

static A64Condition test_chain(Selector *s, Ref ref, uint32_t depth) {
    const Node node = *node_at(s->fn, ref);
    switch (depth < MAX_CHAIN && is_repeated(s, ref) ? node.op : OP_NONE) {
    case OP_ICMP: return compare_integers(s, &node);
    case OP_FCMP: return compare_floats(s, &node);
    case OP_SADD_OVERFLOW:
    case OP_UADD_OVERFLOW:
    case OP_SSUB_OVERFLOW: return test_overflow(s, &node);
    case OP_XOR:
        if (!is_const_equal(s->fn, node.args[1], 1) || ref == s->root) break;
        return negated_if(test_chain(s, node.args[0], depth + 1), true);
    case OP_AND:
    case OP_OR:
        if (ref != s->root && !select_can_fold(s, ref)) break;
        for (uint32_t last = 2; last-- > 0;) {
            if (!is_compare(s, node.args[last])) continue;
            const A64Condition so_far = test_chain(s, node.args[!last], depth + 1);
            return compare_if_open(s, so_far, node.op == OP_OR, *node_at(s->fn, node.args[last]));
        }
        break;
    default: break;
    }
    EMIT(s, A64_CMP_IMM, TYPE_I32, arg_value(ref), arg_imm(0));
    return COND_NE;
}

A64Condition aarch64_test(Selector *s, Ref condition) { return test_chain(s, condition, 0); }

// Branches on a compare with zero, or on one bit, without the flags.
static bool branch_on_register(Selector *s, const Node *compare, bool negates, Arg taken) {
    const Function *fn = s->fn;
    const uint32_t predicate = compare->aux ^ negates;
    const Ref x = compare->args[0];
    const Type type = type_of(fn, x);
    const bool with_zero = is_const_equal(fn, compare->args[1], 0);
    if (with_zero && icmp_is_equality(predicate)) {
        const Node *masked = foldable(s, x, OP_AND);
        if (!masked) {
            EMIT(s, predicate == ICMP_EQ ? A64_CBZ : A64_CBNZ, type, arg_value(x), taken);
            return true;
        }
        const Node *mask = node_at(fn, masked->args[1]);
        if (mask->op != OP_CONST || !is_power_of_two(const_bits(mask))) return false;
        EMIT(s, predicate == ICMP_EQ ? A64_TBZ : A64_TBNZ, type, arg_value(masked->args[0]),
             arg_imm(floor_log2(const_bits(mask))), taken);
        return true;
    }
    const bool tests_sign = with_zero ? predicate == ICMP_SLT || predicate == ICMP_SGE
                                      : is_const_equal(fn, compare->args[1], UINT64_MAX) &&
                                            (predicate == ICMP_SGT || predicate == ICMP_SLE);
    if (tests_sign)
        EMIT(s, predicate == ICMP_SLT || predicate == ICMP_SLE ? A64_TBNZ : A64_TBZ, type, arg_value(x),
             arg_imm(lane_bits(type) - 1), taken);
    return tests_sign;
}

static bool sets_flags(const Selector *s, Ref ref) {
    const Node *node = node_at(s->fn, ref);
    if (node->op == OP_AND || node->op == OP_OR)
        return select_can_fold(s, ref) && (is_compare(s, node->args[0]) || is_compare(s, node->args[1]));
    return op_typing((Op)node->op) == TYPING_COMPARE && is_repeated(s, ref);
}

void aarch64_branch(Selector *s, Ref condition, BlockId taken) {
    const Node *node = node_at(s->fn, condition);
    const bool negates = node->op == OP_XOR && is_const_equal(s->fn, node->args[1], 1);
    if (negates) condition = node->args[0];
    node = node_at(s->fn, condition);
    if (!sets_flags(s, condition))
        EMIT(s, negates ? A64_CBZ : A64_CBNZ, TYPE_I32, arg_value(condition), arg_imm(taken));
    else if (node->op != OP_ICMP || !branch_on_register(s, node, negates, arg_imm(taken)))
        EMIT(s, A64_B_IF, TYPE_VOID, arg_imm(negated_if(aarch64_test(s, condition), negates)), arg_imm(taken));
}

void aarch64_jump_to_label(Selector *s, Ref address) { EMIT(s, A64_BR, TYPE_I64, arg_value(address)); }

void aarch64_jump_through_table(Selector *s, Ref index, uint32_t table) {
    const Arg start = aarch64_emit_source(s, A64_ADDRESS, TYPE_I64, 0, (Place){.kind = PLACE_JUMP_TABLE, .id = table});
    const Operand operands[] = {general_def(s, TYPE_I64), use_operand(select_register(s, start), A64_CLASS_GENERAL),
                                general_use(s, index)};
    aarch64_append(s, A64_LDRSW, TYPE_I64, operands, COUNT_OF(operands))->place =
        (Place){.kind = PLACE_REGISTER, .scale = 2, .has_index = true};
    EMIT(s, A64_BR, TYPE_I64, EMIT(s, A64_ADD, TYPE_I64, start, arg_reg(operands[0].vreg)));
}
