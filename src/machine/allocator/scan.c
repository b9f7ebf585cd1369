// A light forward walk, which reads no uses. It numbers the points, notes where each value is defined, estimates how
// often each block runs, and finds the backward edges.
#include "machine/allocator/analysis.h"
#include "machine/allocator/frequencies.h"

enum { CACHE_LINE_BYTES = 64 };

static Lifetime *new_lifetimes(const Allocator *a) {
    const MachineFunction *mf = a->mf;
    char *memory = arena_allocate(a->arena, mf->vregs.count * sizeof(Lifetime) + CACHE_LINE_BYTES);
    Lifetime *values = (Lifetime *)(memory + -(uintptr_t)memory % CACHE_LINE_BYTES);
    Lifetime *unused = ARENA_NEW(a->arena, Lifetime, a->model->class_count); // by class
    assert(a->model->class_count < NO_CLASS);
    for (uint32_t id = 0; id < a->model->class_count; id++) {
        const RegClass *reg_class = &a->classes[id];
        unused[id] = (Lifetime){.prefers = reg_class->members,
                                .next_use = NEVER,
                                .reg = NO_REG,
                                .def_reg = NO_REG,
                                .home = NO_REG,
                                .wish = NO_REG,
                                .bank = (uint8_t)reg_class->bank,
                                .units = reg_class->units,
                                .usual_class = is_plain_class(reg_class) ? (RegClassId)id : NO_CLASS};
    }
    const VregInfo *infos = mf->vregs.items;
    for (Vreg vreg = 1, count = mf->vregs.count; vreg < count; vreg++) values[vreg] = unused[infos[vreg].reg_class];
    return values;
}

static void note_loop(Allocator *a, BlockId id) {
    const MachineBlock *blocks = a->mf->blocks.items;
    Loop loop = {.first = id, .last = id};
    uint32_t ways_in = 0;
    for (uint32_t i = 0; i < blocks[id].predecessors.count; i++) {
        const BlockId from = blocks[id].predecessors.items[i];
        loop.last = max_u32(loop.last, from);
        ways_in += from < id;
    }
    // In irreducible code a later block from outside the natural loop may be a second way in.
    loop.preheader = ways_in == 1 && blocks[loop.last].loop == id ? a->blocks[id].likeliest : NO_BLOCK;
    ARRAY_PUSH(a->arena, a->loops, loop);
}

// Code on an edge out of a fork costs a block as well, while a block that calls has moves of its own to merge it with.
static float cost_of_moves(const Allocator *a, BlockId from) {
    static const float costs[2][2] = {{1, 0.5F}, {1.01F, 1.01F}};
    return costs[a->mf->blocks.items[from].successors.count > 1][a->blocks[from].has_call];
}

static void scan_ways_in(Allocator *a, BlockId id) {
    MachineBlock *block = &a->mf->blocks.items[id];
    BlockState *state = &a->blocks[id];
    const IndexArray predecessors = block->predecessors;
    if (predecessors.count == 1) {
        state->likeliest = predecessors.items[0];
        if (a->optimizes) block->frequency = edge_frequency(a, state->likeliest, id);
        return;
    }
    float sum = 0, most = 0;
    bool is_header = false;
    BlockId likeliest = 0;
    for (uint32_t i = 0; i < predecessors.count; i++) {
        const BlockId from = predecessors.items[i];
        is_header |= from >= id;
        if (from >= id) continue;
        const float frequency = a->optimizes ? edge_frequency(a, from, id) : 1,
                    cost = frequency * cost_of_moves(a, from);
        sum += frequency;
        likeliest = choose_u32(cost < most, likeliest, from);
        most = cost < most ? most : cost;
    }
    state->likeliest = likeliest;
    block->frequency = block->loop == id ? sum * LOOP_ROUNDS : sum;
    if (is_header) note_loop(a, id);
}

