// The helpers of select_masks.rules. Like a short vector, a mask has junk above its lanes.
#include "target/x86/select_masks.h"

#include "ir/lane_map.h"
#include "target/x86/arch.h"
#include "target/x86/select.h"
#include "target/x86/select_gathers.h"
#include "target/x86/select_lanes.h"

#define HAS_EVEX(NAME, type) x86_has_evex_form(target, X86_##NAME, type)

enum { MAX_CLEAN_DEPTH = 3 };

// The narrowest integer whose instructions the CPU has for so many lanes.
static Type mask_type(const Target *target, uint32_t lanes) {
    return integer_type(max_u32(next_power_of_two(lanes), target_has(target, X86_HAS_AVX512DQ) ? 8 : 16));
}

static uint32_t lanes_of(const Selector *s, Ref value) { return lane_count(type_of(s->fn, value)); }
static Type type_for(const Selector *s, Ref mask) { return mask_type(s->target, lanes_of(s, mask)); }

static bool has_indexed_form(const Target *target, Type data) {
    return lane_bits(data) >= 32 && HAS_EVEX(KGATHER_Q, vector_type(TYPE_I64, lane_count(data))) &&
           (lane_count(data) > 4 || target_has(target, X86_HAS_AVX512VL));
}

// Whether the register is known to have no junk.
static bool is_clean(const Selector *s, Ref mask, uint32_t depth) {
    const Node *node = node_at(s->fn, mask);
    if (op_typing((Op)node->op) == TYPING_COMPARE || node->op == OP_PICK_BITS)
        return type_bytes(type_of(s->fn, node->args[0])) == x86_vector_bytes(type_of(s->fn, node->args[0]));
    if (is_constant(s->fn, mask)) return !is_const_equal(s->fn, mask, 1);
    if (!depth || (node->op != OP_AND && node->op != OP_OR && node->op != OP_XOR)) return false;
    const bool is_first_clean = is_clean(s, node->args[0], depth - 1);
    return is_first_clean == (node->op == OP_AND) ? is_first_clean : is_clean(s, node->args[1], depth - 1);
}

static Arg shifted(Selector *s, Type type, Arg mask, int32_t distance) {
    if (!distance) return mask;
    return EMIT(s, distance > 0 ? X86_KSHIFTL : X86_KSHIFTR, type, mask, arg_imm(distance > 0 ? distance : -distance));
}

// With zeros from its last lane up to `lanes`.
static Arg cleaned(Selector *s, Ref mask, uint32_t lanes) {
    if (lanes_of(s, mask) >= lanes || is_clean(s, mask, MAX_CLEAN_DEPTH)) return arg_value(mask);
    const Type type = type_for(s, mask);
    const int32_t spare = (int32_t)(lane_bits(type) - lanes_of(s, mask));
    return spare ? shifted(s, type, shifted(s, type, arg_value(mask), spare), -spare)
                 : EMIT(s, X86_KMOV, type, arg_value(mask));
}

Arg x86_exact_mask(Selector *s, Ref mask, Type type) {
    return cleaned(s, mask, x86_vector_bytes(type) / lane_bytes(type));
}

Arg x86_mask_of_number(Selector *s, uint64_t bits) {
    const Type type = bits > UINT32_MAX ? TYPE_I64 : bits > UINT16_MAX ? TYPE_I32 : TYPE_I16;
    return EMIT(s, X86_KMOV_IN, type, arg_imm((int64_t)bits));
}

static Arg constant(Selector *s, Ref mask) {
    if (op_of(s->fn, mask) == OP_CONST)
        return x86_emit(s, is_const_equal(s->fn, mask, 0) ? X86_KZERO : X86_KONES, type_for(s, mask), NULL, 0);
    uint64_t bits = 0;
    for (uint32_t i = 0; i < lanes_of(s, mask); i++) bits |= const_lane(s->fn, mask, i) << i;
    return x86_mask_of_number(s, bits);
}

static Arg from_integer(Selector *s, Ref integer) {
    const Type type = type_for(s, s->root);
    const Ref load = x86_foldable_load(s, integer, type_bytes(type));
    if (load != NO_REF) return EMIT(s, X86_KMOV_LOAD, type, arg_value(arg_of(s->fn, load, 0)));
    return EMIT(s, X86_KMOV_IN, type, arg_value(integer));
}

