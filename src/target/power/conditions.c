// Compares: those that set the condition register for a branch or an isel, and those that give a lane mask.
#include "target/power/emit.h"

// A condition that a compare is about to set.
typedef struct {
    uint16_t opcode;
    Type type;
    Arg operands[2];
    uint8_t condition;  // PowerCondition
    uint8_t second_bit; // unless 0, this bit is first or-ed into the condition's
} PowerTest;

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
    *test =
        test_of(is_low ? PPC_ANDI : PPC_ANDIS, TYPE_I64, x, arg_imm((int64_t)(is_low ? mask : mask >> 16)), condition);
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
    const uint32_t outcomes = is_inverted ? fcmp_negated(compare->aux) : compare->aux,
                   inversion = is_inverted ? PPC_NOT : 0;
    if (!outcomes)
        return test_of(PPC_CMPI, TYPE_I64, power_constant(s, TYPE_I64, 1), arg_imm(0), PPC_EQUAL | inversion);
    const uint32_t first = outcome_bits[trailing_zeros(outcomes)], last = outcome_bits[floor_log2(outcomes)];
    PowerTest test = test_of(PPC_FCMPU, TYPE_F64, arg_value(compare->args[0]), arg_value(compare->args[1]),
                             min_u32(first, last) | inversion);
    if (first != last) test.second_bit = (uint8_t)max_u32(first, last);
    return test;
}

// A vector compare as one instruction: `opcode` on x and y, inverted or not.
typedef struct {
    uint16_t opcode, test_opcode;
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
            *compare =
                (LaneCompare){is_signed ? PPC_VCMPGTS : PPC_VCMPGTU, is_signed ? PPC_VCMPGTS_TEST : PPC_VCMPGTU_TEST,
                              is_less ? y : x, is_less ? x : y, predicate & 1};
        }
        return true;
    }
    if (node->op == OP_VCMPFP) {
        *compare = (LaneCompare){PPC_VCMPEQFP, PPC_VCMPEQFP_TEST, x, y, false};
        if (predicate == FCMP_OGT) *compare = (LaneCompare){PPC_VCMPGTFP, PPC_VCMPGTFP_TEST, x, y, false};
        if (predicate == FCMP_OGE) *compare = (LaneCompare){PPC_VCMPGEFP, PPC_VCMPGEFP_TEST, x, y, false};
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
    LaneCompare compare = {0};
    if (as_lane_compare(s, &node, &compare))
        return (PowerMask){EMIT(s, compare.opcode, type, arg_value(compare.x), arg_value(compare.y)),
                           compare.is_inverted};
    const uint32_t ordered = compare.is_inverted ? fcmp_negated(node.aux) : node.aux;
    if (ordered == FCMP_FALSE) return (PowerMask){power_constant(s, POWER_BYTES, 0), compare.is_inverted};
    const Arg x = arg_value(node.args[0]), y = arg_value(node.args[1]);
    const Arg greater = EMIT(s, PPC_XVCMPGT, type, x, y);
    const Arg less = EMIT(s, PPC_XVCMPGT, type, y, x);
    return (PowerMask){EMIT(s, compare.is_inverted ? PPC_XXLNOR : PPC_XXLOR, type, greater, less), false};
}

// The junk above a short vector is replaced by copies of it.
static Arg fill_register(Selector *s, Ref vector) {
    const uint32_t bytes = type_bytes(type_of(s->fn, vector));
    const Arg value = arg_value(vector);
    if (bytes == 16) return value;
    if (bytes == 8) return EMIT(s, PPC_XXPERMDI, POWER_BYTES, value, value, arg_imm(3));
    return EMIT(s, PPC_VSPLT, integer_type(8 * bytes), value, arg_imm(16 / bytes - 1));
}

