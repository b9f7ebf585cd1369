// Machine code before it is encoded: blocks of instructions, whose operands are SSA virtual registers until
// the allocator gives each a real one.
#pragma once

#include "base/inlining.h"
#include "ir/target.h"

typedef uint32_t Vreg; // 0 is none
enum { NO_VREG = 0 };

// As `condition ? yes : no`, for a condition too erratic to branch on.
static inline uint32_t choose_u32(bool condition, uint32_t yes, uint32_t no) {
    return no ^ ((yes ^ no) & (0U - condition));
}

typedef struct {
    uint64_t banks[BANK_COUNT];
} RegSet;

static inline bool reg_set_has(const RegSet *set, PhysReg reg) {
    return set->banks[reg_bank(reg)] >> reg_number(reg) & 1;
}

// An index into the target's MachineModel.classes.
typedef uint8_t RegClassId;

typedef enum {
    OPERAND_DEF = 1 << 0,   // written; otherwise read
    OPERAND_EARLY = 1 << 1, // a def written before the uses are read, so it shares a register with none; also a scratch
    OPERAND_TIED = 1 << 2,  // a use whose register is overwritten: the nth tied use shares the nth def's register
    OPERAND_FIXED = 1 << 3, // must be in `reg`; with NO_VREG, a use of a reserved register or a def that only clobbers
    OPERAND_FOLLOWS = 1 << 4, // in the register after that of the operand before it
    OPERAND_UPPER = 1 << 5,   // a use of only the upper unit of a two-unit register; `reg` is then set to that unit
} OperandFlag;

typedef struct {
    Vreg vreg; // NO_VREG, unless fixed: a use whose value does not matter, which gets any register of its class
    PhysReg reg;
    RegClassId reg_class; // where it may be; a one-unit class reads the lower unit of a two-unit value
    uint8_t flags;        // OperandFlag
} Operand;

typedef enum {
    PLACE_NONE,
    PLACE_REGISTER, // from the base register; `id` is unused
    PLACE_SLOT,     // these three become PLACE_REGISTER when the frame is laid out
    PLACE_INCOMING,
    PLACE_OUTGOING,
    PLACE_SYMBOL,
    PLACE_CONSTANT, // bytes in the module's pool, in memory order, aligned to their size rounded up to a power of two
    PLACE_BLOCK,
    PLACE_JUMP_TABLE,
} PlaceKind;

// The memory or label that an instruction refers to. Its registers are the instruction's last operands:
// the base, for PLACE_REGISTER or if `has_base`, and then the index.
typedef struct {
    uint8_t kind;  // PlaceKind
    uint8_t mode;  // the target's own: an addressing mode, or which fixup
    uint8_t scale; // log2 of the index's multiplier
    bool has_base : 1, has_index : 1;
    uint32_t id;
    int32_t offset;
} Place;

// Opcodes that all targets share; a target numbers its own from MI_FIRST_TARGET_OPCODE.
typedef enum {
    MI_NOTHING,
    MI_COPY,       // def, use, in one bank
    MI_JOIN,       // a two-unit def from two one-unit uses; the allocator turns it into copies
    MI_UNDEF,      // a def with no value; the allocator drops it
    MI_KEEP,       // no code, but its operands must be in registers; the allocator drops it
    MI_ENTRY,      // first in the function or in a landing pad: defines what arrives there, in fixed registers
    MI_CALL,       // fixed defs, fixed uses, and last the callee's address unless the place is a symbol
    MI_RETURN,     // fixed uses
    MI_TAIL_CALL,  // as MI_CALL, after the epilogue; all three add `imm` to the stack pointer, for `tailcc`
    MI_JUMP,       // to the place's block; before allocation, its uses are the values of that block's parameters
    MI_SPILL,      // stores its use in the place's slot
    MI_RELOAD,     // loads its def from there
    MI_ASSEMBLY,   // the function's statement `imm`
    MI_CALL_RANGE, // just before encoding: calls from here on land in block `place.id`, unless 0, with action `imm`
    // Unwinding rules that hold from here on, for DWARF register `condition` and offset `imm`.
    MI_CFI_DEFINE_FRAME,
    MI_CFI_SAVED, // the offset is from the frame address
    MI_CFI_RESTORED,
    MI_CFI_FLIP_SIGNED, // the return address gains or loses its signature
    MI_CFI_REMEMBER,
    MI_CFI_RECALL,
    MI_FIRST_TARGET_OPCODE
} SharedOpcode;

