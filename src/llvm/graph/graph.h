// The mutable graph behind LLVM's C API. It keeps what it is given and checks nothing: lower/ replays it into the
// lowering, which does. So every function here must survive operands of the wrong type or number.
//
// A context owns types, attributes and constants, of which equal ones are one object. A module owns its globals, and
// they their blocks and instructions. Each is a block of the heap, freed when it is erased. A constant that names a
// global goes when that does, and parsed metadata with its module, so only plain data piles up in a context.
#pragma once

#include "base/span.h"
#include "ir/llvm_type.h"
#include "ir/op.h"
#include "llvm/graph/reports.h"
#include "llvm/graph/table.h"

#include "base/array.h"

// An entry of a table of names, whose key is the name.
typedef struct {
    void *owner;
} Name;

static inline Span name_text(const Name *name) {
    return name ? (Span){entry_of(name)->key, entry_of(name)->key_size} : (Span){"", 0};
}

// Names that must differ. One that is taken gets a number.
typedef struct {
    Table names;
    uint32_t last_suffix;
} Scope;

// Pushes onto an ARRAY whose items are on the heap.
#define HEAP_PUSH(array, ...)                                                                                          \
    ((void)((array).count < (array).capacity ||                                                                        \
            ((array).items =                                                                                           \
                 heap_resize((array).items, ((array).capacity = 2 * (array).capacity + 4) * sizeof *(array).items))),  \
     (void)((array).items[(array).count++] = (__VA_ARGS__)))

typedef ARRAY(LLVMValueRef) GraphValues;

struct LLVMOpaqueType {
    LLVMContextRef context;
    LLVMTypeKind kind;
    bool is_packed, is_variadic, is_opaque; // the last of a struct without a body
    uint64_t count;                         // of bits, lanes, elements, fields or parameters; a pointer's address space
    LLVMTypeRef element;                    // also a function's result; null in an opaque pointer
    LLVMTypeRef *fields;                    // or parameters
    uint32_t identity;                      // from 1 in a struct that is not literal
    Name *name;
    uint64_t stamp; // as in a value
    LlvmType lowered;
};

typedef enum {
    // Those that have a GraphMember.
    KIND_ARGUMENT,
    KIND_BLOCK,
    KIND_INSTRUCTION,
    // Constants, of which the first four are globals.
    KIND_FUNCTION,
    KIND_VARIABLE,
    KIND_ALIAS,
    KIND_IFUNC,
    KIND_NUMBER, // an integer or a float, whose payload is words
    KIND_DATA, // an array or a vector of numbers of 8, 16, 32 or 64 bits, whose payload is as in this machine's memory
    KIND_ZERO, // of anything but a number
    KIND_UNDEF,
    KIND_POISON,
    KIND_AGGREGATE,
    KIND_EXPRESSION,
    KIND_BLOCK_ADDRESS, // of a function and a block

    KIND_ASSEMBLY, // its payload is the code, a zero byte and the constraints
    // Metadata. A node's operands may be null, or any value.
    KIND_STRING,
    KIND_NODE,
    KIND_WRAPPER, // a value as the metadata operand of a call
} GraphKind;

// The low bits are the FastMathFlags.
typedef enum {
    FLAG_IN_BOUNDS = 1 << 7,
    FLAG_NUSW = 1 << 8,
    FLAG_NUW = 1 << 9,
    FLAG_NSW = 1 << 10,
    FLAG_EXACT = 1 << 11,
    FLAG_DISJOINT = 1 << 12,
    FLAG_NOT_NEGATIVE = 1 << 13,
    FLAG_SAME_SIGN = 1 << 14,
    FLAG_WEAK = 1 << 15,
    FLAG_VOLATILE = 1 << 16,
    FLAG_SIDE_EFFECTS = 1 << 17, // these four are of inline assembly
    FLAG_ALIGNS_STACK = 1 << 18,
    FLAG_INTEL_DIALECT = 1 << 19,
    FLAG_MAY_UNWIND = 1 << 20,
    FLAG_CLEANUP = 1 << 21,
    FLAG_SINGLE_THREAD = 1 << 22,
    FLAG_DISTINCT = 1 << 23,
    FLAG_CONSTANT = 1 << 24, // these three are of a global
    FLAG_DSO_LOCAL = 1 << 25,
    FLAG_EXTERNALLY_INITIALIZED = 1 << 26,
} GraphFlag;

