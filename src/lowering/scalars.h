// Lowers the commonest instructions inline where their operands are plain, and calls the general lowering for any
// others. Each function gives the nodes and the faults of the one in lowering.h that it is named after.
#pragma once

#include "lowering/lowering.h"

// The promises that an operation can make; others that the input gives it are dropped.
static inline uint32_t llvm_possible_promises(Op op) {
    if (op_has(op, ON_FLOATS)) return NO_NANS | NO_SIGNED_ZEROS | MAY_CONTRACT;
    return NO_SIGNED_WRAP | NO_UNSIGNED_WRAP | IS_EXACT | IS_DISJOINT | NOT_NEGATIVE;
}

// From LLVM's own number, which bitcode and the C API share; UINT32_MAX if that is not of an IntPredicate.
static inline uint32_t llvm_integer_predicate(uint64_t number) {
    enum { FIRST = 32 };
    static const uint8_t predicates[] = {ICMP_EQ,  ICMP_NE,  ICMP_UGT, ICMP_UGE, ICMP_ULT,
                                         ICMP_ULE, ICMP_SGT, ICMP_SGE, ICMP_SLT, ICMP_SLE};
    return number - FIRST < COUNT_OF(predicates) ? predicates[number - FIRST] : UINT32_MAX;
}

// Likewise, but it fails.
static inline AtomicUpdate llvm_numbered_update(const Lowering *l, uint64_t number) {
    static const uint8_t updates[] = {RMW_EXCHANGE,
                                      RMW_ADD,
                                      RMW_SUB,
                                      RMW_AND,
                                      RMW_NAND,
                                      RMW_OR,
                                      RMW_XOR,
                                      RMW_SMAX,
                                      RMW_SMIN,
                                      RMW_UMAX,
                                      RMW_UMIN,
                                      RMW_FADD,
                                      RMW_FSUB,
                                      RMW_FMAX,
                                      RMW_FMIN,
                                      RMW_INCREMENT_WRAPPING,
                                      RMW_DECREMENT_WRAPPING,
                                      RMW_SUBTRACT_IF_ABLE,
                                      RMW_SUBTRACT_SATURATING,
                                      RMW_FMAXIMUM,
                                      RMW_FMINIMUM};
    if (number >= COUNT_OF(updates)) lowering_fail(l, ERROR_UNSUPPORTED, "this kind of 'atomicrmw' is not supported");
    return (AtomicUpdate)updates[number];
}

// For `icmp samesign`. Every target can compare signed lanes, but not all can compare unsigned ones.
static inline uint32_t llvm_same_sign_predicate(const Lowering *l, uint32_t predicate, LlvmValue y) {
    return is_llvm_vector(y.type) && !op_has(op_of(l->b.fn, y.ref), FLOATS_FREE) ? icmp_as_signed(predicate)
                                                                                 : predicate;
}

// The weakest order that serves both outcomes of a cmpxchg.
static inline MemoryOrder llvm_either_order(MemoryOrder success, MemoryOrder failure) {
    if (success == ORDER_RELEASE && failure == ORDER_ACQUIRE) return ORDER_ACQUIRE_RELEASE;
    return success > failure ? success : failure;
}

static inline bool is_plain_access(const Lowering *l, LlvmType type, LlvmValue address, uint32_t alignment) {
    return LIKELY(alignment && address.type == l->pointer && type != TYPE_VOID && !is_composite(type));
}

static inline LlvmValue llvm_plain_load(Lowering *l, LlvmType type, LlvmValue address, uint32_t alignment) {
    if (!is_plain_access(l, type, address, alignment))
        return llvm_load(l, type, address, (Access){.alignment = alignment});
    return (LlvmValue){type, llvm_emit(l, OP_LOAD, trailing_zeros(alignment), held_type(type), address.ref, 0, 0)};
}

static inline void llvm_plain_store(Lowering *l, LlvmValue value, LlvmValue address, uint32_t alignment) {
    if (is_plain_access(l, value.type, address, alignment))
        llvm_emit(l, OP_STORE, trailing_zeros(alignment), TYPE_VOID, address.ref, value.ref, 0);
    else
        llvm_store(l, value, address, (Access){.alignment = alignment});
}

static inline LlvmValue llvm_plain_arithmetic(Lowering *l, Op op, uint32_t promises, LlvmValue x, LlvmValue y) {
    if (op_has(op, ON_FLOATS) || !has_integer_lanes(x.type) || x.type != y.type)
        return llvm_arithmetic(l, op, promises, x, y);
    return (LlvmValue){x.type, llvm_emit(l, op, promises & ~(uint32_t)MAY_REASSOCIATE, x.type, x.ref, y.ref, 0)};
}

static inline LlvmValue llvm_plain_cast(Lowering *l, Op op, uint32_t promises, LlvmValue value, LlvmType to) {
    const LlvmType narrow = op == OP_TRUNC ? to : value.type, wide = op == OP_TRUNC ? value.type : to;
    if ((op != OP_TRUNC && op != OP_ZEXT && op != OP_SEXT) || !has_integer_lanes(narrow) || !has_integer_lanes(wide) ||
        is_vector(narrow | wide) || lane_bits(narrow) >= lane_bits(wide))
        return llvm_cast(l, op, promises, value, to);
    return (LlvmValue){to, llvm_emit(l, op, promises & ~(uint32_t)MAY_REASSOCIATE, to, value.ref, 0, 0)};
}

static inline LlvmValue llvm_plain_compare(Lowering *l, Op op, uint32_t predicate, LlvmValue x, LlvmValue y) {
    const bool is_scalar = type_tag(x.type) <= TAG_POINTER && !is_vector(x.type);
    if (op != OP_ICMP || !is_scalar || !is_integer(x.type) || x.type != y.type)
        return llvm_compare(l, op, predicate, x, y);
    return (LlvmValue){TYPE_I1, llvm_emit(l, OP_ICMP, predicate, TYPE_I1, x.ref, y.ref, 0)};
}

// With one index. An optimizer turns most addresses into a number of bytes past another.
static inline LlvmValue llvm_plain_element_address(Lowering *l, LlvmType type, LlvmValue base, LlvmValue index) {
    const Function *fn = l->b.fn;
    if (type == TYPE_I8 && base.type == l->pointer && index.type == held_type(l->pointer)) {
        const Op op = op_of(fn, base.ref);
        if (LIKELY(op != OP_CONST && op != OP_SYMBOL && !is_const_equal(fn, index.ref, 0)))
            return (LlvmValue){base.type, llvm_emit(l, OP_ADD, 0, index.type, base.ref, index.ref, 0)};
    }
    return llvm_element_address(l, type, base, &index, 1);
}
