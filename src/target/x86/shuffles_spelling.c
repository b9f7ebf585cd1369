// x86's moves in the intrinsics of <immintrin.h>.
#include "shuffle/spelling.h"
#include "target/x86/instructions.h"

#include <inttypes.h>

static Type held_as(const Target *target, Type type) {
    (void)target;
    return vector_of_bytes(is_float(type) ? type : TYPE_I8, x86_vector_bytes(type));
}

static const char *type_name(Speller *sp, Type type) {
    return spell(sp, "__m%u%s", type_bits(type), !is_float(type) ? "i" : lane_bits(type) == 64 ? "d" : "");
}

static const char *prefix(Type type) { return x86_is_zmm(type) ? "_mm512" : x86_is_wide(type) ? "_mm256" : "_mm"; }

// The suffix of an intrinsic that ignores lanes.
static const char *whole(Type type) {
    if (is_float(type)) return lane_bits(type) == 32 ? "ps" : "pd";
    return x86_is_zmm(type) ? "si512" : x86_is_wide(type) ? "si256" : "si128";
}

// `how` is "cast", or "zext" for zeros above.
static const char *resized(Speller *sp, const char *how, Expression value, Type type) {
    const uint32_t from = type_bits(value.type), to = type_bits(type);
    const char *kind = is_float(type) ? whole(type) : "si";
    if (from == to) return value.text;
    return spell(sp, "_mm%u_%s%s%u_%s%u(%s)", max_u32(from, to), how, kind, from, kind, to, value.text);
}

static const char *convert(Speller *sp, Expression value, Type type) {
    const Type relaned = vector_of_bytes(type, type_bytes(value.type));
    const char *text = value.text;
    if (relaned != value.type)
        text = spell(sp, "%s_cast%s_%s(%s)", prefix(relaned), whole(value.type), whole(relaned), text);
    return resized(sp, "cast", (Expression){text, relaned}, type);
}

static Expression zero(Speller *sp, uint32_t width) {
    const Type type = vector_of_bytes(TYPE_I8, width);
    return (Expression){spell(sp, "%s_setzero_%s()", prefix(type), whole(type)), type};
}

static const char *load(Speller *sp, const uint8_t *bytes, uint32_t width) {
    const Type type = vector_of_bytes(TYPE_I8, width);
    return spell(sp, "%s_loadu_%s((const %s *)%s)", prefix(type), whole(type), type_name(sp, type),
                 spell_constant(sp, bytes, width));
}

static const char *indices(Speller *sp, const MoveUse *use) {
    uint8_t bytes[MASK_BYTES];
    move_table_indices(use, 0x80, bytes);
    return load(sp, bytes, use->width);
}

static const char *selector(Speller *sp, const MoveUse *use, Type type) {
    uint8_t bytes[MASK_BYTES];
    move_selector(use, bytes);
    return spell_as(sp, (Expression){load(sp, bytes, use->width), vector_of_bytes(TYPE_I8, use->width)}, type);
}

// Floats, if the data are, or if the instruction exists for nothing else.
static Type working_type(const Speller *sp, const MoveUse *use) {
    const Move *move = use->move;
    const bool has_avx2 = target_has(sp->target, X86_HAS_AVX2),
               is_wide = use->width == 32 || move->shape == SHAPE_UPPER;
    bool takes_floats = (is_wide && !has_avx2) || (sp->is_float && move->unit >= 4);
    switch (move->opcode) {
    case X86_SHUFP:
    case X86_MOVS:
    case X86_MOVHLPS:
    case X86_INSERTPS:
    case X86_PERMIL_VAR: takes_floats = true; break;
    case X86_PBLEND: takes_floats |= move->unit == 4 && !has_avx2; break;
    case X86_VALIGN:
    case X86_PMOV_D:
    case X86_VINSERT256:
    case X86_VEXTRACT256: takes_floats = false; break;
    case X86_PSHUFD: takes_floats &= target_has(sp->target, X86_HAS_AVX); break;
    default: takes_floats &= move->shape != SHAPE_WIDEN && move->opcode != X86_MOVQ;
    }
    const uint32_t bits = move->unit >= 16 || (takes_floats && move->unit < 4) ? 32 : 8U * move->unit;
    return vector_of_bytes(takes_floats ? float_type(bits) : integer_type(bits), use->width);
}

static const char *unzip(Speller *sp, const MoveUse *use, Type type) {
    const char *mm = prefix(type), *words[2];
    for (uint32_t k = 0; k < 2; k++) {
        const char *pairs = spell_operand(sp, k, type);
        words[k] = spell(sp, "%s_srai_epi32(%s, 16)", mm,
                         use->move->variant ? pairs : spell(sp, "%s_slli_epi32(%s, 16)", mm, pairs));
    }
    return spell(sp, "%s_packs_epi32(%s, %s)", mm, words[0], words[1]);
}

