// Follows a function's control flow, and keeps the value of each of its nodes.
#include "interp/exceptions.h"
#include "interp/memory.h"
#include "ir/float_environment.h"
#include "ir/inline_assembly.h"

enum { MAX_CALL_DEPTH = 200, MAX_WORDS = 1 << 22, VALUE_WORDS = sizeof(Value) / sizeof(uint64_t) };

typedef struct {
    Interpreter *in;
    const Function *fn;
    const uint32_t *locations;
    uint64_t *words;
    const Value *arguments;
    uint32_t depth;
} Call;

static bool run_function(Interpreter *in, SymbolId symbol, const Value *arguments, uint64_t *results, uint32_t depth);

static uint64_t *push_words(Interpreter *in, size_t count) {
    if (!in->words) in->words = ARENA_NEW(in->arena, uint64_t, MAX_WORDS);
    in->fault = count > MAX_WORDS - in->word_count ? "too many values" : in->fault;
    if (count > MAX_WORDS - in->word_count) return NULL;
    in->word_count += count;
    return in->words + in->word_count - count;
}

static const uint32_t *locate_values(Interpreter *in, const Function *fn) {
    if (in->locations[fn->symbol]) return in->locations[fn->symbol];
    uint32_t *locations = in->locations[fn->symbol] = ARENA_ZEROED(in->arena, uint32_t, fn->nodes.count + 1);
    for (Ref ref = 0; ref < fn->nodes.count; ref++)
        locations[ref + 1] = min_u32(locations[ref] + type_words(type_of(fn, ref)), MAX_WORDS + 1);
    return locations;
}

static uint64_t *words_of(const Call *call, Ref ref) { return call->words + call->locations[ref]; }
static Value value_of(const Call *call, Ref ref) { return (Value){type_of(call->fn, ref), words_of(call, ref)}; }

static uint64_t *copy_value(uint64_t *to, Value value) {
    memcpy(to, value.words, type_words(value.type) * sizeof *to);
    return to + type_words(value.type);
}

static bool compute_free_values(const Call *call) {
    Interpreter *in = call->in;
    const Function *fn = call->fn;
    uint64_t *slots = push_words(in, fn->slots.count);
    if (!slots) return false;
    for (uint32_t i = 0; i < fn->slots.count; i++) {
        slots[i] = interpreter_allocate(in, fn->slots.items[i].size, fn->slots.items[i].alignment);
        if (!slots[i]) return false;
    }
    for (Ref ref = 1; ref < fn->nodes.count; ref++) {
        const Node *node = node_at(fn, ref);
        if (node->op == OP_SLOT)
            *words_of(call, ref) = slots[node->args[0]];
        else if (node->op == OP_SYMBOL || node->op == OP_THREAD_LOCAL)
            *words_of(call, ref) = (in->addresses[node->args[0]] + (uint64_t)sign_extend(node->args[1], 32)) &
                                   low_mask(lane_bits(node->type));
        else if (op_has((Op)node->op, FLOATS_FREE))
            evaluate(in->module, node, NULL, 0, words_of(call, ref));
    }
    return true;
}

static bool run_call(const Call *call, Ref ref, const Value *operands) {
    Interpreter *in = call->in;
    const Signature *signature = signature_at(in->module, arg_of(call->fn, ref, 2));
    const uint64_t callee = operands[0].words[0] - 1;
    if (callee >= in->module->symbols.count) return interpreter_fail(in, "a call of what is not a function");
    size_t size = 0;
    for (uint32_t i = 0; i < signature->result_count; i++) size += type_words(signature->results[i].type);
    uint64_t *results = push_words(in, size + 1);
    if (!results) return false;
    const Symbol *symbol = symbol_at(in->module, (SymbolId)callee);
    const RoutineOutcome outcome =
        symbol->function ? NOT_A_ROUTINE
                         : run_exception_routine(in, symbol->name, operands + 1, signature->param_count, results);
    if (outcome == ROUTINE_STOPS ||
        (outcome == NOT_A_ROUTINE && !run_function(in, (SymbolId)callee, operands + 1, results, call->depth + 1)))
        return false;
    copy_value(words_of(call, ref), (Value){type_of(call->fn, ref), results});
    for (Ref next = ref + 1; op_of(call->fn, next) == OP_RESULT || op_has(op_of(call->fn, next), FLOATS_FREE); next++) {
        if (op_of(call->fn, next) != OP_RESULT) continue;
        const uint64_t *words = results;
        for (uint32_t i = 0; i < arg_of(call->fn, next, 1); i++) words += type_words(signature->results[i].type);
        copy_value(words_of(call, next), (Value){type_of(call->fn, next), words});
    }
    return true;
}

static bool run_parameter(const Call *call, const Node *node, uint64_t *result) {
    Interpreter *in = call->in;
    const Param *param = &signature_at(in->module, call->fn->signature)->params[node->args[0]];
    copy_value(result, call->arguments[node->args[0]]);
    if (!(param->flags & PARAM_BY_VALUE)) return true;
    const uint8_t *original = interpreter_bytes(in, *result, param->size);
    *result = interpreter_allocate(in, param->size, max_u32(param->alignment, 16));
    if (!original || !*result) return false;
    memcpy(interpreter_bytes(in, *result, param->size), original, param->size);
    return true;
}

static bool only_clobbers(const AsmStatement *statement) { return !*statement->code && !statement->operand_count; }

