// Matches text with a row of instructions.def. It reads the operands as print.c would write them, into an instruction
// that encode.c then turns into bits. An address or a flexible operand is added afterward, since text has more kinds.
#include "target/armv7/syntax.h"

// A row is named by its opcode, then the bytes in its type's lanes, then whether the mnemonic has an added `s`.
enum { LANE_SHIFT = 16, WITH_S = 1 << 20 };

typedef struct {
    Asm *a;
    const ArmRow *row;
    const ArmForm *form;
    MachineInst inst;
} Match;

// The bytes in the lanes of the row's type, if it takes the text after the mnemonic's dot; or any that it has.
static uint32_t lanes_for(const ArmRow *row, const char *type) {
    static const char letters[][8] = {[SUFFIX_F] = "f", [SUFFIX_SIZE] = "isupf", [SUFFIX_I] = "isu",
                                      [SUFFIX_S] = "s", [SUFFIX_U] = "u",        [SUFFIX_P] = "p"};
    const bool has_letter = *type >= 'a';
    const int32_t size = asm_listed_name((Span){type + has_letter, (uint32_t)strlen(type + has_letter)}, "8 16 32 64");
    if (row->suffix == SUFFIX_NONE) return !*type || (size >= 0 && *row->mnemonic == 'v') ? row->lane_sizes : 0;
    if (!*type && row->suffix == SUFFIX_SIZE && armv7_forms[row->form].extra == EXTRA_CORE_LANE)
        return row->lane_sizes & 4;
    if (size < 0 || (has_letter ? !strchr(letters[row->suffix], *type) : row->suffix != SUFFIX_SIZE)) return 0;
    const uint32_t widths = armv7_forms[row->form].widths;
    return row->lane_sizes & (widths == WIDTHS_WIDENS    ? 2U << size
                              : widths == WIDTHS_NARROWS ? 1U << size >> 1
                                                         : 1U << size);
}

static bool takes_s(const ArmRow *row) {
    const bool multiplies = (row->bits & 0x0F0000F0) == 0x90 && (row->bits >> 21 & 7) != 3;
    return !(row->bits & WITH_S) && (armv7_forms[row->form].extra == EXTRA_FLEXIBLE || multiplies);
}

void armv7_find_rows(Asm *a, const char *mnemonic, IndexArray *rows) {
    for (uint32_t opcode = MI_FIRST_TARGET_OPCODE; opcode < ARM_OPCODE_END; opcode++) {
        const ArmRow *row = armv7_row(opcode);
        const size_t length = strlen(row->mnemonic);
        if (*row->mnemonic != *mnemonic || strncmp(row->mnemonic, mnemonic, length) != 0) continue;
        const char *rest = mnemonic + length;
        const bool has_s = !strcmp(rest, "s") && takes_s(row);
        if (*rest && !has_s && (*rest != '.' || !rest[1] || strchr(row->mnemonic, '.'))) continue;
        for (uint32_t sizes = lanes_for(row, rest + (*rest != '\0')); sizes; sizes &= sizes - 1) {
            ARRAY_PUSH(a->arena, *rows, opcode | (sizes & -sizes) << LANE_SHIFT | (has_s ? WITH_S : 0U));
            if (armv7_forms[row->form].operands[0].shape != SHAPE_FLOAT) break;
        }
    }
}

static int32_t take_register(Match *m, ArmShape shape) {
    Asm *a = m->a;
    if (shape == SHAPE_CORE) return armv7_take_core(a);
    const bool is_single = armv7_is_single(shape, m->inst.type), is_quad = armv7_takes_quad(shape, m->inst.type);
    const int32_t number = asm_take_numbered(a, is_single ? "s" : is_quad ? "q" : "d", is_quad ? 16 : 32);
    if (number < 0) return -1;
    if (shape != SHAPE_LANE)
        return BANK_SIZE + (is_single ? number / 2 + number % 2 * ARM_ODD_SINGLES : number << is_quad);
    const uint32_t bytes = armv7_element_bytes(m->form, m->inst.type);
    const bool is_too_high = m->form->extra == EXTRA_FACTOR_LANE && (uint32_t)number >= 4 * bytes;
    return !is_too_high && armv7_take_lane(a, 8 / bytes, &m->inst.imm) ? BANK_SIZE + number : -1;
}

