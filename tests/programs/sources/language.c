// What ordinary C asks of a back end besides arithmetic: stack frames, atomics, switches and builtins.
#include "digest.h"

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <string.h>

#define KEPT __attribute__((noinline))

// Hides a value from the optimizer.
static uint32_t hidden(uint32_t value) {
    __asm__ volatile("" : "+r"(value) : : "memory");
    return value;
}

KEPT void frames(uint32_t count) {
    _Alignas(64) uint8_t aligned[100];
    uint8_t large[70000];
    fill_randomly(aligned, sizeof aligned, count);
    fill_randomly(large, sizeof large, count);
    for (uint32_t size = count; size < 9000; size *= 7) {
        _Alignas(32) uint8_t varying[size];
        fill_randomly(varying, size, size);
        print_digest("varying", varying, size + hidden((uint32_t)(uintptr_t)varying) % 32);
    }
    print_digest("aligned", aligned, sizeof aligned - hidden((uint32_t)(uintptr_t)aligned) % 64);
    print_digest("large", large, sizeof large);
}

KEPT double sum_twice(int count, ...) {
    va_list first, second;
    va_start(first, count);
    va_copy(second, first);
    double sum = 0;
    for (int i = 0; i < count; i++) sum = sum * 2 + (i % 2 ? va_arg(first, double) : (double)va_arg(first, long long));
    vprintf("%lld %g %lld\n", second);
    va_end(first);
    va_end(second);
    return sum;
}

KEPT uint32_t choose(int64_t key) {
    switch (key) {
    case -3: return hidden(10);
    case -2: return hidden(11) * 3;
    case 0: return hidden(12) + 5;
    case 1:
    case 2: return hidden(13) << 2;
    case 4: return hidden(14) ^ 99;
    case 30:
    case 33:
    case 37:
    case 45:
    case 60: return hidden(15) - 1;
    case 100 ... 120: return hidden(16) / 3;
    case INT64_MIN: return hidden(17);
    case INT64_C(1) << 40: return hidden(18) | 64;
    default: return 0;
    }
}

