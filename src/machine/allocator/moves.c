// Turns a parallel move between registers and slots into copies, spills and reloads. It needs no reserved register:
// a cycle goes through a free one, or through the stack.
#include "machine/allocator/allocator.h"

typedef struct {
    Allocator *a;
    RegSet busy; // hold what is needed afterwards, or will
    uint32_t readers[REG_COUNT];
    uint32_t writer[REG_COUNT]; // the pending move's index plus one
} Resolver;

static bool is_register(Location location) { return location < REG_COUNT; }

Type moved_type(const Allocator *a, Vreg vreg, uint32_t units) {
    const Lifetime *value = &a->values[vreg];
    if (value->bank == BANK_INTEGER) return a->mf->target->layout.pointer;
    return units < value->units ? vector_of_bytes(TYPE_I32, UNIT_BYTES) : a->mf->vregs.items[vreg].type;
}

// Whether the value's recipe can make it in any of these registers.
bool can_repeat(const Allocator *a, const Lifetime *value, uint64_t registers) {
    if (!value->has_recipe) return false;
    const MachineInst *recipe = recipe_of(a, value);
    if (recipe->operands[0].flags & OPERAND_FIXED) return false;
    for (uint32_t i = 1; i < recipe->operand_count; i++)
        if (recipe->operands[i].vreg || recipe->operands[i].flags & OPERAND_DEF) return false;
    return !(registers & ~operand_class(a, recipe->operands)->members);
}

void add_move(Allocator *a, Location to, Vreg vreg, PhysReg from, uint32_t units, bool upper, bool keeps_flags) {
    Lifetime *value = &a->values[vreg];
    const Type type = moved_type(a, vreg, units);
    Move move = {to, FROM_RECIPE, vreg, type, type, (uint8_t)units, false, false};
    if (from != NO_REG) {
        move.from = (Location)from + upper;
    } else if (!can_repeat(a, value, is_register(to) ? reg_span((PhysReg)to, 1) : possible_registers(a, vreg)) ||
               units != value->units || (keeps_flags && recipe_of(a, value)->flags & INST_WRITES_FLAGS)) {
        const uint32_t slot = spill_slot_of(a, vreg);
        move.from = REG_COUNT + slot;
        move.from_upper = upper;
        value->is_reloaded = a->slots.items[slot].is_used = true;
    }
    if (from == NO_REG) value->is_saved = true;
    if (move.from != to) ARRAY_PUSH(a->arena, a->moves, move);
}

MachineInst slot_access(Allocator *a, SharedOpcode opcode, PhysReg reg, uint32_t slot, Type type) {
    Operand *operand = ARENA_NEW(a->arena, Operand, 1);
    *operand = flagged_operand(register_operand(reg), opcode == MI_RELOAD ? OPERAND_DEF : 0);
    a->slots.items[slot].is_used = true;
    return (MachineInst){.operands = operand,
                         .place = {.kind = PLACE_SLOT, .id = a->first_spill_slot + slot},
                         .type = type,
                         .opcode = (uint16_t)opcode,
                         .flags = opcode == MI_RELOAD ? INST_READS_MEMORY : INST_HAS_EFFECT,
                         .operand_count = 1};
}

static void append_access(Allocator *a, SharedOpcode opcode, PhysReg reg, Location slot, Type type) {
    const MachineInst inst = slot_access(a, opcode, reg, slot - REG_COUNT, type);
    ARRAY_PUSH(a->arena, a->out, inst);
}

static void append_recipe(Allocator *a, const MachineInst *recipe, PhysReg reg) {
    MachineInst inst = *recipe;
    inst.operands = arena_copy(a->arena, recipe->operands, recipe->operand_count * sizeof *inst.operands);
    for (uint32_t i = 0; i < inst.operand_count; i++)
        if (!(inst.operands[i].flags & OPERAND_FIXED)) inst.operands[i].reg = reg;
    ARRAY_PUSH(a->arena, a->out, inst);
}

