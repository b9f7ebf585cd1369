// What riffle does about each thing that a module may ask of a code generator, by the tables of demands.def.
// Nothing here knows of syntax: it takes names and values. Failures go to the arena's errors.
#pragma once

#include "base/span.h"
#include "ir/module.h"

// The attributes of functions and calls that have no value, and matter.
typedef enum {
    TRAIT_NO_UNWIND = 1 << 0,
    TRAIT_UNWIND_TABLE = 1 << 1,
    TRAIT_RETURNS_TWICE = 1 << 2,
    TRAIT_NO_RED_ZONE = 1 << 3,
    TRAIT_PROTECTS_BUFFERS = 1 << 4,
    TRAIT_PROTECTS_OBJECTS = 1 << 5,
    TRAIT_PROTECTS_ALWAYS = 1 << 6,
    TRAIT_NO_TAIL_CALLS = 1 << 7,
    TRAIT_NO_RETURN = 1 << 8,
    TRAIT_STRICT_FLOATS = 1 << 9,
    TRAIT_NO_MERGING = 1 << 12,
    TRAIT_UNTRACKED = 1 << 13,
    TRAIT_COLD = 1 << 14,
    TRAIT_CHOOSES_FRAME_POINTER = 1 << 15,
} Trait;

typedef struct {
    uint32_t traits;   // Trait
    uint32_t flags;    // FunctionFlag
    uint32_t defences; // Defence
    uint32_t alignment;
    uint32_t protected_size; // "stack-protector-buffer-size", or 0
    const char *refused;     // an attribute or a feature that riffle cannot honour
    Position refused_position;
    uint32_t warned_frame_size; // these three are as in Symbol
    const char *call_error, *call_warning;
    const char *entry_hook, *exit_hook; // a profiler's functions, or null
    const char *jump_table_ban;         // the attribute that forbids a plain jump table, or null
    const char *cpu, *tuned_cpu, *features;
} FunctionAttributes;

// A declaration may ask for anything, so the failure waits until a definition is known to have the attribute.
void note_refused_attribute(FunctionAttributes *attributes, Span name, Position position, Arena *arena);

// For a function, a call or a variable. What is kept of the strings is copied to `arena`.
void add_string_attribute(FunctionAttributes *attributes, Span name, Span value, Position position, Arena *arena);
void merge_attributes(FunctionAttributes *into, const FunctionAttributes *from);

// Both are sets of Defence.
uint32_t possible_defences(Isa isa);
const char *attribute_of_defences(uint32_t defences);

// Whether the feature is one that riffle refuses on any target, for it asks for a defence or another convention.
bool feature_is_refused(Span name, bool is_on);

typedef enum {
    ATTACHMENT_HARMLESS,
    ATTACHMENT_LOCATION,
    ATTACHMENT_WEIGHTS,
    ATTACHMENT_NONTEMPORAL,
    ATTACHMENT_INVARIANT,
    ATTACHMENT_OUTSIDE_FRAME, // of a coroutine
    ATTACHMENT_TYPE_HASH,     // Symbol.type_hash
    ATTACHMENT_ASSOCIATE,     // Symbol.associate
    ATTACHMENT_REFUSED_ON_DEFINITION,
    ATTACHMENT_REFUSED
} Attachment;

// What to do with metadata of this kind. Fails if it is refused. An instruction counts as a definition.
Attachment accept_attachment(Span kind, bool is_on_definition, Position position, Errors *errors);

// The note that the strings of this named metadata go to, or NOTE_COUNT.
LinkerNote note_of_named_metadata(Span name);

// A value that is no number counts as 1.
void apply_module_flag(Module *module, Isa isa, Span name, uint64_t value, Position position);

// `property` is "partition" or "code_model".
void check_global_property(Span property, Span value, Position position, Errors *errors);

// `intrinsic` is the callee's name after "llvm.", or null.
void check_operand_bundles(const char *intrinsic, Position position, Errors *errors);

// Checks a `target datalayout` against the module's target. If it is another architecture's, the module takes from it
// the alignments in which the two differ.
void apply_data_layout(Module *module, const char *text, bool is_foreign, Position position);
