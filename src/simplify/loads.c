// Each load and store is entered in a small table under its address. Only when a load finds an entry there is any more
// work done: the writes on all ways between the two are then walked backward, a bounded number of them, to see that
// none can touch those bytes. So code that an optimizer has been over pays for little more than the table.
//
// Calls, atomics, volatile accesses and loop headers end the walk. A value held across those would cost a register.
#include "simplify/loads.h"

enum { MOST_STEPS = 48, MOST_OFFSETS = 8, NODES_PER_DOUBT = 512 };

// Event 0 stands for whatever may have changed all memory, and the walk never gets past one of that kind.
typedef enum { EVENT_BARRIER, EVENT_JOIN, EVENT_WRITE, EVENT_LOAD } EventKind;

struct MemoryEvent {
    uint8_t kind;  // EventKind
    uint32_t base; // a new value, or the complement of a symbol
    int64_t offset;
    uint32_t size;     // 0 if it is not known
    uint32_t previous; // the state before it
    BlockId block;
    Ref access;     // old
    Ref walked_for; // the old load whose walk came here last
};

static inline MemoryEvent *add_event(KnownMemory *m, EventKind kind) {
    ARRAY_RESERVE(m->rewriter->builder.fn->arena, m->events, 1U);
    MemoryEvent *event = &m->events.items[m->events.count];
    event->kind = (uint8_t)kind;
    event->previous = m->state;
    event->block = m->block;
    event->walked_for = NO_REF;
    if (kind != EVENT_LOAD) m->state = m->events.count;
    m->events.count++;
    return event;
}

// One barrier serves for the next too, if nothing has been learnt since.
static void forget_all(KnownMemory *m) {
    if (m->state + 1 != m->events.count || ARRAY_LAST(m->events).kind != EVENT_BARRIER) add_event(m, EVENT_BARRIER);
}

void known_memory_init(KnownMemory *m, Rewriter *r) {
    Arena *arena = r->builder.fn->arena;
    *m = (KnownMemory){.rewriter = r, .final_states = ARENA_NEW(arena, uint32_t, r->old->blocks.count)};
    ARRAY_RESERVE(arena, m->events, r->old->nodes.count / 4 + 1);
    ARRAY_PUSH(arena, m->events, (MemoryEvent){.kind = EVENT_BARRIER});
}

void known_memory_enter(KnownMemory *m, BlockId block) {
    const List entries = m->rewriter->cfg.blocks[block].predecessors;
    m->final_states[m->block] = m->state;
    m->block = block;
    if (entries.count > 1) {
        add_event(m, EVENT_JOIN);
    } else if (entries.count) {
        m->state = m->final_states[entries.items[0]];
    }
}

static bool stays_in_object(const Function *fn, const Node *node) {
    return node->op == OP_ADD && (node->aux & STAYS_IN_OBJECT || op_of(fn, node->args[1]) == OP_CONST);
}

// The old value from which the address is reached by offsets alone, or NO_REF if that is far.
static Ref root_of(const Function *fn, Ref address) {
    for (uint32_t steps = 0; stays_in_object(fn, node_at(fn, address)); steps++) {
        if (steps == MOST_OFFSETS) return NO_REF;
        address = arg_of(fn, address, 0);
    }
    return address;
}

// Bit i is set if the node only reads or writes where operand i points.
static uint32_t address_operands(const Function *fn, const Node *node) {
    switch (node->op) {
    case OP_MEMCPY:
    case OP_MEMMOVE: return 3;
    case OP_LOAD:
    case OP_STORE:
    case OP_MEMSET:
    case OP_MASKED_LOAD:
    case OP_MASKED_STORE:
    case OP_PREFETCH:
    case OP_LIFETIME_START:
    case OP_LIFETIME_END: return 1;
    default: return stays_in_object(fn, node);
    }
}

