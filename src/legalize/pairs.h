// Loads and stores of a value's two halves in one instruction, for the little-endian targets that have such.
#pragma once

#include "ir/builder.h"

// Each is marked volatile, so that no later pass joins it with another or takes it apart.
Ref load_as_pair(Builder *b, Ref address, Type type, uint32_t access);
Ref store_as_pair(Builder *b, Ref address, Ref value, uint32_t access);
