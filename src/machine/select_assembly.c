// Selects a statement of inline assembly as one instruction. Its operands are the tied outputs, the other outputs, the
// clobbers, the tied inputs, and the other inputs and addresses.
#include "machine/inline_assembly.h"
#include "machine/select_state.h"

enum { SYMBOL_OFFSET_BITS = 24 };

typedef struct {
    Selector *s;
    MachineStatement statement;
    uint32_t count;
    const Ref **passed; // by operand: its first value in the node's list
    PhysReg *fixed;     // by operand
    uint8_t *sources;   // by output: the input that is tied to it, or NOT_TIED
    RegSet clobbered, read, written;
    bool needs_scratch;
    ARRAY(Operand) operands;
} Selection;

static _Noreturn void refuse(const Selection *e, const char *problem) {
    fail(e->s->mf->arena->errors, ERROR_INVALID, e->statement.source->position, "this inline assembly %s", problem);
}

_Noreturn void fail_for_registers(const MachineFunction *mf, const MachineInst *inst) {
    if (inst->opcode != MI_ASSEMBLY)
        function_fail(mf->fn, ERROR_INTERNAL, "opcode %u runs out of registers", inst->opcode);
    fail(mf->arena->errors, ERROR_INVALID, machine_statement(mf, inst)->source->position,
         "this inline assembly needs more registers than there are");
}

static uint64_t span_of(const Selection *e, const AsmChoice *choice, uint32_t number) {
    const uint64_t first = low_mask(e->s->state->model->classes[choice->reg_class].units);
    return (first | (choice->parts == 2 ? first << choice->spacing : 0)) << number;
}

static void note_clobber(Selection *e, const AsmChoice *choice) {
    if (choice->among && choice->kind == ASM_REGISTER)
        e->clobbered.banks[choice->bank] |= span_of(e, choice, trailing_zeros(choice->among));
}

// Names that are no register of the allocator's are ignored.
static void read_clobbers(Selection *e) {
    const Target *target = e->s->target;
    for (const char *name = e->statement.source->clobbers; *name; name += *name == ' ') {
        char code[16] = "{";
        const size_t length = strcspn(name, " ");
        const size_t kept = min_u32((uint32_t)length, sizeof code - 2);
        memcpy(code + 1, name, kept);
        code[kept + 1] = '}';
        name += length;
        const AsmChoice choice =
            target->arch->constraints->read(target, (Span){code, (uint32_t)kept + 2}, TYPE_VOID, NULL);
        note_clobber(e, &choice);
        if (choice.special && choice.special < 64) e->statement.special_clobbers |= UINT64_C(1) << choice.special;
        e->needs_scratch |= choice.is_kept;
        e->s->mf->frame.has_calls |= choice.is_link;
    }
}

// An output and an input that name one register are as good as tied.
static void tie_to_namesake(const Selection *e, uint32_t input) {
    AsmValue *values = e->statement.values, *value = &values[input];
    for (uint32_t i = 0; i < input && values[i].is_output; i++) {
        if (e->fixed[i] != e->fixed[input] || e->sources[i] != NOT_TIED) continue;
        if (values[i].choice.reg_class != value->choice.reg_class || values[i].choice.parts != value->choice.parts)
            continue;
        value->tied = (uint8_t)i;
        e->sources[i] = (uint8_t)input;
        return;
    }
}

static void fix_register(Selection *e, uint32_t index) {
    const AsmValue *value = &e->statement.values[index];
    const AsmChoice *choice = &value->choice;
    const uint32_t bank = choice->bank;
    uint64_t *own = &(value->is_output ? &e->written : &e->read)->banks[bank], taken = *own, rest = choice->among;
    if (!is_power_of_two(rest)) {
        taken = e->clobbered.banks[bank] | e->read.banks[bank] | e->written.banks[bank];
        if (bank == BANK_INTEGER) taken |= UINT64_C(1) << e->s->state->model->frame_pointer;
    }
    while (rest && taken & span_of(e, choice, trailing_zeros(rest))) rest &= rest - 1;
    if (!rest)
        refuse(e, is_power_of_two(choice->among) ? "names one register for two operands"
                                                 : "needs more registers than there are");
    const uint64_t span = span_of(e, choice, trailing_zeros(rest));
    e->fixed[index] = (PhysReg)(bank * BANK_SIZE + trailing_zeros(rest));
    *own |= span;
    if (!value->is_output) tie_to_namesake(e, index);
    if (!value->is_output || e->sources[index] == NOT_TIED) return;
    if (e->read.banks[bank] & span) refuse(e, "names one register for two operands");
    e->read.banks[bank] |= span;
}

