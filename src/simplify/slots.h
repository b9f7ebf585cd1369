// Turns stack slots that are only loaded and stored into SSA values.
#pragma once

#include "ir/target.h"

// Gives null if there is no such slot.
Function *promote_slots(const Function *fn, const Target *target, Arena *arena);
