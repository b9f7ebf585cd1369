// Finds the dependences in a region, and the order in which the scheduler would like its instructions.
#include "machine/allocator/schedule_graph.h"

static void form_units(Scheduler *s) {
    s->units.count = 0;
    uint32_t flags_writer = 0;
    for (uint32_t i = 0; i < s->count; i++) {
        if (s->insts[i].flags & INST_READS_FLAGS && s->units.count) {
            s->units.count = flags_writer + 1;
            ARRAY_LAST(s->units).end = i + 1;
        } else {
            ARRAY_PUSH(s->mf->arena, s->units, (Unit){.first = i, .end = i + 1, .rank = NONE});
        }
        if (s->insts[i].flags & INST_WRITES_FLAGS) flags_writer = s->units.count - 1;
    }
    for (uint32_t id = 0; id < s->units.count; id++)
        for (uint32_t i = s->units.items[id].first; i < s->units.items[id].end; i++) s->unit_of[i] = (uint16_t)id;
}

static void add_edge(Scheduler *s, uint32_t from, uint32_t to) {
    if (from == NONE || from == to) return;
    Unit *units = s->units.items;
    if (units[from].first_edge && s->edges.items[units[from].first_edge - 1].to == to) return;
    ARRAY_PUSH(s->mf->arena, s->edges, (Edge){units[from].first_edge, (uint16_t)to});
    units[from].first_edge = s->edges.count;
    units[to].waiting_for++;
}

static uint32_t source_unit(const Scheduler *s, const Operand *use) {
    const uint32_t index = s->usage[use->vreg].def - s->base;
    return use->vreg && !(use->flags & OPERAND_DEF) && index < s->count ? s->unit_of[index] : NONE;
}

static void find_dependences(Scheduler *s) {
    uint32_t last_effect = NONE, read_count = 0;
    s->edges.count = 0;
    for (uint32_t i = 0; i < s->count; i++) {
        const MachineInst *inst = &s->insts[i];
        const uint16_t id = s->unit_of[i];
        Unit *units = s->units.items;
        bool has_effect = inst->flags & INST_HAS_EFFECT;
        for (const Operand *o = inst->operands; o < inst->operands + inst->operand_count; o++) {
            const uint32_t source = source_unit(s, o);
            add_edge(s, source, id);
            if (source < id) units[id].depth = (uint16_t)max_u32(units[id].depth, units[source].depth + 1U);
            // A reserved register may carry a value that no operand names.
            has_effect |= !o->vreg && o->flags & OPERAND_FIXED && !(inst->flags & INST_REPEATABLE);
        }
        if (has_effect || (inst->flags & INST_READS_MEMORY && inst->place.kind != PLACE_CONSTANT)) {
            add_edge(s, last_effect, id);
            s->stack[read_count++] = id;
        }
        while (has_effect && read_count) add_edge(s, s->stack[--read_count], id);
        if (has_effect) last_effect = id;
    }
}

static uint32_t deepest_unranked_source(const Scheduler *s, uint32_t id) {
    const Unit *units = s->units.items;
    uint32_t deepest = NONE;
    for (const MachineInst *inst = s->insts + units[id].first; inst < s->insts + units[id].end; inst++) {
        for (const Operand *o = inst->operands; o < inst->operands + inst->operand_count; o++) {
            const uint32_t source = source_unit(s, o);
            if (source < id && units[source].rank == NONE &&
                (deepest == NONE || units[source].depth > units[deepest].depth))
                deepest = source;
        }
    }
    return deepest;
}

static void rank_units(Scheduler *s, bool is_depth_first) {
    uint16_t rank = 0;
    for (uint32_t root = 0; root < s->units.count; root++) {
        const Unit *unit = &s->units.items[root];
        if (is_depth_first && unit->first_edge && !(s->insts[unit->first].flags & INST_HAS_EFFECT)) continue;
        uint32_t height = 0;
        s->stack[height++] = (uint16_t)root;
        while (height) {
            const uint32_t source = is_depth_first ? deepest_unranked_source(s, s->stack[height - 1]) : NONE;
            if (source != NONE) {
                s->stack[height++] = (uint16_t)source;
            } else {
                s->by_rank[rank] = s->stack[--height];
                s->units.items[s->stack[height]].rank = rank++;
            }
        }
    }
    for (uint32_t id = 0; rank < s->units.count; id++) {
        if (s->units.items[id].rank != NONE) continue;
        s->by_rank[rank] = (uint16_t)id;
        s->units.items[id].rank = rank++;
    }
}

static void rank_by_chain_length(Scheduler *s) {
    // A key is the cycles before the end, negated, and then the unit.
    uint64_t *keys = ARENA_NEW(s->mf->arena, uint64_t, s->units.count);
    for (uint32_t id = s->units.count; id-- > 0;) {
        const Unit *unit = &s->units.items[id];
        uint32_t start = UINT32_MAX;
        for (uint32_t edge = unit->first_edge; edge; edge = s->edges.items[edge - 1].next)
            start = min_u32(start, (uint32_t)(keys[s->edges.items[edge - 1].to] >> 32));
        keys[id] = (uint64_t)(start - max_u32(s->insts[unit->first].latency, 1)) << 32 | id;
    }
    sort_keys(keys, s->units.count);
    for (uint32_t rank = 0; rank < s->units.count; rank++) {
        s->by_rank[rank] = (uint16_t)keys[rank];
        s->units.items[s->by_rank[rank]].rank = (uint16_t)rank;
    }
}

void build_schedule_graph(Scheduler *s, Order order) {
    if (!s->unit_of) {
        s->unit_of = ARENA_NEW(s->mf->arena, uint16_t, 3 * MAX_REGION);
        s->by_rank = s->unit_of + MAX_REGION;
        s->stack = s->by_rank + MAX_REGION;
    }
    form_units(s);
    find_dependences(s);
    if (order == LONGEST_CHAIN_FIRST)
        rank_by_chain_length(s);
    else
        rank_units(s, order == DEPTH_FIRST);
}
