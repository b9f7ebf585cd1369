// Each form as a constant of its own, form_NAME, which the C compiler can fold into the code that reads it.
#pragma once

#include "target/aarch64/instructions.h"

#define F(KIND, position) {FIELD_##KIND, position, LANES_SAME}
#define L(KIND, position, LANES) {FIELD_##KIND, position, LANES_##LANES}
#define FORM(NAME, results, sizing, ...)                                                                               \
    __attribute__((unused)) static const A64Form form_##NAME = {results, sizing, {__VA_ARGS__}};
#include "target/aarch64/forms.def"
#undef FORM
