// Reads `target datalayout`. As in llc, the target's own layout holds, so one that contradicts it is refused: the
// optimizer has computed offsets by it. Only a module for another architecture brings alignments of its own.
#include "lowering/demands.h"

#include <limits.h>

// An item such as `i64:32:64`, `p0:32:32`, `A5` or `Fn32`.
typedef struct {
    char letter;
    unsigned long numbers[3]; // directly after the letter, and after each colon; 0 if absent
    Span text;
} LayoutItem;

static LayoutItem read_item(const char *at) {
    LayoutItem item = {.letter = *at};
    const char *next = at + (*at != '-');
    for (unsigned long *number = item.numbers; number < item.numbers + COUNT_OF(item.numbers); number++) {
        for (; *next >= '0' && *next <= '9'; next++)
            *number = *number < ULONG_MAX / 10 ? *number * 10 + (unsigned long)(*next - '0') : ULONG_MAX;
        if (*next != ':') break;
        next++;
    }
    while (*next && *next != '-') next++;
    item.text = (Span){at, (uint32_t)(next - at)};
    return item;
}

// The other items give preferred alignments, native widths, the spelling of names, or types that have no values here.
static bool contradicts_target(const DataLayout *layout, LayoutItem item) {
    const unsigned long bits = item.numbers[0], alignment = item.numbers[1];
    switch (item.letter) {
    case 'i':
    case 'f': return (bits == 8 || bits == 16 || bits == 32 || bits == 64) && alignment != bits;
    case 'v': return bits == 128 && alignment != (layout->largest_vector_alignment == 8 ? 64 : 128);
    case 'p': return bits == 0 && item.numbers[2] && item.numbers[2] != item.numbers[1];
    case 'a': return alignment > 8;
    case 'A':
    case 'G':
    case 'P': return bits != 0;
    // On big-endian POWER, functions that are not called through descriptors: ELFv2.
    case 'F': return layout->big_endian && span_is(item.text, "Fn32");
    default: return false;
    }
}

// Returns whether the item is one of those in which 32-bit architectures differ.
static bool take_foreign_alignment(DataLayout *layout, LayoutItem item) {
    const unsigned long bits = item.numbers[0], alignment = item.numbers[1];
    if (item.letter == 'i' && bits == 64 && (alignment == 32 || alignment == 64))
        layout->packs_i64 = alignment == 32;
    else if (item.letter == 'f' && bits == 64 && alignment == 32)
        layout->packs_double = true;
    else if (item.letter == 'v' && bits == 128 && alignment == 64)
        layout->largest_vector_alignment = 8;
    else
        return false;
    return true;
}

void apply_data_layout(Module *module, const char *text, bool is_foreign, Position position) {
    Errors *errors = module->arena->errors;
    DataLayout *layout = &module->layout;
    bool is_big_endian = false;
    unsigned long pointer_bits = 64;
    Span contradiction = {NULL, 0};
    if (is_foreign) { // LLVM's defaults
        layout->packs_i64 = layout->pointer == TYPE_I32;
        layout->largest_vector_alignment = 0;
    }
    for (const char *at = text; *at; at += *at == '-') {
        const LayoutItem item = read_item(at);
        if (item.letter == 'e' || item.letter == 'E') is_big_endian = item.letter == 'E';
        if (item.letter == 'p' && item.numbers[0] == 0) pointer_bits = item.numbers[1];
        if (!(is_foreign && take_foreign_alignment(layout, item)) && contradicts_target(layout, item))
            contradiction = item.text;
        at += item.text.length;
    }
    if (is_big_endian != layout->big_endian)
        fail(errors, ERROR_INVALID, position, "the module's data layout is %s-endian, but the target is %s-endian",
             is_big_endian ? "big" : "little", is_big_endian ? "little" : "big");
    if (pointer_bits != lane_bits(layout->pointer))
        fail(errors, ERROR_INVALID, position,
             "the module's data layout has %lu-bit pointers, but the target's are %u-bit", pointer_bits,
             lane_bits(layout->pointer));
    if (contradiction.chars)
        fail(errors, ERROR_UNSUPPORTED, position,
             "the '%.*s' of the module's data layout is not supported on this target", (int)contradiction.length,
             contradiction.chars);
}
