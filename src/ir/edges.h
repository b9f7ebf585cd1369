// Splits critical edges, so that there is a place for code on every edge.
#pragma once

#include "ir/function.h"

// Afterwards a block with several successors is their only predecessor. Changes the function in place.
void split_critical_edges(Function *fn, Arena *arena);
