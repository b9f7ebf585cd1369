// What the files that parse LLVM's text share. They read syntax and resolve the text's forward references, and leave
// meaning and checks to the lowering.
#pragma once

#include "lowering/module.h"
#include "text/literals.h"
#include "text/reader.h"

// An awaited local has been used, but not yet defined.
typedef enum { LOCAL_UNSEEN, LOCAL_AWAITED, LOCAL_DEFINED } LocalState;

// A named or numbered value, or a block: then its type is `label` and its ref is the BlockId.
typedef struct {
    LlvmValue value;
    LocalState state;
    Position first_use; // while it is awaited
} Local;

// A local's number; or NAMED_LOCAL plus the number of its name.
typedef uint32_t LocalId;
#define NAMED_LOCAL (UINT32_C(1) << 31)

typedef struct {
    ARRAY(Local) numbered, named;
    Interner names; // also holds numbers that were too far ahead for `numbered`
    uint32_t next_number;
    uint32_t indexed_count; // the numbers below this are in `numbered`; 0 once any is in `names`
    uint32_t undefined_count;
    bool has_far_numbers;
} Locals;

enum { RECENT_TYPE_BITS = 5 };

typedef struct {
    char text[2 * CHUNK_SIZE];
    int32_t length;
    LlvmType type;
} RecentType;

// An access to a register that is named by a numbered node of metadata.
typedef struct {
    Site access;
    uint64_t metadata;
    Position position;
} RegisterUse;

typedef struct {
    Site branch;
    uint32_t metadata;
} WeightUse;

// Where the `!{` of a numbered node of metadata stands.
typedef struct {
    uint32_t number;
    Position position;
} NodePlace;

// A reference to a node whose operands matter: the attachment of a symbol, or the list of a note.
typedef struct {
    Position position;
    SymbolId symbol;
    Attachment attachment;
    LinkerNote note; // NOTE_COUNT for an attachment
} MetadataUse;

typedef struct {
    Lexer lex;
    Lowering l;
    Arena *arena, *scratch; // the first lasts as long as the module, the second for one function or variable
    uint32_t depth;
    LlvmType pointee; // of the typed pointer that was read last
    ForeignAbi stated;
    Locals locals;
    uint32_t spare_numbers; // how many more numbered locals may get room, so that large numbers cost no memory
    LlvmType result_type;   // of the function being read
    RecentType recent_types[1 << RECENT_TYPE_BITS]; // by hash
    Interner aliased_types;
    IndexArray alias_targets; // by name in `aliased_types`: what it stands for
    ARRAY(WeightUse) weighted_branches;
    ARRAY(NodePlace) node_places;
    ARRAY(MetadataUse) metadata_uses;
    const char *data_layout; // of the header, until the triple too is known
    Position data_layout_position;
    Interner debug_numbers;
    IndexArray debug_nodes; // by entry of `debug_numbers`
    Interner weight_numbers;
    ByteArray weight_hints; // by entry of `weight_numbers`: a BranchHint
    ARRAY(RegisterUse) register_uses;
    Interner register_numbers;
    ByteArray named_registers; // by entry of `register_numbers`: a ControlRegister
} Parser;

// Brackets any recursion that the text controls.
static inline void parser_descend(Parser *p) {
    if (++p->depth > MAX_NESTING) lex_fail(&p->lex, ERROR_LIMIT, "this nests past the limit of %d levels", MAX_NESTING);
}

static inline void parser_ascend(Parser *p) { p->depth--; }

// Lets the lowering's limits grow with the text that has been read.
static inline void parser_note_progress(Parser *p) { p->l.reached = lex_position(&p->lex); }

static inline void check_expansion(const Parser *p, uint32_t open_nodes) {
    llvm_check_expansion(&p->l, open_nodes, lex_position(&p->lex));
}

static inline void count_expansion(Parser *p, uint32_t values) {
    parser_note_progress(p);
    llvm_count_expansion(&p->l, values);
}

static inline void count_value(Parser *p, LlvmType type) {
    const uint32_t values = llvm_expansion_of(&p->l, type);
    if (values) count_expansion(p, values);
}

// Has the faults that lowering finds point at the cursor.
static inline void parser_blame_here(Parser *p) { p->l.position = lex_position(&p->lex); }

// Takes a comma, unless metadata follows it.
static inline bool take_operand_comma(Parser *p) {
    const char *comma = p->lex.at;
    if (starts_with(comma, ", !") || !lex_take(&p->lex, ',')) return false;
    if (*p->lex.at != '!') return true;
    p->lex.at = comma;
    return false;
}

static inline Literal parse_literal(Parser *p, LlvmType type, uint64_t *words) {
    return lex_literal(&p->lex, &p->l.types, type, words);
}

// types.c

LlvmType parse_type(Parser *p);

// Quicker for a struct or an array that has been read lately, where a comma follows.
LlvmType parse_repeated_type(Parser *p);

// Also notes what a typed pointer points to, which is what a bare `byval` copies.
LlvmType parse_attributed_type(Parser *p, ParamAttributes *attributes);
void parse_type_definition(Parser *p);
bool parse_ellipsis(Parser *p);

// constants.c

LlvmValue parse_constant(Parser *p, LlvmType type);
LlvmValue parse_typed_constant(Parser *p);

// Reads the type of a member of a constant, which must be `expected`.
void parse_member_type(Parser *p, LlvmType expected);

// Read what stands before a member of a constant vector, array or struct, and what stands after the last.
void parse_before_member(Parser *p, LlvmType type, uint64_t index);
void parse_after_members(Parser *p, LlvmType type);

// Reads `c"..."`, if that is next, as a constant of this type; the result's `chars` is null otherwise.
Span parse_byte_string(Parser *p, LlvmType type);

