// Turns instructions into bytes, choosing among equal encodings as GNU as does.
//
// The steps are written once, and inlined into an encoder for each common form, in which most of their tests fold away.
// That takes the instructions with no prefix but REX or VEX. The encoder for any form takes the rest.
#include <endian.h>

#include "target/x86/arch.h"
#include "target/x86/forms.h"
#include "target/x86/instructions_operands.h"

// What is known of an instruction's memory operand. MEMORY_AT_BASE is a base register and an offset, and no more.
typedef enum { MEMORY_NONE, MEMORY_AT_BASE, MEMORY_ANY } Memory;

enum { REGISTER_COUNT = 16, NO_FIELD = BANK_SIZE, MODRM_REGISTERS = 0xC0, MODRM_SIB = 4, MODRM_RIP = 5, REX = 0x40 };

// An instruction's fields, with registers as numbers.
typedef struct {
    uint32_t code; // as in the table
    uint32_t reg, vvvv;
    uint32_t rm, index; // either may be NO_FIELD; with memory, `rm` is the base
    uint32_t immediate_bytes;
    uint32_t offset_shift; // a short displacement counts in units of this power of two
    int64_t immediate;
    bool has_memory, is_symbolic, has_modrm;
} Fields;

static uint32_t opcode_of(const Fields *f) { return f->code & 0xFF; }
static uint32_t map_of(const Fields *f) { return f->code >> CODE_MAP_SHIFT & 7; }
static uint32_t prefix_of(const Fields *f) { return f->code >> CODE_PREFIX_SHIFT & 3; }
static void set_opcode(Fields *f, uint32_t opcode) { f->code = (f->code & ~0xFFU) | opcode; }

// These take the place to write at, and return the next.
static uint8_t *put_byte(uint8_t *at, uint32_t byte) {
    *at = (uint8_t)byte;
    return at + 1;
}

// Writing more than is kept spares a branch.
static uint8_t *put_byte_if(uint8_t *at, bool is_kept, uint32_t byte) {
    *at = (uint8_t)byte;
    return at + is_kept;
}

static inline uint8_t *put_number(uint8_t *at, int64_t value, uint32_t bytes) {
    const uint64_t little_endian = htole64((uint64_t)value);
    memcpy(at, &little_endian, sizeof little_endian);
    return at + bytes;
}

static ALWAYS_INLINE uint8_t *put_fixup(Encoder *e, uint8_t *at, FixupKind kind, Place to, uint32_t bytes) {
    encode_fixup(e, (uint32_t)(at - e->cursor), kind, to);
    return put_number(at, 0, bytes);
}

static NEVER_INLINE void encode_far_branch(Encoder *e, const MachineInst *inst) {
    uint8_t *at = e->cursor;
    if (inst->opcode == X86_JCC)
        at = put_byte(put_byte(at, 0x0F), 0x80U + inst->condition);
    else
        at = put_byte(at, inst->opcode == X86_CALL ? 0xE8 : 0xE9);
    Place to = inst->place;
    to.offset -= 4;
    e->cursor = put_fixup(e, at, to.kind == PLACE_BLOCK ? FIXUP_RELATIVE32 : FIXUP_CALL, to, 4);
}

static NEVER_INLINE void encode_short_branch(Encoder *e, const MachineInst *inst) {
    uint8_t *at = put_byte(e->cursor, choose_u32(inst->opcode == X86_JCC, 0x70U + inst->condition, 0xEB));
    Place to = inst->place;
    to.offset -= 1;
    e->cursor = put_fixup(e, at, FIXUP_SHORT_BRANCH, to, 1);
}

static FixupKind fixup_of(X86AddressMode mode) {
    switch (mode) {
    case ADDRESS_GOT: return FIXUP_GOT_ENTRY;
    case ADDRESS_TLS_INDEX: return FIXUP_TLS_INDEX;
    case ADDRESS_TLS_GOT: return FIXUP_TLS_GOT_ENTRY;
    default: return FIXUP_RELATIVE32;
    }
}

