; RUN: riffle -mtriple=x86_64-linux-gnu -mcpu=haswell %s -o - | FileCheck %s --check-prefixes=CHECK,X86,AVX2
; RUN: riffle -mtriple=x86_64-linux-gnu -mcpu=sandybridge %s -o - | FileCheck %s --check-prefixes=CHECK,X86,AVX
; RUN: riffle -mtriple=x86_64-linux-gnu %s -o - | FileCheck %s --check-prefixes=CHECK,X86,SSE2
; RUN: riffle -mtriple=aarch64-linux-gnu %s -o - | FileCheck %s --check-prefixes=CHECK,A64

; CHECK-LABEL: aligned:
; AVX2: vmovntdqa (%rdi), %ymm
; AVX2: vmovntdq %ymm
; AVX-COUNT-2: vmovntdqa {{.*}}(%rdi), %xmm
; AVX: vmovntps %ymm
; SSE2-COUNT-2: movntdq %xmm
; A64: ldnp q
; A64: stnp q
define void @aligned(ptr %p, ptr %q, <8 x i32> %y) {
  %x = load <8 x i32>, ptr %p, align 32, !nontemporal !0
  %sum = add <8 x i32> %x, %y
  store <8 x i32> %sum, ptr %q, align 32, !tbaa !0, !nontemporal !0
  ret void
}

; CHECK-LABEL: unaligned:
; X86-COUNT-2: movntiq
; A64: stnp d
define void @unaligned(ptr %p, <4 x float> %x) {
  store <4 x float> %x, ptr %p, align 4, !nontemporal !0
  ret void
}

; CHECK-LABEL: scalars:
; X86: movntil
; X86: movntiq
; A64: str w
; A64: stnp w
define void @scalars(ptr %p, ptr %q, i32 %x, i64 %y) {
  store i32 %x, ptr %p, !nontemporal !0
  store i64 %y, ptr %q, !nontemporal !0
  ret void
}

!0 = !{i32 1}
