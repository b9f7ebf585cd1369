// The builder: each operation gives the very code that its text does, built code runs, and misuse is an error.
#include "check.h"

static riffle_context *context;
static riffle_module *m;
static riffle_type i32, f32, pointer, ints, floats;
static riffle_value a, b, x, y, p;

// Begins `<result> @f(<4 x i32> %a, <4 x i32> %b, float %x, float %y, ptr %p)`, given a maker of the result's type.
static riffle_block begin(riffle_type (*result)(void)) {
    m = riffle_module_create(context);
    i32 = riffle_type_int(m, 32);
    f32 = riffle_type_float(m, 32);
    pointer = riffle_type_pointer(m);
    ints = riffle_type_vector(m, i32, 4);
    floats = riffle_type_vector(m, f32, 4);
    const riffle_type parameters[] = {ints, ints, f32, f32, pointer};
    riffle_block entry = riffle_begin_function(m, "f", riffle_type_function(m, result(), parameters, 5, false));
    riffle_value *const values[] = {&a, &b, &x, &y, &p};
    for (uint32_t i = 0; i < 5; i++) *values[i] = riffle_parameter(m, i);
    return entry;
}

static riffle_type no_result(void) { return riffle_type_void(m); }
static riffle_value number(int64_t value) { return riffle_const_int(m, i32, value); }

// Stores the value, and compares the function with one whose body sets %r, of this type, by the given lines.
static void expect_text(riffle_value value, const char *type, const char *lines, const char *word) {
    riffle_build_store(m, value, p, 1, RIFFLE_PLAIN);
    riffle_build_return(m, NULL);
    CHECK_IN(context, riffle_end_function(m));
    char text[1024];
    const char *gap = strchr(lines, '?');
    (void)snprintf(text, sizeof text,
                   "define void @f(<4 x i32> %%a, <4 x i32> %%b, float %%x, float %%y, ptr %%p) {\n"
                   "%.*s%s%s\nstore %s %%r, ptr %%p, align 1\nret void }\ndeclare i32 @_setjmp(ptr) returns_twice",
                   (int)strcspn(lines, "?"), lines, word, gap ? gap + 1 : "", type);
    riffle_module *parsed = riffle_module_parse(context, text, strlen(text));
    CHECK_IN(context, parsed);
    const char *built = riffle_module_emit(m, RIFFLE_ASSEMBLY, NULL),
               *read = riffle_module_emit(parsed, RIFFLE_ASSEMBLY, NULL);
    CHECK_IN(context, built && read);
    if (strcmp(built, read) != 0) printf("%s\n%s\n%s", text, built, read);
    CHECK(strcmp(built, read) == 0);
    riffle_module_free(parsed);
    riffle_module_free(m);
}

#define SAME(expression, type, lines, word) (begin(no_result), expect_text(expression, type, lines, word))
#define EACH(index, words) for (uint32_t index = 0; (index) < sizeof(words) / sizeof *(words); (index)++)

