// Lowers functions, blocks, branches and phis. Edges and phi inputs are collected as they come. When the function is
// done, each edge into a block with phis gets a jump that carries their values, in a block of its own if need be.
#include "lowering/control.h"

#include "ir/cfg.h"

// Most functions need no more room than this.
enum { USUAL_NODES = 512, USUAL_BLOCKS = 32 };

// Edges and phi inputs are numbered from 1, so that 0 ends their lists.
struct LoweredBlock {
    BlockId last_part;                // if an instruction has become a loop: the block after that
    uint32_t last_edge;               // of those into it
    uint32_t first_input, last_input; // of its phis
    uint32_t phi_count;
    Position end_position; // of the instruction that leaves it

    // While the edges from this block to `target` are being joined to the phis there:
    BlockId target;
    ListId arguments;
    uint32_t inputs_with_code, lacking_values;
    BlockId edge_block;
};

struct Edge {
    BlockId from;
    Ref end;       // the node that takes it
    uint32_t slot; // where the target's number is: in a branch's args, or for a jump table in the function's lists
    uint32_t previous;
};

// What computes a constant that a phi takes: a copy of the nodes from `start` to `end`.
typedef struct {
    Ref start, end;
    const Node *nodes;
} EdgeCode;

struct PhiInput {
    BlockId from;
    Ref phi, value;
    Position position;
    uint32_t next, next_with_code;
    const EdgeCode *code; // or null
};

// A placeholder is an OP_INCOMING, which input has no other use for. Its a is the value, once that is known.
#define OP_PLACEHOLDER OP_INCOMING

BlockId llvm_new_block(Lowering *l) {
    ARRAY_PUSH(l->scratch, l->b.fn->blocks, (Block){NO_REF, NO_REF});
    ARRAY_PUSH(l->scratch, l->state.blocks, (LoweredBlock){0});
    return l->state.blocks.count - 1;
}

void llvm_begin_block(Lowering *l, BlockId block) {
    LoweringState *state = &l->state;
    const Ref first = l->b.fn->nodes.count;
    builder_begin_block(&l->b, block);
    if (state->block == 0) state->entry_end = state->invoked_calls.count ? state->invoked_calls.items[0] + 1 : first;
    state->doubtful_nodes = first - state->entry_end;
    state->block = block;
    state->phi_count = 0;
    state->phis_end = first;
    ARRAY_PUSH(l->scratch, state->starts, (BlockStart){block, first});
}

// Spares the arrays their first steps of growth.
static void reserve_usual_room(Lowering *l, Function *fn) {
    LoweringState *state = &l->state;
    ARRAY_RESERVE(l->scratch, fn->blocks, USUAL_BLOCKS);
    ARRAY_RESERVE(l->scratch, fn->lists, 4 * USUAL_BLOCKS);
    ARRAY_RESERVE(l->scratch, state->starts, USUAL_BLOCKS);
    ARRAY_RESERVE(l->scratch, state->blocks, USUAL_BLOCKS);
    ARRAY_RESERVE(l->scratch, state->edges, 2 * USUAL_BLOCKS);
    ARRAY_RESERVE(l->scratch, state->doubtful_uses, 4 * USUAL_BLOCKS);
    ARRAY_RESERVE(l->scratch, fn->nodes, USUAL_NODES);
}

void llvm_begin_function(Lowering *l, SymbolId symbol, const Prototype *prototype, LlvmValue *parameters) {
    Function *fn = function_create(l->module, l->scratch, symbol, llvm_signature(l, prototype));
    fn->position = l->position;
    l->state = (LoweringState){0};
    reserve_usual_room(l, fn);
    builder_init(&l->b, fn, false);
    llvm_begin_block(l, llvm_new_block(l));
    for (uint32_t i = 0, next = 0; i < prototype->count; i++) {
        const LlvmType type = prototype->arguments[i].value.type;
        const uint32_t promises = type == l->pointer ? prototype->arguments[i].attributes.promises : 0;
        parameters[i] = llvm_new_value(l, type);
        for (uint32_t part = 0, count = llvm_part_count(l, type); part < count; part++) {
            const Type held = held_type(llvm_part_type(l, type, part).type);
            llvm_set_part(l, &parameters[i], part, build_node(&l->b, OP_PARAM, promises, held, next++, 0, 0));
        }
    }
}

