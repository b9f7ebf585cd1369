// What the files of the selection driver share.
#pragma once

#include "machine/model.h"

// The instructions that compute a free-floating value for one block, or for one loop nest.
typedef struct {
    InstArray insts;
    Vreg vreg;
    BlockId block; // where they go
    uint32_t root; // the earliest that needs them, as an index into `root_starts`
    uint32_t next; // in the chain of those hoisted into one block, plus one
} Materialized;

typedef struct {
    Operand *first, *end;
} OperandRun;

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
    const MachineModel *model;
    Cfg cfg;
    const uint32_t *uses;
    uint32_t counted_nodes; // how many `uses` covers
    BlockId *block_of;      // by Ref; null if there is only one block
    MovedNodes *moved;      // by BlockId
    Ref *moved_before;      // by Ref: the one before it in its chain
    LoopSummary *loops;     // by header
    BlockId block;
    bool is_selecting_operand;
    Ref effect_free_from; // no effect lies from here up to the root; it is lowered only when something asks
    Ref tail_call;        // the call that takes the place of its block's return
    IndexArray pending_results;
    IndexArray parameters; // those that are demanded, last first
    Ref caught[2];         // the block's OP_CAUGHT that are demanded
    IndexArray aliases;    // the nodes whose register is another's stand-in
    ARRAY(OperandRun) operand_runs;

    // The block's instructions so far lie from `code` to `code_end`, and there is room down to `code_limit`.
    MachineInst *code_limit, *code, *code_end;
    uint32_t *root_starts; // for each of its roots so far: how many instructions before the end its own begin
    uint32_t root_count;

    ARRAY(Materialized) materialized;
    IndexArray latest_local, latest_hoisted; // by Ref: an index into `materialized`, plus one
    uint32_t *hoisted_into;                  // by BlockId: a chain
    InstArray *enclosing_constant;           // while one free-floating value is computed from another
};

// Whether the driver selects the node itself, as it does those that end blocks.
static inline bool is_control(Op op) {
    static const bool ops[OP_COUNT] = {[OP_PARAM] = true,  [OP_RESULT] = true, [OP_CALL] = true,
                                       [OP_FREEZE] = true, [OP_OPAQUE] = true, [OP_BARRIER] = true,
                                       [OP_CAUGHT] = true, [OP_LABEL] = true,  [OP_ASSEMBLY] = true};
    return ops[op];
}

Arg select_control(Selector *s, Ref ref);
void select_entry(Selector *s);
void select_landing(Selector *s);

// Returns the first node that it has taken: the end itself, or the call that an `invoked` follows.
Ref select_block_end(Selector *s, Ref ref);

// The first node of the run before the root that has no effect. The search stops at `limit`.
Ref start_of_effect_free_run(const Selector *s, Ref limit);

// Changes the function, and so comes before any analysis.
void split_conditions(Function *fn, Arena *arena);

// These two change `block_of`. The first moves work that a loop would repeat to just before that loop,
// and the second moves work past a branch if only one side needs it.
void hoist_invariants(Selector *s);
void sink_to_users(Selector *s);

// Where the constants that a block uses are best computed: in it, or before the loops around it.
BlockId block_for_constants(const Selector *s, BlockId block);

// Hands a shuffle to the planner, and fails on anything else.
Arg select_without_rule(Selector *s, Ref ref);

static inline Arg select_by_rules(Selector *s, Ref ref) {
    const Arg result = s->state->model->select(s, ref);
    return result.kind != ARG_NONE ? result : select_without_rule(s, ref);
}

static inline RegClassId select_class(const Selector *s, Type type) { return s->state->model->class_of(type); }

// Machine blocks are numbered in order.
static inline BlockId machine_block_of(const Selector *s, BlockId block) {
    return block == NO_BLOCK ? NO_BLOCK : s->state->cfg.blocks[block].rank;
}
