// Appends nodes, sharing equal ones, and the shorthands for common kinds.
#include "ir/builder.h"

enum { FIRST_SET_CAPACITY = 64, LANES_ON_STACK = 64, MAX_LIBRARY_ARGUMENTS = 8 };

void builder_init(Builder *b, Function *fn, bool shares_nodes) {
    *b = (Builder){.fn = fn,
                   .transform = builder_emit,
                   .block = NO_BLOCK,
                   .shares_nodes = shares_nodes,
                   .block_nodes.first = UINT32_MAX,
                   .floating_nodes.first = NO_REF + 1};
}

static inline uint32_t first_slot(const NodeSet *set, const Node *node) {
    return (node->args[0] * UINT32_C(0x9E3779B1) + node->args[1] * UINT32_C(0x85EBCA77) +
            node->args[2] * UINT32_C(0xC2B2AE3D) + (node->op + node->type * 8) * UINT32_C(0x27D4EB2F)) >>
           set->shift;
}

static void resize_set(NodeSet *set, const Function *fn, uint32_t capacity) {
    const NodeSet old = *set;
    set->capacity = capacity;
    set->shift = 32 - floor_log2(capacity);
    set->room = (capacity - old.capacity) / SET_SLOTS_PER_NODE;
    set->slots = ARENA_ZEROED(fn->arena, Ref, capacity);
    for (uint32_t i = 0; i < old.capacity; i++) {
        if (old.slots[i] < set->first) continue;
        uint32_t index = first_slot(set, node_at(fn, old.slots[i]));
        while (set->slots[index]) index = (index + 1) & (capacity - 1);
        set->slots[index] = old.slots[i];
    }
}

void builder_expect(Builder *b, uint32_t nodes, uint32_t floating_nodes) {
    enum { USUAL_LONGEST_BLOCK = 128 };
    const uint32_t in_block = min_u32(nodes, USUAL_LONGEST_BLOCK);
    resize_set(&b->block_nodes, b->fn, next_power_of_two(max_u32(in_block * SET_SLOTS_PER_NODE, FIRST_SET_CAPACITY)));
    resize_set(&b->floating_nodes, b->fn,
               next_power_of_two(max_u32(floating_nodes * SET_SLOTS_PER_NODE, FIRST_SET_CAPACITY)));
}

// Makes room in the set, unless that is null, and for a node.
static __attribute__((noinline, cold)) Ref emit_with_more_room(Builder *b, NodeSet *set, const Node *node) {
    if (set && !set->room) resize_set(set, b->fn, max_u32(set->capacity * 4, FIRST_SET_CAPACITY));
    ARRAY_RESERVE(b->fn->arena, b->fn->nodes, 1U);
    return builder_emit(b, node);
}

static inline Ref add_to_set(Function *fn, NodeSet *set, uint32_t index, const Node *node) {
    const Ref ref = fn->nodes.count++;
    fn->nodes.items[ref] = *node;
    set->room--;
    return set->slots[index] = ref;
}

static __attribute__((noinline)) Ref share_in_taken_slot(Function *fn, NodeSet *set, uint32_t index, const Node *node) {
    for (; set->slots[index] >= set->first; index = (index + 1) & (set->capacity - 1))
        if (!memcmp(node_at(fn, set->slots[index]), node, sizeof *node)) return set->slots[index];
    return add_to_set(fn, set, index, node);
}

Ref builder_share(Builder *b, NodeSet *set, const Node *node) {
    assert(b->shares_nodes && op_is_pure((Op)node->op) && !op_has((Op)node->op, HAS_LIST));
    Function *fn = b->fn;
    if (!set->room || fn->nodes.count == fn->nodes.capacity) return emit_with_more_room(b, set, node);
    const uint32_t index = first_slot(set, node);
    return set->slots[index] < set->first ? add_to_set(fn, set, index, node)
                                          : share_in_taken_slot(fn, set, index, node);
}

