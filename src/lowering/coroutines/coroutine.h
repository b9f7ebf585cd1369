// Switched-resume coroutines. A coroutine is lowered as one function, with markers where its intrinsics were. When the
// module is finished, and so before any function is compiled, it is cut into three: the ramp, which keeps its name and
// runs to the first suspend, and the two whose addresses open the frame, which resume and destroy it.
//
// Each part is the whole function with some edges cut: the ramp leaves every suspend by its `suspended` edge, and the
// others also enter at the suspends. A value lives in the frame just if some part uses it where its definition does
// not dominate. It is stored once, after its definition, and loaded in each block that has such a use.
#pragma once

#include "ir/cfg.h"
#include "lowering/module_state.h"

// The `aux` of OP_COROUTINE. Its a is undefined where nothing else is said.
typedef enum {
    MARK_ID,         // a: the promise, or null; b: the alignment of the frame's memory, or 0
    MARK_BEGIN,      // a: the frame's memory, which it gives
    MARK_FRAME,      // gives the same
    MARK_SIZE,       // of the frame
    MARK_ALIGNMENT,  // likewise
    MARK_SAVE,       // from here on, another thread may resume the coroutine
    MARK_SUSPEND,    // a: its save; b: whether it is final. A jump table on it follows, with the SuspendEdges.
    MARK_FREE,       // gives a, which is about to be freed
    MARK_END,        // ends its block, but for a jump
    MARK_UNWIND_END, // an exception leaves the coroutine
    MARK_IN_RAMP,    // an i1: b in the ramp, and its opposite elsewhere
} Mark;

// Each leads to a block of its own, without phis.
typedef enum { EDGE_RESUMED, EDGE_DESTROYED, EDGE_SUSPENDED, EDGE_COUNT } SuspendEdge;

// The first two are also the frame's first words.
typedef enum { PART_RESUME, PART_DESTROY, PART_RAMP, PART_COUNT } Part;

// What a coroutine's function is to one of its parts: the same nodes, with other ends for some blocks.
typedef struct {
    Function *fn;
    Cfg cfg;
} PartView;

// An address that is a sum with a slot.
typedef struct {
    uint32_t slot; // plus one; 0 for any other value
    bool is_fixed; // it lies `offset` bytes into the slot
    uint64_t offset;
} SlotAddress;

typedef struct {
    uint32_t offset;   // 0 for a slot that stays on the stack
    bool is_realigned; // it asks for more than the frame has, so it lies at the next aligned address
    bool is_copied;    // it is in use before there is a frame, on the stack
    uint32_t copy_of;  // plus one: the parameter that was passed by value
} SlotPlace;

typedef struct {
    Lowering *l;
    Arena *arena;
    Function *fn; // has its `cfg` and `uses`
    const BlockId *homes;
    Ref id, begin;
    IndexArray suspends; // the final ones last; the frame holds the index of the latest
    uint32_t resumable;  // how many are not final
    uint32_t *states;    // by the Ref of a save, plus one
    PartView views[PART_COUNT];

    // The frame.
    SlotAddress *addresses; // by Ref
    SlotPlace *slots;
    uint32_t *offsets; // by Ref; 0 for a value that is not kept there
    uint32_t state_offset, size, alignment;
} Coroutine;

static inline bool is_mark(const Node *node, Mark mark) { return node->op == OP_COROUTINE && node->aux == mark; }

// The marker of the suspend that ends the block, or NO_REF.
static inline Ref suspend_at_end(const Function *fn, BlockId block) {
    const Node *end = block_end(fn, block);
    return end->op == OP_JUMP_TABLE && is_mark(node_at(fn, end->args[0]), MARK_SUSPEND) ? end->args[0] : NO_REF;
}

static inline bool comes_after_begin(const Coroutine *c, Ref ref) {
    const BlockId home = c->homes[ref], begin = c->homes[c->begin];
    return home == begin ? ref > c->begin : cfg_dominates(c->fn->cfg, begin, home);
}

// Whether every part can compute the value wherever it needs it.
static inline bool is_recomputed(const Coroutine *c, Ref ref) {
    const Node *node = node_at(c->fn, ref);
    return op_has((Op)node->op, FLOATS_FREE) || c->addresses[ref].is_fixed ||
           (node->op == OP_COROUTINE && node->aux != MARK_FREE);
}

// Whether the part has computed the value on every way to a use in this block.
static inline bool is_at_hand(const Coroutine *c, Part part, Ref ref, BlockId block) {
    const Cfg *cfg = &c->views[part].cfg;
    const BlockId home = c->homes[ref];
    return part == PART_RAMP || (home != 0 && cfg->blocks[home].rank != NO_BLOCK && cfg_dominates(cfg, home, block));
}

// Calls `visit` for each operand of a needed node, and for what a jump passes to needed phis.
typedef void OperandVisitor(void *context, Ref user, Ref operand);
void visit_operands(const Coroutine *c, const Function *view, Ref user, OperandVisitor *visit, void *context);

static inline bool is_needed(const Coroutine *c, const Function *view, Ref ref) {
    const Node *node = node_at(view, ref);
    return (c->fn->uses[ref] || node_has_effect(node)) && !op_has((Op)node->op, FLOATS_FREE);
}

// intrinsics.c

SignatureId part_signature(Lowering *l);

// Adds a local symbol whose name starts with these two.
SymbolId add_own_symbol(Lowering *l, const char *name, const char *suffix, SymbolKind kind);

// Gives the symbol a copy of the function.
void define_part(Lowering *l, SymbolId symbol, const Function *fn);

// suspends.c

// Leads each edge of a suspend past the branches that test its result, in place.
void thread_suspends(Function *fn, Arena *arena);

// frame.c

void lay_out_frame(Coroutine *c);

// parts.c

void view_part(Coroutine *c, Part part);
Function *build_part(const Coroutine *c, Part part, const SymbolId symbols[PART_COUNT]);
