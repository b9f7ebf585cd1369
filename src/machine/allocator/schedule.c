// Reorders the instructions of a block before allocation, for three ends. One that overwrites a value waits for
// the value's other readers, which saves a copy. Where more values are live than there are registers,
// each result is computed depth first, if that lowers the peak. And in a loop with registers to spare,
// long chains of arithmetic are interleaved, so that their latencies overlap.
#include "machine/allocator/schedule_graph.h"

enum { WAITING_DISTANCE = 24, SPARE_REGISTERS = 2 };

// The backward walk has met all the uses in later blocks.
static inline void survey_value(const Scheduler *s, Vreg vreg, BlockId id) {
    const Lifetime *value = &s->values[vreg];
    const bool is_local = (value->block == id) & (value->next_use == NEVER);
    s->usage[vreg] = (Usage){.def = value->start,
                             .last_use = value->start,
                             .uses_left = is_local ? 0 : NEVER,
                             .bank = value->bank,
                             .units = value->units,
                             .is_local = is_local};
}

// In a function of one block, a result replaces the parameter whose register it is returned in.
static void survey_results(const Scheduler *s, const InstArray *insts) {
    if (!insts->count || insts->items->opcode != MI_ENTRY || ARRAY_LAST(*insts).opcode != MI_RETURN) return;
    const MachineInst *entry = insts->items, *exit = &ARRAY_LAST(*insts);
    for (const Operand *result = exit->operands; result < exit->operands + exit->operand_count; result++)
        for (const Operand *param = entry->operands; param < entry->operands + entry->operand_count; param++)
            if (param->reg == result->reg && param->vreg != result->vreg) s->usage[result->vreg].replaces = param->vreg;
    for (const MachineInst *inst = exit - 1; inst > entry; inst--) {
        const Vreg replaced = inst->operand_count && inst->operands->flags & OPERAND_DEF
                                  ? s->usage[inst->operands->vreg].replaces
                                  : NO_VREG;
        for (uint32_t i = 1; replaced && i < inst->operand_count; i++)
            if (inst->operands[i].flags & OPERAND_TIED || inst->opcode == MI_JOIN)
                s->usage[inst->operands[i].vreg].replaces = replaced;
    }
}

// Returns whether a parameter is read after the value that the loop passes back to it has been computed.
static bool survey_replacements(const Scheduler *s, BlockId id) {
    const MachineBlock *blocks = s->mf->blocks.items, *block = &blocks[id];
    bool is_read_late = false;
    for (uint32_t k = 0; k < block->predecessors.count && block->parameters.count; k++) {
        if (block->predecessors.items[k] < id) continue;
        const MachineInst *jump = &ARRAY_LAST(blocks[block->predecessors.items[k]].insts);
        for (uint32_t i = 0; i < jump->operand_count; i++) {
            const Usage *parameter = &s->usage[block->parameters.items[i]];
            const Lifetime *argument = &s->values[jump->operands[i].vreg];
            s->usage[jump->operands[i].vreg].replaces = block->parameters.items[i];
            is_read_late |= parameter->is_local && argument->block == id && argument->start < parameter->last_use;
        }
    }
    return is_read_late;
}

static void mark_overwritten(const Scheduler *s, const MachineInst *inst) {
    for (const Operand *o = inst->operands, *end = o + inst->operand_count; o < end; o++) {
        if (!(o->flags & OPERAND_TIED)) continue;
        s->usage[o->vreg].is_overwritten = true;
        if (inst->flags & INST_COMMUTES && o + 1 < end) s->usage[o[1].vreg].is_overwritten = true;
    }
}