LlvmValue llvm_placeholder(Lowering *l, LlvmType type) {
    LlvmValue value = llvm_new_value(l, type);
    for (uint32_t i = 0, count = llvm_part_count(l, type); i < count; i++) {
        const Ref part = llvm_emit(l, OP_PLACEHOLDER, 0, held_type(llvm_part_type(l, type, i).type), 0, 0, 0);
        llvm_set_part(l, &value, i, part);
        ARRAY_PUSH(l->scratch, l->state.placeholders, part);
    }
    return value;
}

void llvm_resolve_placeholder(Lowering *l, LlvmValue placeholder, LlvmValue value) {
    for (uint32_t i = 0, count = llvm_part_count(l, value.type); i < count; i++)
        l->b.fn->nodes.items[llvm_part(l, placeholder, i)].args[0] = llvm_part(l, value, i);
}

// Copies of a value that is not yet defined make chains of placeholders, and in unreachable code even rings.
static Ref follow_placeholders(Function *fn, Ref ref) {
    Node *nodes = fn->nodes.items;
    Ref end = ref;
    for (; nodes[end].op == OP_PLACEHOLDER; end = nodes[end].args[0]) {
        if (nodes[end].aux || !nodes[end].args[0]) {
            nodes[end] = (Node){OP_UNDEF, 0, nodes[end].type, {0}};
            break;
        }
        nodes[end].aux = true;
    }
    while (nodes[ref].op == OP_PLACEHOLDER) {
        const Ref next = nodes[ref].args[0];
        nodes[ref].aux = false;
        nodes[ref].args[0] = end;
        ref = next;
    }
    return end;
}

static inline Ref resolve(Function *fn, Ref ref) {
    return op_of(fn, ref) == OP_PLACEHOLDER ? follow_placeholders(fn, ref) : ref;
}

static void resolve_early_uses(Lowering *l) {
    Function *fn = l->b.fn;
    for (Ref ref = 1; ref < fn->nodes.count; ref++) {
        Node *node = &fn->nodes.items[ref];
        const Operands operands = node_operands(node);
#pragma GCC unroll 3
        for (uint32_t i = 0; i < COUNT_OF(operands.refs); i++)
            if (op_of(fn, operands.refs[i]) == OP_PLACEHOLDER)
                node->args[i] = follow_placeholders(fn, operands.refs[i]);
        if (!op_has((Op)node->op, HAS_LIST)) continue;
        uint32_t *list = fn->lists.items + node->args[1];
        for (uint32_t i = 1; i <= list[0]; i++) list[i] = resolve(fn, list[i]);
    }
    for (uint32_t i = 0; i < l->state.doubtful_uses.count; i++) {
        LlvmValue *value = &l->state.doubtful_uses.items[i].value;
        for (uint32_t part = 0, count = llvm_part_count(l, value->type); part < count; part++)
            llvm_set_part(l, value, part, resolve(fn, llvm_part(l, *value, part)));
    }
}

// Phis' inputs have been resolved already, and most often they are the only early uses.
static void remove_placeholders(Lowering *l) {
    Function *fn = l->b.fn;
    if (l->state.has_early_uses) resolve_early_uses(l);
    for (uint32_t i = 0; i < l->state.placeholders.count; i++) {
        Node *node = &fn->nodes.items[l->state.placeholders.items[i]];
        *node = (Node){OP_UNDEF, 0, node->type, {0}};
    }
}

