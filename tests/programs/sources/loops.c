// Loops that clang vectorises: strided pixels, clamps, reductions, conversions and division by constants.
#include "digest.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { COUNT = 333, BYTES = COUNT * 32 };

#define MIN(x, y) ((x) < (y) ? (x) : (y))
#define MAX(x, y) ((x) > (y) ? (x) : (y))
#define CLAMP(x, low, high) MIN(MAX(x, low), high)

// Name, input type, output type, and the body for element i. `sum` is stored past the other results.
#define LOOPS(X)                                                                                                       \
    X(grey, uint8_t, uint8_t, out[i] = (uint8_t)((77 * a[3 * i] + 150 * a[3 * i + 1] + 29 * a[3 * i + 2] + 128) >> 8)) \
    X(swap_red_blue, uint8_t, uint8_t, out[3 * i] = a[3 * i + 2]; out[3 * i + 1] = a[3 * i + 1];                       \
      out[3 * i + 2] = a[3 * i])                                                                                       \
    X(add_alpha, uint8_t, uint8_t, for (int c = 0; c < 3; c++) out[4 * i + c] = a[3 * i + c]; out[4 * i + 3] = b[i])   \
    X(premultiply, uint8_t, uint8_t,                                                                                   \
      for (int c = 0; c < 4; c++) out[4 * i + c] = (uint8_t)(a[4 * i + c] * a[4 * i + 3] / 255))                       \
    X(interleave, int16_t, int16_t, out[2 * i] = a[i]; out[2 * i + 1] = b[i])                                          \
    X(every_other, int16_t, int32_t, out[i] = a[2 * i] * b[2 * i + 1])                                                 \
    X(reverse, uint16_t, uint16_t, out[i] = a[count - 1 - i])                                                          \
    X(average, uint8_t, uint8_t, out[i] = (uint8_t)((a[i] + b[i] + 1) >> 1))                                           \
    X(add_saturating, int16_t, int16_t, out[i] = (int16_t)CLAMP(a[i] + b[i], -32768, 32767))                           \
    X(subtract_saturating, uint8_t, uint8_t, out[i] = (uint8_t)MAX(a[i] - b[i], 0))                                    \
    X(clamp_to_bytes, int32_t, uint8_t, out[i] = (uint8_t)CLAMP(a[i] >> 22, 0, 255))                                   \
    X(multiply_high, int16_t, int16_t, out[i] = (int16_t)(a[i] * b[i] >> 16))                                          \
    X(multiply_wide, uint32_t, uint64_t, out[i] = (uint64_t)a[i] * b[i])                                               \
    X(multiply_long, uint64_t, uint64_t, out[i] = a[i] * b[i] + (a[i] >> 47))                                          \
    X(divide_bytes, uint8_t, uint8_t, out[i] = (uint8_t)(a[i] / 3 + b[i] % 10))                                        \
    X(divide_shorts, int16_t, int16_t, out[i] = (int16_t)(a[i] / 7 + b[i] % 100))                                      \
    X(divide_ints, int32_t, int32_t, out[i] = a[i] / -1000 + b[i] % 7 + a[i] / 16)                                     \
    X(divide_unsigned, uint32_t, uint32_t, out[i] = a[i] / 7 + b[i] % 641 + a[i] / (b[i] >> 20 | 1))                   \
    X(divide_longs, int64_t, int64_t, out[i] = a[i] / 1000000007 + b[i] % 10)                                          \
    X(shift_by_lanes, uint32_t, uint32_t, out[i] = a[i] << (b[i] & 31) ^ (uint32_t)((int32_t)a[i] >> (b[i] >> 27)))    \
    X(shift_bytes, int8_t, int8_t, out[i] = (int8_t)(a[i] >> (b[i] & 7)))                                              \
    X(rotate_and_swap, uint64_t, uint64_t, out[i] = (a[i] << 13 | a[i] >> 51) + __builtin_bswap64(b[i]))               \
    X(count_bits, uint32_t, uint8_t, out[i] = (uint8_t)(__builtin_popcount(a[i]) + __builtin_clz(b[i] >> 9 | 1)))      \
    X(choose, int64_t, int8_t, out[i] = a[i] < b[i] ? 5 : (int8_t)b[i])                                                \
    X(store_some, int32_t, int32_t, if (a[i] > 0) out[i] = b[i])                                                       \
    X(look_up, uint32_t, uint32_t, out[i] = b[a[i] & 255])                                                             \
    X(differences, int16_t, int16_t, out[i] = (int16_t)(a[i + 1] - a[i] + i))                                          \
    X(sum_differences, uint8_t, int32_t, sum += abs(a[i] - b[i]))                                                      \
    X(dot_product, int16_t, uint32_t, sum += (uint32_t)(a[i] * b[i]))                                                  \
    X(sum_wide, int32_t, int64_t, sum += a[i])                                                                         \
    X(greatest, int8_t, int8_t, sum = (int8_t)MAX(sum, a[i] & b[i]))                                                   \
    X(greatest_long, uint64_t, uint64_t, sum = MAX(sum, a[i]))                                                         \
    X(parity, uint16_t, uint16_t, sum ^= a[i])                                                                         \
    X(count_matches, uint8_t, uint32_t, sum += a[i] < b[i])                                                            \
    X(any_zero, uint8_t, uint8_t, sum = a[i] ? sum : 1)                                                                \
    X(to_floats, int16_t, float, out[i] = (float)a[i] * 0.125F + (float)b[i])                                          \
    X(unsigned_to_doubles, uint32_t, double, out[i] = (double)a[i] / 3 + (float)b[i])                                  \
    X(longs_to_doubles, uint64_t, double, out[i] = (double)a[i] - (double)(int64_t)b[i])                               \
    X(through_floats, int16_t, uint8_t, out[i] = (uint8_t)CLAMP((float)a[i] / 100.0F, 0.0F, 255.0F))                   \
    X(lengths, int16_t, float, out[i] = sqrtf(fabsf((float)a[i])) + floorf((float)b[i] / 7))                           \
    X(ordered_sum, int32_t, float, sum += (float)a[i] * 0.5F)

#define DEFINE(name, In, Out, ...)                                                                                     \
    __attribute__((noinline)) void name(Out *restrict out, const In *restrict a, const In *restrict b, int count) {    \
        Out sum = 0;                                                                                                   \
        for (int i = 0; i < count; i++) {                                                                              \
            __VA_ARGS__;                                                                                               \
        }                                                                                                              \
        out[4 * (size_t)count] = sum;                                                                                  \
    }
LOOPS(DEFINE)

int main(void) {
    void *a = malloc(BYTES), *b = malloc(BYTES), *out = malloc(BYTES + 8);
    if (!a || !b || !out) abort();
    fill_randomly(a, BYTES, 1);
    fill_randomly(b, BYTES, 2);
    for (volatile int count = 3; count <= COUNT; count += 110) {
#define RUN(name, ...)                                                                                                 \
    memset(out, 0, BYTES + 8);                                                                                         \
    name(out, a, b, count);                                                                                            \
    print_digest(#name, out, BYTES + 8);
        LOOPS(RUN)
    }
    free(a);
    free(b);
    free(out);
    return 0;
}
