// POWER's permutes, as moves for the planner. The hardware counts lanes from the most significant,
// so every instruction takes its operands, and its lane numbers, the other way round.
#include "machine/move_emitter.h"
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

// The type that picks the instruction's lane size.
static Type instruction_type(const Move *move) {
    if (move->shape == SHAPE_UNZIP) return move_type(2U * move->unit, V);
    return move_type(move->span < V ? move->span : move->unit, V);
}

static bool adapt(const Target *target, Move *move, uint32_t width) {
    (void)width;
    // The address takes an instruction more, and on ELFv2 two in each function that uses the TOC.
    if (shape_has_constant(move->shape))
        move->constant_cost = (uint8_t)(LOADED + ONE + (target->layout.big_endian ? 0 : ONE + ONE / 2));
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
extern const MoveSpelling power_move_spelling;

const MoveSet power_moves = {moves, COUNT_OF(moves), V, adapt, &emission, &power_move_spelling};