LlvmValue llvm_phi(Lowering *l, LlvmType type) {
    LoweringState *state = &l->state;
    if (state->block == 0) lowering_fail(l, ERROR_INVALID, "the entry block cannot have a 'phi'");
    for (Ref ref = state->phis_end; ref < l->b.fn->nodes.count; ref++)
        if (!op_has(op_of(l->b.fn, ref), FLOATS_FREE))
            lowering_fail(l, ERROR_INVALID, "a 'phi' must come first in its block");
    ARRAY_PUSH(l->scratch, state->phi_places, (PhiPlace){l->b.fn->nodes.count, l->position});
    LlvmValue phi = llvm_new_value(l, type);
    for (uint32_t i = 0, count = llvm_part_count(l, type); i < count; i++)
        llvm_set_part(
            l, &phi, i,
            llvm_emit(l, OP_PHI, 0, held_type(llvm_part_type(l, type, i).type), state->phi_count++, l->b.block, 0));
    state->blocks.items[state->block].phi_count = state->phi_count;
    state->phis_end = l->b.fn->nodes.count;
    return phi;
}

// Takes the nodes from `start` on out of the open block, and returns a copy; null if all of them float free.
static const EdgeCode *lift_code(Lowering *l, Ref start) {
    Function *fn = l->b.fn;
    EdgeCode *code = NULL;
    for (Ref ref = start, end = fn->nodes.count; ref < end; ref++) {
        if (op_has(op_of(fn, ref), FLOATS_FREE)) continue;
        if (!code) {
            code = ARENA_NEW(l->scratch, EdgeCode, 1);
            *code = (EdgeCode){start, end, arena_copy(l->scratch, node_at(fn, start), (end - start) * sizeof(Node))};
        }
        fn->nodes.items[ref] = (Node){OP_UNDEF, 0, type_of(fn, ref), {0}};
    }
    return code;
}

static inline void add_phi_input(Lowering *l, BlockId block, BlockId from, Ref phi, Ref value, const EdgeCode *code) {
    LoweringState *state = &l->state;
    ARRAY_PUSH(l->scratch, state->phi_inputs, (PhiInput){from, phi, value, l->position, 0, 0, code});
    LoweredBlock *target = &state->blocks.items[block];
    *(target->last_input ? &state->phi_inputs.items[target->last_input - 1].next : &target->first_input) =
        state->phi_inputs.count;
    target->last_input = state->phi_inputs.count;
}

static NEVER_INLINE void add_any_phi_input(Lowering *l, BlockId block, LlvmValue phi, BlockId from, LlvmValue value,
                                           Ref code) {
    llvm_expect_type(l, phi.type, value.type);
    const EdgeCode *lifted = lift_code(l, code);
    for (uint32_t i = 0, count = llvm_part_count(l, phi.type); i < count; i++)
        add_phi_input(l, block, from, llvm_part(l, phi, i), llvm_part(l, value, i), lifted);
}

void llvm_phi_input(Lowering *l, BlockId block, LlvmValue phi, BlockId from, LlvmValue value, Ref code) {
    if (code != l->b.fn->nodes.count || phi.type != value.type || is_composite(phi.type))
        add_any_phi_input(l, block, phi, from, value, code);
    else
        add_phi_input(l, block, from, phi.ref, value.ref, NULL);
}

static inline void end_block(Lowering *l, Op op, uint32_t aux, uint32_t x, uint32_t y, uint32_t z) {
    const Ref end = llvm_emit(l, op, aux, TYPE_VOID, x, y, z);
    l->b.fn->blocks.items[l->b.block].last = end;
    l->b.block = NO_BLOCK;
    l->state.blocks.items[l->state.block].end_position = l->position;
}

// The edge leaves through the node that was built last.
static inline void add_edge(Lowering *l, BlockId to, uint32_t slot) {
    if (to == 0) lowering_fail(l, ERROR_INVALID, "the entry block cannot be the target of a branch");
    LoweredBlock *target = &l->state.blocks.items[to];
    ARRAY_PUSH(l->scratch, l->state.edges, (Edge){l->state.block, l->b.fn->nodes.count - 1, slot, target->last_edge});
    target->last_edge = l->state.edges.count;
}

void llvm_jump(Lowering *l, BlockId to) {
    end_block(l, OP_JUMP, 0, 0, EMPTY_LIST, to);
    add_edge(l, to, 2);
}

