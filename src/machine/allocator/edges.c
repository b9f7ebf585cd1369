// Adds the moves that take the registers at the end of a block to those that its successor starts with.
// A register that the successor never reads is not loaded.
#include "machine/allocator/allocator.h"

static bool is_join(const MachineBlock *block) { return block->predecessors.count > 1 || block->parameters.count; }

static void locate(Allocator *a, Holdings holdings) {
    for (const Holding *h = holdings.items; h < holdings.items + holdings.count; h++) {
        a->values[h->vreg].reg = h->reg;
        a->values[h->vreg].is_saved = h->is_saved;
    }
}

static void forget(Allocator *a, Holdings holdings) {
    for (const Holding *h = holdings.items; h < holdings.items + holdings.count; h++) a->values[h->vreg].reg = NO_REG;
}

static bool is_needed(const BlockState *state, PhysReg reg, uint32_t units) {
    return state->needed.banks[reg_bank(reg)] & reg_span(reg, units);
}

static void need(BlockState *state, uint32_t bank, uint64_t registers) {
    state->needed_on_exit.banks[bank] |= registers;
    registers &= state->untouched.banks[bank] & ~state->needed.banks[bank];
    state->needed.banks[bank] |= registers;
    state->newly_needed.banks[bank] |= registers;
    state->needs_changed |= registers != 0;
}

static void need_value(const Allocator *a, BlockState *state, Vreg vreg) {
    for (const Holding *h = state->on_exit.items; h < state->on_exit.items + state->on_exit.count; h++) {
        if (h->vreg != vreg) continue;
        need(state, reg_bank(h->reg), reg_span(h->reg, a->values[vreg].units));
        return;
    }
}

static void need_arguments(const Allocator *a, BlockId id) {
    const InstArray *insts = &a->mf->blocks.items[id].insts;
    if (!insts->count || ARRAY_LAST(*insts).opcode != MI_JUMP) return;
    for (uint32_t i = 0; i < ARRAY_LAST(*insts).operand_count; i++)
        need_value(a, &a->blocks[id], ARRAY_LAST(*insts).operands[i].vreg);
}

static void note_evictions_into(Allocator *a, BlockId to) {
    const IndexArray *predecessors = &a->mf->blocks.items[to].predecessors;
    locate(a, a->blocks[to].on_entry);
    for (uint32_t i = 0; i < predecessors->count; i++) {
        const BlockState *from = &a->blocks[predecessors->items[i]];
        for (const Holding *h = from->on_exit.items; h < from->on_exit.items + from->on_exit.count; h++)
            if (!h->is_saved && a->values[h->vreg].reg == NO_REG && is_live_in(a, &a->values[h->vreg], to))
                note_eviction(a, h->vreg, h->reg, predecessors->items[i], from->exit_index);
    }
    forget(a, a->blocks[to].on_entry);
}

static void pass_needs_back(Allocator *a, BlockId from, BlockId to, RegSet needs) {
    BlockState *source = &a->blocks[from];
    const Holdings entry = a->blocks[to].on_entry;
    if (!is_join(&a->mf->blocks.items[to])) {
        for (uint32_t bank = 0; bank < BANK_COUNT; bank++) need(source, bank, needs.banks[bank]);
        return;
    }
    for (const Holding *h = entry.items; h < entry.items + entry.count; h++) {
        const Lifetime *value = &a->values[h->vreg];
        if (needs.banks[value->bank] & reg_span(h->reg, value->units) && value->block != to)
            need_value(a, source, h->vreg);
    }
}

