// The helpers of select_vector.rules.
#include "ir/crypto.h"
#include "ir/float_environment.h"
#include "ir/lookup.h"
#include "target/armv7/select.h"

#define doubles(x) (BITS(x) * 2 == bits)
#define halves(x) (BITS(x) == bits * 2)

static Arg join(Selector *s, Ref low, Ref high) { return armv7_join(s, root_type(s), arg_value(low), arg_value(high)); }
static Arg upper(Selector *s, Ref quad) { return armv7_settle(s, root_type(s), armv7_upper(s, arg_value(quad))); }

static Arg insert_double(Selector *s, Ref vector, Ref x, int64_t lane) {
    if (!armv7_is_quad(root_type(s))) return arg_value(x);
    if (lane) return join(s, vector, x);
    return armv7_join(s, root_type(s), arg_value(x),
                      op_of(s->fn, vector) == OP_UNDEF ? arg_none() : armv7_upper(s, arg_value(vector)));
}

// Whether two foldable loads of words are one of a D register.
static bool are_adjacent_loads(const Selector *s, Ref low, Ref high) {
    if (op_of(s->fn, low) != OP_LOAD || op_of(s->fn, high) != OP_LOAD || !select_can_fold(s, low) ||
        !select_can_fold(s, high))
        return false;
    const AddressParts first = select_address(s, arg_of(s->fn, low, 0), 0),
                       next = select_address(s, arg_of(s->fn, high, 0), 0);
    return first.base == next.base && (int64_t)first.offset + 4 == next.offset;
}

static Arg build_half(Selector *s, Ref low, Ref high) {
    const Node first = *node_at(s->fn, low), next = *node_at(s->fn, high);
    if (first.op == OP_UNDEF && next.op == OP_UNDEF) return arg_value(build_undef(s->constants, TYPE_F64));
    if (first.op == OP_CONST && next.op == OP_CONST)
        return arg_value(
            build_const(s->constants, vector_type(TYPE_I64, 1), const_bits(&next) << 32 | const_bits(&first)));
    if (are_adjacent_loads(s, low, high))
        return access_alignment(first.aux) >= 4 ? EMIT(s, ARM_VLDR, TYPE_F64, arg_value(first.args[0]))
                                                : EMIT(s, ARM_VLD1, vector_type(TYPE_I8, 8), arg_value(first.args[0]));
    const Type type = vector_type(root_type(s), 2);
    if (!is_float(type)) return EMIT(s, ARM_VMOV_TO_D, type, arg_value(low), arg_value(high));
    if (op_of(s->fn, high) == OP_UNDEF) return arg_value(low);
    return EMIT(s, ARM_MOVE_LANE, type, arg_value(low), arg_value(high), arg_imm(1), arg_imm(0));
}

static Arg build_from_registers(Selector *s) {
    const List lanes = node_list(s->fn, node_at(s->fn, s->root));
    if (lane_bits(root_type(s)) == 64) return join(s, lanes.items[0], lanes.items[1]);
    const Arg low = build_half(s, lanes.items[0], lanes.items[1]);
    return lanes.count == 2 ? low : armv7_join(s, root_type(s), low, build_half(s, lanes.items[2], lanes.items[3]));
}

static uint32_t table_bytes(const Function *fn, const Node *node) {
    const Lookup lookup = lookup_of(fn, node);
    return lookup.count * type_bytes(type_of(fn, lookup.tables[0]));
}

