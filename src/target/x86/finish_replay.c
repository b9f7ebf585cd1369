// What finished x86 instructions do, as far as the check of finish_polish.c needs to know.
#include "target/x86/arch.h"

static uint64_t *operand_value(Replay *replay, const MachineInst *inst, uint32_t index) {
    return &replay->registers[inst->operands[index].reg];
}

static uint64_t low_part(const MachineInst *inst, uint64_t value) { return value & low_mask(lane_bits(inst->type)); }

// The upper half of a vector register's number stands for the upper half of the register.
static uint64_t written_part(const MachineInst *inst, uint64_t value) {
    return x86_is_wide(inst->type) ? value : (uint32_t)value;
}

static uint64_t address_of(Replay *replay, const MachineInst *lea) {
    uint32_t end = lea->operand_count;
    uint64_t address = (uint64_t)(int64_t)lea->place.offset;
    if (lea->place.has_index) address += *operand_value(replay, lea, --end) << lea->place.scale;
    return end > 1 ? address + *operand_value(replay, lea, 1) : address;
}

// For the instructions on general registers whose meaning is known.
static bool find_integer_result(Replay *replay, const MachineInst *inst, uint64_t *result) {
    if (inst->opcode == X86_LEA && inst->place.kind == PLACE_REGISTER && inst->place.mode == ADDRESS_PLAIN) {
        *result = address_of(replay, inst);
        return true;
    }
    if (inst->place.kind != PLACE_NONE || lane_bits(inst->type) < 32) return false;
    switch (inst->opcode) {
    case X86_MOV: *result = *operand_value(replay, inst, 1); return true;
    case X86_MOV_IMM: *result = (uint64_t)inst->imm; return true;
    case X86_MOVZXB: *result = *operand_value(replay, inst, 1) & UINT8_MAX; return true;
    case X86_ADD: *result = *operand_value(replay, inst, 1) + *operand_value(replay, inst, 2); return true;
    case X86_XOR: *result = *operand_value(replay, inst, 1) ^ *operand_value(replay, inst, 2); return true;
    case X86_ADD_IMM: *result = *operand_value(replay, inst, 1) + (uint64_t)inst->imm; return true;
    case X86_SHL_IMM:
        *result = *operand_value(replay, inst, 1) << (inst->imm & (lane_bits(inst->type) - 1));
        return true;
    default: return false;
    }
}

// A shift by nothing leaves the flags alone.
static bool sets_flags_by_result(const MachineInst *inst) {
    const uint32_t opcode = inst->opcode;
    if (opcode == X86_SHL_IMM || opcode == X86_SHR_IMM || opcode == X86_SAR_IMM) return inst->imm != 0;
    return (opcode >= X86_ADD && opcode <= X86_XOR_TO) || opcode == X86_NEG || opcode == X86_ANDN || opcode == X86_BLSR;
}

static uint64_t flags_read(const Replay *replay, const MachineInst *inst, uint32_t traits) {
    const uint32_t condition = inst->condition;
    const bool tests_result = condition == CC_E || condition == CC_NE || condition == CC_S || condition == CC_NS;
    return tests_result && !(traits & SETS_FLAGS) ? replay->result_flags : replay->flags;
}

static void set_flags(Replay *replay, const MachineInst *inst, uint32_t def_count, uint64_t inputs) {
    const bool tests_register =
        inst->opcode == X86_TEST && inst->place.kind == PLACE_NONE && inst->operands[0].reg == inst->operands[1].reg;
    replay->flags = replay->result_flags = inst->place.kind == PLACE_NONE ? inputs : replay->trace;
    if (tests_register || (def_count && sets_flags_by_result(inst)))
        replay->result_flags = replay_mix(inst->type, low_part(inst, *operand_value(replay, inst, 0)));
}

void x86_replay(Replay *replay, const MachineInst *inst) {
    if (inst->opcode < MI_FIRST_TARGET_OPCODE) {
        replay_results(replay, inst, 0, replay_inputs(replay, inst, 0), true);
        return;
    }
    const X86Row *row = x86_row(inst->opcode);
    const bool has_place = inst->place.kind != PLACE_NONE;
    const uint32_t def_count =
        has_place && row->form.rm_slot < row->form.def_slots ? 0 : min_u32(row->form.def_slots, inst->operand_count);
    MachineInst seen = *inst;
    if (row->traits & MERGES) seen.condition = 0; // it names a register whose lanes nothing wants
    if (row->traits & CALLS) seen.flags |= INST_CALLS;
    uint64_t inputs = replay_inputs(replay, &seen, def_count), result = 0;
    if (row->traits & USES_FLAGS) inputs = replay_mix(inputs, flags_read(replay, inst, row->traits));

    if (find_integer_result(replay, inst, &result)) {
        *operand_value(replay, inst, 0) = low_part(inst, result);
    } else if (inst->opcode == X86_SET && !has_place) {
        *operand_value(replay, inst, 0) = (*operand_value(replay, inst, 0) & ~(uint64_t)UINT8_MAX) | (uint8_t)inputs;
    } else if (inst->opcode == X86_ZERO || (inst->opcode == X86_MOVA && !has_place)) {
        *operand_value(replay, inst, 0) = inst->opcode == X86_ZERO ? 0 : *operand_value(replay, inst, 1);
    } else {
        const bool is_ordered = has_place || row->traits & ORDERED || !(def_count || row->traits & SETS_FLAGS);
        replay_results(replay, &seen, def_count, inputs, is_ordered);
    }
    if (def_count && reg_bank(inst->operands[0].reg) == BANK_VECTOR)
        *operand_value(replay, inst, 0) = written_part(inst, *operand_value(replay, inst, 0));
    if (row->traits & SETS_FLAGS) set_flags(replay, inst, def_count, inputs);
}
