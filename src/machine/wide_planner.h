// The ways into the planner's build for 64 bytes (shuffle/width.h), which is linked only with a target that needs it.
#pragma once

#include "machine/select_shuffle.h"
#include "shuffle/explain.h"
#include "shuffle/moves.h"

struct WidePlanner {
    Arg (*select)(Selector *s, Ref ref);
    Arg (*select_chain)(Selector *s, Ref ref);
    void (*write_c)(Text *text, const WrittenShuffle *shuffle, const Target *target);
    void (*write_diagram)(Text *text, const WrittenShuffle *shuffle, const Target *target, bool is_coloured);
};
