// Turns a row of the table and its arguments into a machine instruction: chooses the operands' classes,
// and folds constants, shifts, addresses and the halves of Q registers into it.
#include "target/armv7/emit.h"

#include "ir/known_bits.h"

#define UPPER_HALF (INT64_C(1) << 32)

enum { MAX_OPERANDS = 8 };

typedef struct {
    Selector *s;
    MachineInst inst;
    Operand operands[MAX_OPERANDS];
} Draft;

static void add_operand(Draft *d, Operand operand) { d->operands[d->inst.operand_count++] = operand; }
static bool is_upper(Arg arg) { return arg.kind == ARG_REG && arg.value & UPPER_HALF; }

RegClassId armv7_class_of(Type type) {
    if (is_vector(type)) return armv7_is_quad(type) ? ARM_CLASS_Q : ARM_CLASS_D;
    return type == TYPE_F32 ? ARM_CLASS_LOW_D : type == TYPE_F64 ? ARM_CLASS_D : ARM_CLASS_CORE;
}

Arg armv7_upper(Selector *s, Arg quad) { return (Arg){ARG_REG, select_register(s, quad) | UPPER_HALF}; }

// Looks through a slice that is the upper half of a Q register.
static Arg as_half(Selector *s, Arg arg) {
    if (arg.kind != ARG_VALUE) return arg;
    const Node *node = node_at(s->fn, (Ref)arg.value);
    while (node->op == OP_BITCAST && type_of(s->fn, node->args[0]) != TYPE_I32) node = node_at(s->fn, node->args[0]);
    const bool is_half = node->op == OP_SLICE && node->args[1] * lane_bytes(node->type) == 8;
    const bool is_double = node->op == OP_EXTRACT && node->type == TYPE_F64 && is_const_equal(s->fn, node->args[1], 1);
    return is_half || is_double ? armv7_upper(s, arg_value(node->args[0])) : arg;
}

Operand armv7_use(Selector *s, Arg arg, RegClassId reg_class) {
    if (arg.kind == ARG_NONE || (arg.kind == ARG_VALUE && op_of(s->fn, (Ref)arg.value) == OP_UNDEF))
        return use_operand(NO_VREG, reg_class);
    if (arg.kind == ARG_REG)
        return flagged_operand(use_operand((Vreg)arg.value, reg_class), is_upper(arg) ? OPERAND_UPPER : 0);
    if (arg.kind == ARG_IMM) arg = arg_value(build_const(s->constants, TYPE_I32, (uint64_t)arg.value));
    return use_operand(select_register(s, arg), reg_class);
}

static Type register_type(Type type, bool is_quad) {
    return is_quad == armv7_is_quad(type) ? type : vector_of_bytes(type, is_quad ? 16 : 8);
}

Arg armv7_join(Selector *s, Type type, Arg low, Arg high) {
    const Operand halves[] = {armv7_use(s, as_half(s, low), ARM_CLASS_D), armv7_use(s, as_half(s, high), ARM_CLASS_D)};
    type = register_type(type, true);
    const Vreg result = machine_new_vreg(s->mf, ARM_CLASS_Q, type);
    Operand *operands = select_append(s, MI_JOIN, type, 3)->operands;
    operands[0] = def_operand(result, ARM_CLASS_Q);
    memcpy(operands + 1, halves, sizeof halves);
    return arg_reg(result);
}

Arg armv7_settle(Selector *s, Type type, Arg arg) {
    if (!is_upper(arg)) return arg;
    type = register_type(type, false);
    const Vreg result = machine_new_vreg(s->mf, ARM_CLASS_D, type);
    Operand *operands = select_append(s, MI_COPY, type, 2)->operands;
    operands[0] = def_operand(result, ARM_CLASS_D);
    operands[1] = armv7_use(s, arg, ARM_CLASS_D);
    return arg_reg(result);
}

