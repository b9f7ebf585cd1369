// Lowers constants, arithmetic, casts, and the instructions on vectors and aggregates.
#include "floats/floats.h"
#include "lowering/lowering.h"

LlvmValue llvm_new_value(Lowering *l, LlvmType type) {
    if (!is_composite(type)) return (LlvmValue){type, NO_REF};
    const uint32_t count = llvm_part_count(l, type);
    ARRAY_RESERVE(l->scratch, l->state.parts, count + 1);
    l->state.parts.count += count;
    return (LlvmValue){type, l->state.parts.count - count};
}

_Noreturn void llvm_fail_mismatch(const Lowering *l, LlvmType expected, LlvmType found) {
    lowering_fail(l, ERROR_INVALID, "expected a value of type '%s', but found '%s'", SPELL(l, expected),
                  SPELL(l, found));
}

_Noreturn void llvm_fail_operand(const Lowering *l, const char *what, const char *needed, LlvmType found) {
    lowering_fail(l, ERROR_INVALID, "'%s' needs %s, but found '%s'", what, needed, SPELL(l, found));
}

static LlvmValue fill(Lowering *l, LlvmType type, bool is_undefined) {
    LlvmValue value = llvm_new_value(l, type);
    for (uint32_t i = 0, count = llvm_part_count(l, type); i < count; i++) {
        const Type part = held_type(llvm_part_type(l, type, i).type);
        llvm_set_part(l, &value, i, is_undefined ? build_undef(&l->b, part) : build_const(&l->b, part, 0));
    }
    return value;
}

LlvmValue llvm_zero(Lowering *l, LlvmType type) {
    if (is_composite(type)) l->expansion += llvm_part_count(l, type); // equal constants share a node
    return fill(l, type, false);
}

LlvmValue llvm_undef(Lowering *l, LlvmType type) { return fill(l, type, true); }

LlvmValue llvm_constant(Lowering *l, LlvmType type, uint64_t *words) {
    const Type held = held_type(type);
    const size_t lanes = lane_count(held), width = lane_words(held);
    for (size_t i = 0; l->module->layout.big_endian && i < lanes / 2 * width; i++) {
        uint64_t *mirrored = &words[(lanes - 1 - i / width) * width + i % width];
        const uint64_t word = words[i];
        words[i] = *mirrored;
        *mirrored = word;
    }
    return (LlvmValue){type, build_const_words(&l->b, held, words)};
}

// Undefined integer lanes repeat the others if those are all one value, and else are zero.
static void choose_undefined_lanes(uint64_t *words, const bool *is_defined, uint32_t lanes) {
    const uint64_t *only = NULL;
    for (uint32_t i = 0; i < lanes; i++) {
        if (is_defined[i] && only && *only != words[i]) return;
        if (is_defined[i]) only = &words[i];
    }
    for (uint32_t i = 0; only && i < lanes; i++) words[i] = *only;
}

LlvmValue llvm_partial_constant(Lowering *l, LlvmType type, uint64_t *words, const bool *is_defined) {
    const uint32_t lanes = lane_count(held_type(type));
    if (!memchr(is_defined, true, lanes)) return llvm_undef(l, type);
    if (lane_words(type) == 1 && !is_float(type)) choose_undefined_lanes(words, is_defined, lanes);
    return llvm_constant(l, type, words);
}

static void expect_lanes(const Lowering *l, Op op, LlvmType type) {
    if (!op_has(op, ON_FLOATS)) {
        if (!has_integer_lanes(type)) llvm_fail_operand(l, op_name(op), "integer operands", type);
    } else if (!has_any_floats(type)) {
        llvm_fail_operand(l, op_name(op), "floating-point operands", type);
    }
}

