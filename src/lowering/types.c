// Interns composite types, lays them out in memory, and spells types for messages.
#include "lowering/types.h"

#include <inttypes.h>

enum { LONGEST_SPELLING = 120 };

static LlvmType add_composite(TypeTable *table, Composite composite) {
    Composite *copy = ARENA_NEW(table->arena, Composite, 1);
    *copy = composite;
    ARRAY_PUSH(table->arena, table->composites, copy);
    return tagged_type(TAG_COMPOSITE, table->composites.count - 1);
}

LlvmType literal_type(TypeTable *table, const Composite *shape, Arena *scratch) {
    // The leading zero keeps these keys apart from names.
    const uint32_t header[] = {0, (uint32_t)shape->kind << 2 | (uint32_t)shape->is_packed << 1 | shape->is_variadic,
                               shape->element, (uint32_t)shape->count, (uint32_t)(shape->count >> 32)};
    const size_t field_bytes = shape->kind == COMPOSITE_ARRAY ? 0 : (size_t)shape->count * sizeof(LlvmType);
    char *key = arena_allocate(scratch, sizeof header + field_bytes);
    memcpy(key, header, sizeof header);
    if (field_bytes) memcpy(key + sizeof header, shape->fields, field_bytes);
    const uint32_t index = intern(&table->keys, table->arena, key, sizeof header + field_bytes);
    if (index < table->composites.count) return tagged_type(TAG_COMPOSITE, index);
    Composite composite = *shape;
    composite.fields = (const LlvmType *)interned(&table->keys, index)->bytes + COUNT_OF(header);
    return add_composite(table, composite);
}

LlvmType named_type(TypeTable *table, CompositeKind kind, const char *name, size_t length) {
    const uint32_t index = intern(&table->keys, table->arena, name, length);
    if (index < table->composites.count) return tagged_type(TAG_COMPOSITE, index);
    return add_composite(table, (Composite){.kind = kind, .name = interned(&table->keys, index)->bytes});
}

static TypeLayout simple_layout(const DataLayout *layout, LlvmType type) {
    const uint32_t bytes = type_bytes(held_type(type));
    uint32_t alignment = next_power_of_two(bytes);
    if (is_vector(type)) {
        // LLVM's data layouts lower the alignment of 128-bit vectors alone.
        if (type_bits(held_type(type)) == 128 && layout->largest_vector_alignment)
            alignment = min_u32(alignment, layout->largest_vector_alignment);
    } else if (bytes > 8 && type_tag(type) == TAG_PLAIN) {
        alignment = layout->wide_integer_alignment;
    } else if (bytes == 8 && (is_float(type) ? layout->packs_double : layout->packs_i64)) {
        alignment = 4;
    }
    return (TypeLayout){align_up(bytes, alignment), alignment};
}

static _Noreturn void fail_unsized(const TypeTable *table, LlvmType type, Position position) {
    Errors *errors = table->arena->errors;
    const char *name = type_spelling(table, type);
    if (is_composite_kind(table, type, COMPOSITE_UNSUPPORTED))
        fail(errors, ERROR_UNSUPPORTED, position, "values of type '%s' are not supported", name);
    if (is_composite_kind(table, type, COMPOSITE_TOO_LARGE))
        fail(errors, ERROR_LIMIT, position,
             "type '%s' is past the limits of %d bits in an integer, and %d lanes and %d KiB in a vector", name,
             MAX_INTEGER_BITS, MAX_LANES, MAX_VECTOR_BITS / 8 >> 10);
    if (is_composite_kind(table, type, COMPOSITE_UNDEFINED))
        fail(errors, ERROR_INVALID, position, "use of undefined type '%s'", name);
    fail(errors, ERROR_INVALID, position, "type '%s' has no size", name);
}

void note_array(HeldArrays *arrays, uint64_t size, bool is_of_bytes) {
    const uint32_t bytes = size < UINT32_MAX ? (uint32_t)size : UINT32_MAX;
    arrays->exist = true;
    arrays->largest = max_u32(arrays->largest, bytes);
    if (is_of_bytes) arrays->largest_of_bytes = max_u32(arrays->largest_of_bytes, bytes);
}

