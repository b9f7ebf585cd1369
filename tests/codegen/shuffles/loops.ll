; A loop pays only for what runs each time round, so there a table beats two moves.
; RUN: riffle -verify -mtriple=aarch64-linux-gnu %s -o - | FileCheck %s

; CHECK-LABEL: once:
; CHECK-NEXT: {{rev64|ext}}
; CHECK-NEXT: {{rev64|ext}}
; CHECK-NEXT: ret
define <4 x i32> @once(<4 x i32> %a) nounwind {
  %r = shufflevector <4 x i32> %a, <4 x i32> poison, <4 x i32> <i32 3, i32 2, i32 1, i32 0>
  ret <4 x i32> %r
}

; CHECK-LABEL: repeatedly:
; CHECK: ldr q[[MASK:[0-9]+]], {{.*}}LCPI
; CHECK: [[LOOP:\.L.*]]:
; CHECK-NOT: LCPI
; CHECK: tbl {{.*}}, v[[MASK]].16b
; CHECK-NOT: LCPI
; CHECK: [[LOOP]]
define void @repeatedly(ptr %first, ptr %end) nounwind {
entry:
  br label %loop
loop:
  %p = phi ptr [ %first, %entry ], [ %next, %loop ]
  %a = load <4 x i32>, ptr %p
  %r = shufflevector <4 x i32> %a, <4 x i32> poison, <4 x i32> <i32 3, i32 2, i32 1, i32 0>
  store <4 x i32> %r, ptr %p
  %next = getelementptr <4 x i32>, ptr %p, i64 1
  %done = icmp eq ptr %next, %end
  br i1 %done, label %exit, label %loop
exit:
  ret void
}
