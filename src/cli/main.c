// The riffle command: picks a subcommand by its name, and without one compiles as llc does.
#include "commands.h"
#include "observers.h"
#include "report.h"

#include <stdlib.h>
#include <string.h>

static const struct {
    const char *name;
    int (*run)(riffle_context *context, int count, char **arguments);
} commands[] = {
    {"compile", compile_command},       {"shuffle", shuffle_command}, {"run", run_command}, {"exec", exec_command},
    {"intrinsics", intrinsics_command}, {"cc", cc_command},           {"c++", cxx_command},
};

static int dispatch(riffle_context *context, int count, char **arguments) {
    for (size_t i = 0; count > 0 && i < sizeof commands / sizeof *commands; i++)
        if (strcmp(arguments[0], commands[i].name) == 0) return commands[i].run(context, count - 1, arguments + 1);
    return compile_command(context, count, arguments);
}

int main(int argc, char **argv) {
    riffle_context *context = riffle_context_create();
    if (!context) return report_error("out of memory");
    riffle_on_warning(context, report_warning, NULL);
    const int status = dispatch(context, argc - 1, argv + 1);
    if (status == EXIT_SUCCESS) finish_observing();
    riffle_context_free(context);
    return finish_standard_output() ? status : EXIT_FAILURE;
}
