// A whole module gives the same object whether it is built, read from text, or part of each.
#include "check.h"

static const char variables[] = "@table = constant [4 x i8] c\"\\01\\02\\00\\04\", align 4\n"
                                "@counter = global [8 x i8] zeroinitializer, align 8\n";

// The call leaves out the `signext` and `zeroext` that its callee has.
static const char caller[] = "define i32 @caller(i32 %x) \"probe-stack\"=\"inline-asm\" {\n"
                             "  %slot = alloca [8192 x i8]\n"
                             "  call i32 @_setjmp(ptr %slot)\n"
                             "  store i32 %x, ptr @counter\n"
                             "  %narrow = trunc i32 %x to i8\n"
                             "  %result = call i16 @callee(i8 %narrow)\n"
                             "  %wide = zext i16 %result to i32\n"
                             "  ret i32 %wide\n"
                             "}\n"
                             "declare i32 @_setjmp(ptr) returns_twice\n";

static const char callee[] = "define zeroext i16 @callee(i8 signext %x) \"probe-stack\"=\"inline-asm\" {\n"
                             "  %entry = load i8, ptr @table\n"
                             "  %least = call i8 @llvm.smin.i8(i8 %x, i8 %entry)\n"
                             "  %wide = sext i8 %least to i16\n"
                             "  ret i16 %wide\n"
                             "}\n";

static const char declared_callee[] = "declare zeroext i16 @callee(i8 signext)\n";

static riffle_context *context;

static riffle_module *parse(const char *first, const char *second, const char *third) {
    char text[2048];
    (void)snprintf(text, sizeof text, "%s%s%s", first, second, third);
    riffle_module *m = riffle_module_parse(context, text, strlen(text));
    CHECK_IN(context, m);
    return m;
}

static riffle_module *build_variables(riffle_module *m) {
    riffle_define_variable(m, "table", "\1\2\0\4", 4, 4, true);
    riffle_define_variable(m, "counter", NULL, 8, 8, false);
    return m;
}

static riffle_value call(riffle_module *m, riffle_type result, const char *name, riffle_type type, riffle_value value) {
    return riffle_build_call(m, riffle_type_function(m, result, &type, 1, false), riffle_build_symbol(m, name), &value,
                             1);
}

static riffle_module *build_caller(riffle_module *m) {
    riffle_type i8 = riffle_type_int(m, 8), i32 = riffle_type_int(m, 32);
    riffle_begin_function(m, "caller", riffle_type_function(m, i32, &i32, 1, false));
    riffle_value x = riffle_parameter(m, 0);
    call(m, i32, "_setjmp", riffle_type_pointer(m), riffle_build_alloca(m, riffle_type_array(m, i8, 8192), NULL, 0));
    riffle_build_store(m, x, riffle_build_symbol(m, "counter"), 0, RIFFLE_PLAIN);
    riffle_value result = call(m, riffle_type_int(m, 16), "callee", i8, riffle_build_cast(m, RIFFLE_TRUNC, x, i8));
    riffle_build_return(m, riffle_build_cast(m, RIFFLE_ZEXT, result, i32));
    CHECK_IN(context, riffle_end_function(m));
    return m;
}

static riffle_module *build_callee(riffle_module *m) {
    riffle_type i8 = riffle_type_int(m, 8), i16 = riffle_type_int(m, 16), taken = riffle_type_extended(m, i8, true);
    riffle_begin_function(m, "callee", riffle_type_function(m, riffle_type_extended(m, i16, false), &taken, 1, false));
    const riffle_value both[] = {riffle_parameter(m, 0),
                                 riffle_build_load(m, i8, riffle_build_symbol(m, "table"), 0, RIFFLE_PLAIN)};
    riffle_build_return(m, riffle_build_cast(m, RIFFLE_SEXT, riffle_build_intrinsic(m, "llvm.smin", i8, both, 2), i16));
    CHECK_IN(context, riffle_end_function(m));
    return m;
}

static bool have_same_object(riffle_module *x, riffle_module *y) {
    size_t x_size = 0, y_size = 0;
    const void *x_bytes = riffle_module_emit(x, RIFFLE_OBJECT, &x_size);
    const void *y_bytes = riffle_module_emit(y, RIFFLE_OBJECT, &y_size);
    CHECK_IN(context, x_bytes && y_bytes);
    const bool is_same = x_size == y_size && memcmp(x_bytes, y_bytes, x_size) == 0;
    riffle_module_free(x);
    riffle_module_free(y);
    return is_same;
}

static void test_same_objects(void) {
    CHECK(have_same_object(parse(variables, caller, callee),
                           build_callee(build_caller(build_variables(parse("", "", ""))))));
    CHECK(have_same_object(parse(variables, callee, caller), build_caller(parse(variables, callee, ""))));
    CHECK(have_same_object(parse(variables, caller, callee), build_callee(parse(variables, caller, declared_callee))));
    CHECK(have_same_object(parse(variables, declared_callee, caller),
                           build_caller(parse(variables, declared_callee, ""))));

    riffle_module *grown = build_callee(build_variables(parse("", "", "")));
    CHECK_IN(context, riffle_module_emit(grown, RIFFLE_OBJECT, NULL));
    CHECK(have_same_object(parse(variables, callee, caller), build_caller(grown)));
}

// Else the test above would not show that calls are completed.
static void test_that_the_declaration_matters(void) {
    CHECK(!have_same_object(build_caller(parse(variables, declared_callee, "")),
                            build_caller(parse(variables, "declare i16 @callee(i8)\n", ""))));
}

// The text's functions were made for another architecture, but those that are built are the target's own.
static void test_adding_to_a_foreign_module(void) {
    CHECK(have_same_object(build_caller(parse("target triple = \"riscv64-linux-gnu\"\n", variables, "")),
                           build_caller(parse("", variables, ""))));
}

static void expect_refusal(const char *text, const char *message) {
    riffle_module *m = parse(text, "", "");
    CHECK(!riffle_define_variable(m, "v", NULL, 4, 4, false));
    CHECK_ERROR(context, RIFFLE_INVALID, message);
    riffle_module_free(m);
}

int main(void) {
    static const char *const triples[] = {"aarch64-linux-gnu", "armv7-linux-gnueabihf", "powerpc64-linux-gnu",
                                          "powerpc64le-linux-gnu", "x86_64-linux-gnu"};
    context = riffle_context_create();
    CHECK(context);
    riffle_set_verify(context, true);
    for (size_t i = 0; i < sizeof triples / sizeof *triples; i++) {
        CHECK_IN(context, riffle_set_triple(context, triples[i]));
        test_same_objects();
        test_adding_to_a_foreign_module();
    }
    test_that_the_declaration_matters();
    expect_refusal("@v = global i32 0", "redefinition of '@v'");
    expect_refusal("@v = external thread_local global i32", "'@v' is declared thread-local");
    riffle_context_free(context);
    return EXIT_SUCCESS;
}