static int32_t take_table(const Match *m) {
    ArmList list;
    const bool is_table =
        armv7_take_list(m->a, &list) && !list.is_single && list.lane == ARM_WHOLE && list.spacing == 1;
    return is_table && list.count == (m->row->bits >> 8 & 3) + 1 ? BANK_SIZE + (int32_t)list.first : -1;
}

static bool take_registers(Match *m, bool *has_any) {
    for (const ArmOperand *operand = m->form->operands; operand->shape != SHAPE_NONE; operand++) {
        int32_t reg = 0;
        if (operand->field != FIELD_NONE) {
            if (*has_any && !asm_take(m->a, ',')) return false;
            *has_any = true;
            reg = m->form->extra == EXTRA_TABLE && operand->field == FIELD_VN
                      ? take_table(m)
                      : take_register(m, (ArmShape)operand->shape);
        } else if (operand->shape == SHAPE_CORE && operand->flags & OPERAND_FOLLOWS) {
            return false; // syntax.def has the instructions on pairs
        }
        if (reg < 0) return false;
        m->inst.operands[m->inst.operand_count++] = register_operand((PhysReg)reg);
    }
    return true;
}

static bool take_float(Match *m) {
    double value = 0;
    (void)asm_take(m->a, '#');
    return asm_take_float(m->a, false, &value) &&
           (m->inst.imm = neon_float_immediate(float_to_bits(TYPE_F64, value), 64)) != NO_NEON_IMMEDIATE;
}

static bool take_vector_constant(Match *m) {
    const uint32_t opcode = m->inst.opcode, bits = lane_bits(m->inst.type);
    const bool is_logic = opcode == ARM_VORR_IMM || opcode == ARM_VBIC_IMM;
    int64_t number = 0;
    if (opcode == ARM_VMOV_F_IMM) return take_float(m);
    if (!asm_take_in_range(m->a, INT64_MIN, INT64_MAX, &number) || !fits_signed(number, bits + 1)) return false;
    const uint64_t value = (uint64_t)number & low_mask(bits);
    if (opcode == ARM_VMOV_IMM && bits == 64) {
        m->inst.imm = NEON_OP | 14 << NEON_MODE_SHIFT;
        for (uint32_t i = 0; i < 8; i++) m->inst.imm |= (number >> 8 * i & 1) << i;
        return neon_immediate_value((NeonImmediate)m->inst.imm) == value;
    }
    for (uint32_t mode = 0; mode < (is_logic ? 12U : 15U); mode += mode < 12 ? 2 : 1) {
        const uint32_t shift = mode == 14 ? 0 : mode >= 12 ? (mode - 11) * 8 : (mode & 6) * 4;
        const NeonImmediate immediate = mode << NEON_MODE_SHIFT | (uint8_t)(value >> shift);
        m->inst.imm = immediate;
        if (lane_bits(neon_immediate_lane(immediate)) == bits && neon_immediate_value(immediate) == value) return true;
    }
    // A move may be of the inverse, or of narrower lanes.
    m->inst.imm = opcode == ARM_VMOV_IMM ? neon_move_immediate(repeat_bits(value, bits), false) : NO_NEON_IMMEDIATE;
    return m->inst.imm != NO_NEON_IMMEDIATE;
}

