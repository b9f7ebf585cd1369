// Turns an i1 into flags. A compare is emitted again for each instruction that reads it, so that flags never
// outlive the node being selected.
#include "target/compares.h"
#include "target/x86/arch.h"
#include "target/x86/emit.h"
#include "target/x86/select_masks.h"

static X86Condition negated_if(X86Condition condition, bool negates) { return (X86Condition)(condition ^ negates); }

static X86Condition condition_of(uint32_t predicate) {
    static const uint8_t conditions[] = {CC_E, CC_NE, CC_L, CC_GE, CC_G, CC_LE, CC_B, CC_AE, CC_A, CC_BE};
    return (X86Condition)conditions[predicate];
}

static bool is_inverted(const Function *fn, Ref ref) {
    return op_of(fn, ref) == OP_XOR && is_const_equal(fn, arg_of(fn, ref, 1), UINT64_MAX);
}

// If the value is an extension of `bits` bits, gives a value that has them lowest.
static Ref unextended(const Selector *s, Ref ref, uint32_t bits, bool is_signed) {
    const Node *node = node_at(s->fn, ref);
    if (node->op == OP_CONST) return (is_signed ? fits_signed : fits_unsigned)(const_signed(node), bits) ? ref : NO_REF;
    if (is_signed) return foldable(s, ref, bits == 8 ? OP_SEXT8 : OP_SEXT16) ? node->args[0] : NO_REF;
    if (node->op == (bits == 8 ? OP_LOAD8 : OP_LOAD16)) return ref;
    return foldable(s, ref, OP_AND) && is_const_equal(s->fn, node->args[1], low_mask(bits)) ? node->args[0] : NO_REF;
}

// Whether x & y is not zero.
static X86Condition test_bits(Selector *s, Type type, Ref x, Ref y) {
    const Function *fn = s->fn;
    for (uint32_t turn = 0; turn < 2; turn++) {
        const Ref bit = turn ? x : y, other = turn ? y : x;
        if (foldable(s, bit, OP_SHL) && is_const_equal(fn, arg_of(fn, bit, 0), 1)) {
            EMIT(s, X86_BT, type, arg_value(other), arg_value(arg_of(fn, bit, 1)));
            return CC_B;
        }
    }
    if (op_of(fn, y) == OP_CONST) {
        const uint64_t mask = const_bits(node_at(fn, y));
        if (mask == 1 && foldable(s, x, OP_LSHR)) {
            EMIT(s, X86_BT, type, arg_value(arg_of(fn, x, 0)), arg_value(arg_of(fn, x, 1)));
            return CC_B;
        }
        if (mask > UINT32_MAX && is_power_of_two(mask)) {
            EMIT(s, X86_BT, type, arg_value(x), arg_imm(floor_log2(mask)));
            return CC_B;
        }
        if (mask <= UINT32_MAX) type = mask <= UINT8_MAX ? TYPE_I8 : TYPE_I32;
    }
    EMIT(s, X86_TEST, type, arg_value(x), arg_value(y));
    return CC_NE;
}

static void test_register(Selector *s, Type type, Ref x) {
    const Arg bits = arg_reg(select_register_inline(s, arg_value(x)));
    EMIT(s, X86_TEST, type, bits, bits);
}

static X86Condition compare(Selector *s, Type type, uint32_t predicate, Ref x, Ref y) {
    const bool x_is_in_memory = x86_foldable_load(s, x, type_bytes(type)) != NO_REF;
    if (predicate == ICMP_SGT && is_const_equal(s->fn, y, UINT64_MAX) && !x_is_in_memory) {
        test_register(s, type, x);
        return CC_NS;
    }
    if (is_const_equal(s->fn, y, 0) && !x_is_in_memory) {
        test_register(s, type, x);
        return predicate == ICMP_SLT ? CC_S : predicate == ICMP_SGE ? CC_NS : condition_of(predicate);
    }
    if (x_is_in_memory && op_of(s->fn, y) != OP_CONST) {
        EMIT(s, X86_CMP, type, arg_value(y), arg_value(x));
        return condition_of(icmp_swapped(predicate));
    }
    EMIT(s, X86_CMP, type, arg_value(x), arg_value(y));
    return condition_of(predicate);
}

