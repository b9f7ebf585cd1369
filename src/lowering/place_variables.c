// Settles what a module leaves open about a variable's place: its alignment, and whether it is in the output at all.
// Programs walk a named section as an array, so there the padding must be just what llc leaves.
#include "lowering/module_state.h"

enum { VECTOR_BYTES = 16 };

// What LLVM's data layouts call the preferred alignment.
static uint32_t preferred_alignment(const Lowering *l, LlvmType type) {
    while (is_composite_kind(&l->types, type, COMPOSITE_ARRAY)) type = composite_of(&l->types, type)->element;
    const TypeLayout layout = type_layout(&l->types, type, l->position);
    if (is_composite(type)) return max_u32(layout.alignment, type_bytes(held_type(l->pointer)));
    if (is_vector(type)) return l->isa == ISA_ARMV7 && layout.size >= VECTOR_BYTES ? VECTOR_BYTES : layout.alignment;
    const bool is_widened = l->isa == ISA_AARCH64 && has_integer_lanes(type);
    return max_u32(layout.alignment, is_widened ? sizeof(uint32_t) : 1);
}

void llvm_place_variable(Lowering *l, SymbolId id, LlvmType type) {
    Symbol *symbol = symbol_at(l->module, id);
    if (symbol->section && strcmp(symbol->section, METADATA_SECTION) == 0) {
        symbol->is_defined = false;
        symbol->linkage = LINKAGE_EXTERNAL;
        symbol->data.count = 0;
    }
    if (!symbol->is_defined) return;
    if (!symbol->alignment)
        symbol->alignment = max_u32(preferred_alignment(l, type), symbol->size > VECTOR_BYTES ? VECTOR_BYTES : 1);
    else if (!symbol->section)
        symbol->alignment = max_u32(symbol->alignment, type_layout(&l->types, type, l->position).alignment);
}
