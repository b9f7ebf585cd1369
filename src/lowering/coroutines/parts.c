// Builds the ramp of a coroutine, and the functions that resume and destroy it. Blocks keep their numbers.
#include "lowering/coroutines/coroutine.h"

#include "ir/rewriter.h"

// The suspends at which the part may start.
static uint32_t entry_count(const Coroutine *c, Part part) {
    return part == PART_RESUME ? c->resumable : c->suspends.count;
}

static BlockId edge_of(const Coroutine *c, Ref suspend, SuspendEdge edge) {
    return block_successors(c->fn, c->homes[suspend]).items[edge];
}

static bool value_in_part(const Node *in_ramp, Part part) { return (part == PART_RAMP) == (bool)in_ramp->args[1]; }

static Node jump_to(BlockId block) { return (Node){.op = OP_JUMP, .args = {0, EMPTY_LIST, block}}; }

void view_part(Coroutine *c, Part part) {
    Function *fn = function_copy(c->fn, c->arena, 0);
    for (uint32_t rank = 0; rank < c->fn->cfg->count; rank++) {
        const BlockId id = c->fn->cfg->order[rank];
        const Block block = fn->blocks.items[id];
        Node *end = &fn->nodes.items[block.last];
        bool leaves = end->op == OP_RETURN;
        for (Ref ref = block.first; ref < block.last; ref++) leaves |= is_mark(node_at(fn, ref), MARK_END);
        if (suspend_at_end(fn, id))
            *end = jump_to(block_successors(fn, id).items[EDGE_SUSPENDED]);
        else if (leaves && part != PART_RAMP)
            *end = (Node){.op = OP_RETURN};
        else if (end->op == OP_BRANCH && is_mark(node_at(fn, end->args[0]), MARK_IN_RAMP))
            *end = jump_to(end->args[value_in_part(node_at(fn, end->args[0]), part) ? 1 : 2]);
    }
    if (part != PART_RAMP) {
        const uint32_t count = entry_count(c, part);
        BlockId *entries = ARENA_NEW(c->arena, BlockId, count);
        for (uint32_t i = 0; i < count; i++)
            entries[i] = edge_of(c, c->suspends.items[i], part == PART_RESUME ? EDGE_RESUMED : EDGE_DESTROYED);
        fn->blocks.items[0].first = fn->blocks.items[0].last;
        fn->nodes.items[fn->blocks.items[0].last] =
            (Node){.op = OP_JUMP_TABLE, .args = {NO_REF, 0, function_add_list(fn, entries, count)}};
    }
    fn->cfg = NULL;
    c->views[part] = (PartView){fn, cfg_analyze(fn, c->arena)};
    fn->cfg = &c->views[part].cfg;
    fn->uses = c->fn->uses;
}

typedef struct {
    Rewriter rewriter;
    const Coroutine *c;
    Part part;
    const SymbolId *symbols;
    Ref frame;           // in the ramp, NO_REF until it has begun
    Ref *computed;       // by old Ref: what its own node became
    BlockId *loaded_in;  // by old Ref, plus one: the block whose load is the rewriter's value
    IndexArray unstored; // values that wait for the frame, or for the end of a run of phis or results
    BlockId block;
} PartBuilder;

static uint32_t frame_access(const Coroutine *c) { return floor_log2(c->alignment); }

static bool has_frame(const PartBuilder *p, Ref user) { return p->part != PART_RAMP || comes_after_begin(p->c, user); }

static Ref add_offset(Builder *b, Ref address, uint64_t offset) {
    return offset ? build_with_const(b, OP_ADD, address, offset) : address;
}

static Ref slot_on_stack(Builder *b, uint32_t slot) {
    return build_node(b, OP_SLOT, 0, b->fn->module->layout.pointer, slot, 0, 0);
}

static Ref slot_in_frame(PartBuilder *p, uint32_t slot) {
    Builder *b = &p->rewriter.builder;
    const SlotPlace *place = &p->c->slots[slot];
    if (!place->is_realigned) return add_offset(b, p->frame, place->offset);
    const uint64_t low_bits = b->fn->slots.items[slot].alignment - 1;
    return build_with_const(b, OP_AND, add_offset(b, p->frame, place->offset + low_bits), ~low_bits);
}