// Those with no choice go first.
static void fix_registers(Selection *e) {
    for (uint32_t has_choice = 0; has_choice < 2; has_choice++) {
        for (uint32_t i = 0; i < e->count; i++) {
            const AsmValue *value = &e->statement.values[i];
            const AsmChoice *choice = &value->choice;
            if (choice->special)
                note_clobber(e, choice);
            else if (choice->among && value->tied == NOT_TIED && has_choice != is_power_of_two(choice->among))
                fix_register(e, i);
        }
    }
    const uint64_t named =
        e->clobbered.banks[BANK_INTEGER] | e->read.banks[BANK_INTEGER] | e->written.banks[BANK_INTEGER];
    if (named >> e->s->state->model->frame_pointer & 1) e->s->mf->frame.taker_of_frame_pointer = e->statement.source;
}

static void add_operand(Selection *e, Operand operand) { ARRAY_PUSH(e->s->mf->arena, e->operands, operand); }

static Operand in_place_of(const Selection *e, uint32_t index, uint32_t part, Operand operand) {
    if (e->fixed[index] == NO_REG) return operand;
    return fixed_operand(operand, (PhysReg)(e->fixed[index] + part * e->statement.values[index].choice.spacing));
}

static void add_outputs(Selection *e, Ref ref, bool are_tied) {
    for (uint32_t i = 0, result = 0; i < e->count && e->statement.values[i].is_output; i++) {
        AsmValue *value = &e->statement.values[i];
        const AsmChoice *choice = &value->choice;
        result += choice->parts;
        if (!choice->parts || (e->sources[i] != NOT_TIED) != are_tied) continue;
        const bool is_shared = e->fixed[i] != NO_REG && !are_tied && reg_set_has(&e->read, e->fixed[i]);
        const uint32_t flags = e->statement.source->operands[i].is_early && !is_shared ? OPERAND_EARLY : 0;
        value->operand = (uint16_t)e->operands.count;
        for (uint32_t part = 0; part < choice->parts; part++) {
            const Vreg vreg = machine_new_vreg(e->s->mf, choice->reg_class, choice->held);
            add_operand(e, in_place_of(e, i, part, flagged_operand(def_operand(vreg, choice->reg_class), flags)));
            select_define_result(e->s, ref, result - choice->parts + part, vreg);
        }
    }
}

static void add_clobbers(Selection *e) {
    for (uint32_t bank = 0; bank < BANK_COUNT; bank++) {
        uint64_t rest =
            e->clobbered.banks[bank] & ~e->written.banks[bank] & e->s->state->model->allocatable.banks[bank];
        for (; rest; rest &= rest - 1) {
            const PhysReg reg = (PhysReg)(bank * BANK_SIZE + trailing_zeros(rest));
            const bool is_for_mask =
                bank == BANK_VECTOR && e->s->state->model->mask_registers >> trailing_zeros(rest) & 1;
            const RegClassId reg_class = select_class(e->s, bank == BANK_INTEGER ? TYPE_I32
                                                            : is_for_mask        ? VECTOR_TYPE(TYPE_I1, 16)
                                                                                 : TYPE_F64);
            const Operand clobber = fixed_operand(def_operand(NO_VREG, reg_class), reg);
            add_operand(e, flagged_operand(clobber, reg_set_has(&e->read, reg) ? 0 : OPERAND_EARLY));
        }
    }
    if (!e->needs_scratch) return;
    const Type word = e->s->target->layout.pointer;
    const RegClassId reg_class = select_class(e->s, word);
    e->statement.scratch = (uint16_t)e->operands.count;
    add_operand(e, flagged_operand(def_operand(machine_new_vreg(e->s->mf, reg_class, word), reg_class), OPERAND_EARLY));
}

static void add_input(Selection *e, uint32_t index) {
    AsmValue *value = &e->statement.values[index];
    const bool is_tied = value->tied != NOT_TIED;
    value->operand = (uint16_t)e->operands.count;
    for (uint32_t part = 0; part < value->choice.parts; part++) {
        const Operand use =
            use_operand(select_register(e->s, arg_value(e->passed[index][part])), value->choice.reg_class);
        add_operand(
            e, in_place_of(e, is_tied ? value->tied : index, part, flagged_operand(use, is_tied ? OPERAND_TIED : 0)));
    }
}

