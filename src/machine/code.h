// A function's finished code. It stands by itself: it does not depend on where it will lie, on any other function, or
// on the format of the file that will hold it.
#pragma once

#include "base/span.h"
#include "machine/encoding.h"

typedef enum {
    REFERS_TO_SYMBOL,
    REFERS_TO_RUNTIME, // a symbol that the module does not name, such as `memcpy`
    REFERS_TO_CONSTANT,
    REFERS_TO_JUMP_TABLE,
    MARKS_DATA, // these two stand around data that lies among the instructions
    MARKS_CODE,
} ReferenceKind;

// A place in the code that is to be completed once addresses are known.
typedef struct {
    uint32_t offset;
    FixupKind fixup;
    ReferenceKind kind;
    uint32_t id; // of the symbol or the jump table
    int32_t addend;
    Span content; // the runtime symbol's name, or the constant's bytes
} Reference;

// What an MI_CFI_* instruction says, and how far into the function that starts to hold.
typedef struct {
    uint32_t offset;
    uint8_t opcode; // SharedOpcode; MI_ASSEMBLY stands for the byte `distance`, as it is
    uint8_t dwarf_register;
    int64_t distance;
} UnwindRule;

// The calls from `start` up to the next range, or to the end. An offset of 0 says that they have no landing pad.
typedef struct {
    uint32_t start, landing_pad;
    BlockId landing_block; // for a listing
    uint32_t action;
} CallRange;

// The code from here up to the next comes from one place in the source. What lies before the first is the prologue.
typedef struct {
    uint32_t offset;
    DebugId location;
} LineMark;

typedef struct {
    SymbolId symbol;
    const uint8_t *bytes;
    uint32_t size, alignment;
    uint32_t local_entry_offset;
    ARRAY(Reference) references;
    ARRAY(IndexArray) jump_tables; // of offsets in the code
    bool can_unwind;
    ARRAY(UnwindRule) unwind_rules; // a target describes its frames with these, or with opcodes
    ByteArray unwind_opcodes;
    const Handlers *handlers; // or null
    ARRAY(CallRange) call_ranges;
    const uint32_t *label_offsets; // for each of its symbol's labels
    ARRAY(LineMark) lines;
} FunctionCode;

static inline bool is_unwind_rule(const MachineInst *inst) {
    return inst->opcode >= MI_CFI_DEFINE_FRAME && inst->opcode <= MI_CFI_RECALL;
}

// Encodes a finished function into `arena`, and sets INST_FAR where it is needed. The `content` of its references lies
// in the function's module.
FunctionCode assemble_function(MachineFunction *mf, Arena *arena);