static Arg to_integer(Selector *s, Ref mask) {
    const Type type = type_for(s, mask);
    const uint32_t lanes = lanes_of(s, mask);
    if (lanes > 32) return EMIT(s, X86_KMOV_OUT, type, cleaned(s, mask, 64));
    const Arg bits = EMIT(s, X86_KMOV_OUT, type, arg_value(mask));
    if (lanes == lane_bits(type) || is_clean(s, mask, MAX_CLEAN_DEPTH)) return bits;
    return EMIT(s, X86_AND, TYPE_I32, bits, arg_imm((int64_t)low_mask(lanes)));
}

static Arg boolean(Selector *s) { return x86_select_scalar(s, s->root); }

// The lanes that a shuffle takes from one operand, if they are side by side and all move by one distance.
typedef struct {
    int32_t first, end, distance; // the first two are lanes of the result
    bool has_others_below, has_others_above;
} Run;

static bool find_run(const Function *fn, const Node *node, Ref operand, Run *run) {
    *run = (Run){0};
    for (int32_t i = 0; i < (int32_t)lane_count(node->type); i++) {
        const LaneSource source = shuffle_lane_source(fn, node, (uint32_t)i);
        if (!source.vector && source.lane == MASK_UNDEF) continue;
        if (source.vector != operand) {
            *(run->end ? &run->has_others_above : &run->has_others_below) = true;
            continue;
        }
        if (run->end && (run->has_others_above || i - source.lane != run->distance)) return false;
        if (!run->end) run->first = i;
        run->distance = i - source.lane;
        run->end = i + 1;
    }
    return true;
}

static bool moves_runs(const Function *fn, const Node *node) {
    Run run;
    for (uint32_t i = 0; i < op_operand_count((Op)node->op); i++)
        if (node->op != OP_CONCAT && !find_run(fn, node, node->args[i], &run)) return false;
    return true;
}

// A shift to either end of the register drops what lies beyond the run there.
static Arg placed_run(Selector *s, Ref operand, Run run) {
    const Type type = mask_type(s->target, max_u32(lanes_of(s, operand), lanes_of(s, s->root)));
    const int32_t first = run.first - run.distance, end = run.end - run.distance;
    Arg bits = arg_value(operand);
    int32_t place = first;
    if (run.has_others_above && !(end == (int32_t)lanes_of(s, operand) && is_clean(s, operand, MAX_CLEAN_DEPTH))) {
        bits = shifted(s, type, bits, (int32_t)lane_bits(type) - end);
        place += (int32_t)lane_bits(type) - end;
    }
    if (run.has_others_below && first) {
        bits = shifted(s, type, bits, -place);
        place = 0;
    }
    return shifted(s, type, bits, run.first - place);
}

static Arg move_runs(Selector *s, const Node *shuffle) {
    const Node node = *shuffle;
    const Ref x = node.args[0], y = node.args[1];
    const int32_t lanes = (int32_t)lane_count(node.type), low = (int32_t)lanes_of(s, x);
    Run runs[2] = {{0, low, 0, false, true}, {low, lanes, low, true, false}};
    if (node.op == OP_CONCAT && low >= 8 && is_power_of_two((uint32_t)low) && lanes <= 2 * low)
        return EMIT(s, X86_KUNPCK, integer_type(2 * (uint32_t)low), arg_value(y), arg_value(x));
    if (node.op != OP_CONCAT) {
        find_run(s->fn, &node, x, &runs[0]);
        if (node.op == OP_SLICE || !find_run(s->fn, &node, y, &runs[1]) || !runs[1].end)
            return placed_run(s, x, runs[0]);
        if (!runs[0].end) return placed_run(s, y, runs[1]);
    }
    const Arg first = placed_run(s, x, runs[0]);
    return EMIT(s, X86_KOR, type_for(s, s->root), first, placed_run(s, y, runs[1]));
}

static Arg test_common_bits(Selector *s, X86Opcode opcode, Type type, Ref x) {
    x = x86_under_bitcasts(s, x);
    if (foldable(s, x, OP_AND))
        return EMIT(s, opcode, type, arg_value(arg_of(s->fn, x, 0)), arg_value(arg_of(s->fn, x, 1)));
    const Arg bits = in_register(s, x);
    return EMIT(s, opcode, type, bits, bits);
}

