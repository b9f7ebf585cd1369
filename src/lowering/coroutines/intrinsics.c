// Lowers llvm.coro.*: those that act on a handle to loads and calls, and those inside a coroutine to markers.
#include "lowering/coroutines/coroutine.h"

#include <stdio.h>

typedef enum {
    CORO_ALIGN,
    CORO_ALLOC,
    CORO_AWAIT,
    CORO_AWAIT_HANDLE,
    CORO_BEGIN,
    CORO_DESTROY,
    CORO_DONE,
    CORO_END,
    CORO_FRAME,
    CORO_FREE,
    CORO_ID,
    CORO_IN_RAMP,
    CORO_NOOP,
    CORO_PROMISE,
    CORO_RESUME,
    CORO_SAVE,
    CORO_SIZE,
    CORO_SUSPEND,
} CoroutineIntrinsic;

// A shape has a letter for the result and each operand: void, pointer, token, bool, char, int and long.
// A capital stands for a constant.
static const struct {
    char name[21], shape[6];
    uint8_t intrinsic;
} forms[] = {
    {"align.i32", "i", CORO_ALIGN},
    {"align.i64", "l", CORO_ALIGN},
    {"alloc", "bt", CORO_ALLOC},
    {"await.suspend.bool", "bppp", CORO_AWAIT},
    {"await.suspend.handle", "vppp", CORO_AWAIT_HANDLE},
    {"await.suspend.void", "vppp", CORO_AWAIT},
    {"begin", "ptp", CORO_BEGIN},
    {"destroy", "vp", CORO_DESTROY},
    {"done", "bp", CORO_DONE},
    {"end", "bpB", CORO_END},
    {"end", "bpBt", CORO_END},
    {"end", "vpBt", CORO_END},
    {"frame", "p", CORO_FRAME},
    {"free", "ptp", CORO_FREE},
    {"id", "tIppp", CORO_ID},
    {"is_in_ramp", "b", CORO_IN_RAMP},
    {"noop", "p", CORO_NOOP},
    {"promise", "ppIB", CORO_PROMISE},
    {"resume", "vp", CORO_RESUME},
    {"save", "tp", CORO_SAVE},
    {"size.i32", "i", CORO_SIZE},
    {"size.i64", "l", CORO_SIZE},
    {"suspend", "ctB", CORO_SUSPEND},
};

enum { MOST_OPERANDS = 4, LOWER_CASE = 'a' - 'A' };

static LlvmType type_of_letter(const Lowering *l, char letter) {
    switch (letter | LOWER_CASE) {
    case 'p': return l->pointer;
    case 't': return l->token;
    case 'b': return TYPE_I1;
    case 'c': return TYPE_I8;
    case 'i': return TYPE_I32;
    case 'l': return TYPE_I64;
    default: return TYPE_VOID;
    }
}

static bool has_shape(const Lowering *l, const Prototype *prototype, const char *shape) {
    if (strlen(shape) != prototype->count + 1) return false;
    for (uint32_t i = 0; i < prototype->count; i++)
        if (prototype->arguments[i].value.type != type_of_letter(l, shape[1 + i])) return false;
    return prototype->result.value.type == type_of_letter(l, shape[0]);
}

static uint32_t find_form(const Lowering *l, const char *name, const Prototype *prototype) {
    bool is_known = false;
    for (uint32_t i = 0; i < COUNT_OF(forms); i++) {
        if (strcmp(forms[i].name, name) != 0) continue;
        if (has_shape(l, prototype, forms[i].shape)) return i;
        is_known = true;
    }
    if (is_known) lowering_fail(l, ERROR_INVALID, "intrinsic 'llvm.coro.%s' has no form with these types", name);
    const char *kind = strstr(name, "retcon") ? "returned-continuation" : strstr(name, "async") ? "async" : NULL;
    if (kind)
        lowering_fail(l, ERROR_UNSUPPORTED,
                      "'llvm.coro.%s' is not supported: riffle has switched-resume coroutines, but no %s ones", name,
                      kind);
    lowering_fail(l, ERROR_UNSUPPORTED, "intrinsic 'llvm.coro.%s' is unknown or not supported", name);
}

// `operand` may be NO_REF.
static Ref mark(Lowering *l, Mark kind, Type type, Ref operand, uint32_t number) {
    IndexArray *coroutines = &l->whole->coroutines;
    if (!coroutines->count || ARRAY_LAST(*coroutines) != l->b.fn->symbol)
        ARRAY_PUSH(l->module->arena, *coroutines, l->b.fn->symbol);
    if (operand == NO_REF) operand = build_undef(&l->b, held_type(l->pointer));
    return llvm_emit(l, OP_COROUTINE, kind, type, operand, number, 0);
}

