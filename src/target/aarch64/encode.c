// Encodes AArch64 instructions: a row's bits, the bits that the type decides, and then each field of its form.
// That is written once and compiled for each form, which leaves a few shifts of each copy.
#include "target/aarch64/arch.h"
#include "target/aarch64/forms.h"
#include "target/aarch64/instructions_immediates.h"
#include "target/neon/instructions_immediates.h"

#include <endian.h>

static const uint32_t SCALAR_FORM = 0x50000000;

static uint32_t bit_if(bool condition, uint32_t position) { return (uint32_t)condition << position; }

static ALWAYS_INLINE uint32_t size_bits(const MachineInst *inst, uint32_t sizing) {
    if (sizing <= SIZE_SF) return bit_if(sizing && lane_bits(inst->type) == 64, 31);
    const uint32_t size = floor_log2(lane_bytes(inst->type));
    uint32_t word = 0;
    if (sizing & (SIZE_ACCESS | SIZE_PAIR)) {
        const uint32_t moved = floor_log2(access_bytes(inst->opcode, inst->type));
        if (sizing & SIZE_PAIR) return (moved - 2) << 30;
        return moved << 30 | bit_if(moved == 4, 23) | bit_if(sizing & SIZE_W && size != 3, 22);
    }
    if (sizing & SIZE_SF) word |= bit_if(size == 3, 31);
    if (sizing & SIZE_N) word |= bit_if(size == 3, 22);
    if (sizing & (SIZE_Q | SIZE_UPPER)) word |= bit_if(!is_scalar_form(inst) && is_full_width(inst), 30);
    if (sizing & SIZE_LANE) word |= (is_float(inst->type) ? size - 2 : size) << 22;
    if (sizing < SIZE_HALF) return word;
    if (sizing & SIZE_HALF) word |= (size - 1) << 22;
    if (sizing & SIZE_ANY) word |= size << 22;
    if (sizing & SIZE_LIST) word |= size << 10;
    if (sizing & SIZE_IMM5) word |= 1U << (16 + size);
    if (sizing & SIZE_ATOMIC) word |= size << 30;
    return word;
}

static FixupKind page_fixup(A64Mode mode) {
    switch (mode) {
    case MODE_GOT: return FIXUP_GOT_PAGE;
    case MODE_TLS_OFFSET: return FIXUP_TLS_GOT_PAGE;
    case MODE_TLS_DESCRIPTOR: return FIXUP_DESCRIPTOR_PAGE;
    default: return FIXUP_PAGE;
    }
}

static FixupKind add_fixup(A64Mode mode) {
    switch (mode) {
    case MODE_TLS_HIGH: return FIXUP_TLS_HIGH;
    case MODE_TLS_LOW: return FIXUP_TLS_LOW;
    case MODE_TLS_DESCRIPTOR: return FIXUP_DESCRIPTOR_ADD;
    default: return FIXUP_ADD;
    }
}

// By log2 of the bytes moved.
static const FixupKind access_fixups[] = {FIXUP_ACCESS8, FIXUP_ACCESS16, FIXUP_ACCESS32, FIXUP_ACCESS64,
                                          FIXUP_ACCESS128};

static FixupKind access_fixup(A64Mode mode, uint32_t bytes) {
    switch (mode) {
    case MODE_GOT: return FIXUP_GOT_LOAD;
    case MODE_TLS_OFFSET: return FIXUP_TLS_GOT_LOAD;
    case MODE_TLS_DESCRIPTOR: return FIXUP_DESCRIPTOR_LOAD;
    default: return access_fixups[floor_log2(bytes)];
    }
}

static FixupKind label_fixup(uint32_t opcode) {
    switch (opcode) {
    case A64_B: return FIXUP_JUMP;
    case A64_BL: return FIXUP_CALL;
    case A64_TBZ:
    case A64_TBNZ: return FIXUP_BIT_BRANCH;
    default: return FIXUP_BRANCH;
    }
}

static uint32_t distance_bits(FixupKind fixup) {
    return fixup == FIXUP_BIT_BRANCH ? 14 : fixup == FIXUP_BRANCH ? 19 : 26;
}

static uint32_t distance_field(FixupKind fixup, int64_t distance) {
    const uint32_t bits = distance_bits(fixup);
    return (uint32_t)((uint64_t)distance >> 2 & low_mask(bits)) << (bits == 26 ? 0 : 5);
}

static uint32_t address_bits(Encoder *e, const MachineInst *inst) {
    const Place place = inst->place;
    const uint32_t bytes = access_bytes(inst->opcode, inst->type), unscaled = ((uint32_t)place.offset & 0x1FF) << 12;
    if (place.kind != PLACE_REGISTER) {
        encode_fixup(e, 0, access_fixup((A64Mode)place.mode, bytes), place);
        return 1U << 24;
    }
    if (place.has_index) {
        const uint32_t extension = place.mode == MODE_UXTW ? UXTW : place.mode == MODE_SXTW ? SXTW : UXTX;
        return 0x200800 | (inst->operands[inst->operand_count - 1].reg & 31U) << 16 | extension << 13 |
               bit_if(place.scale, 12);
    }
    if (place.mode != MODE_PLAIN) return unscaled | (place.mode == MODE_PRE ? 0xC00 : 0x400);
    return is_scaled_offset(place.offset, bytes) ? 1U << 24 | (uint32_t)place.offset >> floor_log2(bytes) << 10
                                                 : unscaled;
}

