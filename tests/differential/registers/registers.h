// Checks both sides of the calling convention's promise about registers. Each architecture has a file of assembly.
#pragma once

#define REGISTER_BYTES 512
#define OWN_REGISTERS 0
#define REGISTERS_BEFORE 512
#define REGISTERS_AFTER 1024

#ifndef __ASSEMBLER__
#include <stdint.h>

typedef void Case(const uint8_t *input, uint8_t *output);

// Images of the callee-saved registers, at the offsets above.
typedef struct {
    _Alignas(16) uint8_t own[REGISTER_BYTES];
    uint8_t before[REGISTER_BYTES], after[REGISTER_BYTES];
} Registers;

// Fills the callee-saved registers from `before`, calls the function, and writes them to `after`.
void call_watching_registers(const uint8_t *input, uint8_t *output, Case *function, Registers *registers);

// Changes all that a callee may change. It takes the place of the empty, weak function that cases call.
void clobber_registers(void);
#endif
