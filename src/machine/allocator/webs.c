// Lets block parameters that pass a value on to each other share one spill slot.
//
// A variable of the source is many parameters here, one at each join where it may have changed. With a slot each, every
// edge between them would copy it from one to the next. So a web is grown from each parameter that goes to the stack,
// along the jumps, taking in whichever is live in no block where a member is. The walks' liveness is too rough for
// that, and each candidate's is found exactly, upward from its uses, within a linear budget.
//
// A web whose value seldom changes is also kept in its slot all the time. A jump then stores a value as it enters the
// web, no member is ever spilled, and their registers are only copies.
#include "machine/allocator/frequencies.h"

enum { BASE_WORK = 20000, WORK_PER_POINT = 8 };

typedef struct {
    uint32_t item, next;
} Link;

// Each of these is the first Link of a list, or 0.
typedef struct {
    uint32_t using_blocks, neighbours, sites;
    Vreg tried_for; // the first member of a web
    uint32_t index; // among its block's parameters
    bool is_taken;
} Candidate;

typedef struct {
    Vreg web, member;
} Tenant;

typedef struct {
    Allocator *a;
    Candidate *candidates; // by Vreg
    ARRAY(Link) links;
    Tenant *tenants; // by BlockId: the member that is live as it starts
    IndexArray members, claimed;
    int64_t work_left;
} Weaver;

static void add_link(Weaver *w, uint32_t *list, uint32_t item) {
    ARRAY_PUSH(w->a->arena, w->links, (Link){item, *list});
    *list = w->links.count - 1;
}

#define FOR_EACH_LINK(w, link, list) for (uint32_t link = (list); link; link = (w)->links.items[link].next)

static bool is_alike(const Allocator *a, Vreg one, Vreg other) {
    const Lifetime *x = &a->values[one], *y = &a->values[other];
    return x->bank == y->bank && x->units == y->units && moved_type(a, one, x->units) == moved_type(a, other, y->units);
}

static void link_candidates(Weaver *w) {
    Allocator *a = w->a;
    ARRAY_PUSH(a->arena, w->links, (Link){0});
    for (uint32_t i = 0; i < a->parameter_uses.count; i++)
        add_link(w, &w->candidates[a->parameter_uses.items[i].vreg].using_blocks, a->parameter_uses.items[i].block);
    for (uint32_t i = 0; i < a->sites.count; i++)
        if (a->values[a->sites.items[i].vreg].is_parameter)
            add_link(w, &w->candidates[a->sites.items[i].vreg].sites, i);
    for (uint32_t k = 0; k < a->joins.count; k++) {
        const MachineBlock *join = &a->mf->blocks.items[a->joins.items[k]];
        for (uint32_t i = 0; i < join->parameters.count; i++) w->candidates[join->parameters.items[i]].index = i;
        for (uint32_t from = 0; join->parameters.count && from < join->predecessors.count; from++) {
            const Operand *arguments = a->blocks[join->predecessors.items[from]].arguments;
            for (uint32_t i = 0; i < join->parameters.count; i++) {
                const Vreg argument = arguments[i].vreg, parameter = join->parameters.items[i];
                if (!a->values[argument].is_parameter || argument == parameter) continue;
                add_link(w, &w->candidates[argument].neighbours, parameter);
                add_link(w, &w->candidates[parameter].neighbours, argument);
            }
        }
    }
    // A parameter whose slot another value already uses stays by itself.
    for (const Travel *travel = a->travels.items + 1; travel < a->travels.items + a->travels.count; travel++)
        w->candidates[travel->slot_owner].is_taken |= travel->slot != 0;
}

// Returns false if another member is live there.
static inline bool claim(Weaver *w, BlockId block, Tenant tenant) {
    Tenant *known = &w->tenants[block];
    if (known->web == tenant.web) return known->member == tenant.member;
    *known = tenant;
    ARRAY_PUSH(w->a->arena, w->claimed, block);
    return true;
}

static bool try_joining(Weaver *w, Tenant tenant) {
    const Allocator *a = w->a;
    const Lifetime *value = &a->values[tenant.member];
    w->claimed.count = 0;
    bool fits = value->end != value->start && claim(w, value->block, tenant);
    FOR_EACH_LINK(w, link, w->candidates[tenant.member].using_blocks) {
        w->work_left--;
        fits = fits && w->work_left > 0 && claim(w, w->links.items[link].item, tenant);
        if (!fits) break;
    }
    for (uint32_t i = 1; fits && i < w->claimed.count; i++) {
        const IndexArray entries = a->mf->blocks.items[w->claimed.items[i]].predecessors;
        fits = (w->work_left -= entries.count) > 0;
        for (uint32_t k = 0; fits && k < entries.count; k++) fits = claim(w, entries.items[k], tenant);
    }
    for (uint32_t i = 0; !fits && i < w->claimed.count; i++) w->tenants[w->claimed.items[i]].web = NO_VREG;
    if (!fits) return false;
    w->candidates[tenant.member].is_taken = true;
    ARRAY_PUSH(a->arena, w->members, tenant.member);
    return true;
}

