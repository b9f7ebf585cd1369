// Adds the moves that take the registers at the end of a block to those that its successor starts with.
// A register that the successor never reads is not loaded.
#include "machine/allocator/allocator.h"

// What is known about the end of a block.
typedef struct {
    RegSet agreeing; // before a join: the registers that already hold what it starts with
    RegSet needed;   // registers whose values on leaving are read
    bool is_pending; // its predecessors have yet to hear of all that it needs
} Exit;

static bool is_needed(const BlockState *state, PhysReg reg, uint32_t units) {
    return state->needed.banks[reg_bank(reg)] & reg_span(reg, units);
}

// Returns whether the block now needs more on entry.
static bool need(BlockState *state, Exit *exit, uint32_t bank, uint64_t registers) {
    exit->needed.banks[bank] |= registers;
    registers &= state->untouched.banks[bank] & ~state->needed.banks[bank];
    state->needed.banks[bank] |= registers;
    return registers;
}

static uint64_t span_in(const Allocator *a, const Holdings *holdings, Vreg vreg) {
    const PhysReg reg = register_in(a, holdings, vreg);
    return reg == NO_REG ? 0 : reg_span(reg, a->values[vreg].units);
}

static void need_arguments(const Allocator *a, Exit *exit, BlockId id) {
    const MachineInst *jump = &ARRAY_LAST(a->mf->blocks.items[id].insts);
    for (uint32_t i = 0; jump->opcode == MI_JUMP && i < jump->operand_count; i++) {
        const Vreg vreg = jump->operands[i].vreg;
        if (vreg) need(&a->blocks[id], exit, a->values[vreg].bank, span_in(a, a->blocks[id].on_exit, vreg));
    }
}

static void note_evictions(Allocator *a, const Exit *exit, BlockId from, BlockId to) {
    const Holdings *held = a->blocks[from].on_exit;
    for (uint32_t bank = 0; bank < BANK_COUNT; bank++) {
        uint64_t rest = held->occupied.banks[bank] & ~held->saved.banks[bank] & ~exit->agreeing.banks[bank];
        while (rest) {
            const PhysReg reg = reg_in_bank(bank, trailing_zeros(rest));
            const Vreg vreg = held->owners[bank][reg_number(reg)];
            const Lifetime *value = &a->values[vreg];
            rest &= ~reg_span(reg, value->units);
            if (is_live_in(a, value, to) && register_in(a, a->blocks[to].on_entry, vreg) == NO_REG)
                note_eviction(a, vreg, reg, from, a->blocks[from].exit_index);
        }
    }
}

static Exit *survey_joins(Allocator *a) {
    Exit *exits = ARENA_ZEROED(a->arena, Exit, a->mf->blocks.count);
    for (BlockId to = 0; to < a->mf->blocks.count; to++) {
        const IndexArray *predecessors = &a->mf->blocks.items[to].predecessors;
        const Holdings *entry = a->blocks[to].on_entry;
        for (uint32_t i = 0; entry && i < predecessors->count; i++) {
            const BlockId from = predecessors->items[i];
            if (a->mf->blocks.items[from].successors.count != 1 || !a->mf->blocks.items[from].insts.count)
                function_fail(a->mf->fn, ERROR_INTERNAL, "the edge from block %u to block %u is not split", from, to);
            for (uint32_t bank = 0; bank < BANK_COUNT; bank++)
                exits[from].agreeing.banks[bank] = agreeing_registers(a->blocks[from].on_exit, entry, bank);
            if (!a->has_evicted) continue;
            need_arguments(a, &exits[from], from);
            note_evictions(a, &exits[from], from, to);
        }
    }
    return exits;
}

// Returns whether the source now needs more on entry.
static bool pass_needs_back(const Allocator *a, Exit *exit, BlockId from, BlockId to) {
    BlockState *source = &a->blocks[from];
    const Holdings *entry = a->blocks[to].on_entry;
    bool needs_more = false;
    for (uint32_t bank = 0; bank < BANK_COUNT; bank++) {
        uint64_t needs = a->blocks[to].needed.banks[bank];
        if (entry) {
            uint64_t rest = needs & entry->occupied.banks[bank] & ~exit->agreeing.banks[bank];
            for (needs &= exit->agreeing.banks[bank]; rest; rest &= rest - 1) {
                const Vreg vreg = entry->owners[bank][trailing_zeros(rest)];
                if (a->values[vreg].block != to) needs |= span_in(a, source->on_exit, vreg);
            }
        }
        needs_more |= need(source, exit, bank, needs);
    }
    return needs_more;
}

static void find_needed_registers(const Allocator *a, Exit *exits) {
    for (const SpillSite *site = a->sites.items; site < a->sites.items + a->sites.count; site++) {
        const Lifetime *value = &a->values[site->vreg];
        if (site->reads_entry_value && !is_spilled_at_def(a, value))
            a->blocks[site->block].needed.banks[value->bank] |= reg_span(site->reg, value->units);
    }
    uint32_t count = a->mf->blocks.count;
    BlockId *pending = ARENA_NEW(a->arena, BlockId, count);
    for (BlockId id = 0; id < count; id++) {
        exits[id].is_pending = true;
        pending[id] = id;
    }
    while (count) {
        const BlockId to = pending[--count];
        const IndexArray *predecessors = &a->mf->blocks.items[to].predecessors;
        exits[to].is_pending = false;
        for (uint32_t i = 0; i < predecessors->count; i++) {
            const BlockId from = predecessors->items[i];
            if (!pass_needs_back(a, &exits[from], from, to) || exits[from].is_pending) continue;
            exits[from].is_pending = true;
            pending[count++] = from;
        }
    }
}

