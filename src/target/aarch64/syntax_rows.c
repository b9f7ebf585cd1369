// Matches text with a row of instructions.def. For each type that the row takes, it reads the fields as print.c would
// write them, into an instruction that encode.c then turns into bits.
#include "target/aarch64/instructions_immediates.h"
#include "target/aarch64/syntax.h"
#include "target/neon/instructions_immediates.h"

// A row is named by its opcode, and above that by what the mnemonic adds: a condition, or a size's log2.
enum { SUFFIX_SHIFT = 16, UNSCALED = 1 << 24, MAX_OPERANDS = 12 };

typedef struct {
    Asm *a;
    AsmWord *word; // its bits are flipped in those of the encoder
    MachineInst inst;
    const A64Row *row;
    uint32_t key;
    bool names_sp;
} Match;

static int32_t find_suffix(const A64Row *row, const char *rest) {
    const A64Form *form = &aarch64_forms[row->form];
    if (form->fields[0].kind == FIELD_SUFFIX) {
        rest += *rest == '.';
        const int32_t index = *rest == '-' ? -1 : asm_listed_name((Span){rest, (uint32_t)strlen(rest)}, A64_CONDITIONS);
        return index < 0 ? -1 : index % 16 << SUFFIX_SHIFT;
    }
    if (form->sizing & SIZE_ATOMIC)
        return !*rest ? 2 << SUFFIX_SHIFT : rest[1] ? -1 : *rest == 'b' ? 0 : *rest == 'h' ? 1 << SUFFIX_SHIFT : -1;
    return !*rest ? 0 : form->sizing & SIZE_UPPER && !strcmp(rest, "2") ? A64_UPPER : -1;
}

void aarch64_find_rows(Asm *a, const char *mnemonic, IndexArray *rows) {
    for (uint32_t opcode = MI_FIRST_TARGET_OPCODE; opcode < A64_OPCODE_END; opcode++) {
        const A64Row *row = aarch64_row(opcode);
        if (*row->mnemonic != *mnemonic || opcode == A64_MOV_BITMASK) continue;
        const size_t length = strnlen(row->mnemonic, sizeof row->mnemonic), stem = opcode == A64_PRFM ? 3 : 2;
        const int32_t suffix = strncmp(mnemonic, row->mnemonic, length) == 0 ? find_suffix(row, mnemonic + length) : -1;
        if (suffix >= 0) ARRAY_PUSH(a->arena, *rows, opcode | (uint32_t)suffix);
        if (address_kind(opcode) == FIELD_ADDRESS && !strncmp(mnemonic, row->mnemonic, stem) && mnemonic[stem] == 'u' &&
            !strcmp(mnemonic + stem + 1, row->mnemonic + stem))
            ARRAY_PUSH(a->arena, *rows, opcode | UNSCALED);
    }
}

static bool add_registers(Match *m, int32_t first, uint32_t count, RegBank bank) {
    for (uint32_t i = 0; i < count; i++)
        m->inst.operands[m->inst.operand_count++] =
            register_operand((PhysReg)(bank * BANK_SIZE + ((uint32_t)first + i) % BANK_SIZE));
    return first >= 0;
}

static bool takes_sp(const Match *m, Field field) {
    const uint32_t form = m->row->form;
    const bool is_sum = form == FORM_ADDEND || form == FORM_ADDEND_TEST || form == FORM_EXTENDED ||
                        form == FORM_EXTENDED_TEST || form == FORM_PAGE_OFFSET;
    return field.position == 5
               ? is_sum
               : field.position == 0 && (is_sum || form == FORM_BITMASK) && !(m->row->traits & SETS_FLAGS);
}

static bool take_general(Match *m, uint32_t bits, bool is_sp_allowed) {
    const int32_t number = aarch64_take_general(m->a, &bits, is_sp_allowed);
    m->names_sp |= number == A64_SP;
    if (m->row->form == FORM_EXTENDED || m->row->form == FORM_EXTENDED_TEST)
        m->inst.condition = bits == 64 ? UXTX : UXTW;
    return add_registers(m, number, 1, BANK_INTEGER);
}

