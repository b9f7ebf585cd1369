; Conditions stay in the condition register.
; RUN: riffle -verify -mtriple=powerpc64le-linux-gnu %s -o - | FileCheck %s

; CHECK-LABEL: both:
; CHECK-DAG: cmpw 1, 3, 4
; CHECK-DAG: cmpldi 0, 5, 9
; CHECK: crand 0, 4, 1
; CHECK-NEXT: isel 3, 5, 6, 0
define i64 @both(i32 %a, i32 %b, i64 %x, i64 %y) {
  %less = icmp slt i32 %a, %b
  %large = icmp ugt i64 %x, 9
  %c = and i1 %less, %large
  %r = select i1 %c, i64 %x, i64 %y
  ret i64 %r
}

; CHECK-LABEL: bit_test:
; CHECK: andi. {{[0-9]+}}, 3, 12
; CHECK-NEXT: isel 3, 4, 5, 2
define i64 @bit_test(i32 %a, i64 %x, i64 %y) {
  %bits = and i32 %a, 12
  %c = icmp eq i32 %bits, 0
  %r = select i1 %c, i64 %x, i64 %y
  ret i64 %r
}

; CHECK-LABEL: float_choice:
; CHECK: xvcmpeqdp
; CHECK-NEXT: xxsel 1,
; CHECK-NEXT: blr
define double @float_choice(double %a, double %b, double %x, double %y) {
  %c = fcmp une double %a, %b
  %r = select i1 %c, double %x, double %y
  ret double %r
}

; CHECK-LABEL: two_choices_on_one_compare:
; CHECK: cmpd
; CHECK-NOT: cmpd
; CHECK: blr
define i64 @two_choices_on_one_compare(i64 %a, i64 %b, i64 %x, i64 %y) {
  %less = icmp slt i64 %a, %b
  %first = select i1 %less, i64 %x, i64 %a
  %second = select i1 %less, i64 %b, i64 %y
  %r = mul i64 %first, %second
  ret i64 %r
}
