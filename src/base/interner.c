// Open addressing with linear probing.
#include "base/interner.h"

#include "base/inlining.h"

enum { FIRST_SLOT_COUNT = 64 };

static uint64_t mix(uint64_t hash, uint64_t word) {
    hash = (hash ^ word) * UINT64_C(0x9E3779B97F4A7C15);
    return hash ^ hash >> 32;
}

static inline uint64_t word_at(const uint8_t *at) {
    uint64_t word;
    memcpy(&word, at, sizeof word);
    return word;
}

// A word that holds each of fewer than eight bytes. Pieces that may overlap cover them without a loop.
static inline uint64_t short_word(const uint8_t *at, size_t size) {
    uint32_t head = 0, end = 0;
    if (size >= 4) {
        memcpy(&head, at, sizeof head);
        memcpy(&end, at + size - sizeof end, sizeof end);
    } else if (size) {
        head = (uint32_t)at[0] << 16 | (uint32_t)at[size / 2] << 8 | at[size - 1];
    }
    return (uint64_t)head << 32 | end;
}

static ALWAYS_INLINE uint32_t hash_of(const uint8_t *bytes, size_t size) {
    uint64_t hash = size;
    if (size < 8) return (uint32_t)mix(mix(hash, short_word(bytes, size)), 0);
    for (size_t i = 0; i < size - 8; i += 8) hash = mix(hash, word_at(bytes + i));
    return (uint32_t)mix(mix(hash, word_at(bytes + size - 8)), 0);
}

uint32_t hash_bytes(const void *bytes, size_t size) { return hash_of(bytes, size); }

// Most keys are so short that a call of memcmp would cost more than comparing them.
static ALWAYS_INLINE bool are_equal(const uint8_t *x, const uint8_t *y, size_t size) {
    if (size < 8) return short_word(x, size) == short_word(y, size);
    for (size_t i = 0; i < size - 8; i += 8)
        if (word_at(x + i) != word_at(y + i)) return false;
    return word_at(x + size - 8) == word_at(y + size - 8);
}

// A slot's low bits are its entry's number plus one, and the rest are those of the hash: so a search looks only at
// entries that are likely to match.
static uint32_t slot_for(const Interner *interner, uint32_t id, uint32_t hash) {
    return (hash & ~(interner->slot_count - 1)) | (id + 1);
}

static uint32_t id_in_slot(const Interner *interner, uint32_t slot) { return (slot & (interner->slot_count - 1)) - 1; }

// The slot that holds the string, or the empty one where it belongs.
static ALWAYS_INLINE uint32_t *find_slot(const Interner *interner, const void *bytes, size_t size, uint32_t hash) {
    for (uint32_t index = hash;; index++) {
        uint32_t *slot = &interner->slots[index & (interner->slot_count - 1)];
        if (!*slot) return slot;
        if ((*slot ^ hash) >= interner->slot_count) continue;
        const Interned *entry = interned(interner, id_in_slot(interner, *slot));
        if (entry->size == size && are_equal(entry->bytes, bytes, size)) return slot;
    }
}

static uint32_t *empty_slot(const Interner *interner, uint32_t hash) {
    while (interner->slots[hash & (interner->slot_count - 1)]) hash++;
    return &interner->slots[hash & (interner->slot_count - 1)];
}

static void grow_slots(Interner *interner, Arena *arena) {
    const uint32_t count = interner->slot_count ? interner->slot_count * 4 : FIRST_SLOT_COUNT;
    interner->slots = ARENA_ZEROED(arena, uint32_t, count);
    interner->slot_count = count;
    for (uint32_t id = 0; id < interner->entries.count; id++)
        *empty_slot(interner, interned(interner, id)->hash) = slot_for(interner, id, interned(interner, id)->hash);
}

static NEVER_INLINE uint32_t add_entry(Interner *interner, Arena *arena, const void *bytes, size_t size,
                                       uint32_t hash) {
    const uint32_t id = interner->entries.count;
    if (id >= interner->slot_count / 2)
        grow_slots(interner, arena);
    else if (interner->is_borrowed)
        interner->slots = arena_copy(arena, interner->slots, interner->slot_count * sizeof *interner->slots);
    interner->is_borrowed = false;
    ARRAY_PUSH(arena, interner->entries, (Interned){arena_copy(arena, bytes, size), (uint32_t)size, hash});
    *empty_slot(interner, hash) = slot_for(interner, id, hash);
    return id;
}

uint32_t intern(Interner *interner, Arena *arena, const void *bytes, size_t size) {
    const uint32_t hash = hash_of(bytes, size),
                   slot = interner->slot_count ? *find_slot(interner, bytes, size, hash) : 0;
    return slot ? id_in_slot(interner, slot) : add_entry(interner, arena, bytes, size, hash);
}

uint32_t interner_find(const Interner *interner, const void *bytes, size_t size) {
    return interner->slot_count ? id_in_slot(interner, *find_slot(interner, bytes, size, hash_of(bytes, size)))
                                : NOT_INTERNED;
}
