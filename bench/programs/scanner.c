// Finds the separators of comma-separated values that lie outside quotes: compares give bit masks, which give offsets.
#include "../vectors.h"
#include "../work.h"

typedef _Bool Mask __attribute__((ext_vector_type(VECTOR_BYTES)));

static inline uint32_t bits_where(Bytes bytes, uint8_t wanted) {
    const Mask mask = __builtin_convertvector(bytes == wanted, Mask);
    uint32_t bits = 0;
    __builtin_memcpy(&bits, &mask, VECTOR_BYTES / 8);
    return bits;
}

void run(const Work *work) {
    uint32_t *separators = (uint32_t *)work->output;
    uint32_t was_quoted = 0;
    for (uint32_t offset = 0; offset < INPUT_BYTES; offset += VECTOR_BYTES) {
        const Bytes bytes = *(const Bytes *)(work->text + offset);
        uint32_t quoted = bits_where(bytes, '"') ^ was_quoted;
        for (int step = 1; step < VECTOR_BYTES; step *= 2) quoted ^= quoted << step;
        was_quoted = quoted >> (VECTOR_BYTES - 1) & 1;
        *separators++ = (bits_where(bytes, ',') | bits_where(bytes, '\n')) & ~quoted;
    }
    uint32_t *offsets = separators;
    for (const uint32_t *mask = (const uint32_t *)work->output; mask != separators; mask++) {
        const uint32_t start = (uint32_t)(separators - mask) * VECTOR_BYTES;
        for (uint32_t bits = *mask; bits; bits &= bits - 1) *offsets++ = start - (uint32_t)__builtin_ctz(bits);
    }
}
