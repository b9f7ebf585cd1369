// What the parts of the planner share. The head of planner.c explains how they work together.
#pragma once

#include "shuffle/options.h"
#include "shuffle/planner.h"

// The shapes whose parameter is worked out from the goal, by the code that does so.
typedef enum {
    FAMILY_PICK,
    FAMILY_PICK_FROM_TWO,
    FAMILY_INSERT,
    FAMILY_TWO_SIDED,
    FAMILY_CLEAR,
    FAMILY_TABLE,
    FAMILY_COUNT
} Family;

// A row of the target's table at one width, as this CPU has it.
typedef struct PricedMove PricedMove;
struct PricedMove {
    Move move;
    uint8_t width; // zero if the CPU lacks it
    uint8_t operand_count;
    uint8_t kept_bits;      // of a pick or a table: those in which a byte's number must be that of its place
    uint16_t costs[2];      // with its constant: outside a loop, and in one
    const PricedMove *next; // of its family, narrowest first
};

// The moves whose width can help a goal.
typedef struct {
    const PricedMove *const *families; // each goes on past `widest`
    const OptionGroup *groups, *groups_end;
    uint32_t widest;
} Reach;

// The moves of one CPU.
struct Repertoire {
    Repertoire *next;
    Target target;
    const OptionTable *table;
    uint32_t block_bytes;
    uint32_t cheapest;    // the least that a move costs
    bool picks_in_halves; // words can be rearranged in each half of a block, and pairs of them across it
    bool has_byte_table, has_word_table, has_masks;
    const PricedMove *families[WIDTH_COUNT][FAMILY_COUNT]; // the first of at least this width
    const PricedMove *listed[WIDTH_COUNT];                 // by row; null until the width is first needed
    Reach reaches[WIDTH_COUNT][WIDTH_COUNT];               // by a goal's width and read width; zero until first needed
    OptionSet available[];                                 // by group, once its width is listed
};

// repertoire.c
Repertoire *repertoire_of(const Target *target);
Reach find_reach(Repertoire *repertoire, uint32_t width, uint32_t read_width);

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

enum { MEMO_BUCKETS = 64 };
typedef struct Memo Memo;

// The work on one request. Nothing in it outlives the request.
typedef struct {
    Repertoire *moves;
    Arena *arena;
    const Recipe *leaves; // by what mask_satisfied_by() gives
    bool is_in_loop;
    uint32_t depth;
    uint64_t steps;          // of the budget, so far
    uint32_t step;           // what each goal takes
    uint32_t guessing_steps; // after which only the top level guesses
    Memo *memos[MEMO_BUCKETS];
} Planner;

// The best recipe that the search finds under the request's limit, or null. It lives in `arena`.
const Recipe *search_for_recipe(Repertoire *moves, const ShuffleRequest *request, Arena *arena);

// How hard a goal is searched.
typedef enum { EFFORT_LEAF, EFFORT_ONE_MOVE, EFFORT_FULL } Effort;

// The work on one goal.
typedef struct {
    Planner *planner;
    const Repertoire *moves;
    Goal goal;
    Reach reach;
    uint32_t unit;  // goal_unit(), once strategies are tried
    uint32_t limit; // only what is cheaper is of interest
    Recipe best;
} Search;

#define FOR_EACH_GROUP(group, search)                                                                                  \
    for (const OptionGroup *group = (search)->reach.groups; group < (search)->reach.groups_end; group++)

#define FOR_EACH_OF_FAMILY(priced, search, family)                                                                     \
    for (const PricedMove *priced = (search)->reach.families[family];                                                  \
         priced && priced->width <= (search)->reach.widest; priced = priced->next)

static inline const PricedMove *move_of(const Search *search, const Option *option) {
    return &search->moves->listed[width_index(option->width)][option->row];
}

static inline const Effect *effect_of(const Search *search, const Option *option) {
#ifdef WIDE_PLANNER
    return &search->moves->table->effects[option->effect];
#else
    (void)search;
    return &move_effects[option->effect];
#endif
}

static inline uint32_t price(const Search *search, const PricedMove *priced) {
    return priced->costs[search->planner->is_in_loop];
}

// A move on narrower lanes than the goal's seldom helps, unless its own are of four bytes or more.
static inline uint32_t least_useful_unit(const Search *search) { return min_u32(search->unit, 4); }

static inline OptionSet coarse_options(const Search *search, const OptionGroup *group) {
    return search->moves->available[group->number] & group->coarse[least_useful_unit(search) / 2];
}

static inline bool has_few_lanes(const Search *search) {
    return search->unit * 4 >= search->goal.width && search->goal.width <= search->moves->block_bytes;
}

// Only registers of 32 bytes or more have blocks that are hard to cross.
static inline bool crosses_blocks(const Search *search, uint32_t width) {
    return width >= NARROW_SHUFFLE && search->goal.travel >= search->moves->block_bytes;
}

// Whether a candidate of this many instructions would save one.
enum { SMALL_GAIN = INSTRUCTION * 3 / 4 };
static inline bool is_worth(const Search *search, uint32_t instructions) {
    return search->limit > instructions * INSTRUCTION + SMALL_GAIN;
}

// These keep a candidate if it is the best so far. `control` is as in MoveUse, or null if the shape needs none.
void try_recipes(Search *search, const PricedMove *priced, uint32_t parameter, const ByteMask *control,
                 const Recipe *const *operands);
void try_move(Search *search, const PricedMove *priced, uint32_t parameter, const ByteMask *control,
              const ByteMask *operands, Effort effort);

// `route` is the goal with intermediate values as its sources: it says through which of their bytes each place is to be
// filled. No two different bytes may go through the same one. The efforts are for those values, and for the route.
void try_route(Search *search, const ByteMask *route, Effort first, Effort then);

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
void gather_words(Search *search);

// words.c: more of those, for words and bytes where there may be no table.
void cross_word_halves(Search *search);
void widen_bytes(Search *search);
