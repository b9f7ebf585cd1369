// Compares: those that set the condition register for a branch or an isel, and those that give a lane mask.
#include "target/power/emit.h"

static PowerTest test_of(PowerOpcode opcode, Type type, Arg x, Arg y, uint32_t condition) {
    return (PowerTest){(uint16_t)opcode, type, {x, y}, (uint8_t)condition, 0};
}

// Testing bits with a record form needs no compare, but looks at all 64 of the result.
static bool prepare_bit_test(Selector *s, Ref value, uint32_t condition, PowerTest *test) {
    const Node node = *node_at(s->fn, value);
    if (node.op != OP_AND || !select_can_fold(s, value)) return false;
    const Arg x = arg_value(node.args[0]);
    if (op_of(s->fn, node.args[1]) != OP_CONST) {
        *test = test_of(PPC_AND_TEST, TYPE_I64, x, arg_value(node.args[1]), condition);
        return node.type == TYPE_I64;
    }
    const uint64_t mask = const_bits(node_at(s->fn, node.args[1]));
    const bool is_low = mask <= 0xFFFF;
    *test = test_of(is_low ? PPC_ANDI : PPC_ANDIS, TYPE_I64, x, arg_imm((int64_t)(is_low ? mask : mask >> 16)), condition);
    return is_low || !(mask & ~UINT64_C(0xFFFF0000));
}

static PowerTest prepare_integer_test(Selector *s, const Node *compare) {
    static const uint8_t bits[] = {PPC_EQUAL, PPC_LESS, PPC_GREATER, PPC_LESS, PPC_GREATER};
    const uint32_t predicate = compare->aux, condition = bits[predicate / 2] | (predicate & 1 ? PPC_NOT : 0);
    const Ref x = compare->args[0], y = compare->args[1];
    const Type type = type_of(s->fn, x) == TYPE_I64 ? TYPE_I64 : TYPE_I32;
    if (op_of(s->fn, y) == OP_CONST) {
        const int64_t value = const_signed(node_at(s->fn, y));
        PowerTest test;
        if (value == 0 && icmp_is_equality(predicate) && prepare_bit_test(s, x, condition, &test)) return test;
        if (!icmp_is_unsigned(predicate) && fits_signed(value, 16) && type_of(s->fn, y) != TYPE_I1)
            return test_of(PPC_CMPI, type, arg_value(x), arg_imm(value), condition);
        if (!icmp_is_signed(predicate) && fits_unsigned(value, 16))
            return test_of(PPC_CMPLI, type, arg_value(x), arg_imm(value), condition);
    }
    return test_of(icmp_is_signed(predicate) ? PPC_CMP : PPC_CMPL, type, arg_value(x), arg_value(y), condition);
}

static PowerTest prepare_float_test(Selector *s, const Node *compare) {
    static const uint8_t outcome_bits[] = {PPC_EQUAL, PPC_GREATER, PPC_LESS, PPC_UNORDERED};
    const bool is_inverted = count_ones(compare->aux) > 2;
    const uint32_t outcomes = is_inverted ? fcmp_negated(compare->aux) : compare->aux, inversion = is_inverted ? PPC_NOT : 0;
    if (!outcomes) return test_of(PPC_CMPI, TYPE_I64, power_constant(s, TYPE_I64, 1), arg_imm(0), PPC_EQUAL | inversion);
    const uint32_t first = outcome_bits[trailing_zeros(outcomes)], last = outcome_bits[floor_log2(outcomes)];
    PowerTest test = test_of(PPC_FCMPU, TYPE_F64, arg_value(compare->args[0]), arg_value(compare->args[1]),
                             min_u32(first, last) | inversion);
    if (first != last) test.second_bit = (uint8_t)max_u32(first, last);
    return test;
}

// A vector compare as one instruction: `opcode` on x and y, inverted or not.
typedef struct {
    PowerOpcode opcode, test_opcode;
    Ref x, y;
    bool is_inverted;
} LaneCompare;

