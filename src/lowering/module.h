// What LLVM's modules mean: symbols and their linkage, initializers, attributes, metadata and calls. Every way into
// riffle feeds this, and lowering.h for instructions. It takes names, values and types, and knows nothing of syntax.
// A fault is reported at the Lowering's `position`, unless the function takes one. All that is kept is copied.
//
// A feeder goes through these steps:
//   1. lowering_init, then the triple and the data layout, if it has them.
//   2. Symbols in any order: llvm_declare, any placement, and then
//        a function:  llvm_describe_function, and either llvm_leave_undefined, or its instructions between
//                     llvm_begin_definition and llvm_end_definition;
//        a variable:  what llvm_role_of_value asks for, unless it has no value, and llvm_place_variable;
//        an alias:    llvm_define_alias; an ifunc is declared as one too, and takes llvm_define_ifunc.
//      A symbol or a set of attributes may be used before it is given.
//   3. Metadata that refers to symbols or instructions, once those are there.
//   4. llvm_finish_module. Nothing may be compiled before that. Steps 2 to 4 may then be repeated, to add more.
//
// edges.h has exceptions and computed goto, and demands.h the attributes, module flags and metadata that go by name.
#pragma once

#include "ir/control_registers.h"
#include "lowering/demands.h"
#include "lowering/edges.h"
#include "lowering/foreign_abi.h"
#include "lowering/lowering.h"

// module.c

// `scratch` holds the open function. The feeder resets it, at any time between two symbols.
void lowering_init(Lowering *l, Module *module, Isa isa, Arena *scratch);

// The triple that the module was made for, which need not be the target's.
void llvm_set_triple(Lowering *l, Span triple, ForeignAbi stated);
void llvm_set_data_layout(Lowering *l, const char *layout, Position position);
void llvm_set_source_name(Lowering *l, Span name);
bool llvm_was_made_for_i386(const Lowering *l);
void llvm_add_module_assembly(Lowering *l, Span code);

// Checks and completes all that was added since the last time, and resets `scratch`.
// What is added later is taken to be made for the target, and has no position.
void llvm_finish_module(Lowering *l);

// symbols.c

// Those that no object has. LINKAGE_WEAK stands for `linkonce` and `extern_weak` as well.
typedef enum { LINKAGE_AVAILABLE_ELSEWHERE = LINKAGE_PRIVATE + 1, LINKAGE_APPENDING } ExtraLinkage;

typedef struct {
    SymbolKind kind;
    uint32_t linkage; // a Linkage or an ExtraLinkage
    Visibility visibility;
    TlsModel tls;
    bool is_dso_local, is_constant;
    bool may_follow_declaration; // it takes the place of an earlier one that defined nothing
} Declaration;

static inline bool name_starts_with(const char *name, const char *start) {
    return *name == *start && !strncmp(name, start, strlen(start));
}

static inline bool is_llvm_name(const char *name) { return name_starts_with(name, "llvm."); }

// Finds or adds the symbol. It must be declared in the end, unless it is an intrinsic.
SymbolId llvm_symbol(Lowering *l, Span name, Position position);

// The same for a name that is taken as it is, and is external unless it is declared otherwise.
SymbolId llvm_implicit_symbol(Lowering *l, Span name);
void llvm_declare(Lowering *l, SymbolId id, const Declaration *declaration);

// An address that is used for anything but a direct call.
LlvmValue llvm_take_address(Lowering *l, SymbolId id, Position position);

// llvm.threadlocal.address, whose variable may be declared later.
LlvmValue llvm_take_thread_local_address(Lowering *l, SymbolId id);

void llvm_set_section(Lowering *l, SymbolId id, Span name, Position position);
void llvm_set_comdat(Lowering *l, SymbolId id, Span name, Position position);

