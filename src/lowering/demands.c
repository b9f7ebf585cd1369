// Honours or refuses what demands.def lists. To drop those as hints are dropped would give wrong code, or less
// protection than was asked for.
#include "lowering/demands.h"

#include "base/word_list.h"

enum { PROBE_DISTANCE = 4096, LONGEST_NAME = 35 };

typedef enum {
    STRING_CPU,
    STRING_FEATURES,
    STRING_TUNED_CPU,
    STRING_NEEDED_WIDTH,
    STRING_PREFERRED_WIDTH,
    STRING_FRAME_POINTER,
    STRING_PROTECTED_SIZE,
    STRING_PROBES_STACK,
    STRING_PROBE_SIZE,
    STRING_FRAME_WARNING,
    STRING_NO_JUMP_TABLES,
    STRING_NO_TAIL_CALLS,
    STRING_CALL_ERROR,
    STRING_CALL_WARNING,
    STRING_ENTRY_HOOK,
    STRING_EXIT_HOOK,
    STRING_SIGNS_RETURNS,
    STRING_MARKS_LANDINGS,
    STRING_CLEARS_REGISTERS,
    STRING_REFUSED, // on a definition
    STRING_REFUSED_ANYWHERE
} StringAttribute;

typedef enum {
    FLAG_HARMLESS,
    FLAG_EXECUTABLE,
    FLAG_CODE_MODEL,
    FLAG_PROBES_STACK,
    FLAG_PROBE_SIZE,
    FLAG_MARKS_LANDINGS,
    FLAG_SHADOW_STACK,
    FLAG_SIGNS_RETURNS,
    FLAG_SIGNS_IN_LEAVES,
    FLAG_REFUSED
} ModuleFlag;

typedef enum { TABLE_ATTRIBUTE, TABLE_ATTACHMENT, TABLE_NAMED_METADATA, TABLE_MODULE_FLAG } Table;

typedef struct {
    uint8_t treatment; // of its table's own enum
    char name[LONGEST_NAME + 1];
    char idle_value[12];
} Demand;

#define ATTRIBUTE(name, treatment, idle_value) DEMAND(TABLE_ATTRIBUTE, name, STRING_##treatment, idle_value)
#define ATTACHMENT(name, treatment) DEMAND(TABLE_ATTACHMENT, name, ATTACHMENT_##treatment, "")
#define NAMED_METADATA(name, note) DEMAND(TABLE_NAMED_METADATA, name, note, "")
#define MODULE_FLAG(name, treatment) DEMAND(TABLE_MODULE_FLAG, name, FLAG_##treatment, "")
#define HARMLESS(table, names)

static const Demand demands[] = {
#define DEMAND(table, name, treatment, idle_value) {treatment, name, idle_value},
#include "lowering/demands.def"
#undef DEMAND
};

// A search reads these, and so only the rows of its table whose names have the right length.
#define DEMAND_KEY(table, length) ((uint8_t)((table) * (LONGEST_NAME + 1) + (length)))
static const uint8_t demand_keys[] = {
#define DEMAND(table, name, treatment, idle_value) DEMAND_KEY(table, sizeof name - 1),
#include "lowering/demands.def"
#undef DEMAND
};

// Null if the name is harmless.
static const Demand *find_demand(Table table, Span name) {
    if (name.length > LONGEST_NAME) return NULL;
    const uint8_t *key = demand_keys, *end = demand_keys + COUNT_OF(demand_keys);
    for (; (key = memchr(key, DEMAND_KEY((uint32_t)table, name.length), (size_t)(end - key))); key++)
        if (!memcmp(demands[key - demand_keys].name, name.chars, name.length)) return &demands[key - demand_keys];
    return NULL;
}

static _Noreturn void refuse(const char *what, Span name, Position position, Errors *errors) {
    fail(errors, ERROR_UNSUPPORTED, position, "the %s '%.*s' is not supported", what, (int)name.length, name.chars);
}

