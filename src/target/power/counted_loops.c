// Moves the counter of an innermost loop into the count register, where it runs down to zero and has no other use.
#include "target/power/emit.h"

typedef struct {
    MachineFunction *mf;
    uint32_t *uses;      // by Vreg
    bool *is_unsuitable; // by header: the loop holds another, or something that needs the count register
} Loops;

static void survey(Loops *loops) {
    const MachineFunction *mf = loops->mf;
    for (BlockId b = 0; b < mf->blocks.count; b++) {
        const MachineBlock *block = &mf->blocks.items[b];
        if (block->loop == b && block->outer_loop != NO_BLOCK) loops->is_unsuitable[block->outer_loop] = true;
        for (const MachineInst *inst = block->insts.items; inst < block->insts.items + block->insts.count; inst++) {
            if (block->loop != NO_BLOCK && (inst->flags & INST_CALLS || inst->opcode == PPC_MTCTR))
                loops->is_unsuitable[block->loop] = true;
            for (uint32_t i = 0; i < inst->operand_count; i++)
                loops->uses[inst->operands[i].vreg] += !(inst->operands[i].flags & OPERAND_DEF);
        }
    }
}

// The conditional branch of a block that leaves the loop, or goes round, on whether a doubleword is zero.
static MachineInst *exit_on_zero(const MachineFunction *mf, const MachineBlock *block, BlockId header) {
    if (block->successors.count != 2 || block->insts.count < 4) return NULL;
    const BlockId *successors = block->successors.items;
    if (mf->blocks.items[successors[0]].loop == header && mf->blocks.items[successors[1]].loop == header) return NULL;
    MachineInst *branch = &block->insts.items[block->insts.count - 2];
    const MachineInst *test = branch - 1;
    const bool is_test = test->opcode == PPC_CMPI && test->type == TYPE_I64 && test->imm == 0;
    if (!is_test || branch->opcode != PPC_BC || (branch->condition & PPC_BIT_MASK) != PPC_EQUAL) return NULL;
    const bool goes_round = mf->blocks.items[branch->place.id].loop == header;
    return goes_round == ((branch->condition & PPC_NOT) != 0) ? branch : NULL;
}

static void remove_instruction(InstArray *insts, MachineInst *inst) {
    insts->count--;
    memmove(inst, inst + 1, (size_t)(insts->items + insts->count - inst) * sizeof *inst);
}

static void remove_argument(MachineInst *jump, uint32_t index) {
    jump->operands[index] = jump->operands[--jump->operand_count];
}

// Rotating, rather than shifting, keeps a loop as good as endless if its counter never meets zero.
static void set_count(MachineFunction *mf, InstArray *insts, Vreg count, uint32_t step_shift) {
    const MachineInst jump = insts->items[--insts->count];
    if (step_shift) {
        MachineInst *divide = machine_append(mf, insts, PPC_RLDICL, TYPE_I64, 2);
        divide->operands[1] = use_operand(count, POWER_GPR);
        count = machine_new_vreg(mf, POWER_GPR, TYPE_I64);
        divide->operands[0] = def_operand(count, POWER_GPR);
        divide->imm = power_numbers(64 - step_shift, 0, 0);
    }
    MachineInst *move = machine_append(mf, insts, PPC_MTCTR, TYPE_I64, 1);
    move->operands[0] = use_operand(count, POWER_GPR);
    move->flags = INST_HAS_EFFECT;
    ARRAY_PUSH(mf->arena, *insts, jump);
}

static void count_loop(const Loops *loops, BlockId id) {
    MachineBlock *blocks = loops->mf->blocks.items, *header = &blocks[id];
    if (loops->is_unsuitable[id] || header->predecessors.count != 2) return;
    const bool latch_is_first = blocks[header->predecessors.items[0]].loop == id;
    MachineBlock *entry = &blocks[header->predecessors.items[latch_is_first]];
    MachineBlock *latch = &blocks[header->predecessors.items[!latch_is_first]];
    if (entry->loop == id || latch->predecessors.count != 1) return;
    MachineBlock *last = &blocks[latch->predecessors.items[0]];
    MachineInst *branch = exit_on_zero(loops->mf, last, id);
    if (!branch) return;

    const Vreg stepped = branch[-1].operands[0].vreg;
    MachineInst *step = last->insts.items, *again = &ARRAY_LAST(latch->insts);
    while (step < branch && (step->opcode != PPC_ADDI || step->operands[0].vreg != stepped)) step++;
    uint32_t index = 0;
    while (index < again->operand_count && again->operands[index].vreg != stepped) index++;
    if (step == branch || index == again->operand_count || step->imm > 0 || !is_power_of_two((uint64_t)-step->imm))
        return;
    const Vreg counter = header->parameters.items[index];
    if (step->operands[1].vreg != counter || loops->uses[counter] != 1 || loops->uses[stepped] != 2) return;

    set_count(loops->mf, &entry->insts, ARRAY_LAST(entry->insts).operands[index].vreg,
              floor_log2((uint64_t)-step->imm));
    remove_argument(&ARRAY_LAST(entry->insts), index);
    remove_argument(again, index);
    header->parameters.items[index] = header->parameters.items[--header->parameters.count];
    branch->condition = PPC_COUNTS_DOWN | (branch->condition & PPC_NOT);
    branch->flags = INST_BRANCHES;
    remove_instruction(&last->insts, branch - 1);
    remove_instruction(&last->insts, step);
}

void power_count_loops(MachineFunction *mf) {
    Loops loops = {.mf = mf};
    for (BlockId b = 0; b < mf->blocks.count; b++) {
        if (mf->blocks.items[b].loop != b) continue;
        if (!loops.uses) {
            loops.uses = ARENA_ZEROED(mf->arena, uint32_t, mf->vregs.count);
            loops.is_unsuitable = ARENA_ZEROED(mf->arena, bool, mf->blocks.count);
            survey(&loops);
        }
        count_loop(&loops, b);
    }
}
