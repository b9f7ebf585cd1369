// Says which of the moves of moves.c an x86 CPU has, and emits them.
#include "machine/move_emitter.h"
#include "machine/wide_planner.h"
#include "target/x86/emit.h"
#include "target/x86/instructions_operands.h"

enum { XMM = 16, YMM = 32, ZMM = 64 };

// The type that picks the instruction's variant.
static inline Type instruction_type(const Move *move, uint32_t width) {
    const bool by_span = move->opcode == X86_PSLLI || move->opcode == X86_PSRLI || move->shape == SHAPE_WIDEN ||
                         move->shape == SHAPE_ROTATE_UP || move->shape == SHAPE_TRUNCATE;
    const uint32_t lane_size = by_span ? move->span : move->unit >= 16 || move->opcode == X86_PTERNLOG ? 4 : move->unit;
    if (move->shape == SHAPE_UPPER) width = move->unit == YMM || move->variant ? ZMM : YMM;
    if (move->opcode == X86_MOVQ) width = XMM;
    return move_type(lane_size, width);
}

// The bytes that a bit of a mask register governs, or 0 if the move takes none.
static uint32_t masked_unit(const Target *target, const Move *move, Type type) {
    const bool is_one_row = move->shape != SHAPE_UNZIP && move->shape != SHAPE_TRUNCATE;
    if (!is_one_row || x86_row(x86_evex_opcode(move->opcode))->traits & (NO_MASK | XMM_ONLY | BITWISE) ||
        !x86_has_evex_form(target, move->opcode, type))
        return 0;
    return lane_bytes(type);
}

static bool adapt_to_avx512(const Target *target, Move *move, Type type) {
    const bool is_select = move->opcode == X86_PBLENDV || move->opcode == X86_PXOR;
    if (is_select && x86_has_evex_form(target, X86_PTERNLOG, vector_of_bytes(TYPE_I32, type_bytes(type)))) return false;
    // Under a mask, other lanes will not do.
    if (move->flags & USES_MASK) return x86_has_evex_form(target, move->opcode, type);
    move->flags |= (uint16_t)(masked_unit(target, move, type) * TAKES_MASK);
    return true;
}

