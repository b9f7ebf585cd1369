// Checks each coroutine of a module, and replaces it with its three parts.
#include "lowering/coroutines/coroutine.h"

#include "simplify/slots.h"

// An `alloca` outside the entry block that runs at most once, and has a fixed size, is as good as a slot.
static void fix_allocas(Function *fn, Arena *arena) {
    const Cfg cfg = cfg_analyze(fn, arena);
    for (uint32_t rank = 0; rank < cfg.count; rank++) {
        const Block block = fn->blocks.items[cfg.order[rank]];
        for (Ref ref = block.first; ref < block.last && !cfg.blocks[cfg.order[rank]].loop_depth; ref++) {
            Node *node = &fn->nodes.items[ref];
            const Node *size = node_at(fn, node_operands(node).refs[0]);
            if (node->op != OP_ALLOCA || size->op != OP_MUL || !is_const_equal(fn, size->args[0], 1)) continue;
            const uint64_t bytes = const_bits(node_at(fn, size->args[1]));
            if (bytes > MAX_FRAME_BYTES) continue;
            *node = (Node){OP_SLOT, 0, node->type, {function_add_slot(fn, max_u32((uint32_t)bytes, 1), node->args[1])}};
        }
    }
}

// The caller's copy of what is passed by value lasts only as long as the ramp, so each becomes a slot.
static void take_over_parameters(Coroutine *c) {
    Function *fn = c->fn;
    const Signature *signature = signature_at(fn->module, fn->signature);
    c->slots = ARENA_ZEROED(c->arena, SlotPlace, fn->slots.count + signature->param_count);
    for (Ref ref = fn->blocks.items[0].first; ref < fn->blocks.items[0].last; ref++) {
        Node *node = &fn->nodes.items[ref];
        const Param *param = node->op == OP_PARAM ? &signature->params[node->args[0]] : NULL;
        if (!param || !(param->flags & PARAM_BY_VALUE) || !param->size) continue;
        const uint32_t slot = function_add_slot(fn, param->size, param->alignment);
        c->slots[slot] = (SlotPlace){.is_copied = true, .copy_of = node->args[0] + 1};
        *node = (Node){OP_SLOT, 0, node->type, {slot}};
    }
}

static void take_only_one(const Coroutine *c, Ref *only, Ref ref, const char *name) {
    if (*only != NO_REF) function_fail(c->fn, ERROR_INVALID, "a coroutine has only one 'llvm.coro.%s'", name);
    *only = ref;
}

static void find_marks(Coroutine *c) {
    const Function *fn = c->fn;
    IndexArray finals = {0};
    for (uint32_t rank = 0; rank < fn->cfg->count; rank++) {
        const Block block = fn->blocks.items[fn->cfg->order[rank]];
        for (Ref ref = block.first; ref < block.last; ref++) {
            const Node *node = node_at(fn, ref);
            if (is_mark(node, MARK_ID)) take_only_one(c, &c->id, ref, "id");
            if (is_mark(node, MARK_BEGIN)) take_only_one(c, &c->begin, ref, "begin");
            IndexArray *suspends = node->args[1] ? &finals : &c->suspends;
            if (is_mark(node, MARK_SUSPEND)) ARRAY_PUSH(c->arena, *suspends, ref);
        }
    }
    if (c->id == NO_REF || c->begin == NO_REF)
        function_fail(fn, ERROR_INVALID, "a coroutine needs an 'llvm.coro.id' and an 'llvm.coro.begin'");
    c->resumable = c->suspends.count;
    for (uint32_t i = 0; i < finals.count; i++) ARRAY_PUSH(c->arena, c->suspends, finals.items[i]);
}

static void number_saves(Coroutine *c) {
    c->states = ARENA_ZEROED(c->arena, uint32_t, c->fn->nodes.count);
    for (uint32_t i = 0; i < c->suspends.count; i++) {
        const Ref save = arg_of(c->fn, c->suspends.items[i], 0);
        if (!is_mark(node_at(c->fn, save), MARK_SAVE) || c->states[save])
            function_fail(c->fn, ERROR_INVALID, "each 'llvm.coro.suspend' needs its own 'llvm.coro.save', or 'none'");
        if (!comes_after_begin(c, save))
            function_fail(c->fn, ERROR_INVALID, "the coroutine may suspend before its 'llvm.coro.begin'");
        c->states[save] = i + 1;
    }
}

// Slots become values first, at any level, so that the frame holds no more than it must.
static void analyze(Coroutine *c, const Function *read) {
    Function *fn = function_copy(read, c->arena, 0);
    fix_allocas(fn, c->arena);
    thread_suspends(fn, c->arena);
    c->fn = fn = promote_slots(fn, NULL, c->arena);
    take_over_parameters(c);
    const Cfg cfg = cfg_analyze(fn, c->arena);
    fn->cfg = arena_copy(c->arena, &cfg, sizeof cfg);
    fn->uses = count_uses(fn, &cfg, c->arena);
    c->homes = blocks_of_nodes(fn, &cfg, c->arena);
    find_marks(c);
    number_saves(c);
    for (uint32_t part = 0; part < PART_COUNT; part++) view_part(c, (Part)part);
    const BlockId begin = c->homes[c->begin];
    for (uint32_t part = PART_RESUME; part <= PART_DESTROY; part++)
        if (begin != 0 && c->views[part].cfg.blocks[begin].rank != NO_BLOCK)
            function_fail(fn, ERROR_INVALID, "'llvm.coro.begin' may run again after a suspend");
    lay_out_frame(c);
}

static void split_coroutine(Lowering *l, SymbolId id) {
    static const char suffixes[][sizeof ".destroy"] = {[PART_RESUME] = ".resume", [PART_DESTROY] = ".destroy"};
    const Symbol ramp = *symbol_at(l->module, id);
    Coroutine c = {.l = l, .arena = l->scratch};
    l->position = ramp.position;
    analyze(&c, ramp.function);
    SymbolId symbols[PART_COUNT] = {[PART_RAMP] = id};
    for (uint32_t part = PART_RESUME; part <= PART_DESTROY; part++) {
        symbols[part] = add_own_symbol(l, ramp.name, suffixes[part], SYMBOL_FUNCTION);
        Symbol *symbol = symbol_at(l->module, symbols[part]);
        symbol->section = ramp.section;
        symbol->comdat = ramp.comdat;
        symbol->alignment = ramp.alignment;
        symbol->warned_frame_size = ramp.warned_frame_size;
    }
    for (uint32_t part = 0; part < PART_COUNT; part++)
        define_part(l, symbols[part], build_part(&c, (Part)part, symbols));
}

void split_coroutines(Lowering *l) {
    IndexArray *coroutines = &l->whole->coroutines;
    for (uint32_t i = 0; i < coroutines->count; i++) {
        arena_reset(l->scratch);
        split_coroutine(l, coroutines->items[i]);
    }
    coroutines->count = 0;
}
