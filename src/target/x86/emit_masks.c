// Adds a mask or a rounding to an instruction that has just been emitted.
#include "target/x86/emit.h"
#include "target/x86/instructions_operands.h"
#include "target/x86/select_logic.h"

static Arg add_operands(Selector *s, Arg result, uint32_t masking, const Operand *added, uint32_t added_count) {
    MachineInst *inst = &ARRAY_LAST(s->insts);
    const X86Form *form = &x86_row(inst->opcode)->form;
    assert(x86_has_evex_form(s->target, inst->opcode, inst->type) && !(inst->flags & X86_INST_MASKING));
    const uint32_t own = form->operand_slots - (inst->place.kind != PLACE_NONE ? form->memory_slots : 0U);
    Operand *operands = select_new_operands(s, inst->operand_count + added_count);
    memcpy(operands, inst->operands, own * sizeof *operands);
    memcpy(operands + own, added, added_count * sizeof *operands);
    memcpy(operands + own + added_count, inst->operands + own, (inst->operand_count - own) * sizeof *operands);
    inst->operands = operands;
    inst->operand_count = (uint16_t)(inst->operand_count + added_count);
    inst->flags = (uint16_t)((inst->flags & ~(uint32_t)(INST_REPEATABLE | INST_COMMUTES)) | masking);
    return result;
}

static Operand mask_operand(Selector *s, Arg mask) { return use_operand(select_register(s, mask), X86_CLASS_MASK); }

Arg x86_masked(Selector *s, Arg result, Arg mask, uint32_t masking) {
    const Operand added = mask_operand(s, mask);
    return add_operands(s, result, masking, &added, 1);
}

static bool is_zero_enough(const Function *fn, Ref others) {
    return op_of(fn, others) == OP_UNDEF || is_const_equal(fn, others, 0);
}

static bool overwrites_source(const MachineInst *inst) {
    return x86_has_field(&x86_row(inst->opcode)->form, FIELD_TIED);
}

Arg x86_masked_over(Selector *s, Arg result, Arg mask, Ref others) {
    if (is_zero_enough(s->fn, others)) return x86_masked(s, result, mask, X86_INST_ZEROING);
    if (overwrites_source(&ARRAY_LAST(s->insts))) return x86_masked(s, result, mask, X86_INST_MASKED);
    return x86_masked_keeping(s, result, mask, arg_value(others));
}

Arg x86_masked_keeping(Selector *s, Arg result, Arg mask, Arg others) {
    const Operand first = mask_operand(s, mask);
    const Operand kept = use_operand(select_register(s, others), X86_CLASS_VECTOR);
    return add_operands(s, result, X86_INST_KEEPING, (Operand[]){first, flagged_operand(kept, OPERAND_TIED)}, 2);
}

static Ref under_vector_bitcasts(const Function *fn, Ref ref) {
    while (op_of(fn, ref) == OP_BITCAST && is_vector(type_of(fn, arg_of(fn, ref, 0)))) ref = arg_of(fn, ref, 0);
    return ref;
}

static bool holds(const Selector *s, Operand operand, Ref value) {
    return operand.vreg & STAND_IN &&
           under_vector_bitcasts(s->fn, operand.vreg & ~STAND_IN) == under_vector_bitcasts(s->fn, value);
}

// Exchanges the first of three sources with another, if some form of the instruction then does the same.
static bool bring_to_front(MachineInst *inst, uint32_t source) {
    static const uint8_t fused_forms[][3] = {[1] = {2, 1, 0}, [2] = {0, 2, 1}}; // of 132, 213 and 231
    const uint32_t opcode = inst->opcode;
    if (opcode >= X86_FMADD132 && opcode <= X86_FMSUBADD231) {
        const uint32_t form = (opcode - X86_FMADD132) % 3;
        inst->opcode = (uint16_t)(opcode - form + fused_forms[source][form]);
    } else if (opcode == X86_PTERNLOG) {
        inst->imm = x86_table_with_front((uint32_t)inst->imm, source);
    } else if (source == 1 && (opcode == X86_VPERMT2 || opcode == X86_VPERMI2)) {
        inst->opcode = opcode == X86_VPERMT2 ? X86_VPERMI2 : X86_VPERMT2;
    } else {
        return false;
    }
    const Vreg first = inst->operands[1].vreg;
    inst->operands[1].vreg = inst->operands[1 + source].vreg;
    inst->operands[1 + source].vreg = first;
    return true;
}

static bool overwrite_value(const Selector *s, MachineInst *inst, Ref value) {
    const uint32_t sources = x86_row(inst->opcode)->form.operand_slots - 1U - (inst->place.kind != PLACE_NONE);
    for (uint32_t i = 0; i < sources; i++)
        if (holds(s, inst->operands[1 + i], value)) return i == 0 || bring_to_front(inst, i);
    return false;
}

// The bytes of the result that one bit of a mask governs.
static uint32_t masked_bytes(uint32_t opcode, Type type) {
    const X86Row *row = x86_row(x86_evex_opcode(opcode));
    const uint32_t size = row->form.slots[0].size;
    if (opcode == X86_PALIGNR) return 1;
    if (row->traits & BITWISE && opcode != X86_MOVU) return x86_broadcast_bytes(x86_evex_code(opcode, type));
    if (size >= SIZE_LANES8 && size <= SIZE_LANES32) return 1U << (size - SIZE_LANES8);
    return size == SIZE_HALF ? lane_bytes(type) / 2 : lane_bytes(type);
}

bool x86_prepare_for_mask(Selector *s, Type type, Ref others) {
    MachineInst *inst = &ARRAY_LAST(s->insts);
    const uint32_t opcode = inst->opcode;
    if (!x86_is_vector_opcode(opcode) || !is_vector(inst->type) || inst->flags & X86_INST_MASKING) return false;
    const X86Row *row = x86_row(x86_evex_opcode(opcode));
    Type own = inst->type;
    if (row->traits & BITWISE && inst->place.mode != ADDRESS_BROADCAST)
        own = vector_of_bytes(is_float(own) && lane_bits(type) >= 32 && opcode != X86_PTERNLOG ? as_float(type)
                                                                                               : as_integer(type),
                              x86_vector_bytes(own));
    // Under a mask, the rows that go lane by lane do something else.
    if (row->traits & (NO_MASK | XMM_ONLY | BY_LANE) || x86_has_field(&row->form, FIELD_SELF) ||
        opcode == X86_PBLENDM || !x86_has_evex_form(s->target, opcode, own) ||
        masked_bytes(opcode, own) != lane_bytes(type) ||
        x86_memory_bytes(opcode, own, (X86Size)row->form.slots[0].size) < type_bytes(type))
        return false;
    if (overwrites_source(inst) && !is_zero_enough(s->fn, others) && !overwrite_value(s, inst, others)) return false;
    inst->type = own;
    return true;
}

Arg x86_rounded(Selector *s, Arg result, X86Rounding rounding) {
    MachineInst *inst = &ARRAY_LAST(s->insts);
    assert(inst->place.kind == PLACE_NONE && (x86_is_zmm(inst->type) || !is_vector(inst->type)));
    inst->flags |= X86_INST_ROUNDS;
    inst->condition = (uint8_t)rounding;
    return result;
}
