; A loop with more constants than registers reads the others from their pool, and has no frame for them.
; RUN: riffle -verify -mtriple=x86_64-linux-gnu -mcpu=x86-64 %s -o - | FileCheck %s --implicit-check-not=rsp
; RUN: riffle -verify -mtriple=x86_64-linux-gnu -mcpu=x86-64-v3 %s -o - | FileCheck %s --implicit-check-not=rsp

; CHECK-LABEL: polynomial:
; CHECK: .LBB
; CHECK: addps .LCPI{{[0-9]+}}(%rip)
; CHECK: jne
define void @polynomial(ptr %p, i64 %count) {
entry:
  br label %loop
loop:
  %i = phi i64 [0, %entry], [%next, %loop]
  %at = getelementptr <4 x float>, ptr %p, i64 %i
  %x0 = load <4 x float>, ptr %at
  %x1 = fmul <4 x float> %x0, splat (float 3.0)
  %x2 = fadd <4 x float> %x1, splat (float 4.0)
  %x3 = fmul <4 x float> %x2, splat (float 5.0)
  %x4 = fadd <4 x float> %x3, splat (float 6.0)
  %x5 = fmul <4 x float> %x4, splat (float 7.0)
  %x6 = fadd <4 x float> %x5, splat (float 8.0)
  %x7 = fmul <4 x float> %x6, splat (float 9.0)
  %x8 = fadd <4 x float> %x7, splat (float 10.0)
  %x9 = fmul <4 x float> %x8, splat (float 11.0)
  %x10 = fadd <4 x float> %x9, splat (float 12.0)
  %x11 = fmul <4 x float> %x10, splat (float 13.0)
  %x12 = fadd <4 x float> %x11, splat (float 14.0)
  %x13 = fmul <4 x float> %x12, splat (float 15.0)
  %x14 = fadd <4 x float> %x13, splat (float 16.0)
  %x15 = fmul <4 x float> %x14, splat (float 17.0)
  %x16 = fadd <4 x float> %x15, splat (float 18.0)
  %x17 = fmul <4 x float> %x16, splat (float 19.0)
  %x18 = fadd <4 x float> %x17, splat (float 20.0)
  %x19 = fmul <4 x float> %x18, splat (float 21.0)
  %x20 = fadd <4 x float> %x19, splat (float 22.0)
  store <4 x float> %x20, ptr %at
  %next = add i64 %i, 1
  %more = icmp ne i64 %next, %count
  br i1 %more, label %loop, label %done
done:
  ret void
}
