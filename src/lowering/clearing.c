// Clears memory by a loop in line, since LLVM calls no library for a store, and a client may have none.
#include "lowering/clearing.h"

enum { MOST_FIELDS_ONE_BY_ONE = 64 };

bool llvm_is_cleared_whole(Lowering *l, LlvmType type) {
    if (!is_composite(type)) return false;
    (void)type_layout(&l->types, type, l->position);
    return composite_of(&l->types, type)->part_count > MOST_FIELDS_ONE_BY_ONE;
}

void llvm_clear(Lowering *l, LlvmType type, LlvmValue address, Access access) {
    Builder *b = &l->b;
    if (address.type != l->pointer) llvm_fail_operand(l, "store", "a pointer", address.type);
    const TypeLayout layout = type_layout(&l->types, type, l->position);
    const uint32_t aux = floor_log2(access.alignment ? access.alignment : layout.alignment) | ACCESS_IN_LINE;
    build_node(b, OP_MEMSET, aux, TYPE_VOID, address.ref, build_const(b, TYPE_I8, 0),
               build_const(b, held_type(l->pointer), layout.size));
}
