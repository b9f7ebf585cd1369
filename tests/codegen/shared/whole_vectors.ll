; A lane is set at a run-time index in registers, and all of a vector's bits are tested at once.
; RUN: riffle -mtriple=x86_64-linux-gnu -mcpu=x86-64-v3 %s -o - | FileCheck %s --check-prefixes=CHECK,X86 --implicit-check-not=rsp --implicit-check-not=extr
; RUN: riffle -mtriple=aarch64-linux-gnu %s -o - | FileCheck %s --check-prefixes=CHECK,A64 --implicit-check-not=[sp
; RUN: riffle -mtriple=armv7-linux-gnueabihf -mcpu=cortex-a15 %s -o - | FileCheck %s --implicit-check-not=vst1
; RUN: riffle -mtriple=powerpc64le-linux-gnu -mcpu=pwr9 %s -o - | FileCheck %s --check-prefixes=CHECK,POWER --implicit-check-not=stxv

; CHECK-LABEL: set_float:
; X86: vblendvps
; A64: cmeq
; POWER: vcmpequw
define <8 x float> @set_float(<8 x float> %v, float %x, i32 %i) {
  %w = insertelement <8 x float> %v, float %x, i32 %i
  ret <8 x float> %w
}

; CHECK-LABEL: set_byte:
define <16 x i8> @set_byte(<16 x i8> %v, i8 %x, i32 %i) {
  %w = insertelement <16 x i8> %v, i8 %x, i32 %i
  ret <16 x i8> %w
}

; CHECK-LABEL: set_double:
define <2 x double> @set_double(<2 x double> %v, double %x, i32 %i) {
  %w = insertelement <2 x double> %v, double %x, i32 %i
  ret <2 x double> %w
}

; CHECK-LABEL: any_bit:
; X86: vptest %ymm0, %ymm0
; A64: umaxp
; POWER: vcmp{{[a-z]+}}.
define i1 @any_bit(<8 x i32> %v) {
  %bits = bitcast <8 x i32> %v to i256
  %any = icmp ne i256 %bits, 0
  ret i1 %any
}

; CHECK-LABEL: all_bits:
; X86: vptest
define i1 @all_bits(<4 x float> %v) {
  %bits = bitcast <4 x float> %v to i128
  %all = icmp eq i128 %bits, -1
  ret i1 %all
}

; CHECK-LABEL: no_lane:
; X86: vcmpps $1
; X86-NOT: mov
; X86: {{vptest|vtestps}}
define i1 @no_lane(<8 x float> %x, <8 x float> %y) {
  %less = fcmp olt <8 x float> %x, %y
  %mask = sext <8 x i1> %less to <8 x i32>
  %bits = bitcast <8 x i32> %mask to i256
  %none = icmp eq i256 %bits, 0
  ret i1 %none
}

; CHECK-LABEL: low_half:
; X86: vptest %xmm0, %xmm0
define i1 @low_half(<8 x i32> %v) {
  %bits = bitcast <8 x i32> %v to i256
  %low = trunc i256 %bits to i128
  %any = icmp ne i128 %low, 0
  ret i1 %any
}

; CHECK-LABEL: reduced:
; X86: vpor
; X86: vptest
define i1 @reduced(<32 x i16> %v) {
  %bits = call i16 @llvm.vector.reduce.or.v32i16(<32 x i16> %v)
  %none = icmp eq i16 %bits, 0
  ret i1 %none
}