static X86Condition test_integers(Selector *s, uint32_t predicate, Ref x, Ref y) {
    const Function *fn = s->fn;
    const Type type = type_of(fn, x);
    if (icmp_is_equality(predicate) && is_const_equal(fn, y, 0) && foldable(s, x, OP_AND))
        return negated_if(test_bits(s, type, arg_of(fn, x, 0), arg_of(fn, x, 1)), predicate == ICMP_EQ);
    const Op op = op_of(fn, x);
    const bool may_be_extended =
        (op == OP_LOAD8) | (op == OP_LOAD16) | (op == OP_SEXT8) | (op == OP_SEXT16) | (op == OP_AND);
    for (uint32_t kind = 0; kind < 4 && may_be_extended; kind++) {
        const uint32_t bits = kind & 2 ? 16 : 8;
        const bool is_signed = kind & 1;
        const Ref narrow_x = unextended(s, x, bits, is_signed);
        const Ref narrow_y = narrow_x == NO_REF ? NO_REF : unextended(s, y, bits, is_signed);
        if (narrow_y != NO_REF)
            return compare(s, integer_type(bits), is_signed ? predicate : icmp_as_unsigned(predicate), narrow_x,
                           narrow_y);
    }
    return compare(s, type, predicate, x, y);
}

static X86Condition test_floats(Selector *s, uint32_t predicate, Ref x, Ref y) {
    static const uint8_t conditions[FCMP_TRUE + 1] = {[FCMP_OGT] = CC_A,  [FCMP_OGE] = CC_AE, [FCMP_ONE] = CC_NE,
                                                      [FCMP_ORD] = CC_NP, [FCMP_UNO] = CC_P,  [FCMP_UEQ] = CC_E,
                                                      [FCMP_ULT] = CC_B,  [FCMP_ULE] = CC_BE};
    const Type type = type_of(s->fn, x);
    if (predicate == FCMP_OEQ || predicate == FCMP_UNE) { // no one condition tells these
        const Arg equal = EMIT(s, X86_FCMP, type, arg_value(x), arg_value(y), arg_imm(0));
        const Arg bits = EMIT(s, X86_MOVD_OUT, VECTOR_TYPE(TYPE_I32, 4), equal);
        EMIT(s, X86_TEST, TYPE_I32, bits, bits);
        return predicate == FCMP_OEQ ? CC_NE : CC_E;
    }
    const bool swaps = conditions[predicate] == CC_O;
    EMIT(s, X86_UCOMI, type, arg_value(swaps ? y : x), arg_value(swaps ? x : y));
    return (X86Condition)conditions[swaps ? fcmp_swapped(predicate) : predicate];
}

Ref x86_source_of_signs(const Selector *s, Ref vector) {
    const Node *node = node_at(s->fn, vector);
    const bool is_sign_test = (node->op == OP_ICMP_MASK || node->op == OP_ICMP) && node->aux == ICMP_SLT &&
                              is_const_equal(s->fn, node->args[1], 0);
    return (is_sign_test || node->op == OP_ASHR) && !select_is_loop_invariant(s, vector) ? node->args[0] : vector;
}

// The bit mask of a vector's lane signs, with `bits_per_lane` set to how often each is repeated. Bits past the
// vector's own lanes are junk.
static Arg move_mask(Selector *s, Ref vector, uint32_t *bits_per_lane) {
    if (lane_bits(type_of(s->fn, vector)) != 16) vector = x86_source_of_signs(s, vector);
    const Type type = type_of(s->fn, vector);
    *bits_per_lane = lane_bits(type) == 16 ? 2 : 1;
    return EMIT(s, X86_MOVMSK, lane_bits(type) == 16 ? vector_of_bytes(TYPE_I8, type_bytes(type)) : type,
                arg_value(vector));
}

// Whether ptest or vtest finds none of its bits in x, which it can take as an `and`.
static X86Condition test_common_bits(Selector *s, X86Opcode opcode, Type type, Ref x) {
    const Function *fn = s->fn;
    x = x86_under_bitcasts(s, x);
    if (!foldable(s, x, OP_AND)) {
        const Arg bits = in_register(s, x);
        EMIT(s, opcode, type, bits, bits);
        return CC_E;
    }
    for (uint32_t side = 0; side < 2; side++) {
        const Ref inverted = x86_under_bitcasts(s, arg_of(fn, x, side));
        if (!is_inverted(fn, inverted)) continue;
        EMIT(s, opcode, type, arg_value(arg_of(fn, inverted, 0)), arg_value(arg_of(fn, x, 1 - side)));
        return CC_B;
    }
    EMIT(s, opcode, type, arg_value(arg_of(fn, x, 0)), arg_value(arg_of(fn, x, 1)));
    return CC_E;
}