// The displacement of a place that is not just registers and an offset.
static NEVER_INLINE uint8_t *put_symbolic(Encoder *e, uint8_t *at, Place to, bool has_base, uint32_t immediate_bytes) {
    if (has_base) return put_fixup(e, at, FIXUP_TLS_OFFSET, to, 4);
    to.offset -= (int32_t)(4 + immediate_bytes);
    return put_fixup(e, at, fixup_of((X86AddressMode)to.mode), to, 4);
}

static ALWAYS_INLINE uint8_t *put_address(Encoder *e, uint8_t *at, const Fields *f, const Place *place) {
    const uint32_t reg = (f->reg & 7) << 3;
    const bool has_base = f->rm != NO_FIELD, has_index = f->index != NO_FIELD;
    const bool is_symbolic = f->is_symbolic;
    int32_t offset = place->offset;
    if (is_symbolic && !has_base)
        return put_symbolic(e, put_byte(at, reg | MODRM_RIP), *place, false, f->immediate_bytes);
    uint32_t base = RBP, mod = 0, bytes = 4;
    if (has_base) {
        base = f->rm & 7;
        const int32_t units = offset >> f->offset_shift;
        const bool is_long = is_symbolic | !fits_signed(units, 8) | (units * (1 << f->offset_shift) != offset);
        mod = (uint32_t)(is_long | (offset != 0) | (base == RBP)) + is_long;
        bytes = mod * mod; // 0, 1 or 4
        if (f->offset_shift && !is_long) offset = units;
    }
    const bool has_sib = has_index | !has_base | (base == RSP);
    at = put_byte(at, mod << 6 | reg | (has_sib ? MODRM_SIB : base));
    at = put_byte_if(at, has_sib, choose_u32(has_index, (uint32_t)place->scale << 3 | (f->index & 7), RSP) << 3 | base);
    return is_symbolic ? put_symbolic(e, at, *place, true, 0) : put_number(at, offset, bytes);
}

static ALWAYS_INLINE void fill_immediate(Fields *f, const MachineInst *inst, X86Field field) {
    const uint32_t bytes = lane_bits(inst->type) / 8;
    f->immediate_bytes = 1;
    if (field == FIELD_IMM_SHORT && bytes > 1 && fits_signed(inst->imm, 8))
        f->code |= 2;
    else if (field != FIELD_IMM8 && field != FIELD_DISTANCE)
        f->immediate_bytes = field == FIELD_IMM_FULL ? bytes : min_u32(bytes, 4);
}

static ALWAYS_INLINE uint32_t number_in_slot(const MachineInst *inst, const X86Form *form, uint32_t slot,
                                             bool has_memory) {
    return reg_number(inst->operands[x86_operand_of_slot(form, slot, has_memory)].reg);
}

static ALWAYS_INLINE Fields fields_of(const MachineInst *inst, const X86Row *row, const X86Form *form, Memory memory) {
    const bool has_memory = memory != MEMORY_NONE;
    Fields f = {.code = row->codes[x86_variant_kind(inst->type)],
                .rm = NO_FIELD,
                .index = NO_FIELD,
                .immediate = inst->imm,
                .has_memory = has_memory,
                .is_symbolic = memory == MEMORY_ANY && inst->place.kind != PLACE_REGISTER,
                .has_modrm = true};
    f.reg = form->reg_slot != X86_NO_SLOT ? number_in_slot(inst, form, form->reg_slot, has_memory)
                                          : f.code >> CODE_EXTENSION_SHIFT & 7;
    if (has_memory) {
        uint32_t end = inst->operand_count;
        if (memory == MEMORY_ANY && inst->place.has_index) f.index = reg_number(inst->operands[--end].reg);
        if (memory == MEMORY_AT_BASE || end + form->memory_slots > form->operand_slots)
            f.rm = inst->operands[end - 1].reg % REGISTER_COUNT;
        if (form->sizes & 1 << SIZE_R_LANE && inst->opcode == X86_MOVD && f.code & CODE_W)
            f.code = x86_code(X86_MOVQ, TYPE_I64); // shorter
    } else if (form->rm_slot != X86_NO_SLOT) {
        f.rm = number_in_slot(inst, form, form->rm_slot, false);
    } else {
        f.has_modrm = row->traits & FIXED_MODRM;
        f.rm = f.code >> CODE_RM_SHIFT & 3;
    }
    if (form->immediate) fill_immediate(&f, inst, (X86Field)form->immediate);
    return f;
}

