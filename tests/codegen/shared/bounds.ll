; A choice that is not strict is a maximum or minimum too, unless its bound is zero, whose two signs are equal.
; RUN: riffle -verify -mtriple=x86_64-linux-gnu -mcpu=haswell %s -o - | FileCheck %s

; CHECK-LABEL: at_least_one:
; CHECK: vmaxps
define <4 x float> @at_least_one(<4 x float> %x) {
  %low = fcmp ole <4 x float> %x, splat (float 1.0)
  %bounded = select <4 x i1> %low, <4 x float> splat (float 1.0), <4 x float> %x
  ret <4 x float> %bounded
}

; CHECK-LABEL: at_least_zero:
; CHECK-NOT: vmaxps
; CHECK: ret
define <4 x float> @at_least_zero(<4 x float> %x) {
  %low = fcmp ole <4 x float> %x, zeroinitializer
  %bounded = select <4 x i1> %low, <4 x float> zeroinitializer, <4 x float> %x
  ret <4 x float> %bounded
}
