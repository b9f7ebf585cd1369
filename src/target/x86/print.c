// Writes instructions in AT&T syntax.
#include <inttypes.h>

#include "target/x86/arch.h"
#include "target/x86/instructions_operands.h"

void x86_print_general(Text *text, uint32_t number, uint32_t bytes) {
    static const char names[4][8][4] = {
        {"al", "cl", "dl", "bl", "spl", "bpl", "sil", "dil"},
        {"ax", "cx", "dx", "bx", "sp", "bp", "si", "di"},
        {"eax", "ecx", "edx", "ebx", "esp", "ebp", "esi", "edi"},
        {"rax", "rcx", "rdx", "rbx", "rsp", "rbp", "rsi", "rdi"},
    };
    static const char suffixes[4][2] = {"b", "w", "d", ""};
    if (number < 8)
        text_format(text, "%s", names[floor_log2(bytes)][number]);
    else
        text_format(text, "r%u%s", number, suffixes[floor_log2(bytes)]);
}

static void print_general(Text *text, uint32_t number, uint32_t bytes) {
    text_add_char(text, '%');
    x86_print_general(text, number, bytes);
}

static void print_register(Text *text, PhysReg reg, Type type, uint32_t size) {
    if (reg_bank(reg) == BANK_INTEGER) {
        print_general(text, reg, x86_size_is_general(size) ? x86_register_bytes(type, size) : 8);
        return;
    }
    if (reg >= K0)
        text_format(text, "%%k%d", reg - K0);
    else
        text_format(text, "%%%cmm%u", "xyz"[x86_slot_vector_bytes(type, size) / 32], reg_number(reg));
}

static void print_address(Printer *p, const MachineInst *inst, const X86Operands *operands, const X86Slot *slot) {
    static const char *const modifiers[] = {[ADDRESS_GOT] = "@GOTPCREL",
                                            [ADDRESS_TLS_INDEX] = "@tlsgd",
                                            [ADDRESS_TLS_GOT] = "@gottpoff",
                                            [ADDRESS_TLS_OFFSET] = "@tpoff"};
    const Place place = inst->place;
    const bool has_registers = operands->base != NO_REG || operands->index != NO_REG;
    if (place.mode == ADDRESS_THREAD) text_add(p->text, "%fs:");
    if (place.kind != PLACE_REGISTER) {
        p->label(p, place);
        if (modifiers[place.mode]) text_add(p->text, modifiers[place.mode]);
        if (place.offset) text_format(p->text, "%+d", place.offset);
        if (!has_registers) text_add(p->text, "(%rip)");
    } else if (place.offset || !has_registers) {
        text_format(p->text, "%d", place.offset);
    }
    if (!has_registers) return;
    text_add_char(p->text, '(');
    if (operands->base != NO_REG) print_general(p->text, operands->base, place.mode == ADDRESS_SHORT ? 4 : 8);
    if (operands->index != NO_REG) {
        text_add_char(p->text, ',');
        print_register(p->text, operands->index, inst->type, slot->field == FIELD_INDICES ? slot->size : SIZE_R64);
        if (place.scale) text_format(p->text, ",%d", 1 << place.scale);
    }
    text_add_char(p->text, ')');
}

static void print_mnemonic(Text *text, const MachineInst *inst, const X86Operands *operands, bool uses_vex) {
    static const char conditions[][3] = {"o", "no", "b", "ae", "e", "ne", "be", "a",
                                         "s", "ns", "p", "np", "l", "ge", "le", "g"};
    const X86Row *row = x86_row(inst->opcode);
    const bool is_vector_row = x86_is_vector_opcode(inst->opcode);
    text_add(text, inst->place.mode == ADDRESS_LOCKED ? "\tlock " : row->traits & SPELLS_VEX ? "\t{vex} " : "\t");
    if (uses_vex && is_vector_row) text_add_char(text, 'v');
    text_add(text, x86_mnemonic(x86_needs_evex(inst) ? x86_evex_opcode(inst->opcode) : inst->opcode, inst->type));
    for (const X86Slot *slot = row->form.slots; slot->field != FIELD_NONE; slot++)
        if (slot->field == FIELD_CONDITION) text_add(text, conditions[inst->condition]);
    if (!is_vector_row && !(row->traits & (NO_SUFFIX | NO_SIZE)))
        text_add_char(text, "bwlq"[floor_log2(lane_bytes(inst->type))]);
    const bool shows_width = !operands->has_memory || inst->place.mode == ADDRESS_BROADCAST || x86_is_zmm(inst->type);
    if (row->traits & WIDTH_SUFFIX && uses_vex && !shows_width && is_vector(inst->type))
        text_add_char(text, x86_is_wide(inst->type) ? 'y' : 'x');
}

