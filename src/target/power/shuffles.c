// Says which of the moves of moves.c a POWER CPU has, and emits them.
// The hardware counts lanes from the most significant,
// so every instruction takes its operands, and its lane numbers, the other way round.
#include "machine/move_emitter.h"
#include "target/power/instructions.h"

enum { V = 16 };

// The type that picks the instruction's lane size.
static Type instruction_type(const Move *move) {
    if (move->shape == SHAPE_UNZIP) return move_type(2U * move->unit, V);
    return move_type(move->span < V ? move->span : move->unit, V);
}

static bool adapt(const Target *target, Move *move, uint32_t width) {
    (void)width;
    // The address takes an instruction more, and on ELFv2 two in each function that uses the TOC.
    if (shape_has_constant(move->shape))
        move->constant_cost =
            (uint8_t)(move->constant_cost + INSTRUCTION + (target->layout.big_endian ? 0 : 3 * INSTRUCTION / 2));
    // Before xxspltib, most counts for doublewords cannot be made in one instruction.
    if (move->span == 8 && !target_has(target, POWER_9)) return false;
    return power_has_instruction(target, move->opcode, instruction_type(move));
}

static Arg emit_permute(MoveEmitter *e, const MoveUse *use, Type type) {
    uint8_t indices[MASK_BYTES];
    move_table_indices(use, 0, indices);
    for (uint32_t i = 0; i < V; i++) indices[i] ^= 2 * V - 1;
    return EMIT_MOVE(e, PPC_VPERM, type, e->operands[use->move->variant - 1], e->operands[0],
                     move_constant(e, type, indices));
}

// A count is taken modulo the lane's width, so a byte in vspltisb's range can stand for it.
static Arg shift_count(const MoveEmitter *e, const MoveUse *use) {
    const uint32_t bits = 8 * use->parameter;
    const int64_t count = use->move->span == 4 ? sign_extend(bits, 5) : bits;
    return arg_value(build_const(e->s->constants, move_type(1, V), (uint64_t)count));
}

static Arg emit_move(MoveEmitter *e, const MoveUse *use) {
    const Move *move = use->move;
    const uint32_t opcode = move->opcode;
    const int64_t p = use->parameter, unit = move->unit;
    const Type type = instruction_type(move);
    const Arg a = e->operands[0], b = e->operands[1];
    switch (move->shape) {
    case SHAPE_PAIR: return EMIT_MOVE(e, opcode, type, b, a, arg_imm(3 - p));
    case SHAPE_WINDOW: return EMIT_MOVE(e, opcode, type, b, a, arg_imm((V - p) / unit));
    case SHAPE_SPLAT: return EMIT_MOVE(e, opcode, type, a, arg_imm(V / unit - 1 - p));
    case SHAPE_REVERSE: return EMIT_MOVE(e, opcode, type, a);
    case SHAPE_ROTATE_UP:
    case SHAPE_SHIFT_UP:
    case SHAPE_SHIFT_DOWN: return EMIT_MOVE(e, opcode, type, a, shift_count(e, use));
    case SHAPE_INSERT:
        return EMIT_MOVE(e, opcode, type, a, b, arg_imm(V - (unpack_insert(use->parameter).to + 1) * unit));
    case SHAPE_CLEAR: return EMIT_MOVE(e, opcode, type, a, selector_constant(e, use));
    case SHAPE_SELECT: return EMIT_MOVE(e, opcode, type, a, b, selector_constant(e, use));
    case SHAPE_TABLE: return emit_permute(e, use, type);
    default: return EMIT_MOVE(e, opcode, type, b, a);
    }
}

static const MoveEmission emission = {emit_move};
extern const MoveRows power_move_rows;
extern const OptionTable power_options;
extern const MoveSpelling power_move_spelling;

const MoveSet power_moves = {&power_move_rows, &power_options, V, adapt, &emission, &power_move_spelling, NULL, NULL};
