// Does costly work once that the input repeats in several blocks.
#pragma once

#include "ir/target.h"

// For a simplified function, in which the operations that must stay apart are pinned.
Function *share_values(const Function *fn, const Target *target, Arena *arena);
