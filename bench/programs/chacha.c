// ChaCha20's rounds on several blocks at once: sixteen live vectors.
#include "../vectors.h"
#include "../work.h"

static inline Words rotate(Words x, int count) { return x << count | x >> (32 - count); }

static inline void quarter_round(Words *a, Words *b, Words *c, Words *d) {
    *d = rotate(*d ^ (*a += *b), 16);
    *b = rotate(*b ^ (*c += *d), 12);
    *d = rotate(*d ^ (*a += *b), 8);
    *b = rotate(*b ^ (*c += *d), 7);
}

__attribute__((noinline)) static void blocks(Words *restrict out, const Words *in) {
    Words x[16];
#pragma clang loop unroll(full)
    for (int i = 0; i < 16; i++) x[i] = in[i];
#pragma clang loop unroll(disable)
    for (int round = 0; round < 10; round++) {
#pragma clang loop unroll(full)
        for (int i = 0; i < 4; i++) quarter_round(&x[i], &x[4 + i], &x[8 + i], &x[12 + i]);
#pragma clang loop unroll(full)
        for (int i = 0; i < 4; i++)
            quarter_round(&x[i], &x[4 + (i + 1) % 4], &x[8 + (i + 2) % 4], &x[12 + (i + 3) % 4]);
    }
#pragma clang loop unroll(full)
    for (int i = 0; i < 16; i++) out[i] = x[i] + in[i];
}

void run(const Work *work) {
    for (int i = 0; i < INPUT_BYTES; i += 16 * VECTOR_BYTES)
        blocks((Words *)(work->output + i), (const Words *)(work->noise + i));
}
