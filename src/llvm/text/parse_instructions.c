// Parses the bodies of functions, and the constant expressions that look like instructions. Operands gather on the
// parser's stack, so that a failure leaves no instruction half made.
#include "llvm/text/parser.h"

// All of an instruction but its operands.
typedef struct {
    Operation operation;
    uint32_t first_operand;
    uint32_t alignment, convention, orderings[2];
    ParsedAttributes attributes;
    bool is_expression, is_dropped;
} Parsed;

LLVMOpcode peek_opcode(GraphParser *p) {
    static const uint8_t opcodes[WORD_COUNT] = {
#define OPCODE(name, number, spelling, class, op) [WORD_##spelling] = (number),
#include "llvm/graph/opcodes.def"
#undef OPCODE
    };
    return (LLVMOpcode)opcodes[lex_peek_word(&p->lex)];
}

static uint32_t read_flags(GraphParser *p) {
    for (uint32_t flags = 0, bit;; flags |= bit) {
        if (!char_is(*p->lex.at, CHAR_STARTS_WORD) || is_digit(p->lex.at[1])) return flags;
        if (lex_take_word(&p->lex, WORD_fast)) {
            bit = LLVMFastMathAll;
            continue;
        }
        const uint32_t number = take_spelled(p, &flag_spellings);
        if (number == NOT_SPELLED) return flags;
        bit = 1U << number == FLAG_IN_BOUNDS ? FLAG_IN_BOUNDS | FLAG_NUSW : 1U << number;
    }
}

static void skip_index_range(GraphParser *p) {
    if (lex_take_word(&p->lex, WORD_inrange) && *p->lex.at == '(') lex_skip_group(&p->lex);
}

static LLVMValueRef read_operand(GraphParser *p, const Parsed *parsed) {
    LLVMValueRef value = parsed->is_expression ? read_constant(p, read_type(p)) : read_typed_value(p);
    push_operand(p, value);
    return value;
}

static void read_operands(GraphParser *p, const Parsed *parsed, uint32_t count) {
    for (uint32_t i = 0; i < count; i++) {
        if (i) lex_expect(&p->lex, ',');
        (void)read_operand(p, parsed);
    }
}

static void read_block(GraphParser *p) {
    push_operand(p, read_local(p, p->locals, simple_type(p->context, LLVMLabelTypeKind)));
}

static void read_label(GraphParser *p) {
    expect_keyword(p, "label");
    read_block(p);
}

static void read_labels(GraphParser *p) {
    lex_expect(&p->lex, '[');
    for (bool is_first = true; !lex_take(&p->lex, ']'); is_first = false) {
        if (!is_first) lex_expect(&p->lex, ',');
        read_label(p);
    }
}

static void read_path(GraphParser *p) {
    IndexArray path = {0};
    lex_expect(&p->lex, ',');
    do {
        const uint32_t index = read_small_number(p);
        ARRAY_PUSH(&p->arena, path, index);
    } while (take_comma(p));
    push_operand(p, constant_path(p->context, path.items, path.count));
}

// Returns false unless expressions have this opcode too.
static bool read_operation(GraphParser *p, Parsed *parsed) {
    Operation *operation = &parsed->operation;
    const OpcodeClass class = opcode_class(operation->opcode);
    switch (operation->opcode) {
    case LLVMGetElementPtr:
        operation->subject = read_type(p);
        lex_expect(&p->lex, ',');
        do {
            skip_index_range(p);
            (void)read_operand(p, parsed);
        } while (take_comma(p));
        return true;
    case LLVMSelect:
    case LLVMInsertElement:
    case LLVMShuffleVector: read_operands(p, parsed, 3); return true;
    case LLVMExtractElement: read_operands(p, parsed, 2); return true;
    case LLVMExtractValue:
    case LLVMInsertValue:
        read_operands(p, parsed, operation->opcode == LLVMInsertValue ? 2 : 1);
        read_path(p);
        return true;
    default: break;
    }
    if (class != IS_ARITHMETIC && class != IS_COMPARISON && class != IS_CAST) return false;
    LLVMValueRef first = read_operand(p, parsed);
    if (class == IS_CAST) {
        expect_keyword(p, "to");
        operation->type = read_type(p);
    } else if (operation->opcode != LLVMFNeg) {
        lex_expect(&p->lex, ',');
        push_operand(p, parsed->is_expression ? read_constant(p, read_type(p)) : read_value(p, first->type));
    }
    return true;
}