static ALWAYS_INLINE void swap_direction(Fields *f, uint32_t opcode) {
    const uint32_t reg = f->reg;
    f->reg = f->rm;
    f->rm = reg;
    set_opcode(f, opcode);
}

static ALWAYS_INLINE void choose_scalar_form(Fields *f, const MachineInst *inst, const X86Form *form) {
    const uint32_t opcode = f->code % (1U << CODE_PREFIX_SHIFT); // with its map
    if (!form->immediate) {
        if (!f->has_memory && (opcode == 0x8B) | ((opcode & ~0x38U) == 3)) swap_direction(f, opcode ^ 2);
    } else if (opcode == 0xC1 && f->immediate == 1) {
        set_opcode(f, 0xD1);
        f->immediate_bytes = 0;
    } else if (!f->has_memory && (opcode == 0x81) | (inst->opcode == X86_TEST_IMM) && f->rm == RAX) {
        set_opcode(f, opcode == 0x81 ? f->reg * 8 + 5 : 0xA9);
        f->has_modrm = false;
    }
}

// A move from a high register fits the two-byte VEX prefix if it is written as a store.
static ALWAYS_INLINE void choose_vex_form(Fields *f, const MachineInst *inst, const X86Form *form) {
    if (form->vvvv_slot != X86_NO_SLOT) f->vvvv = number_in_slot(inst, form, form->vvvv_slot, f->has_memory);
    const bool is_move = (inst->opcode == X86_MOVA) | (inst->opcode == X86_MOVS) | (inst->opcode == X86_MOVQ);
    if (!f->has_memory && is_move && f->rm & ~f->reg & 8) {
        if (inst->opcode == X86_MOVQ) {
            f->code = PREFIX_66 << CODE_PREFIX_SHIFT | MAP_0F << CODE_MAP_SHIFT;
            swap_direction(f, 0xD6);
        } else {
            swap_direction(f, opcode_of(f) == 0x6F ? 0x7F : opcode_of(f) + 1);
        }
    }
    const PhysReg merged = x86_merged_register(inst);
    if (merged != NO_REG) f->vvvv = reg_number(merged);
    if (x86_has_field(form, FIELD_SELECTOR)) {
        f->code |= MAP_0F3A << CODE_MAP_SHIFT;
        set_opcode(f, opcode_of(f) == 0x10 ? 0x4C : opcode_of(f) + 0x36);
        f->immediate = number_in_slot(inst, form, form->operand_slots - 1U, f->has_memory) << 4;
        f->immediate_bytes = 1;
    }
}

// REX's R, X and B: the fourth bit of each register number.
static inline uint32_t high_bits(const Fields *f) { return (f->reg & 8) >> 1 | (f->index & 8) >> 2 | (f->rm & 8) >> 3; }

static ALWAYS_INLINE uint8_t *put_vex(uint8_t *at, const Fields *f, bool is_wide) {
    const uint32_t high = high_bits(f), last = (~f->vvvv & 15) << 3 | (uint32_t)is_wide << 2 | prefix_of(f);
    if (map_of(f) == MAP_0F && !(f->code & CODE_W) && !(high & 3))
        return put_byte(put_byte(at, 0xC5), (~high & 4) << 5 | last);
    at = put_byte(put_byte(at, 0xC4), (~high & 7) << 5 | map_of(f));
    return put_byte(at, (f->code & CODE_W ? 0x80U : 0) | last);
}

// Without REX, these numbers name ah to bh.
static ALWAYS_INLINE bool is_new_byte_register(const X86Form *form, uint32_t slot, Type type, uint32_t number) {
    if (slot == X86_NO_SLOT || number < RSP) return false;
    return form->slots[slot].size == SIZE_R8 || (form->slots[slot].size == SIZE_R && type == TYPE_I8);
}

