// ARMv7's constraints and modifiers.
#include "check.h"

long numbers[4] = {1, 2, 3, 4};
APART long twice(long x) { return 2 * x; }

static void integers(void) {
    uint64_t wide;
    uint32_t x = (uint32_t)HIDDEN(-1);
    __asm__("umull %Q0, %R0, %1, %1" : "=&r"(wide) : "r"(x));
    CHECK(wide == 0xFFFFFFFE00000001);
    __asm__("adds %0, %0, %1; it cs; movcs %0, %2; orr %0, %0, %0, lsl %3"
            : "+r"(x)
            : "rI"(1), "I"(0xF0), "M"(8)
            : "cc");
    CHECK(x == 0xF0F0);
    register long number __asm__("r7") = 6, first __asm__("r0") = HIDDEN(-1);
    __asm__ volatile("svc 0" : "+r"(first) : "r"(number) : "memory");
    CHECK(first == -9);
    __asm__("mrc p15, 0, %0, c13, c0, 3" : "=r"(x));
    CHECK((void *)x == __builtin_thread_pointer());
    __asm__("ldr %0, =0x12345678; b 1f; .ltorg; 1:" : "=r"(x));
    CHECK(x == 0x12345678);
}

static void memory(void) {
    uint64_t x, local = 0xFFFFFFFF;
    long word;
    __asm__("1: ldrexd %0, %H0, %2; adds %Q0, %Q0, #1; adc %R0, %R0, #0; strexd %1, %0, %H0, %2; teq %1, #0; bne 1b"
            : "=&r"(x), "=&r"(word), "+Q"(local)
            :
            : "cc");
    CHECK(local == 1ULL << 32);
    __asm__("movw %0, :lower16:numbers - (1f + 8); movt %0, :upper16:numbers - (1f + 8); 1: ldr %0, [pc, %0]"
            : "=r"(word));
    CHECK(word == 1);
    __asm__("adr %0, 1f; ldr %0, [%0]; b 2f; 1: .word 77; 2: str %0, %1" : "=&r"(word), "=m"(numbers[HIDDEN(1)]));
    CHECK(numbers[1] == 77);
    __asm__("mov r0, #21; bl twice; mov %0, r0" : "=r"(word) : : "r0", "r1", "r2", "r3", "ip", "lr");
    CHECK(word == 42);
}

static void floats(void) {
    Ints v = {1, 2, 3, (int)HIDDEN(4)};
    float single;
    double real = (double)HIDDEN(16);
    __asm__("vadd.i32 %q0, %q0, %q0; vswp %e0, %f0" : "+w"(v));
    __asm__("vsqrt.f64 %P1, %P1; vcvt.f32.f64 %0, %P1" : "=t"(single), "+w"(real));
    CHECK(v[1] == 8 && single == 4 && real == 4);
}

static void clobbers(void) {
    ACROSS("mov r0, #0; mov r4, #0; mov r5, #0; mov lr, #0; vmov.i8 q4, #0; vmov s1, r0; vmov.i8 d16, #0" : : : "r0",
           "r4", "r5", "lr", "q4", "s1", "d16");
}

// Calls its argument from a frame that only its directives describe.
__asm__(".text\n .globl through\n .type through, %function\nthrough: .fnstart\n"
        ".save {r4, fp, lr}\n push {r4, fp, lr}\n .setfp fp, sp, #4\n add fp, sp, #4\n .vsave {d8}\n vpush {d8}\n"
        ".pad #604\n sub sp, sp, #604\n blx r0\n add sp, sp, #604\n vpop {d8}\n pop {r4, fp, pc}\n .fnend\n");
int through(int (*callee)(void)), backtrace(void **, int);

APART static int depth(void) {
    void *frames[32];
    return backtrace(frames, 32);
}

int main(void) {
    integers();
    memory();
    floats();
    clobbers();
    CHECK(through(depth) == depth() + 1);
    puts("done");
}
