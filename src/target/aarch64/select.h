// AArch64's sets of selection rules. Each gives ARG_NONE for a node that is not its own.
#pragma once

#include "target/aarch64/emit.h"

SELECTION_RULES(aarch64, memory);
SELECTION_RULES(aarch64, scalar);
SELECTION_RULES(aarch64, float);
SELECTION_RULES(aarch64, vector);

// Helpers for the rules of several sets.
static inline Arg test(Selector *s, Ref condition) { return arg_imm(aarch64_test(s, condition)); }
static inline Arg test_not(Selector *s, Ref condition) { return arg_imm(aarch64_test(s, condition) ^ 1); }

// The 16-byte vector of the same lanes.
static inline Type full(Type type) { return vector_of_bytes(type, 16); }
static inline bool fills_register(Type type) { return type_bits(type) == 64 || type_bits(type) == 128; }

// The vector of one half of which this float is the extension, if the CPU computes with halves; or NO_REF.
Ref aarch64_half_under(const Selector *s, Ref ref);
