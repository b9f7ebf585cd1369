// Selects instructions for shuffles, by asking the planner.
#pragma once

#include "machine/select.h"

// For any node, before the target's rules: takes it if it ends a chain of lane moves that is best planned as one.
// Otherwise gives ARG_NONE.
Arg select_shuffle_chain(Selector *s, Ref ref);

// For a shuffle, concat, slice or splat_lane that no rule took.
Arg select_shuffle(Selector *s, Ref ref);
