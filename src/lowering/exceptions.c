// Lowers `invoke`, `landingpad` and `resume`, and gathers a function's Handlers.
//
// The unwinder enters a landing pad with the registers as the call left them, so that edge has no room for moves.
// A `landingpad` is therefore a phi here. Each invoke gives it two OP_CAUGHT as an input, whose code makes a block of
// its own on the edge, and that block is what the unwinder enters. It vanishes again if it needs no moves.
#include "lowering/control.h"
#include "lowering/module_state.h"

#include "ir/handlers.h"

typedef struct {
    BlockId from; // the LLVM block
    Ref end;
    Position position;
} Invoke;

typedef struct {
    LlvmValue phi; // has the type void in a block that is no landing pad
    uint32_t action, invoke_count;
    Position position;
} Pad;

struct ExceptionState {
    Handlers handlers; // its arrays are in the module's arena
    bool has_personality;
    Interner types, filters, actions;
    IndexArray filter_starts; // by entry of `filters`
    ARRAY(Invoke) invokes;
    ARRAY(Pad) pads; // by BlockId, as far as the last
};

static ExceptionState *state_of(Lowering *l) {
    if (!l->state.exceptions) l->state.exceptions = ARENA_ZEROED(l->scratch, ExceptionState, 1);
    return l->state.exceptions;
}

static ExceptionState *state_for(Lowering *l, const char *instruction) {
    if (!state_of(l)->has_personality)
        lowering_fail(l, ERROR_INVALID, "'%s' needs a function with a 'personality'", instruction);
    return l->state.exceptions;
}

// NO_SYMBOL for null.
static SymbolId named_symbol(const Lowering *l, LlvmValue constant, const char *what) {
    if (constant.type != l->pointer) llvm_fail_operand(l, what, "a pointer", constant.type);
    const Node *node = node_at(l->b.fn, constant.ref);
    if (node->op == OP_CONST && !const_bits(node)) return NO_SYMBOL;
    if (node->op != OP_SYMBOL || node->args[1])
        lowering_fail(l, ERROR_UNSUPPORTED, "'%s' needs null, or the address of a variable or a function", what);
    return node->args[0];
}

static TableEntry table_entry(Lowering *l, SymbolId symbol) {
    if (symbol == NO_SYMBOL) return (TableEntry){NO_SYMBOL, NO_SYMBOL};
    if (!global_at(l, symbol)->cell) {
        const SymbolId id = add_private_symbol(l, SYMBOL_VARIABLE, "cell");
        const uint32_t size = type_bytes(held_type(l->pointer));
        Symbol *cell = symbol_at(l->module, id);
        cell->is_defined = cell->is_constant = true;
        cell->size = cell->alignment = size;
        ARRAY_PUSH(l->module->arena, cell->data, (DataPiece){.size = size, .symbol = symbol});
        global_at(l, symbol)->cell = id + 1;
    }
    return (TableEntry){symbol, global_at(l, symbol)->cell - 1};
}

void llvm_set_personality(Lowering *l, LlvmValue routine) {
    ExceptionState *state = state_of(l);
    state->handlers.personality.symbol = named_symbol(l, routine, "personality");
    state->has_personality = true;
    l->b.fn->flags |= FUNCTION_NEEDS_UNWIND_TABLE;
}

static Ref last_call(const Function *fn, Ref first, Ref end) {
    while (end-- > first)
        if (op_of(fn, end) == OP_CALL) return end;
    return NO_REF;
}

void llvm_invoke(Lowering *l, Ref first, BlockId normal, BlockId unwind) {
    ExceptionState *state = state_for(l, "invoke");
    if (normal == unwind) lowering_fail(l, ERROR_INVALID, "an 'invoke' cannot return to its landing pad");
    Function *fn = l->b.fn;
    Ref call = last_call(fn, first, fn->nodes.count), rest = NO_REF;
    // Of an awaiter and the coroutine that it names, only the first can throw to this function.
    if (node_at(fn, call)->aux & CALL_RESUMES_COROUTINE && last_call(fn, first, call)) {
        call = last_call(fn, first, call);
        for (rest = call + 1; op_of(fn, rest) == OP_RESULT;) rest++;
    }
    if (call != NO_REF) { // else it is an intrinsic that cannot throw
        fn->nodes.items[call].aux |= CALL_IS_INVOKED;
        ARRAY_PUSH(l->scratch, l->state.invoked_calls, call);
    }
    const Invoke invoke = {l->state.block, end_with_fork(l, OP_INVOKED, normal, unwind, rest), l->position};
    ARRAY_PUSH(l->scratch, state->invokes, invoke);
}

