// Reads the shape strings of the intrinsic tables.
#include "intrinsics/intrinsics.h"

typedef struct {
    const char *at;
    Type pointer;
    LlvmType t, u;
} ShapeReader;

bool type_set_has(TypeSet set, LlvmType type) {
    if (type == TYPE_VOID || is_composite(type)) return false;
    const bool counts_as_float =
        is_held_float(type) && set & (OR_HELD_FLOATS | (type_tag(type) == TAG_HALF ? OR_HALVES : 0));
    if (type_tag(type) != TAG_PLAIN && !counts_as_float && !(set & OR_STORED_TYPES)) return false;
    const TypeSet kind = (TypeSet)1 << (counts_as_float ? LANE_F32 : lane_kind(type));
    if (!is_vector(type)) return set & SCALAR(kind);
    switch (type_bits(held_type(type))) {
    case 64: return set & V64(kind);
    case 128: return set & V128(kind);
    case 256: return set & V256(kind);
    case 512: return set & V512(kind);
    default: return set & V_OTHER(kind);
    }
}

static bool skip(ShapeReader *reader, const char *text) {
    const size_t length = strlen(text);
    if (strncmp(reader->at, text, length) != 0) return false;
    reader->at += length;
    return true;
}

static uint32_t read_number(ShapeReader *reader) {
    uint32_t number = 0;
    while (*reader->at >= '0' && *reader->at <= '9') number = number * 10 + (uint32_t)(*reader->at++ - '0');
    return number;
}

static LlvmType read_derived_type(ShapeReader *reader, LlvmType type) {
    for (;; reader->at++) {
        const Type held = held_type(type);
        switch (*reader->at) {
        case 'w': type = widened(held); break;
        case 'n': type = narrowed(held); break;
        case 'i': type = as_integer(held); break;
        case 'f': type = lane_bits(held) == 16 ? tagged_type(TAG_HALF, held) : as_float(held); break;
        case 'b': type = with_lane(held, TYPE_I1); break;
        case 'd': type = llvm_vector(type, lane_count(held) * 2); break;
        case 'h': type = llvm_vector(type, lane_count(held) / 2); break;
        case 'x': type = llvm_vector(type, lane_count(held) * (uint32_t)(*++reader->at - '0')); break;
        case 'e': type = llvm_lane(type); break;
        case 'p': type = tagged_type(TAG_POINTER, with_lane(held, reader->pointer)); break;
        case 's': type = tagged_type(type_tag(type), with_lane(held_type(reader->t), held)); break;
        case 'Q': type = tagged_type(type_tag(type), vector_of_bytes(held, 16)); break;
        case 'P': type = vector_of_bytes(held, max_u32(type_bytes(held), 16)); break;
        case 'm': type = mask_integer(lane_count(held)); break;
        case 'l':
            reader->at++;
            type = with_lane_bits(held, read_number(reader));
            reader->at--;
            break;
        default: return type;
        }
    }
}

static LlvmType read_lane(ShapeReader *reader) {
    if (skip(reader, "f16")) return tagged_type(TAG_HALF, TYPE_I16);
    if (skip(reader, "bf16")) return tagged_type(TAG_BFLOAT, TYPE_I16);
    if (skip(reader, "f128")) return tagged_type(TAG_LONG_FLOAT, integer_type(128));
    const char kind = *reader->at++;
    const uint32_t bits = read_number(reader);
    return kind == 'f' ? float_type(bits) : integer_type(bits);
}

static LlvmType read_type(ShapeReader *reader) {
    if (skip(reader, "T")) return read_derived_type(reader, reader->t);
    if (skip(reader, "U")) return read_derived_type(reader, reader->u);
    if (skip(reader, "ppcf128")) return tagged_type(TAG_FLOAT_PAIR, integer_type(128));
    if (skip(reader, "p")) return tagged_type(TAG_POINTER, reader->pointer);
    const uint32_t lanes = skip(reader, "v") ? read_number(reader) : 0;
    const LlvmType lane = read_lane(reader);
    return lanes ? read_derived_type(reader, llvm_vector(lane, lanes)) : lane;
}

static int64_t read_bound(ShapeReader *reader) {
    const bool is_negative = skip(reader, "-");
    int64_t bound = 0;
    if (skip(reader, "w"))
        bound = lane_bits(reader->t);
    else if (skip(reader, "n"))
        bound = lane_count(held_type(reader->t));
    else
        bound = read_number(reader);
    if (skip(reader, "/2")) bound /= 2;
    if (skip(reader, "*2")) bound *= 2;
    if (is_negative) bound = -bound;
    return bound - skip(reader, "-1");
}

void intrinsic_instantiate(IntrinsicForm *form, Type pointer, LlvmType t, LlvmType u) {
    ShapeReader reader = {form->row->shape, pointer, t, u};
    form->result_count = form->operand_count = 0;
    form->returns_struct = skip(&reader, "{");
    if (!skip(&reader, "void")) {
        do form->results[form->result_count++] = read_type(&reader);
        while (skip(&reader, ","));
    }
    (void)skip(&reader, "}");
    (void)skip(&reader, "(");
    while (!skip(&reader, ")")) {
        IntrinsicOperand operand = {.type = read_type(&reader)};
        operand.is_constant = skip(&reader, "=");
        operand.has_range = *reader.at != ',' && *reader.at != ')';
        if (operand.has_range) {
            operand.least = read_bound(&reader);
            operand.greatest = skip(&reader, "..") ? read_bound(&reader) : operand.least;
        }
        form->operands[form->operand_count++] = operand;
        (void)skip(&reader, ",");
    }
    form->has_held_floats = false;
    for (uint32_t i = 0; i < form->result_count; i++) form->has_held_floats |= is_held_float(form->results[i]);
    for (uint32_t i = 0; i < form->operand_count; i++) form->has_held_floats |= is_held_float(form->operands[i].type);
}

// The type that a call has where the shape has the variable plain; 0 if there is no such place.
static LlvmType bind_variable(const char *shape, char variable, const LlvmType *results, uint32_t result_count,
                              const LlvmType *operands, uint32_t operand_count) {
    const LlvmType *types = results;
    uint32_t index = 0, count = result_count;
    for (const char *at = shape; *at; at++) {
        if (*at == '(') {
            types = operands;
            count = operand_count;
            index = 0;
        }
        index += *at == ',';
        if (*at == variable && strchr("(),}=s", at[1])) return index < count ? types[index] : TYPE_VOID;
    }
    return TYPE_VOID;
}

bool intrinsic_match(IntrinsicForm *form, Type pointer, const LlvmType *results, uint32_t result_count,
                     const LlvmType *operands, uint32_t operand_count) {
    const Intrinsic *row = form->row;
    const LlvmType t = bind_variable(row->shape, 'T', results, result_count, operands, operand_count);
    const LlvmType u = bind_variable(row->shape, 'U', results, result_count, operands, operand_count);
    if (strchr(row->shape, 'T') && !type_set_has(row->types, t)) return false;
    if (strchr(row->shape, 'U') && !type_set_has(row->other_types, u)) return false;
    intrinsic_instantiate(form, pointer, t, u);
    if (form->result_count != result_count || form->operand_count != operand_count) return false;
    for (uint32_t i = 0; i < result_count; i++)
        if (form->results[i] != results[i]) return false;
    for (uint32_t i = 0; i < operand_count; i++)
        if (form->operands[i].type != operands[i]) return false;
    return true;
}