static bool adapt(const Target *target, Move *move, uint32_t width) {
    const bool has_avx = target_has(target, X86_HAS_AVX);
    if (has_avx) move->flags &= (uint16_t)~(DESTROYS_A | DESTROYS_B);
    if (width >= YMM && (move->shape == SHAPE_SPLAT || move->shape == SHAPE_WIDEN)) move->cost += CROSSING_DELAY;
    // Without VEX the selector must be in xmm0, which takes more copies than it saves.
    if (move->opcode == X86_PBLENDV && !has_avx) return false;
    if (move->opcode == X86_MOVHLPS && has_avx) return false;
    if (move->opcode == X86_MOVS && target_has(target, X86_HAS_SSE41)) return false;
    const Type type = instruction_type(move, width);
    return (width == XMM || has_avx) && x86_has_instruction(target, move->opcode, type) &&
           (!target->mask_lanes || adapt_to_avx512(target, move, type));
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

// Its upper zeros must survive a copy or a spill.
static Arg as_whole_register(MoveEmitter *e, const MoveUse *use, Arg low) {
    Type *type = &e->s->mf->vregs.items[low.value].type;
    *type = vector_of_bytes(*type, use->width);
    return low;
}

// Whether the last instruction made operand k for this move alone, and can take its mask.
static bool can_mask_operand(MoveEmitter *e, uint32_t k, Type type) {
    const Arg operand = e->operands[k];
    if (!(e->fresh >> k & 1)) return false;
    const MachineInst *last = &ARRAY_LAST(e->s->insts);
    return last->operands[0].vreg == operand.value && type_bytes(last->type) == type_bytes(type) &&
           x86_prepare_for_mask(e->s, type, build_undef(e->s->constants, type));
}

static Arg emit_masked(MoveEmitter *e, const MoveUse *use, Type type) {
    Selector *s = e->s;
    const uint32_t lanes = lane_count(type), last = move_operand_count(use->move) - 1;
    const uint64_t bits = move_mask_bits(use);
    uint64_t words[MASK_BYTES];
    for (uint32_t i = 0; i < lanes; i++) words[i] = bits >> i & 1;
    const Arg mask = arg_value(build_const_words(s->constants, vector_type(TYPE_I1, lanes), words));
    const Arg a = e->operands[0], b = e->operands[last];
    if (last == 0) {
        const bool folds = can_mask_operand(e, 0, type);
        return x86_masked(s, folds ? a : EMIT(s, X86_MOV_MASKED, type, a), mask, X86_INST_ZEROING);
    }
    if (can_mask_operand(e, 1, type) && !x86_has_field(&x86_row(ARRAY_LAST(s->insts).opcode)->form, FIELD_TIED))
        return x86_masked_keeping(s, b, mask, a);
    return x86_masked(s, EMIT(s, X86_PBLENDM, type, a, b), mask, X86_INST_MASKED);
}

// Overwrites the indices rather than a table that is still needed, unless they are kept for a loop.
static Arg emit_two_tables(MoveEmitter *e, const MoveUse *use, Type type) {
    const Arg a = e->operands[0], b = e->operands[1], indices = table_constant(e, use, 0);
    const bool lives_on = !(e->sole_uses & 1) || (a.kind == ARG_VALUE && select_use_count(e->s, (Ref)a.value) > 1);
    if (lives_on && !select_hoists_constants(e->s)) return EMIT_MOVE(e, X86_VPERMI2, type, indices, a, b);
    return EMIT_MOVE(e, X86_VPERMT2, type, a, indices, b);
}

static Arg emit_move(MoveEmitter *e, const MoveUse *use, Type type) {
    enum { LOW_BLOCK_OF_B = 0x20, ZERO_LOW_BLOCK = 0x08, TABLE_ZERO = 0x80, THIRD_PICKS_SECOND = 0xD8 };
    const uint32_t opcode = use->move->opcode, p = use->parameter;
    const Arg a = e->operands[0], b = e->operands[1];
    switch (opcode) {
    case X86_PROLI:
    case X86_PSLLI:
    case X86_PSRLI: return EMIT_MOVE(e, opcode, type, a, arg_imm(8 * (int64_t)p));
    case X86_PSHUFD:
    case X86_PSHUFLW:
    case X86_PSHUFHW:
    case X86_VPERMQ:
    case X86_PSLLDQ:
    case X86_PSRLDQ: return EMIT_MOVE(e, opcode, type, a, arg_imm(p));
    case X86_VSHUF128:
    case X86_SHUFP: return EMIT_MOVE(e, opcode, type, a, b, arg_imm(p));
    case X86_PBLEND: return EMIT_MOVE(e, opcode, type, a, b, arg_imm(use->move->shape == SHAPE_BLEND ? p : 0x0F));
    case X86_PALIGNR: return EMIT_MOVE(e, opcode, type, b, a, arg_imm(p));
    case X86_MOVHLPS: return EMIT_MOVE(e, opcode, type, b, a);
    case X86_VALIGN: return EMIT_MOVE(e, opcode, type, b, a, arg_imm(p / lane_bytes(type)));
    case X86_PSHLDI: {
        const Arg twice = arg_reg(select_register(e->s, a));
        return EMIT_MOVE(e, opcode, type, twice, twice, arg_imm(8));
    }
    case X86_VEXTRACT256:
    case X86_VEXTRACT128:
        return as_whole_register(e, use, EMIT_MOVE(e, opcode, type, a, arg_imm(use->move->variant + 1)));
    case X86_VINSERT256:
    case X86_VINSERT128:
        return EMIT_MOVE(e, opcode, type, a, b, arg_imm(use->move->shape == SHAPE_INSERT ? unpack_insert(p).to : 1));
    case X86_MOVQ:
    case X86_PMOV_B:
    case X86_PMOV_W:
    case X86_PMOV_D: return as_whole_register(e, use, EMIT_MOVE(e, opcode, type, a));
    case X86_PTERNLOG: return EMIT_MOVE(e, opcode, type, a, b, selector_constant(e, use), arg_imm(THIRD_PICKS_SECOND));
    case X86_PBLENDM:
    case X86_MOV_MASKED: return emit_masked(e, use, type);
    case X86_VPERMT2: return emit_two_tables(e, use, type);
    case X86_VPERM2X128:
        if (use->move->shape != SHAPE_PAIR) return EMIT_MOVE(e, opcode, type, a, a, arg_imm(ZERO_LOW_BLOCK));
        return EMIT_MOVE(e, opcode, type, a, b, arg_imm(LOW_BLOCK_OF_B | (p & 2) << 3 | (p & 1)));
    case X86_MOVA: return as_whole_register(e, use, EMIT_MOVE(e, opcode, vector_of_bytes(type, use->move->unit), a));
    case X86_PACKSS: return emit_unzip(e, use, type);
    case X86_INSERTPS:
    case X86_PINSR: return emit_insert(e, use, type);
    case X86_PBLENDV:
    case X86_PXOR: return emit_select(e, use, type);
    case X86_PAND: return EMIT_MOVE(e, opcode, type, a, selector_constant(e, use));
    case X86_PSHUFB:
    case X86_PERMIL_VAR: return EMIT_MOVE(e, opcode, type, a, table_constant(e, use, TABLE_ZERO));
    case X86_VPERMB:
    case X86_VPERMD: return EMIT_MOVE(e, opcode, type, table_constant(e, use, 0), a);
    default:
        return move_operand_count(use->move) == 1 ? EMIT_MOVE(e, opcode, type, a) : EMIT_MOVE(e, opcode, type, a, b);
    }
}

static Arg emit(MoveEmitter *e, const MoveUse *use) {
    Type type = instruction_type(use->move, use->width);
    // These come in two sizes of lane, which differ only under a mask. One that the program adds has its lanes.
    const bool has_choice =
        use->move->opcode == X86_VSHUF128 || (use->move->opcode == X86_VALIGN && use->parameter % 8 == 0);
    if (has_choice && e->is_last && lane_bits(type_of(e->s->fn, e->s->root)) == 64) type = move_type(8, use->width);
    const bool stays_float =
        e->is_float && lane_bits(type) >= 32 && x86_has_instruction(e->s->target, use->move->opcode, as_float(type));
    return emit_move(e, use, stays_float && use->move->shape != SHAPE_TRUNCATE ? as_float(type) : type);
}

static const MoveEmission emission = {emit};
extern const MoveRows x86_move_rows;
extern const OptionTable x86_options;
extern const MoveSpelling x86_move_spelling;
extern const MoveSet x86_wide_moves;
extern const WidePlanner x86_wide_planner;

#ifdef WIDE_PLANNER
const MoveSet x86_wide_moves = {&x86_move_rows, NULL, XMM, adapt, &emission, &x86_move_spelling, NULL, NULL};
const WidePlanner x86_wide_planner = {select_shuffle, select_shuffle_chain, write_shuffle_c, write_shuffle_diagram};
#else
const MoveSet x86_moves = {&x86_move_rows,  &x86_options,     XMM, adapt, &emission, &x86_move_spelling,
                           &x86_wide_moves, &x86_wide_planner};
#endif
