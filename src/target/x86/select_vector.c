// The helpers of select_vector.rules.
#include "ir/lane_map.h"
#include "target/x86/select.h"
#include "target/x86/select_gathers.h"
#include "target/x86/select_lanes.h"
#include "target/x86/select_strings.h"

static bool is_whole(Type type) { return type_bytes(type) == x86_vector_bytes(type); }

static Arg load_from(Selector *s, Type type, uint32_t bytes, X86Address address) {
    if (bytes >= 16) return x86_emit_at(s, X86_MOVU, type, NULL, 0, address);
    return x86_emit_at(s, X86_MOVS_LOAD, is_vector(type) ? vector_type(float_type(bytes * 8), 1) : type, NULL, 0,
                       address);
}

static Arg constant(Selector *s, Ref ref) {
    const Type type = type_of(s->fn, ref);
    const uint32_t bytes = max_u32(next_power_of_two(type_bytes(type)), 4);
    if (is_const_equal(s->fn, ref, 0)) return x86_emit(s, X86_ZERO, type, NULL, 0);
    const Type dwords = vector_of_bytes(TYPE_I32, bytes);
    if (is_const_equal(s->fn, ref, UINT64_MAX) && x86_has_instruction(s->target, X86_ONES, dwords))
        return x86_emit(s, X86_ONES, dwords, NULL, 0);
    return x86_repeatable(s, load_from(s, type, bytes, (X86Address){.place = select_pooled_constant(s, ref, bytes)}));
}

static Arg load_vector(Selector *s, Ref address) {
    return load_from(s, root_type(s), type_bytes(root_type(s)), x86_address(s, address, 0));
}

static Arg store_vector(Selector *s, Ref address, Ref value) {
    const Type type = type_of(s->fn, value);
    if (type_bytes(type) >= 16) return EMIT(s, X86_MOVU_STORE, type, arg_value(address), arg_value(value));
    return EMIT(s, X86_MOVS_STORE, float_type(type_bits(type)), arg_value(address), arg_value(value));
}

// Stores `bytes` from the start of a lane, if one instruction can.
static Arg store_lane(Selector *s, Ref address, Ref vector, int64_t lane, uint32_t bytes) {
    const uint32_t width = lane_bytes(type_of(s->fn, vector));
    if (bytes > width || lane < 0 || lane >= 16 / width) return arg_none();
    const int64_t index = lane * width / bytes;
    const Type type = vector_of_bytes(integer_type(bytes * 8), 16);
    const Arg to = arg_value(address), from = arg_value(vector);
    if (index == 0 && bytes >= 4) return EMIT(s, X86_MOVS_STORE, float_type(bytes * 8), to, from);
    if (bytes == 8) return EMIT(s, X86_MOVH_STORE, type, to, from);
    return target_has(s->target, X86_HAS_SSE41) ? EMIT(s, X86_PEXTR_STORE, type, to, from, arg_imm(index)) : arg_none();
}

static Arg signs(Selector *s, Ref mask) { return arg_value(x86_source_of_signs(s, mask)); }

// For a scalar instruction whose first source was a whole vector, of which it keeps the other lanes.
Arg x86_whole_register(Selector *s, Arg result) {
    s->mf->vregs.items[result.value].type = root_type(s);
    ARRAY_LAST(s->insts).flags &= (uint16_t)~INST_COMMUTES;
    return result;
}

static Arg gather_over_zeros(Selector *s, Arg mask) { return x86_select_dword_gather(s, s->root, mask, NO_REF); }

static Arg sign_mask(Selector *s, bool is_inverted) {
    const uint64_t sign = UINT64_C(1) << (lane_bits(root_type(s)) - 1);
    return arg_value(build_const(s->constants, root_type(s), is_inverted ? ~sign : sign));
}

bool x86_dies_here(const Selector *s, Ref value) {
    return select_use_count(s, value) == 1 && !select_is_loop_invariant(s, value) && !is_constant(s->fn, value);
}

static bool strip_negation(const Selector *s, Ref *value) {
    if (op_of(s->fn, *value) != OP_FNEG) return false;
    *value = arg_of(s->fn, *value, 0);
    return true;
}

// x * y + z, in the form that overwrites an operand which is not needed again. `opcode` is a form 132.
uint32_t x86_absorb_negations(const Selector *s, uint32_t opcode, Ref *x, Ref *y, Ref *z) {
    enum { NEGATED_SUM = X86_FMSUB132 - X86_FMADD132, NEGATED_PRODUCT = 2 * NEGATED_SUM };
    if (opcode == X86_FMADD132 && strip_negation(s, x) != strip_negation(s, y)) opcode += NEGATED_PRODUCT;
    return opcode != X86_FNMSUB132 && strip_negation(s, z) ? opcode + NEGATED_SUM : opcode;
}

static Arg fuse(Selector *s, uint32_t opcode, Ref x, Ref y, Ref z) {
    opcode = x86_absorb_negations(s, opcode, &x, &y, &z);
    const Type type = root_type(s);
    const uint32_t bytes = type_bytes(type);
    if (x86_foldable_load(s, x, bytes) != NO_REF ||
        (!x86_dies_here(s, x) && x86_foldable_load(s, y, bytes) == NO_REF)) {
        const Ref first = x;
        x = y;
        y = first;
    }
    const bool sum_is_in_memory = x86_foldable_load(s, z, bytes) != NO_REF;
    if (!sum_is_in_memory && (x86_dies_here(s, z) || !x86_dies_here(s, x)))
        return EMIT(s, opcode + FORM_231, type, arg_value(z), arg_value(x), arg_value(y));
    if (!sum_is_in_memory && x86_foldable_load(s, y, bytes) != NO_REF)
        return EMIT(s, opcode, type, arg_value(x), arg_value(z), arg_value(y));
    return EMIT(s, opcode + FORM_213, type, arg_value(x), arg_value(y), arg_value(z));
}

// If lane 0 of the value is lane 1 of another, takes that one instead.
static bool strip_swap(const Selector *s, Ref *value) {
    const Node *node = node_at(s->fn, *value);
    if (node->op != OP_SHUFFLE && node->op != OP_SPLAT_LANE) return false;
    for (uint32_t lane = 0; lane < lane_count(node->type); lane += 2) {
        const LaneSource source = shuffle_lane_source(s->fn, node, lane);
        if (source.vector != node->args[0] || source.lane != (int32_t)lane + 1) return false;
    }
    *value = node->args[0];
    return true;
}

static Arg multiply_without_carries(Selector *s, Ref x, Ref y) {
    const int64_t halves = strip_swap(s, &x) | strip_swap(s, &y) << 4;
    return EMIT(s, X86_PCLMULQDQ, root_type(s), arg_value(x), arg_value(y), arg_imm(halves));
}

static Arg select_strings(Selector *s) { return x86_select_strings(s, s->root); }

#include "target/x86/select_vector.rules.inc"