typedef struct LLVMOpaqueUse {
    LLVMValueRef value, user;
    struct LLVMOpaqueUse *next, **link; // among the value's uses; `link` is null if it keeps none
} GraphUse;

// Operands are in LLVM's order, but that:
//   a phi has a value and then its block, for each input;
//   a switch has its value and default, and then a constant and a block for each case;
//   a shufflevector ends with its mask, and extractvalue and insertvalue with an array of i32 that is their path;
//   a global has one: its initializer, aliasee, resolver or personality, which may be null.
struct LLVMOpaqueValue {
    uint8_t kind;      // GraphKind
    uint8_t opcode;    // LLVMOpcode, of an instruction or an expression
    uint8_t predicate; // also an LLVMAtomicRMWBinOp or an LLVMTailCallKind
    bool keeps_uses;   // false of what lasts as long as the context
    uint32_t flags;    // GraphFlag
    LLVMTypeRef type;
    LLVMTypeRef subject; // what is allocated, indexed or called; a global's value type
    GraphUse *uses, *operands;
    uint32_t operand_count, operand_capacity; // the second is 0 unless they have a block of the heap to themselves

    // For whoever walks the graph: the mark is valid if the stamp is the one that the walk took from new_stamp.
    uint64_t stamp;
    uint32_t mark[2];
};

// An attribute at an LLVMAttributeIndex, or a node of metadata of a kind.
typedef struct {
    uint32_t place;
    LLVMAttributeRef attribute; // or null
    LLVMValueRef node;          // or null
} Annotation;

#define FUNCTION_PLACE UINT32_MAX
enum { RESULT_PLACE, FIRST_PARAMETER_PLACE };

typedef ARRAY(Annotation) Annotations;

typedef struct {
    struct LLVMOpaqueValue value;
    Name *name;
    LLVMValueRef parent, previous, next; // a global has no parent
    Annotations annotations;
    uint32_t alignment; // 0 for the type's own
    uint16_t convention;
    uint8_t ordering, failure_ordering; // LLVMAtomicOrdering
} GraphMember;

typedef struct {
    LLVMValueRef first, last;
} MemberList;

struct LLVMOpaqueBasicBlock {
    GraphMember member;
    MemberList instructions;
};

struct LLVMComdat {
    LLVMComdatSelectionKind selection;
    uint64_t stamp;
};

typedef struct {
    GraphMember member;
    LLVMModuleRef module;
    uint32_t number; // that no other global of its module has
    LLVMLinkage linkage;
    LLVMVisibility visibility;
    LLVMThreadLocalMode thread_local_mode;
    LLVMUnnamedAddr unnamed_address;
    LLVMDLLStorageClass storage;
    char *section; // or null
    LLVMComdatRef comdat;
    GraphUse operand;

    // Of a function.
    GraphMember *parameters;
    MemberList blocks;
    Scope locals;
} GraphGlobal;

typedef struct {
    char *name;
    GraphValues nodes;
} NamedMetadata;

typedef enum {
    TEXT_IDENTIFIER,
    TEXT_SOURCE_NAME,
    TEXT_TRIPLE,
    TEXT_DATA_LAYOUT,
    TEXT_ASSEMBLY,
    MODULE_TEXT_COUNT
} ModuleText;

enum { GLOBAL_KIND_COUNT = KIND_IFUNC - KIND_FUNCTION + 1 };

// As LLVM's text has them.
static const GraphKind global_order[GLOBAL_KIND_COUNT] = {KIND_VARIABLE, KIND_ALIAS, KIND_IFUNC, KIND_FUNCTION};

struct LLVMOpaqueModule {
    LLVMContextRef context;
    LLVMModuleRef previous, next;
    char *texts[MODULE_TEXT_COUNT];        // none is null
    MemberList globals[GLOBAL_KIND_COUNT]; // see globals_of
    Scope symbols;
    uint32_t last_number;
    Table comdats;
    ARRAY(NamedMetadata) named_metadata;
    GraphValues nodes;      // that were parsed
    uint8_t pipeline_level; // the highest that a pipeline of passes has asked for
};

