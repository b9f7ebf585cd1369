// Gives atomic operations their legal form, and builds the updates that a target lacks from compare-and-swap. Those
// that are unaligned or too wide for it go to libatomic, as llc's do.
#include "base/text.h"
#include "legalize/legalizer.h"
#include "legalize/parts.h"

static Type accessed_type(const Builder *b, const Node *node) {
    return node->op == OP_ATOMIC_STORE ? type_of(b->fn, node->args[1]) : node->type;
}

static Ref updated_value(Builder *b, AtomicUpdate update, Ref old, Ref operand) {
    static const uint16_t operations[] = {[RMW_ADD] = OP_ADD,      [RMW_SUB] = OP_SUB,     [RMW_AND] = OP_AND,
                                          [RMW_OR] = OP_OR,        [RMW_XOR] = OP_XOR,     [RMW_NAND] = OP_AND,
                                          [RMW_SMIN] = OP_SMIN,    [RMW_SMAX] = OP_SMAX,   [RMW_UMIN] = OP_UMIN,
                                          [RMW_UMAX] = OP_UMAX,    [RMW_FADD] = OP_FADD,   [RMW_FSUB] = OP_FSUB,
                                          [RMW_FMIN] = OP_FMINNUM, [RMW_FMAX] = OP_FMAXNUM};
    if (update == RMW_EXCHANGE) return operand;
    const Op op = (Op)operations[update];
    const Type bits = type_of(b->fn, old), type = op_has(op, ON_FLOATS) ? as_float(bits) : bits;
    const Ref x = build_cast(b, OP_BITCAST, type, old);
    const Ref result =
        build_cast(b, OP_BITCAST, bits, build_binary(b, op, x, build_cast(b, OP_BITCAST, type, operand)));
    return update == RMW_NAND ? build_with_const(b, OP_XOR, result, UINT64_MAX) : result;
}

// The node's values may be wider than `type`, which is what lies in memory.
static Ref update_in_loop(Builder *b, const Node *node, Type type, Transform *build_swap) {
    const Type carrier = type_of(b->fn, node->args[1]);
    const Ref address = node->args[0];
    const BlockId loop = function_add_block(b->fn), again = function_add_block(b->fn), done = function_add_block(b->fn);
    // The first guess need not be read atomically: if it is wrong, the swap says what is there.
    Ref expected = build_cast(b, OP_ZEXT, carrier, build_load(b, type, address, 0, node->aux & ACCESS_ALIGNMENT_MASK));
    jump_with_values(b, loop, &expected, 1);

    begin_block_with_phis(b, loop, &carrier, 1, &expected);
    const Ref old = build_cast(b, OP_TRUNC, type, expected);
    const Ref updated = updated_value(b, access_update(node->aux), old, build_cast(b, OP_TRUNC, type, node->args[1]));
    const uint16_t access = (uint16_t)(node->aux & ~(15U << ACCESS_UPDATE_SHIFT));
    const Ref found = build_swap(
        b, &(Node){OP_ATOMIC_SWAP_IF, access, carrier, {address, expected, build_cast(b, OP_ZEXT, carrier, updated)}});
    build_branch(b, build_icmp(b, ICMP_NE, found, expected), again, done, BRANCH_UNKNOWN);

    builder_begin_block(b, again);
    jump_with_values(b, loop, &found, 1);
    builder_begin_block(b, done);
    return found;
}

Ref expand_atomic_update(Builder *b, const Node *node) {
    return update_in_loop(b, node, integer_type(access_atomic_bytes(node->aux) * 8), rebuild_node);
}

static bool has_pair_operation(Builder *b, Op op) {
    return b->target->arch->is_native(b->target, b->fn, &(Node){.op = (uint16_t)op, .type = TYPE_I64});
}

// Without an instruction for it, a load swaps zero for zero.
static Ref access_pair(Builder *b, const Node *node, Type type) {
    const bool loads = node->op == OP_ATOMIC_LOAD;
    if (!loads && node->op != OP_ATOMIC_SWAP_IF) return update_in_loop(b, node, type, legalize_atomic);
    Node pair = {OP_ATOMIC_LOAD_PAIR, node->aux, TYPE_I64, {node->args[0]}};
    if (!loads || !has_pair_operation(b, OP_ATOMIC_LOAD_PAIR)) {
        const Halves expected = split_value(b, loads ? build_const(b, type, 0) : node->args[1]);
        const Halves desired = loads ? expected : split_value(b, node->args[2]);
        pair.op = OP_SWAP_PAIR_IF;
        pair.args[1] =
            function_add_list(b->fn, (const Ref[]){expected.low, expected.high, desired.low, desired.high}, 4);
    }
    const Ref both = builder_emit(b, &pair), low = build_node(b, OP_RESULT, 0, TYPE_I64, both, 0, 0);
    return join_halves(b, type, low, build_node(b, OP_RESULT, 0, TYPE_I64, both, 1, 0));
}