bool feature_is_refused(Span name, bool is_on) {
    // Each stands for all that start with it.
    static const char starts[][16] = {"reserve-",     "call-saved-", "harden-sls-",   "retpoline",
                                      "lvi-",         "seses",       "rop-protect",   "execute-only",
                                      "strict-align", "soft-float",  "tagged-globals"};
    if (!is_on) return span_is(name, "hard-float");
#pragma GCC unroll 16 // then most names are too short for all but two
    for (uint32_t i = 0; i < COUNT_OF(starts); i++)
        if (name.length >= strlen(starts[i]) && !memcmp(name.chars, starts[i], strlen(starts[i]))) return true;
    return false;
}

void note_refused_attribute(FunctionAttributes *attributes, Span name, Position position, Arena *arena) {
    if (attributes->refused) return;
    attributes->refused = arena_copy(arena, name.chars, name.length);
    attributes->refused_position = position;
}

static void add_features(FunctionAttributes *attributes, Span value, Position position, Arena *arena) {
    attributes->features = arena_copy(arena, value.chars, value.length);
    for (const char *list = attributes->features; *list; list += *list == ',') {
        const Span feature = {list, (uint32_t)strcspn(list, ",")};
        if ((*list == '+' || *list == '-') && feature_is_refused((Span){list + 1, feature.length - 1}, *list == '+'))
            note_refused_attribute(attributes, feature, position, arena);
        list += feature.length;
    }
}

// Any number past 1 GiB, the largest frame, gives some such number.
static uint32_t byte_count(Span digits) {
    enum { LARGE = 1 << 30 };
    uint64_t number = 0;
    for (uint32_t i = 0; i < digits.length && digits.chars[i] >= '0' && digits.chars[i] <= '9' && number <= LARGE; i++)
        number = number * 10 + (uint64_t)(digits.chars[i] - '0');
    return number <= LARGE ? (uint32_t)number : LARGE + 1;
}

static bool asks_for_nothing(const Demand *demand, Span value) {
    return value.length && (span_is(value, "false") || span_is(value, "0") || span_is(value, demand->idle_value));
}

static uint32_t frame_pointer_flags(Span value) {
    if (span_is(value, "all")) return FUNCTION_KEEPS_FRAME_POINTER;
    if (span_is(value, "non-leaf")) return FUNCTION_KEEPS_FRAME_POINTER_IF_CALLING | FUNCTION_RESERVES_FRAME_POINTER;
    if (span_is(value, "non-leaf-no-reserve")) return FUNCTION_KEEPS_FRAME_POINTER_IF_CALLING;
    return span_is(value, "reserved") ? FUNCTION_RESERVES_FRAME_POINTER : 0;
}

// The forms for only the registers that pass arguments clear the others too.
static uint32_t clearing_defences(Span value) {
    if (word_list_has("used-gpr used-gpr-arg", value.chars, value.length)) return DEFENCE_CLEARS_INTEGERS;
    if (word_list_has("used used-arg", value.chars, value.length))
        return DEFENCE_CLEARS_INTEGERS | DEFENCE_CLEARS_VECTORS;
    if (word_list_has("all-gpr all-gpr-arg", value.chars, value.length))
        return DEFENCE_CLEARS_INTEGERS | DEFENCE_CLEARS_UNUSED;
    return DEFENCE_CLEARS;
}

uint32_t possible_defences(Isa isa) {
    const uint32_t signing = DEFENCE_SIGNS_RETURNS | DEFENCE_SIGNS_IN_LEAVES;
    if (isa == ISA_AARCH64) return UINT32_MAX;
    return isa == ISA_X86_64 ? ~signing : DEFENCE_CHOOSES_SIGNING;
}

const char *attribute_of_defences(uint32_t defences) {
    if (defences & DEFENCE_MARKS_LANDINGS) return "branch-target-enforcement";
    return defences & DEFENCE_SIGNS_RETURNS ? "sign-return-address" : "zero-call-used-regs";
}

