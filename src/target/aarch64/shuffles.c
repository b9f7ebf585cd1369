// AArch64's permutes, shifts, inserts and tables, as moves for the planner.
#include "machine/move_emitter.h"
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

static Arg emit_table(MoveEmitter *e, const MoveUse *use, Type type) {
    const uint32_t count = move_operand_count(use->move);
    Arg args[MAX_SOURCES + 1];
    memcpy(args, e->operands, sizeof e->operands);
    args[count] = table_constant(e, use, 0xFF);
    return e->s->target->arch->model->emit(e->s, use->move->opcode, type, args, count + 1);
}

static Arg emit_move(MoveEmitter *e, const MoveUse *use) {
    const Move *move = use->move;
    const uint32_t opcode = move->opcode;
    const int64_t p = use->parameter;
    const Type type = move_type(move->unit, use->width), by_span = move_type(min_u32(move->span, 8), use->width);
    const Arg a = e->operands[0], b = e->operands[1];
    switch (move->shape) {
    case SHAPE_REVERSE: return EMIT_MOVE(e, opcode, type, a);
    case SHAPE_WINDOW: return EMIT_MOVE(e, opcode, type, a, b, arg_imm(p));
    case SHAPE_SPLAT: return EMIT_MOVE(e, opcode, type, a, arg_imm(p));
    case SHAPE_INSERT: {
        const InsertParameter lanes = unpack_insert(use->parameter);
        return EMIT_MOVE(e, opcode, type, a, arg_imm(lanes.to), b, arg_imm(lanes.from));
    }
    case SHAPE_SHIFT_UP:
    case SHAPE_SHIFT_DOWN: return EMIT_MOVE(e, opcode, by_span, a, arg_imm(8 * p));
    case SHAPE_INSERT_UP:
    case SHAPE_INSERT_DOWN: return EMIT_MOVE(e, opcode, by_span, a, b, arg_imm(8 * p));
    case SHAPE_WIDEN:
        return move->variant & WIDEN_TO_HIGH ? EMIT_MOVE(e, opcode, by_span, a)
                                             : EMIT_MOVE(e, opcode, by_span, a, arg_imm(0));
    case SHAPE_CLEAR: return EMIT_MOVE(e, opcode, type, a, selector_constant(e, use));
    case SHAPE_SELECT: return EMIT_MOVE(e, opcode, type, selector_constant(e, use), b, a);
    case SHAPE_TABLE: return emit_table(e, use, type);
    default: return EMIT_MOVE(e, opcode, type, a, b);
    }
}

static const MoveEmission emission = {emit_move};
extern const MoveSpelling neon_move_spelling;

const MoveSet aarch64_moves = {moves, COUNT_OF(moves), Q, NULL, &emission, &neon_move_spelling};
