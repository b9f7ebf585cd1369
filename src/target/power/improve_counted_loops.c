// Counts the rounds of an innermost loop in the count register, if the loop steps a counter until it meets a bound.
#include "target/power/emit.h"

#include <stdlib.h>

typedef struct {
    MachineFunction *mf;
    uint32_t *uses;      // by Vreg
    BlockId *homes;      // by Vreg: the block that defines it
    bool *is_unsuitable; // by header: the loop holds another, or something that needs the count register
} Loops;

static void survey(Loops *loops) {
    const MachineFunction *mf = loops->mf;
    for (BlockId b = 0; b < mf->blocks.count; b++) {
        const MachineBlock *block = &mf->blocks.items[b];
        if (block->loop == b && block->outer_loop != NO_BLOCK) loops->is_unsuitable[block->outer_loop] = true;
        for (const MachineInst *inst = block->insts.items; inst < block->insts.items + block->insts.count; inst++) {
            const bool may_count = inst->flags & INST_CALLS || inst->opcode == PPC_MTCTR || inst->opcode == MI_ASSEMBLY;
            if (block->loop != NO_BLOCK && may_count) loops->is_unsuitable[block->loop] = true;
            for (uint32_t i = 0; i < inst->operand_count; i++) {
                if (inst->operands[i].flags & OPERAND_DEF)
                    loops->homes[inst->operands[i].vreg] = b;
                else
                    loops->uses[inst->operands[i].vreg]++;
            }
        }
        for (uint32_t i = 0; i < block->parameters.count; i++) loops->homes[block->parameters.items[i]] = b;
    }
}

