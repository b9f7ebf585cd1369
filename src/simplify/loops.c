// Builds the pointers and counters that the loop plan calls for.
#include "simplify/loops.h"

static ReducedLoop *reduced_loop(const LoopPlan *plan, BlockId header) {
    return header != NO_BLOCK ? plan->loops[header] : NULL;
}

static Ref times(Rewriter *r, Ref value, Invariant factor) {
    Builder *b = &r->builder;
    if (factor.value == NO_REF) return value;
    return build_binary(b, OP_MUL, value,
                        build_cast(b, factor.extension, type_of(b->fn, value), rewriter_value(r, factor.value)));
}

// What a value of the counter, or its step, adds to the series.
static Ref scaled(Rewriter *r, const Linear *form, Ref counter) {
    return build_with_const(&r->builder, OP_MUL, times(r, counter, form->factor), form->scale);
}

static Ref invariant_part(Rewriter *r, const Linear *form) {
    Builder *b = &r->builder;
    Ref sum = build_const(b, type_of(r->old, form->counter), 0);
    for (const Term *term = form->terms; term < form->terms + form->term_count; term++) {
        const Ref value =
            build_cast(b, term->value.extension, type_of(b->fn, sum), rewriter_value(r, term->value.value));
        sum = build_binary(b, OP_ADD, sum, build_with_const(b, OP_MUL, times(r, value, term->factor), term->weight));
    }
    return build_with_const(b, OP_ADD, sum, form->offset);
}

static Ref next_value(Rewriter *r, const ReducedLoop *loop, const Series *series) {
    const Ref step = scaled(r, &series->form, rewriter_value(r, counter_step(r->old, loop, series->form.counter)));
    return build_binary(&r->builder, OP_ADD, series->current, step);
}

void build_series_phis(Rewriter *r, const LoopPlan *plan, BlockId block, uint32_t phi_count) {
    ReducedLoop *loop = reduced_loop(plan, block);
    for (uint32_t i = 0; loop && i < loop->series.count; i++) {
        Series *series = &loop->series.items[i];
        if (series->has_own_phi)
            series->current = build_phi(&r->builder, type_of(r->old, series->form.counter), phi_count++);
    }
}

void step_series(Rewriter *r, const LoopPlan *plan, BlockId block) {
    ReducedLoop *loop = reduced_loop(plan, r->cfg.blocks[block].loop);
    for (uint32_t i = 0; loop && loop->stepping_block == block && i < loop->series.count; i++)
        if (loop->series.items[i].has_own_phi) loop->series.items[i].next = next_value(r, loop, &loop->series.items[i]);
}

uint32_t pass_series(Rewriter *r, const LoopPlan *plan, BlockId from, BlockId to, Ref *values) {
    ReducedLoop *loop = reduced_loop(plan, to);
    uint32_t count = 0;
    for (uint32_t i = 0; loop && i < loop->series.count; i++) {
        Series *series = &loop->series.items[i];
        if (from == loop->latch) {
            if (series->has_own_phi) values[count++] = series->next;
            continue;
        }
        series->current = invariant_part(r, &series->form);
        if (!series->has_own_phi) continue;
        const Ref start = rewriter_value(r, loop_input(r->old, from, series->form.counter));
        values[count++] = build_binary(&r->builder, OP_ADD, series->current, scaled(r, &series->form, start));
    }
    return count;
}

Ref build_replacement(Rewriter *r, const LoopPlan *plan, BlockId block, Ref old) {
    const Node *node = node_at(r->old, old);
    Builder *b = &r->builder;
    const Replacement *replacement = plan->replacements[old];
    const Series *series = &replacement->loop->series.items[replacement->series];
    if (node->op == OP_ICMP) {
        // The pointers step first, so that nothing comes between the count and the branch on it.
        step_series(r, plan, block);
        return build_icmp(b, (IntPredicate)node->aux, series->next, build_const(b, type_of(b->fn, series->next), 0));
    }
    Ref address = series->current;
    if (!series->has_own_phi)
        address = build_binary(b, OP_ADD, address, scaled(r, &series->form, rewriter_value(r, series->form.counter)));
    return build_with_const(b, OP_ADD, address, replacement->offset);
}