static bool as_lane_compare(const Selector *s, const Node *node, LaneCompare *compare) {
    Ref x = node->args[0], y = node->args[1];
    uint32_t predicate = node->aux;
    if (node->op == OP_ICMP_MASK) {
        if (predicate == ICMP_NE && power_has_instruction(s->target, PPC_VCMPNE, node->type))
            *compare = (LaneCompare){PPC_VCMPNE, PPC_VCMPNE_TEST, x, y, false};
        else if (icmp_is_equality(predicate))
            *compare = (LaneCompare){PPC_VCMPEQU, PPC_VCMPEQU_TEST, x, y, predicate & 1};
        else {
            const bool is_less = icmp_as_signed(predicate) < ICMP_SGT, is_signed = icmp_is_signed(predicate);
            *compare = (LaneCompare){is_signed ? PPC_VCMPGTS : PPC_VCMPGTU, is_signed ? PPC_VCMPGTS_TEST : PPC_VCMPGTU_TEST,
                                     is_less ? y : x, is_less ? x : y, predicate & 1};
        }
        return true;
    }
    if (node->op != OP_FCMP_MASK && node->op != OP_FCMP) return false;
    const bool is_inverted = predicate >= FCMP_UNO;
    if (is_inverted) predicate = fcmp_negated(predicate);
    if (predicate == FCMP_OLT || predicate == FCMP_OLE) {
        predicate = fcmp_swapped(predicate);
        x = node->args[1];
        y = node->args[0];
    }
    if (predicate == FCMP_ORD && x == y) predicate = FCMP_OEQ;
    *compare = (LaneCompare){PPC_XVCMPEQ, PPC_XVCMPEQ_TEST, x, y, is_inverted};
    if (predicate == FCMP_OGT) *compare = (LaneCompare){PPC_XVCMPGT, PPC_XVCMPGT_TEST, x, y, is_inverted};
    if (predicate == FCMP_OGE) *compare = (LaneCompare){PPC_XVCMPGE, PPC_XVCMPGE_TEST, x, y, is_inverted};
    return predicate >= FCMP_OEQ && predicate <= FCMP_OGE;
}

PowerMask power_lane_mask(Selector *s, Ref mask) {
    const Node node = *node_at(s->fn, mask);
    const Type type = node.op == OP_FCMP ? VECTOR_TYPE(TYPE_F64, 2) : node.type;
    LaneCompare compare;
    if (as_lane_compare(s, &node, &compare))
        return (PowerMask){POWER_EMIT(s, compare.opcode, type, arg_value(compare.x), arg_value(compare.y)),
                           compare.is_inverted};
    const uint32_t ordered = compare.is_inverted ? fcmp_negated(node.aux) : node.aux;
    if (ordered == FCMP_FALSE) return (PowerMask){power_constant(s, POWER_BYTES, 0), compare.is_inverted};
    const Arg x = arg_value(node.args[0]), y = arg_value(node.args[1]);
    const Arg greater = POWER_EMIT(s, ordered == FCMP_ORD ? PPC_XVCMPGE : PPC_XVCMPGT, type, x, y);
    const Arg less = POWER_EMIT(s, PPC_XVCMPGT, type, y, x);
    return (PowerMask){POWER_EMIT(s, compare.is_inverted ? PPC_XXLNOR : PPC_XXLOR, type, greater, less), false};
}

// The junk above a short vector is replaced by copies of it.
static Arg fill_register(Selector *s, Ref vector) {
    const uint32_t bytes = type_bytes(type_of(s->fn, vector));
    const Arg value = arg_value(vector);
    if (bytes == 16) return value;
    if (bytes == 8) return POWER_EMIT(s, PPC_XXPERMDI, POWER_BYTES, value, value, arg_imm(3));
    return POWER_EMIT(s, PPC_VSPLT, integer_type(8 * bytes), value, arg_imm(16 / bytes - 1));
}

