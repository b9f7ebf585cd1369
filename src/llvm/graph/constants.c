// Makes constants, each in the one form that LLVM would give it, and looks into them.
#include "llvm/graph/graph.h"

#include <stdlib.h>

// A key's head is the kind and the operation; its body is the operands or the payload.
enum { HEAD_WORDS = 3, FEW_BYTES = 256 };

LLVMValueRef unique_value(GraphKind kind, const Operation *operation, const LLVMValueRef *operands, uint32_t count,
                          Span payload) {
    const uint64_t head[HEAD_WORDS] = {(uint64_t)operation->flags << 32 | operation->predicate << 16 |
                                           (uint32_t)operation->opcode << 8 | kind,
                                       (uintptr_t)operation->type, (uintptr_t)operation->subject};
    const Key key = count ? (Key){head, operands, sizeof head, count * sizeof(LLVMValueRef)}
                          : (Key){head, payload.chars, sizeof head, payload.length};
    LLVMValueRef value =
        table_intern(&operation->type->context->constants, key, sizeof *value + count * sizeof(GraphUse));
    if (value->type) return value;
    *value = (struct LLVMOpaqueValue){.kind = (uint8_t)kind,
                                      .opcode = (uint8_t)operation->opcode,
                                      .predicate = (uint8_t)operation->predicate,
                                      .flags = operation->flags,
                                      .type = operation->type,
                                      .subject = operation->subject};
    for (uint32_t i = 0; i < count; i++) value->keeps_uses |= operands[i] && operands[i]->keeps_uses;
    init_operands(value, (GraphUse *)(value + 1), operands, count);
    return value;
}

Span payload_of(LLVMValueRef value) {
    const Entry *entry = entry_of(value);
    const uint32_t head_size = HEAD_WORDS * sizeof(uint64_t);
    return (Span){entry->key + head_size, entry->key_size - head_size};
}

void free_constant(LLVMValueRef constant) {
    drop_operands(constant);
    table_remove(&context_of(constant)->constants, constant);
    entry_free(constant);
}

static LLVMValueRef leaf(GraphKind kind, LLVMTypeRef type, const void *payload, size_t size) {
    return unique_value(kind, &(Operation){.type = type}, NULL, 0, (Span){payload, (uint32_t)size});
}

LLVMValueRef constant_zero(LLVMTypeRef type) {
    return number_bits(type) ? constant_number(type, 0) : leaf(KIND_ZERO, type, NULL, 0);
}

LLVMValueRef constant_undefined(LLVMTypeRef type, GraphKind undef_or_poison) {
    return leaf(undef_or_poison, type, NULL, 0);
}

// Room that is on the stack if it is small.
typedef struct {
    void *bytes;
    uint64_t few[FEW_BYTES / sizeof(uint64_t)];
} Room;

static void *room_take(Room *room, size_t size) {
    return room->bytes = size <= sizeof room->few ? room->few : heap_allocate(size);
}

static LLVMValueRef room_release(const Room *room, LLVMValueRef result) {
    if (room->bytes != room->few) free(room->bytes);
    return result;
}

LLVMValueRef constant_words(LLVMTypeRef type, const uint64_t *words, uint32_t count, uint64_t filler) {
    if (is_vector_type(type)) return constant_splat(type, constant_words(type->element, words, count, filler));
    const uint32_t bits = number_bits(type), needed = (bits + 63) / 64;
    if (!bits) fatal_error("a number needs an integer or floating-point type");
    Room room;
    uint64_t *cut = room_take(&room, needed * sizeof *cut);
    for (uint32_t i = 0; i < needed; i++) cut[i] = (i < count ? words[i] : filler) & low_mask(bits - 64 * i);
    return room_release(&room, leaf(KIND_NUMBER, type, cut, needed * sizeof *cut));
}

LLVMValueRef constant_splat(LLVMTypeRef vector, LLVMValueRef scalar) {
    const uint32_t lanes = (uint32_t)vector->count;
    Room room;
    LLVMValueRef *members = room_take(&room, lanes * sizeof(LLVMValueRef));
    for (uint32_t i = 0; i < lanes; i++) members[i] = scalar;
    return room_release(&room, constant_aggregate(vector, members, lanes));
}

LLVMValueRef constant_data(LLVMTypeRef type, Span bytes) {
    for (uint32_t i = 0; i < bytes.length; i++)
        if (bytes.chars[i]) return leaf(KIND_DATA, type, bytes.chars, bytes.length);
    return constant_zero(type);
}

// The size of a member, if the type's constants are KIND_DATA; else 0.
static uint32_t data_member_bytes(LLVMTypeRef type) {
    const uint32_t bits = type->kind == LLVMStructTypeKind ? 0 : number_bits(type->element);
    return bits >= 8 && bits <= 64 && is_power_of_two(bits) ? bits / 8 : 0;
}

