// The helpers of select_scalar.rules.
#include "ir/known_bits.h"
#include "target/aarch64/instructions_immediates.h"
#include "target/aarch64/select.h"

static bool is_low_mask(uint64_t mask) { return is_power_of_two(mask + 1) && mask; }

static uint32_t field_width(uint64_t mask, uint64_t position, uint32_t bits) {
    return min_u32(count_ones(mask), bits - (uint32_t)position);
}

// Whether every rule for the i32 value ends in a 32-bit instruction, which clears the rest of the register.
static bool clears_upper_half(const Function *fn, Ref ref) {
    const Op op = op_of(fn, ref);
    if (op_is_lanewise(op)) return op != OP_TRUNC && op != OP_ZEXT && op != OP_FREEZE && op != OP_OPAQUE;
    return op == OP_LOAD || op == OP_LOAD8 || op == OP_LOAD16 || op == OP_SELECT || op == OP_EXTRACT;
}

// Whether the value is another, moved up to a run of bits and cut to exactly that.
static bool is_inserted_field(const Function *fn, Ref ref, uint64_t field) {
    const Node *node = node_at(fn, ref);
    const uint32_t low = trailing_zeros(field);
    if (!field || !is_low_mask(field >> low)) return false;
    if (low == 0) return node->op == OP_AND && is_const_equal(fn, node->args[1], field);
    return node->op == OP_SHL && is_const_equal(fn, node->args[1], low) &&
           (known_zeros(fn, ref) | field | ~low_mask(lane_bits(node->type))) == UINT64_MAX;
}

static Arg insert_field(Selector *s, Ref into, Ref moved, uint64_t field) {
    const uint32_t low = trailing_zeros(field);
    Ref source = arg_of(s->fn, moved, 0);
    if (op_of(s->fn, source) == OP_AND && is_const_equal(s->fn, arg_of(s->fn, source, 1), field >> low))
        source = arg_of(s->fn, source, 0);
    return EMIT(s, low ? A64_BFI : A64_BFXIL, type_of(s->fn, into), arg_value(into), arg_value(source), arg_imm(low),
                arg_imm(count_ones(field)));
}

// The instructions read only the low bits of a count.
static Arg shift_count(Selector *s, Ref count) {
    const Function *fn = s->fn;
    const uint64_t needed = lane_bits(type_of(fn, count)) - 1;
    for (uint32_t depth = 0; depth < 3; depth++) {
        const Node *node = node_at(fn, count), *mask = node_at(fn, node->args[node->op == OP_AND]);
        const bool extends = (node->op == OP_ZEXT || node->op == OP_SEXT) && mask->type == TYPE_I32;
        if (!extends && !(node->op == OP_AND && mask->op == OP_CONST && (const_bits(mask) & needed) == needed)) break;
        count = node->args[0];
    }
    return arg_value(count);
}

static Arg add_with_carry(Selector *s, Ref x, Ref y, Ref low_x, Ref low_y) {
    EMIT(s, A64_CMN, type_of(s->fn, low_x), arg_value(low_x), arg_value(low_y));
    return EMIT(s, A64_ADC, type_of(s->fn, x), arg_value(x), arg_value(y));
}

static Arg subtract_with_borrow(Selector *s, Ref x, Ref y, Ref low_x, Ref low_y) {
    EMIT(s, A64_CMP, type_of(s->fn, low_x), arg_value(low_x), arg_value(low_y));
    return EMIT(s, A64_SBC, type_of(s->fn, x), arg_value(x), arg_value(y));
}

static Arg truth(Selector *s) { return EMIT(s, A64_CSET, TYPE_I32, test(s, s->root)); }

static Arg compared(Selector *s, Ref x, Ref y, A64Condition condition) {
    EMIT(s, A64_CMP, type_of(s->fn, x), arg_value(x), arg_value(y));
    return arg_imm(condition);
}

static Arg sign_clear(Selector *s, Ref x) {
    EMIT(s, A64_CMP_IMM, type_of(s->fn, x), arg_value(x), arg_imm(0));
    return arg_imm(COND_PL);
}

// Combines x with copies of its own sign bit.
static Arg with_sign(Selector *s, uint32_t opcode, Ref x) {
    const Type type = type_of(s->fn, x);
    const Operand operands[] = {general_def(s, type), general_use(s, x), general_use(s, x)};
    MachineInst *inst = aarch64_append(s, opcode, type, operands, COUNT_OF(operands));
    inst->condition = SHIFT_ASR;
    inst->imm = lane_bits(type) - 1;
    return arg_reg(operands[0].vreg);
}

#include "target/aarch64/select_scalar.rules.inc"