// Returns whether the block may be short of registers.
static bool survey_block(Scheduler *s, BlockId id, Point point) {
    const MachineBlock *block = &s->mf->blocks.items[id];
    Pressure defined = {{0}};
    bool reads_overwritten = false;
    s->usage[NO_VREG] = (Usage){.uses_left = 0};
    for (uint32_t i = 0; i < block->parameters.count; i++) {
        const Vreg vreg = block->parameters.items[i];
        survey_value(s, vreg, id);
        defined.banks[s->values[vreg].bank] += s->values[vreg].units;
    }
    for (const MachineInst *inst = block->insts.items; inst < block->insts.items + block->insts.count;
         inst++, point++) {
        uint32_t flags = 0;
        for (Operand *o = inst->operands, *end = o + inst->operand_count; o < end; o++) {
            const Lifetime *value = &s->values[o->vreg];
            const bool is_def = o->flags & OPERAND_DEF;
            if (value->is_undefined && !is_def) o->vreg = NO_VREG;
            if (o->vreg && (is_def || value->block != id)) survey_value(s, o->vreg, id);
            Usage *usage = &s->usage[o->vreg];
            defined.banks[value->bank] += value->units * (uint32_t)is_def;
            usage->uses_left += !is_def;
            usage->last_use = point;
            reads_overwritten |= usage->is_overwritten & usage->is_local;
            flags |= o->flags;
        }
        if (flags & OPERAND_TIED) mark_overwritten(s, inst);
    }
    s->may_cost_copy = reads_overwritten;
    return defined.banks[BANK_INTEGER] > s->limit.banks[BANK_INTEGER] ||
           defined.banks[BANK_VECTOR] > s->limit.banks[BANK_VECTOR];
}

static uint32_t count_uses_of(const MachineInst *inst, Vreg vreg) {
    uint32_t count = 0;
    for (uint32_t i = 0; i < inst->operand_count; i++) count += inst->operands[i].vreg == vreg;
    return count;
}

// Whether others in the region, not far behind instruction `index`, have yet to read the value.
static bool has_readers_to_come(const Scheduler *s, uint32_t index, Vreg vreg) {
    const Usage *usage = &s->usage[vreg];
    return usage->is_local && usage->last_use - s->base < min_u32(s->count, index + WAITING_DISTANCE) &&
           usage->uses_left > count_uses_of(&s->insts[index], vreg);
}

static bool is_last_reader(const Scheduler *s, const MachineInst *inst, Vreg vreg) {
    return s->usage[vreg].is_local && s->usage[vreg].uses_left == count_uses_of(inst, vreg);
}

static bool would_cost_copy(const Scheduler *s, uint32_t index) {
    const MachineInst *inst = &s->insts[index];
    for (const Operand *o = inst->operands, *end = o + inst->operand_count; o < end; o++) {
        if (o->flags & OPERAND_DEF) {
            const Vreg replaced = o->vreg ? s->usage[o->vreg].replaces : NO_VREG;
            if (replaced && has_readers_to_come(s, index, replaced)) return true;
        } else if (o->flags & OPERAND_TIED) {
            const Vreg other = inst->flags & INST_COMMUTES && o + 1 < end ? o[1].vreg : NO_VREG;
            if (is_last_reader(s, inst, o->vreg) || is_last_reader(s, inst, other)) continue;
            if (has_readers_to_come(s, index, o->vreg) || has_readers_to_come(s, index, other)) return true;
        }
    }
    return false;
}

static inline void run(Scheduler *s, const MachineInst *inst, Pressure *live, Pressure *peak) {
    for (uint32_t i = inst->operand_count; i-- > 0;) {
        const Operand *o = &inst->operands[i];
        Usage *usage = &s->usage[o->vreg];
        uint32_t *count = &live->banks[usage->bank];
        if (o->flags & OPERAND_DEF) {
            *count += usage->uses_left ? usage->units : 0;
            peak->banks[usage->bank] = max_u32(peak->banks[usage->bank], *count);
        } else if (!--usage->uses_left && usage->is_local) {
            *count -= usage->units;
        }
    }
}

static void undo(Scheduler *s) {
    for (const MachineInst *inst = s->insts; inst < s->insts + s->count; inst++)
        for (uint32_t i = 0; i < inst->operand_count; i++)
            s->usage[inst->operands[i].vreg].uses_left += !(inst->operands[i].flags & OPERAND_DEF);
}

static uint32_t excess(const Scheduler *s, Pressure peak) {
    uint32_t sum = 0;
    for (uint32_t bank = 0; bank < BANK_COUNT; bank++)
        sum += peak.banks[bank] - min_u32(peak.banks[bank], s->limit.banks[bank]);
    return sum;
}

static bool frees_its_registers(const Scheduler *s, const Unit *unit) {
    const MachineInst *inst = &s->insts[unit->first];
    int32_t change[BANK_COUNT] = {0};
    for (const Operand *o = inst->operands; o < inst->operands + inst->operand_count; o++) {
        const Usage *usage = &s->usage[o->vreg];
        if (o->flags & OPERAND_DEF)
            change[usage->bank] += usage->units;
        else if (usage->is_local && usage->uses_left == 1)
            change[usage->bank] -= usage->units;
    }
    return unit->end == unit->first + 1 && change[BANK_INTEGER] <= 0 && change[BANK_VECTOR] <= 0;
}