static LLVMValueRef pack_numbers(LLVMTypeRef type, const LLVMValueRef *members, uint32_t count) {
    const uint32_t size = data_member_bytes(type);
    Room room;
    void *bytes = room_take(&room, (size_t)count * size);
    for (uint32_t i = 0; i < count; i++) {
        const uint64_t bits = *words_of(members[i]);
        switch (size) {
        case 1: ((uint8_t *)bytes)[i] = (uint8_t)bits; break;
        case 2: ((uint16_t *)bytes)[i] = (uint16_t)bits; break;
        case 4: ((uint32_t *)bytes)[i] = (uint32_t)bits; break;
        default: ((uint64_t *)bytes)[i] = bits; break;
        }
    }
    return room_release(&room, leaf(KIND_DATA, type, bytes, (size_t)count * size));
}

uint64_t data_member(LLVMValueRef data, uint64_t index) {
    const void *bytes = payload_of(data).chars;
    switch (number_bits(data->type->element)) {
    case 8: return ((const uint8_t *)bytes)[index];
    case 16: return ((const uint16_t *)bytes)[index];
    case 32: return ((const uint32_t *)bytes)[index];
    default: return ((const uint64_t *)bytes)[index];
    }
}

LLVMValueRef constant_aggregate(LLVMTypeRef type, const LLVMValueRef *members, uint32_t count) {
    bool fits = count == type->count, is_zero = true;
    uint32_t kinds = 0;
    for (uint32_t i = 0; i < count; i++) {
        fits &= members[i]->type == member_type(type, i);
        is_zero = is_zero && is_zero_constant(members[i]);
        kinds |= 1U << kind_of(members[i]);
    }
    if (fits && is_zero) return constant_zero(type);
    if (fits && (kinds == 1U << KIND_UNDEF || kinds == 1U << KIND_POISON))
        return constant_undefined(type, kind_of(members[0]));
    if (fits && kinds == 1U << KIND_NUMBER && data_member_bytes(type)) return pack_numbers(type, members, count);
    return unique_value(KIND_AGGREGATE, &(Operation){.type = type}, members, count, (Span){0});
}

LLVMValueRef constant_path(LLVMContextRef context, const uint32_t *indices, uint32_t count) {
    return leaf(KIND_DATA, graph_sequence(LLVMArrayTypeKind, graph_integer(context, 32), count), indices,
                count * sizeof *indices);
}

LLVMValueRef constant_block_address(LLVMValueRef function, LLVMValueRef block) {
    LLVMContextRef context = context_of(block);
    return unique_value(KIND_BLOCK_ADDRESS, &(Operation){.type = graph_pointer(context, graph_integer(context, 8), 0)},
                        (LLVMValueRef[]){function, block}, 2, (Span){0});
}

LLVMValueRef inline_assembly(LLVMTypeRef function_type, Span code, Span constraints, uint32_t flags) {
    const Operation operation = {
        .flags = flags, .type = graph_pointer(function_type->context, function_type, 0), .subject = function_type};
    const Span both = {
        heap_format("%.*s%c%.*s", (int)code.length, code.chars, 0, (int)constraints.length, constraints.chars),
        (uint32_t)(strnlen(code.chars, code.length) + 1 + strnlen(constraints.chars, constraints.length))};
    LLVMValueRef value = unique_value(KIND_ASSEMBLY, &operation, NULL, 0, both);
    free((char *)both.chars);
    return value;
}

LLVMValueRef constant_member(LLVMValueRef constant, uint64_t index) {
    LLVMTypeRef type = member_type(constant->type, index);
    if (!type) return NULL;
    switch (kind_of(constant)) {
    case KIND_DATA: return constant_number(type, data_member(constant, index));
    case KIND_ZERO: return constant_zero(type);
    case KIND_UNDEF:
    case KIND_POISON: return constant_undefined(type, kind_of(constant));
    case KIND_AGGREGATE: return index < constant->operand_count ? operand_at(constant, (uint32_t)index) : NULL;
    default: return NULL;
    }
}

bool is_zero_constant(LLVMValueRef value) {
    if (kind_of(value) != KIND_NUMBER) return kind_of(value) == KIND_ZERO;
    for (uint32_t i = 0; i < payload_of(value).length / sizeof(uint64_t); i++)
        if (words_of(value)[i]) return false;
    return true;
}

int32_t mask_lane(LLVMValueRef mask, uint32_t index) {
    if (kind_of(mask) == KIND_DATA) return (int32_t)min_u32((uint32_t)data_member(mask, index), INT32_MAX);
    LLVMValueRef lane = constant_member(mask, index);
    if (lane && kind_of(lane) == KIND_NUMBER) return (int32_t)min_u32((uint32_t)*words_of(lane), INT32_MAX);
    return lane && is_undefined(lane) ? -1 : INT32_MAX;
}
