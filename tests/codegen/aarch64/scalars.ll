; Operands, addresses and conditions fold into the instructions that use them.
; RUN: riffle -verify -mtriple=aarch64-linux-gnu %s -o - | FileCheck %s

; CHECK-LABEL: extended_operand:
; CHECK: add x0, x0, w1, sxtw #3
; CHECK-NEXT: ret
define ptr @extended_operand(ptr %p, i32 %i) {
  %r = getelementptr double, ptr %p, i32 %i
  ret ptr %r
}

; CHECK-LABEL: indexed_load:
; CHECK: ldrsh w0, [x0, w1, uxtw #1]
; CHECK-NEXT: ret
define i32 @indexed_load(ptr %p, i32 %i) {
  %wide = zext i32 %i to i64
  %at = getelementptr i16, ptr %p, i64 %wide
  %v = load i16, ptr %at
  %r = sext i16 %v to i32
  ret i32 %r
}

; CHECK-LABEL: bit_field:
; CHECK: ubfx w0, w0, #9, #5
; CHECK-NEXT: ret
define i32 @bit_field(i32 %a) {
  %s = lshr i32 %a, 9
  %r = and i32 %s, 31
  ret i32 %r
}

; CHECK-LABEL: both_conditions:
; CHECK: cmp x0, x1
; CHECK-NEXT: ccmp w2, #7, #0, lo
; CHECK-NEXT: csinc x0, x0, x1, eq
; CHECK-NEXT: ret
define i64 @both_conditions(i64 %a, i64 %b, i32 %c) {
  %below = icmp ult i64 %a, %b
  %seven = icmp eq i32 %c, 7
  %both = and i1 %below, %seven
  %next = add i64 %b, 1
  %r = select i1 %both, i64 %a, i64 %next
  ret i64 %r
}

; CHECK-LABEL: branch_on_bit:
; CHECK: tb{{n?}}z x0, #40
define void @branch_on_bit(i64 %a, ptr %p) {
  %bit = and i64 %a, 1099511627776
  %clear = icmp eq i64 %bit, 0
  br i1 %clear, label %done, label %write
write:
  store i32 0, ptr %p
  br label %done
done:
  ret void
}

; CHECK-LABEL: paired:
; CHECK: ldp [[A:q[0-9]+]], [[B:q[0-9]+]], [x1]
; CHECK-NEXT: stp [[A]], [[B]], [x0]
; CHECK-NEXT: ret
define void @paired(ptr %to, ptr %from) {
  %v = load <8 x i32>, ptr %from
  store <8 x i32> %v, ptr %to
  ret void
}

; CHECK-LABEL: volatile_stays_apart:
; CHECK-COUNT-2: str xzr
define void @volatile_stays_apart(ptr %p) {
  %next = getelementptr i64, ptr %p, i64 1
  store volatile i64 0, ptr %p
  store volatile i64 0, ptr %next
  ret void
}
