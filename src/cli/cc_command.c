// `riffle cc` and `riffle c++`. clang's driver knows what a command line means, so it is asked, with -###, for the
// commands that it would run. Each that would make code writes bitcode instead, which riffle compiles. The rest run as
// they are, and so every flag, input and kind of output works as it does with clang.
#include "clang.h"
#include "commands.h"
#include "files.h"
#include "report.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char help[] =
    "Compiles and links C or C++, with clang as front end, optimiser and linker, and riffle making the code.\n"
    "\n"
    "Usage: riffle cc [CLANG'S FLAG...] FILE...\n"
    "       riffle c++ [CLANG'S FLAG...] FILE...\n"
    "\n"
    "Environment:\n"
    "  RIFFLE_CLANG=PROGRAM          the clang to run; by default the newest on the path\n"
    "  RIFFLE_CC_FALLBACK=1          let LLVM compile a file that riffle does not support\n"
    "\n"
    "Examples:\n"
    "  riffle cc -O2 x.c -o x\n"
    "  make CC=\"riffle cc\" CXX=\"riffle c++\"\n";

enum { PATH_ROOM = PATH_MAX + NAME_MAX };

// Its index, or 0. One that ends with `=` may have anything after that.
static int find_word(const Words *job, const char *word) {
    const size_t length = strlen(word);
    for (int i = job->count - 1; i > 0; i--)
        if (!strncmp(job->items[i], word, length + (word[length - 1] != '='))) return i;
    return 0;
}

static const char *value_after(const Words *job, const char *flag) {
    const int index = find_word(job, flag);
    return index && index + 1 < job->count ? job->items[index + 1] : "";
}

// The index of the flag that asks for code, or 0.
static int find_action(const Words *job) {
    if (job->count < 2 || strcmp(job->items[1], "-cc1") != 0) return 0;
    return find_word(job, "-emit-obj") ? find_word(job, "-emit-obj") : find_word(job, "-S");
}

// The IR says nothing of these, so riffle would otherwise make code that is not what they ask for.
static const char *unsupported_flag(const Words *job) {
    static const char *const flags[] = {
        "-femulated-tls",       "-fno-use-init-array",     "-fno-zero-initialized-in-bss",
        "-fstack-size-section", "-stack-usage-file",       "-split-dwarf-output",
        "-fembed-bitcode=",     "-fbasic-block-sections=", "-fbasic-block-address-map"};
    for (size_t i = 0; i < sizeof flags / sizeof *flags; i++)
        if (find_word(job, flags[i])) return job->items[find_word(job, flags[i])];
    const char *abi = value_after(job, "-target-abi"), *model = value_after(job, "-mrelocation-model");
    const bool is_little_power = !strncmp(value_after(job, "-triple"), "powerpc64le", strlen("powerpc64le"));
    if (*abi && strcmp(abi, "aapcs") != 0 && strcmp(abi, "aapcs-linux") != 0 &&
        strcmp(abi, is_little_power ? "elfv2" : "elfv1") != 0)
        return abi;
    return *model && strcmp(model, "pic") != 0 && strcmp(model, "static") != 0 ? model : NULL;
}

static void apply_job_flags(riffle_context *context, const Words *job, riffle_format format) {
    const char *level = "-O0";
    for (int i = 2; i < job->count; i++)
        if (!strncmp(job->items[i], "-O", 2)) level = job->items[i];
    riffle_set_optimization(context, strcmp(level, "-O0") != 0 ? 2 : 0);
    riffle_set_threads(context, 0);
    riffle_set_pic(context, strcmp(value_after(job, "-mrelocation-model"), "static") != 0);
    riffle_set_function_sections(context, find_word(job, "-ffunction-sections"));
    riffle_set_data_sections(context, find_word(job, "-fdata-sections"));
    riffle_set_address_table(context, format == RIFFLE_OBJECT && find_word(job, "-faddrsig"));
    riffle_set_hard_floats(context, !strcmp(value_after(job, "-mfloat-abi"), "hard"));
}

static bool may_fall_back(void) {
    const char *setting = getenv("RIFFLE_CC_FALLBACK");
    return setting && *setting && strcmp(setting, "0") != 0;
}

// Sets `is_refused` if riffle does not support what the job asks for.
static int compile_job(riffle_context *context, const Words *job, const char *folder, bool *is_refused) {
    const int action = find_action(job), output = find_word(job, "-o") + 1;
    const riffle_format format = strcmp(job->items[action], "-S") != 0 ? RIFFLE_OBJECT : RIFFLE_ASSEMBLY;
    report_on_file(job->items[job->count - 1]);
    *is_refused = unsupported_flag(job) != NULL;
    if (*is_refused) return report_error("clang's '%s' is not supported", unsupported_flag(job));
    if (output == 1 || output == job->count) return report_error("clang names no output");

    char bitcode[PATH_ROOM];
    (void)snprintf(bitcode, sizeof bitcode, "%s/module", folder);
    Words front = {0};
    for (int i = 0; i < job->count; i++)
        add_word(&front, i == action ? "-emit-llvm-bc" : i == output ? bitcode : job->items[i]);
    const int status = run_program(front.items, NULL);
    free(front.items);
    if (status) return status;

    apply_job_flags(context, job, format);
    riffle_module *module = read_module_as(context, bitcode, job->items[job->count - 1]);
    size_t size = 0;
    const void *bytes = riffle_module_emit(module, format, &size);
    if (module && !bytes) report_last_error(context);
    const riffle_error_kind kind = riffle_last_error(context)->kind;
    *is_refused = !bytes && (kind == RIFFLE_UNSUPPORTED || kind == RIFFLE_LIMIT);
    const bool is_written = bytes && write_file(job->items[output], bytes, size);
    riffle_module_free(module);
    return is_written ? EXIT_SUCCESS : EXIT_FAILURE;
}

