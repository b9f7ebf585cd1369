// LLVM's functions for arithmetic, comparisons, addresses and lanes: each as an instruction and as a constant.
#include "llvm/core/core.h"

// Defines LLVMBuild`name` and LLVMConst`name` from one expression, in which a null builder `b` asks for a constant.
#define UNPACK(...) __VA_ARGS__
#define BOTH(name, parameters, ...)                                                                                    \
    LLVMValueRef LLVMBuild##name(LLVMBuilderRef b, UNPACK parameters, const char *label) { return __VA_ARGS__; }       \
    LLVMValueRef LLVMConst##name(UNPACK parameters) {                                                                  \
        LLVMBuilderRef b = NULL;                                                                                       \
        const char *label = NULL;                                                                                      \
        return __VA_ARGS__;                                                                                            \
    }

static LLVMValueRef binary(LLVMBuilderRef b, Operation operation, LLVMValueRef x, LLVMValueRef y, const char *label) {
    return build_operation(b, operation, (LLVMValueRef[]){x, y}, 2, label);
}

#define BINARY(name, op, promises)                                                                                     \
    BOTH(name, (LLVMValueRef x, LLVMValueRef y),                                                                       \
         binary(b, (Operation){.opcode = LLVM##op, .flags = (promises)}, x, y, label))
#define PLAIN(name) BINARY(name, name, 0)
#define WRAPPING(name) PLAIN(name) BINARY(NSW##name, name, FLAG_NSW) BINARY(NUW##name, name, FLAG_NUW)
#define NEGATION(name, promises)                                                                                       \
    BOTH(name, (LLVMValueRef x),                                                                                       \
         binary(b, (Operation){.opcode = LLVMSub, .flags = (promises)}, constant_zero(x->type), x, label))

static LLVMValueRef compare(LLVMBuilderRef b, LLVMOpcode opcode, uint32_t predicate, LLVMValueRef x, LLVMValueRef y,
                            const char *label) {
    (void)lowered_predicate(opcode, predicate);
    return binary(b, (Operation){.opcode = opcode, .predicate = predicate}, x, y, label);
}

static LLVMValueRef ternary(LLVMBuilderRef b, LLVMOpcode opcode, LLVMValueRef x, LLVMValueRef y, LLVMValueRef z,
                            const char *label) {
    return build_operation(b, (Operation){.opcode = opcode}, (LLVMValueRef[]){x, y, z}, 3, label);
}

static LLVMValueRef element_address(LLVMBuilderRef b, LLVMTypeRef type, LLVMValueRef base, const LLVMValueRef *indices,
                                    unsigned count, uint32_t flags, const char *label) {
    const Operation operation = {.opcode = LLVMGetElementPtr, .flags = flags, .subject = type};
    return build_listed(b, operation, base, indices, count, NULL, 0, label);
}

#define INDICES LLVMValueRef base, LLVMValueRef *indices, unsigned count
enum { IN_BOUNDS = FLAG_IN_BOUNDS | FLAG_NUSW };

// clang-format off
WRAPPING(Add) WRAPPING(Sub) WRAPPING(Mul) PLAIN(UDiv) PLAIN(SDiv) PLAIN(URem) PLAIN(SRem)
BINARY(ExactUDiv, UDiv, FLAG_EXACT) BINARY(ExactSDiv, SDiv, FLAG_EXACT)
PLAIN(FAdd) PLAIN(FSub) PLAIN(FMul) PLAIN(FDiv) PLAIN(FRem)
PLAIN(Shl) PLAIN(LShr) PLAIN(AShr) PLAIN(And) PLAIN(Or) PLAIN(Xor)
NEGATION(Neg, 0) NEGATION(NSWNeg, FLAG_NSW) NEGATION(NUWNeg, FLAG_NUW)

BOTH(FNeg, (LLVMValueRef x), build_operation(b, (Operation){.opcode = LLVMFNeg}, &x, 1, label))
BOTH(Not, (LLVMValueRef x),
     binary(b, (Operation){.opcode = LLVMXor}, x, constant_words(x->type, NULL, 0, UINT64_MAX), label))
BOTH(ICmp, (LLVMIntPredicate predicate, LLVMValueRef x, LLVMValueRef y), compare(b, LLVMICmp, predicate, x, y, label))
BOTH(FCmp, (LLVMRealPredicate predicate, LLVMValueRef x, LLVMValueRef y), compare(b, LLVMFCmp, predicate, x, y, label))
BOTH(Select, (LLVMValueRef x, LLVMValueRef y, LLVMValueRef z), ternary(b, LLVMSelect, x, y, z, label))
BOTH(InsertElement, (LLVMValueRef x, LLVMValueRef y, LLVMValueRef z), ternary(b, LLVMInsertElement, x, y, z, label))
BOTH(ShuffleVector, (LLVMValueRef x, LLVMValueRef y, LLVMValueRef z), ternary(b, LLVMShuffleVector, x, y, z, label))
BOTH(ExtractElement, (LLVMValueRef x, LLVMValueRef y), binary(b, (Operation){.opcode = LLVMExtractElement}, x, y, label))

BOTH(GEP, (INDICES), element_address(b, pointee_of(base), base, indices, count, 0, label))
BOTH(InBoundsGEP, (INDICES), element_address(b, pointee_of(base), base, indices, count, IN_BOUNDS, label))
BOTH(GEP2, (LLVMTypeRef type, INDICES), element_address(b, type, base, indices, count, 0, label))
BOTH(InBoundsGEP2, (LLVMTypeRef type, INDICES), element_address(b, type, base, indices, count, IN_BOUNDS, label))

LLVMValueRef LLVMBuildGEPWithNoWrapFlags(LLVMBuilderRef b, LLVMTypeRef type, INDICES, const char *label,
                                         LLVMGEPNoWrapFlags flags) {
    // clang-format on
    return element_address(b, type, base, indices, count, address_flags(flags), label);
}

LLVMValueRef LLVMConstGEPWithNoWrapFlags(LLVMTypeRef type, INDICES, LLVMGEPNoWrapFlags flags) {
    return element_address(NULL, type, base, indices, count, address_flags(flags), NULL);
}

LLVMValueRef LLVMBuildStructGEP2(LLVMBuilderRef b, LLVMTypeRef type, LLVMValueRef base, unsigned field,
                                 const char *label) {
    LLVMTypeRef index = graph_integer(type->context, 32);
    return element_address(b, type, base, (LLVMValueRef[]){constant_zero(index), constant_number(index, field)}, 2,
                           IN_BOUNDS | FLAG_NUW, label);
}

LLVMValueRef LLVMBuildStructGEP(LLVMBuilderRef b, LLVMValueRef base, unsigned field, const char *label) {
    return LLVMBuildStructGEP2(b, pointee_of(base), base, field, label);
}

LLVMValueRef LLVMBuildBinOp(LLVMBuilderRef b, LLVMOpcode opcode, LLVMValueRef x, LLVMValueRef y, const char *label) {
    if (opcode < LLVMAdd || opcode > LLVMXor) fatal_error("%u is not the opcode of a binary operation", opcode);
    return binary(b, (Operation){.opcode = opcode}, x, y, label);
}

LLVMValueRef LLVMBuildIsNull(LLVMBuilderRef b, LLVMValueRef x, const char *label) {
    return compare(b, LLVMICmp, LLVMIntEQ, x, constant_zero(x->type), label);
}

LLVMValueRef LLVMBuildIsNotNull(LLVMBuilderRef b, LLVMValueRef x, const char *label) {
    return compare(b, LLVMICmp, LLVMIntNE, x, constant_zero(x->type), label);
}

LLVMValueRef LLVMBuildFreeze(LLVMBuilderRef b, LLVMValueRef x, const char *label) {
    return build_operation(b, (Operation){.opcode = LLVMFreeze}, &x, 1, label);
}

LLVMValueRef LLVMBuildExtractValue(LLVMBuilderRef b, LLVMValueRef aggregate, unsigned index, const char *label) {
    return binary(b, (Operation){.opcode = LLVMExtractValue}, aggregate, constant_path(b->context, &index, 1), label);
}

LLVMValueRef LLVMBuildInsertValue(LLVMBuilderRef b, LLVMValueRef aggregate, LLVMValueRef member, unsigned index,
                                  const char *label) {
    return ternary(b, LLVMInsertValue, aggregate, member, constant_path(b->context, &index, 1), label);
}

static LLVMValueRef as_number(LLVMBuilderRef b, LLVMValueRef pointer) {
    const Operation operation = {.opcode = LLVMPtrToInt, .type = graph_integer(context_of(pointer), 64)};
    return build_operation(b, operation, &pointer, 1, NULL);
}

// Where that member of an array of the type would be, if the array were at address 0.
static LLVMValueRef offset_in(LLVMTypeRef type, uint32_t element, bool takes_second_field) {
    LLVMTypeRef index = graph_integer(type->context, 32);
    const LLVMValueRef indices[] = {constant_number(index, element), constant_number(index, 1)};
    LLVMValueRef null = constant_zero(graph_pointer(type->context, type, 0));
    return as_number(NULL, element_address(NULL, type, null, indices, 1U + takes_second_field, 0, NULL));
}

LLVMValueRef size_of_type(LLVMTypeRef type) { return offset_in(type, 1, false); }
LLVMValueRef LLVMSizeOf(LLVMTypeRef type) { return size_of_type(type); }

LLVMValueRef LLVMAlignOf(LLVMTypeRef type) {
    return offset_in(graph_struct(type->context, (LLVMTypeRef[]){graph_integer(type->context, 1), type}, 2, false), 0,
                     true);
}

LLVMValueRef LLVMBuildPtrDiff2(LLVMBuilderRef b, LLVMTypeRef type, LLVMValueRef x, LLVMValueRef y, const char *label) {
    LLVMValueRef first = as_number(b, x);
    return LLVMBuildExactSDiv(b, LLVMBuildSub(b, first, as_number(b, y), NULL), size_of_type(type), label);
}

LLVMValueRef LLVMBuildPtrDiff(LLVMBuilderRef b, LLVMValueRef x, LLVMValueRef y, const char *label) {
    return LLVMBuildPtrDiff2(b, pointee_of(x), x, y, label);
}

// A cast to the value's own type is that value.
static LLVMValueRef cast(LLVMBuilderRef b, LLVMOpcode opcode, LLVMValueRef x, LLVMTypeRef type, const char *label) {
    return x->type == type ? x : build_operation(b, (Operation){.opcode = opcode, .type = type}, &x, 1, label);
}

// LLVMBitCast where nothing is converted.
static LLVMOpcode cast_opcode(LLVMTypeRef from, bool is_from_signed, LLVMTypeRef to, bool is_to_signed) {
    if (from != shaped_like(to, scalar_of(from))) return LLVMBitCast;
    from = scalar_of(from);
    to = scalar_of(to);
    if (to->kind == LLVMPointerTypeKind && from->kind == LLVMPointerTypeKind)
        return from->count == to->count ? LLVMBitCast : LLVMAddrSpaceCast;
    if (to->kind == LLVMPointerTypeKind) return LLVMIntToPtr;
    if (from->kind == LLVMPointerTypeKind) return LLVMPtrToInt;
    if (is_float_type(from) && !is_float_type(to)) return is_to_signed ? LLVMFPToSI : LLVMFPToUI;
    if (is_float_type(to) && !is_float_type(from)) return is_from_signed ? LLVMSIToFP : LLVMUIToFP;
    if (number_bits(from) == number_bits(to)) return LLVMBitCast;
    if (is_float_type(to)) return number_bits(to) < number_bits(from) ? LLVMFPTrunc : LLVMFPExt;
    if (number_bits(to) < number_bits(from)) return LLVMTrunc;
    return is_from_signed ? LLVMSExt : LLVMZExt;
}

static LLVMOpcode unless_same_width(LLVMOpcode opcode, LLVMValueRef x, LLVMTypeRef type) {
    return number_bits(scalar_of(x->type)) == number_bits(scalar_of(type)) ? LLVMBitCast : opcode;
}

#define CAST_WITH(name, opcode) BOTH(name, (LLVMValueRef x, LLVMTypeRef type), cast(b, opcode, x, type, label))
#define CAST(name) CAST_WITH(name, LLVM##name)
#define CAST_OR_BITCAST(name) CAST(name) CAST_WITH(name##OrBitCast, unless_same_width(LLVM##name, x, type))

// clang-format off
CAST_OR_BITCAST(Trunc) CAST_OR_BITCAST(ZExt) CAST_OR_BITCAST(SExt) CAST(BitCast) CAST(AddrSpaceCast)
CAST(FPToUI) CAST(FPToSI) CAST(UIToFP) CAST(SIToFP) CAST(FPTrunc) CAST(FPExt) CAST(PtrToInt) CAST(IntToPtr)
CAST_WITH(PointerCast, cast_opcode(x->type, false, type, false))
CAST_WITH(FPCast, cast_opcode(x->type, false, type, false))

LLVMOpcode LLVMGetCastOpcode(LLVMValueRef x, LLVMBool is_signed, LLVMTypeRef type, LLVMBool is_to_signed) {
    // clang-format on
    return cast_opcode(x->type, is_signed, type, is_to_signed);
}

LLVMValueRef LLVMBuildCast(LLVMBuilderRef b, LLVMOpcode opcode, LLVMValueRef x, LLVMTypeRef type, const char *label) {
    if (opcode > LLVMPtrToAddr || opcode_class(opcode) != IS_CAST)
        fatal_error("%u is not the opcode of a cast", opcode);
    return cast(b, opcode, x, type, label);
}

LLVMValueRef LLVMBuildIntCast2(LLVMBuilderRef b, LLVMValueRef x, LLVMTypeRef type, LLVMBool is_signed,
                               const char *label) {
    return cast(b, cast_opcode(x->type, is_signed, type, is_signed), x, type, label);
}

LLVMValueRef LLVMBuildIntCast(LLVMBuilderRef b, LLVMValueRef x, LLVMTypeRef type, const char *label) {
    return LLVMBuildIntCast2(b, x, type, true, label);
}

LLVMValueRef LLVMConstIntCast(LLVMValueRef x, LLVMTypeRef type, LLVMBool is_signed) {
    return LLVMBuildIntCast2(NULL, x, type, is_signed, NULL);
}

LLVMOpcode LLVMGetConstOpcode(LLVMValueRef expression) { return opcode_of(expression); }
