// `riffle exec`: becomes a program, in an environment where riffle stands in for libLLVM.
#include "commands.h"
#include "report.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char help[] =
    "Runs a program with riffle standing in for libLLVM.\n"
    "\n"
    "Usage: riffle exec PROGRAM [ARG...]\n"
    "\n"
    "It serves Mesa's llvmpipe and lavapipe, Dr.Jit, and programs that use the C API of LLVM 15 or 22.\n"
    "Whatever needs more of LLVM, such as a clang that the program starts, gets the real one.\n"
    "\n"
    "Environment:\n"
    "  RIFFLE_LLVM_DUMP=FOLDER       write each module's IR and assembly there\n"
    "  RIFFLE_LLVM_TIMES=1           print each module's compile time, on standard error\n"
    "  RIFFLE_LLVM_PERF_MAP=1        name the loaded code for perf\n"
    "\n"
    "Examples:\n"
    "  LIBGL_ALWAYS_SOFTWARE=1 riffle exec glmark2\n"
    "  RIFFLE_LLVM_TIMES=1 riffle exec python3 render.py\n";

// As a shell has them.
enum { EXIT_CANNOT_RUN = 126, EXIT_NOT_FOUND = 127 };

enum { PATH_ROOM = PATH_MAX + NAME_MAX };

// They lie beside this program in the build folder, and among the libraries once installed.
static bool find_stand_ins(char folder[PATH_MAX]) {
    static const char *const places[] = {"stand-ins", INSTALLED_STAND_INS};
    char own[PATH_MAX], path[PATH_ROOM];
    if (!realpath("/proc/self/exe", own)) return false;
    *strrchr(own, '/') = '\0';
    for (size_t i = 0; i < sizeof places / sizeof *places; i++) {
        (void)snprintf(path, sizeof path, "%s/%s/chooser.so", own, places[i]);
        if (!realpath(path, folder)) continue;
        *strrchr(folder, '/') = '\0';
        return true;
    }
    return false;
}

// The first auditor to give a path decides, so this one goes first.
static bool add_auditor(const char *path) {
    const char *others = getenv("LD_AUDIT");
    if (!others || !*others) return setenv("LD_AUDIT", path, true) == 0;
    if (strncmp(others, path, strlen(path)) == 0) return true;
    char *list = malloc(strlen(path) + strlen(others) + sizeof ":");
    if (!list) return false;
    (void)stpcpy(stpcpy(stpcpy(list, path), ":"), others);
    const bool is_set = setenv("LD_AUDIT", list, true) == 0;
    free(list);
    return is_set;
}

static bool set_environment(const char *folder) {
    char chooser[PATH_ROOM], library[PATH_ROOM], process[sizeof "-9223372036854775808"];
    (void)snprintf(chooser, sizeof chooser, "%s/chooser.so", folder);
    (void)snprintf(library, sizeof library, "%s/libLLVM.so.22.1", folder);
    (void)snprintf(process, sizeof process, "%ld", (long)getpid());
    return add_auditor(chooser) && setenv("DRJIT_LIBLLVM_PATH", library, true) == 0 &&
           setenv("RIFFLE_EXEC_PID", process, true) == 0;
}

int exec_command(riffle_context *context, int count, char **arguments) {
    (void)context;
    if (count && strcmp(arguments[0], "--") == 0) {
        count--;
        arguments++;
    } else if (count && arguments[0][0] == '-') {
        const char *flag = arguments[0] + 1 + (arguments[0][1] == '-');
        if (strcmp(flag, "help") != 0 && strcmp(flag, "h") != 0)
            return report_error("unknown flag '%s'; try 'riffle exec --help'", arguments[0]);
        (void)fputs(help, stdout);
        return EXIT_SUCCESS;
    }
    if (!count) return report_error("name a program to run; try 'riffle exec --help'");

    char folder[PATH_MAX];
    if (!find_stand_ins(folder))
        return report_error("cannot find the stand-ins for libLLVM, in 'stand-ins' or '%s' beside this program",
                            INSTALLED_STAND_INS);
    if (strpbrk(folder, ":$")) return report_error("the dynamic linker cannot take the path '%s'", folder);
    if (!set_environment(folder)) return report_error("out of memory");
    (void)execvp(arguments[0], arguments);
    const int error = errno;
    (void)report_error("cannot run '%s': %s", arguments[0], strerror(error));
    return error == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN;
}
