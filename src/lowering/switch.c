// Lowers `switch`: neighbouring cases join into ranges, dense runs of those into jump tables or bit tests,
// and a balanced tree of comparisons chooses among them. Very many scattered cases are looked up in a table instead.
#include "lowering/lowering.h"

#include <stdio.h>
#include <stdlib.h>

enum { FEWEST_TABLE_RANGES = 4, MOST_ENTRIES_PER_RANGE = 10, LONGEST_CHAIN = 3, MOST_BIT_TESTS = 2 };
enum { FEWEST_CLUSTERS_TO_SEARCH = 512 };

typedef struct {
    int64_t low, high;
    BlockId target;
    Position position;
} CaseRange;

typedef struct {
    const CaseRange *ranges;
    uint32_t count;
} Cluster;

typedef struct {
    Lowering *l;
    Ref value;
    BlockId otherwise;
    bool is_signed; // how the cases are read, and so ordered
} Switch;

static int compare_ranges(const void *left, const void *right) {
    const CaseRange *x = left, *y = right;
    if (x->low != y->low) return x->low < y->low ? -1 : 1;
    return (x->position > y->position) - (x->position < y->position);
}

static uint64_t distance(int64_t low, int64_t high) { return (uint64_t)high - (uint64_t)low; }

static void branch_on(const Switch *s, IntPredicate predicate, Ref value, uint64_t bound, BlockId yes, BlockId no) {
    Builder *b = &s->l->b;
    const Ref condition = build_icmp(b, predicate, value, build_const(b, type_of(b->fn, value), bound));
    llvm_branch(s->l, (LlvmValue){TYPE_I1, condition}, yes, no);
}

// Chooses by testing bits of constants, if there are few enough entries and targets.
static bool test_bits(const Switch *s, Ref index, const BlockId *table, uint32_t count) {
    Builder *b = &s->l->b;
    const Type word = type_of(b->fn, index);
    BlockId targets[MOST_BIT_TESTS] = {0};
    uint64_t masks[MOST_BIT_TESTS] = {0};
    uint32_t tests = 0;
    if (count > lane_bits(word)) return false;
    for (uint32_t i = 0; i < count; i++) {
        if (table[i] == s->otherwise) continue;
        uint32_t test = 0;
        while (test < tests && targets[test] != table[i]) test++;
        if (test == MOST_BIT_TESTS) return false;
        tests = max_u32(tests, test + 1);
        targets[test] = table[i];
        masks[test] |= UINT64_C(1) << i;
    }
    for (uint32_t test = 0; test < tests; test++) {
        const Ref bits = build_binary(b, OP_LSHR, build_const(b, word, masks[test]), index);
        const BlockId next = test + 1 < tests ? llvm_new_block(s->l) : s->otherwise;
        branch_on(s, ICMP_NE, build_with_const(b, OP_AND, bits, 1), 0, targets[test], next);
        if (test + 1 < tests) builder_begin_block(b, next);
    }
    return tests > 0;
}

static void test_cluster(const Switch *s, Cluster cluster, BlockId miss) {
    Lowering *l = s->l;
    const int64_t low = cluster.ranges[0].low;
    const uint64_t span = distance(low, cluster.ranges[cluster.count - 1].high);
    if (!span) {
        branch_on(s, ICMP_EQ, s->value, (uint64_t)low, cluster.ranges[0].target, miss);
        return;
    }
    const Ref offset = low ? build_with_const(&l->b, OP_ADD, s->value, 0 - (uint64_t)low) : s->value;
    const BlockId hit = cluster.count == 1 ? cluster.ranges[0].target : llvm_new_block(l);
    branch_on(s, ICMP_ULE, offset, span, hit, miss);
    if (cluster.count == 1) return;

    const uint32_t entries = (uint32_t)span + 1;
    BlockId *table = ARENA_NEW(l->scratch, BlockId, entries);
    for (uint32_t i = 0; i < entries; i++) table[i] = s->otherwise;
    for (const CaseRange *range = cluster.ranges; range < cluster.ranges + cluster.count; range++)
        for (uint64_t i = distance(low, range->low); i <= distance(low, range->high); i++) table[i] = range->target;
    builder_begin_block(&l->b, hit);
    const Ref index = build_resize(&l->b, OP_ZEXT, held_type(l->pointer), offset);
    if (!test_bits(s, index, table, entries)) llvm_jump_table(l, index, table, entries);
}

