// Runs a module's compiled cases. Each buffer ends at a page that cannot be touched.
#include "protocol.h"

#include <setjmp.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { SECONDS_PER_CASE = 10 };

typedef void Case(const uint8_t *input, uint8_t *output);
extern Case *const cases[];

static sigjmp_buf escape;

static void on_fault(int signal_number) { siglongjmp(escape, signal_number); }

static void catch_faults(void) {
    static char handler_stack[BUFFER_BYTES];
    sigaltstack(&(stack_t){.ss_sp = handler_stack, .ss_size = sizeof handler_stack}, NULL);
    const struct sigaction action = {.sa_handler = on_fault, .sa_flags = SA_ONSTACK | SA_NODEFER};
    const int signals[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGTRAP, SIGALRM};
    for (size_t i = 0; i < sizeof signals / sizeof *signals; i++) sigaction(signals[i], &action, NULL);
}

static uint8_t *guarded_end(void) {
    uint8_t *pages = mmap(NULL, (size_t)2 * BUFFER_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    return pages == MAP_FAILED || mprotect(pages + BUFFER_BYTES, BUFFER_BYTES, PROT_NONE) ? NULL : pages + BUFFER_BYTES;
}

static Outcome run_round(Case *function, const uint8_t *input, uint8_t *output) {
    if (sigsetjmp(escape, 0)) return OUTCOME_FAULTED;
    function(input, output);
    return OUTCOME_RETURNED;
}

int main(void) {
    uint8_t *input_end = guarded_end(), *output_end = guarded_end();
    if (!input_end || !output_end) return 1;
    catch_faults();
    Request request;
    for (size_t index = 0; read_request(&request); index++) {
        uint8_t *input = input_end - request.input_bytes, *output = output_end - request.output_bytes;
        Outcome outcome = OUTCOME_RETURNED;
        alarm(SECONDS_PER_CASE);
        for (uint32_t round = 0; round < request.rounds; round++) {
            if (fread(input, 1, request.input_bytes, stdin) != request.input_bytes) return 1;
            memset(output, UNWRITTEN_BYTE, request.output_bytes);
            if (outcome == OUTCOME_RETURNED) outcome = run_round(cases[index], input, output);
            if (!write_round(outcome, output, request.output_bytes)) return 1;
        }
        alarm(0);
    }
    return 0;
}
