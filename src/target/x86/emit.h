// What the x86 selection rules build on: addresses, instructions with a given address, and conditions.
#pragma once

#include "target/x86/instructions.h"

typedef struct {
    Place place;
    Vreg base, index; // or NO_VREG
} X86Address;

X86Address x86_address(Selector *s, Ref address, int32_t offset);
X86Address x86_address_of_parts(Selector *s, AddressParts parts);

// The vector beneath any bitcasts that the root may fold.
static inline Ref x86_under_bitcasts(const Selector *s, Ref ref) {
    while (foldable(s, ref, OP_BITCAST) && is_vector(type_of(s->fn, arg_of(s->fn, ref, 0))))
        ref = arg_of(s->fn, ref, 0);
    return ref;
}

// Whether a value of this operation can ever be had from a memory operand.
static inline bool x86_may_be_memory(Op op) {
    static const bool ops[OP_COUNT] = {[OP_CONST] = true, [OP_CONST_DATA] = true, [OP_LOAD] = true,
                                       [OP_LOAD8] = true, [OP_LOAD16] = true,     [OP_TRUNC] = true,
                                       [OP_SLICE] = true, [OP_INSERT] = true,     [OP_BITCAST] = true,
                                       [OP_VIEW] = true,  [OP_SPLAT] = true,      [OP_SPLAT_LANE] = true};
    return ops[op];
}

Ref x86_find_load(const Selector *s, Ref value, uint32_t bytes);

// A load that an instruction may read `bytes` from in place of the value's register, or NO_REF.
static inline Ref x86_foldable_load(const Selector *s, Ref value, uint32_t bytes) {
    return x86_may_be_memory(op_of(s->fn, value)) ? x86_find_load(s, value, bytes) : NO_REF;
}

// A load with `bytes` at `offset` that the value repeats, and that an instruction may read in its place; or NO_REF.
Ref x86_find_repeated_load(const Selector *s, Ref value, uint32_t bytes, uint32_t *offset);

// The fewest bytes, a power of two, that a constant repeats; and so many of them in memory.
uint32_t x86_constant_period(const Function *fn, Ref constant);
Place x86_pooled_period(Selector *s, Ref constant, uint32_t bytes);

// As x86_emit, with the row's memory operand at `address`. The sources that this stands for take no argument.
Arg x86_emit_at(Selector *s, uint32_t opcode, Type type, const Arg *args, uint32_t count, X86Address address);

#define EMIT(s, opcode, type, ...) x86_emit(s, opcode, type, ARG_LIST(__VA_ARGS__))

// Keeps an instruction from folding the value, which more than one reads.
static inline Arg in_register(Selector *s, Ref value) { return arg_reg(select_register(s, arg_value(value))); }

// Marks the last instruction as one that may be run again in place of a reload.
static inline Arg x86_repeatable(Selector *s, Arg result) {
    MachineInst *inst = &ARRAY_LAST(s->insts);
    inst->flags = (uint16_t)((inst->flags & ~INST_READS_MEMORY) | INST_REPEATABLE);
    return result;
}

// emit_masks.c: these add to the last instruction, which gave `result`, what only its EVEX form has.
// `masking` is X86_INST_MASKED or X86_INST_ZEROING.
Arg x86_masked(Selector *s, Arg result, Arg mask, uint32_t masking);
// Lanes that are off come from `others`, which may be zero or undefined.
Arg x86_masked_over(Selector *s, Arg result, Arg mask, Ref others);
// The same for an instruction that overwrites no source, and lanes from a register.
Arg x86_masked_keeping(Selector *s, Arg result, Arg mask, Arg others);
// Whether that may be done to an instruction that was selected without that in mind, for lanes of `type`.
// It may rearrange the instruction to that end.
bool x86_prepare_for_mask(Selector *s, Type type, Ref others);
// Its sources must be in registers, and be 512 bits or scalars.
Arg x86_rounded(Selector *s, Arg result, X86Rounding rounding);

// Has improve.c look at the last instruction, which is there for its flags.
static inline void x86_mark_as_sharing(Selector *s) {
    ARRAY_LAST(s->insts).flags |= X86_INST_SHARES;
    s->mf->target_notes |= SHARES;
}

// Sets the flags from an i1, and returns the condition under which it is true.
X86Condition x86_test(Selector *s, Ref condition);

// Whether the condition can be had in the carry flag, and the instruction that puts it there.
bool x86_tests_carry(const Selector *s, Ref condition);
void x86_set_carry(Selector *s, Ref condition);

// Whether the condition compares integers of two words, as the legalizer spells that.
bool x86_is_wide_compare(const Selector *s, Ref condition);

// A vector whose lanes have the same signs as the given one's, without the steps that only spread them.
Ref x86_source_of_signs(const Selector *s, Ref vector);
