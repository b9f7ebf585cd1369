// The intrinsics that belong to no architecture.
#include "intrinsics/generic.h"
#include "floats/floats.h"
#include "intrinsics/control.h"

#define INTS ANY_SHAPE(OF_ANY_INTS)
#define FLOATS (ANY_SHAPE(OF_FLOATS) | OR_HELD_FLOATS)
#define INT_VECTORS ANY_VECTOR(OF_ANY_INTS)
#define FLOAT_VECTORS (ANY_VECTOR(OF_FLOATS) | OR_HELD_FLOATS)
#define VECTORS (ANY_VECTOR(OF_ANY_INTS | OF_FLOATS) | OR_STORED_TYPES)
#define ANYTHING (VECTORS | INTS | FLOATS)
#define SIZES SCALAR(OF_INTS)

static Ref build_bit_count(Builder *b, const IntrinsicCall *call) {
    return build_node(b, call->op, intrinsic_constant(b, call, 1) ? NOT_ZERO : 0, call->type, call->operands[0], 0, 0);
}

static Ref build_byte_swap(Builder *b, const IntrinsicCall *call) {
    if (lane_bits(call->type) % 16) intrinsic_fail(b, call, ERROR_INVALID, "needs an even number of bytes");
    return build_unary(b, OP_BSWAP, call->operands[0]);
}

// `argument` is the Op that tells whether it wraps.
static Ref build_with_overflow(Builder *b, const IntrinsicCall *call) {
    const Ref x = call->operands[0], y = call->operands[1];
    const Op test = (Op)call->argument;
    call->results[0] = build_binary(b, call->op, x, y);
    call->results[1] = build_node(b, test, test == OP_ICMP ? ICMP_ULT : 0, with_lane(call->type, TYPE_I1), x, y, 0);
    return NO_REF;
}

// `op` is the right shift that would undo the left one.
static Ref build_saturating_shift(Builder *b, const IntrinsicCall *call) {
    const Ref x = call->operands[0], count = call->operands[1], shifted = build_binary(b, OP_SHL, x, count);
    const uint32_t bits = lane_bits(call->type);
    Ref limit = build_const_bit_range(b, call->type, 0, bits - (call->op == OP_ASHR));
    if (call->op == OP_ASHR) limit = build_binary(b, OP_XOR, build_with_const(b, OP_ASHR, x, bits - 1), limit);
    return build_select(b, build_icmp(b, ICMP_EQ, build_binary(b, call->op, shifted, count), x), shifted, limit);
}

// `argument` is the predicate for less.
static Ref build_three_way_compare(Builder *b, const IntrinsicCall *call) {
    const Ref x = call->operands[0], y = call->operands[1];
    const Ref less = build_cast(b, OP_ZEXT, call->type, build_icmp(b, (IntPredicate)call->argument, x, y));
    return build_binary(b, OP_SUB,
                        build_cast(b, OP_ZEXT, call->type, build_icmp(b, (IntPredicate)call->argument, y, x)), less);
}

static Ref build_canonicalize(Builder *b, const IntrinsicCall *call) {
    return build_node(b, OP_FMUL, FOLLOWS_IEEE, call->type, call->operands[0], build_power_of_two(b, call->type, 0), 0);
}

static Ref build_half_conversion(Builder *b, const IntrinsicCall *call) {
    if (call->op == OP_FPTRUNC) return build_to_short(b, TAG_HALF, call->operands[0]);
    return build_cast(b, OP_FPEXT, call->type, build_from_short(b, TAG_HALF, call->operands[0]));
}

Ref build_rounded_integer(Builder *b, const IntrinsicCall *call) {
    return build_node(b, OP_FPTOSI, IS_EXACT, call->type, build_unary(b, call->op, call->operands[0]), 0, 0);
}

static Ref build_ignoring_nans(Builder *b, const IntrinsicCall *call) {
    Ref x = call->operands[0], y = call->operands[1];
    x = build_select(b, build_fcmp(b, FCMP_UNO, x, x), y, x);
    y = build_select(b, build_fcmp(b, FCMP_UNO, y, y), x, y);
    return build_node(b, call->op, FOLLOWS_IEEE, call->type, x, y, 0);
}