SignatureId part_signature(Lowering *l) {
    const Argument frame = {.value.type = l->pointer};
    return llvm_signature(l, &(Prototype){.arguments = &frame, .count = 1, .fixed_count = 1});
}

SymbolId add_own_symbol(Lowering *l, const char *name, const char *suffix, SymbolKind kind) {
    const size_t room = strlen(name) + strlen(suffix) + sizeof ".4294967295";
    char *chars = ARENA_NEW(l->scratch, char, room);
    size_t length = (size_t)snprintf(chars, room, "%s%s", name, suffix);
    for (uint32_t number = 1; interner_find(&l->module->names, chars, length) != NOT_INTERNED; number++)
        length = (size_t)snprintf(chars, room, "%s%s.%u", name, suffix, number);
    const SymbolId id = llvm_implicit_symbol(l, (Span){chars, (uint32_t)length});
    llvm_declare(l, id, &(Declaration){.kind = kind, .linkage = LINKAGE_INTERNAL});
    global_at(l, id)->is_named_directly = true;
    symbol_at(l->module, id)->is_referenced = symbol_at(l->module, id)->is_defined = true;
    return id;
}

void define_part(Lowering *l, SymbolId symbol, const Function *fn) {
    Module *module = l->module;
    Function *copy = function_copy(fn, module->arena, 0);
    copy->symbol = symbol;
    copy->cfg = NULL;
    copy->defences &= ~(uint32_t)DEFENCE_UNMARKED_ENTRY;
    if (!symbol_at(module, symbol)->function) ARRAY_PUSH(module->arena, module->definitions, symbol);
    symbol_at(module, symbol)->function = copy;
}

// A frame whose two functions do nothing.
static SymbolId noop_frame(Lowering *l) {
    if (l->whole->noop_frame) return l->whole->noop_frame - 1;
    const SymbolId code = add_own_symbol(l, "llvm_coro_noop", ".resume", SYMBOL_FUNCTION);
    Builder b;
    builder_init(&b, function_create(l->module, l->scratch, code, part_signature(l)), false);
    builder_begin_block(&b, function_add_block(b.fn));
    build_return(&b, NULL, 0);
    define_part(l, code, b.fn);

    const SymbolId id = add_own_symbol(l, "llvm_coro_noop", ".frame", SYMBOL_VARIABLE);
    const uint32_t word = type_bytes(held_type(l->pointer));
    Symbol *frame = symbol_at(l->module, id);
    frame->is_constant = true;
    frame->alignment = word;
    for (; frame->data.count <= PART_DESTROY; frame->size += word)
        ARRAY_PUSH(l->module->arena, frame->data, (DataPiece){.offset = frame->size, .size = word, .symbol = code});
    l->whole->noop_frame = id + 1;
    return id;
}

static Ref load_part(Lowering *l, Ref frame, Part part) {
    const Type word = held_type(l->pointer);
    return build_load(&l->b, word, frame, part * type_bytes(word), floor_log2(type_bytes(word)));
}

static void call_part(Lowering *l, Ref frame, Part part) {
    const uint32_t aux = part == PART_RESUME ? CALL_RESUMES_COROUTINE : 0;
    build_call(&l->b, load_part(l, frame, part), part_signature(l), &frame, aux, NULL);
}

// The third operand is a function that takes the other two.
static Ref call_awaiter(Lowering *l, const Prototype *call, LlvmType result) {
    const Argument arguments[] = {{.value = call->arguments[0].value}, {.value = call->arguments[1].value}};
    Prototype prototype = {.result.value.type = result, .arguments = arguments, .count = 2, .fixed_count = 2};
    Ref node = NO_REF;
    return llvm_call(l, call->arguments[2].value, &prototype, 0, &node).ref;
}

static Ref promise_or_frame(Lowering *l, Ref address, uint64_t alignment, bool is_from_promise) {
    const uint64_t header = UINT64_C(2) * type_bytes(held_type(l->pointer));
    const uint64_t offset = align_up(header, llvm_alignment(l, alignment ? alignment : 1, l->position));
    return build_with_const(&l->b, OP_ADD, address, is_from_promise ? 0 - offset : offset);
}