void llvm_branch(Lowering *l, LlvmValue condition, BlockId if_true, BlockId if_false) {
    llvm_expect_type(l, TYPE_I1, condition.type);
    if (if_true == if_false) {
        llvm_jump(l, if_true);
        return;
    }
    end_block(l, OP_BRANCH, BRANCH_UNKNOWN, condition.ref, if_true, if_false);
    add_edge(l, if_true, 1);
    add_edge(l, if_false, 2);
}

void llvm_jump_table(Lowering *l, Ref index, const BlockId *targets, uint32_t count) {
    l->state.has_jump_tables = true;
    const ListId list = function_add_list(l->b.fn, targets, count);
    end_block(l, OP_JUMP_TABLE, 0, index, 0, list);
    for (uint32_t i = 0; i < count; i++) add_edge(l, targets[i], list + 1 + i);
}

BlockId end_for_now(Lowering *l) {
    const BlockId rest = llvm_new_block(l);
    end_block(l, OP_JUMP, 0, 0, EMPTY_LIST, rest);
    return rest;
}

void end_loop(Lowering *l, Ref goes_again) {
    const BlockId rest = llvm_new_block(l);
    end_block(l, OP_BRANCH, BRANCH_UNKNOWN, goes_again, l->b.block, rest);
    builder_begin_block(&l->b, rest);
    l->state.blocks.items[l->state.block].last_part = rest;
}

void end_with_own_table(Lowering *l, uint32_t aux, Ref operand, const BlockId *blocks, uint32_t count) {
    end_block(l, OP_JUMP_TABLE, aux, operand, 0, function_add_list(l->b.fn, blocks, count));
}

uint32_t count_entries(const Lowering *l, BlockId block) {
    uint32_t count = 0;
    for (uint32_t edge = l->state.blocks.items[block].last_edge; edge; edge = l->state.edges.items[edge - 1].previous)
        count++;
    return count;
}

static inline void redirect_edge(Function *fn, const Edge *edge, BlockId to) {
    if (op_of(fn, edge->end) == OP_JUMP_TABLE)
        fn->lists.items[edge->slot] = to;
    else
        fn->nodes.items[edge->end].args[edge->slot] = to;
}

void mark_an_entry(Lowering *l, BlockId block, Node node) {
    const uint32_t number = l->state.blocks.items[block].last_edge;
    Edge *edge = number ? &l->state.edges.items[number - 1] : NULL;
    if (!edge || (op_of(l->b.fn, edge->end) == OP_INVOKED && edge->slot == 2)) return;
    const BlockId marked = llvm_new_block(l);
    redirect_edge(l->b.fn, edge, marked);
    builder_begin_block(&l->b, marked);
    builder_emit(&l->b, &node);
    build_jump(&l->b, block, NULL, 0);
    edge->end = l->b.fn->nodes.count - 1;
    edge->slot = 2;
}

// Builds an input's code in the open block, and returns how far its nodes have moved.
static uint32_t replay_code(Lowering *l, const EdgeCode *code) {
    Function *fn = l->b.fn;
    const Ref start = code->start;
    const Ref shift = fn->nodes.count - start;
    for (uint32_t i = 0; i < code->end - start; i++) {
        Node node = code->nodes[i];
        for (uint32_t arg = 0; arg < op_operand_count((Op)node.op); arg++)
            node.args[arg] += node.args[arg] >= start ? shift : 0;
        if (op_has((Op)node.op, HAS_LIST)) {
            const List list = node_list(fn, &node);
            node.args[1] = function_add_list(fn, list.items, list.count);
            for (uint32_t item = 0; item < list.count; item++)
                fn->lists.items[node.args[1] + 1 + item] += list.items[item] >= start ? shift : 0;
        }
        builder_emit(&l->b, &node);
    }
    return shift;
}

Ref end_with_fork(Lowering *l, Op op, BlockId first, BlockId second, Ref rest) {
    const EdgeCode *code = rest != NO_REF ? lift_code(l, rest) : NULL;
    const BlockId next = code ? llvm_new_block(l) : first;
    end_block(l, op, 0, 0, next, second);
    const Ref end = l->b.fn->nodes.count - 1;
    add_edge(l, next, 1);
    add_edge(l, second, 2);
    if (!code) return end;
    builder_begin_block(&l->b, next);
    (void)replay_code(l, code);
    llvm_jump(l, first);
    return end;
}

