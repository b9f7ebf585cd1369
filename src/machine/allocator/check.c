// Checks the allocated code by running it on symbols: every use must find its value, whichever path led there.
//
// A place is a register unit or the start of a unit in a spill slot. What it holds is a set of names, since copies and
// jumps give one value several. Sets only shrink where paths meet, so the run reaches a fixed point.
#include "machine/allocator/allocator.h"

enum { CELL_BYTES = 4 };

// That a place holds one unit of a value.
typedef struct {
    uint32_t place;
    Vreg vreg;
    uint32_t unit;
} Fact;

typedef ARRAY(Fact) Facts;

typedef struct {
    const Allocator *a;
    Facts now;
    Facts *on_entry; // by block
    bool *is_reached, *is_pending;
    BlockId block;
    uint32_t cursor;
} Checker;

static _Noreturn void reject(const Checker *c, const MachineInst *inst, const Operand *operand, const char *problem) {
    function_fail(c->a->mf->fn, ERROR_INTERNAL, "register allocation: operand %u of opcode %u in block %u %s",
                  (uint32_t)(operand - inst->operands), inst->opcode, c->block, problem);
}

static void learn(Checker *c, Fact fact) { ARRAY_PUSH(c->a->arena, c->now, fact); }

// Facts tend to be asked for in their order, so each search starts where the last ended.
static bool knows(Checker *c, Fact fact) {
    for (uint32_t step = 0; step < c->now.count; step++, c->cursor++) {
        if (c->cursor >= c->now.count) c->cursor = 0;
        const Fact *known = &c->now.items[c->cursor];
        if (known->place == fact.place && known->vreg == fact.vreg && known->unit == fact.unit) return true;
    }
    return false;
}

static void forget_where(Checker *c, uint32_t first_place, uint32_t places, Vreg vreg) {
    uint32_t kept = 0;
    for (uint32_t i = 0; i < c->now.count; i++) {
        const Fact fact = c->now.items[i];
        if (fact.place - first_place >= places && fact.vreg != vreg) c->now.items[kept++] = fact;
    }
    c->now.count = kept;
}

static uint32_t slot_place(const Checker *c, uint32_t frame_slot, uint32_t offset) {
    return REG_COUNT + (c->a->mf->frame.slots.items[frame_slot].offset + offset) / CELL_BYTES;
}

static uint32_t unit_place(uint32_t place, uint32_t unit) {
    return place + unit * (place < REG_COUNT ? 1 : UNIT_BYTES / CELL_BYTES);
}

static void transfer(Checker *c, uint32_t to, uint32_t from, PhysReg reg, Type type) {
    const MachineModel *model = c->a->model;
    const uint32_t units = reg_bank(reg) == BANK_VECTOR ? model->classes[model->class_of(type)].units : 1;
    if (to == from) return;
    forget_where(c, to, to < REG_COUNT ? units : (type_bytes(type) + CELL_BYTES - 1) / CELL_BYTES, NO_VREG);
    for (uint32_t i = 0, count = c->now.count; i < count; i++)
        for (uint32_t unit = 0; unit < units; unit++)
            if (c->now.items[i].place == unit_place(from, unit))
                learn(c, (Fact){unit_place(to, unit), c->now.items[i].vreg, c->now.items[i].unit});
}

static bool overlap(const Allocator *a, const Operand *left, const Operand *right) {
    return reg_bank(left->reg) == reg_bank(right->reg) &&
           reg_span(left->reg, operand_class(a, left)->units) & reg_span(right->reg, operand_class(a, right)->units);
}

