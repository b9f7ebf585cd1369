// Improves selected code while it is still SSA.
#include "target/aarch64/arch.h"
#include "target/flags.h"

static const FlagSetter flag_setters[] = {
    {A64_ADD, A64_ADDS, A64_CMN, true},
    {A64_ADD_IMM, A64_ADDS_IMM, A64_CMN_IMM, false},
    {A64_ADD_EXT, A64_ADDS_EXT, A64_CMN_EXT, false},
    {A64_SUB, A64_SUBS, A64_CMP, false},
    {A64_SUB_IMM, A64_SUBS_IMM, A64_CMP_IMM, false},
    {A64_SUB_EXT, A64_SUBS_EXT, A64_CMP_EXT, false},
};

static const FlagRules flag_rules = {.setters = flag_setters, .setter_count = COUNT_OF(flag_setters), .reach = 8};

static bool is_compare(uint32_t opcode) {
    return opcode >= MI_FIRST_TARGET_OPCODE && aarch64_row(opcode)->flags == INST_WRITES_FLAGS &&
           aarch64_form(opcode)->results == NO_RESULT;
}

void aarch64_improve(MachineFunction *mf) {
    if (!mf->target->optimization) return;
    aarch64_choose_bit_selects(mf);
    for (uint32_t i = 0; i < mf->blocks.count; i++) {
        InstArray *insts = &mf->blocks.items[i].insts;
        if (insts->count < 2) continue;
        const bool has_shared = drop_covered_compares(&flag_rules, insts, is_compare);
        if (aarch64_pair_accesses(mf, insts) || has_shared) drop_nothings(insts);
    }
}