static Ref suspend(Lowering *l, Ref save, bool is_final) {
    static const uint8_t results[EDGE_COUNT] = {[EDGE_RESUMED] = 0, [EDGE_DESTROYED] = 1, [EDGE_SUSPENDED] = 0xFF};
    Builder *b = &l->b;
    const Type word = held_type(l->pointer);
    if (is_constant(b->fn, save)) save = mark(l, MARK_SAVE, word, NO_REF, 0);
    const Ref marker = mark(l, MARK_SUSPEND, word, save, is_final);
    BlockId edges[EDGE_COUNT];
    for (uint32_t i = 0; i < EDGE_COUNT; i++) edges[i] = llvm_new_block(l);
    const BlockId after = llvm_new_block(l);
    build_node(b, OP_JUMP_TABLE, 0, TYPE_VOID, marker, 0, function_add_list(b->fn, edges, EDGE_COUNT));
    for (uint32_t i = 0; i < EDGE_COUNT; i++) {
        builder_begin_block(b, edges[i]);
        const Ref result = build_const(b, TYPE_I8, results[i]);
        build_jump(b, after, &result, 1);
    }
    builder_begin_block(b, after);
    return build_phi(b, TYPE_I8, 0);
}

static Ref end(Lowering *l, bool is_unwinding) {
    mark(l, is_unwinding ? MARK_UNWIND_END : MARK_END, TYPE_VOID, NO_REF, 0);
    if (!is_unwinding) {
        const BlockId after = llvm_new_block(l);
        build_jump(&l->b, after, NULL, 0);
        builder_begin_block(&l->b, after);
    }
    return mark(l, MARK_IN_RAMP, TYPE_I1, NO_REF, false);
}

static Ref identify(Lowering *l, uint64_t alignment, Ref promise, Ref parts) {
    if (!is_const_equal(l->b.fn, parts, 0))
        lowering_fail(l, ERROR_UNSUPPORTED, "a coroutine that LLVM has begun to split is not supported");
    return mark(l, MARK_ID, held_type(l->pointer), promise, alignment ? llvm_alignment(l, alignment, l->position) : 0);
}

static Ref build_intrinsic(Lowering *l, CoroutineIntrinsic intrinsic, const Prototype *prototype, const Ref *operands,
                           const uint64_t *numbers) {
    Builder *b = &l->b;
    const Type word = held_type(l->pointer);
    const LlvmType result = prototype->result.value.type;
    switch (intrinsic) {
    case CORO_ID: return identify(l, numbers[0], operands[1], operands[3]);
    case CORO_ALLOC: return build_const(b, TYPE_I1, 1);
    case CORO_SIZE: return mark(l, MARK_SIZE, result, NO_REF, 0);
    case CORO_ALIGN: return mark(l, MARK_ALIGNMENT, result, NO_REF, 0);
    case CORO_BEGIN: return mark(l, MARK_BEGIN, word, operands[1], 0);
    case CORO_FRAME: return mark(l, MARK_FRAME, word, NO_REF, 0);
    case CORO_SAVE: return mark(l, MARK_SAVE, word, NO_REF, 0);
    case CORO_SUSPEND: return suspend(l, operands[0], numbers[1]);
    case CORO_FREE: return mark(l, MARK_FREE, word, operands[1], 0);
    case CORO_END: return end(l, numbers[1]);
    case CORO_IN_RAMP: return mark(l, MARK_IN_RAMP, TYPE_I1, NO_REF, true);
    case CORO_NOOP: return build_symbol(b, noop_frame(l), 0);
    case CORO_PROMISE: return promise_or_frame(l, operands[0], numbers[1], numbers[2]);
    case CORO_DONE: {
        const Ref resume = load_part(l, operands[0], PART_RESUME);
        return build_icmp(b, ICMP_EQ, resume, build_const(b, word, 0));
    }
    case CORO_AWAIT: return call_awaiter(l, prototype, result);
    case CORO_AWAIT_HANDLE: call_part(l, call_awaiter(l, prototype, l->pointer), PART_RESUME); break;
    case CORO_RESUME: call_part(l, operands[0], PART_RESUME); break;
    case CORO_DESTROY: call_part(l, operands[0], PART_DESTROY); break;
    }
    return NO_REF;
}

LlvmValue lower_coroutine_intrinsic(Lowering *l, const char *name, const Prototype *prototype) {
    const uint32_t form = find_form(l, name, prototype);
    Ref operands[MOST_OPERANDS] = {0};
    uint64_t numbers[MOST_OPERANDS] = {0};
    for (uint32_t i = 0; i < prototype->count; i++) {
        operands[i] = llvm_part(l, prototype->arguments[i].value, 0);
        if (forms[form].shape[1 + i] & LOWER_CASE) continue;
        if (op_of(l->b.fn, operands[i]) != OP_CONST)
            lowering_fail(l, ERROR_INVALID, "operand %u of 'llvm.coro.%s' must be a constant", i + 1, name);
        numbers[i] = const_bits(node_at(l->b.fn, operands[i]));
    }
    const Ref built = build_intrinsic(l, (CoroutineIntrinsic)forms[form].intrinsic, prototype, operands, numbers);
    LlvmValue value = llvm_new_value(l, prototype->result.value.type);
    if (value.type != TYPE_VOID) llvm_set_part(l, &value, 0, built);
    return value;
}
