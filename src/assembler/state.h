// What the assembler's own files share.
//
// Code and data go into pieces: one for each statement of inline assembly, and one for each other section that is
// written to. A piece is bytes, with stretches among them whose size depends on where things lie. A statement's piece
// is laid out with its function; the others join their sections once that function, or the module's assembly, is done.
// Fixups wait to the very end, when every label and every symbol of the module has its place.
#pragma once

#include "assembler/syntax.h"

typedef struct AsmPiece AsmPiece;
typedef struct AsmLabel AsmLabel;

// A statement, for messages.
typedef struct {
    const char *text;
    Position position;
} AsmSource;

typedef ARRAY(AsmSource) AsmSources;

typedef struct {
    AsmPiece *piece;
    uint32_t offset;    // in its bytes
    uint32_t stretches; // how many lie before
} AsmPoint;

typedef enum {
    STRETCH_ALIGNMENT,
    STRETCH_BRANCH,
    STRETCH_FILL,
    STRETCH_ORIGIN,
    STRETCH_LEB,
    STRETCH_SIGNED_LEB
} StretchKind;

typedef struct {
    StretchKind kind;
    uint32_t offset; // in the piece's bytes
    uint32_t size;
    uint32_t shift;       // the sizes of this one and of all before it
    const AsmExpr *value; // a destination, a count, an offset or a number
    uint32_t alignment, most_padding;
    uint64_t filler;
    uint8_t filler_size; // 0 for instructions that do nothing
    AsmBranch branch;
    AsmSource source;
} AsmStretch;

typedef struct {
    AsmPoint at;
    bool is_data;
} AsmMark;

#define IN_FUNCTION UINT32_MAX

struct AsmPiece {
    SectionId section;
    SectionId origin; // what `start` counts from: a section, IN_FUNCTION, or NO_SECTION before it is laid out
    uint64_t start;
    uint32_t alignment;
    ByteArray bytes;
    ARRAY(AsmStretch) stretches;
    ARRAY(AsmMark) marks; // where code and data begin, for targets with mapping symbols
};

typedef enum { STATES_NOTHING, STATES_LOCAL, STATES_GLOBAL, STATES_WEAK } StatedBinding;

struct AsmLabel {
    const char *name;
    AsmPoint at;          // without a piece, unless it is defined as a label
    const AsmExpr *value; // from `.set`
    const AsmExpr *size;
    AsmLabel *previous, *next; // of a number: what `1b` and `1f` mean
    AsmLabel *far_jump;        // in the JIT
    SymbolId symbol;           // or NO_SYMBOL
    StatedBinding binding;
    Visibility visibility;
    StatedType type;
    uint32_t local_entry_offset;
    uint32_t common_alignment;
    bool is_temporary;      // the object has no symbol for it
    bool is_weak_reference; // to its `value`
    AsmSource source;       // that last said anything of it
};

struct AsmExpr {
    char operation; // 0 for a number and 'l' for a label
    uint8_t height;
    int64_t number;
    AsmLabel *label;
    const AsmExpr *left, *right;
};

// plus - minus + number.
typedef struct {
    AsmLabel *plus, *minus;
    int64_t number;
} AsmSum;

typedef struct {
    AsmPoint at;
    FixupKind kind;
    uint8_t size;
    const AsmExpr *value;
    AsmSource source;
} AsmFixup;

typedef struct {
    SectionId id;
    uint32_t subsection;
    AsmPiece *open; // or null
} AsmSection;

typedef struct {
    AsmSection *current, *previous;
} AsmSectionChoice;

typedef struct {
    AsmSection *section;
    AsmLabel *label;
    const AsmExpr *value;
    uint32_t size;
} AsmLiteral;

typedef struct {
    Span name, fallback;
    bool is_required, takes_rest;
} AsmParameter;

typedef struct {
    ARRAY(AsmParameter) parameters;
    const AsmSource *body; // null once it is purged
    uint32_t length;
} AsmMacro;

typedef struct {
    AsmPoint at;
    uint8_t kind; // frames.c's own
    uint8_t dwarf_register;
    int64_t number;
} AsmRule;

typedef struct {
    AsmPoint start, end;
    uint32_t subsection;
    ARRAY(AsmRule) rules;
    AsmUnwinding unwinding;
} AsmFrame;

typedef struct {
    AsmLabel *label;
    Span name;
    bool removes; // the label's own name
} AsmVersion;

typedef struct {
    SectionId section;
    AsmLabel *label;
} AsmLink;

struct AsmState {
    Object *object;
    AsmSource source;
    uint64_t budget;     // for text that is expanded, and for bytes
    uint32_t depth;      // of macros and repetitions
    uint32_t expansions; // of macros, for `\@`
    uint32_t statement_count;
    bool leaves_macro;
    bool evaluates_arguments; // after `.altmacro`, those that start with `%`

