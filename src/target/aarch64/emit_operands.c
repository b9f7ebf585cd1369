// Folds work into AArch64's operands: immediates, shifts, extensions, single lanes and upper halves.
#include "target/aarch64/emit.h"
#include "target/aarch64/instructions_immediates.h"

// How far the variants of a row are from it.
enum { TO_IMMEDIATE = 1, TO_EXTENDED = 2, TO_LANE = 1 };

static uint32_t with_opposite_sign(uint32_t opcode) {
    switch (opcode) {
    case A64_ADD: return A64_SUB;
    case A64_SUB: return A64_ADD;
    case A64_ADDS: return A64_SUBS;
    case A64_SUBS: return A64_ADDS;
    case A64_CMP: return A64_CMN;
    default: return A64_CMP;
    }
}

static bool fold_immediate(Draft *draft, const Node *constant) {
    const uint32_t traits = aarch64_row(draft->opcode)->traits;
    uint64_t value = const_bits(constant);
    if (traits & WITH_ADDEND && !is_addend(value)) {
        value = -(uint64_t)const_signed(constant);
        if (!is_addend(value)) return false;
        draft->opcode = with_opposite_sign(draft->opcode);
    } else if (!(traits & WITH_ADDEND) &&
               (!(traits & WITH_BITMASK) || !is_bitmask(value, register_bits(draft->type)))) {
        return false;
    }
    draft->opcode += TO_IMMEDIATE;
    draft->args[draft->count - 1] = arg_imm((int64_t)value);
    return true;
}

Ref aarch64_extended_value(const Selector *s, Ref ref, uint8_t *extension) {
    const Function *fn = s->fn;
    const Node *node = node_at(fn, ref);
    const Ref x = node->args[0];
    switch (node->op) {
    case OP_SEXT8: *extension = SXTB; break;
    case OP_SEXT16: *extension = SXTH; break;
    case OP_SEXT:
    case OP_ZEXT:
        if (type_of(fn, x) != TYPE_I32) return NO_REF;
        *extension = node->op == OP_SEXT ? SXTW : UXTW;
        break;
    case OP_AND:
        for (*extension = UXTB; !is_const_equal(fn, node->args[1], low_mask(8U << *extension)); ++*extension)
            if (*extension == UXTW) return NO_REF;
        break;
    default: return NO_REF;
    }
    return select_is_loop_invariant(s, ref) || op_has(op_of(fn, x), READS) ? NO_REF : x;
}

static bool fold_modifier(Selector *s, Draft *draft, Ref ref) {
    const Node *node = node_at(s->fn, ref);
    const bool is_sum = aarch64_row(draft->opcode)->traits & WITH_ADDEND;
    Ref source = ref;
    uint8_t shift = SHIFT_LSL, amount = 0;
    const bool rotates = node->op == OP_ROTR && !is_sum && draft->opcode != A64_NEG;
    if ((node->op == OP_SHL || node->op == OP_LSHR || node->op == OP_ASHR || rotates) &&
        op_of(s->fn, node->args[1]) == OP_CONST) {
        amount = (uint8_t)(const_bits(node_at(s->fn, node->args[1])) % register_bits(node->type));
        // A small left shift is free; another adds a cycle, which is worth it only if the shift itself goes.
        const bool is_free = node->op == OP_SHL && amount <= 4 && !select_is_loop_invariant(s, ref);
        if (!is_free && !select_can_fold(s, ref)) return false;
        shift = (uint8_t)(rotates ? SHIFT_ROR : node->op - OP_SHL);
        source = node->args[0];
    }
    uint8_t extension = 0;
    const bool may_extend = is_sum && shift == SHIFT_LSL && amount <= 4;
    const Ref narrow = may_extend ? aarch64_extended_value(s, source, &extension) : NO_REF;
    if (narrow && select_can_fold(s, source)) {
        draft->opcode += TO_EXTENDED;
        shift = extension;
        source = narrow;
    }
    if (source == ref) return false;
    draft->modifier = shift;
    draft->amount = amount;
    draft->args[draft->count - 1] = arg_value(source);
    return true;
}

static bool commutes(uint32_t opcode) {
    return aarch64_row(opcode)->traits & WITH_BITMASK || opcode == A64_ADD || opcode == A64_ADDS || opcode == A64_CMN;
}

void aarch64_fold_operand(Selector *s, Draft *draft) {
    const Arg first = draft->args[0], last = draft->args[draft->count - 1];
    if (last.kind == ARG_VALUE) {
        const Node *node = node_at(s->fn, (Ref)last.value);
        if (node->op == OP_CONST ? fold_immediate(draft, node) : fold_modifier(s, draft, (Ref)last.value)) return;
    }
    if (first.kind == ARG_VALUE && commutes(draft->opcode) && fold_modifier(s, draft, (Ref)first.value))
        draft->args[0] = last;
}

static Ref past_bitcasts(const Function *fn, Ref ref) {
    while (op_of(fn, ref) == OP_BITCAST && is_vector(type_of(fn, arg_of(fn, ref, 0)))) ref = arg_of(fn, ref, 0);
    return ref;
}

