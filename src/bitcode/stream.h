// LLVM's bitstream: nested blocks of records, each a code and a list of numbers. A record is spelled out, or follows an
// abbreviation that its block, or the BLOCKINFO block, has defined. Every read is checked against the end of its block.
#pragma once

#include "base/likely.h"
#include "base/span.h"
#include "text/reader.h"

typedef enum {
    BLOCK_INFO = 0,
    BLOCK_MODULE = 8,
    BLOCK_ATTRIBUTE_LISTS,
    BLOCK_ATTRIBUTE_GROUPS,
    BLOCK_CONSTANTS,
    BLOCK_FUNCTION,
    BLOCK_IDENTIFICATION,
    BLOCK_METADATA = 15,
    BLOCK_ATTACHMENTS,
    BLOCK_TYPES,
    BLOCK_METADATA_KINDS = 22,
    BLOCK_STRINGS,
    KNOWN_BLOCKS
} BlockKind;

typedef struct Abbreviation Abbreviation;
typedef ARRAY(const Abbreviation *) Abbreviations;

// What lasts while blocks come and go.
typedef struct {
    const uint8_t *bytes;
    Arena *arena;
    Abbreviations standard[KNOWN_BLOCKS];
    ARRAY(uint64_t) fields; // of the record that was read last
} Stream;

// A cursor in one block. It may be copied, to come back later.
typedef struct {
    Stream *stream;
    uint64_t at, end; // in bits
    uint32_t id_width;
    uint64_t kind; // a BlockKind
    Abbreviations abbreviations;
} BitBlock;

// Fields are taken from the front. They last until the next record is read.
typedef struct {
    uint32_t code;
    Position position;
    const uint64_t *next, *end;
    Span blob;
    Errors *errors;
} Record;

typedef enum { FOUND_END, FOUND_RECORD, FOUND_BLOCK } Found;

// The outermost level, past any wrapper.
BitBlock open_stream(Stream *stream, Source source, Arena *arena);

// Reads a record, or steps over a block and gives a cursor at its start. BLOCKINFO is taken care of.
Found read_next(BitBlock *block, Record *record, BitBlock *inner);

// The same, but it passes over blocks. Returns false at the end.
bool next_record(BitBlock *block, Record *record);

// Says that the bitcode is damaged, and how.
_Noreturn void fail_record(const Record *record, const char *fault);

static inline uint32_t fields_left(const Record *record) { return (uint32_t)(record->end - record->next); }

static inline uint64_t take_field(Record *record) {
    if (UNLIKELY(record->next == record->end)) fail_record(record, "a record is too short");
    return *record->next++;
}

// For those that older versions lack.
static inline uint64_t take_optional(Record *record) { return record->next < record->end ? *record->next++ : 0; }

static inline uint32_t take_index(Record *record, uint64_t count) {
    const uint64_t index = take_field(record);
    if (UNLIKELY(index >= count)) fail_record(record, "a number is out of range");
    return (uint32_t)index;
}

// The sign is in the lowest bit.
static inline uint64_t unfold_sign(uint64_t field) {
    return !(field & 1) ? field >> 1 : field == 1 ? UINT64_C(1) << 63 : 0 - (field >> 1);
}

// One character from each of the next fields, followed by a zero byte.
Span take_chars(Record *record, uint64_t count, Arena *arena);

// A copy that outlasts the next read.
Record keep_record(const Record *record, Arena *arena);

// A list of numbers with six bits to a chunk, as the lengths of metadata's strings are.
uint64_t read_length(BitBlock *bits);
