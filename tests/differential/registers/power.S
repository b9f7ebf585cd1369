// The functions of registers.h, for both of POWER's ABIs.
#include "registers.h"

#define FRAME_BYTES 128
#define KEPT_FIELDS 0x38 // cr2 to cr4

.machine power8

.macro function name
    .globl \name
    .type \name, @function
#if _CALL_ELF == 2
\name:
#else
    .section .opd, "aw"
    .balign 8
\name:
    .quad .L\name, .TOC.@tocbase, 0
    .text
.L\name:
#endif
.endm

.macro transfer general, float, vector, offset
    .irp n, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31
    \general \n, \offset + (\n - 14) * 16(6)
    \float \n, \offset + (\n - 14) * 16 + 8(6)
    .if \n >= 20
    li 0, \offset + (\n - 2) * 16
    \vector \n, 6, 0
    .endif
    .endr
.endm

.macro store offset
    transfer std, stfd, stvx, \offset
    mfcr 0
    rlwinm 0, 0, 0, 8, 19
    stw 0, \offset + 480(6)
.endm

.macro load offset
    transfer ld, lfd, lvx, \offset
    lwz 0, \offset + 480(6)
    mtcrf KEPT_FIELDS, 0
.endm

function call_watching_registers
    mflr 0
    std 0, 16(1)
    stdu 1, -FRAME_BYTES(1)
    std 6, FRAME_BYTES - 8(1)
    store OWN_REGISTERS
    load REGISTERS_BEFORE
    store REGISTERS_BEFORE // which clears the bits of the other fields
#if _CALL_ELF == 2
    mr 12, 5
#else
    ld 12, 0(5)
#endif
    mtctr 12
    bctrl
    ld 6, FRAME_BYTES - 8(1)
    store REGISTERS_AFTER
    load OWN_REGISTERS
    addi 1, 1, FRAME_BYTES
    ld 0, 16(1)
    mtlr 0
    blr

function clobber_registers
    .irp n, 0, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12
    not \n, \n
    .endr
    .irp n, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19
    vspltisb \n, 11
    .endr
    .irp n, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13
    xxlor \n, 32, 32
    .endr
    // Only the halves of these that are float registers are kept.
    .irp n, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31
    xxpermdi \n, \n, 32, 0
    .endr
    mtctr 0
    mfcr 0
    not 0, 0
    mtcrf 0xFF - KEPT_FIELDS, 0
    // The red zone is the callee's.
    .irp n, 1, 2, 3, 4, 5, 6, 7, 8
    std 0, -8 * \n(1)
    .endr
    blr

.section .note.GNU-stack, "", %progbits
