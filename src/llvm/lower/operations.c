// Replays operands, and the operations that both instructions and constant expressions have.
#include "lowering/scalars.h"
#include "llvm/lower/replay.h"

static NEVER_INLINE LlvmValue await_value(Replay *r, LLVMValueRef value) {
    if (kind_of(value) == KIND_BLOCK) lowering_fail(r->l, ERROR_INVALID, "a block is not a value");
    if (function_of(value) != r->owner)
        lowering_fail(r->l, ERROR_INVALID, "an operand is %s",
                      function_of(value) ? "of another function" : "in no function");
    const LlvmType type = replay_type(r, value->type);
    if (type == TYPE_VOID) lowering_fail(r->l, ERROR_INVALID, "an operand has no value");
    mark_value(value, r->awaited_stamp, llvm_placeholder(r->l, type));
    return marked_value(value);
}

LlvmValue replay_input(Replay *r, LLVMValueRef value) {
    if (kind_of(value) > KIND_INSTRUCTION) return replay_constant(r, value);
    const bool is_known = value->stamp == r->defined_stamp || value->stamp == r->awaited_stamp;
    return is_known && kind_of(value) != KIND_BLOCK ? marked_value(value) : await_value(r, value);
}

LlvmValue replay_operand(Replay *r, LLVMValueRef user, uint32_t index) {
    LLVMValueRef value = operand_at(user, index);
    if (kind_of(value) > KIND_INSTRUCTION || kind_of(user) != KIND_INSTRUCTION) return replay_constant(r, value);
    const LlvmValue lowered = replay_input(r, value);
    if (value->stamp == r->defined_stamp && !is_composite(lowered.type))
        llvm_note_use(r->l, lowered);
    else
        llvm_note_any_use(r->l, lowered, value->stamp != r->defined_stamp);
    return lowered;
}

static LlvmValue element_address(Replay *r, LLVMValueRef value, LlvmValue base) {
    const uint32_t count = value->operand_count - 1;
    const LlvmType type = replay_type(r, value->subject);
    LlvmValue *indices = ARENA_NEW(r->l->scratch, LlvmValue, count);
    for (uint32_t i = 0; i < count; i++) indices[i] = replay_operand(r, value, i + 1);
    return llvm_element_address(r->l, type, base, indices, count);
}

static LlvmValue shuffle(Replay *r, LLVMValueRef value, LlvmValue x) {
    const LlvmValue y = replay_operand(r, value, 1);
    LLVMValueRef mask = operand_at(value, 2);
    const LlvmType type = replay_type(r, mask->type);
    (void)llvm_part_count(r->l, replay_type(r, value->type));
    if (!is_llvm_vector(type) || llvm_lane(type) != TYPE_I32)
        llvm_fail_operand(r->l, "shufflevector", "a mask of i32 lanes", type);
    if (!is_graph_constant(mask))
        lowering_fail(r->l, ERROR_INVALID, "the mask of a 'shufflevector' must be a constant");
    int32_t *lanes = ARENA_NEW(r->l->scratch, int32_t, lane_count(type));
    for (uint32_t i = 0; i < lane_count(type); i++) lanes[i] = mask_lane(mask, i) < 0 ? MASK_UNDEF : mask_lane(mask, i);
    return llvm_shuffle(r->l, x, y, lanes, lane_count(type));
}

static LlvmValue member_access(Replay *r, LLVMValueRef value, LlvmValue aggregate) {
    const uint32_t *path = (const void *)payload_of(last_operand(value)).chars;
    const uint32_t length = (uint32_t)last_operand(value)->type->count;
    if (opcode_of(value) == LLVMExtractValue) return llvm_extract_value(r->l, aggregate, path, length);
    return llvm_insert_value(r->l, aggregate, replay_operand(r, value, 1), path, length);
}

static LlvmValue cast(Replay *r, LLVMValueRef value, LlvmValue x) {
    const Op op = (Op)opcode_infos[value->opcode].op;
    const LlvmType type = replay_type(r, value->type);
    if (opcode_of(value) == LLVMIntToPtr) return llvm_integer_to_pointer(r->l, x, type);
    if (op == OP_NONE) return llvm_pointer_to_integer(r->l, x, type);
    return llvm_plain_cast(r->l, op, replay_promises(value) & llvm_possible_promises(op), x, type);
}

static LlvmValue arithmetic_or_comparison(Replay *r, LLVMValueRef value, LlvmValue x) {
    const Op op = (Op)opcode_infos[value->opcode].op;
    if (value->operand_count != op_operand_count(op))
        lowering_fail(r->l, ERROR_INVALID, "'%s' has the wrong number of operands", op_name(op));
    const LlvmValue y = op == OP_FNEG ? x : replay_operand(r, value, 1);
    if (opcode_class(opcode_of(value)) == IS_ARITHMETIC)
        return llvm_plain_arithmetic(r->l, op, replay_promises(value) & llvm_possible_promises(op), x, y);
    uint32_t predicate = lowered_predicate(opcode_of(value), value->predicate);
    if (op == OP_ICMP && value->flags & FLAG_SAME_SIGN) predicate = llvm_same_sign_predicate(r->l, predicate, y);
    return llvm_plain_compare(r->l, op, predicate, x, y);
}

uint32_t replay_promises(LLVMValueRef value) {
    static const struct {
        uint32_t flag, promise;
    } meanings[] = {{FLAG_NSW, NO_SIGNED_WRAP},
                    {FLAG_NUW, NO_UNSIGNED_WRAP},
                    {FLAG_EXACT, IS_EXACT},
                    {FLAG_DISJOINT, IS_DISJOINT},
                    {FLAG_NOT_NEGATIVE, NOT_NEGATIVE},
                    {LLVMFastMathNoNaNs, NO_NANS},
                    {LLVMFastMathNoSignedZeros, NO_SIGNED_ZEROS},
                    {LLVMFastMathAllowContract, MAY_CONTRACT},
                    {LLVMFastMathAllowReassoc, MAY_REASSOCIATE}};
    uint32_t promises = 0;
    for (uint32_t i = 0; value->flags && i < COUNT_OF(meanings); i++)
        if (value->flags & meanings[i].flag) promises |= meanings[i].promise;
    return promises;
}

LlvmValue replay_operation(Replay *r, LLVMValueRef value) {
    Lowering *l = r->l;
    const LlvmValue x = replay_operand(r, value, 0);
    switch (opcode_of(value)) {
    case LLVMGetElementPtr: return element_address(r, value, x);
    case LLVMShuffleVector: return shuffle(r, value, x);
    case LLVMExtractValue:
    case LLVMInsertValue: return member_access(r, value, x);
    case LLVMExtractElement: return llvm_extract_element(l, x, replay_operand(r, value, 1));
    case LLVMFreeze: return llvm_freeze(l, x);
    case LLVMInsertElement:
    case LLVMSelect: {
        const LlvmValue y = replay_operand(r, value, 1), z = replay_operand(r, value, 2);
        return opcode_of(value) == LLVMSelect ? llvm_select(l, x, y, z) : llvm_insert_element(l, x, y, z);
    }
    default:
        return opcode_class(opcode_of(value)) == IS_CAST ? cast(r, value, x) : arithmetic_or_comparison(r, value, x);
    }
}
