// The few helpers that all targets' code shares and that nothing outside them needs.
#pragma once

#include "machine/select.h"
#include "target/rows.h"

// The last two arguments of a target's `emit`.
#define ARG_LIST(...) (const Arg[]){__VA_ARGS__}, COUNT_OF(((const Arg[]){__VA_ARGS__}))

// Declares the functions that `select NAME TARGET PREFIX` gives in a rules file.
#define SELECTION_RULES(TARGET, NAME)                                                                                  \
    extern const uint16_t TARGET##_##NAME##_types[OP_COUNT];                                                           \
    Arg TARGET##_select_##NAME(Selector *s, Ref ref);                                                                  \
    bool TARGET##_selects_##NAME(const Target *target, const Function *fn, const Node *node)

// Whether a set has a rule for the node's operation and type, given its `TARGET_NAME_types`.
static inline bool has_rule_for(const uint16_t *types, const Node *node) {
    return types[node->op] & type_class(node->type);
}

static inline Type root_type(const Selector *s) { return type_of(s->fn, s->root); }

// The node, if it is this operation and the root may do its work; else null.
static inline const Node *foldable(const Selector *s, Ref ref, Op op) {
    return op_of(s->fn, ref) == op && select_can_fold(s, ref) ? node_at(s->fn, ref) : NULL;
}

// Where a target's `put` appends instructions on real registers, after allocation.
typedef struct {
    MachineFunction *mf;
    InstArray *out;
} Assembler;

// Where a place in the frame lies.
typedef struct {
    PhysReg base;
    int64_t offset;
} FrameAddress;

// The cheapest model that can reach a thread-local variable. Those before TLS_INITIAL_EXEC need a call.
static inline TlsModel tls_model(const Selector *s, SymbolId id) {
    const Symbol *symbol = symbol_at(s->fn->module, id);
    if (symbol->tls == TLS_LOCAL_EXEC || (!s->fn->module->is_executable && s->target->is_pic)) return symbol->tls;
    return symbol->is_defined || symbol_binds_locally(symbol) ? TLS_LOCAL_EXEC : TLS_INITIAL_EXEC;
}

static inline void drop_nothings(InstArray *insts) {
    uint32_t kept = 0;
    while (kept < insts->count && insts->items[kept].opcode != MI_NOTHING) kept++;
    for (uint32_t i = kept; i < insts->count; i++)
        if (insts->items[i].opcode != MI_NOTHING) insts->items[kept++] = insts->items[i];
    insts->count = kept;
}
