// Checks each control register of control_registers.ll against the C library's view, and against real arithmetic.
#include <assert.h>
#include <fenv.h>
#include <float.h>
#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define DECLARE(name)                                                                                                  \
    uint32_t get_##name(void);                                                                                         \
    void set_##name(uint32_t)
DECLARE(rounding);
DECLARE(mxcsr);
DECLARE(fpcr);
DECLARE(fpsr);
DECLARE(arm_fpscr);
DECLARE(power_fpscr);
void change_fpscr_by_parts(uint32_t *out);
void divide_in_three_modes(float *out, float x, float y, bool stores);
void divide_in_every_mode(float *out, float x, float y);

typedef struct {
    uint32_t (*get)(void);
    void (*set)(uint32_t);
    uint32_t directions[4]; // toward zero, to nearest, up, down
    uint32_t flags[5];      // invalid, division by zero, overflow, underflow, inexact
    uint32_t flush, foreign_mode;
} Register;

static const Register registers[] = {
    {get_rounding, set_rounding, {0, 1, 2, 3}, {0}, 0, 4},
    {get_mxcsr, set_mxcsr, {0x6000, 0, 0x4000, 0x2000}, {1, 4, 8, 16, 32}, 0x8040, 0x200},
    {get_fpcr, set_fpcr, {3 << 22, 0, 1 << 22, 2 << 22}, {0}, 1 << 24, 1 << 25},
    {get_fpsr, set_fpsr, {0}, {1, 2, 4, 8, 16}, 0, 0},
    {get_arm_fpscr, set_arm_fpscr, {3 << 22, 0, 1 << 22, 2 << 22}, {1, 2, 4, 8, 16}, 1 << 24, 1 << 25},
    {get_power_fpscr, set_power_fpscr, {1, 0, 2, 3}, {0x21F80700, 1 << 26, 1 << 28, 1 << 27, 1 << 25}, 0, 0x10},
};

#if defined __x86_64__
static const Register *const own = &registers[1];
#elif defined __aarch64__
static const Register *const own = &registers[2];
#elif defined __arm__
static const Register *const own = &registers[4];
#else
static const Register *const own = &registers[5];
#endif

static const float above = 0x1.555556p-2F, below = 0x1.555554p-2F;
static volatile float zero = 0, one = 1, three = 3, tiny = FLT_MIN, huge = FLT_MAX, result;

static void change(const Register *r, uint32_t mask, uint32_t bits) { r->set((r->get() & ~mask) | bits); }

static bool flushes(void) {
    result = tiny / three;
    uint32_t bits;
    memcpy(&bits, &(float){result}, sizeof bits);
    return !bits;
}

static bool traps(const Register *r, uint32_t flipped) {
    if (!fork()) {
        signal(SIGILL, _exit);
        signal(SIGTRAP, _exit);
        r->set(r->get() ^ flipped);
        _exit(0);
    }
    int status = 0;
    wait(&status);
    return WEXITSTATUS(status) != 0;
}

static void check_directions(const Register *r) {
    static const int modes[] = {FE_TOWARDZERO, FE_TONEAREST, FE_UPWARD, FE_DOWNWARD};
    const uint32_t mask = r->directions[0] | r->directions[2] | r->directions[3];
    for (int i = 0; mask && i < 4; i++) {
        change(r, mask, r->directions[i]);
        assert(one / three == (i == 1 || i == 2 ? above : below));
        assert(-one / three == (i == 1 || i == 3 ? -above : -below));
        assert(fegetround() == modes[i] || r == own);
        fesetround(modes[3 - i]);
        assert((r->get() & mask) == r->directions[3 - i]);
    }
}

static void check_flags(const Register *r) {
    static const int flags[] = {FE_INVALID, FE_DIVBYZERO, FE_OVERFLOW, FE_UNDERFLOW, FE_INEXACT};
    volatile float *const operands[][2] = {
        {&zero, &zero}, {&one, &zero}, {&huge, &tiny}, {&tiny, &huge}, {&one, &three}};
    for (int i = 0; r->flags[0] && i < 5; i++) {
        feclearexcept(FE_ALL_EXCEPT);
        assert(!(r->get() & r->flags[i]));
        result = *operands[i][0] / *operands[i][1];
        assert(r->get() & r->flags[i]);
        change(r, r->flags[i], 0);
        assert(!fetestexcept(flags[i]));
        feclearexcept(FE_ALL_EXCEPT);
        change(r, 0, r->flags[i]);
        assert(fetestexcept(FE_ALL_EXCEPT) == flags[i]);
    }
}

static void check_flushing(const Register *r) {
    if (!r->flush) return;
    if (!own->flush) {
        assert(traps(r, r->flush));
        return;
    }
    change(r, 0, r->flush);
    assert(flushes() && (r->get() & r->flush) == r->flush);
    change(r, r->flush, 0);
    assert(!flushes() && !(r->get() & r->flush));
}

// MXCSR's two bits are set and cleared one at a time, in either order.
static void check_each_flush_bit(const Register *r, uint32_t first, uint32_t second) {
    const uint32_t states[] = {first, first | second, second, 0, first, 0};
    for (int i = 0; own->flush && i < 6; i++) {
        r->set(r->get() ^ states[i] ^ (i ? states[i - 1] : 0));
        assert((r->get() & r->flush) == states[i]);
        assert(states[i] == 0x40 || flushes() == (states[i] != 0));
    }
}

int main(void) {
    for (const Register *r = registers; r < registers + sizeof registers / sizeof *r; r++) {
        check_directions(r);
        fesetenv(FE_DFL_ENV);
        check_flags(r);
        check_flushing(r);
        assert(r == own || traps(r, r->foreign_mode) == (r->foreign_mode != 0));
    }
    check_each_flush_bit(&registers[1], 0x8000, 0x40);
    check_each_flush_bit(&registers[1], 0x40, 0x8000);

    uint32_t states[5];
    fesetenv(FE_DFL_ENV);
    change_fpscr_by_parts(states);
    assert(!memcmp(states, (uint32_t[]){2, 0x10000003, 0x10000001, 1, 0}, sizeof states));

    float quotients[4];
    divide_in_three_modes(quotients, one, three, true);
    assert(!memcmp(quotients, (float[]){above, below, below, above}, sizeof quotients));
    divide_in_every_mode(quotients, one, three);
    assert(!memcmp(quotients, (float[]){below, above, above, below}, sizeof quotients));
    puts("right");
}
