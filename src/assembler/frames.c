// The `.cfi` directives: within a function, whose own rules they join, and around a function written in assembly.
// ARM has its own directives for the second.
#include "assembler/state.h"
#include "output/unwind.h"

// In the order of `names`. Those from RULE_REGISTER on only give bytes.
typedef enum {
    RULE_DEFINE,
    RULE_OFFSET,
    RULE_RELATIVE_OFFSET,
    RULE_DEFINE_REGISTER,
    RULE_RESTORE,
    RULE_DEFINE_OFFSET,
    RULE_ADJUST,
    RULE_REMEMBER,
    RULE_RECALL,
    RULE_REGISTER,
    RULE_UNDEFINED,
    RULE_SAME_VALUE,
    RULE_ESCAPE,
    RULE_NEGATE_RETURN,
    RULE_WINDOW_SAVE,
    RULE_START,
    RULE_END,
} RuleKind;

static const char names[] = ".cfi_def_cfa .cfi_offset .cfi_rel_offset .cfi_def_cfa_register .cfi_restore "
                            ".cfi_def_cfa_offset .cfi_adjust_cfa_offset .cfi_remember_state .cfi_restore_state "
                            ".cfi_register .cfi_undefined .cfi_same_value .cfi_escape .cfi_negate_ra_state "
                            ".cfi_window_save .cfi_startproc .cfi_endproc";

enum { DW_CFA_UNDEFINED = 0x07, DW_CFA_SAME_VALUE = 0x08, DW_CFA_REGISTER = 0x09 };

static void add_rule(Asm *a, RuleKind kind, uint32_t dwarf_register, int64_t number) {
    AsmFrame *frame = a->state->open_frame;
    const AsmRule rule = {asm_point(a), (uint8_t)kind, (uint8_t)dwarf_register, number};
    if (rule.at.piece->section != frame->start.piece->section ||
        a->state->choice.current->subsection != frame->subsection)
        asm_fail(a, ERROR_UNSUPPORTED, "an unwinding rule lies in another section than its function");
    asm_spend(a, sizeof rule);
    ARRAY_PUSH(a->arena, frame->rules, rule);
}

static void add_byte(Asm *a, int64_t byte) { add_rule(a, RULE_ESCAPE, 0, byte); }

static uint32_t expect_register(Asm *a) {
    const int32_t named = a->syntax->take_dwarf_register(a);
    return named >= 0 ? (uint32_t)named : (uint32_t)asm_expect_number(a, 0, INT8_MAX);
}

static void read_rule(Asm *a, RuleKind kind) {
    switch (kind) {
    case RULE_REGISTER:
        add_byte(a, DW_CFA_REGISTER);
        add_byte(a, expect_register(a));
        asm_expect(a, ',');
        add_byte(a, expect_register(a));
        return;
    case RULE_UNDEFINED:
    case RULE_SAME_VALUE:
        add_byte(a, kind == RULE_UNDEFINED ? DW_CFA_UNDEFINED : DW_CFA_SAME_VALUE);
        add_byte(a, expect_register(a));
        return;
    case RULE_ESCAPE:
        do add_byte(a, asm_expect_number(a, INT8_MIN, UINT8_MAX));
        while (asm_take(a, ','));
        return;
    case RULE_NEGATE_RETURN:
    case RULE_WINDOW_SAVE: add_rule(a, RULE_NEGATE_RETURN, 0, 0); return;
    default: break;
    }
    const uint32_t dwarf_register = kind <= RULE_RESTORE ? expect_register(a) : 0;
    const bool has_number = kind <= RULE_RELATIVE_OFFSET || kind == RULE_DEFINE_OFFSET || kind == RULE_ADJUST;
    if (kind <= RULE_RELATIVE_OFFSET) asm_expect(a, ',');
    add_rule(a, kind, dwarf_register, has_number ? asm_expect_number(a, INT32_MIN, INT32_MAX) : 0);
}

void asm_start_frame(Asm *a) {
    AsmState *state = a->state;
    if (state->open_frame && state->open_frame != &state->function_frame)
        asm_fail(a, ERROR_INVALID, "a frame is open already");
    if (state->choice.current == state->home || (state->home && state->object->encoding->unwind_opcodes))
        asm_fail(a, ERROR_UNSUPPORTED, "a frame cannot start within a function");
    const AsmFrame frame = {.start = asm_point(a), .subsection = state->choice.current->subsection};
    asm_spend(a, sizeof frame);
    state->open_frame = arena_copy(a->arena, &frame, sizeof frame);
}

void asm_end_frame(Asm *a) {
    AsmState *state = a->state;
    AsmFrame *frame = state->open_frame;
    frame->end = asm_point(a);
    if (frame == &state->function_frame || frame->end.piece != frame->start.piece)
        asm_fail(a, ERROR_UNSUPPORTED, "a frame must end in the section and the assembly where it starts");
    ARRAY_PUSH(a->arena, state->frames, frame);
    state->open_frame = state->home ? &state->function_frame : NULL;
}

AsmUnwinding *asm_unwinding(Asm *a) {
    AsmFrame *frame = a->state->open_frame;
    if (!frame || frame == &a->state->function_frame) asm_fail(a, ERROR_UNSUPPORTED, "no .fnstart comes before this");
    if (frame->unwinding.opcodes.count > MAX_UNWIND_OPCODES) asm_fail(a, ERROR_LIMIT, "too many unwinding opcodes");
    return &frame->unwinding;
}