typedef enum {
    INST_READS_MEMORY = 1 << 0,
    INST_HAS_EFFECT = 1 << 1, // writes memory, or for another reason keeps its order with memory accesses
    INST_READS_FLAGS = 1 << 2,
    INST_WRITES_FLAGS = 1 << 3,
    INST_CALLS = 1 << 4,      // destroys every register that the callee need not save
    INST_BRANCHES = 1 << 5,   // jumps, conditional or not, and returns: these close their block
    INST_COMMUTES = 1 << 6,   // its first two uses may be swapped
    INST_REPEATABLE = 1 << 7, // one def, no uses, flags or changing memory: may be run again instead of a reload
    INST_FAR = 1 << 8,        // set while encoding, if its block is out of the short form's reach
    INST_EXPANDS = 1 << 9,    // frame_finish hands it to the target's `lower`
    INST_PLAIN = 1 << 10,     // set by the allocator: one def at most, and no constraint on operands but a class or tie
} InstFlag;

typedef struct MachineInst {
    Operand *operands; // defs first
    int64_t imm;
    Place place;
    Type type; // the lane size and register width to encode; for copies and spills, type_bytes() is what to move
    uint16_t opcode;
    uint16_t flags; // InstFlag
    uint16_t operand_count;
    uint8_t condition; // the target's own: a condition code, or another small field
    uint8_t latency;   // cycles, for the scheduler; 0 is taken as 1
    uint16_t call;     // of a call: the `aux` of its node
    DebugId location;  // or 0
} MachineInst;

typedef ARRAY(MachineInst) InstArray;

// A block closes with any conditional branches and then one unconditional instruction, unless control never leaves it.
// Only a block that closes with a jump alone passes values to parameters. Where another needs code on one of its edges,
// the allocator adds a block for that.
//
// A block with a landing pad closes with a call and a jump. The pad starts with the registers that the call leaves, so
// nothing that the pad needs may happen after it. Up to layout, only one edge leads to a pad or to the label of a jump.
typedef struct MachineBlock {
    InstArray insts;
    IndexArray parameters;    // Vregs
    IndexArray successors;    // each once; after layout, maybe by way of blocks that it has left out
    IndexArray predecessors;  // each once, up to allocation
    BlockId loop, outer_loop; // as in CfgBlock
    uint32_t loop_depth;
    BlockId unlikely_successor; // by its branch's hint, or 0
    uint32_t jump_table;        // the one that it closes with, plus one
    BlockId landing_pad;        // where an exception from its last call goes, or 0
    uint32_t action;            // for that
    float frequency;            // from allocation on: about how often it runs for each call of the function
    bool is_cold;               // reached only by an unlikely branch, or leads only to a trap
    bool jumps_to_label;        // it closes with a jump to an address
    uint8_t alignment;          // log2 of the bytes to align its start to
} MachineBlock;

typedef struct {
    Type type; // its spill slot and copies cover the type's bytes, rounded up to a power of two; an integer's, a word
    RegClassId reg_class; // that of its def
} VregInfo;

typedef struct {
    uint32_t size, alignment;
    uint32_t offset; // within the frame's locals, once they are laid out
} FrameSlot;

