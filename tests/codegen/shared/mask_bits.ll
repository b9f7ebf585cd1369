; Masks reach scalar registers in few steps.
; RUN: riffle -mtriple=armv7-linux-gnueabihf -mcpu=cortex-a15 %s -o - | FileCheck %s --check-prefix=ARM
; RUN: riffle -mtriple=x86_64-linux-gnu %s -o - | FileCheck %s --check-prefix=X86

; ARM-LABEL: byte_signs:
; ARM-COUNT-4: vpadd.i8
; ARM-NOT: vpadd
; ARM: bx lr
define i32 @byte_signs(<32 x i8> %x) {
  %negative = icmp slt <32 x i8> %x, zeroinitializer
  %bits = bitcast <32 x i1> %negative to i32
  ret i32 %bits
}

; ARM-LABEL: masked_store:
; ARM-NOT: {{vclt|vpadd}}
; ARM: bx lr
define void @masked_store(ptr %p, <4 x i32> %signs, <4 x i32> %x) {
  %negative = icmp slt <4 x i32> %signs, zeroinitializer
  call void @llvm.masked.store.v4i32.p0(<4 x i32> %x, ptr align 4 %p, <4 x i1> %negative)
  ret void
}

; X86-LABEL: all_zero:
; X86-COUNT-3: por
; X86: pcmpeqd
; X86-NOT: pcmpeq
; X86: ret
define i1 @all_zero(<8 x i64> %x) {
  %zero = icmp eq <8 x i64> %x, zeroinitializer
  %all = call i1 @llvm.vector.reduce.and.v8i1(<8 x i1> %zero)
  ret i1 %all
}
