// LLVM's types, as the IR's types with a tag for what the IR leaves out.
#pragma once

#include "ir/type.h"

// Equal types are equal numbers. Bits 29-31 are a TypeTag. Below them is the Type that holds a value in the IR or,
// for TAG_COMPOSITE, an index into the lowering's table. So void, integers, floats and their vectors are their own
// Type.
typedef uint32_t LlvmType;

// What a scalar or a vector's lanes are. Floats other than float and double are held as integers.
typedef enum { TAG_PLAIN, TAG_POINTER, TAG_HALF, TAG_BFLOAT, TAG_LONG_FLOAT, TAG_FLOAT_PAIR, TAG_COMPOSITE } TypeTag;

enum { TYPE_TAG_SHIFT = 29 };

static inline LlvmType tagged_type(TypeTag tag, uint32_t type) { return (uint32_t)tag << TYPE_TAG_SHIFT | type; }
static inline TypeTag type_tag(LlvmType type) { return (TypeTag)(type >> TYPE_TAG_SHIFT); }
static inline Type held_type(LlvmType type) { return type & ((UINT32_C(1) << TYPE_TAG_SHIFT) - 1); }
static inline bool is_composite(LlvmType type) { return type_tag(type) == TAG_COMPOSITE; }

// These three are true of vectors too.
static inline bool has_integer_lanes(LlvmType type) { return type_tag(type) == TAG_PLAIN && is_integer(type); }
static inline bool has_float_lanes(LlvmType type) { return type_tag(type) == TAG_PLAIN && is_float(type); }
static inline bool has_pointer_lanes(LlvmType type) { return type_tag(type) == TAG_POINTER; }

static inline bool is_held_float(LlvmType type) { return type_tag(type) >= TAG_HALF && !is_composite(type); }
static inline bool has_any_floats(LlvmType type) { return has_float_lanes(type) || is_held_float(type); }
static inline bool is_llvm_vector(LlvmType type) { return !is_composite(type) && is_vector(type); }
static inline LlvmType llvm_lane(LlvmType type) { return tagged_type(type_tag(type), lane_type(held_type(type))); }

static inline LlvmType llvm_vector(LlvmType lane, uint32_t lanes) {
    return tagged_type(type_tag(lane), vector_type(held_type(lane), lanes));
}
