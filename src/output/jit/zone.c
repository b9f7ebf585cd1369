// A buddy allocator. Node 1 of the tree is the whole range, and nodes 2n and 2n + 1 are the halves of node n. Each says
// by how many orders its largest free block falls short of its own, or FULL. So a new tree is all zeros, of which only
// the pages that are used take memory, and each operation is one walk between the root and a block.
#include "output/jit/zone.h"

#include "base/bits.h"

enum { FULL = 64 };

Zone zone_of_size(size_t size, uint32_t least_order) {
    return (Zone){.size = size, .least_order = least_order, .order = max_u32(ceil_log2(size), least_order)};
}

size_t zone_tree_size(const Zone *zone) { return (size_t)2 << (zone->order - zone->least_order); }

uint32_t zone_order(const Zone *zone, size_t size) { return max_u32(ceil_log2(size), zone->least_order); }

bool zone_find(const Zone *zone, size_t size, size_t *offset) {
    const uint32_t wanted = zone_order(zone, size);
    if (wanted + zone->tree[1] > zone->order) return false;
    size_t node = 1;
    for (uint32_t order = zone->order; order > wanted; order--)
        node = 2 * node + (wanted + zone->tree[2 * node] >= order);
    *offset = (node - ((size_t)1 << (zone->order - wanted))) << wanted;
    return *offset + size <= zone->size;
}

// Returns the order of the largest block around this one that is wholly free.
static uint32_t mark(Zone *zone, size_t offset, size_t size, uint8_t shortfall) {
    uint32_t order = zone_order(zone, size);
    size_t node = ((size_t)1 << (zone->order - order)) + (offset >> order);
    zone->tree[node] = shortfall;
    while (node /= 2) {
        const uint8_t low = zone->tree[2 * node], high = zone->tree[2 * node + 1];
        zone->tree[node] = low || high ? (uint8_t)min_u32(min_u32(low, high) + 1, FULL) : 0;
        order += !zone->tree[node];
    }
    return order;
}

void zone_take(Zone *zone, size_t offset, size_t size) { (void)mark(zone, offset, size, FULL); }

uint32_t zone_give_back(Zone *zone, size_t offset, size_t size) { return mark(zone, offset, size, 0); }
