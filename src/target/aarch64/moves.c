// AArch64's permutes, shifts, inserts and tables, as moves for the planner.
#include "shuffle/moves.h"
#include "target/aarch64/instructions.h"

enum { D = 8, Q = 16, BOTH = D | Q, A = DESTROYS_A, ONE = INSTRUCTION, LOADED = 2 * ONE + 2 };

// clang-format off
#define WOVEN(widths, unit)                                                                                            \
    {A64_ZIP1, widths, SHAPE_ZIP,       unit, 16, 0, ONE, 0, 0}, {A64_ZIP2, widths, SHAPE_ZIP,       unit, 16, 1, ONE, 0, 0}, \
    {A64_UZP1, widths, SHAPE_UNZIP,     unit, 16, 0, ONE, 0, 0}, {A64_UZP2, widths, SHAPE_UNZIP,     unit, 16, 1, ONE, 0, 0}, \
    {A64_TRN1, widths, SHAPE_TRANSPOSE, unit, 16, 0, ONE, 0, 0}, {A64_TRN2, widths, SHAPE_TRANSPOSE, unit, 16, 1, ONE, 0, 0}
#define SHIFTS(span)                                                                                                   \
    {A64_SHL, Q, SHAPE_SHIFT_UP,  1, span, 0, ONE + 1, 0, 0}, {A64_USHR, Q, SHAPE_SHIFT_DOWN,  1, span, 0, ONE + 1, 0, 0}, \
    {A64_SLI, Q, SHAPE_INSERT_UP, 1, span, 0, ONE + 1, A, 0}, {A64_SRI,  Q, SHAPE_INSERT_DOWN, 1, span, 0, ONE + 1, A, 0}
#define BY_LANE(unit)                                                                                                  \
    {A64_DUP_LANE, Q, SHAPE_SPLAT, unit, 16, 0, ONE, 0, 0}, {A64_INS_LANE, Q, SHAPE_INSERT, unit, 16, 0, ONE + 1, A, 0}
#define WIDENING(unit)                                                                                                 \
    {A64_USHLL,             Q, SHAPE_WIDEN, unit, 2 * (unit), 0,                               ONE + 1, 0, 0},         \
    {A64_USHLL | A64_UPPER, Q, SHAPE_WIDEN, unit, 2 * (unit), WIDEN_FROM_HIGH,                 ONE + 1, 0, 0},         \
    {A64_SHLL,              Q, SHAPE_WIDEN, unit, 2 * (unit), WIDEN_TO_HIGH,                   ONE + 1, 0, 0},         \
    {A64_SHLL | A64_UPPER,  Q, SHAPE_WIDEN, unit, 2 * (unit), WIDEN_TO_HIGH | WIDEN_FROM_HIGH, ONE + 1, 0, 0}

static const Move moves[] = {
    WOVEN(Q, 8), WOVEN(BOTH, 4), WOVEN(BOTH, 2), WOVEN(BOTH, 1),
    // opcode   widths shape          unit span variant cost flags constant
    {A64_VREV64, BOTH, SHAPE_REVERSE, 4, 8,  0, ONE, 0, 0},
    {A64_VREV64, BOTH, SHAPE_REVERSE, 2, 8,  0, ONE, 0, 0},
    {A64_VREV64, BOTH, SHAPE_REVERSE, 1, 8,  0, ONE, 0, 0},
    {A64_VREV32, BOTH, SHAPE_REVERSE, 2, 4,  0, ONE, 0, 0},
    {A64_VREV32, BOTH, SHAPE_REVERSE, 1, 4,  0, ONE, 0, 0},
    {A64_VREV16, BOTH, SHAPE_REVERSE, 1, 2,  0, ONE, 0, 0},
    {A64_EXT,    BOTH, SHAPE_WINDOW,  1, 16, 0, ONE, 0, 0},
    BY_LANE(8), BY_LANE(4), BY_LANE(2), BY_LANE(1),
    SHIFTS(8), SHIFTS(4), SHIFTS(2),
    WIDENING(4), WIDENING(2), WIDENING(1),
    {A64_VAND,   BOTH, SHAPE_CLEAR,   1, 16, 0, ONE,      IMMEDIATE_MASKS,     LOADED},
    {A64_BSL,    BOTH, SHAPE_SELECT,  1, 16, 0, ONE + 6,  IMMEDIATE_MASKS,     LOADED},
    {A64_TBL1,   BOTH, SHAPE_TABLE,   1, 16, 1, ONE + 1,  CAN_ZERO, LOADED},
    {A64_TBL2,   BOTH, SHAPE_TABLE,   1, 16, 2, ONE + 7,  CAN_ZERO, LOADED},
    {A64_TBL3,   BOTH, SHAPE_TABLE,   1, 16, 3, 2 * ONE,  CAN_ZERO, LOADED},
    {A64_TBL4,   BOTH, SHAPE_TABLE,   1, 16, 4, 2 * ONE + 8, CAN_ZERO, LOADED},
};
// clang-format on

const MoveRows aarch64_move_rows = {moves, COUNT_OF(moves)};
