// The directives that choose a section.
#include "assembler/state.h"

enum { MAX_SUBSECTION = 8192 };

typedef struct {
    const char *name, *comdat;
    SectionKind kind;
    uint32_t flags;
    bool has_flags, has_entry_size, has_group;
    AsmLabel *link;
    int64_t unique; // or -1
} Request;

AsmSection *asm_section(Asm *a, SectionId id, uint32_t subsection) {
    AsmState *state = a->state;
    const uint32_t key[] = {id, subsection}, number = intern(&state->section_keys, a->arena, key, sizeof key);
    if (number == state->sections.count) {
        AsmSection *section = arena_copy(a->arena, &(AsmSection){id, subsection, NULL}, sizeof *section);
        ARRAY_PUSH(a->arena, state->sections, section);
    }
    return state->sections.items[number];
}

void asm_enter_section(Asm *a, AsmSection *section) {
    a->state->choice = (AsmSectionChoice){section, a->state->choice.current};
}

static Request request_by_name(const char *name) {
    const SpecialSection special = special_section(name);
    const Span whole = {name, (uint32_t)strlen(name)}, stem = {name, *name ? 1 + (uint32_t)strcspn(name + 1, ".") : 0};
    uint32_t flags = special.flags;
    if (asm_listed_name(whole, ".init .fini") >= 0) flags = IS_CODE;
    if (asm_listed_name(stem, ".ctors .dtors .toc .opd .got .data1") >= 0) flags = IS_WRITABLE;
    if (flags || asm_listed_name(stem, ".rodata .rodata1") >= 0) flags |= IS_LOADED;
    const bool is_marker = span_is(whole, ".note.GNU-stack");
    return (Request){.name = name, .kind = is_marker ? SECTION_BYTES : special.kind, .flags = flags, .unique = -1};
}

static const char *take_section_name(Asm *a) {
    Span name = {a->at + strspn(a->at, " \t"), 0};
    if (*name.chars == '"')
        name = asm_expect_name(a);
    else
        a->at = name.chars + (name.length = (uint32_t)strcspn(name.chars, ", \t"));
    if (!name.length) asm_fail(a, ERROR_INVALID, "expected a name");
    return arena_copy(a->arena, name.chars, name.length);
}

// That equal entries may be merged is not passed on, which only costs room.
static void read_flags(Asm *a, Request *request, Span letters) {
    static const char known[] = "awxToRe";
    static const uint8_t flags[] = {IS_LOADED,  IS_WRITABLE, IS_CODE,    IS_PER_THREAD,
                                    IS_ORDERED, IS_RETAINED, IS_EXCLUDED};
    request->has_flags = true;
    for (const char *c = letters.chars; *c; c++) {
        if (strchr(known, *c))
            request->flags |= flags[strchr(known, *c) - known];
        else if (*c == '?')
            request->comdat = section_at(a->state->object, a->state->choice.current->id)->comdat;
        else if (!strchr("MSG", *c))
            asm_fail(a, ERROR_UNSUPPORTED, "unknown flag '%c' of a section", *c);
        request->has_entry_size |= *c == 'M';
        request->has_group |= *c == 'G';
    }
}

static void read_type(Asm *a, Request *request) {
    static const SectionKind kinds[] = {SECTION_BYTES,        SECTION_ZEROS,
                                        SECTION_NOTE,         SECTION_FIRST_CONSTRUCTORS,
                                        SECTION_CONSTRUCTORS, SECTION_DESTRUCTORS};
    if (!asm_take(a, '@')) (void)asm_take(a, '%');
    const int32_t type = asm_listed_name(asm_take_name(a), "progbits nobits note preinit_array init_array fini_array");
    if (type < 0) asm_fail(a, ERROR_UNSUPPORTED, "unknown type of section");
    if (type || request->kind == SECTION_ZEROS || request->kind == SECTION_NOTE) request->kind = kinds[type];
}

