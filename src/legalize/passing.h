// How a value is broken into the registers in which calls pass it.
#pragma once

#include "legalize/abi.h"

// A value is `pieces` equal pieces, and each of those fills `parts` registers of type `part`.
typedef struct {
    Type piece, part;
    uint32_t pieces, parts;
} Breakdown;

Breakdown break_down(const Target *target, const Param *param);

// From a vector to the one register that passes it, which has more lanes or wider ones, and back.
Ref vector_as_passed(Builder *b, Ref vector, Type type);
Ref vector_as_held(Builder *b, Ref vector, Type type);

// From a value to its parts, in memory order, and back. The second spoils `parts`.
void value_to_parts(Builder *b, const Param *param, Ref value, Ref *parts);
Ref parts_to_value(Builder *b, const Param *param, Ref *parts);