static bool take_lane(Match *m, Field field, uint32_t bits) {
    uint32_t count = m->row->registers, lanes = ANY_SIZE;
    const int32_t first = field.kind == FIELD_LANE_LIST ? aarch64_take_list(m->a, &count, &lanes, &bits)
                                                        : aarch64_take_vector(m->a, &lanes, &bits);
    int64_t lane = 0;
    if (first < 0 || !aarch64_take_lane(m->a, 128 / bits, &lane) ||
        (field.kind == FIELD_MULTIPLIER && bits == 16 && first >= 16))
        return false;
    if (field.kind == FIELD_SOURCE_LANE)
        m->inst.condition = (uint8_t)lane;
    else
        m->inst.imm = lane;
    return add_registers(m, first, field_register_count(m->inst.opcode, field.kind), BANK_VECTOR);
}

static bool take_register(Match *m, Field field) {
    Asm *a = m->a;
    uint32_t bits = field_lane_bits(&m->inst, field), count = m->row->registers;
    uint32_t lanes = (field.kind == FIELD_FULL || field.kind == FIELD_TABLE || is_full_width(&m->inst) ? 128 : 64) /
                     (field.lanes == LANES_SHORT ? 2 * bits : max_u32(bits, 1));
    const bool is_scalar = (field.kind == FIELD_VECTOR || field.kind == FIELD_FULL) && is_scalar_form(&m->inst);
    switch (is_scalar ? FIELD_SCALAR : field.kind) {
    case FIELD_GENERAL: return take_general(m, bits == 64 ? 64 : 32, takes_sp(m, field));
    case FIELD_W:
    case FIELD_X: return take_general(m, field.kind == FIELD_X ? 64 : 32, takes_sp(m, field));
    case FIELD_EXTENDED: return take_general(m, bits == 64 ? ANY_SIZE : 32, false);
    case FIELD_VECTOR:
    case FIELD_FULL: return add_registers(m, aarch64_take_vector(a, &lanes, &bits), 1, BANK_VECTOR);
    case FIELD_WHOLE: bits = 8 * access_bytes(m->inst.opcode, m->inst.type); // fall through
    case FIELD_SCALAR: return add_registers(m, aarch64_take_scalar(a, bits), 1, BANK_VECTOR);
    case FIELD_LIST:
    case FIELD_TABLE: return add_registers(m, aarch64_take_list(a, &count, &lanes, &bits), count, BANK_VECTOR);
    default: return take_lane(m, field, bits);
    }
}

static bool take_index(Match *m, int32_t index, uint32_t bits, uint32_t scale) {
    Asm *a = m->a;
    const int32_t extension = asm_take(a, ',') ? asm_take_listed(a, "- uxtw sxtw lsl sxtx") : 0;
    int64_t amount = -1;
    if (extension < 0 || (bits == 32) != (extension == MODE_UXTW || extension == MODE_SXTW)) return false;
    if (extension && asm_take_in_range(a, 0, scale, &amount) && amount && amount != scale) return false;
    m->inst.place = (Place){.kind = PLACE_REGISTER,
                            .mode = (uint8_t)(bits == 32 ? extension : 0),
                            .scale = amount == scale,
                            .has_index = true};
    m->word->bits ^= extension == 4 ? 1U << 15 : 0;
    return add_registers(m, index, 1, BANK_INTEGER) && asm_take(a, ']') && !(m->key & UNSCALED);
}

static bool take_address(Match *m, uint32_t kind) {
    Asm *a = m->a;
    Place *place = &m->inst.place;
    const uint32_t bytes = access_bytes(m->inst.opcode, m->inst.type);
    int64_t offset = 0;
    *place = (Place){.kind = PLACE_REGISTER};
    if (!asm_take(a, '[') || !take_general(m, 64, true)) return false;
    const bool is_after = asm_take(a, ']');
    if (kind == FIELD_BASE && m->row->registers)
        return is_after && aarch64_take_step(a, list_bytes(&m->inst), &m->word->bits);
    const bool has_offset = asm_take(a, ',');
    uint32_t bits = ANY_SIZE;
    const int32_t index = has_offset && !is_after && kind == FIELD_ADDRESS ? aarch64_take_general(a, &bits, false) : -1;
    if (index >= 0) return take_index(m, index, bits, floor_log2(bytes));
    if (has_offset && !asm_take_in_range(a, INT32_MIN, INT32_MAX, &offset))
        return kind == FIELD_ADDRESS && !is_after && !(m->key & UNSCALED) &&
               aarch64_take_symbol(a, MODIFIES_ACCESS + floor_log2(bytes), m->word) && asm_take(a, ']');
    if (!is_after && !asm_take(a, ']')) return false;
    place->mode = is_after ? (has_offset ? MODE_POST : MODE_PLAIN) : asm_take(a, '!') ? MODE_PRE : MODE_PLAIN;
    place->offset = (int32_t)offset;
    if (kind == FIELD_BASE) return !offset && place->mode == MODE_PLAIN;
    if (kind == FIELD_PAIR_ADDRESS) return is_pair_offset(offset, bytes);
    if (place->mode != MODE_PLAIN) return fits_signed(offset, 9) && !(m->key & UNSCALED) && m->inst.opcode != A64_PRFM;
    if (!(m->key & UNSCALED)) return is_access_offset(offset, bytes);
    place->offset = -1; // which the encoder cannot scale
    m->word->bits ^= (~(uint32_t)offset & 0x1FF) << 12;
    return fits_signed(offset, 9);
}

