// Steps over metadata, keeping branch weights, the flags of the module, and where to find the other nodes that matter.
#include "text/parser.h"

// Reads ahead in a metadata node, from after its `!{`.
static BranchHint peek_branch_weights(Lexer *lex) {
    if (!lex_take_exactly(lex, "!\"branch_weights\",")) return BRANCH_UNKNOWN;
    (void)lex_take_exactly(lex, "!\"expected\",");
    uint32_t weights[2];
    for (uint32_t i = 0; i < 2; i++) {
        if ((i && !lex_take(lex, ',')) || !lex_take_text(lex, "i32")) return BRANCH_UNKNOWN;
        const bool is_negative = lex_take(lex, '-');
        if (!is_digit(*lex->at)) return BRANCH_UNKNOWN;
        weights[i] = (uint32_t)(is_negative ? 0 - lex_number(lex) : lex_number(lex));
    }
    return llvm_hint_of_weights(weights[0], weights[1]);
}

// A flag is a node such as `!{i32 7, !"PIE Level", i32 2}`.
static void peek_module_flag(Parser *p) {
    Lexer *lex = &p->lex;
    if (!is_digit(*lex->at)) return;
    lex_skip_token(lex);
    if (!lex_take(lex, ',') || !starts_with(lex->at, "!\"")) return;
    const Position position = lex_position(lex);
    lex->at++;
    const Span name = lex_string(lex);
    if (!lex_take(lex, ',')) return;
    const bool is_number = (lex_take_text(lex, "i32") || lex_take_text(lex, "i64")) && is_digit(*lex->at);
    apply_module_flag(p->l.module, p->l.isa, name, is_number ? lex_number(lex) : 1, position);
}

static void inspect_node(Parser *p, uint32_t number) {
    Lexer *lex = &p->lex;
    const char *start = lex->at;
    if (!lex_take_exactly(lex, "!{")) return;
    ARRAY_PUSH(p->arena, p->node_places, (NodePlace){number, (Position)(start - lex->text)});
    if (lex_take_text(lex, "i32")) {
        peek_module_flag(p);
    } else {
        peek_register_name(p, number);
        const BranchHint hint = peek_branch_weights(lex);
        if (hint != BRANCH_UNKNOWN &&
            intern(&p->weight_numbers, p->arena, &number, sizeof number) == p->weight_hints.count)
            ARRAY_PUSH(p->arena, p->weight_hints, (uint8_t)hint);
    }
    lex->at = start;
}

static void parse_named_metadata(Parser *p) {
    const LinkerNote note = note_of_named_metadata(lex_metadata_name(&p->lex));
    lex_expect(&p->lex, '=');
    if (note != NOTE_COUNT && !starts_with(p->lex.at, "!{}"))
        ARRAY_PUSH(p->arena, p->metadata_uses, (MetadataUse){.position = lex_position(&p->lex), .note = note});
    lex_skip_metadata(&p->lex);
}

void parse_metadata_definition(Parser *p) {
    Lexer *lex = &p->lex;
    lex_skip_debug_nodes(lex);
    if (!is_digit(lex->at[1])) {
        parse_named_metadata(p);
        return;
    }
    lex->at++;
    const uint32_t number = (uint32_t)lex_number(lex);
    lex_expect(lex, '=');
    const bool is_distinct = lex_take_text(lex, "distinct");
    if (parse_debug_definition(p, number, is_distinct)) return;
    inspect_node(p, number);
    lex_skip_metadata(lex);
}

void parse_attachments(Parser *p, Ref first) {
    Lexer *lex = &p->lex;
    while (lex_take(lex, ',')) {
        if (lex_take_text(lex, "!dbg")) {
            parse_location(p, first);
            continue;
        }
        const Position position = lex_position(lex);
        const Attachment kind = lex_take_text(lex, "!prof")
                                    ? ATTACHMENT_WEIGHTS
                                    : accept_attachment(lex_metadata_name(&p->lex), true, position, p->l.errors);
        if (kind != ATTACHMENT_HARMLESS) llvm_mark_instruction(&p->l, first, p->l.b.fn->nodes.count, kind);
        const Site branch = kind == ATTACHMENT_WEIGHTS ? llvm_last_branch(&p->l) : (Site){NO_SYMBOL, NO_REF};
        if (branch.node != NO_REF && *lex->at == '!' && is_digit(lex->at[1])) {
            lex->at++;
            ARRAY_PUSH(p->arena, p->weighted_branches, (WeightUse){branch, (uint32_t)lex_number(lex)});
        } else {
            lex_skip_metadata(lex);
        }
    }
}

void apply_branch_weights(Parser *p) {
    for (uint32_t i = 0; i < p->weighted_branches.count; i++) {
        const WeightUse use = p->weighted_branches.items[i];
        const uint32_t entry = interner_find(&p->weight_numbers, &use.metadata, sizeof use.metadata);
        if (entry != NOT_INTERNED) llvm_hint_branch(&p->l, use.branch, (BranchHint)p->weight_hints.items[entry]);
    }
}
