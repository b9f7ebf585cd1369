// Frames and branches past the reach of POWER's 16-bit fields, and values in every kind of saved register.
#include <stdint.h>
#include <stdio.h>

#define APART __attribute__((noinline))
#define TIMES_4(x) x x x x
#define TIMES_4096(x) TIMES_4(TIMES_4(TIMES_4(TIMES_4(TIMES_4(TIMES_4(x))))))

typedef uint32_t Words __attribute__((vector_size(16)));

static volatile uint32_t seed = 1;

APART static uint32_t scribble(volatile uint8_t *bytes, uint32_t count) {
    uint32_t sum = 0;
    for (uint32_t i = 0; i < count; i += 509) bytes[i] = (uint8_t)(seed = seed * 33 + i);
    for (uint32_t i = 0; i < count; i += 509) sum = sum * 3 + bytes[i];
    return sum;
}

// More vectors and doubles live across each call than the saved registers hold.
#define CROWD(bytes, count)                                                                                            \
    Words vectors[24];                                                                                                 \
    double reals[24];                                                                                                  \
    _Pragma("unroll") for (uint32_t i = 0; i < 24; i++) {                                                              \
        vectors[i] = (Words){seed, i, 2, 3} * (i + seed);                                                              \
        reals[i] = seed + i;                                                                                           \
    }                                                                                                                  \
    uint32_t sum = scribble(bytes, count);                                                                             \
    _Pragma("unroll") for (uint32_t i = 0; i < 24; i++) sum = sum * 5 + (vectors[i] + sum)[i % 4] + (reals[i] > sum)

APART static uint32_t large(void) {
    uint8_t bytes[100000];
    CROWD(bytes, sizeof bytes);
    return sum;
}

APART static uint32_t realigned(void) {
    _Alignas(256) uint8_t bytes[40000];
    CROWD(bytes, sizeof bytes);
    const volatile uintptr_t address = (uintptr_t)bytes;
    return sum + (uint32_t)(address % 256);
}

APART static uint32_t dynamic(uint32_t rounds) {
    uint32_t total = 0;
    for (uint32_t size = 1; rounds--; size *= 7) {
        uint8_t bytes[size];
        CROWD(bytes, size);
        total += sum + large();
    }
    return total;
}

APART static uint32_t long_loop(uint64_t rounds) {
    do {
        if (seed % 3) {
            TIMES_4096(seed = seed * 5 + 1;)
        }
        seed++;
    } while (--rounds);
    return seed;
}

int main(void) {
    printf("%u\n", large());
    printf("%u\n", realigned());
    printf("%u\n", dynamic(seed % 1 + 7));
    printf("%u\n", long_loop(seed % 2 + 5));
    return 0;
}
