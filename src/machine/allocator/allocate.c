// Runs the register allocator's steps in order.
#include "machine/allocator/analysis.h"
#include "machine/passes.h"

enum { SPARE_REGISTERS = 2, CACHE_LINE_BYTES = 64 };

static void find_next_call(Allocator *a, const InstArray *insts, uint32_t from) {
    while (from < insts->count && !(insts->items[from].flags & INST_CALLS)) from++;
    if (from < insts->count)
        a->next_call = a->blocks[a->block].start + 1 + from;
    else
        a->next_call = a->block + 1 < a->mf->blocks.count ? a->blocks[a->block + 1].first_call : NEVER;
}

// Moves the block's values that will live through calls to registers that survive them: once here, and not on each
// path.
static void shelter_before_branching(Allocator *a) {
    for (uint32_t bank = 0; bank < BANK_COUNT; bank++) {
        const uint64_t surviving = a->model->callee_saved.banks[bank], occupied = a->occupied.banks[bank];
        if (!(surviving & a->allocatable.banks[bank] & ~occupied)) continue;
        const uint64_t written = ~a->blocks[a->block].untouched.banks[bank];
        for (uint64_t rest = occupied & written & ~surviving; rest; rest &= rest - 1) {
            const PhysReg from = reg_in_bank(bank, trailing_zeros(rest));
            const Vreg vreg = a->owner[from];
            Lifetime *value = &a->values[vreg];
            if (value->reg != from || value->block != a->block || value->is_parameter || !value->crosses_call ||
                value->has_recipe || !meets_call(a, value))
                continue;
            const uint64_t safe = registers_surviving_calls(a, vreg) & possible_registers(a, vreg);
            const PhysReg to =
                choose_register(a, vreg, bank, safe & run_starts(~a->occupied.banks[bank], value->units));
            if (to == NO_REG) continue;
            add_move(a, to, vreg, from, value->units, false, true);
            emit_moves(a, a->occupied);
            release(a, value);
            hold(a, vreg, to);
            value->home = to;
        }
    }
}

// The index of the first of the block's branches, or of the test just before it.
static uint32_t find_first_test(const InstArray *insts) {
    uint32_t index = insts->count;
    while (index && closes_block(&insts->items[index - 1])) index--;
    const bool follows_test =
        index && (insts->items[index - 1].flags & (INST_WRITES_FLAGS | INST_CALLS)) == INST_WRITES_FLAGS;
    return index - follows_test;
}

static bool is_dropped(const Allocator *a, const MachineInst *inst) {
    return inst->opcode == MI_UNDEF || (inst->flags & INST_REPEATABLE && a->values[inst->operands->vreg].is_deferred);
}

// The index of the first instruction that stays.
static uint32_t skip_dropped(const Allocator *a, const InstArray *insts) {
    uint32_t index = 0;
    while (index < insts->count && is_dropped(a, &insts->items[index])) index++;
    return index;
}

static void note_uses(Allocator *a, const MachineInst *inst) {
    for (const Operand *o = inst->operands, *end = o + inst->operand_count; o < end; o++)
        if (o->vreg && !(o->flags & OPERAND_DEF)) note_use(a, &a->values[o->vreg]);
}

// Its arguments stay where they are, for the moves on the edge.
static void pass_jump(Allocator *a, const MachineInst *jump) {
    note_uses(a, jump);
    append_allocated(a, jump);
}

static void allocate_body(Allocator *a, const MachineBlock *block, uint32_t first) {
    const InstArray *insts = &block->insts;
    const bool may_shelter = a->mf->frame.has_calls && block->successors.count > 1;
    const uint32_t first_test = may_shelter ? find_first_test(insts) : UINT32_MAX;
    a->point += first;
    for (uint32_t i = first; i < insts->count; i++) {
        MachineInst *inst = &insts->items[i];
        a->point++;
        if (is_dropped(a, inst)) continue;
        if (inst->opcode == MI_JUMP) {
            pass_jump(a, inst);
            continue;
        }
        if (i == first_test) shelter_before_branching(a);
        if (inst->flags & INST_PLAIN) {
            if (allocate_in_place(a, inst)) continue;
        } else {
            if (inst->flags & INST_CALLS) find_next_call(a, insts, i + 1);
            note_uses(a, inst);
        }
        allocate_instruction(a, inst, insts->items + insts->count);
    }
}

