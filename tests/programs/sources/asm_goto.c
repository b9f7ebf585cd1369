// `asm goto` with outputs, under register pressure, in a loop, and with its labels in a table.
#include <stdio.h>

#if defined(__x86_64__)
#define STEP "dec %0"
#define IF_ZERO(value, label) "test " value ", " value "\n jz " label
#define JUMP "jmp"
#elif defined(__powerpc64__)
#define STEP "addi %0, %0, -1"
#define IF_ZERO(value, label) "cmpdi " value ", 0\n beq " label
#define JUMP "b"
#else
#define STEP "sub %0, %0, #1"
#define IF_ZERO(value, label) "cmp " value ", #0\n beq " label
#define JUMP "b"
#endif

#ifdef __powerpc64__
#define COUNTER "+b"
#else
#define COUNTER "+r"
#endif

__attribute__((noinline)) static long mix(long x) { return x * 3 % 1001; }

__attribute__((noinline)) static long count_down(long n, long stop) {
    long a = 1, b = 2, c = 3, d = 4, e = 5, f = 6, g = 7;
    for (;;) {
        __asm__ goto(STEP "\n" IF_ZERO("%0", "%l[done]") "\n" IF_ZERO("%1", "%l[stopped]") "\n" IF_ZERO("%2", "%l[odd]")
                     : COUNTER(n)
                     : "r"(n - stop), "r"(n & 1)
                     : "cc"
                     : done, stopped, odd);
        a += mix(b + n), b ^= c, c += d, d += e ^ n, e += f, f ^= g, g += a;
        continue;
    odd:
        a -= n, g ^= mix(n);
    }
stopped:
    return -(a + b + c + d + e + f + g) - 1000 * n;
done:
    return a ^ b ^ c ^ d ^ e ^ f ^ g ^ n;
}

extern void *__start_places[], *__stop_places[];

static inline __attribute__((always_inline)) int is_enabled(int starts_enabled) {
    if (starts_enabled)
        __asm__ goto(JUMP " %l0" : : : : enabled);
    else
        __asm__ goto("nop\n.pushsection places, \"aw\"\n.balign 8\n.quad 0\n.long %l0 - ., 0\n.popsection"
                     :
                     :
                     :
                     : enabled);
    return 0;
enabled:
    return 1;
}

int main(void) {
    printf("%ld %ld %ld\n", count_down(1, 9), count_down(20, 99), count_down(20, 7));
    printf("%d %d %d\n", is_enabled(0), is_enabled(1), is_enabled(0));
    printf("%d\n", (int)((char *)__stop_places - (char *)__start_places));
    __asm__ goto("" : : : : end);
    puts("fell through");
end:
    return 0;
}
