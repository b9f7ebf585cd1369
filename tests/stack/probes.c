// Runs the functions of probes.ll on a stack with room, and then on one with a guard page within their frames.
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <ucontext.h>

enum { STACK_BYTES = 1 << 20, FRAME_BYTES = 200000, GUARD_BYTES = 1 << 16 };

void fixed(int unused);
void dynamic(int bytes);

static void (*under_test)(int);
static sigjmp_buf on_fault;

static void fault(int number) { siglongjmp(on_fault, number); }
static void call(void) { under_test(FRAME_BYTES); }

static const char *run_on(char *stack) {
    ucontext_t caller, callee;
    getcontext(&callee);
    callee.uc_stack = (stack_t){.ss_sp = stack, .ss_size = STACK_BYTES};
    callee.uc_link = &caller;
    makecontext(&callee, call, 0);
    if (sigsetjmp(on_fault, 1)) return "stopped";
    swapcontext(&caller, &callee);
    return "returned";
}

int main(void) {
    static char signal_stack[1 << 17];
    sigaltstack(&(stack_t){.ss_sp = signal_stack, .ss_size = sizeof signal_stack}, NULL);
    sigaction(SIGSEGV, &(struct sigaction){.sa_handler = fault, .sa_flags = SA_ONSTACK}, NULL);
    for (int i = 0; i < 4; i++) {
        char *stack = mmap(NULL, STACK_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        if (i >= 2) mprotect(stack + STACK_BYTES - 2 * GUARD_BYTES, GUARD_BYTES, PROT_NONE);
        under_test = i % 2 ? dynamic : fixed;
        puts(run_on(stack));
    }
    return 0;
}