static bool take_left_shift(Asm *a, int64_t greatest, int64_t *amount) {
    return !asm_take(a, ',') || (asm_take_listed(a, "lsl") == 0 && asm_take_in_range(a, 0, greatest, amount));
}

static bool take_addend(Match *m) {
    enum { SUBTRACTS = 1 << 30, SHIFTS = 1 << 22 };
    int64_t number = 0, shift = 0;
    if (!asm_take_in_range(m->a, -0xFFF000, UINT32_MAX, &number) || !take_left_shift(m->a, 12, &shift) || shift % 12)
        return false;
    number = sign_extend((uint64_t)number, register_bits(m->inst.type));
    m->inst.imm = number < 0 ? -number : number;
    m->word->bits ^= (number < 0 ? SUBTRACTS : 0U) | (shift ? SHIFTS : 0U);
    return shift ? m->inst.imm < 0x1000 : is_addend((uint64_t)m->inst.imm);
}

static bool take_pattern(Match *m) {
    Asm *a = m->a;
    const uint32_t bits = lane_bits(m->inst.type), opcode = m->inst.opcode;
    int64_t number = 0, shift = 0;
    if (is_float(m->inst.type)) {
        if (!aarch64_take_float(a, &number)) return false;
        m->inst.imm = number | 15 << NEON_MODE_SHIFT | (bits == 64 ? NEON_OP : 0);
        return true;
    }
    if (!asm_take_in_range(a, bits == 64 ? INT64_MIN : INT8_MIN, bits == 64 ? INT64_MAX : UINT8_MAX, &number))
        return false;
    if (bits == 64) {
        m->inst.imm = NEON_OP | 14 << NEON_MODE_SHIFT;
        for (uint32_t i = 0; i < 8; i++) m->inst.imm |= (number >> 8 * i & 1) << i;
        return neon_immediate_value((NeonImmediate)m->inst.imm) == (uint64_t)number;
    }
    const int32_t fills = asm_take(a, ',') ? asm_take_listed(a, "lsl msl") : 2;
    if (fills < 0 || (fills < 2 && !asm_take_in_range(a, 0, bits - 8, &shift)) || shift % 8) return false;
    if (fills == 1 && (bits != 32 || !shift || shift > 16 || (opcode != A64_MOVI && opcode != A64_MVNI))) return false;
    const int64_t mode = fills == 1 ? 11 + shift / 8 : bits == 8 ? 14 : (bits == 16 ? 8 : 0) + shift / 4;
    m->inst.imm = (number & 0xFF) | mode << NEON_MODE_SHIFT;
    return true;
}

static bool take_hint(Match *m) {
    const int32_t hint = asm_take_listed(m->a, "pldl1keep pldl1strm pldl2keep pldl2strm pldl3keep pldl3strm - - "
                                               "plil1keep plil1strm plil2keep plil2strm plil3keep plil3strm - - "
                                               "pstl1keep pstl1strm pstl2keep pstl2strm pstl3keep pstl3strm");
    m->inst.imm = hint;
    return hint >= 0 || asm_take_in_range(m->a, 0, 31, &m->inst.imm);
}

static bool take_shift(Match *m) {
    const bool is_logic = !(m->row->bits >> 24 & 1);
    const int32_t shift = asm_take_listed(m->a, is_logic ? "lsl lsr asr ror" : "lsl lsr asr");
    m->inst.condition = (uint8_t)shift;
    return shift >= 0 && asm_take_in_range(m->a, 0, register_bits(m->inst.type) - 1, &m->inst.imm);
}

