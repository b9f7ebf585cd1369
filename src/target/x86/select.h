// x86's sets of selection rules. Each gives ARG_NONE for a node that is not its own.
#pragma once

#include "target/x86/emit.h"

SELECTION_RULES(x86, avx512);
SELECTION_RULES(x86, evex);
SELECTION_RULES(x86, masks);
SELECTION_RULES(x86, memory);
SELECTION_RULES(x86, scalar);
SELECTION_RULES(x86, vector);

// Helpers that more than one set needs.

// Whether an instruction may overwrite the value without a copy.
bool x86_dies_here(const Selector *s, Ref value);

// Makes the last instruction's result, a scalar, stand for the root's whole vector.
Arg x86_whole_register(Selector *s, Arg result);

// A fused multiplication's rows, from that of the form 132; and the row of that form which takes over the operands'
// negations.
enum { FORM_213 = 1, FORM_231 = 2 };
uint32_t x86_absorb_negations(const Selector *s, uint32_t opcode, Ref *x, Ref *y, Ref *z);

// The row for a truncation or a saturating narrowing, and with it any that lead up to it in the same way.
// `value` becomes the source.
X86Opcode x86_narrowing_of(const Selector *s, Ref *value);