// A parameter that is only ever stored from its register is passed in its slot instead.
static void demote_parameters(Allocator *a, BlockId id) {
    const IndexArray *parameters = &a->mf->blocks.items[id].parameters;
    for (uint32_t i = 0; i < parameters->count; i++) {
        Lifetime *value = &a->values[parameters->items[i]];
        if (value->def_reg != NO_REG && !is_needed(&a->blocks[id], value->def_reg, value->units))
            value->def_reg = NO_REG;
    }
}

static void pass_argument(Allocator *a, const Holdings *held, Vreg vreg, Vreg target, RegSet *busy) {
    const Lifetime *parameter = &a->values[target], *argument = &a->values[vreg];
    if (parameter->end == parameter->start) return;
    if (parameter->bank != argument->bank)
        function_fail(a->mf->fn, ERROR_INTERNAL, "a block parameter and its argument are in different banks");
    const uint32_t units = min_u32(parameter->units, argument->units);
    const PhysReg reg = register_in(a, held, vreg);
    if (parameter->def_reg != NO_REG) {
        busy->banks[parameter->bank] |= reg_span(parameter->def_reg, parameter->units);
        if (reg != parameter->def_reg) add_move(a, parameter->def_reg, vreg, reg, units, false, false);
        return;
    }
    const uint32_t slot = spill_slot_of(a, target), moves = a->moves.count;
    const bool is_there = vreg == target || (travel_of(a, argument)->slot_owner == target && reg != NO_REG &&
                                             reg_set_has(&held->saved, reg));
    add_move(a, REG_COUNT + slot, vreg, is_there ? NO_REG : reg, units, false, false);
    if (a->moves.count > moves && units == parameter->units)
        ARRAY_LAST(a->moves).to_type = moved_type(a, target, units);
}

static void add_edge_moves(Allocator *a, const Exit *exit, BlockId from, BlockId to) {
    MachineBlock *block = &a->mf->blocks.items[from];
    const Holdings *held = a->blocks[from].on_exit, *entry = a->blocks[to].on_entry;
    const MachineInst *jump = &ARRAY_LAST(block->insts);
    RegSet busy;
    a->block = from;
    a->point = a->blocks[from].exit - 1;
    for (uint32_t bank = 0; bank < BANK_COUNT; bank++) {
        const uint64_t wanted =
            entry->occupied.banks[bank] & (a->has_evicted ? a->blocks[to].needed.banks[bank] : UINT64_MAX);
        busy.banks[bank] = wanted & exit->agreeing.banks[bank];
        for (uint64_t rest = wanted & ~exit->agreeing.banks[bank]; rest;) {
            const Vreg vreg = entry->owners[bank][trailing_zeros(rest)];
            const Lifetime *value = &a->values[vreg];
            const PhysReg reg = reg_in_bank(bank, trailing_zeros(rest) & ~(value->units - 1U));
            rest &= ~reg_span(reg, value->units);
            if (value->block == to) continue;
            busy.banks[bank] |= reg_span(reg, value->units);
            add_move(a, reg, vreg, register_in(a, held, vreg), value->units, false, false);
        }
    }
    for (uint32_t i = 0; jump->opcode == MI_JUMP && i < jump->operand_count; i++)
        if (jump->operands[i].vreg)
            pass_argument(a, held, jump->operands[i].vreg, a->mf->blocks.items[to].parameters.items[i], &busy);
    if (!a->moves.count) return;
    if (jump->opcode != MI_JUMP || a->blocks[from].exit_index + 1 != block->insts.count)
        function_fail(a->mf->fn, ERROR_INTERNAL, "the edge from block %u to block %u is not a plain jump", from, to);
    const MachineInst last = *jump;
    a->out = block->insts;
    a->out.count--;
    emit_moves(a, busy);
    ARRAY_PUSH(a->arena, a->out, last);
    block->insts = a->out;
}

// A constant that left its register before anything read it there is made again wherever it is used.
static void strike_unread_constants(const Allocator *a, const Exit *exits) {
    for (uint32_t i = 0; i < a->recipes.count; i++) {
        const Lifetime *value = &a->values[a->recipes.items[i].operands->vreg];
        if (value->is_read || value->is_reloaded || value->def_reg == NO_REG) continue;
        if (!(exits[value->block].needed.banks[value->bank] & reg_span(value->def_reg, value->units)))
            a->mf->blocks.items[value->block].insts.items[value->def_index - 1] = (MachineInst){.opcode = MI_NOTHING};
    }
}

void connect_blocks(Allocator *a) {
    Exit *exits = survey_joins(a);
    if (a->has_evicted) {
        find_needed_registers(a, exits);
        for (BlockId id = 0; id < a->mf->blocks.count; id++) demote_parameters(a, id);
    }
    for (BlockId to = 0; to < a->mf->blocks.count; to++) {
        const IndexArray *predecessors = &a->mf->blocks.items[to].predecessors;
        if (!a->blocks[to].on_entry) continue;
        for (uint32_t i = 0; i < predecessors->count; i++)
            add_edge_moves(a, &exits[predecessors->items[i]], predecessors->items[i], to);
    }
    if (a->has_evicted) strike_unread_constants(a, exits);
}
