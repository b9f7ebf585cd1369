// Says which of the moves of moves.c an x86 CPU has, and emits them.
#include "machine/move_emitter.h"
#include "target/x86/instructions.h"

enum { XMM = 16, YMM = 32 };

// The type that picks the instruction's variant.
static Type instruction_type(const Move *move, uint32_t width) {
    const bool by_span = move->opcode == X86_PSLLI || move->opcode == X86_PSRLI || move->shape == SHAPE_WIDEN;
    const uint32_t lane_size = by_span ? move->span : move->unit == 16 ? 4 : move->unit;
    return move_type(lane_size, move->shape == SHAPE_UPPER ? YMM : width);
}

static bool adapt(const Target *target, Move *move, uint32_t width) {
    const bool has_avx = target_has(target, X86_HAS_AVX);
    if (has_avx) move->flags &= (uint8_t)~(DESTROYS_A | DESTROYS_B);
    if (width == YMM && (move->shape == SHAPE_SPLAT || move->shape == SHAPE_WIDEN)) move->cost += CROSSING_DELAY;
    // Without VEX the selector must be in xmm0, which takes more copies than it saves.
    if (move->opcode == X86_PBLENDV && !has_avx) return false;
    if (move->opcode == X86_MOVHLPS && has_avx) return false;
    if (move->opcode == X86_MOVS && target_has(target, X86_HAS_SSE41)) return false;
    return (width == XMM || has_avx) && x86_has_instruction(target, move->opcode, instruction_type(move, width));
}

// Sign-extends one word of each pair, so that a signed pack keeps it.
static Arg isolate_words(MoveEmitter *e, const MoveUse *use, Arg pairs) {
    const Type type = move_type(4, use->width);
    if (!use->move->variant) pairs = EMIT_MOVE(e, X86_PSLLI, type, pairs, arg_imm(16));
    return EMIT_MOVE(e, X86_PSRAI, type, pairs, arg_imm(16));
}

static Arg emit_unzip(MoveEmitter *e, const MoveUse *use, Type type) {
    const Arg a = e->operands[0], b = e->operands[1], low = isolate_words(e, use, a);
    const Arg high = a.kind == b.kind && a.value == b.value ? low : isolate_words(e, use, b);
    return EMIT_MOVE(e, X86_PACKSS, type, low, high);
}

static Arg emit_insert(MoveEmitter *e, const MoveUse *use, Type type) {
    const InsertParameter p = unpack_insert(use->parameter);
    if (use->move->opcode == X86_INSERTPS)
        return EMIT_MOVE(e, X86_INSERTPS, type, e->operands[0], e->operands[1],
                         arg_imm(p.from << 6 | p.to << 4 | p.zeroed));
    const Arg lane = EMIT_MOVE(e, use->move->unit == 2 ? X86_PEXTRW : X86_PEXTR, type, e->operands[1], arg_imm(p.from));
    return EMIT_MOVE(e, X86_PINSR, type, e->operands[0], lane, arg_imm(p.to));
}

// Without a variable blend: b ^ ((a ^ b) & mask).
static Arg emit_select(MoveEmitter *e, const MoveUse *use, Type type) {
    if (use->move->opcode == X86_PBLENDV)
        return EMIT_MOVE(e, X86_PBLENDV, type, e->operands[0], e->operands[1], selector_constant(e, use));
    uint8_t takes_a[MASK_BYTES];
    move_selector(use, takes_a);
    for (uint32_t i = 0; i < use->width; i++) takes_a[i] ^= 0xFF;
    const Arg b = arg_reg(select_register(e->s, e->operands[1]));
    const Arg differences = EMIT_MOVE(e, X86_PXOR, type, e->operands[0], b);
    const Arg kept = EMIT_MOVE(e, X86_PAND, type, differences, move_constant(e, type, takes_a));
    return EMIT_MOVE(e, X86_PXOR, type, kept, b);
}

static Arg emit_move(MoveEmitter *e, const MoveUse *use, Type type) {
    enum { LOW_BLOCK_OF_B = 0x20, ZERO_LOW_BLOCK = 0x08, TABLE_ZERO = 0x80 };
    const uint32_t opcode = use->move->opcode, p = use->parameter;
    const Arg a = e->operands[0], b = e->operands[1];
    switch (opcode) {
    case X86_PSLLI:
    case X86_PSRLI: return EMIT_MOVE(e, opcode, type, a, arg_imm(8 * (int64_t)p));
    case X86_PSHUFD:
    case X86_PSHUFLW:
    case X86_PSHUFHW:
    case X86_VPERMQ:
    case X86_PSLLDQ:
    case X86_PSRLDQ: return EMIT_MOVE(e, opcode, type, a, arg_imm(p));
    case X86_SHUFP: return EMIT_MOVE(e, opcode, type, a, b, arg_imm(p));
    case X86_PBLEND: return EMIT_MOVE(e, opcode, type, a, b, arg_imm(use->move->shape == SHAPE_BLEND ? p : 0x0F));
    case X86_PALIGNR: return EMIT_MOVE(e, opcode, type, b, a, arg_imm(p));
    case X86_MOVHLPS: return EMIT_MOVE(e, opcode, type, b, a);
    case X86_VEXTRACT128: return EMIT_MOVE(e, opcode, type, a, arg_imm(1));
    case X86_VINSERT128: return EMIT_MOVE(e, opcode, type, a, b, arg_imm(1));
    case X86_VPERM2X128:
        if (use->move->shape != SHAPE_PAIR) return EMIT_MOVE(e, opcode, type, a, a, arg_imm(ZERO_LOW_BLOCK));
        return EMIT_MOVE(e, opcode, type, a, b, arg_imm(LOW_BLOCK_OF_B | (p & 2) << 3 | (p & 1)));
    case X86_MOVA: {
        const Arg low = EMIT_MOVE(e, opcode, vector_of_bytes(type, XMM), a);
        e->s->mf->vregs.items[low.value].type = type; // its upper zeros must survive a spill
        return low;
    }
    case X86_PACKSS: return emit_unzip(e, use, type);
    case X86_INSERTPS:
    case X86_PINSR: return emit_insert(e, use, type);
    case X86_PBLENDV:
    case X86_PXOR: return emit_select(e, use, type);
    case X86_PAND: return EMIT_MOVE(e, opcode, type, a, selector_constant(e, use));
    case X86_PSHUFB:
    case X86_PERMIL_VAR: return EMIT_MOVE(e, opcode, type, a, table_constant(e, use, TABLE_ZERO));
    case X86_VPERMD: return EMIT_MOVE(e, opcode, type, table_constant(e, use, 0), a);
    default:
        return move_operand_count(use->move) == 1 ? EMIT_MOVE(e, opcode, type, a) : EMIT_MOVE(e, opcode, type, a, b);
    }
}

static Arg emit(MoveEmitter *e, const MoveUse *use) {
    const Type type = instruction_type(use->move, use->width);
    const bool stays_float =
        e->is_float && lane_bits(type) >= 32 && x86_has_instruction(e->s->target, use->move->opcode, as_float(type));
    return emit_move(e, use, stays_float ? as_float(type) : type);
}

static const MoveEmission emission = {emit};
extern const MoveRows x86_move_rows;
extern const OptionTable x86_options;
extern const MoveSpelling x86_move_spelling;

const MoveSet x86_moves = {&x86_move_rows, &x86_options, XMM, adapt, &emission, &x86_move_spelling};