// Adds what `repeats` members of this type contribute to their aggregate, but for its size.
static TypeLayout add_member(const TypeTable *table, Composite *sum, LlvmType type, uint64_t repeats,
                             Position position) {
    const TypeLayout layout = type_layout(table, type, position);
    uint64_t parts = repeats > MAX_AGGREGATE_PARTS ? MAX_AGGREGATE_PARTS + 1 : repeats;
    if (is_composite(type)) {
        const Composite *member = composite_of(table, type);
        parts *= member->part_count;
        sum->height = max_u32(sum->height, member->height + 1);
        sum->arrays.exist |= member->arrays.exist;
        sum->arrays.largest = max_u32(sum->arrays.largest, member->arrays.largest);
        sum->arrays.largest_of_bytes = max_u32(sum->arrays.largest_of_bytes, member->arrays.largest_of_bytes);
    }
    sum->part_count = min_u32(sum->part_count + (uint32_t)parts, MAX_AGGREGATE_PARTS + 1);
    sum->alignment = max_u32(sum->alignment, sum->is_packed ? 1 : layout.alignment);
    return layout;
}

// Its members are laid out already, unless it lies too deep.
__attribute__((noinline)) static void lay_out(const TypeTable *table, LlvmType type, Position position,
                                              uint32_t depth) {
    Errors *errors = table->arena->errors;
    Composite sum = *composite_of(table, type);
    if (sum.kind > COMPOSITE_ARRAY) fail_unsized(table, type, position);
    sum.alignment = 1;
    if (depth > MAX_NESTING) {
        sum.height = depth;
    } else if (sum.kind == COMPOSITE_ARRAY) {
        const uint64_t stride = add_member(table, &sum, sum.element, sum.count, position).size;
        sum.size = stride && sum.count > MAX_OBJECT_BYTES / stride ? UINT64_MAX : stride * sum.count;
        note_array(&sum.arrays, sum.size, sum.element == TYPE_I8);
    } else {
        uint64_t *offsets = ARENA_NEW(table->arena, uint64_t, sum.count);
        for (uint32_t i = 0; i < sum.count && sum.size <= MAX_OBJECT_BYTES; i++) {
            const TypeLayout field = add_member(table, &sum, sum.fields[i], 1, position);
            offsets[i] = sum.is_packed ? sum.size : align_up(sum.size, field.alignment);
            sum.size = offsets[i] + field.size;
        }
        sum.offsets = offsets;
        sum.size = align_up(sum.size, sum.alignment);
    }
    if (sum.height > MAX_NESTING)
        fail(errors, ERROR_LIMIT, position, "type '%s' contains itself, or nests past the limit of %d levels",
             type_spelling(table, type), MAX_NESTING);
    if (sum.size > MAX_OBJECT_BYTES)
        fail(errors, ERROR_LIMIT, position, "type '%s' is past the limit of 1 TiB", type_spelling(table, type));
    *composite_of(table, type) = sum;
}

// Only this recurses, since its frame is small.
static void lay_out_from_within(const TypeTable *table, LlvmType type, Position position, uint32_t depth) {
    if (!is_composite(type) || composite_of(table, type)->alignment) return;
    const Composite *composite = composite_of(table, type);
    if (composite->kind == COMPOSITE_ARRAY && depth <= MAX_NESTING)
        lay_out_from_within(table, composite->element, position, depth + 1);
    for (uint32_t i = 0; composite->kind == COMPOSITE_STRUCT && depth <= MAX_NESTING && i < composite->count; i++)
        lay_out_from_within(table, composite->fields[i], position, depth + 1);
    lay_out(table, type, position, depth);
}

TypeLayout type_layout(const TypeTable *table, LlvmType type, Position position) {
    if (type == TYPE_VOID) fail_unsized(table, type, position);
    if (!is_composite(type)) return simple_layout(&table->layout, type);
    const Composite *composite = composite_of(table, type);
    if (!composite->alignment) lay_out_from_within(table, type, position, 0);
    return (TypeLayout){composite->size, composite->alignment};
}

