// Sets the CPU up, starts the program, and sorts its traps.
#include "rom.h"

enum { TASK_SEGMENT = 0x28 };
enum { MSR_APIC = 0x1B, MSR_APIC_SPURIOUS = 0x80F, MSR_APIC_DONE = 0x80B, MSR_APIC_TIMER = 0x832 };
#define MSR_SYSCALL_SEGMENTS 0xC0000081
#define MSR_SYSCALL_ENTRY 0xC0000082
#define MSR_SYSCALL_CLEARED_FLAGS 0xC0000084
enum { TRAP_DIVIDE = 0, TRAP_DEBUG = 1, TRAP_BREAK = 3, TRAP_OPCODE = 6, TRAP_STACK = 12, TRAP_PAGE = 14 };
enum { TRAP_X87 = 16, TRAP_ALIGNMENT = 17, TRAP_SIMD = 19 };
enum { FLAG_TRACE = 0x100, FLAG_INTERRUPTS = 0x200 };

typedef struct __attribute__((packed)) {
    uint16_t limit;
    const void *base;
} TableRegister;

static void load_segments(void) {
    static uint32_t task[26];
    const uint64_t stack = (uint64_t)kernel_stack + KERNEL_STACK_BYTES, base = (uint64_t)task;
    memcpy(&task[1], &stack, sizeof stack);
    static uint64_t segments[7];
    const uint64_t values[] = {
        0,
        0x00AF9B000000FFFF, // the ROM's code
        0x00CF93000000FFFF, // and data
        0x00CFF3000000FFFF, // the program's data
        0x00AFFB000000FFFF, // and code
        (sizeof task - 1) | (base & 0xFFFFFF) << 16 | 0x89ULL << 40 | (base >> 24 & 0xFF) << 56,
        base >> 32,
    };
    memcpy(segments, values, sizeof values);
    const TableRegister table = {sizeof segments - 1, segments};
    __asm__ volatile("lgdt %0; ltr %w1" : : "m"(table), "r"(TASK_SEGMENT) : "memory");
}

static void load_traps(void) {
    static uint64_t gates[TRAP_COUNT][2];
    for (uint64_t i = 0; i < TRAP_COUNT; i++) {
        const uint64_t entry = (uint64_t)trap_entries + i * TRAP_ENTRY_BYTES, kind = i == TRAP_BREAK ? 0xEE : 0x8E;
        gates[i][0] = (entry & 0xFFFF) | KERNEL_CODE << 16 | kind << 40 | (entry >> 16 & 0xFFFF) << 48;
        gates[i][1] = entry >> 32;
    }
    const TableRegister table = {sizeof gates - 1, gates};
    __asm__ volatile("lidt %0" : : "m"(table) : "memory");
    write_msr(MSR_SYSCALL_SEGMENTS, (uint64_t)KERNEL_CODE << 32);
    write_msr(MSR_SYSCALL_ENTRY, (uint64_t)system_call_entry);
    write_msr(MSR_SYSCALL_CLEARED_FLAGS, FLAG_TRACE | FLAG_INTERRUPTS);

    // The one interrupt is the local x2APIC's, when the time stamp counter reaches a deadline.
    write_msr(MSR_APIC, 0xFEE00D00);
    write_msr(MSR_APIC_SPURIOUS, 0x1FF);
    write_msr(MSR_APIC_TIMER, 1 << 18 | TRAP_ALARM);
}

void boot(void) {
    load_segments();
    load_traps();
    map_image();
    reset_vector_state();
    resume(&(Frame){.rip = image()->entry,
                    .cs = PROGRAM_CODE,
                    .flags = FLAG_INTERRUPTS,
                    .rsp = image()->stack_pointer,
                    .ss = PROGRAM_DATA});
}

static void page_fault(Frame *frame) {
    uint64_t address;
    __asm__ volatile("mov %%cr2, %0" : "=r"(address));
    if (supply_page(address)) return;
    if (frame->cs != PROGRAM_CODE) tell_launcher(MESSAGE_KILLED, SIGSEGV, NULL, 0); // a bad pointer, or a full stack
    deliver_fault(frame, SIGSEGV, is_mapped(address) ? SEGV_ACCERR : SEGV_MAPERR, address);
}

void trap(Frame *frame) {
    switch (frame->trap) {
    case TRAP_SYSTEM_CALL:
        frame->rax = (uint64_t)system_call(frame);
        deliver_pending(frame);
        break;
    case TRAP_ALARM:
        write_msr(MSR_APIC_DONE, 0);
        send_signal(SIGALRM);
        deliver_pending(frame);
        break;
    case TRAP_PAGE: page_fault(frame); break;
    case TRAP_DIVIDE: deliver_fault(frame, SIGFPE, FPE_INTDIV, frame->rip); break;
    case TRAP_X87:
    case TRAP_SIMD: deliver_fault(frame, SIGFPE, SI_KERNEL, frame->rip); break;
    case TRAP_DEBUG:
    case TRAP_BREAK: deliver_fault(frame, SIGTRAP, SI_KERNEL, 0); break;
    case TRAP_OPCODE:
        if (!run_mended(frame)) deliver_fault(frame, SIGILL, ILL_ILLOPN, frame->rip);
        break;
    case TRAP_STACK:
    case TRAP_ALIGNMENT: deliver_fault(frame, SIGBUS, SI_KERNEL, 0); break;
    default: deliver_fault(frame, SIGSEGV, SI_KERNEL, 0);
    }
}
