// For the few hot paths whose speed depends on what the C compiler inlines.
#pragma once

// Marks a function that is meant to be folded with its constant arguments. Without optimisation that would only bloat.
#ifdef __OPTIMIZE__
#define ALWAYS_INLINE inline __attribute__((always_inline))
#else
#define ALWAYS_INLINE inline
#endif

// Keeps a rare path from making its caller save registers.
#define NEVER_INLINE __attribute__((noinline))
