// Fills in what instructions and data have left open, or leaves it to the linker.
#include "assembler/state.h"

const AsmModifier *asm_find_modifier(const Asm *a, uint32_t use) {
    for (const AsmModifier *row = a->syntax->modifiers; row->use; row++) {
        if (row->use != use || (a->modifier.length ? asm_listed_name(a->modifier, row->name) != 0 : row->name[0]))
            continue;
        if (a->target->is_jit && (strstr(row->name, "tls") || strstr(row->name, "tpoff") || strstr(row->name, "tprel")))
            asm_fail(a, ERROR_UNSUPPORTED, "the JIT cannot reach a thread-local variable from assembly");
        return row;
    }
    return NULL;
}

static bool is_relative(const Asm *a, FixupKind kind) {
    return kind == FIXUP_RELATIVE32 || kind == FIXUP_RELATIVE64 || a->syntax->relative_fixups >> kind & 1;
}

static uint32_t steps_of(const Asm *a, FixupKind kind) { return a->state->object->linking->fixups[kind].steps; }

static void patch(Asm *a, const AsmFixup *fixup, FixupKind kind, Location at, int64_t value) {
    const Object *object = a->state->object;
    bool fits;
    if (kind > FIXUP_LAST_SHARED) {
        fits = object->encoding->patch(a->target, kind, bytes_at(object, at), at.offset, (uint64_t)value);
    } else {
        if (is_relative(a, kind)) value = (int64_t)((uint64_t)value - at.offset);
        store_integer(bytes_at(object, at), (uint64_t)value, fixup->size, a->target->layout.big_endian);
        fits = fits_signed(value, fixup->size * 8U + 1);
    }
    if (!fits) asm_fail(a, ERROR_INVALID, "a distance or a number is out of range, or misaligned");
}

// The kind that measures from its own place, for one from which such a place is subtracted.
static FixupKind relative_kind(const Asm *a, FixupKind kind) {
    if (kind == FIXUP_ABSOLUTE32) return FIXUP_RELATIVE32;
    if (kind == FIXUP_ABSOLUTE64) return FIXUP_RELATIVE64;
    for (const AsmModifier *row = a->syntax->modifiers; row->use; row++)
        if (row->fixup == kind && row->less_here) return row->less_here;
    asm_fail(a, ERROR_UNSUPPORTED, "no relocation can subtract an address here");
}

// Whether a distance to the label is the linker's business even within one section.
static bool needs_linker(const Asm *a, const AsmLabel *label, FixupKind kind) {
    const Object *object = a->state->object;
    if (kind > FIXUP_LAST_SHARED && !(steps_of(a, kind) & LINK_TO_CODE)) return false;
    if (label->symbol == NO_SYMBOL) return false;
    return !label->at.piece || label->local_entry_offset || label->type == STATED_INDIRECT_FUNCTION ||
           symbol_at(object->module, label->symbol)->linkage < LINKAGE_INTERNAL;
}

static void relocate(Asm *a, const AsmFixup *fixup, FixupKind kind, Location at, AsmSum sum) {
    Object *object = a->state->object;
    const Location to = asm_locate(a, sum.plus);
    const bool is_narrow = kind <= FIXUP_LAST_SHARED && fixup->size < sizeof(uint32_t);
    if (!asm_is_defined(a, sum.plus)) (void)asm_symbol_of(a, sum.plus);
    if (is_narrow || !object->linking->fixups[kind].elf_type)
        asm_fail(a, ERROR_UNSUPPORTED, "no relocation can reach '%.100s' from here", sum.plus->name);
    uint8_t trial[sizeof(uint32_t)] = {0};
    if (object->linking->store_addend && kind > FIXUP_LAST_SHARED &&
        (!fits_signed(sum.number, 32) || !object->linking->store_addend(kind, trial, (int32_t)sum.number)))
        asm_fail(a, ERROR_INVALID, "the offset from '%.100s' is out of range", sum.plus->name);
    if (a->target->is_jit && steps_of(a, kind) & LINK_TO_CODE && !asm_is_defined(a, sum.plus))
        asm_fail(a, ERROR_UNSUPPORTED, "the JIT cannot branch from assembly to '%.100s' outside the module",
                 sum.plus->name);
    const bool needs_symbol =
        steps_of(a, kind) & LINK_THROUGH_GOT || section_at(object, to.section)->flags & IS_PER_THREAD;
    if (sum.plus->symbol == NO_SYMBOL && to.section && !needs_symbol)
        relocate_to_location(object, at, kind, to, sum.number);
    else
        relocate_to_symbol(object, at, kind, asm_symbol_of(a, sum.plus), sum.number);
}

