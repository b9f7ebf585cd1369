// Runs a module's compiled cases. Each buffer lies between pages that cannot be touched, and every call must keep the
// callee-saved registers.
#include "protocol.h"
#include "registers/registers.h"

#include <setjmp.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { SECONDS_PER_CASE = 10 };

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

static uint8_t *guarded_buffer(void) {
    uint8_t *pages = mmap(NULL, (size_t)3 * BUFFER_BYTES, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (pages == MAP_FAILED || mprotect(pages + BUFFER_BYTES, BUFFER_BYTES, PROT_READ | PROT_WRITE)) return NULL;
    return pages + BUFFER_BYTES;
}

static Outcome run_round(Case *function, const uint8_t *input, uint8_t *output, Registers *registers) {
    if (sigsetjmp(escape, 0)) return OUTCOME_FAULTED;
    call_watching_registers(input, output, function, registers);
    return OUTCOME_RETURNED;
}

static void fill_with_noise(Registers *registers) {
    uint32_t state = 1;
    for (size_t i = 0; i < REGISTER_BYTES; i++) {
        state = state * 1664525 + 1013904223;
        registers->before[i] = registers->after[i] = (uint8_t)(state >> 24);
    }
}

int main(void) {
    static Registers registers;
    uint8_t *inputs = guarded_buffer(), *outputs = guarded_buffer();
    if (!inputs || !outputs || !widen_streams()) return 1;
    catch_faults();
    fill_with_noise(&registers);
    Request request;
    for (size_t index = 0; read_request(&request); index++) {
        Outcome outcome = OUTCOME_RETURNED;
        alarm(SECONDS_PER_CASE);
        for (uint32_t round = 0; round < request.rounds; round++) {
            uint8_t *input = inputs + place_in_buffer(round, request.input_bytes);
            uint8_t *output = outputs + place_in_buffer(round, request.output_bytes);
            if (fread(input, 1, request.input_bytes, stdin) != request.input_bytes) return 1;
            memset(output, UNWRITTEN_BYTE, request.output_bytes);
            if (outcome == OUTCOME_RETURNED) outcome = run_round(cases[index], input, output, &registers);
            if (outcome == OUTCOME_RETURNED && memcmp(registers.before, registers.after, REGISTER_BYTES) != 0)
                outcome = OUTCOME_CHANGED_REGISTERS;
            if (!write_round(outcome, output, request.output_bytes)) return 1;
        }
        alarm(0);
    }
    return 0;
}
