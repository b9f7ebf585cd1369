// Values on the command line: a number, or numbers between commas for the lanes of a vector.
// They pass to and from compiled code as one 64-bit word for each lane.
#pragma once

#include "riffle/riffle.h"

// How many words a scalar, a vector or an aggregate of them takes.
size_t word_count(riffle_type type);

// Reports an error and returns false unless the type's lanes fit in words.
bool check_lanes_fit(riffle_type type);

// A single number fills every lane. On a fault, reports it and returns null.
riffle_value parse_constant(riffle_module *module, riffle_type type, const char *text, uint32_t position);

// Builds the stores of the value's words.
void build_store_words(riffle_module *module, riffle_value value, riffle_value address);

// Prints a line for each scalar or vector.
void print_words(riffle_type type, const uint64_t *words, bool is_signed);
