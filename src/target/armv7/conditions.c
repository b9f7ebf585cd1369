// Selects compares, and the branches and conditional instructions that read their flags.
#include "target/armv7/emit.h"
#include "target/compares.h"

static ArmCondition negated(ArmCondition condition) { return (ArmCondition)(condition ^ 1); }

static void set_condition(MachineInst *inst, ArmCondition condition) {
    inst->condition = (uint8_t)condition;
    inst->flags = (inst->flags & (uint16_t)~INST_REPEATABLE) | INST_READS_FLAGS;
}

// Makes the last instruction conditional: if it is skipped, its result is `otherwise`.
static void make_conditional(Selector *s, ArmCondition condition, Arg otherwise) {
    MachineInst *inst = armv7_last(s);
    Operand *operands = select_new_operands(s, inst->operand_count + 1U);
    memcpy(operands, inst->operands, inst->operand_count * sizeof *operands);
    operands[inst->operand_count++] = flagged_operand(armv7_use(s, otherwise, operands[0].reg_class), OPERAND_TIED);
    inst->operands = operands;
    set_condition(inst, condition);
}

static ArmCondition integer_condition(uint32_t predicate) {
    static const uint8_t conditions[] = {ARM_EQ, ARM_NE, ARM_LT, ARM_GE, ARM_GT,
                                         ARM_LE, ARM_LO, ARM_HS, ARM_HI, ARM_LS};
    return conditions[predicate];
}

// Sets the Z flag if the value is zero.
static void test_zero(Selector *s, Ref x) {
    const Node node = *node_at(s->fn, x);
    if ((node.op == OP_AND || node.op == OP_XOR) && select_can_fold(s, x))
        EMIT(s, node.op == OP_AND ? ARM_TST : ARM_TEQ, TYPE_I32, arg_value(node.args[0]), arg_value(node.args[1]));
    else
        EMIT(s, ARM_TEQ, TYPE_I32, arg_value(x), arg_imm(0));
}

static void test_either_zero(Selector *s, Ref x) {
    const Node node = *node_at(s->fn, x);
    if (node.op != OP_OR || !select_can_fold(s, x)) {
        test_zero(s, x);
    } else if (op_of(s->fn, node.args[0]) == OP_XOR || op_of(s->fn, node.args[1]) == OP_XOR) {
        test_zero(s, node.args[0]);
        test_zero(s, node.args[1]);
        set_condition(armv7_last(s), ARM_EQ);
    } else {
        EMIT(s, ARM_ORRS, TYPE_I32, arg_value(node.args[0]), arg_value(node.args[1]));
    }
}

static ArmCondition compare_integers(Selector *s, uint32_t predicate, Ref x, Ref y) {
    if (icmp_is_equality(predicate) && is_const_equal(s->fn, y, 0)) {
        test_either_zero(s, x);
    } else if (op_of(s->fn, y) != OP_CONST && armv7_is_flexible(s, x) && !armv7_is_flexible(s, y)) {
        EMIT(s, ARM_CMP, TYPE_I32, arg_value(y), arg_value(x));
        predicate = icmp_swapped(predicate);
    } else {
        EMIT(s, ARM_CMP, TYPE_I32, arg_value(x), arg_value(y));
    }
    return integer_condition(predicate);
}

static bool fits_compare(uint64_t constant, uint32_t bits) {
    (void)bits;
    return armv7_is_immediate((uint32_t)constant) || armv7_is_immediate(0U - (uint32_t)constant);
}

static ArmCondition compare_with_bound(Selector *s, uint32_t predicate, Ref x, Ref y) {
    uint64_t bound = arg_of(s->fn, y, 0);
    if (op_of(s->fn, y) != OP_CONST || !nudge_bound(&predicate, &bound, 32, fits_compare))
        return compare_integers(s, predicate, x, y);
    EMIT(s, ARM_CMP, TYPE_I32, arg_value(x), arg_imm((int64_t)bound));
    return integer_condition(predicate);
}

