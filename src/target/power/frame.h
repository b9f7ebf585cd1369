// What the parts of POWER's last pass share: they write instructions on real registers, with r0 and r12 as scratch.
#pragma once

#include "target/power/arch.h"

// Appends an instruction. Its registers are in the order of its operands, and may end early with NO_REG.
MachineInst *power_put(Assembler code, uint32_t opcode, Type type, int64_t imm, PhysReg first, PhysReg second,
                       PhysReg third);

static inline void power_put_plain(Assembler code, uint32_t opcode) {
    power_put(code, opcode, TYPE_I64, 0, NO_REG, NO_REG, NO_REG);
}

// A conditional branch to `words` instructions from itself.
static inline void power_put_skip(Assembler code, uint32_t condition, int64_t words) {
    power_put(code, PPC_BC, TYPE_I64, 4 * words, NO_REG, NO_REG, NO_REG)->condition = (uint8_t)condition;
}

static inline void power_put_move(Assembler code, PhysReg to, PhysReg from) {
    power_put(code, reg_bank(to) == BANK_INTEGER ? PPC_OR : PPC_XXLOR, TYPE_I64, 0, to, from, from);
}

// A load, a store or `la`, at any offset from a register. `reg` is NO_REG for an instruction with only an address.
void power_put_access(Assembler code, uint32_t opcode, Type type, PhysReg reg, PhysReg base, int64_t offset);

// These need no memory and leave the flags alone.
void power_put_integer(Assembler code, PhysReg reg, int64_t value);
void power_put_repeated_constant(Assembler code, PhysReg reg, uint64_t doubleword);

static inline uint32_t power_linkage_bytes(const Target *target) { return target->layout.big_endian ? 48 : 32; }

// Turns a pseudo-instruction, a call or an access to a symbol into the table's instructions.
// Returns whether they need the TOC pointer.
bool power_expand(Assembler code, const MachineInst *inst);

// Whether a call leaves r2 as it is, so that it may also be a jump.
bool power_shares_toc(const Symbol *callee);