// The conditional branch of a block that leaves the loop, or goes round, on whether two integers are equal.
static MachineInst *exit_on_equality(const MachineFunction *mf, const MachineBlock *block, BlockId header) {
    if (block->successors.count != 2 || block->insts.count < 4) return NULL;
    const BlockId *successors = block->successors.items;
    if (mf->blocks.items[successors[0]].loop == header && mf->blocks.items[successors[1]].loop == header) return NULL;
    MachineInst *branch = &block->insts.items[block->insts.count - 2];
    const MachineInst *test = branch - 1;
    const bool is_test = test->opcode >= PPC_CMP && test->opcode <= PPC_CMPLI &&
                         (test->type == TYPE_I32 || test->type == TYPE_I64) && fits_signed(test->imm, 15);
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

// A counter that the loop's exit compares, after stepping it.
typedef struct {
    MachineInst *step;
    uint32_t parameter; // of the header
    Vreg bound;         // or NO_VREG for the compare's number
} Counter;

// `side` is the operand of the compare that is to be the counter.
static bool find_counter(const Loops *loops, BlockId id, const MachineBlock *latch, const MachineInst *test,
                         uint32_t side, Counter *counter) {
    const MachineBlock *blocks = loops->mf->blocks.items;
    const Vreg stepped = test->operands[side].vreg;
    const MachineInst *again = &ARRAY_LAST(latch->insts);
    MachineInst *step = blocks[latch->predecessors.items[0]].insts.items;
    while (step < test && (step->opcode != PPC_ADDI || step->operands[0].vreg != stepped)) step++;
    if (step == test || !is_power_of_two((uint64_t)llabs(step->imm))) return false;
    *counter = (Counter){step, 0, test->operand_count == 2 ? test->operands[1 - side].vreg : NO_VREG};
    if (test->operand_count == 2 && (!counter->bound || blocks[loops->homes[counter->bound]].loop == id)) return false;
    for (; counter->parameter < again->operand_count; counter->parameter++)
        if (again->operands[counter->parameter].vreg == stepped &&
            blocks[id].parameters.items[counter->parameter] == step->operands[1].vreg)
            return true;
    return false;
}

// `y` may be NO_VREG.
static Vreg compute(MachineFunction *mf, InstArray *insts, PowerOpcode opcode, Vreg x, Vreg y, int64_t imm) {
    MachineInst *inst = machine_append(mf, insts, opcode, TYPE_I64, y ? 3 : 2);
    inst->operands[0] = def_operand(machine_new_vreg(mf, POWER_GPR, TYPE_I64), POWER_GPR);
    inst->operands[1] = use_operand(x, POWER_GPR);
    if (y) inst->operands[2] = use_operand(y, POWER_GPR);
    inst->imm = imm;
    return inst->operands[0].vreg;
}

static Vreg plus(MachineFunction *mf, InstArray *insts, Vreg x, int64_t addend) {
    return addend ? compute(mf, insts, PPC_ADDI, x, NO_VREG, addend) : x;
}

// How far the counter has to go. A word that starts at its bound goes all the way round.
static Vreg distance(MachineFunction *mf, InstArray *insts, Vreg start, const Counter *counter,
                     const MachineInst *test) {
    const bool rises = counter->step->imm > 0, is_word = test->type == TYPE_I32;
    int64_t addend = is_word ? -1 : 0;
    if (counter->bound) {
        start = compute(mf, insts, PPC_SUBF, rises ? start : counter->bound, rises ? counter->bound : start, 0);
    } else {
        if (rises) start = compute(mf, insts, PPC_NEG, start, NO_VREG, 0);
        addend += rises ? test->imm : -test->imm;
    }
    start = plus(mf, insts, start, addend);
    return is_word ? plus(mf, insts, compute(mf, insts, PPC_RLDICL, start, NO_VREG, power_numbers(0, 32, 0)), 1)
                   : start;
}

// Rotating, rather than shifting, keeps a loop as good as endless if its counter never meets the bound.
static void set_count(MachineFunction *mf, InstArray *insts, const Counter *counter, const MachineInst *test) {
    const MachineInst jump = insts->items[--insts->count];
    const uint32_t step_shift = floor_log2((uint64_t)llabs(counter->step->imm));
    Vreg count = distance(mf, insts, jump.operands[counter->parameter].vreg, counter, test);
    if (step_shift) count = compute(mf, insts, PPC_RLDICL, count, NO_VREG, power_numbers(64 - step_shift, 0, 0));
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
    MachineInst *branch = exit_on_equality(loops->mf, last, id);
    if (!branch) return;

    MachineInst *test = branch - 1;
    Counter counter;
    if (!find_counter(loops, id, latch, test, 0, &counter) &&
        (test->operand_count < 2 || !find_counter(loops, id, latch, test, 1, &counter)))
        return;

    set_count(loops->mf, &entry->insts, &counter, test);
    branch->condition = PPC_COUNTS_DOWN | (branch->condition & PPC_NOT);
    branch->flags = INST_BRANCHES;
    remove_instruction(&last->insts, test);
    if (loops->uses[counter.step->operands[1].vreg] != 1 || loops->uses[counter.step->operands[0].vreg] != 2) return;
    remove_argument(&ARRAY_LAST(entry->insts), counter.parameter);
    remove_argument(&ARRAY_LAST(latch->insts), counter.parameter);
    header->parameters.items[counter.parameter] = header->parameters.items[--header->parameters.count];
    remove_instruction(&last->insts, counter.step);
}

void power_count_loops(MachineFunction *mf) {
    Loops loops = {.mf = mf};
    for (BlockId b = 0; b < mf->blocks.count; b++) {
        if (mf->blocks.items[b].loop != b) continue;
        if (!loops.uses) {
            loops.uses = ARENA_ZEROED(mf->arena, uint32_t, mf->vregs.count);
            loops.homes = ARENA_ZEROED(mf->arena, BlockId, mf->vregs.count);
            loops.is_unsuitable = ARENA_ZEROED(mf->arena, bool, mf->blocks.count);
            survey(&loops);
        }
        count_loop(&loops, b);
    }
}
