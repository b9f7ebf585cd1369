// Assembles each line of its input alone, for the triple that it is given. Prints the bytes, or `!` and the error.
#include <riffle/riffle.h>

#include <stdio.h>
#include <string.h>

static const char mark[] = "<the end of a line>.";

static const char *find_mark(const char *from) {
    while (memcmp(from, mark, sizeof mark - 1) != 0) from++;
    return from;
}

static void assemble(riffle_context *context, const char *line) {
    char text[1024];
    const int size =
        snprintf(text, sizeof text, "module asm \".ascii \\22%s\\22\\0A%s\\0A.ascii \\22%s\\22\"", mark, line, mark);
    riffle_module *module = riffle_module_parse(context, text, (size_t)size);
    const char *object = module ? riffle_module_emit(module, RIFFLE_OBJECT, NULL) : NULL;
    if (object) {
        const char *code = find_mark(object) + sizeof mark - 1;
        for (const char *end = find_mark(code); code < end; code++) printf("%02x", (unsigned char)*code);
        printf("\n");
    } else {
        printf("!%s\n", riffle_last_error(context)->message);
    }
    riffle_module_free(module);
}

int main(int argc, char **argv) {
    riffle_context *context = riffle_context_create();
    if (argc != 2 || !context || !riffle_set_triple(context, argv[1])) return 1;
    for (char line[512]; fgets(line, sizeof line, stdin);) {
        line[strcspn(line, "\n")] = '\0';
        assemble(context, line);
    }
    riffle_context_free(context);
    return 0;
}
