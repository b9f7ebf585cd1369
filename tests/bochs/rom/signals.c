// Signals: their actions, masks and stack, and the frames on which handlers run.
#include "rom.h"

#include <errno.h>
#include <sys/ucontext.h>

enum { SIGNAL_COUNT = 64, RED_ZONE_BYTES = 128, FLAG_DIRECTION = 0x400 };

// A handler is entered with the stack pointer at `restorer`, as if that had called it.
typedef struct {
    uint64_t padding, restorer;
    ucontext_t context;
    siginfo_t information;
    VectorState vectors;
} SignalFrame;

static Action actions[SIGNAL_COUNT + 1];
static uint64_t blocked, pending;
static stack_t signal_stack;

static uint64_t bit_of(int number) { return 1ULL << (number - 1); }

void reset_vector_state(void) {
    static const VectorState initial = {.mxcsr = INITIAL_MXCSR};
    restore_vector_state(&initial);
}

int64_t set_action(uint64_t number, const Action *action, Action *old) {
    if (number < 1 || number > SIGNAL_COUNT) return -EINVAL;
    const Action before = actions[number];
    if (action) actions[number] = *action;
    if (old) *old = before;
    return 0;
}

int64_t set_mask(uint64_t how, const uint64_t *mask, uint64_t *old) {
    const uint64_t before = blocked;
    if (mask) blocked = how == SIG_BLOCK ? blocked | *mask : how == SIG_UNBLOCK ? blocked & ~*mask : *mask;
    if (old) *old = before;
    return 0;
}

int64_t set_signal_stack(const stack_t *stack, stack_t *old) {
    const stack_t before = signal_stack.ss_size ? signal_stack : (stack_t){.ss_flags = SS_DISABLE};
    if (stack) signal_stack = stack->ss_flags & SS_DISABLE ? (stack_t){0} : *stack;
    if (old) *old = before;
    return 0;
}

int64_t send_signal(uint64_t number) {
    if (number > SIGNAL_COUNT) return -EINVAL;
    if (number) pending |= bit_of((int)number);
    return 0;
}

static void enter_handler(Frame *frame, int number, int code, uint64_t address) {
    Action *action = &actions[number];
    const uint64_t base = (uint64_t)signal_stack.ss_sp;
    const bool switches =
        action->flags & SA_ONSTACK && signal_stack.ss_size && frame->rsp - base > signal_stack.ss_size;
    const uint64_t top = switches ? base + signal_stack.ss_size : frame->rsp - RED_ZONE_BYTES;
    SignalFrame *saved = at((top - sizeof *saved) & -_Alignof(SignalFrame));
    *saved = (SignalFrame){.restorer = action->restorer, .information = {.si_signo = number, .si_code = code}};
    saved->information.si_addr = at(address);
    greg_t *registers = saved->context.uc_mcontext.gregs;
    memcpy(registers, frame, offsetof(Frame, trap));
    registers[REG_RSP] = (greg_t)frame->rsp;
    registers[REG_RIP] = (greg_t)frame->rip;
    registers[REG_EFL] = (greg_t)frame->flags;
    memcpy(&saved->context.uc_sigmask, &blocked, sizeof blocked);
    saved->context.uc_mcontext.fpregs = (fpregset_t)&saved->vectors;
    save_vector_state(&saved->vectors);
    reset_vector_state();

    frame->rdi = (uint64_t)number;
    frame->rsi = (uint64_t)&saved->information;
    frame->rdx = (uint64_t)&saved->context;
    frame->rsp = (uint64_t)&saved->restorer;
    frame->rip = action->handler;
    frame->flags &= ~(uint64_t)FLAG_DIRECTION;
    blocked |= action->mask | (action->flags & SA_NODEFER ? 0 : bit_of(number));
    if (action->flags & SA_RESETHAND) action->handler = (uint64_t)SIG_DFL;
}

int64_t return_from_signal(Frame *frame) {
    const SignalFrame *saved = at(frame->rsp - offsetof(SignalFrame, context));
    const greg_t *registers = saved->context.uc_mcontext.gregs;
    memcpy(frame, registers, offsetof(Frame, trap));
    frame->rsp = (uint64_t)registers[REG_RSP];
    frame->rip = (uint64_t)registers[REG_RIP];
    frame->flags = (uint64_t)registers[REG_EFL];
    memcpy(&blocked, &saved->context.uc_sigmask, sizeof blocked);
    restore_vector_state(&saved->vectors);
    return (int64_t)frame->rax;
}

static bool has_handler(int number) {
    return actions[number].handler != (uint64_t)SIG_DFL && actions[number].handler != (uint64_t)SIG_IGN;
}

void deliver_fault(Frame *frame, int number, int code, uint64_t address) {
    if (!has_handler(number) || blocked & bit_of(number)) tell_launcher(MESSAGE_KILLED, (uint64_t)number, NULL, 0);
    enter_handler(frame, number, code, address);
}

void deliver_pending(Frame *frame) {
    while (pending & ~blocked) {
        const int number = __builtin_ctzll(pending & ~blocked) + 1;
        pending &= ~bit_of(number);
        const bool harmless = number == SIGCHLD || number == SIGCONT || number == SIGURG || number == SIGWINCH;
        if (has_handler(number) || (actions[number].handler == (uint64_t)SIG_DFL && !harmless))
            deliver_fault(frame, number, SI_USER, 0);
    }
}
