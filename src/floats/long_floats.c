// Arithmetic and compares on x86_fp80, fp128 and ppc_fp128. The x87 computes with the first, and the compiler's helpers
// with the others. All else is left to the C library.
#include "floats/floats.h"

#include "base/text.h"

#include <stdarg.h>
#include <stdio.h>

enum { MAX_ARGUMENTS = 3, NAME_SIZE = 32 };

static bool is_x87(Type type) { return lane_bits(type) == 80; }

// The greater double comes first in memory.
static uint32_t member_shift(const Builder *b, bool is_greater) {
    return is_greater == b->fn->module->layout.big_endian ? 64 : 0;
}

Ref pair_member(Builder *b, Ref pair, bool is_greater) {
    const Type words = with_lane(type_of(b->fn, pair), TYPE_I64);
    const Ref bits = build_cast(b, OP_TRUNC, words, build_with_const(b, OP_LSHR, pair, member_shift(b, is_greater)));
    return build_cast(b, OP_BITCAST, as_float(words), bits);
}

static Ref placed_member(Builder *b, Ref x, bool is_greater) {
    const Ref bits = build_cast(b, OP_ZEXT, integer_type(128), build_cast(b, OP_BITCAST, TYPE_I64, x));
    return build_with_const(b, OP_SHL, bits, member_shift(b, is_greater));
}

Ref pair_of(Builder *b, Ref greater, Ref lesser) {
    const Ref first = placed_member(b, greater, true);
    return build_binary(b, OP_OR, first, placed_member(b, lesser, false));
}

static Param runtime_param(LlvmType type) {
    const uint32_t extension = type == TYPE_I32 ? PARAM_SIGN_EXTENDED : 0;
    return (Param){.type = held_type(type), .flags = held_float_flag(type) | extension, .fields = 1};
}

static Ref call_runtime(Builder *b, const char *name, LlvmType result, const LlvmType *types, const Ref *arguments,
                        uint32_t count) {
    Param params[MAX_ARGUMENTS];
    for (uint32_t i = 0; i < count; i++) params[i] = runtime_param(types[i]);
    const Param returned = runtime_param(result);
    return build_runtime_call(b, name, &(Signature){params, &returned, count, result != TYPE_VOID, CONVENTION_C, false},
                              arguments);
}

const char *machine_mode(const FloatBuilder *f, Type type) {
    if (is_float(type)) return type == TYPE_F32 ? "sf" : "df";
    if (is_x87(type)) return "xf";
    return f->isa == ISA_POWER && !f->has_float_pair ? "kf" : "tf";
}

Ref call_float_helper(FloatBuilder *f, LlvmType result, LlvmType type, Ref x, Ref y, const char *format, ...) {
    char name[NAME_SIZE];
    va_list words;
    va_start(words, format);
    (void)vsnprintf(name, sizeof name, format, words);
    va_end(words);
    return call_runtime(&f->b, name, result, (const LlvmType[]){type, type}, (const Ref[]){x, y}, y == NO_REF ? 1 : 2);
}

static const char *library_suffix(const FloatBuilder *f, Type type) {
    if (is_float(type)) return type == TYPE_F32 ? "f" : "";
    const bool is_long_double = is_x87(type) || f->has_float_pair || (f->isa != ISA_X86_64 && f->isa != ISA_POWER);
    return is_long_double ? "l" : "f128";
}

Ref build_math_function(Builder *b, const char *stem, Type type, Type result, const Ref *arguments, uint32_t count) {
    const FloatBuilder *f = (const FloatBuilder *)b;
    const LlvmType own = as_llvm_float(f, type);
    LlvmType types[MAX_ARGUMENTS];
    for (uint32_t i = 0; i < count; i++)
        types[i] = type_of(b->fn, arguments[i]) == type ? own : type_of(b->fn, arguments[i]);
    const int length = (int)strcspn(stem, ".");
    Text name = {.arena = b->fn->arena};
    if (strncmp(stem, "powi", strlen("powi")) == 0)
        text_format(&name, "__powi%s2", machine_mode(f, type));
    else
        text_format(&name, "%.*s%s", length, stem, library_suffix(f, type));
    return call_runtime(b, name.chars.items, result == type ? own : result, types, arguments, count);
}