static PowerTest prepare_lanes_test(Selector *s, Ref mask, bool wants_all) {
    const Node node = *node_at(s->fn, mask);
    LaneCompare compare;
    PowerTest test;
    if (type_bytes(node.type) == 16 && select_can_fold(s, mask) && as_lane_compare(s, &node, &compare)) {
        test = test_of(compare.test_opcode, node.type, arg_value(compare.x), arg_value(compare.y), 0);
    } else {
        compare.is_inverted = true;
        test = test_of(PPC_VCMPEQU_TEST, POWER_BYTES, fill_register(s, mask), power_constant(s, POWER_BYTES, 0), 0);
    }
    test.condition = (wants_all != compare.is_inverted ? PPC_ALL_LANES : PPC_NO_LANES) | (wants_all ? 0 : PPC_NOT);
    return test;
}

PowerTest power_prepare_test(Selector *s, Ref condition) {
    bool is_inverted = false;
    for (; op_of(s->fn, condition) == OP_XOR && is_const_equal(s->fn, arg_of(s->fn, condition, 1), 1) && !is_inverted;
         is_inverted = true)
        condition = arg_of(s->fn, condition, 0);
    const Node node = *node_at(s->fn, condition);
    PowerTest test;
    if (node.op == OP_ICMP)
        test = prepare_integer_test(s, &node);
    else if (node.op == OP_FCMP)
        test = prepare_float_test(s, &node);
    else if (node.op == OP_UADD_OVERFLOW)
        test = test_of(PPC_CMPL, type_of(s->fn, node.args[0]),
                       POWER_EMIT(s, PPC_ADD, TYPE_I64, arg_value(node.args[0]), arg_value(node.args[1])),
                       arg_value(node.args[0]), PPC_LESS);
    else if (node.op == OP_MASK_ANY || node.op == OP_MASK_ALL)
        test = prepare_lanes_test(s, node.args[0], node.op == OP_MASK_ALL);
    else if (node.op == OP_AND && select_can_fold(s, condition))
        test = test_of(PPC_AND_TEST, TYPE_I64, arg_value(node.args[0]), arg_value(node.args[1]), PPC_EQUAL | PPC_NOT);
    else
        test = test_of(PPC_CMPLI, TYPE_I32, arg_value(condition), arg_imm(0), PPC_EQUAL | PPC_NOT);
    if (is_inverted) test.condition ^= PPC_NOT;
    return test;
}

void power_emit_test(Selector *s, const PowerTest *test) {
    power_emit(s, test->opcode, test->type, test->operands, 2);
    const Arg bit = arg_imm(test->condition & PPC_BIT_MASK);
    if (test->second_bit) POWER_EMIT(s, PPC_CROR, TYPE_I64, bit, bit, arg_imm(test->second_bit));
}

Arg power_select_integer(Selector *s, Ref condition, Ref if_true, Ref if_false) {
    const PowerTest test = power_prepare_test(s, condition);
    const Ref if_set = test.condition & PPC_NOT ? if_false : if_true;
    const Ref if_clear = test.condition & PPC_NOT ? if_true : if_false;
    power_emit_test(s, &test);
    return POWER_EMIT(s, PPC_ISEL, TYPE_I64, is_const_equal(s->fn, if_set, 0) ? arg_imm(POWER_R0) : arg_value(if_set),
                      arg_value(if_clear), arg_imm(test.condition & PPC_BIT_MASK));
}

void power_branch(Selector *s, Ref condition, BlockId taken) {
    const PowerTest test = power_prepare_test(s, condition);
    power_emit_test(s, &test);
    power_emit(s, PPC_BC, TYPE_I64, NULL, 0);
    ARRAY_LAST(s->insts).condition = test.condition;
    ARRAY_LAST(s->insts).place = (Place){.kind = PLACE_BLOCK, .id = taken};
}
