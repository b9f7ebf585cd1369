// Target.h's sizes and alignments. They serve any layout string, also of targets that riffle does not have.
#include "llvm/engine/target_data.h"

#include "base/bits.h"
#include "llvm/graph/graph.h"

#include <pthread.h>
#include <stdlib.h>

// An item of the string, such as `i64:32:64`. A pointer's is chosen by its address space.
typedef struct {
    char letter;
    uint32_t space, bits;
    uint32_t alignment, preferred; // in bytes
} LayoutRule;

struct LLVMOpaqueTargetData {
    char *text;
    bool is_big_endian;
    ARRAY(LayoutRule) rules;
};

static const LayoutRule default_rules[] = {
    {'i', 0, 8, 1, 1},  {'i', 0, 16, 2, 2}, {'i', 0, 32, 4, 4},    {'i', 0, 64, 4, 8},
    {'f', 0, 16, 2, 2}, {'f', 0, 32, 4, 4}, {'f', 0, 64, 8, 8},    {'f', 0, 128, 16, 16},
    {'v', 0, 64, 8, 8}, {'a', 0, 0, 1, 8},  {'v', 0, 128, 16, 16}, {'p', 0, 64, 8, 8},
};

enum { LARGEST_NUMBER = 1 << 24, LARGE_GLOBAL_BITS = 128, LARGE_GLOBAL_ALIGNMENT = 16 };

static LayoutRule *find_rule(LLVMTargetDataRef data, char letter, uint64_t bits_or_space) {
    for (LayoutRule *rule = data->rules.items; rule < data->rules.items + data->rules.count; rule++)
        if (rule->letter == letter && (letter == 'p' ? rule->space : rule->bits) == bits_or_space) return rule;
    return NULL;
}

static bool is_alignment(uint32_t bits) { return bits % 8 == 0 && !(bits & (bits - 1)); }

// Returns whether the item is well formed.
static bool read_rule(LLVMTargetDataRef data, const char *item) {
    uint32_t numbers[5] = {0}, count = 0;
    for (const char *at = item; count < COUNT_OF(numbers) && (at == item || *at == ':'); count++)
        for (at++; *at >= '0' && *at <= '9' && numbers[count] < LARGEST_NUMBER; at++)
            numbers[count] = numbers[count] * 10 + (uint32_t)(*at - '0');
    const bool is_pointer = *item == 'p';
    const uint32_t *own = numbers + is_pointer;
    if (count < 2U + is_pointer || !is_alignment(own[1]) || !is_alignment(own[2])) return false;
    if (*item != 'a' && (!own[0] || !own[1])) return false;
    const uint32_t alignment = max_u32(own[1] / 8, 1);
    const LayoutRule rule = {*item, is_pointer ? numbers[0] : 0, own[0], alignment, max_u32(own[2] / 8, alignment)};
    LayoutRule *old = find_rule(data, rule.letter, numbers[0]);
    if (old)
        *old = rule;
    else
        HEAP_PUSH(data->rules, rule);
    return true;
}

LLVMTargetDataRef target_data_create(const char *text) {
    LLVMTargetDataRef data = heap_allocate(sizeof *data);
    data->text = heap_copy(text, strlen(text));
    for (uint32_t i = 0; i < COUNT_OF(default_rules); i++) HEAP_PUSH(data->rules, default_rules[i]);
    for (const char *item = text; *item; item += strcspn(item, "-"), item += *item == '-') {
        if (*item == 'e' || *item == 'E') data->is_big_endian = *item == 'E';
        if (strchr("ifvap", *item) ? !read_rule(data, item) : !strchr("eEmnsSAFGP", *item))
            fatal_error("the item '%.*s' of a data layout is malformed", (int)strcspn(item, "-"), item);
    }
    return data;
}

void target_data_free(LLVMTargetDataRef data) {
    if (!data) return;
    free(data->text);
    free(data->rules.items);
    free(data);
}

const char *target_data_text(LLVMTargetDataRef data) { return data->text; }