static Ref value_of_mark(PartBuilder *p, Ref user, const Node *mark) {
    Builder *b = &p->rewriter.builder;
    switch (mark->aux) {
    case MARK_BEGIN:
    case MARK_FRAME:
        if (!has_frame(p, user))
            function_fail(p->c->fn, ERROR_INVALID, "'llvm.coro.frame' is used before 'llvm.coro.begin'");
        return p->frame;
    case MARK_SIZE: return build_const(b, mark->type, p->c->size);
    case MARK_ALIGNMENT: return build_const(b, mark->type, p->c->alignment);
    case MARK_IN_RAMP: return build_const(b, mark->type, value_in_part(mark, p->part));
    default: return build_const(b, mark->type, 0); // a token
    }
}

static void load_if_not_at_hand(void *context, Ref user, Ref operand) {
    PartBuilder *p = context;
    const Coroutine *c = p->c;
    Rewriter *r = &p->rewriter;
    if (!c->offsets[operand] || is_at_hand(c, p->part, operand, c->homes[user])) return;
    if (p->loaded_in[operand] != p->block + 1)
        r->values[operand] =
            build_load(&r->builder, type_of(c->fn, operand), p->frame, c->offsets[operand], frame_access(c));
    p->loaded_in[operand] = p->block + 1;
}

// Sets the rewriter's value for an operand of the node that is built next.
static void provide(void *context, Ref user, Ref operand) {
    PartBuilder *p = context;
    const Coroutine *c = p->c;
    Builder *b = &p->rewriter.builder;
    const SlotAddress address = c->addresses[operand];
    const Node *node = node_at(c->fn, operand);
    Ref *value = &p->rewriter.values[operand];
    if (address.is_fixed) {
        const bool is_in_frame = c->slots[address.slot - 1].offset && has_frame(p, user);
        const Ref slot = is_in_frame ? slot_in_frame(p, address.slot - 1) : slot_on_stack(b, address.slot - 1);
        *value = add_offset(b, slot, address.offset);
    } else if (is_recomputed(c, operand)) {
        if (node->op == OP_COROUTINE) *value = value_of_mark(p, user, node);
    } else if (is_at_hand(c, p->part, operand, p->block)) {
        *value = p->computed[operand];
        p->loaded_in[operand] = 0;
    } else {
        load_if_not_at_hand(p, user, operand);
    }
}

static bool is_invoked_result(const Function *fn, Ref ref) {
    return op_of(fn, ref) == OP_RESULT && op_of(fn, arg_of(fn, ref, 0)) == OP_CALL &&
           node_at(fn, arg_of(fn, ref, 0))->aux & CALL_IS_INVOKED;
}

static void define(PartBuilder *p, Ref old, Ref value) {
    p->computed[old] = value;
    if (p->c->offsets[old] && !is_invoked_result(p->c->fn, old)) ARRAY_PUSH(p->c->arena, p->unstored, old);
}

// No effect may follow an invoked call in its block, so its results are stored in the one that it returns to.
static void take_invoked_results(PartBuilder *p, BlockId id) {
    const Function *view = p->rewriter.old;
    const List entries = p->rewriter.cfg.blocks[id].predecessors;
    if (entries.count != 1) return;
    const Block before = view->blocks.items[entries.items[0]];
    if (op_of(view, before.last) != OP_INVOKED || arg_of(view, before.last, 1) != id) return;
    for (Ref ref = before.first; ref < before.last; ref++)
        if (p->c->offsets[ref] && is_invoked_result(view, ref)) ARRAY_PUSH(p->c->arena, p->unstored, ref);
}

// A value that crosses a suspend dominates it, as the beginning does, so one of those two dominates the other.
static void store_values(PartBuilder *p) {
    for (uint32_t i = 0; i < p->unstored.count; i++) {
        const Ref old = p->unstored.items[i];
        build_store(&p->rewriter.builder, p->computed[old], p->frame, p->c->offsets[old], frame_access(p->c));
    }
    p->unstored.count = 0;
}

static void copy_slot(Builder *b, uint32_t slot, Ref to, Ref from) {
    const Ref size = build_const(b, type_of(b->fn, to), b->fn->slots.items[slot].size);
    build_node(b, OP_MEMCPY, 0, TYPE_VOID, to, from, size);
}

static void begin_frame(PartBuilder *p, Ref memory) {
    const Coroutine *c = p->c;
    Builder *b = &p->rewriter.builder;
    p->frame = memory;
    for (uint32_t part = PART_RESUME; part <= PART_DESTROY; part++)
        build_store(b, build_symbol(b, p->symbols[part], 0), memory, part * type_bytes(type_of(b->fn, memory)),
                    frame_access(c));
    for (uint32_t slot = 0; slot < c->fn->slots.count; slot++) {
        if (!c->slots[slot].offset || !c->slots[slot].is_copied) continue;
        const Ref to = slot_in_frame(p, slot);
        copy_slot(b, slot, to, slot_on_stack(b, slot));
    }
}

