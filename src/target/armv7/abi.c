// The AAPCS with VFP registers: r0 to r3, then the stack, for integers; S, D and Q registers within D0 to D7,
// filling any gaps, for floats and vectors. A variadic or `arm_aapcscc` function passes everything as integers.
#include "legalize/abi.h"

#include "target/armv7/arch.h"

enum { ARGUMENT_REGISTERS = 4, SINGLES = 16, ALL_SINGLES = 0xFFFF, WORD = 4, LARGEST_AGGREGATE = 4 };

typedef struct {
    CallLayout *layout;
    PlacedParts *parts;
    uint32_t next_core, free_singles, stack;
} Cursor;

static void add_placement(Cursor *c, Placement placement) {
    ARRAY_PUSH(c->layout->arena, c->parts->placements, placement);
}

static uint32_t words_of(Type type) { return type_bytes(type) / WORD; }

static bool is_hard_float(const Cursor *c) {
    return !c->layout->signature->is_variadic && c->layout->signature->convention != CONVENTION_SOFT_FLOAT;
}

static bool uses_vfp(const Cursor *c, Type type) { return is_hard_float(c) && bank_of_part(type) == BANK_VECTOR; }

// A value's own alignment falls to its first part. llc asks whether that is exactly 8, and a long float's is 16.
static bool is_doubly_aligned(const AbiPart *part) {
    const Param *param = part->param;
    return part->index == 0 && type_bytes(param->type) > WORD && (is_vector(param->type) || !has_long_lanes(param));
}

static uint32_t take_stack(Cursor *c, uint32_t bytes, uint32_t alignment) {
    const uint32_t offset = (uint32_t)align_up(c->stack, alignment);
    c->stack = offset + (uint32_t)align_up(bytes, WORD);
    return offset;
}

// Where a core register's word lies once the callee has stored it, just below the arguments on the stack.
static int32_t home_of(uint32_t core) { return ((int32_t)core - ARGUMENT_REGISTERS) * WORD; }

// An aggregate may begin in registers and end on the stack, but only if nothing is there yet.
static void keep_whole_after_stack(Cursor *c, uint32_t words) {
    if (c->stack && c->next_core + words > ARGUMENT_REGISTERS) c->next_core = ARGUMENT_REGISTERS;
}

static void place_by_value(Cursor *c, uint32_t part) {
    const Param *param = c->parts->parts[part].param;
    const uint32_t alignment = max_u32(param->alignment, WORD), size = max_u32(param->size, WORD);
    c->next_core += (ARGUMENT_REGISTERS - c->next_core) % (alignment / WORD);
    keep_whole_after_stack(c, (size + WORD - 1) / WORD);
    uint32_t offset = 0;
    for (; offset < size && c->next_core < ARGUMENT_REGISTERS; offset += WORD, c->next_core++)
        if (offset < param->size)
            add_placement(c, (Placement){.part = part,
                                         .type = TYPE_I32,
                                         .source_offset = offset,
                                         .reg = INTEGER_REG(c->next_core),
                                         .stack_offset = home_of(c->next_core)});
    const uint32_t start = take_stack(c, size - min_u32(offset, size), alignment);
    if (offset < param->size)
        add_placement(c, (Placement){.part = part,
                                     .type = TYPE_VOID,
                                     .source_offset = offset,
                                     .reg = NO_REG,
                                     .stack_offset = (int32_t)start});
}

static void place_word(Cursor *c, uint32_t part, uint32_t offset, PhysReg reg) {
    add_placement(c, (Placement){.part = part,
                                 .type = TYPE_I32,
                                 .source_offset = offset,
                                 .reg = reg,
                                 .stack_offset = reg == NO_REG ? (int32_t)take_stack(c, WORD, WORD) : 0});
}

static void place_in_core(Cursor *c, uint32_t first, uint32_t count) {
    const Type type = c->parts->parts[first].type;
    const bool is_aligned = words_of(type) > 1 || is_doubly_aligned(&c->parts->parts[first]);
    if (is_aligned) c->next_core += c->next_core & 1;
    if (count > 1) keep_whole_after_stack(c, count);
    if (is_aligned && c->next_core == ARGUMENT_REGISTERS) take_stack(c, 0, 2 * WORD);
    for (uint32_t part = first; part < first + count; part++) {
        if (c->next_core == ARGUMENT_REGISTERS) {
            place_on_stack(c->layout, c->parts, part, type, take_stack(c, type_bytes(type), WORD));
            continue;
        }
        for (uint32_t offset = 0; offset < type_bytes(type); offset += WORD)
            place_word(c, part, offset, c->next_core < ARGUMENT_REGISTERS ? INTEGER_REG(c->next_core++) : NO_REG);
    }
}

