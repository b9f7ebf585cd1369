// What AArch64's selection rules share, beyond aarch64_emit.
#pragma once

#include "target/aarch64/instructions.h"

#define EMIT(s, opcode, type, ...) aarch64_emit(s, opcode, type, ARG_LIST(__VA_ARGS__))

enum { MAX_ARGS = 8 };

// An instruction on its way to being emitted, while its args may still be folded.
typedef struct {
    uint32_t opcode;
    Type type;
    Arg args[MAX_ARGS];
    uint32_t count;
    uint8_t modifier, amount; // of a shifted or extended operand
} Draft;

// These pick the variant of the row that takes in the most work: for general registers, and for vectors.
void aarch64_fold_operand(Selector *s, Draft *draft);
void aarch64_fold_lanes(Selector *s, Draft *draft);

// If the value only extends another, gives that one and says how, as an A64Extension; else NO_REF.
Ref aarch64_extended_value(const Selector *s, Ref ref, uint8_t *extension);

typedef struct {
    Place place;
    Vreg base, index;
} Address;

// The best address that this access can take.
Address aarch64_address(Selector *s, Arg address, uint32_t opcode, Type type);

// Appends an instruction with its row's flags and latency, and these operands.
MachineInst *aarch64_append(Selector *s, uint32_t opcode, Type type, const Operand *operands, uint32_t count);

// The same for one whose only operand is a new register, which it gives.
Arg aarch64_emit_source(Selector *s, uint32_t opcode, Type type, uint64_t imm, Place place);

// Sets the flags from an i1, and gives the condition under which it is true.
A64Condition aarch64_test(Selector *s, Ref condition);

static inline RegClassId aarch64_class_of(Type type) {
    return is_vector(type) || is_float(type) ? A64_CLASS_VECTOR : A64_CLASS_GENERAL;
}

static inline Operand general_use(Selector *s, Ref value) {
    return use_operand(select_register(s, arg_value(value)), A64_CLASS_GENERAL);
}

static inline Operand general_def(Selector *s, Type type) {
    return def_operand(machine_new_vreg(s->mf, A64_CLASS_GENERAL, type), A64_CLASS_GENERAL);
}
