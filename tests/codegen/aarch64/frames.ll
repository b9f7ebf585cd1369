; What a frame owes to unwinders and to guard pages.
; RUN: riffle -mtriple=aarch64-linux-gnu %s -o - | FileCheck %s

declare void @use(ptr)

; A signal may come between the two steps.
; CHECK-LABEL: in_two_steps:
; CHECK: sub sp, sp, #1, lsl #12
; CHECK-NEXT: .cfi_def_cfa 31, 4112
; CHECK-NEXT: sub sp, sp, #912
; CHECK-NEXT: .cfi_def_cfa 31, 5024
; CHECK: add sp, sp, #1, lsl #12
; CHECK-NEXT: .cfi_def_cfa 31, 928
; CHECK-NEXT: add sp, sp, #912
; CHECK-NEXT: .cfi_def_cfa 31, 16
define void @in_two_steps() uwtable {
  %buffer = alloca [5000 x i8]
  call void @use(ptr %buffer)
  ret void
}

; Each of these is smaller than a guard page, but together they could step over one.
; CHECK-LABEL: caller_below_a_page:
; CHECK: sub sp, sp, #4000
; CHECK-NEXT: ldr xzr, [sp]
define void @caller_below_a_page() nounwind "probe-stack"="inline-asm" {
  %buffer = alloca [4000 x i8]
  call void @use(ptr %buffer)
  ret void
}

; CHECK-LABEL: leaf_below_a_page:
; CHECK: ldr xzr, [sp, x16]
; CHECK: sub sp, sp, #4000
define void @leaf_below_a_page() nounwind "probe-stack"="inline-asm" {
  %buffer = alloca [4000 x i8]
  store volatile i8 1, ptr %buffer
  ret void
}

; CHECK-LABEL: too_small_to_probe:
; CHECK-NOT: xzr
; CHECK: ret
define void @too_small_to_probe() nounwind "probe-stack"="inline-asm" {
  %buffer = alloca [1024 x i8]
  call void @use(ptr %buffer)
  ret void
}