static NEVER_INLINE Ref emit_on_held_floats(Lowering *l, const Node *node, LlvmType from, LlvmType to) {
    FloatBuilder f;
    float_builder_init(&f, &l->b, l->isa, l->position);
    float_builder_note(&f, from);
    float_builder_note(&f, to);
    const Ref result = f.b.transform(&f.b, node);
    float_builder_finish(&f, &l->b);
    return result;
}

// An operation with one operand, or two of one type.
static inline LlvmValue emit_typed(Lowering *l, Op op, uint32_t aux, LlvmType to, LlvmValue x, Ref y) {
    aux &= ~(uint32_t)MAY_REASSOCIATE;
    if (op != OP_BITCAST && (is_held_float(x.type) || is_held_float(to)))
        return (LlvmValue){
            to, emit_on_held_floats(l, &(Node){(uint16_t)op, (uint16_t)aux, held_type(to), {x.ref, y}}, x.type, to)};
    return (LlvmValue){to, llvm_emit(l, op, aux, held_type(to), x.ref, y, 0)};
}

LlvmValue llvm_arithmetic(Lowering *l, Op op, uint32_t promises, LlvmValue x, LlvmValue y) {
    expect_lanes(l, op, x.type);
    llvm_expect_type(l, x.type, y.type);
    if (l->module->options.fuses_everywhere && op_has(op, ON_FLOATS)) promises |= MAY_CONTRACT;
    return emit_typed(l, op, promises, x.type, x, op_operand_count(op) > 1 ? y.ref : NO_REF);
}

LlvmValue llvm_compare(Lowering *l, Op op, uint32_t predicate, LlvmValue x, LlvmValue y) {
    if (op != OP_ICMP || !has_pointer_lanes(x.type)) expect_lanes(l, op, x.type);
    llvm_expect_type(l, x.type, y.type);
    return emit_typed(l, op, predicate, with_lane(held_type(x.type), TYPE_I1), x, y.ref);
}

LlvmValue llvm_select(Lowering *l, LlvmValue condition, LlvmValue x, LlvmValue y) {
    llvm_expect_type(l, x.type, y.type);
    if (condition.type != TYPE_I1) {
        const bool is_per_lane = is_llvm_vector(x.type) && is_llvm_vector(condition.type);
        llvm_expect_type(l, is_per_lane ? with_lane(held_type(x.type), TYPE_I1) : TYPE_I1, condition.type);
    }
    LlvmValue result = llvm_new_value(l, x.type);
    for (uint32_t i = 0, count = llvm_part_count(l, x.type); i < count; i++)
        llvm_set_part(l, &result, i,
                      build_ternary(&l->b, OP_SELECT, condition.ref, llvm_part(l, x, i), llvm_part(l, y, i)));
    return result;
}

LlvmValue llvm_freeze(Lowering *l, LlvmValue value) {
    LlvmValue result = llvm_new_value(l, value.type);
    for (uint32_t i = 0, count = llvm_part_count(l, value.type); i < count; i++)
        llvm_set_part(l, &result, i, build_unary(&l->b, OP_FREEZE, llvm_part(l, value, i)));
    return result;
}

static bool have_one_shape(LlvmType x, LlvmType y) {
    return is_vector(x) == is_vector(y) && lane_count(held_type(x)) == lane_count(held_type(y));
}

static bool is_valid_cast(Op op, LlvmType from, LlvmType to) {
    if (is_composite(from) || is_composite(to) || to == TYPE_VOID) return false;
    if (op == OP_BITCAST)
        return has_pointer_lanes(from) == has_pointer_lanes(to) &&
               type_bits(held_type(from)) == type_bits(held_type(to));
    if (!have_one_shape(from, to) || !(op_has(op, ON_FLOATS) ? has_any_floats(from) : has_integer_lanes(from)))
        return false;
    switch (op) {
    case OP_TRUNC: return has_integer_lanes(to) && lane_bits(to) < lane_bits(from);
    case OP_ZEXT:
    case OP_SEXT: return has_integer_lanes(to) && lane_bits(to) > lane_bits(from);
    case OP_FPTRUNC: return has_any_floats(to) && lane_bits(to) < lane_bits(from);
    case OP_FPEXT: return has_any_floats(to) && lane_bits(to) > lane_bits(from);
    case OP_FPTOSI:
    case OP_FPTOUI: return has_integer_lanes(to);
    default: return has_any_floats(to);
    }
}

