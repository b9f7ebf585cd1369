// AArch64's constraints and modifiers.
#include "check.h"

long numbers[4] = {1, 2, 3, 4};
APART long twice(long x) { return 2 * x; }

static void integers(void) {
    uint64_t low, high, x = (uint64_t)HIDDEN(-1);
    __asm__("mul %0, %2, %2; umulh %1, %2, %2" : "=&r"(low), "=r"(high) : "r"(x));
    CHECK(low == 1 && high == x - 1);
    uint32_t word = (uint32_t)HIDDEN(1);
    __asm__("rbit %w0, %w0; orr %w0, %w0, %1; add %w0, %w0, %2; add %w0, %w0, %w3"
            : "+r"(word)
            : "K"(0xF0), "I"(5), "rZ"(0));
    CHECK(word == 0x800000F5);
    int is_carried;
    __asm__("adds %0, %0, #1" : "+r"(x), "=@cccs"(is_carried));
    CHECK(!x && is_carried == 1);
    register long number __asm__("x8") = 57, first __asm__("x0") = HIDDEN(-1);
    __asm__ volatile("svc 0" : "+r"(first) : "r"(number) : "memory");
    CHECK(first == -9);
    __asm__("mrs %0, tpidr_el0" : "=r"(x));
    CHECK((void *)x == __builtin_thread_pointer());
    __asm__("ldr %0, =0x123456789ABC" : "=r"(x));
    CHECK(x == 0x123456789ABC);
}

static void memory(void) {
    long x, local = 7;
    int failed;
    __asm__("1: ldaxr %0, %2; add %0, %0, #1; stlxr %w1, %0, %2; cbnz %w1, 1b" : "=&r"(x), "=&r"(failed), "+Q"(local));
    CHECK(local == 8);
    __asm__("adrp %0, %1; ldr %0, [%0, :lo12:%1]; prfm pldl1keep, %a2" : "=&r"(x) : "S"(numbers + 2), "p"(&local));
    CHECK(x == 3);
    __asm__("str %1, %0" : "=m"(numbers[HIDDEN(1)]) : "r"(9L));
    CHECK(numbers[1] == 9);
    __asm__("mov x0, #21; bl twice; mov %0, x0" : "=r"(x) : : "x0", "x1", "x8", "x16", "x17", "lr");
    CHECK(x == 42);
}

static void floats(void) {
    Ints v = {1, 2, 3, (int)HIDDEN(4)};
    float single;
    double real = (double)HIDDEN(16);
    __asm__("mul %0.4s, %0.4s, %1.s[1]" : "+w"(v) : "x"(v));
    __asm__("fsqrt %d1, %d1; fcvt %s0, %d1" : "=w"(single), "+w"(real));
    CHECK(v[3] == 8 && single == 4 && real == 4);
}

static void clobbers(void) {
    ACROSS(
        "mov x0, -1; mov x9, -1; mov x19, -1; mov x20, -1; mov x30, -1; movi d0, 0; movi d8, 0; movi d9, 0" : : : "x0",
        "w9", "x19", "x20", "x30", "v0", "d8", "v9");
}

int main(void) {
    integers();
    memory();
    floats();
    clobbers();
    puts("done");
}
