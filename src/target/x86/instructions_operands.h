// Lines an allocated instruction's operands up with the slots of its row, for the encoder and the printer.
#pragma once

#include "target/x86/instructions.h"

typedef struct {
    PhysReg regs[X86_MAX_SLOTS]; // by slot; NO_REG for memory and numbers
    PhysReg base, index, mask;   // or NO_REG
    bool has_memory;
} X86Operands;

static inline bool x86_slot_is_number(const X86Slot *slot) { return slot->field >= FIELD_IMM8; }
static inline bool x86_size_is_general(uint32_t size) { return size >= SIZE_R; }

// Whether the slot has no operand once the instruction addresses memory.
static inline bool x86_slot_is_memory(const X86Form *form, const X86Slot *slot) {
    if (slot->field == FIELD_TIED) return form->slots[0].field == FIELD_RM;
    return slot->field == FIELD_RM || slot->field == FIELD_MEMORY || slot->field == FIELD_INDICES;
}

// Which operand fills a slot that is neither memory nor a number.
static inline uint32_t x86_operand_of_slot(const X86Form *form, uint32_t slot, bool has_memory) {
    return has_memory && slot > form->rm_slot ? slot - form->memory_slots : slot;
}

static inline X86Operands x86_operands(const MachineInst *inst) {
    const X86Form *form = &x86_row(inst->opcode)->form;
    X86Operands operands = {.base = NO_REG, .index = NO_REG, .mask = NO_REG};
    operands.has_memory = inst->place.kind != PLACE_NONE && form->slots[0].field != FIELD_LABEL;
    uint32_t next = 0;
    for (uint32_t i = 0; form->slots[i].field != FIELD_NONE; i++) {
        const X86Slot *slot = &form->slots[i];
        const bool is_absent = x86_slot_is_number(slot) || (operands.has_memory && x86_slot_is_memory(form, slot));
        operands.regs[i] = is_absent ? NO_REG : inst->operands[next++].reg;
        if (slot->field == FIELD_AAA) operands.mask = operands.regs[i];
    }
    if (inst->flags & X86_INST_MASKING) operands.mask = inst->operands[next++].reg;
    next += (inst->flags & X86_INST_MASKING) == X86_INST_KEEPING;
    if (!operands.has_memory) return operands;
    uint32_t end = inst->operand_count;
    if (inst->place.has_index) operands.index = inst->operands[--end].reg;
    if (next < end) operands.base = inst->operands[next].reg;
    return operands;
}

// The bytes of the general register that a slot names.
static inline uint32_t x86_register_bytes(Type type, uint32_t size) {
    if (size == SIZE_R) return lane_bytes(type);
    return size == SIZE_R_LANE ? max_u32(lane_bytes(type), 4) : UINT32_C(1) << (size - SIZE_R8);
}

// The bytes of the vector register that a slot names.
static inline uint32_t x86_slot_vector_bytes(Type type, uint32_t size) {
    const uint32_t whole = x86_vector_bytes(type);
    switch (size) {
    case SIZE_V:
    case SIZE_DUPLICATED: return whole;
    case SIZE_Y: return 32;
    case SIZE_HALF: return max_u32(whole / 2, 16);
    case SIZE_LANES8:
    case SIZE_LANES16:
    case SIZE_LANES32: return max_u32(whole / lane_bytes(type) << (size - SIZE_LANES8), 16);
    default: return 16;
    }
}

static inline bool x86_is_high_register(PhysReg reg) { return reg >= XMM16 && reg < K0; }

static inline bool x86_needs_evex(const MachineInst *inst) {
    if (!x86_is_vector_opcode(inst->opcode)) return false;
    bool is_needed = x86_is_zmm(inst->type) || x86_code(inst->opcode, inst->type) & CODE_EVEX_ONLY ||
                     inst->flags & (X86_INST_MASKING | X86_INST_ROUNDS) || inst->place.mode == ADDRESS_BROADCAST;
    for (uint32_t i = 0; i < inst->operand_count; i++) is_needed |= x86_is_high_register(inst->operands[i].reg);
    return is_needed;
}

// With VEX, a scalar operation that MERGES names the register of its other lanes. The source is best, as the
// instruction waits for that anyway. Failing that, `condition` may give the number of an idle register.
static inline PhysReg x86_merged_register(const MachineInst *inst) {
    if (!(x86_row(inst->opcode)->traits & MERGES) || is_vector(inst->type)) return NO_REG;
    const bool has_vector_source = inst->place.kind == PLACE_NONE && reg_bank(inst->operands[1].reg) == BANK_VECTOR;
    const bool names_idle = inst->condition && !(inst->flags & X86_INST_ROUNDS);
    return !has_vector_source && names_idle ? VECTOR_REG(inst->condition) : inst->operands[has_vector_source].reg;
}
