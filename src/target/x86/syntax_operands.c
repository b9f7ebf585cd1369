// Reads x86's operands, in AT&T's syntax or in Intel's.
#include "target/x86/syntax.h"

static X86Register general_register(Span name) {
    static const char names[][36] = {"al cl dl bl spl bpl sil dil", "ax cx dx bx sp bp si di",
                                     "eax ecx edx ebx esp ebp esi edi", "rax rcx rdx rbx rsp rbp rsi rdi",
                                     "- - - - ah ch dh bh"};
    for (uint32_t size = 0; size < COUNT_OF(names); size++) {
        const int32_t number = asm_listed_name(name, names[size]);
        if (number >= 0) return (X86Register){FILE_GENERAL, (uint8_t)number, (uint8_t)(1 << size % 4), size == 4};
    }
    const char last = (char)(name.chars[name.length - 1] | ' ');
    const uint8_t bytes = last == 'b' || last == 'l' ? 1 : last == 'w' ? 2 : last == 'd' ? 4 : 8;
    const int32_t number = asm_numbered_name((Span){name.chars, name.length - (bytes != 8)}, "r", 16);
    return (X86Register){number >= R8 ? FILE_GENERAL : NO_FILE, (uint8_t)number, bytes, false};
}

X86Register x86_register_named(Span name) {
    static const struct {
        char prefix[4];
        uint8_t file, count, bytes;
    } files[] = {{"xmm", FILE_VECTOR, 32, 16}, {"ymm", FILE_VECTOR, 32, 32}, {"zmm", FILE_VECTOR, 32, 64},
                 {"k", FILE_MASK, 8, 8},       {"mm", FILE_MMX, 8, 8},       {"cr", FILE_CONTROL, 16, 8},
                 {"dr", FILE_DEBUG, 8, 8},     {"db", FILE_DEBUG, 8, 8}};
    if (name.length < 2 || name.length > 5) return (X86Register){0};
    for (uint32_t i = 0; i < COUNT_OF(files) && name.chars[name.length - 1] <= '9'; i++) {
        const int32_t number = asm_numbered_name(name, files[i].prefix, files[i].count);
        if (number >= 0) return (X86Register){files[i].file, (uint8_t)number, files[i].bytes, false};
    }
    const X86Register general = general_register(name);
    const int32_t other = general.file ? -1 : asm_listed_name(name, "es cs ss ds fs gs rip st");
    if (other < 0) return general;
    return (X86Register){other < 6    ? FILE_SEGMENT
                         : other == 6 ? FILE_POINTER
                                      : FILE_STACK,
                         (uint8_t)(other < 6 ? other : 0), 8, false};
}

int32_t x86_condition_named(Span name) {
    const int32_t index =
        asm_listed_name(name, "o no b ae e ne be a s ns p np l ge le g - - c nc z nz na nbe - - pe po "
                              "nge nl ng nle - - nae nb");
    return index < 0 || name.chars[0] == '-' ? -1 : index % 16;
}

X86Register x86_take_register(Asm *a) {
    const char *start = a->at;
    X86Register reg = {0};
    if (asm_take(a, '%') || a->is_intel) reg = x86_register_named(asm_take_word(a));
    if (reg.file == FILE_STACK && asm_take(a, '(')) {
        int64_t number = 0;
        if (!asm_take_in_range(a, 0, 7, &number) || !asm_take(a, ')')) reg.file = NO_FILE;
        reg.number = (uint8_t)number;
    }
    if (*a->at == '.' || *a->at == '$') reg.file = NO_FILE;
    if (!reg.file) a->at = start;
    return reg;
}

static _Noreturn void fail_operand(const Asm *a) { asm_fail(a, ERROR_INVALID, "an operand cannot be read"); }

static uint8_t scale_of(const Asm *a, int64_t factor) {
    if (factor > 8 || factor < 1 || !is_power_of_two((uint64_t)factor))
        asm_fail(a, ERROR_INVALID, "a scale must be 1, 2, 4 or 8");
    return (uint8_t)floor_log2((uint64_t)factor);
}