// `condition` has the extension that suits the register's width.
static bool take_extension(Match *m) {
    const bool is_wide = m->inst.condition == UXTX, is_whole = is_wide || m->inst.type != TYPE_I64;
    const int32_t extension =
        asm_take(m->a, ',') ? asm_take_listed(m->a, "uxtb uxth uxtw uxtx sxtb sxth sxtw sxtx lsl") : 8;
    if (extension < 0 || (extension == 8 ? !m->names_sp || !is_whole : is_wide && extension % 4 != UXTX)) return false;
    if (extension != 8) m->inst.condition = (uint8_t)extension;
    return !asm_peek(m->a) || asm_take_in_range(m->a, 0, 4, &m->inst.imm);
}

static int64_t greatest_number(const Match *m) {
    switch (m->row->form) {
    case FORM_EXCEPTION:
    case FORM_MOVE_WIDE: return UINT16_MAX;
    case FORM_FUNNEL: return lane_bits(m->inst.type) - 1;
    case FORM_WINDOW: return is_full_width(&m->inst) ? 15 : 7;
    case FORM_TEST_NUMBER_IF: return 31;
    default: return lane_bits(m->inst.type) == 64 ? 63 : 3;
    }
}

static FixupKind label_fixup(uint32_t opcode) {
    if (aarch64_row(opcode)->form == FORM_JUMP) return opcode == A64_BL ? FIXUP_CALL : FIXUP_JUMP;
    return aarch64_row(opcode)->form == FORM_JUMP_ON_BIT ? FIXUP_BIT_BRANCH : FIXUP_BRANCH;
}

static bool take_page_offset(Match *m) {
    int64_t shift = 0;
    m->inst.place.kind = PLACE_SYMBOL;
    if (!aarch64_take_symbol(m->a, m->inst.opcode == A64_ADRP ? MODIFIES_PAGE : MODIFIES_ADDEND, m->word)) return false;
    if (m->word->fixup != FIXUP_TLS_HIGH) return true;
    m->inst.place.mode = MODE_TLS_HIGH;
    return take_left_shift(m->a, 12, &shift);
}

static bool take_small(Match *m, int64_t least, int64_t greatest, uint32_t shift) {
    int64_t number = 0;
    if (!asm_take_in_range(m->a, least, greatest, &number)) return false;
    m->inst.condition |= (uint8_t)(number << shift);
    return true;
}

static bool take_other(Match *m, Field field) {
    Asm *a = m->a;
    int64_t *imm = &m->inst.imm;
    const uint32_t bits = field_lane_bits(&m->inst, field);
    double zero = 1;
    int32_t found = 0;
    switch (field.kind) {
    case FIELD_SYMBOL: return take_page_offset(m);
    case FIELD_LABEL: return aarch64_take_label(a, label_fixup(m->inst.opcode), m->word);
    case FIELD_NUMBER: return asm_take_in_range(a, 0, greatest_number(m), imm);
    case FIELD_ADDEND: return take_addend(m);
    case FIELD_BITMASK:
        return asm_take_in_range(a, INT64_MIN, INT64_MAX, imm) && fits_signed(*imm, bits + 1) &&
               is_bitmask((uint64_t)(*imm &= (int64_t)low_mask(bits)), bits);
    case FIELD_TO_BIT:
    case FIELD_FROM_BIT:
    case FIELD_BIT:
    case FIELD_LEFT: return asm_take_in_range(a, 0, bits - 1, imm);
    case FIELD_RIGHT: return asm_take_in_range(a, 1, bits, imm);
    case FIELD_FRACTION:
        return asm_take_in_range(a, 1, m->row->form == FORM_FROM_FIXED ? m->inst.condition : bits, imm);
    case FIELD_FLOAT: return aarch64_take_float(a, imm);
    case FIELD_PATTERN: return take_pattern(m);
    case FIELD_HINT: return take_hint(m);
    case FIELD_SYSTEM: return (*imm = aarch64_take_system_register(a)) >= 0;
    case FIELD_WIDTH: return take_small(m, 1, bits - *imm, 0);
    case FIELD_FLAGS: return take_small(m, 0, 15, 4);
    case FIELD_CONDITION:
    case FIELD_NEGATED_CONDITION:
        m->inst.condition |= (uint8_t)(found = aarch64_take_condition(a));
        return found >= 0 && (field.kind == FIELD_CONDITION || found <= COND_LE);
    case FIELD_SHIFT: return take_shift(m);
    case FIELD_ZERO: return (asm_take(a, '#') || true) && asm_take_float(a, false, &zero) && zero == 0;
    case FIELD_LANE_BITS: return asm_take_in_range(a, bits, bits, imm);
    default: return false;
    }
}

