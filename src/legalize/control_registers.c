// Reads and writes a control register that the target lacks, through those that it has.
//
// The rounding direction, flushing and the exception flags are carried over field by field. Any other mode reads as
// it is when a program starts, and a write that would change it stops the program: at compile time if the bits are
// known, and else with a trap.
//
// MXCSR has two bits for flushing where ARM has one. Either turns that on. Programs set and clear the two one at a
// time, each after reading the register, so a thread-local word remembers which of them was left clear.
#include "ir/control_registers.h"
#include "ir/known_bits.h"
#include "legalize/legalize.h"
#include "legalize/legalizer.h"

enum { MAX_SEARCH_DEPTH = 4 };

static Ref word(Builder *b, uint32_t bits) { return build_const(b, TYPE_I32, bits); }
static Ref has_any(Builder *b, Ref x, uint32_t bits) {
    return build_icmp(b, ICMP_NE, build_with_const(b, OP_AND, x, bits), word(b, 0));
}

static Ref read_own(Builder *b, ControlRegister reg) {
    return build_node(b, OP_READ_CONTROL, reg, control_layouts[reg].type, 0, 0, 0);
}

// The bits of the fields that both registers have, in the layout of the first.
static uint32_t shared_bits(const ControlLayout *layout, const ControlLayout *other) {
    uint32_t bits = layout->has_rounding && other->has_rounding ? UINT32_C(3) << layout->rounding_shift : 0;
    for (uint32_t i = 0; i < SWITCH_COUNT; i++)
        if (other->switches[i].set) bits |= layout->switches[i].tested | layout->switches[i].set;
    return bits;
}

// One constant holds the four new codes, two bits each, in the order of the old.
static Ref convert_rounding(Builder *b, Ref value, const ControlLayout *from, const ControlLayout *to) {
    uint32_t table = 0;
    for (uint32_t i = 0; i < DIRECTION_COUNT; i++)
        table |= (uint32_t)to->rounding_codes[i] << 2 * from->rounding_codes[i];
    const Ref code = build_with_const(b, OP_AND, build_with_const(b, OP_LSHR, value, from->rounding_shift), 3);
    const Ref entry = build_binary(b, OP_LSHR, word(b, table), build_with_const(b, OP_SHL, code, 1));
    return build_with_const(b, OP_SHL, build_with_const(b, OP_AND, entry, 3), to->rounding_shift);
}

static Ref convert_fields(Builder *b, Ref value, const ControlLayout *from, const ControlLayout *to) {
    Ref result = from->has_rounding && to->has_rounding ? convert_rounding(b, value, from, to) : word(b, 0);
    for (uint32_t i = 0; i < SWITCH_COUNT; i++) {
        if (!from->switches[i].set || !to->switches[i].set) continue;
        const Ref is_on = has_any(b, value, from->switches[i].tested);
        result = build_binary(b, OP_OR, result, build_select(b, is_on, word(b, to->switches[i].set), word(b, 0)));
    }
    return result;
}

static bool target_flushes(const Target *target) {
    for (ControlRegister own = 0; own < CONTROL_REGISTER_COUNT; own++)
        if (control_is_of(own, target->arch->isa) && control_layouts[own].switches[SWITCH_FLUSH].set) return true;
    return false;
}

static bool has_more_flush_bits(const Target *target, const ControlLayout *layout) {
    return count_ones(layout->switches[SWITCH_FLUSH].set) > 1 && target_flushes(target);
}

static const char clear_flush_bits[] = "__riffle_clear_flush_bits";

void prepare_control_registers(Module *module, const Target *target) {
    for (ControlRegister reg = 0; module->control_registers >> reg; reg++) {
        if (!(module->control_registers >> reg & 1) || control_is_of(reg, target->arch->isa) ||
            !has_more_flush_bits(target, &control_layouts[reg]))
            continue;
        const SymbolId id = module_symbol(module, clear_flush_bits, strlen(clear_flush_bits));
        Symbol *symbol = symbol_at(module, id);
        if (symbol->is_defined && (symbol->tls == TLS_NONE || symbol->size != sizeof(uint32_t)))
            fail(module->arena->errors, ERROR_UNSUPPORTED, symbol->position, "the name '@%s' is reserved",
                 symbol->name);
        symbol->kind = SYMBOL_VARIABLE;
        symbol->linkage = LINKAGE_WEAK;
        symbol->tls = TLS_GENERAL_DYNAMIC;
        symbol->size = symbol->alignment = sizeof(uint32_t);
        symbol->is_defined = true;
    }
}

// NO_REF in the JIT, whose modules could not share it.
static Ref address_of_clear_flush_bits(Builder *b) {
    const SymbolId id = interner_find(&b->fn->module->names, clear_flush_bits, strlen(clear_flush_bits));
    if (id == NOT_INTERNED || b->target->is_jit) return NO_REF;
    return build_node(b, OP_THREAD_LOCAL, 0, word_type(b), id, 0, 0);
}

