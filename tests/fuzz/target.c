// The entry points for libFuzzer. Any text may be refused, but none may crash riffle or make it blame itself.
// Besides libFuzzer's own mutations there are some on words and lines, which often leave the IR valid.
#include <riffle/riffle.h>

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t capacity, unsigned seed);
size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t capacity);

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

// A valid module can ask for a huge object, which would only test the fuzzer's memory limit.
static bool may_be_huge(const uint8_t *data, size_t size) {
    enum { MOST_DIGITS = 6 };
    for (size_t i = 0, digits = 0; i < size; i++) {
        if (digits > MOST_DIGITS && data[i] == ' ' && i + 1 < size && data[i + 1] == 'x') return true;
        digits = isdigit(data[i]) ? digits + 1 : 0;
    }
    return false;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static const char *const targets[][2] = {{"x86_64-linux-gnu", "x86-64"},          {"x86_64-linux-gnu", "x86-64-v2"},
                                             {"x86_64-linux-gnu", "x86-64-v3"},       {"aarch64-linux-gnu", "generic"},
                                             {"armv7-linux-gnueabihf", "cortex-a15"}, {"powerpc64le-linux-gnu", "pwr8"},
                                             {"powerpc64le-linux-gnu", "pwr9"},       {"powerpc64-linux-gnu", "pwr9"}};
    const char *const *target = targets[size % COUNT_OF(targets)];
    const size_t variant = size / COUNT_OF(targets) % 8;
    riffle_context *context = riffle_context_create();
    if (!context || !riffle_set_triple(context, target[0]) || !riffle_set_cpu(context, target[1])) abort();
    riffle_set_verify(context, true);
    riffle_set_optimization(context, variant == 0 ? 0 : 2);
    riffle_module *module = riffle_module_parse(context, (const char *)data, size);
    size_t emitted = 0;
    const bool failed =
        !module || (!may_be_huge(data, size) &&
                    !riffle_module_emit(module, variant == 1 ? RIFFLE_ASSEMBLY : RIFFLE_OBJECT, &emitted));
    if (failed && riffle_last_error(context)->kind == RIFFLE_INTERNAL) {
        (void)fprintf(stderr, "-mtriple=%s -mcpu=%s -O%d: %s\n", target[0], target[1], variant == 0 ? 0 : 2,
                      riffle_last_error(context)->message);
        abort();
    }
    riffle_module_free(module);
    riffle_context_free(context);
    return 0;
}

// Words of one group can stand in for each other.
static const char *const groups[] = {
    " i1 i2 i7 i8 i16 i24 i32 i33 i64 i65 i128 i200 ptr float double ",
    " 0 1 2 3 4 5 7 8 12 15 16 17 31 32 33 63 64 65 127 255 256 32768 2147483648 -1 -2 -128 undef poison ",
    " add sub mul sdiv udiv srem urem and or xor shl lshr ashr ",
    " fadd fsub fmul fdiv frem ",
    " eq ne slt sle sgt sge ult ule ugt uge oeq olt one ord uno une ",
    " zext sext trunc bitcast sitofp uitofp fptosi fptoui fpext fptrunc ",
    " internal private weak hidden dso_local thread_local signext zeroext noundef volatile tail musttail ",
};

typedef struct {
    char *chars;
    size_t size, capacity;
    unsigned seed;
} Sample;

typedef struct {
    size_t start, length;
} Piece;

static size_t pick(Sample *sample, size_t count) { return (size_t)rand_r(&sample->seed) % count; }
static bool is_in_word(char c) { return isalnum((unsigned char)c) || (c && strchr("%@_.-", c)); }
static bool is_in_line(char c) { return c != '\n'; }

static Piece piece_around(const char *chars, size_t size, size_t at, bool (*belongs)(char)) {
    size_t start = at, end = at;
    while (start && belongs(chars[start - 1])) start--;
    while (end < size && belongs(chars[end])) end++;
    return (Piece){start, end - start};
}

static void replace(Sample *sample, Piece piece, const char *chars, size_t length) {
    if (sample->size - piece.length + length > sample->capacity) return;
    char *place = sample->chars + piece.start;
    memmove(place + length, place + piece.length, sample->size - piece.start - piece.length);
    memcpy(place, chars, length);
    sample->size += length - piece.length;
}

// Puts a copy of one word or line in the place of another, or before it.
static void copy_piece(Sample *sample, bool (*belongs)(char)) {
    char copy[256];
    Piece to = piece_around(sample->chars, sample->size, pick(sample, sample->size), belongs), from = to;
    for (int tries = 0; tries < 20; tries++) {
        from = piece_around(sample->chars, sample->size, pick(sample, sample->size), belongs);
        if (from.length && to.length && sample->chars[from.start] == sample->chars[to.start]) break;
    }
    if (from.length > sizeof copy) return;
    memcpy(copy, sample->chars + from.start, from.length);
    if (belongs == is_in_line && pick(sample, 2)) to.length = 0;
    replace(sample, to, copy, from.length);
}

// Returns false if the word that it picks is in no group.
static bool swap_word(Sample *sample, bool everywhere) {
    const Piece word = piece_around(sample->chars, sample->size, pick(sample, sample->size), is_in_word);
    char spaced[32];
    if (!word.length || word.length + 3 > sizeof spaced) return false;
    (void)snprintf(spaced, sizeof spaced, " %.*s ", (int)word.length, sample->chars + word.start);
    for (size_t i = 0; i < COUNT_OF(groups); i++) {
        if (!strstr(groups[i], spaced)) continue;
        const Piece other =
            piece_around(groups[i], strlen(groups[i]), 1 + pick(sample, strlen(groups[i]) - 1), is_in_word);
        for (size_t at = everywhere ? 0 : word.start; at < sample->size;) {
            const Piece next = piece_around(sample->chars, sample->size, at, is_in_word);
            const bool matches =
                next.length == word.length && !memcmp(sample->chars + next.start, spaced + 1, word.length);
            if (matches) replace(sample, next, groups[i] + other.start, other.length);
            if (!everywhere) break;
            at += (matches && other.length > next.length ? other.length : next.length) + 1;
        }
        return true;
    }
    return false;
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t capacity, unsigned seed) {
    Sample sample = {(char *)data, size, capacity, seed};
    const size_t kind = pick(&sample, 8);
    if (!size || size > capacity || kind == 0) return LLVMFuzzerMutate(data, size, capacity);
    if (kind <= 2) copy_piece(&sample, kind == 1 ? is_in_line : is_in_word);
    for (int tries = 0; kind > 2 && tries < 20 && !swap_word(&sample, kind > 4);) tries++;
    // The size chooses the target.
    while (sample.size && sample.chars[sample.size - 1] == ' ') sample.size--;
    replace(&sample, (Piece){sample.size, 0}, "        ", pick(&sample, 8));
    return sample.size;
}