// Each class is a range of the bits read as an unsigned integer; a NaN's sign is ignored.
static Ref build_class_test(Builder *b, const IntrinsicCall *call) {
    uint32_t fraction = 0;
    Ref bits = build_class_bits(b, call->operands[0], &fraction);
    const Type type = type_of(b->fn, bits);
    const uint64_t sign = UINT64_C(1) << (lane_bits(type) - 1), normal = UINT64_C(1) << fraction;
    const uint64_t infinity = sign - normal, quiet = infinity + normal / 2;
    const uint64_t starts[] = {0, 1, normal, infinity, infinity + 1, quiet, sign};
    static const uint8_t flag_of_range[2][6] = {{6, 7, 8, 9, 0, 1}, {5, 4, 3, 2, 0, 1}};
    const uint64_t classes = (uint64_t)intrinsic_constant(b, call, 1);
    uint32_t ranges[2] = {0, 0};
    for (uint32_t i = 0; i < 12; i++) ranges[i / 6] |= (uint32_t)(classes >> flag_of_range[i / 6][i % 6] & 1) << i % 6;

    Ref result = build_const(b, call->type, 0);
    if (ranges[0] == ranges[1]) {
        bits = build_with_const(b, OP_AND, bits, sign - 1);
        ranges[1] = 0;
    }
    for (uint32_t negative = 0; negative < 2; negative++) {
        for (uint32_t left = ranges[negative]; left;) {
            const uint32_t first = trailing_zeros(left), end = first + trailing_zeros(~(left >> first));
            const Ref offset = build_with_const(b, OP_SUB, bits, starts[first] + negative * sign);
            result = build_binary(b, OP_OR, result,
                                  build_icmp(b, ICMP_ULT, offset, build_const(b, type, starts[end] - starts[first])));
            left = left >> end << end;
        }
    }
    return result;
}

static void mark_lifetime(Builder *b, Op marker, Ref address, uint32_t bytes) {
    b->fn->flags |= FUNCTION_MARKS_LIFETIMES;
    build_node(b, marker, 0, TYPE_VOID, address, bytes, 0);
}

// Before LLVM 22 a size comes first, which is -1 for the whole object.
static Ref build_lifetime_marker(Builder *b, const IntrinsicCall *call) {
    uint64_t bytes = UINT32_MAX;
    if (call->count == 2)
        bytes = op_of(b->fn, call->operands[0]) == OP_CONST ? const_lane(b->fn, call->operands[0], 0) : 0;
    mark_lifetime(b, call->op, call->operands[call->count - 1], bytes < UINT32_MAX ? (uint32_t)bytes : UINT32_MAX);
    return NO_REF;
}

// The C library has no functions for floats of 16 bits.
static Ref call_for_floats(Builder *b, const IntrinsicCall *call) {
    const Type type = type_of(b->fn, call->operands[0]), wide = with_lane(type, TYPE_F32);
    IntrinsicCall widened = *call;
    for (uint32_t i = 0; i < call->count; i++)
        if (type_of(b->fn, call->operands[i]) == type)
            widened.operands[i] = build_cast(b, OP_FPEXT, wide, call->operands[i]);
    build_math_call(b, &widened);
    for (uint32_t i = 0; i <= (call->argument > 0); i++)
        if (type_of(b->fn, call->results[i]) == wide)
            call->results[i] = build_cast(b, OP_FPTRUNC, type, call->results[i]);
    return call->results[0];
}

