// Numbers the points of a function, finds its loops, and works out where each value is live.
#include "machine/allocator/allocator.h"

// Exact live sets are kept while they cost no more than this for each point.
enum { LIVE_WORDS_PER_POINT = 16, MAX_LIVENESS_ROUNDS = 12 };

typedef struct {
    BlockId block;
    Vreg vreg;
} OutsideUse;

typedef struct {
    IndexArray defined; // in order
    ARRAY(OutsideUse) outside_uses;
    Point point, last_call;
} Scan;

static void define(Allocator *a, Scan *scan, Vreg vreg, BlockId block) {
    const RegClass *reg_class = &a->model->classes[a->mf->vregs.items[vreg].reg_class];
    Lifetime *value = &a->values[vreg];
    if (value->start) function_fail(a->mf->fn, ERROR_INTERNAL, "virtual register %u is defined twice", vreg);
    value->prefers = UINT64_MAX;
    value->start = value->end = scan->point;
    value->next_use = value->claim_from = NEVER;
    value->block = block;
    value->reg = value->home = value->wish = value->def_reg = NO_REG;
    value->bank = (uint8_t)reg_class->bank;
    value->units = reg_class->units;
    scan->defined.items[scan->defined.count++] = vreg;
}

static void scan_use(Allocator *a, Scan *scan, const MachineInst *inst, Operand *use, BlockId block) {
    Lifetime *value = &a->values[use->vreg];
    if (!value->start || value->start == scan->point)
        function_fail(a->mf->fn, ERROR_INTERNAL, "opcode %u uses undefined virtual register %u", inst->opcode,
                      use->vreg);
    if (value->is_undefined) {
        use->vreg = NO_VREG;
        return;
    }
    if (inst->opcode != MI_JUMP && operand_class(a, use)->bank != value->bank)
        function_fail(a->mf->fn, ERROR_INTERNAL, "opcode %u takes operand %u from the wrong bank", inst->opcode,
                      (uint32_t)(use - inst->operands));
    if (value->end < a->blocks[block].start) {
        value->global = 1;
        ARRAY_PUSH(a->arena, scan->outside_uses, (OutsideUse){block, use->vreg});
    }
    if (scan->last_call > value->start) value->crosses_call = true;
    value->end = scan->point;
    a->next_uses.capacity++;
}

static void scan_instruction(Allocator *a, Scan *scan, const MachineInst *inst, BlockId block) {
    for (uint32_t i = 0; i < inst->operand_count; i++) {
        Operand *operand = &inst->operands[i];
        if (!(operand->flags & OPERAND_FIXED)) {
            const RegClass *reg_class = operand_class(a, operand);
            const bool has_choice = !is_power_of_two(reg_class->members);
            operand->reg = has_choice ? NO_REG : reg_in_bank(reg_class->bank, trailing_zeros(reg_class->members));
        }
        if (!operand->vreg) continue;
        if (operand->flags & OPERAND_DEF)
            define(a, scan, operand->vreg, block);
        else
            scan_use(a, scan, inst, operand, block);
    }
    if (inst->opcode == MI_UNDEF) a->values[inst->operands[0].vreg].is_undefined = true;
    if (inst->flags & INST_REPEATABLE) a->values[inst->operands[0].vreg].recipe = inst;
}

static void scan_block(Allocator *a, Scan *scan, BlockId id) {
    const MachineBlock *block = &a->mf->blocks.items[id];
    BlockState *state = &a->blocks[id];
    state->start = ++scan->point;
    state->first_global = scan->defined.count;
    state->loop = state->outer_loop = state->loop_last = NO_BLOCK;
    scan->last_call = 0;
    for (uint32_t i = 0; i < block->parameters.count; i++) {
        define(a, scan, block->parameters.items[i], id);
        a->values[block->parameters.items[i]].is_parameter = true;
    }
    for (uint32_t i = 0; i < block->insts.count; i++) {
        const MachineInst *inst = &block->insts.items[i];
        scan->point++;
        scan_instruction(a, scan, inst, id);
        if (!(inst->flags & INST_CALLS) || inst->opcode == MI_TAIL_CALL || block->is_cold) continue;
        scan->last_call = scan->point;
        state->has_call = true;
        state->call_frequency = state->frequency;
    }
    state->exit = ++scan->point;
}

