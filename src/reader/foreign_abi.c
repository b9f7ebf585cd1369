// Warns where a module that was made for another architecture meets other code in a way that depends on the ABI.
// A front end has already lowered structs, narrow integers and `va_list` for the architecture that it had in mind.
#include "reader/parser.h"

static const char *param_hazard(const Param *param, bool is_sent) {
    if (param->flags & (PARAM_BY_VALUE | PARAM_IN_ARRAY | PARAM_IN_STRUCT | PARAM_STRUCT_RETURN))
        return "a struct by value";
    const bool is_narrow = !is_vector(param->type) && lane_bits(param->type) < 32;
    if (is_sent && is_narrow && !(param->flags & (PARAM_SIGN_EXTENDED | PARAM_ZERO_EXTENDED)))
        return "a narrow integer without 'signext' or 'zeroext'";
    return NULL;
}

static void check_signature(Parser *p, SymbolId id, SignatureId signature_id, bool is_caller) {
    const Signature *signature = signature_at(p->l.module, signature_id);
    const char *hazard = NULL;
    for (uint32_t i = 0; !hazard && i < signature->param_count; i++)
        hazard = param_hazard(&signature->params[i], is_caller);
    for (uint32_t i = 0; !hazard && i < signature->result_count; i++)
        hazard = param_hazard(&signature->results[i], !is_caller);
    if (!hazard || global_at(p, id)->has_been_warned_of) return;
    global_at(p, id)->has_been_warned_of = true;
    const Symbol *symbol = symbol_at(p->l.module, id);
    warn(p->l.errors, symbol->position,
         "'@%s' passes %s, as the module's own architecture does; code built for this one may expect otherwise",
         symbol->name, hazard);
}

void refuse_va_lists(const Parser *p) {
    const Module *module = p->l.module;
    for (uint32_t i = 0; i < module->definitions.count; i++) {
        const Function *fn = symbol_at(module, module->definitions.items[i])->function;
        for (Ref ref = 1; ref < fn->nodes.count; ref++)
            if (op_of(fn, ref) == OP_VA_START || op_of(fn, ref) == OP_VA_COPY)
                function_fail(fn, ERROR_UNSUPPORTED, "its 'va_list' is laid out for the module's own %s, not this one",
                              p->is_foreign ? "architecture" : "system");
    }
}

void check_foreign_abi(Parser *p) {
    const Module *module = p->l.module;
    for (uint32_t i = 0; i < module->definitions.count; i++) {
        const SymbolId id = module->definitions.items[i];
        const Symbol *symbol = symbol_at(module, id);
        if (symbol->linkage < LINKAGE_INTERNAL || global_at(p, id)->is_named_directly)
            check_signature(p, id, symbol->function->signature, false);
    }
    for (uint32_t i = 0; i < p->direct_calls.count; i++) {
        const NodeLink link = p->direct_calls.items[i];
        if (!symbol_at(module, link.subject)->is_defined)
            check_signature(p, link.subject, arg_of(symbol_at(module, link.function)->function, link.node, 2), true);
    }
}