// Both doubles of a pair change their signs together.
static Ref change_sign(FloatBuilder *f, const Node *node) {
    Builder *b = &f->b;
    const Type type = node->type;
    const Ref x = node->args[0], y = node->args[1];
    const uint32_t top = lane_bits(type) - 1;
    if (!f->has_float_pair) {
        const Ref sign = build_const_bit_range(b, type, top, top + 1);
        if (node->op == OP_FNEG) return build_binary(b, OP_XOR, x, sign);
        if (node->op == OP_FABS) return build_binary(b, OP_AND, x, build_const_bit_range(b, type, 0, top));
        return build_ternary(b, OP_BITSELECT, sign, y, x);
    }
    const Ref greater = pair_member(b, x, true), lesser = pair_member(b, x, false);
    const Ref changed =
        build_node(b, (Op)node->op, 0, TYPE_F64, greater, y == NO_REF ? NO_REF : pair_member(b, y, true), 0);
    const Ref before = build_cast(b, OP_BITCAST, TYPE_I64, greater);
    const Ref flip = build_binary(b, OP_XOR, before, build_cast(b, OP_BITCAST, TYPE_I64, changed));
    const Ref rest = build_binary(b, OP_XOR, build_cast(b, OP_BITCAST, TYPE_I64, lesser), flip);
    return pair_of(b, changed, build_cast(b, OP_BITCAST, TYPE_F64, rest));
}

static Ref compare_on_x87(Builder *b, const Node *node) {
    static const uint16_t statuses[] = {X87_EQUAL, 0, X87_LESS, X87_LESS | X87_UNORDERED | X87_EQUAL};
    const Ref word = build_node(b, OP_X87, node->op, TYPE_I32, node->args[0], node->args[1], 0);
    const Ref status = build_with_const(b, OP_AND, word, X87_LESS | X87_UNORDERED | X87_EQUAL);
    const bool is_negated = count_ones(node->aux) > 2;
    Ref holds = build_const(b, TYPE_I1, 0);
    for (uint32_t outcome = 0; outcome < COUNT_OF(statuses); outcome++) {
        if ((node->aux >> outcome & 1) == is_negated) continue;
        holds =
            build_binary(b, OP_OR, holds, build_icmp(b, ICMP_EQ, status, build_const(b, TYPE_I32, statuses[outcome])));
    }
    return is_negated ? build_with_const(b, OP_XOR, holds, 1) : holds;
}

static Ref compare_pairs(Builder *b, const Node *node) {
    const Ref x = pair_member(b, node->args[0], true), y = pair_member(b, node->args[1], true);
    const Ref small_x = pair_member(b, node->args[0], false), small_y = pair_member(b, node->args[1], false);
    const Ref by_greater = build_node(b, (Op)node->op, node->aux, TYPE_I1, x, y, 0);
    const Ref by_lesser = build_fcmp(b, (FloatPredicate)node->aux, small_x, small_y);
    return build_select(b, build_fcmp(b, FCMP_OEQ, x, y), by_lesser, by_greater);
}

// Each helper's result stands to zero as the operands do to each other, and fails its own test for a NaN.
static Ref compare_quads(FloatBuilder *f, FloatPredicate predicate, Ref x, Ref y) {
    static const struct {
        char name[6];
        uint8_t test; // IntPredicate
    } helpers[] = {[FCMP_OEQ] = {"eq", ICMP_EQ},  [FCMP_OGT] = {"gt", ICMP_SGT}, [FCMP_OGE] = {"ge", ICMP_SGE},
                   [FCMP_OLT] = {"lt", ICMP_SLT}, [FCMP_OLE] = {"le", ICMP_SLE}, [FCMP_ORD] = {"unord", ICMP_EQ}};
    Builder *b = &f->b;
    const Type type = type_of(b->fn, x);
    if (predicate & FCMP_UNO) return build_with_const(b, OP_XOR, compare_quads(f, fcmp_negated(predicate), x, y), 1);
    if (predicate == FCMP_FALSE) return build_const(b, TYPE_I1, 0);
    if (predicate == FCMP_ONE) {
        const Ref are_ordered = compare_quads(f, FCMP_ORD, x, y);
        return build_binary(b, OP_XOR, are_ordered, compare_quads(f, FCMP_OEQ, x, y));
    }
    const Ref order = call_float_helper(f, TYPE_I32, as_llvm_float(f, type), x, y, "__%s%s2", helpers[predicate].name,
                                        machine_mode(f, type));
    return build_icmp(b, (IntPredicate)helpers[predicate].test, order, build_const(b, TYPE_I32, 0));
}

