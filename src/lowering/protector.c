// Decides which functions get a stack protector, and what each of their slots is to it.
#include "lowering/module_state.h"

enum { USUAL_BUFFER_SIZE = 8, MAX_ADDED_OFFSETS = 4 };

// The slot that the address is a constant distance into, or null.
static StackSlot *slot_under(const Function *fn, Ref address) {
    for (uint32_t i = 0; i < MAX_ADDED_OFFSETS; i++)
        if (op_of(fn, address) == OP_ADD && op_of(fn, arg_of(fn, address, 1)) == OP_CONST)
            address = arg_of(fn, address, 0);
    return op_of(fn, address) == OP_SLOT ? &fn->slots.items[arg_of(fn, address, 0)] : NULL;
}

static void note_taken(const Function *fn, Ref address) {
    StackSlot *slot = slot_under(fn, address);
    if (slot && slot->kind == SLOT_PLAIN) slot->kind = SLOT_ADDRESS_TAKEN;
}

static void find_taken_addresses(const Function *fn) {
    for (Ref ref = 1; ref < fn->nodes.count; ref++) {
        const Node *node = node_at(fn, ref);
        const Op op = (Op)node->op;
        if (op_marks_lifetime(op) || slot_under(fn, ref)) continue;
        for (uint32_t i = op == OP_LOAD || op == OP_STORE; i < op_operand_count(op); i++) note_taken(fn, node->args[i]);
        const List list = node_list(fn, node);
        for (uint32_t i = 0; i < list.count; i++) note_taken(fn, list.items[i]);
    }
}

static bool has_dynamic_alloca(const Function *fn) {
    for (Ref ref = 1; ref < fn->nodes.count; ref++)
        if (op_of(fn, ref) == OP_ALLOCA) return true;
    return false;
}

void apply_protector(Function *fn, const FunctionAttributes *attributes) {
    const bool is_strong = attributes->traits & (TRAIT_PROTECTS_OBJECTS | TRAIT_PROTECTS_ALWAYS);
    if (!is_strong && !(attributes->traits & TRAIT_PROTECTS_BUFFERS)) return;
    const uint32_t large = attributes->protected_size ? attributes->protected_size : USUAL_BUFFER_SIZE;
    bool is_needed = attributes->traits & TRAIT_PROTECTS_ALWAYS || has_dynamic_alloca(fn);
    for (uint32_t i = 0; i < fn->slots.count; i++) is_needed |= is_strong || fn->slots.items[i].arrays.largest >= large;
    if (!is_needed) return;
    fn->flags |= FUNCTION_PROTECTS_STACK;
    for (uint32_t i = 0; i < fn->slots.count; i++) {
        StackSlot *slot = &fn->slots.items[i];
        if (!slot->arrays.exist) continue;
        const uint32_t bytes = is_strong ? slot->arrays.largest : slot->arrays.largest_of_bytes;
        slot->kind = bytes >= large ? SLOT_LARGE_ARRAY : SLOT_SMALL_ARRAY;
    }
    find_taken_addresses(fn);
}
