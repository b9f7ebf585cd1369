// The backward walk. It finds where each value ends, its next use after each use, whether it lives through a call, what
// is live into each block, and how many registers each loop needs. On its way it schedules blocks and gathers hints.
//
// One walk is enough, without iterating to a fixed point, because the code is SSA. Only a value that is defined before
// a loop can be live along the loop's backward edges, and such a value, if live anywhere in the loop, is taken to be
// live all through it. That is exact for a natural loop, and safe for any other, provided that an edge into the middle
// of a loop counts as one to its first block.
//
// A live set is one word. A value that leaves its block takes a bit when the walk first meets it, and gives it back at
// its definition, so bits stand for different values in different parts of the function. When all are taken, a value
// counts as live from its start to its end. That may cost a needless move, but keeps time and memory linear.
#include "machine/allocator/analysis.h"

// The bits below this are never given to a loop's invariants, which lose little by having none.
enum { FIRST_INVARIANT_BIT = 20 };

#define BIT(number) (UINT64_C(1) << (number))
#define OWN_BITS (~(BIT(LOCAL_BIT) | BIT(SHARED_BIT)))

typedef struct {
    Allocator *a;
    Scheduler *scheduler;
    Point next_call;            // outside cold code
    LiveSet taken;              // the bits of the values that have been met, but not yet their definitions
    LiveSet crossing;           // those of them that are live at a call
    Point freed_at[LIVE_BITS];  // the start of the last value to have had each bit, or 0
    uint32_t units[BANK_COUNT]; // of all the values that have been met and not defined, but for Loop.ending
    uint32_t peak[BANK_COUNT];  // in this block
} Walk;

// Where in a block the walk is.
typedef struct {
    Lifetime *values;
    Point *ahead;
    Loop *loop;
    Point point, start, exit, loop_start;
    LiveSet live_out, used, defined;
    uint32_t hint_mask; // all ones, or 0 if no hints are wanted
    uint32_t dropped;   // instructions
    bool defines_call_crosser;
} Cursor;

// A bit that no value has from here to `end`.
static uint8_t free_bit_until(const Walk *w, Point end) {
    for (LiveSet rest = ~w->taken & OWN_BITS & ~low_mask(FIRST_INVARIANT_BIT); rest; rest ^= BIT(floor_log2(rest)))
        if (w->freed_at[floor_log2(rest)] - 1 >= end) return (uint8_t)floor_log2(rest);
    return SHARED_BIT;
}

// For the last use of a value from an earlier block. If that is in a loop, the value lives to the loop's end.
static void take_bit(Walk *w, Loop *loop, Lifetime *value) {
    if (value->block >= loop->first) {
        value->live_bit = (uint8_t)trailing_zeros((~w->taken & OWN_BITS) | BIT(SHARED_BIT));
    } else {
        loop = outermost_after(loop, value->block);
        value->end = loop->exit;
        value->live_bit = free_bit_until(w, loop->exit);
        w->units[value->bank] -= value->units;
        loop->ending[value->bank] += value->units;
    }
    w->taken |= BIT(value->live_bit);
}

static inline void pass_use(Walk *w, Cursor *c, Lifetime *value) {
    const Point next = value->next_use;
    const uint32_t is_last = next == NEVER;
    uint32_t dies_here = is_last;
    assert(value->start && value->start < c->point);
    value->next_use = c->point;
    value->end = max_u32(value->end, c->point);
    w->units[value->bank] += value->units * is_last;
    if (value->start < c->start) {
        dies_here = (uint32_t)(~c->live_out >> value->live_bit) & (next > c->exit) & (value->start >= c->loop_start);
        if (is_last) take_bit(w, c->loop, value);
        if (value->is_parameter & (next > c->exit))
            ARRAY_PUSH(w->a->arena, w->a->parameter_uses, (ParameterUse){(Vreg)(value - c->values), w->a->block});
        c->used |= BIT(value->live_bit);
    }
    *c->ahead++ = value->after_next = next | dies_here * LAST_USE_BIT;
}

