// Checks the allocated code by running it on symbols: every use must find its value, whichever path led there.
//
// A place is a register unit or the start of a unit in a spill slot. What it holds is a set of names, since copies and
// jumps give one value several. Sets only shrink where paths meet, so the run reaches a fixed point.
#include "machine/allocator/check.h"
#include "machine/allocator/facts.h"

enum { CELL_BYTES = 4, FACTS_PER_POINT = 384 };

typedef struct {
    const Allocator *a;
    FactSet now;
    Facts moving;
    Facts *on_entry; // by block
    bool *is_reached, *is_pending;
    BlockId block;
} Checker;

static _Noreturn void reject(const Checker *c, const MachineInst *inst, const Operand *operand, const char *problem) {
    function_fail(c->a->mf->fn, ERROR_INTERNAL, "register allocation: operand %u of opcode %u in block %u %s",
                  (uint32_t)(operand - inst->operands), inst->opcode, c->block, problem);
}

static void learn_all(Checker *c, Facts facts) {
    for (uint32_t i = 0; i < facts.count; i++) facts_learn(&c->now, facts.items[i]);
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
    facts_forget_places(&c->now, to, to < REG_COUNT ? units : (type_bytes(type) + CELL_BYTES - 1) / CELL_BYTES);
    c->moving.count = 0;
    for (uint32_t unit = 0; unit < units; unit++) {
        const Facts held = facts_about(&c->now, unit_place(from, unit));
        for (uint32_t i = 0; i < held.count; i++)
            ARRAY_PUSH(c->a->arena, c->moving, (Fact){unit_place(to, unit), held.items[i].vreg, held.items[i].unit});
    }
    learn_all(c, c->moving);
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
            if (!facts_include(&c->now, (Fact){use->reg + unit, use->vreg, first + unit}))
                reject(c, inst, use, "lacks its value");
    }
    if (inst->place.kind != PLACE_SLOT || inst->place.id < c->a->first_spill_slot) return;
    const Facts held = facts_about(&c->now, slot_place(c, inst->place.id, 0));
    const uint32_t named = inst->place.id - c->a->first_spill_slot, same_as = c->a->slots.items[named].same_as;
    for (uint32_t i = 0; i < held.count; i++)
        if (travel_of(c->a, &c->a->values[held.items[i].vreg])->slot == (same_as ? same_as : named + 1)) return;
    reject(c, inst, inst->operands, "reads a slot that lacks its value");
}

static void run_call(Checker *c) {
    for (uint32_t reg = 0; reg < REG_COUNT; reg++) {
        const Facts held = facts_about(&c->now, reg);
        facts_forget_places(&c->now, reg, 1);
        for (uint32_t i = 0; i < held.count; i++)
            if (registers_surviving_calls(c->a, held.items[i].vreg) >> reg_number((PhysReg)(reg - held.items[i].unit)) &
                1)
                facts_learn(&c->now, held.items[i]);
    }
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
        facts_forget_places(&c->now, def->reg, operand_class(c->a, def)->units);
        if (!(inst->flags & INST_REPEATABLE)) facts_forget_value(&c->now, def->vreg);
        for (uint32_t unit = 0; def->vreg && unit < c->a->values[def->vreg].units; unit++)
            facts_learn(&c->now, (Fact){def->reg + unit, def->vreg, unit});
    }
}

static void pass_in_place(Checker *c, const MachineInst *jump, uint32_t index, Vreg parameter, uint32_t place) {
    const Allocator *a = c->a;
    const Vreg argument = jump->operands[index].vreg;
    for (uint32_t unit = 0; unit < a->values[parameter].units; unit++) {
        if (argument && unit < a->values[argument].units &&
            !facts_include(&c->now, (Fact){unit_place(place, unit), argument, unit}))
            reject(c, jump, &jump->operands[index], "is not passed");
        ARRAY_PUSH(a->arena, c->moving, (Fact){unit_place(place, unit), parameter, unit});
    }
}

