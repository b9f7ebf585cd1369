// Emits the moves of moves.c.
#include "machine/move_emitter.h"
#include "target/aarch64/instructions.h"

enum { Q = 16 };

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
extern const MoveRows aarch64_move_rows;
extern const OptionTable aarch64_options;
extern const MoveSpelling neon_move_spelling;

const MoveSet aarch64_moves = {&aarch64_move_rows, &aarch64_options,    Q,    NULL,
                               &emission,          &neon_move_spelling, NULL, NULL};
