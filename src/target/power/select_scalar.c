// The helpers of the rules for scalars.
#include "ir/known_bits.h"
#include "target/power/select.h"

static bool is_run_of_ones(uint64_t mask) { return mask && !((mask + (mask & -mask)) & mask); }

// Whether one instruction rotates left by `count` and then keeps the bits of `mask`.
static bool can_mask(Type type, uint64_t count, uint64_t mask) {
    if (count > lane_bits(type)) return false;
    if (type == TYPE_I32) return is_run_of_ones(mask) || (mask && is_run_of_ones(~mask & UINT32_MAX));
    if (!is_run_of_ones(mask)) return false;
    return mask & 1 || mask >> 63 || trailing_zeros(mask) == count || (count == 0 && mask <= UINT32_MAX);
}

static Arg rotate_and_mask(Selector *s, Ref x, uint64_t count, uint64_t mask) {
    const uint32_t bits = lane_bits(root_type(s));
    const Arg value = arg_value(x), rotation = arg_imm((int64_t)(count % bits));
    const int64_t leading = leading_zeros(mask), trailing = trailing_zeros(mask);
    if (bits == 64 && mask & 1) return EMIT(s, PPC_RLDICL, TYPE_I64, value, rotation, arg_imm(leading));
    if (bits == 64 && mask >> 63) return EMIT(s, PPC_RLDICR, TYPE_I64, value, rotation, arg_imm(63 - trailing));
    if (bits == 64 && trailing == rotation.value)
        return EMIT(s, PPC_RLDIC, TYPE_I64, value, rotation, arg_imm(leading));
    if (is_run_of_ones(mask))
        return EMIT(s, PPC_RLWINM, TYPE_I32, value, rotation, arg_imm(leading - 32), arg_imm(31 - trailing));
    const uint64_t gap = ~mask & UINT32_MAX;
    return EMIT(s, PPC_RLWINM, TYPE_I32, value, rotation, arg_imm(32 - trailing_zeros(gap)),
                arg_imm(leading_zeros(gap) - 33));
}

static Arg insert_above(Selector *s, Ref low, Ref high, uint64_t count) {
    return EMIT(s, PPC_RLDIMI, TYPE_I64, arg_value(low), arg_value(high), arg_imm((int64_t)count), arg_imm(0));
}

// Takes the carry of the instruction that gave `low`.
static Arg with_carry(Selector *s, PowerOpcode opcode, Ref x, Ref y, Arg low) {
    (void)low;
    return EMIT(s, opcode, TYPE_I64, arg_value(x), arg_value(y));
}

static Arg swap_word(Selector *s, Arg x) {
    Arg result = EMIT(s, PPC_RLWINM, TYPE_I32, x, arg_imm(8), arg_imm(0), arg_imm(31));
    result = EMIT(s, PPC_RLWIMI, TYPE_I32, result, x, arg_imm(24), arg_imm(0), arg_imm(7));
    return EMIT(s, PPC_RLWIMI, TYPE_I32, result, x, arg_imm(24), arg_imm(16), arg_imm(23));
}

// Whether every instruction that can be selected for this i32 clears the register's upper half.
static bool is_zero_extended(const Function *fn, Ref ref) {
    const Node *node = node_at(fn, ref);
    switch (node->op) {
    case OP_LOAD:
    case OP_LOAD8:
    case OP_LOAD16:
    case OP_LSHR:
    case OP_CTLZ:
    case OP_CTTZ:
    case OP_ZEXT:
    case OP_SIGN_BITS: return true;
    case OP_EXTRACT: return lane_bits(type_of(fn, node->args[0])) < 32;
    case OP_AND: return op_of(fn, node->args[1]) == OP_CONST && const_signed(node_at(fn, node->args[1])) >= 0;
    default: return false;
    }
}

static Arg choose_numbers(Selector *s, Ref condition, int64_t if_true, int64_t if_false) {
    const Ref first = build_const(s->constants, TYPE_I64, (uint64_t)if_true);
    return power_select_integer(s, condition, first, build_const(s->constants, TYPE_I64, (uint64_t)if_false));
}

// VSX's other compares raise invalid for a quiet NaN, even one in the unused half of the register.
static bool is_float_equality(const Node *node) {
    if (node->op != OP_FCMP) return false;
    const bool finds_nan = (node->aux == FCMP_ORD || node->aux == FCMP_UNO) && node->args[0] == node->args[1];
    return finds_nan || node->aux == FCMP_OEQ || node->aux == FCMP_UNE;
}

static Arg choose_float(Selector *s, Ref condition, Ref if_true, Ref if_false) {
    PowerMask mask = {0};
    if (is_float_equality(node_at(s->fn, condition)))
        mask = power_lane_mask(s, condition);
    else
        mask.mask = EMIT(s, PPC_MTVSRD, TYPE_F64, choose_numbers(s, condition, -1, 0));
    return EMIT(s, PPC_XXSEL, TYPE_F64, arg_value(mask.is_inverted ? if_true : if_false),
                arg_value(mask.is_inverted ? if_false : if_true), mask.mask);
}

#include "target/power/select_scalar.rules.inc"
