// The functions of registers.h, for ARMv7.
#include "registers.h"

.syntax unified
.arm
.fpu neon

.macro transfer instruction, offset
    add r12, r3, #\offset
    \instruction r12!, {r4-r11}
    v\instruction r12, {d8-d15}
.endm

.globl call_watching_registers, clobber_registers
.type call_watching_registers, %function
call_watching_registers:
    push {r3, lr}
    transfer stm, OWN_REGISTERS
    transfer ldm, REGISTERS_BEFORE
    blx r2
    pop {r3, lr}
    transfer stm, REGISTERS_AFTER
    transfer ldm, OWN_REGISTERS
    bx lr

.type clobber_registers, %function
clobber_registers:
    .irp n, 0, 1, 2, 3, 12
    mvns r\n, r\n
    .endr
    .irp n, 0, 1, 2, 3, 8, 9, 10, 11, 12, 13, 14, 15
    vmov.i8 q\n, #0x6B
    .endr
    bx lr

.section .note.GNU-stack, "", %progbits