static void check_constraints(const Checker *c, const MachineInst *inst) {
    const Operand *tied = inst->operands;
    for (const Operand *o = inst->operands; o < inst->operands + inst->operand_count; o++) {
        const RegClass *reg_class = operand_class(c->a, o);
        if (o->reg == NO_REG) reject(c, inst, o, "has no register");
        if (!(o->flags & OPERAND_FIXED) &&
            (reg_bank(o->reg) != reg_class->bank || !(reg_class->members >> reg_number(o->reg) & 1)))
            reject(c, inst, o, "is outside its class");
        if (o->flags & OPERAND_FOLLOWS && o->reg != o[-1].reg + operand_class(c->a, o - 1)->units)
            reject(c, inst, o, "does not follow the one before");
        const Operand *partner = o->flags & OPERAND_TIED ? tied++ : NULL;
        if (partner && partner->reg != o->reg) reject(c, inst, o, "is not tied");
        for (const Operand *def = inst->operands; def < o && def->flags & OPERAND_DEF; def++) {
            const bool must_differ =
                o->flags & OPERAND_DEF || (def->flags & OPERAND_EARLY && o->vreg && def != partner);
            if (must_differ && !(def->flags & o->flags & OPERAND_FIXED) && overlap(c->a, def, o))
                reject(c, inst, o, "overlaps a result");
        }
    }
}

static void check_uses(Checker *c, const MachineInst *inst) {
    for (const Operand *use = inst->operands + def_count(inst); use < inst->operands + inst->operand_count; use++) {
        const uint32_t first = use->flags & OPERAND_UPPER ? 1 : 0;
        const uint32_t units = use->vreg ? min_u32(operand_class(c->a, use)->units, c->a->values[use->vreg].units) : 0;
        for (uint32_t unit = 0; unit < units; unit++)
            if (!knows(c, (Fact){use->reg + unit, use->vreg, first + unit})) reject(c, inst, use, "lacks its value");
    }
    if (inst->place.kind != PLACE_SLOT || inst->place.id < c->a->first_spill_slot) return;
    const uint32_t place = slot_place(c, inst->place.id, 0);
    for (const Fact *fact = c->now.items; fact < c->now.items + c->now.count; fact++)
        if (fact->place == place && c->a->travels[fact->vreg].slot - 1 + c->a->first_spill_slot == inst->place.id)
            return;
    reject(c, inst, inst->operands, "reads a slot that lacks its value");
}

static void run_call(Checker *c) {
    uint32_t kept = 0;
    for (uint32_t i = 0; i < c->now.count; i++) {
        const Fact fact = c->now.items[i];
        if (fact.place >= REG_COUNT ||
            registers_surviving_calls(c->a, fact.vreg) >> reg_number((PhysReg)(fact.place - fact.unit)) & 1)
            c->now.items[kept++] = fact;
    }
    c->now.count = kept;
}

static void run_instruction(Checker *c, const MachineInst *inst) {
    const Operand *operands = inst->operands;
    if (inst->opcode == MI_SPILL || inst->opcode == MI_RELOAD) {
        const uint32_t slot = slot_place(c, inst->place.id, (uint32_t)inst->place.offset), reg = operands->reg;
        const bool stores = inst->opcode == MI_SPILL;
        transfer(c, stores ? slot : reg, stores ? reg : slot, operands->reg, inst->type);
        return;
    }
    if (inst->opcode == MI_COPY && !operands[0].vreg && !operands[1].vreg) {
        transfer(c, operands[0].reg, operands[1].reg, operands[0].reg, inst->type);
        return;
    }
    check_constraints(c, inst);
    check_uses(c, inst);
    if (inst->flags & INST_CALLS) run_call(c);
    for (const Operand *def = operands, *end = operands + def_count(inst); def < end; def++) {
        const bool is_repeated = inst->flags & INST_REPEATABLE;
        forget_where(c, def->reg, operand_class(c->a, def)->units, is_repeated ? NO_VREG : def->vreg);
        for (uint32_t unit = 0; def->vreg && unit < c->a->values[def->vreg].units; unit++)
            learn(c, (Fact){def->reg + unit, def->vreg, unit});
    }
}

