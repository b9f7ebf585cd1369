// Writes the table in which a personality routine finds a function's landing pads, as bytes and as text. It holds:
//   how addresses are encoded, and the distance to the end of the types;
//   the ranges of calls, each with its landing pad and where its first action lies;
//   the actions, each a selector and the distance to the next;
//   the types, last first, and then the filters. These list types by number, but under ARM's ABI by address.
#include "output/directives.h"
#include "output/table_writer.h"
#include "output/unwind.h"

enum { ENTRY_BYTES = 4 };

// The parts that do not depend on where anything lies.
typedef struct {
    ByteArray actions, filters;
    uint32_t *action_offsets; // by number, plus one; 0 for number 0
    IndexArray entries;       // the numbers of the types to give the addresses of, or 0
} Parts;

static Parts make_parts(Object *object, const Handlers *handlers) {
    const bool filters_have_addresses = object->encoding->unwind_opcodes != NULL;
    Parts parts = {.action_offsets = ARENA_ZEROED(object->arena, uint32_t, handlers->actions.count + 1)};
    for (uint32_t number = handlers->types.count; number; number--) ARRAY_PUSH(object->arena, parts.entries, number);
    uint32_t *filter_offsets = ARENA_NEW(object->arena, uint32_t, handlers->filters.count);
    for (uint32_t i = 0; i < handlers->filters.count; i++) {
        filter_offsets[i] = filters_have_addresses ? i : parts.filters.count;
        if (filters_have_addresses)
            ARRAY_PUSH(object->arena, parts.entries, handlers->filters.items[i]);
        else
            put_unsigned(&(TableWriter){object, &parts.filters}, handlers->filters.items[i]);
    }
    const TableWriter w = {object, &parts.actions};
    for (uint32_t i = 0; i < handlers->actions.count; i++) {
        const Action action = handlers->actions.items[i];
        parts.action_offsets[i + 1] = parts.actions.count + 1;
        put_signed(&w, action.selector < 0 ? -1 - (int64_t)filter_offsets[-1 - action.selector] : action.selector);
        put_signed(&w, action.next ? (int64_t)parts.action_offsets[action.next] - 1 - parts.actions.count : 0);
    }
    return parts;
}

static SymbolId cell_of_type(const Handlers *handlers, uint32_t number) {
    return number ? handlers->types.items[number - 1].cell : NO_SYMBOL;
}

static bool has_types(const Handlers *handlers) { return handlers->types.count || handlers->filters.count; }

static void put_bytes(const TableWriter *w, ByteArray bytes) {
    for (uint32_t i = 0; i < bytes.count; i++) put_byte(w, bytes.items[i]);
}

static ByteArray encode_ranges(Object *object, const FunctionCode *code, const Parts *parts) {
    ByteArray bytes = {0};
    const TableWriter w = {object, &bytes};
    for (uint32_t i = 0; i < code->call_ranges.count; i++) {
        const CallRange *range = &code->call_ranges.items[i];
        put_unsigned(&w, range->start);
        put_unsigned(&w, (i + 1 < code->call_ranges.count ? range[1].start : code->size) - range->start);
        put_unsigned(&w, range->landing_pad);
        put_unsigned(&w, parts->action_offsets[range->action]);
    }
    return bytes;
}

// The distance spans the padding that aligns the types, which in turn depends on how long the distance is to write.
static void put_distance_to_types(const TableWriter *w, uint32_t bytes_between, uint32_t type_count) {
    uint32_t size = 0, distance;
    do {
        const uint32_t origin = w->bytes->count + ++size;
        distance = (uint32_t)align_up(origin + bytes_between, ENTRY_BYTES) + type_count * ENTRY_BYTES - origin;
    } while (unsigned_size(distance) > size);
    for (; --size; distance >>= 7) put_byte(w, distance | 0x80);
    put_byte(w, distance);
}

