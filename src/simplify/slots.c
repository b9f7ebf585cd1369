// Cytron's construction: a slot gets a phi at the iterated dominance frontier of its stores, and a walk down
// the dominator tree then knows what each load would read. Phis that nothing needs are dropped by the next pass.
#include "simplify/slots.h"

#include "ir/rewriter.h"

// Frontiers and phis can grow with the square of a function's size. Past this much work, a slot that would need
// them stays in memory.
enum { BASE_WORK = 250000, WORK_PER_NODE = 32 };

typedef struct {
    Type type; // of its first access; others may differ if they have its size
    bool stays_in_memory;
    bool is_live_in;    // some block reads it before writing it
    BlockId last_store; // plus one
    IndexArray storing_blocks;
    Ref value; // during the walk
} Variable;

typedef struct {
    uint32_t slot;
    Ref previous;
    uint32_t scope_end; // the place in the walk from which the assignment no longer holds
} Assignment;

typedef struct {
    Rewriter rewriter;
    Variable *variables;   // by slot
    IndexArray *phi_slots; // by BlockId
    BlockId *edge_blocks;  // by BlockId: the block that was last put on an edge to it
    ARRAY(Assignment) assignments;
    int64_t work_left;
} Promotion;

static inline void note_use(const Function *fn, Variable *variables, const Node *user, uint32_t operand, Ref used) {
    if (op_of(fn, used) != OP_SLOT) return;
    Variable *variable = &variables[arg_of(fn, used, 0)];
    const bool is_access =
        (user->op == OP_LOAD || user->op == OP_STORE) && operand == 0 && !(user->aux & ACCESS_VOLATILE);
    const Type type = user->op == OP_STORE ? type_of(fn, user->args[1]) : user->type;
    if (variable->type == TYPE_VOID) variable->type = type;
    variable->stays_in_memory |= !is_access || type_bits(type) != type_bits(variable->type);
}

// A quick way to see that every slot escapes, as in optimized code: each has more uses than accesses and markers.
static bool do_all_slots_escape(const Function *fn, Arena *arena) {
    static const bool accesses[OP_COUNT] = {
        [OP_LOAD] = true, [OP_STORE] = true, [OP_LIFETIME_START] = true, [OP_LIFETIME_END] = true};
    const Ref entry_end = fn->blocks.items[0].last;
    uint32_t *counts = ARENA_ZEROED(arena, uint32_t, entry_end + 1), escaping = 0;
    for (const Node *node = fn->nodes.items, *end = node + fn->nodes.count; node < end; node++)
        counts[min_u32(node->args[0], entry_end)] += accesses[node->op];
    for (Ref ref = 1; ref < entry_end; ref++)
        escaping += op_of(fn, ref) == OP_SLOT && (!fn->uses[ref] || fn->uses[ref] > counts[ref]);
    return escaping == fn->slots.count;
}

// Returns whether any slot can be promoted.
static bool find_variables(const Function *fn, Variable *variables) {
    for (const Node *node = fn->nodes.items; node < fn->nodes.items + fn->nodes.count; node++) {
        // After a longjmp, memory holds the latest value of a variable, and a register an older one.
        if (node->op == OP_CALL && node->aux & CALL_RETURNS_TWICE) return false;
        if (op_marks_lifetime((Op)node->op)) continue;
        for (uint32_t i = 0; i < op_operand_count((Op)node->op); i++) note_use(fn, variables, node, i, node->args[i]);
        const List list = node_list(fn, node);
        for (uint32_t i = 0; i < list.count; i++) note_use(fn, variables, node, 1, list.items[i]);
    }
    bool found = false;
    for (uint32_t i = 0; i < fn->slots.count; i++)
        found |= variables[i].type != TYPE_VOID && !variables[i].stays_in_memory;
    return found;
}

// The variable that the node loads or stores, or null.
static Variable *accessed_variable(const Promotion *p, const Node *node) {
    const Function *old = p->rewriter.old;
    if ((node->op != OP_LOAD && node->op != OP_STORE) || op_of(old, node->args[0]) != OP_SLOT) return NULL;
    Variable *variable = &p->variables[arg_of(old, node->args[0], 0)];
    return variable->stays_in_memory ? NULL : variable;
}

