// Replays constants: as nodes of the open function, and as the values of variables.
#include "llvm/lower/replay.h"

// The words of a number, as the lowering holds them.
static void copy_number(const Replay *r, LLVMValueRef number, uint64_t *words) {
    memcpy(words, words_of(number), payload_of(number).length);
    if (number->type->kind != LLVMPPC_FP128TypeKind || !r->l->module->layout.big_endian) return;
    words[0] = words_of(number)[1];
    words[1] = words_of(number)[0];
}

static void check_members(Replay *r, LLVMValueRef aggregate) {
    LLVMTypeRef type = aggregate->type;
    if (kind_of(aggregate) != KIND_AGGREGATE) return;
    if (aggregate->operand_count != type->count)
        lowering_fail(r->l, ERROR_INVALID, "this constant has too %s elements for type '%s'",
                      aggregate->operand_count < type->count ? "few" : "many", SPELL(r->l, replay_type(r, type)));
    for (uint32_t i = 0; i < aggregate->operand_count; i++)
        llvm_expect_type(r->l, replay_type(r, member_type(type, i)), replay_type(r, operand_at(aggregate, i)->type));
}

static LlvmValue computed_vector(Replay *r, LLVMValueRef vector, LlvmType type) {
    const uint32_t lanes = lane_count(held_type(type));
    Ref *scalars = ARENA_NEW(r->l->scratch, Ref, lanes);
    for (uint32_t i = 0; i < lanes; i++)
        scalars[r->l->module->layout.big_endian ? lanes - 1 - i : i] = replay_constant(r, operand_at(vector, i)).ref;
    return (LlvmValue){type, build_vector(&r->l->b, held_type(type), scalars)};
}

static LlvmValue constant_vector(Replay *r, LLVMValueRef vector, LlvmType type) {
    const uint32_t lanes = lane_count(held_type(type)), width = lane_words(type);
    uint64_t *words = ARENA_ZEROED(r->l->scratch, uint64_t, (size_t)lanes *width);
    bool *is_defined = ARENA_NEW(r->l->scratch, bool, lanes);
    for (uint32_t i = 0; i < lanes; i++) {
        LLVMValueRef lane = kind_of(vector) == KIND_DATA ? NULL : operand_at(vector, i);
        is_defined[i] = !lane || !is_undefined(lane);
        if (!lane)
            words[i] = data_member(vector, i);
        else if (kind_of(lane) == KIND_NUMBER)
            copy_number(r, lane, words + (size_t)i * width);
        else if (is_defined[i] && kind_of(lane) != KIND_ZERO)
            return computed_vector(r, vector, type);
    }
    const LlvmValue value = llvm_partial_constant(r->l, type, words, is_defined);
    mark_value(vector, r->defined_stamp, value);
    return value;
}

static LlvmValue struct_or_array(Replay *r, LLVMValueRef aggregate, LlvmType type) {
    Lowering *l = r->l;
    LlvmValue value = llvm_new_value(l, type);
    for (uint32_t i = 0, next = 0; i < aggregate->type->count; i++) {
        const LlvmValue member = replay_constant(r, constant_member(aggregate, i));
        for (uint32_t part = 0; part < llvm_part_count(l, member.type); part++)
            llvm_set_part(l, &value, next++, llvm_part(l, member, part));
    }
    return value;
}

static NEVER_INLINE LlvmValue any_constant(Replay *r, LLVMValueRef constant, LlvmType type) {
    Lowering *l = r->l;
    if (!llvm_part_count(l, type) && !is_composite(type))
        lowering_fail(l, ERROR_INVALID, "a value cannot have the type 'void'");
    switch (kind_of(constant)) {
    case KIND_NUMBER: {
        uint64_t *words = ARENA_NEW(l->scratch, uint64_t, lane_words(type));
        copy_number(r, constant, words);
        return llvm_constant(l, type, words);
    }
    case KIND_ZERO: return llvm_zero(l, type);
    case KIND_UNDEF:
    case KIND_POISON: return llvm_undef(l, type);
    case KIND_DATA:
    case KIND_AGGREGATE:
        check_members(r, constant);
        return is_composite(type) ? struct_or_array(r, constant, type) : constant_vector(r, constant, type);
    case KIND_EXPRESSION: return replay_operation(r, constant);
    case KIND_BLOCK_ADDRESS:
        if (function_of(operand_at(constant, 1)) != operand_at(constant, 0))
            lowering_fail(l, ERROR_INVALID, "'blockaddress' needs a function and one of its blocks");
        return llvm_symbol_address(l, replay_label(r, operand_at(constant, 1)));
    default:
        if (!is_global(constant)) lowering_fail(l, ERROR_INVALID, "a constant is needed here");
        return llvm_take_address(l, replay_symbol(r, constant), l->position);
    }
}

