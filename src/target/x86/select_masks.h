// What other selection rules need of AVX-512's mask registers.
#pragma once

#include "target/x86/emit.h"

// An OP_ICMP or OP_FCMP of vectors.
Arg x86_compare_into_mask(Selector *s, Op op, uint32_t predicate, Ref x, Ref y);

bool x86_is_sign_test(const Function *fn, const Node *compare);

// The lane mask of `type` for a mask register.
Arg x86_lanes_of_mask(Selector *s, Type type, Arg mask);

// A mask register with these bits.
Arg x86_mask_of_number(Selector *s, uint64_t bits);

// The mask, with zeros in the spare lanes of an instruction of `type`.
Arg x86_exact_mask(Selector *s, Ref mask, Type type);

// Sets the flags, and returns the condition under which any lane, or each, is set.
X86Condition x86_test_mask(Selector *s, Ref mask, bool wants_all);

// The row's store of the lanes that the mask has.
Arg x86_store_lanes(Selector *s, X86Opcode opcode, Ref address, Ref mask, Ref value);
