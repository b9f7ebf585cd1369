// Compiles a NEON kernel from text, for whatever machine this is, and calls it.
#include <riffle/riffle.h>

#include <stdio.h>
#include <string.h>

static const char text[] = "define void @add_saturating(ptr %out, ptr %a, ptr %b) {\n"
                           "  %x = load <8 x i8>, ptr %a, align 1\n"
                           "  %y = load <8 x i8>, ptr %b, align 1\n"
                           "  %sum = call <8 x i8> @llvm.aarch64.neon.uqadd.v8i8(<8 x i8> %x, <8 x i8> %y)\n"
                           "  store <8 x i8> %sum, ptr %out, align 1\n"
                           "  ret void\n"
                           "}\n";

typedef void Kernel(uint8_t *out, const uint8_t *a, const uint8_t *b);

int main(void) {
    riffle_context *context = riffle_context_create();
    if (!context) return 1;
    riffle_module *module = riffle_module_parse(context, text, strlen(text));
    riffle_code *code = module ? riffle_module_load(module) : NULL;
    if (!code) {
        const riffle_diagnostic *error = riffle_last_error(context);
        (void)fprintf(stderr, "%u:%u: %s\n", error->line, error->column, error->message);
    }
    riffle_module_free(module);
    riffle_context_free(context);
    if (!code) return 1;

    const uint8_t a[8] = {1, 2, 3, 4, 100, 150, 200, 250}, b[8] = {100, 100, 100, 100, 100, 100, 100, 100};
    uint8_t sums[8];
    ((Kernel *)riffle_code_function(code, "add_saturating"))(sums, a, b);
    for (int i = 0; i < 8; i++) printf("%d%c", sums[i], i < 7 ? ' ' : '\n');
    riffle_code_free(code);
    return 0;
}