static inline void pass_def(Walk *w, Cursor *c, Lifetime *value) {
    const uint32_t bank = value->bank, bit = value->live_bit, units = w->units[bank];
    assert(value->start == c->point);
    w->peak[bank] = max_u32(w->peak[bank], units);
    w->units[bank] = units - value->units * (uint32_t)(value->next_use != NEVER);
    w->freed_at[bit] = c->point;
    c->defined |= BIT(bit);
    value->end = max_u32(value->end, c->point);
    value->chain_end = max_u32(value->chain_end, value->end);
    value->crosses_call = (w->crossing >> bit & 1) & (w->next_call < value->end);
    c->defines_call_crosser |= value->crosses_call;
    if (((value->wish ^ NO_REG) | value->partner) & c->hint_mask) hint_def(w->a, value);
}

static inline bool is_usual(const Operand *operand, const Lifetime *value) {
    return !((operand->flags & ~(uint32_t)(OPERAND_DEF | OPERAND_TIED)) | (operand->reg_class ^ value->usual_class));
}

// Gives the operand the register that it must have, if there is only one. Returns whether it is plain after all.
static bool pass_unusual(Allocator *a, const MachineInst *inst, Operand *operand, Point point) {
    const RegClass *reg_class = operand_class(a, operand);
    const Lifetime *value = &a->values[operand->vreg];
    if (value->is_undefined && !(operand->flags & OPERAND_DEF)) operand->vreg = NO_VREG;
    if (!(operand->flags & OPERAND_FIXED)) {
        const bool has_choice = !is_power_of_two(reg_class->members);
        operand->reg = has_choice ? NO_REG : reg_in_bank(reg_class->bank, trailing_zeros(reg_class->members));
    }
    hint_constraint(a, inst, operand, point);
    return !(operand->flags & ~(uint32_t)(OPERAND_DEF | OPERAND_TIED)) && operand->vreg && value->units == 1 &&
           is_plain_class(reg_class);
}

// An instruction that only makes an undefined value, or a constant that the jump after it will make, is dropped.
static bool is_needless(Allocator *a, const Cursor *c, const MachineInst *inst) {
    Lifetime *value = &c->values[inst->operands->vreg];
    if (!value->has_recipe) return true;
    value->is_deferred = value->is_deferred && value->next_use == c->exit - 1;
    own_travel(a, inst->operands->vreg)->is_unread = value->next_use > c->exit;
    return value->is_deferred;
}

static inline void pass_call(Walk *w, Cursor *c) {
    *c->ahead++ = w->next_call;
    if (w->a->mf->blocks.items[w->a->block].is_cold) return;
    w->next_call = c->point;
    w->crossing |= c->live_out | c->used;
}

static inline void pass_instruction(Walk *w, Cursor *c, MachineInst *inst) {
    Allocator *a = w->a;
    Operand *uses = inst->operands, *const end = uses + inst->operand_count;
    bool is_plain = true;
    uint32_t flags = 0;
    for (; uses < end && uses->flags & OPERAND_DEF; uses++) {
        Lifetime *value = &c->values[uses->vreg];
        if (is_usual(uses, value)) {
            uses->reg = NO_REG;
        } else {
            is_plain &= pass_unusual(a, inst, uses, c->point);
            if (!uses->vreg) continue;
        }
        pass_def(w, c, value);
    }
    const uint32_t defs = (uint32_t)(uses - inst->operands);
    if (inst->flags & INST_CALLS) pass_call(w, c);
    for (Operand *use = end; use > uses;) {
        Lifetime *value = &c->values[(--use)->vreg];
        assert(!(use->flags & OPERAND_DEF));
        flags |= use->flags;
        if (is_usual(use, value)) {
            use->reg = NO_REG;
        } else {
            is_plain &= pass_unusual(a, inst, use, c->point);
            if (!use->vreg) continue;
        }
        pass_use(w, c, value);
    }
    if (flags & OPERAND_TIED & c->hint_mask) hint_ties(a, inst, defs, c->point);
    if (is_plain && defs <= 1 && inst->opcode >= MI_FIRST_TARGET_OPCODE && !(inst->flags & INST_CALLS))
        inst->flags |= INST_PLAIN;
    else if (flags & OPERAND_FOLLOWS || inst->opcode == MI_JOIN || inst->opcode == MI_COPY)
        hint_neighbours(a, inst, defs, c->point);
    if ((inst->flags & INST_REPEATABLE || inst->opcode == MI_UNDEF) && is_needless(a, c, inst)) {
        *inst = (MachineInst){.opcode = MI_NOTHING};
        c->dropped++;
    }
}

