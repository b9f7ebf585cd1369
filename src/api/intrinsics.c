// Lists the intrinsics of the reader's tables. Each form is compiled as a function of its own, which shows whether
// the target has it natively.
#include "api/floats.h"
#include "api/passes.h"
#include "lowering/module.h"

#include <stdio.h>

typedef struct {
    riffle_context *context;
    Target target;
    Arena *arena; // for one form
    riffle_intrinsic_handler *handler;
    void *user;
} Catalogue;

// A call of a form. Some forms need what their shape does not say, so a second try differs from the first.
typedef struct {
    IntrinsicForm form;
    bool is_second_try; // in a variadic function, with constants of 0 rather than 1
    bool is_valid;
    riffle_intrinsic result;
} Trial;

// A scalar form of the target's own may take a move for each operand and for the result.
enum { LONGEST_NATIVE_FORM = 4 };

static bool is_at_home(const IntrinsicFamily *family, const Target *target) {
    static const IntrinsicFamily *const own[] = {[ISA_X86_64] = &x86_intrinsics,
                                                 [ISA_AARCH64] = &aarch64_intrinsics,
                                                 [ISA_ARMV7] = &arm_intrinsics,
                                                 [ISA_POWER] = &power_intrinsics};
    return own[target->arch->isa] == (family == &avx512_intrinsics ? &x86_intrinsics : family);
}

// Whether the node only moves a value, or says where it is.
static bool is_plumbing(const Function *fn, const Node *node) {
    const Op op = (Op)node->op;
    if (op == OP_EXTRACT || op == OP_INSERT) return is_const_equal(fn, node->args[op == OP_INSERT ? 2 : 1], 0);
    if (op == OP_SELECT) return is_mask(type_of(fn, node->args[0])); // which is part of the instruction that it masks
    if (op == OP_PROMOTED || op == OP_BIT_LANES || (is_mask(node->type) && (op == OP_SLICE || op == OP_AND)))
        return true;
    return op_has(op, FLOATS_FREE | PINNED) || op == OP_RETURN || op == OP_BITCAST || op == OP_VIEW;
}

static void measure(riffle_context *context, const Function *fn, const Target *target, Trial *trial) {
    riffle_intrinsic *intrinsic = &trial->result;
    Arena legal_memory = {.errors = &context->errors, .parent = fn->arena};
    const Workspace workspace = {
        .module = fn->module, .shuffles = &context->shuffles, .scratch = &context->scratch, .legal = &legal_memory};
    const MachineFunction *mf = select_only(&workspace, fn, target);
    const Function *legal = mf->fn;
    uint32_t operations = 0;
    for (Ref ref = 1; ref < legal->nodes.count; ref++) {
        operations += !is_plumbing(legal, node_at(legal, ref));
        intrinsic->calls |= op_of(legal, ref) == OP_CALL;
    }
    for (BlockId id = 0; id < mf->blocks.count; id++) {
        const InstArray insts = mf->blocks.items[id].insts;
        for (uint32_t i = 0; i < insts.count; i++)
            intrinsic->instructions +=
                insts.items[i].opcode >= MI_FIRST_TARGET_OPCODE || insts.items[i].opcode == MI_CALL;
    }
    const bool is_own = operations == 1 && is_at_home(trial->form.family, target);
    intrinsic->is_native = !intrinsic->calls && intrinsic->instructions <= (is_own ? LONGEST_NATIVE_FORM : 1);
}

static LlvmValue sample_constant(Lowering *l, const IntrinsicOperand *operand, int64_t value) {
    if (operand->has_range && (value < operand->least || value > operand->greatest)) value = operand->least;
    return (LlvmValue){operand->type, build_const(&l->b, held_type(operand->type), (uint64_t)value)};
}

static LlvmType result_type(Lowering *l, const IntrinsicForm *form) {
    if (!form->returns_struct) return form->result_count ? form->results[0] : TYPE_VOID;
    const Composite shape = {.kind = COMPOSITE_STRUCT, .count = form->result_count, .fields = form->results};
    return literal_type(&l->types, &shape, l->scratch);
}

