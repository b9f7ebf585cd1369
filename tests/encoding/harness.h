// Checks an encoder against two assemblers. Each ARCH.c here hands over instructions; the harness encodes and prints
// them, and run.py compares the bytes and relocations with what llvm-mc and GNU as make of the text.
#pragma once

#include "machine/encoding.h"

typedef struct Harness Harness;

// Defined by ARCH.c.
void check_encodings(Harness *h);

// Chooses the target of the instructions that follow, and returns an empty function for it. `features` may be null.
MachineFunction *harness_begin(Harness *h, const char *triple, const char *cpu, const char *features);

// A branch may name block 0, which is its own start, or block 1, which is ahead: out of a byte's reach if INST_FAR.
// Symbols, constants and jump tables are all left to the linker. Symbols 0 and 1 exist; 0 is the function's own.
void harness_check(Harness *h, const MachineInst *inst);

// Fails unless every opcode from `first` up to, but not including, `end` has been checked.
void harness_require_opcodes(const Harness *h, uint32_t first, uint32_t end);