// Returns whether there are any.
static bool find_loops(Allocator *a) {
    const uint32_t count = a->mf->blocks.count;
    BlockId *outermost = ARENA_NEW(a->arena, BlockId, count); // those found so far, the earliest on top
    uint32_t depth = 0;
    for (BlockId id = count; id-- > 0;) {
        const IndexArray *predecessors = &a->mf->blocks.items[id].predecessors;
        BlockId last = 0;
        for (uint32_t i = 0; i < predecessors->count; i++) last = max_u32(last, predecessors->items[i]);
        if (last < id || id == 0) continue;
        while (depth && outermost[depth - 1] <= last) {
            BlockState *inner = &a->blocks[outermost[--depth]];
            last = max_u32(last, inner->loop_last);
            inner->outer_loop = id;
            a->blocks[id].has_inner_loop = true;
        }
        a->blocks[id].loop_last = last;
        outermost[depth++] = id;
    }
    BlockId loop = NO_BLOCK;
    for (BlockId id = 0; id < count; id++) {
        while (loop != NO_BLOCK && a->blocks[loop].loop_last < id) loop = a->blocks[loop].outer_loop;
        if (a->blocks[id].loop_last != NO_BLOCK) loop = id;
        a->blocks[id].loop = loop;
    }
    return depth;
}

// A value that is used in a loop, and defined before it, lives to the loop's end.
static void extend_through_loops(Allocator *a, const Scan *scan) {
    BlockId *around = ARENA_NEW(a->arena, BlockId, a->mf->blocks.count); // the current block's loops, outermost first
    uint32_t depth = 0;
    BlockId next = 0;
    for (uint32_t i = 0; i < scan->outside_uses.count; i++) {
        const OutsideUse use = scan->outside_uses.items[i];
        for (; next <= use.block; next++) {
            while (depth && a->blocks[around[depth - 1]].loop_last < next) depth--;
            if (a->blocks[next].loop == next) around[depth++] = next;
        }
        Lifetime *value = &a->values[use.vreg];
        uint32_t low = 0;
        for (uint32_t high = depth; low < high;) {
            const uint32_t middle = (low + high) / 2;
            if (around[middle] > value->block)
                high = middle;
            else
                low = middle + 1;
        }
        if (low < depth) value->end = max_u32(value->end, a->blocks[a->blocks[around[low]].loop_last].exit);
    }
}

static void measure_loops(Allocator *a, const Scan *scan) {
    int32_t *change = ARENA_ZEROED(a->arena, int32_t, (scan->point + 1) * BANK_COUNT);
    for (uint32_t i = 0; i < scan->defined.count; i++) {
        const Lifetime *value = &a->values[scan->defined.items[i]];
        change[value->start * BANK_COUNT + value->bank] += value->units;
        change[value->end * BANK_COUNT + value->bank] -= value->units;
    }
    const uint32_t count = a->mf->blocks.count;
    uint32_t *before = ARENA_NEW(a->arena, uint32_t, count);
    for (uint32_t bank = 0; bank < BANK_COUNT; bank++) {
        int32_t live = 0;
        for (BlockId id = 0; id < count; id++) {
            BlockState *state = &a->blocks[id];
            before[id] = (uint32_t)live;
            for (Point point = state->start; point <= state->exit; point++) {
                live += change[point * BANK_COUNT + bank];
                state->own_pressure[bank] = max_u32(state->own_pressure[bank], (uint32_t)live);
            }
        }
        for (BlockId id = count; id-- > 0;) {
            BlockState *state = &a->blocks[id];
            const BlockId around = state->loop == id ? state->outer_loop : state->loop;
            state->loop_calls |= state->has_call;
            if (around != NO_BLOCK) {
                BlockState *loop = &a->blocks[around];
                loop->own_pressure[bank] = max_u32(loop->own_pressure[bank], state->own_pressure[bank]);
                loop->loop_calls |= state->loop_calls;
                if (bank == 0) loop->call_frequency += state->call_frequency;
            }
            if (bank == BANK_VECTOR && state->loop == id)
                a->most_vectors_in_loop = max_u32(a->most_vectors_in_loop, state->own_pressure[bank]);
            state->own_pressure[bank] -= min_u32(before[id], state->own_pressure[bank]);
        }
    }
}

// Numbers the values that leave their block, in order of definition. Leaves only those in `defined`.
static void number_globals(Allocator *a, Scan *scan) {
    uint32_t count = 0, next = 0;
    for (BlockId id = 0; id < a->mf->blocks.count; id++) {
        const uint32_t end = id + 1 < a->mf->blocks.count ? a->blocks[id + 1].first_global : scan->defined.count;
        a->blocks[id].first_global = count;
        for (; next < end; next++) {
            const Vreg vreg = scan->defined.items[next];
            if (!a->values[vreg].global) continue;
            scan->defined.items[count++] = vreg;
            a->values[vreg].global = count;
        }
    }
    scan->defined.count = count;
}

