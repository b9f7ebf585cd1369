; Results that no register takes lie after the arguments, and a variadic function cannot tell where those end.
; RUN: not riffle -mtriple=x86_64-linux-gnu %s -o - 2>&1 | FileCheck %s
; RUN: not riffle -mtriple=aarch64-linux-gnu %s -o - 2>&1 | FileCheck %s
; RUN: not riffle -mtriple=armv7-linux-gnueabihf %s -o - 2>&1 | FileCheck %s
; RUN: not riffle -mtriple=powerpc64le-linux-gnu %s -o - 2>&1 | FileCheck %s

; CHECK: error: {{.*}}'caller'{{.*}}a variadic call's result must fit in registers
define [20 x i64] @caller() {
  %all = call [20 x i64] (i32, ...) @many(i32 1, i64 2)
  ret [20 x i64] %all
}

declare [20 x i64] @many(i32, ...)
