// A compiled module before it has a file format: sections of bytes, relocations, and where each symbol lies.
// The ELF writer and the JIT both start from it.
#pragma once

#include "machine/code.h"
#include "output/linking.h"

#include <endian.h>

typedef uint32_t SectionId; // 0 is none
enum { NO_SECTION = 0 };

enum { MAX_SECTION_BYTES = 1 << 30 }; // but for sections of zeros

typedef struct {
    SectionId section;
    uint64_t offset;
} Location;

typedef struct {
    uint32_t offset;
    FixupKind kind;
    SymbolId symbol; // or NO_SYMBOL, and then `location`
    Location location;
    int64_t addend;
} Relocation;

typedef struct {
    uint32_t offset, size;
    const uint8_t *bytes;
} Overlay;

typedef enum {
    SECTION_BYTES,
    SECTION_ZEROS, // takes no room in a file
    SECTION_NOTE,
    SECTION_FIRST_CONSTRUCTORS, // these three hold the addresses of functions
    SECTION_CONSTRUCTORS,
    SECTION_DESTRUCTORS,
    SECTION_EXCEPTION_INDEX, // these two are ARM's
    SECTION_ATTRIBUTES,
    SECTION_LIBRARIES,
    SECTION_LINKER_OPTIONS,
    SECTION_ADDRESS_TABLE,
    SECTION_KIND_COUNT
} SectionKind;

typedef enum {
    IS_LOADED = 1 << 0,
    IS_WRITABLE = 1 << 1,
    IS_CODE = 1 << 2,
    IS_PER_THREAD = 1 << 3,
    IS_ORDERED = 1 << 4,  // it is kept and placed as `ordered_by` is
    IS_RETAINED = 1 << 5, // the linker keeps it even if nothing refers to it
    IS_STRINGS = 1 << 6,  // of which the linker may merge equal ones
    IS_EXCLUDED = 1 << 7, // from the linker's output
} SectionFlag;

// It holds `bytes`, then a tail that is zero but for the overlays. So a variable's zeros are never stored.
typedef struct {
    const char *name;
    const char *comdat; // or null
    SectionKind kind;
    uint32_t flags; // SectionFlag
    uint32_t alignment;
    SectionId ordered_by;                       // with IS_ORDERED
    SymbolId associate;                         // for a variable's own such section: what lies in `ordered_by`
    SectionId namesake;                         // an earlier section with this name and comdat, but other flags
    SectionId exception_index, exception_table; // of ARM's code, once they are needed
    ByteArray bytes;
    uint64_t tail_size;
    ARRAY(Overlay) overlays;
    ARRAY(Relocation) relocations;
} Section;

// What assembly says that a symbol is.
typedef enum {
    STATED_UNTYPED,
    STATED_FUNCTION,
    STATED_OBJECT,
    STATED_THREAD_LOCAL,
    STATED_INDIRECT_FUNCTION,
    STATED_TYPE_COUNT
} StatedType;

typedef struct {
    Location location; // without a section, assembly has set it to a number
    Location code;     // of a function, whose symbol may name a descriptor
    uint64_t size;
    uint32_t local_entry_offset;
    bool is_used;               // by a relocation
    uint8_t type;               // StatedType
    const char *versioned_name; // that the linker sees instead, or null
} Definition;

typedef struct {
    const char *name;
    Location location;
} MappingSymbol;

typedef struct {
    Location code, description; // the second is in .eh_frame or .ARM.extab
} UnwindEntry;

// A function that has debug information.
typedef struct {
    SymbolId symbol;
    Location start;
    uint32_t size, line_count;
    const LineMark *lines;
} SourceMap;

typedef struct {
    Module *module;
    const Target *target;
    const Encoding *encoding;
    const Linking *linking;
    Arena *arena;
    ARRAY(Section) sections;
    Interner section_keys;         // names and comdats
    IndexArray latest_sections;    // by the number of the key
    Interner retained_code;        // names of sections, once they are needed
    IndexArray variables;          // the defined ones, in the order of the text
    ARRAY(Definition) definitions; // by SymbolId; see object_definition
    Interner pooled;               // the constants that code loads, in the order that they lie in `constants`
    IndexArray constant_offsets;   // by their numbers there
    ARRAY(MappingSymbol) mapping_symbols;
    ARRAY(UnwindEntry) unwind_entries; // only for the JIT, which makes its own index
    ARRAY(SourceMap) source_maps;
    Interner personalities;                  // their cells, or NO_SYMBOL
    IndexArray common_entries;               // by their numbers there: offsets in .eh_frame
    SectionId text, constants, unwind_table; // the last two once they are needed
} Object;

// Where a function's code and tables have been put.
typedef struct {
    Location start;
    SectionId jump_table_section, handler_section; // the second only beside .eh_frame
} FunctionExtent;

// The object's own `module` is a fork of this one.
Object *object_create(const Module *module, const Target *target, Arena *arena);

FunctionExtent object_add_function(Object *object, const FunctionCode *code);

// The room for a function's type hash, which ends it. It is as much as keeps the function aligned.
static inline uint32_t type_hash_room(const Symbol *function, uint32_t alignment) {
    return function->has_type_hash ? max_u32(alignment, sizeof function->type_hash) : 0;
}

