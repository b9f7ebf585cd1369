// What the user states about calls across the edge of a module that was made for another architecture.
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    uint32_t extension; // the ParamFlag of an integer that has none, or 0
    bool is_as_written; // its signatures suit the target
} ForeignAbi;
