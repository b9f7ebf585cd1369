// Lists every form of every target intrinsic that the reader knows, one on a line: name, results and operands.
// A constant operand is followed by `=`, and by its range if it has one.
#include "intrinsics/intrinsics.h"

#include <stdio.h>

enum { MAX_CHOICES = 64 };

static uint32_t list_choices(TypeSet set, LlvmType *choices) {
    static const Type lanes[] = {TYPE_I8, TYPE_I16, TYPE_I32, TYPE_I64, TYPE_F32, TYPE_F64};
    static const uint32_t sizes[] = {0, 8, 16, 32};
    uint32_t count = 0;
    for (uint32_t size = 0; size < COUNT_OF(sizes); size++) {
        for (uint32_t lane = 0; lane < COUNT_OF(lanes); lane++) {
            const Type type = sizes[size] ? vector_of_bytes(lanes[lane], sizes[size]) : lanes[lane];
            if (type_set_has(set, type)) choices[count++] = type;
        }
    }
    if (!count) choices[count++] = TYPE_VOID;
    return count;
}

static void print_type(LlvmType type) {
    const Type held = held_type(type);
    putchar(' ');
    if (is_vector(held)) printf("v%u", lane_count(held));
    if (has_pointer_lanes(type))
        putchar('p');
    else
        printf("%c%u", is_float(held) ? 'f' : 'i', lane_bits(held));
}

static void print_form(const IntrinsicForm *form) {
    printf("llvm.%s%s", form->family->prefix, form->row->name);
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
    LlvmType t[MAX_CHOICES], u[MAX_CHOICES];
    const uint32_t t_count = list_choices(row->types, t), u_count = list_choices(row->other_types, u);
    for (uint32_t i = 0; i < t_count * u_count; i++) {
        IntrinsicForm form = {.family = family, .row = row};
        intrinsic_instantiate(&form, TYPE_I64, t[i / u_count], u[i % u_count]);
        print_form(&form);
    }
}

int main(void) {
    for (const IntrinsicFamily *const *family = intrinsic_families; *family; family++)
        for (uint32_t i = 0;
             *family != &generic_intrinsics && *family != &constrained_intrinsics && i < (*family)->count; i++)
            print_row(*family, &(*family)->rows[i]);
    return 0;
}
