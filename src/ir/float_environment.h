// What the stages share about rounding modes, exceptions and denormals.
#pragma once

#include "ir/builder.h"

static inline bool is_strict(const Function *fn) { return fn->flags & FUNCTION_IS_STRICT; }

// Whether the node's result may depend on the rounding mode or on flushing, or it may raise an exception.
bool uses_float_environment(const Function *fn, const Node *node);

// Whether a target may do the node on a unit that flushes denormals and only rounds to nearest, as llc does with
// ARMv7's NEON.
bool may_flush(const Function *fn, const Node *node);

// The value, through an opaque node: what computes it stays before this point, and what uses it stays after.
Ref build_pinned(Builder *b, Ref value);

// A compare that raises invalid only for a signalling NaN. One of vectors is otherwise free to raise it for any.
Ref build_quiet_fcmp(Builder *b, FloatPredicate predicate, Ref x, Ref y);

Ref build_signalling_fcmp(Builder *b, FloatPredicate predicate, Ref x, Ref y);

// Raises invalid if the i1, or any lane of the mask, is set.
void build_invalid_if(Builder *b, Ref condition);

// Of the immediate of cmpp, cmps and cmpk.
FloatPredicate cmpp_predicate(uint32_t immediate);
bool cmpp_is_quiet(uint32_t immediate);