static void test_operations_by_name(void) {
    static const char *const integer_ops[] = {"add", "sub", "mul", "sdiv", "udiv", "srem", "urem",
                                              "and", "or",  "xor", "shl",  "lshr", "ashr"};
    static const char *const float_ops[] = {"fadd", "fsub", "fmul", "fdiv", "frem"};
    static const char *const integer_tests[] = {"eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge"};
    static const char *const float_tests[] = {"oeq", "one", "olt", "ole", "ogt", "oge", "ord",
                                              "ueq", "une", "ult", "ule", "ugt", "uge", "uno"};
    static const char *const integer_updates[] = {"xchg", "add", "sub", "and",  "or",  "xor",
                                                  "nand", "min", "max", "umin", "umax"};
    static const char *const float_updates[] = {"fadd", "fsub", "fmin", "fmax"};
    static const char *const orders[] = {"monotonic", "acquire", "release", "acq_rel", "seq_cst"};
    EACH(i, integer_ops) {
        SAME(riffle_build_binary(m, (riffle_binary_op)i, a, b), "<4 x i32>", "%r = ? <4 x i32> %a, %b", integer_ops[i]);
    }
    EACH(i, float_ops) {
        SAME(riffle_build_binary(m, (riffle_binary_op)(RIFFLE_FADD + i), x, y), "float", "%r = ? float %x, %y",
             float_ops[i]);
    }
    EACH(i, integer_tests) {
        SAME(riffle_build_select(m, riffle_build_compare(m, (riffle_predicate)i, a, b), b, riffle_const_zero(m, ints)),
             "<4 x i32>",
             "%c = icmp ? <4 x i32> %a, %b\n%r = select <4 x i1> %c, <4 x i32> %b, <4 x i32> zeroinitializer",
             integer_tests[i]);
    }
    EACH(i, float_tests) {
        SAME(riffle_build_compare(m, (riffle_predicate)(RIFFLE_FCMP_OEQ + i), x, y), "i1", "%r = fcmp ? float %x, %y",
             float_tests[i]);
    }
    EACH(i, integer_updates) {
        SAME(riffle_build_atomic(m, (riffle_atomic_op)i, p, number(7), RIFFLE_SEQ_CST), "i32",
             "%r = atomicrmw ? ptr %p, i32 7 seq_cst", integer_updates[i]);
    }
    EACH(i, float_updates) {
        SAME(riffle_build_atomic(m, (riffle_atomic_op)(RIFFLE_ATOMIC_FADD + i), p, x, RIFFLE_RELAXED), "float",
             "%r = atomicrmw ? ptr %p, float %x monotonic", float_updates[i]);
    }
    EACH(i, orders) {
        SAME(riffle_build_extract_field(
                 m, riffle_build_cmpxchg(m, p, number(1), number(2), (riffle_access)(RIFFLE_RELAXED + i)), 1),
             "i1", "%c = cmpxchg ptr %p, i32 1, i32 2 ? monotonic\n%r = extractvalue {i32, i1} %c, 1", orders[i]);
    }
}

static riffle_value cast(riffle_cast_op op, riffle_value value, uint32_t bits) {
    return riffle_build_cast(m, op, value, riffle_type_vector(m, riffle_type_int(m, bits), 4));
}

