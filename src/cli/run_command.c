// `riffle run`: compiles a file into memory and calls one of its functions. The call is made by a function that
// the builder adds to the module, so any signature will do, and the interpreter can run the same thing.
#include "commands.h"
#include "files.h"
#include "flags.h"
#include "report.h"
#include "riffle/gdb.h"
#include "values.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char help[] =
    "Compiles a file into memory for this machine, whatever its triple, and runs it.\n"
    "\n"
    "Usage: riffle run [FLAG...] FILE.ll [--] [ARGUMENT...]         run main, and exit with what it returns\n"
    "       riffle run [FLAG...] FILE.ll --call NAME [VALUE...]     call a function, and print its result\n"
    "A value is a number, or for a vector a number for each lane, such as 1,2,3,4; one number fills every lane.\n"
    "\n"
    "  -call=NAME                    the function to call\n"
    "  -unsigned                     print integers as unsigned\n"
    "  -interpret                    use the interpreter, which cannot call outside the file\n"
    "  -perf-map                     name the functions for perf\n"
    "  -gdb                          name the functions for gdb\n"
    "  -mcpu=CPU                     by default native\n"
    "  -mattr=+FEATURE,-FEATURE      turn features on and off\n"
    "  -O0, -O1, -O2, -O3            how hard to optimize; by default -O2\n"
    "  -foreign-integers=KIND        in IR for another architecture, unmarked integers are signed, or unsigned\n"
    "  -foreign-signatures=HOW       those of such IR are checked (the default), or taken as-written\n"
    "\n"
    "Examples:\n"
    "  riffle run program.ll -- --flag-for-the-program\n"
    "  riffle run examples/brighten.ll --call brighten 0,10,50,100,150,170,200,255 96 --unsigned\n";

#define CALLER "riffle run"

enum { MOST_PARAMETERS = 256, MAIN_PARAMETERS = 3 };

// A null-terminated array of strings that are variables of the module.
static riffle_value build_strings(riffle_module *module, const char *kind, char *const *strings, uint32_t count) {
    riffle_type pointer = riffle_type_pointer(module), index_type = riffle_type_int(module, 32);
    riffle_value array = riffle_build_alloca(module, riffle_type_array(module, pointer, count + 1), NULL, 0);
    for (uint32_t i = 0; i <= count; i++) {
        char name[64];
        (void)snprintf(name, sizeof name, CALLER " %s %u", kind, i);
        if (i < count) riffle_define_variable(module, name, strings[i], strlen(strings[i]) + 1, 1, false);
        riffle_value index = riffle_const_int(module, index_type, i);
        riffle_build_store(module, i < count ? riffle_build_symbol(module, name) : riffle_const_zero(module, pointer),
                           riffle_build_gep(module, pointer, array, &index, 1), 0, RIFFLE_PLAIN);
    }
    return array;
}

// These two fill in the arguments of the call. `words` starts with the name of the file.
static bool build_main_arguments(riffle_module *module, riffle_type type, char **words, uint32_t count,
                                 riffle_value *values) {
    extern char **environ;
    const uint32_t parameters = riffle_type_member_count(type);
    bool fits = parameters <= MAIN_PARAMETERS;
    for (uint32_t i = 0; i < parameters; i++)
        fits &= riffle_type_kind_of(riffle_type_member(type, i)) == RIFFLE_TYPE_INT;
    if (!fits) return !report_error("main must take at most argc, argv and envp; --call passes other values");
    uint32_t variables = 0;
    while (parameters == MAIN_PARAMETERS && environ[variables]) variables++;
    for (uint32_t i = 0; i < parameters; i++) {
        riffle_type parameter = riffle_type_member(type, i);
        if (i == 0) {
            values[i] = riffle_const_int(module, parameter, count);
            continue;
        }
        riffle_value strings = i == 1 ? build_strings(module, "argument", words, count)
                                      : build_strings(module, "variable", environ, variables);
        values[i] = riffle_build_cast(module, RIFFLE_PTRTOINT, strings, parameter);
    }
    return true;
}