static const LayoutRule *pointer_rule(LLVMTargetDataRef data, uint64_t space) {
    const LayoutRule *rule = find_rule(data, 'p', space);
    return rule ? rule : find_rule(data, 'p', 0);
}

// The narrowest that is wide enough, or else the widest.
static const LayoutRule *integer_rule(LLVMTargetDataRef data, uint64_t bits) {
    const LayoutRule *best = data->rules.items;
    for (const LayoutRule *rule = best; rule < data->rules.items + data->rules.count; rule++) {
        if (rule->letter != 'i') continue;
        if (best->bits < bits ? rule->bits > best->bits : rule->bits >= bits && rule->bits < best->bits) best = rule;
    }
    return best;
}

typedef struct {
    uint64_t bits;
    uint32_t alignment, preferred;
} Extent;

static uint64_t stored_bytes(Extent extent) { return (extent.bits + 7) / 8; }
static uint64_t allotted_bytes(Extent extent) { return align_up(stored_bytes(extent), extent.alignment); }

static Extent by_rule(uint64_t bits, const LayoutRule *rule) {
    if (rule) return (Extent){bits, rule->alignment, rule->preferred};
    const uint32_t natural = next_power_of_two(max_u32((uint32_t)((bits + 7) / 8), 1));
    return (Extent){bits, natural, natural};
}

static Extent extent_of(LLVMTargetDataRef data, LLVMTypeRef type);

// Of the fields up to `count`: where the last of them starts and ends, and the largest alignment.
typedef struct {
    uint64_t start, end;
    uint32_t alignment;
} Fields;

static Fields add_field(LLVMTargetDataRef data, LLVMTypeRef type, uint64_t index, Fields before) {
    const Extent field = extent_of(data, type->fields[index]);
    const uint32_t alignment = type->is_packed ? 1 : field.alignment;
    const uint64_t start = align_up(before.end, alignment);
    return (Fields){start, start + allotted_bytes(field), max_u32(before.alignment, alignment)};
}

static Fields first_fields(LLVMTargetDataRef data, LLVMTypeRef type, uint64_t count) {
    Fields fields = {.alignment = 1};
    for (uint64_t i = 0; i < count && i < type->count; i++) fields = add_field(data, type, i, fields);
    return fields;
}

static Extent extent_of(LLVMTargetDataRef data, LLVMTypeRef type) {
    switch (type->kind) {
    case LLVMIntegerTypeKind: return by_rule(type->count, integer_rule(data, type->count));
    case LLVMLabelTypeKind:
    case LLVMPointerTypeKind: {
        const LayoutRule *rule = pointer_rule(data, type->count);
        return by_rule(rule->bits, rule);
    }
    case LLVMVectorTypeKind: {
        const uint64_t bits = type->count * extent_of(data, type->element).bits;
        return by_rule(bits, find_rule(data, 'v', bits));
    }
    case LLVMArrayTypeKind: {
        const Extent element = extent_of(data, type->element);
        return (Extent){type->count * allotted_bytes(element) * 8, element.alignment, element.preferred};
    }
    case LLVMStructTypeKind: {
        const Fields fields = first_fields(data, type, type->count);
        const LayoutRule *least = find_rule(data, 'a', 0);
        return (Extent){align_up(fields.end, fields.alignment) * 8,
                        type->is_packed ? 1 : max_u32(fields.alignment, least->alignment),
                        max_u32(fields.alignment, least->preferred)};
    }
    default:
        if (!is_float_type(type)) fatal_error("the size or alignment of a type that has none was asked for");
        return by_rule(number_bits(type), find_rule(data, 'f', number_bits(type)));
    }
}

LLVMTargetDataRef LLVMCreateTargetData(const char *text) { return target_data_create(text); }
void LLVMDisposeTargetData(LLVMTargetDataRef data) { target_data_free(data); }
char *LLVMCopyStringRepOfTargetData(LLVMTargetDataRef data) { return heap_copy(data->text, strlen(data->text)); }

