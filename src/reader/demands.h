// What riffle does about each thing that a module may ask of a code generator. Nothing here knows of syntax.
#pragma once

#include "base/span.h"

// Whether the feature is one that riffle refuses on any target, for it asks for a defence or another convention.
bool feature_is_refused(Span name, bool is_on);
