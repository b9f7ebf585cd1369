// Folds operations on constants, as LLVM's builder does and as its clients expect: they use the results as masks and as
// members of other constants. The arithmetic is the interpreter's, one lane at a time.
#include "llvm/graph/graph.h"

#include "api/floats.h"
#include "interp/evaluate.h"

#include <stdlib.h>

enum { MOST_FOLDED_MEMBERS = MAX_LANES };

static LLVMValueRef poison(LLVMTypeRef type) { return constant_undefined(type, KIND_POISON); }
static bool is_integer_constant(LLVMValueRef value) {
    return kind_of(value) == KIND_NUMBER && value->type->kind == LLVMIntegerTypeKind;
}

// UINT64_MAX for one that needs more bits.
static uint64_t index_in(LLVMValueRef number) {
    for (uint32_t i = 1; i < payload_of(number).length / sizeof(uint64_t); i++)
        if (words_of(number)[i]) return UINT64_MAX;
    return *words_of(number);
}

static bool converts_sensibly(Op op, LlvmType from, LlvmType to) {
    const bool gives_floats = op == OP_SITOFP || op == OP_UITOFP || op == OP_FPEXT || op == OP_FPTRUNC;
    if (gives_floats ? !has_float_lanes(to) : !has_integer_lanes(to)) return false;
    if (op == OP_TRUNC || op == OP_FPTRUNC) return lane_bits(to) < lane_bits(from);
    return (op != OP_ZEXT && op != OP_SEXT && op != OP_FPEXT) || lane_bits(to) > lane_bits(from);
}

static LLVMValueRef interpret(const Operation *operation, LLVMTypeRef type, const LLVMValueRef *operands,
                              uint32_t count) {
    const Op op = (Op)opcode_infos[operation->opcode].op;
    const OpcodeClass class = opcode_class(operation->opcode);
    const LlvmType from = lowered_number_type(operands[0]->type), to = lowered_number_type(type);
    if (count != op_operand_count(op) || operands[count - 1]->type != operands[0]->type) return NULL;
    if (op_has(op, ON_FLOATS) ? !has_float_lanes(from) : !has_integer_lanes(from)) return NULL;
    if (class == IS_CAST && !converts_sensibly(op, from, to)) return NULL;
    Value values[2];
    for (uint32_t i = 0; i < count; i++) values[i] = (Value){from, words_of(operands[i])};
    const uint32_t aux = class == IS_COMPARISON ? lowered_predicate(operation->opcode, operation->predicate) : 0;
    const Node node = {(uint16_t)op, (uint16_t)aux, to, {0}};
    uint64_t words[MAX_INTEGER_BITS / 64];
    if (evaluate(NULL, &node, values, 0, words)) return constant_words(type, words, lane_words(to), 0);
    return class == IS_ARITHMETIC ? poison(type) : NULL;
}

static LLVMValueRef fold_scalar_cast(const Operation *operation, LLVMTypeRef type, LLVMValueRef x) {
    const bool is_from_pointer = x->type->kind == LLVMPointerTypeKind,
               is_to_pointer = type->kind == LLVMPointerTypeKind;
    bool is_inexact = false;
    switch (operation->opcode) {
    case LLVMBitCast:
        if (is_from_pointer) return is_to_pointer && kind_of(x) == KIND_ZERO ? constant_zero(type) : NULL;
        if (number_bits(type) != number_bits(x->type) || type->kind == LLVMPPC_FP128TypeKind ||
            x->type->kind == LLVMPPC_FP128TypeKind)
            return NULL;
        return constant_words(type, words_of(x), (number_bits(type) + 63) / 64, 0);
    case LLVMPtrToInt:
    case LLVMPtrToAddr: return is_from_pointer && type->kind == LLVMIntegerTypeKind ? constant_zero(type) : NULL;
    case LLVMIntToPtr:
        return is_to_pointer && is_integer_constant(x) && is_zero_constant(x) ? constant_zero(type) : NULL;
    case LLVMFPExt:
    case LLVMFPTrunc:
        if (!is_float_type(type) || !is_float_type(x->type) || number_bits(x->type) > 64) return NULL;
        if (number_bits(type) == number_bits(x->type)) return NULL;
        if ((number_bits(type) > number_bits(x->type)) != (operation->opcode == LLVMFPExt)) return NULL;
        return constant_float(type, float_value(x, &is_inexact));
    default: return kind_of(x) == KIND_NUMBER ? interpret(operation, type, &x, 1) : NULL;
    }
}

