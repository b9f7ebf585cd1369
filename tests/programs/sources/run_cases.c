// Runs the cases that ir_signatures.py generates, each in a process of its own if it can. Prints the numbers of those
// that fault or hang, and then all that they left in `seen`.
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

extern void (*const cases[])(void);
extern const unsigned char seen[];
extern const int seen_bytes;

static sigjmp_buf escape;

static void leave_case(int signal) { siglongjmp(escape, signal); }

static int run_case(int number, unsigned char *all) {
    if (sigsetjmp(escape, 1)) return 1;
    alarm(5);
    cases[number]();
    alarm(0);
    for (int i = 0; i < seen_bytes; i++) all[i] |= seen[i];
    return 0;
}

// For an emulator that has only one process.
static int run_here(int number, unsigned char *all) {
    static char stack[1 << 16];
    static const int signals[] = {SIGSEGV, SIGBUS, SIGILL, SIGALRM};
    sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, NULL);
    for (size_t i = 0; i < sizeof signals / sizeof *signals; i++)
        sigaction(signals[i], &(struct sigaction){.sa_handler = leave_case, .sa_flags = SA_ONSTACK}, NULL);
    return run_case(number, all);
}

int main(void) {
    unsigned char *all = mmap(NULL, seen_bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    for (int number = 0; cases[number]; number++) {
        const pid_t child = fork();
        if (child == 0) _exit(run_case(number, all));
        int status = child < 0 ? run_here(number, all) : 1;
        wait(&status);
        if (status) printf("%d ", number);
    }
    printf("\n");
    for (int i = 0; i < seen_bytes; i++) printf("%02x", all[i]);
}
