// Gathers a tree of bitwise operations on up to three vectors into one truth table.
#include "target/x86/select_logic.h"

enum { SOURCES = 3, MOST_NODES = 8, MOST_SOURCES = 6 };

typedef struct {
    Ref nodes[MOST_NODES]; // that the table stands for, the root first
    uint32_t node_count;
    Ref sources[MOST_SOURCES + 2];
    uint32_t source_count;
} Tree;

static uint32_t table_with_exchange(uint32_t table, uint32_t one, uint32_t other) {
    const uint32_t both = 4U >> one | 4U >> other;
    uint32_t exchanged = 0;
    for (uint32_t row = 0; row < 8; row++)
        exchanged |= (table >> (count_ones(row & both) == 1 ? row ^ both : row) & 1) << row;
    return exchanged;
}

uint32_t x86_table_with_front(uint32_t table, uint32_t source) { return table_with_exchange(table, 0, source); }

static bool is_in_memory(const Selector *s, Ref value, Type type) {
    uint32_t offset;
    return is_constant(s->fn, value) || x86_foldable_load(s, value, x86_vector_bytes(type)) != NO_REF ||
           x86_find_repeated_load(s, value, max_u32(lane_bytes(type), 4), &offset) != NO_REF;
}

// Of a value that several use, the latest user is selected first, and finds it not yet demanded.
static bool is_last_use(const Selector *s, Ref value) {
    return !is_constant(s->fn, value) && !select_is_demanded(s, value) && !select_is_loop_invariant(s, value);
}

Arg x86_emit_ternary_logic(Selector *s, Type type, const Ref sources[3], uint32_t table) {
    Ref order[SOURCES] = {sources[0], sources[1], sources[2]};
    for (uint32_t step = 0; step < 4; step++) {
        static const uint8_t pairs[][2] = {{0, 2}, {1, 2}, {0, 1}, {0, 2}};
        const uint32_t one = pairs[step][0], other = pairs[step][1];
        const Ref first = order[one], second = order[other];
        const bool is_better = step < 2 ? is_in_memory(s, first, type) && !is_in_memory(s, second, type)
                                        : is_last_use(s, second) && !is_in_memory(s, second, type) &&
                                              (!is_last_use(s, first) || second < first);
        if (!is_better) continue;
        order[one] = second;
        order[other] = first;
        table = table_with_exchange(table, one, other);
    }
    const bool is_repeated = order[2] == order[0] || order[2] == order[1];
    return EMIT(s, X86_PTERNLOG, as_integer(type), arg_value(order[0]), arg_value(order[1]),
                is_repeated ? in_register(s, order[2]) : arg_value(order[2]), arg_imm(table));
}

static bool is_logic(Op op) { return op == OP_AND || op == OP_OR || op == OP_XOR || op == OP_BITSELECT; }

static uint32_t index_among(const Ref *refs, uint32_t count, Ref ref) {
    uint32_t index = 0;
    while (index < count && refs[index] != ref) index++;
    return index;
}

static bool is_all_ones(const Selector *s, Ref ref) { return is_const_equal(s->fn, ref, UINT64_MAX); }

// Puts a source's operands in its place, unless that makes more than `most`.
static bool absorb(const Selector *s, Tree *tree, uint32_t index, uint32_t most) {
    Tree grown = *tree;
    const Node *node = node_at(s->fn, grown.nodes[grown.node_count++] = grown.sources[index]);
    grown.sources[index] = grown.sources[--grown.source_count];
    for (uint32_t i = 0; i < op_operand_count((Op)node->op); i++) {
        const Ref operand = x86_under_bitcasts(s, node->args[i]);
        if (!is_all_ones(s, operand) && index_among(grown.sources, grown.source_count, operand) == grown.source_count)
            grown.sources[grown.source_count++] = operand;
    }
    if (grown.source_count <= most) *tree = grown;
    return grown.source_count <= most;
}

static bool grow(const Selector *s, Tree *tree, uint32_t most) {
    for (uint32_t i = 0; i < tree->source_count && tree->node_count < MOST_NODES; i++)
        if (is_logic(op_of(s->fn, tree->sources[i])) && select_can_fold(s, tree->sources[i]) &&
            absorb(s, tree, i, most))
            return true;
    return false;
}

static uint32_t table_of(const Selector *s, const Tree *tree, Ref ref) {
    static const uint8_t tables[SOURCES] = {TABLE_OF_FIRST, TABLE_OF_SECOND, TABLE_OF_THIRD};
    if (index_among(tree->nodes, tree->node_count, ref) == tree->node_count)
        return is_all_ones(s, ref) ? UINT8_MAX : tables[index_among(tree->sources, SOURCES - 1, ref)];
    const Node *node = node_at(s->fn, ref);
    const uint32_t x = table_of(s, tree, x86_under_bitcasts(s, node->args[0])),
                   y = table_of(s, tree, x86_under_bitcasts(s, node->args[1]));
    if (node->op == OP_BITSELECT) return (x & y) | (~x & table_of(s, tree, x86_under_bitcasts(s, node->args[2])));
    return node->op == OP_AND ? x & y : node->op == OP_OR ? x | y : x ^ y;
}

static bool is_plain_table(uint32_t table) {
    enum { X = TABLE_OF_FIRST, Y = TABLE_OF_SECOND };
    return table == (X & Y) || table == (X | Y) || table == (X ^ Y) || table == (X & ~Y) || table == (~X & Y);
}

Arg x86_select_ternary_logic(Selector *s) {
    Tree tree = {.sources = {s->root}, .source_count = 1};
    absorb(s, &tree, 0, SOURCES);
    // Sources may become too many on the way, and then few again as they turn out to share their operands.
    for (Tree trial = tree; grow(s, &trial, SOURCES) || grow(s, &trial, MOST_SOURCES);)
        if (trial.source_count <= SOURCES) tree = trial;
    if (!tree.source_count) return arg_none();
    for (uint32_t i = tree.source_count; i < SOURCES; i++) tree.sources[i] = tree.sources[0];
    const uint32_t table = table_of(s, &tree, s->root);
    const bool has_plain_form = tree.node_count == 1 || (tree.node_count == 2 && op_of(s->fn, s->root) == OP_AND);
    return has_plain_form && is_plain_table(table) ? arg_none()
                                                   : x86_emit_ternary_logic(s, root_type(s), tree.sources, table);
}
