// Gives each of the graph's types the lowering's.
#include "llvm/lower/replay.h"
#include "llvm/text/text.h"

// One that the lowering knows only by its spelling.
static LlvmType spelled_type(const Replay *r, CompositeKind kind, LLVMTypeRef type) {
    Text spelling = {.arena = r->l->scratch};
    spell_graph_type(&spelling, type);
    return named_type(&r->l->types, kind, spelling.chars.items, spelling.chars.count);
}

static Composite shape_with_fields(Replay *r, CompositeKind kind, LLVMTypeRef type, Arena *arena) {
    LlvmType *fields = ARENA_NEW(arena, LlvmType, type->count);
    for (uint32_t i = 0; i < type->count; i++) {
        fields[i] = replay_type(r, type->fields[i]);
        if (fields[i] == TYPE_VOID) lowering_fail(r->l, ERROR_INVALID, "only a function's result can be 'void'");
    }
    return (Composite){.kind = kind,
                       .is_packed = type->is_packed,
                       .is_variadic = type->is_variadic,
                       .count = type->count,
                       .fields = fields};
}

static LlvmType identified_type(Replay *r, LLVMTypeRef type) {
    const LlvmType lowered = type->lowered = spelled_type(r, COMPOSITE_OPAQUE, type);
    type->stamp = r->module_stamp; // it may contain itself, which the lowering then refuses
    if (type->is_opaque) return lowered;
    Composite shape = shape_with_fields(r, COMPOSITE_STRUCT, type, r->l->module->arena);
    shape.name = composite_of(&r->l->types, lowered)->name;
    *composite_of(&r->l->types, lowered) = shape;
    return lowered;
}

static LlvmType vector_of(Replay *r, LLVMTypeRef type) {
    const LlvmType lane = replay_type(r, type->element);
    if (is_composite_kind(&r->l->types, lane, COMPOSITE_UNSUPPORTED))
        return spelled_type(r, COMPOSITE_UNSUPPORTED, type);
    if (is_composite_kind(&r->l->types, lane, COMPOSITE_TOO_LARGE)) return spelled_type(r, COMPOSITE_TOO_LARGE, type);
    if (!type->count || lane == TYPE_VOID || is_composite(lane) || is_vector(lane))
        lowering_fail(r->l, ERROR_INVALID, "a vector needs one or more lanes of integers, floats or pointers");
    if (type->count > MAX_LANES || type->count * lane_bits(lane) > MAX_VECTOR_BITS)
        return spelled_type(r, COMPOSITE_TOO_LARGE, type);
    return llvm_vector(lane, (uint32_t)type->count);
}

static LlvmType convert(Replay *r, LLVMTypeRef type) {
    Lowering *l = r->l;
    Composite shape = {.kind = COMPOSITE_ARRAY, .count = type->count};
    switch (type->kind) {
    case LLVMVoidTypeKind: return TYPE_VOID;
    case LLVMTokenTypeKind: return l->token;
    case LLVMLabelTypeKind:
    case LLVMMetadataTypeKind: return spelled_type(r, COMPOSITE_SYNTAX, type);
    case LLVMPointerTypeKind: return type->count ? spelled_type(r, COMPOSITE_UNSUPPORTED, type) : l->pointer;
    case LLVMVectorTypeKind: return vector_of(r, type);
    case LLVMArrayTypeKind: shape.element = replay_type(r, type->element); break;
    case LLVMStructTypeKind:
        if (type->identity) return identified_type(r, type);
        shape = shape_with_fields(r, COMPOSITE_STRUCT, type, l->scratch);
        break;
    case LLVMFunctionTypeKind:
        shape = shape_with_fields(r, COMPOSITE_FUNCTION, type, l->scratch);
        shape.element = replay_type(r, type->element);
        break;
    default:
        if (lowered_number_type(type) != TYPE_VOID) return lowered_number_type(type);
        return spelled_type(r, number_bits(type) ? COMPOSITE_TOO_LARGE : COMPOSITE_UNSUPPORTED, type);
    }
    return literal_type(&l->types, &shape, l->scratch);
}

LlvmType replay_new_type(Replay *r, LLVMTypeRef type) {
    if (type->context != r->module->context) lowering_fail(r->l, ERROR_INVALID, "a type is of another context");
    replay_descend(r);
    type->lowered = convert(r, type);
    type->stamp = r->module_stamp;
    replay_ascend(r);
    return type->lowered;
}
