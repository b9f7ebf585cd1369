// Does an operation on x86_fp80 by way of memory: pushes its operands on the x87's stack, and pops its result.
#include "ir/control_registers.h"
#include "legalize/legalizer.h"
#include "target/x86/lower.h"

// A number, and after it two control words.
enum { SLOT_BYTES = 16, SLOT_ACCESS = 4, OLD_CONTROL = 12, NEW_CONTROL = 14 };

static void on_memory(Builder *b, Op op, uint32_t aux, Ref slot, uint32_t offset) {
    build_node(b, op, aux, TYPE_VOID, build_with_const(b, OP_ADD, slot, offset), 0, 0);
}

static uint32_t format_of(Type type) {
    return type_bytes(type) + (type == TYPE_I32 || type == TYPE_I64 ? X87_INTEGER : 0);
}

static void push(Builder *b, Ref value, Ref slot) {
    build_store(b, value, slot, 0, SLOT_ACCESS);
    on_memory(b, OP_X87_PUSH, format_of(type_of(b->fn, value)), slot, 0);
}

static void round_toward_zero(Builder *b, Ref slot) {
    enum { TOWARD_ZERO_BITS = 3 << 10 };
    on_memory(b, OP_STORE_CONTROL, CONTROL_X87, slot, OLD_CONTROL);
    const Ref control = build_load(b, TYPE_I16, slot, OLD_CONTROL, SLOT_ACCESS);
    build_store(b, build_with_const(b, OP_OR, control, TOWARD_ZERO_BITS), slot, NEW_CONTROL, SLOT_ACCESS);
    on_memory(b, OP_LOAD_CONTROL, CONTROL_X87, slot, NEW_CONTROL);
}

Ref x86_lower_x87(Builder *b, const Node *node) {
    const Op op = (Op)node->aux;
    const Ref slot = temporary_slot(b, TEMPORARY_RESULTS, SLOT_BYTES, SLOT_BYTES);
    if (op_operand_count(op) == 2) push(b, node->args[1], slot);
    push(b, node->args[0], slot);
    if (op_typing(op) != TYPING_CAST) build_node(b, OP_X87_STEP, op, TYPE_VOID, 0, 0, 0);
    if (op_typing(op) == TYPING_COMPARE) {
        on_memory(b, OP_X87_STATUS, 0, slot, 0);
        return build_cast(b, OP_ZEXT, node->type, build_load(b, TYPE_I16, slot, 0, SLOT_ACCESS));
    }
    if (op == OP_FPTOSI) round_toward_zero(b, slot);
    on_memory(b, OP_X87_POP, format_of(node->type), slot, 0);
    if (op == OP_FPTOSI) on_memory(b, OP_LOAD_CONTROL, CONTROL_X87, slot, OLD_CONTROL);
    return build_load(b, node->type, slot, 0, SLOT_ACCESS);
}
