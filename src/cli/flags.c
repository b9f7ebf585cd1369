// Reads a command's flags, suggests the nearest for an unknown one, and applies those that choose the target.
#include "flags.h"

#include "base/nearest.h"
#include "observers.h"
#include "report.h"

#include <ctype.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { CHOICES_SIZE = 128 };

// Gives null if neither list has it. The search then holds any name that is near.
static const Flag *find_flag(const Flag *const lists[2], NameSearch *search) {
    for (size_t i = 0; i < 2; i++) {
        for (const Flag *flag = lists[i]; flag->name; flag++)
            if (strncmp(flag->name, search->given, search->length) == 0 && !flag->name[search->length]) return flag;
    }
    for (size_t i = 0; i < 2; i++)
        for (const Flag *flag = lists[i]; flag->name; flag++) consider_name(search, flag->name, strlen(flag->name));
    return NULL;
}

// Numbers, and the lone dash that names standard input, are not flags.
static bool is_flag(const char *argument) {
    if (argument[0] != '-' || !argument[1]) return false;
    char *end = NULL;
    (void)strtod(argument, &end);
    return end == argument || (*end && *end != ',');
}

// Returns how many arguments it took, or 0 after reporting an error.
static int read_flag(const Flag *const lists[2], const char *argument, const char *next) {
    const int dashes = argument[1] == '-' ? 2 : 1;
    const char *name = argument + dashes;
    const bool is_level = name[0] == 'O' && isdigit((unsigned char)name[1]);
    const size_t length = is_level ? 1 : strcspn(name, "=");
    const char *value = name[length] ? name + length + !is_level : NULL;
    NameSearch search = {.given = name, .length = length};
    const Flag *flag = find_flag(lists, &search);
    if (!flag && search.nearest) {
        report_error("unknown flag '%.*s'; did you mean '%.*s%s'?", dashes + (int)length, argument, dashes, argument,
                     search.nearest);
    } else if (!flag) {
        report_error("unknown flag '%.*s'; --help lists the flags", dashes + (int)length, argument);
    } else if (flag->is_set) {
        *flag->is_set = !value || !strcmp(value, "true") || !strcmp(value, "1");
        if (*flag->is_set || !strcmp(value, "false") || !strcmp(value, "0")) return 1;
        report_error("'%.*s' takes no value but true or false", dashes + (int)length, argument);
    } else if (value || next) {
        *flag->value = value ? value : next;
        return value ? 1 : 2;
    } else {
        report_error("'%s' needs a value", argument);
    }
    return 0;
}

static bool add_features(CommonFlags *common, const char *features) {
    const size_t used = strlen(common->features), room = sizeof common->features - used;
    if ((size_t)snprintf(common->features + used, room, "%s%s", used ? "," : "", features) < room) return true;
    report_error("the -mattr lists are longer than %d characters", FEATURE_LIST_SIZE - 1);
    return false;
}

static int separate_flags(int count, char **arguments, const Flag *own, CommonFlags *common) {
    const char *features = NULL;
    const Flag common_flags[] = {
        {"mtriple", &common->triple, NULL},
        {"march", &common->arch, NULL},
        {"mcpu", &common->cpu, NULL},
        {"mattr", &features, NULL},
        {"O", &common->optimization, NULL},
        {"foreign-integers", &common->foreign_integers, NULL},
        {"foreign-signatures", &common->foreign_signatures, NULL},
        {"verify", NULL, &common->verifies},
        {"verify-machineinstrs", NULL, &common->verifies},
        {"threads", &common->threads, NULL},
        {"print-after-all", NULL, &common->prints_passes},
        {"print-after", &common->printed_pass, NULL},
        {"time-passes", NULL, &common->times_passes},
        {"help", NULL, &common->wants_help},
        {"h", NULL, &common->wants_help},
        {"version", NULL, &common->wants_version},
        {NULL, NULL, NULL},
    };
    const Flag *const lists[] = {own, common_flags};
    int kept = 0;
    bool flags_ended = false;
    for (int i = 0, taken = 1; i < count; i += taken, taken = 1) {
        if (flags_ended || !is_flag(arguments[i]))
            arguments[kept++] = arguments[i];
        else if (strcmp(arguments[i], "--") == 0)
            flags_ended = true;
        else
            taken = read_flag(lists, arguments[i], i + 1 < count ? arguments[i + 1] : NULL);
        if (!taken || (features && !add_features(common, features))) return -1;
        features = NULL;
    }
    return kept;
}

