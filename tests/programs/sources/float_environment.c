// Runs the cases of cases.def in each rounding mode, and prints the first failure of each.
#define _GNU_SOURCE
#include <fenv.h>
#include <float.h>
#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

enum { MAX_LANES = 4, MAX_BYTES = 32 };

static const int modes[] = {FE_TONEAREST, FE_TOWARDZERO, FE_UPWARD, FE_DOWNWARD};
static unsigned mode;

void turn_round(void) { fesetround(modes[mode ^= 1]); }

static int raised(void) { return fetestexcept(FE_ALL_EXCEPT); }

// The value, with only those of its exceptions that are `kept`.
#define KEEPING(kept, x)                                                                                               \
    ({                                                                                                                 \
        const int before = raised();                                                                                   \
        volatile __auto_type kept_value = (x);                                                                         \
        feclearexcept(FE_ALL_EXCEPT & ~before & ~(kept));                                                              \
        kept_value;                                                                                                    \
    })
#define WITHOUT_INEXACT(x) KEEPING(~FE_INEXACT, x)
#define WITHOUT_EXCEPTIONS(x) KEEPING(0, x)
#define INVALID_IF(condition) (WITHOUT_EXCEPTIONS(condition) && feraiseexcept(FE_INVALID))
#define HIDDEN(x)                                                                                                      \
    ({                                                                                                                 \
        volatile double hidden = (x);                                                                                  \
        hidden;                                                                                                        \
    })
#define WHOLE(x)                                                                                                       \
    ({                                                                                                                 \
        volatile double whole = (x);                                                                                   \
        WITHOUT_EXCEPTIONS((int64_t)whole);                                                                            \
    })
#define TURNED(x)                                                                                                      \
    ({                                                                                                                 \
        turn_round();                                                                                                  \
        volatile double turned = (x);                                                                                  \
        turn_round();                                                                                                  \
        turned;                                                                                                        \
    })
#define SECOND_IF(x, condition, y)                                                                                     \
    ({                                                                                                                 \
        volatile double first = (x);                                                                                   \
        (condition) ? (y) : first;                                                                                     \
    })
#define FLUSHED(x) (fabsf(x) < FLT_MIN ? copysignf(0, x) : (x))
#ifdef __SIZEOF_INT128__
typedef unsigned __int128 Widest;
#else
typedef uint64_t Widest;
#endif
#define AS_UNSIGNED(x)                                                                                                 \
    _Generic(x, int8_t: (uint8_t)(x), int32_t: (uint32_t)(x), int64_t: (uint64_t)(x), default: (Widest)(x))

typedef struct {
    const char *name;
    void (*compiled)(const void *a, const void *b, const void *c, void *out);
    bool (*expected)(const void *a, const void *b, const void *c, void *out); // false if there is no result
    unsigned source_bytes, result_bytes, lanes;
    bool takes_floats, gives_floats;
    int exceptions;
} Case;

#define CASE(symbol, name, Source, Result, lanes, exceptions, when, lane)                                              \
    void symbol(const void *, const void *, const void *, void *);                                                     \
    static bool symbol##_lane(const void *pa, const void *pb, const void *pc, void *out) {                             \
        const Source a = *(const Source *)pa, b = *(const Source *)pb, c = *(const Source *)pc;                        \
        if (!WITHOUT_EXCEPTIONS(when)) return false;                                                                   \
        *(Result *)out = (Result)lane;                                                                                 \
        return true;                                                                                                   \
    }
#include "cases.def"
#undef CASE

static const Case cases[] = {
#define CASE(symbol, name, Source, Result, lanes, exceptions, when, lane)                                              \
    {name,  symbol,           symbol##_lane,    sizeof(Source), sizeof(Result),                                        \
     lanes, (Source)0.5 != 0, (Result)0.5 != 0, exceptions},
#include "cases.def"
};

#define REALS(tiny, least, greatest, below_half, last_half, signalling)                                                \
    {0,       1,        0.3,       0.5,           below_half,        1.5,      2.5,      2.7,       3,                 \
     127.5,   40000.25, last_half, 2 * last_half, 2 * last_half + 2, 0x1p31,   0x1.8p31, 0x1p62,    0x1.8p63,          \
     0x1p100, tiny,     3 * tiny,  least,         greatest,          INFINITY, NAN,      signalling}