static bool take_number(Match *m) {
    Asm *a = m->a;
    const int64_t bits = 8 * (int64_t)armv7_element_bytes(m->form, m->inst.type);
    int64_t *imm = &m->inst.imm, width = 0;
    double zero = 1;
    switch (m->form->extra) {
    case EXTRA_ROTATION: return asm_take_listed(a, "ror") == 0 && asm_take_in_range(a, 0, 24, imm) && *imm % 8 == 0;
    case EXTRA_FIELD_WIDTH:
    case EXTRA_FIELD_END:
        if (!asm_take_in_range(a, 0, 31, imm) || !asm_take(a, ',') || !asm_take_in_range(a, 1, 32 - *imm, &width))
            return false;
        *imm |= width << 8;
        return true;
    case EXTRA_ZERO: return (asm_take(a, '#') || true) && asm_take_float(a, false, &zero) && zero == 0;
    case EXTRA_WIDTH: return asm_take_in_range(a, bits, bits, imm);
    case EXTRA_LEFT_COUNT: return asm_take_in_range(a, m->form->widths == WIDTHS_WIDENS, bits - 1, imm);
    case EXTRA_RIGHT_COUNT: return asm_take_in_range(a, 1, bits, imm);
    case EXTRA_BYTE_OFFSET: return asm_take_in_range(a, 0, type_bytes(m->inst.type) - 1, imm);
    case EXTRA_FLOAT_CONSTANT: return take_float(m);
    case EXTRA_VECTOR_CONSTANT: return take_vector_constant(m);
    default: return false;
    }
}

static bool writes_extra(const Match *m) {
    const uint32_t extra = m->form->extra;
    if (extra == EXTRA_ROTATION) return asm_peek(m->a);
    return extra != EXTRA_NOTHING && extra != EXTRA_NO_COUNT && (extra < EXTRA_SPLAT_SIZE || extra > EXTRA_TABLE);
}

static uint32_t encoded(const Match *m) {
    uint8_t bytes[MAX_ENCODED_BYTES];
    const MachineFunction mf = {.target = m->a->target, .arena = m->a->arena};
    armv7_encoding.encode(&(Encoder){.mf = &mf, .start = bytes, .cursor = bytes}, &m->inst);
    uint32_t word;
    memcpy(&word, bytes, sizeof word);
    return le32toh(word);
}

static bool match_type(Match *m, AsmWord *word) {
    // The field that reads each of these, and the bits that the encoder sets when it is given none.
    static const struct {
        char letter;
        uint32_t unwanted;
    } added[EXTRA_ONE_LANE + 1] = {[EXTRA_FLEXIBLE] = {'o', 0},
                                   [EXTRA_HALFWORD] = {'h', 0},
                                   [EXTRA_DESTINATION] = {'J', 0xFFFFFF},
                                   [EXTRA_CORE_REGISTERS] = {'P', 0},
                                   [EXTRA_WORD_ADDRESS] = {'W', 3 << 23},
                                   [EXTRA_HALF_ADDRESS] = {'H', 7 << 22},
                                   [EXTRA_FLOAT_ADDRESS] = {'F', 3 << 23},
                                   [EXTRA_BASE_ADDRESS] = {'r', 0}};
    const uint32_t extra = m->form->extra;
    const char letter = extra < COUNT_OF(added) ? added[extra].letter : '\0';
    bool has_any = false;
    if (!take_registers(m, &has_any)) return false;
    if (writes_extra(m) && ((has_any && !asm_take(m->a, ',')) || (!letter && !take_number(m)))) return false;
    m->inst.operands[m->inst.operand_count++] = register_operand(0);
    word->bits = encoded(m);
    if (!letter) return true;
    word->bits &= ~added[extra].unwanted;
    if (letter != 'r') return armv7_match_field(m->a, letter, 0, word);
    return asm_take(m->a, '[') && armv7_match_field(m->a, letter, 16, word) && asm_take(m->a, ']');
}

bool armv7_match_row(Asm *a, uint32_t key, AsmWord *word) {
    const uint32_t opcode = key & UINT16_MAX, lane = key >> LANE_SHIFT & 15;
    const ArmRow *row = armv7_row(opcode);
    const ArmForm *form = &armv7_forms[row->form];
    const char *start = a->at;
    for (uint32_t bytes = row->traits & WORDS_NEED_Q && lane == 4 ? 16 : 8; bytes <= (form->q_position ? 16U : 8U);
         bytes *= 2) {
        Operand operands[ARM_FORM_OPERANDS + 1];
        Match m = {
            a,
            row,
            form,
            {.operands = operands, .type = vector_of_bytes(integer_type(lane * 8), bytes), .opcode = (uint16_t)opcode}};
        *word = (AsmWord){0};
        a->at = start;
        if (!match_type(&m, word) || asm_peek(a)) continue;
        word->bits |= key & WITH_S;
        return true;
    }
    return false;
}
