// The calling conventions: ELFv2 on little-endian and ELFv1 on big-endian. Every argument has a place in the parameter
// save area, and what would lie in its first eight doublewords travels in r3 to r10, unless another bank takes it.
#include "legalize/abi.h"
#include "target/power/frame.h"

enum { FIRST_INTEGER = 3, FIRST_FLOAT = 1, FIRST_VECTOR = 2 };
enum { REGISTER_AREA_BYTES = 64, FLOAT_ARGUMENTS = 13, VECTOR_ARGUMENTS = 12, RESULTS_OF_A_KIND = 8 };

typedef struct {
    CallLayout *layout;
    uint32_t linkage_bytes;
    bool is_big_endian;
    uint32_t offset; // in the save area
    uint32_t floats, vectors;
    bool needs_save_area;
} Arguments;

static PhysReg register_at(uint32_t offset) {
    return offset < REGISTER_AREA_BYTES ? INTEGER_REG(FIRST_INTEGER + offset / 8) : NO_REG;
}

static void align_to(Arguments *a, uint32_t alignment) { a->offset = (uint32_t)align_up(a->offset, alignment); }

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
static uint32_t justified(const Arguments *a, uint32_t bytes) {
    return a->offset + (a->is_big_endian && bytes < 8 ? 8 - bytes : 0);
}

static void place_integer(Arguments *a, uint32_t index, const AbiPart *part) {
    const bool is_quadword = part->param->flags & PARAM_IN_ARRAY && part->index == 0 && part->count == 2;
    const Type type = integer_travel_type(part);
    align_to(a, is_quadword ? 16 : 8);
    place_at(a, index, type, register_at(a->offset), justified(a, type_bytes(type)));
    a->offset += 8;
}

// The floats of an array are packed, so two may share an integer register.
static void place_float(Arguments *a, uint32_t index, const AbiPart *part) {
    const Param *param = part->param;
    const bool is_packed = part->type == TYPE_F32 && param->flags & PARAM_IN_ARRAY;
    if (!is_packed || param->field == 0) align_to(a, 8);
    const bool has_register = a->floats < FLOAT_ARGUMENTS;
    if (has_register) place_at(a, index, part->type, POWER_FLOAT_REG(FIRST_FLOAT + a->floats++), a->offset);
    const bool neighbour_has_none =
        is_packed && a->offset % 8 == 0 && a->floats == FLOAT_ARGUMENTS && param->field + 1 < param->fields;
    if (!has_register || neighbour_has_none || param->flags & PARAM_VARIADIC) {
        const PhysReg reg = register_at(a->offset);
        const uint32_t offset = is_packed ? a->offset : justified(a, type_bytes(part->type));
        Placement *placement = place_at(a, index, reg == NO_REG ? part->type : as_integer(part->type), reg, offset);
        placement->is_upper_float = reg != NO_REG && is_packed && (offset % 8 == 4) != a->is_big_endian;
        placement->is_duplicate = has_register;
    }
    a->offset += is_packed ? 4 : 8;
}

static void place_vector(Arguments *a, uint32_t index, const AbiPart *part) {
    align_to(a, 16);
    const bool has_register = a->vectors < VECTOR_ARGUMENTS;
    const PhysReg reg = has_register ? POWER_ALTIVEC_REG(FIRST_VECTOR + a->vectors++) : NO_REG;
    place_at(a, index, part->type, reg, a->offset);
    if (has_register && part->param->flags & PARAM_VARIADIC && type_bytes(part->type) == 16) {
        for (uint32_t half = 0; half < 16; half += 8) {
            Placement *placement = place_at(a, index, TYPE_I64, register_at(a->offset + half), a->offset + half);
            placement->source_offset = a->is_big_endian ? 8 - half : half;
            placement->is_duplicate = true;
        }
    }
    a->offset += 16;
}

static void place_by_value(Arguments *a, uint32_t index, const Param *param) {
    if (a->is_big_endian && param->size > 0 && param->size < 8)
        fail(a->layout->arena->errors, ERROR_UNSUPPORTED, NO_POSITION,
             "a byval argument of fewer than 8 bytes is not supported on big-endian POWER; pass it as an integer");
    align_to(a, param->alignment >= 16 ? 16 : 8);
    for (uint32_t done = 0; done < param->size; done += 8) {
        const PhysReg reg = register_at(a->offset + done);
        place_at(a, index, reg == NO_REG ? TYPE_VOID : TYPE_I64, reg, a->offset + done)->source_offset = done;
        if (reg == NO_REG) break;
    }
    a->offset += (uint32_t)align_up(param->size, 8);
}

static void place_results(CallLayout *layout, uint32_t stack_start) {
    uint32_t integers = 0, floats = 0, vectors = 0, offset = stack_start;
    for (uint32_t i = 0; i < layout->results.part_count; i++) {
        const AbiPart *part = &layout->results.parts[i];
        Type type = part->type;
        PhysReg reg = NO_REG;
        if (is_vector(type)) {
            if (vectors < RESULTS_OF_A_KIND) reg = POWER_ALTIVEC_REG(FIRST_VECTOR + vectors++);
        } else if (is_float(type)) {
            if (floats < RESULTS_OF_A_KIND) reg = POWER_FLOAT_REG(FIRST_FLOAT + floats++);
        } else {
            type = integer_travel_type(part);
            if (integers < RESULTS_OF_A_KIND) reg = INTEGER_REG(FIRST_INTEGER + integers++);
        }
        if (reg != NO_REG) {
            place_in_register(layout, &layout->results, i, type, reg);
        } else {
            place_on_stack(layout, &layout->results, i, type, offset);
            offset += 16;
        }
    }
    layout->stack_bytes = offset;
}

static void place(CallLayout *layout) {
    Arguments a = {.layout = layout,
                   .linkage_bytes = power_linkage_bytes(layout->target),
                   .is_big_endian = layout->target->layout.big_endian};
    a.needs_save_area = a.is_big_endian || layout->signature->is_variadic;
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
    for (uint32_t i = 0; i < layout->params.placements.count; i++) {
        Placement *placement = &layout->params.placements.items[i];
        placement->has_no_home =
            !a.needs_save_area && layout->params.parts[placement->part].param->flags & PARAM_BY_VALUE;
    }
    align_to(&a, 8);
    layout->argument_bytes = a.linkage_bytes + a.offset;
    layout->count_register = layout->struct_return_register = NO_REG;
    align_to(&a, 16);
    place_results(layout, a.linkage_bytes + (a.needs_save_area ? max_u32(a.offset, REGISTER_AREA_BYTES) : 0));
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
    .passes_wide_lane_as_vector = true,
    .stack_alignment = 16,
    .va_list_bytes = 8,
    .realigns_stack = true,
    .place = place,
    .save_variadic_registers = save_variadic_registers,
    .start_va_list = start_va_list,
};
