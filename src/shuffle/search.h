// What the parts of the planner share. A search for a goal tries strategies; each splits the goal into simpler ones,
// which are searched in turn under what is left of the best cost so far.
#pragma once

#include "base/interner.h"
#include "shuffle/planner.h"

// A move at one width, and if its shape is listed, with one parameter.
typedef struct {
    ByteMask pattern; // the fields from here to `granule` are for listed shapes
    Places from_b, zeros;
    Places keeps[2]; // the bytes of each operand that reach the result
    uint8_t granule; // the widest lanes that it moves whole
    uint8_t parameter, width, operand_count;
    uint32_t cost; // with its constant
    const Move *move;
} Option;

enum { MAX_LISTED = 192 };

// A bit for each listed option.
typedef struct {
    uint64_t words[MAX_LISTED / 64];
} OptionSet;

typedef struct {
    ARRAY(Option) listed, computed;
    // By place and byte: the listed options that bring that byte of an operand there. Filled in when first needed.
    const OptionSet *bringing[MASK_BYTES];
    bool is_ready;
    bool lists_constants; // some listed option has one, and so costs less in a loop
} Options;

typedef enum {
    RECIPE_LEAF,     // `leaf` says which source, or zero, or anything
    RECIPE_MOVE,     // one move on the results of the operands
    RECIPE_SEQUENCE, // the recipe `then`, with the results of the operands as its sources
} RecipeKind;

typedef struct Recipe Recipe;
struct Recipe {
    uint8_t kind; // RecipeKind
    uint8_t leaf;
    uint8_t operand_count;
    uint8_t reads, destroys; // a bit for each source
    uint32_t cost;
    const Recipe *operands[MAX_SOURCES];
    const Recipe *then;
    MoveUse use;
};

typedef struct {
    const Recipe *best;
    uint32_t nothing_below; // a search under this limit has failed
    bool is_open;           // it is being searched
} Memo;

struct ShufflePlanner {
    ShufflePlanner *next;
    Arena *arena, *options_arena;
    Target target;
    bool is_in_loop;
    uint32_t block_bytes;
    uint32_t cheapest;    // the least that a move costs
    bool picks_in_halves; // words can be rearranged in each half of a block, and pairs of them across it
    bool has_byte_table;
    Options *options;    // for 8, 16 and 32 bytes
    const Options *twin; // those of an earlier planner that differs only in `is_in_loop`, or null
    Recipe leaves[SATISFIED_BY_NOTHING];
    Interner goals;
    ARRAY(Memo) memos; // by the goal's number
    uint32_t depth;
    uint32_t steps; // goals looked at for the present shuffle
};

// How hard a goal is searched.
typedef enum { EFFORT_LEAF, EFFORT_ONE_MOVE, EFFORT_FULL } Effort;

typedef struct {
    ShufflePlanner *planner;
    Goal goal;
    Options *narrowest, *widest; // the moves that can help
    uint32_t unit;               // goal_unit(), once strategies are tried
    uint32_t limit;              // only what is cheaper is of interest
    Recipe best;
} Search;

// Sends each byte of a goal through a place in one of a few intermediate values.
typedef struct {
    ByteMask first[MAX_SOURCES]; // what the intermediate values must hold
    ByteMask then;               // the goal, with those as its sources
} Route;

// Lists the options of one width, when they are first needed.
void planner_list_options(ShufflePlanner *planner, Options *options);

void planner_index_place(ShufflePlanner *planner, Options *options, uint32_t place);

#define FOR_EACH_OPTION(option, search, kind)                                                                          \
    for (const Options *option##s = (search)->narrowest; option##s <= (search)->widest; option##s++)                   \
        for (const Option *option = option##s->kind.items, *option##_end = option + option##s->kind.count;             \
             option < option##_end; option++)

// The best recipe that costs less than `limit`, or null.
const Recipe *solve(ShufflePlanner *planner, const ByteMask *mask, Effort effort, uint32_t limit);

// These keep a candidate if it is the best so far. `control` is null unless the shape has a constant.
void try_recipes(Search *search, const Option *option, uint32_t parameter, const ByteMask *control,
                 const Recipe *const *operands);
void try_move(Search *search, const Option *option, uint32_t parameter, const ByteMask *control,
              const ByteMask *operands, Effort effort);
void try_route(Search *search, const Route *route, Effort first, Effort then);

// Whether a candidate of this many instructions would save one.
static inline bool is_worth(const Search *search, uint32_t instructions) {
    return search->limit > instructions * INSTRUCTION + INSTRUCTION * 3 / 4;
}

// last_move.c: strategies that choose the last move, and work back to what its operands must hold.
void match_one_move(Search *search);
void end_with_separating_move(Search *search);
void end_with_any_move(Search *search);
void end_with_blend(Search *search);
void end_with_pack(Search *search);
void end_with_join(Search *search);

// first_move.c: strategies that choose intermediate values, and plan the rest from those.
void gather_then_permute(Search *search);
void move_then_pick(Search *search);
void lower_upper_blocks(Search *search);
void cross_blocks(Search *search);
void cross_word_halves(Search *search);
void widen_bytes(Search *search);