static void find_stores(Promotion *p, Arena *arena) {
    const Rewriter *r = &p->rewriter;
    for (uint32_t rank = 0; rank < r->cfg.count; rank++) {
        const BlockId id = r->cfg.order[rank];
        for (Ref ref = r->old->blocks.items[id].first; ref <= r->old->blocks.items[id].last; ref++) {
            Variable *variable = accessed_variable(p, node_at(r->old, ref));
            if (!variable || variable->last_store == id + 1) continue;
            if (op_of(r->old, ref) == OP_LOAD) {
                variable->is_live_in = true;
            } else {
                variable->last_store = id + 1;
                ARRAY_PUSH(arena, variable->storing_blocks, id);
            }
        }
    }
}

// They are incomplete if no work is left.
static IndexArray *find_frontiers(Promotion *p, Arena *arena) {
    const Cfg *cfg = &p->rewriter.cfg;
    IndexArray *frontiers = ARENA_ZEROED(arena, IndexArray, p->rewriter.old->blocks.count);
    for (uint32_t rank = 1; rank < cfg->count && p->work_left > 0; rank++) {
        const BlockId join = cfg->order[rank];
        const CfgBlock *block = &cfg->blocks[join];
        for (uint32_t i = 0; i < block->predecessors.count; i++) {
            for (BlockId at = block->predecessors.items[i]; at != block->dominator; at = cfg->blocks[at].dominator) {
                if (frontiers[at].count && ARRAY_LAST(frontiers[at]) == join) break;
                ARRAY_PUSH(arena, frontiers[at], join);
                p->work_left--;
            }
        }
    }
    return frontiers;
}

static void place_phis(Promotion *p, Arena *arena) {
    const Function *old = p->rewriter.old;
    p->work_left = BASE_WORK + WORK_PER_NODE * (int64_t)old->nodes.count;
    const IndexArray *frontiers = find_frontiers(p, arena);
    for (uint32_t slot = 0; slot < old->slots.count; slot++) {
        Variable *variable = &p->variables[slot];
        if (!variable->is_live_in) continue;
        variable->stays_in_memory = p->work_left <= 0;
        IndexArray *pending = &variable->storing_blocks;
        while (!variable->stays_in_memory && pending->count) {
            const IndexArray frontier = frontiers[pending->items[--pending->count]];
            p->work_left -= frontier.count;
            for (uint32_t i = 0; i < frontier.count; i++) {
                IndexArray *phis = &p->phi_slots[frontier.items[i]];
                if (phis->count && ARRAY_LAST(*phis) == slot) continue;
                ARRAY_PUSH(arena, *phis, slot);
                ARRAY_PUSH(arena, *pending, frontier.items[i]);
                p->work_left -= p->rewriter.cfg.blocks[frontier.items[i]].predecessors.count;
            }
        }
    }
}

static void assign(Promotion *p, BlockId block, Variable *variable, Ref value) {
    const Assignment assignment = {(uint32_t)(variable - p->variables), variable->value,
                                   p->rewriter.cfg.blocks[block].tree_end};
    ARRAY_PUSH(p->rewriter.builder.fn->arena, p->assignments, assignment);
    variable->value = value;
}

static Ref current_value(Builder *b, const Variable *variable) {
    return variable->value != NO_REF ? variable->value : build_undef(b, variable->type);
}

static void rewrite_jump(Promotion *p, const Node *jump) {
    Builder *b = &p->rewriter.builder;
    const List phis = rewriter_phis_after(&p->rewriter, jump);
    const IndexArray slots = p->phi_slots[jump->args[2]];
    Ref *inputs = rewriter_jump_values(&p->rewriter, jump, phis, slots.count);
    for (uint32_t i = 0; i < slots.count; i++) inputs[phis.count + i] = current_value(b, &p->variables[slots.items[i]]);
    build_jump(b, jump->args[2], inputs, phis.count + slots.count);
}

