// The calling conventions: ELFv2 on little-endian and ELFv1 on big-endian. Every argument has a place in the parameter
// save area, and what would lie in its first eight doublewords travels in r3 to r10, unless another bank takes it.
// Under `fastcc`, an argument takes the next register of its bank, and has a place only if it finds none.
#include "legalize/abi.h"
#include "target/power/frame.h"

enum { FIRST_INTEGER = 3, FIRST_FLOAT = 1, FIRST_VECTOR = 2 };
enum { REGISTER_AREA_BYTES = 64, FLOAT_ARGUMENTS = 13, VECTOR_ARGUMENTS = 12 };

typedef struct {
    CallLayout *layout;
    uint32_t linkage_bytes;
    bool is_big_endian, is_fast;
    uint32_t offset;                    // in the save area
    uint32_t integers, floats, vectors; // the first counts only under `fastcc`
    bool needs_save_area;
} Arguments;

static PhysReg register_at(uint32_t offset) {
    return offset < REGISTER_AREA_BYTES ? INTEGER_REG(FIRST_INTEGER + offset / 8) : NO_REG;
}

static PhysReg take_register(Arguments *a, uint32_t offset) {
    return register_at(a->is_fast ? 8 * a->integers++ : offset);
}

static void align_to(Arguments *a, uint32_t alignment) {
    a->offset = (uint32_t)align_up(a->linkage_bytes + a->offset, alignment) - a->linkage_bytes;
}

// An array is packed, and a field that takes several registers is aligned to its size, unless it is a ppc_fp128.
static void align_for(Arguments *a, const AbiPart *part) {
    if (!(part->param->flags & PARAM_IN_ARRAY))
        align_to(a, is_vector(part->type) ? 16 : 8);
    else if (part->count > 1 && part->index == 0 && !(part->param->flags & PARAM_FLOAT_PAIR_LANES))
        align_to(a, max_u32(UINT32_C(1) << floor_log2(type_bytes(part->param->type)), type_bytes(part->type)));
    else
        align_to(a, type_bytes(part->type));
}

static Placement *place_at(Arguments *a, uint32_t part, Type type, PhysReg reg, uint32_t offset) {
    place_on_stack(a->layout, &a->layout->params, part, type, a->linkage_bytes + offset);
    Placement *placement = &ARRAY_LAST(a->layout->params.placements);
    placement->reg = reg;
    a->needs_save_area |= reg == NO_REG;
    return placement;
}

static Type integer_travel_type(const AbiPart *part) {
    return part->param->flags & (PARAM_SIGN_EXTENDED | PARAM_ZERO_EXTENDED) ? TYPE_I64 : part->type;
}

// On big-endian, what is smaller than a doubleword lies at its end.
static uint32_t padding_before(const Arguments *a, uint32_t bytes) {
    return a->is_big_endian && bytes < 8 ? 8 - bytes : 0;
}

static void place_integer(Arguments *a, uint32_t index, const AbiPart *part) {
    const Type type = integer_travel_type(part);
    if (a->is_fast && register_at(8 * a->integers) != NO_REG) {
        place_at(a, index, type, take_register(a, 0), 0);
        return;
    }
    align_for(a, part);
    // In an array of structs, the float before it may have half of its register.
    if (!a->is_fast && a->offset % 8 && ARRAY_LAST(a->layout->params.placements).reg == register_at(a->offset) &&
        register_at(a->offset) != NO_REG)
        align_to(a, 8);
    place_at(a, index, type, take_register(a, a->offset), a->offset + padding_before(a, type_bytes(type)));
    a->offset += 8;
}

// The floats of an array are packed, so two may share an integer register.
static void place_float(Arguments *a, uint32_t index, const AbiPart *part) {
    const Param *param = part->param;
    const bool is_packed = part->type == TYPE_F32 && param->flags & PARAM_IN_ARRAY;
    const bool is_last = param->field + 1 == param->fields && part->index + 1 == part->count;
    const bool has_register = a->floats < FLOAT_ARGUMENTS;
    if (has_register) place_at(a, index, part->type, POWER_FLOAT_REG(FIRST_FLOAT + a->floats++), 0);
    if (has_register && a->is_fast) return;
    align_for(a, part);
    const bool neighbour_has_none = is_packed && a->offset % 8 == 0 && a->floats == FLOAT_ARGUMENTS && !is_last;
    if (!has_register || neighbour_has_none || param->flags & PARAM_VARIADIC) {
        const PhysReg reg = a->is_fast ? NO_REG : register_at(a->offset);
        const uint32_t offset = a->offset + (is_packed ? 0 : padding_before(a, type_bytes(part->type)));
        Placement *placement = place_at(a, index, reg == NO_REG ? part->type : as_integer(part->type), reg, offset);
        placement->is_upper_float = reg != NO_REG && is_packed && (offset % 8 == 4) != a->is_big_endian;
        placement->is_duplicate = has_register;
    }
    a->offset += is_packed ? 4 : 8;
    if (is_last) align_to(a, 8);
}

static void place_vector(Arguments *a, uint32_t index, const AbiPart *part) {
    const bool has_register = a->vectors < VECTOR_ARGUMENTS;
    if (has_register) place_at(a, index, part->type, POWER_ALTIVEC_REG(FIRST_VECTOR + a->vectors++), 0);
    if (has_register && a->is_fast) return;
    align_for(a, part);
    if (!has_register) place_at(a, index, part->type, NO_REG, a->offset);
    for (uint32_t half = 0; has_register && part->param->flags & PARAM_VARIADIC && half < 16; half += 8) {
        Placement *placement = place_at(a, index, TYPE_I64, register_at(a->offset + half), a->offset + half);
        placement->source_offset = a->is_big_endian ? 8 - half : half;
        placement->is_duplicate = true;
    }
    a->offset += 16;
}

