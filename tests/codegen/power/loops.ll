; A loop counts in the count register unless something else may need that.
; RUN: riffle -verify -mtriple=powerpc64le-linux-gnu -mcpu=pwr9 %s -o - | FileCheck %s

; CHECK-LABEL: counted:
; CHECK: mtctr
; CHECK-NOT: cmp
; CHECK: bdnz
define void @counted(ptr %p, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %at = getelementptr i32, ptr %p, i64 %i
  store <4 x i32> splat (i32 7), ptr %at, align 4
  %next = add i64 %i, 4
  %done = icmp eq i64 %next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

; CHECK-LABEL: calling:
; CHECK-NOT: mtctr
; CHECK: bne
define void @calling(i64 %n) {
entry:
  br label %loop
loop:
  %left = phi i64 [ %n, %entry ], [ %next, %loop ]
  call void @elsewhere()
  %next = add i64 %left, -1
  %done = icmp eq i64 %next, 0
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

declare void @elsewhere()

; CHECK-LABEL: counter_with_another_use:
; CHECK: mtctr
; CHECK-NOT: cmp
; CHECK: bdnz
define void @counter_with_another_use(ptr %p, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  store volatile i32 %i, ptr %p
  %next = add i32 %i, 1
  %done = icmp eq i32 %next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret void
}