void add_string_attribute(FunctionAttributes *attributes, Span name, Span value, Position position, Arena *arena) {
    const Demand *demand = find_demand(TABLE_ATTRIBUTE, name);
    if (!demand) return;
    switch ((StringAttribute)demand->treatment) {
    case STRING_CPU: attributes->cpu = arena_copy(arena, value.chars, value.length); break;
    case STRING_FEATURES: add_features(attributes, value, position, arena); break;
    case STRING_TUNED_CPU: attributes->tuned_cpu = arena_copy(arena, value.chars, value.length); break;
    case STRING_NEEDED_WIDTH:
        if (span_is(value, "0") || (byte_count(value) && byte_count(value) <= 256))
            attributes->flags |= FUNCTION_NEEDS_NO_512_BITS;
        break;
    case STRING_PREFERRED_WIDTH:
        if (byte_count(value))
            attributes->flags |= byte_count(value) < 512 ? FUNCTION_PREFERS_FEWER_BITS : FUNCTION_PREFERS_512_BITS;
        break;
    case STRING_FRAME_POINTER:
        attributes->flags |= frame_pointer_flags(value);
        attributes->traits |= TRAIT_CHOOSES_FRAME_POINTER;
        break;
    case STRING_PROTECTED_SIZE: attributes->protected_size = max_u32(byte_count(value), 1); break;
    case STRING_PROBES_STACK: attributes->flags |= FUNCTION_PROBES_STACK; break;
    case STRING_FRAME_WARNING: attributes->warned_frame_size = byte_count(value) + 1; break;
    case STRING_CALL_ERROR: attributes->call_error = arena_copy(arena, value.chars, value.length); break;
    case STRING_CALL_WARNING: attributes->call_warning = arena_copy(arena, value.chars, value.length); break;
    case STRING_ENTRY_HOOK: attributes->entry_hook = arena_copy(arena, value.chars, value.length); break;
    case STRING_EXIT_HOOK: attributes->exit_hook = arena_copy(arena, value.chars, value.length); break;
    case STRING_SIGNS_RETURNS:
        attributes->defences |= DEFENCE_CHOOSES_SIGNING;
        if (!asks_for_nothing(demand, value)) attributes->defences |= DEFENCE_SIGNS_RETURNS;
        if (span_is(value, "all")) attributes->defences |= DEFENCE_SIGNS_IN_LEAVES;
        break;
    case STRING_MARKS_LANDINGS:
        if (!asks_for_nothing(demand, value)) attributes->defences |= DEFENCE_MARKS_LANDINGS;
        break;
    case STRING_CLEARS_REGISTERS:
        if (!asks_for_nothing(demand, value)) attributes->defences |= clearing_defences(value);
        break;
    case STRING_NO_JUMP_TABLES:
        if (!asks_for_nothing(demand, value)) attributes->jump_table_ban = demand->name;
        break;
    case STRING_NO_TAIL_CALLS:
        if (span_is(value, "true")) attributes->traits |= TRAIT_NO_TAIL_CALLS;
        break;
    case STRING_PROBE_SIZE:
        if (byte_count(value) < PROBE_DISTANCE) note_refused_attribute(attributes, name, position, arena);
        break;
    case STRING_REFUSED:
        if (!asks_for_nothing(demand, value)) note_refused_attribute(attributes, name, position, arena);
        break;
    case STRING_REFUSED_ANYWHERE: refuse("attribute", name, position, arena->errors);
    }
}