static void load_register(Allocator *a, PhysReg reg, const Move *move) {
    *bank_of(&a->mf->frame.written, reg) |= reg_span(reg, move->units);
    if (move->from == FROM_RECIPE) {
        append_recipe(a, recipe_of(a, &a->values[move->vreg]), reg);
    } else if (is_register(move->from)) {
        const RegClassId reg_class = a->model->class_of(move->from_type);
        Operand *operands = machine_append(a->mf, &a->out, MI_COPY, move->from_type, 2)->operands;
        operands[0] = fixed_operand(def_operand(NO_VREG, reg_class), reg);
        operands[1] = fixed_operand(use_operand(NO_VREG, reg_class), (PhysReg)move->from);
    } else {
        append_access(a, MI_RELOAD, reg, move->from, move->from_type);
        if (move->from_upper) ARRAY_LAST(a->out).place.offset = UNIT_BYTES;
    }
}

static uint32_t location_units(Location location, const Move *move) {
    if (location == FROM_RECIPE) return 0;
    return is_register(location) ? move->units : 1;
}

static uint32_t *readers_of(Resolver *r, Location at) {
    return is_register(at) ? &r->readers[at] : &r->a->slots.items[at - REG_COUNT].readers;
}

static uint32_t *writer_of(Resolver *r, Location at) {
    return is_register(at) ? &r->writer[at] : &r->a->slots.items[at - REG_COUNT].writer;
}

static uint64_t move_members(const Allocator *a, const Move *move) {
    const Lifetime *value = &a->values[move->vreg];
    if (move->units == value->units) return possible_registers(a, move->vreg);
    return a->allocatable.banks[value->bank];
}

// A register for the move's value that holds nothing of use. If it is needed only `briefly`, it may be a destination.
static PhysReg find_scratch(const Resolver *r, const Move *move, bool briefly) {
    const Allocator *a = r->a;
    const uint32_t bank = a->values[move->vreg].bank;
    uint64_t available = 0;
    for (const PhysReg *reg = a->model->order[bank]; *reg != NO_REG; reg++)
        if (!r->readers[*reg] && (!reg_set_has(&r->busy, *reg) || (briefly && r->writer[*reg])))
            available |= reg_span(*reg, 1);
    const uint64_t starts = run_starts(available & cheap_registers(a, bank), move->units) & move_members(a, move);
    return starts ? reg_in_bank(bank, trailing_zeros(starts)) : NO_REG;
}

static Location temporary_slot(Allocator *a, Type type) {
    return REG_COUNT + add_spill_slot(a, type, a->point, a->point);
}

static void copy_between_slots(Resolver *r, const Move *move) {
    Allocator *a = r->a;
    const uint32_t bank = a->values[move->vreg].bank;
    PhysReg scratch = find_scratch(r, move, true);
    Location borrowed = 0;
    Type whole = a->mf->target->layout.pointer;
    if (scratch == NO_REG) {
        const uint32_t number = trailing_zeros(move_members(a, move));
        scratch = reg_in_bank(bank, number);
        if (bank == BANK_VECTOR) whole = vector_of_bytes(TYPE_I32, a->mf->target->vector_bytes);
        if (a->model->classes[a->model->class_of(whole)].units > move->units)
            whole = vector_of_bytes(TYPE_I32, UNIT_BYTES);
        borrowed = temporary_slot(a, whole);
        append_access(a, MI_SPILL, scratch, borrowed, whole);
    }
    load_register(a, scratch, move);
    append_access(a, MI_SPILL, scratch, move->to, move->to_type);
    if (borrowed) append_access(a, MI_RELOAD, scratch, borrowed, whole);
}

static void perform(Resolver *r, const Move *move) {
    if (is_register(move->to))
        load_register(r->a, (PhysReg)move->to, move);
    else if (is_register(move->from))
        append_access(r->a, MI_SPILL, (PhysReg)move->from, move->to, move->to_type);
    else
        copy_between_slots(r, move);
}

// Queues the moves that were waiting for the source to be read.
static void drop_source(Resolver *r, const Move *move) {
    for (uint32_t unit = 0; unit < location_units(move->from, move); unit++) {
        const uint32_t writer = *writer_of(r, move->from + unit);
        if (!--*readers_of(r, move->from + unit) && writer) ARRAY_PUSH(r->a->arena, r->a->ready_moves, writer - 1);
    }
}

