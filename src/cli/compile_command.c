// The default command: compiles one file of IR, with llc's flags and llc's names for the output.
#include "commands.h"
#include "files.h"
#include "flags.h"
#include "report.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char help[] =
    "Compiles LLVM IR text for x86-64, AArch64, ARMv7 and POWER.\n"
    "\n"
    "Usage: riffle [FLAG...] [FILE.ll]     compile, as llc does; without FILE, standard input\n"
    "       riffle run FILE.ll ...         compile into memory and run\n"
    "       riffle exec PROGRAM [ARG...]   run a program with riffle standing in for libLLVM\n"
    "       riffle shuffle TYPE MASK ...   show the best instructions for a shuffle\n"
    "       riffle intrinsics ...          list the intrinsics that riffle knows\n"
    "Each command has a --help of its own. Flags take one dash or two.\n"
    "\n"
    "  -o FILE                       the output, or - for standard output; by default FILE.s or FILE.o\n"
    "  -filetype=asm|obj|null        assembly (the default), an ELF object, or no output\n"
    "  -mtriple=TRIPLE               by default the file's own, or else this machine's:\n"
    "                                  x86_64-linux-gnu, aarch64-linux-gnu, armv7-linux-gnueabihf,\n"
    "                                  powerpc64le-linux-gnu, powerpc64-linux-gnu\n"
    "  -march=ARCH                   replace the first part of the triple\n"
    "  -mcpu=CPU                     such as haswell, neoverse-n1, pwr9 or native; help lists them\n"
    "  -mattr=+FEATURE,-FEATURE      turn features on and off; help lists them\n"
    "  -O0, -O1, -O2, -O3            from the fastest compile to the best code; by default -O2\n"
    "  -threads=N                    compile on N threads; by default the machine's cores, for a large file\n"
    "  -relocation-model=pic|static  by default pic\n"
    "  -print-after-all              print each function after each pass, on standard error\n"
    "  -print-after=PASS             only after that one, such as legalize, select or allocate\n"
    "  -time-passes                  print the time that each pass takes\n"
    "  -foreign-integers=KIND        in IR for another architecture, unmarked integers are signed, or unsigned\n"
    "  -foreign-signatures=HOW       those of such IR are checked (the default), or taken as-written\n"
    "  -verify                       check riffle's own work after each stage\n"
    "  -help, -version\n"
    "\n"
    "Examples:\n"
    "  riffle kernel.ll -mcpu=native -o -\n"
    "  riffle kernel.ll -mtriple=aarch64-linux-gnu -filetype=obj\n"
    "  clang -O2 -S -emit-llvm x.c -o - | riffle -filetype=obj -o x.o\n";

typedef enum { FILE_ASSEMBLY, FILE_OBJECT, FILE_NONE } FileType;

static bool name_output(char name[PATH_MAX], const char *input, FileType type) {
    size_t length = strlen(input);
    if (length > 3 && (strcmp(input + length - 3, ".ll") == 0 || strcmp(input + length - 3, ".bc") == 0)) length -= 3;
    const char *suffix = type == FILE_OBJECT ? ".o" : ".s";
    return snprintf(name, PATH_MAX, "%.*s%s", (int)length, input, strcmp(input, "-") == 0 ? "" : suffix) < PATH_MAX;
}

static int compile_file(riffle_context *context, const char *input, const char *output, FileType type) {
    if (type == FILE_OBJECT && strcmp(output, "-") == 0 && isatty(STDOUT_FILENO))
        return report_error("an object file would go to the terminal; name a file with -o");
    riffle_module *module = read_module_file(context, input);
    if (!module) return EXIT_FAILURE;
    size_t size = 0;
    const void *bytes = riffle_module_emit(module, type == FILE_ASSEMBLY ? RIFFLE_ASSEMBLY : RIFFLE_OBJECT, &size);
    if (!bytes) report_last_error(context);
    const bool succeeded = bytes && (type == FILE_NONE || write_file(output, bytes, size));
    riffle_module_free(module);
    return succeeded ? EXIT_SUCCESS : EXIT_FAILURE;
}

int compile_command(riffle_context *context, int count, char **arguments) {
    static const char *const file_types[] = {"asm", "obj", "null", NULL}, *const models[] = {"pic", "static", NULL};
    const char *output = NULL, *file_type = file_types[FILE_ASSEMBLY], *model = models[0];
    const Flag flags[] = {
        {"o", &output, NULL}, {"filetype", &file_type, NULL}, {"relocation-model", &model, NULL}, {NULL, NULL, NULL}};
    if (count == 0 && isatty(STDIN_FILENO)) return report_error("no input file; 'riffle --help' shows the usage");
    CommonFlags common;
    int status = EXIT_SUCCESS;
    count = read_flags(context, count, arguments, flags, help, &common, &status);
    if (count < 0) return status;
    if (count > 1)
        return report_error("expected one input file, but got '%s' and '%s'; 'riffle --help' lists the commands",
                            arguments[0], arguments[1]);
    const int type = choose_value("-filetype", file_type, file_types);
    if (type < 0 || choose_value("-relocation-model", model, models) < 0) return EXIT_FAILURE;
    riffle_set_pic(context, strcmp(model, "pic") == 0);

    const char *input = count ? arguments[0] : "-";
    char default_output[PATH_MAX];
    if (!output && !name_output(default_output, input, (FileType)type)) return report_error("'%s' is too long", input);
    return compile_file(context, input, output ? output : default_output, (FileType)type);
}