static void copy_parameters(PartBuilder *p) {
    Builder *b = &p->rewriter.builder;
    const Function *old = p->c->fn;
    Ref *parameters = ARENA_NEW(p->c->arena, Ref, old->slots.count);
    for (uint32_t slot = 0; slot < old->slots.count; slot++)
        if (p->c->slots[slot].copy_of)
            parameters[slot] =
                build_node(b, OP_PARAM, 0, old->module->layout.pointer, p->c->slots[slot].copy_of - 1, 0, 0);
    for (uint32_t slot = 0; slot < old->slots.count; slot++)
        if (p->c->slots[slot].copy_of) copy_slot(b, slot, slot_on_stack(b, slot), parameters[slot]);
}

static void store_state(PartBuilder *p, uint32_t state) {
    const Coroutine *c = p->c;
    Builder *b = &p->rewriter.builder;
    if (state >= c->resumable)
        build_store(b, build_const(b, type_of(b->fn, p->frame), 0), p->frame, 0, frame_access(c));
    if (state < c->suspends.count && c->suspends.count > 1)
        build_store(b, build_const(b, TYPE_I32, state), p->frame, c->state_offset, frame_access(c));
}

static void rewrite_mark(PartBuilder *p, Ref ref) {
    const Coroutine *c = p->c;
    const Node *node = node_at(c->fn, ref);
    if (node->aux == MARK_BEGIN || node->aux == MARK_FREE) provide(p, ref, node->args[0]);
    if (node->aux == MARK_BEGIN) begin_frame(p, rewriter_value(&p->rewriter, node->args[0]));
    if (node->aux == MARK_FREE) define(p, ref, rewriter_value(&p->rewriter, node->args[0]));
    if (node->aux == MARK_SAVE && c->states[ref]) store_state(p, c->states[ref] - 1);
    if (node->aux == MARK_UNWIND_END && has_frame(p, ref)) store_state(p, c->resumable); // it counts as done
}

// Nothing in the frame can be read once that is freed, or once another thread may have resumed it.
static void load_early(PartBuilder *p, Block block) {
    const Function *view = p->rewriter.old;
    Ref from = block.first;
    while (from < block.last && !is_mark(node_at(view, from), MARK_FREE) && !is_mark(node_at(view, from), MARK_SAVE))
        from++;
    for (Ref ref = from; from < block.last && ref <= block.last; ref++)
        if (is_needed(p->c, view, ref)) visit_operands(p->c, view, ref, load_if_not_at_hand, p);
}

// A part may hold only half of a lifetime, so the markers go.
static bool is_left_out(const Coroutine *c, Ref ref) {
    const Op op = op_of(c->fn, ref);
    return op == OP_PHI || op_marks_lifetime(op) || c->addresses[ref].is_fixed;
}

static void rewrite_node(PartBuilder *p, Ref ref) {
    Rewriter *r = &p->rewriter;
    const Node *old = node_at(r->old, ref);
    if (old->op == OP_COROUTINE) {
        rewrite_mark(p, ref);
        return;
    }
    if (old->op == OP_VA_START && p->part != PART_RAMP)
        function_fail(r->old, ERROR_UNSUPPORTED, "'va_start' after a suspend is not supported");
    visit_operands(p->c, r->old, ref, provide, p);
    if (old->op == OP_JUMP) {
        const List phis = rewriter_phis_after(r, old);
        build_jump(&r->builder, old->args[2], rewriter_jump_values(r, old, phis, 0), phis.count);
        return;
    }
    Node node;
    rewriter_translate(r, old, &node);
    if (node.op == OP_PARAM) node.aux = 0; // what it promises ends with the ramp, and the frame keeps a copy
    if (node.op == OP_CALL && p->part != PART_RAMP) node.aux &= (uint16_t)~(CALL_MUST_BE_TAIL | CALL_ENDS_FUNCTION);
    define(p, ref, builder_emit(&r->builder, &node));
}

