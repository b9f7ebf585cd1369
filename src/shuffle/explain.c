// Plans a written shuffle, one register of its result at a time, and lays the steps out as C or as a diagram.
#include "shuffle/explain.h"

#include "shuffle/planner.h"
#include "shuffle/spelling.h"

// A value that the explanation names.
typedef struct {
    Expression name;
    const char *formula; // null for an input
    ByteMask bytes;
    uint32_t width;
} Line;

typedef struct {
    Speller speller;
    const MoveSpelling *spelling;
    Type type;          // of one register of a, b or the result
    uint32_t registers; // in each of those
    uint32_t width;     // of the C type that holds one
    ARRAY(Line) lines;  // the registers of a and b, and then the steps
    Line results[2];
} Explanation;

// On a big-endian target, a register's first lane is its most significant.
static uint32_t place_of_lane(const Explanation *x, uint32_t lane, uint32_t size, uint32_t width) {
    return x->speller.target->layout.big_endian ? width - size - lane * size : lane * size;
}

static ByteMask register_mask(const Explanation *x, const WrittenShuffle *shuffle, uint32_t part) {
    const uint32_t lanes = lane_count(x->type), size = lane_bytes(x->type);
    ByteMask mask = mask_of_anything();
    for (uint32_t i = 0; i < lanes; i++) {
        const int32_t index = shuffle->mask[part * lanes + i];
        for (uint32_t j = 0; j < size && index != MASK_UNDEF; j++) {
            const uint32_t byte = place_of_lane(x, (uint32_t)index % lanes, size, x->width) + j;
            mask.bytes[place_of_lane(x, i, size, x->width) + j] =
                index == MASK_ZERO ? BYTE_ZERO : byte_label((uint32_t)index / lanes, byte);
        }
    }
    return mask;
}

// Both registers of a result may need the same step.
static Expression add_line(Explanation *x, Expression formula, const ByteMask *bytes, uint32_t width) {
    const uint32_t first = 2 * x->registers;
    for (uint32_t i = first; i < x->lines.count; i++)
        if (strcmp(x->lines.items[i].formula, formula.text) == 0) return x->lines.items[i].name;
    const Expression name = {spell(&x->speller, "t%u", x->lines.count - first), formula.type};
    ARRAY_PUSH(x->speller.arena, x->lines, (Line){name, formula.text, *bytes, width});
    return name;
}

static void explain_register(Explanation *x, const WrittenShuffle *shuffle, uint32_t part) {
    Speller *sp = &x->speller;
    const ByteMask mask = register_mask(x, shuffle, part);
    const Plan plan = plan_shuffle(sp->target, &(ShuffleRequest){mask, NO_COST_LIMIT, false}, sp->arena);
    const ByteMask *contents = replay_plan(&plan, sp->arena);
    Expression *values = ARENA_NEW(sp->arena, Expression, PLAN_FIRST_STEP + plan.steps.count);
    for (uint32_t k = 0; k < 2 * x->registers; k++) values[k] = x->lines.items[k].name;
    values[PLAN_ZERO] = x->spelling->zero(sp, x->width);
    for (uint32_t i = 0; i < plan.steps.count; i++) {
        const PlanStep *step = &plan.steps.items[i];
        for (uint32_t k = 0; k < step->operand_count; k++) sp->operands[k] = values[step->operands[k]];
        values[PLAN_FIRST_STEP + i] =
            add_line(x, x->spelling->move(sp, &step->use), &contents[PLAN_FIRST_STEP + i], step->use.width);
    }
    const Expression name = {x->registers > 1 ? spell(sp, "result[%u]", part) : "result", x->type};
    x->results[part] = (Line){name, spell_as(sp, values[plan.result], x->type), mask, x->width};
}

static void explain(Explanation *x, const WrittenShuffle *shuffle, const Target *target, Arena *arena) {
    const uint32_t bytes = min_u32(type_bytes(shuffle->type), target->vector_bytes);
    *x = (Explanation){.speller = {target, arena, {arena, {0}}, .is_float = is_float(shuffle->type)},
                       .spelling = moves_of(target)->spelling,
                       .type = vector_of_bytes(shuffle->type, bytes),
                       .registers = type_bytes(shuffle->type) / bytes};
    const Type held = x->spelling->held_as(target, x->type);
    x->width = type_bytes(held);
    for (uint32_t k = 0; k < 2 * x->registers; k++) {
        const char *input = k < x->registers ? "a" : "b";
        Line line = {{x->registers > 1 ? spell(&x->speller, "%s[%u]", input, k % 2) : input, held}, .width = x->width};
        for (uint32_t i = 0; i < MASK_BYTES; i++) line.bytes.bytes[i] = byte_label(k, i);
        ARRAY_PUSH(arena, x->lines, line);
    }
    for (uint32_t part = 0; part < x->registers; part++) explain_register(x, shuffle, part);
}

