// `riffle intrinsics`: lists the intrinsics that riffle knows, and what a target makes of each.
#include "commands.h"
#include "flags.h"
#include "report.h"

#include <stdio.h>
#include <stdlib.h>

static const char help[] =
    "Lists every form of every intrinsic that riffle knows, or of those whose names hold TEXT. For the target it\n"
    "says whether the form is native or expanded, and how many instructions it takes, constants included.\n"
    "\n"
    "Usage: riffle intrinsics [FLAG...] [TEXT]\n"
    "\n"
    "  -mtriple=TRIPLE               by default this machine's\n"
    "  -march=ARCH                   replace the first part of the triple\n"
    "  -mcpu=CPU                     by default the architecture's baseline; help lists them\n"
    "  -mattr=+FEATURE,-FEATURE      turn features on and off; help lists them\n"
    "\n"
    "Examples:\n"
    "  riffle intrinsics neon.sqrshl -mcpu=haswell\n"
    "  riffle intrinsics x86.ssse3 -march=aarch64\n";

static void print_intrinsic(void *user, const riffle_intrinsic *intrinsic) {
    ++*(size_t *)user;
    const char *verdict = intrinsic->calls ? "call" : "expanded";
    if (intrinsic->is_native) verdict = "native";
    if (intrinsic->refusal)
        (void)printf("%-36s refused       %s: %s\n", intrinsic->name, intrinsic->type, intrinsic->refusal);
    else
        (void)printf("%-36s %-8s %3u  %s\n", intrinsic->name, verdict, intrinsic->instructions, intrinsic->type);
}

int intrinsics_command(riffle_context *context, int count, char **arguments) {
    CommonFlags common;
    int status = EXIT_SUCCESS;
    count = read_flags(context, count, arguments, &(Flag){NULL, NULL, NULL}, help, &common, &status);
    if (count < 0) return status;
    if (count > 1)
        return report_error("expected one text to look for, but got '%s' and '%s'", arguments[0], arguments[1]);
    size_t listed = 0;
    if (!riffle_list_intrinsics(context, count ? arguments[0] : NULL, print_intrinsic, &listed))
        return report_last_error(context);
    return listed || !count ? EXIT_SUCCESS : report_error("no intrinsic's name holds '%s'", arguments[0]);
}