// Only what earlier blocks define can be live on entry to a block, and those values have the lowest numbers.
static bool propagate_liveness(Allocator *a) {
    const size_t words = a->live_words;
    bool changed = false;
    for (BlockId id = a->mf->blocks.count; id-- > 0;) {
        const IndexArray *successors = &a->mf->blocks.items[id].successors;
        uint64_t *in = a->live_in + id * words, *out = a->live_out + id * words;
        for (uint32_t i = 0; i < successors->count; i++)
            for (size_t w = 0; w < words; w++) out[w] |= a->live_in[successors->items[i] * words + w];
        const uint32_t earlier = a->blocks[id].first_global;
        for (uint32_t w = 0; w * 64 < earlier; w++) {
            const uint64_t added = out[w] & ~in[w] & (w < earlier / 64 ? UINT64_MAX : low_mask(earlier % 64));
            in[w] |= added;
            changed |= added != 0;
        }
    }
    return changed;
}

// Whether every backward edge leads to the header of a natural loop around it.
static bool is_reducible(const MachineFunction *mf) {
    const MachineBlock *blocks = mf->blocks.items;
    for (BlockId id = 0; id < mf->blocks.count; id++) {
        for (uint32_t i = 0; i < blocks[id].successors.count; i++) {
            const BlockId to = blocks[id].successors.items[i];
            BlockId loop = blocks[id].loop;
            while (loop != NO_BLOCK && loop > to) loop = blocks[loop].outer_loop;
            if (to <= id && loop != to) return false;
        }
    }
    return true;
}

// What is live into a natural loop is live all through it.
static void spread_through_loops(Allocator *a) {
    const size_t words = a->live_words;
    for (BlockId id = 0; id < a->mf->blocks.count; id++) {
        const MachineBlock *block = &a->mf->blocks.items[id];
        if (block->loop == NO_BLOCK) continue;
        const BlockId around = block->loop == id && block->outer_loop != NO_BLOCK ? block->outer_loop : block->loop;
        for (size_t w = 0; w < words; w++) {
            a->live_in[id * words + w] |= a->live_in[around * words + w];
            a->live_out[id * words + w] |= a->live_in[block->loop * words + w];
        }
    }
}

static void find_live_sets(Allocator *a, const Scan *scan, bool has_loops) {
    a->live_words = (scan->defined.count + 63) / 64;
    const uint64_t size = (uint64_t)a->live_words * a->mf->blocks.count;
    if (size > (uint64_t)scan->point * LIVE_WORDS_PER_POINT) return;
    a->live_in = ARENA_ZEROED(a->arena, uint64_t, size);
    a->live_out = ARENA_ZEROED(a->arena, uint64_t, size);
    for (uint32_t i = 0; i < scan->outside_uses.count; i++) {
        const OutsideUse use = scan->outside_uses.items[i];
        const uint32_t bit = a->values[use.vreg].global - 1;
        a->live_in[(size_t)use.block * a->live_words + bit / 64] |= UINT64_C(1) << bit % 64;
    }
    propagate_liveness(a);
    if (!has_loops) return;
    if (is_reducible(a->mf)) {
        spread_through_loops(a);
        return;
    }
    for (uint32_t round = 0; round < MAX_LIVENESS_ROUNDS; round++)
        if (!propagate_liveness(a)) return;
    a->live_in = a->live_out = NULL;
}

// Marks the values that pass through the whole of a block with a call.
static void mark_crossings(Allocator *a, const Scan *scan) {
    uint64_t *crossing = ARENA_ZEROED(a->arena, uint64_t, a->live_words);
    for (BlockId id = 0; a->live_in && id < a->mf->blocks.count; id++) {
        const size_t first = (size_t)id * a->live_words;
        for (uint32_t w = 0; a->blocks[id].has_call && w < a->live_words; w++)
            crossing[w] |= a->live_in[first + w] & a->live_out[first + w];
    }
    for (uint32_t i = 0; i < scan->defined.count; i++)
        if (!a->live_in || crossing[i / 64] >> i % 64 & 1) a->values[scan->defined.items[i]].crosses_call = true;
}

void analyze_liveness(Allocator *a) {
    Scan scan = {.defined.items = ARENA_NEW(a->arena, Vreg, a->mf->vregs.count)};
    for (BlockId id = 0; id < a->mf->blocks.count; id++) scan_block(a, &scan, id);
    a->next_uses.items = ARENA_NEW(a->arena, uint32_t, a->next_uses.capacity);
    if (a->mf->blocks.count == 1) return;
    const bool has_loops = find_loops(a);
    if (has_loops) {
        extend_through_loops(a, &scan);
        measure_loops(a, &scan);
    }
    number_globals(a, &scan);
    find_live_sets(a, &scan, has_loops);
    if (a->mf->frame.has_calls) mark_crossings(a, &scan);
}