static void place_by_value(Arguments *a, uint32_t index, const Param *param) {
    const uint32_t padding = padding_before(a, param->size), first = a->layout->params.placements.count;
    a->needs_save_area |= a->is_big_endian;
    align_to(a, param->flags & PARAM_COPIES_ARRAY ? 8 : max_u32(param->alignment, 8));
    for (uint32_t done = 0; done < param->size; done += 8) {
        const PhysReg reg = take_register(a, a->offset + done);
        Placement *placement =
            place_at(a, index, reg == NO_REG ? TYPE_VOID : TYPE_I64, reg, a->offset + done + padding);
        placement->source_offset = done;
        if (reg == NO_REG) break;
    }
    // A `fastcc` caller may provide no save area.
    for (uint32_t i = first; a->is_fast && i < a->layout->params.placements.count; i++)
        a->layout->params.placements.items[i].has_no_home = ARRAY_LAST(a->layout->params.placements).reg != NO_REG;
    a->offset += (uint32_t)align_up(param->size, 8);
}

static void place_params(CallLayout *layout) {
    const Signature *signature = layout->signature;
    Arguments a = {.layout = layout,
                   .linkage_bytes = power_linkage_bytes(layout->target),
                   .is_big_endian = layout->target->layout.big_endian,
                   .is_fast = signature->convention == CONVENTION_FAST && !signature->is_variadic};
    a.needs_save_area = (a.is_big_endian && !a.is_fast) || signature->is_variadic;
    for (uint32_t i = 0; i < layout->params.part_count; i++) {
        const AbiPart *part = &layout->params.parts[i];
        if (part->param->flags & PARAM_BY_VALUE)
            place_by_value(&a, i, part->param);
        else if (is_vector(part->type))
            place_vector(&a, i, part);
        else if (is_float(part->type))
            place_float(&a, i, part);
        else
            place_integer(&a, i, part);
    }
    for (uint32_t i = 0; !a.needs_save_area && i < layout->params.placements.count; i++) {
        Placement *placement = &layout->params.placements.items[i];
        placement->has_no_home = layout->params.parts[placement->part].param->flags & PARAM_BY_VALUE;
    }
    align_to(&a, 8);
    layout->argument_bytes = a.linkage_bytes + a.offset;
    align_to(&a, 16);
    layout->stack_bytes = a.linkage_bytes + (a.needs_save_area ? max_u32(a.offset, REGISTER_AREA_BYTES) : 0);
}

// A `coldcc` callee keeps all but the first register of each kind.
static bool place_results(CallLayout *layout) {
    enum { INTEGER_RESULTS = 4, OTHER_RESULTS = 8 };
    const bool is_cold = layout->signature->convention == CONVENTION_COLD;
    uint32_t integers = 0, floats = 0, vectors = 0;
    for (uint32_t i = 0; i < layout->results.part_count; i++) {
        const AbiPart *part = &layout->results.parts[i];
        if (is_vector(part->type))
            place_in_register(layout, &layout->results, i, part->type, POWER_ALTIVEC_REG(FIRST_VECTOR + vectors++));
        else if (is_float(part->type))
            place_in_register(layout, &layout->results, i, part->type, POWER_FLOAT_REG(FIRST_FLOAT + floats++));
        else
            place_in_register(layout, &layout->results, i, integer_travel_type(part),
                              INTEGER_REG(FIRST_INTEGER + integers++));
        if (integers > (is_cold ? 1 : INTEGER_RESULTS) || max_u32(floats, vectors) > (is_cold ? 1 : OTHER_RESULTS))
            return false;
    }
    return true;
}

static bool separates_halves(const Target *target, const Param *param) {
    (void)target;
    (void)param;
    return true;
}

static Ref save_variadic_registers(Builder *b, const CallLayout *layout) {
    const uint32_t linkage_bytes = power_linkage_bytes(layout->target);
    for (uint32_t offset = layout->argument_bytes - linkage_bytes; offset < REGISTER_AREA_BYTES; offset += 8) {
        const Ref value = build_node(b, OP_PARAM, 0, TYPE_I64, register_at(offset), 0, 0);
        build_store(b, value, build_node(b, OP_INCOMING, 0, TYPE_I64, linkage_bytes + offset, 0, 0), 0, 3);
    }
    return NO_REF;
}

static void start_va_list(Builder *b, const CallLayout *layout, Ref saved, Ref va_list_address) {
    (void)saved;
    build_store(b, build_node(b, OP_INCOMING, 0, TYPE_I64, layout->argument_bytes, 0, 0), va_list_address, 0, 3);
}

const Abi power_abi = {
    .back_chain_link = 16,
    .stack_alignment = 16,
    .va_list_bytes = 8,
    .realigns_stack = true,
    .has_cold_convention = true,
    .vectors = {.shortest_bytes = 16,
                .one_lane = {VECTOR_TYPE(128 << 4 | LANE_ODD, 1)},
                .half_register = TYPE_I32,
                .separates_halves = separates_halves},
    .place_results = place_results,
    .place_params = place_params,
    .save_variadic_registers = save_variadic_registers,
    .start_va_list = start_va_list,
};