static void add_source(Resolver *r, const Move *move) {
    for (uint32_t unit = 0; unit < location_units(move->from, move); unit++) ++*readers_of(r, move->from + unit);
}

static void try_move(Resolver *r, Move *move) {
    if (move->is_done) return;
    for (uint32_t unit = 0; unit < location_units(move->to, move); unit++)
        if (*readers_of(r, move->to + unit)) return;
    perform(r, move);
    move->is_done = true;
    for (uint32_t unit = 0; unit < location_units(move->to, move); unit++) *writer_of(r, move->to + unit) = 0;
    drop_source(r, move);
}

static void run_ready_moves(Resolver *r) {
    IndexArray *ready = &r->a->ready_moves;
    while (ready->count) try_move(r, &r->a->moves.items[ready->items[--ready->count]]);
}

// If the move's source is in the way of another, puts it elsewhere.
static void break_cycle(Resolver *r, Move *move) {
    bool blocks = false;
    for (uint32_t unit = 0; unit < location_units(move->from, move); unit++)
        blocks |= *writer_of(r, move->from + unit) != 0;
    if (!blocks) return;
    Move aside = *move;
    const PhysReg scratch = find_scratch(r, move, false);
    aside.to = scratch != NO_REG ? scratch : temporary_slot(r->a, move->from_type);
    aside.to_type = move->from_type;
    perform(r, &aside);
    drop_source(r, move);
    move->from = aside.to;
    move->from_upper = false;
    add_source(r, move);
}

static void note_reads_and_writes(Allocator *a) {
    BlockState *state = &a->blocks[a->block];
    const RegSet untouched = state->untouched;
    for (const Move *move = a->moves.items; move < a->moves.items + a->moves.count; move++) {
        const uint32_t bank = a->values[move->vreg].bank;
        if (is_register(move->from))
            state->needed.banks[bank] |= reg_span((PhysReg)move->from, move->units) & untouched.banks[bank];
        if (is_register(move->to)) state->untouched.banks[bank] &= ~reg_span((PhysReg)move->to, move->units);
    }
}

// Moves must not overwrite the instructions that are still to be allocated.
static void make_room(Allocator *a) {
    const InstArray *own = &a->mf->blocks.items[a->block].insts;
    const bool is_at_end = a->blocks[a->block].exit_index != UINT32_MAX;
    if (a->out.items != own->items || (is_at_end && own->capacity - own->count >= a->moves.count)) return;
    const uint32_t capacity = own->count + own->count / 8 + a->moves.count;
    a->out.items = memcpy(ARENA_NEW(a->arena, MachineInst, capacity), own->items, a->out.count * sizeof *own->items);
    a->out.capacity = capacity;
}

void emit_moves(Allocator *a, RegSet busy) {
    const uint32_t count = a->moves.count;
    Move *moves = a->moves.items;
    make_room(a);
    note_reads_and_writes(a);
    if (count == 1 && is_register(moves->to)) {
        load_register(a, (PhysReg)moves->to, moves);
        a->moves.count = 0;
        return;
    }
    Resolver r = {.a = a, .busy = busy};
    for (uint32_t i = 0; i < count; i++) {
        add_source(&r, &moves[i]);
        for (uint32_t unit = 0; unit < location_units(moves[i].to, &moves[i]); unit++)
            *writer_of(&r, moves[i].to + unit) = i + 1;
        if (is_register(moves[i].to))
            *bank_of(&r.busy, (PhysReg)moves[i].to) |= reg_span((PhysReg)moves[i].to, moves[i].units);
    }
    // Stores go first: they free registers, and may borrow those that are yet to be loaded.
    for (uint32_t i = 0; i < count; i++)
        if (!is_register(moves[i].to) && is_register(moves[i].from)) try_move(&r, &moves[i]);
    for (uint32_t i = 0; i < count; i++)
        if (!is_register(moves[i].to)) try_move(&r, &moves[i]);
    for (uint32_t i = 0; i < count; i++) try_move(&r, &moves[i]);
    run_ready_moves(&r);
    for (uint32_t i = 0; i < count; i++) {
        if (moves[i].is_done) continue;
        break_cycle(&r, &moves[i]);
        run_ready_moves(&r);
    }
    a->moves.count = 0;
}