static const char *c_type(Explanation *x, Type type) {
    return x->spelling->type_name(&x->speller, x->spelling->held_as(x->speller.target, type));
}

void write_shuffle_c(Text *text, const WrittenShuffle *shuffle, const Target *target) {
    Explanation x;
    explain(&x, shuffle, target, text->arena);
    const char *type = c_type(&x, x.type);
    text_format(text, "#include <%s>\n\n", x.spelling->header);
    if (x.registers == 1)
        text_format(text, "static inline %s shuffle(%s a, %s b) {\n", type, type, type);
    else
        text_format(text, "static inline void shuffle(const %s a[2], const %s b[2], %s result[2]) {\n", type, type,
                    type);
    if (x.speller.constant_count) text_add(text, x.speller.constants.chars.items);
    for (uint32_t input = 0; input < 2; input++) {
        bool is_read = false;
        for (uint32_t i = 0; i < lane_count(shuffle->type); i++)
            is_read |= shuffle->mask[i] >= 0 && (uint32_t)shuffle->mask[i] / lane_count(shuffle->type) == input;
        if (!is_read) text_format(text, "    (void)%c;\n", "ab"[input]);
    }
    for (const Line *line = x.lines.items; line < x.lines.items + x.lines.count; line++)
        if (line->formula)
            text_format(text, "    const %s %s = %s;\n", c_type(&x, line->name.type), line->name.text, line->formula);
    if (x.registers == 1) text_format(text, "    return %s;\n}\n", x.results[0].formula);
    // A result may be written over an input.
    if (x.registers == 2)
        text_format(text, "    const %s high = %s;\n    result[0] = %s;\n    result[1] = high;\n}\n", type,
                    x.results[1].formula, x.results[0].formula);
}

// Names a lane by its index in the written mask, and leaves a dot for one that holds nothing of use.
static void draw_lane(Text *text, const Explanation *x, const uint8_t *bytes, bool is_coloured) {
    enum { DIM = 2, YELLOW = 33, CYAN = 36 };
    const uint32_t size = lane_bytes(x->type), lanes = lane_count(x->type), label = bytes[0];
    const uint32_t lane = place_of_lane(x, label_byte(label) / size, size, x->width) / size;
    bool is_whole = label == BYTE_ZERO || (label < BYTE_ZERO && label % size == 0 && lane < lanes);
    for (uint32_t j = 1; j < size; j++) is_whole &= bytes[j] == (label == BYTE_ZERO ? label : label + j);
    const bool is_input = is_whole && label != BYTE_ZERO;
    if (is_coloured)
        text_format(text, "\033[%dm", !is_input ? DIM : label_source(label) < x->registers ? CYAN : YELLOW);
    if (is_input)
        text_format(text, "%3u", label_source(label) * lanes + lane);
    else
        text_add(text, is_whole ? "  z" : "  .");
    if (is_coloured) text_add(text, "\033[0m");
}

static void draw_line(Text *text, const Explanation *x, const Line *line, uint32_t columns, bool is_coloured) {
    const uint32_t size = lane_bytes(x->type), lanes = line->width / size;
    text_format(text, "  %-9s [", line->name.text);
    for (uint32_t lane = 0; lane < lanes; lane++)
        draw_lane(text, x, line->bytes.bytes + place_of_lane(x, lane, size, line->width), is_coloured);
    text_add(text, " ]");
    if (line->formula) text_format(text, "%*s  %s", (int)(3 * (columns - lanes)), "", line->formula);
    text_add_char(text, '\n');
}

void write_shuffle_diagram(Text *text, const WrittenShuffle *shuffle, const Target *target, bool is_coloured) {
    Explanation x;
    explain(&x, shuffle, target, text->arena);
    uint32_t columns = 0;
    for (uint32_t i = 0; i < x.lines.count; i++)
        columns = max_u32(columns, x.lines.items[i].width / lane_bytes(x.type));
    for (uint32_t i = 0; i < x.lines.count; i++) draw_line(text, &x, &x.lines.items[i], columns, is_coloured);
    for (uint32_t part = 0; part < x.registers; part++) draw_line(text, &x, &x.results[part], columns, is_coloured);
}
