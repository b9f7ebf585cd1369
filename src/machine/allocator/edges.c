// Adds the moves that take the registers at the end of a block to those that its successor starts with.
// A register that the successor never reads is not loaded.
#include "machine/allocator/allocator.h"

// The search for the registers that each block needs on entry.
typedef struct {
    Allocator *a;
    RegSet *on_exit;    // by block: registers whose values on leaving are read
    BlockId swept;      // the blocks from here on have told their predecessors once
    IndexArray pending; // those of them that have come to need more since
} Needs;

static uint64_t span_in(const Allocator *a, const Holdings *holdings, Vreg vreg) {
    const PhysReg reg = register_in(a, holdings, vreg);
    return reg == NO_REG ? 0 : reg_span(reg, a->values[vreg].units);
}

// `suspects` hold values that have not been stored, and that the join does not start with in the same place.
static void note_evictions(Allocator *a, JoinEdge *edge, uint32_t bank, uint64_t suspects) {
    const Vreg *owners = a->blocks[edge->from].on_exit->owners[bank];
    const BlockState *to = &a->blocks[edge->to];
    while (suspects) {
        const PhysReg reg = reg_in_bank(bank, trailing_zeros(suspects));
        const Vreg vreg = owners[reg_number(reg)];
        const Lifetime *value = &a->values[vreg];
        suspects &= ~reg_span(reg, value->units);
        if (is_live_in(value, to) && !value->has_recipe && register_in(a, &to->join->on_entry, vreg) == NO_REG)
            note_edge_eviction(a, vreg, reg, edge);
    }
}

static void survey_edge(Allocator *a, JoinEdge *edge, const Join *join) {
    const Holdings *held = a->blocks[edge->from].on_exit;
    for (uint32_t bank = 0; bank < BANK_COUNT; bank++) {
        const uint64_t wanted = join->on_entry.occupied.banks[bank], occupied = held->occupied.banks[bank];
        if (!(wanted | occupied)) continue;
        const uint64_t agreeing = agreeing_registers(held, &join->on_entry, bank);
        edge->differing.banks[bank] = wanted & ~agreeing & ~join->parameters.banks[bank];
        if (a->has_evicted && a->optimizes)
            note_evictions(a, edge, bank, occupied & ~held->saved.banks[bank] & ~agreeing);
    }
}

static JoinEdge *survey_joins(Allocator *a) {
    JoinEdge *edges = ARENA_NEW(a->arena, JoinEdge, a->join_edge_count), *edge = edges;
    for (uint32_t k = 0; k < a->joins.count; k++) {
        const BlockId to = a->joins.items[k];
        const IndexArray *predecessors = &a->mf->blocks.items[to].predecessors;
        a->blocks[to].join->edges = edge;
        for (uint32_t i = 0; i < predecessors->count; i++)
            *edge++ = (JoinEdge){.from = predecessors->items[i], .to = to};
    }
    for (edge = edges; edge < edges + a->join_edge_count; edge++) survey_edge(a, edge, a->blocks[edge->to].join);
    return edges;
}

static inline void need_on_exit(Needs *n, BlockId id, const RegSet *registers) {
    BlockState *state = &n->a->blocks[id];
    uint64_t added = 0;
    for (uint32_t bank = 0; bank < BANK_COUNT; bank++) {
        const uint64_t passing = registers->banks[bank] & state->untouched.banks[bank];
        n->on_exit[id].banks[bank] |= registers->banks[bank];
        added |= passing & ~state->needed.banks[bank];
        state->needed.banks[bank] |= passing;
    }
    if (id >= n->swept && added) ARRAY_PUSH(n->a->arena, n->pending, id);
}

static bool stays_in_slot(const Travel *argument, const Travel *parameter) {
    return parameter->is_stored_by_jumps && argument->web == parameter->web;
}

