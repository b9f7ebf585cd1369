// Hash tables of objects on the heap, each of which carries a copy of its key. Unlike an Interner's, they can be
// removed one by one, which lets a context that lives all day give memory back.
#pragma once

#include <stddef.h>
#include <stdint.h>

// Bytes in two pieces, so that a header need not be copied in front of an array. The head is whole words.
typedef struct {
    const void *head, *body;
    size_t head_size, body_size;
} Key;

// Lies in front of its object.
typedef struct Entry {
    struct Entry *next;
    char *key; // aligned for a word, and followed by a zero byte
    uint32_t key_size, hash;
} Entry;

// Zero-initialise.
typedef struct {
    Entry **buckets;
    uint32_t capacity, count;
} Table;

static inline Key key_of_text(const char *chars, size_t length) { return (Key){NULL, chars, 0, length}; }
static inline const Entry *entry_of(const void *object) { return (const Entry *)object - 1; }

// A zeroed object of `size` bytes that is in no table yet.
void *entry_create(Key key, size_t size);
void entry_free(void *object);

void *table_find(const Table *table, Key key);
void table_insert(Table *table, void *object);
void table_remove(Table *table, const void *object);

// Finds the object, or adds a zeroed one.
void *table_intern(Table *table, Key key, size_t size);

// Frees the objects too, each after `release` has seen it, unless that is null.
void table_free(Table *table, void (*release)(void *object));