static NEVER_INLINE uint8_t *put_prefixes(uint8_t *at, const MachineInst *inst, uint32_t prefix) {
    static const uint8_t prefixes[] = {[PREFIX_66] = 0x66, [PREFIX_F3] = 0xF3, [PREFIX_F2] = 0xF2};
    at = put_byte_if(at, inst->place.mode == ADDRESS_THREAD, 0x64);
    at = put_byte_if(at, inst->place.mode == ADDRESS_SHORT, 0x67);
    at = put_byte_if(at, inst->type == TYPE_I16 && !(x86_row(inst->opcode)->traits & NO_SIZE), 0x66);
    at = put_byte_if(at, inst->place.mode == ADDRESS_LOCKED, 0xF0);
    return put_byte_if(at, prefix, prefixes[prefix]);
}

// All that follows the prefixes and the map.
static ALWAYS_INLINE void put_rest(Encoder *e, uint8_t *at, const MachineInst *inst, const Fields *f) {
    at = put_byte(at, f->code);
    if (f->has_memory)
        at = put_address(e, at, f, &inst->place);
    else
        at = put_byte_if(at, f->has_modrm, MODRM_REGISTERS | (f->reg & 7) << 3 | (f->rm & 7));
    e->cursor = put_number(at, f->immediate, f->immediate_bytes);
}

// An instruction `is_plain` if it works on 32 or 64 bits of general registers, and has no prefix but REX.
static ALWAYS_INLINE void encode_legacy(Encoder *e, const MachineInst *inst, const X86Row *row, const X86Form *form,
                                        Memory memory, bool is_plain) {
    const Type type = inst->type;
    const bool is_byte = !is_plain && type == TYPE_I8;
    Fields f = fields_of(inst, row, form, memory);
    if (form->fields & (1 << FIELD_CONDITION | 1 << FIELD_OPCODE)) {
        f.has_modrm &= !x86_has_field(form, FIELD_OPCODE);
        f.code += x86_has_field(form, FIELD_OPCODE) ? f.rm & 7 : inst->condition;
    }
    if ((is_plain || !x86_is_vector_opcode(inst->opcode)) && !(row->traits & NO_SIZE)) {
        choose_scalar_form(&f, inst, form);
        f.code = (f.code & (is_byte ? ~1U : ~0U)) | (type == TYPE_I64 ? CODE_W : 0U);
    } else if (!is_plain && inst->opcode == X86_PREFIX_BYTE) {
        e->cursor = put_number(e->cursor, inst->imm, 1);
        return;
    }
    uint32_t rex = (f.code & CODE_W ? 8U : 0) | high_bits(&f);
    if ((is_byte || form->sizes & 1 << SIZE_R8) &&
        (is_new_byte_register(form, form->reg_slot, type, f.reg) ||
         (!f.has_memory && is_new_byte_register(form, form->rm_slot, type, f.rm))))
        rex |= REX;
    uint8_t *at = e->cursor;
    if (!is_plain && (inst->place.mode != ADDRESS_PLAIN || type == TYPE_I16 || prefix_of(&f)))
        at = put_prefixes(at, inst, prefix_of(&f));
    at = put_byte_if(at, rex, REX | rex);
    if (map_of(&f) != MAP_NONE)
        at = put_byte_if(put_byte(at, 0x0F), map_of(&f) >= MAP_0F38, map_of(&f) == MAP_0F38 ? 0x38 : 0x3A);
    put_rest(e, at, inst, &f);
}

static ALWAYS_INLINE void encode_vex(Encoder *e, const MachineInst *inst, const X86Row *row, const X86Form *form,
                                     Memory memory) {
    Fields f = fields_of(inst, row, form, memory);
    f.code |= inst->type == TYPE_I64 && !x86_is_vector_opcode(inst->opcode) && !(row->traits & NO_SIZE) ? CODE_W : 0U;
    choose_vex_form(&f, inst, form);
    put_rest(e, put_vex(e->cursor, &f, x86_is_wide(inst->type) || row->traits & VEX_L1), inst, &f);
}

