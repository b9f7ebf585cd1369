// Prints what run.py reads: assembly text in which each instruction has a slot of its own, and among it, on lines
// that open with `!`, the targets and the encoder's bytes and relocations.
#include "encoding/harness.h"

#include "output/linking.h"
#include "target/registry.h"

#include <stdio.h>
#include <stdlib.h>

enum { NEAR_BLOCK_OFFSET = 96, FAR_BLOCK_OFFSET = 192, SLOT_BYTES = 256 };

struct Harness {
    Errors errors;
    Arena arena;
    Target target;
    MachineFunction mf;
    Text text;
    uint32_t slot;
    uint32_t next_local_label;
    bool is_checked[UINT16_MAX + 1];
};

static const char *outside_name(const Module *module, Place place) {
    if (place.kind == PLACE_SYMBOL) return symbol_at(module, place.id)->name;
    return place.kind == PLACE_CONSTANT ? "constant" : "table";
}

static void print_label(Printer *p, Place place) {
    const Harness *h = p->context;
    if (place.kind == PLACE_BLOCK)
        text_format(p->text, ".Lblock%u_%u", h->slot, place.id);
    else
        text_add(p->text, outside_name(p->mf->fn->module, place));
}

static void flush_text(Harness *h) {
    if (h->text.chars.count) (void)fputs(h->text.chars.items, stdout);
    h->text.chars.count = 0;
}

MachineFunction *harness_begin(Harness *h, const char *triple, const char *cpu, const char *features) {
    const Platform platform = find_platform(triple, NULL, &h->errors, NO_POSITION);
    h->target = choose_target(platform, cpu_features(platform, cpu, &h->errors), features, &h->errors).target;
    h->target.is_pic = true;
    Module *module = module_create(&h->arena, h->target.layout);
    const SymbolId symbol = module_symbol(module, "function", strlen("function"));
    module_symbol(module, "symbol", strlen("symbol"));
    const Function *fn = function_create(module, &h->arena, symbol, module_add_signature(module, &(Signature){0}));
    h->mf = (MachineFunction){.fn = fn, .target = &h->target, .arena = &h->arena};
    h->slot = 0;

    const Encoding *encoding = platform.arch->encoding;
    printf("!target %s %s %d %s\n", triple, cpu, SLOT_BYTES, features ? features : "");
    if (encoding->print_file_start) encoding->print_file_start(&h->text, &h->target);
    text_add(&h->text, "\t.text\n");
    if (encoding->print_function_start) encoding->print_function_start(&(Printer){&h->mf, &h->text, print_label, h, 0});
    flush_text(h);
    return &h->mf;
}

static void apply_fixup(Harness *h, const Fixup *fixup, uint8_t *bytes, uint32_t ahead) {
    const Encoding *encoding = h->target.arch->encoding;
    const Linking *linking = encoding->linking;
    bool fits = true;
    if (fixup->kind == FIXUP_DATA_BEGINS || fixup->kind == FIXUP_CODE_RESUMES) return;
    if (fixup->to.kind == PLACE_BLOCK) {
        const int64_t value = (int64_t)(fixup->to.id ? ahead : 0) + fixup->to.offset;
        fits = encoding->patch(&h->target, fixup->kind, bytes + fixup->offset, fixup->offset, (uint64_t)value);
    } else {
        if (linking->store_addend) fits = linking->store_addend(fixup->kind, bytes + fixup->offset, fixup->to.offset);
        printf("!relocation %u %u %s %d\n", fixup->offset, linking->fixups[fixup->kind].elf_type,
               outside_name(h->mf.fn->module, fixup->to), linking->store_addend ? 0 : fixup->to.offset);
    }
    if (!fits) fail(&h->errors, ERROR_INTERNAL, NO_POSITION, "relocation %u does not fit", fixup->kind);
}

void harness_check(Harness *h, const MachineInst *inst) {
    const Encoding *encoding = h->target.arch->encoding;
    const uint32_t ahead = inst->flags & INST_FAR ? FAR_BLOCK_OFFSET : NEAR_BLOCK_OFFSET;
    uint8_t bytes[MAX_ENCODED_BYTES];
    Encoder e = {.mf = &h->mf, .start = bytes, .cursor = bytes};
    encoding->encode(&e, inst);
    printf("!instruction\n.Lblock%u_0:\n", h->slot);
    for (uint32_t i = 0; i < e.fixups.count; i++) apply_fixup(h, &e.fixups.items[i], bytes, ahead);
    printf("!bytes ");
    for (const uint8_t *byte = bytes; byte != e.cursor; byte++) printf("%02x", *byte);
    printf("\n");

    Printer p = {&h->mf, &h->text, print_label, h, h->next_local_label};
    encoding->print(&p, inst);
    h->next_local_label = p.next_local_label;
    flush_text(h);
    const uint32_t start = h->slot * SLOT_BYTES;
    printf(".org %u, 0xEE\n.Lblock%u_1:\n.org %u, 0xEE\n", start + ahead, h->slot, start + SLOT_BYTES);
    h->slot++;
    h->is_checked[inst->opcode] = true;
}

void harness_require_opcodes(const Harness *h, uint32_t first, uint32_t end) {
    for (uint32_t opcode = first; opcode < end; opcode++)
        if (!h->is_checked[opcode])
            fail(h->arena.errors, ERROR_INTERNAL, NO_POSITION, "opcode %u is not checked", opcode);
}

int main(void) {
    static Harness h;
    h.arena.errors = &h.errors;
    h.text.arena = &h.arena;
    if (setjmp(h.errors.escape)) {
        (void)fprintf(stderr, "%s\n", h.errors.message);
        return EXIT_FAILURE;
    }
    check_encodings(&h);
    arena_free(&h.arena);
    return EXIT_SUCCESS;
}