static void compile_form(const Catalogue *catalogue, Trial *trial) {
    const IntrinsicForm *form = &trial->form;
    riffle_intrinsic *intrinsic = &trial->result;
    riffle_context *context = catalogue->context;
    Lowering l;
    lowering_init(&l, module_create(catalogue->arena, catalogue->target.layout), catalogue->target.arch->isa,
                  &context->scratch);
    Argument arguments[MAX_INTRINSIC_OPERANDS] = {0};
    LlvmValue parameters[MAX_INTRINSIC_OPERANDS];
    const Prototype prototype = {.result.value.type = result_type(&l, form),
                                 .arguments = arguments,
                                 .count = form->operand_count,
                                 .fixed_count = form->operand_count,
                                 .is_variadic = trial->is_second_try && !form->result_count};
    Text type = {catalogue->arena, {0}};
    text_format(&type, "%s (", SPELL(&l, prototype.result.value.type));
    for (uint32_t i = 0; i < form->operand_count; i++) {
        arguments[i].value.type = form->operands[i].type;
        text_format(&type, "%s%s", i ? ", " : "", SPELL(&l, form->operands[i].type));
    }
    text_add_char(&type, ')');
    intrinsic->type = type.chars.items;

    llvm_begin_function(&l, module_symbol(l.module, "f", 1), &prototype, parameters);
    for (uint32_t i = 0; i < form->operand_count; i++)
        arguments[i].value = form->operands[i].is_constant
                                 ? sample_constant(&l, &form->operands[i], !trial->is_second_try)
                                 : parameters[i];
    llvm_return(&l, llvm_intrinsic(&l, intrinsic->name + strlen("llvm."), &prototype, 0, &form));
    const Function *fn = llvm_finish_function(&l);
    trial->is_valid = true;
    measure(context, fn, &catalogue->target, trial);
}

static bool try_compile_form(const Catalogue *catalogue, Trial *trial) {
    if (API_FAILED(catalogue->context)) return false;
    arena_reset(catalogue->arena);
    arena_reset(&catalogue->context->scratch);
    compile_form(catalogue, trial);
    return true;
}

enum { NAME_SIZE = 96 };

// Returns false if memory has run out.
static bool list_forms(const Catalogue *catalogue, const IntrinsicFamily *family, const Intrinsic *row,
                       const char *filter) {
    const Errors *errors = &catalogue->context->errors;
    const SampleTypes ts = intrinsic_sample_types(strchr(row->shape, 'T') ? row->types : 0),
                      us = intrinsic_sample_types(strchr(row->shape, 'U') ? row->other_types : 0);
    for (uint32_t i = 0; i < ts.count * us.count; i++) {
        const LlvmType t = ts.items[i / us.count], u = us.items[i % us.count];
        char name[NAME_SIZE];
        (void)snprintf(name, sizeof name, "llvm.%s%s", family->prefix, intrinsic_name(row, t).chars);
        if (filter && !strstr(name, filter)) continue;
        if (strstr(row->shape, "Us") && is_vector(u) != is_vector(t)) continue;
        if (strstr(row->shape, "Us") && lane_count(u) != lane_count(t)) continue;
        Trial trial = {.form = {.family = family, .row = row}, .result.name = name};
        intrinsic_instantiate(&trial.form, catalogue->target.layout.pointer, t, u);
        bool compiles = try_compile_form(catalogue, &trial);
        trial.is_second_try = !trial.is_valid && errors->kind == ERROR_INVALID;
        if (trial.is_second_try) compiles = try_compile_form(catalogue, &trial);
        if (!compiles && errors->kind == ERROR_OUT_OF_MEMORY) return false;
        if (!compiles) trial.result.refusal = errors->message;
        if (trial.is_valid || errors->kind != ERROR_INVALID) catalogue->handler(catalogue->user, &trial.result);
    }
    return true;
}

static bool try_choose_target(Catalogue *catalogue) {
    if (API_FAILED(catalogue->context)) return false;
    catalogue->target = context_target(catalogue->context);
    return true;
}

bool riffle_list_intrinsics(riffle_context *context, const char *filter, riffle_intrinsic_handler *handler,
                            void *user) {
    Catalogue catalogue = {.context = context, .arena = &context->linking, .handler = handler, .user = user};
    const fenv_t floats = use_default_floats();
    bool succeeds = try_choose_target(&catalogue);
    for (const IntrinsicFamily *const *family = intrinsic_families; succeeds && *family; family++) {
        for (const Intrinsic *row = (*family)->rows; succeeds && row < (*family)->rows + (*family)->count; row++)
            succeeds = list_forms(&catalogue, *family, row, filter);
    }
    restore_floats(&floats);
    if (!succeeds) context_record_error(context);
    return succeeds;
}
