// The commands. Each takes the arguments that follow its name, and returns the exit status.
#pragma once

#include "riffle/riffle.h"

int compile_command(riffle_context *context, int count, char **arguments);
int shuffle_command(riffle_context *context, int count, char **arguments);
int run_command(riffle_context *context, int count, char **arguments);
int exec_command(riffle_context *context, int count, char **arguments);
int intrinsics_command(riffle_context *context, int count, char **arguments);
int cc_command(riffle_context *context, int count, char **arguments);
int cxx_command(riffle_context *context, int count, char **arguments);
