; A frozen vector keeps all its lanes through a spill, although only one of them was ever set.
; RUN: riffle -mtriple=x86_64-linux-gnu %s -o - | FileCheck %s
declare void @use(<2 x float>)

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