    Interner label_names;
    ARRAY(AsmLabel *) labels;
    Interner macro_names;
    ARRAY(AsmMacro) macros;
    Interner mnemonics;
    ARRAY(AsmMeanings) meanings;
    Interner register_names;
    ARRAY(Span) named_registers;
    uint32_t alias_depth;

    Interner section_keys;
    ARRAY(AsmSection *) sections;
    Interner unique_keys;
    IndexArray unique_sections;
    AsmSectionChoice choice;
    ARRAY(AsmSectionChoice) pushed;
    ARRAY(AsmSection *) written, postponed; // those with an open piece; the second are later subsections
    ARRAY(AsmFixup) fixups;
    ARRAY(AsmLiteral) literals;
    ARRAY(AsmVersion) versions;
    ARRAY(AsmLink) links;

    // The function that is being compiled.
    AsmSection *home;
    AsmPiece *function; // empty, and at its start
    ARRAY(AsmPiece *) statements;
    uint32_t rounds; // of relaxing
    AsmFrame function_frame;

    AsmFrame *open_frame;
    ARRAY(AsmFrame *) frames;
};

// scan.c
void asm_spend(Asm *a, uint64_t amount);
bool asm_is_name_char(char c);
Span asm_expect_name(Asm *a);
bool asm_take_string(Asm *a, Span *string);
Span asm_take_rest(Asm *a);
int64_t asm_expect_number(Asm *a, int64_t least, int64_t greatest);

// Takes comments out and adds each statement. `in_comment` carries over to the next text.
void asm_split(Asm *a, const char *text, Position position, bool *in_comment, AsmSources *statements);

// expressions.c
const AsmExpr *asm_expect_expression(Asm *a);
const AsmExpr *asm_of_label(Asm *a, AsmLabel *label);

// Returns false if it is not a sum, at least with what is known so far.
bool asm_evaluate(Asm *a, const AsmExpr *expression, AsmSum *sum);
int64_t asm_known_value(Asm *a, const AsmExpr *expression);

// statements.c
void asm_run(Asm *a, const AsmSource *statements, uint32_t count);
void asm_run_text(Asm *a, const char *text, Position position);

// Each family of directives returns false if the name is not one of its own.
bool asm_data_directive(Asm *a, Span name);    // data.c
bool asm_section_directive(Asm *a, Span name); // sections.c
bool asm_symbol_directive(Asm *a, Span name);  // symbols.c
bool asm_frame_directive(Asm *a, Span name);   // frames.c

// macros.c: these take the statements after the one at hand, and give how many of them they have used.
uint32_t asm_define_macro(Asm *a, const AsmSource *following, uint32_t count);
uint32_t asm_repeat(Asm *a, Span directive, const AsmSource *following, uint32_t count);
bool asm_run_macro(Asm *a, Span name);
void asm_purge_macro(Asm *a);

// data.c
void asm_emit_value(Asm *a, const AsmExpr *value, uint32_t size);
void asm_align(Asm *a, uint32_t alignment);
void asm_emit_literals(Asm *a, const AsmSection *section); // of every section, if that is null

// sections.c
AsmSection *asm_section(Asm *a, SectionId id, uint32_t subsection);
void asm_enter_section(Asm *a, AsmSection *section);
void asm_enter_named_section(Asm *a, const char *name);

// pieces.c
AsmPiece *asm_new_piece(Asm *a, SectionId section);
AsmPoint asm_point(Asm *a);
void asm_add_stretch(Asm *a, AsmStretch stretch);
void asm_mark(Asm *a, bool is_data);
uint64_t asm_offset_of(AsmPoint point);

// Its section is NO_SECTION if it is not known yet, and may be IN_FUNCTION.
Location asm_locate(const Asm *a, const AsmLabel *label);
uint32_t asm_place_piece(AsmPiece *piece, uint64_t start); // gives its size
bool asm_relax_piece(Asm *a, AsmPiece *piece, uint32_t round);
void asm_write_piece(Asm *a, AsmPiece *piece);
void asm_close_section(Asm *a, AsmSection *section);

// symbols.c
AsmLabel *asm_new_label(Asm *a);
AsmLabel *asm_label(Asm *a, Span name);
AsmLabel *asm_numbered_label(Asm *a, Span digits, bool is_ahead);
void asm_define_label(Asm *a, Span name);
void asm_assign(Asm *a, Span name);
bool asm_is_defined(const Asm *a, const AsmLabel *label);
bool asm_is_weak(const Asm *a, const AsmLabel *label);

// exports.c
SymbolId asm_symbol_of(Asm *a, AsmLabel *label);
void asm_export_labels(Asm *a);
void asm_export_versions(Asm *a);

// fixups.c
void asm_add_far_jumps(Asm *a);
void asm_resolve_fixups(Asm *a);

// frames.c
void asm_add_frames(Asm *a, bool are_subsections_placed);

// substitution.c
const char *asm_substitute(Asm *a, const MachineFunction *mf, const MachineInst *inst);
