// Turns stack slots that are only read and written at fixed places into SSA values.
#pragma once

#include "ir/target.h"

// Gives `fn` if there is no such slot, and may leave its uses counted.
Function *promote_slots(Function *fn, const Target *target, Arena *arena);