static RegClassId class_of_operand(const ArmForm *form, ArmOperand operand, Type type) {
    const ArmShape shape = operand.shape;
    switch (shape) {
    case SHAPE_CORE: return ARM_CLASS_CORE;
    case SHAPE_SINGLE:
    case SHAPE_DOUBLE:
    case SHAPE_FLOAT:
        if (armv7_is_single(shape, type)) return lane_count(type) > 2 ? ARM_CLASS_LOW_Q : ARM_CLASS_LOW_D;
        return lane_count(type) > 1 ? ARM_CLASS_Q : ARM_CLASS_D;
    case SHAPE_LOW: return armv7_is_quad(type) ? ARM_CLASS_LOW_Q : ARM_CLASS_LOW_D;
    case SHAPE_LOW_LANE: return ARM_CLASS_LOW_D;
    case SHAPE_LANE:
        if (operand.flags & OPERAND_DEF) return armv7_is_quad(type) ? ARM_CLASS_Q : ARM_CLASS_D;
        if (form->extra != EXTRA_FACTOR_LANE) return ARM_CLASS_D;
        return armv7_element_bytes(form, type) == 2 ? ARM_CLASS_LOWEST_D : ARM_CLASS_LOW_D;
    default: return armv7_takes_quad(shape, type) ? ARM_CLASS_Q : ARM_CLASS_D;
    }
}

static Operand vector_use(Selector *s, Arg arg, RegClassId reg_class) {
    if (!armv7_is_quad_class(reg_class)) return armv7_use(s, as_half(s, arg), reg_class);
    return armv7_use(s, armv7_settle(s, TYPE_F64, arg), reg_class);
}

// VFP reads any lane of a vector of floats where it is.
static Arg as_single(Draft *d, Arg arg) {
    const Function *fn = d->s->fn;
    const Node *node = arg.kind == ARG_VALUE ? node_at(fn, (Ref)arg.value) : NULL;
    if (!node || node->op != OP_EXTRACT || lane_bits(type_of(fn, node->args[0])) != 32) return arg;
    const uint32_t lane = arg_of(fn, node->args[1], 0);
    d->inst.imm |= (int64_t)(lane & 1) << d->inst.operand_count;
    return lane & 2 ? armv7_upper(d->s, arg_value(node->args[0])) : arg_value(node->args[0]);
}

static bool is_clamped(Op op) { return op >= OP_SHL_CLAMPED && op <= OP_ASHR_CLAMPED; }

// The count without an `and` that the instruction does anyway.
static Ref shift_count(const Function *fn, const Node *shift) {
    const Node *count = node_at(fn, shift->args[1]);
    const uint64_t read = shift->op == OP_ROTR ? 31 : 0xFF;
    return count->op == OP_AND && is_const_equal(fn, count->args[1], read) ? count->args[0] : shift->args[1];
}

bool armv7_counts_by_byte(const Function *fn, const Node *shift) {
    const Node *count = node_at(fn, shift->args[1]);
    if (count->op == OP_CONST) return const_bits(count) < 32;
    return !is_clamped(shift->op) || known_unsigned_within(fn, shift->args[1], 8);
}

static bool is_shift(const Selector *s, Ref ref) {
    const Node *node = node_at(s->fn, ref);
    if ((node->op < OP_SHL || node->op > OP_ASHR_CLAMPED) && node->op != OP_ROTR) return false;
    if (node->type != TYPE_I32 || !armv7_counts_by_byte(s->fn, node)) return false;
    if (ref == s->root || select_can_fold(s, ref)) return true;
    return op_of(s->fn, node->args[1]) == OP_CONST && select_use_count(s, ref) == 2 && select_is_in_block(s, ref);
}

bool armv7_is_flexible(const Selector *s, Ref ref) {
    const Node *node = node_at(s->fn, ref);
    return node->op == OP_CONST ? armv7_is_immediate(node->args[0]) : is_shift(s, ref);
}

static bool arg_is_flexible(const Selector *s, Arg arg) {
    return arg.kind == ARG_IMM || (arg.kind == ARG_VALUE && armv7_is_flexible(s, (Ref)arg.value));
}

// Tries the constant as it is, and then with the instruction that takes its negation or its complement.
static bool fold_constant(Draft *d, uint32_t value) {
    static const struct {
        uint16_t opcodes[2];
        bool negates;
    } opposites[] = {{{ARM_ADD, ARM_SUB}, true},  {{ARM_CMP, ARM_CMN}, true},  {{ARM_ADDS, ARM_SUBS}, true},
                     {{ARM_AND, ARM_BIC}, false}, {{ARM_MOV, ARM_MVN}, false}, {{ARM_ADC, ARM_SBC}, false}};
    for (uint32_t i = 0; !armv7_is_immediate(value); i++) {
        if (i == COUNT_OF(opposites)) return false;
        const uint16_t *pair = opposites[i].opcodes;
        if (d->inst.opcode != pair[0] && d->inst.opcode != pair[1]) continue;
        value = ~value + opposites[i].negates;
        if (!armv7_is_immediate(value)) return false;
        d->inst.opcode = pair[d->inst.opcode == pair[0]];
    }
    d->inst.imm = armv7_flexible_constant(value);
    return true;
}

