// Turns stack slots that are only loaded and stored into SSA values.
#pragma once

#include "ir/target.h"

// Gives null if there is no such slot. May split the edges of `fn`.
Function *promote_slots(Function *fn, const Target *target, Arena *arena);
