// Lowers `blockaddress` and `indirectbr`.
//
// A jump to an address has no room for moves, so its targets must find every value where the jump left it. That is so
// if each label is a block of its own that only the jump leads to, and which goes on to the LLVM block. clang gives a
// function one `indirectbr`, which all its computed gotos go through, so the edges are as many as the labels. Only
// once registers have been chosen does each goto get a copy of that jump (machine/dispatch.c).
//
// With several `indirectbr`, no one block would do for a label. Their labels are then not placed, so that they count
// up from the function's start, and each jump is a switch on its address. So it is in a coroutine, whose blocks will be
// copied into several functions.
#include "lowering/control.h"
#include "lowering/module_state.h"

typedef struct {
    BlockId from, rest; // the LLVM block, and what is yet to be built of it
    Ref address;
    IndexArray labels; // each once
    Position position;
} Jump;

typedef struct {
    BlockId block;      // 0 until it is placed
    uint32_t last_jump; // the count of jumps when one last listed it
} Label;

struct LabelState {
    ARRAY(Label) labels; // by their places in the function's list
    ARRAY(Jump) jumps;
};

SymbolId llvm_label(Lowering *l, SymbolId function, Span key) {
    ModuleState *whole = l->whole;
    Arena *arena = l->module->arena;
    Text full_key = {l->scratch, {0}};
    text_append(&full_key, (const char *)&function, sizeof function);
    text_append(&full_key, key.chars, key.length);
    const uint32_t known = interner_find(&whole->label_keys, full_key.chars.items, full_key.chars.count);
    if (known != NOT_INTERNED) return whole->labels.items[known];
    if (symbol_at(l->module, function)->is_defined)
        lowering_fail(l, ERROR_UNSUPPORTED,
                      "after the definition of '@%s', 'blockaddress' can name only a target of its 'indirectbr'",
                      symbol_at(l->module, function)->name);
    const SymbolId id = add_private_symbol(l, SYMBOL_LABEL, "label");
    IndexArray *labels = &symbol_at(l->module, function)->labels;
    symbol_at(l->module, id)->aliasee = function;
    symbol_at(l->module, id)->alias_offset = labels->count;
    ARRAY_PUSH(arena, *labels, id);
    ARRAY_PUSH(arena, whole->labels, id);
    (void)intern(&whole->label_keys, arena, full_key.chars.items, full_key.chars.count);
    return id;
}

static LabelState *state_of(Lowering *l) {
    if (!l->state.labels) l->state.labels = ARENA_ZEROED(l->scratch, LabelState, 1);
    return l->state.labels;
}

static uint32_t place_of(const Lowering *l, SymbolId label) {
    return (uint32_t)symbol_at(l->module, label)->alias_offset;
}

static Label *label_at(Lowering *l, SymbolId label) {
    LabelState *state = state_of(l);
    while (state->labels.count <= place_of(l, label)) ARRAY_PUSH(l->scratch, state->labels, (Label){0});
    return &state->labels.items[place_of(l, label)];
}

void llvm_place_label(Lowering *l, SymbolId label, BlockId block) {
    if (block == 0) lowering_fail(l, ERROR_INVALID, "the entry block has no address");
    label_at(l, label)->block = block;
    symbol_at(l->module, label)->is_defined = true;
}

void llvm_indirect_branch(Lowering *l, LlvmValue address, const SymbolId *labels, uint32_t count) {
    if (address.type != l->pointer) llvm_fail_operand(l, "indirectbr", "a pointer", address.type);
    if (!count) {
        build_node(&l->b, OP_UNREACHABLE, 0, TYPE_VOID, 0, 0, 0);
        return;
    }
    LabelState *state = state_of(l);
    Jump jump = {l->state.block, end_for_now(l), address.ref, {0}, l->position};
    for (uint32_t i = 0; i < count; i++) {
        Label *label = label_at(l, labels[i]);
        if (label->last_jump <= state->jumps.count) ARRAY_PUSH(l->scratch, jump.labels, labels[i]);
        label->last_jump = state->jumps.count + 1;
    }
    ARRAY_PUSH(l->scratch, state->jumps, jump);
}

static Node label_node(SymbolId label) { return (Node){OP_LABEL, 0, TYPE_VOID, {label}}; }

static void jump_to_address(Lowering *l, const Jump *jump) {
    BlockId *blocks = ARENA_NEW(l->scratch, BlockId, jump->labels.count);
    for (uint32_t i = 0; i < jump->labels.count; i++) blocks[i] = llvm_new_block(l);
    end_with_own_table(l, JUMPS_TO_LABEL, jump->address, blocks, jump->labels.count);
    for (uint32_t i = 0; i < jump->labels.count; i++) {
        const Node node = label_node(jump->labels.items[i]);
        builder_begin_block(&l->b, blocks[i]);
        builder_emit(&l->b, &node);
        llvm_jump(l, label_at(l, jump->labels.items[i])->block);
    }
}

static void switch_on_address(Lowering *l, const Jump *jump) {
    const Type word = held_type(l->pointer);
    const SymbolId *labels = jump->labels.items;
    SwitchCase *cases = ARENA_NEW(l->scratch, SwitchCase, jump->labels.count);
    for (uint32_t i = 0; i < jump->labels.count; i++) {
        const uint64_t distance = (uint64_t)place_of(l, labels[i]) - place_of(l, labels[0]);
        cases[i] = (SwitchCase){build_const(&l->b, word, distance), label_at(l, labels[i])->block, jump->position};
    }
    const Ref distance = build_binary(&l->b, OP_SUB, jump->address, llvm_symbol_address(l, labels[0]).ref);
    llvm_switch(l, (LlvmValue){word, distance}, cases[0].target, cases, jump->labels.count);
}

// Nothing can jump to them, but a program may want to know where they are. At -O0, clang lists such labels in an
// `indirectbr` that nothing leads to.
static void mark_idle_labels(Lowering *l) {
    const LabelState *state = l->state.labels;
    const BlockId only_jump = state->jumps.count == 1 ? state->jumps.items->from : 0;
    const bool are_all_idle = only_jump && !count_entries(l, only_jump);
    const IndexArray labels = symbol_at(l->module, l->b.fn->symbol)->labels;
    for (uint32_t i = 0; i < labels.count; i++) {
        const Label *label = label_at(l, labels.items[i]);
        if (are_all_idle || !label->last_jump) mark_an_entry(l, label->block, label_node(labels.items[i]));
    }
}

void finish_labels(Lowering *l) {
    const LabelState *state = l->state.labels;
    const IndexArray *coroutines = &l->whole->coroutines;
    const bool is_coroutine = coroutines->count && ARRAY_LAST(*coroutines) == l->b.fn->symbol;
    if (!is_coroutine) mark_idle_labels(l);
    for (const Jump *jump = state->jumps.items; jump && jump < state->jumps.items + state->jumps.count; jump++) {
        l->state.block = jump->from;
        l->position = jump->position;
        builder_begin_block(&l->b, jump->rest);
        (state->jumps.count == 1 && !is_coroutine ? jump_to_address : switch_on_address)(l, jump);
    }
}
