// Writes an object as a relocatable ELF file.
#pragma once

#include "output/object.h"

typedef struct {
    const uint8_t *bytes;
    size_t size;
} FileImage;

// The image lies in the object's arena. `addresses`, by SectionId, says where the sections have been loaded;
// it is null but for a debugger's view of JIT code.
FileImage write_elf(Object *object, const uint64_t *addresses);