static uint32_t pair_address_bits(const MachineInst *inst) {
    const uint32_t steps = (uint32_t)(inst->place.offset / (int32_t)access_bytes(inst->opcode, inst->type));
    return (steps & 0x7F) << 15 | bit_if(inst->place.mode != MODE_PLAIN, 23) |
           bit_if(inst->place.mode != MODE_POST, 24);
}

// The bit field moves name the rotation and the top bit of the source.
static uint32_t bit_field_bits(const MachineInst *inst, bool moves_up) {
    const uint32_t bits = register_bits(inst->type), low = (uint32_t)inst->imm;
    const uint32_t width = inst->condition ? inst->condition : bits - low;
    return moves_up ? (-low & (bits - 1)) << 16 | (width - 1) << 10 : low << 16 | (low + width - 1) << 10;
}

static uint32_t lane_number_bits(const MachineInst *inst, Field field) {
    const uint32_t bytes = field_lane_bits(inst, field) / 8, at = (uint32_t)inst->imm * bytes;
    switch (field.kind) {
    case FIELD_LANE: return at << 17;
    case FIELD_SOURCE_LANE: return inst->condition * bytes << 11;
    case FIELD_MULTIPLIER: return (at >> 3) << 11 | (at >> 1 & 3) << 20;
    default: return (at >> 3) << 30 | ((at & 7) | (bytes == 8)) << 10 | min_u32(floor_log2(bytes), 2) << 14;
    }
}

static ALWAYS_INLINE uint32_t field_bits(Encoder *e, const MachineInst *inst, Field field) {
    const uint32_t imm = (uint32_t)inst->imm, condition = inst->condition;
    switch ((FieldKind)field.kind) {
    case FIELD_LANE:
    case FIELD_SOURCE_LANE:
    case FIELD_MULTIPLIER:
    case FIELD_LANE_LIST: return lane_number_bits(inst, field);
    case FIELD_ADDRESS: return address_bits(e, inst);
    case FIELD_PAIR_ADDRESS: return pair_address_bits(inst);
    case FIELD_BASE: return inst->place.mode == MODE_POST ? 0x9F0000 : 0;
    case FIELD_SYMBOL: {
        const A64Mode mode = (A64Mode)inst->place.mode;
        encode_fixup(e, 0, inst->opcode == A64_ADRP ? page_fixup(mode) : add_fixup(mode), inst->place);
        return bit_if(mode == MODE_TLS_HIGH, 22);
    }
    case FIELD_LABEL:
        if (inst->place.kind == PLACE_NONE) return distance_field(label_fixup(inst->opcode), inst->place.offset);
        encode_fixup(e, 0, label_fixup(inst->opcode), inst->place);
        return 0;
    case FIELD_NUMBER:
    case FIELD_FLOAT:
    case FIELD_SYSTEM:
    case FIELD_HINT: return imm << field.position;
    case FIELD_ADDEND: return imm < 0x1000 ? imm << 10 : 1U << 22 | imm >> 2;
    case FIELD_BITMASK: return bitmask_encoding((uint64_t)inst->imm, register_bits(inst->type)) << 10;
    case FIELD_TO_BIT:
    case FIELD_FROM_BIT: return bit_field_bits(inst, field.kind == FIELD_TO_BIT);
    case FIELD_BIT: return (imm >> 5) << 31 | (imm & 31) << 19;
    case FIELD_LEFT: return (field_lane_bits(inst, field) + imm) << 16;
    case FIELD_RIGHT: return (2 * field_lane_bits(inst, field) - imm) << 16;
    case FIELD_FRACTION: return (64 - imm) << field.position;
    case FIELD_PATTERN: return bit_if(imm & NEON_OP, 29) | (imm & 0xE0) << 11 | neon_mode(imm) << 12 | (imm & 31) << 5;
    case FIELD_HALFWORD: return condition << field.position;
    case FIELD_SOURCE_BITS: return (condition == 16 ? 3U : condition == 64) << field.position;
    case FIELD_CONDITION:
    case FIELD_SUFFIX: return (condition & 15) << field.position;
    case FIELD_NEGATED_CONDITION: return (condition ^ 1) << field.position;
    case FIELD_FLAGS: return condition >> 4;
    case FIELD_AGAIN: return (inst->operands[inst->operand_count - 1].reg & 31U) << field.position;
    case FIELD_SHIFT: return condition << 22 | imm << 10;
    case FIELD_EXTEND: return condition << 13 | imm << 10;
    default: return 0;
    }
}

static void store_word(uint8_t *bytes, uint32_t word) {
    word = htole32(word);
    memcpy(bytes, &word, sizeof word);
}

