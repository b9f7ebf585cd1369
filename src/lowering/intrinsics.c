// Finds an intrinsic's row, checks a call against it and builds it.
#include "floats/floats.h"
#include "lowering/lowering.h"

#include <inttypes.h>

static const char *skip_digits(const char *text) { return text + strspn(text, "0123456789"); }

// Whether the text is only suffixes that spell types, such as ".v4i32.p0i8".
static bool spells_types(const char *text) {
    while (*text == '.') {
        text++;
        if (!strncmp(text, "nxv", 3)) text += 2;
        if (*text == 'v' && skip_digits(text + 1) > text + 1) text = skip_digits(text + 1);
        if (!strncmp(text, "bf", 2) || !strncmp(text, "ppcf", 4)) text = strchr(text, 'f');
        if (!*text || skip_digits(text + 1) == text + 1) return false;
        if (*text == 'p') return true; // the pointee of a typed pointer may be anything
        if (*text != 'i' && *text != 'f') return false;
        text = skip_digits(text + 1);
    }
    return !*text;
}

static bool row_has_name(const Intrinsic *row, const char *name) {
    const size_t length = strlen(row->name);
    return !strncmp(row->name, name, length) && spells_types(name + length);
}

bool find_intrinsic_row(const char *name, IntrinsicForm *form) {
    for (const IntrinsicFamily *const *family = intrinsic_families; *family; family++) {
        const size_t length = strlen((*family)->prefix);
        for (uint32_t i = 0; !strncmp(name, (*family)->prefix, length) && i < (*family)->count; i++) {
            if (!row_has_name(&(*family)->rows[i], name + length)) continue;
            *form = (IntrinsicForm){.family = *family, .row = &(*family)->rows[i]};
            return true;
        }
    }
    return false;
}

// A call's types, laid out as a form's are.
typedef struct {
    LlvmType result, operands[MAX_INTRINSIC_OPERANDS + 1];
    const LlvmType *results;
    uint32_t result_count, operand_count;
} CallTypes;

static void list_call_types(const Lowering *l, const Prototype *prototype, CallTypes *types) {
    types->result = prototype->result.value.type;
    types->results = &types->result;
    types->result_count = types->result != TYPE_VOID;
    if (is_composite_kind(&l->types, types->result, COMPOSITE_STRUCT)) {
        types->results = composite_of(&l->types, types->result)->fields;
        types->result_count = (uint32_t)composite_of(&l->types, types->result)->count;
    }
    types->operand_count = min_u32(prototype->count, COUNT_OF(types->operands));
    for (uint32_t i = 0; i < types->operand_count; i++) types->operands[i] = prototype->arguments[i].value.type;
}

static bool form_has_types(const IntrinsicForm *form, const CallTypes *types) {
    if (form->operand_count != types->operand_count || form->result_count != types->result_count) return false;
    for (uint32_t i = 0; i < form->operand_count; i++)
        if (form->operands[i].type != types->operands[i]) return false;
    for (uint32_t i = 0; i < form->result_count; i++)
        if (form->results[i] != types->results[i]) return false;
    return form->returns_struct == is_composite(types->result);
}

static _Noreturn void fail_types(Lowering *l, const char *name, const CallTypes *types) {
    for (uint32_t i = 0; i <= types->operand_count; i++) {
        const LlvmType type = i < types->operand_count ? types->operands[i] : types->result;
        if (!is_composite_kind(&l->types, type, COMPOSITE_SYNTAX)) (void)llvm_part_count(l, type);
    }
    const Composite function = {
        .kind = COMPOSITE_FUNCTION, .count = types->operand_count, .element = types->result, .fields = types->operands};
    lowering_fail(l, ERROR_INVALID, "intrinsic 'llvm.%s' has no form of type '%s'", name,
                  SPELL(l, literal_type(&l->types, &function, l->scratch)));
}

// Its operands come first, and then its results.
static LlvmType nth_type(const IntrinsicForm *form, uint32_t n) {
    return n < form->operand_count ? form->operands[n].type : form->results[n - form->operand_count];
}

static const IntrinsicForm *find_form(Lowering *l, const char *name, const CallTypes *types) {
    const IntrinsicFamily *const *family = intrinsic_families;
    while (strncmp(name, (*family)->prefix, strlen((*family)->prefix)) != 0) family++;
    const char *rest = name + strlen((*family)->prefix);
    IntrinsicForm form = {.family = *family};
    for (const Intrinsic *row = form.family->rows; row < form.family->rows + form.family->count; row++) {
        if (row->name[0] != rest[0]) continue;
        const bool may_spell = form.family == &avx512_intrinsics && intrinsic_spells_type(row);
        const LlvmType spelled = may_spell ? intrinsic_spelled_type(row, rest) : TYPE_VOID;
        if (may_spell ? spelled == TYPE_VOID : !row_has_name(row, rest)) continue;
        form.row = row;
        if (may_spell)
            intrinsic_instantiate(&form, held_type(l->pointer), spelled, TYPE_VOID);
        else if (!intrinsic_match(&form, held_type(l->pointer), types->results, types->result_count, types->operands,
                                  types->operand_count))
            continue;
        if (!form_has_types(&form, types)) continue;
        return arena_copy(l->module->arena, &form, sizeof form);
    }
    if (form.row) fail_types(l, name, types);
    lowering_fail(l, ERROR_UNSUPPORTED, "intrinsic 'llvm.%s' is unknown or not supported", name);
}