static void choose_cluster(const Switch *s, const Cluster *clusters, uint32_t count) {
    Lowering *l = s->l;
    if (count > LONGEST_CHAIN) {
        const uint32_t half = count / 2;
        const BlockId below = llvm_new_block(l), above = llvm_new_block(l);
        branch_on(s, s->is_signed ? ICMP_SLT : ICMP_ULT, s->value, (uint64_t)clusters[half].ranges[0].low, below,
                  above);
        builder_begin_block(&l->b, below);
        choose_cluster(s, clusters, half);
        builder_begin_block(&l->b, above);
        choose_cluster(s, clusters + half, count - half);
        return;
    }
    for (uint32_t i = 0; i + 1 < count; i++) {
        const BlockId next = llvm_new_block(l);
        test_cluster(s, clusters[i], next);
        builder_begin_block(&l->b, next);
    }
    test_cluster(s, clusters[count - 1], s->otherwise);
}

// A private constant that holds each case's value in `bytes` bytes.
static SymbolId add_value_table(Module *module, const int64_t *values, uint32_t count, uint32_t bytes) {
    uint8_t *data = ARENA_NEW(module->arena, uint8_t, (size_t)count *bytes);
    for (uint32_t i = 0; i < count; i++)
        for (uint32_t k = 0; k < bytes; k++)
            data[(size_t)i * bytes + (module->layout.big_endian ? bytes - 1 - k : k)] =
                (uint8_t)((uint64_t)values[i] >> 8 * k);
    // The zero byte is part of the key, so that no name in the input finds this symbol.
    char name[sizeof "riffle.cases.4294967295"];
    const int length = snprintf(name, sizeof name, "riffle.cases.%u", module->symbols.count);
    const SymbolId id = module_symbol(module, name, (size_t)length + 1);
    Symbol *table = symbol_at(module, id);
    ARRAY_PUSH(module->arena, table->data, (DataPiece){.size = count * bytes, .bytes = data});
    table->kind = SYMBOL_VARIABLE;
    table->linkage = LINKAGE_PRIVATE;
    table->is_defined = table->is_constant = table->is_referenced = true;
    table->alignment = bytes;
    table->size = (uint64_t)count * bytes;
    return id;
}

// A binary search without branches finds the last case that is not above the value. It takes no blocks, where a tree
// takes two for each case.
static void search_table(const Switch *s, const CaseRange *ranges, uint32_t case_count) {
    Lowering *l = s->l;
    Builder *b = &l->b;
    int64_t *values = ARENA_NEW(l->scratch, int64_t, case_count);
    BlockId *targets = ARENA_NEW(l->scratch, BlockId, case_count);
    for (uint32_t i = 0; i < case_count; ranges++) {
        for (uint64_t step = 0; step <= distance(ranges->low, ranges->high); step++, i++) {
            values[i] = ranges->low + (int64_t)step;
            targets[i] = ranges->target;
        }
    }
    const Type type = lane_bits(type_of(b->fn, s->value)) > 32 ? TYPE_I64 : TYPE_I32;
    const uint32_t bytes = type_bytes(type), access = floor_log2(bytes);
    const Ref value = build_cast(b, s->is_signed ? OP_SEXT : OP_ZEXT, type, s->value);
    const Ref table = build_symbol(b, add_value_table(l->module, values, case_count, bytes), 0);
    Ref found = table;
    for (uint32_t left = case_count; left > 1; left -= left / 2) {
        const Ref middle = build_with_const(b, OP_ADD, found, (uint64_t)(left / 2) * bytes);
        found = build_select(b, build_icmp(b, ICMP_SLT, value, build_load(b, type, middle, 0, access)), found, middle);
    }
    const BlockId hit = llvm_new_block(l);
    const Ref is_case = build_icmp(b, ICMP_EQ, value, build_load(b, type, found, 0, access));
    llvm_branch(l, (LlvmValue){TYPE_I1, is_case}, hit, s->otherwise);
    builder_begin_block(b, hit);
    llvm_jump_table(l, build_with_const(b, OP_LSHR, build_binary(b, OP_SUB, found, table), access), targets,
                    case_count);
}

