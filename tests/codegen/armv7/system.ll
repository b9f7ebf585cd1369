; Addresses, thread-local variables, atomics and frames.
; RUN: riffle -mtriple=armv7-linux-gnueabihf -mcpu=cortex-a15 %s -o - | FileCheck %s --check-prefixes=CHECK,A15
; RUN: riffle -mtriple=armv7-linux-gnueabihf -mcpu=cortex-a9 %s -o - | FileCheck %s --check-prefixes=CHECK,A9

@elsewhere = external global i32
@own = internal global [4 x i32] zeroinitializer
@per_thread = external thread_local global i32
@per_thread_here = thread_local(localexec) global i32 0

declare void @use(ptr)

; CHECK-LABEL: through_got:
; CHECK: ldr r0, [pc, r0]
; CHECK: .word elsewhere(GOT_PREL)
define ptr @through_got() nounwind {
  ret ptr @elsewhere
}

; CHECK-LABEL: relative:
; CHECK: add r0, pc, r0
; CHECK: .word own-.
define ptr @relative() nounwind {
  ret ptr @own
}

; CHECK-LABEL: dynamic_thread:
; CHECK: bl __tls_get_addr
; CHECK: .word per_thread(TLSGD)
define ptr @dynamic_thread() nounwind {
  %p = call ptr @llvm.threadlocal.address.p0(ptr @per_thread)
  ret ptr %p
}

; CHECK-LABEL: local_thread:
; CHECK: mrc p15, 0, {{r[0-9]+}}, c13, c0, 3
; CHECK: .word per_thread_here(TPOFF)
define ptr @local_thread() nounwind {
  %p = call ptr @llvm.threadlocal.address.p0(ptr @per_thread_here)
  ret ptr %p
}

; CHECK-LABEL: swap_pair:
; CHECK: dmb ish
; CHECK: ldrexd r0, r1
; CHECK: strexd {{.*}}, r2, r3
; CHECK: dmb ish
define i64 @swap_pair(ptr %p, i64 %old) nounwind {
  %pair = cmpxchg ptr %p, i64 %old, i64 1 seq_cst seq_cst
  %r = extractvalue { i64, i1 } %pair, 0
  ret i64 %r
}

; CHECK-LABEL: divide:
; A15: sdiv r0, r0, r1
; A9: {{bl?}} {{__divsi3|__aeabi_idiv}}
define i32 @divide(i32 %x, i32 %y) nounwind {
  %r = sdiv i32 %x, %y
  ret i32 %r
}

; CHECK-LABEL: multiply_add:
; A15: vfma.f32 s0,
; A9: vmla.f32 s0,
define float @multiply_add(float %sum, double %x, double %y) nounwind {
  %a = fptrunc double %x to float
  %b = fptrunc double %y to float
  %r = call float @llvm.fmuladd.f32(float %a, float %b, float %sum)
  ret float %r
}

; CHECK-LABEL: aligned_frame:
; CHECK: mov r11, sp
; CHECK: bfc sp, #0, #6
; CHECK: pop {{.*}}r11, pc}
; CHECK: .unwind_raw 0, 0x9b
define void @aligned_frame() uwtable {
  %slot = alloca i32, align 64
  call void @use(ptr %slot)
  ret void
}

; CHECK-LABEL: store_if:
; CHECK: cmp r1, #0
; CHECK-NOT: ble
; CHECK: strgt r1, [r0]
; CHECK: bx lr
define void @store_if(ptr %p, i32 %x) nounwind {
  %positive = icmp sgt i32 %x, 0
  br i1 %positive, label %store, label %done
store:
  store i32 %x, ptr %p
  br label %done
done:
  ret void
}