static bool fold_address(const Selector *s, AsmValue *value, Ref *address) {
    const AddressParts parts = select_address(s, *address, 0);
    Place place = select_place(s, parts.base);
    const int64_t offset = (int64_t)place.offset + parts.offset;
    *address = parts.base;
    value->place.offset = parts.offset;
    if (place.kind == PLACE_NONE || !fits_signed(offset, SYMBOL_OFFSET_BITS)) return false;
    if (place.kind == PLACE_SYMBOL && !target_reaches_directly(s->target, symbol_at(s->fn->module, place.id)))
        return false;
    place.offset = (int32_t)offset;
    value->place = place;
    if (place.kind != PLACE_SLOT) return true;
    const StackSlot *slot = &s->fn->slots.items[place.id];
    s->mf->frame.slots.items[place.id] = (FrameSlot){slot->size, slot->alignment, 0};
    return true;
}

static void add_address(Selection *e, uint32_t index) {
    AsmValue *value = &e->statement.values[index];
    Ref address = *e->passed[index];
    value->place.kind = PLACE_REGISTER;
    if (e->s->target->arch->constraints->folds_addresses && fold_address(e->s, value, &address)) return;
    value->operand = (uint16_t)e->operands.count;
    const Type word = e->s->target->layout.pointer;
    add_operand(e, use_operand(select_register(e->s, arg_value(address)), select_class(e->s, word)));
}

static void add_inputs(Selection *e) {
    AsmValue *values = e->statement.values;
    for (uint32_t i = 0; i < e->count && values[i].is_output; i++)
        if (e->sources[i] != NOT_TIED) add_input(e, e->sources[i]);
    for (uint32_t i = 0; i < e->count; i++) {
        const uint32_t kind = values[i].choice.kind, tied = values[i].tied;
        if (kind == ASM_MEMORY && tied != NOT_TIED) {
            values[i].place = values[tied].place;
            values[i].operand = values[tied].operand;
        } else if (kind == ASM_MEMORY || kind == ASM_ADDRESS) {
            add_address(e, i);
        } else if (!values[i].is_output && tied == NOT_TIED) {
            add_input(e, i);
        }
    }
}

static void describe_values(Selection *e, const Node *node) {
    const AsmChoice *choices = interned(&e->s->fn->module->pool, node->args[2])->bytes;
    const List list = node_list(e->s->fn, node);
    const Ref *next = arena_copy(e->s->mf->arena, list.items, list.count * sizeof *list.items);
    for (uint32_t i = 0; i < e->count; i++) {
        const AsmConstraint *operand = &e->statement.source->operands[i];
        const uint32_t kind = choices[i].kind;
        e->statement.values[i] = (AsmValue){.choice = choices[i],
                                            .type = operand->type,
                                            .base = NO_REG,
                                            .is_output = operand->is_output,
                                            .tied = operand->tied};
        e->fixed[i] = NO_REG;
        e->sources[i] = NOT_TIED;
        if (operand->tied != NOT_TIED) e->sources[operand->tied] = (uint8_t)i;
        e->s->mf->frame.has_calls |= choices[i].is_link;
        e->passed[i] = next;
        if (kind == ASM_ADDRESS || (kind == ASM_MEMORY && operand->tied == NOT_TIED)) next++;
        if (!operand->is_output) next += choices[i].parts;
    }
}

void select_assembly(Selector *s, Ref ref) {
    MachineFunction *mf = s->mf;
    const Node node = *node_at(s->fn, ref);
    const AsmStatement *source = s->fn->module->statements.items[node.args[0]];
    const uint32_t count = source->operand_count;
    Selection e = {.s = s,
                   .statement = {.source = source, .values = ARENA_NEW(mf->arena, AsmValue, count)},
                   .count = count,
                   .passed = ARENA_NEW(mf->arena, const Ref *, count),
                   .fixed = ARENA_NEW(mf->arena, PhysReg, count),
                   .sources = ARENA_NEW(mf->arena, uint8_t, count)};
    describe_values(&e, &node);
    read_clobbers(&e);
    fix_registers(&e);
    add_outputs(&e, ref, true);
    add_outputs(&e, ref, false);
    add_clobbers(&e);
    add_inputs(&e);

    Type widest = TYPE_VOID;
    for (uint32_t i = 0; i < count; i++)
        if (!is_mask(e.statement.values[i].choice.held) &&
            type_bits(e.statement.values[i].choice.held) > type_bits(widest))
            widest = e.statement.values[i].choice.held;
    MachineInst *inst = select_append(s, MI_ASSEMBLY, widest, e.operands.count);
    for (uint32_t i = 0; i < e.operands.count; i++) inst->operands[i] = e.operands.items[i];
    inst->flags = INST_READS_MEMORY | INST_HAS_EFFECT | INST_WRITES_FLAGS;
    inst->imm = mf->statements.count;
    mf->frame.has_calls |= source->aligns_stack;
    ARRAY_PUSH(mf->arena, mf->statements, e.statement);
}
