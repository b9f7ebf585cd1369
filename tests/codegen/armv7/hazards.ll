; What runs under QEMU and in most links, but is wrong on a processor or beside another compiler's code.
; RUN: riffle -mtriple=armv7-linux-gnueabihf -relocation-model=static %s -o - | FileCheck %s

declare dso_local void @in_a_library()
declare hidden void @in_this_program()

; GNU ld would resolve a relative reference to a PLT entry, which is not the address that other code has.
; CHECK-LABEL: address_of_import:
; CHECK: .word in_a_library(GOT_PREL)
define ptr @address_of_import() {
  ret ptr @in_a_library
}

; CHECK-LABEL: address_of_hidden:
; CHECK: .word in_this_program-.
define ptr @address_of_hidden() {
  ret ptr @in_this_program
}

; `str r0, [r0], #4` is unpredictable.
; CHECK-LABEL: advancing_store_of_undef:
; CHECK: str r1, [r0], #4
define ptr @advancing_store_of_undef(ptr %p) {
  store volatile i32 undef, ptr %p
  %next = getelementptr i8, ptr %p, i32 4
  ret ptr %next
}

; So is `strex r1, r1, [r1]`.
; CHECK-LABEL: exchange_of_undef:
; CHECK: strex r1, r0, [r0]
define i32 @exchange_of_undef() {
  %pair = cmpxchg ptr undef, i32 undef, i32 undef seq_cst seq_cst
  %old = extractvalue { i32, i1 } %pair, 0
  ret i32 %old
}

; Vectors of one size make a homogeneous aggregate, which is never split between registers and the stack.
; CHECK-LABEL: mixed_doublewords:
; CHECK: vldr d0, [sp]
define <2 x i32> @mixed_doublewords([4 x double], [3 x double], { <2 x i32>, <2 x float> } %pair) {
  %first = extractvalue { <2 x i32>, <2 x float> } %pair, 0
  ret <2 x i32> %first
}

; CHECK-LABEL: mixed_quadwords:
; CHECK-DAG: vldr d0, [sp, #16]
; CHECK-DAG: vldr d1, [sp, #24]
define <4 x float> @mixed_quadwords([3 x <4 x i32>], { <4 x i32>, <4 x float> } %pair) {
  %second = extractvalue { <4 x i32>, <4 x float> } %pair, 1
  ret <4 x float> %second
}

; Together with its caller's frame, this one could otherwise step over a guard page.
; CHECK-LABEL: leaf_below_a_page:
; CHECK: push {r4, lr}
; CHECK-NEXT: sub sp, sp, #4000
define void @leaf_below_a_page() "probe-stack"="inline-asm" {
  %buffer = alloca [4000 x i8]
  store volatile i8 1, ptr %buffer
  ret void
}
