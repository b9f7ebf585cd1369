// The constrained intrinsics: float operations that follow the rounding mode, and raise the exceptions of IEEE 754 and
// no others. Each is the plain operation between opaque nodes, which keep it in place even if nothing uses it. The mode
// that a call names is only a promise about the current one, so it is not needed.
#include "intrinsics/generic.h"
#include "ir/float_environment.h"

#include <math.h>

#define FLOATS (ANY_SHAPE(OF_FLOATS) | OR_HELD_FLOATS)
#define INTS ANY_SHAPE(OF_ANY_INTS)

enum { REGISTER_BYTES = 16 };

static Ref build_arithmetic(Builder *b, const IntrinsicCall *call) {
    return build_node(b, call->op, FOLLOWS_IEEE, call->type, call->operands[0], call->operands[1], call->operands[2]);
}

// Some instructions for it raise invalid for a quiet NaN, so they get zeros in those lanes.
static Ref build_extreme(Builder *b, const IntrinsicCall *call) {
    const Ref x = call->operands[0], y = call->operands[1], zero = build_const(b, call->type, 0);
    const Ref has_nan = build_quiet_fcmp(b, FCMP_UNO, x, y);
    const Ref left = build_select(b, has_nan, zero, x), right = build_select(b, has_nan, zero, y);
    const Ref extreme = build_node(b, call->op, FOLLOWS_IEEE, call->type, left, right, 0);
    if (call->op == OP_FMINIMUM || call->op == OP_FMAXIMUM)
        return build_select(b, has_nan, build_binary(b, OP_FADD, build_select(b, has_nan, x, zero), y), extreme);
    return build_select(b, has_nan, build_select(b, build_fcmp(b, FCMP_OEQ, x, x), x, y), extreme);
}

// `argument` says whether a quiet NaN raises invalid too.
static Ref build_compare(Builder *b, const IntrinsicCall *call) {
    const FloatPredicate predicate = (FloatPredicate)(call->flags >> CALL_PREDICATE_SHIFT & FCMP_TRUE);
    const Ref x = call->operands[0], y = call->operands[1];
    if (call->flags & IGNORES_EXCEPTIONS) return build_fcmp(b, predicate, x, y);
    return call->argument ? build_signalling_fcmp(b, predicate, x, y) : build_quiet_fcmp(b, predicate, x, y);
}

// Where no instruction converts to an integer this wide, nothing else would find that the number is out of range.
static void check_wide_range(Builder *b, const IntrinsicCall *call, bool is_signed) {
    const uint32_t bits = lane_bits(call->type);
    if (bits <= lane_bits(b->fn->module->layout.pointer) || call->flags & IGNORES_EXCEPTIONS) return;
    if (lane_bits(type_of(b->fn, call->operands[0])) > 64) return;
    const Ref x = build_cast(b, OP_FPEXT, TYPE_F64, call->operands[0]);
    const double limit = ldexp(1, (int)bits - is_signed);
    const Ref is_low =
        build_fcmp(b, is_signed ? FCMP_OLT : FCMP_OLE, x, build_const_float(b, TYPE_F64, is_signed ? -limit : -1));
    build_invalid_if(b,
                     build_binary(b, OP_OR, is_low, build_fcmp(b, FCMP_UGE, x, build_const_float(b, TYPE_F64, limit))));
}

static Ref build_conversion(Builder *b, const IntrinsicCall *call) {
    const Type from = type_of(b->fn, call->operands[0]);
    if ((call->op == OP_FPEXT && lane_bits(call->type) <= lane_bits(from)) ||
        (call->op == OP_FPTRUNC && lane_bits(call->type) >= lane_bits(from)))
        intrinsic_fail(b, call, ERROR_INVALID, "cannot convert between these types");
    if (call->op == OP_FPTOSI || call->op == OP_FPTOUI) check_wide_range(b, call, call->op == OP_FPTOSI);
    return build_node(b, call->op, FOLLOWS_IEEE, call->type, call->operands[0], 0, 0);
}

static Ref build_rounded(Builder *b, const IntrinsicCall *call) {
    check_wide_range(b, call, true);
    return build_rounded_integer(b, call);
}

static Ref build_library_function(Builder *b, const IntrinsicCall *call) {
    IntrinsicCall plain = *call;
    plain.name += strlen(constrained_intrinsics.prefix);
    return build_math_call(b, &plain);
}

// Whether the vectors fill registers, and every target does the operation without touching other numbers.
static bool suits_vectors(const Builder *b, const IntrinsicCall *call) {
    const Type from = type_of(b->fn, call->operands[0]);
    if (type_bytes(from) % REGISTER_BYTES || lane_bits(from) > 64 || call->op == OP_NONE) return false;
    if (op_typing(call->op) != TYPING_CAST)
        return lane_kind(call->type) != LANE_I32 && lane_kind(call->type) != LANE_I64;
    return (call->op == OP_SITOFP || call->op == OP_FPTOSI) && lane_bits(from) == 32 && lane_bits(call->type) == 32;
}