typedef struct {
    ARRAY(FrameSlot) slots; // the function's own, empty if no instruction refers to them; then spill slots
    uint32_t locals_bytes;  // a multiple of the stack's alignment
    uint32_t locals_alignment;
    uint32_t argument_room; // below the incoming arguments, for those of a tail call that has more
    BlockId prologue_block; // the blocks that are laid out before it run without the frame
    bool has_calls;
    bool uses_frame_pointer;                    // decided before allocation, which then leaves that register alone
    const AsmStatement *taker_of_frame_pointer; // inline assembly that names that register, or null
    RegSet cleared; // with DEFENCE_CLEARS: the registers that leaving zeroes, unless they pass a value
    RegSet written; // every register that the allocated code writes, apart from what calls destroy
} Frame;

typedef struct {
    SymbolId symbol;
    BlockId block;
} BlockLabel;

typedef struct MachineStatement MachineStatement; // these two are in machine/inline_assembly.h
typedef struct StatementReader StatementReader;

typedef struct MachineFunction {
    const Function *fn;
    const Target *target;
    Arena *arena;
    ARRAY(MachineBlock) blocks; // up to allocation in the order of Cfg.order, which their numbers follow
    IndexArray layout;          // after allocation: the blocks to encode, in order
    ARRAY(VregInfo) vregs;
    ARRAY(IndexArray) jump_tables; // of blocks; an entry becomes 32 bits, its address less the table's
    ARRAY(BlockLabel) labels;
    ARRAY(MachineStatement) statements; // of inline assembly
    const StatementReader *reader;      // for those
    Frame frame;
    uint64_t target_notes; // the target's own, from one of its hooks to the next
} MachineFunction;

// The call whose exceptions go to the block's landing pad; null if it has none.
static inline const MachineInst *invoked_call(const MachineBlock *block) {
    if (!block->landing_pad) return NULL;
    const MachineInst *call = &ARRAY_LAST(block->insts);
    while (!(call->flags & INST_CALLS)) call--;
    return call;
}

static inline Vreg machine_new_vreg(MachineFunction *mf, RegClassId reg_class, Type type) {
    ARRAY_PUSH(mf->arena, mf->vregs, (VregInfo){type, reg_class});
    return mf->vregs.count - 1;
}

// Appends an instruction whose operands are still to be filled in. The pointer lasts until the next is appended.
static inline MachineInst *machine_append(MachineFunction *mf, InstArray *insts, uint32_t opcode, Type type,
                                          uint32_t operand_count) {
    Operand *operands = ARENA_NEW(mf->arena, Operand, operand_count);
    ARRAY_RESERVE(mf->arena, *insts, 1U);
    MachineInst *inst = &insts->items[insts->count++];
    *inst = (MachineInst){
        .operands = operands, .type = type, .opcode = (uint16_t)opcode, .operand_count = (uint16_t)operand_count};
    return inst;
}

static inline Operand use_operand(Vreg vreg, RegClassId reg_class) { return (Operand){vreg, NO_REG, reg_class, 0}; }
static inline Operand def_operand(Vreg vreg, RegClassId reg_class) {
    return (Operand){vreg, NO_REG, reg_class, OPERAND_DEF};
}

static inline Operand fixed_operand(Operand operand, PhysReg reg) {
    return (Operand){operand.vreg, reg, operand.reg_class, (uint8_t)(operand.flags | OPERAND_FIXED)};
}

static inline Operand flagged_operand(Operand operand, uint32_t flags) {
    operand.flags |= (uint8_t)flags;
    return operand;
}

// For code made after allocation.
static inline MachineInst jump_to_block(BlockId to) {
    return (MachineInst){.opcode = MI_JUMP, .flags = INST_BRANCHES, .place = {.kind = PLACE_BLOCK, .id = to}};
}

static inline IndexArray only_block(const MachineFunction *mf, BlockId id) {
    return (IndexArray){arena_copy(mf->arena, &id, sizeof id), 1, 1};
}

static inline Operand register_operand(PhysReg reg) { return (Operand){NO_VREG, reg, 0, OPERAND_FIXED}; }
