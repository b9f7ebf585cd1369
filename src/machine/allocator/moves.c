// Turns a parallel move between registers and slots into copies, spills and reloads. It needs no reserved register:
// a cycle goes through a free one, or through the stack.
#include "machine/allocator/allocator.h"

enum { SPARE_INSTRUCTIONS = 4 };

typedef struct {
    Allocator *a;
    RegSet busy; // hold what is needed afterwards, or will
} Resolver;

static bool is_register(Storage storage) { return storage < REG_COUNT; }

Type moved_type(const Allocator *a, Vreg vreg, uint32_t units) {
    const Lifetime *value = &a->values[vreg];
    if (value->bank == BANK_INTEGER) return a->mf->target->layout.pointer;
    return units < value->units ? vector_of_bytes(TYPE_I32, UNIT_BYTES) : a->mf->vregs.items[vreg].type;
}

// Whether the value's recipe can make it in any of these registers.
bool can_repeat(const Allocator *a, const Lifetime *value, uint64_t registers) {
    if (!value->has_recipe) return false;
    const MachineInst *recipe = travel_of(a, value)->recipe;
    if (recipe->operands[0].flags & OPERAND_FIXED) return false;
    for (uint32_t i = 1; i < recipe->operand_count; i++)
        if (recipe->operands[i].vreg || recipe->operands[i].flags & OPERAND_DEF) return false;
    return !(registers & ~operand_class(a, recipe->operands)->members);
}

void add_move(Allocator *a, Storage to, Vreg vreg, PhysReg from, uint32_t units, bool upper, bool keeps_flags) {
    Lifetime *value = &a->values[vreg];
    const Type type = moved_type(a, vreg, units);
    Storage source = (Storage)from + upper;
    if (from == NO_REG) {
        value->is_saved = true;
        source = FROM_RECIPE;
        if (!value->has_recipe || units != value->units ||
            !can_repeat(a, value, is_register(to) ? reg_span((PhysReg)to, 1) : possible_registers(a, vreg)) ||
            (keeps_flags && travel_of(a, value)->recipe->flags & INST_WRITES_FLAGS)) {
            source = REG_COUNT + spill_slot_of(a, vreg);
            value->is_reloaded = a->slots.items[source - REG_COUNT].is_used = true;
        }
    }
    if (source != to)
        ARRAY_PUSH(a->arena, a->transfers,
                   (Transfer){to, source, vreg, type, type, (uint8_t)units, upper && from == NO_REG, false});
}

void make_slot_access(Allocator *a, MachineInst *inst, SharedOpcode opcode, PhysReg reg, uint32_t slot, Type type) {
    Operand *operand = ARENA_NEW(a->arena, Operand, 1);
    *operand = flagged_operand(register_operand(reg), opcode == MI_RELOAD ? OPERAND_DEF : 0);
    a->slots.items[slot].is_used = true;
    *inst = (MachineInst){.operands = operand,
                          .place = {.kind = PLACE_SLOT, .id = a->first_spill_slot + slot},
                          .type = type,
                          .opcode = (uint16_t)opcode,
                          .flags = opcode == MI_RELOAD ? INST_READS_MEMORY : INST_HAS_EFFECT,
                          .operand_count = 1};
}

static void append_access(Allocator *a, SharedOpcode opcode, PhysReg reg, Storage slot, Type type) {
    ARRAY_RESERVE(a->arena, a->out, 1U);
    make_slot_access(a, &a->out.items[a->out.count++], opcode, reg, slot - REG_COUNT, type);
}

static void append_recipe(Allocator *a, const MachineInst *recipe, PhysReg reg) {
    Operand *operands = ARENA_NEW(a->arena, Operand, recipe->operand_count);
    for (uint32_t i = 0; i < recipe->operand_count; i++) {
        operands[i] = recipe->operands[i];
        if (!(operands[i].flags & OPERAND_FIXED)) operands[i].reg = reg;
    }
    ARRAY_PUSH(a->arena, a->out, *recipe);
    ARRAY_LAST(a->out).operands = operands;
}

