// POWER's constraints and modifiers.
#include "check.h"

long numbers[4] = {1, 2, 3, 4};

static void integers(void) {
    uint64_t low, high, x = (uint64_t)HIDDEN(-1);
    __asm__("mulld %0,%2,%2; mulhdu %1,%2,%2" : "=&r"(low), "=r"(high) : "r"(x));
    __asm__("add%I2c %0,%0,%2; addze %1,%1" : "+&r"(low), "+r"(high) : "rI"(-1L) : "xer");
    CHECK(low == 0 && high == x);
    register long number __asm__("r0") = 6, first __asm__("r3") = HIDDEN(-1);
    __asm__ volatile("sc"
                     : "+r"(first), "+r"(number)
                     :
                     : "r4", "r5", "r6", "r7", "r8", "r9", "r10", "r11", "r12", "cr0", "ctr", "memory");
    CHECK(first == 9);
    for (long i = 0; i < HIDDEN(5); i++) __asm__("mtctr %1; 1: addi %0,%0,1; bdnz 1b" : "+b"(low) : "r"(3L) : "ctr");
    CHECK(low == 15);
    __asm__("lis %0,0x12345678@ha; addi %0,%0,0x12345678@l" : "=b"(x));
    CHECK(x == 0x12345678);
}

static void memory(void) {
    long x, local = 7;
    __asm__("1: ldarx %0,%y1; addi %0,%0,1; stdcx. %0,%y1; bne- 1b" : "=&b"(x), "+Z"(local) : : "cr0");
    CHECK(local == 8);
    __asm__("std%U0%X0 %1,%0" : "=m"(numbers[HIDDEN(1)]) : "r"(9L));
    __asm__("addis %0,2,numbers+8@toc@ha; ld %0,numbers+8@toc@l(%0)" : "=b"(x) : : "memory");
    CHECK(x == 9);
}

static void floats(void) {
    Ints v = {1, 2, 3, (int)HIDDEN(4)}, copy;
    double real = (double)HIDDEN(16);
    __asm__("vadduwm %0,%0,%0" : "+v"(v));
    __asm__("xxlor %x0,%x1,%x1" : "=wa"(copy) : "wa"(v));
    __asm__("fsqrt %0,%0; xsadddp %x0,%x0,%x0" : "+d"(real));
    CHECK(copy[0] == 2 && copy[3] == 8 && real == 8);
}

static void clobbers(void) {
    ACROSS(
        "li 0,0; li 3,0; li 14,0; li 30,0; mtlr 0; xxlxor 1,1,1; xxlxor 31,31,31; vxor 20,20,20; cmpdi 2,3,0" : : : "r"
                                                                                                                    "0",
        "r3", "r14", "r30", "lr", "f1", "f31", "v20", "cr2");
}

int main(void) {
    integers();
    memory();
    floats();
    clobbers();
    puts("done");
}
