// Prints digests of what long double, and the other floats that a target has, give in C: arithmetic, compares,
// conversions and the C library. With PARTNER it is the other side of calls that pass them in every way.
#include <complex.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

// clang-format off
#if defined(__x86_64__)
#define TYPES(X) X(long double, l) X(__float128, f128) X(_Float16, h)
#elif defined(__aarch64__)
#define TYPES(X) X(long double, l) X(_Float16, h)
#elif defined(__FLOAT128__) && defined(__LITTLE_ENDIAN__)
#define TYPES(X) X(long double, l) X(__float128, f128)
#else
#define TYPES(X) X(long double, l)
#endif

#define SHARED(T, S) \
    typedef struct { T x; } One##S; \
    typedef struct { T x, y; } Two##S; \
    typedef struct { char c; T x; } Mixed##S; \
    typedef struct { T x[4]; } Four##S; \
    typedef struct { \
        T (*many)(int, T, double, T, T, float, T, T, T, T, long, T, T, T, T, T); \
        One##S (*one)(int, One##S); \
        Two##S (*two)(double, Two##S, Two##S); \
        Mixed##S (*mixed)(int, Mixed##S); \
        Four##S (*four)(Four##S, Four##S, Four##S); \
    } Table##S; \
    static T many##S(int i, T a, double d, T b, T c, float f, T e, T g, T h, T j, long n, T k, T m, T o, T p, T q) { \
        return i + a + 2 * b - c + (T)d + (T)f + e * g - h + j + n + k / m + o - p + 3 * q; \
    } \
    static One##S one##S(int i, One##S a) { return (One##S){a.x + i}; } \
    static Two##S two##S(double d, Two##S a, Two##S b) { return (Two##S){a.y - b.x, a.x * b.y + (T)d}; } \
    static Mixed##S mixed##S(int i, Mixed##S a) { return (Mixed##S){(char)(a.c + i), a.x * 3}; } \
    static Four##S four##S(Four##S a, Four##S b, Four##S c) { return (Four##S){{a.x[3], b.x[0], c.x[2], c.x[3]}}; } \
    static const Table##S own##S = {many##S, one##S, two##S, mixed##S, four##S}; \
    static void use##S(const Table##S *volatile t) { \
        const Two##S two = t->two(0.5, (Two##S){1, 2}, (Two##S){3, 5}); \
        const Mixed##S mixed = t->mixed(1, (Mixed##S){4, 2.5}); \
        const Four##S four = t->four((Four##S){{1, 2, 3, 4}}, (Four##S){{5, 6, 7, 8}}, (Four##S){{9, 10, 11, 12}}); \
        for (int i = 0; i < 20; i++) t->one(i, (One##S){1}); /* an unused result must leave the x87's stack too */ \
        printf(#T ": %g %g %g %g %d %g %g %g\n", (double)t->many(1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 16, 14, 15, 17), \
               (double)t->one(2, (One##S){0.25}).x, (double)two.x, (double)two.y, mixed.c, (double)mixed.x, \
               (double)(four.x[0] * four.x[1]), (double)(four.x[2] - four.x[3])); \
    }
TYPES(SHARED)

typedef long double Sum(int count, ...);
typedef long double complex Turn(int, long double complex, long double complex);

static long double sum(int count, ...) {
    va_list list;
    va_start(list, count);
    long double total = 0;
    for (int i = 0; i < count; i++) total = total * 2 + (i % 3 == 1 ? va_arg(list, int) : va_arg(list, long double));
    va_end(list);
    return total;
}

static long double complex turn(int i, long double complex a, long double complex b) { return a * b + i; }

static void use_others(Sum *volatile add, Turn *volatile rotate) {
    const long double complex z = rotate(1, 1 + 2 * I, 3 - 0.5 * I);
    printf("%.18Lg %Lg %Lg\n", add(15, 0.1L, 2, 3.L, 4.L, 5, 6.L, 7.L, 8, 9.L, 1.L, 2, 3.L, 4.L, 5, 6.L), creall(z), cimagl(z));
}

#ifdef PARTNER
#define MEET(T, S) const Table##S *meet##S(const Table##S *theirs) { use##S(theirs); return &own##S; }
TYPES(MEET)
void meet_others(Sum **add, Turn **rotate) { use_others(*add, *rotate); *add = sum; *rotate = turn; }
#else
#define MEET(T, S) const Table##S *meet##S(const Table##S *);
TYPES(MEET)
void meet_others(Sum **add, Turn **rotate);

static uint64_t digest;

static void add_bytes(const void *bytes, size_t size) {
    for (size_t i = 0; i < size; i++) digest = (digest ^ ((const uint8_t *)bytes)[i]) * 0x100000001B3;
}

// An x86_fp80 has padding, and which NaN an operation gives is open.
#define NOTE(value) do { \
        const __typeof__(value) v = (value); \
        add_bytes(&v, v != v ? 0 : __LDBL_MANT_DIG__ == 64 && _Generic(v, long double: 1, default: 0) ? 10 : sizeof v); \
    } while (0)

static void report(const char *type, const char *what) {
    printf("%s %s %016llx\n", type, what, (unsigned long long)digest);
    digest = 0;
}

#ifdef __SIZEOF_INT128__
#define IF_WIDE(code) code
#else
#define IF_WIDE(code)
#endif

#ifdef __powerpc__ // clang does not convert between its two long floats
#define IF_MIXED(code)
#else
#define IF_MIXED(code) code
#endif

#define TO_INTEGER(Int, least, limit) if (x > (least) - 0.75 && x < (limit)) NOTE((Int)x);
#define EACH(T, S, what, code) \
    for (size_t i = 0; i < COUNT; i++) { const T x = numbers##S[i]; code } \
    report(#T, what);
#define EACH_PAIR(T, S, what, code) EACH(T, S, what, for (size_t j = 0; j < COUNT; j++) { const T y = numbers##S[j]; code })

enum { COUNT = 24 };
static volatile uint64_t integers[] = {0, 1, 255, 2049, 0x7FFFFFFF, 0x80000000, 0xFFFFFFFF, 0x20000000000001,
                                       0x7FFFFFFFFFFFFFFF, 0x8000000000000000, 0xFFFFFFFFFFFFFC01, UINT64_MAX};

#define COMPUTE(T, S) \
    static volatile T numbers##S[COUNT] = {0, -0.0, 1, -1, 0.5, -2.5, 3.5, (T)1 / 10, (T)-1 / 3, 127.75, 255.5, -32768.5, \
        0x1p31 - 0.5, 0x1p32 - 0.25, -0x1p63, (T)0x1p63 + 1, (T)0x1p64 - 1, (T)0x1p100 + (T)0x1.004p47, 1e300, 1e-310, \
        0x1p-24, __builtin_inf(), -__builtin_inf(), __builtin_nan("")}; \
    static void compute##S(void) { \
        EACH_PAIR(T, S, "arithmetic", NOTE(x + y); NOTE(x - y); NOTE(x * y); NOTE(x / y); NOTE(-x);) \
        EACH_PAIR(T, S, "order", NOTE(x < y); NOTE(x <= y); NOTE(x > y); NOTE(x >= y); NOTE(x == y); NOTE(x != y); \
                  NOTE(!(x < y) ? x : y); NOTE(__builtin_islessgreater(x, y)); NOTE(__builtin_isunordered(x, y));) \
        EACH(T, S, "classes", NOTE(__builtin_fpclassify(0, 1, 2, 3, 4, x)); NOTE(__builtin_isnormal(x)); \
             NOTE(__builtin_isfinite(x)); NOTE(x == x && __builtin_signbit(x));) \
        EACH(T, S, "floats", NOTE((float)x); NOTE((double)x); IF_MIXED(NOTE((long double)x); NOTE((T)numbersl[i]);) NOTE((T)(float)(x * 3)); \
             NOTE((T)(double)(x * 3));) \
        EACH(T, S, "to integers", TO_INTEGER(int8_t, -128, 128) TO_INTEGER(uint16_t, 0, 65536) \
             TO_INTEGER(int32_t, -0x1p31, 0x1p31) TO_INTEGER(uint32_t, 0, 0x1p32) TO_INTEGER(int64_t, -0x1p63, 0x1p63) \
             TO_INTEGER(uint64_t, 0, 0x1p64) IF_WIDE(TO_INTEGER(__int128, -0x1p127, 0x1p127) \
             TO_INTEGER(unsigned __int128, 0, 0x1p128))) \
        for (size_t i = 0; i < sizeof integers / sizeof *integers; i++) { \
            const uint64_t n = integers[i]; \
            NOTE((T)(int8_t)n); NOTE((T)(int32_t)n); NOTE((T)(uint32_t)n); NOTE((T)(int64_t)n); NOTE((T)n); \
            IF_WIDE(NOTE((T)((__int128)(int64_t)n * 1000003)); NOTE((T)((unsigned __int128)n << 64));) \
        } \
        report(#T, "from integers"); \
    }
TYPES(COMPUTE)

static void call_the_library(void) {
    EACH(long double, l, "rounding", NOTE(__builtin_floorl(x)); NOTE(__builtin_ceill(x)); NOTE(__builtin_truncl(x));
         NOTE(__builtin_roundl(x)); NOTE(__builtin_rintl(x)); NOTE(__builtin_nearbyintl(x));
         if (x > -1e9 && x < 1e9) { NOTE(__builtin_lrintl(x)); NOTE(__builtin_llroundl(x)); })
    EACH(long double, l, "functions", NOTE(__builtin_sqrtl(x)); NOTE(1 / __builtin_fabsl(x)); NOTE(__builtin_sinl(x));
         NOTE(__builtin_log2l(x)); NOTE(__builtin_ldexpl(x, (int)i)); NOTE(__builtin_powil(x, (int)i - 9));
         int exponent = 0; NOTE(__builtin_frexpl(x, &exponent)); if (x - x == 0) NOTE(exponent);
         long double whole; NOTE(__builtin_modfl(x, &whole)); NOTE(whole);)
    EACH_PAIR(long double, l, "functions of two", if (y == y) NOTE(__builtin_copysignl(x, y));
              if (x != y) { NOTE(__builtin_fminl(x, y)); NOTE(__builtin_fmaxl(x, y)); }
              if (j < 8 && i < 16) { NOTE(__builtin_fmodl(x, y)); NOTE(__builtin_fmal(x, y, x)); NOTE(__builtin_powl(x, y)); })
}

int main(void) {
#define RUN(T, S) use##S(meet##S(&own##S)); compute##S();
    TYPES(RUN)
    Sum *add = sum;
    Turn *rotate = turn;
    meet_others(&add, &rotate);
    use_others(add, rotate);
    call_the_library();
    return 0;
}
#endif
// clang-format on
