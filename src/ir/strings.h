// The `aux` of pcmpistr and pcmpestr: the instruction's immediate, and above it which of its results is wanted.
#pragma once

#include <stdint.h>

enum {
    STRING_OF_WORDS = 1 << 0,
    STRING_IS_SIGNED = 1 << 1,
    STRING_NEGATES = 1 << 4,
    STRING_NEGATES_ONLY_TEXT = 1 << 5, // with STRING_NEGATES: the lanes past the text's end stay as they are
    STRING_GIVES_MORE = 1 << 6,        // the last index rather than the first, or a lane mask rather than bits
    STRING_RESULT_SHIFT = 8,
};

// What makes a lane of the text match the pattern.
typedef enum {
    STRING_ANY,    // it is one of the pattern's
    STRING_RANGES, // it lies between a pair of those
    STRING_EACH,   // it is the pattern's own lane there, or both have ended
    STRING_ORDERED // the pattern starts there, and goes on as far as the register does
} StringSearch;

// But for the mask, each is an i32.
typedef enum {
    STRING_MASK,
    STRING_INDEX,
    STRING_HAS_MATCH,
    STRING_MATCHES_FIRST,
    STRING_PATTERN_ENDS,
    STRING_TEXT_ENDS,
    STRING_GOES_ON // there is no match, and the text does not end
} StringResult;

static inline StringSearch string_search(uint32_t aux) { return (StringSearch)(aux >> 2 & 3); }
static inline StringResult string_result(uint32_t aux) { return (StringResult)(aux >> STRING_RESULT_SHIFT); }
