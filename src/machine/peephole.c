// Replays a block before and after a peephole, and compares the ends.
#include "machine/peephole.h"

enum { REPLAYED_REGISTERS = BANK_COUNT * BANK_SIZE };

// SplitMix64's finalizer.
uint64_t replay_mix(uint64_t hash, uint64_t more) {
    hash = hash * UINT64_C(0x9E3779B97F4A7C15) + more + 1;
    hash = (hash ^ hash >> 30) * UINT64_C(0xBF58476D1CE4E5B9);
    hash = (hash ^ hash >> 27) * UINT64_C(0x94D049BB133111EB);
    return hash ^ hash >> 31;
}

uint64_t replay_inputs(const Replay *replay, const MachineInst *inst, uint32_t first_use) {
    const Place place = inst->place;
    const uint64_t fields[] = {
        inst->opcode, inst->type, (uint64_t)inst->imm,    inst->condition, place.kind, place.mode,
        place.scale,  place.id,   (uint32_t)place.offset, place.has_index};
    uint64_t hash = 0;
    for (uint32_t i = 0; i < COUNT_OF(fields); i++) hash = replay_mix(hash, fields[i]);
    for (uint32_t i = first_use; i < inst->operand_count; i++)
        hash = replay_mix(hash, replay->registers[inst->operands[i].reg]);
    return hash;
}

void replay_results(Replay *replay, const MachineInst *inst, uint32_t def_count, uint64_t inputs, bool is_ordered) {
    if (inst->flags & INST_CALLS) {
        for (uint32_t reg = 0; reg < REPLAYED_REGISTERS; reg++) inputs = replay_mix(inputs, replay->registers[reg]);
        replay->flags = replay->result_flags = inputs;
    }
    if (is_ordered || inst->flags & INST_CALLS) inputs = replay->trace = replay_mix(replay->trace, inputs);
    for (uint32_t i = 0; i < def_count; i++) replay->registers[inst->operands[i].reg] = replay_mix(inputs, i);
}

static Replay replay_block(const InstArray *insts, const Peephole *peephole) {
    Replay replay = {.trace = 0};
    for (uint32_t reg = 0; reg < REPLAYED_REGISTERS; reg++) replay.registers[reg] = replay_mix(reg, 0);
    for (uint32_t i = 0; i < insts->count; i++)
        if (insts->items[i].opcode != MI_NOTHING) peephole->replay(&replay, &insts->items[i]);
    return replay;
}

// The flags are dead at a block's end.
void improve_and_check(MachineFunction *mf, BlockId id, const Peephole *peephole) {
    MachineBlock *block = &mf->blocks.items[id];
    const Replay before = replay_block(&block->insts, peephole);
    peephole->improve(mf, block);
    const Replay after = replay_block(&block->insts, peephole);
    if (before.trace != after.trace || memcmp(before.registers, after.registers, sizeof before.registers) != 0)
        function_fail(mf->fn, ERROR_INTERNAL, "a peephole has changed what block %u does", id);
}
