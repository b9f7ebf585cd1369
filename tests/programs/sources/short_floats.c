// Checks conversions to and from half and bfloat against its own arithmetic on integers: every value on the way out,
// and on the way in the floats and doubles at and beside every value and every tie. test_other_floats.py makes the
// functions. The strict ones are run in each rounding mode, and must raise the right exceptions.
#include <fenv.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

enum { LANES = 8, SIGN = 0x8000 };
typedef enum { NEAREST, DOWNWARD, UPWARD, TOWARD_ZERO, DIRECTIONS } Direction; // in vcvtps2ph's order
static const int modes[] = {FE_TONEAREST, FE_DOWNWARD, FE_UPWARD, FE_TOWARDZERO};

// Converts LANES numbers, or just one if it is strict.
typedef void Conversion(const void *from, void *to);

typedef struct {
    const char *name;
    Conversion *function;
    int from, to;  // formats, named by the bits of their fractions
    int direction; // a Direction, or DIRECTIONS if it follows the mode
    int is_strict;
} Case;

extern const Case cases[];

static int bits_of(int format) { return format == 52 ? 64 : format == 23 ? 32 : 16; }
static int top_field(int format) { return (1 << (bits_of(format) - 1 - format)) - 1; }
static uint64_t infinity(int format) { return (uint64_t)top_field(format) << format; }
static uint64_t sign_of(int format) { return UINT64_C(1) << (bits_of(format) - 1); }
static bool is_nan(uint64_t bits, int format) { return (bits & ~sign_of(format)) > infinity(format); }

typedef struct {
    uint64_t bits;
    int raised;
} Result;

static Result convert(uint64_t bits, int from, int to, Direction direction) {
    const bool is_negative = bits & sign_of(from), is_outward = direction == (is_negative ? DOWNWARD : UPWARD);
    const uint64_t sign = is_negative ? sign_of(to) : 0, fraction = bits & ((UINT64_C(1) << from) - 1);
    const int field = (int)((bits & ~sign_of(from)) >> from);
    if (is_nan(bits, from)) return (Result){infinity(to) + 1, fraction >> (from - 1) ? 0 : FE_INVALID};
    if (field == top_field(from)) return (Result){sign | infinity(to), 0};
    const uint64_t digits = fraction | (uint64_t)(field > 0) << from;
    if (!digits) return (Result){sign, 0};
    const int unit = (field ? field : 1) - top_field(from) / 2 - from, least = 1 - top_field(to) / 2;
    const int leading = unit + 63 - __builtin_clzll(digits), exponent = leading < least ? least : leading;
    const int cut = exponent - to - unit > 60 ? 60 : exponent - to - unit;
    uint64_t kept = cut > 0 ? digits >> cut : digits << -cut;
    const uint64_t lost = cut > 0 ? digits - (kept << cut) : 0, tie = cut > 0 ? UINT64_C(1) << (cut - 1) : 1;
    kept += direction == NEAREST ? lost + (kept & 1) > tie : lost && is_outward;
    const uint64_t magnitude = ((uint64_t)(exponent - least) << to) + kept;
    if (magnitude >= infinity(to))
        return (Result){sign | (infinity(to) - (direction != NEAREST && !is_outward)), FE_OVERFLOW | FE_INEXACT};
    return (Result){sign | magnitude, !lost ? 0 : leading < least ? FE_UNDERFLOW | FE_INEXACT : FE_INEXACT};
}

typedef union {
    uint16_t shorts[LANES];
    uint32_t floats[LANES];
    uint64_t doubles[LANES];
} Lanes;

static uint64_t lane_of(const Lanes *lanes, int format, int i) {
    return format == 52 ? lanes->doubles[i] : format == 23 ? lanes->floats[i] : lanes->shorts[i];
}

static long checked, wrong;

