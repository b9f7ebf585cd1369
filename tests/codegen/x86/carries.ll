; Carries stay in the flags along a chain, and one string compare gives all its results.
; RUN: riffle -mtriple=x86_64-linux-gnu -mcpu=x86-64-v2 %s -o - | FileCheck %s

; CHECK-LABEL: sum:
; CHECK-NOT: set
; CHECK: addq
; CHECK-NOT: {{set|add}}
; CHECK: adcq
; CHECK-NOT: {{set|add}}
; CHECK: adcq
; CHECK: setb
define i8 @sum(i64 %a, i64 %b, i64 %c, i64 %d, ptr %p) {
  %first = call {i64, i1} @llvm.uadd.with.overflow.i64(i64 %a, i64 %b)
  %low = extractvalue {i64, i1} %first, 0
  %wraps = extractvalue {i64, i1} %first, 1
  %carry = zext i1 %wraps to i8
  store volatile i64 %low, ptr %p
  %second = call {i8, i64} @llvm.x86.addcarry.64(i8 %carry, i64 %c, i64 %d)
  %next = extractvalue {i8, i64} %second, 0
  %middle = extractvalue {i8, i64} %second, 1
  store volatile i64 %middle, ptr %p
  %third = call {i8, i64} @llvm.x86.addcarry.64(i8 %next, i64 %d, i64 7)
  %high = extractvalue {i8, i64} %third, 1
  store volatile i64 %high, ptr %p
  %last = extractvalue {i8, i64} %third, 0
  ret i8 %last
}

; CHECK-LABEL: difference:
; CHECK: subl
; CHECK-NOT: set
; CHECK: sbbl
; CHECK-NOT: set
; CHECK: ret
define i32 @difference(i32 %a, i32 %b, i32 %c, i32 %d) {
  %first = call {i8, i32} @llvm.x86.subborrow.32(i8 0, i32 %a, i32 %b)
  %borrow = extractvalue {i8, i32} %first, 0
  %second = call {i8, i32} @llvm.x86.subborrow.32(i8 %borrow, i32 %c, i32 %d)
  %high = extractvalue {i8, i32} %second, 1
  ret i32 %high
}

; CHECK-LABEL: index_and_flags:
; CHECK: pcmpistri $12, %xmm1, %xmm0
; CHECK-NOT: pcmp
; CHECK: ret
define {i32, i32, i32} @index_and_flags(<16 x i8> %a, <16 x i8> %b) {
  %found = call i32 @llvm.x86.sse42.pcmpistric128(<16 x i8> %a, <16 x i8> %b, i8 12)
  %index = call i32 @llvm.x86.sse42.pcmpistri128(<16 x i8> %a, <16 x i8> %b, i8 12)
  %ends = call i32 @llvm.x86.sse42.pcmpistriz128(<16 x i8> %a, <16 x i8> %b, i8 12)
  %one = insertvalue {i32, i32, i32} poison, i32 %found, 0
  %two = insertvalue {i32, i32, i32} %one, i32 %index, 1
  %three = insertvalue {i32, i32, i32} %two, i32 %ends, 2
  ret {i32, i32, i32} %three
}