Location add_handler_table(Object *object, const FunctionCode *code, SectionId section) {
    const Handlers *handlers = code->handlers;
    const Parts parts = make_parts(object, handlers);
    const ByteArray ranges = encode_ranges(object, code, &parts);
    const Location start = object_reserve(object, section, 0, ENTRY_BYTES);
    const TableWriter w = {object, &section_at(object, section)->bytes};
    put_byte(&w, DW_EH_PE_OMIT); // landing pads count from the function's start
    put_byte(&w, has_types(handlers) ? DW_EH_PE_INDIRECT_PCREL_SDATA4 : DW_EH_PE_OMIT);
    if (has_types(handlers))
        put_distance_to_types(&w, 1 + unsigned_size(ranges.count) + ranges.count + parts.actions.count,
                              handlers->types.count);
    put_byte(&w, DW_EH_PE_ULEB128);
    put_unsigned(&w, ranges.count);
    put_bytes(&w, ranges);
    put_bytes(&w, parts.actions);
    while (w.bytes->count % ENTRY_BYTES) put_byte(&w, 0);
    for (uint32_t i = 0; i < parts.entries.count; i++) {
        const SymbolId cell = cell_of_type(handlers, parts.entries.items[i]);
        if (cell != NO_SYMBOL)
            relocate_to_symbol(object, (Location){section, w.bytes->count}, FIXUP_RELATIVE32, cell, 0);
        put_integer(&w, 0, ENTRY_BYTES);
    }
    put_bytes(&w, parts.filters);
    return start;
}

static void print_ranges(Text *text, const FunctionCode *code, const Parts *parts) {
    const SymbolId id = code->symbol;
    text_format(text, "\t.byte\t%d\n\t.uleb128\t.Lactions%u-.Lranges%u\n.Lranges%u:\n", DW_EH_PE_ULEB128, id, id, id);
    for (uint32_t i = 0; i < code->call_ranges.count; i++) {
        const CallRange *range = &code->call_ranges.items[i];
        text_format(text, "\t.uleb128\t.Lrange%u_%u-.Lbegin%u, .Lrange%u_%u-.Lrange%u_%u, ", id, i, id, id, i + 1, id,
                    i);
        if (range->landing_pad)
            text_format(text, ".LBB%u_%u-.Lbegin%u, %u\n", id, range->landing_block, id,
                        parts->action_offsets[range->action]);
        else
            text_add(text, "0, 0\n");
    }
    text_format(text, ".Lactions%u:\n", id);
}

static void print_entries(Assembly *assembly, const Handlers *handlers, const uint32_t *numbers, uint32_t count) {
    for (uint32_t i = 0; i < count; i++) {
        const SymbolId cell = cell_of_type(handlers, numbers[i]);
        if (cell == NO_SYMBOL)
            text_add(&assembly->text, "\t.4byte\t0\n");
        else
            print_symbol_directive(&assembly->text, ".4byte", symbol_at(assembly->object->module, cell), "-.\n");
    }
}

void print_handler_table(Assembly *assembly, const FunctionCode *code) {
    const Handlers *handlers = code->handlers;
    const Parts parts = make_parts(assembly->object, handlers);
    const SymbolId id = code->symbol;
    Text *text = &assembly->text;
    print_alignment(text, ENTRY_BYTES);
    text_format(text, ".Lhandlers%u:\n\t.byte\t%d,%d\n", id, DW_EH_PE_OMIT,
                has_types(handlers) ? DW_EH_PE_INDIRECT_PCREL_SDATA4 : DW_EH_PE_OMIT);
    if (has_types(handlers)) text_format(text, "\t.uleb128\t.Ltypes%u-.Lheader%u\n.Lheader%u:\n", id, id, id);
    print_ranges(text, code, &parts);
    print_bytes(text, parts.actions.items, parts.actions.count);
    print_alignment(text, ENTRY_BYTES);
    if (!has_types(handlers)) return;
    const uint32_t type_count = handlers->types.count;
    print_entries(assembly, handlers, parts.entries.items, type_count);
    text_format(text, ".Ltypes%u:\n", id);
    if (parts.entries.count > type_count)
        print_entries(assembly, handlers, parts.entries.items + type_count, parts.entries.count - type_count);
    print_bytes(text, parts.filters.items, parts.filters.count);
}