// Takes the first that is ready, or one soon after it if that saves a copy.
static uint32_t take_ready_unit(Scheduler *s) {
    uint32_t first = NONE, chosen = NONE;
    for (uint32_t word = 0; word * 64 < s->units.count && chosen == NONE; word++) {
        for (uint64_t rest = s->ready[word]; rest && chosen == NONE; rest &= rest - 1) {
            const uint32_t rank = word * 64 + trailing_zeros(rest);
            first = min_u32(first, rank);
            if (rank > first + WAITING_DISTANCE)
                chosen = first;
            else if (!would_cost_copy(s, s->units.items[s->by_rank[rank]].first))
                chosen = rank;
        }
    }
    chosen = chosen == NONE ? first : chosen;
    s->ready[chosen / 64] &= ~(UINT64_C(1) << chosen % 64);
    return s->by_rank[chosen];
}

static void mark_ready(Scheduler *s, const Unit *unit) { s->ready[unit->rank / 64] |= UINT64_C(1) << unit->rank % 64; }

// Fills `scheduled`, and gives the peak.
static Pressure reorder(Scheduler *s, Pressure live, Order order) {
    undo(s);
    build_schedule_graph(s, order);
    s->scheduled.count = 0;
    ARRAY_RESERVE(s->mf->arena, s->scheduled, s->count);
    Unit *units = s->units.items;
    for (uint32_t id = 0; id < s->units.count; id++)
        if (!units[id].waiting_for) mark_ready(s, &units[id]);
    Pressure peak = live;
    for (uint32_t urgent = 0; s->scheduled.count < s->count;) {
        const Unit *unit = &units[urgent ? s->stack[--urgent] : take_ready_unit(s)];
        for (uint32_t i = unit->first; i < unit->end; i++) {
            run(s, &s->insts[i], &live, &peak);
            s->scheduled.items[s->scheduled.count++] = s->insts[i];
        }
        for (uint32_t edge = unit->first_edge; edge; edge = s->edges.items[edge - 1].next) {
            const uint16_t to = s->edges.items[edge - 1].to;
            if (--units[to].waiting_for) continue;
            if (order == DEPTH_FIRST && frees_its_registers(s, &units[to]) && !would_cost_copy(s, units[to].first))
                s->stack[urgent++] = to;
            else
                mark_ready(s, &units[to]);
        }
    }
    return peak;
}

static bool is_long_arithmetic(const Scheduler *s) {
    uint32_t others = 0;
    for (uint32_t i = 0; s->count >= LONG_REGION && i < s->count; i++)
        others += s->insts[i].flags & (INST_READS_MEMORY | INST_HAS_EFFECT) || !is_vector(s->insts[i].type);
    return s->count >= LONG_REGION && others <= s->count / 8;
}

// Adds the values from other blocks that the region reads.
static Pressure with_invariants(Scheduler *s, Pressure live) {
    for (uint32_t pass = 0; pass < 2; pass++) {
        for (const MachineInst *inst = s->insts; inst < s->insts + s->count; inst++) {
            for (uint32_t i = 0; i < inst->operand_count; i++) {
                Usage *usage = &s->usage[inst->operands[i].vreg];
                if (!pass && !usage->is_counted && !usage->is_local && usage->def < s->base)
                    live.banks[usage->bank] += usage->units;
                usage->is_counted = !pass;
            }
        }
    }
    return live;
}

static void adopt_schedule(const Scheduler *s) {
    memcpy(s->insts, s->scheduled.items, s->count * sizeof *s->insts);
    for (uint32_t i = 0; i < s->count; i++)
        for (const Operand *def = s->insts[i].operands, *end = def + def_count(&s->insts[i]); def < end; def++)
            if (def->vreg) s->values[def->vreg].start = s->base + i;
}

