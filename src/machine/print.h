// Machine code as text for people, at any stage between selection and encoding.
#pragma once

#include "base/text.h"
#include "machine/machine.h"

void print_machine_function(Text *text, const MachineFunction *mf);
