// Encodes ARMv7 instructions, each one word, from their rows and forms; and applies fixups.
#include "target/armv7/arch.h"

enum { PC_AHEAD = 8, NOP = 0x0320F000, ALWAYS = 14, ADD_OFFSET = 1 << 23, INDEX_FIRST = 1 << 24 };

static uint32_t register_bits(const MachineInst *inst, ArmOperand operand, PhysReg reg) {
    static const struct {
        uint8_t four_bits, fifth_bit;
    } positions[] = {[FIELD_R0] = {0, 0},   [FIELD_R8] = {8, 0},  [FIELD_R12] = {12, 0}, [FIELD_R16] = {16, 0},
                     [FIELD_VD] = {12, 22}, [FIELD_VN] = {16, 7}, [FIELD_VM] = {0, 5}};
    uint32_t number = operand.shape == SHAPE_LANE ? armv7_lane_register(inst, reg) : reg_number(reg);
    if (armv7_is_single(operand.shape, inst->type)) {
        number = armv7_single_number(reg);
        number = number >> 1 | (number & 1) << 4;
    }
    return (number & 15) << positions[operand.field].four_bits | (number >> 4) << positions[operand.field].fifth_bit;
}

static uint32_t flexible_bits(const MachineInst *inst, uint32_t first) {
    const uint32_t bits = (uint32_t)inst->imm;
    if (bits & ARM_FLEXIBLE_CONSTANT) return bits;
    const uint32_t count = bits & ARM_FLEXIBLE_BY_REGISTER ? reg_number(inst->operands[first + 1].reg) : 0;
    return bits | reg_number(inst->operands[first].reg) | count << 8;
}

static uint32_t address_bits(const MachineInst *inst, ArmExtra extra, uint32_t size) {
    const Place place = inst->place;
    const bool advances = place.mode & ARM_ADDRESS_ADVANCES;
    const uint32_t base = armv7_base_of(inst) << 16, last = reg_number(inst->operands[inst->operand_count - 1].reg);
    const uint32_t distance = (uint32_t)(place.offset < 0 ? -place.offset : place.offset);
    const uint32_t scalar = base | (place.offset < 0 ? 0 : ADD_OFFSET) | (advances ? 0 : INDEX_FIRST);
    const uint32_t vector = base | (place.has_index ? last : advances ? ARM_SP : ARM_PC);
    switch (extra) {
    case EXTRA_WORD_ADDRESS:
        return scalar | (place.has_index ? 1U << 25 | (uint32_t)place.scale << 7 | last : distance);
    case EXTRA_HALF_ADDRESS: return scalar | (place.has_index ? last : 1U << 22 | distance >> 4 << 8 | (distance & 15));
    case EXTRA_FLOAT_ADDRESS: return scalar | distance / 4;
    case EXTRA_STRUCTURES: return vector | (place.mode & ARM_ADDRESS_SPACED ? 1U << 8 : 0);
    case EXTRA_ALL_LANES: return vector;
    case EXTRA_ONE_LANE: return vector | armv7_lane_within(inst) << (5 + size);
    default: return base;
    }
}

// The element size and the count share one field.
static uint32_t shift_bits(uint32_t field) { return (field & 63) << 16 | (field >> 6) << 7; }

static uint32_t core_lane_bits(const MachineInst *inst, uint32_t size) {
    static const uint8_t markers[] = {8, 1, 0};
    const uint32_t field = markers[size] | armv7_lane_within(inst) << size;
    return (field >> 2) << 21 | (field & 3) << 5;
}

static uint32_t destination_bits(Encoder *e, const MachineInst *inst) {
    if (inst->place.kind == PLACE_NONE) return (uint32_t)(inst->imm - PC_AHEAD) >> 2 & 0xFFFFFF;
    Place to = inst->place;
    to.offset -= PC_AHEAD;
    encode_fixup(e, 0, inst->opcode == ARM_BL ? FIXUP_CALL : FIXUP_JUMP, to);
    return 0;
}

