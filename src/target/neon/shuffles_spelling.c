// Both ARMs' moves in the intrinsics of <arm_neon.h>.
#include "shuffle/spelling.h"

enum { D_BYTES = VECTOR_TYPE(TYPE_I8, 8), Q_BYTES = VECTOR_TYPE(TYPE_I8, 16) };

static bool is_armv7(const Speller *sp) { return sp->target->arch->isa == ISA_ARMV7; }
static Type lanes_of(uint32_t unit, uint32_t width) { return vector_of_bytes(integer_type(8 * unit), width); }
static const char *q(Type type) { return type_bytes(type) > 8 ? "q" : ""; }
static const char *suffix(Speller *sp, Type type) {
    return spell(sp, "%c%u", is_float(type) ? 'f' : 'u', lane_bits(type));
}

// ARMv7 has no vectors of double.
static Type held_as(const Target *target, Type type) {
    return target->arch->isa == ISA_ARMV7 && lane_bits(type) == 64 ? as_integer(type) : type;
}

static const char *type_name(Speller *sp, Type type) {
    return spell(sp, "%s%ux%u_t", is_float(type) ? "float" : "uint", lane_bits(type), lane_count(type));
}

static const char *convert(Speller *sp, Expression value, Type type) {
    const Type relaned = vector_of_bytes(type, type_bytes(value.type));
    const char *text = value.text, *to = suffix(sp, type);
    if (relaned != value.type)
        text = spell(sp, "vreinterpret%s_%s_%s(%s)", q(relaned), to, suffix(sp, value.type), text);
    if (relaned == type) return text;
    return *q(type) ? spell(sp, "vcombine_%s(%s, %s)", to, text, text) : spell(sp, "vget_low_%s(%s)", to, text);
}

static Expression zero(Speller *sp, uint32_t width) {
    return (Expression){spell(sp, "vdup%s_n_u8(0)", q(lanes_of(1, width))), lanes_of(1, width)};
}

static const char *constant(Speller *sp, const MoveUse *use) {
    uint8_t bytes[MASK_BYTES];
    if (use->move->shape == SHAPE_TABLE)
        move_table_indices(use, 0xFF, bytes);
    else
        move_selector(use, bytes);
    return spell(sp, "vld1%s_u8(%s)", q(lanes_of(1, use->width)), spell_constant(sp, bytes, use->width));
}

static const char *half(Speller *sp, uint32_t k, Type type, bool is_high) {
    const Type whole = vector_of_bytes(type, 16);
    if (!is_high) return spell_operand(sp, k, vector_of_bytes(type, 8));
    return spell(sp, "vget_high_%s(%s)", suffix(sp, type), spell_operand(sp, k, whole));
}

static const char *table(Speller *sp, const MoveUse *use, Type type) {
    const uint32_t halves = is_armv7(sp) ? use->move->span / 8U : 1, count = use->move->variant * halves;
    const char *list = "";
    for (uint32_t i = 0; i < count; i++) {
        const char *item = is_armv7(sp) ? half(sp, i / halves, D_BYTES, i % halves) : spell_operand(sp, i, Q_BYTES);
        list = spell(sp, "%s%s%s", list, i ? ", " : "", item);
    }
    if (count > 1) list = spell(sp, "((uint8x%ux%u_t){{%s}})", is_armv7(sp) ? 8 : 16, count, list);
    return spell(sp, "v%stbl%u%s_u8(%s, %s)", is_armv7(sp) ? "" : "q", count, q(type), list, constant(sp, use));
}

static const char *weave_name(uint32_t shape) {
    return shape == SHAPE_ZIP ? "zip" : shape == SHAPE_UNZIP ? "uzp" : "trn";
}

static const char *weave(Speller *sp, const Move *move, Type type) {
    const char *name = weave_name(move->shape), *t = suffix(sp, type);
    const char *a = spell_operand(sp, 0, type), *b = spell_operand(sp, 1, type);
    if (!is_armv7(sp)) return spell(sp, "v%s%u%s_%s(%s, %s)", name, move->variant + 1U, q(type), t, a, b);
    if (move->unit == 8) return spell(sp, "vcombine_%s(%s, %s)", t, half(sp, 0, type, false), half(sp, 1, type, false));
    return spell(sp, "v%s%s_%s(%s, %s).val[%u]", name, q(type), t, a, b, move->variant);
}

