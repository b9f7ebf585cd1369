// Builds `select sum(price) where quantity between LOW and HIGH` as vector code, and times it against a plain loop.
#include <riffle/riffle.h>

#include <inttypes.h>
#include <stdio.h>
#include <time.h>

enum { ROWS = 1 << 16, LANES = 8, REPEATS = 200, LOW = 10, HIGH = 30 };

// `rows` is a positive multiple of LANES.
typedef int64_t Query(const int32_t *quantities, const int32_t *prices, int64_t rows);

static int64_t plain_query(const int32_t *quantities, const int32_t *prices, int64_t rows) {
    int64_t sum = 0;
    for (int64_t i = 0; i < rows; i++)
        if (quantities[i] >= LOW && quantities[i] <= HIGH) sum += prices[i];
    return sum;
}

static riffle_value load_column(riffle_module *m, riffle_type type, uint32_t parameter, riffle_value row) {
    riffle_value address = riffle_build_gep(m, riffle_type_member(type, 0), riffle_parameter(m, parameter), &row, 1);
    return riffle_build_load(m, type, address, sizeof(int32_t), RIFFLE_PLAIN);
}

// No call needs checking but the last: the first error stays.
static bool build_query(riffle_module *m, int32_t low, int32_t high) {
    riffle_type i64 = riffle_type_int(m, 64), pointer = riffle_type_pointer(m);
    riffle_type column = riffle_type_vector(m, riffle_type_int(m, 32), LANES), wide = riffle_type_vector(m, i64, LANES);
    const riffle_type parameters[] = {pointer, pointer, i64};
    riffle_block entry = riffle_begin_function(m, "query", riffle_type_function(m, i64, parameters, 3, false));
    riffle_block loop = riffle_new_block(m), done = riffle_new_block(m);
    riffle_build_jump(m, loop);

    riffle_begin_block(m, loop);
    riffle_value row = riffle_build_phi(m, i64), sums = riffle_build_phi(m, wide);
    riffle_value quantities = load_column(m, column, 0, row), prices = load_column(m, column, 1, row);
    riffle_value above = riffle_build_compare(m, RIFFLE_ICMP_SGE, quantities, riffle_const_int(m, column, low));
    riffle_value below = riffle_build_compare(m, RIFFLE_ICMP_SLE, quantities, riffle_const_int(m, column, high));
    riffle_value wanted = riffle_build_binary(m, RIFFLE_AND, above, below);
    riffle_value kept = riffle_build_select(m, wanted, prices, riffle_const_zero(m, column));
    riffle_value next_sums = riffle_build_binary(m, RIFFLE_ADD, sums, riffle_build_cast(m, RIFFLE_SEXT, kept, wide));
    riffle_value next_row = riffle_build_binary(m, RIFFLE_ADD, row, riffle_const_int(m, i64, LANES));
    riffle_build_branch(m, riffle_build_compare(m, RIFFLE_ICMP_SLT, next_row, riffle_parameter(m, 2)), loop, done);
    riffle_add_phi_input(m, row, riffle_const_zero(m, i64), entry);
    riffle_add_phi_input(m, row, next_row, loop);
    riffle_add_phi_input(m, sums, riffle_const_zero(m, wide), entry);
    riffle_add_phi_input(m, sums, next_sums, loop);

    riffle_begin_block(m, done);
    riffle_build_return(m, riffle_build_intrinsic(m, "llvm.vector.reduce.add", i64, &next_sums, 1));
    return riffle_end_function(m);
}

static double microseconds_since(clock_t start) { return (double)(clock() - start) * 1e6 / CLOCKS_PER_SEC; }

static int64_t time_query(const char *name, Query *volatile query, const int32_t *quantities, const int32_t *prices) {
    int64_t sum = 0;
    const clock_t start = clock();
    for (int i = 0; i < REPEATS; i++) sum = query(quantities, prices, ROWS);
    printf("%s: %" PRId64 " in %.1f us\n", name, sum, microseconds_since(start) / (double)REPEATS);
    return sum;
}

int main(void) {
    static int32_t quantities[ROWS], prices[ROWS];
    uint32_t state = 1;
    for (int32_t i = 0; i < ROWS; i++) {
        state = state * 1664525 + 1013904223;
        quantities[i] = (int32_t)(state >> 16) % 50;
        prices[i] = (int32_t)(state >> 8) % 100000;
    }

    const clock_t start = clock();
    riffle_context *context = riffle_context_create();
    if (!context) return 1;
    riffle_module *module = riffle_module_create(context);
    riffle_code *code = build_query(module, LOW, HIGH) ? riffle_module_load(module) : NULL;
    if (code)
        printf("built and compiled in %.0f us\n", microseconds_since(start));
    else
        (void)fprintf(stderr, "%s\n", riffle_last_error(context)->message);
    riffle_module_free(module);
    riffle_context_free(context);
    if (!code) return 1;

    const int64_t expected = time_query("plain C", plain_query, quantities, prices);
    const int64_t sum = time_query("riffle ", (Query *)riffle_code_function(code, "query"), quantities, prices);
    riffle_code_free(code);
    return sum == expected ? 0 : 1;
}
