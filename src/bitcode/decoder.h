// What the files that read bitcode share. The module's tables are read first, and its functions' blocks stepped over.
// The globals are then fed to the lowering in the order of LLVM's text, each operand where the text has it, and a
// constant is built where it is used. So symbols, blocks and nodes get the numbers that the text would give them, and
// the object is the same.
#pragma once

#include "bitcode/stream.h"
#include "lowering/module.h"

typedef enum {
    ENTRY_UNSEEN,  // of a later instruction
    ENTRY_AWAITED, // likewise, but it has been used, and has a placeholder
    ENTRY_LOCAL,
    ENTRY_INTEGER, // of at most 64 bits, or a null pointer
    ENTRY_CONSTANT,
    ENTRY_GLOBAL, // its ref is its place among the `globals`
} EntryKind;

// Bitcode numbers the globals, the module's constants, and then a function's parameters, constants and instructions.
typedef struct {
    LlvmValue value;
    EntryKind kind;
    union {
        uint64_t bits;
        const Record *record;
    };
} ValueEntry;

// In the order of the text.
typedef enum { GLOBAL_VARIABLE, GLOBAL_ALIAS, GLOBAL_IFUNC, GLOBAL_FUNCTION, GLOBAL_SORTS } GlobalSort;

typedef struct {
    GlobalSort sort;
    Record record; // from after the name
    Span name;
    SymbolId symbol; // NO_SYMBOL until it is first mentioned
    bool has_body;
    BitBlock body;
} GlobalEntry;

typedef struct {
    uint32_t code;       // 0 for a string
    uint32_t count;      // of fields or characters; the fields of most debug information are not kept
    const void *content; // uint64_t or char
    DebugId debug;       // once a location has led to it
} MetadataEntry;

typedef struct AttributeGroup AttributeGroup;
typedef ARRAY(AttributeGroup *) AttributeList;

// The nodes of an instruction, for the metadata at the end of its function.
typedef struct {
    Ref first;
    Ref branch; // if it is a two-way one
} InstructionSpan;

typedef struct {
    uint32_t next_value;    // that an instruction will define
    uint32_t awaited_count; // of values
    uint64_t most_values;   // that its bits could define
    LlvmType result;
    IndexArray blocks; // by number: the BlockId, or NO_BLOCK until it is first named
    uint32_t begun_blocks;
    ARRAY(InstructionSpan) instructions;
    DebugId location; // the latest
    bool has_bundle;  // for the next call
} BodyState;

typedef struct {
    Lowering l;
    Stream stream;
    Arena *arena, *scratch; // the first lasts as long as the module, the second for one global
    Span strings;           // the names of globals and comdats
    IndexArray types;       // LlvmType
    LlvmType metadata_type;
    ARRAY(ValueEntry) values;
    ARRAY(GlobalEntry) globals;
    ARRAY(Span) sections, comdats;
    Interner group_numbers;
    ARRAY(AttributeGroup *) groups; // by entry of `group_numbers`
    ARRAY(AttributeList) attribute_lists;
    ARRAY(MetadataEntry) metadata;
    IndexArray undescribed; // numbers of those with a `debug` that is still blank
    Interner kind_numbers;
    ARRAY(Span) kinds;       // of metadata, by entry of `kind_numbers`
    uint8_t known_kinds[64]; // by number: the Attachment plus one, once it has been on a definition
    ARRAY(Record) named_metadata, global_attachments; // the first have their names as blobs
    IndexArray label_blocks;                          // by a label's SymbolId: its block's number
    const GlobalEntry *owner;                         // that is being fed, or null
    uint32_t depth;
    BodyState body;
} Decoder;

// Says that the bitcode is damaged at the lowering's position.
static inline _Noreturn void fail_here(const Decoder *d, const char *fault) {
    fail_record(&(Record){.position = d->l.position, .errors = d->l.errors}, fault);
}

static inline _Noreturn void refuse_word(const Decoder *d, const char *word) {
    lowering_fail(&d->l, ERROR_UNSUPPORTED, "'%s' is not supported", word);
}

static inline void count_entry(Decoder *d, LlvmType type) {
    const uint32_t values = llvm_expansion_of(&d->l, type);
    if (values) llvm_count_expansion(&d->l, values);
}