Ref builder_emit(Builder *b, const Node *node) {
    const Op op = (Op)node->op;
    if (!op_has(op, READS | EFFECT | PINNED | HAS_LIST) && b->shares_nodes)
        return builder_share(b, op_has(op, FLOATS_FREE) ? &b->floating_nodes : &b->block_nodes, node);
    Function *fn = b->fn;
    const Ref ref = fn->nodes.count;
    if (ref == fn->nodes.capacity) return emit_with_more_room(b, NULL, node);
    if (op_has(op, ENDS_BLOCK)) {
        fn->blocks.items[b->block].last = ref;
        b->block = NO_BLOCK;
        b->block_nodes.first = UINT32_MAX;
    }
    fn->nodes.items[fn->nodes.count++] = *node;
    return ref;
}

Ref build_with_const(Builder *b, Op op, Ref x, uint64_t value) {
    return build_binary(b, op, x, build_const(b, type_of(b->fn, x), value));
}

Ref build_resize(Builder *b, Op extension, Type type, Ref x) {
    const Type from = type_of(b->fn, x);
    return build_cast(b, lane_bits(type) < lane_bits(from) ? OP_TRUNC : extension, with_lane(from, type), x);
}

Ref build_icmp(Builder *b, IntPredicate predicate, Ref x, Ref y) {
    return build_node(b, OP_ICMP, predicate, with_lane(type_of(b->fn, x), TYPE_I1), x, y, 0);
}

Ref build_fcmp(Builder *b, FloatPredicate predicate, Ref x, Ref y) {
    return build_node(b, OP_FCMP, predicate, with_lane(type_of(b->fn, x), TYPE_I1), x, y, 0);
}

Ref build_select(Builder *b, Ref condition, Ref x, Ref y) { return build_ternary(b, OP_SELECT, condition, x, y); }

Ref build_extract(Builder *b, Ref vector, uint32_t lane) {
    return build_node(b, OP_EXTRACT, 0, lane_type(type_of(b->fn, vector)), vector, build_const(b, TYPE_I32, lane), 0);
}

Ref build_insert(Builder *b, Ref vector, Ref scalar, uint32_t lane) {
    return build_node(b, OP_INSERT, 0, type_of(b->fn, vector), vector, scalar, build_const(b, TYPE_I32, lane));
}

Ref build_vector(Builder *b, Type type, const Ref *scalars) {
    return build_node(b, OP_BUILD, 0, type, 0, function_add_list(b->fn, scalars, lane_count(type)), 0);
}

Ref build_shuffle(Builder *b, Ref x, Ref y, const int32_t *mask, uint32_t lanes) {
    Module *module = b->fn->module;
    const Type type = type_of(b->fn, x);
    const uint32_t mask_id = intern(&module->pool, module->arena, mask, lanes * sizeof *mask);
    return build_node(b, OP_SHUFFLE, 0, vector_type(type, lanes), x, y == NO_REF ? build_undef(b, type) : y, mask_id);
}

Ref build_strided_shuffle(Builder *b, Ref x, Ref y, uint32_t first, int32_t step, uint32_t lanes) {
    int32_t on_stack[LANES_ON_STACK];
    int32_t *mask = lanes <= LANES_ON_STACK ? on_stack : ARENA_NEW(b->fn->arena, int32_t, lanes);
    for (uint32_t i = 0; i < lanes; i++) mask[i] = (int32_t)first + (int32_t)i * step;
    return build_shuffle(b, x, y, mask, lanes);
}

Ref build_slice(Builder *b, Ref x, uint32_t first, uint32_t lanes) {
    const Type type = vector_type(type_of(b->fn, x), lanes);
    return type == type_of(b->fn, x) ? x : build_node(b, OP_SLICE, 0, type, x, first, 0);
}

Ref build_concat(Builder *b, Ref low, Ref high) {
    const Type type = type_of(b->fn, low);
    return build_node(b, OP_CONCAT, 0, vector_type(type, lane_count(type) + lane_count(type_of(b->fn, high))), low,
                      high, 0);
}

