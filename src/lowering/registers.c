// Lowers llvm.read_register and its kin. Only the control registers of the floating-point environment are known.
#include "intrinsics/control.h"
#include "lowering/module.h"

#include <strings.h>

RegisterAccess llvm_register_access_of(const char *intrinsic) {
    if (name_starts_with(intrinsic, "read_register") || name_starts_with(intrinsic, "read_volatile_register"))
        return REGISTER_READ;
    return name_starts_with(intrinsic, "write_register") ? REGISTER_WRITTEN : REGISTER_UNTOUCHED;
}

LlvmValue llvm_access_register(Lowering *l, const char *intrinsic, LlvmType result, LlvmValue written) {
    const bool writes = written.type != TYPE_VOID;
    const LlvmType type = writes ? written.type : result;
    if (writes) llvm_expect_type(l, TYPE_VOID, result);
    if (type != TYPE_I32 && type != TYPE_I64) llvm_fail_operand(l, intrinsic, "i32 or i64", type);
    return (LlvmValue){result, llvm_emit(l, writes ? OP_WRITE_CONTROL : OP_READ_CONTROL, 0, result, written.ref, 0, 0)};
}

ControlRegister llvm_find_register(Span name) {
    static const struct {
        char name[12];
        ControlRegister reg;
    } names[] = {{"fpcr", CONTROL_FPCR},
                 {"3:3:4:4:0", CONTROL_FPCR},
                 {"fpsr", CONTROL_FPSR},
                 {"3:3:4:4:1", CONTROL_FPSR},
                 {"fpscr", CONTROL_ARM_FPSCR}};
    for (uint32_t i = 0; i < COUNT_OF(names); i++)
        if (name.length == strlen(names[i].name) && !strncasecmp(name.chars, names[i].name, name.length))
            return names[i].reg;
    return CONTROL_REGISTER_COUNT;
}

void llvm_name_register(Lowering *l, Site access, ControlRegister reg, Position position) {
    Function *fn = symbol_at(l->module, access.function)->function;
    if (!fn) fn = l->b.fn; // it is still open
    Node *node = &fn->nodes.items[access.node];
    if (reg == CONTROL_REGISTER_COUNT)
        fail(l->errors, ERROR_UNSUPPORTED, position, "only the registers fpcr, fpsr and fpscr can be named");
    const Type type = node->op == OP_READ_CONTROL ? node->type : type_of(fn, node->args[0]);
    if (type != control_layouts[reg].type)
        fail(l->errors, ERROR_INVALID, position, "%s is a register of %u bits", control_layouts[reg].name,
             lane_bits(control_layouts[reg].type));
    node->aux = (uint16_t)reg;
    note_control_access(fn, node);
}