Arg x86_compare_into_mask(Selector *s, Op op, uint32_t predicate, Ref x, Ref y) {
    static const uint8_t immediates[] = {0, 4, 1, 5, 6, 2, 1, 5, 6, 2}; // by IntPredicate
    const Type type = type_of(s->fn, x);
    if (op == OP_ICMP && is_const_equal(s->fn, y, 0)) {
        if (icmp_is_equality(predicate))
            return test_common_bits(s, predicate == ICMP_EQ ? X86_PTESTNM : X86_PTESTM, type, x);
        if (predicate == ICMP_SLT && x86_has_evex_form(s->target, X86_PMOV_TO_K, type))
            return EMIT(s, X86_PMOV_TO_K, type, arg_value(x));
    }
    uint32_t offset;
    const bool swaps = x86_foldable_load(s, x, x86_vector_bytes(type)) != NO_REF ||
                       x86_find_repeated_load(s, x, lane_bytes(type), &offset) != NO_REF;
    const Arg first = arg_value(swaps ? y : x), second = arg_value(swaps ? x : y);
    if (op == OP_FCMP)
        return EMIT(s, X86_KFCMP, type, first, second,
                    arg_imm(x86_float_comparison(swaps ? fcmp_swapped(predicate) : predicate)));
    if (swaps) predicate = icmp_swapped(predicate);
    if (predicate == ICMP_EQ || predicate == ICMP_SGT)
        return EMIT(s, predicate == ICMP_EQ ? X86_KCMPEQ : X86_KCMPGT, type, first, second);
    return EMIT(s, icmp_is_unsigned(predicate) ? X86_KCMPU : X86_KCMP, type, first, second,
                arg_imm(immediates[predicate]));
}

static Arg logic(Selector *s, X86Opcode opcode, Ref x, Ref y) {
    return EMIT(s, opcode, type_for(s, x), arg_value(x), arg_value(y));
}

static bool is_own_compare(const Selector *s, Ref mask) {
    return foldable(s, mask, OP_ICMP) || foldable(s, mask, OP_FCMP);
}

bool x86_is_sign_test(const Function *fn, const Node *compare) {
    return compare->op == OP_ICMP && compare->aux == ICMP_SLT && is_const_equal(fn, compare->args[1], 0);
}

// The instruction that reads signs takes no mask.
static Arg compare_under(Selector *s, Ref compare, Ref mask) {
    if (x86_is_sign_test(s->fn, node_at(s->fn, compare)) && is_own_compare(s, mask)) {
        const Ref other = mask;
        mask = compare;
        compare = other;
    }
    const Node node = *node_at(s->fn, compare);
    const Arg result = x86_compare_into_mask(s, (Op)node.op, node.aux, node.args[0], node.args[1]);
    if (ARRAY_LAST(s->insts).opcode == X86_PMOV_TO_K)
        return EMIT(s, X86_KAND, type_for(s, mask), result, arg_value(mask));
    return x86_masked(s, result, arg_value(mask), X86_INST_MASKED);
}

static Arg negation(Selector *s, Ref mask) {
    const Node node = *node_at(s->fn, mask);
    if (!is_own_compare(s, mask)) return EMIT(s, X86_KNOT, type_for(s, mask), arg_value(mask));
    return x86_compare_into_mask(
        s, (Op)node.op, node.op == OP_ICMP ? (uint32_t)icmp_negated(node.aux) : (uint32_t)fcmp_negated(node.aux),
        node.args[0], node.args[1]);
}

X86Condition x86_test_mask(Selector *s, Ref mask, bool wants_all) {
    const Type type = type_for(s, mask);
    const uint32_t lanes = lanes_of(s, mask);
    const Node node = *node_at(s->fn, mask);
    if (wants_all && lanes != lane_bits(type) && is_own_compare(s, mask) && is_clean(s, mask, 0)) {
        const Arg failures = negation(s, mask);
        EMIT(s, X86_KORTEST, type, failures, failures);
        return CC_E;
    }
    const bool is_exact = lanes == lane_bits(type) || (!wants_all && is_clean(s, mask, MAX_CLEAN_DEPTH));
    if (is_exact) {
        const bool is_union = foldable(s, mask, OP_OR);
        EMIT(s, X86_KORTEST, type, arg_value(is_union ? node.args[0] : mask),
             arg_value(is_union ? node.args[1] : mask));
        return wants_all ? CC_B : CC_NE;
    }
    const Type word = lanes > 32 ? TYPE_I64 : TYPE_I32;
    const Arg all = arg_value(build_const(s->constants, word, low_mask(lanes)));
    if (wants_all)
        EMIT(s, X86_CMP, word, to_integer(s, mask), all);
    else
        EMIT(s, X86_TEST, word, EMIT(s, X86_KMOV_OUT, type, arg_value(mask)), all);
    return wants_all ? CC_E : CC_NE;
}

