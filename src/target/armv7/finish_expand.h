// Builds finished code, in which every instruction is one word.
#pragma once

#include "target/armv7/arch.h"

// Appends an instruction with these registers. The pointer lasts until the next is appended.
MachineInst *armv7_put(Assembler code, uint32_t opcode, Type type, int64_t imm, const PhysReg *registers,
                       uint32_t count);

#define PUT(code, opcode, type, imm, ...)                                                                              \
    armv7_put(code, opcode, type, imm, (const PhysReg[]){__VA_ARGS__}, COUNT_OF(((const PhysReg[]){__VA_ARGS__})))

// to = from + offset, with no other register.
void armv7_add_offset(Assembler code, PhysReg to, PhysReg from, int64_t offset);

// Appends the words that an allocated instruction stands for. It must have no place in the frame.
void armv7_expand(Assembler code, MachineInst *inst);