static ALWAYS_INLINE uint32_t form_bits(Encoder *e, const MachineInst *inst, const A64Form *form) {
    uint32_t word = size_bits(inst, form->sizing);
#pragma GCC unroll 4
    for (uint32_t n = 0; n < MAX_FIELDS; n++) {
        const Field field = form->fields[n];
        if (field.kind != FIELD_END && field.kind <= FIELD_BASE)
            word |= (field_register(inst, form, n) & 31U) << field.position;
        if (field.kind >= FIELD_LANE) word |= field_bits(e, inst, field);
    }
    return word;
}

static void encode_row(Encoder *e, const MachineInst *inst) {
    const A64Row *row = aarch64_row(inst->opcode);
    uint32_t word = row->bits;
    if (row->scalars && is_scalar_form(inst)) word = row->scalar_bits ? row->scalar_bits : word | SCALAR_FORM;
    switch (row->form) {
#define FORM(NAME, ...)                                                                                                \
    case FORM_##NAME: word |= form_bits(e, inst, &form_##NAME); break;
#include "target/aarch64/forms.def"
#undef FORM
    default: break;
    }
    if (inst->opcode == A64_BLR && inst->place.mode == MODE_TLS_DESCRIPTOR)
        encode_fixup(e, 0, FIXUP_DESCRIPTOR_CALL, inst->place);
    store_word(e->cursor, word);
    e->cursor += sizeof word;
}

// A conditional branch that is too far skips over a plain one.
static NEVER_INLINE void encode_jump(Encoder *e, const MachineInst *inst) {
    if (inst->opcode != MI_JUMP) {
        MachineInst skip = *inst;
        skip.place = (Place){.offset = 8};
        if (aarch64_invert_branch(&skip)) encode_row(e, &skip);
    }
    encode_row(e, &(MachineInst){.opcode = A64_B, .place = inst->place});
}

static void encode(Encoder *e, const MachineInst *inst) {
    (inst->opcode == MI_JUMP || inst->flags & INST_FAR ? encode_jump : encode_row)(e, inst);
}

static void replace_bits(uint8_t *bytes, uint32_t mask, uint32_t bits) {
    uint32_t word;
    memcpy(&word, bytes, sizeof word);
    store_word(bytes, (le32toh(word) & ~mask) | (bits & mask));
}

static void pad(const Target *target, uint8_t *bytes, uint32_t size) {
    (void)target;
    for (uint32_t at = 0; at + 4 <= size; at += 4) store_word(bytes + at, aarch64_row(A64_NOP)->bits);
}

static bool patch_page_offset(uint8_t *bytes, uint64_t value, uint32_t scale) {
    replace_bits(bytes, 0xFFF << 10, (uint32_t)(value & 0xFFF) >> scale << 10);
    return !(value & low_mask(scale));
}

static bool patch(const Target *target, FixupKind kind, uint8_t *bytes, uint64_t address, uint64_t value) {
    switch (kind) {
    case FIXUP_LITERAL: return patch(target, FIXUP_BRANCH, bytes, address, value);
    case FIXUP_JUMP:
    case FIXUP_CALL:
    case FIXUP_BRANCH:
    case FIXUP_BIT_BRANCH:
        replace_bits(bytes, distance_field(kind, -4), distance_field(kind, (int64_t)(value - address)));
        return fits_signed((int64_t)(value - address), distance_bits(kind) + 2) && (value - address) % 4 == 0;
    case FIXUP_ADDRESS:
    case FIXUP_PAGE:
    case FIXUP_GOT_PAGE: {
        const uint64_t steps = kind == FIXUP_ADDRESS ? value - address : (value >> 12) - (address >> 12);
        replace_bits(bytes, 0x60FFFFE0, (uint32_t)((steps & 3) << 29 | (steps >> 2 & 0x7FFFF) << 5));
        return fits_signed((int64_t)steps, 21);
    }
    case FIXUP_ADD: return patch_page_offset(bytes, value, 0);
    case FIXUP_GOT_LOAD: return patch_page_offset(bytes, value, 3);
    default:
        for (uint32_t scale = 0; scale < COUNT_OF(access_fixups); scale++)
            if (kind == access_fixups[scale]) return patch_page_offset(bytes, value, scale);
        return false;
    }
}

static void print_assembly_start(Text *text, const Target *target) {
    (void)target;
    text_add(text, "\t.arch\tarmv8.6-a+crypto+sha3+fp16+rng+memtag\n");
}

static const char *mnemonic(const MachineInst *inst) { return aarch64_row(inst->opcode)->mnemonic; }

const Encoding aarch64_encoding = {
    .linking = &aarch64_linking,
    .function_alignment = 16,
    .short_reach = 1 << 15,
    .comment = "//",
    .dwarf = {.code_alignment = 4,
              .return_address_register = A64_LINK,
              .stack_pointer_register = A64_SP,
              .data_alignment = -8},
    .encode = encode,
    .print = aarch64_print,
    .mnemonic = mnemonic,
    .pad = pad,
    .patch = patch,
    .print_function_start = aarch64_print_function_start,
    .print_assembly_start = print_assembly_start,
    .code_mapping_symbol = "$x",
};
