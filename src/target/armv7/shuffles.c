// Emits the moves of moves.c. A Q register is two blocks, each a D register.
#include "machine/move_emitter.h"
#include "target/armv7/instructions.h"

enum { D = 8, Q = 16 };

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
extern const MoveRows armv7_move_rows;
extern const OptionTable armv7_options;
extern const MoveSpelling neon_move_spelling;

const MoveSet armv7_moves = {&armv7_move_rows, &armv7_options, D, NULL, &emission, &neon_move_spelling, NULL, NULL};