// A word of words.def with its argument, or a string with its value.
struct LLVMOpaqueAttributeRef {
    uint32_t word; // 0 for a string
    uint64_t number;
    LLVMTypeRef type;
    Span key, text; // `text` of a word is its argument as it was parsed, brackets and all
};

enum { SIMPLE_TYPE_COUNT = LLVMX86_AMXTypeKind + 1, SMALL_INTEGER_BITS = 64 };

struct LLVMOpaqueContext {
    Table types, constants, attributes, metadata_kinds;
    Scope struct_names;
    ARRAY(LLVMTypeRef) identified_types; // by identity, less one
    LLVMTypeRef simple_types[SIMPLE_TYPE_COUNT], small_integers[SMALL_INTEGER_BITS + 1];
    ARRAY(const char *) metadata_kind_names;
    GraphValues nodes;       // those that are not in `constants`
    bool has_given_metadata; // so parsed nodes must outlive their modules
    bool has_typed_pointers, discards_names;
    LLVMModuleRef modules;
    uint64_t last_stamp;
    LLVMDiagnosticHandler on_diagnostic;
    void *diagnostic_user;
};

struct LLVMOpaqueMemoryBuffer {
    const char *bytes;
    size_t size;
    char *owned, *name; // `owned` is null if the bytes are borrowed
};

static inline GraphKind kind_of(LLVMValueRef value) { return (GraphKind)value->kind; }
static inline LLVMOpcode opcode_of(LLVMValueRef value) { return (LLVMOpcode)value->opcode; }
static inline bool is_member(LLVMValueRef value) { return value->kind <= KIND_IFUNC; }
static inline bool is_global(LLVMValueRef value) { return value->kind >= KIND_FUNCTION && value->kind <= KIND_IFUNC; }
static inline bool is_metadata(LLVMValueRef value) { return value->kind >= KIND_STRING; }
static inline bool is_undefined(LLVMValueRef value) {
    return kind_of(value) == KIND_UNDEF || kind_of(value) == KIND_POISON;
}
static inline bool is_graph_constant(LLVMValueRef value) {
    return value->kind >= KIND_FUNCTION && value->kind <= KIND_BLOCK_ADDRESS;
}
static inline bool is_instruction(LLVMValueRef value, LLVMOpcode opcode) {
    return value->kind == KIND_INSTRUCTION && value->opcode == opcode;
}

static inline GraphMember *as_member(LLVMValueRef value) { return (GraphMember *)value; }
static inline GraphGlobal *as_global(LLVMValueRef value) { return (GraphGlobal *)value; }
static inline LLVMBasicBlockRef as_block(LLVMValueRef value) { return (LLVMBasicBlockRef)value; }
static inline LLVMValueRef block_value(LLVMBasicBlockRef block) { return (LLVMValueRef)block; }

static inline LLVMContextRef context_of(LLVMValueRef value) { return value->type->context; }
static inline LLVMValueRef operand_at(LLVMValueRef user, uint32_t index) { return user->operands[index].value; }
static inline LLVMValueRef last_operand(LLVMValueRef user) { return operand_at(user, user->operand_count - 1); }
static inline Span name_of(LLVMValueRef member) { return name_text(as_member(member)->name); }
static inline uint64_t new_stamp(LLVMContextRef context) { return ++context->last_stamp; }

static inline MemberList *globals_of(LLVMModuleRef module, GraphKind kind) {
    return &module->globals[kind - KIND_FUNCTION];
}

// The member may not be removed meanwhile.
#define FOR_EACH_MEMBER(each, list) for (LLVMValueRef each = (list).first; each; each = as_member(each)->next)