static uint32_t type_number(Lowering *l, LlvmValue type, const char *what) {
    ExceptionState *state = state_of(l);
    const SymbolId symbol = named_symbol(l, type, what);
    const uint32_t index = intern(&state->types, l->scratch, &symbol, sizeof symbol);
    if (index == state->handlers.types.count)
        ARRAY_PUSH(l->module->arena, state->handlers.types, (TableEntry){symbol, NO_SYMBOL});
    return index + 1;
}

static int32_t filter_selector(Lowering *l, LlvmValue array) {
    ExceptionState *state = l->state.exceptions;
    if (!is_composite_kind(&l->types, array.type, COMPOSITE_ARRAY))
        llvm_fail_operand(l, "filter", "an array", array.type);
    const uint32_t count = llvm_part_count(l, array.type);
    uint32_t *numbers = ARENA_ZEROED(l->scratch, uint32_t, count + 1);
    for (uint32_t i = 0; i < count; i++)
        numbers[i] =
            type_number(l, (LlvmValue){llvm_part_type(l, array.type, i).type, llvm_part(l, array, i)}, "filter");
    const uint32_t index = intern(&state->filters, l->scratch, numbers, (count + 1) * sizeof *numbers);
    if (index == state->filter_starts.count) {
        ARRAY_PUSH(l->scratch, state->filter_starts, state->handlers.filters.count);
        for (uint32_t i = 0; i <= count; i++) ARRAY_PUSH(l->module->arena, state->handlers.filters, numbers[i]);
    }
    return -1 - (int32_t)state->filter_starts.items[index];
}

static uint32_t action_number(Lowering *l, Action action) {
    ExceptionState *state = l->state.exceptions;
    const uint32_t index = intern(&state->actions, l->scratch, &action, sizeof action);
    if (index == state->handlers.actions.count) ARRAY_PUSH(l->module->arena, state->handlers.actions, action);
    return index + 1;
}

static uint32_t chain_actions(Lowering *l, const Clause *clauses, uint32_t count, bool is_cleanup) {
    uint32_t next = is_cleanup && count ? action_number(l, (Action){0, 0}) : 0;
    for (uint32_t i = count; i--;) {
        const LlvmValue value = clauses[i].value;
        const int32_t selector =
            clauses[i].is_filter ? filter_selector(l, value) : (int32_t)type_number(l, value, "catch");
        next = action_number(l, (Action){selector, next});
    }
    return next;
}

// The exception and its selector, which C++ and Rust take as a pointer and an i32.
static void check_pair(const Lowering *l, const char *instruction, LlvmType type) {
    bool is_pair = is_composite(type) && llvm_part_count(l, type) == 2;
    for (uint32_t i = 0; is_pair && i < 2; i++) {
        const Type part = held_type(llvm_part_type(l, type, i).type);
        is_pair = part == held_type(l->pointer) || (i == 1 && part == TYPE_I32);
    }
    if (!is_pair) llvm_fail_operand(l, instruction, "a pointer and an i32 in a struct", type);
}

static Pad *pad_at(Lowering *l, BlockId block) {
    ExceptionState *state = l->state.exceptions;
    while (state->pads.count <= block) ARRAY_PUSH(l->scratch, state->pads, (Pad){.phi.type = TYPE_VOID});
    return &state->pads.items[block];
}

LlvmValue llvm_landing_pad(Lowering *l, LlvmType type, const Clause *clauses, uint32_t count, bool is_cleanup) {
    (void)state_for(l, "landingpad");
    check_pair(l, "landingpad", type);
    if (!count && !is_cleanup) lowering_fail(l, ERROR_INVALID, "a 'landingpad' needs a clause, or 'cleanup'");
    const Function *fn = l->b.fn;
    const Ref phis_end = l->state.phis_end;
    bool is_first = l->state.block != 0;
    for (Ref ref = phis_end; ref < fn->nodes.count; ref++) is_first &= op_has(op_of(fn, ref), FLOATS_FREE);
    if (!is_first) lowering_fail(l, ERROR_INVALID, "a 'landingpad' must open a block that an 'invoke' unwinds to");
    const Pad pad = {llvm_phi(l, type), chain_actions(l, clauses, count, is_cleanup), 0, l->position};
    l->state.phis_end = phis_end; // so that no phi may follow
    *pad_at(l, l->state.block) = pad;
    return pad.phi;
}

