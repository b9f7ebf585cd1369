; A musttail call that would need the stack is refused, since a plain call could overflow it.
; RUN: not riffle -mtriple=x86_64-linux-gnu %s -o - 2>&1 | FileCheck %s --check-prefix=REFUSED
; RUN: riffle -verify -mtriple=aarch64-linux-gnu %s -o - | FileCheck %s

; REFUSED: musttail.ll:8:12: error: in function 'seven': this target cannot make the 'musttail' call a jump
; CHECK-LABEL: seven:
; CHECK: b next
define i64 @seven(i64 %a, i64 %b, i64 %c, i64 %d, i64 %e, i64 %f, i64 %g) {
  %r = musttail call i64 @next(i64 %g, i64 %b, i64 %c, i64 %d, i64 %e, i64 %f, i64 %a)
  ret i64 %r
}

declare i64 @next(i64, i64, i64, i64, i64, i64, i64)
