// A forward walk that numbers the points of a function, and notes where each value is defined and last used.
#include "machine/allocator/analysis.h"

typedef struct {
    PhysReg only_member; // NO_REG if it has several
    bool is_special;     // it has only one, or they take two units
} ClassSummary;

typedef struct {
    Allocator *a;
    Scan scan;
    const ClassSummary *classes;
    BlockId block;
    Point start, point, last_call;
    uint32_t defined_units[BANK_COUNT]; // in this block
    bool reads_overwritten;             // it reads one of its own values after a tied use of that value
} Scanner;

static inline const Lifetime *define(Scanner *s, Vreg vreg) {
    const Allocator *a = s->a;
    const RegClass *reg_class = &a->classes[a->mf->vregs.items[vreg].reg_class];
    Lifetime *value = &a->values[vreg];
    if (value->start) function_fail(a->mf->fn, ERROR_INTERNAL, "virtual register %u is defined twice", vreg);
    s->scan.defined.items[s->scan.defined.count++] = vreg;
    s->defined_units[reg_class->bank] += reg_class->units;
    value->prefers = UINT64_MAX;
    value->start = value->end = s->point;
    value->next_use = NEVER;
    value->block = s->block;
    value->reg = value->home = value->wish = value->def_reg = NO_REG;
    value->bank = (uint8_t)reg_class->bank;
    value->units = reg_class->units;
    return value;
}

// Returns whether it reads a value of one unit.
static inline bool scan_use(Scanner *s, const MachineInst *inst, Operand *use) {
    Allocator *a = s->a;
    Lifetime *value = &a->values[use->vreg];
    if (value->start - 1 >= s->point - 1)
        function_fail(a->mf->fn, ERROR_INTERNAL, "opcode %u uses undefined virtual register %u", inst->opcode,
                      use->vreg);
    if (value->is_undefined) {
        use->vreg = NO_VREG;
        return false;
    }
    if (operand_class(a, use)->bank != value->bank && inst->opcode != MI_JUMP)
        function_fail(a->mf->fn, ERROR_INTERNAL, "opcode %u takes operand %u from the wrong bank", inst->opcode,
                      (uint32_t)(use - inst->operands));
    const bool is_first_outside = value->end < s->start;
    a->outside_uses.items[a->outside_uses.count] = use->vreg;
    a->outside_uses.count += is_first_outside;
    value->global |= is_first_outside;
    if (s->last_call > value->start) value->crosses_call = true;
    if (value->is_overwritten) s->reads_overwritten |= !value->global;
    value->end = s->point;
    a->next_uses.capacity++;
    return value->units == 1;
}

static void mark_overwritten(const Allocator *a, const MachineInst *inst) {
    for (const Operand *o = inst->operands, *end = o + inst->operand_count; o < end; o++) {
        if (!(o->flags & OPERAND_TIED)) continue;
        a->values[o->vreg].is_overwritten = true;
        if (inst->flags & INST_COMMUTES && o + 1 < end) a->values[o[1].vreg].is_overwritten = true;
    }
}

// Gives 0 for an operand that a plain instruction may have.
static inline uint32_t constrain(const Scanner *s, Operand *operand) {
    const ClassSummary summary = s->classes[operand->reg_class];
    if (!(operand->flags & OPERAND_FIXED)) operand->reg = summary.only_member;
    return (uint32_t)summary.is_special | (operand->flags & ~(uint32_t)(OPERAND_DEF | OPERAND_TIED));
}

static void scan_instruction(Scanner *s, MachineInst *inst) {
    Allocator *a = s->a;
    ARRAY_RESERVE(a->arena, a->outside_uses, inst->operand_count);
    Operand *operand = inst->operands, *const end = operand + inst->operand_count;
    uint32_t special = inst->opcode < MI_FIRST_TARGET_OPCODE || inst->flags & INST_CALLS, flags = 0;
    for (; operand < end && operand->flags & OPERAND_DEF; operand++) {
        special |= constrain(s, operand) | (operand != inst->operands);
        special |= !operand->vreg || define(s, operand->vreg)->units > 1;
    }
    for (; operand < end; operand++) {
        special |= constrain(s, operand);
        special |= !operand->vreg || !scan_use(s, inst, operand);
        flags |= operand->flags;
    }
    if (flags & OPERAND_DEF) function_fail(a->mf->fn, ERROR_INTERNAL, "opcode %u has a use before a def", inst->opcode);
    if (flags & OPERAND_TIED) mark_overwritten(a, inst);
    inst->flags |= special ? 0 : INST_PLAIN;
    if (inst->opcode == MI_UNDEF) a->values[inst->operands->vreg].is_undefined = true;
    if (inst->flags & INST_REPEATABLE) {
        a->values[inst->operands->vreg].has_recipe = true;
        a->travels[inst->operands->vreg].recipe = a->recipes.count;
        ARRAY_PUSH(a->arena, a->recipes, *inst);
    }
}

static void scan_block(Scanner *s, BlockId id) {
    const Allocator *a = s->a;
    const MachineBlock *block = &a->mf->blocks.items[id];
    BlockState *state = &a->blocks[id];
    s->block = id;
    s->start = state->start = ++s->point;
    s->last_call = s->defined_units[BANK_INTEGER] = s->defined_units[BANK_VECTOR] = 0;
    s->reads_overwritten = false;
    state->first_outside_use = a->outside_uses.count;
    state->first_global = s->scan.defined.count;
    state->loop = state->outer_loop = state->loop_last = NO_BLOCK;
    for (uint32_t i = 0; i < block->parameters.count; i++) {
        define(s, block->parameters.items[i]);
        a->values[block->parameters.items[i]].is_parameter = true;
    }
    for (MachineInst *inst = block->insts.items, *end = inst + block->insts.count; inst < end; inst++) {
        s->point++;
        scan_instruction(s, inst);
        if (!(inst->flags & INST_CALLS) || inst->opcode == MI_TAIL_CALL || block->is_cold) continue;
        s->last_call = s->point;
        state->has_call = true;
        state->call_frequency = state->frequency;
    }
    state->exit = ++s->point;
    state->outside_use_end = a->outside_uses.count;
    state->may_gain_by_scheduling = s->reads_overwritten;
    for (uint32_t bank = 0; bank < BANK_COUNT; bank++)
        state->may_gain_by_scheduling |= s->defined_units[bank] > a->pressure_limit[bank];
}

Scan scan_function(Allocator *a) {
    ClassSummary *classes = ARENA_NEW(a->arena, ClassSummary, a->model->class_count);
    for (uint32_t i = 0; i < a->model->class_count; i++) {
        const RegClass *reg_class = &a->classes[i];
        const bool has_choice = !is_power_of_two(reg_class->members);
        classes[i].is_special = !has_choice || reg_class->units > 1;
        classes[i].only_member = has_choice ? NO_REG : reg_in_bank(reg_class->bank, trailing_zeros(reg_class->members));
    }
    Scanner s = {.a = a, .classes = classes};
    s.scan.defined.items = ARENA_NEW(a->arena, Vreg, a->mf->vregs.count);
    ARRAY_RESERVE(a->arena, a->outside_uses, 2 * a->mf->blocks.count);
    ARRAY_RESERVE(a->arena, a->recipes, a->mf->vregs.count / 8);
    for (BlockId id = 0; id < a->mf->blocks.count; id++) scan_block(&s, id);
    a->next_uses.items = ARENA_NEW(a->arena, uint32_t, a->next_uses.capacity);
    s.scan.end = s.point + 1;
    return s.scan;
}
