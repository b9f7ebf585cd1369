// Times text to callable code, for riffle and for LLVM's ORC JIT at its default level, in turn and both warm.
// Prints the two medians in seconds. Setting either JIT up, and freeing the code, are not counted.
#include "clock.h"

#include <llvm-c/Core.h>
#include <llvm-c/IRReader.h>
#include <llvm-c/LLJIT.h>
#include <llvm-c/Target.h>
#include <riffle/riffle.h>
#include <stdio.h>
#include <string.h>

enum { ROUNDS = 201, TEXT_SIZE = 1 << 16, NUMBERS = 1024 };

typedef int64_t Kernel(const int32_t *numbers, int64_t count);

static void require(bool condition, const char *what) {
    if (condition) return;
    (void)fprintf(stderr, "%s\n", what);
    exit(EXIT_FAILURE);
}

static int64_t try_kernel(Kernel *kernel) {
    int32_t numbers[NUMBERS];
    for (int32_t i = 0; i < NUMBERS; i++) numbers[i] = i * i - 5000 * (i % 7);
    return kernel(numbers, NUMBERS);
}

static double time_riffle(riffle_context *context, const char *text, int64_t *result) {
    const double start = seconds_now();
    riffle_module *module = riffle_module_parse(context, text, strlen(text));
    riffle_code *code = module ? riffle_module_load(module) : NULL;
    require(code, riffle_last_error(context)->message);
    Kernel *kernel = (Kernel *)riffle_code_function(code, "kernel");
    const double elapsed = seconds_now() - start;
    *result = try_kernel(kernel);
    riffle_code_free(code);
    riffle_module_free(module);
    return elapsed;
}

static double time_orc(LLVMOrcLLJITRef jit, LLVMContextRef context, LLVMOrcThreadSafeContextRef safe_context,
                       const char *text, int64_t *result) {
    LLVMOrcResourceTrackerRef tracker = LLVMOrcJITDylibCreateResourceTracker(LLVMOrcLLJITGetMainJITDylib(jit));
    LLVMModuleRef module = NULL;
    LLVMOrcExecutorAddress address = 0;
    char *message = NULL;
    const double start = seconds_now();
    LLVMMemoryBufferRef buffer = LLVMCreateMemoryBufferWithMemoryRange(text, strlen(text), "kernel", true);
    require(!LLVMParseIRInContext(context, buffer, &module, &message), "LLVM cannot read the kernel");
    require(!LLVMOrcLLJITAddLLVMIRModuleWithRT(jit, tracker, LLVMOrcCreateNewThreadSafeModule(module, safe_context)) &&
                !LLVMOrcLLJITLookup(jit, &address, "kernel"),
            "ORC cannot compile the kernel");
    const double elapsed = seconds_now() - start;
    *result = try_kernel((Kernel *)address);
    require(!LLVMOrcResourceTrackerRemove(tracker), "ORC cannot free the kernel");
    LLVMOrcReleaseResourceTracker(tracker);
    return elapsed;
}

int main(void) {
    static char text[TEXT_SIZE];
    require(fread(text, 1, sizeof text - 1, stdin) > 0, "expected the kernel on standard input");
    LLVMInitializeNativeTarget();
    LLVMInitializeNativeAsmPrinter();
    LLVMOrcLLJITRef jit = NULL;
    require(!LLVMOrcCreateLLJIT(&jit, NULL), "cannot start ORC");
    LLVMContextRef llvm = LLVMContextCreate();
    LLVMOrcThreadSafeContextRef safe_llvm = LLVMOrcCreateNewThreadSafeContextFromLLVMContext(llvm);
    riffle_context *context = riffle_context_create();
    require(context, "out of memory");

    // Each is timed on the last of three runs, so that the other has not emptied the caches.
    double ours[ROUNDS], theirs[ROUNDS];
    for (int round = 0; round < ROUNDS; round++) {
        int64_t our_result = 0, their_result = 0;
        for (int i = 0; i < 3; i++) ours[round] = time_riffle(context, text, &our_result);
        for (int i = 0; i < 3; i++) theirs[round] = time_orc(jit, llvm, safe_llvm, text, &their_result);
        require(our_result == their_result, "the results differ");
    }
    printf("%.9f %.9f\n", median(ours, ROUNDS), median(theirs, ROUNDS));
    return EXIT_SUCCESS;
}
