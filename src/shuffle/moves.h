// How a target describes its shuffle instructions to the planner: what each does to bytes, and what it costs.
// Lanes are numbered from the least significant on every target.
#pragma once

#include "ir/target.h"
#include "shuffle/mask.h"

// A move works on lanes of `unit` bytes, and does the same in each `span` bytes of its operands a and b.
// p is its parameter and v its variant.
typedef enum {
    // The planner lists every parameter of these.
    SHAPE_ZIP,         // a0 b0 a1 b1…, from the low halves, or the high ones if v
    SHAPE_UNZIP,       // a's even lanes and then b's, or the odd ones if v
    SHAPE_PACK,        // a's even lanes and then b's, given that the odd ones are zero
    SHAPE_TRANSPOSE,   // a0 b0 a2 b2…, or a1 b1 a3 b3… if v
    SHAPE_WINDOW,      // a followed by b, from byte p on
    SHAPE_PAIR,        // a half of a and then a half of b; p has a bit for each, set for the high one
    SHAPE_REPLACE_LOW, // a, with lane 0 from b
    SHAPE_INSERT_UP,   // b moved up by p bytes, above the bytes of a
    SHAPE_INSERT_DOWN,
    SHAPE_SHIFT_UP, // a moved up by p bytes, above zeros
    SHAPE_SHIFT_DOWN,
    SHAPE_ROTATE_UP,
    SHAPE_REVERSE,
    SHAPE_SPLAT,    // lane p of a's first span, everywhere; only lane 0 if v
    SHAPE_WIDEN,    // each lane padded with zeros to a span; v holds WidenVariant
    SHAPE_NARROW,   // the even lanes, or the odd ones if v, of an operand twice as wide
    SHAPE_KEEP_LOW, // lane 0, and zeros
    SHAPE_UPPER,    // lane v + 1 of an operand that may be wider, and zeros
    SHAPE_TRUNCATE, // the first lane of each span, and then zeros
    SHAPE_HALVES,   // the move of shape v & 7 on the two halves of a, giving both its variants side by side

    // It works out the parameter of these from the mask.
    SHAPE_PICK,   // any lanes of a's span, by a field of p for each; v holds PickVariant
    SHAPE_BLEND,  // lane i from b if bit i % 8 of p is set
    SHAPE_INSERT, // a, with a lane of b, as InsertParameter says; only lane v - 1 of b if v

    // And for these it works out a constant operand.
    SHAPE_TABLE,  // any lanes of v operands; with several spans, each result span reads its own
    SHAPE_SELECT, // each byte from a or b
    SHAPE_CLEAR,  // each byte from a, or zero

    SHAPE_OR, // a and b, given that one of them is zero in each byte
} Shape;

typedef enum { WIDEN_FROM_HIGH = 1, WIDEN_TO_HIGH = 2 } WidenVariant;

typedef enum {
    PICK_EVERYWHERE,
    PICK_IN_EVEN_SPANS, // the others stay as they are
    PICK_IN_ODD_SPANS,
    PICK_FROM_TWO, // the high half of each span picks from b
} PickVariant;

typedef struct {
    uint8_t to, from; // lanes
    uint8_t zeroed;   // a bit for each lane
} InsertParameter;

static inline uint32_t pack_insert(InsertParameter p) {
    return p.to | (uint32_t)p.from << 8 | (uint32_t)p.zeroed << 16;
}
static inline InsertParameter unpack_insert(uint32_t p) {
    return (InsertParameter){(uint8_t)p, (uint8_t)(p >> 8), (uint8_t)(p >> 16)};
}

typedef enum {
    DESTROYS_A = 1 << 0, // so an operand that is still needed must be copied first
    DESTROYS_B = 1 << 1,
    CAN_ZERO = 1 << 2,        // a table or insert that can also give zeros
    PREPARES_EACH = 1 << 3,   // all but the last instruction of its cost is spent on each operand; it counts one
    IMMEDIATE_MASKS = 1 << 4, // its constant takes one instruction if it repeats every eight bytes
    RENAMES = 1 << 5,         // it joins two blocks, and copies only one that a source holds elsewhere
    USES_MASK = 1 << 6,       // a select or clear by a mask register, which the move before it may take on instead
    TAKES_MASK = 1 << 8,      // times the bytes that a bit of the mask then governs
} MoveFlag;

// Costs are in sixteenths of an instruction. The remainders break ties, in favour of lower latency.
enum { INSTRUCTION = 16 };

// A move between blocks takes more cycles than one within them.
enum { CROSSING_DELAY = 2 };

// What a constant costs in a loop is divided by this. It is made before the loop, but still takes a register.
enum { LOOP_DISCOUNT = 8 };

typedef struct {
    uint16_t opcode;
    uint8_t widths; // the register sizes that it comes in, or-ed together: 8, 16, 32 and 64
    uint8_t shape;  // Shape
    uint8_t unit, span, variant;
    uint8_t cost;
    uint16_t flags;        // MoveFlag
    uint8_t constant_cost; // of making its constant operand, outside a loop
} Move;

// A move with everything decided.
typedef struct {
    const Move *move;
    uint32_t width;
    uint32_t parameter;
    ByteMask control; // for a listed shape, or one with a constant: the result, with the operands as the sources
} MoveUse;

// A target's moves.c defines these as ARCH_move_rows, from which the build makes ARCH_options.
typedef struct {
    const Move *items; // of equals, the first is taken
    uint32_t count;
} MoveRows;

typedef struct OptionTable OptionTable;   // shuffle/options.h
typedef struct MoveEmission MoveEmission; // machine/move_emitter.h
typedef struct MoveSpelling MoveSpelling; // shuffle/spelling.h
typedef struct WidePlanner WidePlanner;   // machine/wide_planner.h

struct MoveSet {
    const MoveRows *rows;
    const OptionTable *options; // null for the wide planner, which makes its own
    uint32_t block_bytes;       // a wider register is several blocks, between which few moves can carry bytes

    // Whether the target has the move at this width. May raise its cost and change its flags.
    // Null if it has them all.
    bool (*adapt)(const Target *target, Move *move, uint32_t width);

    const MoveEmission *emission;
    const MoveSpelling *spelling;

    // Null unless there are registers of 64 bytes: the same moves for the second build of the planner, and that build.
    const MoveSet *wide;
    const WidePlanner *wide_planner;
};

// Those for this build of the planner.
static inline const MoveSet *moves_of(const Target *target) {
    return MASK_BYTES > NARROW_SHUFFLE ? target->arch->moves->wide : target->arch->moves;
}

static inline bool shape_is_listed(uint32_t shape) { return shape < SHAPE_PICK; }
static inline bool shape_has_constant(uint32_t shape) { return shape >= SHAPE_TABLE && shape <= SHAPE_CLEAR; }

uint32_t move_operand_count(const Move *move);

// The parameters of a listed shape.
typedef struct {
    uint32_t first, step, end;
} ParameterRange;
ParameterRange move_parameters(const Move *move, uint32_t width);

// What the move gives, with its operands as the sources. SHAPE_OR has no such pattern.
ByteMask move_pattern(const MoveUse *use);

// The bytes of its operands that a move needs to be zero.
Places move_required_zeros(const Move *move, uint32_t width);

// The constant of a table: for each lane, its index in the operands laid end to end, or `zero`.
void move_table_indices(const MoveUse *use, uint8_t zero, uint8_t *indices);

// The constant of a select or a clear: all ones where it takes its last operand.
void move_selector(const MoveUse *use, uint8_t *bytes);

// The same with a bit for each lane.
uint64_t move_mask_bits(const MoveUse *use);
