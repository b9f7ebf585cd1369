// The register allocator: how it works, and why.
//
// Its input is SSA machine code, in an order in which each block follows its dominator and each natural loop is one
// run. Colouring, and linear scan with splitting, choose registers for whole live ranges and repair their choices
// afterwards, which takes interference graphs or interval lists and several rounds. Here nothing is ever taken back.
// The code is read three times, and only the last reading decides anything:
//
//  1. Forward, only the results (scan.c): where each value is defined, how often each block runs, where the loops are.
//  2. Backward (liveness.c): all that the future can tell. At each use, where the value's next use is and whether it
//     dies; for each value, whether it lives through a call and which register would save a copy (hints.c). A block
//     that is long or hot is reordered just before (schedule.c).
//  3. Forward (this file): the registers, like a cache, hold some of the live values, each in one place. An instruction
//     that finds its operands in suitable ones only takes a free one for its result (plain.c). For any other, values
//     are moved, loaded or pushed out by one parallel move before it (instruction.c, moves.c). The value that gives way
//     is the one whose next use is farthest, which is Belady's rule for caches, and in straight code the best there is.
//
// Control flow is what makes that hard, and three choices keep it cheap and good.
//
// A block starts with the registers that its likeliest predecessor ends with (entry.c), so the common path needs no
// moves, and a block with one way in never does. The other edges are made to agree afterwards (edges.c). An edge from a
// fork to a join has nowhere to put such moves, and gets a block of its own only if it has some (edge_blocks.c).
//
// A loop cannot know its backward edges' registers in time, so its first block chooses for it: it lets go of what the
// loop would push out anyway, and loads what the loop will want. Otherwise those moves would run in every round.
//
// Pushing a value out stores nothing at the time; it is only noted. In SSA a value never changes, so one store anywhere
// on the way to a reload will do. At the end, those values that were reloaded are stored, either once at their
// definition or wherever they left a register, whichever runs less often (spills.c). Constants are made again instead.
// The parameters that stand for one variable share a slot, and are not stored at all if it is always there (webs.c).
//
// Without optimization the walks are the same, but they leave out the scheduler, most hints and the choices at joins.
// Under `-verify`, the result is run on symbols (check.c), and its condition flags are followed (check_flags.c).
#include "machine/allocator/analysis.h"
#include "machine/allocator/check.h"
#include "machine/passes.h"

// Moves the block's values that will live through calls to registers that survive them: once here, and not on each
// path.
static void shelter_before_branching(Allocator *a, uint32_t instructions_left) {
    for (uint32_t bank = 0; bank < BANK_COUNT; bank++) {
        const uint64_t surviving = a->model->callee_saved.banks[bank], occupied = a->occupied.banks[bank];
        if (!(surviving & a->allocatable.banks[bank] & ~occupied)) continue;
        for (uint64_t rest = occupied & ~a->state->untouched.banks[bank] & ~surviving; rest; rest &= rest - 1) {
            const PhysReg from = reg_in_bank(bank, trailing_zeros(rest));
            const Vreg vreg = a->owner[from];
            Lifetime *value = &a->values[vreg];
            if (!value->crosses_call || value->reg != from || value->block != a->block || value->is_parameter ||
                value->has_recipe || !meets_call(a, value))
                continue;
            const uint64_t safe = registers_surviving_calls(a, vreg) & possible_registers(a, vreg);
            const PhysReg to =
                choose_register(a, vreg, bank, safe & run_starts(~a->occupied.banks[bank], value->units));
            if (to == NO_REG) continue;
            add_move(a, to, vreg, from, value->units, false, true);
            emit_moves_in_block(a, &a->occupied, instructions_left);
            release(a, value);
            hold(a, vreg, to);
            value->home = to;
        }
    }
}

// The index of the first of the block's branches, or of the test just before it.
static uint32_t find_first_test(const InstArray *insts) {
    const uint32_t index = first_branch(insts);
    const bool follows_test =
        index && (insts->items[index - 1].flags & (INST_WRITES_FLAGS | INST_CALLS)) == INST_WRITES_FLAGS;
    return index - follows_test;
}

