// The frame of a pass that builds a new function from an old one, block by block in dominance order,
// leaving out what is unreachable or unused.
#pragma once

#include "base/likely.h"
#include "ir/builder.h"
#include "ir/cfg.h"

typedef struct Rewriter {
    Builder builder; // first, so that a transform can get from its Builder to the pass
    const Function *old;
    Cfg cfg;
    const uint32_t *uses;
    Ref *values;            // by old Ref; blocks keep their numbers
    bool has_changed_edges; // a pass must set this if it drops or redirects one, unless it adds blocks too
    bool has_locations;
    DebugId location; // of the old node that is being rewritten
    IndexArray phis, passed;
} Rewriter;

void rewriter_init(Rewriter *r, const Function *old, const Target *target, Arena *arena, Transform *transform);

// Gives the new function, which inherits the old one's analysis if it has the same edges.
Function *rewriter_finish(const Rewriter *r);

void rewriter_change_location(Rewriter *r, Ref old);

// What is built from now on comes from the same place in the source as this old node.
static inline void rewriter_reach(Rewriter *r, Ref old) {
    if (UNLIKELY(r->has_locations)) rewriter_change_location(r, old);
}

static inline bool rewriter_needs(const Rewriter *r, Ref old) {
    const Node *node = node_at(r->old, old);
    const bool has_effect = node_has_effect(node), floats = op_has((Op)node->op, FLOATS_FREE);
    return ((r->uses[old] != 0) | has_effect) & !floats;
}

// The same for a node of a block's body: its phis are rewritten apart.
static inline bool rewriter_needs_in_body(const Rewriter *r, Ref old) {
    const bool is_phi = op_of(r->old, old) == OP_PHI;
    return rewriter_needs(r, old) & !is_phi;
}

// The new value for a needed old one that has been rewritten, or that floats free.
static inline Ref rewriter_value(const Rewriter *r, Ref old) {
    assert(r->values[old] != NO_REF);
    return r->values[old];
}

void rewriter_translate_lists(Rewriter *r, Node *node);

// The node with new values for its operands, and its lists copied. Not for a jump.
static inline void rewriter_translate(Rewriter *r, const Node *old, Node *node) {
    const Operands operands = node_operands(old);
    const Ref *values = r->values;
    *node = (Node){old->op,
                   old->aux,
                   old->type,
                   {old->args[0] - operands.refs[0] + values[operands.refs[0]],
                    old->args[1] - operands.refs[1] + values[operands.refs[1]],
                    old->args[2] - operands.refs[2] + values[operands.refs[2]]}};
    if (op_has((Op)node->op, HAS_LIST) || node->op == OP_JUMP_TABLE) rewriter_translate_lists(r, node);
}

void rewriter_expect_more(Rewriter *r, Ref value);

static inline void rewriter_define(Rewriter *r, Ref old, Ref value) {
    IndexArray *expected = &r->builder.expected_uses;
    r->values[old] = value;
    if (value >= expected->count) rewriter_expect_more(r, value);
    uint32_t uses = r->uses[old];
    // A node that folds to its operand takes the place of one of that operand's uses.
    if (expected->items[value] != 0 && uses != 0)
        uses -= r->values[node_operands(node_at(r->old, old)).refs[0]] == value;
    expected->items[value] += uses;
}

// For a translated branch. It becomes a jump if it can go only one way.
static inline void rewriter_emit_branch(Rewriter *r, const Node *branch) {
    const Node *condition = node_at(r->builder.fn, branch->args[0]);
    if (condition->op != OP_CONST && condition->op != OP_UNDEF && branch->args[1] != branch->args[2]) {
        builder_emit(&r->builder, branch);
        return;
    }
    build_jump(&r->builder, branch->args[condition->op == OP_CONST && const_bits(condition) ? 1 : 2], NULL, 0);
    r->has_changed_edges = true;
}

List rewriter_find_phis(Rewriter *r, BlockId block, uint32_t total);

// The needed phis of the block that the old jump leads to. The list lasts until the next is asked for.
static inline List rewriter_phis_after(Rewriter *r, const Node *jump) {
    const ListId inputs = jump->args[1];
    return inputs == EMPTY_LIST ? (List){NULL, 0} : rewriter_find_phis(r, jump->args[2], list_at(r->old, inputs).count);
}

// The same for an old block.
static inline List rewriter_phis(Rewriter *r, BlockId block) {
    const Op first = op_of(r->old, r->old->blocks.items[block].first);
    if (block == 0 || (first != OP_PHI && !op_has(first, FLOATS_FREE))) return (List){NULL, 0};
    const Node *entry = block_end(r->old, r->cfg.blocks[block].predecessors.items[0]);
    return entry->op == OP_JUMP ? rewriter_phis_after(r, entry) : (List){NULL, 0};
}

// What the old jump passes to these phis, as new values, with room for `spare` more. They last until the next call.
Ref *rewriter_jump_values(Rewriter *r, const Node *jump, List phis, uint32_t spare);