// The jumps have seen to the arguments that are not parameters themselves.
static RegSet registers_of_passed_parameters(const Allocator *a, const JoinEdge *edge) {
    const IndexArray parameters = a->mf->blocks.items[edge->to].parameters;
    const Operand *arguments = a->blocks[edge->from].arguments;
    RegSet registers = {{0}};
    for (uint32_t i = 0; i < parameters.count; i++) {
        const Lifetime *value = &a->values[arguments[i].vreg], *target = &a->values[parameters.items[i]];
        if (!value->is_parameter || arguments[i].reg == NO_REG) continue;
        if (!stays_in_slot(travel_of(a, value), travel_of(a, target)) ||
            (target->def_reg != NO_REG &&
             a->blocks[edge->to].needed.banks[target->bank] & reg_span(target->def_reg, target->units)))
            registers.banks[value->bank] |= reg_span(arguments[i].reg, value->units);
    }
    return registers;
}

static void pass_needs_over_edge(Needs *n, const JoinEdge *edge, const BlockState *to) {
    const Holdings *entry = &to->join->on_entry;
    RegSet needs = registers_of_passed_parameters(n->a, edge);
    for (uint32_t bank = 0; bank < BANK_COUNT; bank++) {
        const uint64_t needed = to->needed.banks[bank] & entry->occupied.banks[bank],
                       moved = edge->differing.banks[bank];
        needs.banks[bank] |= needed & ~moved & ~to->join->parameters.banks[bank];
        for (uint64_t rest = needed & moved; rest; rest &= rest - 1)
            needs.banks[bank] |=
                span_in(n->a, n->a->blocks[edge->from].on_exit, entry->owners[bank][trailing_zeros(rest)]);
    }
    need_on_exit(n, edge->from, &needs);
}

static inline void pass_needs_back(Needs *n, BlockId id) {
    const BlockState *state = &n->a->blocks[id];
    if (!state->join) {
        if (id) need_on_exit(n, state->likeliest, &state->needed);
        return;
    }
    for (uint32_t i = 0; i < n->a->mf->blocks.items[id].predecessors.count; i++)
        pass_needs_over_edge(n, &state->join->edges[i], state);
}

// Gives, by block, the registers whose values on leaving are read.
static const RegSet *find_needed_registers(Allocator *a) {
    for (const SpillSite *site = a->sites.items; site < a->sites.items + a->sites.count; site++) {
        const Lifetime *value = &a->values[site->vreg];
        if (site->reads_entry_value && !site->is_needless && !is_spilled_at_def(a, value))
            a->blocks[site->block].needed.banks[value->bank] |= reg_span(site->reg, value->units);
    }
    Needs n = {.a = a, .on_exit = ARENA_ZEROED(a->arena, RegSet, a->block_count)};
    for (n.swept = a->block_count - 1; n.swept; n.swept--) {
        pass_needs_back(&n, n.swept);
        while (n.pending.count) pass_needs_back(&n, n.pending.items[--n.pending.count]);
    }
    return n.on_exit;
}

// A parameter that is only ever stored from its register is passed in its slot instead.
static void demote_parameters(Allocator *a, BlockId id) {
    const IndexArray *parameters = &a->mf->blocks.items[id].parameters;
    for (uint32_t i = 0; i < parameters->count; i++) {
        Lifetime *value = &a->values[parameters->items[i]];
        if (!(a->blocks[id].needed.banks[value->bank] & reg_span(value->def_reg, value->units)))
            value->def_reg = NO_REG;
    }
}

// A constant that left its register before anything read it there is made again wherever it is used.
static void strike_unread_constants(const Allocator *a, const RegSet *needed_on_exit) {
    for (const Travel *travel = a->travels.items + 1; travel < a->travels.items + a->travels.count; travel++) {
        const Lifetime *value = &a->values[travel->vreg];
        if (!travel->is_unread || value->is_reloaded || value->def_reg == NO_REG) continue;
        if (!(needed_on_exit[value->block].banks[value->bank] & reg_span(value->def_reg, value->units)))
            a->mf->blocks.items[value->block].insts.items[value->def_index - 1] = (MachineInst){.opcode = MI_NOTHING};
    }
}

