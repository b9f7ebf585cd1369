// Builds the tables of instructions and their forms.
#include "target/power/instructions.h"

typedef enum {
#define FORM(NAME, ...) FORM_##NAME,
#include "target/power/forms.def"
#undef FORM
} FormName;

#define FIELDS(a, b, c, d, e, ...) {PPC_##a, PPC_##b, PPC_##c, PPC_##d, PPC_##e, PPC_NO_FIELD}

const PowerForm power_forms[] = {
#define FORM(NAME, has_result, ...) {has_result, FIELDS(__VA_ARGS__, NO_FIELD, NO_FIELD, NO_FIELD, NO_FIELD, NO_FIELD)},
#include "target/power/forms.def"
#undef FORM
};

// The table's words for the flags.
enum {
    LOADS = INST_READS_MEMORY,
    ORDERED = INST_HAS_EFFECT,
    TESTS = INST_READS_FLAGS, // the condition register or the carry
    SETS = INST_WRITES_FLAGS,
    BRANCHES = INST_BRANCHES,
    SWAPS = INST_COMMUTES,
    REPEATS = INST_REPEATABLE,
    P9 = PPC_IS_P9,
    TIED = PPC_IS_TIED,
    PAIRED = PPC_IS_PAIRED,
    LANEWISE = PPC_IS_LANEWISE,
    SPLATS = PPC_IS_SPLAT,
};

#define ALL(word) word, word, word, word

const PowerInstruction power_instructions[] = {
#define INST(NAME, mnemonic, form, flags, latency, ...) {mnemonic, FORM_##form, latency, flags, {__VA_ARGS__}},
#include "target/power/instructions.def"
#undef INST
};

PowerField power_address_field(uint32_t opcode) {
    const uint8_t *fields = power_form(opcode)->fields;
    if (power_field_is_address(fields[0])) return (PowerField)fields[0];
    return power_field_is_address(fields[1]) ? (PowerField)fields[1] : PPC_NO_FIELD;
}