static void read_attributes(Asm *a, Request *request) {
    Span letters;
    if (!asm_take_string(a, &letters)) asm_fail(a, ERROR_INVALID, "expected the section's flags");
    read_flags(a, request, letters);
    if (asm_take(a, ',')) read_type(a, request);
    if (request->has_entry_size && asm_take(a, ',')) (void)asm_expect_number(a, 0, UINT32_MAX);
    if (request->flags & IS_ORDERED) {
        asm_expect(a, ',');
        request->link = asm_label(a, asm_expect_name(a));
    }
    if (request->has_group) {
        asm_expect(a, ',');
        request->comdat = take_section_name(a);
        if (!asm_take(a, ',') || asm_take_listed(a, "comdat") < 0)
            asm_fail(a, ERROR_UNSUPPORTED, "a group of sections must be a comdat");
    }
    if (!asm_take(a, ',')) return;
    if (asm_take_listed(a, "unique") < 0) asm_fail(a, ERROR_INVALID, "expected 'unique'");
    asm_expect(a, ',');
    request->unique = asm_expect_number(a, 0, UINT32_MAX);
}

static SectionId find_own_section(Asm *a, const Request *request) {
    AsmState *state = a->state;
    Text key = {a->arena, {0}};
    text_format(&key, "%lld %s\n%s\n%s", (long long)request->unique, request->name,
                request->comdat ? request->comdat : "", request->link ? request->link->name : "");
    const uint32_t number = intern(&state->unique_keys, a->arena, key.chars.items, key.chars.count);
    if (number < state->unique_sections.count) return state->unique_sections.items[number];
    const SectionId id =
        object_new_section(state->object, request->name, request->comdat, request->kind, request->flags);
    ARRAY_PUSH(a->arena, state->unique_sections, id);
    if (request->link) ARRAY_PUSH(a->arena, state->links, (AsmLink){id, request->link});
    return id;
}

static SectionId find_section(Asm *a, const Request *request) {
    Object *object = a->state->object;
    const bool is_jit = a->target->is_jit;
    if (!strcmp(request->name, ".eh_frame") || !strncmp(request->name, ".ARM.", strlen(".ARM.")))
        asm_fail(a, ERROR_UNSUPPORTED, "only directives may fill section '%s'", request->name);
    if (is_jit && (request->flags & IS_PER_THREAD || (request->flags & IS_WRITABLE && request->flags & IS_CODE)))
        asm_fail(a, ERROR_UNSUPPORTED, "the JIT cannot load such a section from assembly");
    asm_spend(a, sizeof(Section) + sizeof(AsmSection));
    if (!is_jit && (request->unique >= 0 || request->link)) return find_own_section(a, request);
    const SectionId known = request->has_flags ? NO_SECTION : object_find_section(object, request->name);
    return known ? known : object_section(object, request->name, request->comdat, request->kind, request->flags);
}

void asm_enter_named_section(Asm *a, const char *name) {
    const Request request = request_by_name(name);
    asm_enter_section(a, asm_section(a, find_section(a, &request), 0));
}

static uint32_t take_subsection(Asm *a) { return asm_peek(a) ? (uint32_t)asm_expect_number(a, 0, MAX_SUBSECTION) : 0; }

static void read_section(Asm *a) {
    Request request = request_by_name(take_section_name(a));
    uint32_t subsection = 0;
    bool has_more = asm_take(a, ',');
    if (has_more && asm_peek(a) != '"') {
        subsection = take_subsection(a);
        has_more = asm_take(a, ',');
    }
    if (has_more) read_attributes(a, &request);
    asm_enter_section(a, asm_section(a, find_section(a, &request), subsection));
}

bool asm_section_directive(Asm *a, Span name) {
    static const char plain[][8] = {".text", ".data", ".bss", ".rodata"};
    AsmState *state = a->state;
    const int32_t kind =
        asm_listed_name(name, ".text .data .bss .rodata .pushsection .section .popsection .previous .subsection");
    switch (kind) {
    case -1: return false;
    case 4: ARRAY_PUSH(a->arena, state->pushed, state->choice); // fall through
    case 5: read_section(a); break;
    case 6:
        if (!state->pushed.count) asm_fail(a, ERROR_INVALID, "no section has been pushed");
        state->choice = state->pushed.items[--state->pushed.count];
        break;
    case 7: asm_enter_section(a, state->choice.previous); break;
    case 8: asm_enter_section(a, asm_section(a, state->choice.current->id, take_subsection(a))); break;
    default:
        asm_enter_named_section(a, plain[kind]);
        state->choice.current = asm_section(a, state->choice.current->id, take_subsection(a));
    }
    return true;
}