static Expression upper_piece(Speller *sp, const Move *move, Type type, char kind, const char *lanes) {
    const Type source = vector_of_bytes(type, move->unit == 32 || move->variant ? 64 : 32);
    const char *a = spell_operand(sp, 0, source);
    const char *text = move->unit == 32 ? spell(sp, "_mm512_extracti64x4_epi64(%s, 1)", a)
                       : move->variant
                           ? spell(sp, "_mm512_extract%c32x4_%s(%s, %u)", kind, lanes, a, move->variant + 1U)
                           : spell(sp, "_mm256_extract%c128_%s(%s, 1)", kind, whole(source), a);
    return (Expression){text, vector_of_bytes(type, move->unit)};
}

// The moves with an operand or a result that is narrower than the other.
static const char *between_widths(Speller *sp, const MoveUse *use, Type type, const char *lanes) {
    const Move *move = use->move;
    const Type block = vector_of_bytes(type, 16), wide = vector_of_bytes(type, 32);
    const Type packed = vector_of_bytes(type, max_u32(use->width * move->unit / move->span, 16));
    const char *low = spell_operand(sp, 0, block),
               kind = !is_float(type) && target_has(sp->target, X86_HAS_AVX2) ? 'i' : 'f';
    switch (move->shape) {
    case SHAPE_WIDEN:
        return spell(sp, "%s_cvtepu%u_epi%u(%s)", prefix(type), 8U * move->unit, 8U * move->span,
                     spell_operand(sp, 0, packed));
    case SHAPE_TRUNCATE: {
        const char *kept = spell(sp, "%s_cvtepi%u_epi%u(%s)", prefix(type), 8U * move->span, 8U * move->unit,
                                 spell_operand(sp, 0, type));
        return resized(sp, "zext", (Expression){kept, packed}, type);
    }
    case SHAPE_SPLAT: {
        const char *letter =
            is_float(type) ? move->unit == 4 ? "ss" : "sd" : spell(sp, "%c", "bwdq"[floor_log2(move->unit)]);
        return spell(sp, "%s_broadcast%s_%s(%s)", prefix(type), letter, lanes, low);
    }
    case SHAPE_INSERT:
        return spell(sp, "_mm512_insert%c32x4(%s, %s, %u)", kind, spell_operand(sp, 0, type),
                     spell_operand(sp, 1, block), unpack_insert(use->parameter).to);
    case SHAPE_UPPER: return resized(sp, "zext", upper_piece(sp, move, type, kind, lanes), type);
    case SHAPE_KEEP_LOW: return resized(sp, "zext", (Expression){spell_operand(sp, 0, packed), packed}, type);
    default:
        return spell(sp, "_mm256_insert%c128_%s(%s, %s, 1)", kind, whole(wide), spell_operand(sp, 0, wide),
                     spell_operand(sp, 1, block));
    }
}

// The moves that only AVX-512 has.
static const char *spell_evex_call(Speller *sp, const MoveUse *use, Type type, const char *lanes) {
    const Move *move = use->move;
    const uint32_t p = use->parameter;
    const char *mm = prefix(type), *a = spell_operand(sp, 0, type),
               *b = move_operand_count(move) > 1 ? spell_operand(sp, 1, type) : a;
    switch (move->opcode) {
    case X86_PROLI: return spell(sp, "%s_rol_epi%u(%s, %u)", mm, 8U * move->span, a, 8 * p);
    case X86_PSHLDI: return spell(sp, "%s_shldi_epi16(%s, %s, 8)", mm, a, a);
    case X86_VALIGN: return spell(sp, "%s_alignr_epi32(%s, %s, %u)", mm, b, a, p / 4);
    case X86_VSHUF128: return spell(sp, "_mm512_shuffle_%c32x4(%s, %s, 0x%02X)", is_float(type) ? 'f' : 'i', a, b, p);
    case X86_VINSERT256:
        return spell(sp, "_mm512_inserti64x4(%s, %s, 1)", a, spell_operand(sp, 1, vector_of_bytes(type, 32)));
    case X86_VPERMD:
    case X86_VPERMB: return spell(sp, "%s_permutexvar_%s(%s, %s)", mm, lanes, indices(sp, use), a);
    case X86_VPERMT2: return spell(sp, "%s_permutex2var_%s(%s, %s, %s)", mm, lanes, a, indices(sp, use), b);
    case X86_PTERNLOG: return spell(sp, "%s_ternarylogic_epi32(%s, %s, %s, 0xD8)", mm, a, b, selector(sp, use, type));
    case X86_PBLENDM: return spell(sp, "%s_mask_blend_%s(0x%" PRIX64 ", %s, %s)", mm, lanes, move_mask_bits(use), a, b);
    case X86_MOV_MASKED: return spell(sp, "%s_maskz_mov_%s(0x%" PRIX64 ", %s)", mm, lanes, move_mask_bits(use), a);
    default: return between_widths(sp, use, type, lanes);
    }
}

