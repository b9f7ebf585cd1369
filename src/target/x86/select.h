// x86's sets of selection rules. Each gives ARG_NONE for a node that is not its own.
#pragma once

#include "target/x86/emit.h"

SELECTION_RULES(x86, evex);
SELECTION_RULES(x86, masks);
SELECTION_RULES(x86, memory);
SELECTION_RULES(x86, scalar);
SELECTION_RULES(x86, vector);
