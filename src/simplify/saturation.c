// An operation between two opaque nodes is not folded, shared or dropped, and stays in order with control registers.
#include "simplify/saturation.h"

#include "ir/control_registers.h"

bool sets_saturation_flag(const Module *module, const Node *node) {
    static const bool ops[OP_COUNT] = {
        [OP_SADD_SAT] = true,  [OP_UADD_SAT] = true,   [OP_SSUB_SAT] = true,  [OP_USUB_SAT] = true,
        [OP_NARROW_SS] = true, [OP_NARROW_SU] = true,  [OP_NARROW_UU] = true, [OP_SQDMULH] = true,
        [OP_SQRDMULH] = true,  [OP_SQSHL] = true,      [OP_UQSHL] = true,     [OP_SQRSHL] = true,
        [OP_UQRSHL] = true,    [OP_SQSHLU] = true,     [OP_SUQADD] = true,    [OP_USQADD] = true,
        [OP_VMHADDSHS] = true, [OP_VMHRADDSHS] = true, [OP_VMSUMUHS] = true,  [OP_VMSUMSHS] = true,
        [OP_VSUM2SWS] = true,  [OP_VSUMSWS] = true,    [OP_SQRDMLAH] = true,  [OP_SQRDMLSH] = true};
    const bool converts = (node->op == OP_FPTOSI_SAT || node->op == OP_FPTOUI_SAT) && is_vector(node->type);
    return ops[node->op] || (converts && module->saturation_registers >> CONTROL_VSCR & 1);
}

Ref pin_saturating_operation(Builder *b, Node node) {
    const uint32_t registers = b->fn->module->saturation_registers;
    for (ControlRegister reg = 0; reg < CONTROL_REGISTER_COUNT; reg++)
        if (registers >> reg & 1 && !control_is_of(reg, b->target->arch->isa))
            function_fail(b->fn, ERROR_UNSUPPORTED,
                          "it saturates and the module reads %s, whose flag for that this target does not keep",
                          control_layouts[reg].name);
    node.args[0] = build_unary(b, OP_OPAQUE, node.args[0]);
    return build_unary(b, OP_OPAQUE, builder_emit(b, &node));
}
