// Reads the locations of instructions, and the nodes of debug information that those lead to.
#include "bitcode/decoder.h"

typedef enum {
    CODE_LOCATION = 7,
    CODE_FILE = 16,
    CODE_UNIT = 20,
    CODE_SUBPROGRAM,
    CODE_BLOCK,
    CODE_BLOCK_FILE
} DebugCode;

// A subprogram that is not distinct only declares its function.
bool is_kept_debug_node(const Record *record) {
    if (record->code == CODE_SUBPROGRAM) return fields_left(record) && *record->next & 1;
    return record->code == CODE_LOCATION || record->code == CODE_FILE ||
           (record->code >= CODE_UNIT && record->code <= CODE_BLOCK_FILE);
}

// The operand counts from 1.
static DebugId node_of(Decoder *d, uint64_t operand) {
    if (operand - 1 >= d->metadata.count) return 0;
    MetadataEntry *entry = &d->metadata.items[operand - 1];
    if (!entry->debug) {
        entry->debug = llvm_new_debug_node(&d->l);
        ARRAY_PUSH(d->arena, d->undescribed, (uint32_t)operand - 1);
    }
    return entry->debug;
}

// Many nodes may name one string, so its copy is shared.
static const char *string_of(Decoder *d, uint64_t operand) {
    const Span text = metadata_text(d, operand - 1, false);
    if (!text.chars) return NULL;
    MetadataEntry *entry = &d->metadata.items[operand - 1];
    if (!entry->debug) {
        entry->debug = llvm_new_debug_node(&d->l);
        llvm_describe_debug_node(&d->l, entry->debug, &(DebugNode){.name = llvm_keep_debug_string(&d->l, text)});
    }
    return debug_at(d->l.module, entry->debug)->name;
}

static SourceLanguage language_of(uint64_t number) {
    enum { CXX_03 = 0x19, CXX_11 = 0x1A, CXX_14 = 0x21, CXX_17 = 0x2A, CXX_20 = 0x2B, NAMED_RUST = 0x17 };
    const bool is_name = number >> 63; // of DWARF 6
    number &= UINT32_MAX;
    if (number == (is_name ? NAMED_RUST : (uint32_t)LANGUAGE_RUST)) return LANGUAGE_RUST;
    const bool is_dated =
        number == CXX_03 || number == CXX_11 || number == CXX_14 || number == CXX_17 || number == CXX_20;
    return number == LANGUAGE_CXX || (is_dated && !is_name) ? LANGUAGE_CXX : LANGUAGE_C;
}

static DebugNode describe(Decoder *d, const MetadataEntry *entry) {
    enum { USED_FIELDS = 13 };
    uint64_t x[USED_FIELDS] = {0};
    if (!entry->code || !entry->count) return (DebugNode){0};
    memcpy(x, entry->content, min_u32(entry->count, USED_FIELDS) * sizeof *x);
    DebugNode node = {0};
    switch (entry->code) {
    case CODE_LOCATION:
        node = (DebugNode){
            .kind = DEBUG_LOCATION, .line = (uint32_t)x[1], .column = (uint32_t)x[2], .scope = node_of(d, x[3] + 1)};
        node.inlined_at = node_of(d, x[4]);
        break;
    case CODE_FILE:
        node = (DebugNode){.kind = DEBUG_FILE, .name = string_of(d, x[1]), .detail = string_of(d, x[2])};
        break;
    case CODE_UNIT:
        node = (DebugNode){.kind = DEBUG_UNIT,
                           .language = language_of(x[1]),
                           .file = node_of(d, x[2]),
                           .name = string_of(d, x[3]),
                           .is_silent = !x[8]};
        break;
    case CODE_SUBPROGRAM:
        node = (DebugNode){.kind = DEBUG_FUNCTION,
                           .name = string_of(d, x[2]),
                           .detail = string_of(d, x[3]),
                           .file = node_of(d, x[4]),
                           .line = (uint32_t)x[5],
                           .body_line = (uint32_t)x[7],
                           .unit = node_of(d, x[12])};
        break;
    case CODE_BLOCK:
    case CODE_BLOCK_FILE:
        node = (DebugNode){.kind = DEBUG_BLOCK, .scope = node_of(d, x[1]), .file = node_of(d, x[2])};
        break;
    default: break;
    }
    return node;
}

static DebugId take_location(Decoder *d, Record *record) {
    DebugNode location = {.kind = DEBUG_LOCATION, .line = (uint32_t)take_field(record)};
    location.column = (uint32_t)take_field(record);
    location.scope = node_of(d, take_field(record));
    location.inlined_at = node_of(d, take_field(record));
    while (d->undescribed.count) {
        const MetadataEntry *entry = &d->metadata.items[d->undescribed.items[--d->undescribed.count]];
        const DebugNode node = describe(d, entry);
        llvm_describe_debug_node(&d->l, entry->debug, &node);
    }
    const DebugId id = llvm_new_debug_node(&d->l);
    llvm_describe_debug_node(&d->l, id, &location);
    return id;
}

void decode_location(Decoder *d, Record *record) {
    BodyState *body = &d->body;
    if (!body->instructions.count) fail_here(d, "a location is of no instruction");
    if (record) body->location = take_location(d, record);
    function_locate(d->l.b.fn, ARRAY_LAST(body->instructions).first, body->location);
}
