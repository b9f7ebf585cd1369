// Builds AArch64 code after allocation, in real registers. Only the loops write the flags.
#pragma once

#include "target/aarch64/instructions.h"

#define PUT(a, OPCODE, type, ...)                                                                                      \
    aarch64_put(a, OPCODE, type, (const PhysReg[]){__VA_ARGS__}, COUNT_OF(((const PhysReg[]){__VA_ARGS__})))

// The pointer lasts until the next instruction is put.
MachineInst *aarch64_put(Assembler a, uint32_t opcode, Type type, const PhysReg *registers, uint32_t count);

// Either register may be the stack pointer. A large addend takes the scratch register, which `from` must not be.
void aarch64_put_sum(Assembler a, PhysReg to, PhysReg from, int64_t addend);

void aarch64_put_constant(Assembler a, PhysReg to, Type type, uint64_t value);

// Touches each page of so many bytes below the stack pointer, from the top down. Takes x16 and x17.
void aarch64_put_probes(Assembler a, uint64_t bytes);

// Puts the instructions that a stand-in of the table stands for.
void aarch64_expand(Assembler a, const MachineInst *inst);

// finish_defences.c

void aarch64_prepare_defences(MachineFunction *mf);

// These two go first in a prologue and last in an epilogue.
void aarch64_defend_entry(Assembler a, bool saves_link);
void aarch64_defend_exit(Assembler a, bool saves_link);

void aarch64_clear_registers(MachineFunction *mf, InstArray *out, RegSet registers);
