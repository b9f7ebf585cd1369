// Decides which values and slots live in a coroutine's frame, and where. The frame opens as LLVM's does, with the two
// functions and then the promise. Only a promise can make it ask for more alignment than its memory is said to have:
// values are loaded and stored as if unaligned, and a slot gets room to be aligned at run time.
#include "lowering/coroutines/coroutine.h"

// Fields are placed by their own alignment up to this, which is fastest in memory that happens to have it.
enum { CACHE_LINE = 64 };

// Following lifetimes takes a walk for each slot. Past this much work, the rest go in the frame.
enum { BASE_WORK = 100000, WORK_PER_NODE = 16 };

typedef struct {
    bool escapes;
    bool is_used_before_suspend, is_used_after_suspend;
    bool is_pointed_at;   // by a value in the frame
    bool has_loose_alias; // from before there is a frame, at no fixed place
    bool has_odd_markers;
    IndexArray starts, ends;
} SlotUse;

typedef struct {
    Coroutine *c;
    SlotUse *slots;
    bool *leads_to_suspend; // by BlockId
    uint32_t *visits;       // by BlockId: the latest walk that came there
    Ref *last_ends;         // by BlockId: the last end of the lifetime that is being followed
    BlockId *stack;
    uint32_t walk;
    int64_t work_left;
    Part part;
} Planner;

void visit_operands(const Coroutine *c, const Function *view, Ref user, OperandVisitor *visit, void *context) {
    const Node *node = node_at(view, user);
    const List list = node_list(view, node);
    if (node->op == OP_JUMP) {
        for (Ref phi = view->blocks.items[node->args[2]].first, seen = 0; seen < list.count; phi++) {
            if (op_of(view, phi) != OP_PHI) continue;
            if (c->fn->uses[phi]) visit(context, user, list.items[seen]);
            seen++;
        }
        return;
    }
    for (uint32_t i = 0; i < op_operand_count((Op)node->op); i++)
        if (node->args[i] != NO_REF) visit(context, user, node->args[i]);
    for (uint32_t i = 0; i < list.count; i++) visit(context, user, list.items[i]);
}

static void visit_uses(Planner *p, const Function *view, const Cfg *cfg, OperandVisitor *visit) {
    for (uint32_t rank = 0; rank < cfg->count; rank++) {
        const Block block = view->blocks.items[cfg->order[rank]];
        for (Ref ref = block.first; ref <= block.last; ref++)
            if (is_needed(p->c, view, ref)) visit_operands(p->c, view, ref, visit, p);
    }
}

static void find_blocks_before_suspends(Planner *p) {
    const Coroutine *c = p->c;
    uint32_t depth = 0;
    for (uint32_t i = 0; i < c->suspends.count; i++) {
        p->stack[depth++] = c->homes[c->suspends.items[i]];
        p->leads_to_suspend[p->stack[depth - 1]] = true;
    }
    while (depth) {
        const List entries = c->fn->cfg->blocks[p->stack[--depth]].predecessors;
        for (uint32_t i = 0; i < entries.count; i++) {
            if (!p->leads_to_suspend[entries.items[i]]) p->stack[depth++] = entries.items[i];
            p->leads_to_suspend[entries.items[i]] = true;
        }
    }
}

static bool only_accesses(const Node *node, Ref address) {
    if (node->op == OP_MEMCPY || node->op == OP_MEMMOVE) return node->args[2] != address;
    const bool accesses = node->op == OP_LOAD || node->op == OP_STORE || node->op == OP_MEMSET ||
                          node->op == OP_MASKED_LOAD || node->op == OP_MASKED_STORE;
    return accesses && node->args[1] != address && node->args[2] != address;
}

static void note_slot_use(void *context, Ref user, Ref operand) {
    const Planner *p = context;
    Coroutine *c = p->c;
    const SlotAddress address = c->addresses[operand];
    const Node *node = node_at(c->fn, user);
    if (!address.slot || is_mark(node, MARK_ID)) return;
    SlotUse *use = &p->slots[address.slot - 1];
    if (op_marks_lifetime((Op)node->op)) {
        IndexArray *markers = node->op == OP_LIFETIME_START ? &use->starts : &use->ends;
        ARRAY_PUSH(c->arena, *markers, user);
        use->has_odd_markers |=
            !address.is_fixed || address.offset || node->args[1] < c->fn->slots.items[address.slot - 1].size;
        return;
    }
    if (node->op == OP_ADD && node->args[0] == operand) {
        const Node *term = node_at(c->fn, node->args[1]);
        const bool is_fixed = address.is_fixed && term->op == OP_CONST;
        c->addresses[user] = (SlotAddress){address.slot, is_fixed, is_fixed ? address.offset + const_bits(term) : 0};
        use->escapes |= node->args[1] == operand;
        if (is_fixed) return;
    } else {
        use->escapes |= !only_accesses(node, operand);
    }
    use->is_used_before_suspend |= p->leads_to_suspend[c->homes[user]];
    if (comes_after_begin(c, user)) {
        use->has_loose_alias |= !address.is_fixed && !comes_after_begin(c, operand);
    } else {
        c->slots[address.slot - 1].is_copied |= p->leads_to_suspend[c->homes[user]];
        use->has_loose_alias |= p->leads_to_suspend[c->homes[user]] && (node->op == OP_JUMP || node->op == OP_SELECT);
    }
}