// Gives the parts consecutive registers, if there are such.
static bool place_in_vfp(Cursor *c, uint32_t first, uint32_t count) {
    const AbiPart *parts = c->parts->parts + first;
    const uint32_t words = words_of(parts->type);
    if (words * count > SINGLES) return false;
    const uint32_t needed = (uint32_t)low_mask((uint64_t)words * count);
    uint32_t single = 0;
    while (single < SINGLES && (c->free_singles >> single & needed) != needed) single += words;
    if (single >= SINGLES) return false;
    c->free_singles &= ~(needed << single);
    for (uint32_t i = 0; i < count; i++, single += words)
        add_placement(c, (Placement){.part = first + i,
                                     .type = parts[i].type,
                                     .reg = VECTOR_REG(single / 2),
                                     .is_upper_float = single & 1});
    return true;
}

// Up to four floats of one type, or vectors of one size of 64 or 128 bits. It need not be an aggregate.
static bool is_homogeneous(const Param *param) {
    const uint32_t bits = type_bits(param->type);
    if (param->fields > LARGEST_AGGREGATE || param->flags & PARAM_IS_IRREGULAR ||
        !(is_vector(param->type) ? bits == 64 || bits == 128 : is_float(param->type)))
        return false;
    for (uint32_t i = 1; i < param->fields; i++)
        if (is_vector(param->type) ? !is_vector(param[i].type) || type_bits(param[i].type) != bits
                                   : param[i].type != param->type)
            return false;
    return true;
}

// How many parts from this one on are placed as a block, or 0.
static uint32_t block_size(const Cursor *c, uint32_t first) {
    const AbiPart *parts = c->parts->parts + first;
    const Param *param = parts->param;
    if (!is_hard_float(c) || param->field || parts->index) return 0;
    if (!(param->flags & PARAM_IN_INTEGER_ARRAY) && !is_homogeneous(param)) return 0;
    const uint32_t count = argument_part_count(c->parts, first);
    for (uint32_t i = 1; i < count; i++)
        if (type_bytes(parts[i].type) != type_bytes(parts->type) ||
            bank_of_part(parts[i].type) != bank_of_part(parts->type))
            return 0;
    return count;
}

static void place_params(CallLayout *layout) {
    Cursor c = {layout, &layout->params, 0, ALL_SINGLES, 0};
    for (uint32_t first = 0, count; first < c.parts->part_count; first += count) {
        const AbiPart *parts = c.parts->parts + first;
        const uint32_t block = block_size(&c, first);
        count = max_u32(block, 1);
        if (parts->param->flags & PARAM_BY_VALUE) {
            place_by_value(&c, first);
        } else if (!uses_vfp(&c, parts->type)) {
            place_in_core(&c, first, count);
        } else if (!place_in_vfp(&c, first, count)) {
            c.free_singles = 0; // no later argument fills a gap
            if (block ? is_doubly_aligned(parts) : words_of(parts->type) > 1) take_stack(&c, 0, 2 * WORD);
            for (uint32_t i = 0; i < count; i++)
                place_on_stack(layout, c.parts, first + i, parts[i].type,
                               take_stack(&c, type_bytes(parts[i].type), WORD));
        }
    }
    layout->registers_used[BANK_INTEGER] = c.next_core;
    layout->argument_bytes = c.stack;
    layout->stack_bytes = (uint32_t)align_up(c.stack, ARM_STACK_ALIGNMENT);
}

// Each part takes the first registers that are free. In core registers, a doubleword takes r0 and r1, or r2 and r3.
static bool place_results(CallLayout *layout) {
    Cursor c = {layout, &layout->results, 0, ALL_SINGLES, 0};
    uint32_t taken = 0;
    for (uint32_t i = 0; i < c.parts->part_count; i++) {
        const Type type = c.parts->parts[i].type;
        if (uses_vfp(&c, type)) {
            if (!place_in_vfp(&c, i, 1)) return false;
            continue;
        }
        const uint32_t step = min_u32(words_of(type), 2);
        for (uint32_t word = 0; word < words_of(type); word += step) {
            uint32_t core = 0;
            while (taken >> core & 1) core += step;
            if (core >= ARGUMENT_REGISTERS) return false;
            for (uint32_t j = 0; j < step; j++) place_word(&c, i, (word + j) * WORD, INTEGER_REG(core + j));
            taken |= (uint32_t)low_mask(step) << core;
        }
    }
    return true;
}

static bool separates_halves(const Target *target, const Param *param) {
    return !target_has(target, param->flags & PARAM_HALF_LANES ? ARM_FEATURE_FULL_FP16 : ARM_FEATURE_BF16);
}

// llc converts such a lane to `float`.
static void refuse_lone_half(const CallLayout *layout, const Param *param) {
    if (has_half_lanes(param) && param->type == VECTOR_TYPE(TYPE_I16, 1) && separates_halves(layout->target, param))
        function_fail(layout->fn, ERROR_UNSUPPORTED,
                      "passing a vector of one 'half' or 'bfloat' is not supported on this CPU");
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
    .has_tail_convention = true,
    .vectors = {.shortest_bytes = 8,
                .one_lane = {VECTOR_TYPE(TYPE_I64, 1)},
                .promotes_lanes = true,
                .half_register = TYPE_F32,
                .separates_halves = separates_halves},
    .place_results = place_results,
    .place_params = place_params,
    .check_param = refuse_lone_half,
    .save_variadic_registers = save_variadic_registers,
    .start_va_list = start_va_list,
};
