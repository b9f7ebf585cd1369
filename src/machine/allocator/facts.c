// Facts are chained by place. Forgetting a value only notes the time, and its facts leave their chains when next met.
#include "machine/allocator/facts.h"

enum { SPARE_BUCKETS = 128 }; // for the registers

struct LearnedFact {
    Fact fact; // its value is NO_VREG once its place is forgotten
    uint32_t earlier;
};

FactSet facts_create(Arena *arena, uint32_t vreg_count) {
    const uint32_t bucket_count = (SPARE_BUCKETS + vreg_count) | 1;
    return (FactSet){.arena = arena,
                     .forgotten = ARENA_ZEROED(arena, uint64_t, vreg_count),
                     .buckets = ARENA_ZEROED(arena, uint32_t, bucket_count),
                     .bucket_count = bucket_count};
}

static uint32_t *bucket_of(const FactSet *set, uint32_t place) { return &set->buckets[place % set->bucket_count]; }

static bool still_holds(const FactSet *set, uint32_t index) {
    const Vreg vreg = set->learned.items[index].fact.vreg;
    return vreg != NO_VREG && set->cleared + index >= set->forgotten[vreg];
}

void facts_clear(FactSet *set) {
    for (uint32_t i = 0; i < set->learned.count; i++) *bucket_of(set, set->learned.items[i].fact.place) = 0;
    set->cleared += set->learned.count;
    set->learned.count = 0;
}

void facts_learn(FactSet *set, Fact fact) {
    uint32_t *bucket = bucket_of(set, fact.place);
    ARRAY_PUSH(set->arena, set->learned, (LearnedFact){fact, *bucket});
    *bucket = set->learned.count;
}

Facts facts_about(FactSet *set, uint32_t place) {
    set->found.count = 0;
    for (uint32_t *link = bucket_of(set, place); *link;) {
        LearnedFact *learned = &set->learned.items[*link - 1];
        if (!still_holds(set, *link - 1)) {
            *link = learned->earlier;
            continue;
        }
        if (learned->fact.place == place) ARRAY_PUSH(set->arena, set->found, learned->fact);
        link = &learned->earlier;
    }
    return set->found;
}

Facts facts_all(FactSet *set) {
    set->found.count = 0;
    for (uint32_t i = 0; i < set->learned.count; i++)
        if (still_holds(set, i)) ARRAY_PUSH(set->arena, set->found, set->learned.items[i].fact);
    return set->found;
}

bool facts_include(FactSet *set, Fact fact) {
    const Facts known = facts_about(set, fact.place);
    for (uint32_t i = 0; i < known.count; i++)
        if (known.items[i].vreg == fact.vreg && known.items[i].unit == fact.unit) return true;
    return false;
}

void facts_forget_places(FactSet *set, uint32_t first, uint32_t count) {
    for (uint32_t place = first; place < first + count; place++) {
        for (uint32_t *link = bucket_of(set, place); *link;) {
            LearnedFact *learned = &set->learned.items[*link - 1];
            if (learned->fact.place == place) {
                learned->fact.vreg = NO_VREG;
                *link = learned->earlier;
            } else {
                link = &learned->earlier;
            }
        }
    }
}

void facts_forget_value(FactSet *set, Vreg vreg) { set->forgotten[vreg] = set->cleared + set->learned.count; }
