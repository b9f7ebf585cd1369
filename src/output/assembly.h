// Writes a module as GNU assembly text. It follows an Object of the same module, so both have the same layout.
#pragma once

#include "output/object.h"

typedef struct {
    Object *object;
    Text text;
    SectionId section; // the current one
    uint32_t next_local_label;
    uint32_t constants_printed;
} Assembly;

Assembly assembly_begin(Object *object);

// The function has just been added to the object.
void assembly_add_function(Assembly *assembly, const MachineFunction *mf, FunctionExtent extent);

// The object has its data.
void assembly_finish(Assembly *assembly);

// A printer of the function's instructions, with the labels that its assembly has.
Printer assembly_printer(const MachineFunction *mf, Text *text);
