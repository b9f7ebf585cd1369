// The checks that `-verify` makes around the register allocator. Each fails with an internal error.
#pragma once

#include "machine/allocator/allocator.h"

// check_selected.c: that the code is in the form that the allocator takes for granted.
void check_selected(const MachineFunction *mf);

// check_flags.c: that each reader of the condition flags still finds the writer that it had when they were noted.
typedef struct FlagUsers FlagUsers;
const FlagUsers *note_flag_users(const MachineFunction *mf);
void check_flag_users(const MachineFunction *mf, const FlagUsers *users);

// check.c: that every use finds its value. It then drops the instructions that were kept only for this.
void check_allocation(const Allocator *a);