// An address is captured if it, or one that is reached from it, is used for anything but an access.
static void find_captures(KnownMemory *m) {
    const Rewriter *r = m->rewriter;
    const Function *fn = r->old;
    bool *is_captured = m->is_captured = ARENA_ZEROED(r->builder.fn->arena, bool, fn->nodes.count);
    for (uint32_t rank = r->cfg.count; rank--;) {
        const Block block = fn->blocks.items[r->cfg.order[rank]];
        for (Ref ref = block.last; ref >= block.first; ref--) {
            const Node *node = node_at(fn, ref);
            const uint32_t addresses = is_captured[ref] && node->op == OP_ADD ? 0 : address_operands(fn, node);
            for (uint32_t i = 0; i < op_operand_count((Op)node->op); i++)
                is_captured[node->args[i]] |= !(addresses >> i & 1);
            const List list = node_list(fn, node);
            for (uint32_t i = 0; i < list.count; i++) is_captured[list.items[i]] = true;
        }
    }
}

static bool is_own_object(const Node *root) {
    return root->op == OP_SLOT || (root->op == OP_PARAM && root->aux & POINTER_IS_UNALIASED);
}

static bool is_variable(const Function *fn, const Node *root) {
    return root->op == OP_SYMBOL && symbol_at(fn->module, root->args[0])->kind == SYMBOL_VARIABLE;
}

// Whether no pointer with the root `other` reaches the object.
static bool is_out_of_reach(KnownMemory *m, Ref object, Ref other) {
    const Function *fn = m->rewriter->old;
    if (!is_own_object(node_at(fn, object))) return false;
    const Op op = op_of(fn, other);
    if (op == OP_SLOT || op == OP_PARAM || op == OP_SYMBOL) return true;
    // In optimized code the question is rare, and the answer seldom a gain.
    if (!m->is_captured && ++m->doubts > fn->nodes.count / NODES_PER_DOUBT) find_captures(m);
    return m->is_captured && !m->is_captured[object];
}

static bool are_apart(KnownMemory *m, const MemoryEvent *x, const MemoryEvent *y) {
    const Function *fn = m->rewriter->old;
    if (x->base == y->base && x->size && y->size) {
        const uint64_t distance = ((uint64_t)y->offset - (uint64_t)x->offset);
        const uint64_t addresses = low_mask(lane_bits(fn->module->layout.pointer));
        return (distance & addresses) >= x->size && (-distance & addresses) >= y->size;
    }
    const Ref one = root_of(fn, arg_of(fn, x->access, 0)), other = root_of(fn, arg_of(fn, y->access, 0));
    if (one == other || one == NO_REF || other == NO_REF) return false;
    if (is_variable(fn, node_at(fn, one)) && is_variable(fn, node_at(fn, other)))
        return arg_of(fn, one, 0) != arg_of(fn, other, 0);
    return is_out_of_reach(m, one, other) || is_out_of_reach(m, other, one);
}

static bool is_never_written(const Function *fn, const Node *load) {
    const Node *root = node_at(fn, root_of(fn, load->args[0]));
    const uint32_t promises = POINTER_IS_UNALIASED | POINTER_IS_READ_ONLY;
    return load->aux & ACCESS_INVARIANT || (root->op == OP_PARAM && (root->aux & promises) == promises) ||
           (is_variable(fn, root) && symbol_at(fn->module, root->args[0])->is_constant);
}

// Whether the load's bytes are the same in the present state as in an earlier one that dominates it.
static bool is_unchanged_since(KnownMemory *m, const MemoryEvent *load, uint32_t earlier) {
    const Cfg *cfg = &m->rewriter->cfg;
    const bool is_invariant = is_never_written(m->rewriter->old, node_at(m->rewriter->old, load->access));
    uint32_t pending[MOST_STEPS + 1] = {m->state}, count = 1;
    for (uint32_t steps = 0; count;) {
        const uint32_t state = pending[--count];
        MemoryEvent *event = &m->events.items[state];
        if (state == earlier || event->walked_for == load->access) continue;
        event->walked_for = load->access;
        const List entries = cfg->blocks[event->block].predecessors;
        steps += event->kind == EVENT_JOIN ? entries.count : 1;
        if (event->kind == EVENT_BARRIER || steps > MOST_STEPS) return false;
        if (event->kind == EVENT_WRITE) {
            if (!is_invariant && !are_apart(m, load, event)) return false;
            pending[count++] = event->previous;
            continue;
        }
        for (uint32_t i = 0; i < entries.count; i++) {
            if (cfg->blocks[entries.items[i]].rank >= cfg->blocks[event->block].rank) return false;
            pending[count++] = m->final_states[entries.items[i]];
        }
    }
    return true;
}

