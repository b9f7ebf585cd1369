; Hints, commuting and the order of instructions leave no needless copy.
; RUN: riffle -verify -mtriple=x86_64-linux-gnu -mcpu=x86-64 %s -o - | FileCheck %s

; CHECK-LABEL: commutes:
; CHECK-NOT: mov
; CHECK: paddd %xmm1, %xmm0
; CHECK-NEXT: ret
define <4 x i32> @commutes(<4 x i32> %a, <4 x i32> %b) {
  %sum = add <4 x i32> %b, %a
  ret <4 x i32> %sum
}

; The subtraction overwrites %a, so it waits for the other reader.
; CHECK-LABEL: overwrites_last:
; CHECK-NOT: mov
; CHECK: ret
define <4 x i32> @overwrites_last(<4 x i32> %a, <4 x i32> %b, <4 x i32> %c) {
  %first = sub <4 x i32> %a, %b
  %second = sub <4 x i32> %c, %a
  %both = xor <4 x i32> %first, %second
  ret <4 x i32> %both
}

; The copy that must be made keeps the old value, so that the result is where it is returned.
; CHECK-LABEL: gives_way:
; CHECK: mov{{[a-z]+}} %xmm0, %xmm
; CHECK-NOT: mov
; CHECK: ret
define <4 x i32> @gives_way(<4 x i32> %a) {
  %shifted = lshr <4 x i32> %a, splat (i32 3)
  %result = sub <4 x i32> %shifted, %a
  ret <4 x i32> %result
}

declare void @take(i64, i64, i64)

; CHECK-LABEL: rotates_arguments:
; CHECK-COUNT-4: movq %r{{[a-z0-9]+}}, %r
; CHECK-NEXT: call
define void @rotates_arguments(i64 %a, i64 %b, i64 %c) {
  call void @take(i64 %b, i64 %c, i64 %a)
  ret void
}

; The sum stays in one register from round to round, although it is wanted elsewhere afterwards.
; RUN: riffle -verify -mtriple=aarch64-linux-gnu %s -o - | FileCheck %s --check-prefix=A64
; A64-LABEL: accumulates:
; A64: [[LOOP:\.LBB[0-9_]+]]:
; A64-NOT: mov
; A64: {{b\.[a-z]+|cbnz .*,}} [[LOOP]]
define i32 @accumulates(ptr %values, i32 %count) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %sum = phi i32 [ 0, %entry ], [ %more, %loop ]
  %value = load volatile i32, ptr %values
  %more = add i32 %sum, %value
  %next = add i32 %i, 1
  %again = icmp ne i32 %next, %count
  br i1 %again, label %loop, label %done
done:
  ret i32 %more
}
