; Little-endian POWER8 swaps a vector's doublewords only where their order matters.
; RUN: riffle -verify -mtriple=powerpc64le-linux-gnu -mcpu=pwr8 %s -o - | FileCheck %s --implicit-check-not=xxswapd

; CHECK-LABEL: lanewise:
; CHECK-COUNT-2: lxvd2x
; CHECK: stxvd2x
define void @lanewise(ptr %p, ptr %aligned, ptr %out, i32 %k) {
  %a = load <4 x i32>, ptr %p, align 4
  %b = load <4 x i32>, ptr %aligned, align 16
  %one = insertelement <4 x i32> poison, i32 %k, i32 0
  %all = shufflevector <4 x i32> %one, <4 x i32> poison, <4 x i32> zeroinitializer
  %sum = add <4 x i32> %a, %b
  %scaled = mul <4 x i32> %sum, %all
  %r = xor <4 x i32> %scaled, <i32 1, i32 2, i32 3, i32 4>
  store <4 x i32> %r, ptr %out, align 4
  ret void
}

; CHECK-LABEL: returned:
; CHECK: lxvd2x
; CHECK-NEXT: xxswapd 34
define <4 x i32> @returned(ptr %p) {
  %a = load <4 x i32>, ptr %p, align 4
  ret <4 x i32> %a
}

; A sum stays swapped until its loop is over.
; CHECK-LABEL: accumulated:
; CHECK: lxvd2x
; CHECK: vadduwm
; CHECK: {{bne|bdnz}}
; CHECK: xxswapd
define <4 x i32> @accumulated(ptr %start, ptr %end) {
entry:
  br label %loop
loop:
  %p = phi ptr [ %start, %entry ], [ %next, %loop ]
  %sum = phi <4 x i32> [ zeroinitializer, %entry ], [ %more, %loop ]
  %a = load <4 x i32>, ptr %p, align 4
  %more = add <4 x i32> %sum, %a
  %next = getelementptr i8, ptr %p, i64 16
  %done = icmp eq ptr %next, %end
  br i1 %done, label %exit, label %loop
exit:
  ret <4 x i32> %more
}

; Widening can read either order, and narrowing can write either.
; CHECK-LABEL: widened_and_narrowed:
; CHECK: stxvd2x
define void @widened_and_narrowed(ptr %p, ptr %out) {
  %a = load <8 x i16>, ptr %p, align 2
  %wide = sext <8 x i16> %a to <8 x i32>
  %squares = mul <8 x i32> %wide, %wide
  %scaled = lshr <8 x i32> %squares, splat (i32 3)
  %r = trunc <8 x i32> %scaled to <8 x i16>
  store <8 x i16> %r, ptr %out, align 2
  ret void
}

; CHECK-LABEL: reversed:
; CHECK: lxvw4x 34, 0, 3
; CHECK-NEXT: blr
define <4 x i32> @reversed(ptr %p) {
  %a = load <4 x i32>, ptr %p, align 4
  %r = shufflevector <4 x i32> %a, <4 x i32> poison, <4 x i32> <i32 3, i32 2, i32 1, i32 0>
  ret <4 x i32> %r
}
