// Finds the module in a file of bitcode, and reads its records and tables.
#include "bitcode/bitcode.h"

#include "bitcode/decoder.h"

#include <stdlib.h>

typedef enum {
    MODULE_VERSION = 1,
    MODULE_TRIPLE,
    MODULE_DATA_LAYOUT,
    MODULE_ASSEMBLY,
    MODULE_SECTION,
    MODULE_VARIABLE = 7,
    MODULE_FUNCTION,
    MODULE_COLLECTOR = 11,
    MODULE_COMDAT,
    MODULE_SYMBOLS_OFFSET,
    MODULE_ALIAS,
    MODULE_SOURCE_NAME = 16,
    MODULE_HASH,
    MODULE_IFUNC
} ModuleCode;

enum { OLDEST_LLVM = 12, NEWEST_LLVM = 22, WITH_STRING_TABLE = 2 };

// The lowering's limits grow with the text, which is about this many times as long.
enum { TEXT_PER_BYTE = 16 };

typedef struct {
    BitBlock module;
    Span strings;
} Contents;

static void check_producer(BitBlock block) {
    enum { PRODUCER = 1, EPOCH };
    for (Record record; next_record(&block, &record);) {
        if (record.code == EPOCH && take_field(&record))
            fail(record.errors, ERROR_UNSUPPORTED, record.position, "this bitcode is of a later epoch than LLVM %d's",
                 NEWEST_LLVM);
        const char *name =
            record.code == PRODUCER ? take_chars(&record, fields_left(&record), block.stream->arena).chars : "";
        const unsigned long version = name_starts_with(name, "LLVM") ? strtoul(name + strlen("LLVM"), NULL, 10) : 0;
        if (version && (version < OLDEST_LLVM || version > NEWEST_LLVM))
            fail(record.errors, ERROR_UNSUPPORTED, record.position,
                 "this is the bitcode of LLVM %lu, and riffle reads that of %d to %d", version, OLDEST_LLVM,
                 NEWEST_LLVM);
    }
}

// Some tools pad the file, by less than a block takes.
static Contents find_contents(Stream *stream, Source source, Arena *arena) {
    enum { SHORTEST_BLOCK_BITS = 96 };
    Contents contents = {.strings = {"", 0}};
    BitBlock file = open_stream(stream, source, arena), block;
    Record record = {.errors = arena->errors};
    while (file.end - file.at >= SHORTEST_BLOCK_BITS && read_next(&file, &record, &block) == FOUND_BLOCK) {
        if (block.kind == BLOCK_IDENTIFICATION) check_producer(block);
        if (block.kind == BLOCK_STRINGS && next_record(&block, &record)) contents.strings = record.blob;
        if (block.kind != BLOCK_MODULE) continue;
        if (contents.module.stream)
            fail(arena->errors, ERROR_UNSUPPORTED, record.position, "this bitcode holds more than one module");
        contents.module = block;
    }
    if (!contents.module.stream) fail_record(&record, "it holds no module");
    return contents;
}

SourceTriple read_bitcode_triple(Source source, Arena *arena) {
    Stream stream;
    BitBlock module = find_contents(&stream, source, arena).module;
    for (Record record; next_record(&module, &record) && record.code <= MODULE_DATA_LAYOUT;)
        if (record.code == MODULE_TRIPLE && fields_left(&record))
            return (SourceTriple){take_chars(&record, fields_left(&record), arena).chars, record.position};
    return (SourceTriple){NULL, NO_POSITION};
}

Span take_name(const Decoder *d, Record *record) {
    const uint32_t offset = take_index(record, d->strings.length + UINT64_C(1));
    const Span name = {d->strings.chars + offset, take_index(record, d->strings.length - offset + UINT64_C(1))};
    if (memchr(name.chars, '\0', name.length)) fail_record(record, "a name holds a zero byte");
    return name;
}

static Span take_text(const Decoder *d, Record *record) { return take_chars(record, fields_left(record), d->arena); }

static void add_comdat(Decoder *d, Record *record) {
    const Span name = take_name(d, record);
    const uint64_t kind = take_field(record) - 1;
    if (kind > COMDAT_SAME_SIZE) fail_record(record, "a comdat is of no known kind");
    llvm_define_comdat(&d->l, name, (ComdatKind)kind, record->position);
    ARRAY_PUSH(d->arena, d->comdats, name);
}

