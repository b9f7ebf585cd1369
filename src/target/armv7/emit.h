// The helpers that ARMv7's selection rules are written with, beyond those of instructions.h.
#pragma once

#include "target/armv7/arch.h"

#define EMIT(s, opcode, type, ...) armv7_emit(s, opcode, type, ARG_LIST(__VA_ARGS__))

static inline MachineInst *armv7_last(Selector *s) { return &ARRAY_LAST(s->insts); }

Operand armv7_use(Selector *s, Arg arg, RegClassId reg_class);

// Whether a flexible operand can hold this value's work: it is a small constant, or a shift.
bool armv7_is_flexible(const Selector *s, Ref ref);

// Whether a shift's count is right if only its low byte is read, as the instructions do.
bool armv7_counts_by_byte(const Function *fn, const Node *shift);

// The value of `select`, for any legal type.
Arg armv7_choose(Selector *s, Ref condition, Ref if_true, Ref if_false);

// Each lane from one of two vectors, as an fcmp_mask of doubles says. With NO_REF for both, the mask itself.
Arg armv7_compare_doubles(Selector *s, Ref mask, Ref if_true, Ref if_false);

// `value` if the i1 is true, else zero.
Arg armv7_flag(Selector *s, Ref condition, int64_t value);

// The greater or the lesser of two integers: x if the predicate holds for x and y, else y.
Arg armv7_extreme(Selector *s, IntPredicate predicate, Ref x, Ref y);
Arg armv7_absolute(Selector *s, Ref x);

// x + y + carry, or x - y - borrow, where the carry or borrow is an i1; `y` may be NO_REF.
Arg armv7_add_carry(Selector *s, Ref x, Ref y, Ref carry);
Arg armv7_subtract_borrow(Selector *s, Ref x, Ref y, Ref borrow);
