// AArch64's sets of selection rules. Each gives ARG_NONE for a node that is not its own.
#pragma once

#include "target/aarch64/emit.h"

Arg aarch64_select_memory(Selector *s, Ref ref);
Arg aarch64_select_scalar(Selector *s, Ref ref);
Arg aarch64_select_float(Selector *s, Ref ref);
Arg aarch64_select_vector(Selector *s, Ref ref);

bool aarch64_selects_memory(const Target *target, const Function *fn, const Node *node);
bool aarch64_selects_scalar(const Target *target, const Function *fn, const Node *node);
bool aarch64_selects_float(const Target *target, const Function *fn, const Node *node);
bool aarch64_selects_vector(const Target *target, const Function *fn, const Node *node);

// Helpers for the rules of several sets.
static inline Arg test(Selector *s, Ref condition) { return arg_imm(aarch64_test(s, condition)); }
static inline Arg test_not(Selector *s, Ref condition) { return arg_imm(aarch64_test(s, condition) ^ 1); }

// The 16-byte vector of the same lanes.
static inline Type full(Type type) { return vector_of_bytes(type, 16); }
static inline bool fills_register(Type type) { return type_bits(type) == 64 || type_bits(type) == 128; }