static Ref read_foreign(Builder *b, ControlRegister reg) {
    const ControlLayout *layout = &control_layouts[reg];
    Ref result = word(b, layout->initial_modes);
    uint32_t found = 0;
    for (ControlRegister own = 0; own < CONTROL_REGISTER_COUNT; own++) {
        const uint32_t bits = shared_bits(layout, &control_layouts[own]);
        // The C library and llvm.get.rounding ask the x87 for the direction, but SSE code goes by MXCSR.
        if (!control_is_of(own, b->target->arch->isa) || !(bits & ~found) ||
            (own == CONTROL_X87 && reg != CONTROL_ROUNDING))
            continue;
        const Ref value = build_resize(b, OP_ZEXT, TYPE_I32, read_own(b, own));
        result = build_binary(b, OP_OR, result, convert_fields(b, value, &control_layouts[own], layout));
        found |= bits;
    }
    const Ref address = has_more_flush_bits(b->target, layout) ? address_of_clear_flush_bits(b) : NO_REF;
    if (address != NO_REF) {
        const Ref clear = build_load(b, TYPE_I32, address, 0, 2);
        result = build_binary(b, OP_AND, result, build_with_const(b, OP_XOR, clear, UINT32_MAX));
    }
    return build_resize(b, OP_ZEXT, layout->type, result);
}

static uint64_t known_ones(const Function *fn, Ref ref, uint32_t depth) {
    const Node *node = node_at(fn, ref);
    if (node->op == OP_CONST) return const_bits(node);
    if (depth == MAX_SEARCH_DEPTH) return 0;
    switch (node->op) {
    case OP_OR: return known_ones(fn, node->args[0], depth + 1) | known_ones(fn, node->args[1], depth + 1);
    case OP_AND: return known_ones(fn, node->args[0], depth + 1) & known_ones(fn, node->args[1], depth + 1);
    case OP_TRUNC:
    case OP_ZEXT: return known_ones(fn, node->args[0], depth + 1) & low_mask(lane_bits(node->type));
    default: return 0;
    }
}

static void trap_if(Builder *b, Ref condition) {
    if (is_const_equal(b->fn, condition, 0)) return;
    const BlockId failure = function_add_block(b->fn), rest = function_add_block(b->fn);
    build_branch(b, condition, failure, rest, BRANCH_UNLIKELY);
    builder_begin_block(b, failure);
    build_node(b, OP_TRAP, 0, TYPE_VOID, 0, 0, 0);
    build_node(b, OP_UNREACHABLE, 0, TYPE_VOID, 0, 0, 0);
    builder_begin_block(b, rest);
}

static void check_modes(Builder *b, const ControlLayout *layout, Ref value) {
    const uint32_t initial = layout->initial_modes;
    const uint32_t fixed = layout->own_modes | (target_flushes(b->target) ? 0 : layout->switches[SWITCH_FLUSH].set);
    const uint32_t changed =
        fixed & (uint32_t)((known_ones(b->fn, value, 0) & ~initial) | (known_zeros(b->fn, value) & initial));
    if (changed)
        function_fail(b->fn, ERROR_UNSUPPORTED, "it changes the bits %#x of %s, for which this target has no mode",
                      changed, layout->name);
    if (fixed) trap_if(b, build_icmp(b, ICMP_NE, build_with_const(b, OP_AND, value, fixed), word(b, initial)));
}

// With nowhere to remember them, the bits must be alike.
static void remember_flush_bits(Builder *b, const ControlLayout *layout, Ref value) {
    const uint32_t both = layout->switches[SWITCH_FLUSH].set;
    const Ref others = build_with_const(b, OP_AND, build_with_const(b, OP_XOR, value, UINT32_MAX), both);
    const Ref clear = build_select(b, has_any(b, value, both), others, word(b, 0));
    const Ref address = address_of_clear_flush_bits(b);
    if (address == NO_REF)
        trap_if(b, has_any(b, clear, both));
    else
        build_store(b, clear, address, 0, 2);
}

static void write_foreign(Builder *b, ControlRegister reg, Ref whole) {
    const ControlLayout *layout = &control_layouts[reg];
    const Ref value = build_resize(b, OP_ZEXT, TYPE_I32, whole);
    check_modes(b, layout, value);
    if (has_more_flush_bits(b->target, layout)) remember_flush_bits(b, layout, value);
    for (ControlRegister own = 0; own < CONTROL_REGISTER_COUNT; own++) {
        const ControlLayout *own_layout = &control_layouts[own];
        const uint64_t bits = shared_bits(own_layout, layout);
        if (!control_is_of(own, b->target->arch->isa) || !bits) continue;
        const Ref fields = build_resize(b, OP_ZEXT, own_layout->type, convert_fields(b, value, layout, own_layout));
        const Ref kept = build_with_const(b, OP_AND, read_own(b, own), ~bits);
        build_node(b, OP_WRITE_CONTROL, own, TYPE_VOID, build_binary(b, OP_OR, kept, fields), 0, 0);
    }
}

Ref expand_control_access(Builder *b, const Node *node) {
    if (node->op == OP_READ_CONTROL) return read_foreign(b, (ControlRegister)node->aux);
    if (node->op != OP_WRITE_CONTROL) return NO_REF;
    write_foreign(b, (ControlRegister)node->aux, node->args[0]);
    return no_value(b);
}