Arg x86_lanes_of_mask(Selector *s, Type type, Arg mask) {
    if (x86_has_evex_form(s->target, X86_PMOV_FROM_K, type)) return EMIT(s, X86_PMOV_FROM_K, type, mask);
    return x86_masked(s, EMIT(s, X86_PTERNLOG_SELF, type, arg_imm(UINT8_MAX)), mask, X86_INST_ZEROING);
}

static Arg spread(Selector *s, Ref mask) { return x86_lanes_of_mask(s, root_type(s), arg_value(mask)); }

// Whether the instruction that makes the value might take the root's mask.
static bool is_best_masked(const Selector *s, Ref value) {
    const Op op = op_of(s->fn, x86_under_bitcasts(s, value));
    return !op_has(op, FLOATS_FREE) && op != OP_SELECT && select_can_fold(s, x86_under_bitcasts(s, value));
}

static Arg choose(Selector *s, Ref condition, Ref taken, Ref others) {
    const Type type = root_type(s);
    const bool swaps = is_const_equal(s->fn, taken, 0) ||
                       (is_own_compare(s, condition) && !is_best_masked(s, taken) && is_best_masked(s, others));
    const Arg mask = swaps ? negation(s, condition) : arg_value(condition);
    const Ref made = x86_under_bitcasts(s, swaps ? others : taken), kept = swaps ? taken : others;
    if (op_of(s->fn, made) == OP_GATHER_DWORDS && !swaps && select_can_fold(s, made) &&
        arg_of(s->fn, made, 2) == condition)
        return x86_select_dword_gather(s, made, mask, kept);
    const uint32_t before = s->insts.count;
    const Arg value = is_best_masked(s, made) ? select_as_operand(s, made) : arg_value(made);
    const bool is_last =
        s->insts.count > before && value.kind == ARG_REG && ARRAY_LAST(s->insts).operands[0].vreg == value.value;
    if (is_last && x86_prepare_for_mask(s, type, kept)) return x86_masked_over(s, value, mask, kept);
    if (is_const_equal(s->fn, kept, 0)) return x86_masked_over(s, EMIT(s, X86_MOV_MASKED, type, value), mask, kept);
    return x86_masked(s, EMIT(s, X86_PBLENDM, type, arg_value(kept), value), mask, X86_INST_MASKED);
}

static Arg read_lanes(Selector *s, X86Opcode opcode, Ref address, Ref mask, Ref others) {
    const Arg exact = x86_exact_mask(s, mask, root_type(s));
    return x86_masked_over(s, x86_emit_at(s, opcode, root_type(s), NULL, 0, x86_address(s, address, 0)), exact, others);
}

Arg x86_store_lanes(Selector *s, X86Opcode opcode, Ref address, Ref mask, Ref value) {
    const Type type = type_of(s->fn, value);
    const Arg exact = x86_exact_mask(s, mask, type);
    return x86_masked(s, EMIT(s, opcode, type, arg_value(address), arg_value(value)), exact, X86_INST_MASKED);
}

static Arg compress_lanes(Selector *s, Ref x, Ref mask, Ref others) {
    const Arg exact = x86_exact_mask(s, mask, root_type(s));
    return x86_masked_over(s, EMIT(s, X86_COMPRESS, root_type(s), arg_value(x)), exact, others);
}

static Arg gather_over_zeros(Selector *s, Ref mask) {
    return x86_select_dword_gather(s, s->root, arg_value(mask), NO_REF);
}

#include "target/x86/select_masks.rules.inc"

bool x86_takes_masks(const Target *target, const Function *fn, const Node *node) {
    return x86_selects_masks(target, fn, node) || x86_selects_avx512(target, fn, node);
}
