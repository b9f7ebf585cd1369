// Uses one of the things that on-bochs provides, chosen by its first argument.
#define _GNU_SOURCE
#include <immintrin.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { PAGE_BYTES = 4096, LANES = 16 };

static void copy(FILE *from) {
    static char piece[1 << 16];
    for (size_t bytes; (bytes = fread(piece, 1, sizeof piece, from));) fwrite(piece, 1, bytes, stdout);
}

static void allow_writing(int number, siginfo_t *information, void *context) {
    (void)number, (void)context;
    __asm__ volatile("vpxord %%zmm20, %%zmm20, %%zmm20" : : : "xmm20");
    mprotect(information->si_addr, PAGE_BYTES, PROT_READ | PROT_WRITE);
}

// The store faults and is tried again, after a handler that has cleared its register.
static void store_after_fault(void) {
    sigaction(SIGSEGV, &(struct sigaction){.sa_sigaction = allow_writing, .sa_flags = SA_SIGINFO}, NULL);
    int (*lanes)[LANES] = mmap(NULL, PAGE_BYTES, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    __asm__ volatile("vpbroadcastd %1, %%zmm20; vmovdqu32 %%zmm20, %0" : "=m"(*lanes) : "r"(7) : "xmm20");
    printf("%d\n", _mm512_reduce_add_epi32(_mm512_loadu_si512(lanes)));
}

static int recurse(volatile int depth) { return depth < 0 ? 0 : recurse(depth + 1) + depth; }

int main(int count, char **arguments) {
    const char *what = arguments[1];
    volatile int zero = 0;
    if (!strcmp(what, "copy")) copy(count > 2 ? fopen(arguments[2], "rb") : stdin);
    if (!strcmp(what, "complain")) return fputs(arguments[2], stderr), count;
    if (!strcmp(what, "resume")) store_after_fault();
    if (!strcmp(what, "divide")) return count / zero;
    if (!strcmp(what, "trap")) __builtin_trap();
    if (!strcmp(what, "abort")) abort();
    if (!strcmp(what, "overflow")) return recurse(0);
    if (!strcmp(what, "hang"))
        for (alarm(1); !zero;) {
        }
    return 0;
}