static void add_flexible(Draft *d, Arg arg) {
    Selector *s = d->s;
    const Node node = arg.kind == ARG_VALUE ? *node_at(s->fn, (Ref)arg.value) : (Node){0};
    if (arg.kind == ARG_IMM && fold_constant(d, (uint32_t)arg.value)) return;
    if (node.op == OP_CONST && fold_constant(d, node.args[0])) return;
    if (arg.kind != ARG_VALUE || !is_shift(s, (Ref)arg.value)) {
        add_operand(d, armv7_use(s, arg, ARM_CLASS_CORE));
        return;
    }
    const ArmShift shift = node.op == OP_ROTR ? ARM_ROR : (ArmShift)((node.op - OP_SHL) % 3);
    add_operand(d, armv7_use(s, arg_value(node.args[0]), ARM_CLASS_CORE));
    if (op_of(s->fn, node.args[1]) == OP_CONST) {
        d->inst.imm = armv7_flexible_shift(shift, arg_of(s->fn, node.args[1], 0));
    } else {
        d->inst.imm = shift << 5 | ARM_FLEXIBLE_BY_REGISTER;
        add_operand(d, armv7_use(s, arg_value(shift_count(s->fn, &node)), ARM_CLASS_CORE));
    }
}

// The instruction that does the same with its operands the other way round, or MI_NOTHING.
static uint32_t reversed(uint32_t opcode) {
    switch (opcode) {
    case ARM_SUB: return ARM_RSB;
    case ARM_SUBS: return ARM_RSBS;
    case ARM_SBC: return ARM_RSC;
    default: return armv7_row(opcode)->flags & INST_COMMUTES ? opcode : MI_NOTHING;
    }
}

// No address has both an index and an offset. A sum is then taken apart only at its last step.
static AddressParts address_parts(const Selector *s, ArmExtra extra, Ref address) {
    const uint32_t scales = extra == EXTRA_WORD_ADDRESS ? UINT32_MAX : extra == EXTRA_HALF_ADDRESS;
    const AddressParts parts = select_address(s, address, scales);
    if (!parts.index || (!parts.offset && parts.base)) return parts;
    const Node *sum = node_at(s->fn, address);
    if (sum->op != OP_ADD || op_of(s->fn, sum->args[1]) == OP_CONST || select_is_loop_invariant(s, address))
        return select_address(s, address, 0);
    for (uint32_t i = 0; i < 2 && extra == EXTRA_WORD_ADDRESS; i++) {
        const Node *shift = node_at(s->fn, sum->args[i]);
        if (shift->op == OP_SHL && op_of(s->fn, shift->args[1]) == OP_CONST &&
            !select_is_loop_invariant(s, sum->args[i]))
            return (AddressParts){sum->args[1 - i], shift->args[0], arg_of(s->fn, shift->args[1], 0) & 31, 0};
    }
    return (AddressParts){sum->args[0], sum->args[1], 0, 0};
}

// NEON's accesses have no offset, but keep one until armv7_improve has seen their neighbours.
static void add_address(Draft *d, ArmExtra extra, Arg address) {
    Selector *s = d->s;
    d->inst.place = (Place){.kind = PLACE_REGISTER};
    const AddressParts parts = address.kind == ARG_VALUE && extra != EXTRA_BASE_ADDRESS
                                   ? address_parts(s, extra, (Ref)address.value)
                                   : (AddressParts){0};
    const Place place =
        parts.base && !parts.index && extra < EXTRA_STRUCTURES ? select_place(s, parts.base) : (Place){0};
    if (place.kind != PLACE_NONE && place.kind != PLACE_SYMBOL) {
        d->inst.place = place;
        d->inst.place.offset = (int32_t)((uint32_t)place.offset + (uint32_t)parts.offset);
        return;
    }
    const bool fits = armv7_offset_fits(extra >= EXTRA_STRUCTURES ? EXTRA_WORD_ADDRESS : extra, parts.offset);
    if (!parts.base || !fits) {
        const int32_t near = parts.offset & (extra == EXTRA_WORD_ADDRESS   ? 0xFFF
                                             : extra == EXTRA_HALF_ADDRESS ? 0xFF
                                                                           : 0x3FC);
        const uint32_t far = (uint32_t)(parts.offset - near);
        if (parts.base && extra <= EXTRA_FLOAT_ADDRESS && armv7_is_immediate(far) &&
            !select_is_loop_invariant(s, (Ref)address.value)) {
            address = EMIT(s, ARM_ADD, TYPE_I32, arg_value(parts.base), arg_imm(far));
            d->inst.place.offset = near;
        }
        add_operand(d, armv7_use(s, address, ARM_CLASS_CORE));
        return;
    }
    add_operand(d, armv7_use(s, arg_value(parts.base), ARM_CLASS_CORE));
    if (parts.index) add_operand(d, armv7_use(s, arg_value(parts.index), ARM_CLASS_CORE));
    d->inst.place.has_index = parts.index != NO_REF;
    d->inst.place.scale = (uint8_t)parts.scale;
    d->inst.place.offset = parts.offset;
}