// `one` and `ueq` have none: they need two.
static ArmCondition float_condition(uint32_t predicate) {
    static const uint8_t conditions[16] = {[FCMP_OEQ] = ARM_EQ, [FCMP_OGT] = ARM_GT, [FCMP_OGE] = ARM_GE,
                                           [FCMP_OLT] = ARM_MI, [FCMP_OLE] = ARM_LS, [FCMP_ORD] = ARM_VC,
                                           [FCMP_UNO] = ARM_VS, [FCMP_UGT] = ARM_HI, [FCMP_UGE] = ARM_PL,
                                           [FCMP_ULT] = ARM_LT, [FCMP_ULE] = ARM_LE, [FCMP_UNE] = ARM_NE};
    return conditions[predicate];
}

static Arg half_of(Selector *s, Ref x, uint32_t half) {
    return half && op_of(s->fn, x) != OP_CONST ? armv7_upper(s, arg_value(x)) : arg_value(x);
}

static void compare_floats(Selector *s, Ref x, Ref y, uint32_t half) {
    const Type type = lane_type(type_of(s->fn, x));
    if (is_const_equal(s->fn, y, 0))
        EMIT(s, ARM_FCMP_ZERO, type, half_of(s, x, half));
    else
        EMIT(s, ARM_FCMP, type, half_of(s, x, half), half_of(s, y, half));
    armv7_emit(s, ARM_VMRS, TYPE_I32, NULL, 0);
}

Arg armv7_compare_doubles(Selector *s, Ref mask, Ref if_true, Ref if_false) {
    const Node compare = *node_at(s->fn, mask);
    const Type type = vector_type(TYPE_I64, 1);
    const uint32_t second = compare.aux == FCMP_ONE ? FCMP_OLT : compare.aux == FCMP_UEQ ? FCMP_UNO : FCMP_FALSE;
    const uint32_t predicates[] = {compare.aux & ~second, second};
    if (if_true == NO_REF) if_true = build_const(s->constants, type, UINT64_MAX);
    Arg halves[2] = {0};
    for (uint32_t half = 0; half < lane_count(compare.type); half++) {
        Arg kept =
            if_false ? half_of(s, if_false, half) : EMIT(s, ARM_VMOV_IMM, type, arg_imm(neon_move_immediate(0, false)));
        compare_floats(s, compare.args[0], compare.args[1], half);
        for (uint32_t i = 0; i < 2 && predicates[i] != FCMP_FALSE; i++) {
            halves[half] = EMIT(s, ARM_FMOV, TYPE_F64, half_of(s, if_true, half));
            make_conditional(s, float_condition(predicates[i]), kept);
            kept = halves[half];
        }
    }
    return armv7_is_quad(compare.type) ? armv7_join(s, compare.type, halves[0], halves[1]) : halves[0];
}

static bool is_foldable_compare(const Selector *s, Ref ref) {
    return op_of(s->fn, ref) == OP_ICMP && select_can_fold(s, ref);
}

// If two compares test the same condition, the second need only run when the first has not decided.
static ArmCondition compare_twice(Selector *s, const Node *both) {
    if (!is_foldable_compare(s, both->args[0]) || !is_foldable_compare(s, both->args[1])) return ARM_ALWAYS;
    const Node first = *node_at(s->fn, both->args[0]);
    Node second = *node_at(s->fn, both->args[1]);
    if (second.aux != first.aux) {
        if (icmp_swapped(second.aux) != first.aux) return ARM_ALWAYS;
        second = (Node){.args = {second.args[1], second.args[0]}};
    }
    const ArmCondition condition = integer_condition(first.aux);
    EMIT(s, ARM_CMP, TYPE_I32, arg_value(first.args[0]), arg_value(first.args[1]));
    EMIT(s, ARM_CMP, TYPE_I32, arg_value(second.args[0]), arg_value(second.args[1]));
    set_condition(armv7_last(s), both->op == OP_AND ? condition : negated(condition));
    return condition;
}

