// Writes .eh_frame: an entry for each function, and common ones that give the state on entry to any function, one for
// each personality routine.
#include "output/table_writer.h"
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
    DW_CFA_NEGATE_RA_STATE = 0x2D,
    DW_CFA_ADVANCE_LOC = 0x40, // these three hold an operand below SHORT_OPERAND_LIMIT in their low bits
    DW_CFA_OFFSET = 0x80,
    DW_CFA_RESTORE = 0xC0,
    SHORT_OPERAND_LIMIT = 0x40,
    CIE_VERSION = 1,
};

static void put_advance(const TableWriter *w, uint32_t bytes) {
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

static void put_frame_address(const TableWriter *w, uint32_t reg, int64_t offset) {
    put_byte(w, offset >= 0 ? DW_CFA_DEF_CFA : DW_CFA_DEF_CFA_SF);
    put_unsigned(w, reg);
    if (offset >= 0)
        put_unsigned(w, (uint64_t)offset);
    else
        put_signed(w, offset / w->object->encoding->dwarf.data_alignment);
}

static void put_saved(const TableWriter *w, uint32_t reg, int64_t offset) {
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

static void put_restored(const TableWriter *w, uint32_t reg) {
    put_byte(w, reg < SHORT_OPERAND_LIMIT ? DW_CFA_RESTORE | reg : DW_CFA_RESTORE_EXTENDED);
    if (reg >= SHORT_OPERAND_LIMIT) put_unsigned(w, reg);
}

static void put_rule(const TableWriter *w, const UnwindRule *rule) {
    switch (rule->opcode) {
    case MI_CFI_DEFINE_FRAME: put_frame_address(w, rule->dwarf_register, rule->distance); break;
    case MI_CFI_SAVED: put_saved(w, rule->dwarf_register, rule->distance); break;
    case MI_CFI_RESTORED: put_restored(w, rule->dwarf_register); break;
    case MI_ASSEMBLY: put_byte(w, (uint8_t)rule->distance); break;
    case MI_CFI_FLIP_SIGNED: put_byte(w, DW_CFA_NEGATE_RA_STATE); break;
    case MI_CFI_REMEMBER: put_byte(w, DW_CFA_REMEMBER_STATE); break;
    default: put_byte(w, DW_CFA_RESTORE_STATE); break;
    }
}

// Pads the entry and fills in the length with which it opens.
static void end_entry(const TableWriter *w, uint32_t start) {
    while (w->bytes->count % object_pointer_bytes(w->object)) put_byte(w, DW_CFA_NOP);
    store_integer(w->bytes->items + start, w->bytes->count - start - 4, 4, w->object->target->layout.big_endian);
}

static void put_address(const TableWriter *w, Location to) {
    relocate_to_location(w->object, (Location){w->object->unwind_table, w->bytes->count}, FIXUP_RELATIVE32, to, 0);
    put_integer(w, 0, 4);
}

// The letters say what the augmentation data holds: its length, the personality routine, how a function's entry gives
// the address of its handlers, and how that of its code.
static void put_common_entry(const TableWriter *w, const Handlers *handlers) {
    const Encoding *encoding = w->object->encoding;
    const uint32_t start = w->bytes->count;
    put_integer(w, 0, 4);
    put_integer(w, 0, 4);
    put_byte(w, CIE_VERSION);
    for (const char *letter = handlers ? "zPLR" : "zR"; *letter; letter++) put_byte(w, (uint8_t)*letter);
    put_byte(w, 0);
    put_unsigned(w, encoding->dwarf.code_alignment);
    put_signed(w, encoding->dwarf.data_alignment);
    put_byte(w, encoding->dwarf.return_address_register);
    put_unsigned(w, handlers ? 7 : 1);
    if (handlers) {
        put_byte(w, DW_EH_PE_INDIRECT_PCREL_SDATA4);
        relocate_to_symbol(w->object, (Location){w->object->unwind_table, w->bytes->count}, FIXUP_RELATIVE32,
                           handlers->personality.cell, 0);
        put_integer(w, 0, 4);
        put_byte(w, DW_EH_PE_PCREL_SDATA4);
    }
    put_byte(w, DW_EH_PE_PCREL_SDATA4);
    put_frame_address(w, encoding->dwarf.stack_pointer_register, encoding->dwarf.entry_frame_offset);
    if (encoding->dwarf.entry_frame_offset)
        put_saved(w, encoding->dwarf.return_address_register, -encoding->dwarf.entry_frame_offset);
    end_entry(w, start);
}

// Gives the offset of the common entry, which it adds if need be.
static uint32_t find_common_entry(const TableWriter *w, const Handlers *handlers) {
    Object *object = w->object;
    const SymbolId personality = handlers ? handlers->personality.cell : NO_SYMBOL;
    const uint32_t number = intern(&object->personalities, object->arena, &personality, sizeof personality);
    if (number == object->common_entries.count) {
        ARRAY_PUSH(object->arena, object->common_entries, w->bytes->count);
        put_common_entry(w, handlers);
    }
    return object->common_entries.items[number];
}

void add_frame_description(Object *object, const FunctionCode *code, FunctionExtent extent) {
    if (!object->unwind_table)
        object->unwind_table = object_section(object, ".eh_frame", NULL, SECTION_BYTES, IS_LOADED);
    const Location handlers = code->handlers ? add_handler_table(object, code, extent.handler_section) : (Location){0};
    Section *section = section_at(object, object->unwind_table);
    section->alignment = object_pointer_bytes(object);
    const TableWriter w = {object, &section->bytes};
    const uint32_t common_entry = find_common_entry(&w, code->handlers), start = w.bytes->count;
    if (object->target->is_jit)
        ARRAY_PUSH(object->arena, object->unwind_entries, (UnwindEntry){extent.start, {object->unwind_table, start}});
    put_integer(&w, 0, 4);
    put_integer(&w, w.bytes->count - common_entry, 4);
    put_address(&w, extent.start);
    put_integer(&w, code->size, 4);
    put_unsigned(&w, code->handlers ? 4 : 0);
    if (code->handlers) put_address(&w, handlers);
    const UnwindRule *rules = code->unwind_rules.items;
    for (uint32_t i = 0, offset = 0; i < code->unwind_rules.count; offset = rules[i++].offset) {
        put_advance(&w, rules[i].offset - offset);
        put_rule(&w, &rules[i]);
    }
    end_entry(&w, start);
}
