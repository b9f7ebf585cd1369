// Prints functions as they leave the passes, and sums the time that each pass takes.
#include "observers.h"

#include <stdio.h>
#include <string.h>

enum { MOST_PASSES = 32 };

static const char *wanted_pass;
static bool has_printed;
static struct {
    const char *name;
    double seconds;
} times[MOST_PASSES];

static void print_stage(void *user, const char *stage, const char *text) {
    (void)user;
    if (wanted_pass && strcmp(stage, wanted_pass) != 0) return;
    has_printed = true;
    (void)fprintf(stderr, "; after %s\n%s\n", stage, text);
}

void print_passes(riffle_context *context, const char *only) {
    wanted_pass = only;
    riffle_on_stage(context, print_stage, NULL);
}

static void add_time(void *user, const char *stage, double seconds) {
    (void)user;
    size_t i = 0;
    while (i + 1 < MOST_PASSES && times[i].name && strcmp(times[i].name, stage) != 0) i++;
    times[i].name = stage;
    times[i].seconds += seconds;
}

void time_passes(riffle_context *context) { riffle_on_time(context, add_time, NULL); }

void finish_observing(void) {
    if (wanted_pass && !has_printed)
        (void)fprintf(stderr, "riffle: warning: no pass called '%s' gave anything to print; -time-passes names them\n",
                      wanted_pass);
    if (!times[0].name) return;
    double total = 0;
    for (size_t i = 0; i < MOST_PASSES; i++) total += times[i].seconds;
    (void)fprintf(stderr, "%-12s %12s %6s\n", "pass", "milliseconds", "share");
    for (size_t i = 0; i < MOST_PASSES && times[i].name; i++)
        (void)fprintf(stderr, "%-12s %12.3f %5.1f%%\n", times[i].name, times[i].seconds * 1e3,
                      100 * times[i].seconds / total);
    (void)fprintf(stderr, "%-12s %12.3f\n", "total", total * 1e3);
}