// Fills in the event's address, and gives its entry in the table.
static inline uint32_t *locate(KnownMemory *m, MemoryEvent *event, Ref old, Ref address) {
    const Function *fn = m->rewriter->builder.fn;
    const Node *node = node_at(fn, address);
    int64_t offset = 0;
    if (node->op == OP_ADD && op_of(fn, node->args[1]) == OP_CONST) {
        offset = (int64_t)const_bits(node_at(fn, node->args[1]));
        address = node->args[0];
    } else if (node->op == OP_SYMBOL) {
        offset = (int32_t)node->args[1];
        address = ~node->args[0];
    }
    event->base = address;
    event->offset = offset;
    event->access = old;
    const uint32_t hash = address * UINT32_C(0x9E3779B1) + (uint32_t)offset * UINT32_C(0x85EBCA77);
    return &m->recent[hash >> (32 - RECENT_ACCESS_BITS)];
}

static __attribute__((noinline)) Ref reuse(KnownMemory *m, const MemoryEvent *load, uint32_t number, Type type) {
    Builder *b = &m->rewriter->builder;
    const MemoryEvent *known = &m->events.items[number];
    const Ref old = known->kind == EVENT_LOAD ? known->access : arg_of(m->rewriter->old, known->access, 1);
    const Ref value = rewriter_value(m->rewriter, old);
    if (type_bits(type_of(b->fn, value)) != type_bits(type) ||
        !cfg_dominates(&m->rewriter->cfg, known->block, m->block) ||
        !is_unchanged_since(m, load, known->kind == EVENT_LOAD ? known->previous : number))
        return NO_REF;
    return build_cast(b, OP_BITCAST, type, value);
}

static inline Ref visit_load(KnownMemory *m, Ref old, const Node *node) {
    MemoryEvent *load = add_event(m, EVENT_LOAD);
    uint32_t *entry = locate(m, load, old, node->args[0]);
    const uint32_t number = *entry;
    const MemoryEvent *known = &m->events.items[number];
    load->size = type_bytes(node->type);
    const bool is_same = known->base == load->base && known->offset == load->offset;
    const Ref value = is_same ? reuse(m, load, number, node->type) : NO_REF;
    if (value == NO_REF || known->block == m->block) *entry = m->events.count - 1; // the earlier dominates more
    return value;
}

Ref known_memory_visit(KnownMemory *m, Ref old, const Node *node) {
    const Function *fn = m->rewriter->builder.fn;
    const Op op = (Op)node->op;
    const bool is_plain = !(node->aux & (ACCESS_VOLATILE | ACCESS_STREAMING));
    if (op == OP_LOAD && is_plain) return visit_load(m, old, node);
    if (op == OP_STORE && is_plain) {
        MemoryEvent *store = add_event(m, EVENT_WRITE);
        *locate(m, store, old, node->args[0]) = m->state;
        store->size = type_bytes(type_of(fn, node->args[1]));
    } else if ((op == OP_MEMCPY || op == OP_MEMMOVE || op == OP_MEMSET || op == OP_MASKED_STORE) && is_plain) {
        MemoryEvent *write = add_event(m, EVENT_WRITE);
        (void)locate(m, write, old, node->args[0]);
        const Node *size = node_at(fn, node->args[2]);
        write->size = op != OP_MASKED_STORE && size->op == OP_CONST && !size->args[1] ? size->args[0] : 0;
    } else if (node_has_effect(node) && !op_marks_lifetime(op) && op != OP_PREFETCH && op != OP_JUMP_TABLE) {
        forget_all(m);
    }
    return NO_REF;
}
