; A call is no jump if the callee may use a parameter save area that this function's caller need not have provided.
; RUN: riffle -verify -mtriple=powerpc64-linux-gnu %s -o - | FileCheck %s --check-prefixes=CHECK,V1
; RUN: riffle -verify -mtriple=powerpc64le-linux-gnu %s -o - | FileCheck %s --check-prefixes=CHECK,V2

define internal void @plain(i64 %x) { ret void }
define internal void @variadic(i64 %x, ...) { ret void }

; CHECK-LABEL: fast:
; V1: bl plain
; V2: b plain
define fastcc void @fast() {
  tail call void @plain(i64 1)
  ret void
}

; CHECK-LABEL: fixed:
; V1: b variadic
; V2: bl variadic
define void @fixed() {
  tail call void (i64, ...) @variadic(i64 1)
  ret void
}
