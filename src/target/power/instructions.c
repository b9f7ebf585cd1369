// Builds the tables of instructions and their forms.
#include "target/power/instructions.h"

#include "base/order.h"

#define FIELDS(a, b, c, d, e, ...) {PPC_##a, PPC_##b, PPC_##c, PPC_##d, PPC_##e, PPC_NO_FIELD}

const PowerForm power_forms[] = {
#define FORM(NAME, has_result, ...) {has_result, FIELDS(__VA_ARGS__, NO_FIELD, NO_FIELD, NO_FIELD, NO_FIELD, NO_FIELD)},
#include "target/power/forms.def"
#undef FORM
};

#define ALL(word) word, word, word, word

const PowerRow power_rows[] = {
#define NEEDS(FEATURE) (POWER_##FEATURE << NEEDS_SHIFT)
#define ROW(NAME, FORM, set, cycles, name, ...)                                                                        \
    {ROW_HEAD(POWER_FORM_##FORM, set, cycles), .mnemonic = {name}, .bits = {__VA_ARGS__}},
#include "target/power/instructions.def"
#undef ROW
};

PowerField power_address_field(uint32_t opcode) {
    const uint8_t *fields = power_form(opcode)->fields;
    if (power_field_is_address(fields[0])) return (PowerField)fields[0];
    return power_field_is_address(fields[1]) ? (PowerField)fields[1] : PPC_NO_FIELD;
}

// Ranges of these are tested, or one is counted from another.
ASSERT_IN_A_ROW(PPC_CMP, PPC_CMPL, PPC_CMPI, PPC_CMPLI);
ASSERT_IN_A_ROW(PPC_RT, PPC_RA, PPC_RB, PPC_RC, PPC_FT, PPC_FA, PPC_FB, PPC_FC, PPC_VT, PPC_VA, PPC_VB, PPC_VC, PPC_XT);
ASSERT_IN_A_ROW(PPC_XT, PPC_XA, PPC_XB, PPC_XC, PPC_XQ, PPC_XA_AGAIN, PPC_XB_AGAIN, PPC_SIGNED16);
ASSERT_IN_A_ROW(PPC_BIT_T, PPC_CR_FIELD, PPC_AT_D, PPC_AT_DS, PPC_AT_DQ, PPC_AT_X, PPC_AT_HIGH, PPC_NEAR_LABEL,
                PPC_FAR_LABEL);
