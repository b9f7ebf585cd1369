// Looks at several characters of the text at once. All of this may read SOURCE_PADDING bytes ahead.
#pragma once

#include "base/bits.h"
#include "base/inlining.h"
#include "base/likely.h"

#include <string.h>

#define IN_EACH_BYTE(value) (UINT32_C(0x01010101) * (value))

static inline bool is_digit(char c) { return (uint8_t)(c - '0') < 10; }

// 16 or more if it is none.
static inline uint32_t hex_digit(char c) {
    const uint32_t letter = (uint32_t)(uint8_t)(c | ' ') - 'a';
    if (is_digit(c)) return (uint32_t)(c - '0');
    return letter < 6 ? letter + 10 : 16;
}

// Eight characters, the first in the lowest byte.
static inline uint64_t load_chars(const char *at) {
    uint64_t chars;
    memcpy(&chars, at, sizeof chars);
    return __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? __builtin_bswap64(chars) : chars;
}

// For a constant string, this takes one or two comparisons of whole words.
static ALWAYS_INLINE bool starts_with(const char *at, const char *string) {
    const size_t length = strlen(string), word = length >= 8 ? 8 : length >= 4 ? 4 : length >= 2 ? 2 : length;
    if (length > 2 * word) return !memcmp(at, string, length);
    return !memcmp(at, string, word) && !memcmp(at + length - word, string + length - word, word);
}

// A CPU's own prefetcher stops at the end of each page. To prefetch past the text does no harm.
static inline void prefetch_text(const char *at) {
    enum { DISTANCE = 1024 };
    __builtin_prefetch((const void *)((uintptr_t)at + DISTANCE)); // NOLINT(performance-no-int-to-ptr)
}

// Reads up to four digits at once, and returns how many. If none, the number has no meaning.
static inline uint32_t read_four_digits(const char *at, uint32_t *number) {
    const uint32_t digits = (uint32_t)load_chars(at) ^ IN_EACH_BYTE('0');
    const uint32_t others = ((digits + IN_EACH_BYTE(0x80 - 10)) | digits) & IN_EACH_BYTE(0x80);
    const uint32_t count = trailing_zeros((uint64_t)others | UINT64_C(1) << 32) / 8;
    const uint32_t pairs = (digits << (0 - count * 8) % 32) * (10 << 8 | 1) >> 8 & 0x00FF00FF;
    *number = pairs * (100 << 16 | 1) >> 16;
    return count;
}

// The same for up to nine.
static inline uint32_t read_short_number(const char *at, uint32_t *number) {
    uint32_t count = read_four_digits(at, number);
    for (; __builtin_expect(is_digit(at[count]), false) && count < 9; count++)
        *number = *number * 10 + (uint32_t)(at[count] - '0');
    return count;
}

enum { CHUNK_SIZE = 16 };

// Signed, so bytes outside ASCII compare below all others.
typedef int8_t Chunk __attribute__((vector_size(CHUNK_SIZE)));
typedef uint64_t ChunkHalves __attribute__((vector_size(CHUNK_SIZE)));

static inline Chunk load_chunk(const void *at) {
    Chunk chunk;
    memcpy(&chunk, at, sizeof chunk);
    return chunk;
}

// The first place at which a comparison of chunks held, or CHUNK_SIZE.
static inline uint32_t first_match(Chunk matches) {
#ifdef __SSE2__
    typedef char Bytes __attribute__((vector_size(CHUNK_SIZE)));
    return (uint32_t)__builtin_ctz((uint32_t)__builtin_ia32_pmovmskb128((Bytes)matches) | 1U << CHUNK_SIZE);
#else
    const uint64_t low = load_chars((const char *)&matches), high = load_chars((const char *)&matches + 8);
    return (low ? trailing_zeros(low) : 64 + trailing_zeros(high)) / 8;
#endif
}

static inline Chunk chunk_in_range(Chunk chars, int8_t least, int8_t greatest) {
    typedef uint8_t Unsigned __attribute__((vector_size(CHUNK_SIZE)));
    const uint8_t shift = (uint8_t)(INT8_MAX - greatest);
    return (Chunk)((Unsigned)chars + shift) > (int8_t)(least + shift - 1);
}

// The first `count` characters, and then zeros.
static inline Chunk chunk_prefix(Chunk chunk, uint32_t count) {
    static const uint64_t masks[] = {UINT64_MAX, UINT64_MAX, 0, 0};
    return chunk & load_chunk((const char *)&masks[2] - count);
}

static inline bool chunk_is_zero(Chunk chunk) { return !(((ChunkHalves)chunk)[0] | ((ChunkHalves)chunk)[1]); }
