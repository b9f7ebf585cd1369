// Finds the addresses in innermost loops that are linear in a counter, and decides which deserve their own pointer.
#include "simplify/loops.h"

#include "ir/target.h"

enum { MAX_LINEAR_DEPTH = 8, MAX_NEW_POINTERS = 8 };

typedef struct {
    Ref address;
    uint32_t series;
    uint64_t offset; // of its own form
} Access;

typedef struct {
    const Rewriter *r;
    const Function *fn;
    Arena *arena;
    BlockId *block_of;
    uint32_t *uses_left; // once the planned replacements are made
    ReducedLoop *loop;
    Series series[MAX_LOOP_SERIES]; // the loop's, while it is planned
    ARRAY(Access) accesses;
    LoopPlan plan;
} Planner;

static bool is_invariant(const Planner *p, Ref ref) {
    return op_has(op_of(p->fn, ref), FLOATS_FREE) ||
           p->r->cfg.blocks[p->block_of[ref]].rank < p->r->cfg.blocks[p->loop->header].rank;
}

static bool is_counter(const Planner *p, Ref ref) {
    if (op_of(p->fn, ref) != OP_PHI || p->block_of[ref] != p->loop->header) return false;
    const Node *sum = node_at(p->fn, loop_input(p->fn, p->loop->latch, ref));
    return sum->op == OP_ADD && (sum->args[0] == ref || sum->args[1] == ref) &&
           is_invariant(p, counter_step(p->fn, p->loop, ref));
}

static bool is_same_value(const Function *fn, Invariant x, Invariant y) {
    return x.extension == y.extension &&
           (x.value == y.value || (op_has(op_of(fn, x.value), FLOATS_FREE) &&
                                   !memcmp(node_at(fn, x.value), node_at(fn, y.value), sizeof(Node))));
}

static bool are_like_terms(const Function *fn, const Term *x, const Term *y) {
    return is_same_value(fn, x->value, y->value) && is_same_value(fn, x->factor, y->factor);
}

static bool add_term(const Function *fn, Linear *form, Term term) {
    for (uint32_t i = 0; i < form->term_count; i++) {
        if (!are_like_terms(fn, &form->terms[i], &term)) continue;
        form->terms[i].weight += term.weight;
        return true;
    }
    if (form->term_count == MAX_LINEAR_TERMS) return false;
    form->terms[form->term_count++] = term;
    return true;
}

static uint64_t extended_constant(const Node *constant, Op extension) {
    return extension == OP_ZEXT ? const_bits(constant) : (uint64_t)const_signed(constant);
}

// Whether extending the result is the same as working on extended operands.
static bool commutes_with(const Node *node, Op extension) {
    if (node->op == OP_OR) return node->aux & IS_DISJOINT;
    return extension == OP_NONE || node->aux & (extension == OP_SEXT ? NO_SIGNED_WRAP : NO_UNSIGNED_WRAP);
}

static Term with_value(Term term, Ref value) {
    term.value.value = value;
    return term;
}

// Adds the term, whose value need not be invariant, to the form, if that is linear.
static bool accumulate(const Planner *p, Linear *form, Term term, uint32_t depth) {
    const Ref value = term.value.value;
    const Op extension = term.value.extension;
    const Node *node = node_at(p->fn, value);
    const Ref x = node->args[0], y = node->args[1];
    if (node->op == OP_CONST) {
        const uint64_t weight = term.weight * extended_constant(node, extension);
        if (term.factor.value != NO_REF) return add_term(p->fn, form, (Term){.value = term.factor, .weight = weight});
        form->offset += weight;
        return true;
    }
    // An invariant gives up its constant, so that addresses which differ only in that share a series.
    const bool adds_constant = node->op == OP_ADD && op_of(p->fn, y) == OP_CONST && commutes_with(node, extension) &&
                               term.factor.value == NO_REF && depth < MAX_LINEAR_DEPTH;
    if (is_invariant(p, value) && !adds_constant) return add_term(p->fn, form, term);
    if (extension == OP_NONE && is_counter(p, value)) {
        if (form->counter != NO_REF && (form->counter != value || !is_same_value(p->fn, form->factor, term.factor)))
            return false;
        form->counter = value;
        form->factor = term.factor;
        form->scale += term.weight;
        return true;
    }
    if (depth++ == MAX_LINEAR_DEPTH) return false;
    if (node->op == OP_SEXT || node->op == OP_ZEXT) {
        term.value = (Invariant){x, node->aux & NOT_NEGATIVE ? OP_SEXT : (Op)node->op};
        return extension == OP_NONE && accumulate(p, form, term, depth);
    }
    if (!commutes_with(node, extension)) return false;
    switch (node->op) {
    case OP_TRUNC:
        term.value = (Invariant){x, OP_NONE};
        return extension != OP_NONE && type_of(p->fn, x) == p->fn->module->layout.pointer &&
               accumulate(p, form, term, depth);
    case OP_ADD:
    case OP_OR:
    case OP_SUB:
        if (!accumulate(p, form, with_value(term, x), depth)) return false;
        if (node->op == OP_SUB) term.weight = 0 - term.weight;
        return accumulate(p, form, with_value(term, y), depth);
    case OP_SHL:
    case OP_MUL: break;
    default: return false;
    }
    if (op_of(p->fn, y) == OP_CONST) {
        const uint64_t operand = extended_constant(node_at(p->fn, y), extension);
        term.weight = node->op == OP_MUL ? term.weight * operand : term.weight << operand % 64;
        return accumulate(p, form, with_value(term, x), depth);
    }
    if (node->op == OP_SHL || term.factor.value != NO_REF) return false;
    term.factor = (Invariant){is_invariant(p, y) ? y : x, extension};
    return is_invariant(p, term.factor.value) &&
           accumulate(p, form, with_value(term, is_invariant(p, y) ? x : y), depth);
}

