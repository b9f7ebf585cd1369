; vmovdqa faults on an unaligned address even with VEX, so it never takes an unaligned load.
; RUN: riffle -verify -mtriple=x86_64-linux-gnu -mcpu=x86-64-v3 %s -o - | FileCheck %s

; CHECK-LABEL: low_half_and_zeros:
; CHECK-NOT: {{vmov(dqa|aps).*\(%rdi\)}}
; CHECK: ret
define void @low_half_and_zeros(ptr %in, ptr %out) {
  %loaded = load <3 x i64>, ptr %in, align 1
  %moved = shufflevector <3 x i64> %loaded, <3 x i64> <i64 -436723, i64 0, i64 5>, <3 x i32> <i32 0, i32 2, i32 4>
  store <3 x i64> %moved, ptr %out, align 1
  ret void
}
