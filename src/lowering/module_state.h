// What the files behind module.h share. No feeder includes this.
#pragma once

#include "lowering/module.h"

// What is in this section is only for LLVM's own passes.
#define METADATA_SECTION "llvm.metadata"

// What is known of a symbol beyond what the module records.
typedef struct {
    bool is_named, needs_declaration, is_declared, has_body;
    bool is_named_directly; // by code or data, as a plain address
    bool must_be_thread_local;
    bool has_jump_tables;
    uint8_t linkage;            // as in its Declaration
    const Prototype *prototype; // of a function, if it has attributes that change how it is called
    bool has_signature;         // that of the prototype, once a call has needed it
    SignatureId signature;
    FunctionAttributes attributes;
    const IntrinsicForm *intrinsic;
    SymbolId cell; // as in a TableEntry, plus one
} Global;

typedef struct {
    Site site; // has NO_REF for the function itself
    AttributeSet set;
} SetUse;

typedef struct {
    Site site;
    SymbolId callee;
} DirectCall;

// What the module was made for, and by.
typedef struct {
    bool has_foreign_va_list; // another architecture, or a system with another `va_list`
    bool knows_home;          // that architecture is `home`, one of riffle's own
    bool has_front_end;       // a compiler wrote the module
    bool marks_whole_values;  // and it writes `noundef`
    bool is_i386;
    Isa home;
    ForeignAbi stated;
} Origin;

struct ModuleState {
    ARRAY(Global) globals; // by SymbolId; runtime symbols at the end have none
    uint32_t settled_debug_nodes;
    Interner set_numbers;
    ARRAY(FunctionAttributes) sets; // by entry of `set_numbers`
    SymbolId noop_frame;            // plus one
    Interner label_keys;
    IndexArray labels; // by entry of `label_keys`

    // These are about what was added since the module was last finished.
    Origin origin;
    uint32_t first_definition;
    ARRAY(SetUse) sets_of_functions, sets_of_calls;
    ARRAY(DirectCall) direct_calls;
    IndexArray coroutines, profiled; // their symbols
};

// Pointers to globals go stale when one is added.
static inline Global *global_at(const Lowering *l, SymbolId id) { return &l->whole->globals.items[id]; }

static inline Node *node_of_site(const Lowering *l, Site site) {
    const Function *fn = symbol_at(l->module, site.function)->function;
    return &(fn ? fn : l->b.fn)->nodes.items[site.node]; // it may still be open
}

// A private symbol that no input can name. `purpose` shows in its name.
SymbolId add_private_symbol(Lowering *l, SymbolKind kind, const char *purpose);

// Empty if the set was never defined.
const FunctionAttributes *attributes_of_set(const Lowering *l, AttributeSet set);
void count_parameters(Lowering *l, const Prototype *prototype);
void apply_protector(Function *fn, const FunctionAttributes *attributes);

// `name` follows "llvm.coro.".
LlvmValue lower_coroutine_intrinsic(Lowering *l, const char *name, const Prototype *prototype);

// Those of one function follow each other. It resets `scratch`.
void hint_cold_calls(Lowering *l, const Site *calls, uint32_t count);

// The steps of llvm_finish_module, in their order.
void check_globals(const Lowering *l);
void apply_attributes(const Lowering *l);
void check_data_size(const Lowering *l);
void complete_calls(Lowering *l);
void refuse_va_lists(const Lowering *l);
void adapt_foreign_calls(Lowering *l);
void split_coroutines(Lowering *l);
void call_profilers(Lowering *l);

// debug_info.c

void settle_debug_info(Lowering *l);
