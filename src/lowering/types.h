// LLVM's structs, arrays and function types, and the sizes and alignments of all types.
#pragma once

#include "base/text.h"
#include "ir/llvm_type.h"
#include "ir/module.h"

enum { MAX_NESTING = 256, MAX_AGGREGATE_PARTS = 1024, MAX_VECTOR_BITS = MAX_LANES * 64 };
#define MAX_OBJECT_BYTES (UINT64_C(1) << 40)

typedef enum {
    COMPOSITE_STRUCT,
    COMPOSITE_ARRAY,
    COMPOSITE_FUNCTION,
    COMPOSITE_UNDEFINED, // a name whose definition has not been seen
    COMPOSITE_OPAQUE,
    COMPOSITE_SYNTAX,      // label and metadata
    COMPOSITE_UNSUPPORTED, // may be mentioned, but has no values
    COMPOSITE_TOO_LARGE,   // likewise
} CompositeKind;

// One of the scalars and vectors that an aggregate's value consists of.
typedef struct {
    LlvmType type;
    uint32_t offset;
} TypePart;

typedef struct {
    CompositeKind kind;
    bool is_packed, is_variadic;
    const char *name;       // as the text spells it; null for a literal struct, array or function
    uint64_t count;         // of fields, elements or parameters
    LlvmType element;       // of an array; a function's result
    const LlvmType *fields; // or parameters

    // Filled in by type_layout.
    uint32_t alignment; // 0 before that
    uint32_t height;
    uint32_t part_count; // stops growing past MAX_AGGREGATE_PARTS
    HeldArrays arrays;
    uint64_t size;
    const uint64_t *offsets;
    const TypePart *parts; // filled in by type_parts
} Composite;

typedef struct {
    Arena *arena;
    DataLayout layout;
    Interner keys; // a key's number is its composite's index
    ARRAY(Composite *) composites;
} TypeTable;

static inline Composite *composite_of(const TypeTable *table, LlvmType type) {
    return table->composites.items[held_type(type)];
}

static inline bool is_composite_kind(const TypeTable *table, LlvmType type, CompositeKind kind) {
    return is_composite(type) && composite_of(table, type)->kind == kind;
}

// Finds or adds the struct, array or function that `shape` describes, copying its fields.
LlvmType literal_type(TypeTable *table, const Composite *shape, Arena *scratch);

// Finds the type with this spelling, or adds it with this kind.
LlvmType named_type(TypeTable *table, CompositeKind kind, const char *name, size_t length);

typedef struct {
    uint64_t size; // the distance between array elements
    uint32_t alignment;
} TypeLayout;

void note_array(HeldArrays *arrays, uint64_t size, bool is_of_bytes);

// These fail at `position` if the type has no size, or no values.
TypeLayout type_layout(const TypeTable *table, LlvmType type, Position position);
const Composite *type_parts(const TypeTable *table, LlvmType aggregate, Position position);

// LLVM's spelling, for messages; long ones are cut short.
const char *type_spelling(const TypeTable *table, LlvmType type);