static ArmCondition compare_either(Selector *s, const Node *either) {
    WideCompare wide;
    if (!match_wide_compare(s->fn, either, &wide)) return compare_twice(s, either);
    EMIT(s, ARM_CMP, TYPE_I32, arg_value(wide.x_low), arg_value(wide.y_low));
    EMIT(s, ARM_SBCS, TYPE_I32, arg_value(wide.x_high), arg_value(wide.y_high));
    return (ArmCondition)((wide.is_signed ? ARM_LT : ARM_LO) ^ wide.is_negated);
}

// Gives ARM_ALWAYS, and emits nothing, if the i1 is not something that sets flags.
static ArmCondition compare(Selector *s, Ref condition) {
    const Node node = *node_at(s->fn, condition);
    const Ref x = node.args[0], y = node.args[1];
    switch (node.op) {
    case OP_ICMP: return compare_with_bound(s, node.aux, x, y);
    case OP_FCMP: compare_floats(s, x, y, 0); return float_condition(node.aux);
    case OP_UADD_OVERFLOW:
    case OP_SADD_OVERFLOW:
    case OP_SSUB_OVERFLOW:
        EMIT(s, node.op == OP_SSUB_OVERFLOW ? ARM_CMP : ARM_CMN, TYPE_I32, arg_value(x), arg_value(y));
        return node.op == OP_UADD_OVERFLOW ? ARM_HS : ARM_VS;
    case OP_AND: return compare_twice(s, &node);
    case OP_OR: return compare_either(s, &node);
    default: return ARM_ALWAYS;
    }
}

// Emits a compare, and returns the condition under which the i1 is true.
static ArmCondition set_flags_from(Selector *s, Ref condition) {
    uint32_t negations = 0;
    for (; op_of(s->fn, condition) == OP_XOR && is_const_equal(s->fn, arg_of(s->fn, condition, 1), 1); negations ^= 1)
        condition = arg_of(s->fn, condition, 0);
    ArmCondition holds = compare(s, condition);
    if (holds != ARM_ALWAYS) return (ArmCondition)(holds ^ negations);
    test_either_zero(s, condition);
    return (ArmCondition)(ARM_NE ^ negations);
}

void armv7_branch(Selector *s, Ref condition, BlockId taken) {
    const ArmCondition holds = set_flags_from(s, condition);
    armv7_emit(s, ARM_B, TYPE_VOID, NULL, 0);
    armv7_last(s)->place = (Place){.kind = PLACE_BLOCK, .id = taken};
    set_condition(armv7_last(s), holds);
}

static Arg move_if(Selector *s, ArmCondition holds, Arg value, Arg otherwise) {
    const Arg result = EMIT(s, ARM_MOV, TYPE_I32, value);
    make_conditional(s, holds, otherwise);
    return result;
}

static Arg flag_if(Selector *s, ArmCondition holds, int64_t value) {
    return move_if(s, holds, arg_imm(value), EMIT(s, ARM_MOV, TYPE_I32, arg_imm(0)));
}

Arg armv7_flag(Selector *s, Ref condition, int64_t value) {
    const ArmCondition holds = compare(s, condition);
    if (holds != ARM_ALWAYS) return flag_if(s, holds, value);
    if (condition == s->root) return arg_none();
    return value == 1 ? arg_value(condition) : EMIT(s, ARM_RSB, TYPE_I32, arg_value(condition), arg_imm(0));
}

// The instruction that computes `value` from `other`, if the select alone needs it; else MI_NOTHING.
static uint32_t conditional_opcode(const Selector *s, Ref value, Ref other) {
    const Node *node = node_at(s->fn, value);
    if (node->args[0] != other && node->args[1] != other) return MI_NOTHING;
    if (!select_can_fold(s, value)) return MI_NOTHING;
    switch (node->op) {
    case OP_ADD: return ARM_ADD;
    case OP_SUB: return ARM_SUB;
    case OP_AND: return ARM_AND;
    case OP_OR: return ARM_ORR;
    case OP_XOR: return ARM_EOR;
    default: return MI_NOTHING;
    }
}

