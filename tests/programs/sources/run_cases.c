// Runs the cases that ir_signatures.py generates. Prints the numbers of those that fault or hang, and then `seen`.
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

extern void (*const cases[])(void);
extern const unsigned char seen[];
extern const int seen_bytes;

static sigjmp_buf next_case;
static volatile int current;

static void give_up(int number) { siglongjmp(next_case, number); }

// On POWER, some of llc's callers store arguments past the top of their frames.
__attribute__((noinline)) static void run_case(void) {
    volatile char padding[4096];
    padding[0] = 0;
    cases[current]();
    (void)padding[0];
}

int main(void) {
    signal(SIGSEGV, give_up);
    signal(SIGBUS, give_up);
    signal(SIGILL, give_up);
    signal(SIGALRM, give_up);
    for (; cases[current]; current++) {
        alarm(10);
        if (!sigsetjmp(next_case, 1))
            run_case();
        else
            printf("%d ", current);
    }
    alarm(0);
    printf("\n");
    for (int i = 0; i < seen_bytes; i++) printf("%02x", seen[i]);
}