static void find_needed_registers(Allocator *a) {
    const uint32_t count = a->mf->blocks.count;
    for (BlockId id = 0; id < count; id++) {
        need_arguments(a, id);
        if (is_join(&a->mf->blocks.items[id])) note_evictions_into(a, id);
    }
    for (const SpillSite *site = a->sites.items; site < a->sites.items + a->sites.count; site++) {
        const Lifetime *value = &a->values[site->vreg];
        if (site->reads_entry_value && !is_spilled_at_def(a, value))
            a->blocks[site->block].needed.banks[value->bank] |= reg_span(site->reg, value->units);
    }
    IndexArray pending = {0};
    for (BlockId id = 0; id < count; id++) {
        a->blocks[id].newly_needed = a->blocks[id].needed;
        a->blocks[id].needs_changed = true;
        ARRAY_PUSH(a->arena, pending, id);
    }
    while (pending.count) {
        const BlockId to = pending.items[--pending.count];
        const IndexArray *predecessors = &a->mf->blocks.items[to].predecessors;
        const RegSet needs = a->blocks[to].newly_needed;
        a->blocks[to].newly_needed = (RegSet){{0}};
        a->blocks[to].needs_changed = false;
        for (uint32_t i = 0; i < predecessors->count; i++) {
            const BlockId from = predecessors->items[i];
            const bool was_pending = a->blocks[from].needs_changed;
            pass_needs_back(a, from, to, needs);
            if (!was_pending && a->blocks[from].needs_changed) ARRAY_PUSH(a->arena, pending, from);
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

static void pass_argument(Allocator *a, Vreg vreg, Vreg target, RegSet *busy) {
    const Lifetime *parameter = &a->values[target], *argument = &a->values[vreg];
    if (parameter->end == parameter->start) return;
    if (parameter->bank != argument->bank)
        function_fail(a->mf->fn, ERROR_INTERNAL, "a block parameter and its argument are in different banks");
    const uint32_t units = min_u32(parameter->units, argument->units);
    if (parameter->def_reg != NO_REG) {
        busy->banks[parameter->bank] |= reg_span(parameter->def_reg, parameter->units);
        add_move(a, parameter->def_reg, vreg, argument->reg, units, false, false);
        return;
    }
    const uint32_t slot = spill_slot_of(a, target), moves = a->moves.count;
    const bool is_there = vreg == target || (argument->slot_owner == target && argument->is_saved);
    add_move(a, REG_COUNT + slot, vreg, is_there ? NO_REG : argument->reg, units, false, false);
    if (a->moves.count > moves && units == parameter->units)
        ARRAY_LAST(a->moves).to_type = moved_type(a, target, units);
}

static void add_edge_moves(Allocator *a, BlockId from, BlockId to) {
    MachineBlock *block = &a->mf->blocks.items[from];
    const BlockState *target = &a->blocks[to];
    if (block->successors.count != 1 || !block->insts.count)
        function_fail(a->mf->fn, ERROR_INTERNAL, "the edge from block %u to block %u is not split", from, to);
    const MachineInst jump = ARRAY_LAST(block->insts);
    RegSet busy = {{0}};
    a->block = from;
    a->point = a->blocks[from].exit - 1;
    locate(a, a->blocks[from].on_exit);
    for (const Holding *h = target->on_entry.items; h < target->on_entry.items + target->on_entry.count; h++) {
        const Lifetime *value = &a->values[h->vreg];
        if (value->block == to || (a->has_evicted && !is_needed(target, h->reg, value->units))) continue;
        busy.banks[value->bank] |= reg_span(h->reg, value->units);
        if (value->reg != h->reg) add_move(a, h->reg, h->vreg, value->reg, value->units, false, false);
    }
    for (uint32_t i = 0; jump.opcode == MI_JUMP && i < jump.operand_count; i++)
        if (jump.operands[i].vreg)
            pass_argument(a, jump.operands[i].vreg, a->mf->blocks.items[to].parameters.items[i], &busy);
    forget(a, a->blocks[from].on_exit);
    if (!a->moves.count) return;
    if (jump.opcode != MI_JUMP || a->blocks[from].exit_index + 1 != block->insts.count)
        function_fail(a->mf->fn, ERROR_INTERNAL, "the edge from block %u to block %u is not a plain jump", from, to);
    a->out = block->insts;
    a->out.count--;
    emit_moves(a, busy);
    ARRAY_PUSH(a->arena, a->out, jump);
    block->insts = a->out;
}

// A constant that left its register before anything read it there is made again wherever it is used.
static void strike_unread_constants(Allocator *a) {
    for (Vreg vreg = 1; vreg < a->mf->vregs.count; vreg++) {
        const Lifetime *value = &a->values[vreg];
        if (!value->recipe || value->is_read || value->is_reloaded || value->def_reg == NO_REG) continue;
        const BlockState *state = &a->blocks[value->block];
        if (!(state->needed_on_exit.banks[value->bank] & reg_span(value->def_reg, value->units)))
            a->mf->blocks.items[value->block].insts.items[value->def_index - 1] = (MachineInst){.opcode = MI_NOTHING};
    }
}

void connect_blocks(Allocator *a) {
    if (a->has_evicted) {
        find_needed_registers(a);
        for (BlockId id = 0; id < a->mf->blocks.count; id++) demote_parameters(a, id);
    }
    for (BlockId to = 0; to < a->mf->blocks.count; to++) {
        const MachineBlock *block = &a->mf->blocks.items[to];
        for (uint32_t i = 0; is_join(block) && i < block->predecessors.count; i++)
            add_edge_moves(a, block->predecessors.items[i], to);
    }
    if (a->has_evicted) strike_unread_constants(a);
}