LlvmValue replay_constant(Replay *r, LLVMValueRef constant) {
    if (constant->stamp == r->defined_stamp && is_graph_constant(constant)) return marked_value(constant);
    const LlvmType type = replay_type(r, constant->type);
    if (kind_of(constant) == KIND_NUMBER && number_bits(constant->type) <= 64)
        return (LlvmValue){type, build_const_bits(&r->l->b, held_type(type), *words_of(constant))};
    replay_descend(r);
    const LlvmValue value = any_constant(r, constant, type);
    replay_ascend(r);
    return value;
}

static void write_data(Replay *r, DataWriter *writer, LLVMValueRef constant, uint64_t offset) {
    if (is_zero_constant(constant) || is_undefined(constant)) return;
    const LlvmType type = replay_type(r, constant->type);
    if (!is_composite(type) || kind_of(constant) == KIND_EXPRESSION) {
        if (is_composite(type)) lowering_fail(r->l, ERROR_UNSUPPORTED, "an aggregate here cannot be an expression");
        llvm_write_constant(writer, offset, replay_constant(r, constant));
        return;
    }
    const Composite *composite = composite_of(&r->l->types, type);
    const uint64_t stride = composite->count ? composite->size / composite->count : 0;
    if (kind_of(constant) == KIND_DATA && stride == 1) {
        llvm_write_bytes(writer, offset, payload_of(constant));
    } else if (kind_of(constant) == KIND_DATA) {
        for (uint64_t i = 0; i < composite->count; i++)
            llvm_write_word(writer, offset + i * stride, (uint32_t)stride, data_member(constant, i));
    } else {
        if (kind_of(constant) != KIND_AGGREGATE) lowering_fail(r->l, ERROR_INVALID, "a constant is needed here");
        check_members(r, constant);
        for (uint32_t i = 0; i < constant->operand_count; i++)
            write_data(r, writer, operand_at(constant, i),
                       offset + (composite->kind == COMPOSITE_ARRAY ? i * stride : composite->offsets[i]));
    }
}

static void retain_listed(Replay *r, LLVMValueRef list) {
    for (uint32_t i = 0; kind_of(list) == KIND_AGGREGATE && i < list->operand_count; i++) {
        LLVMValueRef entry = operand_at(list, i);
        while (kind_of(entry) == KIND_EXPRESSION) entry = operand_at(entry, 0);
        if (is_global(entry)) llvm_retain(r->l, replay_symbol(r, entry));
    }
}

void replay_initializer(Replay *r, LLVMValueRef variable) {
    Lowering *l = r->l;
    const SymbolId symbol = replay_symbol(r, variable);
    LLVMValueRef value = operand_at(variable, 0);
    const LlvmType type = replay_type(r, variable->subject);
    const ValueRole role = llvm_role_of_value(l, symbol);
    llvm_expect_type(l, type, replay_type(r, value->type));
    llvm_begin_constants(l, symbol);
    if (role == VALUE_IS_DATA) {
        DataWriter writer = llvm_begin_data(l, symbol, type);
        write_data(r, &writer, value, 0);
        llvm_end_data(&writer);
    } else if (role == VALUE_LISTS_INITIALIZERS) {
        for (uint32_t i = 0; kind_of(value) == KIND_AGGREGATE && i < value->operand_count; i++)
            llvm_add_initializer(l, symbol, replay_constant(r, operand_at(value, i)));
    } else if (role == VALUE_LISTS_RETAINED) {
        retain_listed(r, value);
    }
}