// Renames the arguments, which must be where the parameters are expected.
static void run_jump(Checker *c, const MachineInst *jump) {
    const Allocator *a = c->a;
    const IndexArray *parameters = &a->mf->blocks.items[jump->place.id].parameters;
    c->moving.count = 0;
    for (uint32_t i = 0; i < jump->operand_count; i++) {
        const Lifetime *value = &a->values[parameters->items[i]];
        const Travel *travel = travel_of(a, value);
        if (value->end == value->start) continue; // it is not passed, though it may have a slot to lend
        if (value->def_reg != NO_REG) pass_in_place(c, jump, i, parameters->items[i], value->def_reg);
        if (travel->slot && (value->def_reg == NO_REG || travel->is_stored_by_jumps))
            pass_in_place(c, jump, i, parameters->items[i], slot_place(c, a->first_spill_slot + travel->slot - 1, 0));
    }
    for (uint32_t i = 0; i < parameters->count; i++) facts_forget_value(&c->now, parameters->items[i]);
    learn_all(c, c->moving);
}

static void flow_into(Checker *c, BlockId id) {
    Facts *facts = &c->on_entry[id];
    if (!c->is_reached[id]) {
        c->is_reached[id] = c->is_pending[id] = true;
        const Facts known = facts_all(&c->now);
        const BlockId selected = id < c->a->block_count ? id : c->a->mf->blocks.items[id].successors.items[0];
        for (uint32_t i = 0; i < known.count; i++) {
            const Lifetime *value = &c->a->values[known.items[i].vreg];
            if (value->block == id || is_live_in(value, &c->a->blocks[selected]))
                ARRAY_PUSH(c->a->arena, *facts, known.items[i]);
        }
        return;
    }
    uint32_t kept = 0;
    for (uint32_t i = 0; i < facts->count; i++)
        if (facts_include(&c->now, facts->items[i])) facts->items[kept++] = facts->items[i];
    c->is_pending[id] |= kept < facts->count;
    facts->count = kept;
}

static void run_block(Checker *c, BlockId id) {
    const MachineBlock *block = &c->a->mf->blocks.items[id];
    c->block = id;
    c->is_pending[id] = false;
    facts_clear(&c->now);
    learn_all(c, c->on_entry[id]);
    const MachineInst *invoked = invoked_call(block);
    for (const MachineInst *inst = block->insts.items; inst < block->insts.items + block->insts.count; inst++) {
        if (inst->opcode == MI_JUMP)
            run_jump(c, inst);
        else
            run_instruction(c, inst);
        if (inst == invoked) flow_into(c, block->landing_pad);
    }
    for (uint32_t i = 0; i < block->successors.count; i++) {
        const BlockId to = block->successors.items[i];
        if (to >= c->a->block_count && (block->jumps_to_label || block->landing_pad))
            function_fail(c->a->mf->fn, ERROR_INTERNAL, "register allocation: block %u has no room for moves", id);
        if (to != block->landing_pad) flow_into(c, to);
    }
}

// The instructions without code were kept only for the check.
static void remove_markers(InstArray *insts) {
    uint32_t kept = 0;
    for (uint32_t i = 0; i < insts->count; i++)
        if (!leaves_no_code(&insts->items[i])) insts->items[kept++] = insts->items[i];
    insts->count = kept;
}

// Whether the facts at the starts of all blocks would fit in memory.
static bool is_checkable(const Allocator *a) {
    uint64_t without_bits = 0;
    for (Vreg vreg = 1; vreg < a->mf->vregs.count; vreg++) without_bits += a->values[vreg].live_bit == SHARED_BIT;
    return without_bits * a->block_count <= (uint64_t)a->blocks[a->block_count - 1].exit * 2 * FACTS_PER_POINT;
}

void check_allocation(const Allocator *a) {
    const uint32_t count = a->mf->blocks.count;
    Checker c = {.a = a,
                 .now = facts_create(a->arena, a->mf->vregs.count),
                 .on_entry = ARENA_ZEROED(a->arena, Facts, count),
                 .is_reached = ARENA_ZEROED(a->arena, bool, count),
                 .is_pending = ARENA_ZEROED(a->arena, bool, count)};
    c.is_reached[0] = c.is_pending[0] = is_checkable(a);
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
