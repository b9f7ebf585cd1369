// Turns POWER instructions into words, field by field, and applies their fixups.
#include "target/power/arch.h"

typedef struct {
    uint8_t shift, width;
    uint8_t top_bit; // where one more bit goes, plus one; or 0
} FieldBits;

static const FieldBits field_bits[] = {
    [PPC_RT] = {21, 5, 0},       [PPC_RA] = {16, 5, 0},         [PPC_RB] = {11, 5, 0},
    [PPC_RC] = {6, 5, 0},        [PPC_FT] = {21, 5, 0},         [PPC_FA] = {16, 5, 0},
    [PPC_FB] = {11, 5, 0},       [PPC_FC] = {6, 5, 0},          [PPC_VT] = {21, 5, 0},
    [PPC_VA] = {16, 5, 0},       [PPC_VB] = {11, 5, 0},         [PPC_VC] = {6, 5, 0},
    [PPC_XT] = {21, 5, 1},       [PPC_XA] = {16, 5, 3},         [PPC_XB] = {11, 5, 2},
    [PPC_XC] = {6, 5, 4},        [PPC_XQ] = {21, 5, 4},         [PPC_XA_AGAIN] = {16, 5, 3},
    [PPC_XB_AGAIN] = {11, 5, 2}, [PPC_SIGNED16] = {0, 16, 0},   [PPC_UNSIGNED16] = {0, 16, 0},
    [PPC_SIGNED5] = {16, 5, 0},  [PPC_SHIFT5] = {11, 5, 0},     [PPC_MASK_BEGIN5] = {6, 5, 0},
    [PPC_MASK_END5] = {1, 5, 0}, [PPC_SHIFT6] = {11, 5, 2},     [PPC_MASK_EDGE6] = {6, 5, 6},
    [PPC_INDEX] = {16, 5, 0},    [PPC_BYTE] = {11, 8, 0},       [PPC_BYTE_COUNT] = {6, 4, 0},
    [PPC_PICK] = {8, 2, 0},      [PPC_SIGMA_KIND] = {15, 1, 0}, [PPC_SIGMA_LANES] = {11, 4, 0},
    [PPC_BIT_T] = {21, 5, 0},    [PPC_CR_FIELD] = {23, 3, 0},
};

// By PowerPlaceMode.
static const struct {
    FixupKind high, low, low_multiple;
} fixups[] = {
    {FIXUP_TOC_HIGH, FIXUP_TOC_LOW, FIXUP_TOC_LOW_DS},
    {FIXUP_GOT_HIGH, FIXUP_GOT_LOW, FIXUP_GOT_LOW_DS},
    {FIXUP_TLS_HIGH, FIXUP_TLS_LOW, FIXUP_TLS_LOW_DS},
    {.high = FIXUP_TLS_GOT_HIGH, .low_multiple = FIXUP_TLS_GOT_LOW_DS},
    {.high = FIXUP_TLS_INDEX_HIGH, .low = FIXUP_TLS_INDEX_LOW},
};

uint32_t power_field(uint32_t kind, uint32_t value) {
    if (kind == PPC_CLASSES) return (value & 31) << 16 | (value & 32) >> 3 | (value & 64);
    const FieldBits bits = field_bits[kind];
    const uint32_t top = bits.top_bit ? (value >> 5 & 1) << (bits.top_bit - 1) : 0;
    return (value & ((UINT32_C(1) << bits.width) - 1)) << bits.shift | top;
}

static uint32_t word_of(PowerOpcode opcode) { return power_row(opcode)->bits[0]; }
static uint32_t low_half_offset(const Encoder *e) { return e->mf->target->layout.big_endian ? 2 : 0; }

static uint32_t address(Encoder *e, uint32_t kind, Place place, const Operand *registers) {
    const uint32_t base = registers[0].reg;
    if (kind == PPC_AT_X)
        return place.has_index ? power_field(PPC_RA, base) | power_field(PPC_RB, registers[1].reg)
                               : power_field(PPC_RB, base);
    if (place.kind == PLACE_REGISTER)
        return power_field(PPC_RA, base) | power_field(PPC_SIGNED16, (uint32_t)place.offset);
    FixupKind fixup = kind == PPC_AT_D ? fixups[place.mode].low : fixups[place.mode].low_multiple;
    if (kind == PPC_AT_HIGH) fixup = fixups[place.mode].high;
    encode_fixup(e, low_half_offset(e), fixup, place);
    return power_field(PPC_RA, base);
}