static const char *spell_call(Speller *sp, const MoveUse *use, Type type) {
    const Move *move = use->move;
    const uint32_t p = use->parameter;
    const InsertParameter insert = unpack_insert(p);
    const char *mm = prefix(type), *all = whole(type),
               *lanes = is_float(type) ? all : spell(sp, "epi%u", lane_bits(type));
    const char *a = spell_operand(sp, 0, type), *b = move_operand_count(move) > 1 ? spell_operand(sp, 1, type) : a;
    switch (move->opcode) {
    case X86_PSHUFD: return spell(sp, "%s_%s_%s(%s, 0x%02X)", mm, is_float(type) ? "permute" : "shuffle", lanes, a, p);
    case X86_PSHUFLW:
    case X86_PSHUFHW:
        return spell(sp, "%s_shuffle%s_epi16(%s, 0x%02X)", mm, move->opcode == X86_PSHUFLW ? "lo" : "hi", a, p);
    case X86_SHUFP: return spell(sp, "%s_shuffle_%s(%s, %s, 0x%02X)", mm, lanes, a, b, p);
    case X86_VPERMQ: return spell(sp, "%s_permute%s_%s(%s, 0x%02X)", mm, x86_is_zmm(type) ? "x" : "4x64", lanes, a, p);
    case X86_PUNPCKL:
    case X86_PUNPCKH: return spell(sp, "%s_unpack%s_%s(%s, %s)", mm, move->variant ? "hi" : "lo", lanes, a, b);
    case X86_MOVHLPS: return spell(sp, "_mm_unpackhi_pd(%s, %s)", a, b);
    case X86_MOVS: return spell(sp, "_mm_move_s%c(%s, %s)", all[1], a, b);
    case X86_PALIGNR: return spell(sp, "%s_alignr_epi8(%s, %s, %u)", mm, b, a, p);
    case X86_MOVQ: {
        const Type block = vector_of_bytes(type, 16);
        return resized(sp, "zext", (Expression){spell(sp, "_mm_move_epi64(%s)", spell_operand(sp, 0, block)), block},
                       type);
    }
    case X86_PSLLI:
    case X86_PSRLI:
        return spell(sp, "%s_s%cli_epi%u(%s, %u)", mm, move->opcode == X86_PSLLI ? 'l' : 'r', 8U * move->span, a,
                     8 * p);
    case X86_PSLLDQ:
    case X86_PSRLDQ:
        return spell(sp, "%s_%ss%cli_%s(%s, %u)", mm, x86_is_zmm(type) ? "b" : "",
                     move->opcode == X86_PSLLDQ ? 'l' : 'r', x86_is_zmm(type) ? "epi128" : all, a, p);
    case X86_PACKUS: return spell(sp, "%s_packus_epi%u(%s, %s)", mm, 16U * move->unit, a, b);
    case X86_PACKSS: return unzip(sp, use, type);
    case X86_VPERM2X128:
        return spell(sp, "_mm256_permute2%c128_%s(%s, %s, 0x%02X)", is_float(type) ? 'f' : 'x', all, a, b,
                     move->shape == SHAPE_PAIR ? 0x20 | (p & 2) << 3 | (p & 1) : 8);
    case X86_PBLEND:
        return spell(sp, "%s_blend_%s(%s, %s, 0x%02X)", mm, lanes, a, b, move->shape == SHAPE_BLEND ? p : 0x0F);
    case X86_INSERTPS:
        return spell(sp, "_mm_insert_ps(%s, %s, 0x%02X)", a, b, insert.from << 6 | insert.to << 4 | insert.zeroed);
    case X86_PINSR:
        return spell(sp, "_mm_insert_%s(%s, _mm_extract_%s(%s, %u), %u)", lanes, a, lanes, b, insert.from, insert.to);
    case X86_PAND: return spell(sp, "%s_and_%s(%s, %s)", mm, all, a, selector(sp, use, type));
    case X86_POR: return spell(sp, "%s_or_%s(%s, %s)", mm, all, a, b);
    case X86_PSHUFB: return spell(sp, "%s_shuffle_epi8(%s, %s)", mm, a, indices(sp, use));
    case X86_PERMIL_VAR: return spell(sp, "%s_permutevar_ps(%s, %s)", mm, a, indices(sp, use));
    case X86_VPERMD:
        if (x86_is_zmm(type)) return spell_evex_call(sp, use, type, lanes);
        return spell(sp, "_mm256_permutevar8x32_%s(%s, %s)", lanes, a, indices(sp, use));
    case X86_PBLENDV: return spell(sp, "%s_blendv_epi8(%s, %s, %s)", mm, a, b, selector(sp, use, type));
    case X86_PXOR:
        return spell(sp, "%s_xor_%s(%s, %s_and_%s(%s_xor_%s(%s, %s), %s))", mm, all, a, mm, all, mm, all, a, b,
                     selector(sp, use, type));
    default: return spell_evex_call(sp, use, type, lanes);
    }
}

static Expression spell_move(Speller *sp, const MoveUse *use) {
    const Type type = working_type(sp, use);
    return (Expression){spell_call(sp, use, type), type};
}

const MoveSpelling x86_move_spelling = {"immintrin.h", held_as, type_name, convert, zero, spell_move};