static void schedule_region(Scheduler *s, Pressure *live) {
    const Pressure before = *live;
    Pressure peak = before;
    bool costs_copy = false;
    for (uint32_t i = 0; i < s->count; i++) {
        if (s->may_cost_copy && !costs_copy) costs_copy = would_cost_copy(s, i);
        run(s, &s->insts[i], live, &peak);
    }
    const uint32_t over = excess(s, peak);
    const bool may_interleave = s->is_in_loop && !over && is_long_arithmetic(s);
    if ((over && excess(s, reorder(s, before, DEPTH_FIRST)) < over) ||
        (may_interleave && !excess(s, reorder(s, with_invariants(s, before), LONGEST_CHAIN_FIRST))) ||
        (costs_copy && excess(s, reorder(s, before, AS_WRITTEN)) <= over))
        adopt_schedule(s);
}

// The first instruction from `start` on that reads or sets the flags, or calls; else the block's end.
static uint32_t find_flag_user(Scheduler *s, const InstArray *insts, uint32_t start) {
    uint32_t i = max_u32(start, s->next_flag_user);
    while (i < insts->count && !(insts->items[i].flags & (INST_READS_FLAGS | INST_WRITES_FLAGS | INST_CALLS))) i++;
    return s->next_flag_user = i;
}

// Where the region from `start` ends. It leaves out what sets the flags for an instruction after it.
static uint32_t find_region_end(Scheduler *s, const InstArray *insts, uint32_t start) {
    uint32_t end = start;
    for (; end < insts->count && end - start < MAX_REGION; end++) {
        const MachineInst *inst = &insts->items[end];
        if (inst->flags & (INST_CALLS | INST_BRANCHES) || inst->opcode == MI_JUMP || inst->opcode == MI_ENTRY) break;
    }
    const uint32_t user = find_flag_user(s, insts, end);
    bool are_flags_live = user < insts->count && insts->items[user].flags & INST_READS_FLAGS;
    if (are_flags_live) s->next_flag_user = 0;
    while (are_flags_live && end > start)
        are_flags_live = (insts->items[--end].flags & (INST_READS_FLAGS | INST_WRITES_FLAGS)) != INST_WRITES_FLAGS;
    return end;
}

// Where the instructions that must stay as they are end: at one that neither is a barrier nor needs the flags.
static uint32_t find_fixed_end(Scheduler *s, const InstArray *insts, uint32_t start) {
    uint32_t end = start + 1;
    while (!(insts->items[end - 1].flags & INST_CALLS)) {
        const uint32_t user = find_flag_user(s, insts, end);
        if (user == insts->count || !(insts->items[user].flags & INST_READS_FLAGS)) break;
        end = user + 1;
    }
    return end;
}

static void schedule_regions(Scheduler *s, BlockId id, Point first) {
    const MachineBlock *block = &s->mf->blocks.items[id];
    if (s->mf->blocks.count == 1) survey_results(s, &block->insts);
    Pressure live = {{0}}, peak = {{0}};
    for (uint32_t i = 0; i < block->parameters.count; i++)
        live.banks[s->usage[block->parameters.items[i]].bank] += s->usage[block->parameters.items[i]].units;
    s->is_in_loop = block->loop != NO_BLOCK;
    s->next_flag_user = 0;
    for (uint32_t start = 0; start < block->insts.count;) {
        s->insts = block->insts.items + start;
        s->count = find_region_end(s, &block->insts, start) - start;
        s->base = first + start;
        schedule_region(s, &live);
        start += s->count;
        if (start == block->insts.count) break;
        for (const uint32_t end = find_fixed_end(s, &block->insts, start); start < end; start++)
            run(s, &block->insts.items[start], &live, &peak);
    }
}

static Scheduler *new_scheduler(const Allocator *a) {
    Scheduler *s = ARENA_NEW(a->arena, Scheduler, 1);
    *s = (Scheduler){.mf = a->mf, .values = a->values, .usage = ARENA_NEW(a->arena, Usage, a->mf->vregs.count)};
    for (uint32_t bank = 0; bank < BANK_COUNT; bank++) s->limit.banks[bank] = register_count(a, bank) - SPARE_REGISTERS;
    return s;
}

void schedule_block(Allocator *a, Scheduler **scheduler, BlockId id) {
    Scheduler *s = *scheduler = *scheduler ? *scheduler : new_scheduler(a);
    const Point first = a->blocks[id].start + 1;
    const bool may_be_short = survey_block(s, id, first);
    s->may_cost_copy |= survey_replacements(s, id) | (a->block_count == 1);
    if (may_be_short || s->may_cost_copy || a->mf->blocks.items[id].insts.count >= LONG_REGION)
        schedule_regions(s, id, first);
}
