// Asks the target what it can do in one rule.
#pragma once

#include "ir/target.h"

// Whether the target selects the operation for any operands of this type.
bool has_native(Builder *b, Op op, uint32_t aux, Type result, Type operands);

static inline bool has_native_op(Builder *b, Op op, Type type) { return has_native(b, op, 0, type, type); }
