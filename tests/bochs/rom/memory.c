// The program's address space. The page tables are its only record, and a page gets its memory when it is first used.
#include "rom.h"

#include <errno.h>
#include <sys/mman.h>

enum { PRESENT = 1, WRITABLE = 2, ACCESSIBLE = 4, MAPPED = 1 << 9, TABLE_ENTRIES = 512 };
#define NOT_EXECUTABLE (1ULL << 63)
#define PAGE_ADDRESS 0x000FFFFFFFFFF000ULL
#define MAPPINGS_START 0x7F0000000000ULL
#define ADDRESS_SPACE_BYTES (1ULL << 47)

static uint64_t unused_pages, freed_pages; // where those begin that were never used; a list through their first words
static uint64_t next_mapping, heap_end;

// Bochs takes as long over a byte as over a word.
void *memcpy(void *to, const void *from, size_t bytes) {
    void *next = to;
    size_t words = bytes / 8;
    __asm__ volatile("rep movsq; mov %3, %%rcx; rep movsb"
                     : "+&D"(next), "+&S"(from), "+&c"(words)
                     : "r"(bytes % 8)
                     : "memory");
    return to;
}

void *memset(void *to, int byte, size_t bytes) {
    void *next = to;
    size_t words = bytes / 8;
    __asm__ volatile("rep stosq; mov %3, %%rcx; rep stosb"
                     : "+&D"(next), "+&c"(words)
                     : "a"((uint8_t)byte * 0x0101010101010101ULL), "r"(bytes % 8)
                     : "memory");
    return to;
}

static uint64_t zeroed_page(void) {
    if (freed_pages) {
        const uint64_t page = freed_pages;
        freed_pages = *(uint64_t *)physical(page);
        memset(physical(page), 0, PAGE_BYTES);
        return page;
    }
    if (unused_pages >= image()->memory_bytes) {
        static const char complaint[] = "on-bochs: out of memory; set BOCHS_MEGABYTES\n";
        tell_launcher(MESSAGE_KILLED, SIGKILL, complaint, sizeof complaint - 1);
    }
    unused_pages += PAGE_BYTES;
    return unused_pages - PAGE_BYTES;
}

static uint64_t *entry_of(uint64_t address) {
    uint64_t *table = physical(TOP_TABLE);
    for (int shift = 39; shift > 12; shift -= 9) {
        uint64_t *entry = &table[(address >> shift) % TABLE_ENTRIES];
        if (!*entry) *entry = zeroed_page() | PRESENT | WRITABLE | ACCESSIBLE;
        table = physical(*entry & PAGE_ADDRESS);
    }
    return &table[address / PAGE_BYTES % TABLE_ENTRIES];
}

static void forget_translations(void) { __asm__ volatile("mov %0, %%cr3" : : "r"((uint64_t)TOP_TABLE) : "memory"); }

static uint64_t page_entry(uint64_t page, uint64_t protection) {
    if (protection == PROT_NONE) return page | MAPPED;
    return page | MAPPED | ACCESSIBLE | (page ? PRESENT : 0) | (protection & PROT_WRITE ? WRITABLE : 0) |
           (protection & PROT_EXEC ? 0 : NOT_EXECUTABLE);
}

static bool is_range(uint64_t address, uint64_t bytes) {
    return address % PAGE_BYTES == 0 && address < ADDRESS_SPACE_BYTES && bytes <= ADDRESS_SPACE_BYTES - address;
}

// Frees a range's memory, and gives each of its pages this entry.
static void replace(uint64_t address, uint64_t bytes, uint64_t with) {
    uint64_t *entry = NULL;
    for (const uint64_t end = address + bytes; address < end; address += PAGE_BYTES, entry++) {
        if ((uint64_t)entry % PAGE_BYTES == 0) entry = entry_of(address);
        const uint64_t page = *entry & PAGE_ADDRESS;
        if (page) {
            *(uint64_t *)physical(page) = freed_pages;
            freed_pages = page;
        }
        *entry = with;
    }
    forget_translations();
}

void map_image(void) {
    *(uint64_t *)physical(TOP_TABLE) = 0;
    unused_pages = IMAGE_ADDRESS + image()->bytes;
    next_mapping = MAPPINGS_START;
    heap_end = image()->heap;
    for (const Region *region = image()->regions; region < image()->regions + image()->region_count; region++) {
        replace(region->address, region->bytes, page_entry(0, region->protection));
        for (uint64_t done = 0; done < region->filled_bytes; done += PAGE_BYTES)
            *entry_of(region->filled_at + done) = page_entry(IMAGE_ADDRESS + region->offset + done, region->protection);
    }
}

bool is_mapped(uint64_t address) { return address < ADDRESS_SPACE_BYTES && *entry_of(address) & MAPPED; }

bool supply_page(uint64_t address) {
    if (!is_mapped(address)) return false;
    uint64_t *entry = entry_of(address);
    if ((*entry & (ACCESSIBLE | PRESENT)) != ACCESSIBLE) return false;
    *entry |= zeroed_page() | PRESENT;
    return true;
}

int64_t map(uint64_t address, uint64_t bytes, uint64_t protection, uint64_t flags) {
    if (!(flags & MAP_ANONYMOUS)) return -ENODEV;
    if (!(flags & MAP_FIXED)) address = next_mapping;
    if (!bytes || !is_range(address, bytes)) return -EINVAL;
    if (!(flags & MAP_FIXED)) next_mapping += whole_pages(bytes);
    replace(address, bytes, page_entry(0, protection));
    return (int64_t)address;
}

int64_t unmap(uint64_t address, uint64_t bytes) {
    if (!is_range(address, bytes)) return -EINVAL;
    replace(address, bytes, 0);
    return 0;
}

int64_t protect(uint64_t address, uint64_t bytes, uint64_t protection) {
    if (!is_range(address, bytes)) return -EINVAL;
    const uint64_t end = address + bytes;
    for (; address < end && is_mapped(address); address += PAGE_BYTES) {
        uint64_t *entry = entry_of(address);
        *entry = page_entry(*entry & PAGE_ADDRESS, protection);
    }
    forget_translations();
    return address < end ? -ENOMEM : 0;
}

int64_t move_break(uint64_t address) {
    if (address < image()->heap || address >= MAPPINGS_START) return (int64_t)heap_end;
    const uint64_t old = whole_pages(heap_end), new = whole_pages(address);
    if (new > old)
        replace(old, new - old, page_entry(0, PROT_READ | PROT_WRITE));
    else
        replace(new, old - new, 0);
    heap_end = address;
    return (int64_t)heap_end;
}