static void test_other_operations(void) {
    SAME(cast(RIFFLE_TRUNC, a, 16), "<4 x i16>", "%r = trunc <4 x i32> %a to <4 x i16>", "");
    SAME(cast(RIFFLE_ZEXT, a, 64), "<4 x i64>", "%r = zext <4 x i32> %a to <4 x i64>", "");
    SAME(cast(RIFFLE_SEXT, a, 64), "<4 x i64>", "%r = sext <4 x i32> %a to <4 x i64>", "");
    SAME(riffle_build_cast(m, RIFFLE_SITOFP, a, floats), "<4 x float>", "%r = sitofp <4 x i32> %a to <4 x float>", "");
    SAME(riffle_build_cast(m, RIFFLE_UITOFP, a, floats), "<4 x float>", "%r = uitofp <4 x i32> %a to <4 x float>", "");
    SAME(riffle_build_cast(m, RIFFLE_FPTOSI, x, i32), "i32", "%r = fptosi float %x to i32", "");
    SAME(riffle_build_cast(m, RIFFLE_FPTOUI, x, i32), "i32", "%r = fptoui float %x to i32", "");
    SAME(riffle_build_cast(m, RIFFLE_FPEXT, x, riffle_type_float(m, 64)), "double", "%r = fpext float %x to double",
         "");
    SAME(riffle_build_cast(m, RIFFLE_FPTRUNC, riffle_build_load(m, riffle_type_float(m, 64), p, 0, RIFFLE_VOLATILE),
                           f32),
         "float", "%d = load volatile double, ptr %p\n%r = fptrunc double %d to float", "");
    SAME(riffle_build_cast(m, RIFFLE_INTTOPTR, riffle_build_cast(m, RIFFLE_PTRTOINT, p, i32), pointer), "ptr",
         "%i = ptrtoint ptr %p to i32\n%r = inttoptr i32 %i to ptr", "");
    SAME(riffle_build_fneg(m, riffle_build_freeze(m, x)), "float", "%z = freeze float %x\n%r = fneg float %z", "");
    SAME(riffle_build_insert_lane(m, a, riffle_build_extract_lane(m, b, number(3)), number(1)), "<4 x i32>",
         "%e = extractelement <4 x i32> %b, i32 3\n%r = insertelement <4 x i32> %a, i32 %e, i32 1", "");
    SAME(riffle_build_shuffle(m, a, b, (const int32_t[]){5, 0}, 2), "<2 x i32>",
         "%r = shufflevector <4 x i32> %a, <4 x i32> %b, <2 x i32> <i32 5, i32 0>", "");
    SAME(riffle_build_splat(m, x, 4), "<4 x float>",
         "%e = insertelement <4 x float> undef, float %x, i32 0\n"
         "%r = shufflevector <4 x float> %e, <4 x float> undef, <4 x i32> zeroinitializer",
         "");
    SAME(riffle_const_bits(m, ints, (const uint64_t[]){1, 2, 3, 4}, 4), "<4 x i32>",
         "%r = bitcast <4 x i32> <i32 1, i32 2, i32 3, i32 4> to <4 x i32>", "");
    SAME(riffle_build_binary(m, RIFFLE_FMUL, x, riffle_const_float(m, f32, 1.5)), "float", "%r = fmul float %x, 1.5",
         "");
    SAME(riffle_build_insert_field(m, riffle_const_zero(m, riffle_type_array(m, f32, 2)), x, 1), "[2 x float]",
         "%r = insertvalue [2 x float] zeroinitializer, float %x, 1", "");
    SAME(riffle_build_gep(m, riffle_type_struct(m, (const riffle_type[]){i32, ints}, 2), p,
                          (const riffle_value[]){number(2), number(1)}, 2),
         "ptr", "%r = getelementptr {i32, <4 x i32>}, ptr %p, i32 2, i32 1", "");
    SAME(riffle_build_intrinsic(m, "llvm.aarch64.neon.sqrshl", ints, (const riffle_value[]){a, b}, 2), "<4 x i32>",
         "%r = call <4 x i32> @llvm.aarch64.neon.sqrshl.v4i32(<4 x i32> %a, <4 x i32> %b)", "");
    SAME((riffle_build_fence(m, RIFFLE_SEQ_CST), riffle_build_alloca(m, ints, NULL, 0)), "ptr",
         "fence seq_cst\n%r = alloca <4 x i32>", "");
}