static uint32_t number_or(PhysReg reg, uint32_t otherwise) { return reg == NO_REG ? otherwise : reg_number(reg); }

static uint32_t number_at(const X86Operands *operands, uint32_t slot, uint32_t otherwise) {
    return slot == X86_NO_SLOT ? otherwise : number_or(operands->regs[slot], otherwise);
}

static uint32_t evex_offset_unit(const MachineInst *inst, const X86Row *row, uint32_t code) {
    if (inst->place.mode == ADDRESS_BROADCAST) return x86_broadcast_bytes(code);
    if (row->traits & BY_LANE) return lane_bytes(inst->type);
    return x86_memory_bytes(inst->opcode, inst->type, (X86Size)row->form.slots[row->form.rm_slot].size);
}

// EVEX's last byte, but for the fifth bit of a register's number. Rounding takes the place of the width.
static uint32_t evex_options(const MachineInst *inst, PhysReg mask) {
    enum { ZEROING = 0x80, WIDTH_SHIFT = 5, BROADCAST_OR_ROUNDING = 0x10 };
    const bool rounds = inst->flags & X86_INST_ROUNDS;
    const uint32_t width = rounds ? inst->condition % ROUND_AS_MODE : x86_vector_bytes(inst->type) / 32;
    return ((inst->flags & X86_INST_MASKING) == X86_INST_ZEROING ? ZEROING : 0) | width << WIDTH_SHIFT |
           (rounds || inst->place.mode == ADDRESS_BROADCAST ? BROADCAST_OR_ROUNDING : 0) | (number_or(mask, 0) & 7);
}

static NEVER_INLINE void encode_evex(Encoder *e, const MachineInst *inst) {
    const X86Row *row = x86_row(x86_evex_opcode(inst->opcode));
    const X86Form *form = &row->form;
    const X86Operands operands = x86_operands(inst);
    const uint32_t code = x86_evex_code(inst->opcode, inst->type);
    assert(x86_has_evex_form(e->mf->target, inst->opcode, inst->type));
    const Fields f = {.code = code,
                      .reg = number_at(&operands, form->reg_slot, code >> CODE_EXTENSION_SHIFT & 7),
                      .vvvv = number_at(&operands, form->vvvv_slot, number_or(x86_merged_register(inst), 0)),
                      .rm = number_at(&operands, form->rm_slot, number_or(operands.base, NO_FIELD)),
                      .index = number_or(operands.index, NO_FIELD),
                      .immediate_bytes = form->immediate != FIELD_NONE,
                      .offset_shift = operands.has_memory ? floor_log2(evex_offset_unit(inst, row, code)) : 0,
                      .immediate = inst->imm,
                      .has_memory = operands.has_memory,
                      .is_symbolic = operands.has_memory && inst->place.kind != PLACE_REGISTER,
                      .has_modrm = true};
    // The fifth bit of a register in ModRM.rm borrows X, and that of a vector of indices V'.
    const uint32_t high = high_bits(&f) | (f.rm & 16) >> 3;
    uint8_t *at = put_byte(e->cursor, 0x62);
    at = put_byte(at, (~high & 7) << 5 | (~f.reg & 16) | map_of(&f));
    at = put_byte(at, (code & CODE_EVEX_W ? 0x80U : 0) | (~f.vvvv & 15) << 3 | 4 | prefix_of(&f));
    put_rest(e, put_byte(at, evex_options(inst, operands.mask) | (~(f.vvvv | f.index) & 16) >> 1), inst, &f);
}

static NEVER_INLINE void encode_any(Encoder *e, const MachineInst *inst, const X86Row *row) {
    const Memory memory = inst->place.kind == PLACE_NONE ? MEMORY_NONE : MEMORY_ANY;
    if (target_has(e->mf->target, X86_HAS_AVX512F) && x86_needs_evex(inst))
        encode_evex(e, inst);
    else if (x86_uses_vex(e->mf->target, inst->opcode))
        encode_vex(e, inst, row, &row->form, memory);
    else
        encode_legacy(e, inst, row, &row->form, memory, false);
}