// Gives the members one slot. What the walk has already loaded from their own comes to lie in the same place.
static void share_slot(const Weaver *w, Vreg web) {
    Allocator *a = w->a;
    const uint32_t shared = spill_slot_of(a, web);
    for (uint32_t i = 0; i < w->members.count; i++) {
        const Vreg member = w->members.items[i];
        const uint32_t own = spill_slot_of(a, member);
        SpillSlot *slot = &a->slots.items[own], *kept = &a->slots.items[shared];
        own_travel(a, member)->slot = shared + 1;
        own_travel(a, member)->web = web;
        if (own == shared) continue;
        kept->start = min_u32(kept->start, slot->start);
        kept->end = max_u32(kept->end, slot->end);
        kept->is_used |= slot->is_used;
        slot->is_used = false;
        slot->same_as = shared + 1;
    }
}

// How often a value from outside the web is passed to the member.
static float entry_frequency(const Weaver *w, Vreg member) {
    const Allocator *a = w->a;
    const BlockId id = a->values[member].block;
    const MachineBlock *join = &a->mf->blocks.items[id];
    const uint32_t index = w->candidates[member].index;
    const Vreg web = travel_of(a, &a->values[member])->web;
    float sum = 0;
    for (uint32_t i = 0; i < join->predecessors.count; i++) {
        const Vreg argument = a->blocks[join->predecessors.items[i]].arguments[index].vreg;
        if (argument && travel_of(a, &a->values[argument])->web != web)
            sum += edge_frequency(a, join->predecessors.items[i], id);
    }
    return sum;
}

static void choose_stores(const Weaver *w) {
    Allocator *a = w->a;
    float by_jumps = 0, by_spills = 0;
    for (uint32_t i = 0; i < w->members.count; i++) {
        const Vreg member = w->members.items[i];
        const Lifetime *value = &a->values[member];
        const float entries = entry_frequency(w, member), at_def = block_frequency(a, value->block);
        const float at_sites = travel_of(a, value)->spill_cost;
        by_jumps += entries;
        by_spills += value->def_reg == NO_REG ? entries : at_sites < at_def ? at_sites : at_def;
        // The walk may have thought it live where another member is.
        FOR_EACH_LINK(w, link, w->candidates[member].sites) {
            SpillSite *site = &a->sites.items[w->links.items[link].item];
            const Tenant tenant = w->tenants[site->block];
            site->is_needless = tenant.web != w->members.items[0] || tenant.member != member;
        }
    }
    for (uint32_t i = 0; i < w->members.count; i++)
        own_travel(a, w->members.items[i])->is_stored_by_jumps = by_jumps <= by_spills;
}

static void weave(Weaver *w, Vreg web) {
    w->members.count = 0;
    if (!try_joining(w, (Tenant){web, web})) return;
    for (uint32_t i = 0; i < w->members.count; i++) {
        FOR_EACH_LINK(w, link, w->candidates[w->members.items[i]].neighbours) {
            const Vreg other = w->links.items[link].item;
            Candidate *candidate = &w->candidates[other];
            if (candidate->is_taken || candidate->tried_for == web || !is_alike(w->a, web, other)) continue;
            candidate->tried_for = web;
            (void)try_joining(w, (Tenant){web, other});
        }
    }
    share_slot(w, web);
    choose_stores(w);
}

static bool goes_to_stack(const Allocator *a, const Lifetime *value) {
    return value->def_reg == NO_REG ? value->end != value->start : travel_of(a, value)->spill_cost > 0;
}

void find_webs(Allocator *a) {
    // After a longjmp, a parameter would be read again although its successor has been stored.
    if (a->mf->fn->flags & FUNCTION_CALLS_RETURNS_TWICE) return;
    Weaver w = {.a = a, .work_left = BASE_WORK + WORK_PER_POINT * (int64_t)a->blocks[a->block_count - 1].exit};
    for (uint32_t k = 0; k < a->joins.count; k++) {
        const IndexArray parameters = a->mf->blocks.items[a->joins.items[k]].parameters;
        for (const Vreg *vreg = parameters.items; vreg < parameters.items + parameters.count; vreg++) {
            if (!goes_to_stack(a, &a->values[*vreg])) continue;
            if (!w.candidates) {
                w.candidates = ARENA_ZEROED(a->arena, Candidate, a->mf->vregs.count);
                w.tenants = ARENA_ZEROED(a->arena, Tenant, a->block_count);
                link_candidates(&w);
            }
            if (!w.candidates[*vreg].is_taken) weave(&w, *vreg);
        }
    }
    for (Travel *travel = a->travels.items + 1; w.candidates && travel < a->travels.items + a->travels.count; travel++)
        if (travel_of(a, &a->values[travel->slot_owner])->web) travel->slot_owner = NO_VREG;
}