static void load_register(Allocator *a, PhysReg reg, const Transfer *move) {
    *bank_of(&a->mf->frame.written, reg) |= reg_span(reg, move->units);
    if (move->from == FROM_RECIPE) {
        append_recipe(a, travel_of(a, &a->values[move->vreg])->recipe, reg);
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

static uint32_t storage_units(Storage storage, const Transfer *move) {
    if (storage == FROM_RECIPE) return 0;
    return is_register(storage) ? move->units : 1;
}

static Traffic *traffic_at(const Resolver *r, Storage at) {
    return is_register(at) ? &r->a->traffic[at] : &r->a->slots.items[at - REG_COUNT].traffic;
}

static uint64_t move_members(const Allocator *a, const Transfer *move) {
    const Lifetime *value = &a->values[move->vreg];
    if (move->units == value->units) return possible_registers(a, move->vreg);
    return a->allocatable.banks[value->bank];
}

// A register for the move's value that holds nothing of use. If it is needed only `briefly`, it may be a destination.
static PhysReg find_scratch(const Resolver *r, const Transfer *move, bool briefly) {
    const Allocator *a = r->a;
    const uint32_t bank = a->values[move->vreg].bank;
    uint64_t available = 0;
    for (const PhysReg *reg = a->model->order[bank]; *reg != NO_REG; reg++)
        if (!a->traffic[*reg].readers && (!reg_set_has(&r->busy, *reg) || (briefly && a->traffic[*reg].writer)))
            available |= reg_span(*reg, 1);
    const uint64_t starts = run_starts(available & cheap_registers(a, bank), move->units) & move_members(a, move);
    return starts ? reg_in_bank(bank, trailing_zeros(starts)) : NO_REG;
}

static Storage temporary_slot(Allocator *a, Type type) {
    return REG_COUNT + add_spill_slot(a, type, a->point, a->point);
}

static void copy_between_slots(Resolver *r, const Transfer *move) {
    Allocator *a = r->a;
    const uint32_t bank = a->values[move->vreg].bank;
    PhysReg scratch = find_scratch(r, move, true);
    Storage borrowed = 0;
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

static void perform(Resolver *r, const Transfer *move) {
    if (is_register(move->to))
        load_register(r->a, (PhysReg)move->to, move);
    else if (is_register(move->from))
        append_access(r->a, MI_SPILL, (PhysReg)move->from, move->to, move->to_type);
    else
        copy_between_slots(r, move);
}

// Queues the moves that were waiting for the source to be read.
static void drop_source(Resolver *r, const Transfer *move) {
    for (uint32_t unit = 0; unit < storage_units(move->from, move); unit++) {
        const uint32_t writer = traffic_at(r, move->from + unit)->writer;
        if (!--traffic_at(r, move->from + unit)->readers && writer)
            ARRAY_PUSH(r->a->arena, r->a->ready_transfers, writer - 1);
    }
}

static void add_source(Resolver *r, const Transfer *move) {
    for (uint32_t unit = 0; unit < storage_units(move->from, move); unit++) ++traffic_at(r, move->from + unit)->readers;
}

static void try_move(Resolver *r, Transfer *move) {
    if (move->is_done) return;
    for (uint32_t unit = 0; unit < storage_units(move->to, move); unit++)
        if (traffic_at(r, move->to + unit)->readers) return;
    perform(r, move);
    move->is_done = true;
    for (uint32_t unit = 0; unit < storage_units(move->to, move); unit++) traffic_at(r, move->to + unit)->writer = 0;
    drop_source(r, move);
}

static void run_ready_moves(Resolver *r) {
    IndexArray *ready = &r->a->ready_transfers;
    while (ready->count) try_move(r, &r->a->transfers.items[ready->items[--ready->count]]);
}

// If the move's source is in the way of another, puts it elsewhere.
static void break_cycle(Resolver *r, Transfer *move) {
    bool blocks = false;
    for (uint32_t unit = 0; unit < storage_units(move->from, move); unit++)
        blocks |= traffic_at(r, move->from + unit)->writer != 0;
    if (!blocks) return;
    Transfer aside = *move;
    const PhysReg scratch = find_scratch(r, move, false);
    aside.to = scratch != NO_REG ? scratch : temporary_slot(r->a, move->from_type);
    aside.to_type = move->from_type;
    perform(r, &aside);
    drop_source(r, move);
    move->from = aside.to;
    move->from_upper = false;
    add_source(r, move);
}

static void resolve(Allocator *a, const RegSet *busy) {
    const uint32_t count = a->transfers.count;
    Transfer *moves = a->transfers.items;
    if (!a->traffic) a->traffic = ARENA_ZEROED(a->arena, Traffic, REG_COUNT);
    Resolver r = {a, *busy};
    for (uint32_t i = 0; i < count; i++) {
        add_source(&r, &moves[i]);
        for (uint32_t unit = 0; unit < storage_units(moves[i].to, &moves[i]); unit++)
            traffic_at(&r, moves[i].to + unit)->writer = i + 1;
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
    for (uint32_t i = 0; i < count; i++) assert(moves[i].is_done);
}

// Most parallel moves only fill registers, and can be done in the order that they were asked for.
static bool is_in_order(const Allocator *a) {
    uint64_t written[BANK_COUNT] = {0}, clashes = 0;
    for (const Transfer *move = a->transfers.items; move < a->transfers.items + a->transfers.count; move++) {
        if (!is_register(move->to)) return false;
        uint64_t *bank = &written[reg_bank((PhysReg)move->to)];
        clashes |= is_register(move->from) * reg_span((PhysReg)move->from, move->units) & *bank;
        *bank |= reg_span((PhysReg)move->to, move->units);
    }
    return !clashes;
}

void emit_moves(Allocator *a, const RegSet *busy) {
    const Transfer *const first = a->transfers.items, *const end = first + a->transfers.count;
    if (is_in_order(a))
        for (const Transfer *move = first; move < end; move++) load_register(a, (PhysReg)move->to, move);
    else
        resolve(a, busy);
    a->transfers.count = 0;
}

void move_out(Allocator *a, uint32_t capacity) {
    MachineInst *items = ARENA_NEW(a->arena, MachineInst, capacity);
    a->out.items = a->out.count ? memcpy(items, a->out.items, a->out.count * sizeof *items) : items;
    a->out.capacity = capacity;
}

// Moves must not overwrite the instructions that are still to be allocated.
void emit_moves_in_block(Allocator *a, const RegSet *busy, uint32_t instructions_left) {
    const InstArray *own = &a->mf->blocks.items[a->block].insts;
    if (a->out.items == own->items) move_out(a, own->count + own->count / 4 + a->transfers.count + SPARE_INSTRUCTIONS);
    BlockState *state = a->state;
    const uint64_t untouched[BANK_COUNT] = {state->untouched.banks[BANK_INTEGER], state->untouched.banks[BANK_VECTOR]};
    for (const Transfer *move = a->transfers.items; move < a->transfers.items + a->transfers.count; move++) {
        const uint32_t bank = reg_bank((PhysReg)move->to);
        assert(is_register(move->to));
        state->needed.banks[bank] |=
            is_register(move->from) * reg_span((PhysReg)move->from, move->units) & untouched[bank];
        state->untouched.banks[bank] &= ~reg_span((PhysReg)move->to, move->units);
    }
    emit_moves(a, busy);
    ARRAY_RESERVE(a->arena, a->out, instructions_left);
}
