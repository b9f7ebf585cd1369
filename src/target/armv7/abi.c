// The AAPCS with VFP registers: r0 to r3, then the stack, for integers; S, D and Q registers within D0 to D7,
// filling any gaps, for floats and vectors. A variadic function takes and returns everything as integers.
#include "legalize/abi.h"

#include "target/armv7/armv7.h"

enum { ARGUMENT_REGISTERS = 4, ALL_SINGLES = 0xFFFF, WORD = 4, LARGEST_AGGREGATE = 4 };

typedef struct {
    CallLayout *layout;
    PlacedParts *parts;
    uint32_t next_core, free_singles, stack;
} Cursor;

static void add_placement(Cursor *c, Placement placement) {
    ARRAY_PUSH(c->layout->arena, c->parts->placements, placement);
}

static uint32_t words_of(Type type) {
    return is_vector(type) ? (armv7_is_quad(type) ? 4 : 2) : type == TYPE_F64 ? 2 : 1;
}
static bool uses_vfp(const Cursor *c, Type type) {
    return !c->layout->signature->is_variadic && (is_vector(type) || is_float(type));
}

static uint32_t take_stack(Cursor *c, uint32_t bytes, uint32_t alignment) {
    const uint32_t offset = (uint32_t)align_up(c->stack, alignment);
    c->stack = offset + (uint32_t)align_up(bytes, WORD);
    return offset;
}

// Where a core register's word lies once the callee has stored it, just below the arguments on the stack.
static int32_t home_of(uint32_t core) { return ((int32_t)core - ARGUMENT_REGISTERS) * WORD; }

// An argument may begin in registers and end on the stack, but only if nothing is there yet.
static void begin_core_argument(Cursor *c, uint32_t words, bool is_doubly_aligned) {
    if (is_doubly_aligned) c->next_core += c->next_core & 1;
    if (c->stack && c->next_core + words > ARGUMENT_REGISTERS) c->next_core = ARGUMENT_REGISTERS;
    if (is_doubly_aligned && c->next_core == ARGUMENT_REGISTERS) take_stack(c, 0, 2 * WORD);
}

static void place_by_value(Cursor *c, uint32_t part) {
    const Param *param = c->parts->parts[part].param;
    begin_core_argument(c, (param->size + WORD - 1) / WORD, param->alignment > WORD);
    uint32_t offset = 0;
    for (; offset < param->size && c->next_core < ARGUMENT_REGISTERS; offset += WORD, c->next_core++)
        add_placement(c, (Placement){.part = part,
                                     .type = TYPE_I32,
                                     .source_offset = offset,
                                     .reg = INTEGER_REG(c->next_core),
                                     .stack_offset = home_of(c->next_core)});
    if (offset >= param->size && offset) return;
    add_placement(c, (Placement){.part = part,
                                 .type = TYPE_VOID,
                                 .source_offset = offset,
                                 .reg = NO_REG,
                                 .stack_offset = (int32_t)take_stack(c, param->size - offset, WORD)});
}

static void place_in_core(Cursor *c, uint32_t first, uint32_t count) {
    const AbiPart *parts = c->parts->parts + first;
    const uint32_t words = words_of(parts->type);
    const bool is_wide = words > 1 || type_bits(parts->param->type) > 32 || parts->param->alignment > WORD;
    begin_core_argument(c, words * count, is_wide);
    for (uint32_t i = 0; i < count; i++) {
        if (c->next_core == ARGUMENT_REGISTERS) {
            place_on_stack(c->layout, c->parts, first + i, parts[i].type,
                           take_stack(c, words_of(parts[i].type) * WORD, WORD));
            continue;
        }
        for (uint32_t offset = 0; offset < words_of(parts[i].type) * WORD; offset += WORD) {
            Placement piece = {.part = first + i, .type = TYPE_I32, .source_offset = offset, .reg = NO_REG};
            if (c->next_core < ARGUMENT_REGISTERS)
                piece.reg = INTEGER_REG(c->next_core++);
            else
                piece.stack_offset = (int32_t)take_stack(c, WORD, WORD);
            if (offset < type_bytes(parts[i].type)) add_placement(c, piece);
        }
    }
}

