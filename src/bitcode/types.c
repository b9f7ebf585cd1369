// Reads the table of types. Every typed pointer becomes `ptr`. Only a named struct may be used before its record.
#include "bitcode/decoder.h"

#include <inttypes.h>

typedef enum {
    CODE_TYPE_COUNT = 1,
    CODE_VOID,
    CODE_FLOAT,
    CODE_DOUBLE,
    CODE_LABEL,
    CODE_OPAQUE,
    CODE_INTEGER,
    CODE_TYPED_POINTER,
    CODE_HALF = 10,
    CODE_ARRAY,
    CODE_VECTOR,
    CODE_X86_FP80,
    CODE_FP128,
    CODE_PPC_FP128,
    CODE_METADATA,
    CODE_X86_MMX,
    CODE_LITERAL_STRUCT,
    CODE_NAME,
    CODE_NAMED_STRUCT,
    CODE_FUNCTION,
    CODE_TOKEN,
    CODE_BFLOAT,
    CODE_X86_AMX,
    CODE_POINTER,
    CODE_TARGET_TYPE
} TypeCode;

// The struct that has, or will have, this number.
static LlvmType numbered_struct(Decoder *d, uint64_t number) {
    Text key = {.arena = d->scratch};
    text_format(&key, "%%%" PRIu64, number);
    return named_type(&d->l.types, COMPOSITE_UNDEFINED, key.chars.items, key.chars.count);
}

static LlvmType take_member(Decoder *d, Record *record, bool may_be_void) {
    const uint64_t number = take_field(record);
    const LlvmType type = number < d->types.count ? d->types.items[number] : numbered_struct(d, number);
    if (type == TYPE_VOID && !may_be_void) fail_record(record, "a member is void");
    return type;
}

static Composite take_members(Decoder *d, Record *record, Composite shape, Arena *arena) {
    shape.count = fields_left(record);
    LlvmType *fields = ARENA_NEW(arena, LlvmType, shape.count);
    for (uint32_t i = 0; i < shape.count; i++) fields[i] = take_member(d, record, false);
    shape.fields = fields;
    return shape;
}

// One that has no values.
#define SPELLED_TYPE(d, kind, ...)                                                                                     \
    (text_format(&spelling, __VA_ARGS__), named_type(&(d)->l.types, kind, spelling.chars.items, spelling.chars.count))

static LlvmType decode_vector(Decoder *d, Record *record) {
    Text spelling = {.arena = d->scratch};
    const uint64_t lanes = take_field(record);
    const LlvmType lane = take_member(d, record, false);
    const bool is_scalable = take_optional(record);
    const bool is_too_large = lanes > MAX_LANES || is_composite_kind(&d->l.types, lane, COMPOSITE_TOO_LARGE) ||
                              (!is_composite(lane) && lanes * lane_bits(lane) > MAX_VECTOR_BITS);
    const bool is_unsupported = is_scalable || is_composite_kind(&d->l.types, lane, COMPOSITE_UNSUPPORTED);
    if (is_unsupported || is_too_large)
        return SPELLED_TYPE(d, is_unsupported ? COMPOSITE_UNSUPPORTED : COMPOSITE_TOO_LARGE, "<%s%" PRIu64 " x %.40s>",
                            is_scalable ? "vscale x " : "", lanes, SPELL(&d->l, lane));
    if (!lanes || is_composite(lane) || is_vector(lane))
        fail_record(record, "a vector has no lanes of numbers or pointers");
    return llvm_vector(lane, (uint32_t)lanes);
}

static LlvmType decode_named_struct(Decoder *d, Record *record, Span name) {
    const LlvmType type = numbered_struct(d, d->types.count);
    Composite shape = {.kind = COMPOSITE_OPAQUE, .name = composite_of(&d->l.types, type)->name};
    if (name.length) {
        char *spelling = ARENA_NEW(d->arena, char, name.length + 2);
        spelling[0] = '%';
        memcpy(spelling + 1, name.chars, name.length + 1);
        shape.name = spelling;
    }
    if (record->code == CODE_NAMED_STRUCT) {
        shape.kind = COMPOSITE_STRUCT;
        shape.is_packed = take_field(record);
        shape = take_members(d, record, shape, d->arena);
    }
    *composite_of(&d->l.types, type) = shape;
    return type;
}

