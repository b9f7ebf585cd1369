// Writes ARMv7 instructions as unified assembly text, from their rows and forms.
#include "target/armv7/arch.h"

#include <inttypes.h>

static const char *core_name(uint32_t number) {
    static const char names[][4] = {"r0", "r1", "r2",  "r3",  "r4",  "r5", "r6", "r7",
                                    "r8", "r9", "r10", "r11", "r12", "sp", "lr", "pc"};
    return names[number];
}

static const char *operand_name(const MachineInst *inst, uint32_t index) {
    return core_name(reg_number(inst->operands[index].reg));
}

// The condition goes before any suffix or fixed operands that the row's mnemonic has.
static void print_mnemonic(Text *text, const MachineInst *inst, const ArmRow *row, const ArmForm *form) {
    static const char conditions[][3] = {"",   "",   "gt", "le", "ge", "lt", "hi", "ls",
                                         "vs", "vc", "mi", "pl", "hs", "lo", "eq", "ne"};
    static const char suffixes[][2] = {
        [SUFFIX_F] = "f", [SUFFIX_I] = "i", [SUFFIX_S] = "s", [SUFFIX_U] = "u", [SUFFIX_P] = "p"};
    const int stem = (int)strcspn(row->mnemonic, ".\t");
    text_format(text, "\t%.*s%s%s", stem, row->mnemonic, conditions[inst->condition], row->mnemonic + stem);
    const uint32_t bits = armv7_element_bytes(form, inst->type) * (form->widths == WIDTHS_NARROWS ? 16 : 8);
    if (row->suffix != SUFFIX_NONE) text_format(text, ".%s%u", suffixes[row->suffix], bits);
}

static void print_register(Text *text, const MachineInst *inst, ArmShape shape, PhysReg reg) {
    if (shape == SHAPE_CORE)
        text_add(text, core_name(reg_number(reg)));
    else if (shape == SHAPE_LANE)
        text_format(text, "d%u[%u]", armv7_lane_register(inst, reg), armv7_lane_within(inst));
    else if (armv7_is_single(shape, inst->type))
        text_format(text, "s%u", armv7_single_number(reg));
    else if (armv7_takes_quad(shape, inst->type))
        text_format(text, "q%u", reg_number(reg) / 2);
    else
        text_format(text, "d%u", reg_number(reg));
}

// Prints the D registers of the operand and of those that follow it, in braces.
static void print_list(Text *text, const MachineInst *inst, const ArmForm *form, uint32_t first) {
    const ArmShape shape = form->operands[first].shape;
    if (shape == SHAPE_LANE) {
        text_add_char(text, '{');
        print_register(text, inst, shape, inst->operands[first].reg);
    } else {
        uint32_t count = 0;
        for (uint32_t i = first; i == first || form->operands[i].flags & OPERAND_FOLLOWS; i++)
            count += armv7_takes_quad(form->operands[i].shape, inst->type) ? 2 : 1;
        const uint32_t step = inst->place.mode & ARM_ADDRESS_SPACED ? 2 : 1;
        for (uint32_t i = 0; i < count; i++)
            text_format(text, "%sd%u%s", i ? ", " : "{", reg_number(inst->operands[first].reg) + i * step,
                        form->extra == EXTRA_ALL_LANES ? "[]" : "");
    }
    text_add_char(text, '}');
}

static void print_flexible(Text *text, const MachineInst *inst, uint32_t first) {
    static const char shifts[][4] = {"lsl", "lsr", "asr", "ror"};
    const uint32_t bits = (uint32_t)inst->imm;
    if (bits & ARM_FLEXIBLE_CONSTANT) {
        text_format(text, "#%u", armv7_flexible_value(bits));
        return;
    }
    text_add(text, operand_name(inst, first));
    if (bits & ARM_FLEXIBLE_BY_REGISTER)
        text_format(text, ", %s %s", shifts[bits >> 5 & 3], operand_name(inst, first + 1));
    else if (bits)
        text_format(text, ", %s #%u", shifts[bits >> 5 & 3], bits >> 7);
}

static void print_address(Text *text, const MachineInst *inst, ArmExtra extra) {
    const Place place = inst->place;
    const bool advances = place.mode & ARM_ADDRESS_ADVANCES;
    text_format(text, "[%s%s", core_name(armv7_base_of(inst)), advances ? "]" : "");
    if (place.has_index)
        text_format(text, ", %s", operand_name(inst, inst->operand_count - 1U));
    else if (extra >= EXTRA_STRUCTURES)
        text_add(text, advances ? "!" : "");
    else if (place.offset)
        text_format(text, ", #%d", place.offset);
    if (place.has_index && place.scale) text_format(text, ", lsl #%u", place.scale);
    if (!advances) text_add_char(text, ']');
}

// Every such constant is a whole number of 128ths.
static void print_float(Text *text, uint32_t byte) {
    const uint32_t value = (uint32_t)(neon_float_value(byte & 0x7F) * 128);
    uint32_t fraction = value % 128 * 78125;
    int digits = 7;
    for (; digits > 1 && fraction % 10 == 0; digits--) fraction /= 10;
    text_format(text, "#%s%u.%0*u", byte & 0x80 ? "-" : "", value / 128, digits, fraction);
}