static bool is_written(const X86Slot *slot, bool uses_vex) {
    if (slot->field == FIELD_VVVV) return uses_vex;
    return slot->field != FIELD_TIED && slot->field != FIELD_FIXED && slot->field != FIELD_CONDITION &&
           slot->field != FIELD_AAA;
}

static void print_label(Printer *p, const MachineInst *inst) {
    p->label(p, inst->place);
    if (inst->place.kind == PLACE_SYMBOL && !symbol_binds_locally(symbol_at(p->mf->fn->module, inst->place.id)))
        text_add(p->text, "@PLT");
}

static void print_slot(Printer *p, const MachineInst *inst, const X86Operands *operands, uint32_t index) {
    const X86Row *row = x86_row(inst->opcode);
    const X86Slot *slot = &row->form.slots[index];
    if (row->traits & INDIRECT) text_add_char(p->text, '*');
    if (slot->field == FIELD_LABEL)
        print_label(p, inst);
    else if (slot->field == FIELD_DISTANCE)
        text_format(p->text, ".%+" PRId64, inst->imm + 2);
    else if (x86_slot_is_number(slot))
        text_format(p->text, "%s%" PRId64, inst->opcode == X86_PREFIX_BYTE ? "" : "$", inst->imm);
    else if (operands->regs[index] == NO_REG)
        print_address(p, inst, operands, slot);
    else
        print_register(p->text, operands->regs[index], inst->type, slot->size);
    if (inst->place.mode == ADDRESS_BROADCAST && slot->field == FIELD_RM)
        text_format(p->text, "{1to%u}",
                    x86_memory_bytes(inst->opcode, inst->type, (X86Size)slot->size) /
                        x86_broadcast_bytes(x86_evex_code(inst->opcode, inst->type)));
}

// Lists the slots that assembly names, in Intel's order, and returns their number.
static uint32_t written_slots(const X86Row *row, bool uses_vex, uint32_t *order) {
    uint32_t count = 0;
    for (uint32_t i = 0; row->form.slots[i].field != FIELD_NONE; i++) {
        if (is_written(&row->form.slots[i], uses_vex)) order[count++] = i;
        if (row->form.slots[i].field == FIELD_SELF) {
            order[count++] = i;
            if (uses_vex) order[count++] = i;
        }
        if (row->form.slots[i].field == FIELD_INDICES &&
            row->form.vvvv_slot != X86_NO_SLOT) { // a gather's mask comes after its memory
            order[2] = order[1];
            order[1] = i;
        }
    }
    return count;
}

void x86_print(Printer *p, const MachineInst *inst) {
    if (inst->opcode == MI_JUMP) {
        text_add(p->text, "\tjmp\t");
        p->label(p, inst->place);
        text_add_char(p->text, '\n');
        return;
    }
    const bool uses_vex = x86_uses_vex(p->mf->target, inst->opcode);
    const X86Operands operands = x86_operands(inst);
    const PhysReg merged = uses_vex ? x86_merged_register(inst) : NO_REG;
    print_mnemonic(p->text, inst, &operands, uses_vex);
    uint32_t order[X86_MAX_SLOTS] = {0};
    const uint32_t count = written_slots(x86_row(inst->opcode), uses_vex, order);
    if (inst->opcode == X86_XADD) { // its memory is the destination
        order[0] = order[1];
        order[1] = 0;
    }
    // Rounding stands before the last vector register, in Intel's order.
    static const char roundings[][4] = {"rn-", "rd-", "ru-", "rz-", ""};
    uint32_t rounding_place = UINT32_MAX;
    for (uint32_t i = 0; i < count && inst->flags & X86_INST_ROUNDS; i++)
        if (!x86_size_is_general(x86_row(inst->opcode)->form.slots[order[i]].size)) rounding_place = i;
    for (uint32_t i = count; i-- > 0;) {
        text_add(p->text, i + 1 == count ? "\t" : ", ");
        if (i == rounding_place) text_format(p->text, "{%ssae}, ", roundings[inst->condition]);
        if (i == 0 && merged != NO_REG) text_format(p->text, "%%xmm%u, ", reg_number(merged));
        print_slot(p, inst, &operands, order[i]);
    }
    if (operands.mask != NO_REG)
        text_format(p->text, " {%%k%d}%s", operands.mask - K0,
                    (inst->flags & X86_INST_MASKING) == X86_INST_ZEROING ? " {z}" : "");
    text_add_char(p->text, '\n');
}