// The same for a module's functions, variables, aliases and ifuncs. `break` does not leave it.
#define FOR_EACH_GLOBAL(each, module)                                                                                  \
    for (const MemberList *each##_list = (module)->globals; each##_list < (module)->globals + GLOBAL_KIND_COUNT;       \
         each##_list++)                                                                                                \
    FOR_EACH_MEMBER(each, *each##_list)

// context.c

LLVMContextRef graph_context_create(void);
LLVMContextRef global_context(void);

// Its modules too.
void graph_context_free(LLVMContextRef context);

// types.c

// One that its kind says all about. For LLVMPointerTypeKind, `ptr`.
LLVMTypeRef simple_type(LLVMContextRef context, LLVMTypeKind kind);
LLVMTypeRef graph_integer(LLVMContextRef context, uint32_t bits);

// The pointee may be null, and is forgotten unless the context has typed pointers.
LLVMTypeRef graph_pointer(LLVMContextRef context, LLVMTypeRef pointee, uint32_t address_space);

// An array or a vector.
LLVMTypeRef graph_sequence(LLVMTypeKind kind, LLVMTypeRef element, uint64_t count);
LLVMTypeRef graph_struct(LLVMContextRef context, const LLVMTypeRef *fields, uint32_t count, bool is_packed);
LLVMTypeRef graph_function_type(LLVMTypeRef result, const LLVMTypeRef *parameters, uint32_t count, bool is_variadic);

// The name may be empty.
LLVMTypeRef identified_struct(LLVMContextRef context, Span name);
void set_struct_body(LLVMTypeRef type, const LLVMTypeRef *fields, uint32_t count, bool is_packed);

static inline bool is_vector_type(LLVMTypeRef type) {
    return type->kind == LLVMVectorTypeKind || type->kind == LLVMScalableVectorTypeKind;
}
static inline LLVMTypeRef scalar_of(LLVMTypeRef type) { return is_vector_type(type) ? type->element : type; }
static inline bool is_float_type(LLVMTypeRef type) {
    return (type->kind >= LLVMHalfTypeKind && type->kind <= LLVMPPC_FP128TypeKind) || type->kind == LLVMBFloatTypeKind;
}

// Of an integer or a float; 0 for any other type.
uint32_t number_bits(LLVMTypeRef type);

// A scalar, or as many lanes as `shape` has.
LLVMTypeRef shaped_like(LLVMTypeRef shape, LLVMTypeRef scalar);

// Of an array, a vector or a struct; null if it has no such member.
LLVMTypeRef member_type(LLVMTypeRef type, uint64_t index);

// The lowering's type for an integer or a float of at most MAX_INTEGER_BITS; else void.
LlvmType lowered_number_type(LLVMTypeRef type);

// uses.c

// For a use that is zeroed, or has been set before. The value may be null.
void set_use(GraphUse *use, LLVMValueRef value);

// Gives a new user its operands, in room that it has.
void init_operands(LLVMValueRef user, GraphUse *room, const LLVMValueRef *operands, uint32_t count);
void append_operand(LLVMValueRef user, LLVMValueRef operand);
void drop_operands(LLVMValueRef user);
void replace_uses(LLVMValueRef old, LLVMValueRef replacement);

// Before a value is freed: frees the constants that use it, and gives its other users poison.
void abandon_users(LLVMValueRef value);

// constants.c

// What an instruction or an expression does, apart from its operands.
typedef struct {
    LLVMOpcode opcode;
    uint32_t predicate, flags;
    LLVMTypeRef type; // may be null where the operands decide it
    LLVMTypeRef subject;
} Operation;

// Finds or adds the value that lasts as long as its operands. It has those or a payload, not both.
LLVMValueRef unique_value(GraphKind kind, const Operation *operation, const LLVMValueRef *operands, uint32_t count,
                          Span payload);
Span payload_of(LLVMValueRef value);
static inline const uint64_t *words_of(LLVMValueRef number) { return (const void *)payload_of(number).chars; }
void free_constant(LLVMValueRef constant);

LLVMValueRef constant_zero(LLVMTypeRef type);
LLVMValueRef constant_undefined(LLVMTypeRef type, GraphKind undef_or_poison);

// A number, or a vector of it. The words are cut to its width, or followed by as many of `filler` as it needs.
LLVMValueRef constant_words(LLVMTypeRef type, const uint64_t *words, uint32_t count, uint64_t filler);
static inline LLVMValueRef constant_number(LLVMTypeRef type, uint64_t bits) {
    return constant_words(type, &bits, 1, 0);
}
LLVMValueRef constant_splat(LLVMTypeRef vector, LLVMValueRef scalar);
LLVMValueRef constant_data(LLVMTypeRef type, Span bytes);
LLVMValueRef constant_aggregate(LLVMTypeRef type, const LLVMValueRef *members, uint32_t count);
LLVMValueRef constant_path(LLVMContextRef context, const uint32_t *indices, uint32_t count);
LLVMValueRef constant_block_address(LLVMValueRef function, LLVMValueRef block);
LLVMValueRef inline_assembly(LLVMTypeRef function_type, Span code, Span constraints, uint32_t flags);

// The bits of one member of KIND_DATA.
uint64_t data_member(LLVMValueRef data, uint64_t index);

// Null if there is no such member, or the constant is an expression.
LLVMValueRef constant_member(LLVMValueRef constant, uint64_t index);
bool is_zero_constant(LLVMValueRef value);

// A lane of a shuffle's mask: -1 if it is undefined, and INT32_MAX if it is no number.
int32_t mask_lane(LLVMValueRef mask, uint32_t index);

// floats.c

// A float, or a vector of it, rounded to the nearest.
LLVMValueRef constant_float(LLVMTypeRef type, double value);
double float_value(LLVMValueRef number, bool *is_inexact);

// fold.c

// The constant that the operation gives, or null if that is not known. Its type is set.
LLVMValueRef fold_operation(const Operation *operation, const LLVMValueRef *operands, uint32_t count);

// The same, or else an expression. The operands are constants.
LLVMValueRef constant_expression(Operation operation, const LLVMValueRef *operands, uint32_t count);

// instructions.c

typedef enum { IS_NO_OPCODE, IS_TERMINATOR, IS_ARITHMETIC, IS_CAST, IS_COMPARISON, IS_OTHER } OpcodeClass;

typedef struct {
    char spelling[15];
    uint8_t class; // OpcodeClass
    uint16_t op;   // Op
} OpcodeInfo;

extern const OpcodeInfo opcode_infos[LLVMPtrToAddr + 1];
static inline OpcodeClass opcode_class(LLVMOpcode opcode) { return (OpcodeClass)opcode_infos[opcode].class; }

Operation operation_of(LLVMValueRef instruction_or_expression);

// The `aux` of the IR's comparison.
uint32_t lowered_predicate(LLVMOpcode opcode, uint32_t predicate);

// Sets the type, unless it is set. There is at least one operand, or a subject.
void infer_type(Operation *operation, const LLVMValueRef *operands, uint32_t count);

// It is in no block yet.
LLVMValueRef instruction_create(Operation operation, const LLVMValueRef *operands, uint32_t count);

// Of a call, an invoke or a callbr, whose blocks and callee follow them.
uint32_t argument_count(LLVMValueRef call);

// The use of a terminator's successor, or null past the last.
GraphUse *successor_use(LLVMValueRef terminator, uint32_t index);

// The alignment of an access or an `alloca` that was given none, on a target that aligns everything to its size.
uint32_t implied_alignment(LLVMValueRef instruction);

// members.c

// Enters a name that is not empty. If it is taken, the entry has `separator` and a number after it.
Name *scope_add(Scope *scope, Span name, const char *separator, void *owner);
void *scope_find(const Scope *scope, Span name);

// A zeroed member of `size` bytes, that is in no list.
LLVMValueRef member_create(GraphKind kind, LLVMTypeRef type, size_t size);
void set_name(LLVMValueRef member, Span name);

// Null if it is in none.
LLVMValueRef function_of(LLVMValueRef local);

void list_insert(MemberList *list, LLVMValueRef member, LLVMValueRef before);
void list_remove(MemberList *list, LLVMValueRef member);

LLVMValueRef block_create(LLVMContextRef context, Span name);

// Puts an instruction into a block, or a block into a function, taking it from where it is. `before` may be null.
void attach_member(LLVMValueRef member, LLVMValueRef parent, LLVMValueRef before);
void detach_member(LLVMValueRef member);

// Detaches and frees an instruction or a block.
void erase_member(LLVMValueRef member);

// Frees what every member has, and not the member's own memory.
void release_member(LLVMValueRef member);

// modules.c

LLVMModuleRef graph_module_create(LLVMContextRef context, Span identifier);
void graph_module_free(LLVMModuleRef module);
void set_module_text(LLVMModuleRef module, ModuleText which, Span text);
void append_module_assembly(LLVMModuleRef module, Span code);

// A variable of no value type that is in none of the module's lists, until it is defined.
LLVMValueRef global_create(LLVMModuleRef module, Span name, LLVMTypeRef pointer);
void global_define(LLVMValueRef global, GraphKind kind, LLVMTypeRef value_type, uint32_t address_space);
LLVMValueRef add_global(LLVMModuleRef module, GraphKind kind, Span name, LLVMTypeRef value_type, uint32_t space);

// Null if there is none of this kind.
LLVMValueRef find_global(LLVMModuleRef module, GraphKind kind, Span name);
void erase_global(LLVMValueRef value);
bool is_declaration(LLVMValueRef global);

static inline bool has_local_linkage(LLVMValueRef global) {
    return as_global(global)->linkage == LLVMInternalLinkage || as_global(global)->linkage == LLVMPrivateLinkage;
}

// The name that a global has in objects. One without a name gets one in `room`.
enum { SYMBOL_NAME_ROOM = 24 };
Span symbol_name(LLVMValueRef global, char room[SYMBOL_NAME_ROOM]);

// annotations.c

// The name of an attribute that is a word, which may be unknown: then 0.
uint32_t attribute_word(Span name);
LLVMAttributeRef unique_attribute(LLVMContextRef context, const struct LLVMOpaqueAttributeRef *attribute);

// An attribute takes the place of one with its word or key, and a node that of one of its kind.
void annotate(LLVMValueRef member, Annotation annotation);

// Those that are like `like` in that way; null if there is none.
Annotation *find_annotation(LLVMValueRef member, Annotation like);
void remove_annotation(LLVMValueRef member, Annotation like);

// metadata.c

enum { DEBUG_LOCATION_KIND };
#define MODULE_FLAGS "llvm.module.flags"

uint32_t metadata_kind(LLVMContextRef context, Span name);
LLVMValueRef metadata_string(LLVMContextRef context, Span text);

// A node such as `!DILocation(line: 3, scope: !1)` has a form: its text, with OPERAND_MARK where each operand stands.
// It is a metadata string, the last operand. A tuple has none.
#define OPERAND_MARK "\1"
LLVMValueRef node_form(LLVMValueRef node);
static inline uint32_t node_operand_count(LLVMValueRef node) { return node->operand_count - (node_form(node) != NULL); }

// Equal nodes are one, unless they are distinct or name a global. The form may be null.
LLVMValueRef metadata_node(LLVMContextRef context, const LLVMValueRef *operands, uint32_t count, LLVMValueRef form,
                           bool is_distinct);

// An empty node or wrapper that is equal to no other, and is freed with `owner`.
LLVMValueRef node_create(LLVMContextRef context, GraphKind kind, GraphValues *owner);
void set_node_form(LLVMValueRef node, LLVMValueRef form);
void free_nodes(GraphValues *nodes);

// Null if there is none, unless it `adds` one.
NamedMetadata *named_metadata(LLVMModuleRef module, Span name, bool adds);

// spellings.c

// The words that the text has for the numbers from `first` on. Some may be null.
typedef struct {
    const char *const *words;
    uint32_t first, count;
} Spellings;

extern const Spellings linkage_spellings, visibility_spellings, storage_spellings, unnamed_address_spellings,
    thread_local_spellings, selection_spellings, convention_spellings, tail_spellings, ordering_spellings,
    update_spellings, integer_predicate_spellings, float_predicate_spellings, type_spellings,
    flag_spellings; // by the number of the GraphFlag's bit

static inline const char *spelling_of(const Spellings *spellings, uint32_t number) {
    return number - spellings->first < spellings->count ? spellings->words[number - spellings->first] : NULL;
}

// link.c

// Moves all of `source` into `destination`, and frees it. Returns null, or a message for the caller to free.
char *link_modules(LLVMModuleRef destination, LLVMModuleRef source);

static inline Span span_of(const char *text) { return (Span){text ? text : "", text ? (uint32_t)strlen(text) : 0}; }
