// Reads a shuffle as a user writes it, and writes it as LLVM IR.
#include "shuffle/explain.h"

#include <ctype.h>
#include <stdlib.h>

enum { LONGEST_QUOTE = 40 };

static Type read_type(const char *name, Errors *errors) {
    char *end = NULL;
    const unsigned long lanes = name[0] == 'v' && isdigit((unsigned char)name[1]) ? strtoul(name + 1, &end, 10) : 0;
    static const struct {
        const char *name;
        Type type;
    } kinds[] = {{"i8", TYPE_I8},   {"i16", TYPE_I16}, {"i32", TYPE_I32},
                 {"i64", TYPE_I64}, {"f32", TYPE_F32}, {"f64", TYPE_F64}};
    for (uint32_t i = 0; i < COUNT_OF(kinds) && lanes; i++) {
        if (strcmp(end, kinds[i].name) != 0) continue;
        if (lanes > 1 && lanes <= WIDE_SHUFFLE && is_power_of_two(lanes)) {
            const Type type = vector_type(kinds[i].type, (uint32_t)lanes);
            if (type_bytes(type) >= 8 && type_bytes(type) <= WIDE_SHUFFLE) return type;
        }
        fail(errors, ERROR_INVALID, NO_POSITION,
             "expected a vector of 64, 128, 256 or 512 bits with two lanes or more, but got '%.*s'", LONGEST_QUOTE,
             name);
    }
    fail(errors, ERROR_INVALID, NO_POSITION,
         "expected a type such as v8i32, with lanes of i8, i16, i32, i64, f32 or f64, but got '%.*s'", LONGEST_QUOTE,
         name);
}

static int32_t read_index(const char *item, size_t length, uint32_t lanes, Errors *errors) {
    for (; length && isspace((unsigned char)*item); length--) item++;
    while (length && isspace((unsigned char)item[length - 1])) length--;
    if (length == 1 && (*item == 'z' || *item == 'u')) return *item == 'z' ? MASK_ZERO : MASK_UNDEF;
    const unsigned long index = strtoul(item, NULL, 10);
    if (length && strspn(item, "0123456789") == length && index < 2UL * lanes) return (int32_t)index;
    fail(errors, ERROR_INVALID, NO_POSITION,
         "expected an index from 0 to %u, z for zero or u for undefined, but got '%.*s'", 2 * lanes - 1,
         (int)(length < LONGEST_QUOTE ? length : LONGEST_QUOTE), item);
}

WrittenShuffle read_shuffle(const char *type, const char *mask, Errors *errors) {
    WrittenShuffle shuffle = {read_type(type, errors), {0}};
    const uint32_t lanes = lane_count(shuffle.type);
    size_t count = *mask != '\0';
    for (const char *c = mask; *c; c++) count += *c == ',';
    if (count != lanes)
        fail(errors, ERROR_INVALID, NO_POSITION, "expected %u indices for %s, separated by commas, but got %zu", lanes,
             type, count);
    for (uint32_t i = 0; i < lanes; i++) {
        const size_t length = strcspn(mask, ",");
        shuffle.mask[i] = read_index(mask, length, lanes, errors);
        mask += length + 1;
    }
    return shuffle;
}

void write_shuffle_ir(Text *text, const WrittenShuffle *shuffle) {
    const uint32_t lanes = lane_count(shuffle->type), bits = lane_bits(shuffle->type);
    Text type = {text->arena, {0}};
    if (is_float(shuffle->type))
        text_format(&type, "<%u x %s>", lanes, bits == 32 ? "float" : "double");
    else
        text_format(&type, "<%u x i%u>", lanes, bits);
    const char *t = type.chars.items;
    bool has_zero = false;
    text_format(text, "define %s @shuffle(%s %%a, %s %%b) nounwind {\n", t, t, t);
    text_format(text, "  %%moved = shufflevector %s %%a, %s %%b, <%u x i32> <", t, t, lanes);
    for (uint32_t i = 0; i < lanes; i++) {
        has_zero |= shuffle->mask[i] == MASK_ZERO;
        text_add(text, i ? ", i32 " : "i32 ");
        if (shuffle->mask[i] < 0)
            text_add(text, "poison");
        else
            text_format(text, "%d", shuffle->mask[i]);
    }
    if (has_zero) {
        text_format(text, ">\n  %%zeroed = shufflevector %s %%moved, %s zeroinitializer, <%u x i32> <", t, t, lanes);
        for (uint32_t i = 0; i < lanes; i++)
            text_format(text, "%si32 %u", i ? ", " : "", shuffle->mask[i] == MASK_ZERO ? lanes : i);
    }
    text_format(text, ">\n  ret %s %%%s\n}\n", t, has_zero ? "zeroed" : "moved");
}
