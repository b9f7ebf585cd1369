; Operands, addresses and conditions fold into the instructions that use them.
; RUN: riffle -verify -mtriple=x86_64-linux-gnu -mcpu=x86-64 %s -o - | FileCheck %s --check-prefixes=CHECK,BASE
; RUN: riffle -verify -mtriple=x86_64-linux-gnu -mcpu=x86-64-v3 %s -o - | FileCheck %s --check-prefixes=CHECK,BMI

; CHECK-LABEL: indexed_load:
; CHECK: movswl 6(%rdi,%rsi,2), %eax
; CHECK-NEXT: ret
define i32 @indexed_load(ptr %p, i64 %i) {
  %next = add i64 %i, 3
  %at = getelementptr i16, ptr %p, i64 %next
  %v = load i16, ptr %at
  %r = sext i16 %v to i32
  ret i32 %r
}

; CHECK-LABEL: three_terms:
; CHECK: leal 7(%rdi,%rsi,4), %eax
; CHECK-NEXT: ret
define i32 @three_terms(i32 %a, i32 %b) {
  %scaled = shl i32 %b, 2
  %sum = add i32 %a, %scaled
  %r = add i32 %sum, 7
  ret i32 %r
}

; CHECK-LABEL: update_in_memory:
; CHECK: addb $5, (%rdi)
; CHECK-NEXT: ret
define void @update_in_memory(ptr %p) {
  %v = load i8, ptr %p
  %sum = add i8 %v, 5
  store i8 %sum, ptr %p
  ret void
}

; CHECK-LABEL: load_before_store:
; CHECK: movl (%rdi), %eax
; CHECK: movl $0, (%rsi)
define i32 @load_before_store(ptr %p, ptr %q, i32 %a) {
  %v = load i32, ptr %p
  store i32 0, ptr %q
  %r = add i32 %v, %a
  ret i32 %r
}

; CHECK-LABEL: wide_add:
; CHECK: addq
; CHECK-NOT: addq
; CHECK: adcq
; CHECK-NOT: set
; CHECK: ret
define i128 @wide_add(i128 %a, i128 %b) {
  %r = add i128 %a, %b
  ret i128 %r
}

; CHECK-LABEL: wide_product:
; CHECK-NOT: imul
; BASE: mulq
; BMI: mulxq
; CHECK-NOT: imul
; CHECK: ret
define i128 @wide_product(i64 %a, i64 %b) {
  %x = zext i64 %a to i128
  %y = zext i64 %b to i128
  %r = mul i128 %x, %y
  ret i128 %r
}

; CHECK-LABEL: quotient_and_remainder:
; CHECK: idivl
; CHECK-NOT: idivl
; CHECK: ret
define i32 @quotient_and_remainder(i32 %a, i32 %b) {
  %q = sdiv i32 %a, %b
  %m = srem i32 %a, %b
  %r = xor i32 %q, %m
  ret i32 %r
}

; CHECK-LABEL: test_bit:
; CHECK: btq %rsi, %rdi
; CHECK: cmov
define i64 @test_bit(i64 %a, i64 %n, i64 %x, i64 %y) {
  %bit = shl i64 1, %n
  %masked = and i64 %a, %bit
  %is_set = icmp ne i64 %masked, 0
  %r = select i1 %is_set, i64 %x, i64 %y
  ret i64 %r
}

; CHECK-LABEL: compare_to_int:
; CHECK: xorl %eax, %eax
; CHECK-NEXT: cmpl %esi, %edi
; CHECK-NEXT: setl %al
; CHECK-NEXT: ret
define i32 @compare_to_int(i32 %a, i32 %b) {
  %less = icmp slt i32 %a, %b
  %r = zext i1 %less to i32
  ret i32 %r
}

; CHECK-LABEL: masked_count:
; CHECK-NOT: and
; BASE: shll %cl,
; BMI: shlxl %esi, %edi, %eax
define i32 @masked_count(i32 %a, i32 %n) {
  %count = and i32 %n, 31
  %r = shl i32 %a, %count
  ret i32 %r
}

; CHECK-LABEL: leading_zeros:
; BASE: bsrl
; BMI: lzcntl %edi, %eax
define i32 @leading_zeros(i32 %a) {
  %r = call i32 @llvm.ctlz.i32(i32 %a, i1 false)
  ret i32 %r
}

; The subtraction's flags end the loop, and the conversion does not wait for the last iteration.
; CHECK-LABEL: convert_all:
; BASE: xorps
; BASE-NEXT: cvtsi2ssl
; BMI: vcvtsi2ssl {{.*}}, %xmm15,
; CHECK-NOT: test
; CHECK: jne
define void @convert_all(ptr %p, i32 %n) {
entry:
  br label %loop
loop:
  %left = phi i32 [ %n, %entry ], [ %next, %loop ]
  %f = sitofp i32 %left to float
  store volatile float %f, ptr %p
  %next = add i32 %left, -1
  %again = icmp ne i32 %next, 0
  br i1 %again, label %loop, label %done
done:
  ret void
}

declare i32 @llvm.ctlz.i32(i32, i1)
