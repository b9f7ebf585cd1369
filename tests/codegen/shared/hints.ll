; RUN: riffle -mtriple=aarch64-linux-gnu %s -o - | FileCheck %s --check-prefixes=CHECK,A64
; RUN: riffle -mtriple=armv7-linux-gnueabihf %s -o - | FileCheck %s --check-prefixes=CHECK,ARM
; RUN: riffle -mtriple=powerpc64le-linux-gnu %s -o - | FileCheck %s --check-prefixes=CHECK,PPC

; CHECK-LABEL: prefetch_code:
; A64: prfm plil1keep
; ARM: pli [r0]
; PPC: icbt 0, 0, 3
define void @prefetch_code(ptr %p) {
  call void @llvm.prefetch.p0(ptr %p, i32 0, i32 3, i32 0)
  ret void
}

@variable = global [100 x i8] zeroinitializer
@replaceable = weak global [100 x i8] zeroinitializer

; 17 bytes are left of the slot and 96 of the variable. The weak one counts as 0, since the least is asked for.
; CHECK-LABEL: object_sizes:
; CHECK: {{[# ]}}113
define i32 @object_sizes() {
  %slot = alloca [20 x i8]
  %inside = getelementptr i8, ptr %slot, i32 3
  %a = call i32 @llvm.objectsize.i32.p0(ptr %inside, i1 false, i1 true, i1 false)
  %b = call i32 @llvm.objectsize.i32.p0(ptr getelementptr (i8, ptr @variable, i32 4), i1 false, i1 true, i1 false)
  %c = call i32 @llvm.objectsize.i32.p0(ptr @replaceable, i1 true, i1 true, i1 false)
  %ab = add i32 %a, %b
  %sum = add i32 %ab, %c
  ret i32 %sum
}