static float find_edge_unit(const MachineBlock *blocks, BlockId id) {
    const IndexArray successors = blocks[id].successors;
    if (!successors.count) return 0;
    const float first = edge_weight(blocks, id, successors.items[0]);
    float total = first + (float)(successors.count > 1) * edge_weight(blocks, id, ARRAY_LAST(successors));
    for (uint32_t i = 1; i + 1 < successors.count; i++) total += edge_weight(blocks, id, successors.items[i]);
    return blocks[id].frequency / total;
}

static void note_constant(Allocator *a, const MachineInst *inst) {
    Lifetime *value = &a->values[inst->operands->vreg];
    if (inst->opcode == MI_UNDEF) {
        value->is_undefined = true;
        value->usual_class = NO_CLASS;
        return;
    }
    MachineInst *recipe = ARENA_NEW(a->arena, MachineInst, 1);
    *recipe = *inst;
    own_travel(a, inst->operands->vreg)->recipe = recipe;
    value->has_recipe = true;
}

static uint32_t count_body(const InstArray *insts) {
    uint32_t count = insts->count;
    if (!count || insts->items[count - 1].opcode != MI_JUMP) return count;
    const MachineInst *before = &insts->items[count - 1 - (count > 1)];
    return count - 1 - ((count > 1) & (before->operand_count == 0) & ((before->flags & INST_BRANCHES) != 0));
}

// Gives the number of its operands.
static size_t scan_instructions(Allocator *a, BlockId id) {
    const MachineBlock *block = &a->mf->blocks.items[id];
    BlockState *state = &a->blocks[id];
    Lifetime *values = a->values;
    Point point = state->start;
    size_t operands = 0;
    uint32_t flags = 0;
    for (const MachineInst *inst = block->insts.items, *end = inst + state->body_count; inst < end; inst++) {
        point++;
        operands += inst->operand_count;
        flags |= inst->flags;
        const Operand *def = inst->operands, *const last = def + inst->operand_count;
        for (; def < last && def->flags & OPERAND_DEF; def++) {
            values[def->vreg].start = point;
            values[def->vreg].block = id;
        }
        if (inst->flags & INST_REPEATABLE || inst->opcode == MI_UNDEF) note_constant(a, inst);
    }
    const MachineInst *jump = state->body_count < block->insts.count ? &ARRAY_LAST(block->insts) : NULL;
    state->arguments = jump && jump->operand_count ? jump->operands : NULL;
    if (jump) operands += jump->operand_count;
    state->has_call = ((flags & INST_CALLS) != 0) & !block->is_cold;
    return operands;
}

void scan_function(Allocator *a) {
    MachineBlock *blocks = a->mf->blocks.items;
    a->values = new_lifetimes(a);
    a->blocks = ARENA_NEW(a->arena, BlockState, a->block_count);
    a->travels.items = ARENA_NEW(a->arena, Travel, a->travels.capacity = a->mf->vregs.count);
    a->travels.items[a->travels.count++] = (Travel){0};
    blocks[0].frequency = 1;
    size_t operands = 0;
    Point point = 0;
    for (BlockId id = 0; id < a->block_count; id++) {
        const MachineBlock *block = &blocks[id];
        BlockState *state = &a->blocks[id];
        state->loop = &a->whole_function;
        state->join = NULL;
        state->is_join = ((block->predecessors.count >> 1) | block->parameters.count) != 0;
        state->start = ++point;
        state->exit = point += block->insts.count + 1;
        state->body_count = count_body(&block->insts);
        if (id) scan_ways_in(a, id);
        state->edge_unit = a->optimizes ? find_edge_unit(blocks, id) : 0;
        for (uint32_t i = 0; i < block->parameters.count; i++) {
            Lifetime *value = &a->values[block->parameters.items[i]];
            value->start = state->start;
            value->block = id;
            value->is_parameter = true;
        }
        operands += scan_instructions(a, id);
    }
    a->values[NO_VREG] = (Lifetime){.usual_class = NO_CLASS};
    a->ahead = ARENA_NEW(a->arena, Point, operands + (a->mf->frame.has_calls ? point : 0));
}