// An undefined operand counts as zero, which is one of the things that it may be.
static LLVMValueRef fold_lane(const Operation *operation, LLVMTypeRef type, LLVMValueRef *lanes, uint32_t count) {
    if (operation->opcode == LLVMSelect) {
        if (lanes[0]->type != graph_integer(type->context, 1) || lanes[1]->type != lanes[2]->type) return NULL;
        if (kind_of(lanes[0]) == KIND_NUMBER) return lanes[is_zero_constant(lanes[0]) ? 2 : 1];
        return is_undefined(lanes[0]) ? lanes[2] : NULL;
    }
    const bool is_cast = opcode_class(operation->opcode) == IS_CAST;
    if (operation->opcode == LLVMBitCast && is_undefined(lanes[0]) && number_bits(type) == number_bits(lanes[0]->type))
        return constant_undefined(type, kind_of(lanes[0]));
    for (uint32_t i = 0; i < count; i++) {
        if (is_undefined(lanes[i])) lanes[i] = constant_zero(lanes[i]->type);
        if (kind_of(lanes[i]) != KIND_NUMBER && (!is_cast || kind_of(lanes[i]) != KIND_ZERO)) return NULL;
    }
    return is_cast ? fold_scalar_cast(operation, type, lanes[0]) : interpret(operation, type, lanes, count);
}

// Gives one member of the result, or null.
typedef LLVMValueRef MemberFolder(const Operation *operation, const LLVMValueRef *operands, uint32_t count,
                                  uint32_t index);

static LLVMValueRef fold_members(const Operation *operation, const LLVMValueRef *operands, uint32_t count,
                                 MemberFolder *fold) {
    LLVMTypeRef type = operation->type;
    if (type->kind == LLVMScalableVectorTypeKind || type->count > MOST_FOLDED_MEMBERS) return NULL;
    LLVMValueRef *members = heap_allocate((size_t)type->count * sizeof(LLVMValueRef));
    uint32_t done = 0;
    while (done < type->count && (members[done] = fold(operation, operands, count, done))) done++;
    LLVMValueRef result = done == type->count ? constant_aggregate(type, members, done) : NULL;
    free(members);
    return result;
}

static LLVMValueRef lanewise_member(const Operation *operation, const LLVMValueRef *operands, uint32_t count,
                                    uint32_t index) {
    LLVMValueRef lanes[3] = {0};
    for (uint32_t i = 0; i < count; i++) {
        lanes[i] = constant_member(operands[i], index);
        if (!lanes[i]) return NULL;
    }
    return fold_lane(operation, operation->type->element, lanes, count);
}

static LLVMValueRef fold_any_lanes(const Operation *operation, const LLVMValueRef *operands, uint32_t count) {
    LLVMTypeRef type = operation->type;
    const bool is_whole = operation->opcode == LLVMSelect && !is_vector_type(operands[0]->type);
    LLVMValueRef lanes[3] = {0};
    for (uint32_t i = 0; i < count; i++) {
        lanes[i] = operands[i];
        if (!is_whole && operands[i]->type != shaped_like(type, scalar_of(operands[i]->type))) return NULL;
    }
    if (is_vector_type(type) && !is_whole) return fold_members(operation, operands, count, lanewise_member);
    return fold_lane(operation, type, lanes, count);
}

static LLVMValueRef fold_lanewise(const Operation *operation, const LLVMValueRef *operands, uint32_t count) {
    if (!is_float_type(scalar_of(operation->type)) && !is_float_type(scalar_of(operands[0]->type)))
        return fold_any_lanes(operation, operands, count);
    const fenv_t floats = use_default_floats();
    LLVMValueRef result = fold_any_lanes(operation, operands, count);
    restore_floats(&floats);
    return result;
}

static uint64_t total_bits(LLVMTypeRef type) {
    return (is_vector_type(type) ? type->count : 1) * number_bits(scalar_of(type));
}

static bool is_all_ones(LLVMValueRef x) {
    return number_bits(scalar_of(x->type)) && x == constant_words(x->type, NULL, 0, UINT64_MAX);
}