static inline void pass_jump(Walk *w, Cursor *c, MachineInst *jump) {
    c->point = c->exit - 1;
    for (Operand *use = jump->operands + jump->operand_count; use > jump->operands;) {
        Lifetime *value = &c->values[(--use)->vreg];
        if (value->is_undefined) use->vreg = NO_VREG;
        if (use->vreg) pass_use(w, c, value);
    }
    hint_jump(w->a, jump, w->a->block);
}

// What is live along a backward edge is added later, when its loop's set is spread.
static LiveSet find_live_out(const Walk *w, BlockId id) {
    const Allocator *a = w->a;
    const IndexArray successors = a->mf->blocks.items[id].successors;
    LiveSet live = 0;
    for (uint32_t i = 0; i < successors.count; i++) {
        const BlockState *to = &a->blocks[successors.items[i]];
        if (successors.items[i] <= id) continue;
        live |= to->loop->first > id ? outermost_after(to->loop, id)->live : to->live_in;
    }
    return (live & w->taken & OWN_BITS) | BIT(SHARED_BIT);
}

// Until now `own_pressure` has counted the values that are live as the loop starts, too.
static void finish_loop(Walk *w, Loop *loop) {
    Allocator *a = w->a;
    loop->live &= (w->taken & OWN_BITS) | BIT(SHARED_BIT);
    loop->outer->live |= loop->live;
    if (loop->has_calls) w->crossing |= loop->live;
    for (uint32_t bank = 0; bank < BANK_COUNT; bank++) {
        const uint32_t total = loop->own_pressure[bank] + loop->ending[bank];
        if (bank == BANK_VECTOR) a->most_vectors_in_loop = max_u32(a->most_vectors_in_loop, total);
        loop->outer->own_pressure[bank] = max_u32(loop->outer->own_pressure[bank], total);
        loop->own_pressure[bank] -= min_u32(w->units[bank], loop->own_pressure[bank]);
        w->units[bank] += loop->ending[bank];
    }
}

static void pass_block(Walk *w, BlockId id) {
    Allocator *a = w->a;
    const MachineBlock *block = &a->mf->blocks.items[id];
    BlockState *state = &a->blocks[id];
    Loop *loop = state->loop;
    a->block = id;
    if (a->optimizes && is_worth_scheduling(a, id)) schedule_block(a, &w->scheduler, id);
    Cursor c = {.values = a->values,
                .ahead = a->ahead,
                .loop = loop,
                .start = state->start,
                .exit = state->exit,
                .loop_start = loop->start,
                .hint_mask = a->optimizes ? UINT32_MAX : 0,
                .live_out = find_live_out(w, id)};
    memcpy(w->peak, w->units, sizeof w->peak);
    MachineInst *const first = block->insts.items;
    if (state->arguments) pass_jump(w, &c, &ARRAY_LAST(block->insts));
    c.point = c.start + state->body_count;
    for (MachineInst *inst = first + state->body_count; inst > first; c.point--) pass_instruction(w, &c, --inst);
    for (uint32_t i = 0; i < block->parameters.count; i++) pass_def(w, &c, &c.values[block->parameters.items[i]]);

    const LiveSet freed = c.defined & OWN_BITS;
    a->ahead = c.ahead;
    w->taken &= ~freed;
    w->crossing &= ~freed;
    state->live_in = (c.live_out | c.used) & ~freed & ~BIT(LOCAL_BIT);
    state->first_call = w->next_call;
    state->only_jumps = (c.dropped + 1 == block->insts.count) & (c.dropped == state->body_count) & !state->is_join;
    state->defines_call_crosser = c.defines_call_crosser;
    loop->live |= state->live_in;
    for (uint32_t bank = 0; bank < BANK_COUNT; bank++)
        loop->own_pressure[bank] = max_u32(loop->own_pressure[bank], w->peak[bank]);
    if (loop->first == id && id) finish_loop(w, loop);
}

void find_lifetimes(Allocator *a) {
    Walk w = {.a = a, .next_call = NEVER, .crossing = ~OWN_BITS};
    ARRAY_RESERVE(a->arena, a->claims, a->mf->vregs.count);
    ARRAY_PUSH(a->arena, a->claims, (Claim){NEVER, 0});
    for (BlockId id = a->block_count; id-- > 0;) pass_block(&w, id);
    assert(!(w.taken & OWN_BITS) && !w.units[BANK_INTEGER] && !w.units[BANK_VECTOR]);
    a->whole_function.live = 0;
    if (a->loops.count) settle_lent_slots(a);
}
