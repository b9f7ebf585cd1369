// Lists every form of every target intrinsic that the reader knows, one on a line: name, results and operands.
// A constant operand is followed by `=`, and by its range if it has one.
#include "intrinsics/intrinsics.h"

#include <stdio.h>

static void print_type(LlvmType type) {
    const Type held = held_type(type);
    putchar(' ');
    if (is_vector(held)) printf("v%u", lane_count(held));
    if (has_pointer_lanes(type))
        putchar('p');
    else
        printf("%s%u", type_tag(type) == TAG_BFLOAT ? "bf" : has_any_floats(type) ? "f" : "i", lane_bits(held));
}

static void print_form(const IntrinsicForm *form, LlvmType t) {
    printf("llvm.%s%s", form->family->prefix, intrinsic_name(form->row, t).chars);
    for (uint32_t i = 0; i < form->result_count; i++) print_type(form->results[i]);
    printf(" :");
    for (const IntrinsicOperand *operand = form->operands; operand < form->operands + form->operand_count; operand++) {
        print_type(operand->type);
        if (operand->is_constant) putchar('=');
        if (operand->has_range) printf("%lld..%lld", (long long)operand->least, (long long)operand->greatest);
    }
    putchar('\n');
}

static void print_row(const IntrinsicFamily *family, const Intrinsic *row) {
    const SampleTypes t = intrinsic_sample_types(row->types), u = intrinsic_sample_types(row->other_types);
    for (uint32_t i = 0; i < t.count * u.count; i++) {
        IntrinsicForm form = {.family = family, .row = row};
        intrinsic_instantiate(&form, TYPE_I64, t.items[i / u.count], u.items[i % u.count]);
        print_form(&form, t.items[i / u.count]);
    }
}

int main(void) {
    for (const IntrinsicFamily *const *family = intrinsic_families; *family; family++)
        for (uint32_t i = 0;
             *family != &generic_intrinsics && *family != &constrained_intrinsics && i < (*family)->count; i++)
            print_row(*family, &(*family)->rows[i]);
    return 0;
}
