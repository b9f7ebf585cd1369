// Turns instructions into bytes, choosing among equal encodings as GNU as does.
#include <elf.h>

#include "target/x86/operands.h"
#include "target/x86/x86.h"

enum { NO_FIELD = 0xFF, MODRM_REGISTERS = 0xC0, MODRM_SIB = 4, MODRM_RIP = 5, REX = 0x40 };

// An instruction's fields, with registers as numbers.
typedef struct {
    uint32_t opcode, map, prefix;
    uint32_t reg, rm, vvvv, in_opcode; // rm and in_opcode may be NO_FIELD
    bool has_modrm, wide_operand, needs_rex;
    uint32_t immediate_bytes;
    int64_t immediate;
} Fields;

static void encode_number(Encoder *e, int64_t value, uint32_t bytes) {
    for (uint32_t i = 0; i < bytes; i++) encode_byte(e, (uint32_t)((uint64_t)value >> 8 * i));
}

static void encode_relative(Encoder *e, uint32_t type, Place to, uint32_t bytes, uint32_t bytes_after) {
    to.offset -= (int32_t)(bytes + bytes_after);
    encode_fixup(e, 0, type, to);
    encode_number(e, 0, bytes);
}

static void encode_branch(Encoder *e, const MachineInst *inst) {
    const bool is_short = inst->place.kind == PLACE_BLOCK && !(inst->flags & INST_FAR);
    if (inst->opcode == X86_CALL) {
        encode_byte(e, 0xE8);
    } else if (inst->opcode != X86_JCC) {
        encode_byte(e, is_short ? 0xEB : 0xE9);
    } else {
        if (!is_short) encode_byte(e, 0x0F);
        encode_byte(e, (is_short ? 0x70U : 0x80U) + inst->condition);
    }
    const uint32_t far_type = inst->place.kind == PLACE_BLOCK ? R_X86_64_PC32 : R_X86_64_PLT32;
    encode_relative(e, is_short ? R_X86_64_PC8 : far_type, inst->place, is_short ? 1 : 4, 0);
}

static uint32_t relocation_of(X86AddressMode mode) {
    switch (mode) {
    case ADDRESS_GOT: return R_X86_64_REX_GOTPCRELX;
    case ADDRESS_TLS_INDEX: return R_X86_64_TLSGD;
    case ADDRESS_TLS_GOT: return R_X86_64_GOTTPOFF;
    default: return R_X86_64_PC32;
    }
}

static void encode_address(Encoder *e, const Fields *f, Place place, const X86Operands *operands) {
    const uint32_t reg = (f->reg & 7) << 3;
    const bool has_base = operands->base != NO_REG, has_index = operands->index != NO_REG;
    if (place.kind != PLACE_REGISTER && !has_base) {
        encode_byte(e, reg | MODRM_RIP);
        encode_relative(e, relocation_of((X86AddressMode)place.mode), place, 4, f->immediate_bytes);
        return;
    }
    const uint32_t base = has_base ? operands->base & 7U : RBP;
    uint32_t bytes = 4;
    if (has_base && place.kind == PLACE_REGISTER && fits_signed(place.offset, 8)) bytes = place.offset || base == RBP;
    const uint32_t mod = !has_base ? 0 : bytes == 4 ? 0x80 : bytes << 6;
    if (has_index || !has_base || base == RSP) {
        encode_byte(e, mod | reg | MODRM_SIB);
        encode_byte(e, (has_index ? (uint32_t)place.scale << 6 | (operands->index & 7U) << 3 : RSP << 3) | base);
    } else {
        encode_byte(e, mod | reg | base);
    }
    if (place.kind != PLACE_REGISTER) encode_fixup(e, 0, R_X86_64_TPOFF32, place);
    encode_number(e, place.kind == PLACE_REGISTER ? place.offset : 0, bytes);
}

static void fill_number(Fields *f, const MachineInst *inst, X86Field field) {
    const uint32_t bytes = lane_bytes(inst->type);
    if (field == FIELD_CONDITION) {
        f->opcode += inst->condition;
    } else if (field == FIELD_IMM_SHORT && bytes > 1 && fits_signed(inst->imm, 8)) {
        f->opcode |= 2;
        f->immediate_bytes = 1;
    } else if (field == FIELD_IMM8 || field == FIELD_DISTANCE) {
        f->immediate_bytes = 1;
    } else {
        f->immediate_bytes = field == FIELD_IMM_FULL ? bytes : min_u32(bytes, 4);
    }
}

static void fill_register(Fields *f, X86Field field, uint32_t number, bool uses_vex) {
    switch (field) {
    case FIELD_REG: f->reg = number; break;
    case FIELD_RM:
    case FIELD_RM_REG: f->rm = number; break;
    case FIELD_VVVV: f->vvvv = number; break;
    case FIELD_SELF: f->reg = f->rm = f->vvvv = number; break;
    case FIELD_OPCODE: f->in_opcode = number; break;
    case FIELD_SELECTOR:
        if (!uses_vex) break;
        f->map = MAP_0F3A;
        f->opcode = f->opcode == 0x10 ? 0x4C : f->opcode + 0x36;
        f->immediate = number << 4;
        f->immediate_bytes = 1;
        break;
    default: break;
    }
}