// Whether two whole registers are equal.
static X86Condition test_vectors(Selector *s, Ref x, Ref y) {
    const Type type = type_of(s->fn, x);
    if (is_const_equal(s->fn, y, 0)) return test_common_bits(s, X86_PTEST, type, x);
    if (is_const_equal(s->fn, y, UINT64_MAX)) {
        EMIT(s, X86_PTEST, type, arg_value(x), arg_value(y));
        return CC_B;
    }
    const Arg difference = EMIT(s, X86_PXOR, type, arg_value(x), arg_value(y));
    EMIT(s, X86_PTEST, type, difference, difference);
    return CC_E;
}

static X86Condition test_lanes(Selector *s, Ref mask, bool wants_all) {
    const Function *fn = s->fn;
    const bool negates = is_inverted(fn, mask);
    if (negates) mask = arg_of(fn, mask, 0);
    wants_all ^= negates;
    Type type = type_of(fn, mask);
    if (is_mask(type)) {
        const Node *compare = foldable(s, mask, OP_ICMP);
        const uint32_t bytes = compare ? type_bytes(type_of(fn, compare->args[0])) : 0;
        if ((bytes == 16 || bytes == 32) && compare->aux == (wants_all ? ICMP_EQ : ICMP_NE) &&
            is_const_equal(fn, compare->args[1], 0))
            return negated_if(test_vectors(s, compare->args[0], compare->args[1]), negates == wants_all);
        const bool reads_signs =
            (bytes == 16 || bytes == 32) && x86_is_sign_test(fn, compare) && bytes >= 4 * lane_count(type);
        if (!reads_signs) return negated_if(x86_test_mask(s, mask, wants_all), negates);
        type = type_of(fn, compare->args[0]);
    }
    const bool is_whole = type_bytes(type) == 16 || type_bytes(type) == 32;
    if (is_whole && target_has(s->target, X86_HAS_SSE41)) {
        if (wants_all && foldable(s, mask, OP_ICMP_MASK) && node_at(fn, mask)->aux == ICMP_EQ)
            return negated_if(test_vectors(s, arg_of(fn, mask, 0), arg_of(fn, mask, 1)), negates);
        const Ref signs = x86_source_of_signs(s, mask);
        if (!wants_all && signs != mask && x86_has_instruction(s->target, X86_VTEST, type))
            return negated_if(test_common_bits(s, X86_VTEST, type, signs), !negates);
        if (!wants_all && signs == mask) {
            const Arg bits = in_register(s, mask);
            EMIT(s, X86_PTEST, type, bits, bits);
            return negated_if(CC_NE, negates);
        }
    }
    uint32_t bits_per_lane;
    Arg bits = move_mask(s, mask, &bits_per_lane);
    const uint32_t count = lane_count(type) * bits_per_lane;
    const Arg all = arg_imm((int64_t)low_mask(count));
    if (!wants_all) {
        EMIT(s, X86_TEST, TYPE_I32, bits, is_whole ? bits : all);
        return negated_if(CC_NE, negates);
    }
    if (!is_whole && count != 8) bits = EMIT(s, X86_AND, TYPE_I32, bits, all);
    EMIT(s, X86_CMP, count == 8 ? TYPE_I8 : TYPE_I32, bits, all);
    return negated_if(CC_E, negates);
}

// A compare from another block would keep its operands alive, where its result takes one register.
static bool is_repeated_here(const Selector *s, Ref condition) {
    return condition == s->root || select_is_in_block(s, condition) || select_can_fold(s, condition);
}

static bool as_wide_compare(const Selector *s, Ref condition, WideCompare *wide) {
    const Node *node = node_at(s->fn, condition);
    return node->op == OP_OR && match_wide_compare(s->fn, node, wide) && select_can_fold(s, wide->tie);
}

bool x86_is_wide_compare(const Selector *s, Ref condition) { return as_wide_compare(s, condition, &(WideCompare){0}); }

static X86Condition test_wide_integers(Selector *s, const WideCompare *wide) {
    EMIT(s, X86_CMP, type_of(s->fn, wide->x_low), arg_value(wide->x_low), arg_value(wide->y_low));
    EMIT(s, X86_SBB, type_of(s->fn, wide->x_high), arg_value(wide->x_high), arg_value(wide->y_high));
    return negated_if(wide->is_signed ? CC_L : CC_B, wide->is_negated);
}