static const float floats[] = REALS(FLT_TRUE_MIN, FLT_MIN, FLT_MAX, 0x1.fffffep-2F, 8388607.5F, __builtin_nansf(""));
static const double doubles[] =
    REALS(DBL_TRUE_MIN, DBL_MIN, DBL_MAX, 0x1.fffffffffffffp-2, 4503599627370495.5, __builtin_nans(""));
enum { VALUES = 2 * COUNT_OF(floats) };

// Every other value is negative. An integer has a few bits, far apart.
static void put_value(const Case *c, unsigned index, void *to) {
    const unsigned bits = 8 * c->source_bytes, number = index % VALUES / 2;
    Widest value =
        number ? (Widest)1 << (bits - number * 5 % bits) % bits | number % 4 | (Widest)(number % 3) << bits / 2 : 0;
    if (index % 2) value = -value;
    uint32_t single;
    uint64_t twice;
    memcpy(&single, &floats[number], sizeof single);
    memcpy(&twice, &doubles[number], sizeof twice);
    if (c->takes_floats) value = (bits == 32 ? single : twice) | (uint64_t)(index % 2) << (bits - 1);
    const bool is_big_endian = __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__;
    memcpy(to, (const char *)&value + (is_big_endian ? sizeof value - c->source_bytes : 0), c->source_bytes);
}

static bool is_nan(const Case *c, const void *lane) {
    return c->gives_floats && (c->result_bytes == 4 ? isnan(*(const float *)lane) : isnan(*(const double *)lane));
}

static void show(const char *label, const uint8_t *bytes, unsigned count) {
    printf(" %s ", label);
    while (count--) printf("%02x", bytes[count]);
}

// One lane has the values to try. The others have zeros or ones, so that they seldom hide what it raises.
static bool agrees(const Case *c, unsigned first, unsigned second) {
    _Alignas(MAX_BYTES) uint8_t in[3][MAX_BYTES], got[MAX_BYTES], right[MAX_BYTES];
    const unsigned chosen = first % c->lanes, indices[] = {first, second, first + second + 3};
    memset(in, 0xFF, sizeof in);
    for (unsigned i = 0; i < 3 * c->lanes; i++)
        put_value(c, i / 3 == chosen ? indices[i % 3] : 2 * c->takes_floats, in[i % 3] + i / 3 * c->source_bytes);
    feclearexcept(FE_ALL_EXCEPT);
    for (unsigned i = 0, at = 0; i < c->lanes; i++, at += c->source_bytes)
        if (!c->expected(in[0] + at, in[1] + at, in[2] + at, right + i * c->result_bytes)) return true;
    const int expected = raised() & c->exceptions;
    feclearexcept(FE_ALL_EXCEPT);
    c->compiled(in[0], in[1], in[2], got);
    const int actual = raised() & c->exceptions;
    bool is_right = actual == expected;
    for (unsigned at = 0; at < c->lanes * c->result_bytes; at += c->result_bytes)
        is_right &= !memcmp(got + at, right + at, c->result_bytes) || (is_nan(c, got + at) && is_nan(c, right + at));
    if (is_right) return true;
    printf("%s, mode %u: raised %#x for %#x;", c->name, mode, (unsigned)actual, (unsigned)expected);
    show("a", in[0] + chosen * c->source_bytes, c->source_bytes);
    show("b", in[1] + chosen * c->source_bytes, c->source_bytes);
    show("gave", got + chosen * c->result_bytes, c->result_bytes);
    show("for", right + chosen * c->result_bytes, c->result_bytes);
    printf("\n");
    return false;
}

static void run(const Case *c) {
    for (mode = 0; mode < COUNT_OF(modes); mode++) {
        fesetround(modes[mode]);
        for (unsigned first = 0; first < VALUES; first++)
            if (!agrees(c, first, first ^ mode) || !agrees(c, first, 7 * first + 13 * mode)) return;
    }
}

int main(void) {
    for (unsigned i = 0; i < COUNT_OF(cases); i++) run(&cases[i]);
}