static void swap_direction(Fields *f, uint32_t opcode) {
    const uint32_t reg = f->reg;
    f->reg = f->rm;
    f->rm = reg;
    f->opcode = opcode;
}

static void choose_scalar_form(Fields *f, const MachineInst *inst) {
    if (f->map == MAP_NONE) {
        const bool has_direction = f->opcode == 0x8B || (f->opcode < 0x40 && (f->opcode & 7) == 3);
        if (has_direction && f->rm != NO_FIELD) swap_direction(f, f->opcode ^ 2);
        if (f->opcode == 0xC1 && f->immediate == 1) {
            f->opcode = 0xD1;
            f->immediate_bytes = 0;
        }
        if (f->rm == RAX && (f->opcode == 0x81 || inst->opcode == X86_TEST_IMM)) {
            f->opcode = f->opcode == 0x81 ? f->reg * 8 + 5 : 0xA9;
            f->has_modrm = false;
        }
    }
    if (inst->type == TYPE_I8) f->opcode &= ~1U;
    if (inst->type == TYPE_I64) f->wide_operand = true;
}

// A move from a high register fits the two-byte VEX prefix if it is written as a store.
static void choose_vex_form(Fields *f, const MachineInst *inst) {
    if (f->rm == NO_FIELD || f->rm < 8 || f->reg >= 8) return;
    if (inst->opcode == X86_MOVA || inst->opcode == X86_MOVS)
        swap_direction(f, f->opcode == 0x6F ? 0x7F : f->opcode + 1);
    if (inst->opcode == X86_MOVQ) {
        swap_direction(f, 0xD6);
        f->prefix = PREFIX_66;
    }
}

static Fields fields_of(const MachineInst *inst, const X86Operands *operands, bool uses_vex) {
    const X86Row *row = x86_row(inst->opcode);
    const uint32_t code = x86_variant(inst->opcode, inst->type)->code;
    Fields f = {.opcode = code & 0xFF,
                .map = code >> CODE_MAP_SHIFT & 3,
                .prefix = code >> CODE_PREFIX_SHIFT & 3,
                .reg = code >> CODE_EXTENSION_SHIFT & 7,
                .rm = row->traits & FIXED_MODRM ? 0 : NO_FIELD,
                .in_opcode = NO_FIELD,
                .wide_operand = code & CODE_W,
                .immediate = inst->imm};
    for (uint32_t i = 0; row->slots[i].field != FIELD_NONE; i++) {
        const X86Slot *slot = &row->slots[i];
        if (x86_slot_is_number(slot)) fill_number(&f, inst, (X86Field)slot->field);
        if (operands->regs[i] == NO_REG) continue;
        const uint32_t number = reg_number(operands->regs[i]);
        fill_register(&f, (X86Field)slot->field, number, uses_vex);
        f.needs_rex |= number >= RSP && (slot->size == SIZE_R8 || (slot->size == SIZE_R && inst->type == TYPE_I8));
    }
    f.has_modrm = f.rm != NO_FIELD || operands->has_memory;
    const PhysReg merged = x86_merged_register(inst, operands);
    if (merged != NO_REG) f.vvvv = reg_number(merged);
    if (!x86_is_vector_opcode(inst->opcode) && !(row->traits & NO_SIZE)) choose_scalar_form(&f, inst);
    if (inst->opcode == X86_MOVD && f.wide_operand && operands->has_memory) { // the other movq, which is shorter
        f.wide_operand = false;
        f.prefix = PREFIX_F3;
        f.opcode = 0x7E;
    }
    if (uses_vex) choose_vex_form(&f, inst);
    return f;
}

// REX's R, X and B: the fourth bit of each register number.
static uint32_t high_bits(const Fields *f, const X86Operands *operands) {
    uint32_t low = f->rm != NO_FIELD ? f->rm : f->in_opcode != NO_FIELD ? f->in_opcode : 0;
    if (operands->base != NO_REG) low = operands->base;
    const uint32_t index = operands->index != NO_REG ? operands->index & 8U : 0;
    return (f->reg & 8) >> 1 | index >> 2 | (low & 8) >> 3;
}

static void encode_vex(Encoder *e, const Fields *f, uint32_t high, bool is_wide) {
    const uint32_t last = (~f->vvvv & 15) << 3 | (uint32_t)is_wide << 2 | f->prefix;
    if (f->map == MAP_0F && !f->wide_operand && !(high & 3)) {
        encode_byte(e, 0xC5);
        encode_byte(e, (~high & 4) << 5 | last);
        return;
    }
    encode_byte(e, 0xC4);
    encode_byte(e, (~high & 7) << 5 | f->map);
    encode_byte(e, (uint32_t)f->wide_operand << 7 | last);
}

