// Lowers functions, blocks, branches and phis. Edges and phi inputs are collected as they come. When the function is
// done, each edge into a block with phis gets a jump that carries their values, in a block of its own if need be.
#include "reader/lower.h"

#include "ir/cfg.h"
#include "ir/verify.h"

enum { FIRST_NODE_CAPACITY = 512 };

// Edges and phi inputs are numbered from 1, so that 0 ends their lists.
struct LoweredBlock {
    uint32_t last_edge;               // of those into it
    uint32_t first_input, last_input; // of its phis
    uint32_t phi_count;

    // While the edges from this block to `target` are being joined to the phis there:
    BlockId target;
    ListId arguments;
    uint32_t inputs_with_code;
    BlockId edge_block;
};

struct Edge {
    BlockId from;
    Ref end;       // the node that takes it
    uint32_t slot; // where the target's number is: in a branch's args, or for a jump table in the function's lists
    uint32_t previous;
};

struct PhiInput {
    BlockId from;
    Ref phi, value;
    Position position;
    uint32_t next, next_with_code;
    Ref code_start, code_end;
    const Node *code; // a copy of the nodes between those, or null
};

// A placeholder is an OP_INCOMING, which input has no other use for. Its a is the value, once that is known.
#define OP_PLACEHOLDER OP_INCOMING

BlockId llvm_new_block(Lowering *l) {
    const BlockId block = function_add_block(l->b.fn);
    while (l->state.blocks.count <= block) ARRAY_PUSH(l->scratch, l->state.blocks, (LoweredBlock){0});
    return block;
}

void llvm_begin_block(Lowering *l, BlockId block) {
    builder_begin_block(&l->b, block);
    l->state.block = block;
    l->state.phi_count = 0;
    l->state.phis_end = l->b.fn->nodes.count;
}