static const char *spell_call(Speller *sp, const MoveUse *use, Type type) {
    const Move *move = use->move;
    const uint32_t p = use->parameter, unit = move->unit;
    const InsertParameter insert = unpack_insert(p);
    const char *t = suffix(sp, type), *a = spell_operand(sp, 0, type);
    const char *b = move_operand_count(move) > 1 ? spell_operand(sp, 1, type) : a;
    switch (move->shape) {
    case SHAPE_WINDOW: return spell(sp, "vext%s_%s(%s, %s, %u)", q(type), t, a, b, p / lane_bytes(type));
    case SHAPE_REVERSE: return spell(sp, "vrev%u%s_%s(%s)", 8U * move->span, q(type), t, a);
    case SHAPE_SPLAT:
        return spell(sp, "vdup%s_lane_%s(%s, %u)", q(type), t, half(sp, 0, type, p * unit >= 8), p % (8 / unit));
    case SHAPE_INSERT:
        return spell(sp, "vset%s_lane_%s(vget%s_lane_%s(%s, %u), %s, %u)", q(type), t, q(type), t, b, insert.from, a,
                     insert.to);
    case SHAPE_SHIFT_UP:
    case SHAPE_SHIFT_DOWN:
        return spell(sp, "vsh%c%s_n_%s(%s, %u)", move->shape == SHAPE_SHIFT_UP ? 'l' : 'r', q(type), t, a, 8 * p);
    case SHAPE_INSERT_UP:
    case SHAPE_INSERT_DOWN:
        return spell(sp, "vs%ci%s_n_%s(%s, %s, %u)", move->shape == SHAPE_INSERT_UP ? 'l' : 'r', q(type), t, a, b,
                     8 * p);
    case SHAPE_WIDEN: {
        const char *narrow = half(sp, 0, lanes_of(unit, 8), move->variant & WIDEN_FROM_HIGH);
        if (move->variant & WIDEN_TO_HIGH) return spell(sp, "vshll_n_u%u(%s, %u)", 8 * unit, narrow, 8 * unit);
        return spell(sp, "vmovl_u%u(%s)", 8 * unit, narrow);
    }
    case SHAPE_NARROW: {
        const char *wide = spell_operand(sp, 0, lanes_of(2 * unit, 16));
        return move->variant ? spell(sp, "vshrn_n_u%u(%s, %u)", 16 * unit, wide, 8 * unit)
                             : spell(sp, "vmovn_u%u(%s)", 16 * unit, wide);
    }
    case SHAPE_UPPER: return half(sp, 0, type, true);
    case SHAPE_HALVES: {
        const char *both = spell(sp, "v%s_%s(%s, %s)", weave_name(move->variant), t, half(sp, 0, type, false),
                                 half(sp, 0, type, true));
        return spell(sp, "vcombine_%s(%s.val[0], %s.val[1])", t, both, both);
    }
    case SHAPE_CLEAR: return spell(sp, "vand%s_u8(%s, %s)", q(type), a, constant(sp, use));
    case SHAPE_SELECT: return spell(sp, "vbsl%s_u8(%s, %s, %s)", q(type), constant(sp, use), b, a);
    case SHAPE_TABLE: return table(sp, use, type);
    default: return weave(sp, move, type);
    }
}

static Expression spell_move(Speller *sp, const MoveUse *use) {
    const Move *move = use->move;
    const bool by_span =
        (move->shape >= SHAPE_INSERT_UP && move->shape <= SHAPE_SHIFT_DOWN) || move->shape == SHAPE_WIDEN;
    Type type = lanes_of(by_span ? move->span : move->unit, use->width);
    // Some moves need no change of lanes.
    const Type own = vector_of_bytes(held_as(sp->target, sp->operands[0].type), use->width);
    if (move->shape == SHAPE_WINDOW ? use->parameter % lane_bytes(own) == 0 : is_armv7(sp) && move->unit == 8)
        type = own;
    if (sp->is_float && move->unit == 4 && !by_span && move->shape != SHAPE_NARROW) type = as_float(type);
    return (Expression){spell_call(sp, use, type), type};
}

const MoveSpelling neon_move_spelling = {"arm_neon.h", held_as, type_name, convert, zero, spell_move};
