// Chained hashing.
#include "llvm/graph/table.h"

#include "base/bits.h"
#include "base/interner.h"
#include "llvm/graph/reports.h"

#include <stdlib.h>

enum { FIRST_BUCKETS = 16 };

static uint32_t hash_key(Key key) {
    return (key.head_size ? hash_bytes(key.head, key.head_size) * 31 : 0) + hash_bytes(key.body, key.body_size);
}

void *entry_create(Key key, size_t size) {
    const size_t key_size = key.head_size + key.body_size, padded = (size_t)align_up(size, sizeof(uint64_t));
    if (key_size > INT32_MAX) fatal_error("a constant or a name of %zu bytes is past the limit of 2 GiB", key_size);
    Entry *entry = heap_allocate(sizeof *entry + padded + key_size + 1);
    *entry = (Entry){NULL, (char *)(entry + 1) + padded, (uint32_t)key_size, hash_key(key)};
    if (key.head_size) memcpy(entry->key, key.head, key.head_size);
    if (key.body_size) memcpy(entry->key + key.head_size, key.body, key.body_size);
    return entry + 1;
}

void entry_free(void *object) {
    if (object) free((Entry *)object - 1);
}

static Entry **bucket_of(const Table *table, uint32_t hash) { return &table->buckets[hash & (table->capacity - 1)]; }

void *table_find(const Table *table, Key key) {
    if (!table->count) return NULL;
    const uint32_t hash = hash_key(key);
    for (Entry *entry = *bucket_of(table, hash); entry; entry = entry->next) {
        if (entry->hash != hash || entry->key_size != key.head_size + key.body_size) continue;
        if (key.head_size && memcmp(entry->key, key.head, key.head_size) != 0) continue;
        if (!key.body_size || !memcmp(entry->key + key.head_size, key.body, key.body_size)) return entry + 1;
    }
    return NULL;
}

static void link_entry(const Table *table, Entry *entry) {
    Entry **bucket = bucket_of(table, entry->hash);
    entry->next = *bucket;
    *bucket = entry;
}

static void grow(Table *table) {
    const Table old = *table;
    table->capacity = old.capacity ? old.capacity * 4 : FIRST_BUCKETS;
    table->buckets = heap_allocate(table->capacity * sizeof(Entry *));
    for (uint32_t i = 0; i < old.capacity; i++) {
        for (Entry *entry = old.buckets[i], *next; entry; entry = next) {
            next = entry->next;
            link_entry(table, entry);
        }
    }
    free(old.buckets);
}

void table_insert(Table *table, void *object) {
    if (table->count == table->capacity) grow(table);
    link_entry(table, (Entry *)object - 1);
    table->count++;
}

void table_remove(Table *table, const void *object) {
    const Entry *entry = entry_of(object);
    Entry **link = bucket_of(table, entry->hash);
    while (*link != entry) link = &(*link)->next;
    *link = entry->next;
    table->count--;
}

void *table_intern(Table *table, Key key, size_t size) {
    void *object = table_find(table, key);
    if (!object) table_insert(table, object = entry_create(key, size));
    return object;
}

void table_free(Table *table, void (*release)(void *object)) {
    for (uint32_t i = 0; i < table->capacity; i++) {
        for (Entry *entry = table->buckets[i], *next; entry; entry = next) {
            next = entry->next;
            if (release) release(entry + 1);
            free(entry);
        }
    }
    free(table->buckets);
    *table = (Table){0};
}