static void check(const Case *c, Direction direction, const uint64_t *inputs) {
    Lanes from, to;
    for (int i = 0; i < LANES; i++) {
        if (c->from == 52) from.doubles[i] = inputs[i];
        if (c->from == 23) from.floats[i] = (uint32_t)inputs[i];
        if (c->from < 23) from.shorts[i] = (uint16_t)inputs[i];
    }
    if (c->is_strict) feclearexcept(FE_ALL_EXCEPT);
    c->function(&from, &to);
    const int raised = c->is_strict ? fetestexcept(FE_ALL_EXCEPT) : 0;
    for (int i = 0; i < (c->is_strict ? 1 : LANES); i++, checked++) {
        const Result right = convert(inputs[i], c->from, c->to, direction);
        const uint64_t got = lane_of(&to, c->to, i);
        // Processors differ on whether a number that rounds up to the least normal one has underflowed.
        const int open = (right.bits & ~sign_of(c->to)) == UINT64_C(1) << c->to ? FE_UNDERFLOW : 0;
        if ((is_nan(right.bits, c->to) ? is_nan(got, c->to) : got == right.bits) &&
            (!c->is_strict || (raised | open) == (right.raised | open)))
            continue;
        if (wrong++ < 20)
            printf("%s of %llx in direction %d gives %llx and raises %x, not %llx and %x\n", c->name,
                   (unsigned long long)inputs[i], direction, (unsigned long long)got, raised,
                   (unsigned long long)right.bits, right.raised);
    }
}

// The wide number that a short one is, without making a NaN quiet.
static uint64_t widened(uint32_t bits, int from, int to) {
    if (!is_nan(bits, from)) return convert(bits, from, to, NEAREST).bits;
    return (bits & SIGN ? sign_of(to) : 0) | infinity(to) | (uint64_t)(bits & ((1U << from) - 1)) << (to - from);
}

static void check_near(const Case *c, Direction direction, uint32_t bits) {
    const uint64_t own = widened(bits, c->to, c->from), half_unit = UINT64_C(1) << (c->from - c->to - 1);
    const uint32_t magnitude = bits & ~(uint32_t)SIGN;
    uint64_t tie = own + half_unit;
    if (magnitude == 0) tie = widened(bits + 1, c->to, c->from) - (UINT64_C(1) << c->from);
    if (magnitude == 0 && c->to == 7 && c->from == 23) tie = own + half_unit;
    if (magnitude && magnitude < 1U << c->to) tie = own + (widened(bits + 1, c->to, c->from) - own) / 2;
    const uint64_t all = sign_of(c->from) * 2 - 1, scattered = bits * UINT64_C(0x9E3779B97F4A7C15);
    uint64_t inputs[2 * LANES] = {own, own + 1, own - 1, tie, tie + 1, tie - 1, tie + 2, scattered};
    for (int i = 0; i < LANES; i++) inputs[i + LANES] = inputs[i] &= all;
    for (int i = 0; i < (c->is_strict ? LANES : 1); i++) check(c, direction, inputs + i);
}

// All but the plain conversions take a sample, which has the ends of each kind of number.
static bool is_sampled(const Case *c, uint32_t bits) {
    if (!c->is_strict && c->direction == NEAREST) return true;
    const uint32_t magnitude = bits & ~(uint32_t)SIGN, unit = 1U << (c->from < c->to ? c->from : c->to);
    const uint32_t top = SIGN - unit;
    return bits % 251 == 0 || magnitude < 3 || magnitude - (unit - 2) < 4 || magnitude - (top - 2) < 5;
}

static void check_case(const Case *c, Direction direction) {
    for (uint32_t bits = 0; bits <= UINT16_MAX; bits++) {
        if (!is_sampled(c, bits)) continue;
        uint64_t run[LANES];
        for (uint32_t i = 0; i < LANES; i++) run[i] = (uint16_t)(bits + i);
        if (c->from > c->to)
            check_near(c, direction, bits);
        else if (c->is_strict || bits % LANES == 0)
            check(c, direction, run);
    }
}

int main(void) {
    for (const Case *c = cases; c->name; c++) {
        const bool is_plain = c->direction == NEAREST && !c->is_strict;
        for (Direction mode = NEAREST; mode < (is_plain ? 1 : DIRECTIONS); mode++) {
            fesetround(modes[mode]);
            check_case(c, c->direction == DIRECTIONS ? mode : (Direction)c->direction);
        }
    }
    printf("%ld wrong of %ld\n", wrong, checked);
    return 0;
}
