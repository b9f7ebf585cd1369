// The functions of registers.h, for x86-64.
#include "registers.h"

.macro store base, offset
    .set at, \offset
    .irp r, rbx, rbp, r12, r13, r14, r15
    mov %\r, at(\base)
    .set at, at + 8
    .endr
.endm

.macro load base, offset
    .set at, \offset
    .irp r, rbx, rbp, r12, r13, r14, r15
    mov at(\base), %\r
    .set at, at + 8
    .endr
.endm

.globl call_watching_registers, clobber_registers
call_watching_registers:
    push %rcx
    store %rcx, OWN_REGISTERS
    load %rcx, REGISTERS_BEFORE
    call *%rdx
    pop %rcx
    store %rcx, REGISTERS_AFTER
    load %rcx, OWN_REGISTERS
    ret

clobber_registers:
    .irp r, rax, rcx, rdx, rsi, rdi, r8, r9, r10, r11
    not %\r
    .endr
    .irp n, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15
#ifdef __AVX__
    vcmptrueps %ymm\n, %ymm\n, %ymm\n
#else
    pcmpeqb %xmm\n, %xmm\n
#endif
    .endr
    test %rsp, %rsp
    ret

.section .note.GNU-stack, "", %progbits
