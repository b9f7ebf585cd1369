// Turns a row of the AArch64 table and a rule's args into a machine instruction, with the constraints of its form.
#include "target/aarch64/emit.h"
#include "target/aarch64/aarch64.h"

MachineInst *aarch64_append(Selector *s, uint32_t opcode, Type type, const Operand *operands, uint32_t count) {
    MachineInst *inst = select_append(s, opcode, type, count);
    for (uint32_t i = 0; i < count; i++) inst->operands[i] = operands[i];
    inst->flags = aarch64_row(opcode)->flags;
    inst->latency = aarch64_row(opcode)->latency;
    return inst;
}

Arg aarch64_emit_source(Selector *s, uint32_t opcode, Type type, uint64_t imm, Place place) {
    const RegClassId reg_class = aarch64_class_of(type);
    const Operand def = def_operand(machine_new_vreg(s->mf, reg_class, type), reg_class);
    MachineInst *inst = aarch64_append(s, opcode, type, &def, 1);
    inst->flags |= INST_REPEATABLE;
    inst->imm = (int64_t)imm;
    inst->place = place;
    return arg_reg(def.vreg);
}

static RegClassId class_of_field(const MachineInst *inst, Field field) {
    if (field.kind <= FIELD_EXTENDED) return A64_CLASS_GENERAL;
    const bool is_limited = field.kind == FIELD_MULTIPLIER && field_lane_bits(inst, field) == 16;
    return is_limited ? A64_CLASS_LOW_VECTOR : A64_CLASS_VECTOR;
}

static Type result_type(Type type, Field field) {
    if (field.kind <= FIELD_EXTENDED)
        return field.kind == FIELD_X || (field.kind == FIELD_GENERAL && lane_bits(type) == 64) ? TYPE_I64 : TYPE_I32;
    // An instruction with a scalar result clears the rest of the register, and moves out of it count on that.
    return field.kind == FIELD_SCALAR && is_vector(type) ? VECTOR_TYPE(TYPE_I64, 1) : type;
}

// In the forms that add an immediate or an extended register, register 31 is the stack pointer instead.
static bool takes_zero_register(uint32_t opcode) {
    const uint32_t form = aarch64_row(opcode)->form;
    return form != FORM_ADDEND && form != FORM_ADDEND_TEST && form != FORM_EXTENDED && form != FORM_EXTENDED_TEST;
}

static inline Operand use_of(Selector *s, uint32_t opcode, RegClassId reg_class, Arg arg, uint32_t flags) {
    if (arg.kind == ARG_IMM || (reg_class == A64_CLASS_GENERAL && arg.kind == ARG_VALUE && !flags &&
                                is_const_equal(s->fn, (Ref)arg.value, 0) && takes_zero_register(opcode)))
        return register_operand(A64_ZR);
    return flagged_operand(use_operand(select_register(s, arg), reg_class), flags);
}

// Returns the end of the operands.
static Operand *add_address(Selector *s, MachineInst *inst, Arg arg, Operand *next) {
    const Address address = aarch64_address(s, arg, inst->opcode, inst->type);
    inst->place = address.place;
    const Node *root = node_at(s->fn, s->root);
    if (op_has((Op)root->op, READS | EFFECT) && root->aux & ACCESS_VOLATILE) inst->condition = VOLATILE_ACCESS;
    if (address.base) *next++ = use_operand(address.base, A64_CLASS_GENERAL);
    if (address.index) *next++ = use_operand(address.index, A64_CLASS_GENERAL);
    return next;
}

static void add_number(MachineInst *inst, uint32_t kind, int64_t number) {
    if (kind == FIELD_LABEL)
        inst->place = (Place){.kind = PLACE_BLOCK, .id = (uint32_t)number};
    else if (kind == FIELD_SOURCE_LANE || kind >= FIELD_WIDTH)
        inst->condition = (uint8_t)number;
    else
        inst->imm = number;
}

// `modifier` and `amount` are those of a shifted or extended operand.
static Arg emit_row(Selector *s, uint32_t opcode, Type type, const Arg *args, uint8_t modifier, uint8_t amount) {
    enum { MAX_OPERANDS = 10 };
    const Instruction *row = aarch64_row(opcode);
    const Form *form = &aarch64_forms[row->form];
    MachineInst draft = {.imm = amount, .type = type, .opcode = (uint16_t)opcode, .condition = modifier};
    Operand operands[MAX_OPERANDS], *next = operands;
    const Field *result = form->results == NO_RESULT ? NULL : &form->fields[form->results == LAST_RESULT];
    if (result) {
        const RegClassId reg_class = result->kind <= FIELD_EXTENDED ? A64_CLASS_GENERAL : A64_CLASS_VECTOR;
        *next++ = def_operand(machine_new_vreg(s->mf, reg_class, result_type(type, *result)), reg_class);
        for (uint32_t i = 1; i < row->registers && i < field_register_count(opcode, result->kind); i++)
            *next++ =
                flagged_operand(def_operand(machine_new_vreg(s->mf, reg_class, type), reg_class), OPERAND_FOLLOWS);
    }
    for (const Field *field = form->fields + (form->results == RESULT); field->kind != FIELD_END; field++) {
        const uint32_t kind = field->kind;
        if (kind < FIELD_ADDRESS && (field != result || has_tied_result(opcode))) {
            const RegClassId reg_class = class_of_field(&draft, *field);
            const uint32_t flags = field == result ? OPERAND_TIED : 0;
            *next++ = use_of(s, opcode, reg_class, *args++, flags);
            for (uint32_t i = 1; i < row->registers && i < field_register_count(opcode, kind); i++)
                *next++ = use_of(s, opcode, reg_class, *args++, flags | OPERAND_FOLLOWS);
        }
        if (kind < FIELD_LANE || kind >= FIELD_FLAGS) continue;
        if (kind >= FIELD_ADDRESS && kind <= FIELD_BASE)
            next = add_address(s, &draft, *args++, next);
        else
            add_number(&draft, kind, args++->value);
    }
    MachineInst *inst = aarch64_append(s, opcode, type, operands, (uint32_t)(next - operands));
    inst->imm = draft.imm;
    inst->condition = draft.condition;
    inst->place = draft.place;
    if (row->registers && draft.place.offset) inst->flags |= INST_EXPANDS; // a list's access has no room for it
    return result ? arg_reg(operands[0].vreg) : arg_done();
}

static Arg emit_folded(Selector *s, uint32_t opcode, Type type, const Arg *args, uint32_t count,
                       void (*fold)(Selector *s, Draft *draft)) {
    Draft draft;
    draft.opcode = opcode;
    draft.type = type;
    draft.count = count;
    draft.modifier = draft.amount = 0;
    for (uint32_t i = 0; i < count; i++) draft.args[i] = args[i];
    fold(s, &draft);
    return emit_row(s, draft.opcode, draft.type, draft.args, draft.modifier, draft.amount);
}

Arg aarch64_emit(Selector *s, uint32_t opcode, Type type, const Arg *args, uint32_t count) {
    const Instruction *row = aarch64_row(opcode);
    if (row->form >= FORM_SHIFTED && row->form <= FORM_SHIFTED_TEST)
        return emit_folded(s, opcode, type, args, count, aarch64_fold_operand);
    if (row->variants == WITH_LANE || (row->form >= FORM_LONG && row->form <= FORM_WIDE))
        return emit_folded(s, opcode, type, args, count, aarch64_fold_lanes);
    if (opcode == A64_BSL) s->mf->target_notes |= NOTE_HAS_BIT_SELECT;
    return emit_row(s, opcode, type, args, 0, 0);
}
