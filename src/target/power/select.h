// POWER's sets of selection rules. Each gives ARG_NONE for a node that is not its own.
#pragma once

#include "target/power/emit.h"

SELECTION_RULES(power, memory);
SELECTION_RULES(power, scalar);
SELECTION_RULES(power, vector);
SELECTION_RULES(power, lanes);
SELECTION_RULES(power, intrinsics);
