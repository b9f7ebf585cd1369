// What the files that assemble POWER share.
#pragma once

#include "assembler/syntax.h"
#include "target/power/arch.h"

bool power_print_operand(const AsmUse *use, const AsmValue *value, char modifier);
void power_surround(const AsmUse *use, bool is_after);
