// ARMv7's sets of selection rules. Each gives ARG_NONE for a node that is not its own.
#pragma once

#include "target/armv7/emit.h"

SELECTION_RULES(armv7, memory);
SELECTION_RULES(armv7, scalar);
SELECTION_RULES(armv7, vector);
