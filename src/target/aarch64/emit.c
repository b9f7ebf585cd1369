// Turns a row of the AArch64 table and a rule's args into a machine instruction, with the constraints of its form.
#include "target/aarch64/emit.h"
#include "target/aarch64/arch.h"
#include "target/aarch64/forms.h"

// Of the `total` operands, the first `count` are given.
static ALWAYS_INLINE MachineInst *append(Selector *s, uint32_t opcode, Type type, const Operand *operands,
                                         uint32_t count, uint32_t total) {
    MachineInst *inst = select_append(s, opcode, type, total);
    Operand *to = inst->operands;
#pragma GCC unroll 3
    for (uint32_t i = 0; i < count; i++) to[i] = operands[i];
    inst->flags = aarch64_row(opcode)->flags;
    inst->latency = aarch64_row(opcode)->latency;
    return inst;
}

MachineInst *aarch64_append(Selector *s, uint32_t opcode, Type type, const Operand *operands, uint32_t count) {
    return append(s, opcode, type, operands, count, count);
}

Arg aarch64_emit_source(Selector *s, uint32_t opcode, Type type, uint64_t imm, Place place) {
    const RegClassId reg_class = aarch64_class_of(type);
    const Operand def = def_operand(machine_new_vreg(s->mf, reg_class, type), reg_class);
    MachineInst *inst = append(s, opcode, type, &def, 1, 1);
    inst->flags |= INST_REPEATABLE;
    inst->imm = (int64_t)imm;
    inst->place = place;
    return arg_reg(def.vreg);
}

static ALWAYS_INLINE RegClassId class_of_field(const MachineInst *inst, Field field) {
    if (field.kind <= FIELD_EXTENDED) return A64_CLASS_GENERAL;
    const bool is_limited = field.kind == FIELD_MULTIPLIER && field_lane_bits(inst, field) == 16;
    return is_limited ? A64_CLASS_LOW_VECTOR : A64_CLASS_VECTOR;
}