static _Noreturn void fail_cast(const Lowering *l, const char *name, LlvmType from, LlvmType to) {
    (void)llvm_part_count(l, to);
    lowering_fail(l, ERROR_INVALID, "'%s' cannot convert '%s' to '%s'", name, SPELL(l, from), SPELL(l, to));
}

LlvmValue llvm_cast(Lowering *l, Op op, uint32_t promises, LlvmValue value, LlvmType to) {
    if (!is_valid_cast(op, value.type, to)) fail_cast(l, op_name(op), value.type, to);
    if (op == OP_BITCAST && held_type(to) == held_type(value.type)) return (LlvmValue){to, value.ref};
    return emit_typed(l, op, promises, to, value, NO_REF);
}

static LlvmValue resize_address(Lowering *l, LlvmValue value, LlvmType to) {
    const Node *node = node_at(l->b.fn, value.ref);
    if (node->op == OP_CONST && lane_bits(to) <= 64)
        return (LlvmValue){to, build_const(&l->b, held_type(to), const_bits(node))};
    return (LlvmValue){to, build_resize(&l->b, OP_ZEXT, held_type(to), value.ref)};
}

LlvmValue llvm_pointer_to_integer(Lowering *l, LlvmValue value, LlvmType to) {
    if (!has_pointer_lanes(value.type) || !has_integer_lanes(to) || !have_one_shape(value.type, to))
        fail_cast(l, "ptrtoint", value.type, to);
    return resize_address(l, value, to);
}

LlvmValue llvm_integer_to_pointer(Lowering *l, LlvmValue value, LlvmType to) {
    if (!has_integer_lanes(value.type) || !has_pointer_lanes(to) || !have_one_shape(value.type, to))
        fail_cast(l, "inttoptr", value.type, to);
    return resize_address(l, value, to);
}

// The IR's number for a lane, as an i32; NO_REF for a constant that is out of range.
static Ref lane_index(Lowering *l, const char *what, LlvmType vector, LlvmValue index) {
    if (!is_llvm_vector(vector)) llvm_fail_operand(l, what, "a vector", vector);
    if (!has_integer_lanes(index.type) || is_vector(index.type))
        llvm_fail_operand(l, what, "an integer index", index.type);
    const uint32_t last = lane_count(held_type(vector)) - 1;
    const bool is_mirrored = l->module->layout.big_endian;
    if (op_of(l->b.fn, index.ref) == OP_UNDEF) return NO_REF;
    if (is_constant(l->b.fn, index.ref)) {
        const uint64_t lane = const_lane(l->b.fn, index.ref, 0);
        if (lane > last) return NO_REF;
        return index.type == TYPE_I32 && !is_mirrored ? index.ref
                                                      : build_const(&l->b, TYPE_I32, is_mirrored ? last - lane : lane);
    }
    const Ref lane = build_resize(&l->b, OP_ZEXT, TYPE_I32, index.ref);
    return is_mirrored ? build_binary(&l->b, OP_SUB, build_const(&l->b, TYPE_I32, last), lane) : lane;
}

LlvmValue llvm_extract_element(Lowering *l, LlvmValue vector, LlvmValue index) {
    const Ref lane = lane_index(l, "extractelement", vector.type, index);
    const LlvmType type = llvm_lane(vector.type);
    if (!lane) return llvm_undef(l, type);
    return (LlvmValue){type, llvm_emit(l, OP_EXTRACT, 0, held_type(type), vector.ref, lane, 0)};
}

