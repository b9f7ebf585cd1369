// The functions of registers.h, for AArch64.
#include "registers.h"

.macro transfer instruction, offset
    .set at, \offset
    .irp r, x19, x20, x21, x22, x23, x24, x25, x26, x27, x28, x29, d8, d9, d10, d11, d12, d13, d14, d15
    \instruction \r, [x3, at]
    .set at, at + 8
    .endr
.endm

.globl call_watching_registers, clobber_registers
call_watching_registers:
    stp x3, x30, [sp, -16]!
    transfer str, OWN_REGISTERS
    transfer ldr, REGISTERS_BEFORE
    blr x2
    ldp x3, x30, [sp], 16
    transfer str, REGISTERS_AFTER
    transfer ldr, OWN_REGISTERS
    ret

clobber_registers:
    .irp n, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18
    mvn x\n, x\n
    .endr
    .irp n, 0, 1, 2, 3, 4, 5, 6, 7, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31
    movi v\n\().16b, 0x6B
    .endr
    // Only the low halves of these are kept.
    .irp n, 8, 9, 10, 11, 12, 13, 14, 15
    mov v\n\().d[1], v0.d[0]
    .endr
    cmp x0, x1
    ret

.section .note.GNU-stack, "", %progbits
