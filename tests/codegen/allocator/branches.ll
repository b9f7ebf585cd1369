; Work that one path alone needs is done on that path.
; RUN: riffle -verify -mtriple=x86_64-linux-gnu -mcpu=x86-64 %s -o - | FileCheck %s

; CHECK-LABEL: sinks:
; CHECK-NOT: imul
; CHECK: j{{[a-z]+}}
; CHECK: imul
define void @sinks(ptr %p, i32 %x, i32 %y) {
entry:
  %product = mul i32 %x, %y
  %square = mul i32 %product, %product
  %is_small = icmp ult i32 %x, 9
  br i1 %is_small, label %then, label %done
then:
  store i32 %square, ptr %p
  br label %done
done:
  ret void
}

; CHECK-LABEL: stays_for_two_paths:
; CHECK: imul
; CHECK: j{{[a-z]+}}
; CHECK-NOT: imul
; CHECK: .size
define i32 @stays_for_two_paths(ptr %p, i32 %x, i32 %y) {
entry:
  %product = mul i32 %x, %y
  %is_small = icmp ult i32 %x, 9
  br i1 %is_small, label %then, label %else
then:
  store i32 %product, ptr %p
  ret i32 0
else:
  ret i32 %product
}

; CHECK-LABEL: stays_out_of_loop:
; CHECK: imul
; CHECK: [[LOOP:\.LBB[0-9_]+]]:
; CHECK-NOT: imul
; CHECK: j{{[a-z]+}} [[LOOP]]
define void @stays_out_of_loop(ptr %p, i32 %x, i32 %y) {
entry:
  %product = mul i32 %x, %y
  br label %loop
loop:
  %seen = load volatile i32, ptr %p
  %is_done = icmp eq i32 %seen, 0
  br i1 %is_done, label %done, label %body
body:
  store volatile i32 %product, ptr %p
  br label %loop
done:
  ret void
}

; CHECK-LABEL: branches_twice:
; CHECK: cmpl $9
; CHECK-NEXT: j{{[a-z]+}} [[DONE:\.LBB[0-9_]+]]
; CHECK: imul
; CHECK-NEXT: cmpl $70
; CHECK-NEXT: j{{[a-z]+}} [[DONE]]
define void @branches_twice(ptr %p, i32 %x, i32 %y) {
entry:
  %is_small = icmp ult i32 %x, 9
  %product = mul i32 %x, %y
  %fits = icmp slt i32 %product, 70
  %both = and i1 %is_small, %fits
  br i1 %both, label %then, label %done
then:
  store i32 0, ptr %p
  br label %done
done:
  ret void
}

; Each half of the cycle has a way in of its own, so neither way dominates it.
; CHECK-LABEL: stays_above_two_ways_in:
; CHECK: imul
; CHECK: imul
; CHECK: j{{[a-z]+}}
; CHECK-NOT: imul
; CHECK: .size
define void @stays_above_two_ways_in(ptr %p, i32 %x, i32 %y) {
entry:
  %product = mul i32 %x, %y
  %square = mul i32 %y, %y
  %is_small = icmp ult i32 %x, 9
  br i1 %is_small, label %left, label %right
left:
  store volatile i32 1, ptr %p
  br label %ping
right:
  store volatile i32 2, ptr %p
  br label %pong
ping:
  store volatile i32 %product, ptr %p
  br label %pong
pong:
  store volatile i32 %square, ptr %p
  br label %ping
}
