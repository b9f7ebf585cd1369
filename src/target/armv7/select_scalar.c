// The helpers of select_scalar.rules.
#include "ir/float_environment.h"
#include "target/armv7/select.h"

static bool is_load(const Function *fn, Ref ref) { return op_has(op_of(fn, ref), READS); }
static bool fits_either_way(uint64_t value) { return armv7_is_immediate(value) || armv7_is_immediate(~value); }

static bool is_bit_field(uint64_t value) {
    const uint64_t word = (uint32_t)value;
    return word && is_power_of_two((word >> trailing_zeros(word)) + 1);
}

static bool takes_two_immediates(uint64_t value) {
    return !armv7_is_immediate(value) && !armv7_is_immediate(-value) && value >> 16 &&
           armv7_is_immediate(value - armv7_lowest_immediate((uint32_t)value));
}

// Whether multiplying by this is one addition or subtraction of a shift.
static bool is_shifted_sum(const Function *fn, Ref factor) {
    const uint32_t value = arg_of(fn, factor, 0);
    return op_of(fn, factor) == OP_CONST && (is_power_of_two(value - 1) || is_power_of_two(value + 1));
}

static Arg add_shifted(Selector *s, uint32_t opcode, Ref x, uint32_t count) {
    const Arg value = arg_reg(select_register(s, arg_value(x))), result = EMIT(s, opcode, TYPE_I32, value, value);
    armv7_last(s)->imm = armv7_flexible_shift(ARM_LSL, count);
    return result;
}

static Arg shift(Selector *s) { return EMIT(s, ARM_MOV, TYPE_I32, arg_value(s->root)); }

static Arg second(Selector *s, Arg first) {
    (void)s;
    return arg_reg((Vreg)first.value + 1);
}

// A clamp to the range of a narrower integer, signed or unsigned.
static Arg saturate(Selector *s, Ref x, int64_t least, int64_t greatest) {
    if (greatest < 0 || !is_power_of_two((uint64_t)greatest + 1) || (least != 0 && least != ~greatest))
        return arg_none();
    return EMIT(s, least ? ARM_SSAT : ARM_USAT, TYPE_I32, arg_value(x),
                arg_imm(count_ones((uint64_t)greatest) + (least != 0)));
}

// An integer in an S register, taken there directly if it comes from memory or a vector.
static Arg in_single(Selector *s, Ref x) {
    const Node node = *node_at(s->fn, x);
    if (node.op == OP_LOAD && access_alignment(node.aux) >= 4 && select_can_fold(s, x))
        return EMIT(s, ARM_VLDR, TYPE_F32, arg_value(node.args[0]));
    if (node.op == OP_EXTRACT && lane_bits(type_of(s->fn, node.args[0])) == 32) return arg_value(x);
    return EMIT(s, ARM_VMOV_TO_S, TYPE_F32, arg_value(x));
}

#include "target/armv7/select_scalar.rules.inc"
