// Keeps each value's list of uses, and replaces them.
#include "llvm/graph/graph.h"

#include <stdlib.h>

void set_use(GraphUse *use, LLVMValueRef value) {
    if (use->link) {
        *use->link = use->next;
        if (use->next) use->next->link = use->link;
    }
    *use = (GraphUse){.value = value, .user = use->user};
    if (!value || !value->keeps_uses) return;
    use->next = value->uses;
    use->link = &value->uses;
    if (use->next) use->next->link = &use->next;
    value->uses = use;
}

void init_operands(LLVMValueRef user, GraphUse *room, const LLVMValueRef *operands, uint32_t count) {
    user->operands = room;
    user->operand_count = count;
    for (uint32_t i = 0; i < count; i++) {
        room[i] = (GraphUse){.user = user};
        set_use(&room[i], operands[i]);
    }
}

// It keeps its place among its value's uses.
static void move_use(GraphUse *to, const GraphUse *from) {
    *to = *from;
    if (to->link) *to->link = to;
    if (to->next) to->next->link = &to->next;
}

void append_operand(LLVMValueRef user, LLVMValueRef operand) {
    const uint32_t count = user->operand_count;
    if (count >= user->operand_capacity) {
        const uint32_t capacity = 2 * count + 4;
        GraphUse *room = heap_resize(NULL, capacity * sizeof *room);
        for (uint32_t i = 0; i < count; i++) move_use(&room[i], &user->operands[i]);
        if (user->operand_capacity) free(user->operands);
        user->operands = room;
        user->operand_capacity = capacity;
    }
    user->operands[count] = (GraphUse){.user = user};
    set_use(&user->operands[user->operand_count++], operand);
}

void drop_operands(LLVMValueRef user) {
    for (uint32_t i = 0; i < user->operand_count; i++) set_use(&user->operands[i], NULL);
}

// Whether the user is known by its operands, which so cannot change.
static bool is_unique(LLVMValueRef user) { return is_graph_constant(user) && !is_global(user); }

static LLVMValueRef with_replacement(LLVMValueRef constant, LLVMValueRef old, LLVMValueRef replacement) {
    const uint32_t count = constant->operand_count;
    LLVMValueRef *operands = heap_allocate(count * sizeof(LLVMValueRef));
    for (uint32_t i = 0; i < count; i++)
        operands[i] = operand_at(constant, i) == old ? replacement : operand_at(constant, i);
    const Operation operation = operation_of(constant);
    LLVMValueRef result = kind_of(constant) == KIND_AGGREGATE
                              ? constant_aggregate(constant->type, operands, count)
                              : unique_value(kind_of(constant), &operation, operands, count, (Span){0});
    free(operands);
    return result;
}

void replace_uses(LLVMValueRef old, LLVMValueRef replacement) {
    while (old != replacement && old->uses) {
        LLVMValueRef user = old->uses->user;
        if (!is_unique(user)) {
            set_use(old->uses, replacement);
        } else {
            if (user == replacement) fatal_error("a value cannot be replaced by a constant that uses it");
            replace_uses(user, with_replacement(user, old, replacement));
            free_constant(user);
        }
    }
}

void abandon_users(LLVMValueRef value) {
    while (value->uses) {
        LLVMValueRef user = value->uses->user;
        if (is_unique(user)) {
            abandon_users(user);
            free_constant(user);
        } else {
            set_use(value->uses, kind_of(user) == KIND_NODE ? NULL : constant_undefined(value->type, KIND_POISON));
        }
    }
}
