// Writes a module as GNU assembly text. It follows an Object of the same module, so both have the same layout.
#pragma once

#include "output/listing.h"
#include "output/object.h"

typedef struct {
    Object *object;
    Text text;
    SectionId section; // the current one
    uint32_t constants_printed;
} Assembly;

Assembly assembly_begin(Object *object);

// The function has just been added to the object.
void assembly_add_function(Assembly *assembly, const FunctionCode *code, const Listing *listing, FunctionExtent extent);

// The object has its data.
void assembly_finish(Assembly *assembly);