static bool has_personality(const Lowering *l, const char *name) {
    const SymbolId routine = l->state.exceptions->handlers.personality.symbol;
    return routine != NO_SYMBOL && !strcmp(symbol_at(l->module, routine)->name, name);
}

// Under ARM's ABI, C++ has a list of the exceptions that are being cleaned up after, and resumes by leaving it.
void llvm_resume(Lowering *l, LlvmValue exception) {
    (void)state_for(l, "resume");
    check_pair(l, "resume", exception.type);
    const Ref pointer = llvm_part(l, exception, 0);
    if (l->isa == ISA_ARMV7 && has_personality(l, "__gxx_personality_v0"))
        build_library_call(&l->b, "__cxa_end_cleanup", TYPE_VOID, NULL, 0);
    else
        build_library_call(&l->b, "_Unwind_Resume", TYPE_VOID, &pointer, 1);
    ARRAY_LAST(l->b.fn->nodes).aux |= CALL_NEVER_RETURNS;
    build_node(&l->b, OP_UNREACHABLE, 0, TYPE_VOID, 0, 0, 0);
}

LlvmValue selector_of_type(Lowering *l, const Prototype *prototype) {
    if (prototype->count != 1) lowering_fail(l, ERROR_INVALID, "'llvm.eh.typeid.for' takes one operand");
    llvm_expect_type(l, TYPE_I32, prototype->result.value.type);
    const uint32_t number = type_number(l, prototype->arguments[0].value, "llvm.eh.typeid.for");
    return (LlvmValue){TYPE_I32, build_const(&l->b, TYPE_I32, number)};
}

static void lead_to_pad(Lowering *l, Invoke invoke) {
    Function *fn = l->b.fn;
    const BlockId block = arg_of(fn, invoke.end, 2);
    Pad *pad = pad_at(l, block);
    l->position = invoke.position;
    if (pad->phi.type == TYPE_VOID) lowering_fail(l, ERROR_INVALID, "an 'invoke' must unwind to a 'landingpad'");
    pad->invoke_count++;
    fn->nodes.items[invoke.end].args[0] = pad->action;
    const Ref code = fn->nodes.count;
    LlvmValue caught = llvm_new_value(l, pad->phi.type);
    for (uint32_t i = 0; i < 2; i++)
        llvm_set_part(l, &caught, i, llvm_emit(l, OP_CAUGHT, 0, type_of(fn, llvm_part(l, pad->phi, i)), i, 0, 0));
    llvm_phi_input(l, block, pad->phi, invoke.from, caught, code);
}

// These routines do nothing in a function without landing pads. Any other is called all the same.
static bool has_idle_personality(const Lowering *l) {
    static const char *const names[] = {"__gxx_personality_v0", "__gcc_personality_v0", "rust_eh_personality",
                                        "__objc_personality_v0", "__gnat_eh_personality"};
    for (uint32_t i = 0; i < COUNT_OF(names); i++)
        if (has_personality(l, names[i])) return true;
    return l->state.exceptions->handlers.personality.symbol == NO_SYMBOL;
}

void finish_exceptions(Lowering *l) {
    ExceptionState *state = l->state.exceptions;
    Handlers *handlers = &state->handlers;
    for (uint32_t i = 0; i < state->invokes.count; i++) lead_to_pad(l, state->invokes.items[i]);
    for (BlockId block = 0; block < state->pads.count; block++) {
        const Pad *pad = &state->pads.items[block];
        if (pad->phi.type != TYPE_VOID && count_entries(l, block) != pad->invoke_count)
            fail(l->errors, ERROR_INVALID, pad->position, "only an exception can lead to a 'landingpad'");
    }
    if (!state->has_personality || (!state->invokes.count && has_idle_personality(l))) return;
    if (handlers->personality.symbol == NO_SYMBOL)
        lowering_fail(l, ERROR_UNSUPPORTED, "an 'invoke' needs a 'personality' that is not null");
    handlers->personality = table_entry(l, handlers->personality.symbol);
    for (uint32_t i = 0; i < handlers->types.count; i++)
        handlers->types.items[i] = table_entry(l, handlers->types.items[i].symbol);
    l->b.fn->handlers = arena_copy(l->module->arena, handlers, sizeof *handlers);
}
