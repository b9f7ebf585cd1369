// Sets riffle up as a target machine says, and takes a graph through it.
#include "llvm/engine/compiler.h"

#include "api/code.h"
#include "api/floats.h"
#include "base/word_list.h"
#include "llvm/engine/host.h"
#include "llvm/engine/image.h"
#include "llvm/lower/lower.h"
#include "llvm/text/text.h"

#include <ctype.h>
#include <errno.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

enum { IDLE_CONTEXTS = 4, LONGEST_DUMPED_NAME = 64 };

// A few are kept between uses, since their memory is warm and they remember their shuffles.
static riffle_context *_Atomic idle_contexts[IDLE_CONTEXTS];

bool is_asked_for(const char *variable) {
    const char *value = secure_getenv(variable);
    return value && *value && strcmp(value, "0") != 0;
}

static riffle_context *borrow_context(void) {
    riffle_context *context = NULL;
    for (uint32_t i = 0; i < IDLE_CONTEXTS && !context; i++) context = atomic_exchange(&idle_contexts[i], NULL);
    if (!context) context = riffle_context_create();
    if (!context) fatal_error("out of memory");
    return context;
}

static void return_context(riffle_context *context) {
    for (uint32_t i = 0; i < IDLE_CONTEXTS && context; i++) context = atomic_exchange(&idle_contexts[i], context);
    riffle_context_free(context);
}

bool write_whole_file(const char *path, const char *bytes, size_t size) {
    FILE *file = strcmp(path, "-") == 0 ? stdout : fopen(path, "we");
    if (!file) return false;
    const bool is_written = fwrite(bytes, 1, size, file) == size;
    return (file == stdout ? fflush(file) : fclose(file)) == 0 && is_written;
}

static void pass_warning_on(void *context, const riffle_diagnostic *warning) {
    diagnose(context, LLVMDSWarning, warning->message);
}

static bool is_usual_abi(LLVMTargetMachineRef machine) {
    static const char *const usual[] = {
        [ISA_AARCH64] = "aapcs", [ISA_ARMV7] = "aapcs aapcs-linux", [ISA_POWER] = "elfv2"};
    const char *names = machine->target->is_big_endian ? "elfv1" : usual[machine->target->isa];
    return !*machine->abi || word_list_has(names, machine->abi, strlen(machine->abi));
}

// The name of this machine's CPU may be that of a whole family, and the JIT can use all that this one has.
static void configure(riffle_context *context, LLVMModuleRef module, LLVMTargetMachineRef machine, Product product) {
    const bool is_native = product == PRODUCT_IMAGE && (!*machine->cpu || strcmp(machine->cpu, host_cpu()) == 0);
    if (!riffle_set_triple(context, machine->triple) || !riffle_set_cpu(context, is_native ? "native" : machine->cpu) ||
        !riffle_set_features(context, machine->features))
        fatal_error("out of memory");
    riffle_set_optimization(context, max_u32(machine->level, module->pipeline_level));
    riffle_set_pic(context, product == PRODUCT_IMAGE || machine->relocation != LLVMRelocStatic);
    riffle_on_warning(context, pass_warning_on, module->context);
}

static bool try_make_image(riffle_module *lowered, Bytes *output) {
    if (API_FAILED(lowered->context)) {
        context_record_error(lowered->context);
        return false;
    }
    const Span image = save_image(compile_for_loading(lowered));
    *output = (Bytes){heap_copy(image.chars, image.length), image.length};
    return true;
}

static bool make_product(riffle_module *lowered, Product product, Bytes *output) {
    if (product == PRODUCT_IMAGE) return try_make_image(lowered, output);
    const char *bytes =
        riffle_module_emit(lowered, product == PRODUCT_OBJECT ? RIFFLE_OBJECT : RIFFLE_ASSEMBLY, &output->size);
    if (bytes) output->chars = heap_copy(bytes, output->size);
    return bytes;
}

// Where a module's files go, less their endings; null if they are not wanted.
static char *dump_stem(LLVMModuleRef module) {
    static atomic_uint count;
    const char *folder = secure_getenv("RIFFLE_LLVM_DUMP");
    if (!folder || !*folder) return NULL;
    (void)mkdir(folder, S_IRWXU | S_IRWXG | S_IRWXO);
    char name[LONGEST_DUMPED_NAME];
    (void)snprintf(name, sizeof name, "%s", module->texts[TEXT_IDENTIFIER]);
    for (char *c = name; *c; c++)
        if (!isalnum((unsigned char)*c)) *c = '_';
    return heap_format("%s/%ld-%04u-%s", folder, (long)getpid(), ++count, name);
}

static void dump(const char *stem, const char *ending, const char *text) {
    char *path = heap_format("%s.%s", stem, ending);
    if (!write_whole_file(path, text, strlen(text)))
        (void)fprintf(stderr, "riffle: warning: cannot write '%s': %s\n", path, strerror(errno));
    free(path);
}

static double milliseconds(void) {
    struct timespec now;
    (void)clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

char *compile_graph(LLVMModuleRef module, LLVMTargetMachineRef machine, Product product, Bytes *output) {
    if (!is_usual_abi(machine)) return heap_format("the ABI '%s' is not supported on this target", machine->abi);
    char *stem = dump_stem(module), *message = NULL;
    if (stem) {
        char *text = print_graph_module(module);
        dump(stem, "ll", text);
        free(text);
    }
    const double start = milliseconds();
    const fenv_t floats = use_default_floats();
    riffle_context *context = borrow_context();
    configure(context, module, machine, product);
    riffle_module *lowered = lower_graph(module, context, &message);
    if (lowered && !make_product(lowered, product, output))
        message = heap_format("%s", riffle_last_error(context)->message);
    if (is_asked_for("RIFFLE_LLVM_TIMES") && !message)
        (void)fprintf(stderr, "riffle: compiled '%s' in %.3f ms\n", module->texts[TEXT_IDENTIFIER],
                      milliseconds() - start);
    riffle_on_warning(context, NULL, NULL);
    const char *assembly = stem && !message ? riffle_module_emit(lowered, RIFFLE_ASSEMBLY, NULL) : NULL;
    if (assembly) dump(stem, "s", assembly);
    riffle_module_free(lowered);
    return_context(context);
    restore_floats(&floats);
    free(stem);
    return message;
}