static PowerTest prepare_lanes_test(Selector *s, Ref mask, bool wants_all) {
    const Node node = *node_at(s->fn, mask);
    LaneCompare compare = {0};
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

static PowerTest prepare_test(Selector *s, Ref condition) {
    const bool is_inverted = op_of(s->fn, condition) == OP_XOR && is_const_equal(s->fn, arg_of(s->fn, condition, 1), 1);
    if (is_inverted) condition = arg_of(s->fn, condition, 0);
    const Node node = *node_at(s->fn, condition);
    PowerTest test;
    if (node.op == OP_ICMP)
        test = prepare_integer_test(s, &node);
    else if (node.op == OP_FCMP)
        test = prepare_float_test(s, &node);
    else if (node.op == OP_UADD_OVERFLOW)
        test = test_of(PPC_CMPL, type_of(s->fn, node.args[0]),
                       EMIT(s, PPC_ADD, TYPE_I64, arg_value(node.args[0]), arg_value(node.args[1])),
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

static void emit_bit_logic(Selector *s, PowerOpcode opcode, uint32_t result, uint32_t x, uint32_t y) {
    EMIT(s, opcode, TYPE_I64, arg_imm(result & PPC_BIT_MASK), arg_imm(x & PPC_BIT_MASK), arg_imm(y & PPC_BIT_MASK));
}

static uint32_t emit_compare(Selector *s, const PowerTest *test, uint32_t further_flags) {
    power_emit(s, test->opcode, test->type, test->operands, 2);
    ARRAY_LAST(s->insts).flags |= (uint16_t)further_flags;
    if (test->second_bit) emit_bit_logic(s, PPC_CROR, test->condition, test->condition, test->second_bit);
    return test->condition;
}

// Whether its test is sure to be one compare, which can set any field.
static bool is_plain_compare(const Selector *s, Ref ref) {
    const Node *node = node_at(s->fn, ref);
    if (!select_can_fold(s, ref)) return false;
    if (node->op == OP_FCMP) return count_ones(node->aux) % 2 == 1;
    return node->op == OP_ICMP && op_of(s->fn, node->args[0]) != OP_AND;
}

// The `and` or `or` of two conditions, of which the first waits in field 1.
static uint32_t emit_both(Selector *s, Ref first, Ref second, bool is_or) {
    const PowerTest waiting = prepare_test(s, first), last = prepare_test(s, second);
    const uint32_t inversion = is_or ? PPC_NOT : 0;
    const uint32_t x = (emit_compare(s, &waiting, 0) + 4) ^ inversion;
    ARRAY_LAST(s->insts).condition = 1;
    const uint32_t y = emit_compare(s, &last, INST_READS_FLAGS) ^ inversion;
    if (x & y & PPC_NOT) {
        emit_bit_logic(s, PPC_CROR, PPC_LESS, x, y);
        return PPC_LESS | (inversion ^ PPC_NOT);
    }
    emit_bit_logic(s, (x | y) & PPC_NOT ? PPC_CRANDC : PPC_CRAND, PPC_LESS, x & PPC_NOT ? y : x, x & PPC_NOT ? x : y);
    return PPC_LESS | inversion;
}

// Returns the PowerCondition that then holds if the i1 is true.
static uint32_t emit_test(Selector *s, Ref condition) {
    const Node node = *node_at(s->fn, condition);
    if ((node.op == OP_AND || node.op == OP_OR) && select_can_fold(s, condition))
        for (uint32_t i = 0; i < 2; i++)
            if (is_plain_compare(s, node.args[i])) return emit_both(s, node.args[i], node.args[!i], node.op == OP_OR);
    const PowerTest test = prepare_test(s, condition);
    return emit_compare(s, &test, 0);
}

Arg power_select_integer(Selector *s, Ref condition, Ref if_true, Ref if_false) {
    const uint32_t bit = emit_test(s, condition);
    const Ref if_set = bit & PPC_NOT ? if_false : if_true, if_clear = bit & PPC_NOT ? if_true : if_false;
    return EMIT(s, PPC_ISEL, TYPE_I64, is_const_equal(s->fn, if_set, 0) ? arg_imm(POWER_R0) : arg_value(if_set),
                arg_value(if_clear), arg_imm(bit & PPC_BIT_MASK));
}

void power_branch(Selector *s, Ref condition, BlockId taken) {
    const uint32_t bit = emit_test(s, condition);
    power_emit(s, PPC_BC, TYPE_I64, NULL, 0);
    ARRAY_LAST(s->insts).condition = (uint8_t)bit;
    ARRAY_LAST(s->insts).place = (Place){.kind = PLACE_BLOCK, .id = taken};
}
