// Merges stack slots whose lifetimes are apart.
//
// If two objects are ever alive together, one of them starts while the other is alive. So each slot's life is followed
// forward from its starts to its ends, and it conflicts with every slot that starts on the way. Then, largest first,
// each slot joins the first group that holds nothing it conflicts with.
//
// A slot cannot be touched before its address is first used. So if its only start comes before all its uses and cannot
// be reached again, those uses count as its starts instead. That parts arrays that are declared together but used on
// different paths.
//
// A group becomes one slot, and the markers are dropped. Later stages then see plain accesses to one piece of memory,
// which they keep in order as they do any others, so none of them needs to know of lifetimes.
//
// Conflicts can grow with the square of the slots. Each slot may take a few steps for each of its starts, and more
// from a budget that is linear in the function's size. One that runs out keeps its own memory.
#include "legalize/legalizer.h"

enum { BASE_WORK = 1000000, WORK_PER_NODE = 32, WORK_PER_START = 64 };

typedef enum { EVENT_START, EVENT_END, EVENT_USE } EventKind;

typedef struct {
    EventKind kind;
    uint32_t slot;
    uint32_t rank;     // of its block
    uint32_t previous; // the slot's event before this one, plus one
} Event;

typedef struct {
    uint32_t last_event;    // plus one
    uint32_t last_conflict; // plus one; the list holds the slots that choose a group before it does
    Ref address;            // the one node that names it
    uint32_t turn;          // its place in the order of choosing
    uint32_t met_by;        // the slot whose life was last found to hold a start of it, plus one
    uint32_t group;         // plus one; 0 if it has none
    bool has_start;
    bool is_used;     // by more than markers
    bool starts_late; // at its uses
    bool stays_apart;
} Life;

typedef struct {
    uint32_t slot, previous;
} Conflict;

typedef struct {
    uint32_t slot;      // its first and largest, which stands for all
    uint32_t closed_to; // the slot that was last found to conflict with a member, plus one
} Group;

typedef ARRAY(Group) GroupArray;

typedef struct {
    const Function *fn;
    const Cfg *cfg;
    Arena *arena;
    Life *lives; // by slot
    ARRAY(Event) events;
    uint32_t *first_event; // by rank, and one more
    uint32_t *entered_by;  // by rank: the slot whose life last came into the block, plus one
    ARRAY(Conflict) conflicts;
    IndexArray pending;
    GroupArray groups[SLOT_GUARD]; // by SlotKind
    int64_t work_left, own_work;
} Sharing;

static void add_event(Sharing *s, EventKind kind, Ref address, uint32_t rank) {
    if (op_of(s->fn, address) != OP_SLOT) return;
    const uint32_t slot = arg_of(s->fn, address, 0);
    Life *life = &s->lives[slot];
    if (kind == EVENT_START) {
        life->has_start = true;
        life->address = address;
        life->starts_late = !life->last_event && !life->is_used;
    }
    life->is_used |= kind == EVENT_USE;
    if (kind == EVENT_USE && !life->starts_late) return;
    ARRAY_PUSH(s->arena, s->events, (Event){kind, slot, rank, life->last_event});
    life->last_event = s->events.count;
}

// By rank: how many edges lead from that block or a later one to that block or an earlier one.
static const int32_t *count_ways_back(const Sharing *s) {
    int32_t *ways = ARENA_ZEROED(s->arena, int32_t, s->cfg->count + 1);
    for (uint32_t rank = 0; rank < s->cfg->count; rank++) {
        const List entries = s->cfg->blocks[s->cfg->order[rank]].predecessors;
        for (uint32_t i = 0; i < entries.count; i++) {
            const uint32_t from = s->cfg->blocks[entries.items[i]].rank;
            ways[rank] += from >= rank;
            ways[from + 1] -= from >= rank;
        }
        if (rank) ways[rank] += ways[rank - 1];
    }
    return ways;
}

// A marker that does not cover exactly one slot ends nothing, and its address goes on `pending` if it is a start.
static void note_marker(Sharing *s, const Node *marker, uint32_t rank, bool may_repeat) {
    const Node *address = node_at(s->fn, marker->args[0]);
    const bool is_start = marker->op == OP_LIFETIME_START;
    if (address->op != OP_SLOT || marker->args[1] < s->fn->slots.items[address->args[0]].size) {
        if (is_start) ARRAY_PUSH(s->arena, s->pending, marker->args[0]);
        return;
    }
    add_event(s, is_start ? EVENT_START : EVENT_END, marker->args[0], rank);
    if (is_start && may_repeat) s->lives[address->args[0]].starts_late = false;
}

