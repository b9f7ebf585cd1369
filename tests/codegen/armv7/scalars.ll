; Shifted operands, conditional instructions, and i64 in pairs of registers.
; RUN: riffle -mtriple=armv7-linux-gnueabihf -mcpu=cortex-a15 %s -o - | FileCheck %s

; CHECK-LABEL: shifted:
; CHECK: rsb r0, r1, r0, lsl #3
; CHECK-NEXT: bx lr
define i32 @shifted(i32 %x, i32 %y) nounwind {
  %s = shl i32 %x, 3
  %r = sub i32 %s, %y
  ret i32 %r
}

; CHECK-LABEL: field:
; CHECK: ubfx r0, r0, #5, #10
; CHECK-NEXT: bx lr
define i32 @field(i32 %x) nounwind {
  %s = lshr i32 %x, 5
  %r = and i32 %s, 1023
  ret i32 %r
}

; CHECK-LABEL: count_if:
; CHECK: cmp r1, r2
; CHECK-NEXT: addlt r0, r0, #7
; CHECK-NEXT: bx lr
define i32 @count_if(i32 %n, i32 %x, i32 %y) nounwind {
  %c = icmp slt i32 %x, %y
  %s = add i32 %n, 7
  %r = select i1 %c, i32 %s, i32 %n
  ret i32 %r
}

; CHECK-LABEL: clamp:
; CHECK: usat r0, #8, r0
; CHECK-NEXT: bx lr
define i32 @clamp(i32 %x) nounwind {
  %s = call i32 @llvm.smax.i32(i32 %x, i32 0)
  %r = call i32 @llvm.smin.i32(i32 %s, i32 255)
  ret i32 %r
}

; CHECK-LABEL: add_pairs:
; CHECK: adds r0
; CHECK-NEXT: adc r1
; CHECK-NEXT: bx lr
define i64 @add_pairs(i64 %x, i64 %y) nounwind {
  %r = add i64 %x, %y
  ret i64 %r
}

; CHECK-LABEL: subtract_pairs:
; CHECK: subs r0, r0, r2
; CHECK-NEXT: sbc r1, r1, r3
; CHECK-NEXT: bx lr
define i64 @subtract_pairs(i64 %x, i64 %y) nounwind {
  %r = sub i64 %x, %y
  ret i64 %r
}

; CHECK-LABEL: wide_product:
; CHECK: umull r0, r1
; CHECK-NEXT: bx lr
define i64 @wide_product(i32 %x, i32 %y) nounwind {
  %a = zext i32 %x to i64
  %b = zext i32 %y to i64
  %r = mul i64 %a, %b
  ret i64 %r
}

; CHECK-LABEL: order_pairs:
; CHECK: cmp r0, r2
; CHECK-NEXT: sbcs {{r[0-9]+}}, r1, r3
define i1 @order_pairs(i64 %x, i64 %y) nounwind {
  %r = icmp slt i64 %x, %y
  ret i1 %r
}

; CHECK-LABEL: to_double:
; CHECK: bl __aeabi_ul2d
; CHECK-NEXT: vmov d0, r0, r1
define double @to_double(i64 %x) nounwind {
  %r = uitofp i64 %x to double
  ret double %r
}

; Both halves of a wide choice read the flags of one test.
; CHECK-LABEL: one_test_for_two_moves:
; CHECK: tst r0, #12
; CHECK-NOT: tst
; CHECK: bx lr
define i64 @one_test_for_two_moves(i32 %a, i64 %x, i64 %y) {
  %bits = and i32 %a, 12
  %c = icmp eq i32 %bits, 0
  %r = select i1 %c, i64 %x, i64 %y
  ret i64 %r
}