// As clang -v does. CMake and libtool read the linker's command.
static void show_job(const Words *job) {
    for (int i = 0; i < job->count; i++) {
        const char *quote = i == 0 || strpbrk(job->items[i], " \"\\$") ? "\"" : "";
        (void)fprintf(stderr, " %s", quote);
        for (const char *at = job->items[i]; *at; at++)
            (void)fprintf(stderr, "%s%c", strchr("\"\\$", *at) ? "\\" : "", *at);
        (void)fputs(quote, stderr);
    }
    (void)fputc('\n', stderr);
}

static int run_job(riffle_context *context, const Words *job, const char *folder) {
    if (!find_action(job)) return run_program(job->items, NULL);
    bool is_refused = false;
    const int status = compile_job(context, job, folder, &is_refused);
    report_on_file(NULL);
    if (!is_refused || !may_fall_back()) return status;
    (void)fputs("riffle: note: LLVM compiles this file, as RIFFLE_CC_FALLBACK asks\n", stderr);
    return run_program(job->items, NULL);
}

// -### prints what --version does before the driver's own diagnostics.
static bool is_diagnostic(const char *line) {
    const char *colon = line + strcspn(line, ":\n");
    return *colon == ':' && !memchr(line, ' ', (size_t)(colon - line)) &&
           (strstr(colon, "warning: ") || strstr(colon, "error: ") || strstr(colon, "note: "));
}

// The jobs are the lines that start with a space and a quote.
static int run_plan(riffle_context *context, char *plan, bool is_verbose, int status, const char *folder) {
    while (*plan) {
        if (strncmp(plan, " \"", 2) != 0) {
            const char *line = strsep(&plan, "\n");
            if (is_diagnostic(line) || (is_verbose && strcmp(line, " (in-process)") != 0))
                (void)fprintf(stderr, "%s\n", line);
            if (is_diagnostic(line) && strstr(line, "error: ")) status = EXIT_FAILURE; // old versions exit with 0
            if (!plan) break;
            continue;
        }
        Words job = {0};
        split_line(&plan, &job);
        if (is_verbose && !status) show_job(&job);
        if (!status) status = run_job(context, &job, folder);
        free(job.items);
    }
    return status;
}

static bool makes_code(const char *plan) {
    return strstr(plan, " \"-cc1\" ") && (strstr(plan, " \"-emit-obj\"") || strstr(plan, " \"-S\""));
}

// Returns the plan, or null. The files that it names between jobs are in the folder.
static char *ask_for_plan(const Words *command, const char *folder, int *status) {
    char listing[PATH_ROOM], before[PATH_MAX];
    const char *temporary = getenv("TMPDIR");
    (void)snprintf(listing, sizeof listing, "%s/plan", folder);
    (void)snprintf(before, sizeof before, "%s", temporary ? temporary : "");
    Words question = {0};
    for (int i = 0; i < command->count; i++) {
        add_word(&question, command->items[i]);
        if (i == 0) add_word(&question, "-###");
    }
    *status =
        setenv("TMPDIR", folder, true) == 0 ? run_program(question.items, listing) : report_error("out of memory");
    (void)(*before ? setenv("TMPDIR", before, true) : unsetenv("TMPDIR"));
    free(question.items);
    return access(listing, F_OK) == 0 ? read_text_file(listing) : NULL;
}

// With -flto the linker would have LLVM make the code, so that flag is undone, unless bitcode is what is asked for.
static int drive(riffle_context *context, Words *command, const Words *given) {
    char folder[PATH_MAX];
    int status = EXIT_FAILURE;
    const bool only_asks = find_word(given, "-###") || find_word(given, "-emit-llvm");
    if (!only_asks && (find_word(given, "-flto") || find_word(given, "-flto="))) add_word(command, "-fno-lto");
    if (!only_asks) {
        if (!open_work_folder(folder)) return EXIT_FAILURE;
        char *plan = ask_for_plan(command, folder, &status);
        const bool is_for_riffle = plan && makes_code(plan);
        if (is_for_riffle) status = run_plan(context, plan, find_word(given, "-v"), status, folder);
        close_work_folder(folder);
        if (is_for_riffle || !plan || (!*plan && status)) return status;
    }
    (void)execvp(command->items[0], command->items);
    return report_error("cannot run '%s': %s", command->items[0], strerror(errno));
}

static int run_clang(riffle_context *context, const char *mode, int count, char **arguments) {
    if (count == 1 &&
        (!strcmp(arguments[0], "--help") || !strcmp(arguments[0], "-help") || !strcmp(arguments[0], "-h")))
        return fputs(help, stdout) < 0;
    char clang[PATH_MAX] = "";
    Words command = {0}, given = {0};
    add_word(&command, clang);
    add_word(&given, clang);
    if (mode) add_word(&command, mode);
    for (int i = 0; i < count; i++) add_word(&command, arguments[i]);
    const int status = find_clang(clang) && expand_response_files(count, arguments, &given)
                           ? drive(context, &command, &given)
                           : EXIT_FAILURE;
    free(command.items);
    free(given.items);
    return status;
}

int cc_command(riffle_context *context, int count, char **arguments) {
    return run_clang(context, NULL, count, arguments);
}

int cxx_command(riffle_context *context, int count, char **arguments) {
    return run_clang(context, "--driver-mode=g++", count, arguments);
}