static Ref build_in_place(Builder *b, const IntrinsicCall *call, IntrinsicBuilder *build) {
    b->fn->flags |= FUNCTION_IS_STRICT;
    IntrinsicCall part = *call;
    if (!is_vector(call->type) || suits_vectors(b, call)) {
        for (uint32_t i = 0; i < call->count; i++) part.operands[i] = build_pinned(b, call->operands[i]);
        return build_pinned(b, build(b, &part));
    }
    Ref *lanes = ARENA_NEW(b->fn->arena, Ref, lane_count(call->type));
    part.type = lane_type(call->type);
    for (uint32_t lane = 0; lane < lane_count(call->type); lane++) {
        for (uint32_t i = 0; i < call->count; i++)
            if (is_vector(type_of(b->fn, call->operands[i])))
                part.operands[i] = build_extract(b, call->operands[i], lane);
        lanes[lane] = build_in_place(b, &part, build);
    }
    return build_vector(b, call->type, lanes);
}

static Ref arithmetic(Builder *b, const IntrinsicCall *call) { return build_in_place(b, call, build_arithmetic); }
static Ref extreme(Builder *b, const IntrinsicCall *call) { return build_in_place(b, call, build_extreme); }
static Ref compare(Builder *b, const IntrinsicCall *call) { return build_in_place(b, call, build_compare); }
static Ref conversion(Builder *b, const IntrinsicCall *call) { return build_in_place(b, call, build_conversion); }
static Ref rounded(Builder *b, const IntrinsicCall *call) { return build_in_place(b, call, build_rounded); }
static Ref library(Builder *b, const IntrinsicCall *call) { return build_in_place(b, call, build_library_function); }

#define UNARY(name, op) BUILT(name, "T(T)", FLOATS, arithmetic, op, 0)
#define BINARY(name, build, op) BUILT(name, "T(T,T)", FLOATS, build, op, 0)
#define CONVERSION(name, from, to, op) BUILT_WITH_U(name, "Us(T)", from, to, conversion, op, 0)
#define ROUNDED(name, op) BUILT_WITH_U(name, "Us(T)", FLOATS, ANY_SHAPE(OF_I32 | OF_I64), rounded, op, 0)
#define MATH(name, shape) BUILT(name, shape, FLOATS, library, NONE, 0)

static const Intrinsic rows[] = {
    BINARY("fadd", arithmetic, FADD),
    BINARY("fsub", arithmetic, FSUB),
    BINARY("fmul", arithmetic, FMUL),
    BINARY("fdiv", arithmetic, FDIV),
    BINARY("frem", arithmetic, FREM),
    BUILT("fma", "T(T,T,T)", FLOATS, arithmetic, FMA, 0),
    BUILT("fmuladd", "T(T,T,T)", FLOATS, arithmetic, FMULADD, 0),
    UNARY("sqrt", FSQRT),
    BINARY("minnum", extreme, FMINNUM),
    BINARY("maxnum", extreme, FMAXNUM),
    BINARY("minimum", extreme, FMINIMUM),
    BINARY("maximum", extreme, FMAXIMUM),
    BUILT("fcmp", "Tb(T,T)", FLOATS, compare, FCMP, false),
    BUILT("fcmps", "Tb(T,T)", FLOATS, compare, FCMP, true),

    UNARY("floor", FLOOR),
    UNARY("ceil", CEIL),
    UNARY("trunc", FTRUNC),
    UNARY("round", ROUND_AWAY),
    UNARY("roundeven", ROUND_EVEN),
    UNARY("rint", RINT),
    UNARY("nearbyint", NEARBYINT),
    ROUNDED("lrint", RINT),
    ROUNDED("llrint", RINT),
    ROUNDED("lround", ROUND_AWAY),
    ROUNDED("llround", ROUND_AWAY),
    CONVERSION("fptrunc", FLOATS, FLOATS, FPTRUNC),
    CONVERSION("fpext", FLOATS, FLOATS, FPEXT),
    CONVERSION("fptosi", FLOATS, INTS, FPTOSI),
    CONVERSION("fptoui", FLOATS, INTS, FPTOUI),
    CONVERSION("sitofp", INTS, FLOATS, SITOFP),
    CONVERSION("uitofp", INTS, FLOATS, UITOFP),

    MATH("sin", "T(T)"),
    MATH("cos", "T(T)"),
    MATH("tan", "T(T)"),
    MATH("asin", "T(T)"),
    MATH("acos", "T(T)"),
    MATH("atan", "T(T)"),
    MATH("sinh", "T(T)"),
    MATH("cosh", "T(T)"),
    MATH("tanh", "T(T)"),
    MATH("exp", "T(T)"),
    MATH("exp2", "T(T)"),
    MATH("log", "T(T)"),
    MATH("log2", "T(T)"),
    MATH("log10", "T(T)"),
    MATH("atan2", "T(T,T)"),
    MATH("pow", "T(T,T)"),
    MATH("powi", "T(T,i32)"),
    BUILT_WITH_U("ldexp", "T(T,Us)", FLOATS, ANY_SHAPE(OF_I32), library, NONE, 0),
};

const IntrinsicFamily constrained_intrinsics = {"experimental.constrained.", rows, COUNT_OF(rows), false};
