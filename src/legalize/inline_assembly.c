// Chooses a register, memory or a constant for each operand of inline assembly, and gives it that form.
// The legal node lists what goes in registers, addresses among it, and has a result for each register that is written.
#include "ir/inline_assembly.h"

#include "ir/print.h"
#include "legalize/legalizer.h"

enum { MAX_ADDED_OFFSETS = 8, MAX_SLOT_ALIGNMENT = 16, MAX_ALTERNATIVES = 32 };

typedef struct {
    Builder *b;
    const AsmStatement *statement;
    Ref *values;    // by operand: its argument, or NO_REF
    Ref *addresses; // by operand, for those in memory
    AsmChoice *choices;
} Operation;

static bool find_symbol(const Function *fn, Ref value, AsmChoice *choice) {
    uint64_t offset = 0;
    for (uint32_t i = 0; i < MAX_ADDED_OFFSETS && op_of(fn, value) == OP_ADD; i++, value = arg_of(fn, value, 0)) {
        if (op_of(fn, arg_of(fn, value, 1)) != OP_CONST) return false;
        offset += (uint64_t)const_signed(node_at(fn, arg_of(fn, value, 1)));
    }
    if (op_of(fn, value) != OP_SYMBOL) return false;
    offset += (uint64_t)(int64_t)(int32_t)arg_of(fn, value, 1);
    *choice = (AsmChoice){.number = (int64_t)offset, .symbol = arg_of(fn, value, 0), .kind = ASM_SYMBOL};
    return true;
}

static bool find_number(const Function *fn, Ref value, int64_t *number) {
    const Node *node = node_at(fn, value);
    if (node->op == OP_UNDEF && !is_vector(node->type)) return true;
    if (node->op != OP_CONST || is_vector(node->type)) return false;
    *number = node->type == TYPE_I1 || is_float(node->type) ? (int64_t)const_bits(node) : const_signed(node);
    return true;
}

// The type in which one of the choice's registers holds such a value, or void if it cannot.
static Type register_type(const Target *target, const AsmChoice *choice, Type type) {
    const uint32_t bits = type_bits(type);
    if (type == TYPE_VOID || choice->held) return type == TYPE_VOID ? TYPE_VOID : choice->held;
    if (choice->bank == BANK_INTEGER) {
        if (bits > type_bits(target->layout.pointer) * choice->parts) return TYPE_VOID;
        return bits <= 32 ? TYPE_I32 : target->layout.pointer;
    }
    if ((is_float(type) || is_vector(type)) && type_is_legal(target, type)) return type;
    if (bits <= 64) return bits <= 32 ? TYPE_F32 : TYPE_F64;
    return is_power_of_two(bits) && bits <= target->vector_bytes * 8 ? vector_type(TYPE_I64, bits / 64) : TYPE_VOID;
}

static AsmChoice read_code(const Operation *o, uint32_t index, Span code) {
    const Target *target = o->b->target;
    const AsmConstraint *operand = &o->statement->operands[index];
    const Ref value = operand->is_indirect ? NO_REF : o->values[index];
    const char letter = code.length == 1 ? code.chars[0] : '{';
    int64_t number = 0;
    const bool is_number = find_number(o->b->fn, value, &number);
    AsmChoice choice = target->arch->constraints->read(target, code, operand->type, is_number ? &number : NULL);
    if (choice.kind == ASM_REGISTER) choice.held = register_type(target, &choice, operand->type);
    if (choice.kind == ASM_REGISTER && !choice.held) return (AsmChoice){0};
    if (choice.kind == ASM_SYMBOL && !find_symbol(o->b->fn, value, &choice)) return (AsmChoice){0};
    if (choice.kind != ASM_NOTHING) return choice;
    if (strchr("moV<>", letter)) return (AsmChoice){.kind = ASM_MEMORY};
    if (strchr("inEFX", letter) && is_number) return asm_number_if(true, number);
    if (strchr("isX", letter) && find_symbol(o->b->fn, value, &choice)) return choice;
    if (letter == 'p' && value && operand->type == word_type(o->b)) choice.kind = ASM_ADDRESS;
    return choice;
}

// Of several codes that suit, the highest is taken.
static uint32_t rank_of(const AsmChoice *choice, Span code, bool prefers_memory) {
    switch (choice->kind) {
    case ASM_NOTHING: return 0;
    case ASM_NUMBER: return fits_signed(choice->number, 32) || code.chars[0] != 'i' ? 6 : 3;
    case ASM_SYMBOL: return code.chars[0] == 'X' ? 6 : 2;
    case ASM_MEMORY: return prefers_memory ? 5 : 1;
    default: return 4;
    }
}

