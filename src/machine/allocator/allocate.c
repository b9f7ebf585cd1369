// Runs the register allocator's steps in order.
#include "machine/allocator/allocator.h"
#include "machine/passes.h"

// Every value that is in a register, each once.
static Holdings list_holdings(Allocator *a) {
    const uint32_t units = count_ones(a->occupied.banks[BANK_INTEGER]) + count_ones(a->occupied.banks[BANK_VECTOR]);
    Holdings holdings = {ARENA_NEW(a->arena, Holding, units), 0};
    for (uint32_t bank = 0; bank < BANK_COUNT; bank++) {
        for (uint64_t rest = a->occupied.banks[bank]; rest; rest &= rest - 1) {
            const PhysReg reg = reg_in_bank(bank, trailing_zeros(rest));
            const Lifetime *value = &a->values[a->owner[reg]];
            if (value->reg == reg) holdings.items[holdings.count++] = (Holding){a->owner[reg], reg, value->is_saved};
        }
    }
    return holdings;
}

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
        for (uint64_t rest = a->occupied.banks[bank] & ~a->model->callee_saved.banks[bank]; rest; rest &= rest - 1) {
            const PhysReg from = reg_in_bank(bank, trailing_zeros(rest));
            const Vreg vreg = a->owner[from];
            Lifetime *value = &a->values[vreg];
            if (value->reg != from || value->block != a->block || value->is_parameter || !value->crosses_call ||
                value->recipe || !meets_call(a, value))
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

static void allocate_body(Allocator *a, const InstArray *insts) {
    const bool may_shelter = a->mf->frame.has_calls && a->mf->blocks.items[a->block].successors.count > 1;
    const uint32_t first_test = may_shelter ? find_first_test(insts) : UINT32_MAX;
    for (uint32_t i = 0; i < insts->count; i++) {
        MachineInst *inst = &insts->items[i];
        a->point++;
        if (inst->opcode == MI_UNDEF || (inst->flags & INST_REPEATABLE && a->values[inst->operands->vreg].is_deferred))
            continue;
        if (inst->opcode == MI_JUMP) {
            // Its arguments stay where they are, for the moves on the edge.
            for (uint32_t k = 0; k < inst->operand_count; k++)
                if (inst->operands[k].vreg) note_use(a, inst->operands[k].vreg);
            ARRAY_PUSH(a->arena, a->out, *inst);
            continue;
        }
        if (i == first_test) shelter_before_branching(a);
        if (inst->flags & INST_CALLS) find_next_call(a, insts, i + 1);
        allocate_instruction(a, inst, insts->items + insts->count);
    }
}

static void allocate_block(Allocator *a, BlockId id) {
    MachineBlock *block = &a->mf->blocks.items[id];
    BlockState *state = &a->blocks[id];
    a->block = id;
    a->point = state->start;
    a->next_call = state->first_call;
    a->out = (InstArray){0};
    ARRAY_RESERVE(a->arena, a->out, block->insts.count + block->insts.count / 4 + 1);
    state->untouched = (RegSet){{UINT64_MAX, UINT64_MAX}};
    state->exit_index = UINT32_MAX;
    enter_block(a);
    if (block->predecessors.count > 1 || block->parameters.count) state->on_entry = list_holdings(a);
    allocate_body(a, &block->insts);
    block->insts = a->out;
    state->exit_index = a->out.count;
    while (state->exit_index && closes_block(&a->out.items[state->exit_index - 1])) state->exit_index--;
    state->on_exit = list_holdings(a);
    for (uint32_t i = 0; i < state->on_exit.count; i++) release(a, &a->values[state->on_exit.items[i].vreg]);
}

void allocate_registers(MachineFunction *mf, const float *frequencies) {
    const MachineModel *model = mf->target->arch->model;
    Allocator a = {.mf = mf,
                   .model = model,
                   .arena = mf->arena,
                   .values = ARENA_ZEROED(mf->arena, Lifetime, mf->vregs.count + 1),
                   .blocks = ARENA_ZEROED(mf->arena, BlockState, mf->blocks.count),
                   .allocatable = model->allocatable,
                   .first_spill_slot = mf->frame.slots.count};

    for (BlockId id = 0; id < mf->blocks.count; id++) a.blocks[id].frequency = frequencies[id];
    analyze_liveness(&a);
    align_wide_spills(&a);
    if (mf->frame.uses_frame_pointer) a.allocatable.banks[BANK_INTEGER] &= ~reg_span(model->frame_pointer, 1);
    gather_hints(&a);
    for (BlockId id = 0; id < mf->blocks.count; id++) allocate_block(&a, id);
    if (mf->blocks.count > 1) connect_blocks(&a);
    if (a.slots.count) {
        insert_spills(&a);
        lay_out_spill_slots(&a);
    }
    if (mf->target->checks_itself) check_allocation(&a);
}
