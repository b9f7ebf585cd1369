// What the files that parse text into the graph share. src/text cannot serve, since it keeps nothing that a client
// could look at, change or print; this uses its lexer. Only names and the types of operands are checked, as in LLVM's
// parser.
#pragma once

#include "text/literals.h"
#include "text/word_attributes.h"
#include "llvm/text/text.h"

// What a name or a number of the text stands for. One that has been used, and not yet defined, has a stand-in.
typedef struct {
    void *item;
    Position first_use;
    bool is_defined;
} Mention;

typedef struct {
    Interner keys;
    ARRAY(Mention *) mentions;
    uint32_t next_number; // for what is defined without a name
} Mentions;

typedef struct {
    LLVMValueRef holder;
    Mention *group;
} GroupUse;

// A call of an intrinsic that may never be declared.
typedef struct {
    LLVMValueRef callee;
    LLVMTypeRef type; // null if the call was dropped
} IntrinsicUse;

typedef struct {
    Lexer lex;
    Arena arena;
    TypeTable literal_types; // only to spell a number's type
    LLVMContextRef context;
    LLVMModuleRef module;
    bool reuses_types;
    uint32_t depth;
    Mentions globals, types, nodes, groups;
    Mentions functions; // by the bytes of their handles: the Mentions of their locals
    Mentions *locals;   // of the open function, or null
    ARRAY(GroupUse) group_uses;
    ARRAY(IntrinsicUse) intrinsic_uses;
    GraphValues stack; // the operands of what is being read
} GraphParser;

#define parser_fail(p, position, ...) fail((p)->arena.errors, ERROR_INVALID, position, __VA_ARGS__)

static inline void descend(GraphParser *p) {
    if (++p->depth > MAX_NESTING) lex_fail(&p->lex, ERROR_LIMIT, "this nests past the limit of %d levels", MAX_NESTING);
}

static inline void ascend(GraphParser *p) { p->depth--; }
static inline void push_operand(GraphParser *p, LLVMValueRef value) { ARRAY_PUSH(&p->arena, p->stack, value); }

// parse_names.c

// The name is empty if the text gives a number.
typedef struct {
    Mention *mention;
    Span name;
    Position position;
    uint32_t number;
} Named;

// Reads the name or number at the cursor, or after the sigil there.
Named read_mention(GraphParser *p, Mentions *mentions);
Named next_unnamed(GraphParser *p, Mentions *mentions);

// Fails if it has been defined before.
void note_definition(GraphParser *p, Mentions *mentions, Named named);
void check_defined(GraphParser *p, const Mentions *mentions);
Mentions *locals_of(GraphParser *p, LLVMValueRef function);

// Takes the word that is next, if it is one of these, and gives its number; else UINT32_MAX.
#define NOT_SPELLED UINT32_MAX
uint32_t take_spelled(GraphParser *p, const Spellings *spellings);
uint32_t expect_spelled(GraphParser *p, const Spellings *spellings, const char *what);
void expect_keyword(GraphParser *p, const char *word);
uint32_t read_small_number(GraphParser *p);

// Takes a comma, unless metadata follows it.
bool take_comma(GraphParser *p);

// parse_types.c

LLVMTypeRef read_type(GraphParser *p);
void read_type_definition(GraphParser *p);

// The number in `addrspace(1)`, if that is next; else 0.
uint32_t read_address_space(GraphParser *p);

// parse_values.c

LLVMValueRef read_value(GraphParser *p, LLVMTypeRef type);
LLVMValueRef read_typed_value(GraphParser *p);
LLVMValueRef read_constant(GraphParser *p, LLVMTypeRef type);
LLVMValueRef read_local(GraphParser *p, Mentions *locals, LLVMTypeRef type);
void define_graph_local(GraphParser *p, Named named, LLVMValueRef value);

// parse_instructions.c

// 0 unless an opcode is next.
LLVMOpcode peek_opcode(GraphParser *p);
LLVMValueRef read_expression(GraphParser *p);
void read_body(GraphParser *p, LLVMValueRef function);

// parse_attributes.c

typedef struct {
    Annotations annotations;
    ARRAY(Mention *) groups;
} ParsedAttributes;

// Adds those that are next. Only at FUNCTION_PLACE may they name groups.
void read_attributes(GraphParser *p, ParsedAttributes *into, uint32_t place);
void apply_parsed_attributes(GraphParser *p, LLVMValueRef holder, const ParsedAttributes *attributes);
void read_attribute_group(GraphParser *p);
void apply_attribute_groups(const GraphParser *p);
uint32_t read_convention(GraphParser *p);

// parse_metadata.c

// A string, a node, or a value.
LLVMValueRef read_metadata(GraphParser *p);
Annotation read_attachment(GraphParser *p);
void read_metadata_definition(GraphParser *p);

// parse_globals.c

void read_function(GraphParser *p, bool is_definition);
void read_variable_or_alias(GraphParser *p);
LLVMComdatRef read_comdat_name(GraphParser *p);