static TypePart *list_parts(const TypeTable *table, LlvmType type, uint32_t offset, TypePart *next) {
    if (!is_composite(type)) {
        *next = (TypePart){type, offset};
        return next + 1;
    }
    const Composite *composite = composite_of(table, type);
    for (uint32_t i = 0; composite->part_count && i < composite->count; i++) {
        if (composite->kind == COMPOSITE_STRUCT)
            next = list_parts(table, composite->fields[i], offset + (uint32_t)composite->offsets[i], next);
        else
            next = list_parts(table, composite->element, offset + (uint32_t)(composite->size / composite->count) * i,
                              next);
    }
    return next;
}

const Composite *type_parts(const TypeTable *table, LlvmType aggregate, Position position) {
    Composite *composite = composite_of(table, aggregate);
    if (composite->parts) return composite;
    (void)type_layout(table, aggregate, position);
    if (composite->part_count > MAX_AGGREGATE_PARTS)
        fail(table->arena->errors, ERROR_LIMIT, position, "a value of type '%s' is past the limit of %d fields",
             type_spelling(table, aggregate), MAX_AGGREGATE_PARTS);
    TypePart *parts = ARENA_NEW(table->arena, TypePart, composite->part_count);
    (void)list_parts(table, aggregate, 0, parts);
    composite->parts = parts;
    return composite;
}

static void spell_scalar(Text *text, LlvmType type) {
    static const char *const names[] = {[TAG_POINTER] = "ptr",
                                        [TAG_HALF] = "half",
                                        [TAG_BFLOAT] = "bfloat",
                                        [TAG_LONG_FLOAT] = "fp128",
                                        [TAG_FLOAT_PAIR] = "ppc_fp128"};
    if (type == TYPE_VOID)
        text_add(text, "void");
    else if (has_float_lanes(type))
        text_add(text, type == TYPE_F32 ? "float" : "double");
    else if (has_integer_lanes(type))
        text_format(text, "i%" PRIu32, lane_bits(type));
    else
        text_add(text, lane_bits(type) == 80 ? "x86_fp80" : names[type_tag(type)]);
}

static void spell(const TypeTable *table, Text *text, LlvmType type);

static void spell_fields(const TypeTable *table, Text *text, const Composite *composite) {
    for (uint32_t i = 0; i < composite->count && text->chars.count <= LONGEST_SPELLING; i++) {
        if (i) text_add(text, ", ");
        spell(table, text, composite->fields[i]);
    }
    if (composite->is_variadic) text_add(text, composite->count ? ", ..." : "...");
}

static void spell(const TypeTable *table, Text *text, LlvmType type) {
    const Composite *composite = is_composite(type) ? composite_of(table, type) : NULL;
    if (text->chars.count > LONGEST_SPELLING) {
        text_add(text, "...");
    } else if (!composite) {
        if (is_vector(type)) text_format(text, "<%" PRIu32 " x ", lane_count(held_type(type)));
        spell_scalar(text, is_vector(type) ? llvm_lane(type) : type);
        if (is_vector(type)) text_add(text, ">");
    } else if (composite->name) {
        text_add(text, composite->name);
    } else if (composite->kind == COMPOSITE_ARRAY) {
        text_format(text, "[%" PRIu64 " x ", composite->count);
        spell(table, text, composite->element);
        text_add(text, "]");
    } else if (composite->kind == COMPOSITE_STRUCT) {
        text_add(text, composite->is_packed ? "<{ " : "{ ");
        spell_fields(table, text, composite);
        text_add(text, composite->is_packed ? " }>" : " }");
    } else {
        spell(table, text, composite->element);
        text_add(text, " (");
        spell_fields(table, text, composite);
        text_add(text, ")");
    }
}

const char *type_spelling(const TypeTable *table, LlvmType type) {
    Text text = {.arena = table->arena};
    spell(table, &text, type);
    return text.chars.items;
}
