// Bitwise operations on three vectors, by vpternlog.
#pragma once

#include "target/x86/emit.h"

// The truth tables of the three sources themselves.
enum { TABLE_OF_FIRST = 0xF0, TABLE_OF_SECOND = 0xCC, TABLE_OF_THIRD = 0xAA };

// The table for the same function, with the first source and source 1 or 2 exchanged.
uint32_t x86_table_with_front(uint32_t table, uint32_t source);

// Puts the oldest source that is not needed again first, and one in memory last.
Arg x86_emit_ternary_logic(Selector *s, Type type, const Ref sources[3], uint32_t table);

// The root with the logic that feeds it, as one instruction; or ARG_NONE if a plain one does as well.
Arg x86_select_ternary_logic(Selector *s);
