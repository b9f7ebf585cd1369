; The hard-float calling convention.
; RUN: riffle -mtriple=armv7-linux-gnueabihf -mcpu=cortex-a15 %s -o - | FileCheck %s

; CHECK-LABEL: even_pair:
; CHECK: r0, r2
define i64 @even_pair(i32 %unused, i64 %r) nounwind {
  ret i64 %r
}

; CHECK-LABEL: gap_filled:
; CHECK: {{s1|d0\[1\]}}
define float @gap_filled(float %x, double %unused, float %y) nounwind {
  %r = fadd float %x, %y
  ret float %r
}

; CHECK-LABEL: on_stack:
; CHECK: ldr r0, [sp]
; CHECK-NEXT: bx lr
define i32 @on_stack(i32 %a, i64 %b, i32 %r) nounwind {
  ret i32 %r
}

; CHECK-LABEL: variadic:
; CHECK: vmov r2, r3, d0
define void @variadic(double %x) nounwind {
  call void (i32, ...) @report(i32 1, double %x)
  ret void
}

declare void @report(i32, ...)