int choose_value(const char *flag, const char *value, const char *const *choices) {
    char list[CHOICES_SIZE] = "";
    for (int i = 0; choices[i]; i++) {
        if (strcmp(value, choices[i]) == 0) return i;
        const char *separator = choices[i + 1] ? ", " : " or ";
        (void)snprintf(list + strlen(list), sizeof list - strlen(list), "%s%s", i ? separator : "", choices[i]);
    }
    report_error("%s takes %s, not '%s'", flag, list, value);
    return -1;
}

// Without the flag, the library chooses.
static bool apply_threads(riffle_context *context, const char *count) {
    char *end = NULL;
    const unsigned long number = count ? strtoul(count, &end, 10) : 0;
    if (count && (!isdigit((unsigned char)*count) || *end || number > UINT_MAX)) {
        report_error("-threads takes a number, or 0 for the machine's cores, not '%s'", count);
        return false;
    }
    riffle_set_threads(context, (unsigned)number);
    return true;
}

static bool apply_foreign_flags(riffle_context *context, const CommonFlags *common) {
    static const char *const kinds[] = {[RIFFLE_FOREIGN_UNKNOWN] = "unknown",
                                        [RIFFLE_FOREIGN_SIGNED] = "signed",
                                        [RIFFLE_FOREIGN_UNSIGNED] = "unsigned",
                                        NULL};
    static const char *const readings[] = {"checked", "as-written", NULL};
    const int kind = common->foreign_integers ? choose_value("-foreign-integers", common->foreign_integers, kinds) : 0;
    const int reading =
        common->foreign_signatures ? choose_value("-foreign-signatures", common->foreign_signatures, readings) : 0;
    if (kind < 0 || reading < 0) return false;
    riffle_set_foreign_integers(context, (riffle_foreign_integers)kind);
    riffle_set_foreign_as_written(context, reading != 0);
    return true;
}

static bool apply_flags(riffle_context *context, const CommonFlags *common) {
    static const char *const levels[] = {"0", "1", "2", "3", NULL};
    if (common->optimization) {
        const int level = choose_value("-O", common->optimization, levels);
        if (level < 0) return false;
        riffle_set_optimization(context, (unsigned)level);
    }
    if (!apply_foreign_flags(context, common)) return false;
    riffle_set_verify(context, common->verifies);
    if (common->prints_passes || common->printed_pass)
        print_passes(context, common->prints_passes ? NULL : common->printed_pass);
    if (common->times_passes) time_passes(context);
    if (!apply_threads(context, common->threads)) return false;
    if (riffle_set_triple(context, common->triple) && riffle_set_arch(context, common->arch) &&
        riffle_set_cpu(context, common->cpu) && riffle_set_features(context, common->features))
        return true;
    report_last_error(context);
    return false;
}

static int list_names(riffle_context *context, const char *(*name_at)(riffle_context *, size_t)) {
    if (!name_at(context, 0)) return report_last_error(context);
    for (size_t i = 0; name_at(context, i); i++) (void)puts(name_at(context, i));
    return EXIT_SUCCESS;
}

int read_flags(riffle_context *context, int count, char **arguments, const Flag *own, const char *help,
               CommonFlags *common, int *status) {
    *common = (CommonFlags){0};
    *status = EXIT_FAILURE;
    count = separate_flags(count, arguments, own, common);
    if (count < 0 || !apply_flags(context, common)) return -1;
    *status = EXIT_SUCCESS;
    if (common->wants_help)
        (void)fputs(help, stdout);
    else if (common->wants_version)
        (void)printf("riffle %s\n", riffle_version());
    else if (common->cpu && strcmp(common->cpu, "help") == 0)
        *status = list_names(context, riffle_cpu_name);
    else if (strcmp(common->features, "help") == 0)
        *status = list_names(context, riffle_feature_name);
    else
        return count;
    return -1;
}