static void note_use_in_part(void *context, Ref user, Ref operand) {
    const Planner *p = context;
    const Coroutine *c = p->c;
    const uint32_t slot = c->addresses[operand].slot;
    if (slot && !op_marks_lifetime(op_of(c->fn, user))) p->slots[slot - 1].is_used_after_suspend = true;
    if (is_recomputed(c, operand) || is_at_hand(c, p->part, operand, c->homes[user])) return;
    c->offsets[operand] = 1;
    if (slot) p->slots[slot - 1].is_pointed_at = true;
}

// Whether a suspend follows this node, without a stop between. `last_ends` has each block's last stop.
static bool reaches_suspend(Planner *p, Ref from) {
    const Coroutine *c = p->c;
    if (p->last_ends[c->homes[from]] > from) return false;
    uint32_t depth = 0;
    for (p->stack[depth++] = c->homes[from]; depth;) {
        const BlockId block = p->stack[--depth];
        const List next = block_successors(c->fn, block);
        p->work_left -= 1 + next.count;
        if (suspend_at_end(c->fn, block) || p->work_left < 0) return true;
        for (uint32_t i = 0; i < next.count; i++) {
            const BlockId to = next.items[i];
            if (p->visits[to] == p->walk || p->last_ends[to] || !p->leads_to_suspend[to]) continue;
            p->visits[to] = p->walk;
            p->stack[depth++] = to;
        }
    }
    return false;
}

// The first of `starts` from which a suspend comes before any of `ends`, or NO_REF.
static Ref start_that_spans_suspend(Planner *p, IndexArray starts, IndexArray ends) {
    const BlockId *homes = p->c->homes;
    p->walk++;
    for (uint32_t i = 0; i < ends.count; i++) p->last_ends[homes[ends.items[i]]] = ends.items[i];
    Ref found = NO_REF;
    for (uint32_t i = 0; i < starts.count && found == NO_REF; i++)
        if (p->leads_to_suspend[homes[starts.items[i]]] && reaches_suspend(p, starts.items[i])) found = starts.items[i];
    for (uint32_t i = 0; i < ends.count; i++) p->last_ends[homes[ends.items[i]]] = NO_REF;
    return found;
}

static bool belongs_in_frame(Planner *p, uint32_t slot) {
    const Coroutine *c = p->c;
    const SlotUse *use = &p->slots[slot];
    if (c->fn->slots.items[slot].is_outside_coroutine) return false;
    if (use->is_pointed_at) return true;
    if (!use->is_used_before_suspend && !c->slots[slot].copy_of) return false;
    if (!use->escapes && !use->is_used_after_suspend) return false;
    if (!use->starts.count || use->has_odd_markers) return true;
    // Each lifetime must have the same address, which may have been kept from an earlier one.
    const bool starts_again = use->starts.count > 1 || c->fn->cfg->blocks[c->homes[use->starts.items[0]]].loop_depth;
    return (use->escapes && starts_again) || start_that_spans_suspend(p, use->starts, use->ends);
}

static void refuse_dynamic_stack(Planner *p) {
    const Coroutine *c = p->c;
    IndexArray allocas = {0}, restores = {0};
    bool is_kept = false;
    for (Ref ref = 1; ref < c->fn->nodes.count; ref++) {
        const Op op = op_of(c->fn, ref);
        if (op == OP_ALLOCA) ARRAY_PUSH(c->arena, allocas, ref);
        if (op == OP_STACK_RESTORE) ARRAY_PUSH(c->arena, restores, ref);
        is_kept |= (op == OP_ALLOCA || op == OP_STACK_SAVE) && c->offsets[ref];
    }
    if (is_kept || start_that_spans_suspend(p, allocas, restores))
        function_fail(c->fn, ERROR_UNSUPPORTED, "a dynamic 'alloca' that lives across a suspend is not supported");
}

// Returns the field's offset.
static uint32_t add_field(Coroutine *c, uint64_t size, uint32_t alignment) {
    const uint64_t offset = align_up(c->size, alignment);
    if (offset + size > MAX_FRAME_BYTES)
        function_fail(c->fn, ERROR_LIMIT, "the coroutine's frame is past the limit of 1 GiB");
    c->size = (uint32_t)(offset + size);
    return (uint32_t)offset;
}

