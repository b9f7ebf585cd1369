; Volatile loads keep their order, although taking the narrow ones last would need fewer registers.
; RUN: riffle -mtriple=x86_64-linux-gnu %s -o - | FileCheck %s
; RUN: riffle -mtriple=aarch64-linux-gnu %s -o - | FileCheck %s
; RUN: riffle -mtriple=armv7-linux-gnueabihf %s -o - | FileCheck %s
; RUN: riffle -mtriple=powerpc64le-linux-gnu %s -o - | FileCheck %s

; CHECK-LABEL: ordered:
; CHECK: 1004{{[](]}}
; CHECK: 1012{{[](]}}
; CHECK: 1020{{[](]}}
define void @ordered(ptr %p, ptr %q) {
  %at1 = getelementptr i8, ptr %p, i32 1004
  %at2 = getelementptr i8, ptr %p, i32 1012
  %at3 = getelementptr i8, ptr %p, i32 1020
  %first = load volatile i32, ptr %at1
  %second = load volatile i32, ptr %at2
  %third = load volatile i32, ptr %at3
  %many = load <192 x i32>, ptr %q
  %all = call i32 @llvm.vector.reduce.xor(<192 x i32> %many)
  %a = mul i32 %all, %third
  %b = xor i32 %a, %second
  %c = mul i32 %b, %first
  store i32 %c, ptr %q
  ret void
}