// Builds `char describe(char *out, int n)`: by a switch, it prints n as "few" or "many" and returns -1 or -2.
static void test_running(void) {
    m = riffle_module_create(context);
    i32 = riffle_type_int(m, 32);
    pointer = riffle_type_pointer(m);
    riffle_type i8 = riffle_type_int(m, 8), c_int = riffle_type_extended(m, i32, true);
    CHECK(i32 == riffle_type_int(m, 32) && i32 != c_int && riffle_type_bits(c_int) == 32);
    riffle_define_variable(m, "few", "few %d", 7, 1, true);
    riffle_define_variable(m, "many", "many %d", 8, 1, true);
    riffle_type type =
        riffle_type_function(m, riffle_type_extended(m, i8, true), (const riffle_type[]){pointer, c_int}, 2, false);
    riffle_block entry = riffle_begin_function(m, "describe", type), many = riffle_new_block(m),
                 print = riffle_new_block(m);
    riffle_value few_format = riffle_build_symbol(m, "few"), many_format = riffle_build_symbol(m, "many");
    riffle_build_switch(m, riffle_parameter(m, 1), many, (const int64_t[]){-1, 2}, (const riffle_block[]){print, print},
                        2);
    riffle_begin_block(m, print);
    riffle_value format = riffle_build_phi(m, pointer), status = riffle_build_phi(m, i8);
    riffle_build_call(m, riffle_type_function(m, c_int, (const riffle_type[]){pointer, pointer}, 2, true),
                      riffle_build_symbol(m, "sprintf"),
                      (const riffle_value[]){riffle_parameter(m, 0), format, riffle_parameter(m, 1)}, 3);
    riffle_build_return(m, status);
    riffle_begin_block(m, many);
    riffle_build_jump(m, print);
    riffle_add_phi_input(m, format, few_format, entry);
    riffle_add_phi_input(m, format, many_format, many);
    riffle_add_phi_input(m, status, riffle_const_int(m, i8, -1), entry);
    riffle_add_phi_input(m, status, riffle_const_int(m, i8, -2), many);
    CHECK_IN(context, riffle_end_function(m));
    CHECK(!riffle_type_of_function(m, "absent"));
    CHECK(riffle_type_member(riffle_type_of_function(m, "describe"), 1) == c_int);

    riffle_code *code = riffle_module_load(m);
    CHECK_IN(context, code);
    int8_t (*describe)(char *, int) = (int8_t (*)(char *, int))riffle_code_function(code, "describe");
    char out[32];
    CHECK(describe(out, -1) == -1 && strcmp(out, "few -1") == 0);
    CHECK(describe(out, 300) == -2 && strcmp(out, "many 300") == 0);
    riffle_code_free(code);
    riffle_module_free(m);
}

// The first error stays, whatever follows.
static void expect_misuse(riffle_error_kind kind, const char *message) {
    riffle_build_return(m, NULL);
    CHECK(!riffle_end_function(m) && !riffle_type_int(m, 8) && !riffle_module_load(m));
    CHECK(!riffle_module_emit(m, RIFFLE_OBJECT, NULL));
    CHECK_ERROR(context, kind, message);
    riffle_module_free(m);
}

#define MISUSE(calls, message) (begin(no_result), (void)(calls), expect_misuse(RIFFLE_INVALID, message))

static riffle_value use_before_definition(void) {
    riffle_block first = riffle_new_block(m), second = riffle_new_block(m);
    riffle_build_jump(m, first);
    riffle_begin_block(m, second);
    riffle_value late = riffle_build_load(m, i32, p, 0, RIFFLE_PLAIN);
    riffle_build_unreachable(m);
    riffle_begin_block(m, first);
    riffle_build_store(m, late, p, 0, RIFFLE_PLAIN);
    return late;
}

// The loads look alike, but what lies between them makes them differ.
static void give_phi_two_loads(void) {
    riffle_block from = riffle_new_block(m), to = riffle_new_block(m);
    riffle_build_jump(m, from);
    riffle_begin_block(m, from);
    riffle_value before = riffle_build_load(m, i32, p, 0, RIFFLE_PLAIN);
    riffle_build_store(m, number(1), p, 0, RIFFLE_PLAIN);
    riffle_value after = riffle_build_load(m, i32, p, 0, RIFFLE_PLAIN);
    riffle_build_jump(m, to);
    riffle_begin_block(m, to);
    riffle_value phi = riffle_build_phi(m, i32);
    riffle_add_phi_input(m, phi, before, from);
    riffle_add_phi_input(m, phi, after, from);
}

