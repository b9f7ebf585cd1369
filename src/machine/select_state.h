// What the files of the selection driver share.
#pragma once

#include "machine/model.h"

// Until the whole function is selected, an operand may name a value instead of a register.
#define STAND_IN (UINT32_C(1) << 31)
#define DEMANDED STAND_IN

// The instructions that compute a free-floating value for one block, or for one loop nest.
typedef struct {
    InstArray insts;
    Vreg vreg;
    BlockId block;  // where they go
    uint32_t group; // the earliest that needs them
    uint32_t next;  // in a chain of those with one place, plus one
} Materialized;

// The instructions for one node. A block's groups are made last first.
typedef struct {
    uint32_t start;     // in Selector.insts
    uint32_t constants; // the chain of Materialized to put before it
} Group;

typedef struct {
    BlockId before; // where constants go once they leave this loop; NO_BLOCK if they should stay
    bool has_inner_loop;
    bool has_siblings_inside; // at any depth
    bool has_calls;
} LoopSummary;

// The ends of two chains of nodes that are selected with a block, though they lie in others.
typedef struct {
    Ref last_hoisted;          // at its end
    Ref first_sunk, last_sunk; // at its start
} MovedNodes;

struct SelectorState {
    Cfg cfg;
    const uint32_t *uses;
    uint32_t counted_nodes; // how many `uses` covers
    Vreg *registers;        // by Ref: NO_VREG, DEMANDED, or once selected its register or another's stand-in
    BlockId *block_of;      // by Ref; null if there is only one block
    MovedNodes *moved;      // by BlockId
    Ref *moved_before;      // by Ref: the one before it in its chain
    LoopSummary *loops;     // by header
    BlockId block;
    BlockId hoisting_block; // where this block's constants go
    Ref last_effect;        // the nearest before the root, or something before the block
    Ref tail_call;          // the call that takes the place of its block's return
    IndexArray pending_results;
    ARRAY(Group) groups;

    ARRAY(Materialized) materialized;
    IndexArray latest_local, latest_hoisted; // by Ref: an index into `materialized`, plus one
    uint32_t *hoisted_into;                  // by BlockId: a chain
    InstArray *enclosing_constant;           // while one free-floating value is computed from another
};

// The register of a free-floating value. It is hoisted out of loops only if `may_hoist`.
Vreg select_free_value(Selector *s, Ref ref, bool may_hoist);

// Selects a node that the driver handles itself; gives ARG_NONE for any other.
Arg select_control(Selector *s, Ref ref);
void select_entry(Selector *s);

// Changes the function, and so comes before any analysis.
void split_conditions(Function *fn, Arena *arena);

// These two change `block_of`. The first moves work that a loop would repeat to just before that loop,
// and the second moves work past a branch if only one side needs it.
void hoist_invariants(Selector *s);
void sink_to_users(Selector *s);

// Where the constants that a block uses are best computed: in it, or before the loops around it.
BlockId block_for_constants(const Selector *s, BlockId block);

// Fails if no rule applies.
Arg select_by_rules(Selector *s, Ref ref);

static inline RegClassId select_class(const Selector *s, Type type) { return s->target->arch->model->class_of(type); }

// Machine blocks are numbered in order.
static inline BlockId machine_block_of(const Selector *s, BlockId block) {
    return block == NO_BLOCK ? NO_BLOCK : s->state->cfg.blocks[block].rank;
}
