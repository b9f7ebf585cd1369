// Put before the files that encode and print instructions. When the command ends, it adds the rows of the instruction
// tables that it used to the file that RIFFLE_OPCODES names: an ELF machine number and a row's index on each line.
#pragma once

#include "ir/target.h"
#include "machine/encoding.h"
#include "output/linking.h"

#include <stdio.h>
#include <stdlib.h>

static bool is_row_used[UINT16_MAX];
static uint32_t rows_machine;

static const MachineInst *noted(const MachineFunction *mf, const MachineInst *inst) {
    rows_machine = mf->target->arch->encoding->linking->elf_machine;
    if (inst->opcode >= MI_FIRST_TARGET_OPCODE) is_row_used[inst->opcode - MI_FIRST_TARGET_OPCODE] = true;
    return inst;
}

__attribute__((destructor)) static void write_used_rows(void) {
    extern char *program_invocation_short_name;
    const char *path = getenv("RIFFLE_OPCODES");
    FILE *file = path && rows_machine && !strcmp(program_invocation_short_name, "riffle") ? fopen(path, "a") : NULL;
    if (!file) return;
    static char whole[1 << 16]; // so that one write adds it all
    (void)setvbuf(file, whole, _IOFBF, sizeof whole);
    for (uint32_t row = 0; row < COUNT_OF(is_row_used); row++)
        if (is_row_used[row]) (void)fprintf(file, "%u %u\n", rows_machine, row);
    (void)fclose(file);
}

#define encode(encoder, inst) encode(encoder, noted((encoder)->mf, inst))
#define print(printer, inst) print(printer, noted((printer)->mf, inst))