// Renames the arguments, which must be where the parameters are expected.
static void run_jump(Checker *c, const MachineInst *jump) {
    const Allocator *a = c->a;
    const IndexArray *parameters = &a->mf->blocks.items[jump->place.id].parameters;
    Facts renamed = {0};
    for (uint32_t i = 0; i < jump->operand_count; i++) {
        const Lifetime *value = &a->values[parameters->items[i]];
        const Vreg argument = jump->operands[i].vreg;
        // One that is never read is not passed, though it may have a slot to lend.
        if (value->end == value->start || (value->def_reg == NO_REG && !travel_of(a, value)->slot)) continue;
        const uint32_t place = value->def_reg != NO_REG
                                   ? value->def_reg
                                   : slot_place(c, a->first_spill_slot + travel_of(a, value)->slot - 1, 0);
        for (uint32_t unit = 0; unit < value->units; unit++) {
            if (argument && unit < a->values[argument].units &&
                !knows(c, (Fact){unit_place(place, unit), argument, unit}))
                reject(c, jump, &jump->operands[i], "is not passed");
            ARRAY_PUSH(a->arena, renamed, (Fact){unit_place(place, unit), parameters->items[i], unit});
        }
    }
    for (uint32_t i = 0; i < parameters->count; i++) forget_where(c, 0, 0, parameters->items[i]);
    for (uint32_t i = 0; i < renamed.count; i++) learn(c, renamed.items[i]);
}

static void flow_into(Checker *c, BlockId id) {
    Facts *facts = &c->on_entry[id];
    if (!c->is_reached[id]) {
        c->is_reached[id] = c->is_pending[id] = true;
        for (const Fact *fact = c->now.items; fact < c->now.items + c->now.count; fact++) {
            const Lifetime *value = &c->a->values[fact->vreg];
            if (value->block == id || is_live_in(c->a, value, id)) ARRAY_PUSH(c->a->arena, *facts, *fact);
        }
        return;
    }
    uint32_t kept = 0;
    for (uint32_t i = 0; i < facts->count; i++)
        if (knows(c, facts->items[i])) facts->items[kept++] = facts->items[i];
    c->is_pending[id] |= kept < facts->count;
    facts->count = kept;
}

static void run_block(Checker *c, BlockId id) {
    const MachineBlock *block = &c->a->mf->blocks.items[id];
    c->block = id;
    c->is_pending[id] = false;
    c->now.count = 0;
    for (uint32_t i = 0; i < c->on_entry[id].count; i++) learn(c, c->on_entry[id].items[i]);
    for (const MachineInst *inst = block->insts.items; inst < block->insts.items + block->insts.count; inst++) {
        if (inst->opcode == MI_JUMP)
            run_jump(c, inst);
        else
            run_instruction(c, inst);
    }
    for (uint32_t i = 0; i < block->successors.count; i++) flow_into(c, block->successors.items[i]);
}

// The instructions without code were kept only for the check.
static void remove_markers(InstArray *insts) {
    uint32_t kept = 0;
    for (uint32_t i = 0; i < insts->count; i++)
        if (!leaves_no_code(&insts->items[i])) insts->items[kept++] = insts->items[i];
    insts->count = kept;
}

void check_allocation(const Allocator *a) {
    const uint32_t count = a->mf->blocks.count;
    Checker c = {.a = a,
                 .on_entry = ARENA_ZEROED(a->arena, Facts, count),
                 .is_reached = ARENA_ZEROED(a->arena, bool, count),
                 .is_pending = ARENA_ZEROED(a->arena, bool, count)};
    // Without live sets the function is so large that its facts would not fit in memory.
    c.is_reached[0] = c.is_pending[0] = count == 1 || a->live_words;
    for (bool ran = true; ran;) {
        ran = false;
        for (BlockId id = 0; id < count; id++) {
            if (!c.is_pending[id]) continue;
            run_block(&c, id);
            ran = true;
        }
    }
    for (BlockId id = 0; id < count; id++) remove_markers(&a->mf->blocks.items[id].insts);
}