// An exponent plus one, or 0 for none.
static inline uint32_t decode_alignment(const Decoder *d, uint64_t field) {
    return field ? llvm_alignment(&d->l, UINT64_C(1) << (field < 64 ? field - 1 : 63), d->l.position) : 0;
}

// module.c

// From the table of strings, by an offset and a size.
Span take_name(const Decoder *d, Record *record);

// types.c

void decode_types(Decoder *d, BitBlock block);
static inline LlvmType take_type(const Decoder *d, Record *record) {
    return d->types.items[take_index(record, d->types.count)];
}
const Composite *function_type_of(const Decoder *d, const Record *record, LlvmType type);

// attributes.c

void decode_attribute_groups(Decoder *d, BitBlock block);
void decode_attribute_lists(Decoder *d, BitBlock block);

// Steps over the two bounds of a range of integers of this width.
void skip_range(Record *record, uint64_t bits);

// Takes the number of a list, from 1, and gives that; an empty one for 0.
AttributeList take_attribute_list(const Decoder *d, Record *record);

// `arguments` has `count` items. The function's own attributes are added to `attributes`.
void apply_attribute_list(Decoder *d, AttributeList list, Argument *result, Argument *arguments, uint32_t count,
                          Attributes *attributes, bool only_declared);

// constants.c

bool is_null_constant(const ValueEntry *entry);
void decode_constants(Decoder *d, BitBlock block, Arena *arena);

// The entry with this number, which must be a constant or a global.
const ValueEntry *constant_entry(const Decoder *d, uint64_t number);
LlvmValue build_entry(Decoder *d, const ValueEntry *constant);

// A value that is not a vector of i32 fails. Returns the lanes, in the scratch arena.
int32_t *decode_mask(Decoder *d, const ValueEntry *mask);

// Returns false unless it is inline assembly.
bool decode_assembly(Decoder *d, const ValueEntry *entry, InlineAssembly *assembly, bool *may_unwind);
void decode_initializer(Decoder *d, SymbolId variable, LlvmType type, uint64_t number);

// operations.c

// What instructions and constant expressions share. Each takes bitcode's own number for the operation, and its flags.
LlvmValue decode_binary(Decoder *d, uint64_t opcode, uint64_t flags, LlvmValue x, LlvmValue y);
LlvmValue decode_negation(Decoder *d, uint64_t opcode, uint64_t flags, LlvmValue x);
LlvmValue decode_cast(Decoder *d, uint64_t opcode, uint64_t flags, LlvmValue x, LlvmType to);
LlvmValue decode_comparison(Decoder *d, uint64_t predicate, uint64_t flags, LlvmValue x, LlvmValue y);
uint32_t decode_fast_math(uint64_t flags);

// globals.c

void add_global_entry(Decoder *d, GlobalSort sort, Record *record);
SymbolId symbol_of_entry(Decoder *d, const ValueEntry *global);
void feed_globals(Decoder *d);

// bodies.c

void decode_body(Decoder *d, BitBlock block, SymbolId symbol, const Prototype *prototype, uint64_t personality);

// The lowering's block for the next field.
BlockId take_block(Decoder *d, Record *record);
SymbolId label_of_block(Decoder *d, SymbolId function, uint32_t block);

// instructions.c

// A void value if it has none.
LlvmValue decode_instruction(Decoder *d, Record *record);

// calls.c

LlvmValue decode_call(Decoder *d, Record *record);
LlvmValue decode_invoke(Decoder *d, Record *record);
LlvmValue decode_call_branch(Decoder *d, Record *record);

// metadata.c

void decode_metadata(Decoder *d, BitBlock block, Arena *arena);
void decode_metadata_kinds(Decoder *d, BitBlock block);

// Of the open function and its instructions.
void decode_attachments(Decoder *d, BitBlock block, SymbolId function);

// The string with this number, or the first in the node with it; else its `chars` are null.
Span metadata_text(const Decoder *d, uint64_t number, bool is_in_node);

// Once the globals have been fed.
void apply_module_metadata(Decoder *d);

// debug_info.c

bool is_kept_debug_node(const Record *record);

// For the last instruction. Without a record, it has the same as the one before.
void decode_location(Decoder *d, Record *record);
