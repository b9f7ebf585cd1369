// Reports the calls that have survived of functions that must not be called, and frames that are larger than was asked.
#include "api/requested_diagnostics.h"

#include "ir/cfg.h"
#include "ir/module.h"

static void report_call(const Function *fn, const Symbol *callee, Errors *errors) {
    const char *caller = symbol_at(fn->module, fn->symbol)->name;
    if (callee->call_error)
        fail(errors, ERROR_INVALID, fn->position, "'@%s' calls '@%s', which is marked \"dontcall-error\"%s%s", caller,
             callee->name, callee->call_error[0] ? ": " : "", callee->call_error);
    if (callee->call_warning)
        warn(errors, fn->position, "'@%s' calls '@%s', which is marked \"dontcall-warn\"%s%s", caller, callee->name,
             callee->call_warning[0] ? ": " : "", callee->call_warning);
}

static void report_forbidden_calls(const Function *fn, Arena *scratch) {
    const Cfg cfg = cfg_analyze(fn, scratch);
    for (uint32_t i = 0; i < cfg.count; i++) {
        const Block block = fn->blocks.items[cfg.order[i]];
        for (Ref ref = block.first; ref <= block.last; ref++) {
            if (op_of(fn, ref) != OP_CALL) continue;
            const Node *callee = node_at(fn, arg_of(fn, ref, 0));
            if (callee->op == OP_SYMBOL) report_call(fn, symbol_at(fn->module, callee->args[0]), scratch->errors);
        }
    }
}

void report_requested_diagnostics(const MachineFunction *mf) {
    const Function *fn = mf->fn;
    const Symbol *symbol = symbol_at(fn->module, fn->symbol);
    const uint32_t bytes = mf->frame.locals_bytes + fn->outgoing_bytes;
    if (fn->module->has_forbidden_callees) report_forbidden_calls(fn, mf->arena);
    if (symbol->warned_frame_size && bytes >= symbol->warned_frame_size)
        warn(mf->arena->errors, fn->position, "the frame of '@%s' holds %u bytes, past its \"warn-stack-size\" of %u",
             symbol->name, bytes, symbol->warned_frame_size - 1);
}
