// A calling convention, as a target describes it: it says where each part of a signature goes,
// and the legalizer builds the IR that puts it there or fetches it.
#pragma once

#include "ir/target.h"

// One register-sized part of a Param. A promoted scalar is already extended to its legal type, as its flags ask,
// and an i1 is an i32. The parts of a wide value come in memory order.
typedef struct {
    const Param *param;
    Type type;
    uint32_t index, count; // among the parts of its Param
} AbiPart;

// Where a part, or a piece of it, travels. A part may have several placements: pieces, or the same bits twice.
typedef struct {
    uint32_t part;
    // The type in which it travels. A wider integer extends an integer as the Param's flags ask. Otherwise
    // these are the part's own bits, from byte `source_offset` up, counting from the least significant.
    // For a by-value Param they come from that offset in its memory, and TYPE_VOID puts all the rest on the stack.
    Type type;
    uint32_t source_offset;
    PhysReg reg;         // or NO_REG for the stack
    bool is_upper_float; // an f32, or its bits as an i32, in the upper half of `reg`, whose lower half another
                         // placement may use
    bool is_duplicate;   // the receiver ignores it
    bool has_no_home;    // a by-value piece in a register, for which the callee must find memory itself
    // From the stack pointer at the call. For a by-value piece in a register: where the callee stores it,
    // next to the piece's neighbours; that may be negative, if the target's prologue makes room.
    int32_t stack_offset;
} Placement;

typedef struct {
    const AbiPart *parts;
    uint32_t part_count;
    ARRAY(Placement) placements; // in the order of their parts
} PlacedParts;

typedef struct {
    const Target *target;
    const Function *fn; // the one being compiled
    const Signature *signature;
    Arena *arena;
    PlacedParts params, results;         // results that no register takes go on the stack, after the arguments
    uint32_t stack_bytes;                // that the caller must provide, fixed linkage area included
    uint32_t registers_used[BANK_COUNT]; // by the parameters, counted as the target likes: for its variadic hooks
    uint32_t argument_bytes;             // where the parameters on the stack end: likewise
    PhysReg count_register;              // unless NO_REG, the caller sets it to the i32 registers_used[BANK_VECTOR]
    PhysReg struct_return_register;      // unless NO_REG, the callee returns its PARAM_STRUCT_RETURN pointer in it
} CallLayout;

struct Abi {
    uint32_t stack_alignment;
    uint32_t va_list_bytes;
    bool realigns_stack; // whether its frames can hold slots aligned past the stack, if the stack is not dynamic

    bool passes_wide_lane_as_vector; // whether a <1 x i128> travels as a vector, rather than as its integer

    // Fills in the placements and the fields below them.
    void (*place)(CallLayout *layout);

    // On entry to a variadic function: stores the registers that may hold further arguments, reading them with
    // OP_PARAM. What it returns is passed to start_va_list.
    Ref (*save_variadic_registers)(Builder *b, const CallLayout *layout);
    void (*start_va_list)(Builder *b, const CallLayout *layout, Ref saved, Ref va_list_address);
};

static inline void place_in_register(const CallLayout *layout, PlacedParts *parts, uint32_t part, Type type,
                                     PhysReg reg) {
    ARRAY_PUSH(layout->arena, parts->placements, (Placement){.part = part, .type = type, .reg = reg});
}

static inline void place_on_stack(const CallLayout *layout, PlacedParts *parts, uint32_t part, Type type,
                                  uint32_t offset) {
    ARRAY_PUSH(layout->arena, parts->placements,
               (Placement){.part = part, .type = type, .reg = NO_REG, .stack_offset = (int32_t)offset});
}