static void encode_legacy_prefixes(Encoder *e, const MachineInst *inst, const Fields *f, uint32_t high) {
    static const uint8_t prefixes[] = {[PREFIX_66] = 0x66, [PREFIX_F3] = 0xF3, [PREFIX_F2] = 0xF2};
    if (inst->place.mode == ADDRESS_THREAD) encode_byte(e, 0x64);
    if (inst->type == TYPE_I16 && !(x86_row(inst->opcode)->traits & NO_SIZE)) encode_byte(e, 0x66);
    if (inst->place.mode == ADDRESS_LOCKED) encode_byte(e, 0xF0);
    if (f->prefix != PREFIX_NONE) encode_byte(e, prefixes[f->prefix]);
    if (high || f->wide_operand || f->needs_rex) encode_byte(e, REX | (uint32_t)f->wide_operand << 3 | high);
    if (f->map != MAP_NONE) encode_byte(e, 0x0F);
    if (f->map >= MAP_0F38) encode_byte(e, f->map == MAP_0F38 ? 0x38 : 0x3A);
}

static void encode(Encoder *e, const MachineInst *inst) {
    if (inst->opcode == MI_JUMP || x86_row(inst->opcode)->slots[0].field == FIELD_LABEL) {
        encode_branch(e, inst);
        return;
    }
    if (inst->opcode == X86_PREFIX_BYTE) {
        encode_number(e, inst->imm, 1);
        return;
    }
    const bool uses_vex = x86_uses_vex(e->mf->target, inst->opcode);
    const X86Operands operands = x86_operands(inst);
    const Fields f = fields_of(inst, &operands, uses_vex);
    if (uses_vex)
        encode_vex(e, &f, high_bits(&f, &operands), x86_is_wide(inst->type));
    else
        encode_legacy_prefixes(e, inst, &f, high_bits(&f, &operands));
    encode_byte(e, f.opcode + (f.in_opcode != NO_FIELD ? f.in_opcode & 7 : 0));
    if (operands.has_memory)
        encode_address(e, &f, inst->place, &operands);
    else if (f.has_modrm)
        encode_byte(e, MODRM_REGISTERS | (f.reg & 7) << 3 | (f.rm & 7));
    encode_number(e, f.immediate, f.immediate_bytes);
}

static void pad(const Target *target, uint8_t *bytes, uint32_t size) {
    enum { LONGEST = 11 };
    static const uint8_t nops[LONGEST][LONGEST] = {
        {0x90},
        {0x66, 0x90},
        {0x0F, 0x1F, 0x00},
        {0x0F, 0x1F, 0x40},
        {0x0F, 0x1F, 0x44},
        {0x66, 0x0F, 0x1F, 0x44},
        {0x0F, 0x1F, 0x80},
        {0x0F, 0x1F, 0x84},
        {0x66, 0x0F, 0x1F, 0x84},
        {0x66, 0x2E, 0x0F, 0x1F, 0x84},
        {0x66, 0x66, 0x2E, 0x0F, 0x1F, 0x84},
    };
    (void)target;
    while (size) {
        const uint32_t length = min_u32(size, LONGEST);
        memcpy(bytes, nops[length - 1], length);
        bytes += length;
        size -= length;
    }
}

static bool patch(const Target *target, uint32_t type, uint8_t *bytes, uint64_t address, uint64_t value) {
    (void)target;
    const uint32_t size = type == R_X86_64_PC8 ? 1 : 4;
    const uint64_t distance = value - address;
    if (!fits_signed((int64_t)distance, size * 8)) return false;
    for (uint32_t i = 0; i < size; i++) bytes[i] = (uint8_t)(distance >> 8 * i);
    return true;
}

static uint32_t relocation_flags(uint32_t type) {
    if (type == R_X86_64_PLT32) return RELOCATION_CALL;
    return type == R_X86_64_REX_GOTPCRELX ? RELOCATION_THROUGH_GOT : 0;
}

const Encoding x86_encoding = {
    .elf_machine = EM_X86_64,
    .pointer_relocation = R_X86_64_64,
    .absolute32_relocation = R_X86_64_32,
    .relative32_relocation = R_X86_64_PC32,
    .relative64_relocation = R_X86_64_PC64,
    .jump_table_relocation = R_X86_64_PC32,
    .function_alignment = 16,
    .comment = "#",
    .dwarf = {.code_alignment = 1,
              .return_address_register = 16,
              .stack_pointer_register = 7,
              .data_alignment = -8,
              .entry_frame_offset = 8},
    .encode = encode,
    .print = x86_print,
    .pad = pad,
    .patch = patch,
    .relocation_flags = relocation_flags,
};