// Calls the C function of the same name for each lane. It returns the first `argument` results through pointers
// that follow the operands, and the one before those, if any, as its value.
Ref build_math_call(Builder *b, const IntrinsicCall *call) {
    const Type type = type_of(b->fn, call->operands[0]);
    if (lane_bits(type) == 16) return call_for_floats(b, call);
    const uint32_t lanes = lane_count(type), indirect = call->argument, room = lane_bits(type) > 64 ? 16 : 8;
    const Type indirect_type = strncmp(call->name, "frexp", 5) ? lane_type(type) : TYPE_I32;
    Ref *values = ARENA_NEW(b->fn->arena, Ref, 2 * lanes), arguments[3];
    for (uint32_t i = 0; i < indirect; i++) {
        arguments[call->count + i] = build_new_slot(b, room, room);
        mark_lifetime(b, OP_LIFETIME_START, arguments[call->count + i], room);
    }
    for (uint32_t lane = 0; lane < lanes; lane++) {
        for (uint32_t i = 0; i < call->count; i++)
            arguments[i] = is_vector(type_of(b->fn, call->operands[i])) ? build_extract(b, call->operands[i], lane)
                                                                        : call->operands[i];
        values[lane] = build_math_function(b, call->name, lane_type(type), indirect == 2 ? TYPE_VOID : lane_type(type),
                                           arguments, call->count + indirect);
        for (uint32_t i = 0; i < indirect; i++)
            values[(2 - indirect + i) * lanes + lane] = build_load(b, indirect_type, arguments[call->count + i], 0, 2);
    }
    for (uint32_t i = 0; i < indirect; i++) mark_lifetime(b, OP_LIFETIME_END, arguments[call->count + i], room);
    for (uint32_t i = 0; i <= (indirect > 0); i++) {
        const Ref *scalars = values + (size_t)i * lanes;
        call->results[i] =
            is_vector(type) ? build_vector(b, vector_type(type_of(b->fn, *scalars), lanes), scalars) : *scalars;
    }
    return call->results[0];
}

static Ref build_length_operation(Builder *b, const IntrinsicCall *call) {
    uint32_t alignment = max_u32(call->alignments[0], 1);
    if (call->op != OP_MEMSET) alignment = min_u32(alignment, max_u32(call->alignments[1], 1));
    const uint32_t access = floor_log2(alignment) | (intrinsic_constant(b, call, 3) ? ACCESS_VOLATILE : 0U);
    const Ref length = build_resize(b, OP_ZEXT, b->fn->module->layout.pointer, call->operands[2]);
    build_node(b, call->op, access | call->argument, TYPE_VOID, call->operands[0], call->operands[1], length);
    return NO_REF;
}

static Ref build_prefetch(Builder *b, const IntrinsicCall *call) {
    const uint32_t aux = (intrinsic_constant(b, call, 1) ? PREFETCH_FOR_WRITE : 0U) |
                         (uint32_t)intrinsic_constant(b, call, 2) |
                         (intrinsic_constant(b, call, 3) ? 0U : PREFETCH_INSTRUCTIONS);
    build_node(b, OP_PREFETCH, aux, TYPE_VOID, call->operands[0], 0, 0);
    return NO_REF;
}

static Ref build_relative_load(Builder *b, const IntrinsicCall *call) {
    const Ref table = call->operands[0], offset = build_resize(b, OP_SEXT, call->type, call->operands[1]);
    const Ref entry = build_load(b, TYPE_I32, build_binary(b, OP_ADD, table, offset), 0, 2);
    return build_binary(b, OP_ADD, table, build_resize(b, OP_SEXT, call->type, entry));
}

static Ref build_va_start(Builder *b, const IntrinsicCall *call) {
    if (!signature_at(b->fn->module, b->fn->signature)->is_variadic)
        intrinsic_fail(b, call, ERROR_INVALID, "is called in a function that is not variadic");
    build_node(b, OP_VA_START, 0, TYPE_VOID, call->operands[0], 0, 0);
    return NO_REF;
}

static Ref build_frame_query(Builder *b, const IntrinsicCall *call) {
    const bool has_offset = call->argument == FRAME_DWARF_ADDRESS;
    const uint32_t depth = call->count && !has_offset ? (uint32_t)intrinsic_constant(b, call, 0) : 0;
    const Ref address = build_node(b, OP_FRAME_QUERY, call->argument, call->type, depth, 0, 0);
    if (!has_offset) return address;
    return build_binary(b, OP_ADD, address, build_resize(b, OP_SEXT, call->type, call->operands[0]));
}

static Ref build_cycle_count(Builder *b, const IntrinsicCall *call) {
    return build_cast(b, OP_ZEXT, call->type, build_node(b, OP_CYCLES, 0, b->fn->module->layout.pointer, 0, 0, 0));
}

static Ref build_clear_cache(Builder *b, const IntrinsicCall *call) {
    return build_library_call(b, "__clear_cache", TYPE_VOID, call->operands, 2);
}

