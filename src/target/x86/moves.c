// x86's shuffle instructions, as moves for the planner.
#include "shuffle/moves.h"
#include "target/x86/instructions.h"

enum { XMM = 16, YMM = 32, BOTH = XMM | YMM, A = DESTROYS_A };

// A blend runs on more ports than a shuffle.
enum { ONE = INSTRUCTION, BLENDING = ONE - 1, CROSSING = ONE + CROSSING_DELAY };

// clang-format off
static const Move moves[] = {
    // opcode        widths shape              unit span variant cost   flags constant
    {X86_PSHUFD,      BOTH, SHAPE_PICK,        4,  16, PICK_EVERYWHERE,    ONE, 0, 0},
    {X86_PSHUFLW,     BOTH, SHAPE_PICK,        2,  8,  PICK_IN_EVEN_SPANS, ONE, 0, 0},
    {X86_PSHUFHW,     BOTH, SHAPE_PICK,        2,  8,  PICK_IN_ODD_SPANS,  ONE, 0, 0},
    {X86_SHUFP,       BOTH, SHAPE_PICK,        4,  16, PICK_FROM_TWO,      ONE, A, 0},
    {X86_VPERMQ,      YMM,  SHAPE_PICK,        8,  32, PICK_EVERYWHERE,    CROSSING, 0, 0},
    {X86_PUNPCKL,     BOTH, SHAPE_ZIP,         8,  16, 0, ONE,      A, 0},
    {X86_PUNPCKH,     BOTH, SHAPE_ZIP,         8,  16, 1, ONE,      A, 0},
    {X86_MOVHLPS,     XMM,  SHAPE_ZIP,         8,  16, 1, ONE + 1,  DESTROYS_B, 0},
    {X86_PUNPCKL,     BOTH, SHAPE_ZIP,         4,  16, 0, ONE,      A, 0},
    {X86_PUNPCKH,     BOTH, SHAPE_ZIP,         4,  16, 1, ONE,      A, 0},
    {X86_PUNPCKL,     BOTH, SHAPE_ZIP,         2,  16, 0, ONE,      A, 0},
    {X86_PUNPCKH,     BOTH, SHAPE_ZIP,         2,  16, 1, ONE,      A, 0},
    {X86_PUNPCKL,     BOTH, SHAPE_ZIP,         1,  16, 0, ONE,      A, 0},
    {X86_PUNPCKH,     BOTH, SHAPE_ZIP,         1,  16, 1, ONE,      A, 0},
    {X86_SHUFP,       BOTH, SHAPE_PAIR,        8,  16, 0, ONE,      A, 0},
    {X86_MOVS,        XMM,  SHAPE_REPLACE_LOW, 8,  16, 0, ONE,      A, 0},
    {X86_MOVS,        XMM,  SHAPE_REPLACE_LOW, 4,  16, 0, ONE,      A, 0},
    {X86_PALIGNR,     BOTH, SHAPE_WINDOW,      1,  16, 0, ONE,      DESTROYS_B, 0},
    {X86_MOVQ,        XMM,  SHAPE_KEEP_LOW,    8,  16, 0, ONE,      0, 0},
    {X86_PSLLI,       BOTH, SHAPE_SHIFT_UP,    1,  8,  0, ONE,      A, 0},
    {X86_PSRLI,       BOTH, SHAPE_SHIFT_DOWN,  1,  8,  0, ONE,      A, 0},
    {X86_PSLLI,       BOTH, SHAPE_SHIFT_UP,    1,  4,  0, ONE,      A, 0},
    {X86_PSRLI,       BOTH, SHAPE_SHIFT_DOWN,  1,  4,  0, ONE,      A, 0},
    {X86_PSLLI,       BOTH, SHAPE_SHIFT_UP,    1,  2,  0, ONE,      A, 0},
    {X86_PSRLI,       BOTH, SHAPE_SHIFT_DOWN,  1,  2,  0, ONE,      A, 0},
    {X86_PSLLDQ,      BOTH, SHAPE_SHIFT_UP,    1,  16, 0, ONE,      A, 0},
    {X86_PSRLDQ,      BOTH, SHAPE_SHIFT_DOWN,  1,  16, 0, ONE,      A, 0},
    {X86_PMOVZXD,     BOTH, SHAPE_WIDEN,       4,  8,  0, ONE,      0, 0},
    {X86_PMOVZXW,     BOTH, SHAPE_WIDEN,       2,  4,  0, ONE,      0, 0},
    {X86_PMOVZXW,     BOTH, SHAPE_WIDEN,       2,  8,  0, ONE,      0, 0},
    {X86_PMOVZXB,     BOTH, SHAPE_WIDEN,       1,  2,  0, ONE,      0, 0},
    {X86_PMOVZXB,     BOTH, SHAPE_WIDEN,       1,  4,  0, ONE,      0, 0},
    {X86_PMOVZXB,     BOTH, SHAPE_WIDEN,       1,  8,  0, ONE,      0, 0},
    {X86_PBROADCAST,  YMM,  SHAPE_SPLAT,       8,  16, 1, ONE,      0, 0},
    {X86_PBROADCAST,  YMM,  SHAPE_SPLAT,       4,  16, 1, ONE,      0, 0},
    {X86_PBROADCAST,  BOTH, SHAPE_SPLAT,       2,  16, 1, ONE,      0, 0},
    {X86_PBROADCAST,  BOTH, SHAPE_SPLAT,       1,  16, 1, ONE,      0, 0},
    {X86_PACKUS,      BOTH, SHAPE_PACK,        2,  16, 0, ONE,      A, 0},
    {X86_PACKUS,      BOTH, SHAPE_PACK,        1,  16, 0, ONE,      A, 0},
    {X86_PACKSS,      BOTH, SHAPE_UNZIP,       2,  16, 0, 3 * ONE,  A | PREPARES_EACH, 0},
    {X86_PACKSS,      BOTH, SHAPE_UNZIP,       2,  16, 1, 2 * ONE,  A | PREPARES_EACH, 0},
    {X86_VEXTRACT128, XMM,  SHAPE_UPPER,       16, 16, 0, CROSSING, 0, 0},
    {X86_MOVA,        YMM,  SHAPE_KEEP_LOW,    16, 32, 0, ONE,      0, 0},
    {X86_PBLEND,      YMM,  SHAPE_REPLACE_LOW, 16, 32, 0, BLENDING, 0, 0},
    {X86_VINSERT128,  YMM,  SHAPE_ZIP,         16, 32, 0, ONE + 1,  0, 0},
    {X86_VPERM2X128,  YMM,  SHAPE_PAIR,        16, 32, 0, CROSSING, 0, 0},
    {X86_VPERM2X128,  YMM,  SHAPE_SHIFT_UP,    16, 32, 0, CROSSING, 0, 0},
    {X86_PBLEND,      BOTH, SHAPE_BLEND,       4,  32, 0, BLENDING, A, 0},
    {X86_PBLEND,      BOTH, SHAPE_BLEND,       2,  16, 0, ONE,      A, 0},
    {X86_INSERTPS,    XMM,  SHAPE_INSERT,      4,  16, 0, ONE + 1,  A | CAN_ZERO, 0},
    {X86_PINSR,       XMM,  SHAPE_INSERT,      2,  16, 0, 2 * ONE + 6, A, 0},
    {X86_PINSR,       XMM,  SHAPE_INSERT,      1,  16, 0, 2 * ONE + 6, A, 0},
    {X86_PAND,        BOTH, SHAPE_CLEAR,       1,  32, 0, BLENDING, A, ONE},
    {X86_PSHUFB,      BOTH, SHAPE_TABLE,       1,  16, 1, ONE,      A | CAN_ZERO, ONE + 3},
    {X86_PERMIL_VAR,  YMM,  SHAPE_TABLE,       4,  16, 1, ONE + 1,  0, ONE + 3},
    {X86_VPERMD,      YMM,  SHAPE_TABLE,       4,  32, 1, CROSSING, 0, ONE + 3},
    {X86_PBLENDV,     BOTH, SHAPE_SELECT,      1,  32, 0, ONE + 4,  A, ONE},
    {X86_PXOR,        BOTH, SHAPE_SELECT,      1,  32, 0, 3 * ONE,  A, ONE},
    {X86_POR,         BOTH, SHAPE_OR,          1,  32, 0, BLENDING, A, 0},
};
// clang-format on

const MoveRows x86_move_rows = {moves, COUNT_OF(moves)};