static Span next_code(const char **text) {
    const char *start = *text;
    size_t length = *start == '{' ? strcspn(start, "}") + 1 : 1;
    if (*start == '^' || (*start == '@' && start[1] >= '1' && start[1] <= '9')) {
        length = *start == '^' ? 2 : (size_t)(*++start - '0');
        start++;
    }
    length = strnlen(start, length);
    *text = start + length;
    return (Span){start, (uint32_t)length};
}

static const char *alternative_of(const char *codes, uint32_t alternative) {
    for (const char *bar; alternative-- && (bar = strchr(codes, '|'));) codes = bar + 1;
    return codes;
}

static bool is_tied_to_value(const AsmStatement *statement, uint32_t output) {
    for (uint32_t i = output; i < statement->operand_count; i++)
        if (statement->operands[i].tied == output) return !statement->operands[i].is_indirect;
    return false;
}

static AsmChoice choose_among(const Operation *o, uint32_t index, const char *text, bool prefers_memory) {
    AsmChoice best = {0};
    uint32_t best_rank = 0;
    while (*text && *text != '|') {
        const Span code = next_code(&text);
        if (!code.length) break;
        AsmChoice choice = read_code(o, index, code);
        if (choice.kind == ASM_NOTHING && (span_is(code, "g") || span_is(code, "X")))
            choice = choose_among(o, index, "imr", prefers_memory);
        const uint32_t rank = rank_of(&choice, code, prefers_memory);
        if (rank <= best_rank) continue;
        best = choice;
        best_rank = rank;
    }
    return best;
}

// Returns the first operand that nothing suits, or their number.
static uint32_t try_alternative(const Operation *o, uint32_t alternative, bool is_crowded) {
    const AsmStatement *statement = o->statement;
    for (uint32_t i = 0; i < statement->operand_count; i++) {
        const AsmConstraint *operand = &statement->operands[i];
        const bool prefers_memory = is_crowded || (operand->is_indirect && !is_tied_to_value(statement, i));
        if (operand->is_label)
            o->choices[i] = (AsmChoice){.number = i, .kind = ASM_LABEL};
        else if (operand->tied != NOT_TIED)
            o->choices[i] = o->choices[operand->tied];
        else
            o->choices[i] = choose_among(o, i, alternative_of(operand->codes, alternative), prefers_memory);
        if (o->choices[i].kind == ASM_NOTHING) return i;
    }
    return statement->operand_count;
}

// Counts every clobber as an integer register, since a needless choice of memory does no harm.
static bool is_crowded(const Operation *o) {
    const AsmConstraintRules *rules = o->b->target->arch->constraints;
    uint32_t count = *o->statement->clobbers != '\0';
    for (const char *c = o->statement->clobbers; *c; c++) count += *c == ' ';
    for (uint32_t i = 0; i < o->statement->operand_count; i++) {
        const AsmChoice *choice = &o->choices[i];
        if (o->statement->operands[i].tied == NOT_TIED && choice->bank == BANK_INTEGER)
            count += choice->kind == ASM_MEMORY ? 1U : choice->parts;
    }
    return rules->folds_addresses && count > rules->integer_registers;
}

static void choose_operands(const Operation *o) {
    const AsmStatement *statement = o->statement;
    uint32_t unsuited = 0;
    for (uint32_t alternative = 0; alternative < MAX_ALTERNATIVES; alternative++) {
        unsuited = try_alternative(o, alternative, false);
        if (unsuited < statement->operand_count) continue;
        if (is_crowded(o)) try_alternative(o, alternative, true);
        return;
    }
    const AsmConstraint *operand = &statement->operands[unsuited];
    fail(o->b->fn->arena->errors, ERROR_INVALID, statement->position,
         "operand %u of this inline assembly, of type %s, does not suit the constraint '%s'", unsuited,
         type_name(operand->type).chars, operand->codes);
}

static Ref reinterpret(Builder *b, Ref value, Type type) {
    const Type from = type_of(b->fn, value);
    if (type_bits(from) == type_bits(type)) return build_cast(b, OP_BITCAST, type, value);
    if (has_plain_lanes(from) && has_plain_lanes(type)) return build_cast(b, OP_VIEW, type, value);
    if (is_float(from) && is_float(type) && !is_vector(from) && !is_vector(type))
        return build_cast(b, type_bits(from) < type_bits(type) ? OP_FPEXT : OP_FPTRUNC, type, value);
    const Ref bits = build_cast(b, OP_BITCAST, integer_type(type_bits(from)), value);
    return build_cast(b, OP_BITCAST, type, build_resize(b, OP_ZEXT, integer_type(type_bits(type)), bits));
}

static Type whole_type(const AsmChoice *choice) {
    return choice->parts == 2 ? integer_type(2 * type_bits(choice->held)) : choice->held;
}

static Ref memory_for(const Operation *o, uint32_t index) {
    const AsmConstraint *operand = &o->statement->operands[index];
    if (operand->tied != NOT_TIED) return o->addresses[operand->tied];
    if (operand->is_indirect) return o->values[index];
    const uint32_t size = next_power_of_two(max_u32(type_bytes(operand->type), 8));
    return build_new_slot(o->b, size, min_u32(size, MAX_SLOT_ALIGNMENT));
}