// Returns the slot, plus one.
static uint32_t place_promise(Coroutine *c) {
    const Ref promise = arg_of(c->fn, c->id, 0);
    if (is_const_equal(c->fn, promise, 0)) return 0;
    if (op_of(c->fn, promise) != OP_SLOT)
        function_fail(c->fn, ERROR_INVALID, "the promise of 'llvm.coro.id' must be an 'alloca', or null");
    const uint32_t slot = arg_of(c->fn, promise, 0);
    const StackSlot *object = &c->fn->slots.items[slot];
    c->slots[slot].offset = add_field(c, object->size, object->alignment);
    c->alignment = max_u32(c->alignment, object->alignment);
    return slot + 1;
}

static uint32_t value_alignment(Type type) { return min_u32(next_power_of_two(type_bytes(type)), CACHE_LINE); }

// Each alignment in turn, from the least: the small fields are then near, and little is lost between them.
static void place_fields(Coroutine *c, uint32_t promise, uint32_t given) {
    const Function *fn = c->fn;
    uint32_t widest = c->alignment;
    for (uint32_t alignment = 1; alignment <= CACHE_LINE; alignment *= 2) {
        const uint32_t before = c->size;
        if (alignment == type_bytes(TYPE_I32)) c->state_offset = add_field(c, alignment, alignment);
        for (Ref ref = 1; ref < fn->nodes.count; ref++)
            if (c->offsets[ref] && value_alignment(type_of(fn, ref)) == alignment)
                c->offsets[ref] = add_field(c, type_bytes(type_of(fn, ref)), alignment);
        for (uint32_t slot = 0; slot < fn->slots.count; slot++) {
            const StackSlot *object = &fn->slots.items[slot];
            SlotPlace *place = &c->slots[slot];
            if (!place->offset || slot + 1 == promise || min_u32(object->alignment, CACHE_LINE) != alignment) continue;
            place->is_realigned = object->alignment > given;
            const uint32_t slack = place->is_realigned ? object->alignment - min_u32(given, CACHE_LINE) : 0;
            place->offset =
                add_field(c, (uint64_t)object->size + slack, place->is_realigned ? alignment : object->alignment);
            if (!place->is_realigned) c->alignment = max_u32(c->alignment, object->alignment);
        }
        if (c->size != before) widest = max_u32(widest, alignment);
    }
    c->alignment = max_u32(c->alignment, min_u32(widest, given));
    (void)add_field(c, 0, max_u32(widest, c->alignment)); // frames may lie one after another
}

void lay_out_frame(Coroutine *c) {
    const Function *fn = c->fn;
    Planner p = {.c = c,
                 .slots = ARENA_ZEROED(c->arena, SlotUse, fn->slots.count),
                 .leads_to_suspend = ARENA_ZEROED(c->arena, bool, fn->blocks.count),
                 .visits = ARENA_ZEROED(c->arena, uint32_t, fn->blocks.count),
                 .last_ends = ARENA_ZEROED(c->arena, Ref, fn->blocks.count),
                 .stack = ARENA_NEW(c->arena, BlockId, fn->blocks.count + 1),
                 .work_left = BASE_WORK + WORK_PER_NODE * (int64_t)fn->nodes.count};
    c->addresses = ARENA_ZEROED(c->arena, SlotAddress, fn->nodes.count);
    c->offsets = ARENA_ZEROED(c->arena, uint32_t, fn->nodes.count);
    for (Ref ref = 1; ref < fn->nodes.count; ref++)
        if (op_of(fn, ref) == OP_SLOT) c->addresses[ref] = (SlotAddress){arg_of(fn, ref, 0) + 1, true, 0};
    find_blocks_before_suspends(&p);
    visit_uses(&p, fn, fn->cfg, note_slot_use);
    for (p.part = PART_RESUME; p.part <= PART_DESTROY; p.part++)
        visit_uses(&p, c->views[p.part].fn, &c->views[p.part].cfg, note_use_in_part);
    refuse_dynamic_stack(&p);
    for (uint32_t slot = 0; slot < fn->slots.count; slot++) c->slots[slot].offset = belongs_in_frame(&p, slot);

    c->alignment = type_bytes(fn->module->layout.pointer);
    c->size = 2 * c->alignment;
    const uint32_t given = arg_of(fn, c->id, 1) ? arg_of(fn, c->id, 1) : c->size;
    place_fields(c, place_promise(c), given);
    for (uint32_t slot = 0; slot < fn->slots.count; slot++)
        if (c->slots[slot].offset && p.slots[slot].has_loose_alias)
            function_fail(fn, ERROR_UNSUPPORTED,
                          "an address in the coroutine's frame is computed before 'llvm.coro.begin'");
}