Ref build_symbol(Builder *b, SymbolId symbol, int32_t offset) {
    return build_node(b, OP_SYMBOL, 0, b->fn->module->layout.pointer, symbol, (uint32_t)offset, 0);
}

Ref build_new_slot(Builder *b, uint32_t size, uint32_t alignment) {
    return build_node(b, OP_SLOT, 0, b->fn->module->layout.pointer, function_add_slot(b->fn, size, alignment), 0, 0);
}

static uint32_t access_at_offset(uint32_t access, uint32_t offset) {
    return (access & ~(uint32_t)ACCESS_ALIGNMENT_MASK) |
           min_u32(access & ACCESS_ALIGNMENT_MASK, trailing_zeros(offset));
}

static Ref offset_address(Builder *b, Ref address, uint32_t offset) {
    return offset ? build_with_const(b, OP_ADD, address, offset) : address;
}

Ref build_load(Builder *b, Type type, Ref address, uint32_t offset, uint32_t access) {
    return build_node(b, OP_LOAD, access_at_offset(access, offset), type, offset_address(b, address, offset), 0, 0);
}

void build_store(Builder *b, Ref value, Ref address, uint32_t offset, uint32_t access) {
    build_node(b, OP_STORE, access_at_offset(access, offset), TYPE_VOID, offset_address(b, address, offset), value, 0);
}

void build_call(Builder *b, Ref callee, SignatureId signature, const Ref *arguments, uint32_t aux, Ref *results) {
    const Signature shape = *signature_at(b->fn->module, signature);
    const Ref call = build_node(b, OP_CALL, aux, TYPE_VOID, callee,
                                function_add_list(b->fn, arguments, shape.param_count), signature);
    for (uint32_t i = 0; i < shape.result_count; i++)
        results[i] = build_node(b, OP_RESULT, 0, shape.results[i].type, call, i, 0);
}

// The runtime's narrow integers are all C's `int`.
static Param library_param(Type type) {
    return (Param){.type = type, .flags = type == TYPE_I32 ? PARAM_SIGN_EXTENDED : 0, .fields = 1};
}

Ref build_runtime_call(Builder *b, const char *name, const Signature *signature, const Ref *arguments) {
    const SignatureId id = module_add_signature(b->fn->module, signature);
    Ref value = NO_REF;
    build_call(b, build_symbol(b, module_runtime_symbol(b->fn->module, name), 0), id, arguments, CALL_IS_HELPER,
               &value);
    return value;
}

Ref build_library_call(Builder *b, const char *name, Type result, const Ref *arguments, uint32_t count) {
    Param params[MAX_LIBRARY_ARGUMENTS];
    for (uint32_t i = 0; i < count; i++) params[i] = library_param(type_of(b->fn, arguments[i]));
    const Param returned = library_param(result);
    return build_runtime_call(b, name, &(Signature){params, &returned, count, result != TYPE_VOID, CONVENTION_C, false},
                              arguments);
}

Ref build_phi(Builder *b, Type type, uint32_t index) {
    return builder_append(b, &(Node){OP_PHI, 0, type, {index, b->block}});
}

void build_jump(Builder *b, BlockId to, const Ref *arguments, uint32_t count) {
    const ListId list = count ? function_add_list(b->fn, arguments, count) : EMPTY_LIST;
    builder_emit(b, &(Node){OP_JUMP, 0, TYPE_VOID, {0, list, to}});
}

void build_branch(Builder *b, Ref condition, BlockId if_true, BlockId if_false, BranchHint hint) {
    build_node(b, OP_BRANCH, hint, TYPE_VOID, condition, if_true, if_false);
}

void build_return(Builder *b, const Ref *values, uint32_t count) {
    build_node(b, OP_RETURN, 0, TYPE_VOID, 0, function_add_list(b->fn, values, count), 0);
}