static Ref input_value(const Operation *o, uint32_t index) {
    const AsmConstraint *operand = &o->statement->operands[index];
    const Type type = operand->tied == NOT_TIED ? operand->type : o->statement->operands[operand->tied].type;
    if (type == TYPE_VOID || operand->type == TYPE_VOID)
        fail(o->b->fn->arena->errors, ERROR_UNSUPPORTED, o->statement->position,
             "inline assembly that ties these two operands is not supported");
    const Ref value = operand->is_indirect ? build_load(o->b, operand->type, o->values[index], 0, 0) : o->values[index];
    return o->choices[index].kind == ASM_MEMORY ? reinterpret(o->b, value, type) : value;
}

static void pass_operand(const Operation *o, uint32_t index, IndexArray *passed) {
    Builder *b = o->b;
    const AsmConstraint *operand = &o->statement->operands[index];
    const AsmChoice *choice = &o->choices[index];
    if (choice->kind == ASM_ADDRESS) ARRAY_PUSH(b->fn->arena, *passed, o->values[index]);
    if (is_mask(choice->held) && !operand->is_output) {
        const Ref bits = reinterpret(b, input_value(o, index), integer_type(max_u32(type_bits(choice->held), 32)));
        ARRAY_PUSH(b->fn->arena, *passed, mask_register_of_bits(b, choice->held, bits));
    } else if (choice->kind == ASM_REGISTER && !operand->is_output) {
        append_parts(b, reinterpret(b, input_value(o, index), whole_type(choice)), passed);
    }
    if (choice->kind != ASM_MEMORY) return;
    const Ref address = o->addresses[index] = memory_for(o, index);
    if (!operand->is_output && !(operand->is_indirect && address == o->values[index]))
        build_store(b, input_value(o, index), address, 0, 0);
    if (operand->tied == NOT_TIED) ARRAY_PUSH(b->fn->arena, *passed, address);
}

static Ref take_output(Builder *b, const AsmChoice *choice, const Ref **next) {
    return is_mask(choice->held) ? bits_of_mask_register(b, *(*next)++) : take_parts(b, whole_type(choice), next);
}

static void receive_outputs(const Operation *o, Ref node, IndexArray *results) {
    Builder *b = o->b;
    const AsmStatement *statement = o->statement;
    Ref *registers = ARENA_NEW(b->fn->arena, Ref, 2 * statement->operand_count);
    uint32_t outputs = 0, count = 0;
    for (; outputs < statement->operand_count && statement->operands[outputs].is_output; outputs++)
        for (uint32_t part = 0; part < o->choices[outputs].parts; part++, count++)
            registers[count] = builder_emit(b, &(Node){OP_RESULT, 0, o->choices[outputs].held, {node, count}});
    const Ref *next = registers;
    for (uint32_t i = 0; i < outputs; i++) {
        const AsmConstraint *operand = &statement->operands[i];
        const bool is_in_memory = o->choices[i].kind == ASM_MEMORY;
        if (is_in_memory && operand->is_indirect) continue;
        const Ref value = is_in_memory ? build_load(b, operand->type, o->addresses[i], 0, 0)
                                       : reinterpret(b, take_output(b, &o->choices[i], &next), operand->type);
        if (operand->is_indirect)
            build_store(b, value, o->values[i], 0, 0);
        else
            ARRAY_PUSH(b->fn->arena, *results, value);
    }
}

Ref legalize_assembly(Builder *b, const Node *node) {
    Module *module = b->fn->module;
    Arena *arena = b->fn->arena;
    const AsmStatement *statement = module->statements.items[node->args[0]];
    const uint32_t count = statement->operand_count;
    const Operation o = {b, statement, ARENA_NEW(arena, Ref, count), ARENA_NEW(arena, Ref, count),
                         ARENA_ZEROED(arena, AsmChoice, count)};
    const Ref *argument = node_list(b->fn, node).items;
    for (uint32_t i = 0; i < count; i++) o.values[i] = asm_has_argument(&statement->operands[i]) ? *argument++ : NO_REF;
    choose_operands(&o);
    IndexArray passed = {0}, results = {0};
    for (uint32_t i = 0; i < count; i++) pass_operand(&o, i, &passed);
    const ListId list = function_add_list(b->fn, passed.items, passed.count);
    const uint32_t choices = intern(&module->pool, module->arena, o.choices, count * sizeof *o.choices);
    receive_outputs(&o, builder_emit(b, &(Node){OP_ASSEMBLY, 0, TYPE_VOID, {node->args[0], list, choices}}), &results);
    return builder_emit(b, &(Node){.op = OP_NONE, .args = {function_add_list(b->fn, results.items, results.count)}});
}
