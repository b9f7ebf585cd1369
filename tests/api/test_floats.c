// The caller's floating-point environment neither changes the code nor is changed by compiling.
#include "check.h"

#include <fenv.h>

#ifdef __x86_64__
#include <xmmintrin.h>
#endif

static const char text[] = "@tenth = global double 1.0e-1\n"
                           "define void @f(ptr %p) {\n"
                           "  %third = fdiv float 1.0, 3.0\n"
                           "  %tiny = fmul float 0x3810000000000000, 0.5\n"
                           "  %huge = fdiv float 1.0, 0.0\n"
                           "  %a = insertelement <3 x float> poison, float %third, i32 0\n"
                           "  %b = insertelement <3 x float> %a, float %tiny, i32 1\n"
                           "  %c = insertelement <3 x float> %b, float %huge, i32 2\n"
                           "  store <3 x float> %c, ptr %p, align 4\n"
                           "  ret void\n"
                           "}\n";
static const uint32_t expected[] = {0x3EAAAAAB, 0x00400000, 0x7F800000};

static void disturb_environment(void) {
    CHECK(fesetround(FE_TOWARDZERO) == 0);
#ifdef __x86_64__
    enum { DENORMALS_ARE_ZERO = 0x40 };
    _mm_setcsr((_mm_getcsr() | _MM_FLUSH_ZERO_ON | DENORMALS_ARE_ZERO) & ~(unsigned)_MM_MASK_DIV_ZERO);
#endif
    CHECK(feclearexcept(FE_ALL_EXCEPT) == 0);
}

static void build_third(riffle_module *module, double third) {
    riffle_type pointer = riffle_type_pointer(module);
    riffle_begin_function(module, "g", riffle_type_function(module, riffle_type_void(module), &pointer, 1, false));
    riffle_build_store(module, riffle_const_float(module, riffle_type_float(module, 32), third),
                       riffle_parameter(module, 0), 0, RIFFLE_PLAIN);
    riffle_build_return(module, NULL);
    CHECK(riffle_end_function(module));
}

static riffle_module *make_module(riffle_context *context) {
    riffle_module *module = riffle_module_parse(context, text, strlen(text));
    CHECK_IN(context, module);
    build_third(module, 0x1.5555555555555p-2);
    return module;
}

int main(void) {
    riffle_context *context = riffle_context_create();
    CHECK(context);
    riffle_module *usual = make_module(context);
    size_t usual_size = 0, size = 0;
    const void *usual_object = riffle_module_emit(usual, RIFFLE_OBJECT, &usual_size);

    disturb_environment();
    riffle_module *module = make_module(context);
    const void *object = riffle_module_emit(module, RIFFLE_OBJECT, &size);
    CHECK(object && usual_object && size == usual_size && memcmp(object, usual_object, size) == 0);
    uint32_t interpreted[3] = {0}, run[3] = {0};
    CHECK_IN(context, riffle_module_interpret(module, "f", interpreted, sizeof interpreted));
    CHECK(memcmp(interpreted, expected, sizeof expected) == 0);
    riffle_code *code = riffle_module_load(module);
    CHECK_IN(context, code);
    CHECK(!try_load_text(context, "@g = global float 1.0e-1 nonsense"));
    CHECK(fegetround() == FE_TOWARDZERO && !fetestexcept(FE_ALL_EXCEPT));

    ((void (*)(uint32_t *))riffle_code_function(code, "f"))(run);
    CHECK(memcmp(run, expected, sizeof expected) == 0);
    CHECK(*(const uint64_t *)riffle_code_variable(code, "tenth") == UINT64_C(0x3FB999999999999A));
    riffle_code_free(code);
    riffle_module_free(module);
    riffle_module_free(usual);
    riffle_context_free(context);
    return EXIT_SUCCESS;
}
