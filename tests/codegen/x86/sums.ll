; Terms of which only the sum matters are gathered by psadbw and pmaddwd, in every function of a module.
; RUN: riffle -verify -mtriple=x86_64-linux-gnu -mcpu=x86-64 %s -o - | FileCheck %s
; RUN: riffle -verify -mtriple=x86_64-linux-gnu -mcpu=x86-64-v3 %s -o - | FileCheck %s

; CHECK-LABEL: dot:
; CHECK-NOT: pmovsx
; CHECK: pmaddwd
; CHECK: jne
define i32 @dot(ptr %p, ptr %q, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %sums = phi <8 x i32> [ zeroinitializer, %entry ], [ %more, %loop ]
  %at_p = getelementptr i16, ptr %p, i64 %i
  %at_q = getelementptr i16, ptr %q, i64 %i
  %a = load <8 x i16>, ptr %at_p
  %b = load <8 x i16>, ptr %at_q
  %x = sext <8 x i16> %a to <8 x i32>
  %y = sext <8 x i16> %b to <8 x i32>
  %products = mul <8 x i32> %x, %y
  %more = add <8 x i32> %sums, %products
  %next = add i64 %i, 8
  %again = icmp ne i64 %next, %n
  br i1 %again, label %loop, label %done
done:
  %r = call i32 @llvm.vector.reduce.add.v8i32(<8 x i32> %more)
  ret i32 %r
}

; CHECK-LABEL: byte_sum:
; CHECK: psadbw
define i32 @byte_sum(<16 x i8> %a) {
  %wide = zext <16 x i8> %a to <16 x i32>
  %r = call i32 @llvm.vector.reduce.add.v16i32(<16 x i32> %wide)
  ret i32 %r
}

; CHECK-LABEL: lanes_are_stored_too:
; CHECK-NOT: psadbw
; CHECK: ret
define i32 @lanes_are_stored_too(<16 x i8> %a, ptr %p) {
  %wide = zext <16 x i8> %a to <16 x i32>
  %old = load <16 x i32>, ptr %p
  %sums = add <16 x i32> %old, %wide
  store <16 x i32> %sums, ptr %p
  %r = call i32 @llvm.vector.reduce.add.v16i32(<16 x i32> %sums)
  ret i32 %r
}

declare i32 @llvm.vector.reduce.add.v8i32(<8 x i32>)
declare i32 @llvm.vector.reduce.add.v16i32(<16 x i32>)