static void encode_other(Encoder *e, const MachineInst *inst, const X86Row *row) {
    if (row->form.immediate == FIELD_LABEL)
        encode_far_branch(e, inst);
    else
        encode_any(e, inst, row);
}

static ALWAYS_INLINE void encode_known(Encoder *e, const MachineInst *inst, const X86Row *row, const X86Form *form,
                                       Memory memory) {
    if (is_vector_form(form))
        encode_vex(e, inst, row, form, memory);
    else
        encode_legacy(e, inst, row, form, memory, true);
}

static ALWAYS_INLINE void encode_common(Encoder *e, const MachineInst *inst, const X86Row *row, const X86Form *form) {
    const Place *place = &inst->place;
    const bool has_memory = x86_has_field(form, FIELD_MEMORY) || (form->memory_slots && place->kind != PLACE_NONE);
    assert(has_memory == (place->kind != PLACE_NONE));
    assert(is_vector_form(form) ? x86_is_vector_opcode(inst->opcode) : !x86_uses_vex(e->mf->target, inst->opcode));
    const bool is_unusual =
        is_vector_form(form)
            ? (e->mf->target->features & (X86_HAS_AVX | X86_HAS_AVX512F)) != X86_HAS_AVX || row->traits & SSE_ONLY
            : lane_kind(inst->type) < LANE_I32 || row->codes[x86_variant_kind(inst->type)] >> CODE_PREFIX_SHIFT & 3;
    if (is_unusual || (has_memory && place->mode != ADDRESS_PLAIN))
        encode_any(e, inst, row);
    else if (!has_memory)
        encode_known(e, inst, row, form, MEMORY_NONE);
    else if (place->kind == PLACE_REGISTER && !place->has_index)
        encode_known(e, inst, row, form, MEMORY_AT_BASE);
    else
        encode_known(e, inst, row, form, MEMORY_ANY);
}

#define DEFINE_ENCODER(unused, NAME, ...)                                                                              \
    static void encode_form_##NAME(Encoder *e, const MachineInst *inst, const X86Row *row) {                           \
        static const X86Form form = X86_FORM(__VA_ARGS__);                                                             \
        encode_common(e, inst, row, &form);                                                                            \
    }
#define NAME_ENCODER(unused, NAME, ...) encode_form_##NAME,

X86_COMMON_FORMS(DEFINE_ENCODER, 0)

static void encode(Encoder *e, const MachineInst *inst) {
    static void (*const encoders[X86_FORM_COUNT])(Encoder *, const MachineInst *,
                                                  const X86Row *) = {encode_other, X86_COMMON_FORMS(NAME_ENCODER, 0)};
    if (inst->place.kind == PLACE_BLOCK)
        (inst->flags & INST_FAR ? encode_far_branch : encode_short_branch)(e, inst);
    else
        encoders[x86_row(inst->opcode)->common_form](e, inst, x86_row(inst->opcode));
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

static bool patch(const Target *target, FixupKind kind, uint8_t *bytes, uint64_t address, uint64_t value) {
    (void)target;
    const uint64_t distance = kind == FIXUP_SIGNED32 ? value : value - address;
    if (kind == FIXUP_SHORT_BRANCH) {
        *bytes = (uint8_t)distance;
        return fits_signed((int64_t)distance, 8);
    }
    const uint32_t little_endian = htole32((uint32_t)distance);
    memcpy(bytes, &little_endian, sizeof little_endian);
    return fits_signed((int64_t)distance, 32);
}

static const char *mnemonic(const MachineInst *inst) {
    return inst->opcode < X86_OPCODE_END ? x86_mnemonic(inst->opcode, inst->type) : "pseudo";
}

const Encoding x86_encoding = {
    .linking = &x86_linking,
    .function_alignment = 16,
    .short_reach = 128,
    .comment = "#",
    .dwarf = {.code_alignment = 1,
              .return_address_register = 16,
              .stack_pointer_register = 7,
              .data_alignment = -8,
              .entry_frame_offset = 8},
    .encode = encode,
    .print = x86_print,
    .mnemonic = mnemonic,
    .pad = pad,
    .patch = patch,
};