// How much is saved by giving the value to the conditional instruction, not keeping it in the tied register.
static int moving_merit(const Selector *s, Ref value, Ref other) {
    if (conditional_opcode(s, value, other)) return 3;
    if (armv7_is_flexible(s, value)) return 2;
    if (op_of(s->fn, value) == OP_CONST) return armv7_is_immediate(~arg_of(s->fn, value, 0)) ? 2 : 0;
    return !select_can_fold(s, value);
}

static Arg choose_if(Selector *s, ArmCondition holds, Ref if_true, Ref if_false) {
    const Type type = type_of(s->fn, if_true);
    const bool is_core = armv7_class_of(type) == ARM_CLASS_CORE;
    const bool swaps = is_core ? moving_merit(s, if_false, if_true) > moving_merit(s, if_true, if_false)
                               : select_can_fold(s, if_true) && !select_can_fold(s, if_false);
    const Ref moved = swaps ? if_false : if_true, kept = swaps ? if_true : if_false;
    const uint32_t opcode = is_core ? conditional_opcode(s, moved, kept) : MI_NOTHING;
    const Type whole = is_vector(type) ? vector_of_bytes(TYPE_F64, type_bytes(type)) : type;
    const Arg result =
        opcode ? EMIT(s, opcode, TYPE_I32, arg_value(arg_of(s->fn, moved, 0)), arg_value(arg_of(s->fn, moved, 1)))
               : EMIT(s, is_core ? ARM_MOV : ARM_FMOV, whole, arg_value(moved));
    make_conditional(s, swaps ? negated(holds) : holds, arg_value(kept));
    return result;
}

Arg armv7_choose(Selector *s, Ref condition, Ref if_true, Ref if_false) {
    return choose_if(s, set_flags_from(s, condition), if_true, if_false);
}

Arg armv7_extreme(Selector *s, IntPredicate predicate, Ref x, Ref y) {
    return choose_if(s, compare_with_bound(s, predicate, x, y), x, y);
}

Arg armv7_absolute(Selector *s, Ref x) {
    const Arg value = arg_reg(select_register(s, arg_value(x)));
    EMIT(s, ARM_CMP, TYPE_I32, value, arg_imm(0));
    const Arg result = EMIT(s, ARM_RSB, TYPE_I32, value, arg_imm(0));
    make_conditional(s, ARM_MI, value);
    return result;
}

// Whether the i1 is an unsigned compare or a carry, and if so sets the carry flag to it, or to its negation.
static bool set_carry(Selector *s, Ref condition, bool negates) {
    const Node node = *node_at(s->fn, condition);
    if (node.op == OP_UADD_OVERFLOW && !negates) return compare(s, condition) != ARM_ALWAYS;
    if (node.op != OP_ICMP || !icmp_is_unsigned(node.aux) || (node.aux & 1) == negates) return false;
    const bool swaps = node.aux >= ICMP_UGT;
    EMIT(s, ARM_CMP, TYPE_I32, arg_value(node.args[swaps]), arg_value(node.args[!swaps]));
    return true;
}

Arg armv7_add_carry(Selector *s, Ref x, Ref y, Ref carry) {
    if (!set_carry(s, carry, false)) return arg_none();
    return EMIT(s, ARM_ADC, TYPE_I32, arg_value(x), y ? arg_value(y) : arg_imm(0));
}

Arg armv7_subtract_borrow(Selector *s, Ref x, Ref y, Ref borrow) {
    if (!set_carry(s, borrow, true)) return arg_none();
    return EMIT(s, ARM_SBC, TYPE_I32, arg_value(x), y ? arg_value(y) : arg_imm(0));
}
