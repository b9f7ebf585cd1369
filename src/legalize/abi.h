// A calling convention, as a target describes it: it says where each part of a signature goes,
// and the legalizer builds the IR that puts it there or fetches it.
#pragma once

#include "ir/target.h"

// One register's worth of a Param, as legalize/passing.c breaks it down. An integer is already extended to an i32 or a
// word, as its flags ask. The parts of a value come in memory order.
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
    bool is_in_x87;      // a result on x86's stack of floats, where the first is on top; `reg` is NO_REG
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
    PlacedParts params, results;
    bool returns_in_memory;              // then there are no results, and a hidden first parameter points to them
    uint32_t popped_bytes;               // that the callee takes off the stack
    uint32_t stack_bytes;                // that the caller must provide, fixed linkage area included
    uint32_t registers_used[BANK_COUNT]; // by the parameters, counted as the target likes: for its variadic hooks
    uint32_t argument_bytes;             // where the parameters on the stack end: likewise
    PhysReg count_register;              // unless NO_REG, the caller sets it to the i32 registers_used[BANK_VECTOR]
    PhysReg struct_return_register;      // unless NO_REG, the callee returns its PARAM_STRUCT_RETURN pointer in it
} CallLayout;

// Which vectors llc holds in one register, and how it gets there from the others.
typedef struct {
    uint32_t shortest_bytes;
    Type one_lane[2];       // the vectors of one lane among them
    bool promotes_lanes;    // a short vector of integers gets wider lanes, rather than more
    bool widens_one_lane;   // a vector of one lane gets more, rather than becoming a scalar
    bool widens_all_halves; // so does any short vector of `half` or `bfloat`, whatever its length
    Type half_register;     // holds one such number, or lane, in its low bits
    bool has_x87;           // an `x86_fp80` is one part

    // Whether the Param's lanes of `half` or `bfloat` each take a register. If this is null, they are like others.
    bool (*separates_halves)(const Target *target, const Param *param);
} VectorPassing;

struct Abi {
    uint32_t stack_alignment;
    uint32_t va_list_bytes;
    uint32_t return_address_bytes; // that a call pushes
    uint32_t back_chain_link;      // with a chain of stack pointers: where above its caller's a return address is kept
    bool realigns_stack;           // whether its frames can hold slots aligned past the stack, if that is not dynamic
    bool has_tail_convention;      // a `tailcc` callee pops its arguments; otherwise it is like any other
    bool has_cold_convention;      // a `coldcc` callee keeps more registers, which riffle's do not
    bool may_sign_return_addresses;
    VectorPassing vectors;

    // Places the results, if registers take them all.
    bool (*place_results)(CallLayout *layout);

    // Places the parameters, and fills in the fields from `stack_bytes` on.
    void (*place_params)(CallLayout *layout);

    // Fails if other code would pass this otherwise. May be null.
    void (*check_param)(const CallLayout *layout, const Param *param);

    // On entry to a variadic function: stores the registers that may hold further arguments, reading them with
    // OP_PARAM. What it returns is passed to start_va_list.
    Ref (*save_variadic_registers)(Builder *b, const CallLayout *layout);
    void (*start_va_list)(Builder *b, const CallLayout *layout, Ref saved, Ref va_list_address);
};

static inline bool has_half_lanes(const Param *param) { return param->flags & (PARAM_HALF_LANES | PARAM_BFLOAT_LANES); }
static inline bool has_long_lanes(const Param *param) {
    return param->flags & (PARAM_LONG_FLOAT_LANES | PARAM_FLOAT_PAIR_LANES);
}
static inline RegBank bank_of_part(Type type) { return is_vector(type) || is_float(type) ? BANK_VECTOR : BANK_INTEGER; }

// The number of parts of the whole argument that this part opens.
static inline uint32_t argument_part_count(const PlacedParts *parts, uint32_t first) {
    uint32_t end = first;
    for (uint32_t field = 0; field < parts->parts[first].param->fields; field++) end += parts->parts[end].count;
    return end - first;
}

static inline void place_in_register(const CallLayout *layout, PlacedParts *parts, uint32_t part, Type type,
                                     PhysReg reg) {
    ARRAY_PUSH(layout->arena, parts->placements, (Placement){.part = part, .type = type, .reg = reg});
}

static inline void place_on_stack(const CallLayout *layout, PlacedParts *parts, uint32_t part, Type type,
                                  uint32_t offset) {
    ARRAY_PUSH(layout->arena, parts->placements,
               (Placement){.part = part, .type = type, .reg = NO_REG, .stack_offset = (int32_t)offset});
}
