// The ROM: as much of Linux as a static program of one thread needs. This is what its files offer each other.
#pragma once

#define TOP_TABLE 0x1000 // the physical address of the page tables' root; the next page maps the ROM's own memory
#define KERNEL_STACK_BYTES 0x4000
#define SAVED_STATE 0xE7 // x87, SSE, AVX and the three parts of AVX-512
#define KERNEL_CODE 0x08
#define PROGRAM_DATA 0x1B
#define PROGRAM_CODE 0x23
#define TRAP_ENTRY_BYTES 16
#define TRAP_ALARM 32
#define TRAP_COUNT 33
#define TRAP_SYSTEM_CALL 64

#ifndef __ASSEMBLER__
#define _GNU_SOURCE
#include "../machine.h"

#include <signal.h>
#include <stdbool.h>
#include <stddef.h>

// The interrupted registers. Those up to rcx are in the order of a signal's context.
typedef struct {
    uint64_t r8, r9, r10, r11, r12, r13, r14, r15, rdi, rsi, rbp, rbx, rdx, rax, rcx;
    uint64_t trap, error, rip, cs, flags, rsp, ss;
} Frame;

// As xsave lays it out.
typedef struct {
    _Alignas(64) uint8_t x87_control[24];
    uint32_t mxcsr, mxcsr_mask;
    uint8_t x87[128], xmm[16][16], unused[96];
    uint64_t parts_in_use, header[7];
    uint8_t ymm_high[16][16], mpx[256];
    uint64_t masks[8];
    uint8_t zmm_high[16][32], upper_zmm[16][64];
} VectorState;

// The state's header must be zeros to begin with.
static inline void save_vector_state(VectorState *state) {
    __asm__ volatile("xsave64 %0" : "+m"(*state) : "a"(SAVED_STATE), "d"(0));
}

static inline void restore_vector_state(const VectorState *state) {
    __asm__ volatile("xrstor64 %0" : : "m"(*state), "a"(SAVED_STATE), "d"(0));
}

enum { INITIAL_MXCSR = 0x1F80 };

static inline void *at(uint64_t address) { return (void *)address; } // NOLINT(performance-no-int-to-ptr)
static inline void *physical(uint64_t address) { return at(KERNEL_BASE + address); }
static inline const Image *image(void) { return physical(IMAGE_ADDRESS); }

static inline void write_msr(uint32_t number, uint64_t value) {
    __asm__ volatile("wrmsr" : : "c"(number), "a"((uint32_t)value), "d"(value >> 32));
}

// start.S
extern char kernel_stack[], trap_entries[], system_call_entry[];
_Noreturn void resume(const Frame *frame);

// boot.c
_Noreturn void boot(void);
void trap(Frame *frame);

// memory.c. Functions that stand for system calls return what Linux does.
void *memcpy(void *to, const void *from, size_t bytes);
void *memset(void *to, int byte, size_t bytes);
void map_image(void);
bool is_mapped(uint64_t address);
bool supply_page(uint64_t address); // false if the page was not waiting for its memory
int64_t map(uint64_t address, uint64_t bytes, uint64_t protection, uint64_t flags);
int64_t unmap(uint64_t address, uint64_t bytes);
int64_t protect(uint64_t address, uint64_t bytes, uint64_t protection);
int64_t move_break(uint64_t address);

// mending.c: runs the instruction at rip, if it is one of mended.def.
bool run_mended(Frame *frame);

// signals.c
typedef struct {
    uint64_t handler, flags, restorer, mask;
} Action;
void reset_vector_state(void);
int64_t set_action(uint64_t number, const Action *action, Action *old);
int64_t set_mask(uint64_t how, const uint64_t *mask, uint64_t *old);
int64_t set_signal_stack(const stack_t *stack, stack_t *old);
int64_t send_signal(uint64_t number);
void deliver_pending(Frame *frame);
void deliver_fault(Frame *frame, int number, int code, uint64_t address);
int64_t return_from_signal(Frame *frame);

// system_calls.c
void tell_launcher(MessageKind kind, uint64_t number, const void *data, uint64_t bytes);
int64_t system_call(Frame *frame);
#endif
