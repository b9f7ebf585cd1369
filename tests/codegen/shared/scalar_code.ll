; RUN: riffle -mtriple=x86_64-linux-gnu %s -o - | FileCheck %s --check-prefixes=CHECK,X86
; RUN: riffle -mtriple=aarch64-linux-gnu %s -o - | FileCheck %s --check-prefixes=CHECK,A64

declare i32 @g(i32)
declare void @complain() cold

; CHECK-LABEL: leaves_early:
; CHECK-NOT: {{push|sp}}
; CHECK: ret
; X86: pushq
; A64: [sp
define i32 @leaves_early(i32 %x) {
  %is_zero = icmp eq i32 %x, 0
  br i1 %is_zero, label %end, label %work
work:
  %y = call i32 @g(i32 %x)
  %sum = add i32 %x, %y
  br label %end
end:
  %result = phi i32 [ 7, %0 ], [ %sum, %work ]
  ret i32 %result
}

; CHECK-LABEL: shares_its_return:
; X86: jmp g
; A64: b g
define i32 @shares_its_return(i32 %x, ptr %p) {
  %is_zero = icmp eq i32 %x, 0
  br i1 %is_zero, label %other, label %work
work:
  %y = tail call i32 @g(i32 %x)
  br label %end
other:
  store i32 1, ptr %p
  br label %end
end:
  %result = phi i32 [ 7, %other ], [ %y, %work ]
  ret i32 %result
}

; CHECK-LABEL: ends_alike:
; CHECK: 1234
; CHECK-NOT: 1234
; CHECK: .size
define void @ends_alike(i1 %c, ptr %p) {
  call i32 @g(i32 0)
  br i1 %c, label %left, label %right
left:
  store i32 1, ptr %p
  call i32 @g(i32 1234)
  br label %end
right:
  store i8 2, ptr %p
  call i32 @g(i32 1234)
  br label %end
end:
  ret void
}

; CHECK-LABEL: cold_call:
; CHECK: {{(call|bl)}} g
; CHECK: complain
define void @cold_call(i1 %c) {
  br i1 %c, label %bad, label %good
bad:
  call void @complain()
  br label %good
good:
  call i32 @g(i32 1)
  ret void
}

; CHECK-LABEL: costly_choice:
; CHECK: .LBB
; CHECK: div
define double @costly_choice(i1 %c, double %x, double %y) {
  %quotient = fdiv double %x, %y
  %result = select i1 %c, double %quotient, double %x
  ret double %result
}

; CHECK-LABEL: high_bytes:
; X86: jmp{{q?}} *
; A64: br x
define i32 @high_bytes(i8 zeroext %x) {
  switch i8 %x, label %other [ i8 126, label %a i8 127, label %b i8 128, label %c i8 129, label %d ]
a:
  ret i32 5
b:
  ret i32 3
c:
  ret i32 9
d:
  ret i32 4
other:
  ret i32 0
}
