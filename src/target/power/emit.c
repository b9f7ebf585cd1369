// Turns a row of the table into a machine instruction with its register constraints, and chooses address modes.
#include "target/power/emit.h"

enum { MAX_OPERANDS = 5 };

static RegClassId field_class(uint32_t field) {
    if (field >= PPC_XT) return POWER_VSR;
    if (field >= PPC_VT) return POWER_VR;
    return field >= PPC_FT ? POWER_FPR : POWER_GPR;
}

static Operand use_of(Selector *s, Arg arg, RegClassId reg_class) {
    if (arg.kind == ARG_IMM) return fixed_operand(use_operand(NO_VREG, reg_class), INTEGER_REG(arg.value));
    return use_operand(select_register(s, arg), reg_class);
}

bool power_is_near_toc(const Target *target, const Symbol *symbol) {
    return target_reaches_directly(target, symbol) && (symbol->is_defined || symbol->visibility != VISIBILITY_DEFAULT);
}

// In a loop a symbol's address is better held in a register, since reaching it from the TOC takes an instruction.
static bool can_address(const Selector *s, Place place) {
    if (place.kind != PLACE_SYMBOL) return place.kind != PLACE_NONE;
    return select_loop_depth(s) == 0 && power_is_near_toc(s->target, symbol_at(s->fn->module, place.id));
}

static bool displacement_fits(PowerField field, int32_t offset) {
    if (field == PPC_AT_X) return offset == 0;
    return fits_signed(offset, 16) && (field == PPC_AT_D || offset % (field == PPC_AT_DS ? 4 : 16) == 0);
}

// Fills in the place and returns how many registers it takes. `finish` deals with any place that has none yet.
static uint32_t choose_address(Selector *s, PowerField field, Arg address, Place *place, Operand *registers) {
    *place = (Place){.kind = PLACE_REGISTER};
    if (address.kind != ARG_VALUE) {
        registers[0] = use_of(s, address, POWER_GPR);
        return 1;
    }
    AddressParts parts = select_address(s, (Ref)address.value, 1);
    if (parts.index && (parts.offset || !parts.base)) {
        const AddressParts plain = select_address(s, (Ref)address.value, 0);
        const bool is_buried = parts.base && plain.offset != parts.offset && displacement_fits(field, parts.offset);
        if (is_buried && select_can_fold(s, (Ref)address.value) && select_loop_depth(s) == 0) {
            registers[0] =
                use_of(s, EMIT(s, PPC_ADD, TYPE_I64, arg_value(parts.base), arg_value(parts.index)), POWER_GPR);
            place->offset = parts.offset;
            return 1;
        }
        parts = plain;
    }
    if (!parts.base) parts = (AddressParts){.base = (Ref)address.value};
    const Place base = select_place(s, parts.base);
    if (!parts.index && can_address(s, base) && fits_signed((int64_t)base.offset + parts.offset, 30)) {
        *place = base;
        place->offset += parts.offset;
        return 0;
    }
    if (!displacement_fits(field, parts.offset))
        parts.index = build_const(s->constants, TYPE_I64, (uint64_t)(int64_t)parts.offset);
    registers[0] = use_of(s, arg_value(parts.base), POWER_GPR);
    if (!parts.index) {
        place->offset = parts.offset;
        return 1;
    }
    place->has_index = true;
    registers[1] = use_of(s, arg_value(parts.index), POWER_GPR);
    return 2;
}

Arg power_emit(Selector *s, uint32_t opcode, Type type, const Arg *args, uint32_t count) {
    const PowerRow *row = power_row(opcode);
    const PowerForm *form = &power_forms[row->form];
    const uint8_t *field = form->fields;
    const Arg *end = args + count;
    Operand operands[MAX_OPERANDS];
    uint32_t operand_count = 0, number_shift = 0;
    uint64_t numbers = 0;
    Place place = {0};
    if (form->has_result) {
        RegClassId reg_class = field_class(*field++);
        if (reg_class == POWER_VSR && is_float(type) && !is_vector(type)) reg_class = POWER_FPR;
        operands[operand_count++] = power_new_def(s, reg_class);
        if (row->traits & TIED)
            operands[operand_count++] = flagged_operand(use_of(s, *args++, reg_class), OPERAND_TIED);
    }
    for (; *field && args < end; field++) {
        if (power_field_is_register(*field)) {
            operands[operand_count++] = use_of(s, *args++, field_class(*field));
        } else if (power_field_is_address(*field)) {
            operand_count += choose_address(s, (PowerField)*field, *args++, &place, &operands[operand_count]);
            if (place.has_index && row->traits & PAIRED) opcode++;
        } else if (*field != PPC_CR_FIELD) {
            numbers |= (uint64_t)args++->value << number_shift;
            number_shift += 8;
        }
    }
    MachineInst *inst = select_append(s, opcode, type, operand_count);
    memcpy(inst->operands, operands, operand_count * sizeof *operands);
    inst->imm = (int64_t)numbers;
    inst->place = place;
    inst->flags = row->flags;
    inst->latency = row->latency;
    return form->has_result ? arg_reg(operands[0].vreg) : arg_done();
}

Arg power_emit_repeatable(Selector *s, uint32_t opcode, Type type, RegClassId reg_class, Place place, int64_t imm) {
    const Operand result = power_new_def(s, reg_class);
    MachineInst *inst = select_append(s, opcode, type, 1);
    inst->operands[0] = result;
    inst->place = place;
    inst->imm = imm;
    inst->flags = INST_REPEATABLE;
    inst->latency = power_is_in_table(opcode) ? power_row(opcode)->latency : 4;
    return arg_reg(result.vreg);
}

Arg power_emit_copy(Selector *s, Arg value, RegClassId to) {
    const Operand source = use_of(s, value, to == POWER_GPR ? POWER_GPR : POWER_VSR), result = power_new_def(s, to);
    MachineInst *inst = select_append(s, MI_COPY, power_register_type(to), 2);
    inst->operands[0] = result;
    inst->operands[1] = source;
    return arg_reg(result.vreg);
}
