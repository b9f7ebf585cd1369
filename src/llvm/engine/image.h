// An image is an object for the JIT, as bytes: all that loading needs, and no address. It outlives the module and the
// process, so a client's disk cache can hold it, but only the build of riffle that saved it can read it.
#pragma once

#include "output/object.h"

// The bytes lie in the object's arena.
Span save_image(Object *object);

// The object points into the image. Fails if that is not whole.
Object *restore_image(Span image, Arena *arena);