static bool take_field(Match *m, Field field, bool is_first) {
    int64_t shift = 0;
    switch (field.kind) {
    case FIELD_SUFFIX: m->inst.condition = (uint8_t)(m->key >> SUFFIX_SHIFT); return true;
    case FIELD_AGAIN:
    case FIELD_SOURCE_BITS: return true;
    case FIELD_EXTEND: return take_extension(m);
    case FIELD_HALFWORD:
        if (!take_left_shift(m->a, register_bits(m->inst.type) - 16, &shift)) return false;
        m->inst.condition = (uint8_t)(shift / 16);
        return shift % 16 == 0;
    case FIELD_SHIFT:
        if (!asm_peek(m->a)) return true;
        break;
    default: break;
    }
    if (!is_first && !asm_take(m->a, ',')) return false;
    return field.kind < FIELD_ADDRESS ? take_register(m, field)
           : field.kind <= FIELD_BASE ? take_address(m, field.kind)
                                      : take_other(m, field);
}

static bool take_fields(Match *m) {
    const A64Form *form = &aarch64_forms[m->row->form];
    Operand *operands = m->inst.operands;
    for (const Field *field = form->fields; field->kind != FIELD_END; field++) {
        if (!take_field(m, *field, field == form->fields || field[-1].kind == FIELD_SUFFIX)) return false;
        if (field != form->fields || !has_tied_result(form, m->inst.opcode)) continue;
        memcpy(operands + m->inst.operand_count, operands, m->inst.operand_count * sizeof *operands);
        m->inst.operand_count *= 2;
    }
    if (form->results == LAST_RESULT) {
        const Operand first = operands[0];
        operands[0] = operands[1];
        operands[1] = first;
    }
    return !asm_peek(m->a);
}

// The shapes that a row's set of types cannot rule out.
static bool has_shape(const MachineInst *inst, uint32_t key) {
    const A64Row *row = aarch64_row(inst->opcode);
    const uint32_t sizing = aarch64_forms[row->form].sizing, lanes = lane_count(inst->type);
    if (sizing & SIZE_ATOMIC) return min_u32(floor_log2(lane_bytes(inst->type)), 2) == key >> SUFFIX_SHIFT;
    if (row->form == FORM_ACROSS && row->bits >> 28 & 1) return lanes == 2;
    if (row->form == FORM_ACROSS || row->form == FORM_ACROSS_LONG) return lanes >= 4;
    return !(sizing & SIZE_PAIR && type_bytes(inst->type) < 4) && !(inst->opcode & A64_UPPER && is_scalar_form(inst));
}

static uint32_t encoded(Asm *a, const MachineInst *inst) {
    uint8_t bytes[MAX_ENCODED_BYTES];
    Fixup unused;
    const MachineFunction mf = {.target = a->target, .arena = a->arena};
    aarch64_encoding.encode(&(Encoder){&mf, bytes, bytes, {&unused, 0, 1}}, inst);
    uint32_t word;
    memcpy(&word, bytes, sizeof word);
    return le32toh(word);
}

bool aarch64_match_row(Asm *a, uint32_t key, AsmWord *word) {
    static const Type lanes[] = {TYPE_I64, TYPE_I32, TYPE_I16, TYPE_I8, TYPE_F32, TYPE_F64};
    const uint32_t opcode = key & UINT16_MAX;
    const A64Row *row = aarch64_row(opcode);
    const Field second = aarch64_forms[row->form].fields[1];
    const uint32_t least_source = second.lanes != LANES_SOURCE ? 0 : second.kind == FIELD_SCALAR ? 16 : 32;
    const char *start = a->at;
    for (uint32_t i = 0; i < COUNT_OF(lanes) * 4; i++) {
        const Type lane = lanes[i / 4], type = i % 4 == 0   ? lane
                                               : i % 4 == 1 ? vector_type(lane, 1)
                                                            : vector_of_bytes(lane, i % 4 == 2 ? 8 : 16);
        for (uint32_t source = least_source; source <= 64 && row->types & type_class(type);
             source += source ? source : 128) {
            Operand operands[MAX_OPERANDS];
            Match m = {a,
                       word,
                       {.operands = operands, .type = type, .opcode = (uint16_t)opcode, .condition = (uint8_t)source},
                       row,
                       key,
                       false};
            *word = (AsmWord){0};
            a->at = start;
            if (!has_shape(&m.inst, key) || !take_fields(&m)) continue;
            word->bits ^= encoded(a, &m.inst);
            return true;
        }
    }
    return false;
}