static void decode_module_record(Decoder *d, Record *record, ForeignAbi stated) {
    Lowering *l = &d->l;
    switch (record->code) {
    case MODULE_VERSION:
        if (take_field(record) != WITH_STRING_TABLE)
            lowering_fail(l, ERROR_UNSUPPORTED, "this bitcode is not of LLVM %d to %d", OLDEST_LLVM, NEWEST_LLVM);
        break;
    case MODULE_TRIPLE: llvm_set_triple(l, take_text(d, record), stated); break;
    case MODULE_DATA_LAYOUT: llvm_set_data_layout(l, take_text(d, record).chars, record->position); break;
    case MODULE_ASSEMBLY: llvm_add_module_assembly(l, take_text(d, record)); break;
    case MODULE_SOURCE_NAME: llvm_set_source_name(l, take_text(d, record)); break;
    case MODULE_SECTION: ARRAY_PUSH(d->arena, d->sections, take_text(d, record)); break;
    case MODULE_COMDAT: add_comdat(d, record); break;
    case MODULE_VARIABLE: add_global_entry(d, GLOBAL_VARIABLE, record); break;
    case MODULE_FUNCTION: add_global_entry(d, GLOBAL_FUNCTION, record); break;
    case MODULE_ALIAS: add_global_entry(d, GLOBAL_ALIAS, record); break;
    case MODULE_IFUNC: add_global_entry(d, GLOBAL_IFUNC, record); break;
    case MODULE_COLLECTOR:
    case MODULE_SYMBOLS_OFFSET:
    case MODULE_HASH: break;
    default: fail_record(record, "a record of the module is of no known kind");
    }
}

// Bodies come in the order of the functions that have them.
static void decode_module_block(Decoder *d, const Record *place, BitBlock block, uint32_t *next_global) {
    switch (block.kind) {
    case BLOCK_TYPES: decode_types(d, block); break;
    case BLOCK_ATTRIBUTE_GROUPS: decode_attribute_groups(d, block); break;
    case BLOCK_ATTRIBUTE_LISTS: decode_attribute_lists(d, block); break;
    case BLOCK_CONSTANTS: decode_constants(d, block, d->arena); break;
    case BLOCK_METADATA: decode_metadata(d, block, d->arena); break;
    case BLOCK_METADATA_KINDS: decode_metadata_kinds(d, block); break;
    case BLOCK_FUNCTION:
        while (*next_global < d->globals.count && !d->globals.items[*next_global].has_body) ++*next_global;
        if (*next_global == d->globals.count) fail_record(place, "a body belongs to no function");
        d->globals.items[(*next_global)++].body = block;
        break;
    default: break;
    }
}

static NEVER_INLINE void decode_module(Decoder *d, Source source, ForeignAbi stated) {
    Contents contents = find_contents(&d->stream, source, d->arena);
    d->strings = contents.strings;
    Record record = {.errors = d->l.errors};
    BitBlock block;
    uint32_t next_global = 0;
    for (Found found; (found = read_next(&contents.module, &record, &block)) != FOUND_END;) {
        d->l.position = record.position;
        if (found == FOUND_RECORD)
            decode_module_record(d, &record, stated);
        else
            decode_module_block(d, &record, block, &next_global);
    }
    feed_globals(d);
    apply_module_metadata(d);
    llvm_finish_module(&d->l);
}

// There is no line to show, so a failure names its global.
static void decode_naming_failures(Decoder *d, Source source, ForeignAbi stated) {
    Errors *errors = d->l.errors;
    const Errors outer = *errors;
    const bool has_failed = setjmp(errors->escape) ? true : (decode_module(d, source, stated), false);
    memcpy(errors->escape, outer.escape, sizeof errors->escape);
    if (!has_failed) return;
    if (!d->owner) longjmp(errors->escape, 1);
    char message[ERROR_MESSAGE_SIZE];
    memcpy(message, errors->message, sizeof message);
    fail(errors, errors->kind, errors->position, "in '@%.*s': %s",
         (int)min_u32(d->owner->name.length, sizeof message / 4), d->owner->name.chars, message);
}

Lowering *read_bitcode(Module *module, Isa isa, Source source, ForeignAbi stated, Arena *scratch) {
    Decoder *d = ARENA_ZEROED(module->arena, Decoder, 1);
    d->arena = module->arena;
    d->scratch = scratch;
    lowering_init(&d->l, module, isa, scratch);
    d->l.reached = min_u32(source.size, INT32_MAX / TEXT_PER_BYTE) * TEXT_PER_BYTE;
    d->metadata_type = named_type(&d->l.types, COMPOSITE_SYNTAX, "metadata", strlen("metadata"));
    decode_naming_failures(d, source, stated);
    return &d->l;
}