static uint32_t extra_bits(Encoder *e, const MachineInst *inst, const ArmForm *form) {
    const uint32_t imm = (uint32_t)inst->imm, bytes = armv7_element_bytes(form, inst->type), size = floor_log2(bytes);
    const uint32_t low = imm & 0xFF, high = imm >> 8;
    switch ((ArmExtra)form->extra) {
    case EXTRA_FLEXIBLE: return flexible_bits(inst, armv7_operand_count(form));
    case EXTRA_HALFWORD: return (imm >> 12) << 16 | (imm & 0xFFF);
    case EXTRA_ROTATION: return imm / 8 << 10;
    case EXTRA_SATURATION: return (imm - (inst->opcode == ARM_SSAT)) << 16;
    case EXTRA_FIELD_WIDTH: return low << 7 | (high - 1) << 16;
    case EXTRA_FIELD_END: return low << 7 | (low + high - 1) << 16;
    case EXTRA_DESTINATION: return destination_bits(e, inst);
    case EXTRA_CORE_REGISTERS: return imm;
    case EXTRA_VECTOR_REGISTERS: return (low & 15) << 12 | (low >> 4) << 22 | high * 2;
    case EXTRA_NO_COUNT: return shift_bits(bytes * 8);
    case EXTRA_LEFT_COUNT: return shift_bits(bytes * 8 + imm);
    case EXTRA_RIGHT_COUNT: return shift_bits(bytes * 16 - imm);
    case EXTRA_BYTE_OFFSET: return imm << 8;
    case EXTRA_THREAD_REGISTER: return imm << 5;
    case EXTRA_FLOAT_CONSTANT: return (imm >> 4) << 16 | (imm & 15);
    case EXTRA_VECTOR_CONSTANT: return (imm & 0x80) << 17 | (imm & 0x70) << 12 | (imm & 0xF0F) | (imm & NEON_OP) >> 7;
    case EXTRA_SPLAT_SIZE: return size == 0 ? 1U << 22 : size == 1 ? 1U << 5 : 0;
    case EXTRA_SPLAT_LANE: return (armv7_lane_within(inst) * 2 + 1) << (16 + size);
    case EXTRA_FACTOR_LANE: {
        const uint32_t lane = armv7_lane_within(inst);
        return size == 1 ? (lane >> 1) << 5 | (lane & 1) << 3 : lane << 5;
    }
    case EXTRA_CORE_LANE: return core_lane_bits(inst, size);
    default: return form->extra >= EXTRA_WORD_ADDRESS ? address_bits(inst, form->extra, size) : 0;
    }
}

static void encode_literal(Encoder *e, const MachineInst *inst) {
    static const FixupKind fixups[] = {[ARM_REFERENCE_DIRECT] = FIXUP_RELATIVE32,
                                       [ARM_REFERENCE_GOT] = FIXUP_GOT_ENTRY,
                                       [ARM_REFERENCE_TLS_DYNAMIC] = FIXUP_TLS_INDEX,
                                       [ARM_REFERENCE_TLS_INITIAL] = FIXUP_TLS_GOT_ENTRY,
                                       [ARM_REFERENCE_TLS_LOCAL] = FIXUP_TLS_OFFSET};
    if (inst->condition & ARM_POOL_BEGINS) encode_fixup(e, 0, FIXUP_DATA_BEGINS, (Place){0});
    if (inst->place.kind != PLACE_NONE) encode_fixup(e, 0, fixups[inst->place.mode], inst->place);
    encode_word(e, (uint32_t)inst->imm);
    if (inst->condition & ARM_POOL_ENDS) encode_fixup(e, 0, FIXUP_CODE_RESUMES, (Place){0});
}

static void encode(Encoder *e, const MachineInst *inst) {
    if (inst->opcode == ARM_WORD) {
        encode_literal(e, inst);
        return;
    }
    const ArmRow *row = armv7_row(inst->opcode == MI_JUMP ? ARM_B : inst->opcode);
    const ArmForm *form = &armv7_forms[row->form];
    uint32_t word = row->bits | extra_bits(e, inst, form);
    if (word >> 28 == 0) word |= (uint32_t)(inst->condition ^ ALWAYS) << 28;
    for (uint32_t i = 0; form->operands[i].shape != SHAPE_NONE; i++)
        if (form->operands[i].field != FIELD_NONE)
            word |= register_bits(inst, form->operands[i], inst->operands[i].reg);
    if (form->size_position && row->suffix > SUFFIX_F)
        word |= floor_log2(armv7_element_bytes(form, inst->type)) << form->size_position;
    if (form->operands[0].shape == SHAPE_FLOAT && lane_bytes(inst->type) == 8) word |= 1U << 8;
    if (armv7_is_quad(inst->type)) {
        if (form->q_position)
            word |= 1U << form->q_position;
        else if (form->extra == EXTRA_STRUCTURES)
            word = (word & ~0xF00U) | (form->operands[1].shape ? 0x300 : 0xA00);
    }
    encode_word(e, word);
}

