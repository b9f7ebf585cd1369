// Decodes the bitstream. A load of eight bytes holds at least 57 bits from any place on, and the source's padding lets
// that load run past the end.
#include "bitcode/stream.h"

#include "base/inlining.h"
#include "bitcode/bitcode.h"

#include <endian.h>

typedef enum { END_OF_BLOCK, ENTER_BLOCK, DEFINE_ABBREVIATION, SPELLED_OUT, FIRST_ABBREVIATION } EntryId;
typedef enum { AS_LITERAL, AS_FIXED, AS_CHUNKS, AS_ARRAY, AS_LETTER, AS_BLOB } Encoding;

// LLVM's longest has about 25 fields. Literals take no bits, so long ones could make much out of little.
enum { LONGEST_ABBREVIATION = 64, WIDEST_FIELD = 32, WRAPPER_BYTES = 20 };

typedef struct {
    Encoding encoding;
    uint64_t number; // a literal, or a width
} Field;

// Its scalars, and then perhaps an array or a blob.
struct Abbreviation {
    uint32_t scalar_count;
    Encoding ending; // AS_LITERAL if there is none
    Field fields[];  // an array's element is last
};

static _Noreturn void fail_at(Errors *errors, Position position, const char *fault) {
    fail(errors, ERROR_INVALID, position, "the bitcode is damaged: %s", fault);
}

_Noreturn void fail_record(const Record *record, const char *fault) {
    fail_at(record->errors, record->position, fault);
}

static _Noreturn void fail_bits(const BitBlock *block, const char *fault) {
    fail_at(block->stream->arena->errors, (Position)((block->at < block->end ? block->at : block->end) / 8), fault);
}

static ALWAYS_INLINE uint64_t peek_bits(const uint8_t *bytes, uint64_t at) {
    uint64_t word;
    memcpy(&word, bytes + at / 8, sizeof word);
    return le64toh(word) >> at % 8;
}

static ALWAYS_INLINE uint64_t read_bits(BitBlock *block, uint64_t width) {
    const uint64_t bits = peek_bits(block->stream->bytes, block->at) & ((UINT64_C(1) << width) - 1);
    block->at += width;
    if (UNLIKELY(block->at > block->end)) fail_bits(block, "a block ends too soon");
    return bits;
}

// The top bit of each chunk says that another follows.
static ALWAYS_INLINE uint64_t read_chunks(BitBlock *block, uint64_t width) {
    const uint64_t more = UINT64_C(1) << (width - 1);
    uint64_t chunk = read_bits(block, width), number = chunk & (more - 1);
    for (uint64_t shift = width - 1; chunk & more; shift += width - 1) {
        if (UNLIKELY(shift >= 64)) fail_bits(block, "a number is too long");
        chunk = read_bits(block, width);
        number |= (chunk & (more - 1)) << shift;
    }
    return number;
}

uint64_t read_length(BitBlock *bits) { return read_chunks(bits, 6); }

