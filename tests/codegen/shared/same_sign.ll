; Lanes that are promised to have one sign are compared as signed.
; RUN: riffle -verify -mtriple=x86_64-linux-gnu -mcpu=x86-64 %s -o - | FileCheck %s

; CHECK-LABEL: above:
; CHECK-NOT: xor
; CHECK: pcmpgtd %xmm1, %xmm0
; CHECK-NEXT: ret
define <4 x i32> @above(<4 x i32> %x, <4 x i32> %y) {
  %c = icmp samesign ugt <4 x i32> %x, %y
  %r = sext <4 x i1> %c to <4 x i32>
  ret <4 x i32> %r
}