// The 16-byte vector of which this value is the upper half, or NO_REF.
static Ref upper_half_source(const Function *fn, Ref value) {
    const Node *node = node_at(fn, past_bitcasts(fn, value));
    if (node->op == OP_BITCAST) node = node_at(fn, node->args[0]);
    if (node->op == OP_SLICE && node->args[1] * lane_bits(node->type) == 64) return node->args[0];
    const bool is_upper_lane =
        node->op == OP_EXTRACT && lane_bits(node->type) == 64 && is_const_equal(fn, node->args[1], 1);
    return is_upper_lane ? node->args[0] : NO_REF;
}

// Replaces the last arg with a vector and a lane number, if each of its lanes is that one.
static bool fold_multiplier(const Function *fn, Draft *draft) {
    Arg *last = &draft->args[draft->count - 1];
    if (last->kind != ARG_VALUE) return false;
    const Node *node = node_at(fn, (Ref)last->value);
    if (node->op == OP_BITCAST && lane_count(node->type) == 1) node = node_at(fn, node->args[0]);
    uint32_t lane = 0;
    if (node->op == OP_SPLAT_LANE || (node->op == OP_SLICE && lane_count(node->type) == 1)) {
        lane = node->args[1];
    } else if (node->op == OP_EXTRACT && op_of(fn, node->args[1]) == OP_CONST) {
        lane = arg_of(fn, node->args[1], 0) % lane_count(type_of(fn, node->args[0]));
        if (!lane) return false;
    } else if (node->op != OP_SPLAT || !is_float(node->type)) {
        return false;
    }
    if (lane_bits(type_of(fn, node->args[0])) != lane_bits(type_of(fn, (Ref)last->value))) return false;
    *last = arg_value(node->args[0]);
    draft->args[draft->count++] = arg_imm(lane);
    draft->opcode += TO_LANE;
    return true;
}

static void swap_factors(Draft *draft) {
    const Arg last = draft->args[draft->count - 1];
    draft->args[draft->count - 1] = draft->args[draft->count - 2];
    draft->args[draft->count - 2] = last;
}

// Whether the value's lanes are all the same, so that it is as cheap to have it in both halves of a register.
static bool is_uniform(const Selector *s, Ref ref) {
    const Op op = op_of(s->fn, ref);
    return op == OP_CONST || op == OP_SPLAT || (op == OP_SPLAT_LANE && select_can_fold(s, ref));
}

static Arg in_upper_half(Selector *s, Ref ref) {
    const Ref whole = upper_half_source(s->fn, ref);
    if (whole) return arg_value(whole);
    const Node node = *node_at(s->fn, ref);
    const Type full = vector_of_bytes(node.type, 16);
    if (node.op == OP_CONST) return arg_value(build_const(s->constants, full, const_bits(&node)));
    // The rules give every splat all 16 bytes.
    if (node.op == OP_SPLAT) return arg_value(ref);
    return EMIT(s, A64_DUP_LANE, full, arg_value(node.args[0]), arg_imm(node.args[1]));
}

// The lower and the upper form then share one register.
static void fill_constants(Selector *s, Draft *draft, uint32_t first, uint32_t end) {
    for (uint32_t i = first; i < end; i++) {
        if (draft->args[i].kind == ARG_VALUE && op_of(s->fn, (Ref)draft->args[i].value) == OP_CONST)
            draft->args[i] = in_upper_half(s, (Ref)draft->args[i].value);
    }
}

static void fold_upper_halves(Selector *s, Draft *draft) {
    const A64Form *form = aarch64_form(draft->opcode);
    const uint32_t first = form->results == TIED_RESULT || form->fields[1].kind == FIELD_FULL;
    const uint32_t end = first + (form->fields[1].kind == FIELD_VECTOR) + (form->fields[2].kind == FIELD_VECTOR);
    fill_constants(s, draft, first, end);
    bool saves_a_move = false;
    for (uint32_t i = first; i < end; i++) {
        if (draft->args[i].kind != ARG_VALUE) return;
        if (upper_half_source(s->fn, (Ref)draft->args[i].value))
            saves_a_move = true;
        else if (!is_uniform(s, (Ref)draft->args[i].value))
            return;
    }
    if (!saves_a_move) return;
    for (uint32_t i = first; i < end; i++) draft->args[i] = in_upper_half(s, (Ref)draft->args[i].value);
    draft->opcode |= A64_UPPER;
}

void aarch64_fold_lanes(Selector *s, Draft *draft) {
    if (draft->opcode & A64_UPPER) return;
    if (aarch64_row(draft->opcode)->traits & WITH_LANE &&
        aarch64_has_instruction(s->target, draft->opcode + TO_LANE, draft->type) && !fold_multiplier(s->fn, draft)) {
        swap_factors(draft);
        if (!fold_multiplier(s->fn, draft)) swap_factors(draft);
    }
    const MachineInst shape = {.opcode = (uint16_t)draft->opcode, .type = draft->type};
    if (aarch64_form(draft->opcode)->sizing & SIZE_UPPER && !is_scalar_form(&shape)) fold_upper_halves(s, draft);
}
