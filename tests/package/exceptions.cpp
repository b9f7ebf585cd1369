// A C++ exception passes through loaded code, and the catcher finds its registers as it left them. Loaded code catches
// one too.
#include <riffle/riffle.h>

#include <cstdio>
#include <cstring>
#include <cxxabi.h>
#include <typeinfo>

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
}

@_ZTIi = external constant ptr
declare i32 @__gxx_personality_v0(...)
declare ptr @__cxa_begin_catch(ptr)
declare void @__cxa_end_catch()

define i32 @catch(ptr %back, i32 %kept) personality ptr @__gxx_personality_v0 {
  invoke void %back() to label %returned unwind label %caught
returned:
  ret i32 0
caught:
  %pair = landingpad { ptr, i32 } catch ptr @_ZTIi
  %exception = extractvalue { ptr, i32 } %pair, 0
  %object = call ptr @__cxa_begin_catch(ptr %exception)
  %thrown = load i32, ptr %object
  call void @__cxa_end_catch()
  %sum = add i32 %thrown, %kept
  ret i32 %sum
})";

extern "C" void __gxx_personality_v0();

// A static program has no names for the dynamic linker to find.
static void *find_symbol(void *, const char *name) {
    if (!std::strcmp(name, "_ZTIi")) return const_cast<std::type_info *>(&typeid(int));
    if (!std::strcmp(name, "__cxa_begin_catch")) return reinterpret_cast<void *>(abi::__cxa_begin_catch);
    if (!std::strcmp(name, "__cxa_end_catch")) return reinterpret_cast<void *>(abi::__cxa_end_catch);
    return !std::strcmp(name, "__gxx_personality_v0") ? reinterpret_cast<void *>(__gxx_personality_v0) : nullptr;
}

static void throw_seven() { throw 7; }

static volatile long number = 10;
static volatile double real = 0.5;

int main() {
    riffle_context *context = riffle_context_create();
    riffle_on_symbol(context, find_symbol, nullptr);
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
    std::printf("%d\n", reinterpret_cast<int (*)(void (*)(), int)>(riffle_code_function(code, "catch"))(throw_seven, 30));
    riffle_code_free(code);
    riffle_module_free(module);
    riffle_context_free(context);
}