static uint32_t *argument_slot(const Lowering *l, const PhiInput *input) {
    return &l->b.fn->lists.items[l->state.blocks.items[input->from].arguments + 1 + arg_of(l->b.fn, input->phi, 0)];
}

// The parts of an aggregate follow each other, and share their code.
static void compute_arguments(Lowering *l, const LoweredBlock *from) {
    const EdgeCode *replayed = NULL;
    for (uint32_t number = from->inputs_with_code, shift = 0; number;) {
        const PhiInput *input = &l->state.phi_inputs.items[number - 1];
        if (input->code != replayed) shift = replay_code(l, input->code);
        replayed = input->code;
        *argument_slot(l, input) = input->value + (input->value >= input->code->start ? shift : 0);
        number = input->next_with_code;
    }
}

static void prepare_arguments(Lowering *l, LoweredBlock *from, BlockId target, uint32_t count) {
    enum { STEP = 8 };
    IndexArray *lists = &l->b.fn->lists;
    ARRAY_RESERVE(l->scratch, *lists, count + STEP);
    from->target = target;
    from->arguments = lists->count;
    from->inputs_with_code = 0;
    from->lacking_values = count;
    from->edge_block = NO_BLOCK;
    lists->items[lists->count] = count;
    for (uint32_t i = 0; i < count; i += STEP) memset(lists->items + lists->count + 1 + i, 0, STEP * sizeof(Ref));
    lists->count += count + 1;
}

// A constant has a node for each time that it is written.
static bool is_same_value(const Function *fn, Ref x, Ref y) {
    return x == y || (op_has(op_of(fn, x), FLOATS_FREE) && memcmp(node_at(fn, x), node_at(fn, y), sizeof(Node)) == 0);
}

// A phi's input is used at the end of the block that it comes from.
static void note_passed_value(Lowering *l, Ref value, BlockId from) {
    LoweringState *state = &l->state;
    const BlockId last_part = state->blocks.items[from].last_part;
    const Block span = l->b.fn->blocks.items[last_part ? last_part : from];
    const Node *node = node_at(l->b.fn, value);
    const bool is_elsewhere = value - span.first > span.last - span.first,
               is_placed = !op_has((Op)node->op, FLOATS_FREE);
    state->doubtful_uses.items[state->doubtful_uses.count] =
        (DoubtfulUse){{node->type, value}, span.last, state->blocks.items[from].end_position};
    state->doubtful_uses.count += is_elsewhere & is_placed;
}

static void fill_argument(Lowering *l, BlockId target, uint32_t number) {
    PhiInput *input = &l->state.phi_inputs.items[number - 1];
    LoweredBlock *from = &l->state.blocks.items[input->from];
    l->position = input->position;
    if (from->target != target) lowering_fail(l, ERROR_INVALID, "this block does not branch to the 'phi'");
    uint32_t *slot = argument_slot(l, input);
    const Ref value = resolve(l->b.fn, input->value);
    if (*slot && !input->code && !is_same_value(l->b.fn, *slot, value))
        lowering_fail(l, ERROR_INVALID, "the 'phi' has two different values for this block");
    if (*slot) return;
    *slot = value;
    from->lacking_values--;
    note_passed_value(l, value, input->from);
    if (!input->code) return;
    input->next_with_code = from->inputs_with_code;
    from->inputs_with_code = number;
}

static _Noreturn void fail_lacking_value(Lowering *l, BlockId target, uint32_t index) {
    const Function *fn = l->b.fn;
    Ref phi = fn->blocks.items[target].first;
    while (op_of(fn, phi) != OP_PHI || arg_of(fn, phi, 0) != index) phi++;
    const PhiPlace *place = &ARRAY_LAST(l->state.phi_places);
    while (place->first > phi) place--;
    l->position = place->position;
    lowering_fail(l, ERROR_INVALID, "the 'phi' lacks a value for one of the blocks that branch here");
}