static bool build_call_arguments(riffle_module *module, riffle_type type, char **words, uint32_t count,
                                 riffle_value *values) {
    const uint32_t parameters = riffle_type_member_count(type);
    if (parameters != count - 1)
        return !report_error("the function takes %u argument%s, not %u", parameters, parameters == 1 ? "" : "s",
                             count - 1);
    if (parameters > MOST_PARAMETERS) return !report_error("--call passes at most %d arguments", MOST_PARAMETERS);
    for (uint32_t i = 0; i < parameters; i++) {
        riffle_type parameter = riffle_type_member(type, i);
        values[i] = check_lanes_fit(parameter) ? parse_constant(module, parameter, words[i + 1], i + 1) : NULL;
        if (!values[i]) return false;
    }
    return true;
}

typedef struct {
    riffle_context *context;
    const char *function; // null for main
    bool interprets, prints_unsigned;
} Run;

// Defines CALLER, which stores the words of the result where its parameter points. Returns the result's type.
static riffle_type build_caller(const Run *run, riffle_module *module, char **words, uint32_t count) {
    const char *name = run->function ? run->function : "main";
    riffle_type type = riffle_type_of_function(module, name), pointer = riffle_type_pointer(module);
    if (type) {
        const uint32_t parameters = riffle_type_member_count(type);
        riffle_type result = riffle_type_member(type, parameters);
        riffle_value values[MOST_PARAMETERS];
        riffle_begin_function(module, CALLER,
                              riffle_type_function(module, riffle_type_void(module), &pointer, 1, false));
        if (!check_lanes_fit(result)) return NULL;
        if (!(run->function ? build_call_arguments : build_main_arguments)(module, type, words, count, values))
            return NULL;
        riffle_value call = riffle_build_call(module, type, riffle_build_symbol(module, name), values, parameters);
        build_store_words(module, call, riffle_parameter(module, 0));
        riffle_build_return(module, NULL);
        if (riffle_end_function(module)) return result;
    }
    report_last_error(run->context);
    return NULL;
}

// The program may leave by exit, and may have given atexit functions of its own, so its code is freed last of all.
static riffle_code *running_code;
static void free_running_code(void) { riffle_code_free(running_code); }

// The C library keeps this out of the dynamic linker's sight.
static void *resolve(void *user, const char *name) {
    (void)user;
    return strcmp(name, "atexit") == 0 ? (void *)atexit : NULL;
}

static bool execute(const Run *run, riffle_module *module, uint64_t *results, size_t count) {
    if (run->interprets) return riffle_module_interpret(module, CALLER, results, count * sizeof *results);
    riffle_on_symbol(run->context, resolve, NULL);
    (void)atexit(free_running_code);
    running_code = riffle_module_load(module);
    if (running_code) ((void (*)(uint64_t *))riffle_code_function(running_code, CALLER))(results);
    return running_code;
}

static int run_module(const Run *run, riffle_module *module, char **words, uint32_t count) {
    riffle_type result = build_caller(run, module, words, count);
    if (!result) return EXIT_FAILURE;
    uint64_t *results = calloc(word_count(result) + 1, sizeof *results);
    if (!results) return report_error("out of memory");
    int status = EXIT_SUCCESS;
    if (!execute(run, module, results, word_count(result)))
        status = report_last_error(run->context);
    else if (run->function)
        print_words(result, results, !run->prints_unsigned);
    else
        status = (uint8_t)results[0];
    free(results);
    return status;
}

int run_command(riffle_context *context, int count, char **arguments) {
    Run run = {.context = context};
    bool writes_perf_map = false, tells_gdb = false;
    const Flag flags[] = {{"call", &run.function, NULL},
                          {"unsigned", NULL, &run.prints_unsigned},
                          {"interpret", NULL, &run.interprets},
                          {"perf-map", NULL, &writes_perf_map},
                          {"gdb", NULL, &tells_gdb},
                          {NULL, NULL, NULL}};
    CommonFlags common;
    int status = EXIT_SUCCESS;
    count = read_flags(context, count, arguments, flags, help, &common, &status);
    if (count < 0) return status;
    if (count == 0) return report_error("no input file; 'riffle run --help' shows the usage");
    if (common.triple || common.arch)
        return report_error("'riffle run' compiles for this machine, so it takes no -mtriple or -march");
    if (!riffle_set_triple(context, "native")) return report_last_error(context);
    riffle_set_perf_map(context, writes_perf_map);
    if (tells_gdb) riffle_enable_gdb(context);

    riffle_module *module = read_module_file(context, arguments[0]);
    if (!module) return EXIT_FAILURE;
    status = run_module(&run, module, arguments, (uint32_t)count);
    riffle_module_free(module);
    return status;
}
