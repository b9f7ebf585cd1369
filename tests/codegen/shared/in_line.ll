; The `.inline` forms of memcpy and memset never call the C library, which may itself be written with them.
; RUN: riffle -mtriple=x86_64-linux-gnu %s -o - | FileCheck %s --implicit-check-not=memcpy --implicit-check-not=memset
; RUN: riffle -mtriple=armv7-linux-gnueabihf %s -o - | FileCheck %s --implicit-check-not=memcpy --implicit-check-not=memset

; CHECK-LABEL: known_size:
define void @known_size(ptr %to, ptr %from) {
  call void @llvm.memcpy.inline(ptr %to, ptr %from, i32 1000, i1 false)
  call void @llvm.memset.inline(ptr %from, i8 1, i32 1000, i1 false)
  ret void
}

; CHECK-LABEL: any_size:
define void @any_size(ptr %to, ptr %from, i32 %size) {
  call void @llvm.memcpy.inline(ptr %to, ptr %from, i32 %size, i1 false)
  call void @llvm.memset.inline(ptr %from, i8 1, i32 %size, i1 false)
  ret void
}
