// What allocated AArch64 instructions do, as far as the check of the late merging of accesses needs to know.
#include "target/aarch64/arch.h"

static uint32_t result_count(const MachineInst *inst) {
    uint32_t count = 0;
    while (count < inst->operand_count && inst->operands[count].flags & OPERAND_DEF) count++;
    return count;
}

static bool is_plain_load(uint32_t opcode) {
    return opcode == A64_LDR || opcode == A64_VLDR || opcode == A64_LDP || opcode == A64_VLDP;
}

static bool is_plain_store(uint32_t opcode) {
    return opcode == A64_STR || opcode == A64_VSTR || opcode == A64_STP || opcode == A64_VSTP;
}

// A pair is two accesses. Stores add to the trace, so that those with no other access between may change places.
static void replay_plain_access(Replay *replay, const MachineInst *inst, uint64_t address) {
    const uint32_t bytes = access_bytes(inst->opcode, inst->type);
    for (uint32_t i = 0; i + 1 < inst->operand_count; i++, address += bytes) {
        uint64_t *value = &replay->registers[inst->operands[i].reg];
        if (is_plain_load(inst->opcode))
            *value = replay_mix(replay_mix(address, bytes), replay->trace);
        else
            replay->trace += replay_mix(replay_mix(address, bytes), *value);
    }
}

// One from a base and an offset, by which the base may step.
static void replay_access(Replay *replay, const MachineInst *inst) {
    uint64_t *base = &replay->registers[inst->operands[inst->operand_count - 1].reg];
    const uint64_t stepped = *base + (uint64_t)(int64_t)inst->place.offset;
    const uint64_t address = inst->place.mode == MODE_POST ? *base : stepped;
    if (is_plain_load(inst->opcode) || is_plain_store(inst->opcode)) {
        replay_plain_access(replay, inst, address);
    } else {
        MachineInst rest = *inst;
        rest.place = (Place){.kind = PLACE_NONE};
        rest.operand_count--;
        const uint32_t def_count = result_count(&rest);
        replay_results(replay, &rest, def_count, replay_mix(replay_inputs(replay, &rest, def_count), address), true);
    }
    if (inst->place.mode != MODE_PLAIN) *base = stepped;
}

void aarch64_replay(Replay *replay, const MachineInst *inst) {
    const uint32_t mode = inst->place.mode;
    if ((inst->opcode == A64_ADD_IMM || inst->opcode == A64_SUB_IMM) && inst->type == TYPE_I64 &&
        inst->place.kind == PLACE_NONE) {
        const uint64_t step = inst->opcode == A64_ADD_IMM ? (uint64_t)inst->imm : 0 - (uint64_t)inst->imm;
        replay->registers[inst->operands[0].reg] = replay->registers[inst->operands[1].reg] + step;
    } else if (inst->place.kind == PLACE_REGISTER && !inst->place.has_index &&
               (mode == MODE_PLAIN || mode == MODE_PRE || mode == MODE_POST)) {
        replay_access(replay, inst);
    } else { // these peepholes move nothing else, so all else may as well keep its order
        const uint32_t def_count = result_count(inst);
        replay_results(replay, inst, def_count, replay_inputs(replay, inst, def_count), true);
    }
}