static Ref build_sanitizer_trap(Builder *b, const IntrinsicCall *call) {
    build_node(b, call->op, 0, TYPE_VOID, (uint8_t)intrinsic_constant(b, call, 0), 0, 0);
    return NO_REF;
}

static Ref build_zero(Builder *b, const IntrinsicCall *call) { return build_const(b, call->type, 0); }

static Ref build_constant_test(Builder *b, const IntrinsicCall *call) {
    return build_const(b, TYPE_I1, is_constant(b->fn, call->operands[0]));
}

// The size of the stack slot or variable that starts at this address, or UINT64_MAX.
static uint64_t size_of_object(const Function *fn, const Node *start) {
    if (start->op == OP_SLOT) return fn->slots.items[start->args[0]].size;
    const Symbol *symbol = start->op == OP_SYMBOL ? symbol_at(fn->module, start->args[0]) : NULL;
    const bool is_final = symbol && symbol->kind == SYMBOL_VARIABLE && symbol->is_defined &&
                          symbol->linkage != LINKAGE_WEAK && symbol->linkage != LINKAGE_COMMON;
    return is_final ? symbol->size : UINT64_MAX;
}

// Knows the addresses at a constant distance from a slot or a variable. Of any other the size is unknown.
static Ref build_object_size(Builder *b, const IntrinsicCall *call) {
    enum { MOST_STEPS = 16 };
    const Node *address = node_at(b->fn, call->operands[0]);
    uint64_t offset = 0;
    for (uint32_t i = 0; i < MOST_STEPS && address->op == OP_ADD && op_of(b->fn, address->args[1]) == OP_CONST; i++) {
        offset += (uint64_t)const_signed(node_at(b->fn, address->args[1]));
        address = node_at(b->fn, address->args[0]);
    }
    if (address->op == OP_SYMBOL) offset += (uint64_t)sign_extend(address->args[1], 32);
    const uint64_t size = size_of_object(b->fn, address);
    if (size >= low_mask(lane_bits(call->type)))
        return build_const(b, call->type, intrinsic_constant(b, call, 1) ? 0 : UINT64_MAX);
    return build_const(b, call->type, offset < size ? size - offset : 0);
}

static Ref build_pointer_mask(Builder *b, const IntrinsicCall *call) {
    if (type_of(b->fn, call->operands[1]) != call->type)
        intrinsic_fail(b, call, ERROR_INVALID, "needs a mask as wide as the pointer");
    return build_binary(b, OP_AND, call->operands[0], call->operands[1]);
}

