// A C++ exception passes through loaded code, and the catcher finds its registers as it left them.
#include <riffle/riffle.h>

#include <cstdio>
#include <cstring>

// It keeps enough alive across the call to use registers that its caller relies on.
static const char text[] = R"(
define double @through(ptr %back, ptr %p) {
  %a = load volatile i64, ptr %p
  %b = load volatile i64, ptr %p
  %c = load volatile i64, ptr %p
  %x = load volatile double, ptr %p
  %y = load volatile double, ptr %p
  call void %back()
  store volatile i64 %a, ptr %p
  store volatile i64 %b, ptr %p
  store volatile i64 %c, ptr %p
  %sum = fadd double %x, %y
  ret double %sum
})";

static void throw_seven() { throw 7; }

static volatile long number = 10;
static volatile double real = 0.5;

int main() {
    riffle_context *context = riffle_context_create();
    riffle_module *module = riffle_module_parse(context, text, std::strlen(text));
    riffle_code *code = riffle_module_load(module);
    const auto through = reinterpret_cast<double (*)(void (*)(), double *)>(riffle_code_function(code, "through"));
    const long a = number, b = number, c = number;
    const double x = real, y = real;
    double cell = 3;
    try {
        through(throw_seven, &cell);
    } catch (int thrown) {
        std::printf("%d %ld %g\n", thrown, a + 2 * b + 3 * c, x + 2 * y);
    }
    riffle_code_free(code);
    riffle_module_free(module);
    riffle_context_free(context);
}