static void print_core_list(Text *text, uint64_t registers) {
    for (const char *separator = "{"; registers; registers &= registers - 1, separator = ", ")
        text_format(text, "%s%s", separator, core_name(trailing_zeros(registers)));
    text_add_char(text, '}');
}

static void print_literal(Printer *p, const MachineInst *inst) {
    static const char *const references[] = {[ARM_REFERENCE_DIRECT] = "-.",
                                             [ARM_REFERENCE_GOT] = "(GOT_PREL)",
                                             [ARM_REFERENCE_TLS_DYNAMIC] = "(TLSGD)",
                                             [ARM_REFERENCE_TLS_INITIAL] = "(GOTTPOFF)",
                                             [ARM_REFERENCE_TLS_LOCAL] = "(TPOFF)"};
    if (inst->place.kind == PLACE_NONE) {
        text_format(p->text, "\t.word\t0x%08x\n", (uint32_t)inst->imm);
        return;
    }
    text_add(p->text, "\t.word\t");
    p->label(p, inst->place);
    text_format(p->text, "%s%+d\n", references[inst->place.mode], inst->place.offset);
}

static void print_extra(Printer *p, const MachineInst *inst, const ArmForm *form, const char *separator) {
    Text *text = p->text;
    const uint32_t imm = (uint32_t)inst->imm, bytes = armv7_element_bytes(form, inst->type);
    switch ((ArmExtra)form->extra) {
    case EXTRA_NOTHING:
    case EXTRA_NO_COUNT:
    case EXTRA_SPLAT_SIZE:
    case EXTRA_SPLAT_LANE:
    case EXTRA_FACTOR_LANE:
    case EXTRA_CORE_LANE:
    case EXTRA_TABLE:
    case EXTRA_SATURATION: return;
    case EXTRA_ROTATION:
        if (imm) text_format(text, ", ror #%u", imm);
        return;
    default: text_add(text, separator);
    }
    switch ((ArmExtra)form->extra) {
    case EXTRA_FLEXIBLE: print_flexible(text, inst, armv7_operand_count(form)); break;
    case EXTRA_FIELD_WIDTH:
    case EXTRA_FIELD_END: text_format(text, "#%u, #%u", imm & 0xFF, imm >> 8); break;
    case EXTRA_DESTINATION:
        if (inst->place.kind == PLACE_NONE)
            text_format(text, ".%+d", (int32_t)inst->imm);
        else
            p->label(p, inst->place);
        if (inst->place.offset) text_format(text, "%+d", inst->place.offset);
        break;
    case EXTRA_CORE_REGISTERS: print_core_list(text, imm); break;
    case EXTRA_VECTOR_REGISTERS:
        text_format(text, imm >> 8 > 1 ? "{d%u-d%u}" : "{d%u}", imm & 0xFF, (imm & 0xFF) + (imm >> 8) - 1);
        break;
    case EXTRA_ZERO: text_add(text, "#0"); break;
    case EXTRA_THREAD_REGISTER: text_format(text, "c13, c0, %u", imm); break;
    case EXTRA_CYCLE_COUNTER: text_add(text, "c9, c13, 0"); break;
    case EXTRA_FPSCR: text_add(text, "fpscr"); break;
    case EXTRA_WIDTH: text_format(text, "#%u", bytes * 8); break;
    case EXTRA_FLOAT_CONSTANT: print_float(text, imm); break;
    case EXTRA_VECTOR_CONSTANT:
        if (inst->opcode == ARM_VMOV_F_IMM)
            print_float(text, imm);
        else
            text_format(text, "#0x%" PRIx64, neon_immediate_value(imm));
        break;
    default:
        if (form->extra >= EXTRA_WORD_ADDRESS)
            print_address(text, inst, form->extra);
        else
            text_format(text, "#%u", imm);
    }
}

void armv7_print(Printer *p, const MachineInst *inst) {
    if (inst->opcode == ARM_WORD) {
        print_literal(p, inst);
        return;
    }
    const ArmRow *row = armv7_row(inst->opcode == MI_JUMP ? ARM_B : inst->opcode);
    const ArmForm *form = &armv7_forms[row->form];
    print_mnemonic(p->text, inst, row, form);
    const char *separator = inst->opcode == ARM_READ_THREAD || inst->opcode == ARM_READ_CYCLES ? "\tp15, 0, " : "\t";
    for (uint32_t i = 0; form->operands[i].shape != SHAPE_NONE; i++) {
        const ArmOperand operand = form->operands[i];
        if (operand.field == FIELD_NONE && (operand.shape != SHAPE_CORE || operand.flags & OPERAND_TIED)) continue;
        text_add(p->text, separator);
        separator = ", ";
        if (form->extra == EXTRA_SATURATION && i == 1) text_format(p->text, "#%u, ", (uint32_t)inst->imm);
        if (form->extra >= EXTRA_STRUCTURES || (form->extra == EXTRA_TABLE && operand.field == FIELD_VN))
            print_list(p->text, inst, form, i);
        else
            print_register(p->text, inst, operand.shape, inst->operands[i].reg);
    }
    print_extra(p, inst, form, separator);
    text_add_char(p->text, '\n');
}