#define IGNORED(name, shape, types) BUILT(name, shape, types, build_first_operand, NONE, 0)
#define MATH(name, shape) BUILT(name, shape, FLOATS, build_math_call, NONE, 0)
#define ROUNDED(name, op) BUILT_WITH_U(name, "Us(T)", FLOATS, ANY_SHAPE(OF_I32 | OF_I64), build_rounded_integer, op, 0)
#define REDUCTION(name, types, op) AS_OP_WITH("vector.reduce." name, "Te(T)", types, REDUCE, OP_##op)
#define FIELDS(count, vectors)                                                                                         \
    BUILT("vector.interleave" #count, "Tx" #count "(" vectors ")", VECTORS, build_interleave, NONE, 0),                \
        BUILT("vector.deinterleave" #count, "{" vectors "}(Tx" #count ")", VECTORS, build_deinterleave, NONE, 0)
#define ONCE_EXPERIMENTAL(name, shape, types, other_types, build)                                                      \
    BUILT_WITH_U(name, shape, types, other_types, build, NONE, 0),                                                     \
        BUILT_WITH_U("experimental." name, shape, types, other_types, build, NONE, 0)

static const Intrinsic rows[] = {
    BUILT("lifetime.start", "void(p)", 0, build_lifetime_marker, LIFETIME_START, 0),
    BUILT("lifetime.end", "void(p)", 0, build_lifetime_marker, LIFETIME_END, 0),
    BUILT("lifetime.start", "void(i64,p)", 0, build_lifetime_marker, LIFETIME_START, 0),
    BUILT("lifetime.end", "void(i64,p)", 0, build_lifetime_marker, LIFETIME_END, 0),
    IGNORED("assume", "void(i1)", 0),
    IGNORED("experimental.noalias.scope.decl", "void()", 0),
    IGNORED("dbg.value", "void()", 0),
    IGNORED("dbg.declare", "void()", 0),
    IGNORED("dbg.assign", "void()", 0),
    IGNORED("dbg.addr", "void()", 0),
    IGNORED("dbg.label", "void()", 0),
    IGNORED("donothing", "void()", 0),
    IGNORED("sideeffect", "void()", 0),
    IGNORED("fake.use", "void(T)", ANYTHING),
    IGNORED("va_end", "void(p)", 0),
    IGNORED("expect", "T(T,T)", INTS),
    IGNORED("expect.with.probability", "T(T,T,f64)", INTS),
    IGNORED("ssa.copy", "T(T)", ANYTHING),
    IGNORED("launder.invariant.group", "p(p)", 0),
    IGNORED("strip.invariant.group", "p(p)", 0),
    IGNORED("annotation", "T(T,p,p,i32)", INTS),
    IGNORED("ptr.annotation", "p(p,p,p,i32,p)", 0),
    IGNORED("var.annotation", "void(p,p,p,i32,p)", 0),
    IGNORED("invariant.end", "void(p,i64,p)", 0),
    BUILT("invariant.start", "p(i64,p)", 0, build_zero, NONE, 0),
    BUILT("is.constant", "i1(T)", ANYTHING, build_constant_test, NONE, 0),
    BUILT("objectsize", "T(p,i1=,i1=,i1=)", SIZES, build_object_size, NONE, 0),

    BUILT("memcpy", "void(p,p,T,i1=)", SIZES, build_length_operation, MEMCPY, 0),
    BUILT("memcpy.inline", "void(p,p,T,i1=)", SIZES, build_length_operation, MEMCPY, ACCESS_IN_LINE),
    BUILT("memmove", "void(p,p,T,i1=)", SIZES, build_length_operation, MEMMOVE, 0),
    BUILT("memset", "void(p,i8,T,i1=)", SIZES, build_length_operation, MEMSET, 0),
    BUILT("memset.inline", "void(p,i8,T,i1=)", SIZES, build_length_operation, MEMSET, ACCESS_IN_LINE),
    BUILT("prefetch", "void(p,i32=0..1,i32=0..3,i32=0..1)", 0, build_prefetch, NONE, 0),
    BUILT("load.relative", "p(p,T)", SIZES, build_relative_load, NONE, 0),
    BUILT("clear_cache", "void(p,p)", 0, build_clear_cache, NONE, 0),
    BUILT("ptrmask", "Tp(Tp,T)", ANY_SHAPE(OF_I32 | OF_I64), build_pointer_mask, AND, 0),
    AS_OP("stacksave", "p()", 0, STACK_SAVE),
    AS_OP("stackrestore", "void(p)", 0, STACK_RESTORE),
    BUILT("frameaddress", "p(i32=0..255)", 0, build_frame_query, NONE, FRAME_ADDRESS),
    BUILT("returnaddress", "p(i32=0..255)", 0, build_frame_query, NONE, FRAME_RETURN_ADDRESS),
    BUILT("addressofreturnaddress", "p()", 0, build_frame_query, NONE, FRAME_RETURN_SLOT),
    BUILT("sponentry", "p()", 0, build_frame_query, NONE, FRAME_ENTRY_STACK),
    BUILT("eh.dwarf.cfa", "p(i32)", 0, build_frame_query, NONE, FRAME_DWARF_ADDRESS),
    AS_OP("thread.pointer", "p()", 0, THREAD_POINTER),
    BUILT("readcyclecounter", "i64()", 0, build_cycle_count, NONE, 0),
    BUILT("readsteadycounter", "i64()", 0, build_zero, NONE, 0), // which means that there is none
    BUILT("va_start", "void(p)", 0, build_va_start, NONE, 0),
    AS_OP("va_copy", "void(p,p)", 0, VA_COPY),
    AS_OP("trap", "void()", 0, TRAP),
    AS_OP("debugtrap", "void()", 0, DEBUG_TRAP),
    BUILT("ubsantrap", "void(i8=)", 0, build_sanitizer_trap, SANITIZER_TRAP, 0),

    AS_OP("smin", "T(T,T)", INTS, SMIN),
    AS_OP("smax", "T(T,T)", INTS, SMAX),
    AS_OP("umin", "T(T,T)", INTS, UMIN),
    AS_OP("umax", "T(T,T)", INTS, UMAX),
    AS_OP("abs", "T(T,i1=)", INTS, ABS),
    AS_OP("sadd.sat", "T(T,T)", INTS, SADD_SAT),
    AS_OP("uadd.sat", "T(T,T)", INTS, UADD_SAT),
    AS_OP("ssub.sat", "T(T,T)", INTS, SSUB_SAT),
    AS_OP("usub.sat", "T(T,T)", INTS, USUB_SAT),
    BUILT("sshl.sat", "T(T,T)", INTS, build_saturating_shift, ASHR, 0),
    BUILT("ushl.sat", "T(T,T)", INTS, build_saturating_shift, LSHR, 0),
    BUILT("sadd.with.overflow", "{T,Tb}(T,T)", INTS, build_with_overflow, ADD, OP_SADD_OVERFLOW),
    BUILT("uadd.with.overflow", "{T,Tb}(T,T)", INTS, build_with_overflow, ADD, OP_UADD_OVERFLOW),
    BUILT("ssub.with.overflow", "{T,Tb}(T,T)", INTS, build_with_overflow, SUB, OP_SSUB_OVERFLOW),
    BUILT("usub.with.overflow", "{T,Tb}(T,T)", INTS, build_with_overflow, SUB, OP_ICMP),
    BUILT("smul.with.overflow", "{T,Tb}(T,T)", INTS, build_with_overflow, MUL, OP_SMUL_OVERFLOW),
    BUILT("umul.with.overflow", "{T,Tb}(T,T)", INTS, build_with_overflow, MUL, OP_UMUL_OVERFLOW),
    BUILT_WITH_U("scmp", "Us(T,T)", INTS, ANY_SHAPE(OF_INTS | 1 << LANE_ODD), build_three_way_compare, NONE, ICMP_SLT),
    BUILT_WITH_U("ucmp", "Us(T,T)", INTS, ANY_SHAPE(OF_INTS | 1 << LANE_ODD), build_three_way_compare, NONE, ICMP_ULT),
    AS_OP("fshl", "T(T,T,T)", INTS, FSHL),
    AS_OP("fshr", "T(T,T,T)", INTS, FSHR),
    AS_OP("ctpop", "T(T)", INTS, CTPOP),
    BUILT("ctlz", "T(T,i1=)", INTS, build_bit_count, CTLZ, 0),
    BUILT("cttz", "T(T,i1=)", INTS, build_bit_count, CTTZ, 0),
    BUILT("bswap", "T(T)", ANY_SHAPE(OF_WIDE_INTS | 1 << LANE_ODD), build_byte_swap, NONE, 0),
    AS_OP("bitreverse", "T(T)", INTS, BITREVERSE),
    BUILT("clmul", "T(T,T)", INTS, build_carryless_product, NONE, 0),
    BUILT("smul.fix", "T(T,T,i32=0..w-1)", INTS, build_fixed_point_product, SEXT, false),
    BUILT("umul.fix", "T(T,T,i32=0..w)", INTS, build_fixed_point_product, ZEXT, false),
    BUILT("smul.fix.sat", "T(T,T,i32=0..w-1)", INTS, build_fixed_point_product, SEXT, true),
    BUILT("umul.fix.sat", "T(T,T,i32=0..w)", INTS, build_fixed_point_product, ZEXT, true),

    AS_OP("fabs", "T(T)", FLOATS, FABS),
    AS_OP("sqrt", "T(T)", FLOATS, FSQRT),
    AS_OP("fma", "T(T,T,T)", FLOATS, FMA),
    AS_OP("fmuladd", "T(T,T,T)", FLOATS, FMULADD),
    AS_OP("copysign", "T(T,T)", FLOATS, COPYSIGN),
    AS_OP("minnum", "T(T,T)", FLOATS, FMINNUM),
    AS_OP("maxnum", "T(T,T)", FLOATS, FMAXNUM),
    AS_OP("minimum", "T(T,T)", FLOATS, FMINIMUM),
    AS_OP("maximum", "T(T,T)", FLOATS, FMAXIMUM),
    BUILT("minimumnum", "T(T,T)", FLOATS, build_ignoring_nans, FMINIMUM, 0),
    BUILT("maximumnum", "T(T,T)", FLOATS, build_ignoring_nans, FMAXIMUM, 0),
    AS_OP("floor", "T(T)", FLOATS, FLOOR),
    AS_OP("ceil", "T(T)", FLOATS, CEIL),
    AS_OP("trunc", "T(T)", FLOATS, FTRUNC),
    AS_OP("round", "T(T)", FLOATS, ROUND_AWAY),
    AS_OP("roundeven", "T(T)", FLOATS, ROUND_EVEN),
    AS_OP("rint", "T(T)", FLOATS, RINT),
    AS_OP("nearbyint", "T(T)", FLOATS, NEARBYINT),
    ROUNDED("lrint", RINT),
    ROUNDED("llrint", RINT),
    ROUNDED("lround", ROUND_AWAY),
    ROUNDED("llround", ROUND_AWAY),
    BUILT_WITH_U("fptosi.sat", "Us(T)", FLOATS, INTS, NULL, FPTOSI_SAT, 0),
    BUILT_WITH_U("fptoui.sat", "Us(T)", FLOATS, INTS, NULL, FPTOUI_SAT, 0),
    BUILT("convert.to.fp16", "i16(T)", SCALAR(OF_FLOATS), build_half_conversion, FPTRUNC, 0),
    BUILT("convert.from.fp16", "T(i16)", SCALAR(OF_FLOATS), build_half_conversion, FPEXT, 0),
    BUILT("canonicalize", "T(T)", FLOATS, build_canonicalize, NONE, 0),
    BUILT("is.fpclass", "Tb(T,i32=0..1023)", FLOATS, build_class_test, NONE, 0),
    AS_OP("arithmetic.fence", "T(T)", FLOATS, OPAQUE),
    MATH("sin", "T(T)"),
    MATH("cos", "T(T)"),
    MATH("tan", "T(T)"),
    MATH("asin", "T(T)"),
    MATH("acos", "T(T)"),
    MATH("atan", "T(T)"),
    MATH("atan2", "T(T,T)"),
    MATH("sinh", "T(T)"),
    MATH("cosh", "T(T)"),
    MATH("tanh", "T(T)"),
    MATH("exp", "T(T)"),
    MATH("exp2", "T(T)"),
    MATH("exp10", "T(T)"),
    MATH("log", "T(T)"),
    MATH("log2", "T(T)"),
    MATH("log10", "T(T)"),
    MATH("pow", "T(T,T)"),
    MATH("powi", "T(T,i32)"),
    BUILT_WITH_U("ldexp", "T(T,Us)", FLOATS, ANY_SHAPE(OF_I32), build_math_call, NONE, 0),
    BUILT_WITH_U("frexp", "{T,Us}(T)", FLOATS, ANY_SHAPE(OF_I32), build_math_call, NONE, 1),
    BUILT("modf", "{T,T}(T)", FLOATS, build_math_call, NONE, 1),
    BUILT("sincos", "{T,T}(T)", FLOATS, build_math_call, NONE, 2),

    REDUCTION("add", INT_VECTORS, ADD),
    REDUCTION("mul", INT_VECTORS, MUL),
    REDUCTION("and", INT_VECTORS, AND),
    REDUCTION("or", INT_VECTORS, OR),
    REDUCTION("xor", INT_VECTORS, XOR),
    REDUCTION("smin", INT_VECTORS, SMIN),
    REDUCTION("smax", INT_VECTORS, SMAX),
    REDUCTION("umin", INT_VECTORS, UMIN),
    REDUCTION("umax", INT_VECTORS, UMAX),
    REDUCTION("fmin", FLOAT_VECTORS, FMINNUM),
    REDUCTION("fmax", FLOAT_VECTORS, FMAXNUM),
    REDUCTION("fminimum", FLOAT_VECTORS, FMINIMUM),
    REDUCTION("fmaximum", FLOAT_VECTORS, FMAXIMUM),
    BUILT("vector.reduce.fadd", "Te(Te,T)", FLOAT_VECTORS, build_ordered_reduction, FADD, 0),
    BUILT("vector.reduce.fmul", "Te(Te,T)", FLOAT_VECTORS, build_ordered_reduction, FMUL, 0),
    ONCE_EXPERIMENTAL("vector.partial.reduce.add", "T(T,U)", INT_VECTORS, INT_VECTORS, build_partial_sum),
    BUILT("masked.load", "T(p,Tb,T)", VECTORS, build_masked_access, MASKED_LOAD, 0),
    BUILT("masked.load", "T(p,i32=,Tb,T)", VECTORS, build_masked_access, MASKED_LOAD, 0),
    BUILT("masked.store", "void(T,p,Tb)", VECTORS, build_masked_access, MASKED_STORE, 0),
    BUILT("masked.store", "void(T,p,i32=,Tb)", VECTORS, build_masked_access, MASKED_STORE, 0),
    BUILT("masked.gather", "T(Tp,Tb,T)", VECTORS, build_masked_access, GATHER, 0),
    BUILT("masked.gather", "T(Tp,i32=,Tb,T)", VECTORS, build_masked_access, GATHER, 0),
    BUILT("masked.scatter", "void(T,Tp,Tb)", VECTORS, build_masked_access, SCATTER, 0),
    BUILT("masked.scatter", "void(T,Tp,i32=,Tb)", VECTORS, build_masked_access, SCATTER, 0),
    BUILT("masked.expandload", "T(p,Tb,T)", VECTORS, build_packed_access, PACKED_LOAD, 0),
    BUILT("masked.compressstore", "void(T,p,Tb)", VECTORS, build_packed_access, PACKED_STORE, 0),
    ONCE_EXPERIMENTAL("vector.reverse", "T(T)", VECTORS, 0, build_reverse),
    ONCE_EXPERIMENTAL("vector.splice", "T(T,T,i32=-n..n-1)", VECTORS, 0, build_splice),
    BUILT("vector.splice.left", "T(T,T,i32=0..n-1)", VECTORS, build_splice, NONE, 0),
    BUILT("vector.splice.right", "T(T,T,i32=0..n)", VECTORS, build_splice, NONE, true),
    ONCE_EXPERIMENTAL("vector.interleave2", "Td(T,T)", VECTORS, 0, build_interleave),
    ONCE_EXPERIMENTAL("vector.deinterleave2", "{T,T}(Td)", VECTORS, 0, build_deinterleave),
    FIELDS(3, "T,T,T"),
    FIELDS(4, "T,T,T,T"),
    FIELDS(5, "T,T,T,T,T"),
    FIELDS(6, "T,T,T,T,T,T"),
    FIELDS(7, "T,T,T,T,T,T,T"),
    FIELDS(8, "T,T,T,T,T,T,T,T"),
    BUILT("experimental.vector.compress", "T(T,Tb,T)", VECTORS, build_compress, NONE, 0),
    ONCE_EXPERIMENTAL("vector.extract", "U(T,i64=0..n-1)", VECTORS, VECTORS, build_subvector_extract),
    ONCE_EXPERIMENTAL("vector.insert", "T(T,U,i64=0..n-1)", VECTORS, VECTORS, build_subvector_insert),
    ONCE_EXPERIMENTAL("stepvector", "T()", ANY_VECTOR(OF_INTS), 0, build_step_vector),
    BUILT_WITH_U("get.active.lane.mask", "T(U,U)", ANY_VECTOR(1 << LANE_I1), SCALAR(OF_I32 | OF_I64),
                 build_active_lane_mask, NONE, 0),
    BUILT_WITH_U("experimental.cttz.elts", "U(T,i1=)", INT_VECTORS, SIZES, build_first_set_lane, NONE, 0),
    BUILT("experimental.vector.extract.last.active", "Te(T,Tb,Te)", VECTORS, build_last_active_lane, NONE, 0),

    CONTROL("get.rounding", "i32()", control_access, READ, ROUNDING),
    CONTROL("flt.rounds", "i32()", control_access, READ, ROUNDING),
    CONTROL("set.rounding", "void(i32)", control_access, WRITE, ROUNDING),
};

const IntrinsicFamily generic_intrinsics = {"", rows, COUNT_OF(rows), false};
