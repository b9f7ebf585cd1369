// After allocation: turns calls, pseudo-instructions and addresses that are out of reach into the table's instructions.
#include "target/power/frame.h"

MachineInst *power_put(Assembler code, uint32_t opcode, Type type, int64_t imm, PhysReg first, PhysReg second,
                       PhysReg third) {
    const PhysReg registers[] = {first, second, third};
    uint32_t count = 0;
    while (count < COUNT_OF(registers) && registers[count] != NO_REG) count++;
    MachineInst *inst = machine_append(code.mf, code.out, opcode, type, count);
    for (uint32_t i = 0; i < count; i++) inst->operands[i] = register_operand(registers[i]);
    inst->imm = imm;
    return inst;
}

static void put_at(Assembler code, uint32_t opcode, Type type, PhysReg reg, Place place, PhysReg base, PhysReg index) {
    MachineInst *inst = reg == NO_REG ? power_put(code, opcode, type, 0, base, index, NO_REG)
                                      : power_put(code, opcode, type, 0, reg, base, index);
    inst->place = place;
    inst->place.has_base = true;
    inst->place.has_index = index != NO_REG;
}

static int64_t displacement_step(PowerField field) {
    if (field == PPC_AT_DQ) return 16;
    return field == PPC_AT_DS ? 4 : 1;
}

void power_put_access(Assembler code, uint32_t opcode, Type type, PhysReg reg, PhysReg base, int64_t offset) {
    const PowerField field = power_address_field(opcode);
    if (field == PPC_AT_X ? offset == 0 : fits_signed(offset, 16) && offset % displacement_step(field) == 0) {
        put_at(code, opcode, type, reg, (Place){.kind = PLACE_REGISTER, .offset = (int32_t)offset}, base, NO_REG);
        return;
    }
    power_put_integer(code, POWER_R0, offset);
    if (opcode == PPC_LA)
        power_put(code, PPC_ADD, type, 0, reg, base, POWER_R0);
    else
        put_at(code, opcode + (field != PPC_AT_X), type, reg, (Place){.kind = PLACE_REGISTER}, base, POWER_R0);
}

// The TOC pointer is only sure to be a multiple of 8, so no distance from it is sure to be one of 16.
static bool is_aligned_for(const MachineFunction *mf, Place place, PowerField field) {
    if (field == PPC_AT_X || field == PPC_AT_DQ) return false;
    if (place.kind != PLACE_SYMBOL || place.mode != PPC_FROM_TOC || field == PPC_AT_D) return true;
    const int64_t step = displacement_step(field);
    return symbol_at(mf->fn->module, place.id)->alignment >= step && place.offset % step == 0;
}

// An access to a symbol, a constant or a jump table: the offset's upper half, and then its lower.
static void put_far_access(Assembler code, uint32_t opcode, Type type, PhysReg reg, Place place) {
    const bool is_address = opcode == PPC_LA || place.mode != PPC_FROM_TOC;
    const PhysReg base = is_address ? reg : POWER_SCRATCH;
    put_at(code, PPC_ADDIS_AT, type, base, place, place.mode == PPC_FROM_THREAD ? POWER_THREAD : POWER_TOC, NO_REG);
    if (is_aligned_for(code.mf, place, power_address_field(opcode))) {
        put_at(code, opcode, type, reg, place, base, NO_REG);
        return;
    }
    put_at(code, PPC_LA, type, base, place, base, NO_REG);
    power_put_access(code, opcode, type, reg, base, 0);
}

bool power_shares_toc(const Symbol *callee) {
    return callee->is_defined && callee->linkage != LINKAGE_WEAK && !callee->comdat && !callee->is_ifunc &&
           symbol_binds_locally(callee);
}

static void put_call(Assembler code, const MachineInst *call) {
    if (call->place.kind == PLACE_SYMBOL) {
        power_put(code, call->opcode == MI_CALL ? PPC_BL : PPC_B, TYPE_I64, 0, NO_REG, NO_REG, NO_REG)->place =
            call->place;
        ARRAY_LAST(*code.out).flags = call->flags & INST_CALLS;
        // The linker turns this into a reload of r2 if the callee has another TOC.
        if (!power_shares_toc(symbol_at(code.mf->fn->module, call->place.id))) power_put_plain(code, PPC_NOP);
        return;
    }
    const PhysReg callee = call->operands[call->operand_count - 1].reg;
    const int64_t saved_toc = power_linkage_bytes(code.mf->target) - 8;
    power_put_access(code, PPC_STD, TYPE_I64, POWER_TOC, POWER_STACK, saved_toc);
    if (code.mf->target->layout.big_endian) {
        power_put_access(code, PPC_LD, TYPE_I64, POWER_SCRATCH, callee, 0);
        power_put_access(code, PPC_LD, TYPE_I64, POWER_TOC, callee, 8);
        power_put_access(code, PPC_LD, TYPE_I64, INTEGER_REG(11), callee, 16);
    } else {
        power_put_move(code, POWER_SCRATCH, callee);
    }
    power_put(code, PPC_MTCTR, TYPE_I64, 0, POWER_SCRATCH, NO_REG, NO_REG);
    power_put_plain(code, PPC_BCTRL);
    ARRAY_LAST(*code.out).flags = INST_CALLS;
    power_put_access(code, PPC_LD, TYPE_I64, POWER_TOC, POWER_STACK, saved_toc);
}

