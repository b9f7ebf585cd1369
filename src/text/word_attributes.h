// What the attributes of words.def mean, for the ways in that are given them taken apart, and not as text.
#pragma once

#include "lowering/module.h"
#include "text/lexer.h"

typedef struct {
    Word word;
    uint64_t number; // of `align` and `alignstack`, in bytes
    LlvmType type;   // of `byval` and its kin; else void
} WordAttribute;

bool word_is_attribute(Word word);

static inline bool word_takes_number(Word word) {
    return word == WORD_align || word == WORD_alignstack || word == WORD_dereferenceable ||
           word == WORD_dereferenceable_or_null;
}

// Of a parameter or a result. Fails on what riffle cannot honour, unless it is `only_declared`.
void add_param_word(Lowering *l, ParamAttributes *attributes, WordAttribute attribute, bool only_declared);

// Of a function or a call.
void add_function_word(Lowering *l, FunctionAttributes *attributes, WordAttribute attribute);
