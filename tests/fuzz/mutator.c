// Mutations that mostly leave IR valid, so that the fuzzer gets past the reader: words and lines are exchanged for
// their like, and operands are passed through new instructions.
#include <ctype.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t capacity, unsigned seed);
size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t capacity);

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

// Words of one group can stand in for each other.
static const char *const groups[] = {
    " i1 i2 i7 i8 i16 i24 i32 i33 i64 i65 i128 i200 i1024 ptr float double ",
    " 0 1 2 3 4 5 7 8 12 15 16 17 31 32 33 63 64 65 127 255 256 4096 32768 2147483648 -1 -2 -128 undef poison ",
    " add sub mul sdiv udiv srem urem and or xor shl lshr ashr ",
    " fadd fsub fmul fdiv frem ",
    " eq ne slt sle sgt sge ult ule ugt uge oeq olt one ord uno une ",
    " zext sext trunc bitcast sitofp uitofp fptosi fptoui fpext fptrunc ",
    " nsw nuw exact disjoint nneg fast nnan contract ",
    " monotonic acquire release acq_rel seq_cst ",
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

// In these, T is the operand's type, V the operand, R the result, and A and B are temporaries. C is a constant of T
// and X is that or V. I and F are integers and floats, P is i1, and all have T's lanes. E is T's lane. N counts lanes,
// and M is a mask of so many. W counts others, and K is a mask for them. L is a lane number. A brace holds a choice.
static const char *const integer_steps[] = {
    "R = {add,sub,mul,and,or,xor,shl,lshr,ashr,sdiv,udiv,srem,urem} T V, X",
    "R = {sub,shl,lshr,ashr,udiv,srem} T C, V",
    "A = icmp {eq,ne,slt,sgt,ult,uge} T V, X\nR = select P A, T X, T V",
    "A = icmp {eq,slt,ugt} T V, X\nR = {sext,zext} P A to T",
    "A = {zext,sext} T V to I\nB = {add,mul,lshr,ashr,sub} I A, A\nR = trunc I B to T",
    "A = trunc T V to I\nR = {zext,sext} I A to T",
    "A = {sitofp,uitofp} T V to F\nR = {fptosi,fptoui} F A to T",
    "R = call T @llvm.{smin,umax,sadd.sat,usub.sat,ssub.sat,sshl.sat}(T V, T X)",
    "R = call T @llvm.{ctpop,bitreverse,bswap}(T V)",
    "R = call T @llvm.{abs,ctlz,cttz}(T V, i1 false)",
    "R = call T @llvm.{fshl,fshr}(T V, T X, T X)",
};
static const char *const float_steps[] = {
    "R = {fadd,fsub,fmul,fdiv,frem} {,fast} T V, X",
    "A = fcmp {oeq,olt,uge,one,uno} T V, X\nR = select P A, T X, T V",
    "A = {fptosi,fptoui} T V to I\nR = {sitofp,uitofp} I A to T",
    "R = call T @llvm.{fabs,sqrt,floor,round,rint,sin}(T V)",
    "R = call T @llvm.{minnum,maximum,copysign}(T V, T X)",
    "R = call T @llvm.{fma,fmuladd}(T V, T X, T X)",
};
static const char *const vector_steps[] = {
    "R = shufflevector T V, T X, <N x i32> M",
    "A = shufflevector T V, T X, <W x i32> K\nR = shufflevector <W x E> A, <W x E> A, <N x i32> M",
    "A = extractelement T V, i32 L\nR = insertelement T X, E A, i32 L",
    "A = call E @llvm.vector.reduce.{add,xor,smax,umin,mul,fmax}(T V)\nR = insertelement T V, E A, i32 L",
};
static const char *const general_steps[] = {
    "R = freeze T V",
    "A = alloca T\nstore {,volatile} T V, ptr A, align {1,4,16}\nR = load T, ptr A",
    "A = load volatile ptr, ptr null\nR = {,tail} call T A(T V, i32 1, T X)",
    "A = load volatile i1, ptr null\nR = select i1 A, T V, T X",
};

enum { MOST_LANES = 4096 };

// A typed operand in the text.
typedef struct {
    char type[32], lane[16], name[32];
    unsigned lanes; // 0 for a scalar
    Piece place;    // of the name
} Operand;

static bool find_operand(Sample *sample, Operand *operand) {
    const size_t from = pick(sample, sample->size);
    const char *sigil = memchr(sample->chars + from, '%', sample->size - from);
    if (!sigil || sigil - sample->chars < 2) return false;
    const size_t at = (size_t)(sigil - sample->chars);
    size_t start = piece_around(sample->chars, sample->size, at - 2, is_in_word).start;
    if (sample->chars[at - 2] == '>')
        while (start && sample->chars[start] != '<') start--;
    *operand = (Operand){.place = piece_around(sample->chars, sample->size, at, is_in_word)};
    if (at - start >= sizeof operand->type || operand->place.length >= sizeof operand->name) return false;
    memcpy(operand->type, sample->chars + start, at - 1 - start);
    memcpy(operand->name, sigil, operand->place.length - (at - operand->place.start));
    char *rest = operand->type;
    if (*rest == '<') operand->lanes = (unsigned)strtoul(rest + 1, &rest, 10);
    if (operand->lanes > MOST_LANES) return false;
    rest += strspn(rest, " x");
    (void)snprintf(operand->lane, sizeof operand->lane, "%.*s", (int)strcspn(rest, ">"), rest);
    return (rest[0] == 'i' && isdigit((unsigned char)rest[1])) || !strcmp(operand->lane, "float") ||
           !strcmp(operand->lane, "double") || !strcmp(operand->lane, "ptr");
}

// Writes one of a list that ends with a brace or the string, and returns that end.
static const char *write_choice(Sample *sample, FILE *out, const char *list) {
    const size_t length = strcspn(list, "}");
    size_t start = pick(sample, length);
    while (start && list[start - 1] != ',') start--;
    (void)fprintf(out, "%.*s", (int)strcspn(list + start, ",}"), list + start);
    return list + length;
}

static void write_constant(Sample *sample, FILE *out, const Operand *operand) {
    const char *values = "0,1,2,3,7,8,15,16,31,32,127,255,65535,-1,-2,-128,2147483648,undef";
    if (operand->lane[0] != 'i') values = operand->lane[0] == 'p' ? "null" : "0.0,-0.0,1.0,2.0,-0.5,undef";
    const bool is_uniform = operand->lanes > 32 || pick(sample, 2);
    for (unsigned i = 0; i < (is_uniform || !operand->lanes ? 1 : operand->lanes); i++) {
        if (operand->lanes) (void)fprintf(out, "%s%s ", is_uniform ? "splat (" : i ? ", " : "<", operand->lane);
        (void)write_choice(sample, out, values);
    }
    if (operand->lanes) (void)fputc(is_uniform ? ')' : '>', out);
}

// Strided, with a few lanes astray.
static void write_mask(Sample *sample, FILE *out, unsigned lanes, unsigned sources) {
    const size_t first = pick(sample, sources), stride = pick(sample, 4), one_astray_in = 1 + pick(sample, 20);
    for (size_t i = 0; i < lanes && i < 256; i++)
        (void)fprintf(out, "%si32 %zu", i ? ", " : "<",
                      pick(sample, one_astray_in) ? (first + i * stride) % sources : pick(sample, sources));
    (void)fputc('>', out);
}

static void write_shaped(FILE *out, const Operand *operand, const char *lane) {
    if (operand->lanes)
        (void)fprintf(out, "<%u x %s>", operand->lanes, lane);
    else
        (void)fputs(lane, out);
}

static void write_step(Sample *sample, FILE *out, const char *step, const Operand *operand, size_t id) {
    static const char *const integers[] = {"i1", "i8", "i16", "i16", "i24", "i32", "i32", "i64", "i64", "i128"};
    const char *integer = integers[pick(sample, COUNT_OF(integers))], *real = pick(sample, 2) ? "float" : "double";
    const unsigned lanes = operand->lanes, other_lanes = lanes + (unsigned)pick(sample, lanes + 1);
    for (; *step; step++) {
        switch (*step == 'X' ? "VC"[pick(sample, 2)] : *step) {
        case '{': step = write_choice(sample, out, step + 1); break;
        case 'T': (void)fputs(operand->type, out); break;
        case 'E': (void)fputs(operand->lane, out); break;
        case 'V': (void)fputs(operand->name, out); break;
        case 'C': write_constant(sample, out, operand); break;
        case 'I': write_shaped(out, operand, integer); break;
        case 'F': write_shaped(out, operand, real); break;
        case 'P': write_shaped(out, operand, "i1"); break;
        case 'N': (void)fprintf(out, "%u", lanes); break;
        case 'W': (void)fprintf(out, "%u", other_lanes); break;
        case 'L': (void)fprintf(out, "%zu", pick(sample, lanes)); break;
        case 'M': write_mask(sample, out, lanes, 2 * lanes); break;
        case 'K': write_mask(sample, out, other_lanes, 2 * lanes); break;
        case 'A':
        case 'B':
        case 'R': (void)fprintf(out, "%%%c%zu", *step, id); break;
        default: (void)fputc(*step, out);
        }
    }
    (void)fputc('\n', out);
}

#define PICK_FROM(sample, array) (array)[pick(sample, COUNT_OF(array))]

// Returns false if it finds no operand before whose line an instruction may stand.
static bool add_step(Sample *sample) {
    Operand operand;
    if (!find_operand(sample, &operand)) return false;
    const Piece line = piece_around(sample->chars, sample->size, operand.place.start, is_in_line);
    if (sample->chars[line.start] == 'd') return false;
    const char *step = PICK_FROM(sample, general_steps);
    if (operand.lanes && !pick(sample, 3))
        step = PICK_FROM(sample, vector_steps);
    else if (operand.lane[0] != 'p' && pick(sample, 6))
        step = operand.lane[0] == 'i' ? PICK_FROM(sample, integer_steps) : PICK_FROM(sample, float_steps);
    const size_t id = pick(sample, 1000);
    char text[4096] = "", result[8];
    FILE *out = fmemopen(text, sizeof text - 1, "w");
    if (!out) abort();
    write_step(sample, out, step, &operand, id);
    (void)fclose(out);
    replace(sample, operand.place, result, (size_t)snprintf(result, sizeof result, "%%R%zu", id));
    replace(sample, (Piece){line.start, 0}, text, strlen(text));
    return true;
}

// Blocks of bitcode state their lengths, so nothing is moved. Zeros may follow it.
static size_t flip_bits(Sample *sample) {
    enum { MAGIC_BYTES = 4, WORD_BYTES = 4 };
    while (sample->size > WORD_BYTES && !sample->chars[sample->size - 1]) sample->size--;
    const size_t bit = 8 * MAGIC_BYTES + pick(sample, 8 * sample->size);
    for (size_t flips = 1 + pick(sample, 3), at = bit; flips && at < 8 * sample->size;
         flips--, at += 1 + pick(sample, 6))
        sample->chars[at / 8] = (char)(sample->chars[at / 8] ^ 1 << at % 8);
    for (size_t zeros = WORD_BYTES + pick(sample, 64); zeros; zeros--) replace(sample, (Piece){sample->size, 0}, "", 1);
    return sample->size;
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t capacity, unsigned seed) {
    Sample sample = {(char *)data, size, capacity, seed};
    const size_t kind = pick(&sample, 16);
    if (!size || size > capacity || kind == 0) return LLVMFuzzerMutate(data, size, capacity);
    if (size > 2 && !memcmp(data, "BC", 2)) return flip_bits(&sample);
    if (kind <= 2) copy_piece(&sample, kind == 1 ? is_in_line : is_in_word);
    for (int tries = 0; kind > 2 && tries < 20; tries++)
        if (kind <= 8 ? swap_word(&sample, kind > 4) : add_step(&sample)) break;
    // The size chooses the target and the options.
    while (sample.size && sample.chars[sample.size - 1] == ' ') sample.size--;
    for (size_t spaces = pick(&sample, 64); spaces; spaces--) replace(&sample, (Piece){sample.size, 0}, " ", 1);
    return sample.size;
}
