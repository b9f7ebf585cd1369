// ARMv7's permutes, shifts and tables, as moves for the planner. A Q register is two blocks, each a D register.
#include "shuffle/moves.h"
#include "target/armv7/instructions.h"

enum { D = 8, Q = 16, BOTH = D | Q, A = DESTROYS_A, AB = DESTROYS_A | DESTROYS_B, ONE = INSTRUCTION };

// clang-format off
#define EXCHANGE(opcode, widths, shape, unit)                                                                          \
    {opcode, widths, shape, unit, 16, 0, ONE + 1, AB, 0}, {opcode, widths, shape, unit, 16, 1, ONE + 3, AB, 0}
#define WOVEN(widths, unit)                                                                                            \
    EXCHANGE(ARM_VTRN, BOTH, SHAPE_TRANSPOSE, unit), EXCHANGE(ARM_VZIP, widths, SHAPE_ZIP, unit),                      \
    EXCHANGE(ARM_VUZP, widths, SHAPE_UNZIP, unit)
#define SHIFTS(span)                                                                                                   \
    {ARM_VSHL_IMM, BOTH, SHAPE_SHIFT_UP,  1, span, 0, ONE,     0, 0}, {ARM_VSHR_U, BOTH, SHAPE_SHIFT_DOWN,  1, span, 0, ONE,     0, 0}, \
    {ARM_VSLI,     BOTH, SHAPE_INSERT_UP, 1, span, 0, ONE + 1, A, 0}, {ARM_VSRI,   BOTH, SHAPE_INSERT_DOWN, 1, span, 0, ONE + 1, A, 0}
#define BY_LANE(unit)                                                                                                  \
    {ARM_VDUP_LANE,   BOTH, SHAPE_SPLAT,  unit, 16,         0,             ONE,     0, 0},                             \
    {ARM_VMOVN,       D,    SHAPE_NARROW, unit, 16,         0,             ONE,     0, 0},                             \
    {ARM_VSHRN,       D,    SHAPE_NARROW, unit, 16,         1,             ONE + 1, 0, 0},                             \
    {ARM_VMOVL_U,     Q,    SHAPE_WIDEN,  unit, 2 * (unit), 0,             ONE,     0, 0},                             \
    {ARM_VSHLL_WIDTH, Q,    SHAPE_WIDEN,  unit, 2 * (unit), WIDEN_TO_HIGH, ONE,     0, 0},                             \
    {ARM_VTRN_HALVES, Q,    SHAPE_HALVES, unit, 16,       SHAPE_TRANSPOSE, ONE,     A, 0}

static const Move moves[] = {
    // opcode        widths shape          unit span variant cost flags constant
    {MI_NOTHING,      D,    SHAPE_UPPER,   8, 8,  0, 2,   0, 0},
    {MI_JOIN,         Q,    SHAPE_ZIP,     8, 16, 0, 6,   RENAMES, 0},
    {ARM_VREV64,      BOTH, SHAPE_REVERSE, 4, 8,  0, ONE, 0, 0},
    {ARM_VREV64,      BOTH, SHAPE_REVERSE, 2, 8,  0, ONE, 0, 0},
    {ARM_VREV64,      BOTH, SHAPE_REVERSE, 1, 8,  0, ONE, 0, 0},
    {ARM_VREV32,      BOTH, SHAPE_REVERSE, 2, 4,  0, ONE, 0, 0},
    {ARM_VREV32,      BOTH, SHAPE_REVERSE, 1, 4,  0, ONE, 0, 0},
    {ARM_VREV16,      BOTH, SHAPE_REVERSE, 1, 2,  0, ONE, 0, 0},
    {ARM_VEXT,        BOTH, SHAPE_WINDOW,  1, 16, 0, ONE, 0, 0},
    BY_LANE(4), BY_LANE(2), BY_LANE(1),
    WOVEN(Q, 4), WOVEN(BOTH, 2), WOVEN(BOTH, 1),
    SHIFTS(8), SHIFTS(4), SHIFTS(2),
    {ARM_VZIP_HALVES, Q,    SHAPE_HALVES,  2, 16, SHAPE_ZIP,   ONE, A, 0},
    {ARM_VZIP_HALVES, Q,    SHAPE_HALVES,  1, 16, SHAPE_ZIP,   ONE, A, 0},
    {ARM_VUZP_HALVES, Q,    SHAPE_HALVES,  2, 16, SHAPE_UNZIP, ONE, A, 0},
    {ARM_VUZP_HALVES, Q,    SHAPE_HALVES,  1, 16, SHAPE_UNZIP, ONE, A, 0},
    {ARM_MOVE_LANE,   D,    SHAPE_INSERT,  4, 8,  0, ONE + 4, A, 0},
    {ARM_MOVE_LANE,   Q,    SHAPE_INSERT,  4, 16, 0, ONE + 4, A, 0},
    {ARM_VAND,        D,    SHAPE_CLEAR,   1, 16, 0, ONE,     0, ONE},
    {ARM_VAND,        Q,    SHAPE_CLEAR,   1, 16, 0, ONE,     IMMEDIATE_MASKS, 2 * ONE},
    {ARM_VBIT,        D,    SHAPE_SELECT,  1, 16, 0, ONE + 1, A, ONE},
    {ARM_VBIT,        Q,    SHAPE_SELECT,  1, 16, 0, ONE + 1, A | IMMEDIATE_MASKS, 2 * ONE},
    {ARM_VTBL1,       D,    SHAPE_TABLE,   1, 8,  1, ONE + 1, CAN_ZERO, ONE + 2},
    {ARM_VTBL2,       D,    SHAPE_TABLE,   1, 16, 1, ONE + 2, CAN_ZERO, ONE + 2},
    {ARM_VTBL2,       D,    SHAPE_TABLE,   1, 8,  2, ONE + 6, CAN_ZERO, ONE + 2},
    {ARM_VTBL4,       D,    SHAPE_TABLE,   1, 16, 2, ONE + 9, CAN_ZERO, ONE + 2},
};
// clang-format on

const MoveRows armv7_move_rows = {moves, COUNT_OF(moves)};
