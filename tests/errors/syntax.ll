; Text that is not LLVM IR.

int main(void) { return 0; }
;< expected a definition or a declaration, but found 'int'

define void @f(i32 %n, float %x, ptr %p, <4 x i32> %v) {
  %a = addd i32 %n, 1
;      ^ expected an instruction, but found 'addd'
  ret void
}

define void @f(i32 %n, float %x, ptr %p, <4 x i32> %v) {
  %a = add i32 %n 1
;                 ^ expected ',', but found '1'
  ret void
}

define void @f(i32 %n, float %x, ptr %p, <4 x i32> %v) {
  %a = add int %n, 1
;          ^ expected a type, but found 'int'
  ret void
}

define void @f(i32 %n, float %x, ptr %p, <4 x i32> %v) {
  %a = icmp less i32 %n, 1
;           ^ expected a predicate such as 'eq', but found 'less'
  ret void
}

define void @f(i32 %n, float %x, ptr %p, <4 x i32> %v) {
  %a = zext i32 %n i64
;                  ^ expected 'to', but found 'i64'
  ret void
}

define void @f(i32 %n, float %x, ptr %p, <4 x i32> %v) {
  %a = load i32, ptr %p, align 3
;                              ^ an alignment must be a power of two
  ret void
}

define void @f(i32 %n, float %x, ptr %p, <4 x i32> %v) {
  %a = load atomic i32, ptr %p, align 4
;                             ^ expected an ordering such as 'seq_cst', but found ','
  ret void
}

define void @f(i32 %n, float %x, ptr %p, <4 x i32> %v) {
  %a = add i32 %n, 1.5
;                  ^ '1.5' is not a constant of type 'i32'
  ret void
}

define void @f(i32 %n, float %x, ptr %p, <4 x i32> %v) {
  %a = fadd float %x, 1
;                     ^ '1' is not a constant of type 'float'
  ret void
}

define void @f(i32 %n, float %x, ptr %p, <4 x i32> %v) {
  %a = fadd float %x, 0.1
;                     ^ type 'float' cannot hold this constant exactly
  ret void
}

define void @f(i32 %n, float %x, ptr %p, <4 x i32> %v) {
  %a = add i32 %n, true
;                  ^ 'true' is not a constant of type 'i32'
  ret void
}

define void @f(i32 %n, float %x, ptr %p, <4 x i32> %v) {
  %a = add <4 x i32> %v, <i32 1, i32 2>
;                                     ^ this constant has too few elements for type '<4 x i32>'
  ret void
}

define void @f(i32 %n, float %x, ptr %p, <4 x i32> %v) {
  %a = add <4 x i32> %v, <i32 1, i32 2, i32 3, i32 4, i32 5>
;                                                   ^ this constant has too many elements for type '<4 x i32>'
  ret void
}

define void @f(i32 %n, float %x, ptr %p, <4 x i32> %v) {
  %a = add <4 x i32> %v, <i32 1, i64 2, i32 3, i32 4>
;                                ^ expected a value of type 'i32', but found 'i64'
  ret void
}

define void @f(i32 %n, float %x, ptr %p, <4 x i32> %v) {
  %a = add <4 x i32> %v, <i32 1, i32 %n, i32 3, i32 4>
;                                    ^ expected a value of type 'i32', but found '%n'
  ret void
}

define void @f(i32 %n, float %x, ptr %p, <4 x i32> %v) {
  %a = store i32 %n, ptr %p
; ^ this instruction has no result to name
  ret void
}

define void @f(i32 %n, float %x, ptr %p, <4 x i32> %v) {
  %3 = add i32 %n, 1
  %2 = add i32 %n, 1
; ^ this must be numbered '%4' or higher
  ret void
}

define void @f() {
  %a = add i32 1, 1
}
;< the block must end with an instruction such as 'ret' or 'br'

@s = constant [3 x i8] c"four"
;                      ^ this string has type '[4 x i8]', not '[3 x i8]'

@s = constant [4 x i8] c"four
;                       ^ this string is never closed

@v = global <0 x i8> zeroinitializer
;           ^ a vector needs one or more lanes of integers, floats or pointers

@"a\00b" = global i8 0
;< a name cannot be empty or hold a zero byte

!0 = !{i32 1
;     ^ this '{' is never closed

declare void @f()
target triple = "x86_64-linux-gnu"
;< 'target' must come before all definitions and declarations
