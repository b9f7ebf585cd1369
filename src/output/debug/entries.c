// Writes .debug_info: one unit, with an entry for each function and, nested in that, for each inlined call. Those name
// an abstract entry for their callee, and all of these come first so that their offsets are known.
//
// The calls form a tree, which the locations give from its leaves: each names the call that it was inlined at. A run of
// code is added to the ranges of its call and of all above it.
#include "output/debug/dwarf.h"

typedef enum { ENTRY_UNIT = 1, ENTRY_CALLEE, ENTRY_FUNCTION, ENTRY_CALL, ENTRY_CALL_IN_PIECES } EntryKind;

enum { DW_TAG_COMPILE_UNIT = 0x11, DW_TAG_INLINED_SUBROUTINE = 0x1D, DW_TAG_SUBPROGRAM = 0x2E, DW_INL_INLINED = 1 };
enum {
    DW_FORM_ADDR = 0x01,
    DW_FORM_DATA1 = 0x0B,
    DW_FORM_DATA4 = 0x06,
    DW_FORM_FLAG = 0x0C,
    DW_FORM_STRP = 0x0E,
    DW_FORM_UDATA = 0x0F,
    DW_FORM_REF4 = 0x13,
    DW_FORM_SEC_OFFSET = 0x17
};
enum {
    DW_AT_NAME = 0x03,
    DW_AT_STMT_LIST = 0x10,
    DW_AT_LOW_PC,
    DW_AT_HIGH_PC,
    DW_AT_LANGUAGE,
    DW_AT_COMP_DIR = 0x1B,
    DW_AT_INLINE = 0x20,
    DW_AT_PRODUCER = 0x25,
    DW_AT_ABSTRACT_ORIGIN = 0x31,
    DW_AT_DECL_FILE = 0x3A,
    DW_AT_DECL_LINE,
    DW_AT_EXTERNAL = 0x3F,
    DW_AT_RANGES = 0x55,
    DW_AT_CALL_COLUMN = 0x57,
    DW_AT_CALL_FILE,
    DW_AT_CALL_LINE,
    DW_AT_LINKAGE_NAME = 0x6E,
};

#define DECLARATION                                                                                                    \
    DW_AT_NAME, DW_FORM_STRP, DW_AT_LINKAGE_NAME, DW_FORM_STRP, DW_AT_DECL_FILE, DW_FORM_UDATA, DW_AT_DECL_LINE,       \
        DW_FORM_UDATA
#define CALL                                                                                                           \
    DW_AT_ABSTRACT_ORIGIN, DW_FORM_REF4, DW_AT_CALL_FILE, DW_FORM_UDATA, DW_AT_CALL_LINE, DW_FORM_UDATA,               \
        DW_AT_CALL_COLUMN, DW_FORM_UDATA
#define EXTENT DW_AT_LOW_PC, DW_FORM_ADDR, DW_AT_HIGH_PC, DW_FORM_DATA4

// For each kind: its tag, whether it may have children, and its attributes.
// clang-format off
static const uint8_t abbreviations[] = {
    ENTRY_UNIT, DW_TAG_COMPILE_UNIT, true,
        DW_AT_PRODUCER, DW_FORM_STRP, DW_AT_LANGUAGE, DW_FORM_DATA1, DW_AT_NAME, DW_FORM_STRP,
        DW_AT_COMP_DIR, DW_FORM_STRP, DW_AT_STMT_LIST, DW_FORM_SEC_OFFSET, DW_AT_LOW_PC, DW_FORM_ADDR,
        DW_AT_RANGES, DW_FORM_SEC_OFFSET, 0, 0,
    ENTRY_CALLEE, DW_TAG_SUBPROGRAM, false, DECLARATION, DW_AT_INLINE, DW_FORM_DATA1, 0, 0,
    ENTRY_FUNCTION, DW_TAG_SUBPROGRAM, true, DECLARATION, DW_AT_EXTERNAL, DW_FORM_FLAG, EXTENT, 0, 0,
    ENTRY_CALL, DW_TAG_INLINED_SUBROUTINE, true, CALL, EXTENT, 0, 0,
    ENTRY_CALL_IN_PIECES, DW_TAG_INLINED_SUBROUTINE, true, CALL, DW_AT_RANGES, DW_FORM_SEC_OFFSET, 0, 0,
    0};
// clang-format on