static bool is_same_series(const Function *fn, const Linear *x, const Linear *y) {
    if (x->counter != y->counter || !is_same_value(fn, x->factor, y->factor) || x->scale != y->scale ||
        x->term_count != y->term_count)
        return false;
    for (uint32_t i = 0; i < x->term_count; i++)
        if (!are_like_terms(fn, &x->terms[i], &y->terms[i]) || x->terms[i].weight != y->terms[i].weight) return false;
    return fits_signed((int64_t)(x->offset - y->offset), 16);
}

static bool can_index(const Planner *p, const Node *access, const Linear *form, bool has_offset) {
    const Target *target = p->r->builder.target;
    if (!target->arch->can_index || form->factor.value != NO_REF || !is_power_of_two(form->scale)) return false;
    Type type = access->op == OP_STORE ? type_of(p->fn, access->args[1]) : access->type;
    if (type == TYPE_VOID) type = vector_of_bytes(TYPE_I8, 2 * target->vector_bytes); // a block of several pieces
    return target->arch->can_index(type, floor_log2(form->scale),
                                   has_offset || type_bytes(type) > target->vector_bytes);
}

static void consider_address(Planner *p, const Node *access, Ref address) {
    Linear form = {.counter = NO_REF};
    if (!accumulate(p, &form, (Term){.value.value = address, .weight = 1}, 0) || form.counter == NO_REF) return;
    if (!form.term_count && form.scale == 1 && form.factor.value == NO_REF) return; // it is a pointer already
    ReducedLoop *loop = p->loop;
    uint32_t index = 0;
    while (index < loop->series.count && !is_same_series(p->fn, &loop->series.items[index].form, &form)) index++;
    if (index == MAX_LOOP_SERIES - 1) return; // the last is kept for the exit test
    if (index == loop->series.count) ARRAY_PUSH(p->arena, loop->series, (Series){.form = form});
    Series *series = &loop->series.items[index];
    series->has_own_phi |= !can_index(p, access, &form, form.offset != series->form.offset);
    // More instructions can add an offset than subtract one.
    if ((int64_t)(form.offset - series->form.offset) < 0) series->form.offset = form.offset;
    ARRAY_PUSH(p->arena, p->accesses, (Access){address, index, form.offset});
}

static void consider_access(Planner *p, const Node *node) {
    switch (node->op) {
    case OP_MEMCPY:
    case OP_MEMMOVE: consider_address(p, node, node->args[1]); break;
    case OP_LOAD:
    case OP_STORE:
    case OP_MEMSET:
    case OP_PREFETCH:
    case OP_MASKED_LOAD:
    case OP_MASKED_STORE: break;
    default: return;
    }
    consider_address(p, node, node->args[0]);
}

// Takes one use from each operand, and from its own operands if that was the last and they have not lost it already.
static void release_operands(Planner *p, Ref user) {
    const Node *node = node_at(p->fn, user);
    for (uint32_t i = 0; i < op_operand_count((Op)node->op); i++) {
        const Ref value = node->args[i];
        if (!is_invariant(p, value) && !--p->uses_left[value] && !p->plan.replacements[value])
            release_operands(p, value);
    }
}

static void replace(Planner *p, Ref ref, uint32_t series, uint64_t offset) {
    if (!p->plan.loops) {
        p->plan.loops = ARENA_ZEROED(p->arena, ReducedLoop *, p->fn->blocks.count);
        p->plan.replacements = ARENA_ZEROED(p->arena, Replacement *, p->fn->nodes.count);
    }
    p->plan.loops[p->loop->header] = p->loop;
    p->plan.replacements[ref] = arena_copy(p->arena, &(Replacement){p->loop, series, offset}, sizeof(Replacement));
}

