; A frozen value is one value, wherever it is read.
; RUN: riffle -mtriple=x86_64-linux-gnu %s -o - | FileCheck %s
declare void @use(<2 x float>)

; The vector keeps all its lanes through a spill, although only one of them was ever set.
; CHECK-LABEL: spilled:
; CHECK: {{movsd|movups}} %xmm0,
; CHECK: call use
; CHECK: {{movsd|movups}} {{.*}}(%rsp), %xmm0
; CHECK: call use
define void @spilled(float %x) {
  %one = insertelement <2 x float> poison, float %x, i32 0
  %pair = freeze <2 x float> %one
  call void @use(<2 x float> %pair)
  call void @use(<2 x float> %pair)
  ret void
}

; The branch and the result agree on a frozen shift whose count the processor would take as zero.
; CHECK-LABEL: shifted_too_far:
; CHECK-NOT: shr
; CHECK: orq
; CHECK: ret
define i64 @shifted_too_far(i64 %a, ptr %p) {
  %shifted = lshr i64 %a, 64
  %frozen = freeze i64 %shifted
  %is_zero = icmp eq i64 %frozen, 0
  br i1 %is_zero, label %done, label %write
write:
  store i32 0, ptr %p
  br label %done
done:
  ret i64 %frozen
}
