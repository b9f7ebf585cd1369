// Reads the literals of LLVM's text.
#pragma once

#include "lowering/types.h"
#include "text/lexer.h"

typedef enum { LITERAL_ABSENT, LITERAL_UNDEFINED, LITERAL_PRESENT } Literal;

// Reads a number, `true`, `null` or the like into lane_words() words; or `undef`, as zero.
Literal lex_literal(Lexer *lex, const TypeTable *types, LlvmType type, uint64_t *words);
