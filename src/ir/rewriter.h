// The frame of a pass that builds a new function from an old one, block by block in dominance order,
// leaving out what is unreachable or unused.
#pragma once

#include "ir/builder.h"
#include "ir/cfg.h"

typedef struct Rewriter {
    Builder builder; // first, so that a transform can get from its Builder to the pass
    const Function *old;
    Cfg cfg;
    const uint32_t *uses;
    Ref *values; // by old Ref; blocks keep their numbers
} Rewriter;

void rewriter_init(Rewriter *r, const Function *old, const Target *target, Arena *arena, Transform *transform);

// Gives the new function, which inherits the old one's analysis if it has the same edges.
Function *rewriter_finish(const Rewriter *r);

static inline bool rewriter_needs(const Rewriter *r, Ref old) {
    const Node *node = node_at(r->old, old);
    return r->uses[old] ? !op_has((Op)node->op, FLOATS_FREE) : node_has_effect(node);
}

// The new value for an old one that has been rewritten, or that floats free.
static inline Ref rewriter_value(Rewriter *r, Ref old) {
    if (r->values[old] == NO_REF) r->values[old] = builder_emit(&r->builder, node_at(r->old, old));
    return r->values[old];
}

// The node with new values for its operands, and its lists copied. Not for a jump.
Node rewriter_translate(Rewriter *r, const Node *old);

void rewriter_define(Rewriter *r, Ref old, Ref value);

// The old block's phis that are needed.
List rewriter_phis(const Rewriter *r, BlockId block);

// What the old jump passes to one of the old phis, as a new value.
static inline Ref rewriter_phi_input(Rewriter *r, const Node *jump, Ref phi) {
    return rewriter_value(r, node_list(r->old, jump).items[arg_of(r->old, phi, 0)]);
}