bool asm_frame_directive(Asm *a, Span name) {
    const int32_t kind = asm_listed_name(name, names);
    if (kind < 0) return false;
    if (!a->state->object->encoding->dwarf.code_alignment)
        (void)asm_take_rest(a); // they would only serve debuggers
    else if (kind == RULE_START)
        asm_start_frame(a);
    else if (!a->state->open_frame)
        asm_fail(a, ERROR_INVALID, "no frame is open");
    else if (kind == RULE_END)
        asm_end_frame(a);
    else
        read_rule(a, (RuleKind)kind);
    return true;
}

// Follows the frame's address through the rules, since some directives give only a part of it.
typedef struct {
    Asm *a;
    FunctionCode *code;
    UnwindRule address;
    ARRAY(UnwindRule) remembered;
} Follower;

static Follower follow(Asm *a, FunctionCode *code) {
    const Encoding *encoding = a->state->object->encoding;
    code->unwind_rules.items = NULL;
    code->unwind_rules.count = code->unwind_rules.capacity = 0;
    return (Follower){.a = a,
                      .code = code,
                      .address = {.opcode = MI_CFI_DEFINE_FRAME,
                                  .dwarf_register = encoding->dwarf.stack_pointer_register,
                                  .distance = encoding->dwarf.entry_frame_offset}};
}

static void keep_rule(Follower *f, UnwindRule rule) {
    if (rule.opcode == MI_CFI_DEFINE_FRAME) f->address = rule;
    if (rule.opcode == MI_CFI_REMEMBER) ARRAY_PUSH(f->a->arena, f->remembered, f->address);
    if (rule.opcode == MI_CFI_RECALL && f->remembered.count) f->address = f->remembered.items[--f->remembered.count];
    ARRAY_PUSH(f->a->arena, f->code->unwind_rules, rule);
}

static void translate_rule(Follower *f, const AsmRule *rule, uint64_t start) {
    static const uint8_t opcodes[] = {MI_CFI_DEFINE_FRAME,
                                      MI_CFI_SAVED,
                                      MI_CFI_SAVED,
                                      MI_CFI_DEFINE_FRAME,
                                      MI_CFI_RESTORED,
                                      MI_CFI_DEFINE_FRAME,
                                      MI_CFI_DEFINE_FRAME,
                                      MI_CFI_REMEMBER,
                                      MI_CFI_RECALL,
                                      [RULE_ESCAPE] = MI_ASSEMBLY,
                                      [RULE_NEGATE_RETURN] = MI_CFI_FLIP_SIGNED};
    UnwindRule result = {(uint32_t)(asm_offset_of(rule->at) - start), opcodes[rule->kind], rule->dwarf_register,
                         rule->number};
    if (rule->kind == RULE_DEFINE_OFFSET || rule->kind == RULE_ADJUST)
        result.dwarf_register = f->address.dwarf_register;
    if (rule->kind == RULE_DEFINE_REGISTER || rule->kind == RULE_ADJUST) result.distance += f->address.distance;
    if (rule->kind == RULE_RELATIVE_OFFSET) result.distance -= f->address.distance;
    keep_rule(f, result);
}

void asm_describe_frame(Asm *a, FunctionCode *code) {
    const AsmFrame *frame = &a->state->function_frame;
    if (!frame->rules.count) return;
    const UnwindRule *own = code->unwind_rules.items;
    const uint32_t own_count = code->unwind_rules.count;
    Follower f = follow(a, code);
    uint32_t next = 0;
    for (uint32_t i = 0; i < frame->rules.count; i++) {
        const AsmRule *rule = &frame->rules.items[i];
        while (next < own_count && own[next].offset <= rule->at.piece->start) keep_rule(&f, own[next++]);
        translate_rule(&f, rule, 0);
    }
    while (next < own_count) keep_rule(&f, own[next++]);
}

void asm_add_frames(Asm *a, bool are_subsections_placed) {
    AsmState *state = a->state;
    const uint32_t count = state->frames.count;
    state->frames.count = 0;
    for (uint32_t i = 0; i < count; i++) {
        AsmFrame *frame = state->frames.items[i];
        if (frame->subsection && !are_subsections_placed) {
            state->frames.items[state->frames.count++] = frame;
            continue;
        }
        const Location start = {frame->start.piece->section, asm_offset_of(frame->start)};
        FunctionCode code = {.size = (uint32_t)(asm_offset_of(frame->end) - start.offset), .can_unwind = true};
        if (state->object->encoding->unwind_opcodes) {
            const ByteArray opcodes = frame->unwinding.opcodes;
            for (uint32_t j = opcodes.count; j--;) ARRAY_PUSH(a->arena, code.unwind_opcodes, opcodes.items[j]);
            code.can_unwind = !frame->unwinding.cannot_unwind;
            add_exception_index_entry(state->object, &code, start);
            continue;
        }
        Follower f = follow(a, &code);
        for (uint32_t j = 0; j < frame->rules.count; j++) translate_rule(&f, &frame->rules.items[j], start.offset);
        add_frame_description(state->object, &code, (FunctionExtent){.start = start});
    }
}