// Where the lanes change, only what is the same in either byte order is known.
static LLVMValueRef fold_bitcast(const Operation *operation, LLVMValueRef x) {
    LLVMTypeRef type = operation->type;
    if (x->type == type) return x;
    if (kind_of(x) == KIND_EXPRESSION && opcode_of(x) == LLVMBitCast && operand_at(x, 0)->type == type)
        return operand_at(x, 0);
    if (x->type == shaped_like(type, scalar_of(x->type))) return fold_any_lanes(operation, &x, 1);
    if (!total_bits(type) || total_bits(type) != total_bits(x->type)) return NULL;
    if (is_undefined(x)) return constant_undefined(type, kind_of(x));
    if (is_zero_constant(x)) return constant_zero(type);
    return is_all_ones(x) ? constant_words(type, NULL, 0, UINT64_MAX) : NULL;
}

static LLVMValueRef shuffled_member(const Operation *operation, const LLVMValueRef *operands, uint32_t count,
                                    uint32_t index) {
    const int32_t lane = mask_lane(operands[count - 1], index);
    const uint64_t lanes = operands[0]->type->count;
    if (lane < 0) return poison(operation->type->element);
    return (uint64_t)lane < lanes ? constant_member(operands[0], (uint64_t)lane)
                                  : constant_member(operands[1], (uint64_t)lane - lanes);
}

// The last operand is an index, or a path of one step.
static LLVMValueRef inserted_member(const Operation *operation, const LLVMValueRef *operands, uint32_t count,
                                    uint32_t index) {
    LLVMValueRef place = operands[count - 1];
    const bool is_new = index == (operation->opcode == LLVMInsertValue ? data_member(place, 0) : index_in(place));
    return is_new ? operands[1] : constant_member(operands[0], index);
}

static LLVMValueRef fold_element_address(const Operation *operation, const LLVMValueRef *operands, uint32_t count) {
    for (uint32_t i = 1; i < count; i++)
        if (!is_zero_constant(operands[i])) return NULL;
    return operands[0]->type == operation->type ? operands[0] : NULL;
}

LLVMValueRef fold_operation(const Operation *operation, const LLVMValueRef *operands, uint32_t count) {
    for (uint32_t i = 0; i < count; i++)
        if (!is_graph_constant(operands[i])) return NULL;
    if (!count) return NULL;
    LLVMValueRef x = operands[0], last = operands[count - 1];
    switch (operation->opcode) {
    case LLVMBitCast: return fold_bitcast(operation, x);
    case LLVMSelect: return fold_lanewise(operation, operands, count);
    case LLVMGetElementPtr: return fold_element_address(operation, operands, count);
    case LLVMExtractElement:
        if (!is_vector_type(x->type) || !is_integer_constant(last)) return NULL;
        return index_in(last) < x->type->count ? constant_member(x, index_in(last)) : poison(operation->type);
    case LLVMInsertElement:
        if (!is_vector_type(x->type) || !is_integer_constant(last)) return NULL;
        return fold_members(operation, operands, count, inserted_member);
    case LLVMShuffleVector:
        if (!is_vector_type(x->type) || x->type != operands[1]->type || !is_vector_type(last->type)) return NULL;
        return fold_members(operation, operands, count, shuffled_member);
    case LLVMExtractValue:
        for (uint64_t i = 0; x && i < last->type->count; i++) x = constant_member(x, data_member(last, i));
        return x;
    case LLVMInsertValue:
        if (last->type->count != 1 || !member_type(x->type, data_member(last, 0))) return NULL;
        return fold_members(operation, operands, count, inserted_member);
    default: {
        const OpcodeClass class = opcode_class(operation->opcode);
        const bool is_lanewise = class == IS_ARITHMETIC || class == IS_CAST || class == IS_COMPARISON;
        return is_lanewise ? fold_lanewise(operation, operands, count) : NULL;
    }
    }
}

LLVMValueRef constant_expression(Operation operation, const LLVMValueRef *operands, uint32_t count) {
    infer_type(&operation, operands, count);
    LLVMValueRef folded = fold_operation(&operation, operands, count);
    return folded ? folded : unique_value(KIND_EXPRESSION, &operation, operands, count, (Span){0});
}