// Once all functions are added: lays out the variables, aliases and constructors.
void object_add_data(Object *object);

// Finds or adds the section. Those of one name are apart if their flags differ. Pointers to sections go stale when one
// is added.
SectionId object_section(Object *object, const char *name, const char *comdat, SectionKind kind, uint32_t flags);

// The latest section of this name that is in no comdat, or NO_SECTION.
SectionId object_find_section(const Object *object, const char *name);

// Adds a section that object_section never finds. The name must outlive the object.
SectionId object_new_section(Object *object, const char *name, const char *comdat, SectionKind kind, uint32_t flags);

// The section called `base`; or one that is named after the symbol too, if it is in a comdat or that is asked for.
SectionId object_section_for(Object *object, const char *base, const Symbol *symbol, SectionKind kind, uint32_t flags);

typedef struct {
    const char *name;
    SectionKind kind;
    uint32_t flags;
} SpecialSection;

// What linkers and assemblers expect of a section with this name.
SpecialSection special_section(const char *name);

// The section that is to hold a defined function or variable. Ask once for each.
SectionId object_home_of(Object *object, const Symbol *symbol);
SectionId object_initializer_section(Object *object, const Initializer *initializer);
SectionId object_descriptor_section(Object *object);

static inline Section *section_at(const Object *object, SectionId id) { return &object->sections.items[id]; }
static inline uint64_t section_size(const Section *section) { return section->bytes.count + section->tail_size; }
static inline uint8_t *bytes_at(const Object *object, Location location) {
    return section_at(object, location.section)->bytes.items + location.offset;
}

// Appends `size` zero bytes at a multiple of `alignment`, for `bytes_at` to fill. Only before object_add_data.
Location object_reserve(Object *object, SectionId id, uint64_t size, uint32_t alignment);

// Appends them to the tail instead, for `object_overlay` to fill with bytes that outlive the object.
Location object_reserve_tail(Object *object, SectionId id, uint64_t size, uint32_t alignment);
void object_overlay(Object *object, Location at, const uint8_t *bytes, uint32_t size);

// For the JIT: the same as object_reserve_tail, with room for a ThreadLocalHeader before it.
Location reserve_thread_local(Object *object, SectionId section, uint64_t size, uint32_t alignment);

// Writes the section's contents into memory that is all zeros.
void copy_section(const Section *section, uint8_t *zeroed);

// Pointers to definitions go stale when the module gains a symbol.
Definition *object_definition(Object *object, SymbolId symbol);

// Where the bytes lie in read-only data; the first call puts them there.
Location object_constant(Object *object, Span constant);
uint32_t constant_alignment(uint32_t size);

void relocate_to_symbol(Object *object, Location at, FixupKind kind, SymbolId symbol, int64_t addend);
void relocate_to_location(Object *object, Location at, FixupKind kind, Location to, int64_t addend);
void object_add_mapping_symbol(Object *object, const char *name, Location location);

// The name that the linker sees, but for the prefix of a private symbol.
static inline const char *linker_name(const Symbol *symbol) { return symbol->name + (symbol->name[0] == '\1'); }
#define PRIVATE_PREFIX ".L."

static inline uint32_t object_pointer_bytes(const Object *object) { return type_bytes(object->target->layout.pointer); }

static inline FixupKind object_pointer_fixup(const Object *object) {
    return object_pointer_bytes(object) == sizeof(uint64_t) ? FIXUP_ABSOLUTE64 : FIXUP_ABSOLUTE32;
}

static inline bool object_has_descriptors(const Object *object) {
    return object->encoding->has_function_descriptors && object->encoding->has_function_descriptors(object->target);
}

static inline void store_integer(uint8_t *bytes, uint64_t value, uint32_t size, bool big_endian) {
    value = big_endian ? htobe64(value << (64 - 8 * size)) : htole64(value);
    memcpy(bytes, &value, size);
}

// An empty variable has an address of its own, but not in a named section, which a program may walk as an array.
static inline uint64_t variable_room(const Symbol *symbol) {
    return symbol->size || symbol->section ? symbol->size : 1;
}

// Whether the object may compare its address, so that the linker must not fold it with an equal one.
static inline bool object_needs_address(Object *object, SymbolId symbol) {
    return object_definition(object, symbol)->is_used && !symbol_at(object->module, symbol)->is_only_called_here;
}

// Whether it is the linker that gives the variable its place.
static inline bool object_leaves_common(const Object *object, const Symbol *symbol) {
    return symbol->linkage == LINKAGE_COMMON && symbol->is_defined && !symbol->tls && !object->target->is_jit;
}

// Code reaches a dso_local symbol directly, but the linker of a shared library would take it for one that another
// library may replace. So code names a local twin of it. A function with two entry points can have none.
static inline bool has_local_twin(const Target *target, const Module *module, const Symbol *symbol) {
    if (!target->is_pic || module->is_executable || !symbol->is_dso_local || !symbol->is_defined) return false;
    if (symbol->linkage != LINKAGE_EXTERNAL || symbol->visibility != VISIBILITY_DEFAULT) return false;
    if (symbol->tls || symbol->comdat || symbol->is_assembled || symbol->kind == SYMBOL_ALIAS) return false;
    return symbol->kind == SYMBOL_VARIABLE || !target->arch->encoding->local_entry_offset;
}
