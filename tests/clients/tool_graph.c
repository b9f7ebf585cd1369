// Takes a module through the graph of the C API: `tool_graph TRIPLE CPU FEATURES IN PRINTED OBJECT`. It parses, prints,
// verifies and compiles, and a clone must print as the original does.
#include "llvm/lower/lower.h"
#include "llvm/text/text.h"

#include <stdio.h>
#include <stdlib.h>

enum { LONGEST_INPUT = 64 << 20 };

static void check(bool is_right, const char *message) {
    if (is_right) return;
    (void)fprintf(stderr, "%s\n", message);
    _Exit(1);
}

static void write_file(const char *path, const void *bytes, size_t size) {
    FILE *file = fopen(path, "wb");
    check(file && fwrite(bytes, 1, size, file) == size && !fclose(file), path);
}

static LLVMModuleRef parse(LLVMContextRef context, const char *name, const char *text, size_t size, bool is_clone) {
    char *message = NULL;
    LLVMModuleRef module = parse_graph(context, name, text, size, is_clone, &message);
    check(module, message);
    return module;
}

static void compile(LLVMModuleRef module, char **settings, const char *path) {
    char *message = verify_graph(module, NULL);
    check(!message, message);
    riffle_context *compiler = riffle_context_create();
    check(riffle_set_triple(compiler, settings[0]) && riffle_set_cpu(compiler, settings[1]) &&
              riffle_set_features(compiler, settings[2]),
          "out of memory");
    riffle_module *lowered = lower_graph(module, compiler, &message);
    check(lowered, message);
    size_t size = 0;
    const void *object = riffle_module_emit(lowered, RIFFLE_OBJECT, &size);
    check(object, riffle_last_error(compiler)->message);
    write_file(path, object, size);
    riffle_module_free(lowered);
    riffle_context_free(compiler);
}

int main(int count, char **arguments) {
    check(count == 7, "usage: tool_graph TRIPLE CPU FEATURES IN PRINTED OBJECT");
    char *text = heap_resize(NULL, LONGEST_INPUT);
    FILE *file = fopen(arguments[4], "rb");
    check(file, arguments[4]);
    const size_t size = fread(text, 1, LONGEST_INPUT, file);
    check(size < LONGEST_INPUT && !fclose(file), arguments[4]);

    LLVMContextRef context = graph_context_create();
    LLVMModuleRef module = parse(context, arguments[4], text, size, false);
    char *printed = print_graph_module(module);
    write_file(arguments[5], printed, strlen(printed));
    char *again = print_graph_module(parse(context, arguments[4], printed, strlen(printed), true));
    check(!strcmp(printed, again), "the clone differs");
    compile(module, arguments + 1, arguments[6]);
    graph_context_free(context);
    free(again);
    free(printed);
    free(text);
    return 0;
}
