// Open addressing with linear probing.
#include "base/interner.h"

enum { FIRST_SLOT_COUNT = 64 };

static uint64_t mix(uint64_t hash, uint64_t word) {
    hash = (hash ^ word) * UINT64_C(0x9E3779B97F4A7C15);
    return hash ^ hash >> 32;
}

uint32_t hash_bytes(const void *bytes, size_t size) {
    const uint8_t *at = bytes;
    uint64_t hash = size;
    for (; size >= 8; at += 8, size -= 8) {
        uint64_t word;
        memcpy(&word, at, sizeof word);
        hash = mix(hash, word);
    }
    // Pieces that may overlap cover the rest without a loop.
    uint32_t head = 0, end = 0;
    if (size >= 4) {
        memcpy(&head, at, sizeof head);
        memcpy(&end, at + size - sizeof end, sizeof end);
    } else if (size) {
        head = (uint32_t)at[0] << 16 | (uint32_t)at[size / 2] << 8 | at[size - 1];
    }
    const uint64_t tail = (uint64_t)head << 32 | end;
    return (uint32_t)mix(mix(hash, tail), 0);
}

// A slot's low bits are its entry's number plus one, and the rest are those of the hash: so a search looks only at
// entries that are likely to match.
static uint32_t slot_for(const Interner *interner, uint32_t id, uint32_t hash) {
    return (hash & ~(interner->slot_count - 1)) | (id + 1);
}

static uint32_t id_in_slot(const Interner *interner, uint32_t slot) { return (slot & (interner->slot_count - 1)) - 1; }

// The slot that holds the string, or the empty one where it belongs.
static uint32_t *find_slot(const Interner *interner, const void *bytes, size_t size, uint32_t hash) {
    for (uint32_t index = hash;; index++) {
        uint32_t *slot = &interner->slots[index & (interner->slot_count - 1)];
        if (!*slot) return slot;
        if ((*slot ^ hash) >= interner->slot_count) continue;
        const Interned *entry = interned(interner, id_in_slot(interner, *slot));
        if (entry->size == size && (!size || !memcmp(entry->bytes, bytes, size))) return slot;
    }
}

static void grow_slots(Interner *interner, Arena *arena) {
    const uint32_t count = interner->slot_count ? interner->slot_count * 4 : FIRST_SLOT_COUNT;
    uint32_t *slots = interner->slots = ARENA_ZEROED(arena, uint32_t, count);
    interner->slot_count = count;
    for (uint32_t id = 0; id < interner->entries.count; id++) {
        uint32_t index = interned(interner, id)->hash;
        while (slots[index & (count - 1)]) index++;
        slots[index & (count - 1)] = slot_for(interner, id, interned(interner, id)->hash);
    }
}

uint32_t intern(Interner *interner, Arena *arena, const void *bytes, size_t size) {
    if (interner->is_borrowed) {
        const uint32_t known = interner_find(interner, bytes, size);
        if (known != NOT_INTERNED) return known;
        interner->slots = arena_copy(arena, interner->slots, interner->slot_count * sizeof *interner->slots);
        interner->is_borrowed = false;
    }
    if (interner->entries.count >= interner->slot_count / 2) grow_slots(interner, arena);
    const uint32_t hash = hash_bytes(bytes, size);
    uint32_t *slot = find_slot(interner, bytes, size, hash);
    if (!*slot) {
        ARRAY_PUSH(arena, interner->entries, (Interned){arena_copy(arena, bytes, size), (uint32_t)size, hash});
        *slot = slot_for(interner, interner->entries.count - 1, hash);
    }
    return id_in_slot(interner, *slot);
}

uint32_t interner_find(const Interner *interner, const void *bytes, size_t size) {
    return interner->slot_count ? id_in_slot(interner, *find_slot(interner, bytes, size, hash_bytes(bytes, size)))
                                : NOT_INTERNED;
}