void llvm_begin_function(Lowering *l, SymbolId symbol, const Prototype *prototype, LlvmValue *parameters) {
    Function *fn = function_create(l->module, l->scratch, symbol, llvm_signature(l, prototype));
    fn->position = l->position;
    l->state = (LoweringState){0};
    ARRAY_RESERVE(l->scratch, fn->nodes, FIRST_NODE_CAPACITY);
    ARRAY_RESERVE(l->scratch, l->state.positions, FIRST_NODE_CAPACITY);
    builder_init(&l->b, fn, false);
    llvm_begin_block(l, llvm_new_block(l));
    for (uint32_t i = 0, next = 0; i < prototype->count; i++) {
        const LlvmType type = prototype->arguments[i].value.type;
        parameters[i] = llvm_new_value(l, type);
        for (uint32_t part = 0, count = llvm_part_count(l, type); part < count; part++) {
            const Type held = held_type(llvm_part_type(l, type, part).type);
            llvm_set_part(l, &parameters[i], part, build_node(&l->b, OP_PARAM, 0, held, next++, 0, 0));
        }
    }
    llvm_note_position(l);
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
static Ref resolve(Function *fn, Ref ref) {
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

// Phis' inputs have been resolved already, and most often they are the only early uses.
static void remove_placeholders(const Lowering *l) {
    Function *fn = l->b.fn;
    for (Ref ref = 1; l->state.has_early_uses && ref < fn->nodes.count; ref++) {
        Node *node = &fn->nodes.items[ref];
        for (uint32_t i = 0; i < op_operand_count((Op)node->op); i++) node->args[i] = resolve(fn, node->args[i]);
        if (!op_has((Op)node->op, HAS_LIST)) continue;
        uint32_t *list = fn->lists.items + node->args[1];
        for (uint32_t i = 1; i <= list[0]; i++) list[i] = resolve(fn, list[i]);
    }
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
    LlvmValue phi = llvm_new_value(l, type);
    for (uint32_t i = 0, count = llvm_part_count(l, type); i < count; i++)
        llvm_set_part(l, &phi, i, build_phi(&l->b, held_type(llvm_part_type(l, type, i).type), state->phi_count++));
    state->blocks.items[state->block].phi_count = state->phi_count;
    state->phis_end = l->b.fn->nodes.count;
    return phi;
}

// Takes the nodes from `start` on out of the open block, and returns a copy; null if all of them float free.
static const Node *lift_code(Lowering *l, Ref start) {
    Function *fn = l->b.fn;
    const Node *copy = NULL;
    for (Ref ref = start; ref < fn->nodes.count; ref++) {
        if (op_has(op_of(fn, ref), FLOATS_FREE)) continue;
        if (!copy) copy = arena_copy(l->scratch, node_at(fn, start), (fn->nodes.count - start) * sizeof(Node));
        fn->nodes.items[ref] = (Node){OP_UNDEF, 0, type_of(fn, ref), {0}};
    }
    return copy;
}

void llvm_phi_input(Lowering *l, BlockId block, LlvmValue phi, BlockId from, LlvmValue value, Ref code) {
    LoweringState *state = &l->state;
    llvm_expect_type(l, phi.type, value.type);
    const Node *lifted = lift_code(l, code);
    for (uint32_t i = 0, count = llvm_part_count(l, phi.type); i < count; i++) {
        ARRAY_PUSH(l->scratch, state->phi_inputs,
                   (PhiInput){from, llvm_part(l, phi, i), llvm_part(l, value, i), l->position, 0, 0, code,
                              l->b.fn->nodes.count, lifted});
        LoweredBlock *target = &state->blocks.items[block];
        *(target->last_input ? &state->phi_inputs.items[target->last_input - 1].next : &target->first_input) =
            state->phi_inputs.count;
        target->last_input = state->phi_inputs.count;
    }
}

// The edge leaves through the node that was built last.
static void add_edge(Lowering *l, BlockId to, uint32_t slot) {
    if (to == 0) lowering_fail(l, ERROR_INVALID, "the entry block cannot be the target of a branch");
    LoweredBlock *target = &l->state.blocks.items[to];
    ARRAY_PUSH(l->scratch, l->state.edges, (Edge){l->state.block, l->b.fn->nodes.count - 1, slot, target->last_edge});
    target->last_edge = l->state.edges.count;
}

void llvm_jump(Lowering *l, BlockId to) {
    build_node(&l->b, OP_JUMP, 0, TYPE_VOID, 0, EMPTY_LIST, to);
    add_edge(l, to, 2);
}

void llvm_branch(Lowering *l, LlvmValue condition, BlockId if_true, BlockId if_false) {
    llvm_expect_type(l, TYPE_I1, condition.type);
    if (if_true == if_false) {
        llvm_jump(l, if_true);
        return;
    }
    build_node(&l->b, OP_BRANCH, BRANCH_UNKNOWN, TYPE_VOID, condition.ref, if_true, if_false);
    add_edge(l, if_true, 1);
    add_edge(l, if_false, 2);
}

void llvm_jump_table(Lowering *l, Ref index, const BlockId *targets, uint32_t count) {
    l->state.has_jump_tables = true;
    const ListId list = function_add_list(l->b.fn, targets, count);
    build_node(&l->b, OP_JUMP_TABLE, 0, TYPE_VOID, index, 0, list);
    for (uint32_t i = 0; i < count; i++) add_edge(l, targets[i], list + 1 + i);
}

// Builds an input's code in the open block, and returns how far its nodes have moved.
static uint32_t replay_code(Lowering *l, const PhiInput *input) {
    Function *fn = l->b.fn;
    const Ref start = input->code_start;
    const Ref shift = fn->nodes.count - start;
    for (uint32_t i = 0; i < input->code_end - start; i++) {
        Node node = input->code[i];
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

static uint32_t *argument_slot(const Lowering *l, const PhiInput *input) {
    return &l->b.fn->lists.items[l->state.blocks.items[input->from].arguments + 1 + arg_of(l->b.fn, input->phi, 0)];
}

// The parts of an aggregate follow each other, and share their code.
static void compute_arguments(Lowering *l, const LoweredBlock *from) {
    const Node *replayed = NULL;
    for (uint32_t number = from->inputs_with_code, shift = 0; number;) {
        const PhiInput *input = &l->state.phi_inputs.items[number - 1];
        if (input->code != replayed) shift = replay_code(l, input);
        replayed = input->code;
        *argument_slot(l, input) = input->value + (input->value >= input->code_start ? shift : 0);
        number = input->next_with_code;
    }
}

static void prepare_arguments(Lowering *l, LoweredBlock *from, BlockId target, uint32_t count) {
    IndexArray *lists = &l->b.fn->lists;
    ARRAY_RESERVE(l->scratch, *lists, count + 1);
    from->target = target;
    from->arguments = lists->count;
    from->inputs_with_code = 0;
    from->edge_block = NO_BLOCK;
    lists->items[lists->count] = count;
    memset(lists->items + lists->count + 1, 0, count * sizeof *lists->items);
    lists->count += count + 1;
}

// A constant has a node for each time that it is written.
static bool is_same_value(const Function *fn, Ref x, Ref y) {
    return x == y || (op_has(op_of(fn, x), FLOATS_FREE) && memcmp(node_at(fn, x), node_at(fn, y), sizeof(Node)) == 0);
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
    if (!input->code) return;
    input->next_with_code = from->inputs_with_code;
    from->inputs_with_code = number;
}

static _Noreturn void fail_lacking_value(Lowering *l, BlockId target, uint32_t index) {
    const Function *fn = l->b.fn;
    Ref phi = fn->blocks.items[target].first;
    while (op_of(fn, phi) != OP_PHI || arg_of(fn, phi, 0) != index) phi++;
    l->position = l->state.positions.items[phi];
    lowering_fail(l, ERROR_INVALID, "the 'phi' lacks a value for one of the blocks that branch here");
}

static void check_arguments(Lowering *l, BlockId target, ListId arguments) {
    const List list = list_at(l->b.fn, arguments);
    for (uint32_t i = 0; i < list.count; i++)
        if (!list.items[i]) fail_lacking_value(l, target, i);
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
        check_arguments(l, target, from->arguments);
        if (op_of(fn, edge->end) == OP_JUMP && !from->inputs_with_code) {
            fn->nodes.items[edge->end].args[1] = from->arguments;
            return;
        }
        from->edge_block = function_add_block(fn);
        builder_begin_block(&l->b, from->edge_block);
        compute_arguments(l, from);
        build_node(&l->b, OP_JUMP, 0, TYPE_VOID, 0, from->arguments, target);
        l->position = l->state.positions.items[edge->end];
        llvm_note_position(l);
    }
    if (op_of(fn, edge->end) == OP_JUMP_TABLE)
        fn->lists.items[edge->slot] = from->edge_block;
    else
        fn->nodes.items[edge->end].args[edge->slot] = from->edge_block;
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
    llvm_note_position(l);
    for (BlockId block = 1; block < l->state.blocks.count; block++)
        if (l->state.blocks.items[block].phi_count) join_edges_to_phis(l, block);
    remove_placeholders(l);
    l->b.fn->has_early_uses = l->state.has_early_uses;
    if (l->state.has_promised_jumps) mark_promised_jumps(l->b.fn);
    if (l->b.fn->blocks.count > 1) { // done now, one analysis serves the verifier and most functions' every pass
        const Cfg cfg = cfg_analyze(l->b.fn, l->scratch);
        l->b.fn->cfg = cfg_copy(&cfg, l->b.fn->blocks.count, l->module->arena);
    }
    // Types and phis have been checked on the way, and in one block only a placeholder can be used too early.
    if (l->b.fn->blocks.count > 1 || l->state.has_early_uses)
        verify_dominance(l->b.fn, l->state.positions.items, l->scratch);

    Arena *arena = l->module->arena;
    Function *fn = function_copy(l->b.fn, arena, 0);
    Symbol *symbol = symbol_at(l->module, fn->symbol);
    symbol->function = fn;
    symbol->is_defined = true;
    ARRAY_PUSH(arena, l->module->definitions, fn->symbol);
    return fn;
}