static uint32_t read_word(const uint8_t *bytes) {
    return bytes[0] | (uint32_t)bytes[1] << 8 | (uint32_t)bytes[2] << 16 | (uint32_t)bytes[3] << 24;
}

static void write_word(uint8_t *bytes, uint32_t word) {
    for (uint32_t i = 0; i < 4; i++) bytes[i] = (uint8_t)(word >> 8 * i);
}

static void pad(const Target *target, uint8_t *bytes, uint32_t size) {
    (void)target;
    for (uint32_t i = 0; i + 4 <= size; i += 4) write_word(bytes + i, (uint32_t)ALWAYS << 28 | NOP);
}

bool armv7_store_addend(FixupKind kind, uint8_t *bytes, int32_t addend) {
    const uint32_t old = read_word(bytes), value = (uint32_t)addend;
    if (kind == FIXUP_CALL || kind == FIXUP_JUMP) {
        write_word(bytes, (old & 0xFF000000) | (value >> 2 & 0xFFFFFF));
        return fits_signed(addend, 26) && addend % 4 == 0;
    }
    if (kind >= FIXUP_LOW_HALF) {
        write_word(bytes, (old & ~0xF0FFFU) | (value & 0xF000) << 4 | (value & 0xFFF));
        return fits_signed(addend, 16);
    }
    write_word(bytes, value);
    return true;
}

// A load, or the addition that `adr` stands for, holds the size of its distance apart from the sign.
static bool patch_distance(FixupKind kind, uint8_t *bytes, int32_t distance) {
    enum { SUBTRACT = 1 << 22 };
    const uint32_t size = distance < 0 ? 0U - (uint32_t)distance : (uint32_t)distance;
    uint32_t field = kind == FIXUP_HALF_LOAD    ? (size & 0xF0) << 4 | (size & 0xF)
                     : kind == FIXUP_FLOAT_LOAD ? size / 4
                                                : size;
    bool fits = kind == FIXUP_WORD_LOAD   ? size < 4096
                : kind == FIXUP_HALF_LOAD ? size < 256
                                          : size < 1024 && size % 4 == 0;
    if (kind == FIXUP_ADDRESS) {
        const int32_t rotated = armv7_rotated_immediate(size);
        fits = rotated >= 0;
        field = (uint32_t)rotated | (distance < 0 ? SUBTRACT : 0);
    }
    write_word(bytes, (read_word(bytes) & ~(uint32_t)ADD_OFFSET) | field | (distance < 0 ? 0 : ADD_OFFSET));
    return fits;
}

static bool patch(const Target *target, FixupKind kind, uint8_t *bytes, uint64_t address, uint64_t value) {
    (void)target;
    if (kind != FIXUP_LOW_HALF && kind != FIXUP_HIGH_HALF) value -= address;
    if (kind >= FIXUP_WORD_LOAD) return patch_distance(kind, bytes, (int32_t)(uint32_t)value);
    if (kind == FIXUP_HIGH_HALF || kind == FIXUP_RELATIVE_HIGH) value >>= 16;
    return armv7_store_addend(kind, bytes,
                              kind >= FIXUP_LOW_HALF ? (int16_t)(uint16_t)value : (int32_t)(uint32_t)value);
}

static void print_assembly_start(Text *text, const Target *target) {
    (void)target;
    text_add(text, "\t.arch armv8-a\n\t.fpu crypto-neon-fp-armv8\n\t.arch_extension crc\n\t.object_arch armv7-a\n");
}

static const char *mnemonic(const MachineInst *inst) { return armv7_row(inst->opcode)->mnemonic; }

const Encoding armv7_encoding = {
    .linking = &armv7_linking,
    .function_alignment = 4,
    .short_reach = 1 << 24,
    .comment = "@",
    .encode = encode,
    .print = armv7_print,
    .mnemonic = mnemonic,
    .pad = pad,
    .patch = patch,
    .print_file_start = armv7_print_file_start,
    .print_function_start = armv7_print_function_start,
    .print_assembly_start = print_assembly_start,
    .code_mapping_symbol = "$a",
    .unwind_opcodes = armv7_unwind_opcodes,
};