// Reads the mask of a shufflevector, type and all, and builds the shuffle.
LlvmValue parse_shuffle_mask(Parser *p, LlvmValue x, LlvmValue y);

// locals.c

LlvmValue parse_value(Parser *p, LlvmType type);
static inline LlvmValue parse_typed_value(Parser *p) { return parse_value(p, parse_type(p)); }

// The general ways that operands.h falls back on. The last takes a local that is new, or has another type.
LlvmValue parse_any_value(Parser *p, LlvmType type);
Local *parse_any_local(Parser *p);
LlvmValue use_unsettled_local(Parser *p, Local *local, LlvmType type, Position position);

// Reads a name at the place that defines it.
LocalId parse_defined_name(Parser *p);
LocalId next_unnamed_local(Parser *p);

// Reads the same from `name` on, and then `ending`, if it is simply the next number.
static ALWAYS_INLINE bool take_next_number(Parser *p, const char *name, const char *ending, LocalId *id) {
    const uint32_t digits = read_short_number(name, id);
    if (UNLIKELY(!digits || *id != p->locals.next_number || *id >= p->locals.indexed_count ||
                 !starts_with(name + digits, ending)))
        return false;
    p->locals.next_number++;
    lex_move_to(&p->lex, name + digits + strlen(ending));
    return true;
}

static inline Local *local_at(const Parser *p, LocalId id) {
    return id & NAMED_LOCAL ? &p->locals.named.items[id - NAMED_LOCAL] : &p->locals.numbered.items[id];
}

void settle_earlier_uses(Parser *p, const Local *local, LlvmValue value, Position position);

static inline void define_local(Parser *p, LocalId id, LlvmValue value, Position position) {
    Local *local = local_at(p, id);
    if (UNLIKELY(local->state != LOCAL_UNSEEN)) settle_earlier_uses(p, local, value, position);
    local->value = value;
    local->state = LOCAL_DEFINED;
}

// Begins the block that the local names. The entry block is open already.
void define_block(Parser *p, LocalId id, bool is_entry);
void check_locals_are_defined(Parser *p);

// attributes.c

// Reads the number after `align`.
uint32_t parse_alignment(Parser *p);

// Fails on what riffle cannot honour, unless it is `only_declared`.
void parse_param_attributes(Parser *p, ParamAttributes *attributes, bool only_declared);

// Also those of a call or a variable. A group is the set that has its number.
void parse_function_attributes(Parser *p, Attributes *all);
void parse_attribute_group(Parser *p);

// conventions.c

// Reads a calling convention, if one is next. Fails on one that riffle cannot honour, unless it is `only_declared`.
Convention parse_convention(Parser *p, bool only_declared);

// metadata.c

void parse_metadata_definition(Parser *p);

// Reads the metadata after an instruction, from its comma on. `first` is the instruction's first node.
void parse_attachments(Parser *p, Ref first);

// Once the whole text is read.
void apply_branch_weights(Parser *p);

// metadata_uses.c

// Reads a kind and its node. `symbol` matters only for a definition.
void parse_global_attachment(Parser *p, SymbolId symbol, bool is_definition);

// Once the whole text is read.
void follow_metadata_uses(Parser *p);

// instructions.c

// Reads arithmetic, a cast, a comparison or the like, with `word` at the cursor; a void value if it is none of them.
LlvmValue parse_constant_expression(Parser *p, Word word);
uint32_t parse_any_promises(Parser *p);

// Each of these reads an instruction from after its word up to its metadata. The value is void if it has none.
LlvmValue parse_load(Parser *p);
LlvmValue parse_store(Parser *p);
LlvmValue parse_element_address(Parser *p);
LlvmValue parse_arithmetic(Parser *p, Op op);
LlvmValue parse_comparison(Parser *p, Op op);
LlvmValue parse_cast(Parser *p, Word word);

// The same for any instruction, from its first word.
LlvmValue parse_any_operation(Parser *p);

// blocks.c

// Each of these reads from after the instruction's word.
LlvmValue parse_phi(Parser *p);
void parse_branch(Parser *p);
void parse_switch(Parser *p);

BlockId parse_label(Parser *p);
void parse_function_body(Parser *p);

// edges.c

// Each of these reads from after the instruction's word.
LlvmValue parse_invoke(Parser *p);
LlvmValue parse_call_branch(Parser *p);
LlvmValue parse_landing_pad(Parser *p);
void parse_indirect_branch(Parser *p);

LlvmValue parse_block_address(Parser *p);

// At the end of a function's body: finds the blocks that only a `blockaddress` has named.
void place_remaining_labels(Parser *p);

// calls.c

LlvmValue parse_call(Parser *p, Word word);

// registers.c

// Reads a call's arguments. `intrinsic` follows "llvm.".
LlvmValue parse_register_access(Parser *p, const char *intrinsic, LlvmType result);

// Reads ahead in a numbered node of metadata, from after its `!{`.
void peek_register_name(Parser *p, uint64_t number);

// Once the whole text is read.
void apply_register_names(Parser *p);

// globals.c

SymbolId parse_symbol(Parser *p);
void parse_function(Parser *p, bool is_definition);
void parse_variable_or_alias(Parser *p);

// initializers.c

void parse_initializer(Parser *p, SymbolId variable, LlvmType type);
LlvmValue parse_aliasee(Parser *p, SymbolId alias);

// debug_info.c

// For a numbered node, from its `!DI`. Returns false, having read nothing, if it is of no kind that riffle keeps.
bool parse_debug_definition(Parser *p, uint32_t number, bool is_distinct);

// What follows `!dbg`, for the nodes from `first` on.
void parse_location(Parser *p, Ref first);
