// Writes IR as text, for people to read.
#pragma once

#include "base/text.h"
#include "ir/function.h"

typedef struct {
    char chars[24];
} TypeName;

// Such as `i32` or `<4 x float>`.
TypeName type_name(Type type);

void print_function(Text *text, const Function *fn);
