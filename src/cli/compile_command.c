// The default command: compiles one file of IR, with llc's flags and llc's names for the output.
#include "commands.h"
#include "files.h"
#include "flags.h"
#include "report.h"
#include "words.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char help[] =
    "Compiles LLVM IR, as text or bitcode, for x86-64, AArch64, ARMv7 and POWER.\n"
    "\n"
    "Usage: riffle [FLAG...] [FILE.ll]     compile, as llc does; without FILE, standard input\n"
    "       riffle run FILE.ll ...         compile into memory and run\n"
    "       riffle exec PROGRAM [ARG...]   run a program with riffle standing in for libLLVM\n"
    "       riffle cc|c++ [FLAG...] FILE   build C or C++, with clang as front end\n"
    "       riffle shuffle TYPE MASK ...   show the best instructions for a shuffle\n"
    "       riffle intrinsics ...          list the intrinsics that riffle knows\n"
    "Each command has a --help of its own. Flags take one dash or two, and @FILE reads them from a file.\n"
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
    "  -function-sections            give each function a section, for the linker's --gc-sections\n"
    "  -data-sections                and each variable\n"
    "  -addrsig                      list the symbols whose addresses matter, for the linker's --icf=safe\n"
    "  -frame-pointer=KIND           all, non-leaf, reserved or none, for functions that do not say\n"
    "  -fp-contract=fast|on|off      fuse every multiply and add, those that the IR allows (the default), or no "
    "fmuladd\n"
    "  -float-abi=default|hard       hard takes a soft-float ARM triple as hard-float\n"
    "  -code-model=small             the only one\n"
    "  -asm-verbose                  accepted; the assembly has no comments\n"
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

// The flags that choose among kinds of code.
typedef struct {
    const char *relocation_model, *frame_pointer, *contraction, *float_abi, *code_model;
    bool has_function_sections, has_data_sections, has_address_table;
} CodeFlags;

static bool apply_code_flags(riffle_context *context, const CodeFlags *flags) {
    static const char *const relocation_models[] = {"pic", "static", NULL},
                             *const float_abis[] = {"default", "hard", NULL}, *const code_models[] = {"small", NULL};
    static const char *const frame_pointers[] = {[RIFFLE_FRAME_POINTER_NONE] = "none",
                                                 [RIFFLE_FRAME_POINTER_RESERVED] = "reserved",
                                                 [RIFFLE_FRAME_POINTER_NON_LEAF] = "non-leaf",
                                                 [RIFFLE_FRAME_POINTER_ALL] = "all",
                                                 NULL};
    static const char *const contractions[] = {
        [RIFFLE_CONTRACT_ON] = "on", [RIFFLE_CONTRACT_OFF] = "off", [RIFFLE_CONTRACT_FAST] = "fast", NULL};
    const int model = choose_value("-relocation-model", flags->relocation_model, relocation_models),
              frame_pointer = choose_value("-frame-pointer", flags->frame_pointer, frame_pointers),
              contraction = choose_value("-fp-contract", flags->contraction, contractions),
              float_abi = choose_value("-float-abi", flags->float_abi, float_abis);
    if (choose_value("-code-model", flags->code_model, code_models) < 0 || model < 0 || frame_pointer < 0 ||
        contraction < 0 || float_abi < 0)
        return false;
    riffle_set_pic(context, model == 0);
    riffle_set_frame_pointer(context, (riffle_frame_pointer)frame_pointer);
    riffle_set_contraction(context, (riffle_contraction)contraction);
    riffle_set_hard_floats(context, float_abi != 0);
    riffle_set_function_sections(context, flags->has_function_sections);
    riffle_set_data_sections(context, flags->has_data_sections);
    riffle_set_address_table(context, flags->has_address_table);
    return true;
}

static int compile_with(riffle_context *context, int count, char **arguments) {
    static const char *const file_types[] = {"asm", "obj", "null", NULL};
    const char *output = NULL, *file_type = file_types[FILE_ASSEMBLY];
    CodeFlags code = {"pic", "none", "on", "default", "small", false, false, false};
    const Flag flags[] = {{"o", &output, NULL},
                          {"filetype", &file_type, NULL},
                          {"relocation-model", &code.relocation_model, NULL},
                          {"frame-pointer", &code.frame_pointer, NULL},
                          {"fp-contract", &code.contraction, NULL},
                          {"float-abi", &code.float_abi, NULL},
                          {"code-model", &code.code_model, NULL},
                          {"function-sections", NULL, &code.has_function_sections},
                          {"data-sections", NULL, &code.has_data_sections},
                          {"addrsig", NULL, &code.has_address_table},
                          {"asm-verbose", NULL, &(bool){false}},
                          {NULL, NULL, NULL}};
    if (count == 0 && isatty(STDIN_FILENO)) return report_error("no input file; 'riffle --help' shows the usage");
    CommonFlags common;
    int status = EXIT_SUCCESS;
    count = read_flags(context, count, arguments, flags, help, &common, &status);
    if (count < 0) return status;
    if (count > 1)
        return report_error("expected one input file, but got '%s' and '%s'; 'riffle --help' lists the commands",
                            arguments[0], arguments[1]);
    const int type = choose_value("-filetype", file_type, file_types);
    if (type < 0 || !apply_code_flags(context, &code)) return EXIT_FAILURE;

    const char *input = count ? arguments[0] : "-";
    char default_output[PATH_MAX];
    if (!output && !name_output(default_output, input, (FileType)type)) return report_error("'%s' is too long", input);
    return compile_file(context, input, output ? output : default_output, (FileType)type);
}

int compile_command(riffle_context *context, int count, char **arguments) {
    Words all = {0};
    const int status =
        expand_response_files(count, arguments, &all) ? compile_with(context, all.count, all.items) : EXIT_FAILURE;
    free(all.items);
    return status;
}