// Calls are numbered within their function, which is the 0th.
typedef struct {
    DebugId callee, site;
    uint32_t caller, first_child, last_child, next;
    IndexArray bounds; // the start and the end of each range
} Call;

typedef struct {
    Dwarf *d;
    const Module *module;
    TableWriter info;
    Interner strings;
    IndexArray string_offsets;
    uint32_t *callee_entries; // by DebugId: offsets in the unit
    uint32_t *call_numbers;   // by the DebugId of the site, in the function that is being written
    ARRAY(Call) calls;
} EntryWriter;

static void put_string(EntryWriter *w, const char *string) {
    const TableWriter pool = dwarf_writer(w->d, DWARF_STRINGS);
    if (!string) string = "";
    const uint32_t number = intern(&w->strings, pool.object->arena, string, strlen(string));
    if (number == w->string_offsets.count) {
        ARRAY_PUSH(pool.object->arena, w->string_offsets, pool.bytes->count);
        put_terminated(&pool, string);
    }
    put_section_offset(w->d, DWARF_INFO, DWARF_STRINGS, w->string_offsets.items[number]);
}

static void put_declaration(EntryWriter *w, EntryKind kind, DebugId id) {
    const DebugNode *function = debug_at(w->module, id);
    put_byte(&w->info, kind);
    put_string(w, function->name ? function->name : function->detail);
    put_string(w, function->detail ? function->detail : function->name);
    put_unsigned(&w->info, file_number(w->d, function->file));
    put_unsigned(&w->info, function->line);
}

static void put_callees(EntryWriter *w, const SourceMap *map) {
    for (uint32_t i = 0; i < map->line_count; i++) {
        const DebugNode *location = debug_at(w->module, map->lines[i].location);
        for (; location->inlined_at; location = debug_at(w->module, location->inlined_at)) {
            if (w->callee_entries[location->scope]) continue;
            w->callee_entries[location->scope] = w->info.bytes->count;
            put_declaration(w, ENTRY_CALLEE, location->scope);
            put_byte(&w->info, DW_INL_INLINED);
        }
    }
}

// The call that the location lies in. Old IR may give two callees one site.
static uint32_t find_call(EntryWriter *w, const DebugNode *location) {
    const DebugId site = location->inlined_at;
    if (!site) return 0;
    const uint32_t known = w->call_numbers[site];
    if (known && w->calls.items[known].callee == location->scope) return known;
    const uint32_t caller = find_call(w, debug_at(w->module, site)), number = w->calls.count;
    ARRAY_PUSH(w->info.object->arena, w->calls, (Call){.callee = location->scope, .site = site, .caller = caller});
    Call *parent = &w->calls.items[caller];
    *(parent->last_child ? &w->calls.items[parent->last_child].next : &parent->first_child) = number;
    return parent->last_child = w->call_numbers[site] = number;
}

static void find_calls(EntryWriter *w, const SourceMap *map) {
    Arena *arena = w->info.object->arena;
    for (; w->calls.count; w->calls.count--) w->call_numbers[ARRAY_LAST(w->calls).site] = 0;
    ARRAY_PUSH(arena, w->calls, (Call){0});
    for (uint32_t i = 0; i < map->line_count; i++) {
        const uint32_t start = map->lines[i].offset,
                       end = i + 1 < map->line_count ? map->lines[i + 1].offset : map->size;
        uint32_t number = find_call(w, debug_at(w->module, map->lines[i].location));
        for (; number; number = w->calls.items[number].caller) {
            IndexArray *bounds = &w->calls.items[number].bounds;
            if (bounds->count && ARRAY_LAST(*bounds) == start)
                bounds->count--;
            else
                ARRAY_PUSH(arena, *bounds, start);
            ARRAY_PUSH(arena, *bounds, end);
        }
    }
}

static void put_extent(const EntryWriter *w, const SourceMap *map, uint32_t start, uint32_t end) {
    put_code_address(w->d, DWARF_INFO, map, start);
    put_integer(&w->info, end - start, 4);
}

static void begin_ranges(const EntryWriter *w) {
    put_section_offset(w->d, DWARF_INFO, DWARF_RANGES, w->d->bytes[DWARF_RANGES].count);
}

static void end_pairs(const EntryWriter *w, DwarfSection section) {
    put_null_address(w->d, section);
    put_null_address(w->d, section);
}

