// ARMv7's permutes, shifts and tables, as moves for the planner. A Q register is two blocks, each a D register.
#include "machine/move_emitter.h"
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

static Arg emit_table(MoveEmitter *e, const MoveUse *use, Type type) {
    const uint32_t opcode = use->move->opcode;
    const Arg a = e->operands[0], b = e->operands[1], indices = table_constant(e, use, 0xFF);
    if (opcode == ARM_VTBL4) return EMIT_MOVE(e, opcode, type, a, b, indices);
    return EMIT_MOVE(e, opcode, type, use->move->variant == 1 ? a : armv7_join(e->s, move_type(1, Q), a, b), indices);
}

static bool reads_quad(const MoveUse *use) {
    const Move *move = use->move;
    if (move->shape == SHAPE_TABLE || move->shape == SHAPE_NARROW) return move->span == Q;
    if (move->shape == SHAPE_SPLAT) return use->parameter * move->unit >= D;
    return move->shape == SHAPE_UPPER || (use->width == Q && move->opcode != MI_JOIN && move->shape != SHAPE_WIDEN);
}

static Arg emit_move(MoveEmitter *e, const MoveUse *use) {
    const Move *move = use->move;
    const uint32_t opcode = move->opcode;
    const int64_t p = use->parameter;
    const Type type = move_type(move->unit, use->width), by_span = move_type(min_u32(move->span, D), use->width);
    for (uint32_t k = 0; k < move_operand_count(move) && reads_quad(use); k++)
        e->operands[k] = armv7_settle(e->s, move_type(1, D), e->operands[k]);
    const Arg a = e->operands[0], b = e->operands[1];
    if (opcode == MI_JOIN) return armv7_join(e->s, type, a, b);
    switch (move->shape) {
    case SHAPE_UPPER: return e->is_last ? armv7_settle(e->s, type, armv7_upper(e->s, a)) : armv7_upper(e->s, a);
    case SHAPE_ZIP:
    case SHAPE_UNZIP:
    case SHAPE_TRANSPOSE: return arg_reg((Vreg)EMIT_MOVE(e, opcode, type, a, b).value + move->variant);
    case SHAPE_WINDOW: return EMIT_MOVE(e, opcode, type, a, b, arg_imm(p));
    case SHAPE_SPLAT:
        return EMIT_MOVE(e, opcode, type, reads_quad(use) ? armv7_upper(e->s, a) : a, arg_imm(p % (D / move->unit)));
    case SHAPE_NARROW:
        return move->variant ? EMIT_MOVE(e, opcode, type, a, arg_imm(8 * (int64_t)move->unit))
                             : EMIT_MOVE(e, opcode, type, a);
    case SHAPE_WIDEN: return EMIT_MOVE(e, opcode, by_span, a);
    case SHAPE_SHIFT_UP:
    case SHAPE_SHIFT_DOWN: return EMIT_MOVE(e, opcode, by_span, a, arg_imm(8 * p));
    case SHAPE_INSERT_UP:
    case SHAPE_INSERT_DOWN: return EMIT_MOVE(e, opcode, by_span, a, b, arg_imm(8 * p));
    case SHAPE_INSERT: {
        const InsertParameter lanes = unpack_insert(use->parameter);
        return EMIT_MOVE(e, opcode, type, a, b, arg_imm(lanes.to), arg_imm(lanes.from));
    }
    case SHAPE_CLEAR: return EMIT_MOVE(e, opcode, type, a, selector_constant(e, use));
    case SHAPE_SELECT: return EMIT_MOVE(e, opcode, type, a, b, selector_constant(e, use));
    case SHAPE_TABLE: return emit_table(e, use, type);
    default: return EMIT_MOVE(e, opcode, type, a);
    }
}

static const MoveEmission emission = {emit_move};
extern const MoveSpelling neon_move_spelling;

const MoveSet armv7_moves = {moves, COUNT_OF(moves), D, NULL, &emission, &neon_move_spelling};
