// Makes a function call a profiler when it starts or returns, as -pg and -finstrument-functions-after-inlining ask.
#include "base/word_list.h"
#include "ir/rewriter.h"
#include "lowering/module_state.h"

static bool is_one_of(const char *names, const char *name) { return word_list_has(names, name, strlen(name)); }

// Its name says what it takes.
static void call_hook(const Lowering *l, Builder *b, const char *name) {
    if (!name || !*name) return;
    if (l->isa == ISA_ARMV7 && !strcmp(name, "llvm.arm.gnu.eabi.mcount")) {
        b->fn->flags |= FUNCTION_CALLS_GNU_MCOUNT;
        return;
    }
    name += *name == '\1';
    const bool takes_function = is_one_of("__cyg_profile_func_enter __cyg_profile_func_exit", name);
    if (!takes_function && !is_one_of("mcount .mcount _mcount __mcount __cyg_profile_func_enter_bare", name))
        function_fail(b->fn, ERROR_UNSUPPORTED, "the profiler's function '%s' is not supported", name);
    Ref arguments[2];
    uint32_t count = 0;
    if (takes_function) {
        arguments[count++] = build_symbol(b, b->fn->symbol, 0);
        symbol_at(l->module, b->fn->symbol)->is_only_called_here = false;
    }
    if (takes_function || l->isa == ISA_AARCH64)
        arguments[count++] = build_node(b, OP_FRAME_QUERY, FRAME_RETURN_ADDRESS, held_type(l->pointer), 0, 0, 0);
    build_library_call(b, name, TYPE_VOID, arguments, count);
}

static void copy_block(const Lowering *l, Rewriter *r, BlockId id, const FunctionAttributes *attributes) {
    Builder *b = &r->builder;
    const Block block = r->old->blocks.items[id];
    const List phis = rewriter_phis(r, id);
    builder_begin_block(b, id);
    for (uint32_t i = 0; i < phis.count; i++)
        rewriter_define(r, phis.items[i], build_phi(b, type_of(r->old, phis.items[i]), i));
    if (id == 0) call_hook(l, b, attributes->entry_hook);
    bool has_left = false;
    for (Ref ref = block.first; ref <= block.last; ref++) {
        const Node *old = node_at(r->old, ref);
        if (!rewriter_needs_in_body(r, ref)) continue;
        rewriter_reach(r, ref);
        if (!has_left && (old->op == OP_RETURN || (old->op == OP_CALL && old->aux & CALL_ENDS_FUNCTION))) {
            call_hook(l, b, attributes->exit_hook);
            has_left = true;
        }
        if (old->op == OP_JUMP) {
            const List next = rewriter_phis_after(r, old);
            build_jump(b, old->args[2], rewriter_jump_values(r, old, next, 0), next.count);
        } else {
            Node node;
            rewriter_translate(r, old, &node);
            rewriter_define(r, ref, builder_emit(b, &node));
        }
    }
}

void call_profilers(Lowering *l) {
    IndexArray *profiled = &l->whole->profiled;
    for (uint32_t i = 0; i < profiled->count; i++) {
        const SymbolId id = profiled->items[i];
        Rewriter r;
        arena_reset(l->scratch);
        rewriter_init(&r, symbol_at(l->module, id)->function, NULL, l->scratch, builder_emit);
        for (uint32_t rank = 0; rank < r.cfg.count; rank++)
            copy_block(l, &r, r.cfg.order[rank], &global_at(l, id)->attributes);
        rewriter_reach(&r, NO_REF);
        symbol_at(l->module, id)->function = function_copy(r.builder.fn, l->module->arena, 0);
    }
    profiled->count = 0;
}