// The parts take consecutive registers, or else the stack, after which no later argument takes a VFP register.
static void place_in_vfp(Cursor *c, uint32_t first, uint32_t count) {
    const AbiPart *parts = c->parts->parts + first;
    const uint32_t words = words_of(parts->type), needed = (uint32_t)low_mask((uint64_t)words * count);
    uint32_t single = 0;
    while (single < 16 && (c->free_singles >> single & needed) != needed) single += words;
    c->free_singles = single < 16 ? c->free_singles & ~(needed << single) : 0;
    if (single >= 16 && parts->param->alignment > WORD) take_stack(c, 0, 2 * WORD);
    for (uint32_t i = 0; i < count; i++, single += words) {
        const Type type = parts[i].type;
        if (single >= 16)
            place_on_stack(c->layout, c->parts, first + i, type, take_stack(c, words * WORD, min_u32(words, 2) * WORD));
        else
            add_placement(
                c, (Placement){
                       .part = first + i, .type = type, .reg = VECTOR_REG(single / 2), .is_upper_float = single & 1});
    }
}

// Vectors of one size are alike, whatever their lanes.
static bool are_alike(const AbiPart *a, const AbiPart *b) {
    if (a->param->type == b->param->type) return true;
    return is_vector(a->type) && is_vector(b->type) && a->count == 1 && b->count == 1 &&
           type_bytes(a->type) == type_bytes(b->type);
}

// How many parts are placed as one: those of a wide integer, an array of integers, or a homogeneous aggregate.
static uint32_t group_size(const Cursor *c, uint32_t first) {
    const AbiPart *parts = c->parts->parts + first;
    const Param *param = parts->param;
    const bool in_vfp = uses_vfp(c, parts->type);
    const uint32_t alone = in_vfp ? 1 : parts->count - parts->index;
    if (param->field || parts->index) return alone;
    if (in_vfp ? parts->count > 1 || param->fields > LARGEST_AGGREGATE : !(param->flags & PARAM_IN_ARRAY)) return alone;
    const uint32_t count = max_u32(param->fields, 1) * parts->count;
    if (first + count > c->parts->part_count) return alone;
    for (uint32_t i = 1; i < count; i++)
        if (!are_alike(parts, &parts[i])) return alone;
    return count;
}

static Cursor place_all(CallLayout *layout, PlacedParts *parts, uint32_t stack) {
    Cursor c = {layout, parts, 0, ALL_SINGLES, stack};
    for (uint32_t first = 0, count; first < parts->part_count; first += count) {
        count = group_size(&c, first);
        if (parts->parts[first].param->flags & PARAM_BY_VALUE)
            place_by_value(&c, first);
        else if (uses_vfp(&c, parts->parts[first].type))
            place_in_vfp(&c, first, count);
        else
            place_in_core(&c, first, count);
    }
    return c;
}

static void place(CallLayout *layout) {
    const Cursor params = place_all(layout, &layout->params, 0);
    layout->registers_used[BANK_INTEGER] = params.next_core;
    layout->argument_bytes = params.stack;
    layout->stack_bytes =
        (uint32_t)align_up(place_all(layout, &layout->results, params.stack).stack, ARM_STACK_ALIGNMENT);
    layout->count_register = layout->struct_return_register = NO_REG;
}

static Ref incoming(Builder *b, int32_t offset) {
    return build_node(b, OP_INCOMING, 0, TYPE_I32, (uint32_t)offset, 0, 0);
}

static Ref save_variadic_registers(Builder *b, const CallLayout *layout) {
    const uint32_t used = layout->registers_used[BANK_INTEGER];
    for (uint32_t core = used; core < ARGUMENT_REGISTERS; core++) {
        const Ref value = build_node(b, OP_PARAM, 0, TYPE_I32, INTEGER_REG(core), 0, 0);
        build_store(b, value, incoming(b, home_of(core)), 0, floor_log2(WORD));
    }
    return incoming(b, used < ARGUMENT_REGISTERS ? home_of(used) : (int32_t)layout->argument_bytes);
}

static void start_va_list(Builder *b, const CallLayout *layout, Ref saved, Ref va_list_address) {
    (void)layout;
    build_store(b, saved, va_list_address, 0, floor_log2(WORD));
}

const Abi armv7_abi = {
    .stack_alignment = ARM_STACK_ALIGNMENT,
    .va_list_bytes = WORD,
    .realigns_stack = true,
    .place = place,
    .save_variadic_registers = save_variadic_registers,
    .start_va_list = start_va_list,
};
