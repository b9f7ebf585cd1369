; A store whose only use is a spilled value has no second operand to swap it with. The sanitizers see a read of one.
; RUN: riffle -verify -mtriple=x86_64-linux-gnu %s -o - | FileCheck %s

; CHECK-LABEL: pass_through:
; CHECK: ret
define <128 x float> @pass_through(<128 x float> %a, ...) {
  ret <128 x float> %a
}