// Takes a register that is the whole operand, and notes one that is a segment.
static bool take_leading_register(Asm *a, X86Written *operand) {
    const X86Register reg = x86_take_register(a);
    const bool is_segment = reg.file == FILE_SEGMENT && asm_take(a, ':');
    *(is_segment ? &operand->segment : &operand->reg) = reg;
    return reg.file && !is_segment;
}

static X86Written read_att_operand(Asm *a) {
    X86Written operand = {.kind = WRITTEN_REGISTER};
    const bool is_indirect = asm_take(a, '*');
    if (take_leading_register(a, &operand)) return operand;
    operand.kind = asm_take(a, '$') ? WRITTEN_NUMBER : WRITTEN_MEMORY;
    operand.value = asm_take_expression(a);
    operand.modifier = a->modifier;
    if (operand.value && asm_take(a, '+') && asm_peek(a) != '(') fail_operand(a); // as `8+%0` may give
    if (operand.kind == WRITTEN_NUMBER || !asm_take(a, '(')) {
        if (!operand.value) fail_operand(a);
        operand.is_bare = operand.kind == WRITTEN_MEMORY && !is_indirect && !operand.segment.file;
        return operand;
    }
    operand.reg = x86_take_register(a);
    int64_t factor = 1;
    if (asm_take(a, ',')) operand.index = x86_take_register(a);
    if (operand.index.file) (void)asm_take(a, ',');
    (void)asm_take_number(a, &factor);
    operand.scale = scale_of(a, factor);
    asm_expect(a, ')');
    return operand;
}

static void add_register(const Asm *a, X86Written *operand, X86Register reg, int64_t factor) {
    if (!factor && !operand->reg.file && reg.file != FILE_VECTOR) {
        operand->reg = reg;
        return;
    }
    if (operand->index.file) fail_operand(a);
    const bool swaps = !factor && reg.file == FILE_GENERAL && reg.number == RSP;
    operand->index = swaps ? operand->reg : reg;
    if (swaps) operand->reg = reg;
    operand->scale = scale_of(a, factor ? factor : 1);
}

static void read_intel_term(Asm *a, X86Written *operand, char sign) {
    X86Register reg = x86_take_register(a);
    int64_t factor = 0;
    if (reg.file && asm_take(a, '*') && (!asm_is_number(asm_take_term(a), &factor) || !factor)) fail_operand(a);
    if (!reg.file) {
        const AsmExpr *term = asm_take_term(a);
        if (!term) fail_operand(a);
        if (!asm_take(a, '*')) {
            operand->value = asm_combine(a, sign, operand->value, term);
            return;
        }
        reg = x86_take_register(a);
        if (!reg.file || !asm_is_number(term, &factor) || !factor) fail_operand(a);
    }
    if (sign == '-') fail_operand(a);
    add_register(a, operand, reg, factor);
}

static void take_size(Asm *a, X86Written *operand) {
    static const uint8_t sizes[] = {1, 2, 4, 8, 8, 10, 10, 16, 16, 32, 64};
    const char *start = a->at;
    const int32_t size = asm_take_listed(a, "byte word dword qword mmword tbyte xword xmmword oword ymmword zmmword");
    const int32_t use = size < 0 ? -1 : asm_take_listed(a, "ptr bcst");
    if (use >= 0)
        operand->bytes = sizes[size];
    else
        a->at = start;
    operand->broadcast = use == 1 ? UINT8_MAX : 0;
}

