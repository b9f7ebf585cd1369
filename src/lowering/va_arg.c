// Lowers the `va_arg` instruction, which clang expands itself but other front ends leave in.
#include "lowering/lowering.h"

// The part of a va_list that walks the saved registers of one bank. The next one is at `*base + *offset`,
// and they have run out once the i32 `*offset` reaches `limit`.
typedef struct {
    uint8_t base_field, offset_field;
    uint8_t register_bytes; // 0 if all arguments lie in one run of memory
    uint8_t limit;
} SavedRegisters;

typedef struct {
    uint8_t stack_field;
    uint8_t largest_alignment;
    SavedRegisters integers, floats;
} VaList;

static const VaList va_lists[] = {
    [ISA_X86_64] = {8, 16, {16, 0, 8, 48}, {16, 4, 16, 176}},
    [ISA_AARCH64] = {0, 16, {8, 24, 8, 0}, {16, 28, 16, 0}},
    [ISA_ARMV7] = {.largest_alignment = 8},
    [ISA_POWER] = {.largest_alignment = 16},
};

LlvmValue llvm_va_arg(Lowering *l, LlvmValue list, LlvmType type) {
    Builder *b = &l->b;
    llvm_expect_type(l, l->pointer, list.type);
    const Type word = held_type(l->pointer), held = held_type(type);
    if (type != l->pointer && type != TYPE_I32 && type != TYPE_I64 && type != TYPE_F64 &&
        !(is_llvm_vector(type) && type_bits(held) == 128))
        lowering_fail(l, ERROR_UNSUPPORTED, "'va_arg' of type '%s' is not supported", SPELL(l, type));
    const VaList *shape = &va_lists[l->isa];
    const uint32_t slot = max_u32(type_bytes(held), type_bytes(word)),
                   alignment = min_u32(slot, shape->largest_alignment);

    const Ref stack = build_load(b, word, list.ref, shape->stack_field, 2);
    Ref address =
        build_with_const(b, OP_AND, build_with_const(b, OP_ADD, stack, alignment - 1), 0 - (uint64_t)alignment);
    Ref next_stack = build_with_const(b, OP_ADD, address, slot);
    const SavedRegisters *saved = is_float(held) || is_vector(held) ? &shape->floats : &shape->integers;
    if (saved->register_bytes) {
        const Ref offset = build_load(b, TYPE_I32, list.ref, saved->offset_field, 2);
        const Ref base = build_load(b, word, list.ref, saved->base_field, 2);
        const Ref is_saved = build_icmp(b, ICMP_SLT, offset, build_const(b, TYPE_I32, saved->limit));
        const Ref next_offset =
            build_select(b, is_saved, build_with_const(b, OP_ADD, offset, saved->register_bytes), offset);
        build_store(b, next_offset, list.ref, saved->offset_field, 2);
        address =
            build_select(b, is_saved, build_binary(b, OP_ADD, base, build_cast(b, OP_SEXT, word, offset)), address);
        next_stack = build_select(b, is_saved, stack, next_stack);
    }
    build_store(b, next_stack, list.ref, shape->stack_field, 2);
    return (LlvmValue){type,
                       build_load(b, held, address, l->module->layout.big_endian ? slot - type_bytes(held) : 0, 2)};
}
