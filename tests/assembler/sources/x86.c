// x86's constraints, modifiers and dialects.
#include "check.h"

#include <cpuid.h>

long counter = 5, numbers[4] = {1, 2, 3, 4};
APART long twice(long x) { return 2 * x; }

static void integers(void) {
    uint64_t low, high, carry = 0, x = (uint64_t)HIDDEN(-1);
    __asm__("mulq %3" : "=a"(low), "=d"(high) : "%0"(x), "rm"(x) : "cc");
    CHECK(low == 1 && high == x - 1);
    __asm__("addq %3, %0; adcq %4, %1; adcq $0, %2" : "+&r"(low), "+&r"(high), "+r"(carry) : "g"(x), "re"(1L) : "cc");
    CHECK(low == 0 && high == 0 && carry == 1);
    __asm__("divq %4" : "=a"(low), "=d"(high) : "a"(7L), "d"(1L), "r"(HIDDEN(2)));
    CHECK(low == (1UL << 63) + 3 && high == 1);
    uint32_t word = (uint32_t)HIDDEN(0x11223344);
    __asm__("xchgb %b0, %h0; rolw %1, %w0" : "+Q"(word) : "cI"((char)4));
    CHECK(word == 0x11224334);
    __asm__("rol{l %b1, %0| %0, %b1}" : "+r"(word) : "cI"((char)HIDDEN(8)));
    CHECK(word == 0x22433411);
    register long ninth __asm__("r9") = HIDDEN(9), result __asm__("r10");
    __asm__("lea 1(%%r9), %%r10" : "=r"(result) : "r"(ninth));
    CHECK(result == 10);
    __asm__("mov %1, %0; add $%n2, %0" : "=r,r"(low) : "i,r"(HIDDEN(50)), "n,n"(8));
    CHECK(low == 42);
    __asm__("syscall" : "=a"(low) : "0"(3L), "D"(-1L) : "rcx", "r11", "memory");
    CHECK((long)low == -9);
    unsigned a, b, c, d;
    CHECK(__get_cpuid(1, &a, &b, &c, &d) && d & bit_SSE2);
}

static void flags(void) {
    _Bool is_carried, is_zero;
    int is_less;
    uint64_t x = (uint64_t)HIDDEN(-1);
    __asm__("add $1, %0" : "+r"(x), "=@ccc"(is_carried), "=@ccz"(is_zero), "=@ccl"(is_less));
    CHECK(!x && is_carried && is_zero && is_less == 0);
    long expected = 5;
    __asm__("lock; cmpxchgq %3, %1" : "=@ccz"(is_zero), "+m"(counter), "+a"(expected) : "r"(6L));
    CHECK(is_zero && counter == 6);
}

static void memory(void) {
    long local[4] = {0}, x, *from = numbers, *to = local, count = 4;
    __asm__ volatile("rep movsq" : "+S"(from), "+D"(to), "+c"(count) : : "memory");
    CHECK(local[3] == 4 && to == local + 4);
    __asm__("mov %H1, %0; add %2, %0; incq %3"
            : "=&r"(x)
            : "o"(numbers), "m"(local[HIDDEN(2)]), "m"(local[0])
            : "memory");
    CHECK(x == 5 && local[0] == 2);
    __asm__("lea %a1, %0" : "=r"(to) : "p"(local + 1));
    CHECK(to == local + 1);
    __asm__("mov numbers+8(%%rip), %0; push %0; pop %0" : "=r"(x));
    CHECK(x == 2);
    __asm__("mov %%fs:0, %0" : "=r"(x));
    CHECK((void *)x == __builtin_thread_pointer());
    x = HIDDEN(21);
    __asm__("mov %0, %%rdi; call %P1" : "+a"(x) : "X"(twice) : "rdi", "rsi", "rdx", "rcx", "r8", "r9", "r10", "r11");
    CHECK(x == 42);
}

static void floats(void) {
    Ints v = {1, 2, 3, (int)HIDDEN(4)};
    __asm__("pshufd %2, %0, %0; paddd %1, %0" : "+x"(v) : "xm"((Ints){10, 20, 30, 40}), "i"(0x1B));
    CHECK(v[0] == 14 && v[3] == 41);
    double real = (double)HIDDEN(16), other;
    __asm__("sqrtsd %1, %0" : "=x"(real) : "x"(real));
    __asm__("fsqrt" : "=t"(other) : "0"(real));
    CHECK(other == 2);
    long double wide = HIDDEN(3), sine, cosine;
    __asm__("fscale" : "+t"(wide) : "u"(2.0L));
    __asm__("fsincos" : "=t"(cosine), "=u"(sine) : "0"(0.0L));
    CHECK(wide == 12 && cosine == 1 && sine == 0);
    int whole;
    for (int i = 0; i < 20; i++) __asm__ volatile("fistpl %0" : "=m"(whole) : "t"(wide) : "st");
    CHECK(whole == 12);
}

static void clobbers(void) {
#define SPOIL(name) "mov $-1, %%" name ";"
    ACROSS(SPOIL("rax") SPOIL("rbx") SPOIL("rcx") SPOIL("rdx") SPOIL("rsi") SPOIL("rdi") SPOIL("r8") SPOIL("r12")
               SPOIL("r15") "pcmpeqd %%xmm0, %%xmm0; pcmpeqd %%xmm3, %%xmm3" : : : "rax",
           "ebx", "cx", "dl", "rsi", "rdi", "r8", "r12", "r15", "xmm0", "xmm3");
}

#ifdef __AVX512BW__
typedef int32_t Wide __attribute__((vector_size(64)));

static void masks(void) {
    Wide v = (Wide){0} + (int)HIDDEN(1);
    const int step = 5;
    uint16_t equal;
    uint64_t bits;
    __asm__("vpaddd %2%{1to16%}, %0, %0%{%1%}" : "+v"(v) : "Yk"((uint16_t)HIDDEN(0x8002)), "m"(step));
    CHECK(v[0] == 1 && v[1] == 6 && v[15] == 6);
    __asm__("vpbroadcastd %2, %%zmm20; vpcmpeqd %%zmm20, %1, %%k2; knotw %%k2, %0"
            : "=k"(equal)
            : "v"(v), "r"(1)
            : "zmm20", "k2");
    __asm__("knotq %1, %0" : "=k"(bits) : "k"(HIDDEN(1L << 40)));
    CHECK(equal == 0x8002 && bits == ~(1UL << 40));
    __asm__("vcvtsd2si %{ru-sae%}, %1, %0" : "=r"(bits) : "v"(HIDDEN(2) + 0.1));
    CHECK(bits == 3);
}
#endif

int main(void) {
    integers();
    flags();
    memory();
    floats();
    clobbers();
#ifdef __AVX512BW__
    masks();
#endif
    puts("done");
}
