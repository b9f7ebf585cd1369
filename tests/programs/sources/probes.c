// Runs the functions of probes.ll on a stack with room, and then with a single guard page at many distances within
// their frames. Prints how often each returned.
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <ucontext.h>
#include <unistd.h>

enum { STACK_BYTES = 1 << 22, FRAME_BYTES = 200000, ALIGNMENT = 1 << 19, STEP_BYTES = 512, PLACES = 48 };

void fixed(int unused);
void dynamic(int bytes);
void fixed_then_dynamic(int bytes);
void aligned(int unused);

static void (*under_test)(int);
static sigjmp_buf on_fault;

static void fault(int number) { siglongjmp(on_fault, number); }
static void call(void) { under_test(FRAME_BYTES); }

static int returns_on(char *stack, size_t bytes) {
    ucontext_t caller, callee;
    getcontext(&callee);
    callee.uc_stack = (stack_t){.ss_sp = stack, .ss_size = bytes};
    callee.uc_link = &caller;
    makecontext(&callee, call, 0);
    if (sigsetjmp(on_fault, 1)) return 0;
    swapcontext(&caller, &callee);
    return 1;
}

int main(void) {
    static void (*const functions[])(int) = {fixed, dynamic, fixed_then_dynamic, aligned};
    static char signal_stack[1 << 17];
    sigaltstack(&(stack_t){.ss_sp = signal_stack, .ss_size = sizeof signal_stack}, NULL);
    sigaction(SIGSEGV, &(struct sigaction){.sa_handler = fault, .sa_flags = SA_ONSTACK}, NULL);
    char *stack = mmap(NULL, (size_t)2 * STACK_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    stack += -(size_t)stack % STACK_BYTES;
    // The guard lies in the middle of what `aligned` skips.
    const size_t page = (size_t)getpagesize(), guard = STACK_BYTES - ALIGNMENT / 2;
    for (size_t i = 0; i < sizeof functions / sizeof *functions; i++) {
        under_test = functions[i];
        mprotect(stack + guard, page, PROT_READ | PROT_WRITE);
        const int with_room = returns_on(stack, guard + page);
        mprotect(stack + guard, page, PROT_NONE);
        int past_guard = 0;
        for (size_t place = 1; place <= PLACES; place++)
            past_guard += returns_on(stack, guard + page + place * STEP_BYTES);
        printf("%d %d\n", with_room, past_guard);
    }
    return 0;
}