static bool run_node(const Call *call, Ref ref) {
    Interpreter *in = call->in;
    const Node *node = node_at(call->fn, ref);
    const Op op = (Op)node->op;
    if (op_has(op, FLOATS_FREE) || op == OP_NONE || op == OP_PHI || op == OP_RESULT || op == OP_THREAD_LOCAL)
        return true;
    const List list = node_list(call->fn, node);
    const uint32_t count = op_operand_count(op);
    Value *operands = (Value *)push_words(in, (size_t)(count + list.count) * VALUE_WORDS);
    if (!operands) return false;
    for (uint32_t i = 0; i < count + list.count; i++)
        operands[i] = value_of(call, i < count ? node->args[i] : list.items[i - count]);
    uint64_t *result = words_of(call, ref);
    if (op == OP_CALL) return run_call(call, ref, operands);
    if (op == OP_ASSEMBLY)
        return only_clobbers(in->module->statements.items[node->args[0]]) || interpreter_fail(in, "inline assembly");
    if (op == OP_PARAM) return run_parameter(call, node, result);
    if (op == OP_OPAQUE) return copy_value(result, operands[0]);
    if (!op_is_pure(op)) return execute_memory_operation(in, node, operands, result);
    uint32_t flags = in->exempt >> ref % 64 & 1 ? 0 : in->flags;
    if (flags & EVALUATE_FLUSHES_DENORMALS && !may_flush(call->fn, node))
        flags &= ~(uint32_t)EVALUATE_FLUSHES_DENORMALS;
    return evaluate(in->module, node, operands, flags, result) || interpreter_fail(in, op_name(op));
}

// The arguments are all read before any phi is written.
static bool pass_arguments(const Call *call, List arguments, BlockId to) {
    uint32_t *offsets = (uint32_t *)push_words(call->in, arguments.count);
    if (!offsets) return false;
    for (uint32_t i = 0; i < arguments.count; i++) {
        const Value value = value_of(call, arguments.items[i]);
        offsets[i] = (uint32_t)call->in->word_count;
        uint64_t *copy = push_words(call->in, type_words(value.type));
        if (!copy) return false;
        copy_value(copy, value);
    }
    for (Ref ref = call->fn->blocks.items[to].first; op_has(op_of(call->fn, ref), FLOATS_FREE | PINNED); ref++)
        if (op_of(call->fn, ref) == OP_PHI)
            copy_value(words_of(call, ref),
                       (Value){type_of(call->fn, ref), call->in->words + offsets[arg_of(call->fn, ref, 0)]});
    return true;
}

static bool has_label_at(const Call *call, BlockId block, uint64_t address) {
    Ref ref = call->fn->blocks.items[block].first;
    while (op_of(call->fn, ref) != OP_LABEL) ref++;
    return call->in->addresses[arg_of(call->fn, ref, 0)] == address;
}

// Gives NO_BLOCK if there is none to go to.
static BlockId next_block(const Call *call, const Node *end) {
    if (end->op == OP_JUMP)
        return pass_arguments(call, node_list(call->fn, end), end->args[2]) ? end->args[2] : NO_BLOCK;
    if (end->op == OP_BRANCH) return end->args[*words_of(call, end->args[0]) ? 1 : 2];
    if (end->op == OP_INVOKED) return end->args[1];
    if (end->op == OP_JUMP_TABLE) {
        const List table = list_at(call->fn, end->args[2]);
        const uint64_t index = *words_of(call, end->args[0]);
        for (uint32_t i = 0; end->aux & JUMPS_TO_LABEL && i < table.count; i++)
            if (has_label_at(call, table.items[i], index)) return table.items[i];
        if (index < table.count && !(end->aux & JUMPS_TO_LABEL)) return table.items[index];
    }
    call->in->fault = op_name((Op)end->op);
    return NO_BLOCK;
}

static bool run_blocks(const Call *call, uint64_t *results) {
    Interpreter *in = call->in;
    const size_t word_count = in->word_count;
    for (BlockId id = 0; id != NO_BLOCK;) {
        const Block block = call->fn->blocks.items[id];
        if (in->fuel <= block.last - block.first) return interpreter_fail(in, "out of fuel");
        in->fuel -= block.last - block.first + 1;
        Ref ref = block.first;
        for (; ref < block.last && run_node(call, ref); ref++) in->word_count = word_count;
        in->word_count = word_count;
        const Node *end = node_at(call->fn, block.last);
        if (ref < block.last) {
            if (!in->thrown || !(node_at(call->fn, ref)->aux & CALL_IS_INVOKED) || !lands(in, call->fn, end))
                return false;
            id = end->args[2];
            continue;
        }
        if (end->op == OP_RETURN) {
            const List values = node_list(call->fn, end);
            for (uint32_t i = 0; i < values.count; i++) results = copy_value(results, value_of(call, values.items[i]));
            return true;
        }
        id = next_block(call, end);
    }
    return false;
}

static bool run_function(Interpreter *in, SymbolId symbol, const Value *arguments, uint64_t *results, uint32_t depth) {
    const Function *fn = symbol_at(in->module, symbol)->function;
    if (!fn) return interpreter_fail(in, symbol_at(in->module, symbol)->name);
    if (depth > MAX_CALL_DEPTH) return interpreter_fail(in, "calls nest too deeply");
    const uint64_t stack_top = in->stack_top;
    const size_t word_count = in->word_count;
    const uint32_t *locations = locate_values(in, fn);
    const Call call = {in, fn, locations, push_words(in, locations[fn->nodes.count]), arguments, depth};
    const bool returned = call.words && compute_free_values(&call) && run_blocks(&call, results);
    in->stack_top = stack_top;
    in->word_count = word_count;
    return returned;
}

bool interpreter_call(Interpreter *in, SymbolId function, const Value *arguments, uint64_t *results) {
    in->thrown = 0;
    return run_function(in, function, arguments, results, 0);
}