static void put_children(EntryWriter *w, const SourceMap *map, const Call *caller) {
    for (uint32_t number = caller->first_child; number; number = w->calls.items[number].next) {
        const Call *call = &w->calls.items[number];
        const DebugNode *site = debug_at(w->module, call->site);
        put_byte(&w->info, call->bounds.count == 2 ? ENTRY_CALL : ENTRY_CALL_IN_PIECES);
        put_integer(&w->info, w->callee_entries[call->callee], 4);
        put_unsigned(&w->info, file_number(w->d, site->file));
        put_unsigned(&w->info, site->line);
        put_unsigned(&w->info, site->column);
        if (call->bounds.count == 2) {
            put_extent(w, map, call->bounds.items[0], call->bounds.items[1]);
        } else {
            begin_ranges(w);
            for (uint32_t i = 0; i < call->bounds.count; i++)
                put_code_address(w->d, DWARF_RANGES, map, call->bounds.items[i]);
            end_pairs(w, DWARF_RANGES);
        }
        put_children(w, map, call);
    }
    put_byte(&w->info, 0);
}

static void put_function(EntryWriter *w, const SourceMap *map) {
    put_declaration(w, ENTRY_FUNCTION, outermost_function(w->module, map));
    put_byte(&w->info, symbol_at(w->module, map->symbol)->linkage < LINKAGE_INTERNAL);
    put_extent(w, map, 0, map->size);
    find_calls(w, map);
    put_children(w, map, w->calls.items);
}

static void put_unit(EntryWriter *w) {
    Dwarf *d = w->d;
    const DebugNode *file = debug_at(w->module, d->unit->file);
    put_integer(&w->info, 0, 4);
    put_integer(&w->info, DWARF_VERSION, 2);
    put_section_offset(d, DWARF_INFO, DWARF_ABBREVIATIONS, 0);
    put_byte(&w->info, object_pointer_bytes(d->object));
    put_byte(&w->info, ENTRY_UNIT);
    put_string(w, d->unit->name);
    put_byte(&w->info, d->unit->language);
    put_string(w, file->name);
    put_string(w, file->detail);
    put_section_offset(d, DWARF_INFO, DWARF_LINES, 0);
    put_null_address(d, DWARF_INFO);
    begin_ranges(w);
    for (uint32_t i = 0; i < d->object->source_maps.count; i++) {
        const SourceMap *map = &d->object->source_maps.items[i];
        put_code_address(d, DWARF_RANGES, map, 0);
        put_code_address(d, DWARF_RANGES, map, map->size);
    }
    end_pairs(w, DWARF_RANGES);
}

// .debug_aranges, without which elfutils and so perf do not find the unit.
static void put_address_index(const EntryWriter *w) {
    enum { INDEX_VERSION = 2 };
    Dwarf *d = w->d;
    const TableWriter index = dwarf_writer(d, DWARF_ADDRESSES);
    const uint32_t word = object_pointer_bytes(d->object);
    put_integer(&index, 0, 4);
    put_integer(&index, INDEX_VERSION, 2);
    put_section_offset(d, DWARF_ADDRESSES, DWARF_INFO, 0);
    put_byte(&index, word);
    do put_byte(&index, 0);
    while (index.bytes->count % (2 * word));
    for (uint32_t i = 0; i < d->object->source_maps.count; i++) {
        put_code_address(d, DWARF_ADDRESSES, &d->object->source_maps.items[i], 0);
        put_integer(&index, d->object->source_maps.items[i].size, word);
    }
    end_pairs(w, DWARF_ADDRESSES);
    end_with_length(&index, 0);
}

void write_entries(Dwarf *d) {
    const Object *object = d->object;
    EntryWriter w = {.d = d,
                     .module = object->module,
                     .info = dwarf_writer(d, DWARF_INFO),
                     .callee_entries = ARENA_ZEROED(object->arena, uint32_t, object->module->debug.count),
                     .call_numbers = ARENA_ZEROED(object->arena, uint32_t, object->module->debug.count)};
    const TableWriter kinds = dwarf_writer(d, DWARF_ABBREVIATIONS);
    for (uint32_t i = 0; i < COUNT_OF(abbreviations); i++) put_byte(&kinds, abbreviations[i]);
    put_unit(&w);
    for (uint32_t i = 0; i < object->source_maps.count; i++) put_callees(&w, &object->source_maps.items[i]);
    for (uint32_t i = 0; i < object->source_maps.count; i++) put_function(&w, &object->source_maps.items[i]);
    put_byte(&w.info, 0);
    end_with_length(&w.info, 0);
    put_address_index(&w);
}