// Sorts the ranges and joins neighbours with one target. Returns how many are left.
static uint32_t join_ranges(Lowering *l, CaseRange *ranges, uint32_t count) {
    qsort(ranges, count, sizeof *ranges, compare_ranges);
    uint32_t kept = 1;
    for (uint32_t i = 1; i < count; i++) {
        CaseRange *last = &ranges[kept - 1];
        if (ranges[i].low == last->high)
            fail(l->errors, ERROR_INVALID, ranges[i].position, "duplicate case value in 'switch'");
        if (ranges[i].low - 1 == last->high && ranges[i].target == last->target)
            last->high++;
        else
            ranges[kept++] = ranges[i];
    }
    return kept;
}

static uint32_t dense_run(const CaseRange *ranges, uint32_t count) {
    uint32_t run = 1;
    while (run < count && distance(ranges[0].low, ranges[run].high) < (uint64_t)(run + 2) * MOST_ENTRIES_PER_RANGE)
        run++;
    return run >= FEWEST_TABLE_RANGES ? run : 1;
}

static void compare_in_turn(const Switch *s, const SwitchCase *cases, uint32_t count) {
    for (uint32_t i = 0; i < count; i++) {
        const BlockId next = llvm_new_block(s->l);
        llvm_branch(s->l, (LlvmValue){TYPE_I1, build_icmp(&s->l->b, ICMP_EQ, s->value, cases[i].value)},
                    cases[i].target, next);
        builder_begin_block(&s->l->b, next);
    }
    llvm_jump(s->l, s->otherwise);
}

// Narrow numbers are read as unsigned, which a load gives for nothing, unless they lie closer together as signed.
static bool has_signed_cases(const Function *fn, Type type, const SwitchCase *cases, uint32_t count) {
    if (lane_bits(type) >= 32) return true;
    int64_t least[2] = {INT64_MAX, INT64_MAX}, greatest[2] = {INT64_MIN, INT64_MIN};
    for (uint32_t i = 0; i < 2 * count; i++) {
        const Node *node = node_at(fn, cases[i / 2].value);
        const int64_t number = i % 2 ? const_signed(node) : (int64_t)const_bits(node);
        if (number < least[i % 2]) least[i % 2] = number;
        if (number > greatest[i % 2]) greatest[i % 2] = number;
    }
    return greatest[1] - least[1] < greatest[0] - least[0];
}

void llvm_switch(Lowering *l, LlvmValue value, BlockId otherwise, const SwitchCase *cases, uint32_t count) {
    if (!has_integer_lanes(value.type) || is_vector(value.type))
        llvm_fail_operand(l, "switch", "an integer", value.type);
    for (uint32_t i = 0; i < count; i++)
        if (!is_constant(l->b.fn, cases[i].value))
            fail(l->errors, ERROR_INVALID, cases[i].position, "a case value must be a constant integer");
    Switch s = {l, value.ref, otherwise, true};
    if (!count || lane_bits(value.type) > 64) {
        compare_in_turn(&s, cases, count);
        return;
    }
    s.is_signed = has_signed_cases(l->b.fn, value.type, cases, count);
    CaseRange *ranges = ARENA_NEW(l->scratch, CaseRange, count);
    for (uint32_t i = 0; i < count; i++) {
        const Node *node = node_at(l->b.fn, cases[i].value);
        const int64_t number = s.is_signed ? const_signed(node) : (int64_t)const_bits(node);
        ranges[i] = (CaseRange){number, number, cases[i].target, cases[i].position};
    }
    const uint32_t range_count = join_ranges(l, ranges, count);
    Cluster *clusters = ARENA_NEW(l->scratch, Cluster, range_count);
    uint32_t cluster_count = 0;
    for (uint32_t i = 0; i < range_count; i += clusters[cluster_count++].count)
        clusters[cluster_count] = (Cluster){ranges + i, dense_run(ranges + i, range_count - i)};
    if (cluster_count >= FEWEST_CLUSTERS_TO_SEARCH)
        search_table(&s, ranges, count);
    else
        choose_cluster(&s, clusters, cluster_count);
}