// From the opcode up to the first type.
static void read_head(GraphParser *p, Parsed *parsed, bool *is_atomic) {
    Operation *operation = &parsed->operation;
    parsed->first_operand = p->stack.count;
    operation->opcode = peek_opcode(p);
    if (!operation->opcode) lex_fail_expected(&p->lex, "an instruction that riffle supports");
    lex_skip_word(&p->lex);
    if (opcode_class(operation->opcode) == IS_TERMINATOR) return;
    *is_atomic = lex_take_word(&p->lex, WORD_atomic);
    operation->flags = read_flags(p);
    if (operation->opcode == LLVMICmp)
        operation->predicate = expect_spelled(p, &integer_predicate_spellings, "a predicate such as 'eq'");
    if (operation->opcode == LLVMFCmp)
        operation->predicate = expect_spelled(p, &float_predicate_spellings, "a predicate such as 'oeq'");
    if (operation->opcode == LLVMAtomicRMW)
        operation->predicate = expect_spelled(p, &update_spellings, "an operation such as 'add'");
}

LLVMValueRef read_expression(GraphParser *p) {
    Parsed *parsed = ARENA_ZEROED(&p->arena, Parsed, 1); // expressions nest, and the stack may be small
    const Position position = lex_position(&p->lex);
    parsed->is_expression = true;
    read_head(p, parsed, &(bool){false});
    skip_index_range(p);
    lex_expect(&p->lex, '(');
    if (!read_operation(p, parsed)) parser_fail(p, position, "this instruction cannot be a constant");
    lex_expect(&p->lex, ')');
    const uint32_t count = p->stack.count - parsed->first_operand;
    p->stack.count = parsed->first_operand;
    return constant_expression(parsed->operation, p->stack.items + parsed->first_operand, count);
}

static void read_arguments(GraphParser *p, Parsed *parsed, LLVMTypeRef type) {
    ARRAY(LLVMTypeRef) types = {0};
    lex_expect(&p->lex, '(');
    while (!lex_take(&p->lex, ')')) {
        if (types.count) lex_expect(&p->lex, ',');
        LLVMTypeRef argument = read_type(p);
        read_attributes(p, &parsed->attributes, FIRST_PARAMETER_PLACE + types.count);
        push_operand(p, read_value(p, argument));
        ARRAY_PUSH(&p->arena, types, argument);
    }
    parsed->operation.subject =
        type->kind == LLVMFunctionTypeKind ? type : graph_function_type(type, types.items, types.count, false);
}

static void read_call(GraphParser *p, Parsed *parsed) {
    Lexer *lex = &p->lex;
    parsed->convention = read_convention(p);
    read_attributes(p, &parsed->attributes, RESULT_PLACE);
    LLVMTypeRef pointer = graph_pointer(p->context, NULL, read_address_space(p)), type = read_type(p);
    const bool is_assembly = lex_take_word(lex, WORD_asm);
    const uint32_t flags = is_assembly ? read_flags(p) : 0;
    const Span code = is_assembly ? lex_string(lex) : span_of("");
    if (is_assembly) lex_expect(lex, ',');
    const Span constraints = is_assembly ? lex_string(lex) : code;
    LLVMValueRef callee = is_assembly ? NULL : read_value(p, pointer);
    const char *name = callee && is_global(callee) ? name_of(callee).chars : "";
    parsed->is_dropped = parsed->operation.opcode == LLVMCall && name_starts_with(name, "llvm.dbg.") && *lex->at == '(';
    if (parsed->is_dropped)
        lex_skip_group(lex);
    else
        read_arguments(p, parsed, type);
    if (is_llvm_name(name) && !callee->subject)
        ARRAY_PUSH(&p->arena, p->intrinsic_uses,
                   (IntrinsicUse){callee, parsed->is_dropped ? NULL : parsed->operation.subject});
    read_attributes(p, &parsed->attributes, FUNCTION_PLACE);
    if (*lex->at == '[') {
        check_operand_bundles(is_llvm_name(name) ? name + strlen("llvm.") : NULL, lex_position(lex), p->arena.errors);
        lex_skip_group(lex);
    }
    if (parsed->operation.opcode != LLVMCall) {
        expect_keyword(p, "to");
        read_label(p);
    }
    if (parsed->operation.opcode == LLVMCallBr) read_labels(p);
    if (parsed->operation.opcode == LLVMInvoke) {
        expect_keyword(p, "unwind");
        read_label(p);
    }
    push_operand(p, callee ? callee : inline_assembly(parsed->operation.subject, code, constraints, flags));
}