// A branch or a jump table passes no values, so each of its edges to a block that gains phis gets a block that does.
static void pass_values_from_fork(Promotion *p, BlockId fork) {
    Builder *b = &p->rewriter.builder;
    const List successors = block_successors(p->rewriter.old, fork);
    const BlockId first_added = b->fn->blocks.count;
    for (uint32_t i = 0; i < successors.count; i++) {
        const BlockId to = successors.items[i];
        const IndexArray slots = p->phi_slots[to];
        if (!slots.count) continue;
        if (p->edge_blocks[to] < first_added) {
            builder_begin_block(b, p->edge_blocks[to] = function_add_block(b->fn));
            Ref *inputs = ARENA_NEW(b->fn->arena, Ref, slots.count);
            for (uint32_t k = 0; k < slots.count; k++) inputs[k] = current_value(b, &p->variables[slots.items[k]]);
            build_jump(b, to, inputs, slots.count);
        }
        Node *end = &b->fn->nodes.items[b->fn->blocks.items[fork].last];
        *(end->op != OP_JUMP_TABLE ? &end->args[1 + i] : &b->fn->lists.items[end->args[2] + 1 + i]) =
            p->edge_blocks[to];
    }
}

static bool marks_variable(const Promotion *p, const Node *node) {
    const Function *old = p->rewriter.old;
    return op_marks_lifetime((Op)node->op) && op_of(old, node->args[0]) == OP_SLOT &&
           !p->variables[arg_of(old, node->args[0], 0)].stays_in_memory;
}

static void rewrite_block(Promotion *p, BlockId id) {
    Rewriter *r = &p->rewriter;
    Builder *b = &r->builder;
    builder_begin_block(b, id);
    const List phis = rewriter_phis(r, id);
    for (uint32_t i = 0; i < phis.count; i++)
        r->values[phis.items[i]] = build_phi(b, type_of(r->old, phis.items[i]), i);
    for (uint32_t i = 0; i < p->phi_slots[id].count; i++) {
        Variable *variable = &p->variables[p->phi_slots[id].items[i]];
        assign(p, id, variable, build_phi(b, variable->type, phis.count + i));
    }
    for (Ref ref = r->old->blocks.items[id].first; ref <= r->old->blocks.items[id].last; ref++) {
        const Node *old = node_at(r->old, ref);
        if (!rewriter_needs(r, ref) || old->op == OP_PHI || marks_variable(p, old)) continue;
        Variable *variable = accessed_variable(p, old);
        if (old->op == OP_JUMP) {
            rewrite_jump(p, old);
        } else if (!variable) {
            Node node;
            rewriter_translate(r, old, &node);
            r->values[ref] = builder_emit(b, &node);
        } else if (old->op == OP_LOAD) {
            r->values[ref] = build_cast(b, OP_BITCAST, old->type, current_value(b, variable));
        } else {
            assign(p, id, variable, build_cast(b, OP_BITCAST, variable->type, rewriter_value(r, old->args[1])));
        }
    }
    if (block_end(r->old, id)->op != OP_JUMP) pass_values_from_fork(p, id);
}

Function *promote_slots(Function *fn, const Target *target, Arena *arena) {
    if (!fn->slots.count) return fn;
    const Cfg flow = cfg_analyze(fn, arena);
    fn->uses = count_uses(fn, &flow, arena);
    if (do_all_slots_escape(fn, arena)) return fn;
    Promotion p = {.variables = ARENA_ZEROED(arena, Variable, fn->slots.count)};
    if (!find_variables(fn, p.variables)) return fn;
    rewriter_init(&p.rewriter, fn, target, arena, builder_emit);
    p.phi_slots = ARENA_ZEROED(arena, IndexArray, fn->blocks.count);
    p.edge_blocks = ARENA_ZEROED(arena, BlockId, fn->blocks.count);
    find_stores(&p, arena);
    place_phis(&p, arena);

    const Cfg *cfg = &p.rewriter.cfg;
    BlockId *walk = ARENA_NEW(arena, BlockId, cfg->count);
    for (uint32_t rank = 0; rank < cfg->count; rank++)
        walk[cfg->blocks[cfg->order[rank]].tree_first] = cfg->order[rank];
    for (uint32_t place = 0; place < cfg->count; place++) {
        for (; p.assignments.count && ARRAY_LAST(p.assignments).scope_end <= place; p.assignments.count--)
            p.variables[ARRAY_LAST(p.assignments).slot].value = ARRAY_LAST(p.assignments).previous;
        rewrite_block(&p, walk[place]);
    }
    return rewriter_finish(&p.rewriter);
}