static void replace_addresses(Planner *p) {
    uint32_t pointers = 0;
    for (uint32_t i = 0; i < p->loop->series.count; i++) pointers += p->loop->series.items[i].has_own_phi;
    // Too many pointers would not stay in registers, and one multiple of the counter can serve them all.
    for (uint32_t i = 0; pointers > MAX_NEW_POINTERS && i < p->loop->series.count; i++)
        p->loop->series.items[i].has_own_phi = false;
    for (const Access *access = p->accesses.items; access < p->accesses.items + p->accesses.count; access++) {
        Series *series = &p->loop->series.items[access->series];
        if (!p->uses_left[access->address] || (p->plan.replacements && p->plan.replacements[access->address])) continue;
        replace(p, access->address, access->series, access->offset - series->form.offset);
        if (!series->has_own_phi) p->uses_left[series->form.counter]++;
        release_operands(p, access->address);
    }
}

// counter == limit becomes limit - counter == 0, which the subtraction that steps it also tests.
static void replace_exit_test(Planner *p) {
    const Node *branch = block_end(p->fn, p->loop->stepping_block);
    if (branch->op != OP_BRANCH || p->block_of[branch->args[0]] != p->loop->stepping_block) return;
    const Node *test = node_at(p->fn, branch->args[0]);
    if (test->op != OP_ICMP || !icmp_is_equality(test->aux) || op_of(p->fn, test->args[0]) != OP_ADD) return;
    const Ref stepped = test->args[0], limit = test->args[1], counter = arg_of(p->fn, stepped, 0);
    if (!is_invariant(p, limit) || is_const_equal(p->fn, limit, 0) || !is_counter(p, counter) ||
        lane_bits(type_of(p->fn, counter)) > 64)
        return;
    if (loop_input(p->fn, p->loop->latch, counter) != stepped || p->uses_left[counter] != 1 ||
        p->uses_left[stepped] != 2)
        return;
    const Linear remaining = {
        .counter = counter, .scale = UINT64_MAX, .term_count = 1, .terms = {{.value.value = limit, .weight = 1}}};
    ARRAY_PUSH(p->arena, p->loop->series, (Series){.form = remaining, .has_own_phi = true});
    replace(p, branch->args[0], p->loop->series.count - 1, 0);
}

// Stepping before the branch keeps the block on the back edge empty.
static BlockId stepping_block(const Planner *p, BlockId latch) {
    const List entries = p->r->cfg.blocks[latch].predecessors;
    return entries.count == 1 && block_end(p->fn, entries.items[0])->op == OP_BRANCH ? entries.items[0] : latch;
}

// The loop's blocks have the ranks from `first` up to `end`.
static void plan_loop(Planner *p, uint32_t first, uint32_t end) {
    const Cfg *cfg = &p->r->cfg;
    const BlockId header = cfg->order[first];
    const List entries = cfg->blocks[header].predecessors;
    if (entries.count != 2 || block_end(p->fn, entries.items[0])->op != OP_JUMP ||
        block_end(p->fn, entries.items[1])->op != OP_JUMP)
        return;
    p->loop = ARENA_NEW(p->arena, ReducedLoop, 1);
    *p->loop = (ReducedLoop){header, entries.items[0], entries.items[1], stepping_block(p, entries.items[1]), {0}};
    p->loop->series.items = p->series;
    p->loop->series.capacity = MAX_LOOP_SERIES;
    p->accesses.count = 0;
    for (uint32_t rank = first; rank < end; rank++) {
        const Block block = p->fn->blocks.items[cfg->order[rank]];
        for (Ref ref = block.first; ref <= block.last; ref++)
            if (rewriter_needs(p->r, ref)) consider_access(p, node_at(p->fn, ref));
    }
    replace_addresses(p);
    replace_exit_test(p);
    const uint32_t count = p->loop->series.capacity = p->loop->series.count;
    p->loop->series.items = arena_copy(p->arena, p->series, count * sizeof *p->series);
}

LoopPlan plan_loops(const Rewriter *r) {
    const Cfg *cfg = &r->cfg;
    Planner p = {.r = r, .fn = r->old, .arena = r->builder.fn->arena};
    for (uint32_t first = 1; first < cfg->count; first++) {
        const CfgBlock *header = &cfg->blocks[cfg->order[first]];
        if (header->loop != cfg->order[first]) continue;
        uint32_t end = first;
        while (end < cfg->count && cfg->blocks[cfg->order[end]].loop == header->loop) end++;
        if (end < cfg->count && cfg->blocks[cfg->order[end]].outer_loop == header->loop) continue;
        if (!p.block_of) {
            p.block_of = blocks_of_nodes(p.fn, cfg, p.arena);
            p.uses_left = arena_copy(p.arena, r->uses, p.fn->nodes.count * sizeof *r->uses);
        }
        plan_loop(&p, first, end);
    }
    return p.plan;
}
