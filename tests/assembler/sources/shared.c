// What means the same on every target: ties, labels, directives, sections and symbols.
#include "check.h"

#if defined __x86_64__
#define ADD(to, from) "add " from ", " to "\n"
#define MOVE(to, from) "mov " from ", " to "\n"
#define JUMP "jmp "
#define SKIP_IF_ZERO(x, label) "test " x ", " x "; jz " label "\n"
#define RETURN_SUM "lea (%rdi,%rsi), %rax; ret\n"
#elif defined __powerpc64__
#define ADD(to, from) "add " to "," to "," from "\n"
#define MOVE(to, from) "mr " to "," from "\n"
#define JUMP "b "
#define SKIP_IF_ZERO(x, label) "cmpdi " x ",0; beq " label "\n"
#define RETURN_SUM "add 3,3,4; blr\n"
#else
#define ADD(to, from) "add " to ", " to ", " from "\n"
#define MOVE(to, from) "mov " to ", " from "\n"
#define JUMP "b "
#define SKIP_IF_ZERO(x, label) "cmp " x ", #0; beq " label "\n"
#ifdef __arm__
#define RETURN_SUM "add r0, r0, r1; bx lr\n"
#else
#define RETURN_SUM "add x0, x0, x1; ret\n"
#endif
#endif

#ifdef __powerpc64__
#define FLAGS "cr0"
#else
#define FLAGS "cc"
#endif

__asm__(".pushsection .rodata\n .balign 4\n .globl table\n .type table, %object\n"
        "table: .set step, 0\n .rept 4\n .long step * step + (1 << 4)\n .set step, step + 1\n .endr\n"
        " .macro pair first, second=7\n .short \\first, \\second\n .endm\n pair 1, 2\n pair 3\n"
        " .irp n, 5, 6\n .if \\n > 5\n .byte \\n\n .else\n .byte -\\n\n .endif\n .endr\n"
        " .asciz \"a\\n\\101\"\n .uleb128 300\n"
        " .altmacro\n .macro spell x\n .asciz \"\\x\"\n .endm\n spell %(6 * 7)\n .noaltmacro\n .size table, . - "
        "table\n .popsection\n");
extern const struct {
    uint32_t squares[4];
    uint16_t pairs[4];
    int8_t bytes[2];
    char text[4];
    uint8_t varying[2];
    char answer[3];
} table;

#if _CALL_ELF != 1
__asm__(".text\n .p2align 4\n .globl sum\n .type sum, %function\nsum: .cfi_startproc\n" RETURN_SUM ".cfi_endproc\n"
        ".size sum, . - sum\n .weak other_sum\n .set other_sum, sum\n");
long sum(long, long), other_sum(long, long);
#endif

static void data(void) {
    CHECK(table.squares[0] == 16 && table.squares[3] == 25 && table.pairs[1] == 2 && table.pairs[3] == 7);
    CHECK(table.bytes[0] == -5 && table.bytes[1] == 6 && !strcmp(table.text, "a\nA"));
    CHECK(table.varying[0] == 0xAC && table.varying[1] == 2 && !strcmp(table.answer, "42"));
#if _CALL_ELF != 1
    CHECK(sum(3, 4) == 7 && other_sum(5, 6) == 11);
#endif
}

static void ties(void) {
    const long a = HIDDEN(3), b = HIDDEN(4);
    long x, y;
    __asm__(ADD("%0", "%2") : "=r"(x) : "0"(a), "r"(b));
    CHECK(x == 7 && a == 3);
    __asm__(MOVE("%0", "%1") ADD("%0", "%2") ADD("%0", "%1") : "=&r"(x) : "r"(HIDDEN(5)), "r"(HIDDEN(6)));
    CHECK(x == 16);
    __asm__(ADD("%0", "%1") ADD("%1", "%0") : "=r"(x), "=r"(y) : "0"(a), "1"(a));
    CHECK(x == 6 && y == 9);
    x = a;
    __asm__(ADD("%[sum]", "%[step]") ADD("%[sum]", "%[step]") : [sum] "+&r"(x) : [step] "r"(a));
    CHECK(x == 9);
    for (long i = 0; i < HIDDEN(10); i++) __asm__(ADD("%0", "%1") : "+r"(x) : "r"(i));
    CHECK(x == 54);
}

static inline __attribute__((always_inline)) long add_unless_zero(long x, long condition) {
    __asm__(SKIP_IF_ZERO("%1", ".Lskip%=") ADD("%0", "%1") ".Lskip%=:" : "+r"(x) : "r"(condition) : FLAGS);
    return x;
}

static void labels(void) {
    long x = HIDDEN(1);
    CHECK(add_unless_zero(x, HIDDEN(0)) == 1 && add_unless_zero(x, HIDDEN(2)) == 3);
    __asm__(JUMP "2f\n1:" ADD("%0", "%0") JUMP "1f\n .fill 100, 4, 0\n2:" JUMP "1b\n .p2align 6\n1:" : "+r"(x));
    CHECK(x == 2);
    __asm__(JUMP "1f\n .subsection 1\n1:" ADD("%0", "%0") JUMP "2f\n .previous\n2:" : "+r"(x));
    CHECK(x == 4);
    // The compiler's own branches and constants must reach across it.
    double real = 0.1;
    for (long i = 0; i < HIDDEN(3); i++) {
        real += 1.7;
        if (i & 1) __asm__ volatile(JUMP "1f\n .space 70000\n1:");
    }
    CHECK(real > 5.19 && real < 5.21);
}

// As a kernel or a tracer lists places in its code.
static void sections(void) {
    extern const int32_t first_place[], places_end[];
    __asm__ volatile("1: nop\n .pushsection .places, \"a\"\n .balign 4\n .globl first_place, places_end\n"
                     "first_place: .long 1b - ., %c0\nplaces_end:\n .popsection"
                     :
                     : "i"(42));
    const uintptr_t place = (uintptr_t)first_place + (uintptr_t)first_place[0];
    CHECK(places_end - first_place == 2 && first_place[1] == 42);
    CHECK(*(const uint8_t *)place == 0x90 || place % 4 == 0);
}

int main(void) {
    data();
    ties();
    labels();
    sections();
    puts("done");
}
