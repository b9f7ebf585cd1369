// Writes .eh_frame: one common entry that gives the state on entry to any function, then an entry for each function.
#include "output/unwind.h"

enum {
    DW_CFA_NOP = 0x00,
    DW_CFA_ADVANCE_LOC1 = 0x02,
    DW_CFA_ADVANCE_LOC2 = 0x03,
    DW_CFA_ADVANCE_LOC4 = 0x04,
    DW_CFA_RESTORE_EXTENDED = 0x06,
    DW_CFA_REMEMBER_STATE = 0x0A,
    DW_CFA_RESTORE_STATE = 0x0B,
    DW_CFA_DEF_CFA = 0x0C,
    DW_CFA_OFFSET_EXTENDED_SF = 0x11,
    DW_CFA_DEF_CFA_SF = 0x12,
    DW_CFA_ADVANCE_LOC = 0x40, // these three hold an operand below SHORT_OPERAND_LIMIT in their low bits
    DW_CFA_OFFSET = 0x80,
    DW_CFA_RESTORE = 0xC0,
    SHORT_OPERAND_LIMIT = 0x40,
    DW_EH_PE_PCREL_SDATA4 = 0x1B,
    CIE_VERSION = 1,
};

typedef struct {
    Object *object;
    ByteArray *bytes;
} FrameWriter;

static void put_byte(const FrameWriter *w, uint32_t byte) { ARRAY_PUSH(w->object->arena, *w->bytes, (uint8_t)byte); }

static void put_integer(const FrameWriter *w, uint32_t value, uint32_t size) {
    ARRAY_RESERVE(w->object->arena, *w->bytes, size);
    store_integer(w->bytes->items + w->bytes->count, value, size, w->object->target->layout.big_endian);
    w->bytes->count += size;
}

static void put_unsigned(const FrameWriter *w, uint64_t value) {
    for (; value >= 0x80; value >>= 7) put_byte(w, (uint32_t)value | 0x80);
    put_byte(w, (uint32_t)value);
}

static void put_signed(const FrameWriter *w, int64_t value) {
    for (; !fits_signed(value, 7); value >>= 7) put_byte(w, (uint32_t)value | 0x80);
    put_byte(w, (uint32_t)value & 0x7F);
}

static void put_advance(const FrameWriter *w, uint32_t bytes) {
    const uint32_t steps = bytes / w->object->encoding->dwarf.code_alignment;
    if (steps < SHORT_OPERAND_LIMIT) {
        if (steps) put_byte(w, DW_CFA_ADVANCE_LOC | steps);
    } else if (steps <= UINT8_MAX) {
        put_byte(w, DW_CFA_ADVANCE_LOC1);
        put_byte(w, steps);
    } else {
        put_byte(w, steps <= UINT16_MAX ? DW_CFA_ADVANCE_LOC2 : DW_CFA_ADVANCE_LOC4);
        put_integer(w, steps, steps <= UINT16_MAX ? 2 : 4);
    }
}

static void put_frame_address(const FrameWriter *w, uint32_t reg, int64_t offset) {
    put_byte(w, offset >= 0 ? DW_CFA_DEF_CFA : DW_CFA_DEF_CFA_SF);
    put_unsigned(w, reg);
    if (offset >= 0)
        put_unsigned(w, (uint64_t)offset);
    else
        put_signed(w, offset / w->object->encoding->dwarf.data_alignment);
}

static void put_saved(const FrameWriter *w, uint32_t reg, int64_t offset) {
    const int64_t steps = offset / w->object->encoding->dwarf.data_alignment;
    if (reg < SHORT_OPERAND_LIMIT && steps >= 0) {
        put_byte(w, DW_CFA_OFFSET | reg);
        put_unsigned(w, (uint64_t)steps);
    } else {
        put_byte(w, DW_CFA_OFFSET_EXTENDED_SF);
        put_unsigned(w, reg);
        put_signed(w, steps);
    }
}

static void put_restored(const FrameWriter *w, uint32_t reg) {
    put_byte(w, reg < SHORT_OPERAND_LIMIT ? DW_CFA_RESTORE | reg : DW_CFA_RESTORE_EXTENDED);
    if (reg >= SHORT_OPERAND_LIMIT) put_unsigned(w, reg);
}

static void put_rule(const FrameWriter *w, const UnwindRule *rule) {
    switch (rule->opcode) {
    case MI_CFI_DEFINE_FRAME: put_frame_address(w, rule->dwarf_register, rule->distance); break;
    case MI_CFI_SAVED: put_saved(w, rule->dwarf_register, rule->distance); break;
    case MI_CFI_RESTORED: put_restored(w, rule->dwarf_register); break;
    case MI_CFI_REMEMBER: put_byte(w, DW_CFA_REMEMBER_STATE); break;
    default: put_byte(w, DW_CFA_RESTORE_STATE); break;
    }
}

// Pads the entry and fills in the length with which it opens.
static void end_entry(const FrameWriter *w, uint32_t start) {
    while (w->bytes->count % object_pointer_bytes(w->object)) put_byte(w, DW_CFA_NOP);
    store_integer(w->bytes->items + start, w->bytes->count - start - 4, 4, w->object->target->layout.big_endian);
}

static void put_common_entry(const FrameWriter *w) {
    const Encoding *encoding = w->object->encoding;
    put_integer(w, 0, 4);
    put_integer(w, 0, 4);
    put_byte(w, CIE_VERSION);
    put_byte(w, 'z'); // augmentation data follows,
    put_byte(w, 'R'); // and says how addresses are encoded
    put_byte(w, 0);
    put_unsigned(w, encoding->dwarf.code_alignment);
    put_signed(w, encoding->dwarf.data_alignment);
    put_byte(w, encoding->dwarf.return_address_register);
    put_unsigned(w, 1);
    put_byte(w, DW_EH_PE_PCREL_SDATA4);
    put_frame_address(w, encoding->dwarf.stack_pointer_register, encoding->dwarf.entry_frame_offset);
    if (encoding->dwarf.entry_frame_offset)
        put_saved(w, encoding->dwarf.return_address_register, -encoding->dwarf.entry_frame_offset);
    end_entry(w, 0);
}

void add_frame_description(Object *object, const FunctionCode *code, Location code_start) {
    if (!object->unwind_table)
        object->unwind_table = object_section(object, ".eh_frame", NULL, SECTION_BYTES, IS_LOADED);
    Section *section = section_at(object, object->unwind_table);
    section->alignment = object_pointer_bytes(object);
    const FrameWriter w = {object, &section->bytes};
    if (!w.bytes->count) put_common_entry(&w);

    const uint32_t start = w.bytes->count;
    if (object->target->is_jit)
        ARRAY_PUSH(object->arena, object->unwind_entries, (UnwindEntry){code_start, {object->unwind_table, start}});
    put_integer(&w, 0, 4);
    put_integer(&w, w.bytes->count, 4); // back to the common entry
    relocate_to_location(object, (Location){object->unwind_table, w.bytes->count}, FIXUP_RELATIVE32, code_start, 0);
    put_integer(&w, 0, 4);
    put_integer(&w, code->size, 4);
    put_unsigned(&w, 0);
    const UnwindRule *rules = code->unwind_rules.items;
    for (uint32_t i = 0, offset = 0; i < code->unwind_rules.count; offset = rules[i++].offset) {
        put_advance(&w, rules[i].offset - offset);
        put_rule(&w, &rules[i]);
    }
    end_entry(&w, start);
}
