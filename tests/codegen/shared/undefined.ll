; An undefined operand is given one value, since an expansion or a repeated compare reads it more than once.
; RUN: riffle -mtriple=x86_64-linux-gnu -print-after-all %s -o %t 2>&1 | FileCheck %s

; CHECK-LABEL: after legalize
; CHECK-NEXT: function @frozen
; CHECK-NOT: undef
; CHECK: return
define i1 @frozen(i32 %x) {
  %less = icmp slt i32 undef, %x
  %frozen = freeze i1 %less
  ret i1 %frozen
}

; CHECK-LABEL: after legalize
; CHECK-NEXT: function @bounded
; CHECK-NOT: undef
; CHECK: return
define <2 x i64> @bounded(<2 x i64> %x) {
  %least = call <2 x i64> @llvm.umin(<2 x i64> %x, <2 x i64> undef)
  ret <2 x i64> %least
}