static Arg look_up(Selector *s) {
    const Lookup lookup = lookup_of(s->fn, node_at(s->fn, s->root));
    const Type table = type_of(s->fn, lookup.tables[0]);
    const bool keeps = !is_const_equal(s->fn, lookup.fallback, 0) && op_of(s->fn, lookup.fallback) != OP_UNDEF;
    Arg args[4] = {arg_value(lookup.fallback)};
    uint32_t count = keeps;
    for (uint32_t i = 0; i < lookup.count; i++) {
        Arg next = arg_value(lookup.tables[i]);
        if (!armv7_is_quad(table) && i + 1 < lookup.count)
            next = armv7_join(s, table, next, arg_value(lookup.tables[++i]));
        args[count++] = next;
    }
    args[count++] = arg_value(lookup.indices);
    return armv7_emit(s, (keeps ? ARM_VTBX1 : ARM_VTBL1) + lookup.count * type_bytes(table) / 8 - 1, root_type(s), args,
                      count);
}

static Arg logic_immediate(Selector *s, uint32_t opcode, Ref x, Ref constant) {
    uint64_t bits = 0;
    if (!neon_repeated_bits(s->fn, constant, &bits)) return arg_none();
    const NeonImmediate immediate = neon_logic_immediate(opcode == ARM_VBIC_IMM ? ~bits : bits);
    const bool is_spent_parameter = op_of(s->fn, x) == OP_PARAM && select_use_count(s, x) == 1 && !select_loop_depth(s);
    if (immediate == NO_NEON_IMMEDIATE || !(is_spent_parameter || select_can_fold(s, x))) return arg_none();
    const Type type = vector_of_bytes(neon_immediate_lane(immediate), armv7_is_quad(root_type(s)) ? 16 : 8);
    return EMIT(s, opcode, type, arg_value(x), arg_imm(immediate));
}

static bool is_bit_test(const Function *fn, Ref compare) { return is_const_equal(fn, arg_of(fn, compare, 1), 0); }

// How fit a value's register is to be overwritten. The first argument's is where the result is wanted, and a phi's
// is where the next iteration wants it.
static int overwriting_merit(const Selector *s, Ref ref) {
    const Node *node = node_at(s->fn, ref);
    if (node->op == OP_PARAM && node->args[0] == VECTOR_REG(0) && select_loop_depth(s) == 0) return 3;
    if (select_use_count(s, ref) > 1 || select_is_loop_invariant(s, ref)) return 0;
    return node->op == OP_PHI ? 2 : 1;
}

static Arg select_with(Selector *s, Arg mask, int mask_merit, Ref x, Ref y) {
    const int x_merit = overwriting_merit(s, x), y_merit = overwriting_merit(s, y);
    if (mask_merit >= x_merit && mask_merit >= y_merit)
        return EMIT(s, ARM_VBSL, root_type(s), mask, arg_value(x), arg_value(y));
    if (x_merit > y_merit) return EMIT(s, ARM_VBIF, root_type(s), arg_value(x), arg_value(y), mask);
    return EMIT(s, ARM_VBIT, root_type(s), arg_value(y), arg_value(x), mask);
}

static Arg select_by_mask(Selector *s, Arg mask, Ref x, Ref y) { return select_with(s, mask, 1, x, y); }
static Arg bit_select(Selector *s, Ref mask, Ref x, Ref y) {
    return select_with(s, arg_value(mask), overwriting_merit(s, mask), x, y);
}

// If the float is 2 to the power of `sign` times n, for n from 1 to 32, gives n; else 0.
static int64_t fixed_point_scale(uint64_t bits, int64_t sign) {
    const int64_t count = ((int64_t)(bits >> 23) - 127) * sign;
    return !(bits & low_mask(23)) && count >= 1 && count <= 32 && bits >> 31 == 0 ? count : 0;
}

// For the erratum, a register is written anew as a whole, unless it is known to have been.
static Arg aes_input(Selector *s, Ref x) {
    const Op op = op_of(s->fn, x);
    const bool is_safe = (op >= OP_AES_ENC && op <= OP_AES_UNMIX) || op == OP_XOR;
    if (is_safe || !target_has(s->target, ARM_FEATURE_FIX_AES)) return arg_value(x);
    return EMIT(s, ARM_VORR, root_type(s), arg_value(x), arg_value(x));
}

#include "target/armv7/select_vector.rules.inc"
