// Turns gathers, whose addresses are a vector of pointers, into AVX2's, which take a base and scaled indices.
#pragma once

#include "target/x86/instructions.h"

// For a gather of eight dwords, whose addresses fit no register but whose indices may. Gives NO_REF if they do not.
Ref x86_split_gather(Builder *b, const Node *gather);

// `others` has the lanes that the mask leaves out.
Arg x86_select_gather(Selector *s, Ref addresses, Arg mask, Ref others);
Arg x86_select_dword_gather(Selector *s, Ref gather, Arg mask, Ref others);

// With the mask in a mask register.
Arg x86_select_masked_gather(Selector *s, Ref addresses, Ref mask, Ref others);
Arg x86_select_scatter(Selector *s, Ref addresses, Ref mask, Ref value);