static void read_branch(GraphParser *p, const Parsed *parsed) {
    if (read_operand(p, parsed)->type->kind == LLVMLabelTypeKind) return;
    lex_expect(&p->lex, ',');
    read_label(p);
    LLVMValueRef if_true = p->stack.items[--p->stack.count];
    lex_expect(&p->lex, ',');
    read_label(p);
    push_operand(p, if_true);
}

static void read_switch(GraphParser *p, const Parsed *parsed) {
    (void)read_operand(p, parsed);
    lex_expect(&p->lex, ',');
    read_label(p);
    lex_expect(&p->lex, '[');
    while (!lex_take(&p->lex, ']')) {
        push_operand(p, read_constant(p, read_type(p)));
        lex_expect(&p->lex, ',');
        read_label(p);
    }
}

static void read_phi(GraphParser *p, Parsed *parsed) {
    parsed->operation.type = read_type(p);
    if (*p->lex.at != '[') return;
    do {
        lex_expect(&p->lex, '[');
        push_operand(p, read_value(p, parsed->operation.type));
        lex_expect(&p->lex, ',');
        read_block(p);
        lex_expect(&p->lex, ']');
    } while (take_comma(p));
}

static void read_alloca(GraphParser *p, Parsed *parsed) {
    parsed->operation.subject = read_type(p);
    const char *comma = p->lex.at;
    if (take_comma(p) && *p->lex.at == 'i') {
        (void)read_operand(p, parsed);
        return;
    }
    p->lex.at = comma;
    push_operand(p, constant_number(graph_integer(p->context, 32), 1));
}

static void read_instruction_operands(GraphParser *p, Parsed *parsed) {
    Lexer *lex = &p->lex;
    Operation *operation = &parsed->operation;
    switch (operation->opcode) {
    case LLVMCall:
    case LLVMInvoke:
    case LLVMCallBr: read_call(p, parsed); return;
    case LLVMPHI: read_phi(p, parsed); return;
    case LLVMAlloca: read_alloca(p, parsed); return;
    case LLVMFreeze: read_operands(p, parsed, 1); return;
    case LLVMStore:
    case LLVMAtomicRMW: read_operands(p, parsed, 2); return;
    case LLVMAtomicCmpXchg: read_operands(p, parsed, 3); return;
    case LLVMLoad:
        operation->type = read_type(p);
        lex_expect(lex, ',');
        read_operands(p, parsed, 1);
        return;
    case LLVMVAArg:
        read_operands(p, parsed, 1);
        lex_expect(lex, ',');
        operation->type = read_type(p);
        return;
    case LLVMLandingPad:
        operation->type = read_type(p);
        if (lex_take_text(lex, "cleanup")) operation->flags |= FLAG_CLEANUP;
        while (lex_take_text(lex, "catch") || lex_take_text(lex, "filter")) read_operands(p, parsed, 1);
        return;
    case LLVMBr: read_branch(p, parsed); break;
    case LLVMSwitch: read_switch(p, parsed); break;
    case LLVMResume: read_operands(p, parsed, 1); break;
    case LLVMIndirectBr:
        read_operands(p, parsed, 1);
        lex_expect(lex, ',');
        read_labels(p);
        break;
    case LLVMRet: {
        LLVMTypeRef type = read_type(p);
        if (type->kind != LLVMVoidTypeKind) push_operand(p, read_value(p, type));
        break;
    }
    default:
        if (read_operation(p, parsed)) return;
    }
    operation->type = simple_type(p->context, LLVMVoidTypeKind);
}