static void allocate_block(Allocator *a, BlockId id) {
    MachineBlock *block = &a->mf->blocks.items[id];
    BlockState *state = &a->blocks[id];
    a->block = id;
    a->point = state->start;
    a->next_call = state->first_call;
    a->loop_start = state->loop == NO_BLOCK ? 0 : a->blocks[state->loop].start;
    a->out = (InstArray){block->insts.items, 0, block->insts.count};
    state->untouched = (RegSet){{UINT64_MAX, UINT64_MAX}};
    state->exit_index = UINT32_MAX;
    const uint32_t first = skip_dropped(a, &block->insts);
    if (id && !is_join(block) && first < block->insts.count && block->insts.items[first].opcode == MI_JUMP) {
        // Such a block, as on a split edge, changes no register.
        a->point = state->exit - 1;
        pass_jump(a, &block->insts.items[first]);
        state->on_exit = a->blocks[block->predecessors.items[0]].on_exit;
    } else {
        if (id) enter_block(a);
        allocate_body(a, block, first);
        if (block->successors.count) state->on_exit = record_holdings(a);
    }
    block->insts = a->out;
    uint32_t exit_index = a->out.count;
    while (exit_index && closes_block(&a->out.items[exit_index - 1])) exit_index--;
    state->exit_index = exit_index;
}

static void analyze(Allocator *a) {
    Scan scan = scan_function(a);
    const bool has_loops = a->mf->blocks.count > 1 && find_loops(a);
    if (a->mf->target->optimization) schedule_blocks(a);
    if (a->mf->blocks.count == 1) return;
    if (has_loops) {
        extend_through_loops(a);
        measure_loops(a, &scan);
    }
    find_live_sets(a, &scan, has_loops);
}

static Lifetime *new_lifetimes(const MachineFunction *mf) {
    char *memory = arena_allocate_zeroed(mf->arena, (mf->vregs.count + 1) * sizeof(Lifetime) + CACHE_LINE_BYTES);
    return (Lifetime *)(memory + -(uintptr_t)memory % CACHE_LINE_BYTES);
}

void allocate_registers(MachineFunction *mf, const float *frequencies) {
    const MachineModel *model = mf->target->arch->model;
    Allocator a = {.mf = mf,
                   .model = model,
                   .arena = mf->arena,
                   .classes = model->classes,
                   .values = new_lifetimes(mf),
                   .travels = ARENA_ZEROED(mf->arena, Travel, mf->vregs.count + 1),
                   .blocks = ARENA_ZEROED(mf->arena, BlockState, mf->blocks.count),
                   .allocatable = model->allocatable,
                   .first_spill_slot = mf->frame.slots.count};

    for (BlockId id = 0; id < mf->blocks.count; id++) a.blocks[id].frequency = frequencies[id];
    for (uint32_t bank = 0; bank < BANK_COUNT; bank++)
        a.pressure_limit[bank] = count_ones(model->allocatable.banks[bank]) - SPARE_REGISTERS;
    analyze(&a);
    align_wide_spills(&a);
    if (mf->frame.uses_frame_pointer) a.allocatable.banks[BANK_INTEGER] &= ~reg_span(model->frame_pointer, 1);
    find_tiers(&a);
    gather_hints(&a);
    for (BlockId id = 0; id < mf->blocks.count; id++) allocate_block(&a, id);
    if (mf->blocks.count > 1) connect_blocks(&a);
    if (a.slots.count) {
        insert_spills(&a);
        lay_out_spill_slots(&a);
    }
    if (mf->target->checks_itself) check_allocation(&a);
}