static inline bool may_name_slot(const Function *fn, const Node *node) {
    const Operands operands = node_operands(node);
    const Node *nodes = fn->nodes.items;
    const bool has_list = op_has((Op)node->op, HAS_LIST);
    return (nodes[operands.refs[0]].op == OP_SLOT) | (nodes[operands.refs[1]].op == OP_SLOT) |
           (nodes[operands.refs[2]].op == OP_SLOT) | has_list | (node->op == OP_LIFETIME_START);
}

// Returns false if the function calls setjmp, whose second return follows no edge.
static bool find_events(Sharing *s, const Rewriter *r) {
    const int32_t *ways_back = count_ways_back(s);
    for (uint32_t rank = 0; rank < s->cfg->count; rank++) {
        const Block block = s->fn->blocks.items[s->cfg->order[rank]];
        s->first_event[rank] = s->events.count;
        for (Ref ref = block.first; ref <= block.last; ref++) {
            const Node *node = node_at(s->fn, ref);
            if (!may_name_slot(s->fn, node) || !rewriter_needs(r, ref)) continue;
            if (node->op == OP_CALL && node->aux & CALL_RETURNS_TWICE) return false;
            if (op_marks_lifetime((Op)node->op)) {
                note_marker(s, node, rank, ways_back[rank] != 0);
                continue;
            }
            for (uint32_t i = 0; i < op_operand_count((Op)node->op); i++) add_event(s, EVENT_USE, node->args[i], rank);
            const List list = node_list(s->fn, node);
            for (uint32_t i = 0; i < list.count; i++) add_event(s, EVENT_USE, list.items[i], rank);
        }
    }
    s->first_event[s->cfg->count] = s->events.count;
    return true;
}

// Keeps apart every slot that the pending addresses may point into. Returns false if that may be any.
static bool trace_unclear_starts(Sharing *s) {
    if (!s->pending.count) return true;
    bool *is_seen = ARENA_ZEROED(s->arena, bool, s->fn->nodes.count);
    while (s->pending.count) {
        const Ref ref = s->pending.items[--s->pending.count];
        const Node *node = node_at(s->fn, ref);
        if (is_seen[ref] || node->op == OP_PARAM || node->op == OP_ALLOCA) continue;
        is_seen[ref] = true;
        if (node->op == OP_SLOT) {
            s->lives[node->args[0]].stays_apart = true;
        } else if (node->op == OP_PHI) {
            const List entries = s->cfg->blocks[phi_block(node)].predecessors;
            for (uint32_t i = 0; i < entries.count; i++)
                ARRAY_PUSH(s->arena, s->pending,
                           node_list(s->fn, block_end(s->fn, entries.items[i])).items[node->args[0]]);
        } else if (op_is_pure((Op)node->op) && !op_has((Op)node->op, HAS_LIST)) {
            for (uint32_t i = 0; i < op_operand_count((Op)node->op); i++)
                ARRAY_PUSH(s->arena, s->pending, node->args[i]);
        } else {
            return false;
        }
    }
    return true;
}

static bool begins_life(const Sharing *s, const Event *event) {
    return event->kind == (s->lives[event->slot].starts_late ? EVENT_USE : EVENT_START);
}

static void add_conflict(Sharing *s, uint32_t slot, uint32_t other) {
    if (s->lives[other].met_by == slot + 1) return;
    s->lives[other].met_by = slot + 1;
    const bool is_later = s->lives[slot].turn > s->lives[other].turn;
    Life *later = &s->lives[is_later ? slot : other];
    ARRAY_PUSH(s->arena, s->conflicts, (Conflict){is_later ? other : slot, later->last_conflict});
    later->last_conflict = s->conflicts.count;
}

// Takes one step from the slot's own allowance or else from the budget, unless both are spent.
static bool take_step(Sharing *s) { return s->own_work-- > 0 || s->work_left-- > 0; }