static uint32_t branch_condition(uint32_t condition) {
    if (condition & PPC_COUNTS_DOWN) return power_field(PPC_BIT_T, condition & PPC_NOT ? 16 : 18);
    return power_field(PPC_BIT_T, condition & PPC_NOT ? 4 : 12) | power_field(PPC_INDEX, condition & PPC_BIT_MASK);
}

static uint32_t label(Encoder *e, uint32_t kind, const MachineInst *inst) {
    const bool is_near = kind == PPC_NEAR_LABEL;
    const uint32_t condition = is_near ? branch_condition(inst->condition) : 0;
    if (inst->place.kind == PLACE_NONE) return condition | ((uint32_t)inst->imm & (is_near ? 0xFFFC : 0x3FFFFFC));
    encode_fixup(e, 0, is_near ? FIXUP_BRANCH : FIXUP_JUMP, inst->place);
    return condition;
}

static void encode_row(Encoder *e, const MachineInst *inst) {
    const PowerRow *row = power_row(inst->opcode);
    uint32_t word = row->bits[power_size_index(inst->type)], next = 0;
    uint64_t numbers = (uint64_t)inst->imm;
    for (const uint8_t *kind = power_forms[row->form].fields; *kind; kind++) {
        if (power_field_is_register(*kind)) {
            word |= power_field(*kind, reg_number(inst->operands[next].reg));
            next += next == 0 && row->traits & TIED ? 2 : 1;
        } else if (power_field_is_number(*kind)) {
            word |= power_field(*kind, (uint32_t)numbers);
            numbers >>= 8;
        } else if (power_field_is_address(*kind)) {
            word |= address(e, *kind, inst->place, &inst->operands[next]);
        } else if (*kind >= PPC_NEAR_LABEL) {
            word |= label(e, *kind, inst);
        } else {
            word |= power_field(*kind, *kind == PPC_CR_FIELD ? inst->condition : reg_number(inst->operands[0].reg));
        }
    }
    encode_word(e, word);
}

static void encode_jump(Encoder *e, PowerOpcode opcode, Place to) {
    encode_fixup(e, 0, FIXUP_JUMP, to);
    encode_word(e, word_of(opcode));
}

// Both halves measure from the function's start, though each fixup measures from its own place.
static void encode_global_entry(Encoder *e, Place toc) {
    toc.offset = (int32_t)low_half_offset(e);
    encode_fixup(e, low_half_offset(e), FIXUP_RELATIVE_HIGH, toc);
    encode_word(e, word_of(PPC_ADDIS) | power_field(PPC_RT, POWER_TOC) | power_field(PPC_RA, POWER_SCRATCH));
    toc.offset += 4;
    encode_fixup(e, low_half_offset(e), FIXUP_RELATIVE_LOW, toc);
    encode_word(e, word_of(PPC_ADDI) | power_field(PPC_RT, POWER_TOC) | power_field(PPC_RA, POWER_TOC));
}

static void encode(Encoder *e, const MachineInst *inst) {
    switch (inst->opcode) {
    case MI_JUMP: encode_jump(e, PPC_B, inst->place); break;
    case PPC_GLOBAL_ENTRY: encode_global_entry(e, inst->place); break;
    case PPC_CALL_TLS:
        encode_fixup(e, 0, FIXUP_TLS_CALL, inst->place);
        encode_jump(e, PPC_BL, (Place){.kind = PLACE_SYMBOL, .id = (uint32_t)inst->imm});
        break;
    case PPC_ADD_TLS:
        encode_fixup(e, 0, FIXUP_TLS_ADD, inst->place);
        encode_word(e, word_of(PPC_ADD) | power_field(PPC_RT, inst->operands[0].reg) |
                           power_field(PPC_RA, inst->operands[1].reg) | power_field(PPC_RB, POWER_THREAD));
        break;
    default:
        if (inst->opcode == PPC_BC && inst->flags & INST_FAR) {
            encode_word(e, word_of(PPC_BC) | branch_condition(inst->condition ^ PPC_NOT) | 8);
            encode_jump(e, PPC_B, inst->place);
        } else {
            encode_row(e, inst);
        }
    }
}

// Replaces the masked bits of a value of `size` bytes.
static void replace_bits(const Target *target, uint8_t *bytes, uint32_t size, uint32_t mask, uint64_t value) {
    for (uint32_t i = 0; i < size; i++) {
        const uint32_t shift = 8 * (target->layout.big_endian ? size - 1 - i : i);
        bytes[i] = (uint8_t)((bytes[i] & ~(mask >> shift)) | (value & mask) >> shift);
    }
}