// As C numbers it. What fails to swap stores nothing.
static Ref library_order(Builder *b, const Node *node, bool is_of_failure) {
    static const uint8_t numbers[][2] = {[ORDER_ACQUIRE] = {2, 2},
                                         [ORDER_RELEASE] = {3, 0},
                                         [ORDER_ACQUIRE_RELEASE] = {4, 2},
                                         [ORDER_SEQUENTIAL] = {5, 5}};
    return build_const(b, TYPE_I32, numbers[access_order(node->aux)][is_of_failure]);
}

// The functions for 16 aligned bytes take and give values. The others take a size, and the addresses of values.
static Ref call_library(Builder *b, const Node *node, Type type, bool is_sized) {
    static const char updates[][12] = {"exchange", "fetch_add", "fetch_sub", "fetch_and",
                                       "fetch_or", "fetch_xor", "fetch_nand"};
    const Op op = (Op)node->op;
    const AtomicUpdate update = access_update(node->aux);
    if (op == OP_ATOMIC_UPDATE && update > (is_sized ? RMW_NAND : RMW_EXCHANGE))
        return update_in_loop(b, node, type, legalize_atomic);
    const uint32_t bytes = type_bytes(type), alignment = b->target->arch->abi->stack_alignment;
    const Ref old = temporary_slot(b, TEMPORARY_RESULTS, 2 * bytes, alignment);
    Ref arguments[6];
    uint32_t count = 0;
    if (!is_sized) arguments[count++] = build_const(b, word_type(b), bytes);
    arguments[count++] = node->args[0];
    if (op == OP_ATOMIC_SWAP_IF) {
        build_store(b, node->args[1], old, 0, floor_log2(alignment));
        arguments[count++] = old;
    }
    if (op != OP_ATOMIC_LOAD) {
        const Ref value = node->args[op_operand_count(op) - 1];
        if (!is_sized) build_store(b, value, old, bytes, floor_log2(alignment));
        arguments[count++] = is_sized ? value : build_with_const(b, OP_ADD, old, bytes);
    }
    const bool gives_old = op == OP_ATOMIC_LOAD || op == OP_ATOMIC_UPDATE;
    if (gives_old && !is_sized) arguments[count++] = old;
    arguments[count++] = library_order(b, node, false);
    if (op == OP_ATOMIC_SWAP_IF) arguments[count++] = library_order(b, node, true);

    Text name = {b->fn->arena, {0}};
    const char *plain = op == OP_ATOMIC_LOAD ? "load" : op == OP_ATOMIC_STORE ? "store" : "compare_exchange";
    text_format(&name, "__atomic_%s%s", op == OP_ATOMIC_UPDATE ? updates[update] : plain, is_sized ? "_16" : "");
    const Ref result =
        build_library_call(b, name.chars.items, gives_old && is_sized ? type : TYPE_VOID, arguments, count);
    if (op == OP_ATOMIC_STORE) return no_value(b);
    return gives_old && is_sized ? result : build_load(b, type, old, 0, floor_log2(alignment));
}

Ref legalize_atomic(Builder *b, const Node *node) {
    const Type type = accessed_type(b, node);
    const uint32_t bytes = type_bytes(type);
    const bool is_aligned = access_alignment(node->aux) >= bytes;
    if (bytes > 8 || !is_aligned) {
        const bool is_pair = is_aligned && bytes == 16 && word_type(b) == TYPE_I64;
        return is_pair && has_pair_operation(b, OP_SWAP_PAIR_IF) ? access_pair(b, node, type)
                                                                 : call_library(b, node, type, is_pair);
    }
    const Type carrier = is_promoted(type) ? TYPE_I32 : type;
    Node legal = *node;
    legal.aux |= (uint16_t)(floor_log2(bytes) << ACCESS_SIZE_SHIFT);
    if (node->op != OP_ATOMIC_STORE) legal.type = carrier;
    for (uint32_t i = 1; i < op_operand_count((Op)node->op); i++)
        legal.args[i] = build_cast(b, OP_ZEXT, carrier, node->args[i]);
    const Ref old = rebuild_node(b, &legal);
    return node->op == OP_ATOMIC_STORE ? old : build_cast(b, OP_TRUNC, type, old);
}