static X86Condition test_node(Selector *s, Ref condition) {
    const Node node = *node_at(s->fn, condition);
    const Arg x = arg_value(node.args[0]), y = arg_value(node.args[1]);
    const Op op = is_repeated_here(s, condition) ? (Op)node.op : OP_NONE;
    if (op == OP_ICMP) return test_integers(s, node.aux, node.args[0], node.args[1]);
    const Type type = op_operand_count(op) ? type_of(s->fn, node.args[0]) : TYPE_VOID;
    switch (op) {
    case OP_FCMP: return test_floats(s, node.aux, node.args[0], node.args[1]);
    case OP_MASK_ANY:
    case OP_MASK_ALL: return test_lanes(s, node.args[0], op == OP_MASK_ALL);
    case OP_UADD_OVERFLOW:
    case OP_SADD_OVERFLOW:
    case OP_SMUL_OVERFLOW:
        EMIT(s, op == OP_SMUL_OVERFLOW ? X86_IMUL : X86_ADD, type, x, y);
        x86_mark_as_sharing(s);
        return op == OP_UADD_OVERFLOW ? CC_B : CC_O;
    case OP_SSUB_OVERFLOW: EMIT(s, X86_CMP, type, x, y); return CC_O;
    case OP_UMUL_OVERFLOW: EMIT(s, X86_UMUL_HIGH, type, x, y); return CC_O;
    case OP_TRUNC: EMIT(s, X86_TEST, TYPE_I8, x, arg_imm(1)); return CC_NE;
    case OP_OR: {
        WideCompare wide;
        if (!as_wide_compare(s, condition, &wide)) break;
        return test_wide_integers(s, &wide);
    }
    case OP_AND:
        if (!select_can_fold(s, condition)) break;
        EMIT(s, X86_TEST, TYPE_I32, x, y);
        return CC_NE;
    default: break;
    }
    EMIT(s, X86_TEST, TYPE_I32, arg_value(condition), arg_value(condition));
    return CC_NE;
}

X86Condition x86_test(Selector *s, Ref condition) {
    const bool negates = is_inverted(s->fn, condition) && is_repeated_here(s, condition);
    return negated_if(test_node(s, negates ? arg_of(s->fn, condition, 0) : condition), negates);
}

bool x86_tests_carry(const Selector *s, Ref condition) {
    const Node *node = node_at(s->fn, condition);
    if (!is_repeated_here(s, condition)) return false;
    if (node->op != OP_ICMP) return node->op == OP_UADD_OVERFLOW;
    return node->aux == ICMP_ULT || node->aux == ICMP_UGT ||
           (node->aux == ICMP_EQ && is_const_equal(s->fn, node->args[1], 0));
}

void x86_set_carry(Selector *s, Ref condition) {
    const Node node = *node_at(s->fn, condition);
    const Arg x = arg_value(node.args[0]), y = node.aux == ICMP_EQ ? arg_imm(1) : arg_value(node.args[1]);
    const Type type = type_of(s->fn, node.args[0]);
    if (node.op == OP_UADD_OVERFLOW)
        test_node(s, condition);
    else
        EMIT(s, X86_CMP, type, node.aux == ICMP_UGT ? y : x, node.aux == ICMP_UGT ? x : y);
}

static void branch_if(Selector *s, X86Condition condition, BlockId taken) {
    MachineInst *branch = select_append(s, X86_JCC, TYPE_I32, 0);
    branch->condition = (uint8_t)condition;
    branch->place = (Place){.kind = PLACE_BLOCK, .id = taken};
    branch->flags = INST_BRANCHES | INST_READS_FLAGS;
}

void x86_branch(Selector *s, Ref condition, BlockId taken) { branch_if(s, x86_test(s, condition), taken); }

static void jump_to(Selector *s, Arg address) {
    EMIT(s, X86_JMP_TO, TYPE_I64, address);
    ARRAY_LAST(s->insts).flags |= INST_BRANCHES;
}

void x86_jump_to_label(Selector *s, Ref address) { jump_to(s, arg_value(address)); }

void x86_jump_through_table(Selector *s, Ref index, uint32_t table) {
    const X86Address start = {.place = {.kind = PLACE_JUMP_TABLE, .id = table}};
    const Arg base = x86_emit_at(s, X86_LEA, TYPE_I64, NULL, 0, start);
    const X86Address entry = {{.kind = PLACE_REGISTER, .scale = 2, .has_index = true},
                              select_register(s, base),
                              select_register(s, arg_value(index))};
    const Arg distance = x86_emit_at(s, X86_MOVSXD, TYPE_I64, NULL, 0, entry);
    jump_to(s, EMIT(s, X86_ADD, TYPE_I64, distance, base));
}