// In LLVM's order. A comdat whose kind is never given, before or after its uses, is COMDAT_ANY.
typedef enum { COMDAT_ANY, COMDAT_EXACT_MATCH, COMDAT_LARGEST, COMDAT_NO_DEDUPLICATE, COMDAT_SAME_SIZE } ComdatKind;
void llvm_define_comdat(Lowering *l, Span name, ComdatKind kind, Position position);

// The alignment has been through llvm_alignment.
static inline void llvm_set_alignment(Lowering *l, SymbolId id, uint32_t alignment) {
    symbol_at(l->module, id)->alignment = alignment;
}

static inline uint32_t llvm_alignment(const Lowering *l, uint64_t bytes, Position position) {
    if (!is_power_of_two(bytes)) fail(l->errors, ERROR_INVALID, position, "an alignment must be a power of two");
    if (bytes > MAX_ALIGNMENT) fail(l->errors, ERROR_LIMIT, position, "this alignment is past the limit of 512 MiB");
    return (uint32_t)bytes;
}

// functions.c

// Names attributes that many functions and calls share. The feeder chooses the numbers.
typedef uint64_t AttributeSet;

typedef struct {
    FunctionAttributes own;
    ARRAY(AttributeSet) sets;
} Attributes;

// A set that is never defined is empty.
void llvm_define_attribute_set(Lowering *l, AttributeSet set, const FunctionAttributes *attributes);

// From LLVM's number. Fails on one that riffle cannot honour, unless the function is `only_declared`.
Convention llvm_convention(const Lowering *l, uint64_t number, bool only_declared, Position position);

void llvm_describe_function(Lowering *l, SymbolId id, const Prototype *prototype, const Attributes *attributes);

// A function with this linkage counts as declared, and its body must be left out.
static inline bool llvm_ignores_body(uint32_t linkage) { return linkage == LINKAGE_AVAILABLE_ELSEWHERE; }
void llvm_leave_undefined(Lowering *l, SymbolId id);

// Opens the entry block, and returns a value for each parameter.
LlvmValue *llvm_begin_definition(Lowering *l, SymbolId id, const Prototype *prototype);
void llvm_end_definition(Lowering *l);

// call_sites.c

// From one variadic function to another, TAIL_ALWAYS passes on the `...`.
typedef enum { TAIL_NEVER, TAIL_MAYBE, TAIL_ALWAYS } TailKind;

typedef struct {
    LlvmValue callee;
    SymbolId symbol; // whose llvm_symbol_address the callee is, or NO_SYMBOL
    TailKind tail;
    const Attributes *attributes;
    bool follows_definition; // the feeder knows no conventions, so a callee that is defined already has its own way
} CallSite;

// Checks the arguments against a function type, which gives the prototype its result and says what is variadic.
void llvm_apply_function_type(const Lowering *l, Prototype *prototype, LlvmType type);
LlvmValue llvm_call_function(Lowering *l, const CallSite *site, const Prototype *prototype);

// Operands of metadata are left out of the prototype. `flags` has the call's promises, and what their strings give.
LlvmValue llvm_call_intrinsic(Lowering *l, SymbolId id, const Prototype *prototype, uint32_t flags);
uint32_t llvm_flags_of_metadata_operand(Span string);

// data.c

typedef enum {
    VALUE_IS_DATA,            // write it, between llvm_begin_data and llvm_end_data
    VALUE_LISTS_INITIALIZERS, // give each element to llvm_add_initializer
    VALUE_LISTS_RETAINED,     // give each symbol in it to llvm_retain
    VALUE_IS_IGNORED
} ValueRole;

ValueRole llvm_role_of_value(const Lowering *l, SymbolId variable);

// A constant that is not a plain number is built as code, in a function that this opens and nothing finishes.
void llvm_begin_constants(Lowering *l, SymbolId owner);

typedef struct {
    Lowering *l;
    SymbolId variable;
    uint64_t size;
    ByteArray run;
    uint64_t run_offset;
} DataWriter;