static void resolve(Asm *a, const AsmFixup *fixup) {
    const Location at = {fixup->at.piece->section, asm_offset_of(fixup->at)};
    FixupKind kind = fixup->kind;
    AsmSum sum;
    if (!asm_evaluate(a, fixup->value, &sum))
        asm_fail(a, ERROR_INVALID, "an expression is neither a number nor an address");
    if (sum.minus) {
        const Location from = asm_locate(a, sum.minus);
        if (!asm_is_defined(a, sum.minus)) (void)asm_symbol_of(a, sum.minus);
        if (from.section != at.section || !sum.plus)
            asm_fail(a, ERROR_UNSUPPORTED, "only an address in this section can be subtracted from another");
        kind = relative_kind(a, kind);
        sum.number = (int64_t)((uint64_t)sum.number + at.offset - from.offset);
    }
    if (!sum.plus) {
        if (kind > FIXUP_ABSOLUTE64 && !(a->syntax->constant_fixups >> kind & 1))
            asm_fail(a, ERROR_UNSUPPORTED, "expected an address, not a number");
        patch(a, fixup, kind, at, sum.number);
        return;
    }
    if (sum.plus->far_jump && steps_of(a, kind) & LINK_TO_CODE) sum.plus = sum.plus->far_jump;
    const Location to = asm_locate(a, sum.plus);
    if (kind == FIXUP_TOC_BASE)
        relocate_to_location(a->state->object, at, kind, (Location){NO_SECTION, 0}, 0);
    else if (is_relative(a, kind) && to.section == at.section && !needs_linker(a, sum.plus, kind))
        patch(a, fixup, kind, at, (int64_t)(to.offset + (uint64_t)sum.number));
    else
        relocate(a, fixup, kind, at, sum);
}

void asm_resolve_fixups(Asm *a) {
    for (uint32_t i = 0; i < a->state->fixups.count; i++) {
        a->state->source = a->state->fixups.items[i].source;
        resolve(a, &a->state->fixups.items[i]);
    }
}

static void add_far_jump(Asm *a, AsmLabel *label) {
    static const char stand_in[] = ".Lfar";
    asm_align(a, sizeof(uint32_t));
    (label->far_jump = asm_new_label(a))->at = asm_point(a);
    asm_label(a, (Span){stand_in, sizeof stand_in - 1})->value = asm_of_label(a, label);
    a->is_intel = false;
    asm_run_text(a, a->syntax->far_jump, a->state->source.position);
}

void asm_add_far_jumps(Asm *a) {
    AsmState *state = a->state;
    for (uint32_t i = 0, count = state->fixups.count; i < count && a->syntax->far_jump; i++) {
        const AsmFixup fixup = state->fixups.items[i];
        AsmSum sum;
        state->source = fixup.source;
        if (!(steps_of(a, fixup.kind) & LINK_TO_CODE) || !asm_evaluate(a, fixup.value, &sum) || !sum.plus) continue;
        if (!asm_is_defined(a, sum.plus) && !sum.plus->far_jump && !sum.plus->is_temporary) add_far_jump(a, sum.plus);
    }
}