static void put_thread_local(Assembler code, const MachineInst *inst) {
    static const char resolver[] = "__tls_get_addr";
    put_far_access(code, PPC_LA, TYPE_I64, inst->operands[0].reg, inst->place);
    const SymbolId symbol = module_runtime_symbol(code.mf->fn->module, resolver);
    power_put(code, PPC_CALL_TLS, TYPE_I64, symbol, NO_REG, NO_REG, NO_REG)->place = inst->place;
    power_put_plain(code, PPC_NOP);
}

static void put_atomic_update(Assembler code, const MachineInst *inst) {
    const PhysReg old = inst->operands[0].reg, address = inst->operands[1].reg, operand = inst->operands[2].reg;
    power_put_access(code, PPC_LARX, inst->type, old, address, 0);
    if (inst->imm) power_put(code, (uint32_t)inst->imm, TYPE_I64, 0, POWER_R0, operand, old);
    power_put_access(code, PPC_STCX, inst->type, inst->imm ? POWER_R0 : operand, address, 0);
    power_put_skip(code, PPC_EQUAL | PPC_NOT, inst->imm ? -3 : -2);
}

static void put_atomic_swap_if(Assembler code, const MachineInst *inst) {
    const PhysReg old = inst->operands[0].reg, address = inst->operands[1].reg;
    power_put_access(code, PPC_LARX, inst->type, old, address, 0);
    power_put(code, PPC_CMP, inst->type == TYPE_I64 ? TYPE_I64 : TYPE_I32, 0, old, inst->operands[2].reg, NO_REG);
    power_put_skip(code, PPC_EQUAL | PPC_NOT, 3);
    power_put_access(code, PPC_STCX, inst->type, inst->operands[3].reg, address, 0);
    power_put_skip(code, PPC_EQUAL | PPC_NOT, -4);
}

static void put_atomic_pair(Assembler code, const MachineInst *inst) {
    const Operand *old = inst->operands, *expected = old + 3, *desired = old + 5;
    const PhysReg address = inst->operands[2].reg;
    power_put_access(code, PPC_LQARX, TYPE_I64, old[1].reg, address, 0);
    if (inst->operand_count == 3) return;
    for (int32_t i = 0; i < 2; i++) {
        power_put(code, PPC_CMP, TYPE_I64, 0, old[i].reg, expected[i].reg, NO_REG);
        power_put_skip(code, PPC_EQUAL | PPC_NOT, 5 - 2 * i);
    }
    power_put_access(code, PPC_STQCX, TYPE_I64, desired[1].reg, address, 0);
    power_put_skip(code, PPC_EQUAL | PPC_NOT, -6);
}

// The back chain moves with the stack pointer.
static void put_stack_restore(Assembler code, PhysReg saved) {
    power_put_access(code, PPC_LD, TYPE_I64, POWER_SCRATCH, POWER_STACK, 0);
    power_put_access(code, PPC_STD, TYPE_I64, POWER_SCRATCH, saved, 0);
    power_put_move(code, POWER_STACK, saved);
}

bool power_expand(Assembler code, const MachineInst *inst) {
    const PhysReg first = inst->operand_count ? inst->operands[0].reg : NO_REG;
    switch (inst->opcode) {
    case MI_COPY: power_put_move(code, first, inst->operands[1].reg); return false;
    case MI_RETURN: power_put_plain(code, PPC_BLR); return false;
    case MI_CALL:
    case MI_TAIL_CALL: put_call(code, inst); return true;
    case PPC_THREAD_LOCAL: put_thread_local(code, inst); return true;
    case PPC_CONSTANT: power_put_integer(code, first, inst->imm); return false;
    case PPC_REPEATED_CONSTANT: power_put_repeated_constant(code, first, (uint64_t)inst->imm); return false;
    case PPC_ATOMIC_UPDATE: put_atomic_update(code, inst); return false;
    case PPC_ATOMIC_SWAP_IF: put_atomic_swap_if(code, inst); return false;
    case PPC_ATOMIC_PAIR: put_atomic_pair(code, inst); return false;
    case PPC_STACK_RESTORE: put_stack_restore(code, first); return false;
    default: break;
    }
    if (inst->place.kind < PLACE_SYMBOL || !power_is_in_table(inst->opcode) || !power_address_field(inst->opcode)) {
        ARRAY_PUSH(code.mf->arena, *code.out, *inst);
        return false;
    }
    put_far_access(code, inst->opcode, inst->type, first, inst->place);
    return inst->place.mode != PPC_FROM_THREAD;
}