static X86Written read_intel_operand(Asm *a) {
    X86Written operand = {.kind = WRITTEN_REGISTER};
    take_size(a, &operand);
    if (take_leading_register(a, &operand)) return operand;
    const bool is_offset = asm_take_listed(a, "offset") == 0;
    if (is_offset && asm_take_listed(a, "flat") == 0) asm_expect(a, ':');
    if (asm_take_listed(a, "short") == 0 && !asm_peek(a)) fail_operand(a);
    operand.value = asm_take_expression(a);
    bool is_memory = operand.bytes || operand.segment.file;
    while (asm_take(a, '[')) {
        is_memory = true;
        if (!operand.segment.file && !operand.reg.file) {
            const char *start = a->at;
            if (take_leading_register(a, &operand)) a->at = start;
            operand.reg.file = NO_FILE;
        }
        do read_intel_term(a, &operand, asm_take(a, '-') ? '-' : '+');
        while (asm_take(a, '+') || asm_peek(a) == '-');
        asm_expect(a, ']');
        while (asm_take(a, '+') || asm_peek(a) == '-') read_intel_term(a, &operand, '+');
    }
    int64_t number = 0;
    if (!operand.value && !operand.reg.file && !operand.index.file) fail_operand(a);
    operand.modifier = a->modifier;
    operand.kind = !is_memory && (is_offset || asm_is_number(operand.value, &number)) ? WRITTEN_NUMBER : WRITTEN_MEMORY;
    operand.is_bare = !is_memory && operand.kind == WRITTEN_MEMORY;
    return operand;
}

// What follows a `{`.
static void read_decoration(Asm *a, X86Instruction *instruction, X86Written *operand) {
    const X86Register mask = x86_take_register(a);
    const int32_t word = mask.file ? -1 : asm_take_listed(a, "rn rd ru rz sae z 1to2 1to4 1to8 1to16 1to32");
    if (mask.file == FILE_MASK && mask.number)
        instruction->mask = mask.number;
    else if (word < 0 || (word < ROUND_AS_MODE && (!asm_take(a, '-') || asm_take_listed(a, "sae") < 0)))
        fail_operand(a);
    else if (word <= ROUND_AS_MODE)
        instruction->rounding = (uint8_t)word;
    else if (word == ROUND_AS_MODE + 1)
        instruction->is_zeroing = true;
    else if (operand && operand->kind == WRITTEN_MEMORY)
        operand->broadcast = (uint8_t)(1 << (word - ROUND_AS_MODE - 1));
    else
        fail_operand(a);
    asm_expect(a, '}');
}

static void check_address(const Asm *a, const X86Written *operand) {
    const X86Register base = operand->reg, index = operand->index;
    const bool is_base_fine =
        !base.file || (base.file == FILE_POINTER ? !index.file : base.file == FILE_GENERAL && base.bytes >= 4);
    const bool is_index_fine = !index.file || index.file == FILE_VECTOR ||
                               (index.file == FILE_GENERAL && index.number != RSP && index.bytes >= 4 &&
                                (!base.file || base.bytes == index.bytes));
    if (!is_base_fine || !is_index_fine) asm_fail(a, ERROR_INVALID, "these registers cannot form an address");
}

void x86_read_operands(Asm *a, X86Instruction *instruction) {
    X86Written *operands = instruction->operands;
    for (bool has_more = asm_peek(a); has_more; has_more = asm_take(a, ',')) {
        X86Written *operand = NULL;
        if (asm_peek(a) != '{') {
            if (instruction->count == X86_MAX_WRITTEN) fail_operand(a);
            operand = &operands[instruction->count++];
            *operand = a->is_intel ? read_intel_operand(a) : read_att_operand(a);
            if (operand->kind == WRITTEN_MEMORY) check_address(a, operand);
        }
        while (asm_take(a, '{')) read_decoration(a, instruction, operand);
    }
    asm_expect_end(a);
    const bool is_reversed = !a->is_intel && !(instruction->count == 2 && operands[1].kind == WRITTEN_NUMBER &&
                                               operands[0].kind == WRITTEN_NUMBER);
    for (uint32_t i = 0; is_reversed && i < instruction->count / 2; i++) {
        const X86Written first = operands[i];
        operands[i] = operands[instruction->count - 1 - i];
        operands[instruction->count - 1 - i] = first;
    }
}
