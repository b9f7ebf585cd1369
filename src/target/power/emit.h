// What the parts of POWER's instruction selection share.
#pragma once

#include "target/power/arch.h"

#define POWER_BYTES VECTOR_TYPE(TYPE_I8, 16)

#define EMIT(s, opcode, type, ...) power_emit(s, opcode, type, ARG_LIST(__VA_ARGS__))

static inline Type power_register_type(RegClassId reg_class) {
    if (reg_class == POWER_GPR) return TYPE_I64;
    return reg_class == POWER_FPR ? TYPE_F64 : POWER_BYTES;
}

static inline Operand power_new_def(Selector *s, RegClassId reg_class) {
    return def_operand(machine_new_vreg(s->mf, reg_class, power_register_type(reg_class)), reg_class);
}

static inline Arg power_constant(Selector *s, Type type, uint64_t value) {
    return arg_value(build_const(s->constants, type, value));
}

static inline Arg power_zeros(Selector *s) { return power_constant(s, POWER_BYTES, 0); }

// Emits an instruction with one result and no operands, which the allocator may repeat.
Arg power_emit_repeatable(Selector *s, uint32_t opcode, Type type, RegClassId reg_class, Place place, int64_t imm);

// The same bits in a register of another class.
Arg power_emit_copy(Selector *s, Arg value, RegClassId to);

// Whether code reaches the symbol at an offset from the TOC, rather than through its entry in the GOT.
bool power_is_near_toc(const Target *target, const Symbol *symbol);

// Selects any constant.
Arg power_select_constant(Selector *s, Ref constant);

Arg power_select_integer(Selector *s, Ref condition, Ref if_true, Ref if_false);

// A lane mask, or its complement if that is cheaper.
typedef struct {
    Arg mask;
    bool is_inverted;
} PowerMask;

// For any lane mask; and for an fcmp, whose answer fills the doubleword of a scalar float.
PowerMask power_lane_mask(Selector *s, Ref mask);

// Where some bytes of a vector are to be had, without the shuffles that bring them there.
typedef struct {
    Arg source;
    uint32_t first; // a multiple of their number
} PowerBytes;

PowerBytes power_locate(const Selector *s, Ref vector, uint32_t first, uint32_t count);

// The vector, with a lane of `size` bytes moved to where the instructions that store or transfer a scalar read it.
Arg power_for_transfer(Selector *s, Ref vector, uint64_t lane, uint32_t size);
