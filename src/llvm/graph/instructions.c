// Makes instructions, works out their types, and says which operands are arguments and which are successors.
#include "llvm/graph/graph.h"

#include "lowering/scalars.h"

const OpcodeInfo opcode_infos[] = {
#define OPCODE(name, number, spelling, class, op) [number] = {#spelling, IS_##class, OP_##op},
#include "llvm/graph/opcodes.def"
#undef OPCODE
};

Operation operation_of(LLVMValueRef instruction_or_expression) {
    LLVMValueRef value = instruction_or_expression;
    return (Operation){opcode_of(value), value->predicate, value->flags, value->type, value->subject};
}

uint32_t lowered_predicate(LLVMOpcode opcode, uint32_t predicate) {
    const uint32_t meant = opcode == LLVMICmp ? llvm_integer_predicate(predicate) : predicate;
    if (meant > FCMP_TRUE) fatal_error("%u is not a predicate of '%s'", predicate, opcode_infos[opcode].spelling);
    return meant;
}

// What a typed pointer points to after the indices, or the type so far if one of them makes no sense.
static LLVMTypeRef indexed_type(LLVMTypeRef type, const LLVMValueRef *indices, uint32_t count) {
    for (uint32_t i = 1; i < count; i++) {
        LLVMValueRef index = is_vector_type(indices[i]->type) ? constant_member(indices[i], 0) : indices[i];
        LLVMTypeRef next = type->kind != LLVMStructTypeKind         ? type->element
                           : index && kind_of(index) == KIND_NUMBER ? member_type(type, *words_of(index))
                                                                    : NULL;
        if (next) type = next;
    }
    return type;
}

static LLVMTypeRef address_type(LLVMTypeRef indexed, const LLVMValueRef *operands, uint32_t count) {
    LLVMTypeRef pointer = scalar_of(operands[0]->type), shape = operands[0]->type;
    for (uint32_t i = 1; i < count; i++)
        if (is_vector_type(operands[i]->type)) shape = operands[i]->type;
    if (pointer->kind == LLVMPointerTypeKind && pointer->element)
        pointer =
            graph_pointer(pointer->context, indexed_type(indexed, operands + 1, count - 1), (uint32_t)pointer->count);
    return shaped_like(shape, pointer);
}

static LLVMTypeRef extracted_type(LLVMTypeRef type, LLVMValueRef path) {
    for (uint64_t i = 0; i < path->type->count && member_type(type, data_member(path, i)); i++)
        type = member_type(type, data_member(path, i));
    return type;
}

static LLVMTypeRef inferred_type(const Operation *operation, const LLVMValueRef *operands, uint32_t count) {
    LLVMTypeRef first = count ? operands[0]->type : operation->subject;
    LLVMContextRef context = first->context;
    switch (operation->opcode) {
    case LLVMICmp:
    case LLVMFCmp: return shaped_like(first, graph_integer(context, 1));
    case LLVMAlloca: return graph_pointer(context, operation->subject, 0);
    case LLVMGetElementPtr: return address_type(operation->subject, operands, count);
    case LLVMSelect:
    case LLVMAtomicRMW: return operands[1]->type;
    case LLVMAtomicCmpXchg:
        return graph_struct(context, (LLVMTypeRef[]){operands[1]->type, graph_integer(context, 1)}, 2, false);
    case LLVMExtractElement: return scalar_of(first);
    case LLVMShuffleVector: return shaped_like(operands[2]->type, scalar_of(first));
    case LLVMExtractValue: return extracted_type(first, operands[1]);
    case LLVMCall:
    case LLVMInvoke:
    case LLVMCallBr:
        if (operation->subject->kind != LLVMFunctionTypeKind) fatal_error("a call needs the type of a function");
        return operation->subject->element;
    case LLVMStore: return simple_type(context, LLVMVoidTypeKind);
    default: return opcode_class(operation->opcode) == IS_TERMINATOR ? simple_type(context, LLVMVoidTypeKind) : first;
    }
}

void infer_type(Operation *operation, const LLVMValueRef *operands, uint32_t count) {
    if (!operation->type) operation->type = inferred_type(operation, operands, count);
}

LLVMValueRef instruction_create(Operation operation, const LLVMValueRef *operands, uint32_t count) {
    infer_type(&operation, operands, count);
    LLVMValueRef value =
        member_create(KIND_INSTRUCTION, operation.type, sizeof(GraphMember) + count * sizeof(GraphUse));
    value->opcode = (uint8_t)operation.opcode;
    value->predicate = (uint8_t)operation.predicate;
    value->flags = operation.flags;
    value->subject = operation.subject;
    init_operands(value, (GraphUse *)(as_member(value) + 1), operands, count);
    return value;
}

uint32_t argument_count(LLVMValueRef call) {
    uint32_t count = call->operand_count - 1;
    while (opcode_of(call) != LLVMCall && count && operand_at(call, count - 1)->type->kind == LLVMLabelTypeKind)
        count--;
    return count;
}

GraphUse *successor_use(LLVMValueRef terminator, uint32_t index) {
    uint64_t place = UINT64_MAX, end = terminator->operand_count;
    switch (opcode_of(terminator)) {
    case LLVMBr: place = index < (end + 1) / 2 ? end - 1 - index : end; break; // the true side is last
    case LLVMSwitch: place = 2 * (uint64_t)index + 1; break;
    case LLVMIndirectBr: place = (uint64_t)index + 1; break;
    case LLVMInvoke:
    case LLVMCallBr:
        place = (uint64_t)argument_count(terminator) + index;
        end--;
        break;
    default: break;
    }
    return place < end ? &terminator->operands[place] : NULL;
}

static uint32_t natural_alignment(LLVMTypeRef type, uint32_t depth) {
    enum { DEEPEST = 256, WIDEST_SCALAR = 16 };
    uint32_t alignment = 1;
    if (type->is_packed || depth == DEEPEST) return alignment;
    if (type->kind == LLVMArrayTypeKind) return natural_alignment(type->element, depth + 1);
    for (uint32_t i = 0; type->kind == LLVMStructTypeKind && i < type->count; i++)
        alignment = max_u32(alignment, natural_alignment(type->fields[i], depth + 1));
    const uint32_t bits =
        scalar_of(type)->kind == LLVMPointerTypeKind ? 8 * sizeof(void *) : number_bits(scalar_of(type));
    if (is_vector_type(type))
        return next_power_of_two((min_u32((uint32_t)type->count, MAX_LANES) * min_u32(bits, MAX_INTEGER_BITS) + 7) / 8);
    return max_u32(alignment, min_u32(next_power_of_two((bits + 7) / 8), WIDEST_SCALAR));
}

uint32_t implied_alignment(LLVMValueRef instruction) {
    switch (opcode_of(instruction)) {
    case LLVMAlloca: return natural_alignment(instruction->subject, 0);
    case LLVMStore: return natural_alignment(operand_at(instruction, 0)->type, 0);
    case LLVMAtomicCmpXchg: return natural_alignment(operand_at(instruction, 1)->type, 0);
    default: return natural_alignment(instruction->type, 0);
    }
}
