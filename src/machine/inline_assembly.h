// A statement of inline assembly in machine code, and what encoding a function needs of the assembler.
#pragma once

#include "ir/inline_assembly.h"
#include "machine/select.h"

// One of the statement's own operands.
typedef struct {
    AsmChoice choice;
    Type type;        // as it was written
    uint16_t operand; // of the instruction: its first register, or its address's base
    Place place;      // of memory or an address
    PhysReg base;     // for a place that was in the frame, once that is laid out; else NO_REG
    bool is_output;
    uint8_t tied;
} AsmValue;

// An MI_ASSEMBLY has the index of one of these as its `imm`.
struct MachineStatement {
    const AsmStatement *source;
    AsmValue *values;
    uint64_t special_clobbers; // a bit for each AsmChoice.special below 64
    uint16_t scratch;          // the operand that keeps the clobbered special registers, if any needs that
    // The assembler's own.
    const char *text;
    struct AsmPiece *piece;
};

static inline MachineStatement *machine_statement(const MachineFunction *mf, const MachineInst *inst) {
    return &mf->statements.items[inst->imm];
}

#define VARYING_SIZE UINT32_MAX

struct StatementReader {
    // Assembles the statement, unless that is done. Gives its size, or VARYING_SIZE if that depends on where it lies.
    // Statements are to be read in the order of the layout.
    uint32_t (*read)(const MachineFunction *mf, const MachineInst *inst);

    // Gives its size at this offset in the function.
    uint32_t (*place)(const MachineStatement *statement, uint32_t offset);

    // Once all are placed, widens what does not reach. Returns whether any size has changed.
    bool (*relax)(const MachineFunction *mf);

    // That the function needs for its statements' sake.
    uint32_t (*alignment)(const MachineFunction *mf);
};

void select_assembly(Selector *s, Ref ref);

_Noreturn void fail_for_registers(const MachineFunction *mf, const MachineInst *inst);