// Its code is that of text in which the callee is `returns_twice`. Without that the slot would become a value.
static void test_setjmp(void) {
    begin(no_result);
    riffle_value slot = riffle_build_alloca(m, i32, NULL, 0);
    riffle_build_store(m, number(77), slot, 0, RIFFLE_PLAIN);
    riffle_build_call(m, riffle_type_function(m, i32, &pointer, 1, false), riffle_build_symbol(m, "_setjmp"), &p, 1);
    expect_text(riffle_build_load(m, i32, slot, 0, RIFFLE_PLAIN), "i32",
                "%slot = alloca i32\n store i32 77, ptr %slot\n call i32 @_setjmp(ptr %p)\n"
                "%r = load i32, ptr %slot",
                "");
}

static void test_misuse(void) {
    MISUSE(give_phi_two_loads(), "two different values");
    MISUSE(riffle_build_binary(m, RIFFLE_ADD, a, number(1)),
           "riffle_build_binary: expected a value of type '<4 x i32>'");
    MISUSE(riffle_build_binary(m, RIFFLE_FADD, a, b), "needs floating-point operands");
    MISUSE(riffle_build_binary(m, (riffle_binary_op)99, a, b), "99 is not a value");
    MISUSE(riffle_build_freeze(m, NULL), "a value is null");
    MISUSE(riffle_parameter(m, 5), "no parameter 5");
    MISUSE(riffle_build_shuffle(m, a, b, (const int32_t[]){8}, 1), "out of range");
    MISUSE(riffle_build_load(m, i32, p, 3, RIFFLE_PLAIN), "alignment 3");
    MISUSE(riffle_build_load(m, no_result(), p, 0, RIFFLE_PLAIN), "no value has the type 'void'");
    MISUSE(riffle_const_bits(m, ints, (const uint64_t[]){1}, 1), "takes 4 words");
    MISUSE(riffle_type_vector(m, ints, 2), "a lane cannot");
    MISUSE(riffle_build_return(m, a), "expected a value of type 'void'");
    MISUSE(riffle_build_return(m, NULL), "the block has ended");
    MISUSE(riffle_new_block(m), "never begun");
    MISUSE(riffle_begin_block(m, riffle_new_block(m)), "the block before must end");
    MISUSE(riffle_add_phi_input(m, a, b, NULL), "not a phi");
    MISUSE(riffle_build_call(m, riffle_type_function(m, i32, &i32, 1, false), p, NULL, 0), "has 1 parameters");
    MISUSE(riffle_begin_function(m, "g", NULL), "'@f' has not been ended");
    MISUSE(riffle_define_variable(m, "f", NULL, 4, 4, false), "redefinition of '@f'");
    MISUSE(use_before_definition(), "riffle_end_function: ");

    begin(no_result);
    riffle_module *other = m;
    riffle_type foreign_type = i32;
    riffle_value foreign_value = a;
    MISUSE(riffle_const_zero(m, foreign_type), "of another module");
    MISUSE(riffle_build_freeze(m, foreign_value), "of another function");
    CHECK(!riffle_module_load(other));
    CHECK_ERROR(context, RIFFLE_INVALID, "has not been ended");
    riffle_module_free(other);

    begin(no_result);
    riffle_type_int(m, 5000);
    expect_misuse(RIFFLE_LIMIT, "limit of 1024");
    begin(no_result);
    riffle_build_splat(m, riffle_const_zero(m, riffle_type_int(m, 128)), 4096);
    expect_misuse(RIFFLE_LIMIT, "limit of 32 KiB");
    begin(no_result);
    riffle_build_intrinsic(m, "llvm.no.such.thing", i32, NULL, 0);
    expect_misuse(RIFFLE_UNSUPPORTED, "llvm.no.such.thing");
}

int main(void) {
    context = riffle_context_create();
    CHECK(context);
    riffle_set_verify(context, true);
    // This target tells the memory orders apart.
    CHECK(riffle_set_triple(context, "aarch64-linux-gnu"));
    test_operations_by_name();
    CHECK(riffle_set_triple(context, NULL));
    test_other_operations();
    test_setjmp();
    test_running();
    test_misuse();
    riffle_context_free(context);
    return EXIT_SUCCESS;
}
