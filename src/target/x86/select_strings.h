// Selects SSE4.2's string compares.
#pragma once

#include "target/x86/instructions.h"

// For a pcmpistr or pcmpestr.
Arg x86_select_strings(Selector *s, Ref compare);