// Modules do not own these, so there is one for each string that any of them has had.
LLVMTargetDataRef LLVMGetModuleDataLayout(LLVMModuleRef module) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static Table layouts;
    const char *text = module->texts[TEXT_DATA_LAYOUT];
    (void)pthread_mutex_lock(&lock);
    LLVMTargetDataRef *data =
        (LLVMTargetDataRef *)table_intern(&layouts, key_of_text(text, strlen(text)), sizeof(LLVMTargetDataRef));
    if (!*data) *data = target_data_create(text);
    (void)pthread_mutex_unlock(&lock);
    return *data;
}

void LLVMSetModuleDataLayout(LLVMModuleRef module, LLVMTargetDataRef data) {
    set_module_text(module, TEXT_DATA_LAYOUT, span_of(data->text));
}

enum LLVMByteOrdering LLVMByteOrder(LLVMTargetDataRef data) {
    return data->is_big_endian ? LLVMBigEndian : LLVMLittleEndian;
}

unsigned LLVMPointerSizeForAS(LLVMTargetDataRef data, unsigned space) {
    return (pointer_rule(data, space)->bits + 7) / 8;
}
unsigned LLVMPointerSize(LLVMTargetDataRef data) { return LLVMPointerSizeForAS(data, 0); }

LLVMTypeRef LLVMIntPtrTypeForASInContext(LLVMContextRef context, LLVMTargetDataRef data, unsigned space) {
    return graph_integer(context, pointer_rule(data, space)->bits);
}

LLVMTypeRef LLVMIntPtrTypeInContext(LLVMContextRef context, LLVMTargetDataRef data) {
    return LLVMIntPtrTypeForASInContext(context, data, 0);
}

LLVMTypeRef LLVMIntPtrTypeForAS(LLVMTargetDataRef data, unsigned space) {
    return LLVMIntPtrTypeForASInContext(global_context(), data, space);
}

LLVMTypeRef LLVMIntPtrType(LLVMTargetDataRef data) { return LLVMIntPtrTypeForAS(data, 0); }

unsigned long long LLVMSizeOfTypeInBits(LLVMTargetDataRef data, LLVMTypeRef type) { return extent_of(data, type).bits; }

unsigned long long LLVMStoreSizeOfType(LLVMTargetDataRef data, LLVMTypeRef type) {
    return stored_bytes(extent_of(data, type));
}

unsigned long long LLVMABISizeOfType(LLVMTargetDataRef data, LLVMTypeRef type) {
    return allotted_bytes(extent_of(data, type));
}

unsigned LLVMABIAlignmentOfType(LLVMTargetDataRef data, LLVMTypeRef type) { return extent_of(data, type).alignment; }

unsigned LLVMCallFrameAlignmentOfType(LLVMTargetDataRef data, LLVMTypeRef type) {
    return LLVMABIAlignmentOfType(data, type);
}

unsigned LLVMPreferredAlignmentOfType(LLVMTargetDataRef data, LLVMTypeRef type) {
    return extent_of(data, type).preferred;
}

unsigned LLVMPreferredAlignmentOfGlobal(LLVMTargetDataRef data, LLVMValueRef variable) {
    const uint32_t given = as_member(variable)->alignment;
    const Extent extent = extent_of(data, variable->subject);
    if (given) return as_global(variable)->section ? given : max_u32(given, extent.alignment);
    const bool is_large = !is_declaration(variable) && extent.bits > LARGE_GLOBAL_BITS;
    return max_u32(extent.preferred, is_large ? LARGE_GLOBAL_ALIGNMENT : 1);
}

unsigned long long LLVMOffsetOfElement(LLVMTargetDataRef data, LLVMTypeRef type, unsigned index) {
    return first_fields(data, type, index + UINT64_C(1)).start;
}

unsigned LLVMElementAtOffset(LLVMTargetDataRef data, LLVMTypeRef type, unsigned long long offset) {
    unsigned found = 0;
    Fields fields = {0};
    for (unsigned i = 0; i < type->count && (fields = add_field(data, type, i, fields)).start <= offset; i++) found = i;
    return found;
}