static void allocate_body(Allocator *a, const MachineBlock *block, const BlockState *state) {
    MachineInst *insts = block->insts.items;
    uint32_t first = 0;
    if (state->defines_call_crosser & (block->successors.count > 1) & a->optimizes) {
        first = find_first_test(&block->insts);
        allocate_run(a, insts, insts + first);
        shelter_before_branching(a, block->insts.count - first);
    }
    allocate_run(a, insts + first, insts + state->body_count);
}

// They stay where they are, which their operands note for the moves on the edge. `held` is null if it is up to date.
static void pass_arguments(Allocator *a, const MachineInst *jump, const Holdings *held) {
    for (Operand *use = jump->operands; use < jump->operands + jump->operand_count; use++) {
        Lifetime *value = &a->values[use->vreg];
        if (!use->vreg) continue;
        note_use(a, value);
        use->reg = held ? register_in(a, held, use->vreg) : value->reg;
        const uint64_t span = use->reg == NO_REG || value->is_parameter ? 0 : reg_span(use->reg, value->units);
        a->state->needed.banks[value->bank] |= span & a->state->untouched.banks[value->bank];
    }
}

static void allocate_block(Allocator *a, BlockId id) {
    MachineBlock *block = &a->mf->blocks.items[id];
    BlockState *state = &a->blocks[id];
    Loop *loop = state->loop;
    if (loop->first == id && id) loop->live |= loop->outer->live;
    state->live_in |= loop->live;
    a->block = id;
    a->state = state;
    a->loop = loop;
    a->point = state->start;
    a->next_call = state->first_call;
    a->out = (InstArray){block->insts.items, 0, block->insts.count};
    state->needed = (RegSet){{0}};
    state->untouched = (RegSet){{UINT64_MAX, UINT64_MAX}};
    const Holdings *unchanged = NULL;
    if (state->only_jumps) {
        state->on_exit = unchanged = a->blocks[state->likeliest].on_exit;
    } else {
        if (id) enter_block(a);
        allocate_body(a, block, state);
        Holdings *on_exit = ARENA_NEW(a->arena, Holdings, 1);
        record_holdings(a, on_exit);
        state->on_exit = on_exit;
    }
    if (state->body_count < block->insts.count) {
        const MachineInst *jump = &ARRAY_LAST(block->insts);
        a->point = state->exit - 1;
        pass_arguments(a, jump, unchanged);
        if (state->body_count + 1 < block->insts.count) append_allocated(a, jump - 1);
        append_allocated(a, jump);
    }
    take_allocated(a, &block->insts);
}

void allocate_registers(MachineFunction *mf) {
    const MachineModel *model = mf->target->arch->model;
    Allocator a = {.mf = mf,
                   .model = model,
                   .arena = mf->arena,
                   .classes = model->classes,
                   .optimizes = mf->target->optimization,
                   .block_count = mf->blocks.count,
                   .allocatable = model->allocatable,
                   .first_spill_slot = mf->frame.slots.count};
    if (model->present_vectors) a.allocatable.banks[BANK_VECTOR] &= model->present_vectors(mf->target);
    const FlagUsers *flag_users = NULL;
    if (mf->target->checks_itself) {
        check_selected(mf);
        flag_users = note_flag_users(mf);
    }
    scan_function(&a);
    if (a.loops.count) nest_loops(&a);
    find_lifetimes(&a);
    align_wide_spills(&a);
    if (mf->frame.uses_frame_pointer ||
        (mf->fn->flags & FUNCTION_RESERVES_FRAME_POINTER && !mf->frame.taker_of_frame_pointer))
        a.allocatable.banks[BANK_INTEGER] &= ~reg_span(model->frame_pointer, 1);
    find_tiers(&a);
    for (BlockId id = 0; id < a.block_count; id++) allocate_block(&a, id);
    if (a.block_count > 1) connect_blocks(&a);
    if (a.slots.count) {
        insert_spills(&a);
        lay_out_spill_slots(&a);
    }
    if (mf->blocks.count > a.block_count) redirect_forks(&a);
    if (!flag_users) return;
    check_flag_users(mf, flag_users);
    check_allocation(&a);
}