#define TEST_ATOMICS(T)                                                                                                \
    do {                                                                                                               \
        static _Atomic T cells[3];                                                                                     \
        T seen[9], expected = 5, operand = (T)(UINT64_C(0x8182838485868788) + hidden(1));                              \
        atomic_store(&cells[1], operand);                                                                              \
        seen[0] = atomic_fetch_add(&cells[1], operand);                                                                \
        seen[1] = atomic_fetch_sub_explicit(&cells[1], 77, memory_order_relaxed);                                      \
        seen[2] = atomic_fetch_or_explicit(&cells[1], 0x30, memory_order_acquire);                                     \
        seen[3] = atomic_fetch_and_explicit(&cells[1], operand, memory_order_release);                                 \
        seen[4] = atomic_fetch_xor(&cells[1], 0x55);                                                                   \
        seen[5] = __c11_atomic_fetch_max(&cells[1], operand, __ATOMIC_SEQ_CST);                                        \
        atomic_thread_fence(memory_order_seq_cst);                                                                     \
        seen[6] = atomic_compare_exchange_strong(&cells[1], &expected, 9);                                             \
        seen[7] = atomic_compare_exchange_strong(&cells[1], &expected, (T)~operand);                                   \
        atomic_store_explicit(&cells[2], atomic_load_explicit(&cells[1], memory_order_acquire), memory_order_release); \
        seen[8] = atomic_exchange(&cells[1], expected);                                                                \
        print_digest("atomic " #T, seen, sizeof seen);                                                                 \
        print_digest("cells", (const void *)cells, sizeof cells);                                                      \
    } while (0)

KEPT void atomics(void) {
    TEST_ATOMICS(int8_t);
    TEST_ATOMICS(uint16_t);
    TEST_ATOMICS(int32_t);
    TEST_ATOMICS(uint64_t);
}

KEPT void integers(int64_t x, int64_t y) {
    int64_t wide = 0;
    uint32_t word = 0;
    int8_t byte = 0;
    const int wraps = __builtin_mul_overflow(x, y, &wide) +
                      2 * __builtin_add_overflow((uint32_t)x, (uint32_t)y, &word) +
                      4 * __builtin_sub_overflow((int8_t)x, (int8_t)y, &byte);
    const unsigned _BitInt(128) product = (unsigned _BitInt(128))(uint64_t)x * (uint64_t)y << (y & 31);
    const _BitInt(37) odd = (_BitInt(37))x / (_BitInt(37))(y | 1);
    printf("%d %lld %u %d %llx %lld %d %d %llx %lld %d\n", wraps, (long long)wide, word, byte,
           (unsigned long long)(product >> 50), (long long)odd, __builtin_ctzll((uint64_t)x | 1ULL << 63),
           __builtin_popcountll((uint64_t)y), (unsigned long long)__builtin_bitreverse64((uint64_t)x),
           (long long)(x % (y | 1)), (x > y) - (x < y));
}

KEPT void floats(double x, float y) {
    printf("%a %a %a %a %a %a\n", floor(x), ceil(x), round(x), trunc(x), rint(x), fmod(x, 3));
    printf("%a %a %a %a %a\n", fmin(x, y), (double)fmaxf(y, 1), copysign(x, y), fma(x, x, y), (double)roundf(y));
    printf("%.9g %.9g %.5g %lld %llu %ld %d\n", sin(x) + cos(x), pow(fabs(x), 0.3), (double)expf(y / 1000),
           (long long)x, (unsigned long long)fabs(x * 1e9), lround(x),
           isnormal(x) + 2 * !!isinf(1 / y) + 4 * !!signbit(y));
}

KEPT void copies(uint32_t count) {
    uint8_t bytes[300];
    fill_randomly(bytes, sizeof bytes, count);
    memcpy(bytes + 1, bytes + 200, 7);
    memcpy(bytes + 9, bytes + 150, 61);
    memmove(bytes + 75, bytes + 70, 31);
    memmove(bytes + 110, bytes + 111, count);
    memset(bytes + 250, (int)count, 27);
    print_digest("copies", bytes, sizeof bytes);
}

// Too large to be copied without a loop.
typedef struct {
    uint8_t bytes[4099];
} Parcel;

void open_parcel(int before, Parcel parcel, int after);
KEPT void open_parcel(int before, Parcel parcel, int after) {
    parcel.bytes[before] = (uint8_t)after;
    print_digest("opened", &parcel, sizeof parcel);
}

KEPT void parcels(uint32_t seed) {
    Parcel parcel;
    fill_randomly(&parcel, sizeof parcel, seed);
    open_parcel(3, parcel, 5);
    print_digest("kept", &parcel, sizeof parcel);
}

typedef uint32_t Wide __attribute__((vector_size(64)));

KEPT void add_neighbours(uint32_t seed) {
    Wide rows[2];
    fill_randomly(rows, sizeof rows, seed);
    rows[0] = __builtin_shufflevector(rows[0], rows[1], 0, 2, 4, 6, 8, 10, 12, 14, 16, 18, 20, 22, 24, 26, 28, 30) +
              __builtin_shufflevector(rows[0], rows[1], 1, 3, 5, 7, 9, 11, 13, 15, 17, 19, 21, 23, 25, 27, 29, 31);
    print_digest("neighbours", rows, sizeof rows);
}

static jmp_buf escape;

KEPT void leap(int value) { longjmp(escape, value); }

int main(void) {
    frames(hidden(5));
    printf("%g\n", sum_twice(20, 1LL, 2.0, 3LL, 4.0, 5LL, 6.0, 7LL, 8.0, 9LL, 10.0, 11LL, 12.0, 13LL, 14.0, 15LL, 16.0,
                             17LL, 18.0, 19LL, 20.0));
    uint32_t chosen = choose(INT64_MIN) + choose(INT64_C(1) << 40);
    for (int key = -5; key < 125; key++) chosen = chosen * 31 + choose(key);
    printf("%u\n", chosen);
    atomics();
    for (uint32_t i = 0, seed = hidden(9); i < 30; i++) {
        const int64_t x = (int64_t)((uint64_t)next_random(&seed) << 32 | i) >> 2 * i;
        integers(x, (int32_t)next_random(&seed) >> i);
        floats((double)(x >> 40) / 4 - i, (float)((int32_t)seed >> 16) / 2);
    }
    copies(hidden(19));
    parcels(hidden(23));
    add_neighbours(hidden(29));
    if (setjmp(escape) == 0) leap(3);
    puts("back");
    return 0;
}