static void read_orderings(GraphParser *p, Parsed *parsed, bool is_atomic) {
    Lexer *lex = &p->lex;
    const LLVMOpcode opcode = parsed->operation.opcode;
    const uint32_t count =
        opcode == LLVMAtomicCmpXchg ? 2 : is_atomic || opcode == LLVMFence || opcode == LLVMAtomicRMW;
    if (count && lex_take_word(lex, WORD_syncscope)) {
        lex_expect(lex, '(');
        if (span_is(lex_string(lex), "singlethread")) parsed->operation.flags |= FLAG_SINGLE_THREAD;
        lex_expect(lex, ')');
    }
    for (uint32_t i = 0; i < count; i++)
        parsed->orderings[i] = expect_spelled(p, &ordering_spellings, "an ordering such as 'seq_cst'");
}

static void read_instruction(GraphParser *p, LLVMValueRef block) {
    Lexer *lex = &p->lex;
    Named named = {0};
    if (*lex->at == '%') {
        named = read_mention(p, p->locals);
        lex_expect(lex, '=');
    }
    Parsed parsed = {0};
    bool is_atomic = false;
    const uint32_t tail = take_spelled(p, &tail_spellings);
    if (tail != NOT_SPELLED && peek_opcode(p) != LLVMCall) lex_fail_expected(lex, "'call'");
    if (tail != NOT_SPELLED) parsed.operation.predicate = tail;
    read_head(p, &parsed, &is_atomic);
    read_instruction_operands(p, &parsed);
    read_orderings(p, &parsed, is_atomic);
    if (take_comma(p)) {
        expect_keyword(p, "align");
        parsed.alignment = read_small_number(p);
    }
    while (lex_take(lex, ',')) {
        const Annotation attachment = read_attachment(p);
        ARRAY_PUSH(&p->arena, parsed.attributes.annotations, attachment);
    }
    const uint32_t count = p->stack.count - parsed.first_operand;
    p->stack.count = parsed.first_operand;
    if (parsed.is_dropped) return;

    LLVMValueRef instruction = instruction_create(parsed.operation, p->stack.items + parsed.first_operand, count);
    attach_member(instruction, block, NULL);
    as_member(instruction)->alignment = parsed.alignment;
    as_member(instruction)->convention = (uint16_t)parsed.convention;
    as_member(instruction)->ordering = (uint8_t)parsed.orderings[0];
    as_member(instruction)->failure_ordering = (uint8_t)parsed.orderings[1];
    apply_parsed_attributes(p, instruction, &parsed.attributes);
    if (instruction->type->kind != LLVMVoidTypeKind)
        define_graph_local(p, named.mention ? named : next_unnamed(p, p->locals), instruction);
    else if (named.mention)
        parser_fail(p, named.position, "this instruction has no result to name");
}

static LLVMValueRef read_block_label(GraphParser *p, LLVMValueRef function) {
    const bool has_label = *p->lex.at == '"' || *end_of_name(p->lex.at) == ':';
    const Named named = has_label ? read_mention(p, p->locals) : next_unnamed(p, p->locals);
    if (has_label) lex_expect(&p->lex, ':');
    LLVMValueRef known = named.mention->is_defined ? NULL : named.mention->item;
    LLVMValueRef block = known && kind_of(known) == KIND_BLOCK ? known : block_create(p->context, span_of(""));
    attach_member(block, function, NULL);
    define_graph_local(p, named, block);
    return block;
}

void read_body(GraphParser *p, LLVMValueRef function) {
    Lexer *lex = &p->lex;
    lex_expect(lex, '{');
    do {
        LLVMValueRef block = read_block_label(p, function);
        const MemberList *instructions = &as_block(block)->instructions;
        while (!instructions->last || opcode_class(opcode_of(instructions->last)) != IS_TERMINATOR) {
            lex_skip_debug_records(lex);
            read_instruction(p, block);
        }
        while (lex_peek_word(lex) == WORD_uselistorder) lex_skip_use_list_order(lex);
    } while (!lex_take(lex, '}'));
    check_defined(p, p->locals);
}
