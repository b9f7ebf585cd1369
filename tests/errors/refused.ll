; IR that LLVM reads, but riffle does not compile.

declare i32 @personality(...)
define void @f(ptr %p) personality ptr @personality {
  invoke void %p() to label %end unwind label %caught
caught:
  %e = cleanuppad within none []
;      ^ 'cleanuppad' is not supported: it is for Windows and WebAssembly, so compile for Linux or FreeBSD
  cleanupret from %e unwind to caller
end:
  ret void
}

define void @f(i32 %n, float %x, ptr %p, <4 x i32> %v) {
  %a = load <vscale x 4 x i32>, ptr %p
;      ^ values of type '<vscale x 4 x i32>' are not supported
  ret void
}

define void @f(i32 %n, float %x, ptr %p, <4 x i32> %v) {
  %a = load i32, ptr addrspace(256) null
;      ^ values of type 'ptr addrspace(256)' are not supported
  ret void
}

define void @f(i32 %n, float %x, ptr %p, <4 x i32> %v) {
  %a = fpext float %x to ppc_fp128
;      ^ only POWER can compute with 'ppc_fp128'
  ret void
}

define void @f(i32 %n, float %x, ptr %p, <4 x i32> %v) {
  %a = call <2 x i64> @llvm.x86.xop.vphadddq(<4 x i32> zeroinitializer)
;                     ^ intrinsic 'llvm.x86.xop.vphadddq' is unknown or not supported
  ret void
}

define void @f(i32 %n, float %x, ptr %p, <4 x i32> %v) {
  %a = call <8 x i8> @llvm.aarch64.neon.rshrn.v8i8(<8 x i16> zeroinitializer, i32 9)
;                    ^ operand 2 of 'llvm.aarch64.neon.rshrn.v8i8' must be a constant from 1 to 8
  ret void
}

define void @f(i32 %n, float %x, ptr %p, <4 x i32> %v) {
  call win64cc void %p()
;      ^ the calling convention 'win64cc' is not supported
  ret void
}

define void @f(i32 %n, float %x, ptr %p, <4 x i32> %v) {
  call tailcc void (...) %p(float %x)
;                        ^ a variadic 'tailcc' function is not supported
  ret void
}

define void @f(i32 %n, float %x, ptr %p, <4 x i32> %v) {
  call void %p(ptr nest %p)
;                  ^ 'nest' is not supported
  ret void
}

define void @f(i32 %n, float %x, ptr %p, <4 x i32> %v) {
  call void %p() [ "deopt"() ]
;                ^ operand bundles are not supported
  ret void
}

define void @f() {
  br label %end
end:
  ret void
}
@late = global ptr blockaddress(@f, %end)
;                                   ^ after the definition of '@f', 'blockaddress' can name only a target of its 'indirectbr'

define void @f(i32 %n, float %x, ptr %p, <4 x i32> %v) {
  %a = atomicrmw fadd ptr %p, <64 x float> zeroinitializer seq_cst
;      ^ an atomic '<64 x float>' is past the limit of 1024 bits
  ret void
}

$c = comdat largest
;           ^ 'comdat largest' is not supported: ELF has no such thing

define void @f() naked {
;                ^ the attribute 'naked' of '@f' is not supported
  unreachable
}

@g = global i64 xor (i64 ptrtoint (ptr @g to i64), i64 1)
;               ^ an object file cannot express this constant expression

target datalayout = "E-i64:64"
;                   ^ the module's data layout is big-endian, but the target is little-endian

target datalayout = "e-p:32:32"
;                   ^ the module's data layout has 32-bit pointers, but the target's are 64-bit

define void @f(i32 %n, float %x, ptr %p, <4 x i32> %v) {
  %a = load i1025, ptr %p
;      ^ type 'i1025' is past the limits of 1024 bits in an integer, and 4096 lanes and 32 KiB in a vector
  ret void
}

define void @f(i32 %n, float %x, ptr %p, <4 x i32> %v) {
  %a = load <4097 x i8>, ptr %p
;      ^ type '<4097 x i8>' is past the limits of 1024 bits in an integer, and 4096 lanes and 32 KiB in a vector
  ret void
}

define void @f(i32 %n, float %x, ptr %p, <4 x i32> %v) {
  %a = load [1025 x i8], ptr %p
;      ^ a value of type '[1025 x i8]' is past the limit of 1024 fields
  ret void
}

define void @f(i32 %n, float %x, ptr %p, <4 x i32> %v) {
  %a = alloca [2000000000 x i8]
;      ^ the function's stack frame is past the limit of 1 GiB
  ret void
}

@g = global [4294967296 x [4294967296 x i8]] zeroinitializer
;< type '[4294967296 x [4294967296 x i8]]' is past the limit of 1 TiB

define void @f(ptr %p) {
  %a = load <4096 x i65>, ptr %p
;      ^ type '<4096 x i65>' is past the limits of 1024 bits in an integer, and 4096 lanes and 32 KiB in a vector
  ret void
}

define void @f() #0 {
  ret void
}
attributes #0 = { nounwind "ptrauth-returns" }
;                          ^ the attribute 'ptrauth-returns' of '@f' is not supported

define void @f() "target-features"="+sse2,+harden-sls-ret,+sse3" {
;                ^ the feature '+harden-sls-ret' of '@f' is not supported
  ret void
}

!llvm.module.flags = !{!0}
!0 = !{i32 8, !"kcfi", i32 1}
;             ^ the module flag 'kcfi' is not supported

@small = global i8 1
@large = global { i8, [300000000 x i8] } { i8 1, [300000000 x i8] zeroinitializer }
;< with '@large', data and padding are past the limit of 256 MiB more than the text