// Offsets must only grow, and what is not written is zero. A word has 1 to 8 bytes.
DataWriter llvm_begin_data(Lowering *l, SymbolId variable, LlvmType type);
void llvm_write_bytes(DataWriter *writer, uint64_t offset, Span bytes);
void llvm_write_word(DataWriter *writer, uint64_t offset, uint32_t size, uint64_t bits);
void llvm_write_number(DataWriter *writer, uint64_t offset, Type type, const uint64_t *words);
void llvm_write_constant(DataWriter *writer, uint64_t offset, LlvmValue scalar_or_vector);
void llvm_end_data(DataWriter *writer);

void llvm_add_initializer(Lowering *l, SymbolId list, LlvmValue element);
static inline void llvm_retain(Lowering *l, SymbolId id) { symbol_at(l->module, id)->is_retained = true; }
void llvm_define_alias(Lowering *l, SymbolId alias, LlvmType type, LlvmValue aliasee);
void llvm_define_ifunc(Lowering *l, SymbolId ifunc, LlvmValue resolver);

// place_variables.c

void llvm_place_variable(Lowering *l, SymbolId id, LlvmType type);

// metadata.c

// An instruction, for metadata that the feeder learns later.
typedef struct {
    SymbolId function;
    Ref node;
} Site;

// For the nodes of one instruction of the open function. Other kinds than those that mark one are ignored.
void llvm_mark_instruction(const Lowering *l, Ref first, Ref end, Attachment kind);

// The site has NO_REF unless the instruction that was built last is a two-way branch.
Site llvm_last_branch(const Lowering *l);

BranchHint llvm_hint_of_weights(uint32_t if_true, uint32_t if_false);
void llvm_hint_branch(Lowering *l, Site branch, BranchHint hint);

// Whether an attachment that accept_attachment gave matters on this symbol, so that one of the next two must follow.
bool llvm_heeds_attachment(const Lowering *l, SymbolId id, Attachment attachment);
void llvm_set_type_hash(Lowering *l, SymbolId function, const uint32_t hash[2]);
void llvm_set_associate(Lowering *l, SymbolId variable, SymbolId associate);

// One string of the named metadata for which note_of_named_metadata gave this note.
void llvm_add_to_note(Lowering *l, LinkerNote note, Span string);

// debug_info.c

// Adds a DEBUG_OTHER, for the feeder to describe before the module is finished.
DebugId llvm_new_debug_node(Lowering *l);
void llvm_describe_debug_node(Lowering *l, DebugId id, const DebugNode *node);

// For the strings of a DebugNode.
const char *llvm_keep_debug_string(Lowering *l, Span string);

// registers.c

// For llvm.read_register and its kin, which llvm_call_intrinsic does not take. `intrinsic` follows "llvm.".
typedef enum { REGISTER_UNTOUCHED, REGISTER_READ, REGISTER_WRITTEN } RegisterAccess;
RegisterAccess llvm_register_access_of(const char *intrinsic);

// `written` has the type void for a read. The result's node must be given its register before the module is finished.
LlvmValue llvm_access_register(Lowering *l, const char *intrinsic, LlvmType result, LlvmValue written);

// CONTROL_REGISTER_COUNT for a name that riffle does not know, on which the second fails.
ControlRegister llvm_find_register(Span name);
void llvm_name_register(Lowering *l, Site access, ControlRegister reg, Position position);

// foreign_abi.c. These matter only if the Lowering `is_foreign`: they tell how a front end has lowered C's types.

void llvm_note_noundef(Lowering *l, ParamAttributes *attributes);
void llvm_note_dead_on_return(const Lowering *l, ParamAttributes *attributes);

// The type of an `sret` or `byval`, in a definition or a call.
void llvm_note_type_in_memory(const Lowering *l, ParamAttributes *attributes, LlvmType type);

// The module has an `llvm.ident`, whose strings are somewhere in `identity`.
void llvm_note_producer(Lowering *l, const char *identity);
