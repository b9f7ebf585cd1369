// Shapes that the passes over scalar code look for: early ways out, equal tails, variables that live round loops on
// the stack, calls before a shared return, costly choices and switches on bytes.
#include <stdint.h>
#include <stdio.h>
#include <unwind.h>

#define APART __attribute__((noinline))
#define TIMES8(f, n) f(n##0) f(n##1) f(n##2) f(n##3) f(n##4) f(n##5) f(n##6) f(n##7)
#define TIMES24(f) TIMES8(f, 1) TIMES8(f, 2) TIMES8(f, 3)

static uint32_t state = 1, sum;

APART static uint32_t next(void) { return (state = state * 1103515245 + 12345) >> 16; }
APART static uint32_t see(uint32_t x) { return sum = sum * 31 + x; }
APART __attribute__((cold)) static void complain(uint32_t x) { sum ^= x; }

static _Unwind_Reason_Code count_frame(struct _Unwind_Context *context, void *count) {
    ++*(int *)count;
    return _URC_NO_REASON;
}

APART int depth(void) {
    int count = 0;
    _Unwind_Backtrace(count_frame, &count);
    return count;
}

APART uint32_t leaves_early(const uint32_t *p, uint32_t n, uint32_t m) {
    if (!p) return m;
    if (*p & 1) return n + 1;
    if (n > 50000) return see(m);
    const uint32_t first = see(n);
    return first + see(m + *p) + n + m;
}

APART int unwinds_after_leaving_early(int n) {
    if (n < 0) return n;
    const int frames = n ? unwinds_after_leaving_early(n - 1) : depth();
    see(n);
    return frames;
}

APART uint32_t ends_alike(uint32_t kind, uint32_t x, uint32_t *out) {
    switch ((uint8_t)kind) {
    case 0: out[1] = see(x), out[0] = see(7) + x; break;
    case 127: out[2] = next(), out[0] = see(7) + x; break;
    case 128: out[3] = x, out[0] = see(7) + x; break;
    case 129: return see(x + 1);
    case 130: complain(x); return 1;
    case 131: return 1;
    case 255: out[0] = see(8) + x; break;
    default: return next();
    }
    return out[1] ^ out[2] ^ out[3];
}

// Some cases exchange variables, or keep an old value beside the new, so that not all of them can share a slot.
APART void many_variables(void) {
#define DECLARE(n) uint32_t v##n = n;
#define SET(n)                                                                                                         \
    case n: v##n = next(); break;
#define SEE(n) see(v##n);
    TIMES24(DECLARE)
    double scale = 1;
    for (int round = 0; round < 300; round++) {
        const uint32_t old = v10, choice = next() % 44;
        if (choice < 4) {
            for (uint32_t inner; (inner = next() % 40) > 2;) switch (inner) {
                    TIMES8(SET, 2)
                }
            continue;
        }
        switch (choice) {
            TIMES24(SET)
        case 4: v10 = v11, v11 = old; break;
        case 5: v12 = v13, v13 = v14, v14 = see(v12); break;
        case 6: scale = scale * 0.5 + next(); break;
        }
        if (next() & 1) v37 += old;
    }
    TIMES24(SEE)
    see((uint32_t)scale);
}

APART double choose(int wanted, double x, double y, int n) {
    const double quotient = x / y, converted = n;
    return (wanted & 1 ? quotient : x) + (wanted & 2 ? converted : y);
}

int main(void) {
    uint32_t out[4] = {0};
    for (uint32_t i = 0; i < 600; i++) {
        const uint32_t word = next(), n = next();
        see(leaves_early(i % 5 ? &word : NULL, n, i));
        see(ends_alike(i, n, out));
        see((uint32_t)choose(i, n, word + 1, word));
    }
    printf("%u\n", sum);
    many_variables();
    printf("%u %d\n", sum, unwinds_after_leaving_early(5) - unwinds_after_leaving_early(0));
}