static ALWAYS_INLINE uint64_t read_field(BitBlock *block, Field field) {
    static const char letters[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._";
    switch (field.encoding) {
    case AS_FIXED: return read_bits(block, field.number);
    case AS_CHUNKS: return read_chunks(block, field.number);
    case AS_LETTER: return (uint8_t)letters[read_bits(block, 6)];
    default: return field.number;
    }
}

// Of things that take at least this many bits each.
static ALWAYS_INLINE uint32_t read_count(BitBlock *block, uint64_t least_bits) {
    const uint64_t count = read_chunks(block, 6);
    if (UNLIKELY(count > INT32_MAX || count * least_bits > block->end - block->at))
        fail_bits(block, "a block ends too soon");
    return (uint32_t)count;
}

static void align_to_word(BitBlock *block) { (void)read_bits(block, (0 - block->at) % 32); }

static Field read_definition_field(BitBlock *block) {
    if (read_bits(block, 1)) return (Field){AS_LITERAL, read_chunks(block, 8)};
    const uint64_t encoding = read_bits(block, 3);
    if (encoding == AS_LITERAL || encoding > AS_BLOB) fail_bits(block, "an abbreviation has an unknown encoding");
    if (encoding != AS_FIXED && encoding != AS_CHUNKS) return (Field){(Encoding)encoding, 0};
    const uint64_t width = read_chunks(block, 5);
    if (width > WIDEST_FIELD || (encoding == AS_CHUNKS && width == 1))
        fail_bits(block, "an abbreviation has a wrong width");
    return width ? (Field){(Encoding)encoding, width} : (Field){AS_LITERAL, 0};
}

static void define_abbreviation(BitBlock *block, Abbreviations *list) {
    Arena *arena = block->stream->arena;
    const uint64_t count = read_chunks(block, 5);
    if (count > LONGEST_ABBREVIATION) fail_bits(block, "an abbreviation is too long");
    Abbreviation *made = arena_allocate_zeroed(arena, sizeof *made + (size_t)count * sizeof(Field));
    for (uint32_t i = 0; i < count; i++) {
        const Field field = read_definition_field(block);
        const bool is_ending = field.encoding == AS_ARRAY || field.encoding == AS_BLOB;
        if (made->ending ? is_ending || field.encoding == AS_LITERAL
                         : is_ending && i + 1 + (field.encoding == AS_ARRAY) != count)
            fail_bits(block, "an abbreviation is malformed");
        if (is_ending) made->ending = field.encoding;
        made->fields[made->scalar_count] = field;
        made->scalar_count += !made->ending;
    }
    if (!made->scalar_count) fail_bits(block, "an abbreviation has no code");
    ARRAY_PUSH(arena, *list, made);
}

static NEVER_INLINE Span read_blob(BitBlock *block) {
    const uint32_t size = read_count(block, 8);
    align_to_word(block);
    const Span blob = {(const char *)block->stream->bytes + block->at / 8, size};
    if (size * UINT64_C(8) > block->end - block->at) fail_bits(block, "a block ends too soon");
    block->at += size * UINT64_C(8);
    align_to_word(block);
    return blob;
}

// The code is the first field. The cursor is copied so that it can stay in registers.
static ALWAYS_INLINE void read_record(BitBlock *outer, uint64_t id, Record *record) {
    BitBlock block = {.stream = outer->stream, .at = outer->at, .end = outer->end};
    Stream *stream = block.stream;
    uint64_t *next = stream->fields.items;
    Field element = {AS_CHUNKS, 6};
    Encoding ending = AS_ARRAY;
    if (id == SPELLED_OUT) {
        *next++ = read_chunks(&block, 6);
    } else {
        if (UNLIKELY(id - FIRST_ABBREVIATION >= outer->abbreviations.count))
            fail_bits(outer, "an abbreviation is not defined");
        const Abbreviation *abbreviation = outer->abbreviations.items[id - FIRST_ABBREVIATION];
        const Field *field = abbreviation->fields, *end = field + abbreviation->scalar_count;
        for (; field < end; field++) *next++ = read_field(&block, *field);
        ending = abbreviation->ending;
        if (ending == AS_ARRAY) element = *field;
    }
    if (ending == AS_ARRAY) {
        const uint32_t count = read_count(&block, 1);
        stream->fields.count = (uint32_t)(next - stream->fields.items);
        ARRAY_RESERVE(stream->arena, stream->fields, count);
        next = stream->fields.items + stream->fields.count;
        const uint64_t *end = next + count;
        while (next < end && element.encoding == AS_CHUNKS && element.number == 6) *next++ = read_chunks(&block, 6);
        while (next < end) *next++ = read_field(&block, element);
    }
    outer->at = block.at;
    record->blob = ending == AS_BLOB ? read_blob(outer) : (Span){"", 0};
    record->code = *stream->fields.items < UINT32_MAX ? (uint32_t)*stream->fields.items : UINT32_MAX;
    record->next = stream->fields.items + 1;
    record->end = next;
}

static NEVER_INLINE BitBlock step_over_block(BitBlock *outer) {
    BitBlock inner = {.stream = outer->stream, .kind = read_chunks(outer, 8)};
    const uint64_t width = read_chunks(outer, 4);
    align_to_word(outer);
    const uint64_t bits = read_bits(outer, 32) * 32;
    if (width < 2 || width > WIDEST_FIELD) fail_bits(outer, "a block has a wrong width");
    if (bits > outer->end - outer->at) fail_bits(outer, "it ends in the middle of a block");
    inner.id_width = (uint32_t)width;
    inner.at = outer->at;
    inner.end = outer->at += bits;
    if (inner.kind < KNOWN_BLOCKS) inner.abbreviations = outer->stream->standard[inner.kind];
    inner.abbreviations.capacity = inner.abbreviations.count; // it copies them before it adds one
    return inner;
}

static NEVER_INLINE void read_block_info(BitBlock block) {
    enum { CHOOSE_BLOCK = 1 };
    Abbreviations ignored = {0}, *list = &ignored;
    for (uint64_t id; (id = read_bits(&block, block.id_width)) != END_OF_BLOCK;) {
        Record record = {.position = (Position)(block.at / 8), .errors = block.stream->arena->errors};
        if (id == ENTER_BLOCK) {
            (void)step_over_block(&block);
        } else if (id == DEFINE_ABBREVIATION) {
            define_abbreviation(&block, list);
            if (list->count > LONGEST_ABBREVIATION) fail_bits(&block, "a block has too many abbreviations");
        } else {
            read_record(&block, id, &record);
            const uint64_t kind = record.code == CHOOSE_BLOCK ? take_field(&record) : 0;
            ignored.count = 0;
            if (record.code == CHOOSE_BLOCK) list = kind < KNOWN_BLOCKS ? &block.stream->standard[kind] : &ignored;
        }
    }
}

Found read_next(BitBlock *block, Record *record, BitBlock *inner) {
    for (;;) {
        record->position = (Position)(block->at / 8);
        const uint64_t id = read_bits(block, block->id_width);
        if (LIKELY(id >= SPELLED_OUT)) {
            record->errors = block->stream->arena->errors;
            read_record(block, id, record);
            return FOUND_RECORD;
        }
        if (id == END_OF_BLOCK) return FOUND_END;
        if (id == DEFINE_ABBREVIATION) {
            define_abbreviation(block, &block->abbreviations);
            continue;
        }
        *inner = step_over_block(block);
        if (inner->kind != BLOCK_INFO) return FOUND_BLOCK;
        read_block_info(*inner);
    }
}

bool next_record(BitBlock *block, Record *record) {
    BitBlock inner;
    Found found = FOUND_BLOCK;
    while (found == FOUND_BLOCK) found = read_next(block, record, &inner);
    return found == FOUND_RECORD;
}

static bool is_bare(const char *bytes) { return !memcmp(bytes, "BC\xC0\xDE", 4); }
static bool is_wrapped(const char *bytes) { return !memcmp(bytes, "\xDE\xC0\x17\x0B", 4); }
bool is_bitcode(Source source) { return source.size >= 4 && (is_bare(source.text) || is_wrapped(source.text)); }

BitBlock open_stream(Stream *stream, Source source, Arena *arena) {
    enum { MAGIC_BITS = 32, OFFSET_BIT = 64, SIZE_BIT = 96 };
    *stream = (Stream){.bytes = (const uint8_t *)source.text, .arena = arena};
    ARRAY_RESERVE(arena, stream->fields, 4U * LONGEST_ABBREVIATION);
    uint64_t start = 0, size = source.size;
    if (is_wrapped(source.text)) {
        start = (uint32_t)peek_bits(stream->bytes, OFFSET_BIT);
        size = (uint32_t)peek_bits(stream->bytes, SIZE_BIT);
        if (start < WRAPPER_BYTES || start % 4 || size < 4 || start + size > source.size ||
            !is_bare(source.text + start))
            fail_at(arena->errors, 0, "its wrapper holds none");
    }
    return (BitBlock){.stream = stream, .at = start * 8 + MAGIC_BITS, .end = (start + size) * 8, .id_width = 2};
}

Span take_chars(Record *record, uint64_t count, Arena *arena) {
    if (count > fields_left(record)) fail_record(record, "a record is too short");
    char *chars = ARENA_NEW(arena, char, count + 1);
    for (uint32_t i = 0; i < count; i++) chars[i] = (char)*record->next++;
    chars[count] = '\0';
    return (Span){chars, (uint32_t)count};
}

Record keep_record(const Record *record, Arena *arena) {
    Record kept = *record;
    kept.next = arena_copy(arena, record->next, fields_left(record) * sizeof *record->next);
    kept.end = kept.next + fields_left(record);
    return kept;
}
