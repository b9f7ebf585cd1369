; A musttail call is a jump, even with arguments on the stack. Where it cannot be, it is refused.
; RUN: riffle -verify -mtriple=x86_64-linux-gnu %s -o - | FileCheck %s --check-prefix=X86
; RUN: riffle -verify -mtriple=aarch64-linux-gnu %s -o - | FileCheck %s
; RUN: not riffle -mtriple=powerpc64le-linux-gnu %s -o - 2>&1 | FileCheck %s --check-prefix=REFUSED

; X86: movq %rdi, 8(%rsp)
; X86: jmp next
; REFUSED: musttail.ll:11:12: error: in function 'seven': this target cannot make the 'musttail' or 'tailcc' call a jump
; CHECK-LABEL: seven:
; CHECK: b next
define i64 @seven(i64 %a, i64 %b, i64 %c, i64 %d, i64 %e, i64 %f, i64 %g) {
  %r = musttail call i64 @next(i64 %g, i64 %b, i64 %c, i64 %d, i64 %e, i64 %f, i64 %a)
  ret i64 %r
}

declare i64 @next(i64, i64, i64, i64, i64, i64, i64)
