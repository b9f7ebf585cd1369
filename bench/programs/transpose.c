// Transposes a matrix of 16-bit numbers, in tiles of 8 by 8.
#include "../work.h"

typedef uint16_t Row __attribute__((vector_size(16)));

enum { TILE = 8, TILES = SIDE / TILE };

// Three perfect shuffles transpose a tile.
static inline void interleave(Row *restrict out, const Row *in) {
#pragma clang loop unroll(full)
    for (int i = 0; i < TILE / 2; i++) {
        out[2 * i] = __builtin_shufflevector(in[i], in[i + 4], 0, 8, 1, 9, 2, 10, 3, 11);
        out[2 * i + 1] = __builtin_shufflevector(in[i], in[i + 4], 4, 12, 5, 13, 6, 14, 7, 15);
    }
}

void run(const Work *work) {
    const Row *in = (const Row *)work->noise;
    Row *out = (Row *)work->output;
    for (int y = 0; y < TILES; y++) {
#pragma clang loop unroll(disable)
        for (int x = 0; x < TILES; x++) {
            Row a[TILE], b[TILE];
#pragma clang loop unroll(full)
            for (int i = 0; i < TILE; i++) a[i] = in[(y * TILE + i) * TILES + x];
            interleave(b, a);
            interleave(a, b);
            interleave(b, a);
#pragma clang loop unroll(full)
            for (int i = 0; i < TILE; i++) out[(x * TILE + i) * TILES + y] = b[i];
        }
    }
}