// One coroutine hands over to the next by resuming it just before it suspends. A call there would use up the stack.
static void promise_handover(PartBuilder *p, BlockId id) {
    const Function *view = p->rewriter.old;
    const Block block = view->blocks.items[id];
    Function *fn = p->rewriter.builder.fn;
    Ref last = block.last - 1;
    while (last >= block.first && !(op_of(view, last) == OP_CALL && node_at(view, last)->aux & CALL_RESUMES_COROUTINE))
        last--;
    const List entries = p->rewriter.cfg.blocks[id].predecessors;
    if (last < block.first && entries.count == 1 && suspend_at_end(p->c->fn, id) &&
        block_end(view, entries.items[0])->op == OP_JUMP)
        promise_handover(p, entries.items[0]); // as after an `invoke` of the awaiter
    // POWER has no jump to a function that may have another TOC.
    if (last >= block.first && p->c->l->isa != ISA_POWER)
        fn->nodes.items[p->computed[last]].aux |= CALL_MAY_BE_TAIL | CALL_MUST_BE_TAIL;
}

static void rewrite_block(PartBuilder *p, BlockId id) {
    Rewriter *r = &p->rewriter;
    const Block block = r->old->blocks.items[id];
    builder_begin_block(&r->builder, p->block = id);
    const List phis = rewriter_phis(r, id);
    for (uint32_t i = 0; i < phis.count; i++)
        define(p, phis.items[i], build_phi(&r->builder, type_of(r->old, phis.items[i]), i));
    take_invoked_results(p, id);
    if (p->part != PART_RAMP) load_early(p, block);
    bool has_copied = id != 0;
    for (Ref ref = block.first; ref <= block.last; ref++) {
        if (!is_needed(p->c, r->old, ref) || is_left_out(p->c, ref)) continue;
        rewriter_reach(r, ref);
        const Op op = op_of(r->old, ref);
        if (!has_copied && op != OP_PARAM) copy_parameters(p);
        has_copied |= op != OP_PARAM;
        if (op != OP_RESULT && has_frame(p, ref)) store_values(p);
        rewrite_node(p, ref);
    }
    if (p->part != PART_RAMP && suspend_at_end(p->c->fn, id)) promise_handover(p, id);
}

// Goes to the entry of the suspend whose index is `state`, which lies from `first` to before `end`.
static void dispatch(Builder *b, Ref state, List entries, uint32_t first, uint32_t end) {
    if (end - first == 1) {
        build_jump(b, entries.items[first], NULL, 0);
        return;
    }
    const uint32_t middle = first + (end - first) / 2;
    const BlockId below = function_add_block(b->fn), above = function_add_block(b->fn);
    build_branch(b, build_icmp(b, ICMP_ULT, state, build_const(b, TYPE_I32, middle)), below, above, BRANCH_UNKNOWN);
    builder_begin_block(b, below);
    dispatch(b, state, entries, first, middle);
    builder_begin_block(b, above);
    dispatch(b, state, entries, middle, end);
}

static void build_entry(PartBuilder *p) {
    Builder *b = &p->rewriter.builder;
    const List entries = block_successors(p->rewriter.old, 0);
    builder_begin_block(b, 0);
    p->frame = build_node(b, OP_PARAM, 0, b->fn->module->layout.pointer, 0, 0, 0);
    if (entries.count)
        dispatch(b, build_load(b, TYPE_I32, p->frame, p->c->state_offset, frame_access(p->c)), entries, 0,
                 entries.count);
    else
        build_node(b, OP_UNREACHABLE, 0, TYPE_VOID, 0, 0, 0);
}

static void keep_promises_of_jumps(Function *fn) {
    mark_promised_jumps(fn);
    for (Node *node = fn->nodes.items; node < fn->nodes.items + fn->nodes.count; node++)
        if (node->op == OP_CALL && node->aux & CALL_MUST_BE_TAIL && !(node->aux & CALL_ENDS_FUNCTION))
            node->aux &= (uint16_t)~(CALL_MAY_BE_TAIL | CALL_MUST_BE_TAIL);
}

Function *build_part(const Coroutine *c, Part part, const SymbolId symbols[PART_COUNT]) {
    const Function *view = c->views[part].fn;
    PartBuilder p = {.c = c,
                     .part = part,
                     .symbols = symbols,
                     .computed = ARENA_ZEROED(c->arena, Ref, view->nodes.count),
                     .loaded_in = ARENA_ZEROED(c->arena, BlockId, view->nodes.count)};
    Rewriter *r = &p.rewriter;
    rewriter_init(r, view, NULL, c->arena, builder_emit);
    Function *fn = r->builder.fn;
    if (part == PART_RAMP) {
        rewrite_block(&p, 0);
    } else {
        fn->signature = part_signature(c->l);
        build_entry(&p);
    }
    for (uint32_t rank = 1; rank < r->cfg.count; rank++) rewrite_block(&p, r->cfg.order[rank]);
    rewriter_reach(r, NO_REF);
    if (part != PART_RAMP) keep_promises_of_jumps(fn);
    return fn;
}
