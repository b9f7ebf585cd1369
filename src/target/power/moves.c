// POWER's permutes, as moves for the planner.
#include "shuffle/moves.h"
#include "target/power/instructions.h"

enum { V = 16, A = DESTROYS_A, ONE = INSTRUCTION, LOADED = 2 * ONE };

// AltiVec's instructions reach only half the registers.
enum { ALTIVEC = ONE + 1 };

// clang-format off
#define SHIFTS(span)                                                                                                   \
    {PPC_VRL, V, SHAPE_ROTATE_UP,  1, span, 0, ALTIVEC, 0, ONE}, {PPC_VSL, V, SHAPE_SHIFT_UP, 1, span, 0, ALTIVEC, 0, ONE}, \
    {PPC_VSR, V, SHAPE_SHIFT_DOWN, 1, span, 0, ALTIVEC, 0, ONE}

static const Move moves[] = {
    // opcode    widths shape           unit span variant cost flags constant
    {PPC_XXPERMDI,  V, SHAPE_PAIR,      8, 16, 0, ONE,     0, 0},
    {PPC_XXSLDWI,   V, SHAPE_WINDOW,    4, 16, 0, ONE,     0, 0},
    {PPC_XXSPLTW,   V, SHAPE_SPLAT,     4, 16, 0, ONE,     0, 0},
    {PPC_XXMRGLW,   V, SHAPE_ZIP,       4, 16, 0, ONE,     0, 0},
    {PPC_XXMRGHW,   V, SHAPE_ZIP,       4, 16, 1, ONE,     0, 0},
    {PPC_VMRGOW,    V, SHAPE_TRANSPOSE, 4, 16, 0, ALTIVEC, 0, 0},
    {PPC_VMRGEW,    V, SHAPE_TRANSPOSE, 4, 16, 1, ALTIVEC, 0, 0},
    {PPC_VPKUM,     V, SHAPE_UNZIP,     4, 16, 0, ALTIVEC, 0, 0},
    {PPC_VPKUM,     V, SHAPE_UNZIP,     2, 16, 0, ALTIVEC, 0, 0},
    {PPC_VPKUM,     V, SHAPE_UNZIP,     1, 16, 0, ALTIVEC, 0, 0},
    {PPC_VMRGL,     V, SHAPE_ZIP,       2, 16, 0, ALTIVEC, 0, 0},
    {PPC_VMRGH,     V, SHAPE_ZIP,       2, 16, 1, ALTIVEC, 0, 0},
    {PPC_VMRGL,     V, SHAPE_ZIP,       1, 16, 0, ALTIVEC, 0, 0},
    {PPC_VMRGH,     V, SHAPE_ZIP,       1, 16, 1, ALTIVEC, 0, 0},
    {PPC_VSLDOI,    V, SHAPE_WINDOW,    1, 16, 0, ALTIVEC, 0, 0},
    {PPC_VSPLT,     V, SHAPE_SPLAT,     2, 16, 0, ALTIVEC, 0, 0},
    {PPC_VSPLT,     V, SHAPE_SPLAT,     1, 16, 0, ALTIVEC, 0, 0},
    {PPC_XXBR,      V, SHAPE_REVERSE,   1, 2,  0, ONE,     0, 0},
    {PPC_XXBR,      V, SHAPE_REVERSE,   1, 4,  0, ONE,     0, 0},
    {PPC_XXBR,      V, SHAPE_REVERSE,   1, 8,  0, ONE,     0, 0},
    {PPC_XXBRQ,     V, SHAPE_REVERSE,   1, 16, 0, ONE,     0, 0},
    SHIFTS(2), SHIFTS(4), SHIFTS(8),
    {PPC_XXINSERTW, V, SHAPE_INSERT,    4, 16, 3, ONE,     A, 0},
    {PPC_VINSERT,   V, SHAPE_INSERT,    2, 16, 5, ALTIVEC, A, 0},
    {PPC_VINSERT,   V, SHAPE_INSERT,    1, 16, 9, ALTIVEC, A, 0},
    {PPC_XXLAND,    V, SHAPE_CLEAR,     1, 16, 0, ONE,     0, LOADED},
    {PPC_XXSEL,     V, SHAPE_SELECT,    1, 16, 0, ONE,     0, LOADED},
    {PPC_VPERM,     V, SHAPE_TABLE,     1, 16, 1, ALTIVEC, 0, LOADED},
    {PPC_VPERM,     V, SHAPE_TABLE,     1, 16, 2, ALTIVEC, 0, LOADED},
};
// clang-format on

const MoveRows power_move_rows = {moves, COUNT_OF(moves)};
