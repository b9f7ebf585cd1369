// POWER's moves in the intrinsics of <altivec.h>. These count lanes in memory order, so on a big-endian target
// operands and lane numbers go the other way round.
#include "shuffle/spelling.h"

enum { V = 16, BYTES = VECTOR_TYPE(TYPE_I8, V) };

static Type lanes_of(uint32_t unit) { return vector_of_bytes(integer_type(8 * unit), V); }

static Type held_as(const Target *target, Type type) {
    (void)target;
    return vector_of_bytes(type, V);
}

static const char *lane_name(Type type) {
    static const char *const names[] = {"unsigned char",      "unsigned short", "unsigned int",
                                        "unsigned long long", "float",          "double"};
    return names[lane_kind(type) - LANE_I8];
}

static const char *type_name(Speller *sp, Type type) { return spell(sp, "vector %s", lane_name(type)); }
static const char *convert(Speller *sp, Expression value, Type type) {
    return spell(sp, "(%s)%s", type_name(sp, type), value.text);
}

static Expression zero(Speller *sp, uint32_t width) {
    (void)sp, (void)width;
    return (Expression){"vec_splat_u8(0)", BYTES};
}

static const char *constant(Speller *sp, const MoveUse *use) {
    const bool is_table = use->move->shape == SHAPE_TABLE, is_mirrored = sp->target->layout.big_endian;
    uint8_t bytes[MASK_BYTES], ordered[V];
    if (is_table)
        move_table_indices(use, 0, bytes);
    else
        move_selector(use, bytes);
    for (uint32_t i = 0; i < V; i++)
        ordered[i] = is_mirrored ? bytes[V - 1 - i] ^ (is_table ? 2 * V - 1 : 0) : bytes[i];
    return spell(sp, "vec_xl(0, %s)", spell_constant(sp, ordered, V));
}

static const char *spell_call(Speller *sp, const MoveUse *use, Type type) {
    const Move *move = use->move;
    const bool is_mirrored = sp->target->layout.big_endian, is_second = move->variant != is_mirrored;
    const uint32_t p = use->parameter, mirror = is_mirrored ? V / move->unit - 1U : 0;
    const Type taken = move->shape == SHAPE_UNZIP ? lanes_of(2U * move->unit) : type;
    const char *a = spell_operand(sp, 0, taken), *b = spell_operand(sp, move_operand_count(move) - 1, taken);
    const char *both = spell(sp, "%s, %s", is_mirrored ? b : a, is_mirrored ? a : b);
    switch (move->shape) {
    case SHAPE_PAIR: return spell(sp, "vec_xxpermdi(%s, %u)", both, is_mirrored ? 3 - p : (p & 1) << 1 | p >> 1);
    case SHAPE_WINDOW: return spell(sp, "vec_sld(%s, %s, %u)", b, a, V - p);
    case SHAPE_SPLAT: return spell(sp, "vec_splat(%s, %u)", a, p ^ mirror);
    case SHAPE_ZIP: return spell(sp, "vec_merge%c(%s)", is_second ? 'l' : 'h', both);
    case SHAPE_TRANSPOSE: return spell(sp, "vec_merge%c(%s)", is_second ? 'o' : 'e', both);
    case SHAPE_UNZIP: return spell(sp, "vec_pack(%s)", both);
    case SHAPE_REVERSE: return spell(sp, "vec_rev%c(%s)", move->span == V ? 'e' : 'b', a);
    case SHAPE_INSERT: {
        const InsertParameter lanes = unpack_insert(p);
        return spell(sp, "vec_insert(vec_extract(%s, %u), %s, %u)", b, lanes.from ^ mirror, a, lanes.to ^ mirror);
    }
    case SHAPE_CLEAR: return spell(sp, "vec_and(%s, %s)", a, constant(sp, use));
    case SHAPE_SELECT: return spell(sp, "vec_sel(%s, %s, %s)", a, b, constant(sp, use));
    case SHAPE_TABLE: return spell(sp, "vec_perm(%s, %s)", both, constant(sp, use));
    default: {
        const char *name = move->shape == SHAPE_ROTATE_UP ? "rl" : move->shape == SHAPE_SHIFT_UP ? "sl" : "sr";
        return spell(sp, "vec_%s(%s, vec_splats((%s)%u))", name, a, lane_name(type), 8 * p);
    }
    }
}

static Expression spell_move(Speller *sp, const MoveUse *use) {
    const Type type = lanes_of(use->move->span < V ? use->move->span : use->move->unit);
    return (Expression){spell_call(sp, use, type), type};
}

const MoveSpelling power_move_spelling = {"altivec.h", held_as, type_name, convert, zero, spell_move};
