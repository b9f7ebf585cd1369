// Selects instructions that move scalars into and out of vectors, and that choose between vectors.
#pragma once

#include "target/x86/instructions.h"

// Each works for the node being selected, and takes its type from it.
Arg x86_extract_lane(Selector *s, Ref vector, int64_t lane);
Arg x86_insert_lane(Selector *s, Ref vector, Ref scalar, int64_t lane);
Arg x86_splat_value(Selector *s, Ref scalar);
Arg x86_choose_vector(Selector *s, Ref condition, Ref if_true, Ref if_false);

// For a vector that is a foldable load. Gives ARG_NONE if no instruction broadcasts such a lane from memory.
Arg x86_splat_from_memory(Selector *s, Ref vector, uint32_t lane);

// Whether one instruction gives the lane mask for a FloatPredicate, and that instruction.
bool x86_compares_floats(const Target *target, uint32_t predicate);
Arg x86_compare_floats(Selector *s, Ref x, Ref y, uint32_t predicate);

// The immediate of cmpps for a FloatPredicate.
uint32_t x86_float_comparison(uint32_t predicate);
