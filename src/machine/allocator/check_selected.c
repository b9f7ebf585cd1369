// Checks selected code: each value is defined once, before its uses and in their bank, and edges pass what they must.
#include "machine/allocator/check.h"

typedef struct {
    const MachineFunction *mf;
    bool *is_defined; // by Vreg
    BlockId block;
} Checker;

static _Noreturn void reject(const Checker *c, uint32_t opcode, const char *problem) {
    function_fail(c->mf->fn, ERROR_INTERNAL, "selection: opcode %u in block %u %s", opcode, c->block, problem);
}

static RegBank bank_of_class(const Checker *c, RegClassId id) { return c->mf->target->arch->model->classes[id].bank; }
static RegBank bank_of_value(const Checker *c, Vreg vreg) {
    return bank_of_class(c, c->mf->vregs.items[vreg].reg_class);
}

static void define(const Checker *c, uint32_t opcode, Vreg vreg) {
    if (c->is_defined[vreg]) reject(c, opcode, "defines a value again");
    c->is_defined[vreg] = vreg != NO_VREG;
}

static void check_instruction(const Checker *c, const MachineInst *inst) {
    const uint32_t defs = def_count(inst);
    const bool is_jump = inst->opcode == MI_JUMP;
    const IndexArray *parameters = &c->mf->blocks.items[is_jump ? inst->place.id : 0].parameters;
    if (is_jump && parameters->count != inst->operand_count) reject(c, MI_JUMP, "does not pass each parameter a value");
    for (uint32_t i = defs; i < inst->operand_count; i++) {
        const Operand *use = &inst->operands[i];
        if (use->flags & OPERAND_DEF) reject(c, inst->opcode, "has a use before a def");
        if (!use->vreg) continue;
        if (!c->is_defined[use->vreg]) reject(c, inst->opcode, "uses a value that is not defined yet");
        const RegBank bank = is_jump ? bank_of_value(c, parameters->items[i]) : bank_of_class(c, use->reg_class);
        if (bank != bank_of_value(c, use->vreg)) reject(c, inst->opcode, "takes a value from the wrong bank");
    }
    for (uint32_t i = 0; i < defs; i++) define(c, inst->opcode, inst->operands[i].vreg);
}

void check_selected(const MachineFunction *mf) {
    Checker c = {mf, ARENA_ZEROED(mf->arena, bool, mf->vregs.count), 0};
    for (; c.block < mf->blocks.count; c.block++) {
        const MachineBlock *block = &mf->blocks.items[c.block];
        for (uint32_t i = 0; i < block->parameters.count; i++) define(&c, MI_JUMP, block->parameters.items[i]);
        for (uint32_t i = 0; i < block->insts.count; i++) check_instruction(&c, &block->insts.items[i]);
    }
}