void merge_attributes(FunctionAttributes *into, const FunctionAttributes *from) {
    into->traits |= from->traits;
    into->flags |= from->flags;
    into->defences |= from->defences;
    into->alignment = max_u32(into->alignment, from->alignment);
    if (from->protected_size) into->protected_size = from->protected_size;
    if (from->warned_frame_size) into->warned_frame_size = from->warned_frame_size;
    if (from->refused) {
        into->refused = from->refused;
        into->refused_position = from->refused_position;
    }
    if (from->jump_table_ban) into->jump_table_ban = from->jump_table_ban;
    if (from->cpu) into->cpu = from->cpu;
    if (from->tuned_cpu) into->tuned_cpu = from->tuned_cpu;
    if (from->features) into->features = from->features;
    if (from->entry_hook) into->entry_hook = from->entry_hook;
    if (from->exit_hook) into->exit_hook = from->exit_hook;
    if (from->call_error) into->call_error = from->call_error;
    if (from->call_warning) into->call_warning = from->call_warning;
}

Attachment accept_attachment(Span kind, bool is_on_definition, Position position, Errors *errors) {
    const Demand *demand = find_demand(TABLE_ATTACHMENT, kind);
    const Attachment attachment = demand ? (Attachment)demand->treatment : ATTACHMENT_HARMLESS;
    if (attachment == ATTACHMENT_REFUSED || (attachment == ATTACHMENT_REFUSED_ON_DEFINITION && is_on_definition))
        refuse("metadata", kind, position, errors);
    return is_on_definition ? attachment : ATTACHMENT_HARMLESS;
}

LinkerNote note_of_named_metadata(Span name) {
    const Demand *demand = find_demand(TABLE_NAMED_METADATA, name);
    return demand ? (LinkerNote)demand->treatment : NOTE_COUNT;
}

static uint32_t defence_of_flag(ModuleFlag flag) {
    switch (flag) {
    case FLAG_MARKS_LANDINGS: return DEFENCE_MARKS_LANDINGS;
    case FLAG_SHADOW_STACK: return DEFENCE_SHADOW_STACK;
    case FLAG_SIGNS_RETURNS: return DEFENCE_SIGNS_RETURNS;
    case FLAG_SIGNS_IN_LEAVES: return DEFENCE_SIGNS_IN_LEAVES;
    default: return 0;
    }
}

void apply_module_flag(Module *module, Isa isa, Span name, uint64_t value, Position position) {
    enum { SMALL_CODE_MODEL = 1, EACH_FUNCTION_SAYS = 2 };
    const Demand *demand = find_demand(TABLE_MODULE_FLAG, name);
    const ModuleFlag flag = demand ? (ModuleFlag)demand->treatment : FLAG_HARMLESS;
    if (flag == FLAG_EXECUTABLE) module->is_executable = value != 0;
    if (flag == FLAG_PROBES_STACK) module->probes_stack = true;
    const uint32_t defence = value ? defence_of_flag(flag) : 0;
    module->noted_defences |= defence;
    if (value != EACH_FUNCTION_SAYS || flag == FLAG_MARKS_LANDINGS) module->implied_defences |= defence;
    if (defence & ~possible_defences(isa))
        fail(module->arena->errors, ERROR_UNSUPPORTED, position, "the module flag '%s' is not supported on this target",
             demand->name);
    if ((flag == FLAG_REFUSED && value) || (flag == FLAG_CODE_MODEL && value > SMALL_CODE_MODEL) ||
        (flag == FLAG_PROBE_SIZE && value < PROBE_DISTANCE))
        refuse("module flag", name, position, module->arena->errors);
}

void check_global_property(Span property, Span value, Position position, Errors *errors) {
    if (!value.length || (span_is(property, "code_model") && word_list_has("tiny small", value.chars, value.length)))
        return;
    fail(errors, ERROR_UNSUPPORTED, position, "the %.*s '%.*s' is not supported", (int)property.length, property.chars,
         (int)value.length, value.chars);
}

// Those of llvm.assume are promises. Any other changes how the call is made, or what must outlive it.
void check_operand_bundles(const char *intrinsic, Position position, Errors *errors) {
    if (!intrinsic || strcmp(intrinsic, "assume") != 0)
        fail(errors, ERROR_UNSUPPORTED, position, "operand bundles are not supported");
}
