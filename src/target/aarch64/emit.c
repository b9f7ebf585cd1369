// Turns a row of the AArch64 table and a rule's args into a machine instruction, with the constraints of its form.
#include "target/aarch64/emit.h"
#include "target/aarch64/aarch64.h"

enum { MAX_OPERANDS = 10 };

typedef struct {
    Selector *s;
    const Draft *draft;
    const Arg *next; // the first arg not yet taken
    Operand operands[MAX_OPERANDS];
    uint32_t count;
    MachineInst inst;
} Emitter;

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

static RegClassId class_of_field(const Emitter *e, Field field) {
    if (field.kind <= FIELD_EXTENDED) return A64_CLASS_GENERAL;
    const bool is_limited = field.kind == FIELD_MULTIPLIER && field_lane_bits(&e->inst, field) == 16;
    return is_limited ? A64_CLASS_LOW_VECTOR : A64_CLASS_VECTOR;
}

static Type result_type(const Emitter *e, Field field) {
    const Type type = e->draft->type;
    if (field.kind <= FIELD_EXTENDED)
        return field.kind == FIELD_X || (field.kind == FIELD_GENERAL && lane_bits(type) == 64) ? TYPE_I64 : TYPE_I32;
    // An instruction with a scalar result clears the rest of the register, and moves out of it count on that.
    return field.kind == FIELD_SCALAR && is_vector(type) ? VECTOR_TYPE(TYPE_I64, 1) : type;
}

static void add_results(Emitter *e, Field field, uint32_t count) {
    const RegClassId reg_class = class_of_field(e, field);
    for (uint32_t i = 0; i < count; i++) {
        const Operand def = def_operand(machine_new_vreg(e->s->mf, reg_class, result_type(e, field)), reg_class);
        e->operands[e->count++] = flagged_operand(def, i ? OPERAND_FOLLOWS : 0);
    }
}

// In the forms that add an immediate or an extended register, register 31 is the stack pointer instead.
static bool takes_zero_register(const Emitter *e) {
    const uint32_t form = aarch64_row(e->draft->opcode)->form;
    return form != FORM_ADDEND && form != FORM_ADDEND_TEST && form != FORM_EXTENDED && form != FORM_EXTENDED_TEST;
}

static void add_uses(Emitter *e, Field field, uint32_t count, uint32_t flags) {
    const RegClassId reg_class = class_of_field(e, field);
    for (uint32_t i = 0; i < count; i++, flags |= OPERAND_FOLLOWS) {
        const Arg arg = *e->next++;
        const bool is_zero =
            arg.kind == ARG_IMM || (reg_class == A64_CLASS_GENERAL && arg.kind == ARG_VALUE && !flags &&
                                    is_const_equal(e->s->fn, (Ref)arg.value, 0) && takes_zero_register(e));
        e->operands[e->count++] = is_zero ? register_operand(A64_ZR)
                                          : flagged_operand(use_operand(select_register(e->s, arg), reg_class), flags);
    }
}

static void add_address(Emitter *e) {
    const Address address = aarch64_address(e->s, *e->next++, e->draft->opcode, e->draft->type);
    e->inst.place = address.place;
    const Node *root = node_at(e->s->fn, e->s->root);
    if (op_has((Op)root->op, READS | EFFECT) && root->aux & ACCESS_VOLATILE) e->inst.condition = VOLATILE_ACCESS;
    if (address.base) e->operands[e->count++] = use_operand(address.base, A64_CLASS_GENERAL);
    if (address.index) e->operands[e->count++] = use_operand(address.index, A64_CLASS_GENERAL);
}

// Takes what a field holds besides its registers.
static void add_number(Emitter *e, uint32_t kind) {
    if (kind >= FIELD_ADDRESS && kind <= FIELD_BASE) {
        add_address(e);
    } else if (kind == FIELD_LABEL) {
        e->inst.place = (Place){.kind = PLACE_BLOCK, .id = (uint32_t)e->next++->value};
    } else if (kind == FIELD_SOURCE_LANE || (kind >= FIELD_WIDTH && kind < FIELD_FLAGS)) {
        e->inst.condition = (uint8_t)e->next++->value;
    } else if (kind < FIELD_WIDTH) {
        e->inst.imm = e->next++->value;
    } else if (kind == FIELD_SHIFT || kind == FIELD_EXTEND) {
        e->inst.condition = e->draft->modifier;
        e->inst.imm = e->draft->amount;
    }
}

static Arg emit_draft(Selector *s, const Draft *draft) {
    const Form *form = aarch64_form(draft->opcode);
    Emitter e;
    e.s = s;
    e.draft = draft;
    e.next = draft->args;
    e.count = 0;
    e.inst = (MachineInst){.type = draft->type};
    const Field *result = form->results == NO_RESULT ? NULL : &form->fields[form->results == LAST_RESULT];
    if (result) add_results(&e, *result, field_register_count(draft->opcode, result->kind));
    for (const Field *field = form->fields; field->kind != FIELD_END; field++) {
        if (field->kind < FIELD_ADDRESS && (field != result || has_tied_result(draft->opcode)))
            add_uses(&e, *field, field_register_count(draft->opcode, field->kind), field == result ? OPERAND_TIED : 0);
        if (field->kind >= FIELD_LANE) add_number(&e, field->kind);
    }
    MachineInst *inst = aarch64_append(s, draft->opcode, draft->type, e.operands, e.count);
    inst->imm = e.inst.imm;
    inst->condition = e.inst.condition;
    inst->place = e.inst.place;
    return result ? arg_reg(e.operands[0].vreg) : arg_done();
}

Arg aarch64_emit(Selector *s, uint32_t opcode, Type type, const Arg *args, uint32_t count) {
    Draft draft = {.opcode = opcode, .type = type, .count = count};
    for (uint32_t i = 0; i < count; i++) draft.args[i] = args[i];
    const Instruction *row = aarch64_row(opcode);
    if (row->form >= FORM_SHIFTED && row->form <= FORM_SHIFTED_TEST)
        aarch64_fold_operand(s, &draft);
    else if (row->variants == WITH_LANE || (row->form >= FORM_LONG && row->form <= FORM_WIDE))
        aarch64_fold_lanes(s, &draft);
    if (opcode == A64_BSL) s->mf->target_notes |= NOTE_HAS_BIT_SELECT;
    return emit_draft(s, &draft);
}