LlvmValue llvm_insert_element(Lowering *l, LlvmValue vector, LlvmValue element, LlvmValue index) {
    const Ref lane = lane_index(l, "insertelement", vector.type, index);
    llvm_expect_type(l, llvm_lane(vector.type), element.type);
    if (!lane) return llvm_undef(l, vector.type);
    return (LlvmValue){vector.type, llvm_emit(l, OP_INSERT, 0, held_type(vector.type), vector.ref, element.ref, lane)};
}

static int32_t mirrored_source(int32_t lane, int32_t lanes) {
    if (lane < 0) return lane;
    return lane < lanes ? lanes - 1 - lane : 3 * lanes - 1 - lane;
}

LlvmValue llvm_shuffle(Lowering *l, LlvmValue x, LlvmValue y, int32_t *mask, uint32_t lanes) {
    if (!is_llvm_vector(x.type)) llvm_fail_operand(l, "shufflevector", "vectors", x.type);
    llvm_expect_type(l, x.type, y.type);
    const int32_t source_lanes = (int32_t)lane_count(held_type(x.type));
    for (uint32_t i = 0; i < lanes; i++) {
        if (mask[i] >= MASK_UNDEF && mask[i] < 2 * source_lanes) continue;
        lowering_fail(l, ERROR_INVALID, "lane %u of the shuffle mask is out of range: the operands have lanes 0 to %d",
                      i, 2 * source_lanes - 1);
    }
    for (uint32_t i = 0; l->module->layout.big_endian && i < (lanes + 1) / 2; i++) {
        const int32_t first = mask[i];
        mask[i] = mirrored_source(mask[lanes - 1 - i], source_lanes);
        mask[lanes - 1 - i] = mirrored_source(first, source_lanes);
    }
    return (LlvmValue){llvm_vector(x.type, lanes), build_shuffle(&l->b, x.ref, y.ref, mask, lanes)};
}

// The member's type, and in place of an offset the number of its first part.
static TypePart find_member(const Lowering *l, const char *what, LlvmType type, const uint32_t *path, uint32_t length) {
    uint32_t first = 0;
    for (uint32_t step = 0; step < length; step++) {
        if (!is_composite(type)) llvm_fail_operand(l, what, "a struct or an array", type);
        const Composite *aggregate = type_parts(&l->types, type, l->position);
        const uint32_t index = path[step];
        if (index >= aggregate->count)
            lowering_fail(l, ERROR_INVALID, "index %u is out of range for '%s'", index, SPELL(l, type));
        if (aggregate->kind == COMPOSITE_ARRAY) {
            type = aggregate->element;
            first += index * llvm_part_count(l, type);
        } else {
            type = aggregate->fields[index];
            for (uint32_t i = 0; i < index; i++) first += llvm_part_count(l, aggregate->fields[i]);
        }
    }
    return (TypePart){type, first};
}

LlvmValue llvm_extract_value(Lowering *l, LlvmValue aggregate, const uint32_t *path, uint32_t length) {
    const TypePart member = find_member(l, "extractvalue", aggregate.type, path, length);
    const Ref ref = is_composite(member.type) ? aggregate.ref + member.offset : llvm_part(l, aggregate, member.offset);
    return (LlvmValue){member.type, ref};
}

LlvmValue llvm_insert_value(Lowering *l, LlvmValue aggregate, LlvmValue member, const uint32_t *path, uint32_t length) {
    const TypePart place = find_member(l, "insertvalue", aggregate.type, path, length);
    llvm_expect_type(l, place.type, member.type);
    LlvmValue result = llvm_new_value(l, aggregate.type);
    const uint32_t inserted = llvm_part_count(l, member.type);
    for (uint32_t i = 0, count = llvm_part_count(l, aggregate.type); i < count; i++) {
        const bool is_new = i >= place.offset && i < place.offset + inserted;
        llvm_set_part(l, &result, i, is_new ? llvm_part(l, member, i - place.offset) : llvm_part(l, aggregate, i));
    }
    return result;
}