// The helpers for an order raise invalid for any NaN, and the others only for a signalling one.
static Ref compare(FloatBuilder *f, const Node *node) {
    Builder *b = &f->b;
    const Ref x = node->args[0], y = node->args[1];
    const Type type = type_of(b->fn, x);
    if (is_x87(type)) return compare_on_x87(b, node);
    if (f->has_float_pair) return compare_pairs(b, node);
    const FloatPredicate predicate = (FloatPredicate)node->aux;
    const bool asks_for_order = !(predicate & FCMP_OGT) != !(predicate & FCMP_OLT);
    if (node->op == OP_FCMPS && !asks_for_order) (void)compare_quads(f, FCMP_OLT, x, y);
    if (node->op == OP_FCMPS || !asks_for_order || !(b->fn->flags & FUNCTION_IS_STRICT))
        return compare_quads(f, predicate, x, y);
    const Ref are_ordered = compare_quads(f, FCMP_ORD, x, y), zero = build_const(b, type, 0);
    const Ref left = build_select(b, are_ordered, x, zero), right = build_select(b, are_ordered, y, zero);
    const Ref holds = compare_quads(f, predicate, left, right);
    return build_select(b, are_ordered, holds, build_const(b, TYPE_I1, predicate >= FCMP_UNO));
}

// Of equal numbers, only zeros differ, and the sign decides between them.
static Ref extreme(Builder *b, const Node *node) {
    const Ref x = node->args[0], y = node->args[1];
    uint32_t fraction = 0;
    const Ref bits = build_class_bits(b, node->op == OP_FMINIMUM ? x : y, &fraction);
    const Ref by_sign = build_icmp(b, ICMP_SLT, bits, build_const(b, TYPE_I64, 0));
    const Ref by_order = build_fcmp(b, node->op == OP_FMINIMUM ? FCMP_OLT : FCMP_OGT, x, y);
    const Ref chosen = build_select(b, build_select(b, build_fcmp(b, FCMP_OEQ, x, y), by_sign, by_order), x, y);
    const Ref has_nan = build_fcmp(b, FCMP_UNO, x, y), zero = build_const(b, node->type, 0);
    return build_select(b, has_nan, build_binary(b, OP_FADD, build_select(b, has_nan, x, zero), y), chosen);
}

static Ref arithmetic(FloatBuilder *f, const Node *node, const char *name) {
    const LlvmType type = as_llvm_float(f, node->type);
    const Ref x = node->args[0], y = node->args[1];
    if (is_x87(node->type)) return build_node(&f->b, OP_X87, node->op, node->type, x, y, 0);
    if (f->has_float_pair) return call_float_helper(f, type, type, x, y, "__gcc_q%s", name);
    return call_float_helper(f, type, type, x, y, "__%s%s3", name, machine_mode(f, node->type));
}

static const char *library_stem(Op op) {
    switch (op) {
    case OP_FREM: return "fmod";
    case OP_FSQRT: return "sqrt";
    case OP_FMINNUM: return "fmin";
    case OP_FMAXNUM: return "fmax";
    case OP_FTRUNC: return "trunc";
    case OP_ROUND_EVEN: return "roundeven";
    case OP_ROUND_AWAY: return "round";
    default: return op_name(op);
    }
}

Ref build_long_operation(FloatBuilder *f, const Node *node) {
    Builder *b = &f->b;
    const Op op = (Op)node->op;
    const Ref x = node->args[0];
    switch (op) {
    case OP_FNEG:
    case OP_FABS:
    case OP_COPYSIGN: return change_sign(f, node);
    case OP_FCMP:
    case OP_FCMPS: return compare(f, node);
    case OP_FADD:
    case OP_FSUB:
    case OP_FMUL:
    case OP_FDIV: return arithmetic(f, node, op_name(op) + strlen("f"));
    case OP_FMULADD: return build_binary(b, OP_FADD, build_binary(b, OP_FMUL, x, node->args[1]), node->args[2]);
    case OP_FMINIMUM:
    case OP_FMAXIMUM: return extreme(b, node);
    default: break;
    }
    if (op == OP_FSQRT && is_x87(node->type)) return build_node(b, OP_X87, op, node->type, x, x, 0);
    return build_math_function(b, library_stem(op), node->type, node->type, node->args, op_operand_count(op));
}
