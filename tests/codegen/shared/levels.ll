; Each level does what the one before it does not.
; RUN: riffle -mtriple=aarch64-linux-gnu -O0 %s -o - | FileCheck %s --check-prefixes=CHECK,O0,BELOW2,BELOW3
; RUN: riffle -mtriple=aarch64-linux-gnu -O1 %s -o - | FileCheck %s --check-prefixes=CHECK,FROM1,BELOW2,BELOW3
; RUN: riffle -mtriple=aarch64-linux-gnu -O2 %s -o - | FileCheck %s --check-prefixes=CHECK,FROM1,FROM2,BELOW3
; RUN: riffle -mtriple=aarch64-linux-gnu -O3 %s -o - | FileCheck %s --check-prefixes=CHECK,FROM1,FROM2,O3

; CHECK-LABEL: vector_division:
; CHECK-NOT: udiv
; CHECK: umull
; CHECK-NOT: udiv
; CHECK: ret
define <4 x i32> @vector_division(<4 x i32> %x) {
  %q = udiv <4 x i32> %x, splat (i32 7)
  ret <4 x i32> %q
}

; CHECK-LABEL: local:
; O0: str w0
; FROM1-NOT: str
; CHECK: ret
define i32 @local(i32 %x) {
  %slot = alloca i32
  store i32 %x, ptr %slot
  %y = load i32, ptr %slot
  ret i32 %y
}

; CHECK-LABEL: one_sided:
; BELOW2: fsqrt
; CHECK: {{cbn?z}}
; FROM2: fsqrt
define void @one_sided(ptr %p, float %x, i32 %n) {
  %root = call float @llvm.sqrt.f32(float %x)
  %wanted = icmp ne i32 %n, 0
  br i1 %wanted, label %keep, label %end
keep:
  store float %root, ptr %p
  br label %end
end:
  ret void
}

; The load after the store that may overlap it stays at every level.
; CHECK-LABEL: repeated:
; CHECK: ldr s
; CHECK: fdiv
; O0: ldr s
; FROM1-NOT: ldr
; BELOW3: fdiv
; O3-NOT: {{ldr|fdiv}}
; CHECK: str s
; CHECK: ldr s
define float @repeated(ptr %p, ptr %q, float %x) {
  %a = load float, ptr %p
  %first = fdiv float %a, %x
  %is_small = fcmp olt float %first, 1.0
  br i1 %is_small, label %again, label %end
again:
  %b = load float, ptr %p
  %second = fdiv float %b, %x
  store float %second, ptr %q
  %c = load float, ptr %p
  ret float %c
end:
  ret float %x
}
