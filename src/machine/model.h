// A target's registers, and its hooks for the passes over machine code.
#pragma once

#include "machine/select.h"

typedef struct {
    RegBank bank;
    uint8_t units;    // consecutive registers that one value takes: 2 for ARMv7's Q, named by its even lower D
    uint64_t members; // by number within the bank
} RegClass;

struct MachineModel {
    const RegClass *classes;
    uint32_t class_count;
    RegSet allocatable;               // with the frame pointer, but not the stack pointer or `finish`'s scratch
    const PhysReg *order[BANK_COUNT]; // the allocatable registers, best first, ending with NO_REG
    uint64_t mask_registers;          // those in the vector bank that hold only an <N x i1>
    RegSet callee_saved;
    uint32_t callee_saved_vector_bytes; // how much of a callee-saved vector register survives a call
    uint64_t callee_saved_scalars_only; // the callee-saved vector registers in which only a scalar survives
    PhysReg frame_pointer;
    uint64_t
        frame_registers; // the stack pointer, and others that only the prologue makes usable; 0 if it must come first
    PhysReg caught[2];   // hold the exception and its selector in a landing pad
    PhysReg tail_callee; // holds the address for an indirect tail call; the epilogue leaves it alone
    bool drops_weak_branches; // a linker may remove a branch to a missing weak function, so none can be a tail call
    bool splits_conditions;   // it has no cheap way to combine two compares, so it branches on each
    uint8_t loop_alignment;   // log2

    // The widest class that can hold a legal type.
    RegClassId (*class_of)(Type type);

    // The rules: emits the instructions for a node and returns its value. Gives ARG_NONE if no rule applies.
    Arg (*select)(Selector *s, Ref ref);

    // Whether the table has the instruction for this type on this target.
    bool (*has_instruction)(const Target *target, uint32_t opcode, Type type);

    // Emits one instruction of the table, with the constraints that its row gives, and returns its result.
    Arg (*emit)(Selector *s, uint32_t opcode, Type type, const Arg *args, uint32_t count);

    // Emits the test of an i1 and the conditional branches that are taken if it is true.
    void (*branch)(Selector *s, Ref condition, BlockId taken);

    // Emits the jump through a table, for a pointer-sized index.
    void (*jump_through_table)(Selector *s, Ref index, uint32_t table);

    // Emits the jump to an address within the function.
    void (*jump_to_label)(Selector *s, Ref address);

    // The rest of these may be null.
    // Those of the allocatable vector registers that the CPU has.
    uint64_t (*present_vectors)(const Target *target);

    // Adjusts an MI_CALL that has just been emitted, say to fix the register of the callee's address.
    void (*constrain_call)(Selector *s, MachineInst *call);

    // Whether a call with no stack arguments may become an MI_TAIL_CALL, which goes through `constrain_call` too.
    // `callee` is null for an indirect one. Without the hook, any may.
    bool (*can_tail_call)(const Selector *s, const Symbol *callee);

    // Improves the selected code, which is still SSA, and may ask for a frame pointer.
    void (*before_allocation)(MachineFunction *mf);

    // Makes the instruction read the given use from memory, if it can, by changing its operands and place. That is
    // where the value's recipe loads it from, unless `recipe` is null: then it is the spill slot.
    bool (*fold_reload)(MachineFunction *mf, MachineInst *inst, uint32_t operand, const MachineInst *recipe,
                        uint32_t slot);

    // With Abi.may_sign_return_addresses: emits what gives the plain address.
    Arg (*strip_signature)(Selector *s, Ref address);

    // Negates a conditional branch, if it can.
    bool (*invert_branch)(MachineInst *branch);

    // Runs last, once blocks and slots are laid out. Adds the prologue and epilogues, and leaves only what
    // the encoder takes: the target's own instructions, MI_JUMP and MI_CFI_*, and no place in the frame.
    void (*finish)(MachineFunction *mf);
};
