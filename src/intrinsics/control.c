// Builds the intrinsics for control registers from whole reads and writes.
#include "intrinsics/control.h"

void note_control_access(Function *fn, const Node *access) {
    fn->flags |= FUNCTION_IS_STRICT;
    fn->module->control_registers |= UINT32_C(1) << access->aux;
    if (access->op == OP_READ_CONTROL && control_layouts[access->aux].has_saturation)
        fn->module->saturation_registers |= UINT32_C(1) << access->aux;
}

static Ref build_access(Builder *b, Op op, uint32_t reg, Type type, Ref value) {
    note_control_access(b->fn, &(Node){.op = (uint16_t)op, .aux = (uint16_t)reg});
    return build_node(b, op, reg, type, value, 0, 0);
}

static Ref read_control(Builder *b, uint32_t reg) {
    return build_access(b, OP_READ_CONTROL, reg, control_layouts[reg].type, NO_REF);
}

static Ref write_control(Builder *b, uint32_t reg, Ref value) {
    build_access(b, OP_WRITE_CONTROL, reg, TYPE_VOID, value);
    return NO_REF;
}

Ref build_control_access(Builder *b, const IntrinsicCall *call) {
    if (call->op == OP_WRITE_CONTROL) return write_control(b, call->argument, call->operands[0]);
    return build_cast(b, OP_BITCAST, call->type, read_control(b, call->argument));
}

Ref build_control_through_memory(Builder *b, const IntrinsicCall *call) {
    if (call->op == OP_WRITE_CONTROL)
        return write_control(b, call->argument, intrinsic_load(b, TYPE_I32, call->operands[0], 0));
    intrinsic_store(b, read_control(b, call->argument), call->operands[0], 0);
    return NO_REF;
}

Ref build_vector_control_access(Builder *b, const IntrinsicCall *call) {
    if (call->op == OP_WRITE_CONTROL) return write_control(b, call->argument, build_extract(b, call->operands[0], 0));
    const Ref zeros = build_const(b, vector_type(TYPE_I32, 4), 0);
    return build_cast(b, OP_BITCAST, call->type, build_insert(b, zeros, read_control(b, call->argument), 0));
}

// Gives what FPSCR held before, as a double.
static Ref replace_fpscr_bits(Builder *b, uint64_t mask, Ref value) {
    const Ref old = read_control(b, CONTROL_POWER_FPSCR), kept = build_with_const(b, OP_AND, old, ~mask);
    write_control(b, CONTROL_POWER_FPSCR, build_binary(b, OP_OR, kept, build_with_const(b, OP_AND, value, mask)));
    return build_cast(b, OP_BITCAST, TYPE_F64, old);
}

// The manual numbers the eight fields of four bits from the most significant.
static uint32_t field_shift(int64_t field) { return 28 - 4 * (uint32_t)field; }

Ref build_fpscr_modes(Builder *b, const IntrinsicCall *call) {
    const uint64_t modes_and_last_result = UINT64_C(0x70007F0FF);
    return build_cast(b, OP_BITCAST, TYPE_F64,
                      build_with_const(b, OP_AND, read_control(b, call->argument), modes_and_last_result));
}

Ref build_fpscr_exchange(Builder *b, const IntrinsicCall *call) {
    return replace_fpscr_bits(b, UINT32_MAX, build_cast(b, OP_BITCAST, TYPE_I64, call->operands[0]));
}

Ref build_fpscr_rounding(Builder *b, const IntrinsicCall *call) {
    return replace_fpscr_bits(b, 3, build_cast(b, OP_ZEXT, TYPE_I64, call->operands[0]));
}

Ref build_fpscr_fields(Builder *b, const IntrinsicCall *call) {
    uint64_t mask = 0;
    for (uint32_t i = 0; i < 8; i++) mask |= ((uint64_t)intrinsic_constant(b, call, 0) >> i & 1) * 15 << 4 * i;
    replace_fpscr_bits(b, mask, build_cast(b, OP_BITCAST, TYPE_I64, call->operands[1]));
    return NO_REF;
}

Ref build_fpscr_field(Builder *b, const IntrinsicCall *call) {
    const uint32_t shift = field_shift(intrinsic_constant(b, call, 0));
    replace_fpscr_bits(b, UINT64_C(15) << shift,
                       build_const(b, TYPE_I64, (uint64_t)intrinsic_constant(b, call, 1) << shift));
    return NO_REF;
}

// An exception bit that was clear sets the summary in bit 31 too.
Ref build_fpscr_bit(Builder *b, const IntrinsicCall *call) {
    const uint64_t exceptions = 0x1FF80700, distance = (uint64_t)intrinsic_constant(b, call, 0);
    const uint64_t bit = UINT64_C(0x80000000) >> distance;
    const Ref old = read_control(b, CONTROL_POWER_FPSCR);
    if (!call->argument) return write_control(b, CONTROL_POWER_FPSCR, build_with_const(b, OP_AND, old, ~bit));
    const Ref raised = build_with_const(b, OP_AND, build_with_const(b, OP_XOR, old, bit), bit & exceptions);
    const Ref summarized = build_binary(b, OP_OR, old, build_with_const(b, OP_SHL, raised, distance));
    return write_control(b, CONTROL_POWER_FPSCR, build_with_const(b, OP_OR, summarized, bit));
}
