; RUN: riffle -mtriple=x86_64-linux-gnu %s -o - | FileCheck %s --check-prefix=X86
; RUN: riffle -mtriple=armv7-linux-gnueabihf -mcpu=cortex-a15 %s -o - | FileCheck %s --check-prefix=ARM
@buffer = external global [64 x i64]
declare i32 @_setjmp(ptr) returns_twice
declare void @may_jump_back()
declare void @take(<4 x i32>, <4 x i32>, <4 x i32>, <4 x i32>, <4 x i32>, ptr)

; A frame that a longjmp may return to outlasts the last call.
; X86-LABEL: keeps_frame:
; X86: call may_jump_back
; ARM-LABEL: keeps_frame:
; ARM: bl may_jump_back
define void @keeps_frame() {
  %status = call i32 @_setjmp(ptr @buffer) returns_twice
  tail call void @may_jump_back()
  ret void
}

; On ARMv7 a vector on the stack needs only the stack's own alignment, which an alloca keeps.
; ARM-LABEL: vector_beside_alloca:
; ARM: sub sp, sp, r
; ARM: bl take
define void @vector_beside_alloca(<4 x i32> %v, i32 %bytes) {
  %block = alloca i8, i32 %bytes
  call void @take(<4 x i32> %v, <4 x i32> %v, <4 x i32> %v, <4 x i32> %v, <4 x i32> %v, ptr %block)
  ret void
}