static void check_constant(const Lowering *l, const IntrinsicCall *call, uint32_t index,
                           const IntrinsicOperand *operand) {
    const Node *node = node_at(l->b.fn, call->operands[index]);
    if (!is_constant(l->b.fn, call->operands[index]))
        lowering_fail(l, ERROR_INVALID, "operand %u of 'llvm.%s' must be a constant", index + 1, call->name);
    if (!operand->has_range) return;
    if (node->op == OP_CONST) {
        const int64_t value = operand->least < 0 ? const_signed(node) : (int64_t)const_bits(node);
        if (value >= operand->least && value <= operand->greatest) return;
    }
    lowering_fail(l, ERROR_INVALID, "operand %u of 'llvm.%s' must be %s from %" PRId64 " to %" PRId64, index + 1,
                  call->name, is_vector(node->type) ? "one constant in all lanes," : "a constant", operand->least,
                  operand->greatest);
}

// Whether it is x86's, AArch64's or POWER's, and works on vectors of float: those architectures keep their denormals.
static bool expects_denormals(const IntrinsicForm *form) {
    const IntrinsicFamily *family = form->family;
    if (family != &x86_intrinsics && family != &avx512_intrinsics && family != &aarch64_intrinsics &&
        family != &power_intrinsics)
        return false;
    for (uint32_t i = 0; i < form->operand_count + form->result_count; i++) {
        const LlvmType type = nth_type(form, i);
        if (is_vector(type) && lane_kind(type) == LANE_F32) return true;
    }
    return false;
}

static inline Ref build_row(Builder *b, const Intrinsic *row, const IntrinsicCall *call) {
    if (row->build) return row->build(b, call);
    const bool takes_promises = op_has(row->op, ON_FLOATS) && op_typing(row->op) == TYPING_SAME && !row->argument;
    return build_plain_op(b, call, call->type, takes_promises ? call->flags & (MAY_REASSOCIATE - 1) : row->argument);
}

static NEVER_INLINE Ref build_on_held_floats(Lowering *l, const IntrinsicForm *form, const IntrinsicCall *call) {
    FloatBuilder f;
    float_builder_init(&f, &l->b, l->isa, l->position);
    for (uint32_t i = 0; i < form->operand_count + form->result_count; i++) float_builder_note(&f, nth_type(form, i));
    const Ref built = build_row(&f.b, form->row, call);
    float_builder_finish(&f, &l->b);
    return built;
}

LlvmValue llvm_intrinsic(Lowering *l, const char *name, const Prototype *prototype, uint32_t flags,
                         const IntrinsicForm **cache) {
    Builder *b = &l->b;
    CallTypes types;
    list_call_types(l, prototype, &types);
    if (!*cache || !form_has_types(*cache, &types)) *cache = find_form(l, name, &types);
    const IntrinsicForm *form = *cache;
    const Intrinsic *row = form->row;
    const bool is_mirrored = form->family->numbers_lanes_as_llvm && (row->build || !op_is_lanewise(row->op));

    Ref results[MAX_INTRINSIC_RESULTS] = {0};
    IntrinsicCall call = {.op = row->op,
                          .argument = row->argument,
                          .flags = flags,
                          .count = form->operand_count,
                          .results = results,
                          .name = name,
                          .position = l->position};
    if (form->result_count) call.type = held_type(form->results[0]);
    for (uint32_t i = 0; i < call.count; i++) {
        call.operands[i] = prototype->arguments[i].value.ref;
        call.alignments[i] = prototype->arguments[i].attributes.alignment;
        if (form->operands[i].is_constant) check_constant(l, &call, i, &form->operands[i]);
        if (is_mirrored) call.operands[i] = mirror_lanes(b, call.operands[i]);
    }
    if (expects_denormals(form)) b->fn->flags |= FUNCTION_KEEPS_DENORMALS;
    const Ref built = form->has_held_floats ? build_on_held_floats(l, form, &call) : build_row(b, row, &call);
    if (!form->returns_struct) results[0] = built;

    LlvmValue value = llvm_new_value(l, types.result);
    for (uint32_t i = 0; i < form->result_count; i++) {
        if (type_of(b->fn, results[i]) != held_type(form->results[i]))
            intrinsic_fail(b, &call, ERROR_INTERNAL, "was built with the wrong type");
        llvm_set_part(l, &value, i, is_mirrored ? mirror_lanes(b, results[i]) : results[i]);
    }
    return value;
}