static LlvmType decode_literal(Decoder *d, Record *record) {
    const uint64_t first = take_field(record);
    Composite shape = {.kind = COMPOSITE_STRUCT, .is_packed = first};
    if (record->code == CODE_ARRAY)
        shape = (Composite){.kind = COMPOSITE_ARRAY, .count = first, .element = take_member(d, record, false)};
    if (record->code == CODE_FUNCTION)
        shape = (Composite){.kind = COMPOSITE_FUNCTION, .is_variadic = first, .element = take_member(d, record, true)};
    if (record->code != CODE_ARRAY) shape = take_members(d, record, shape, d->scratch);
    return literal_type(&d->l.types, &shape, d->scratch);
}

static LlvmType decode_type(Decoder *d, Record *record, Span name) {
    Text spelling = {.arena = d->scratch};
    switch (record->code) {
    case CODE_VOID: return TYPE_VOID;
    case CODE_FLOAT: return TYPE_F32;
    case CODE_DOUBLE: return TYPE_F64;
    case CODE_HALF: return tagged_type(TAG_HALF, TYPE_I16);
    case CODE_BFLOAT: return tagged_type(TAG_BFLOAT, TYPE_I16);
    case CODE_X86_FP80: return tagged_type(TAG_LONG_FLOAT, integer_type(80));
    case CODE_FP128: return tagged_type(TAG_LONG_FLOAT, integer_type(128));
    case CODE_PPC_FP128: return tagged_type(TAG_FLOAT_PAIR, integer_type(128));
    case CODE_LABEL: return d->l.label;
    case CODE_TOKEN: return d->l.token;
    case CODE_METADATA: return d->metadata_type;
    case CODE_X86_MMX: return SPELLED_TYPE(d, COMPOSITE_UNSUPPORTED, "x86_mmx");
    case CODE_X86_AMX: return SPELLED_TYPE(d, COMPOSITE_UNSUPPORTED, "x86_amx");
    case CODE_TARGET_TYPE: return SPELLED_TYPE(d, COMPOSITE_UNSUPPORTED, "target(\"%s\")", name.chars);
    case CODE_INTEGER: {
        const uint64_t bits = take_field(record);
        if (!bits) fail_record(record, "an integer has no bits");
        return bits <= MAX_INTEGER_BITS ? integer_type((uint32_t)bits)
                                        : SPELLED_TYPE(d, COMPOSITE_TOO_LARGE, "i%" PRIu64, bits);
    }
    case CODE_TYPED_POINTER:
    case CODE_POINTER: {
        if (record->code == CODE_TYPED_POINTER) (void)take_field(record);
        const uint64_t space = take_optional(record);
        return space ? SPELLED_TYPE(d, COMPOSITE_UNSUPPORTED, "ptr addrspace(%" PRIu64 ")", space) : d->l.pointer;
    }
    case CODE_VECTOR: return decode_vector(d, record);
    case CODE_ARRAY:
    case CODE_LITERAL_STRUCT:
    case CODE_FUNCTION: return decode_literal(d, record);
    case CODE_OPAQUE:
    case CODE_NAMED_STRUCT: return decode_named_struct(d, record, name);
    default: fail_record(record, "a type is of no known kind");
    }
}

void decode_types(Decoder *d, BitBlock block) {
    Span name = {"", 0};
    for (Record record; next_record(&block, &record);) {
        if (record.code == CODE_TYPE_COUNT) continue;
        if (record.code == CODE_NAME) {
            name = take_chars(&record, fields_left(&record), d->scratch);
            continue;
        }
        const LlvmType type = decode_type(d, &record, name);
        ARRAY_PUSH(d->arena, d->types, type);
        name = (Span){"", 0};
    }
    arena_reset(d->scratch);
}

const Composite *function_type_of(const Decoder *d, const Record *record, LlvmType type) {
    if (!is_composite_kind(&d->l.types, type, COMPOSITE_FUNCTION))
        fail_record(record, "a function has the type of something else");
    return composite_of(&d->l.types, type);
}