static uint32_t first_lacking_value(const Lowering *l, const LoweredBlock *from) {
    uint32_t index = 0;
    while (list_at(l->b.fn, from->arguments).items[index]) index++;
    return index;
}

// The number of the block's phi that has the fewest inputs.
static uint32_t poorest_phi(const Lowering *l, const LoweredBlock *block) {
    const PhiInput *inputs = l->state.phi_inputs.items;
    uint32_t *counts = ARENA_ZEROED(l->scratch, uint32_t, block->phi_count), poorest = 0;
    for (uint32_t input = block->first_input; input; input = inputs[input - 1].next)
        counts[arg_of(l->b.fn, inputs[input - 1].phi, 0)]++;
    for (uint32_t i = 1; i < block->phi_count; i++)
        if (counts[i] < counts[poorest]) poorest = i;
    return poorest;
}

static void route_edge(Lowering *l, const Edge *edge, BlockId target) {
    Function *fn = l->b.fn;
    LoweredBlock *from = &l->state.blocks.items[edge->from];
    if (from->edge_block == NO_BLOCK) {
        if (from->lacking_values) fail_lacking_value(l, target, first_lacking_value(l, from));
        if (op_of(fn, edge->end) == OP_JUMP && !from->inputs_with_code) {
            fn->nodes.items[edge->end].args[1] = from->arguments;
            return;
        }
        from->edge_block = fn->blocks.count;
        ARRAY_PUSH(l->scratch, fn->blocks, (Block){fn->nodes.count, NO_REF});
        if (from->inputs_with_code) compute_arguments(l, from);
        fn->blocks.items[from->edge_block].last = llvm_emit(l, OP_JUMP, 0, TYPE_VOID, 0, from->arguments, target);
    }
    redirect_edge(fn, edge, from->edge_block);
}

static void join_edges_to_phis(Lowering *l, BlockId target) {
    const LoweringState *state = &l->state;
    const LoweredBlock *block = &state->blocks.items[target];
    for (uint32_t edge = block->last_edge, needed = 0; edge; edge = state->edges.items[edge - 1].previous) {
        LoweredBlock *from = &state->blocks.items[state->edges.items[edge - 1].from];
        if (from->target == target) continue;
        // Said now, since room for every phi on every edge could be the square of the text.
        needed += block->phi_count;
        if (needed > state->phi_inputs.count) fail_lacking_value(l, target, poorest_phi(l, block));
        prepare_arguments(l, from, target, block->phi_count);
    }
    for (uint32_t input = block->first_input; input; input = state->phi_inputs.items[input - 1].next)
        fill_argument(l, target, input);
    for (uint32_t edge = block->last_edge; edge; edge = state->edges.items[edge - 1].previous)
        route_edge(l, &state->edges.items[edge - 1], target);
}

Function *llvm_finish_function(Lowering *l) {
    if (l->state.labels) finish_labels(l);
    if (l->state.exceptions) finish_exceptions(l);
    ARRAY_RESERVE(l->scratch, l->state.doubtful_uses, l->state.phi_inputs.count);
    for (BlockId block = 1; block < l->state.blocks.count; block++)
        if (l->state.blocks.items[block].phi_count) join_edges_to_phis(l, block);
    remove_placeholders(l);
    l->b.fn->has_early_uses = l->state.has_early_uses;
    if (l->state.has_promised_jumps) mark_promised_jumps(l->b.fn);
    if (l->b.fn->blocks.count > 1) { // done now, one analysis serves the check and most functions' every pass
        const Cfg cfg = cfg_analyze(l->b.fn, l->scratch);
        l->b.fn->cfg = cfg_copy(&cfg, l->b.fn->blocks.count, l->module->arena);
    }
    check_dominance(l);

    Arena *arena = l->module->arena;
    Function *fn = function_copy(l->b.fn, arena, 0);
    Symbol *symbol = symbol_at(l->module, fn->symbol);
    symbol->function = fn;
    symbol->is_defined = true;
    ARRAY_PUSH(arena, l->module->definitions, fn->symbol);
    return fn;
}
