// Puts the sections of DWARF into an object, or into assembly text. That holds the same bytes, and addresses code by
// its distance from the start of its function.
#include "output/debug/debug.h"
#include "output/debug/dwarf.h"
#include "output/directives.h"

static const char names[DWARF_SECTION_COUNT][16] = {".debug_abbrev", ".debug_info", ".debug_line",
                                                    ".debug_ranges", ".debug_str",  ".debug_aranges"};

static uint32_t hole_size(const Dwarf *d, const DwarfHole *hole) {
    return hole->function ? object_pointer_bytes(d->object) : 4;
}

void put_null_address(Dwarf *d, DwarfSection in) {
    const TableWriter w = dwarf_writer(d, in);
    put_integer(&w, 0, object_pointer_bytes(d->object));
}

void put_code_address(Dwarf *d, DwarfSection in, const SourceMap *function, uint32_t offset) {
    ARRAY_PUSH(d->object->arena, d->holes[in],
               (DwarfHole){.at = d->bytes[in].count, .function = function, .offset = offset});
    put_null_address(d, in);
}

void put_section_offset(Dwarf *d, DwarfSection in, DwarfSection of, uint32_t offset) {
    const TableWriter w = dwarf_writer(d, in);
    ARRAY_PUSH(d->object->arena, d->holes[in], (DwarfHole){w.bytes->count, NULL, of, offset});
    put_integer(&w, 0, 4);
}

void put_terminated(const TableWriter *w, const char *string) {
    do put_byte(w, (uint8_t)*string);
    while (*string++);
}

void end_with_length(const TableWriter *w, uint32_t at) {
    store_integer(w->bytes->items + at, w->bytes->count - at - 4, 4, w->object->target->layout.big_endian);
}

DebugId outermost_function(const Module *module, const SourceMap *map) {
    const DebugNode *location = debug_at(module, map->lines[0].location);
    while (location->inlined_at) location = debug_at(module, location->inlined_at);
    return location->scope;
}

static Dwarf write_dwarf(Object *object) {
    const Module *module = object->module;
    const DebugNode *first = debug_at(module, outermost_function(module, object->source_maps.items));
    Dwarf d = {.object = object,
               .unit = debug_at(module, first->unit),
               .file_numbers = ARENA_ZEROED(object->arena, uint32_t, module->debug.count)};
    write_entries(&d);
    write_line_table(&d);
    return d;
}

void add_debug_sections(Object *object, const uint64_t *addresses) {
    if (!object->source_maps.count) return;
    const Dwarf d = write_dwarf(object);
    SectionId ids[DWARF_SECTION_COUNT];
    for (uint32_t i = 0; i < DWARF_SECTION_COUNT; i++) {
        ids[i] = object_new_section(object, names[i], NULL, SECTION_BYTES, i == DWARF_STRINGS ? IS_STRINGS : 0);
        section_at(object, ids[i])->bytes = d.bytes[i];
    }
    for (uint32_t i = 0; i < DWARF_SECTION_COUNT; i++) {
        for (uint32_t k = 0; k < d.holes[i].count; k++) {
            const DwarfHole *hole = &d.holes[i].items[k];
            const Location at = {ids[i], hole->at};
            Location to = hole->function ? hole->function->start : (Location){ids[hole->section], 0};
            to.offset += hole->offset;
            if (addresses)
                store_integer(bytes_at(object, at), (hole->function ? addresses[to.section] : 0) + to.offset,
                              hole_size(&d, hole), object->target->layout.big_endian);
            else
                relocate_to_location(object, at, hole->function ? object_pointer_fixup(object) : FIXUP_ABSOLUTE32, to,
                                     0);
        }
    }
}

// Each has a label of its own, since a linker moves them apart.
static void print_strings(Text *text, ByteArray strings) {
    text_format(text, "\n\t.section\t%s,\"MS\",%%progbits,1\n", names[DWARF_STRINGS]);
    for (uint32_t at = 0, size = 0; at < strings.count; at += size) {
        size = (uint32_t)strlen((const char *)strings.items + at) + 1;
        text_format(text, ".Lstring%u:\n\t.asciz\t", at);
        print_string(text, strings.items + at, size - 1);
        text_add_char(text, '\n');
    }
}

static void print_section(Text *text, const Dwarf *d, DwarfSection section) {
    const ByteArray bytes = d->bytes[section];
    text_format(text, "\n\t.section\t%s,\"\",%%progbits\n.L%s:\n", names[section], names[section] + 1);
    uint32_t printed = 0;
    for (uint32_t i = 0; i < d->holes[section].count; i++) {
        const DwarfHole *hole = &d->holes[section].items[i];
        if (hole->at > printed) print_bytes(text, bytes.items + printed, hole->at - printed);
        if (hole->function)
            text_format(text, "\t.%ubyte\t.Lbegin%u+%u\n", hole_size(d, hole), hole->function->symbol, hole->offset);
        else if (hole->section == DWARF_STRINGS)
            text_format(text, "\t.4byte\t.Lstring%u\n", hole->offset);
        else
            text_format(text, "\t.4byte\t.L%s+%u\n", names[hole->section] + 1, hole->offset);
        printed = hole->at + hole_size(d, hole);
    }
    if (bytes.count > printed) print_bytes(text, bytes.items + printed, bytes.count - printed);
}

void print_debug_sections(Text *text, Object *object) {
    if (!object->source_maps.count) return;
    const Dwarf d = write_dwarf(object);
    for (DwarfSection section = 0; section < DWARF_SECTION_COUNT; section++)
        if (section != DWARF_STRINGS) print_section(text, &d, section);
    print_strings(text, d.bytes[DWARF_STRINGS]);
}