static ALWAYS_INLINE Type result_type(Type type, Field field) {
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

static ALWAYS_INLINE Operand use_of(Selector *s, uint32_t opcode, RegClassId reg_class, Arg arg, uint32_t flags) {
    if (arg.kind == ARG_IMM || (reg_class == A64_CLASS_GENERAL && arg.kind == ARG_VALUE && !flags &&
                                is_const_equal(s->fn, (Ref)arg.value, 0) && takes_zero_register(opcode)))
        return register_operand(A64_ZR);
    return flagged_operand(use_operand(select_register_inline(s, arg), reg_class), flags);
}

static ALWAYS_INLINE Address take_address(Selector *s, MachineInst *inst, Arg arg) {
    const Address address = aarch64_address(s, arg, inst->opcode, inst->type);
    inst->place = address.place;
    const Node *root = node_at(s->fn, s->root);
    if (root->aux & ACCESS_VOLATILE && op_has((Op)root->op, READS | EFFECT)) inst->condition = VOLATILE_ACCESS;
    return address;
}

static ALWAYS_INLINE void add_number(MachineInst *inst, uint32_t kind, int64_t number) {
    if (kind == FIELD_LABEL)
        inst->place = (Place){.kind = PLACE_BLOCK, .id = (uint32_t)number};
    else if (kind == FIELD_SOURCE_LANE || kind >= FIELD_WIDTH)
        inst->condition = (uint8_t)number;
    else
        inst->imm = number;
}

// `modifier` and `amount` are those of a shifted or extended operand.
static ALWAYS_INLINE Arg emit_in_form(Selector *s, uint32_t opcode, Type type, const Arg *args, uint8_t modifier,
                                      uint8_t amount, const A64Form *form) {
    enum { MAX_OPERANDS = 10 };
    MachineInst draft = {.imm = amount, .type = type, .opcode = (uint16_t)opcode, .condition = modifier};
    Operand operands[MAX_OPERANDS];
    uint32_t count = 0;
    const bool has_result = form->results != NO_RESULT;
    const uint32_t result = has_result ? form->results == LAST_RESULT : MAX_FIELDS;
    if (has_result) {
        const Field field = form->fields[result];
        const RegClassId reg_class = field.kind <= FIELD_EXTENDED ? A64_CLASS_GENERAL : A64_CLASS_VECTOR;
        operands[count++] = def_operand(machine_new_vreg(s->mf, reg_class, result_type(type, field)), reg_class);
        for (uint32_t i = 1; i < field_register_count(opcode, field.kind); i++)
            operands[count++] =
                flagged_operand(def_operand(machine_new_vreg(s->mf, reg_class, type), reg_class), OPERAND_FOLLOWS);
    }
    Address address = {.base = NO_VREG};
#pragma GCC unroll 4
    for (uint32_t n = 0; n < MAX_FIELDS; n++) {
        const uint32_t kind = form->fields[n].kind;
        if (kind == FIELD_END || (n == 0 && form->results == RESULT)) continue;
        if (kind < FIELD_ADDRESS && (n != result || has_tied_result(form, opcode))) {
            const RegClassId reg_class = class_of_field(&draft, form->fields[n]);
            const uint32_t flags = n == result ? OPERAND_TIED : 0;
            for (uint32_t i = 0; i < field_register_count(opcode, kind); i++)
                operands[count++] = use_of(s, opcode, reg_class, *args++, i ? flags | OPERAND_FOLLOWS : flags);
        }
        if (kind >= FIELD_ADDRESS && kind <= FIELD_BASE)
            address = take_address(s, &draft, *args++);
        else if (kind >= FIELD_LANE && kind < FIELD_FLAGS)
            add_number(&draft, kind, args++->value);
    }
    const uint32_t total = count + (address.base != NO_VREG) + (address.index != NO_VREG);
    MachineInst *inst = append(s, opcode, type, operands, count, total);
    if (address.base) inst->operands[count] = use_operand(address.base, A64_CLASS_GENERAL);
    if (address.index) inst->operands[total - 1] = use_operand(address.index, A64_CLASS_GENERAL);
    inst->imm = draft.imm;
    inst->condition = draft.condition;
    inst->place = draft.place;
    if (draft.place.offset && aarch64_row(opcode)->registers)
        inst->flags |= INST_EXPANDS; // a list's access has no room for it
    return has_result ? arg_reg(operands[0].vreg) : arg_done();
}

// These forms get a copy of that function, in which the walk over their fields is folded away.
// clang-format off
#define COMMON_FORMS(FORM) \
    FORM(SHIFTED) FORM(SHIFTED_TEST) FORM(ADDEND) FORM(ADDEND_TEST) FORM(BITMASK) FORM(GENERAL3) FORM(EXTENSION) \
    FORM(SHIFT_UP) FORM(SHIFT_DOWN) FORM(CHOICE) FORM(JUMP_IF) FORM(JUMP_ON_VALUE) FORM(LOAD) FORM(STORE) \
    FORM(LOAD_VECTOR) FORM(STORE_VECTOR) FORM(SAME3) FORM(BYTES3) FORM(PERMUTE3)
// clang-format on

#define DEFINE_EMITTER(NAME, form)                                                                                     \
    static NEVER_INLINE Arg emit_##NAME(Selector *s, uint32_t opcode, Type type, const Arg *args, uint8_t modifier,    \
                                        uint8_t amount) {                                                              \
        return emit_in_form(s, opcode, type, args, modifier, amount, form);                                            \
    }
#define DEFINE_COMMON_EMITTER(NAME) DEFINE_EMITTER(NAME, &form_##NAME)
#define CALL_EMITTER(NAME)                                                                                             \
    case FORM_##NAME: return emit_##NAME(s, opcode, type, args, modifier, amount);

DEFINE_EMITTER(any, aarch64_form(opcode))
COMMON_FORMS(DEFINE_COMMON_EMITTER)

static ALWAYS_INLINE Arg emit_row(Selector *s, uint32_t opcode, Type type, const Arg *args, uint8_t modifier,
                                  uint8_t amount) {
    switch (aarch64_row(opcode)->form) {
        COMMON_FORMS(CALL_EMITTER)
    default: return emit_any(s, opcode, type, args, modifier, amount);
    }
}

static NEVER_INLINE Arg emit_folded(Selector *s, uint32_t opcode, Type type, const Arg *args, uint32_t count,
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
    const A64Row *row = aarch64_row(opcode);
    if (row->form >= FORM_SHIFTED && row->form <= FORM_SHIFTED_TEST)
        return emit_folded(s, opcode, type, args, count, aarch64_fold_operand);
    if (row->traits & WITH_LANE || (row->form >= FORM_LONG && row->form <= FORM_WIDE))
        return emit_folded(s, opcode, type, args, count, aarch64_fold_lanes);
    if (opcode == A64_BSL) s->mf->target_notes |= NOTE_HAS_BIT_SELECT;
    return emit_row(s, opcode, type, args, 0, 0);
}