// The argument's `reg` is where it is as its block ends.
static void pass_argument(Allocator *a, const Holdings *held, Operand argument, Vreg target, RegSet *busy) {
    const Lifetime *parameter = &a->values[target], *value = &a->values[argument.vreg];
    if (parameter->end == parameter->start) return;
    assert(parameter->bank == value->bank);
    const uint32_t units = min_u32(parameter->units, value->units);
    const PhysReg reg = argument.reg;
    const Travel *passed = travel_of(a, value), *own = travel_of(a, parameter);
    if (parameter->def_reg != NO_REG) {
        busy->banks[parameter->bank] |= reg_span(parameter->def_reg, parameter->units);
        if (reg != parameter->def_reg) add_move(a, parameter->def_reg, argument.vreg, reg, units, false, false);
        if (!own->is_stored_by_jumps) return;
    }
    if (stays_in_slot(passed, own)) return;
    const uint32_t slot = spill_slot_of(a, target), count = a->transfers.count;
    const bool shares_slot = passed->slot_owner == target || (passed->web && passed->web == own->web);
    const bool is_there = argument.vreg == target || (shares_slot && reg != NO_REG &&
                                                      (value->def_reg == NO_REG || reg_set_has(&held->saved, reg)));
    add_move(a, REG_COUNT + slot, argument.vreg, is_there ? NO_REG : reg, units, false, false);
    if (a->transfers.count > count && units == parameter->units)
        ARRAY_LAST(a->transfers).to_type = moved_type(a, target, units);
}

static void emit_edge_moves(Allocator *a, JoinEdge *edge, const RegSet *busy) {
    const BlockId id = ends_in_plain_jump(a, edge->from) ? edge->from : edge_block(a, edge);
    InstArray *insts = &a->mf->blocks.items[id].insts;
    const MachineInst jump = ARRAY_LAST(*insts);
    a->point = a->blocks[edge->from].exit - 1;
    a->out = (InstArray){insts->items, insts->count - 1, insts->capacity};
    if (insts->capacity - insts->count < a->transfers.count) move_out(a, insts->count + a->transfers.count);
    emit_moves(a, busy);
    ARRAY_PUSH(a->arena, a->out, jump);
    take_allocated(a, insts);
}

static void connect_edge(Allocator *a, JoinEdge *edge, bool knows_needs) {
    const BlockState *to = &a->blocks[edge->to];
    const Holdings *held = a->blocks[edge->from].on_exit, *entry = &to->join->on_entry;
    RegSet busy;
    for (uint32_t bank = 0; bank < BANK_COUNT; bank++) {
        const uint64_t wanted = entry->occupied.banks[bank] & (knows_needs ? to->needed.banks[bank] : UINT64_MAX);
        busy.banks[bank] = wanted & ~to->join->parameters.banks[bank];
        for (uint64_t rest = wanted & edge->differing.banks[bank]; rest;) {
            const Vreg vreg = entry->owners[bank][trailing_zeros(rest)];
            const uint32_t units = a->values[vreg].units;
            const PhysReg reg = reg_in_bank(bank, trailing_zeros(rest) & (0U - units));
            rest &= ~reg_span(reg, units);
            busy.banks[bank] |= reg_span(reg, units);
            add_move(a, reg, vreg, register_in(a, held, vreg), units, false, false);
        }
    }
    const IndexArray *parameters = &a->mf->blocks.items[edge->to].parameters;
    for (uint32_t i = 0; i < parameters->count; i++) {
        const Operand argument = a->blocks[edge->from].arguments[i];
        if (argument.vreg) pass_argument(a, held, argument, parameters->items[i], &busy);
    }
    if (a->transfers.count) emit_edge_moves(a, edge, &busy);
}

void connect_blocks(Allocator *a) {
    JoinEdge *edges = survey_joins(a);
    if (a->has_evicted && a->optimizes) find_webs(a);
    const RegSet *needed_on_exit = a->has_evicted && a->optimizes ? find_needed_registers(a) : NULL;
    for (uint32_t i = 0; needed_on_exit && i < a->joins.count; i++) demote_parameters(a, a->joins.items[i]);
    for (JoinEdge *edge = edges; edge < edges + a->join_edge_count; edge++)
        if (edge->differing.banks[BANK_INTEGER] || edge->differing.banks[BANK_VECTOR] ||
            a->blocks[edge->from].arguments)
            connect_edge(a, edge, needed_on_exit);
    if (needed_on_exit) strike_unread_constants(a, needed_on_exit);
}
