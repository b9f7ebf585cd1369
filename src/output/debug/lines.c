// Writes .debug_line, with a sequence for each function, so that a linker may move or drop any.
#include "output/debug/dwarf.h"

enum {
    DW_LNS_ADVANCE_PC = 2,
    DW_LNS_ADVANCE_LINE,
    DW_LNS_SET_FILE,
    DW_LNS_SET_COLUMN,
    DW_LNS_SET_PROLOGUE_END = 10,
    DW_LNE_END_SEQUENCE = 1,
    DW_LNE_SET_ADDRESS,
    // An opcode from this one on adds a row, having stepped both the address and the line.
    OPCODE_BASE = 13,
    LINE_BASE = -5,
    LINE_RANGE = 14,
};

typedef struct {
    uint32_t offset, file, line, column;
} Row;

// A path may be relative to the unit's directory.
uint32_t file_number(Dwarf *d, DebugId file) {
    if (d->file_numbers[file]) return d->file_numbers[file];
    const Module *module = d->object->module;
    const DebugNode *node = debug_at(module, file);
    const char *home = debug_at(module, d->unit->file)->detail;
    Text path = {d->object->arena, {0}};
    if (node->name[0] != '/' && node->detail && (!home || strcmp(node->detail, home) != 0))
        text_format(&path, "%s/", node->detail);
    text_add(&path, node->name);
    return d->file_numbers[file] = intern(&d->paths, d->object->arena, path.chars.items, path.chars.count) + 1;
}

static void put_row(const TableWriter *w, Row *state, Row row) {
    if (row.file != state->file) {
        put_byte(w, DW_LNS_SET_FILE);
        put_unsigned(w, row.file);
    }
    if (row.column != state->column) {
        put_byte(w, DW_LNS_SET_COLUMN);
        put_unsigned(w, row.column);
    }
    int64_t lines = (int64_t)row.line - state->line, bytes = row.offset - state->offset;
    if (lines < LINE_BASE || lines >= LINE_BASE + LINE_RANGE) {
        put_byte(w, DW_LNS_ADVANCE_LINE);
        put_signed(w, lines);
        lines = 0;
    }
    if (OPCODE_BASE + lines - LINE_BASE + bytes * LINE_RANGE > UINT8_MAX) {
        put_byte(w, DW_LNS_ADVANCE_PC);
        put_unsigned(w, (uint64_t)bytes);
        bytes = 0;
    }
    put_byte(w, (uint32_t)(OPCODE_BASE + lines - LINE_BASE + bytes * LINE_RANGE));
    *state = row;
}

static void put_extended(const TableWriter *w, uint32_t opcode, uint32_t operand_bytes) {
    put_byte(w, 0);
    put_unsigned(w, 1 + operand_bytes);
    put_byte(w, opcode);
}

static void put_sequence(Dwarf *d, const SourceMap *map) {
    const Module *module = d->object->module;
    const TableWriter w = dwarf_writer(d, DWARF_LINES);
    const DebugNode *function = debug_at(module, outermost_function(module, map));
    put_extended(&w, DW_LNE_SET_ADDRESS, object_pointer_bytes(d->object));
    put_code_address(d, DWARF_LINES, map, 0);
    Row state = {.file = 1, .line = 1};
    put_row(&w, &state,
            (Row){0, file_number(d, function->file), function->body_line ? function->body_line : function->line, 0});
    put_byte(&w, DW_LNS_SET_PROLOGUE_END);
    for (uint32_t i = 0; i < map->line_count; i++) {
        const DebugNode *location = debug_at(module, map->lines[i].location);
        const Row row = {map->lines[i].offset, file_number(d, location->file), location->line, location->column};
        if (!i || row.file != state.file || row.line != state.line || row.column != state.column)
            put_row(&w, &state, row);
    }
    put_byte(&w, DW_LNS_ADVANCE_PC);
    put_unsigned(&w, map->size - state.offset);
    put_extended(&w, DW_LNE_END_SEQUENCE, 0);
}

static void number_files(Dwarf *d) {
    const Object *object = d->object;
    for (const SourceMap *map = object->source_maps.items; map < object->source_maps.items + object->source_maps.count;
         map++)
        for (uint32_t i = 0; i < map->line_count; i++)
            (void)file_number(d, debug_at(object->module, map->lines[i].location)->file);
}

void write_line_table(Dwarf *d) {
    // The bytes in a step of the address, the operations in an instruction, and that rows start statements.
    static const uint8_t steps[] = {1, 1, true, (uint8_t)LINE_BASE, LINE_RANGE, OPCODE_BASE};
    static const uint8_t operand_counts[OPCODE_BASE - 1] = {0, 1, 1, 1, 1, 0, 0, 0, 1, 0, 0, 1};
    const TableWriter w = dwarf_writer(d, DWARF_LINES);
    number_files(d);
    put_integer(&w, 0, 4);
    put_integer(&w, DWARF_VERSION, 2);
    const uint32_t header = w.bytes->count;
    put_integer(&w, 0, 4);
    for (uint32_t i = 0; i < COUNT_OF(steps); i++) put_byte(&w, steps[i]);
    for (uint32_t i = 0; i < COUNT_OF(operand_counts); i++) put_byte(&w, operand_counts[i]);
    put_byte(&w, 0); // no directories
    for (uint32_t i = 0; i < d->paths.entries.count; i++) {
        put_terminated(&w, interned(&d->paths, i)->bytes);
        put_integer(&w, 0, 3); // its directory, time and size
    }
    put_byte(&w, 0);
    end_with_length(&w, header);
    for (uint32_t i = 0; i < d->object->source_maps.count; i++) put_sequence(d, &d->object->source_maps.items[i]);
    end_with_length(&w, 0);
}
