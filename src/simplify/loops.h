// Loop strength reduction. An address that grows steadily with a loop's counter becomes a pointer of its own,
// and a counter that is then needed only to end the loop counts down to zero.
// The plan is made on the old function, and the simplifier carries it out as it rewrites.
#pragma once

#include "ir/rewriter.h"

enum { MAX_LINEAR_TERMS = 4, MAX_LOOP_SERIES = 24 };

// An old value that is the same in every round of the loop, extended to the counter's type. NO_REF stands for one.
typedef struct {
    Ref value;
    Op extension; // OP_SEXT, OP_ZEXT, or OP_NONE if it has that type
} Invariant;

typedef struct {
    Invariant value, factor;
    uint64_t weight;
} Term;

// counter * scale * factor, plus each term's value * factor * weight, plus offset.
typedef struct {
    Ref counter; // an old phi, or NO_REF
    Invariant factor;
    uint64_t scale, offset;
    uint32_t term_count;
    Term terms[MAX_LINEAR_TERMS];
} Linear;

// Values that differ only in their offset.
typedef struct {
    Linear form;       // of the lowest
    bool has_own_phi;  // otherwise it is a base from before the loop, indexed by the counter
    Ref current, next; // new values: the phi or the base; and the phi's value for the next round
} Series;

typedef struct {
    BlockId header, entry, latch;
    BlockId stepping_block; // at whose end the series advance
    ARRAY(Series) series;
} ReducedLoop;

typedef struct {
    const ReducedLoop *loop;
    uint32_t series;
    uint64_t offset; // from the series' form
} Replacement;

typedef struct {
    ReducedLoop **loops;        // by header; both are null if there is nothing to do
    Replacement **replacements; // by Ref: for an address or an exit test
} LoopPlan;

LoopPlan plan_loops(const Rewriter *r);

// The rest are only for a plan with loops.

// Appends the new phis of a block, after `phi_count` others.
void build_series_phis(Rewriter *r, const LoopPlan *plan, BlockId block, uint32_t phi_count);

// Called just before the node that ends a block.
void step_series(Rewriter *r, const LoopPlan *plan, BlockId block);

// Writes what a jump passes to the new phis, at most MAX_LOOP_SERIES values, and returns how many.
uint32_t pass_series(Rewriter *r, const LoopPlan *plan, BlockId from, BlockId to, Ref *values);

// The new value of an old node that has a replacement.
Ref build_replacement(Rewriter *r, const LoopPlan *plan, BlockId block, Ref old);

// What the loop's entry or latch passes to one of its old phis.
static inline Ref loop_input(const Function *old, BlockId from, Ref phi) {
    return node_list(old, block_end(old, from)).items[arg_of(old, phi, 0)];
}

// What is added to a counter in each round.
static inline Ref counter_step(const Function *old, const ReducedLoop *loop, Ref counter) {
    const Node *sum = node_at(old, loop_input(old, loop->latch, counter));
    return sum->args[sum->args[0] == counter];
}