// Follows the slot's life through the rest of a block, from event `first`. Returns false if the work runs out.
static bool follow_block(Sharing *s, uint32_t slot, uint32_t rank, uint32_t first) {
    for (uint32_t i = first; i < s->first_event[rank + 1]; i++) {
        const Event *event = &s->events.items[i];
        const bool begins = begins_life(s, event);
        if (event->slot == slot && (begins || event->kind == EVENT_END)) return true;
        if (!take_step(s)) return false;
        if (begins) add_conflict(s, slot, event->slot);
    }
    const List successors = block_successors(s->fn, s->cfg->order[rank]);
    for (uint32_t i = 0; i < successors.count; i++) {
        const uint32_t next = s->cfg->blocks[successors.items[i]].rank;
        if (!take_step(s)) return false;
        if (s->entered_by[next] != slot + 1) ARRAY_PUSH(s->arena, s->pending, next);
        s->entered_by[next] = slot + 1;
    }
    return true;
}

static bool follow_life(Sharing *s, uint32_t slot) {
    s->own_work = s->pending.count = 0;
    for (uint32_t link = s->lives[slot].last_event; link; link = s->events.items[link - 1].previous) {
        const Event *event = &s->events.items[link - 1];
        if (!begins_life(s, event)) continue;
        s->own_work = (s->own_work > 0 ? s->own_work : 0) + WORK_PER_START;
        if (!follow_block(s, slot, event->rank, link)) return false;
        while (s->pending.count) {
            const uint32_t rank = s->pending.items[--s->pending.count];
            if (!follow_block(s, slot, rank, s->first_event[rank])) return false;
        }
    }
    return true;
}

// The slots that may share, largest first.
static IndexArray order_candidates(const Sharing *s) {
    uint64_t *keys = ARENA_NEW(s->arena, uint64_t, s->fn->slots.count);
    uint32_t count = 0;
    for (uint32_t slot = 0; slot < s->fn->slots.count; slot++) {
        const Life *life = &s->lives[slot];
        if (life->has_start && life->is_used && !life->stays_apart)
            keys[count++] = (uint64_t)~s->fn->slots.items[slot].size << 32 | slot;
    }
    sort_keys(keys, count);
    const IndexArray order = {ARENA_NEW(s->arena, uint32_t, count), count, count};
    for (uint32_t turn = 0; turn < count; turn++) {
        order.items[turn] = (uint32_t)keys[turn];
        s->lives[order.items[turn]].turn = turn;
    }
    return order;
}

// Only slots of one kind share, so that a protector's order holds for each. Returns the slot that stands for this one.
static uint32_t join_group(Sharing *s, uint32_t slot) {
    const SlotKind kind = s->fn->slots.items[slot].kind;
    GroupArray *groups = &s->groups[kind];
    for (uint32_t link = s->lives[slot].last_conflict; link; link = s->conflicts.items[link - 1].previous) {
        const uint32_t other = s->conflicts.items[link - 1].slot;
        if (s->lives[other].group && s->fn->slots.items[other].kind == kind)
            groups->items[s->lives[other].group - 1].closed_to = slot + 1;
    }
    uint32_t group = 0;
    while (group < groups->count && groups->items[group].closed_to == slot + 1) group++;
    if (group == groups->count) ARRAY_PUSH(s->arena, *groups, (Group){slot, 0});
    s->lives[slot].group = group + 1;
    return groups->items[group].slot;
}

void share_slots(Rewriter *r) {
    const Function *old = r->old;
    Function *fn = r->builder.fn;
    if (!(old->flags & FUNCTION_MARKS_LIFETIMES) || old->slots.count < 2) return;
    Sharing s = {.fn = old,
                 .cfg = &r->cfg,
                 .arena = fn->arena,
                 .lives = ARENA_ZEROED(fn->arena, Life, old->slots.count),
                 .first_event = ARENA_NEW(fn->arena, uint32_t, r->cfg.count + 1),
                 .entered_by = ARENA_ZEROED(fn->arena, uint32_t, r->cfg.count),
                 .work_left = BASE_WORK + WORK_PER_NODE * (int64_t)old->nodes.count};
    if (!find_events(&s, r) || !trace_unclear_starts(&s)) return;
    const IndexArray order = order_candidates(&s);
    for (uint32_t turn = 0; turn < order.count; turn++)
        s.lives[order.items[turn]].stays_apart = !follow_life(&s, order.items[turn]);
    for (uint32_t turn = 0; turn < order.count; turn++) {
        const uint32_t slot = order.items[turn];
        if (s.lives[slot].stays_apart) continue;
        const uint32_t shared = join_group(&s, slot);
        fn->slots.items[shared].alignment =
            max_u32(fn->slots.items[shared].alignment, old->slots.items[slot].alignment);
        const Ref address = s.lives[slot].address;
        r->values[address] = builder_emit(&r->builder, &(Node){OP_SLOT, 0, type_of(old, address), {shared}});
    }
}