static void pad(const Target *target, uint8_t *bytes, uint32_t size) {
    for (uint32_t i = 0; i + 4 <= size; i += 4) replace_bits(target, bytes + i, 4, UINT32_MAX, word_of(PPC_NOP));
}

static bool patch(const Target *target, FixupKind kind, uint8_t *bytes, uint64_t at, uint64_t value) {
    if (kind == FIXUP_BRANCH || kind == FIXUP_JUMP || kind == FIXUP_RELATIVE_HIGH || kind == FIXUP_RELATIVE_LOW)
        value -= at;
    switch (kind) {
    case FIXUP_BRANCH:
    case FIXUP_JUMP: {
        const uint32_t width = kind == FIXUP_BRANCH ? 16 : 26;
        replace_bits(target, bytes, 4, (uint32_t)low_mask(width) - 3, value);
        return fits_signed((int64_t)value, width) && value % 4 == 0;
    }
    case FIXUP_ADJUSTED: replace_bits(target, bytes, 2, 0xFFFF, (value + 0x8000) >> 16); return true;
    case FIXUP_CHECKED_HIGH:
    case FIXUP_HIGH: replace_bits(target, bytes, 2, 0xFFFF, value >> 16); return true;
    case FIXUP_HIGHER: replace_bits(target, bytes, 2, 0xFFFF, value >> 32); return true;
    case FIXUP_HIGHEST: replace_bits(target, bytes, 2, 0xFFFF, value >> 48); return true;
    case FIXUP_HALF:
    case FIXUP_TOC: replace_bits(target, bytes, 2, 0xFFFF, value); return fits_signed((int64_t)value, 16);
    case FIXUP_HALF_DS:
    case FIXUP_TOC_DS:
    case FIXUP_GOT_DS: return patch(target, FIXUP_LOW_DS, bytes, at, value) && fits_signed((int64_t)value, 16);
    case FIXUP_RELATIVE_HIGH:
    case FIXUP_TOC_HIGH:
    case FIXUP_GOT_HIGH:
        replace_bits(target, bytes, 2, 0xFFFF, (value + 0x8000) >> 16);
        return fits_signed((int64_t)(value + 0x8000), 32);
    case FIXUP_LOW:
    case FIXUP_RELATIVE_LOW:
    case FIXUP_TOC_LOW: replace_bits(target, bytes, 2, 0xFFFF, value); return true;
    case FIXUP_LOW_DS:
    case FIXUP_TOC_LOW_DS:
    case FIXUP_GOT_LOW_DS:
        // The displacement's low bits are zero, and the instruction keeps part of its opcode there.
        replace_bits(target, bytes, 2, (uint32_t)value & 0xFFFF, value);
        return value % 4 == 0;
    default: return false;
    }
}

static bool has_function_descriptors(const Target *target) { return target->layout.big_endian; }

static uint32_t local_entry_offset(const MachineFunction *mf) {
    const InstArray *entry = &mf->blocks.items[mf->layout.items[0]].insts;
    return entry->count && entry->items[0].opcode == PPC_GLOBAL_ENTRY ? 8 : 0;
}

static void print_file_start(Text *text, const Target *target) {
    text_format(text, "\t.abiversion %u\n", power_abi_version(target));
}

static void print_function_start(Printer *p) {
    text_format(p->text, "\t.machine power%d\n", target_has(p->mf->target, POWER_9) ? 9 : 8);
}

static void print_assembly_start(Text *text, const Target *target) {
    (void)target;
    text_add(text, "\t.machine power9\n");
}

static const char *mnemonic(const MachineInst *inst) { return power_row(inst->opcode)->mnemonic; }

const Encoding power_encoding = {
    .linking = &power_linking,
    .function_alignment = 16,
    .short_reach = 1 << 15,
    .comment = "#",
    .dwarf = {.code_alignment = 4, .return_address_register = 65, .stack_pointer_register = 1, .data_alignment = -8},
    .encode = encode,
    .print = power_print,
    .mnemonic = mnemonic,
    .pad = pad,
    .patch = patch,
    .print_file_start = print_file_start,
    .print_function_start = print_function_start,
    .print_assembly_start = print_assembly_start,
    .local_entry_offset = local_entry_offset,
    .has_function_descriptors = has_function_descriptors,
};