static Vreg add_def(Draft *d, ArmOperand operand, RegClassId reg_class) {
    Type type = d->inst.type;
    if (reg_class == ARM_CLASS_CORE)
        type = TYPE_I32;
    else if (armv7_is_quad_class(reg_class) || is_vector(type))
        type = register_type(type, armv7_is_quad_class(reg_class));
    else
        type = float_type(max_u32(lane_bits(type), 32));
    const Vreg vreg = machine_new_vreg(d->s->mf, reg_class, type);
    add_operand(d, flagged_operand(def_operand(vreg, reg_class), operand.flags));
    return vreg;
}

Arg armv7_emit(Selector *s, uint32_t opcode, Type type, const Arg *args, uint32_t count) {
    const ArmForm *form = armv7_form(opcode);
    Arg ordered[MAX_OPERANDS] = {0};
    for (uint32_t i = 0; i < count; i++) ordered[i] = args[i];
    if (form->extra == EXTRA_FLEXIBLE && count == 2 && reversed(opcode) && arg_is_flexible(s, args[0]) &&
        !arg_is_flexible(s, args[1])) {
        opcode = reversed(opcode);
        ordered[0] = args[1];
        ordered[1] = args[0];
    }
    const ArmRow *row = armv7_row(opcode);
    Draft d = {s, {.type = type, .opcode = (uint16_t)opcode, .latency = row->latency}, {{0}}};
    Arg result = arg_done(), *next = ordered, *last = ordered + (count ? count - 1 : 0);
    for (const ArmOperand *operand = form->operands; operand->shape != SHAPE_NONE; operand++) {
        const RegClassId reg_class = class_of_operand(form, *operand, type);
        if (operand->flags & OPERAND_DEF) {
            const Vreg vreg = add_def(&d, *operand, reg_class);
            if (result.kind == ARG_DONE) result = arg_reg(vreg);
            continue;
        }
        Arg arg = *next++;
        if (armv7_is_single(operand->shape, type) && !is_vector(type) && !operand->flags) arg = as_single(&d, arg);
        if (operand->shape == SHAPE_LANE || operand->shape == SHAPE_LOW_LANE) {
            Arg *lane = form->extra == EXTRA_ONE_LANE ? last - 1 : last;
            const int64_t per_half = 8 / armv7_element_bytes(form, type);
            if (lane->value >= per_half) arg = armv7_upper(s, arg);
            lane->value %= per_half;
        }
        const Operand use = reg_class == ARM_CLASS_CORE ? armv7_use(s, arg, reg_class) : vector_use(s, arg, reg_class);
        add_operand(&d, flagged_operand(use, operand->flags));
    }
    if (form->extra == EXTRA_FLEXIBLE) {
        add_flexible(&d, *next);
    } else {
        for (uint32_t shift = 0; next < ordered + count - (form->extra >= EXTRA_WORD_ADDRESS); shift += 8)
            d.inst.imm |= next++->value << shift;
        if (form->extra >= EXTRA_WORD_ADDRESS) add_address(&d, form->extra, *last);
    }
    d.inst.flags = row->flags & (uint16_t)~INST_COMMUTES;
    if (d.inst.operand_count == 1 && result.kind == ARG_REG && !d.inst.flags) d.inst.flags = INST_REPEATABLE;
    MachineInst *inst = select_append(s, opcode, type, d.inst.operand_count);
    d.inst.operands = memcpy(inst->operands, d.operands, d.inst.operand_count * sizeof(Operand));
    *inst = d.inst;
    return result;
}
