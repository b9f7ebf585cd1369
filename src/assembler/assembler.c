// Takes the assembler through a module: its own assembly, each function's statements, and the end.
#include "assembler/state.h"

// The budget bounds the time and memory that expansions take. It counts roughly in bytes, and grows with the text.
enum { BASE_BUDGET = 1 << 26, BUDGET_PER_BYTE = 1024, WORD_BYTES = 4 };

static Asm *assembler_of(const MachineFunction *mf) { return (Asm *)mf->reader; }

static void grant_budget(Asm *a, const char *text) { a->state->budget += BUDGET_PER_BYTE * (uint64_t)strlen(text); }

static void close_sections(Asm *a) {
    AsmState *state = a->state;
    asm_emit_literals(a, NULL);
    for (uint32_t i = 0; i < state->written.count; i++) asm_close_section(a, state->written.items[i]);
    state->written.count = 0;
}

static uint32_t read_statement(const MachineFunction *mf, const MachineInst *inst) {
    Asm *a = assembler_of(mf);
    AsmState *state = a->state;
    MachineStatement *statement = machine_statement(mf, inst);
    if (!statement->piece) {
        statement->text = asm_substitute(a, mf, inst);
        state->home->open = statement->piece = asm_new_piece(a, state->home->id);
        ARRAY_PUSH(a->arena, state->statements, statement->piece);
        grant_budget(a, statement->text);
        asm_run_text(a, statement->text, statement->source->position);
        if (state->choice.current != state->home || state->open_frame != &state->function_frame || a->is_intel)
            asm_fail(a, ERROR_UNSUPPORTED, "inline assembly must end in its function's section, frame and syntax");
        if (a->syntax->has_words && (statement->piece->bytes.count % WORD_BYTES || statement->piece->stretches.count))
            asm_align(a, WORD_BYTES);
        state->home->open = NULL;
    }
    return statement->piece->stretches.count ? VARYING_SIZE : statement->piece->bytes.count;
}

static uint32_t place_statement(const MachineStatement *statement, uint32_t offset) {
    statement->piece->origin = IN_FUNCTION;
    return asm_place_piece(statement->piece, offset);
}

static bool relax_statements(const MachineFunction *mf) {
    Asm *a = assembler_of(mf);
    AsmState *state = a->state;
    state->function->origin = IN_FUNCTION;
    bool has_changed = false;
    uint64_t total = 0;
    for (uint32_t i = 0; i < state->statements.count; i++) {
        AsmPiece *piece = state->statements.items[i];
        has_changed |= asm_relax_piece(a, piece, state->rounds);
        for (uint32_t j = 0; j < piece->stretches.count; j++) total += piece->stretches.items[j].size;
    }
    if (total > state->budget || !has_changed) asm_spend(a, total);
    state->rounds++;
    return has_changed;
}

static uint32_t alignment_of_statements(const MachineFunction *mf) {
    const AsmState *state = assembler_of(mf)->state;
    uint32_t alignment = 1;
    for (uint32_t i = 0; i < state->statements.count; i++)
        alignment = max_u32(alignment, state->statements.items[i]->alignment);
    return alignment;
}

static void enter_afresh(Asm *a, SectionId id) {
    AsmSection *section = asm_section(a, id, 0);
    a->state->choice = (AsmSectionChoice){section, section};
    a->state->pushed.count = 0;
}

static void read_module_assembly(Asm *a) {
    const Module *module = a->state->object->module;
    AsmSources statements = {0};
    bool in_comment = false;
    for (uint32_t i = 0; i < module->assembly.count; i++) {
        grant_budget(a, module->assembly.items[i].text);
        asm_split(a, module->assembly.items[i].text, module->assembly.items[i].position, &in_comment, &statements);
    }
    asm_run(a, statements.items, statements.count);
    if (a->state->open_frame) asm_fail(a, ERROR_INVALID, "a frame is not closed");
    a->is_intel = false;
    if (in_comment) asm_fail(a, ERROR_INVALID, "a comment is not closed");
    close_sections(a);
    asm_add_frames(a, false); // ARM's index must be in the order of the code
}

Asm *asm_create(Object *object) {
    Arena *arena = object->arena;
    Asm *a = ARENA_NEW(arena, Asm, 1);
    *a = (Asm){.reader = {read_statement, place_statement, relax_statements, alignment_of_statements},
               .syntax = object->target->arch->syntax,
               .target = object->target,
               .arena = arena,
               .state = ARENA_ZEROED(arena, AsmState, 1)};
    a->state->object = object;
    a->state->budget = BASE_BUDGET;
    a->state->source.position = NO_POSITION;
    // The object's symbols become its own, since assembly may define or change those that it inherits.
    Module *module = object->module;
    ARRAY_RESERVE(arena, module->symbols, module->symbols.capacity - module->symbols.count + 1);
    enter_afresh(a, object->text);
    read_module_assembly(a);
    return a;
}

const StatementReader *asm_begin_function(Asm *a, SymbolId function) {
    AsmState *state = a->state;
    const SectionId section = object_home_of(state->object, symbol_at(state->object->module, function));
    object_definition(state->object, function)->code.section = section;
    enter_afresh(a, section);
    state->home = state->choice.current;
    state->function = asm_new_piece(a, section);
    state->function_frame = (AsmFrame){.start.piece = state->function};
    state->open_frame = &state->function_frame;
    state->statements.count = state->rounds = 0;
    return &a->reader;
}

void asm_end_function(Asm *a, Location start) {
    AsmState *state = a->state;
    ARRAY_PUSH(a->arena, state->statements, state->function);
    for (uint32_t i = 0; i < state->statements.count; i++) {
        state->statements.items[i]->origin = start.section;
        state->statements.items[i]->start += start.offset;
    }
    for (uint32_t i = 0; i < state->statements.count; i++) asm_write_piece(a, state->statements.items[i]);
    state->home = NULL;
    state->open_frame = NULL;
    close_sections(a);
}

void asm_finish_sections(Asm *a) {
    AsmState *state = a->state;
    uint64_t *keys = ARENA_NEW(a->arena, uint64_t, state->postponed.count);
    for (uint32_t i = 0; i < state->postponed.count; i++)
        keys[i] = (uint64_t)state->postponed.items[i]->subsection << 32 | i;
    sort_keys(keys, state->postponed.count);
    for (uint32_t i = 0; i < state->postponed.count; i++)
        asm_close_section(a, state->postponed.items[(uint32_t)keys[i]]);
    if (a->target->is_jit) {
        enter_afresh(a, state->object->text);
        asm_add_far_jumps(a);
        close_sections(a);
    }
    asm_add_frames(a, true);
}

void asm_finish_symbols(Asm *a) {
    asm_export_labels(a);
    asm_resolve_fixups(a);
    asm_export_versions(a);
}
