// Hands out blocks of a range of addresses. It touches only its own tree, never the range.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
    uint8_t *start;
    size_t size;
    uint32_t least_order, order; // a block of order n has 2^n bytes; the second covers `size`
    uint8_t *tree;               // zone_tree_size bytes, zero at first
} Zone;

// The caller sets `start` and `tree`.
Zone zone_of_size(size_t size, uint32_t least_order);
size_t zone_tree_size(const Zone *zone);

// The order of the block that holds this many bytes.
uint32_t zone_order(const Zone *zone, size_t size);

// Finds the lowest free block for this many bytes; its offset is a multiple of its length.
bool zone_find(const Zone *zone, size_t size, size_t *offset);
void zone_take(Zone *zone, size_t offset, size_t size);

// Returns the order of the largest free block that now holds this one.
uint32_t zone_give_back(Zone *zone, size_t offset, size_t size);
