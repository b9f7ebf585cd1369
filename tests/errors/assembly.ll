; Valid IR whose assembly is faulty, or beyond riffle. test_messages.py explains the format.

define void @f() {
  call void asm "nop; frobnicate %rax", ""()
;           ^ unknown instruction 'frobnicate', in the assembly 'frobnicate %rax'
  ret void
}

define void @f(i32 %n) {
  call void asm "addq $0, %rax", "{ecx}"(i32 %n)
;           ^ no known form of 'addq' takes these operands, in the assembly 'addq %ecx, %rax'
  ret void
}

module asm ".frobnicate"
;< unknown directive '.frobnicate', in the assembly '.frobnicate'

define void @f(i32 %n) {
  call void asm "int $0", "N"(i32 %n)
;           ^ operand 0 of this inline assembly, of type i32, does not suit the constraint 'N'
  ret void
}

define void @f(i16 %n) {
  call void asm "kortestw $0, $0", "k"(i16 %n)
;           ^ operand 0 of this inline assembly, of type i16, does not suit the constraint 'k'
  ret void
}

define void @f(i8 %n) {
  %a = call {i8, i8, i8, i8, i8} asm "nop", "=Q,=Q,=Q,=Q,=Q"()
;                                ^ this inline assembly needs more registers than there are
  ret void
}

define void @f() {
  call void asm "jmp 1f", ""()
;           ^ the label '1' is not defined, in the assembly 'jmp 1f'
  ret void
}

define void @f() {
  call void asm "mov $3, %eax", ""()
;           ^ a '$' names no operand, in the assembly 'mov $3, %eax'
  ret void
}

define void @f() {
  call void asm "jrcxz 1f; .skip 200; 1:", ""()
;           ^ a distance or a number is out of range, or misaligned, in the assembly 'jrcxz 1f'
  ret void
}

define void @f() {
  call void asm "f: nop", ""()
;           ^ 'f' is defined twice, in the assembly 'f: nop'
  ret void
}

module asm ".macro again; again; .endm; again"
;< macros are nested past the limit of 32, in the assembly 'again'

module asm ".rept 1 << 40; nop; .endr"
;< the assembly expands past its limit, in the assembly 'nop'

module asm "1: .skip 2f - 1b + 1; 2:"
;< this size depends on itself, in the assembly '1: .skip 2f - 1b + 1'

module asm ".long 1 / 0"
;< division by zero, in the assembly '.long 1 / 0'
