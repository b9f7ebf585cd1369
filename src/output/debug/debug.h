// An object's source maps as DWARF 4: its line table, its functions, and the calls that were inlined into them.
#pragma once

#include "output/object.h"

// With the sections' `addresses`, as for the JIT, it needs no relocations. They may be null.
void add_debug_sections(Object *object, const uint64_t *addresses);

void print_debug_sections(Text *text, Object *object);
